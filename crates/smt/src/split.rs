//! Refutes a small formula by cases, on folding and ranges alone. Most guards and clamps need no more, and this
//! takes microseconds where the solver takes a millisecond, once it has loaded.

use crate::term::{Op, Sort, Term};
use rustc_hash::FxHashSet;

const SIZE_LIMIT: usize = 300;
const CASE_LIMIT: u32 = 120;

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

/// Whether `facts` rule out `literal`. An equation needs both of its bounds.
fn is_denied(literal: Term, facts: &[Term]) -> bool {
    let node = literal.node();
    let is_beside = || {
        [node.args[0].above(node.args[1]), node.args[0].below(node.args[1])]
            .iter()
            .any(|bound| bound.follows_from(facts))
    };
    (!literal).follows_from(facts) || node.op == Op::Eq && node.args[0].sort() == Sort::Int && is_beside()
}

/// Whether `formula` is refuted where `facts` hold and `test` has this value.
fn refutes_case(formula: Term, facts: &[Term], test: Term, value: bool, cases: &mut u32) -> bool {
    let (literal, mut pairs) = (if value { test } else { !test }, vec![(test, Term::bool(value))]);
    // A computed double gives way to an unknown in its range. That forgets where it came from, which is safe.
    for operand in test.node().args.iter().filter(|arg| !arg.is_constant()) {
        let range = literal.range_of(*operand);
        if operand.sort() == Sort::Float || operand.sort() == Sort::Int && matches!(operand.node().op, Op::Var(_)) {
            if range.low > range.high && !range.nan {
                return true;
            }
            pairs.extend(operand.narrowed(range).map(|narrowed| (*operand, narrowed)));
        }
    }
    is_denied(literal, facts) || {
        let facts = Term::replace_in_each(&[facts, &[literal]].concat(), &pairs[1..]);
        refutes_within(formula.replace_all(&pairs), &facts, cases)
    }
}

fn refutes_within(formula: Term, facts: &[Term], cases: &mut u32) -> bool {
    let Some(test) = innermost_test(formula, &mut FxHashSet::default()).filter(|_| *cases > 0) else {
        return formula.is_false();
    };
    *cases -= 1;
    [true, false].into_iter().all(|value| refutes_case(formula, facts, test, value, cases))
}

fn is_small(term: Term, seen: &mut FxHashSet<Term>) -> bool {
    !seen.insert(term) || seen.len() <= SIZE_LIMIT && term.node().args.iter().all(|arg| is_small(*arg, seen))
}

pub(crate) fn refutes(formula: Term) -> bool {
    !formula.has_quantifiers()
        && is_small(formula, &mut FxHashSet::default())
        && refutes_within(formula, &[], &mut { CASE_LIMIT })
}
