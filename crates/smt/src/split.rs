//! Refutes a small formula by cases, on folding and ranges alone. Most guards and clamps need no more, and this
//! takes microseconds where the solver takes a millisecond, once it has loaded.

use crate::term::{Op, Sort, Term};
use rustc_hash::FxHashSet;

const SIZE_LIMIT: usize = 300;
const CASE_LIMIT: u32 = 80;

/// A test with no other test inside it. Those that the formula asserts outright come first.
fn innermost_test(formula: Term, seen: &mut FxHashSet<Term>) -> Option<Term> {
    let node = formula.node();
    if formula.is_constant() || !seen.insert(formula) {
        return None;
    }
    let mut parts = node.args[..if node.op == Op::Lemma { 1 } else { node.args.len() }].to_vec();
    if node.op == Op::And {
        parts.sort_by_key(|part| part.negated().is_some_and(|inner| inner.node().op == Op::And));
    }
    parts.into_iter().find_map(|part| innermost_test(part, seen)).or((node.sort == Sort::Bool).then_some(formula))
}

/// The tests in `term` that `fact` settles.
fn decided(term: Term, fact: &[Term], seen: &mut FxHashSet<Term>, pairs: &mut Vec<(Term, Term)>) {
    let node = term.node();
    if seen.insert(term) {
        if node.sort == Sort::Bool && !matches!(node.op, Op::Not | Op::And) && !term.is_constant() {
            // An equation needs both of its bounds.
            let is_denied = node.op == Op::Eq
                && node.args[0].sort() == Sort::Int
                && [node.args[0].above(node.args[1]), node.args[0].below(node.args[1])]
                    .iter()
                    .any(|bound| bound.follows_from(fact));
            pairs.extend(
                [(term, true), (!term, false)]
                    .into_iter()
                    .find(|(literal, value)| literal.follows_from(fact) || is_denied && !value)
                    .map(|(_, value)| (term, Term::bool(value))),
            );
        }
        node.args.iter().for_each(|arg| decided(*arg, fact, seen, pairs));
    }
}

/// What is left of `formula` where `test` has this value.
fn assuming(formula: Term, test: Term, value: bool) -> Term {
    let (fact, mut pairs) = ([if value { test } else { !test }], Vec::new());
    decided(formula, &fact, &mut FxHashSet::default(), &mut pairs);
    for unknown in test.node().args.iter().filter(|arg| matches!(arg.node().op, Op::Var(_)) && arg.sort() != Sort::Real)
    {
        let range = fact[0].range_of(*unknown);
        if range.low > range.high && !range.nan {
            return Term::bool(false);
        }
        pairs.extend(unknown.narrowed(range).map(|narrowed| (*unknown, narrowed)));
    }
    formula.replace_all(&pairs)
}

fn refutes_within(formula: Term, cases: &mut u32) -> bool {
    let Some(test) = innermost_test(formula, &mut FxHashSet::default()).filter(|_| *cases > 0) else {
        return formula.is_false();
    };
    *cases -= 1;
    [true, false].into_iter().all(|value| refutes_within(assuming(formula, test, value), cases))
}

fn is_small(term: Term, seen: &mut FxHashSet<Term>) -> bool {
    !seen.insert(term) || seen.len() <= SIZE_LIMIT && term.node().args.iter().all(|arg| is_small(*arg, seen))
}

pub(crate) fn refutes(formula: Term) -> bool {
    !formula.has_quantifiers()
        && is_small(formula, &mut FxHashSet::default())
        && refutes_within(formula, &mut { CASE_LIMIT })
}
