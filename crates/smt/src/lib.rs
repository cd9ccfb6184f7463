//! Hash-consed terms, and the way from a formula to a solver's answer. Knows no Python.
//!
//! Quantifiers and recursive definitions are instantiated here (`ground`), so the solver only sees quantifier-free
//! formulas: `unsat` is final, and `sat` is a guess that the caller must check.

mod arith;
mod float;
mod func;
mod ground;
mod logic;
mod print;
mod products;
mod range;
mod reply;
mod rounding;
mod series;
mod solver;
mod split;
mod subst;
mod term;

pub use func::{Func, Lambda};
pub use logic::{all, any, every, exists, forall};
pub use range::Range;
pub use reply::{Literal, Sexp, parse_replies};
pub use series::series;
pub use solver::{Answer, Effort, Floats, Model, Solver, SolverError, check, script};
pub use term::{Sort, Term, scope};
