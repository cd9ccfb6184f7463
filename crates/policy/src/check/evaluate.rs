//! Three-valued evaluation.
//!
//! A comparison needs only the sign of a difference. Doubles give it whenever the difference is larger than a bound
//! on their error; scaled integers settle most ties; rationals settle the rest. An absent fact is NaN, which clears no
//! bound, so it reaches the exact tier and is found there.

use super::compile::{Amount, Comparison, Fold, Linear, Test};
use super::facts::{Facts, SCALE};
use dashu_base::Abs;
use dashu_ratio::RBig;
use std::cmp::Ordering;

/// Far above the error of a number too small for a double's full precision.
const UNDERFLOW: f64 = 1e-280;

/// Two bits, "may hold" and "must hold", so that `and` and `or` take no branch.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Truth(u8);

impl From<bool> for Truth {
    fn from(value: bool) -> Truth {
        Truth(3 * u8::from(value))
    }
}

impl Truth {
    pub const FALSE: Truth = Truth(0);
    pub const UNKNOWN: Truth = Truth(1);
    pub const TRUE: Truth = Truth(3);

    fn known(self) -> Option<bool> {
        (self != Truth::UNKNOWN).then_some(self == Truth::TRUE)
    }

    fn of(value: Option<bool>) -> Truth {
        value.map_or(Truth::UNKNOWN, Truth::from)
    }
}

impl Test {
    /// The commonest rules, comparisons and implications between them, are decided with no call.
    #[inline(always)]
    pub fn truth(&self, facts: &Facts) -> Truth {
        match self {
            Test::Any(tests) => Test::any(tests, facts),
            _ => self.simple_truth(facts),
        }
    }

    #[inline(always)]
    fn simple_truth(&self, facts: &Facts) -> Truth {
        match self {
            Test::Compare(comparison) => comparison.truth(facts),
            _ => self.compound_truth(facts),
        }
    }

    #[inline(always)]
    fn any(tests: &[Test], facts: &Facts) -> Truth {
        Truth(tests.iter().fold(Truth::FALSE.0, |any, test| any | test.simple_truth(facts).0))
    }

    #[inline(never)]
    fn compound_truth(&self, facts: &Facts) -> Truth {
        let known = |test: &Test| test.compound_truth(facts).known();
        match self {
            Test::Compare(comparison) => comparison.truth(facts),
            Test::Constant(value) => (*value).into(),
            Test::Flag(place) => Truth::of(Some(facts.double(*place)).filter(|v| !v.is_nan()).map(|v| v == 1.0)),
            Test::Not(test) => Truth::of(known(test).map(|value| !value)),
            Test::All(tests) => Truth(tests.iter().fold(Truth::TRUE.0, |all, test| all & test.simple_truth(facts).0)),
            Test::Any(tests) => Test::any(tests, facts),
            Test::Same(pair) => Truth::of(known(&pair[0]).zip(known(&pair[1])).map(|(left, right)| left == right)),
            Test::If(parts) => Truth::of(match known(&parts[0]) {
                Some(is_met) => known(&parts[if is_met { 1 } else { 2 }]),
                None => known(&parts[1]).filter(|value| known(&parts[2]) == Some(*value)),
            }),
            Test::Whole(amount) => Truth::of(amount.exact(facts).map(|value| value.is_int())),
        }
    }

    /// Marks the facts that stand in the parts that are still unknown.
    pub fn mark_needed(&self, facts: &Facts, needed: &mut [bool]) {
        if self.compound_truth(facts) != Truth::UNKNOWN {
            return;
        }
        let parts: &[Test] = match self {
            Test::Compare(comparison) => return comparison.difference.mark_needed(facts, needed),
            Test::Whole(amount) => return amount.mark_needed(facts, needed),
            Test::Flag(place) => return needed[*place] = true,
            Test::Constant(_) => &[],
            Test::Not(test) => std::slice::from_ref(test),
            Test::All(tests) | Test::Any(tests) => tests,
            Test::Same(pair) => &pair[..],
            Test::If(parts) => match parts[0].compound_truth(facts) {
                Truth::TRUE => &parts[1..2],
                Truth::FALSE => &parts[2..],
                _ => &parts[..],
            },
        };
        parts.iter().for_each(|part| part.mark_needed(facts, needed));
    }
}

impl Comparison {
    #[inline(always)]
    fn truth(&self, facts: &Facts) -> Truth {
        let sum = self.linear.sum(facts);
        // A sum that overflowed on the way says nothing.
        match sum.abs() > self.linear.error_per_unit * facts.largest() && sum.is_finite() {
            true => self.holds[2 * usize::from(sum > 0.0)].into(),
            false => self.close_call(facts),
        }
    }

    #[inline(never)]
    fn close_call(&self, facts: &Facts) -> Truth {
        let estimated = || {
            let (value, error) = self.difference.estimate(facts);
            (value.abs() > error).then(|| value.total_cmp(&0.0))
        };
        let exact = || Some(self.difference.exact(facts)?.cmp(&RBig::ZERO));
        let sign = self.linear.scaled_sign(facts).or_else(estimated).or_else(exact);
        Truth::of(sign.map(|sign| self.holds[(sign as isize + 1) as usize]))
    }
}

impl Linear {
    #[inline(always)]
    fn sum(&self, facts: &Facts) -> f64 {
        let term = |(weight, place): &(f64, usize)| weight * facts.double(*place);
        let [first, second, third] = &self.head;
        self.tail
            .iter()
            .fold((self.constant + term(first)) + (term(second) + term(third)), |sum, next| sum + term(next))
    }

    fn scaled_sign(&self, facts: &Facts) -> Option<Ordering> {
        if self.constant.is_nan() {
            return None;
        }
        // Each product is below 2^100, and a rule has fewer than 2^18 terms.
        let product = |left: f64, right: f64| i128::from(left as i64) * i128::from(right as i64);
        let add = |sum, (weight, place): &(f64, usize)| Some(sum + product(*weight, facts.scaled(*place)?));
        Some(self.head.iter().chain(&self.tail).try_fold(product(self.constant, SCALE), add)?.cmp(&0))
    }
}

/// Adds the error of having rounded `value`, and of having computed `error` itself in doubles.
fn rounded(value: f64, error: f64) -> (f64, f64) {
    (value, error * (1.0 + 8.0 * f64::EPSILON) + value.abs() * f64::EPSILON + UNDERFLOW)
}

impl Amount {
    /// The value in doubles, and a bound on its error. The bound is infinite or NaN when nothing is known.
    fn estimate(&self, facts: &Facts) -> (f64, f64) {
        const NOTHING: (f64, f64) = (f64::NAN, f64::NAN);
        match self {
            Amount::Constant(_, double) => rounded(*double, 0.0),
            Amount::Fact(place) => rounded(facts.double(*place), 0.0),
            Amount::Apply(fold, parts) => {
                let step = |(a, a_error): (f64, f64), (b, b_error): (f64, f64)| match fold {
                    Fold::Add => rounded(a + b, a_error + b_error),
                    Fold::Mul => rounded(a * b, a.abs() * b_error + b.abs() * a_error + a_error * b_error),
                    Fold::Min => rounded(if a < b { a } else { b }, a_error + b_error),
                    Fold::Max => rounded(if a > b { a } else { b }, a_error + b_error),
                };
                parts.iter().map(|part| part.estimate(facts)).reduce(step).unwrap_or(NOTHING)
            }
            Amount::Abs(inner) => {
                let (value, error) = inner.estimate(facts);
                (value.abs(), error)
            }
            Amount::If(parts) => branch(parts, facts).map_or(NOTHING, |branch| branch.estimate(facts)),
        }
    }

    fn exact(&self, facts: &Facts) -> Option<RBig> {
        match self {
            Amount::Constant(value, _) => Some(value.clone()),
            Amount::Fact(place) => facts.exact(*place),
            Amount::Apply(fold, parts) => parts[1..].iter().try_fold(parts[0].exact(facts)?, |left, part| {
                let right = part.exact(facts)?;
                Some(match fold {
                    Fold::Add => left + right,
                    Fold::Mul => left * right,
                    Fold::Min => left.min(right),
                    Fold::Max => left.max(right),
                })
            }),
            Amount::Abs(inner) => inner.exact(facts).map(Abs::abs),
            Amount::If(parts) => branch(parts, facts)?.exact(facts),
        }
    }

    fn mark_needed(&self, facts: &Facts, needed: &mut [bool]) {
        match self {
            Amount::Constant(..) => {}
            Amount::Fact(place) => needed[*place] = true,
            Amount::Apply(_, parts) => parts.iter().for_each(|part| part.mark_needed(facts, needed)),
            Amount::Abs(inner) => inner.mark_needed(facts, needed),
            Amount::If(parts) => match branch(parts, facts) {
                Some(branch) => branch.mark_needed(facts, needed),
                None => parts.0.mark_needed(facts, needed),
            },
        }
    }
}

fn branch<'a>((condition, then, otherwise): &'a (Test, Amount, Amount), facts: &Facts) -> Option<&'a Amount> {
    condition.compound_truth(facts).known().map(|is_met| if is_met { then } else { otherwise })
}
