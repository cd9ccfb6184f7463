//! The symbolic executor: one pass over the code that follows all paths at once.

mod clause;
mod comprehension;
mod cut;
mod expr;
mod iterate;
mod loops;
mod place;
mod recursion;
mod stmt;

pub(crate) use cut::Cycle;

use crate::encode::{Goal, Obligation};
use crate::heap::{Cell, State};
use crate::plan::{Loops, Plan};
use crate::shape::Fresh;
use crate::sym::{CellId, LENGTH, Sym};
use ir::{Exception, FunctionId, Program, Span};
use smt::{Range, Term};
use std::collections::BTreeMap;
use std::rc::Rc;

/// An encoding is given up when it has made this many terms, or run this many statements.
const TERM_LIMIT: usize = 600_000;
const STEP_LIMIT: usize = 200_000;
/// Inlined calls go this deep. Twice this and the deepest recursion stay within CPython's limit.
const INLINE_LIMIT: usize = 40;

/// A way to leave the straight path.
#[derive(Clone, PartialEq)]
pub(crate) enum Jump {
    Break,
    Continue,
    Return(Sym),
    Raise(Exception),
    /// No handler catches this: reaching it leaves the goal unproved.
    Fail(Goal),
}

#[derive(Clone)]
pub(crate) struct Exit {
    pub jump: Jump,
    pub state: State,
    pub span: Span,
    /// What could be assumed when it was taken.
    pub facts: Term,
}

struct Frame {
    function: FunctionId,
    /// The arguments on entry, for `old` in invariants.
    old: Vec<Sym>,
}

pub(crate) struct Executor<'a> {
    pub program: &'a Program,
    pub plan: &'a Plan,
    pub state: State,
    pub span: Span,
    pub exits: Vec<Exit>,
    pub obligations: Vec<Obligation>,
    /// The precondition and the invariants so far. An obligation may use only those before it.
    pub facts: Term,
    /// The placeholders in scope. Under any, nothing can be assumed and every unknown depends on them.
    pub open: Vec<Term>,
    /// The path outside the clause that is being evaluated.
    context: Term,
    /// Whether it matters which of several exceptions comes first.
    pub catches: bool,
    /// Whether the last call can run off its end, and when.
    pub fell_off: Term,
    pub switches: BTreeMap<(Span, usize), Term>,
    /// The loops that were cut, and the recursive functions that were summarised.
    pub sites: BTreeMap<Span, FunctionId>,
    pub summaries: BTreeMap<FunctionId, recursion::Summary>,
    /// The steps of the inductions, and the switch that lets every other obligation use what they prove.
    pub inductions: Vec<Obligation>,
    pub proved: Term,
    /// Where an object inside a container was changed, and whether any such object was shared.
    pub inner_change: Option<Span>,
    pub inner_sharing: bool,
    /// Whether this pass only looks for what a loop changes.
    is_trial: bool,
    frames: Vec<Frame>,
    handling: Vec<Exception>,
    /// How many comprehensions are under way. CPython may give each a frame.
    comprehensions: usize,
    cells: CellId,
    steps: usize,
    first_term: usize,
}

impl<'a> Executor<'a> {
    pub fn new(program: &'a Program, plan: &'a Plan) -> Executor<'a> {
        Executor {
            program,
            plan,
            state: State {
                path: Term::bool(true),
                known: Term::bool(true),
                locals: Rc::default(),
                heap: Rc::default(),
            },
            span: Span::default(),
            exits: Vec::new(),
            obligations: Vec::new(),
            facts: Term::bool(true),
            open: Vec::new(),
            context: Term::bool(true),
            catches: false,
            fell_off: Term::bool(false),
            switches: BTreeMap::new(),
            sites: BTreeMap::new(),
            summaries: BTreeMap::new(),
            inductions: Vec::new(),
            proved: Term::bool(true),
            inner_change: None,
            inner_sharing: false,
            is_trial: false,
            frames: Vec::new(),
            handling: Vec::new(),
            comprehensions: 0,
            cells: 0,
            steps: 0,
            first_term: Term::count(),
        }
    }

    pub fn fresh(&self) -> Fresh<'a> {
        Fresh { program: self.program, floats: Range::ANY, lengths: LENGTH }
    }

    /// Leaves by `jump` when `condition` holds, and goes on otherwise.
    pub fn jump_if(&mut self, condition: Term, jump: Jump) {
        if self.state.knows(!condition) {
            return;
        }
        let state = self.state.under(condition);
        if !state.is_dead() {
            self.exits.push(Exit { jump, state, span: self.span, facts: self.facts });
        }
        self.state.path = self.state.path & !condition;
    }

    pub fn raise_if(&mut self, condition: Term, exception: Exception) {
        self.jump_if(condition, Jump::Raise(exception));
    }

    pub fn stuck_if(&mut self, condition: Term, what: &'static str) {
        self.jump_if(condition, Jump::Fail(Goal::Modelled(what)));
    }

    pub fn stuck(&mut self, what: &'static str) -> Sym {
        self.stuck_if(Term::bool(true), what);
        Sym::Never
    }

    pub fn raise(&mut self, exception: Exception) -> Sym {
        self.raise_if(Term::bool(true), exception);
        Sym::Never
    }

    /// Whether to go on: the path is live, and the encoding is within its budget.
    fn proceeds(&mut self) -> bool {
        self.steps += 1;
        if self.steps > STEP_LIMIT || Term::count() - self.first_term > TERM_LIMIT {
            self.stuck("code this large once its calls and loops are written out");
        }
        !self.state.is_dead()
    }

    /// Requires `holds` here. Nothing may be open.
    pub fn require(&mut self, holds: Term, goal: Goal, span: Span) {
        let fails = smt::all([self.facts, self.context, self.state.path, !holds]);
        if !fails.is_false() {
            self.obligations.push(Obligation { goal, span, fails });
        }
    }

    /// Assumes `fact` from here on. Nothing may be open.
    pub fn assume(&mut self, fact: Term) {
        self.facts = self.facts & (self.context & self.state.path).implies(fact);
        self.state.learn(fact);
    }

    /// Takes the exits since `mark` that `wanted` accepts.
    pub fn take_exits(&mut self, mark: usize, wanted: impl Fn(&Jump) -> bool) -> Vec<Exit> {
        self.exits.extract_if(mark.., |exit| wanted(&exit.jump)).collect()
    }

    /// Merges another path into this one, with a value on each.
    pub fn rejoin(&mut self, other: State, other_value: &Sym, value: &Sym) -> Sym {
        let (state, in_other) = other.merge(self.state.clone());
        self.state = state;
        match in_other.as_bool() {
            Some(is_other) => if is_other { other_value } else { value }.clone(),
            None => Sym::choose(in_other, other_value, value),
        }
    }

    pub fn resume(&mut self, exits: Vec<Exit>) {
        exits.into_iter().rev().for_each(|exit| drop(self.rejoin(exit.state, &Sym::Never, &Sym::Never)));
    }

    pub fn branch(&mut self, condition: Term, mut arm: impl FnMut(&mut Self, bool) -> Sym) -> Sym {
        if let Some(known) =
            [true, false].into_iter().find(|taken| self.state.knows(if *taken { condition } else { !condition }))
        {
            return arm(self, known);
        }
        let (before, span) = (self.state.clone(), self.span);
        let mut run = |this: &mut Self, taken: bool| {
            (this.state, this.span) = (before.under(if taken { condition } else { !condition }), span);
            if this.state.is_dead() { Sym::Never } else { arm(this, taken) }
        };
        let first_value = run(self, true);
        let first = self.state.clone();
        let second_value = run(self, false);
        let never_left = first.path == before.path & condition && self.state.path == before.path & !condition;
        let value = self.rejoin(first, &first_value, &second_value);
        if never_left {
            self.state.path = before.path;
        }
        value
    }

    /// Runs `then` on each kind of value that `value` may be.
    pub fn each(&mut self, value: &Sym, then: &mut dyn FnMut(&mut Self, &Sym) -> Sym) -> Sym {
        let Sym::Union(options) = value else { return then(self, value) };
        self.each_option(options, then)
    }

    fn each_option(&mut self, options: &[(Term, Sym)], then: &mut dyn FnMut(&mut Self, &Sym) -> Sym) -> Sym {
        match options {
            [(guard, first), rest @ ..] if !rest.is_empty() => {
                self.branch(*guard, |this, taken| if taken { then(this, first) } else { this.each_option(rest, then) })
            }
            _ => then(self, &options[0].1),
        }
    }

    /// Runs `then` on what `values` refer to, once for each combination of their kinds.
    pub fn each_read(&mut self, values: &[Sym], then: &mut dyn FnMut(&mut Self, &[Sym]) -> Sym) -> Sym {
        if !self.proceeds() {
            return Sym::Never;
        }
        match values.iter().position(|value| matches!(value, Sym::Union(_))) {
            Some(index) => self.each(&values[index], &mut |this, option| {
                this.each_read(&[&values[..index], std::slice::from_ref(option), &values[index + 1..]].concat(), then)
            }),
            None => then(self, &values.iter().map(|value| self.state.read(value)).collect::<Vec<_>>()),
        }
    }

    /// `value`, about to get a name: each new container in it becomes a cell.
    pub fn name(&mut self, value: &Sym) -> Sym {
        match value {
            Sym::Ref(id) => {
                self.state.cell(*id).names = 2;
                value.clone()
            }
            _ if value.is_container() => {
                let value = value.map_parts(&mut |field| self.name(field));
                self.cells += 1;
                *self.state.cell(self.cells) = Cell { value, is_frozen: false, names: 1 };
                Sym::Ref(self.cells)
            }
            _ => value.map_parts(&mut |part| self.name(part)),
        }
    }

    /// `value`, about to go into a list or a dict.
    pub fn store(&mut self, value: &Sym) -> Sym {
        self.inner_sharing |= value.contains(&|part| matches!(part, Sym::Ref(_) | Sym::Frozen(_)));
        self.state.freeze(value)
    }

    /// Calls a function by running its body here.
    fn inline(&mut self, id: FunctionId, args: &[Sym]) -> Sym {
        let function = &self.program.functions[id];
        let Some(body) = function.body.as_ref().filter(|_| self.frames.len() + 2 * self.comprehensions < INLINE_LIMIT)
        else {
            return self.stuck("this call");
        };
        let old =
            if self.plan.sites.is_empty() { Vec::new() } else { args.iter().map(|arg| self.snapshot(arg)).collect() };
        let mut locals: Vec<Sym> = args.iter().map(|arg| self.name(arg)).collect();
        locals.resize(function.slots.len(), Sym::Unbound);
        let (outer, mark, span) =
            (std::mem::replace(&mut self.state.locals, Rc::new(locals)), self.exits.len(), self.span);
        let path = self.state.path;
        self.frames.push(Frame { function: id, old });
        self.block(body);
        self.frames.pop();
        self.fell_off = self.state.path;
        self.state.locals = outer.clone();
        self.exits[mark..].iter_mut().for_each(|exit| exit.state.locals = outer.clone());
        let mut result = Sym::None;
        for exit in self.take_exits(mark, |jump| matches!(jump, Jump::Return(_))).into_iter().rev() {
            if let Jump::Return(value) = exit.jump {
                result = self.rejoin(exit.state, &value, &result);
            }
        }
        // With no other way out, the returns add up to the path that came in.
        if self.exits.len() == mark && !self.state.is_dead() && self.sites.is_empty() {
            self.state.path = path;
        }
        self.span = span;
        result
    }

    pub fn call(&mut self, id: FunctionId, args: &[Sym]) -> Sym {
        let depth = self.frames.iter().filter(|frame| frame.function == id).count();
        match self.plan.loops {
            Loops::Unroll(limit) if depth > limit => {
                self.jump_if(Term::bool(true), Jump::Fail(Goal::Unwinds));
                Sym::Never
            }
            Loops::Cut if depth > 0 || self.is_recursive_helper(id) => self.call_summary(id, args),
            _ => self.inline(id, args),
        }
    }

    /// `value` as it is now, for reading later.
    pub fn snapshot(&self, value: &Sym) -> Sym {
        crate::heap::shared(&self.state.copy(value))
    }
}
