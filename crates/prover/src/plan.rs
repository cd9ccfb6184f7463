//! How to deal with loops and recursion. A plan is only a proposal: each part of it becomes an obligation.

use ir::{Clause, FunctionId, Span};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub enum Loops {
    /// By invariants and induction.
    #[default]
    Cut,
    /// By this many iterations or nested calls, with the obligation that no more are needed.
    Unroll(usize),
}

/// A loop or, under the span of its constructor, the calls on an instance of a class.
#[derive(Clone, Default)]
pub struct Site {
    pub invariants: Vec<Clause>,
    /// Further invariants, each assumed only behind a switch, for a search that drops the wrong ones.
    pub guesses: Vec<Clause>,
    /// Each is an integer, or a tuple of them in dictionary order, that falls and is not negative.
    pub measures: Vec<Clause>,
}

/// The claim that a recursive function returns on `domain`, with `facts` true of its result.
#[derive(Clone)]
pub struct Induction {
    pub domain: Vec<Clause>,
    pub measure: Clause,
    /// Whether each call takes a quarter off the measure, which then bounds the depth by its logarithm.
    pub shrinks: bool,
    pub facts: Vec<Clause>,
}

#[derive(Clone, Default)]
pub struct Plan {
    pub loops: Loops,
    pub sites: BTreeMap<Span, Site>,
    pub inductions: BTreeMap<FunctionId, Induction>,
    /// Caps the length of inputs, for a search for counterexamples. Nothing is proved under a cap.
    pub length: Option<usize>,
    /// Only these inputs are considered, for tests of the encoding. Nothing is proved of them either.
    pub pinned: Option<Vec<ir::Value>>,
}
