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

/// Ordered so that `and` is the least and `or` the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Truth {
    False,
    Unknown,
    True,
}

impl From<bool> for Truth {
    fn from(value: bool) -> Truth {
        if value { Truth::True } else { Truth::False }
    }
}

impl Truth {
    fn known(self) -> Option<bool> {
        (self != Truth::Unknown).then_some(self == Truth::True)
    }

    fn of(value: Option<bool>) -> Truth {
        value.map_or(Truth::Unknown, Truth::from)
    }
}

impl Test {
    #[inline(always)]
    pub fn truth(&self, facts: &Facts) -> Truth {
        match self {
            Test::Compare(comparison) => comparison.truth(facts),
            _ => self.compound_truth(facts),
        }
    }

    fn compound_truth(&self, facts: &Facts) -> Truth {
        let known = |test: &Test| test.compound_truth(facts).known();
        match self {
            Test::Compare(comparison) => comparison.truth(facts),
            Test::Constant(value) => (*value).into(),
            Test::Flag(place) => Truth::of(Some(facts.double(*place)).filter(|v| !v.is_nan()).map(|v| v == 1.0)),
            Test::Not(test) => Truth::of(known(test).map(|value| !value)),
            Test::All(tests) => tests.iter().fold(Truth::True, |all, test| all.min(test.truth(facts))),
            Test::Any(tests) => tests.iter().fold(Truth::False, |any, test| any.max(test.truth(facts))),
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
        if self.compound_truth(facts) != Truth::Unknown {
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
                Truth::True => &parts[1..2],
                Truth::False => &parts[2..],
                Truth::Unknown => &parts[..],
            },
        };
        parts.iter().for_each(|part| part.mark_needed(facts, needed));
    }
}

impl Comparison {
    #[inline(always)]
    fn truth(&self, facts: &Facts) -> Truth {
        let (value, error) = match &self.linear {
            Some(linear) => linear.estimate(facts),
            None => self.difference.estimate(facts),
        };
        if value.abs() > error { self.holds[2 * usize::from(value > 0.0)].into() } else { self.close_call(facts) }
    }

    #[inline(never)]
    fn close_call(&self, facts: &Facts) -> Truth {
        let sign = self.linear.as_ref().and_then(|linear| linear.scaled_sign(facts));
        let sign = sign.or_else(|| Some(self.difference.exact(facts)?.cmp(&RBig::ZERO)));
        Truth::of(sign.map(|sign| self.holds[(sign as isize + 1) as usize]))
    }
}

impl Linear {
    /// The sum in doubles, and a bound on its error.
    #[inline(always)]
    fn estimate(&self, facts: &Facts) -> (f64, f64) {
        let (mut sum, mut size) = (self.constant, self.constant.abs());
        for (weight, place) in &self.terms {
            let term = weight * facts.double(*place);
            sum += term;
            size += term.abs();
        }
        (sum, size * self.tolerance + UNDERFLOW)
    }

    fn scaled_sign(&self, facts: &Facts) -> Option<Ordering> {
        // Each product is below 2^100, and a rule has fewer than 2^18 terms.
        let product = |left: f64, right: f64| i128::from(left as i64) * i128::from(right as i64);
        let add = |sum, (weight, place): &(f64, usize)| Some(sum + product(*weight, facts.scaled(*place)?));
        Some(self.terms.iter().try_fold(product(self.constant, SCALE), add)?.cmp(&0))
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
