//! School algebra on formulas. It ignores rounding, so what it gives is only ever a guess.

use super::formula::{Formula, Op};
use ruff_python_ast::{CmpOp, Operator};

/// Beyond this a double no longer holds every integer.
const EXACT_LIMIT: f64 = 9e15;

/// Multiples of terms, plus a constant.
#[derive(Default)]
struct Sum {
    terms: Vec<(Formula, f64)>,
    constant: f64,
}

impl Sum {
    /// `left - right`.
    fn difference(left: &Formula, right: &Formula) -> Sum {
        let mut sum = Sum::default();
        sum.add(left, 1.0);
        sum.add(right, -1.0);
        sum.terms.retain(|(_, factor)| *factor != 0.0);
        sum
    }

    fn add(&mut self, formula: &Formula, factor: f64) {
        match (&formula.op, &formula.args[..], formula.number()) {
            (.., Some(number)) => self.constant += factor * number,
            (Op::Negative, [inner], _) => self.add(inner, -factor),
            (Op::Binary(op @ (Operator::Add | Operator::Sub)), [left, right], _) => {
                self.add(left, factor);
                self.add(right, if *op == Operator::Add { factor } else { -factor });
            }
            _ => match self.terms.iter_mut().find(|(term, _)| term == formula) {
                Some((_, total)) => *total += factor,
                None => self.terms.push((formula.clone(), factor)),
            },
        }
    }

    fn negated(self) -> Sum {
        Sum { terms: self.terms.into_iter().map(|(term, factor)| (term, -factor)).collect(), constant: -self.constant }
    }

    /// What is added comes first.
    fn formula(mut self) -> Formula {
        self.terms.push((Formula::int(1), self.constant));
        self.terms.retain(|(_, factor)| *factor != 0.0);
        self.terms.sort_by_key(|(_, factor)| *factor < 0.0);
        let add = |total: Option<Formula>, (term, factor): (Formula, f64)| {
            let digits = if factor.abs() < 1e-4 { format!("{:e}", factor.abs()) } else { factor.abs().to_string() };
            let size = Formula::new(Op::Literal(digits), []);
            let part = match term.number() {
                Some(_) => size,
                None if factor.abs() == 1.0 => term,
                None => size.binary(Operator::Mult, term),
            };
            Some(match total {
                Some(total) => total.binary(if factor < 0.0 { Operator::Sub } else { Operator::Add }, part),
                None if factor < 0.0 => Formula::new(Op::Negative, [part]),
                None => part,
            })
        };
        self.terms.into_iter().fold(None, add).unwrap_or(Formula::int(0))
    }
}

/// The operator that says the same with its operands swapped.
fn mirrored(op: CmpOp) -> Option<CmpOp> {
    match op {
        CmpOp::Lt => Some(CmpOp::Gt),
        CmpOp::LtE => Some(CmpOp::GtE),
        CmpOp::Gt => Some(CmpOp::Lt),
        CmpOp::GtE => Some(CmpOp::LtE),
        CmpOp::Eq | CmpOp::NotEq => Some(op),
        _ => None,
    }
}

fn comparison(left: &Formula, op: CmpOp, right: &Formula, integers: bool) -> Option<Formula> {
    let flag = [(left, right), (right, left)].into_iter().find_map(|(own, other)| match own.op {
        Op::Bool(flag) => Some((flag == matches!(op, CmpOp::Eq | CmpOp::Is), other)),
        _ => None,
    });
    if let Some((is_same, other)) = flag {
        let is_equality = matches!(op, CmpOp::Eq | CmpOp::NotEq | CmpOp::Is | CmpOp::IsNot);
        return (is_equality && other.is_condition()).then(|| if is_same { other.clone() } else { other.negated() });
    }
    let (mut sum, mut op, mirror) = (Sum::difference(left, right), op, mirrored(op)?);
    if sum.terms.is_empty() {
        let holds = match op {
            CmpOp::Lt | CmpOp::Gt => sum.constant != 0.0 && (sum.constant < 0.0) == (op == CmpOp::Lt),
            CmpOp::LtE | CmpOp::GtE => sum.constant == 0.0 || (sum.constant < 0.0) == (op == CmpOp::LtE),
            _ => (sum.constant == 0.0) == (op == CmpOp::Eq),
        };
        return Some(Formula::bool(holds));
    }
    if sum.terms.iter().all(|(_, factor)| *factor < 0.0) || left.number().is_some() && sum.terms[0].1 < 0.0 {
        (sum, op) = (sum.negated(), mirror);
    }
    // `count + 1 <= 5` reads best as `count < 5`.
    if integers && op == CmpOp::LtE && Sum::difference(left, &Formula::int(0)).constant == 1.0 {
        (sum.constant, op) = (sum.constant - 1.0, CmpOp::Lt);
    }
    let (added, taken) = sum.terms.into_iter().partition(|(_, factor)| *factor > 0.0);
    let (left, right) =
        (Sum { terms: added, constant: 0.0 }.formula(), Sum { terms: taken, ..sum }.negated().formula());
    // A bound on a minimum or a maximum is a bound on one or both of its arguments.
    match (&left.op, op) {
        (Op::Call(name), CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE)
            if (name == "min" || name == "max") && left.args.len() > 1 =>
        {
            let is_each = (name == "min") == matches!(op, CmpOp::Gt | CmpOp::GtE);
            let parts = left.args.iter().map(|arg| arg.clone().compare(op, right.clone())).collect();
            Some(Formula::join(if is_each { Op::And } else { Op::Or }, parts).simplified(integers))
        }
        _ => Some(left.compare(op, right)),
    }
}

impl Formula {
    pub fn number(&self) -> Option<f64> {
        match &self.op {
            Op::Literal(text) if let Some(digits) = text.strip_prefix("0x") => {
                u32::from_str_radix(digits, 16).ok().map(f64::from)
            }
            Op::Literal(text) => text.replace('_', "").parse().ok().filter(|number| *number < EXACT_LIMIT),
            Op::Negative => self.args[0].number().map(|number| -number),
            _ => None,
        }
    }

    /// With constants folded and comparisons tidied. `integers` says that no float can occur.
    pub fn simplified(&self, integers: bool) -> Formula {
        let args: Vec<Formula> = self.args.iter().map(|arg| arg.simplified(integers)).collect();
        let simpler = match (&self.op, &args[..]) {
            (Op::Not, [inner]) => Some(inner.negated()),
            (Op::Choice, [Formula { op: Op::Bool(flag), .. }, then, otherwise]) => {
                Some(if *flag { then } else { otherwise }.clone())
            }
            (Op::And | Op::Or, _) => {
                let (neutral, mut parts) = (Formula::bool(self.op == Op::And), Vec::new());
                for part in
                    args.iter().flat_map(|arg| if arg.op == self.op { &arg.args } else { std::slice::from_ref(arg) })
                {
                    if *part == neutral.negated() || parts.contains(&part.negated()) {
                        return neutral.negated();
                    }
                    parts.extend((*part != neutral && !parts.contains(part)).then(|| part.clone()));
                }
                Some(Formula::join(self.op.clone(), parts))
            }
            (Op::Binary(Operator::Add | Operator::Sub), [left, right]) if right.number() == Some(0.0) => {
                Some(left.clone())
            }
            (Op::Binary(Operator::Add), [left, right]) if left.number() == Some(0.0) => Some(right.clone()),
            (Op::Compare(op), [left, right]) => comparison(left, *op, right, integers),
            _ => None,
        };
        simpler.unwrap_or_else(|| Formula::new(self.op.clone(), args))
    }

    /// A condition where `known` is true.
    pub fn given(&self, known: &Formula) -> Formula {
        match self.op {
            _ if self == known || *self == known.negated() => Formula::bool(self == known),
            Op::And | Op::Or => {
                Formula::new(self.op.clone(), self.args.iter().map(|arg| arg.given(known)).collect::<Vec<_>>())
            }
            _ => self.rewritten(&|part| {
                let [test, arms @ ..] = &part.args[..] else { return None };
                let arms = arms.iter().map(|arm| if arm.op == Op::Choice { arm.given(known) } else { arm.clone() });
                (part.op == Op::Choice)
                    .then(|| Formula::new(Op::Choice, [test.given(known)].into_iter().chain(arms).collect::<Vec<_>>()))
            }),
        }
    }

    /// A comparison as one of `unknown` with something else: the operator and that other side.
    pub fn solved(&self, unknown: &Formula) -> Option<(CmpOp, Formula)> {
        let (Op::Compare(op), [left, right]) = (&self.op, &self.args[..]) else { return None };
        let (op, mirror) = if *op == CmpOp::Is { (CmpOp::Eq, CmpOp::Eq) } else { (*op, mirrored(*op)?) };
        let mut sum = Sum::difference(left, right);
        let (_, factor) = sum.terms.remove(sum.terms.iter().position(|(term, _)| term == unknown)?);
        let solution = match factor {
            _ if left == unknown => (op, right.clone()),
            _ if right == unknown => (mirror, left.clone()),
            1.0 => (op, sum.negated().formula()),
            -1.0 => (mirror, sum.formula()),
            _ => return None,
        };
        (!solution.1.mentions(unknown)).then_some(solution)
    }
}
