//! Rules in the form that is evaluated: names become places, and a linear comparison becomes one weighted sum.

use crate::expr::{Expr, Node, Op};
use crate::model::Policy;
use crate::typing::{Sort, sort};
use dashu_ratio::RBig;
use indexmap::IndexMap;

#[repr(u8)]
pub enum Test {
    Compare(Comparison),
    Constant(bool),
    Flag(usize),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    Same(Box<[Test; 2]>),
    If(Box<[Test; 3]>),
    Whole(Amount),
}

/// A number, or a value of an enum by its place.
pub enum Amount {
    /// With the double nearest to it.
    Constant(RBig, f64),
    Fact(usize),
    Apply(Fold, Vec<Amount>),
    Abs(Box<Amount>),
    If(Box<(Test, Amount, Amount)>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    Add,
    Mul,
    Min,
    Max,
}

/// Left less right, against zero.
pub struct Comparison {
    /// Whether it holds when the difference is negative, zero and positive.
    pub holds: [bool; 3],
    pub linear: Linear,
    pub difference: Box<Amount>,
}

/// A positive multiple of a difference, in which every weight is a whole number that a double holds.
pub struct Linear {
    pub constant: f64,
    /// Weights and places. Most sums have at most three terms, so these are added with no loop.
    pub head: [(f64, usize); 3],
    pub tail: Box<[(f64, usize)]>,
    /// Bounds the rounding error of the sum when no fact is larger than 1.
    pub error_per_unit: f64,
}

pub fn test(policy: &Policy, expr: &Expr) -> Test {
    let (op, operands) = match &expr.node {
        Node::Variable(name) => return Test::Flag(policy.place(name)),
        Node::Apply(op, operands) => (*op, operands),
        constant => return Test::Constant(*constant == Node::Bool(true)),
    };
    let part = |place: usize| test(policy, &operands[place]);
    match op {
        Op::Not => Test::Not(part(0).into()),
        Op::And => Test::All((0..operands.len()).map(part).collect()),
        Op::Or => Test::Any((0..operands.len()).map(part).collect()),
        Op::Implies => Test::Any(vec![negate(part(0)), part(1)]),
        Op::If => Test::If([0, 1, 2].map(part).into()),
        Op::Whole => Test::Whole(amount(policy, &operands[0])),
        Op::In => Test::Any(operands[1..].iter().map(|member| compare(policy, Op::Eq, &operands[0], member)).collect()),
        _ => compare(policy, op, &operands[0], &operands[1]),
    }
}

fn negate(test: Test) -> Test {
    match test {
        Test::Compare(comparison) => Test::Compare(Comparison { holds: comparison.holds.map(|h| !h), ..comparison }),
        other => Test::Not(other.into()),
    }
}

fn compare(policy: &Policy, op: Op, left: &Expr, right: &Expr) -> Test {
    if sort(policy, left) == Sort::Bool {
        let same = Test::Same([test(policy, left), test(policy, right)].into());
        return if op == Op::Eq { same } else { negate(same) };
    }
    let holds = [[Op::Lt, Op::Le, Op::Ne], [Op::Eq, Op::Le, Op::Ge], [Op::Gt, Op::Ge, Op::Ne]].map(|o| o.contains(&op));
    let difference = Amount::Apply(Fold::Add, vec![amount(policy, left), times(RBig::NEG_ONE, amount(policy, right))]);
    let linear = Linear::of(&difference).unwrap_or_else(Linear::none);
    Test::Compare(Comparison { holds, linear, difference: difference.into() })
}

fn constant(value: RBig) -> Amount {
    let double = value.to_f64().value();
    Amount::Constant(value, double)
}

fn times(factor: RBig, amount: Amount) -> Amount {
    match amount {
        Amount::Constant(value, _) => constant(factor * value),
        other => Amount::Apply(Fold::Mul, vec![constant(factor), other]),
    }
}

fn amount(policy: &Policy, expr: &Expr) -> Amount {
    let (op, operands) = match &expr.node {
        Node::Number(value) => return constant(value.clone()),
        Node::Text(value) => return constant(policy.choice(value).into()),
        Node::Bool(value) => return constant(u8::from(*value).into()),
        Node::Variable(name) => return Amount::Fact(policy.place(name)),
        Node::Apply(op, operands) => (*op, operands),
    };
    let part = |place: usize| amount(policy, &operands[place]);
    let fold = |fold| Amount::Apply(fold, (0..operands.len()).map(part).collect());
    match (op, &operands[operands.len() - 1].node) {
        (Op::Add, _) => fold(Fold::Add),
        (Op::Mul, _) => fold(Fold::Mul),
        (Op::Min, _) => fold(Fold::Min),
        (Op::Max, _) => fold(Fold::Max),
        (Op::Abs, _) => Amount::Abs(part(0).into()),
        (Op::Neg, _) => times(RBig::NEG_ONE, part(0)),
        (Op::Div, Node::Number(divisor)) => times(RBig::ONE / divisor, part(0)),
        (Op::If, _) => Amount::If((test(policy, &operands[0]), part(1), part(2)).into()),
        _ => unreachable!("the type check admits no other number"),
    }
}

/// The weight of each fact, and of `None` for the constant. A weight of zero stays: its fact is still needed.
type Weights = IndexMap<Option<usize>, RBig>;

fn gather(amount: &Amount, factor: &RBig, weights: &mut Weights) -> Option<()> {
    match amount {
        Amount::Constant(value, _) => *weights.entry(None).or_default() += factor * value,
        Amount::Fact(place) => *weights.entry(Some(*place)).or_default() += factor,
        Amount::Apply(Fold::Add, terms) => terms.iter().try_for_each(|term| gather(term, factor, weights))?,
        Amount::Apply(Fold::Mul, factors) => {
            let (mut factor, mut varying) = (factor.clone(), None);
            for part in factors {
                match part {
                    Amount::Constant(value, _) => factor *= value,
                    _ if varying.is_some() => return None,
                    _ => varying = Some(part),
                }
            }
            gather(varying.unwrap_or(&constant(RBig::ONE)), &factor, weights)?;
        }
        _ => return None,
    }
    Some(())
}

impl Linear {
    /// For a difference that is not linear. Its sum is NaN, which decides nothing.
    fn none() -> Linear {
        Linear { constant: f64::NAN, head: [(0.0, 0); 3], tail: Box::default(), error_per_unit: 0.0 }
    }

    fn of(difference: &Amount) -> Option<Linear> {
        let mut weights = Weights::new();
        gather(difference, &RBig::ONE, &mut weights)?;
        let scale = weights.values().fold(RBig::ONE, |scale, weight| (&scale * weight).denominator() * scale);
        let (mut constant, mut terms) = (0.0, Vec::new());
        for (fact, weight) in weights {
            let weight = Some((weight * &scale).to_f64().value()).filter(|weight| weight.abs() < 1e15)?;
            match fact {
                Some(place) => terms.push((weight, place)),
                None => constant = weight,
            }
        }
        let size = terms.iter().fold(f64::abs(constant), |size, (weight, _)| size + weight.abs());
        // Each fact, product and addition errs by at most half of EPSILON, so this is twice what is needed.
        let error_per_unit = size * (terms.len() + 3) as f64 * f64::EPSILON;
        let padding = (0.0, terms.first()?.1);
        let head = [0, 1, 2].map(|index| *terms.get(index).unwrap_or(&padding));
        Some(Linear { constant, head, tail: terms.into_iter().skip(3).collect(), error_per_unit })
    }
}
