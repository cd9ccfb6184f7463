//! The term arena. Equal terms share one handle, so equality and hashing are on a number.

use crate::func::{Func, Funcs};
use crate::range::{EXACT, Range};
use dashu_int::IBig;
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

const SUM_LIMIT: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Sort {
    Bool,
    Int,
    Real,
    Float,
}

/// A handle that is valid until the outermost [`scope`] ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Term(pub(crate) u32);

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Op {
    Bool(bool),
    Number(RBig),
    Float(u64),
    /// An unknown that the solver chooses.
    Var(u32),
    /// A placeholder that is substituted or bound before solving.
    Local(u32),
    /// A definition's parameter, by position.
    Formal(u32),
    /// The variable of the enclosing `Forall` of this height.
    Bound(u32),
    App(Func),
    /// `[low, high, body]`. Over every integer, both bounds are `true`.
    Forall(u32),
    /// `[value, fact]`: means `value`; `fact` is true in every intended model.
    Lemma,
    Not,
    And,
    Ite,
    Eq,
    Le,
    Add,
    Mul,
    /// Integer division by a positive constant.
    Quotient,
    Remainder,
    Divide,
    ToReal,
    Floor,
    FAdd,
    FMul,
    FDiv,
    FNeg,
    FAbs,
    FSqrt,
    FLe,
    FIsNan,
    /// The double nearest to a real.
    FRound,
    /// The real value of a finite double.
    FValue,
}

pub(crate) struct Node {
    pub op: Op,
    pub args: Box<[Term]>,
    pub sort: Sort,
    pub range: Cell<Range>,
    /// The tallest binder inside.
    pub height: u32,
    /// Whether a `Local`, `Formal` or `Bound` occurs inside, bound or not.
    pub has_placeholder: bool,
    pub has_float: bool,
    pub is_nonlinear: bool,
}

#[derive(Default)]
struct Arena {
    nodes: Vec<Rc<Node>>,
    handles: FxHashMap<(Op, Box<[Term]>, Sort), Term>,
    names: u32,
    scopes: u32,
}

thread_local! {
    static ARENA: RefCell<Arena> = RefCell::default();
}

/// Runs `work`, then frees every term if this is the outermost scope.
pub fn scope<T>(work: impl FnOnce() -> T) -> T {
    ARENA.with_borrow_mut(|arena| arena.scopes += 1);
    let result = work();
    ARENA.with_borrow_mut(|arena| {
        arena.scopes -= 1;
        if arena.scopes == 0 {
            *arena = Arena::default();
            Funcs::clear();
        }
    });
    result
}

fn fresh_name() -> u32 {
    ARENA.with_borrow_mut(|arena| {
        arena.names += 1;
        arena.names
    })
}

impl Term {
    /// Interns a node as it stands. Only the builders, which fold first, call this.
    pub(crate) fn make(op: Op, args: &[Term], sort: Sort) -> Term {
        let key = (op, Box::from(args), sort);
        if let Some(term) = ARENA.with_borrow(|arena| arena.handles.get(&key).copied()) {
            return term;
        }
        let mut node = Node {
            range: Cell::new(Range::of(&key.0, args, sort)),
            height: if let Op::Forall(height) = key.0 { height } else { 0 },
            has_placeholder: matches!(key.0, Op::Local(_) | Op::Formal(_) | Op::Bound(_)),
            has_float: sort == Sort::Float,
            is_nonlinear: key.0 == Op::Divide || key.0 == Op::Mul && !args[0].is_constant(),
            op: key.0.clone(),
            args: key.1.clone(),
            sort,
        };
        ARENA.with_borrow_mut(|arena| {
            for arg in args {
                let arg = &arena.nodes[arg.0 as usize];
                node.height = node.height.max(arg.height);
                node.has_placeholder |= arg.has_placeholder;
                node.has_float |= arg.has_float;
                node.is_nonlinear |= arg.is_nonlinear;
            }
            let term = Term(arena.nodes.len() as u32);
            arena.nodes.push(Rc::new(node));
            arena.handles.insert(key, term);
            term
        })
    }

    pub(crate) fn node(self) -> Rc<Node> {
        ARENA.with_borrow(|arena| arena.nodes[self.0 as usize].clone())
    }

    /// How many terms exist, for callers that bound their work.
    pub fn count() -> usize {
        ARENA.with_borrow(|arena| arena.nodes.len())
    }

    pub fn bool(value: bool) -> Term {
        Term::make(Op::Bool(value), &[], Sort::Bool)
    }

    pub fn int(value: impl Into<IBig>) -> Term {
        Term::number(RBig::from(value.into()), Sort::Int)
    }

    pub fn real(value: impl Into<RBig>) -> Term {
        Term::number(value.into(), Sort::Real)
    }

    pub(crate) fn number(value: RBig, sort: Sort) -> Term {
        Term::make(Op::Number(value), &[], sort)
    }

    /// The two zeros are one term: no operation here can tell them apart.
    pub fn float(value: f64) -> Term {
        let value = if value.is_nan() { f64::NAN } else { value + 0.0 };
        Term::make(Op::Float(value.to_bits()), &[], Sort::Float)
    }

    pub fn var(sort: Sort) -> Term {
        Term::make(Op::Var(fresh_name()), &[], sort)
    }

    /// An unknown that is assumed to lie in `range`.
    pub fn var_in(sort: Sort, range: Range) -> Term {
        Term::var(sort).known_in(range)
    }

    /// What stands for this unknown where it lies in the smaller `range`.
    pub fn narrowed(self, range: Range) -> Option<Term> {
        let is_point = range.low == range.high && !range.nan;
        match self.sort() {
            _ if range == self.range() || range.low > range.high => None,
            Sort::Float if is_point => Some(Term::float(range.low)),
            Sort::Int if is_point && range.low.abs() < EXACT => Some(Term::int(range.low as i64)),
            sort => Some(Term::var_in(sort, range)),
        }
    }

    /// The same value as one piece, so that a sum built on it does not copy its terms.
    pub(crate) fn sealed_if_long(self) -> Term {
        let node = self.node();
        if node.op == Op::Add && node.args.len() > SUM_LIMIT {
            Term::make(Op::Lemma, &[self, Term::bool(true)], node.sort)
        } else {
            self
        }
    }

    /// An integer placeholder. What is built from a `natural` one means nothing at negative values.
    pub fn local(natural: bool) -> Term {
        let local = Term::make(Op::Local(fresh_name()), &[], Sort::Int);
        if natural { local.known_in(Range::NATURAL) } else { local }
    }

    /// Records a range that holds by the term's own meaning.
    pub(crate) fn known_in(self, range: Range) -> Term {
        let node = self.node();
        node.range.set(node.range.get().meet(range));
        self
    }

    /// `self`, carrying a fact that the solver is told wherever `self` is used. The fact must always be true.
    pub fn with_lemma(self, fact: Term) -> Term {
        if fact.is_true() || self.is_constant() { self } else { Term::make(Op::Lemma, &[self, fact], self.sort()) }
    }

    /// Without its lemma.
    pub(crate) fn bare(self) -> Term {
        let node = self.node();
        if node.op == Op::Lemma { node.args[0].bare() } else { self }
    }

    pub fn sort(self) -> Sort {
        self.node().sort
    }

    pub fn has_floats(self) -> bool {
        self.node().has_float
    }

    pub fn is_nonlinear(self) -> bool {
        self.node().is_nonlinear
    }

    pub fn has_quantifiers(self) -> bool {
        self.node().height > 0
    }

    pub fn range(self) -> Range {
        self.node().range.get()
    }

    pub fn as_bool(self) -> Option<bool> {
        if let Op::Bool(value) = self.node().op { Some(value) } else { None }
    }

    pub fn is_true(self) -> bool {
        self.as_bool() == Some(true)
    }

    pub fn is_false(self) -> bool {
        self.as_bool() == Some(false)
    }

    pub fn is_constant(self) -> bool {
        matches!(self.node().op, Op::Bool(_) | Op::Number(_) | Op::Float(_))
    }

    pub fn as_number(self) -> Option<RBig> {
        if let Op::Number(value) = &self.node().op { Some(value.clone()) } else { None }
    }

    pub fn as_int(self) -> Option<IBig> {
        self.as_number().filter(RBig::is_int).map(|value| value.into_parts().0)
    }

    pub fn as_i64(self) -> Option<i64> {
        self.as_int()?.try_into().ok()
    }

    pub fn as_float(self) -> Option<f64> {
        if let Op::Float(bits) = self.node().op { Some(f64::from_bits(bits)) } else { None }
    }

    /// The arguments, if this is a function's application.
    pub fn arguments(self) -> Option<Vec<Term>> {
        let node = self.node();
        matches!(node.op, Op::App(_)).then(|| node.args.to_vec())
    }

    /// `(condition, then, otherwise)`.
    pub fn as_ite(self) -> Option<(Term, Term, Term)> {
        let node = self.node();
        (node.op == Op::Ite).then(|| (node.args[0], node.args[1], node.args[2]))
    }
}

impl From<i64> for Term {
    fn from(value: i64) -> Term {
        Term::int(value)
    }
}
