//! A task and a plan, to the conditions under which the claim would fail.

use crate::exec::{Cycle, Executor, Jump};
use crate::heap::State;
use crate::plan::{Loops, Plan};
use crate::shape::{Fresh, example};
use crate::sym::{LENGTH, Sym};
use ir::{Entry, Exception, FunctionId, Input, Property, Span, Task};
use smt::{Range, Sort, Term};
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Goal {
    /// The position of an entry, and of a property in its `ensures`.
    Property(usize, usize),
    DoesNotRaise(Exception),
    HasReturn,
    /// This construct, which has no exact model, is never reached.
    Modelled(&'static str),
    /// The unrolling is long enough.
    Unwinds,
    Invariant {
        index: usize,
        is_initial: bool,
    },
    /// The loop ends, by the plan's measure at this position.
    Ends(Option<usize>),
    /// A recursive call returns, within CPython's depth limit.
    Returns(FunctionId),
    /// The step of an induction: that the function returns, or the plan's fact at this position.
    Induction(FunctionId, Option<usize>),
}

#[derive(Clone, Copy)]
pub struct Obligation {
    pub goal: Goal,
    pub span: Span,
    /// The goal is met if this cannot be true.
    pub fails: Term,
}

/// A call's unknown arguments.
pub(crate) struct Unknowns {
    pub entry: usize,
    /// When this call is made.
    pub is_made: Term,
    pub args: Vec<Sym>,
}

pub struct Encoding {
    pub obligations: Vec<Obligation>,
    /// What the first call's arguments must meet.
    precondition: Term,
    /// The loops that were cut, each with its function.
    pub loops: BTreeMap<Span, FunctionId>,
    pub recursive: Vec<FunctionId>,
    /// The switch of each guess, by its site and its position after the invariants.
    pub switches: BTreeMap<(Span, usize), Term>,
    pub(crate) calls: Vec<Unknowns>,
    /// Whether the precondition is modelled in full.
    pub is_precondition_exact: bool,
}

impl Encoding {
    /// When some call of this entry meets its precondition.
    pub fn admits(&self, entry: usize) -> Term {
        self.precondition & smt::any(self.calls.iter().filter(|call| call.entry == entry).map(|call| call.is_made))
    }
}

struct Encoder<'a> {
    task: &'a Task,
    calls: Vec<Unknowns>,
    precondition: Term,
    is_precondition_exact: bool,
}

pub fn encode(task: &Task, plan: &Plan) -> Encoding {
    let mut executor = Executor::new(&task.program, plan);
    let mut encoder = Encoder { task, calls: Vec::new(), precondition: Term::bool(true), is_precondition_exact: true };
    let instance: Vec<Sym> =
        task.class.iter().map(|class| executor.name(&Sym::Object(Some(*class), Vec::new()))).collect();
    executor.state.locals = Rc::new(instance);
    encoder.call(&mut executor, 0);
    match plan.loops {
        _ if task.class.is_none() || executor.state.is_dead() => {}
        Loops::Cut => executor.cut(task.program.functions[task.entries[0].function].span, &[], &mut encoder),
        Loops::Unroll(limit) => {
            (0..limit).for_each(|_| encoder.run(&mut executor, 0.into()));
            executor.require(Term::bool(false), Goal::Unwinds, Span::default());
        }
    }
    let mut obligations = executor.obligations;
    if let Some(span) = executor.inner_change.filter(|_| executor.inner_sharing) {
        obligations.push(Obligation {
            goal: Goal::Modelled("changing an object inside a container while such objects may be shared"),
            span,
            fails: Term::bool(true),
        });
    }
    obligations.iter_mut().for_each(|obligation| obligation.fails = obligation.fails & executor.proved);
    obligations.extend(executor.inductions);
    let Encoder { calls, precondition, is_precondition_exact, .. } = encoder;
    Encoding {
        obligations,
        precondition,
        loops: executor.sites,
        recursive: executor.summaries.into_keys().collect(),
        switches: executor.switches,
        calls,
        is_precondition_exact,
    }
}

/// The unknowns in `value` that a precondition may bound.
fn scalars(value: &Sym, found: &mut Vec<Term>) {
    match value {
        Sym::Int(term) | Sym::Float(term) => found.push(*term),
        Sym::List(items) | Sym::TupleOf(items) => found.push(items.len),
        _ => drop(value.map_parts(&mut |part| {
            scalars(part, found);
            Sym::None
        })),
    }
}

impl Encoder<'_> {
    /// The value of each property. Where one is not modelled, that becomes an obligation.
    fn judge(&mut self, executor: &mut Executor, property: &Property, input: &dyn Fn(Input) -> Sym) -> Term {
        let meaning = executor.judge(&property.clause, input);
        let holds = meaning.holds();
        for gap in &meaning.gaps {
            if let Jump::Fail(goal) = gap.jump {
                executor.require(!gap.state.path, goal, gap.span);
            }
        }
        holds
    }

    /// Unknown arguments, and what the precondition says of them.
    fn arguments(&mut self, executor: &mut Executor, entry: &Entry) -> (Vec<Sym>, Term) {
        let lengths = executor.plan.length.map_or(LENGTH, |length| Range::new(0.0, length as f64));
        let fresh = Fresh { floats: Range::FINITE, lengths, ..executor.fresh() };
        let args: Vec<Sym> = entry.inputs(self.task).iter().map(|(_, kind)| fresh.like(&example(kind), &[])).collect();
        let values: Vec<Sym> =
            executor.state.locals.iter().cloned().chain(args.iter().map(crate::heap::shared)).collect();
        let (facts, obligations) = (executor.facts, executor.obligations.len());
        let before = executor.state.clone();
        for property in &entry.requires {
            let holds = self.judge(executor, property, &|input| {
                if let Input::Now(slot) | Input::Old(slot) = input { values[slot].clone() } else { Sym::Opaque }
            });
            executor.state = executor.state.under(holds);
        }
        let is_plain = executor.facts == facts;
        self.is_precondition_exact &= is_plain && executor.obligations.len() == obligations;
        let mut holds = std::mem::replace(&mut executor.state, before).path;
        for (value, pinned) in args.iter().zip(executor.plan.pinned.iter().flatten()) {
            holds = holds & executor.same(value, &Sym::from_value(pinned));
        }
        if !is_plain || executor.plan.pinned.is_some() {
            return (args, holds);
        }
        // Unknowns that know their bounds let comparisons and overflow checks fold away.
        let mut unknowns = Vec::new();
        args.iter().for_each(|arg| scalars(arg, &mut unknowns));
        let narrow = |unknown: Term| Some((unknown, unknown.narrowed(holds.range_of(unknown))?));
        let pairs: Vec<(Term, Term)> = unknowns.into_iter().filter_map(narrow).collect();
        (args.iter().map(|arg| arg.map(&|term| term.replace_all(&pairs))).collect(), holds.replace_all(&pairs))
    }

    /// Makes one call and checks it. The states in which the instance lives on are left.
    fn call(&mut self, executor: &mut Executor, index: usize) {
        let entry = &self.task.entries[index];
        let (args, precondition) = self.arguments(executor, entry);
        if index == 0 {
            self.precondition = precondition;
            executor.facts = executor.facts & precondition;
        } else {
            executor.state = executor.state.under(precondition);
        }
        executor.state.learn(precondition);
        self.calls.push(Unknowns { entry: index, is_made: executor.state.path, args: args.clone() });
        let mut now: Vec<Sym> = executor.state.locals.to_vec();
        now.extend(args.iter().map(|arg| executor.name(arg)));
        let old: Vec<Sym> = now.iter().map(|arg| executor.snapshot(arg)).collect();
        let (mark, span) = (executor.exits.len(), self.task.program.functions[entry.function].span);
        executor.catches = !entry.raises.is_empty();
        let result = executor.call(entry.function, &now);
        let result = executor.name(&result);
        if self.task.program.functions[entry.function].must_return {
            executor.require(!executor.fell_off, Goal::HasReturn, span);
        }
        if self.task.class.is_some() && index == 0 && result != Sym::None {
            executor.stuck("a constructor that returns a value");
        }
        let exits = executor.exits.split_off(mark);
        let mut check = |executor: &mut Executor, result: Option<&Sym>| {
            for (position, property) in entry
                .ensures
                .iter()
                .enumerate()
                .filter(|(_, property)| result.is_some() || property.survives_exceptions)
            {
                let input = |input| match input {
                    Input::Now(slot) => now[slot].clone(),
                    Input::Old(slot) | Input::Entry(slot) => old[slot].clone(),
                    Input::Result => result.cloned().unwrap_or(Sym::Opaque),
                };
                if !executor.state.is_dead() {
                    let holds = self.judge(executor, property, &input);
                    executor.require(holds, Goal::Property(index, position), property.clause.expr.span);
                }
            }
        };
        check(executor, Some(&result));
        let returned = executor.state.clone();
        executor.state.path = Term::bool(false);
        for exit in exits {
            let goal = match exit.jump {
                Jump::Raise(exception) if executor.program.exceptions.catches(&entry.raises, exception) => {
                    executor.resume(vec![exit]);
                    continue;
                }
                Jump::Raise(exception) => Goal::DoesNotRaise(exception),
                Jump::Fail(goal) => goal,
                _ => Goal::Modelled("this jump"),
            };
            executor.obligations.push(Obligation { goal, span: exit.span, fails: exit.facts & exit.state.path });
        }
        check(executor, None);
        if index == 0 {
            executor.state = returned;
        } else {
            executor.rejoin(returned, &Sym::Never, &Sym::Never);
        }
    }
}

/// The calls on an instance are a loop whose body is any one public method.
impl Cycle for Encoder<'_> {
    fn arrive(&self, _: &mut Executor, _: &State, _: Term) {}

    fn run(&mut self, executor: &mut Executor, _: Term) {
        // These were checked after the constructor, and are checked again after each method below.
        let instance = executor.state.locals[0].clone();
        let kept = |property: &&Property| property.survives_exceptions && !property.clause.reads(Input::Old(0));
        for property in self.task.entries.get(1).iter().flat_map(|entry| &entry.ensures).filter(kept) {
            let holds = executor.judge(&property.clause, &|_| instance.clone()).may_hold();
            executor.assume(holds);
        }
        let (head, choice) = (executor.state.clone(), Term::var(Sort::Int));
        executor.state.path = Term::bool(false);
        for index in 1..self.task.entries.len() {
            let others = std::mem::replace(&mut executor.state, head.under(choice.equals(index as i64)));
            self.call(executor, index);
            executor.rejoin(others, &Sym::Never, &Sym::Never);
        }
    }

    fn may_not_end(&self) -> bool {
        false
    }
}
