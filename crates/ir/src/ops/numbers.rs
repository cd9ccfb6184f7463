//! Binary operators, and arithmetic on integers and floats.

use super::type_error;
use crate::code::BinOp;
use crate::exception::Exception;
use crate::interp::{Eval, Machine, Stop, unsupported};
use crate::value::Value;
use dashu_base::{BitTest, DivRem, Sign, UnsignedAbs};
use dashu_int::IBig;
use dashu_ratio::RBig;

/// Larger integers are out of budget.
const BIT_LIMIT: usize = 200_000;

pub(super) fn bits(int: &IBig) -> usize {
    int.bit_len()
}

fn finite(value: f64) -> Eval<f64> {
    if value.is_infinite() { Err(Exception::OVERFLOW.into()) } else { Ok(value) }
}

pub(super) fn to_float(value: &Value) -> Eval<f64> {
    match value {
        Value::Float(float) => Ok(*float),
        _ => finite(value.as_int().ok_or_else(|| type_error(&[value]))?.to_f64().value()),
    }
}

/// A float's exact value, or what `int()` raises for it.
pub(super) fn exact(float: f64) -> Eval<RBig> {
    RBig::try_from(float).map_err(|_| if float.is_nan() { Exception::VALUE } else { Exception::OVERFLOW }.into())
}

pub(super) fn round_half_even(value: &RBig) -> IBig {
    let raised = value + RBig::from_parts(IBig::ONE, 2u8.into());
    let nearest = raised.floor();
    if raised.is_int() && nearest.bit(0) { nearest - 1 } else { nearest }
}

pub(super) fn round_digits(value: &Value, digits: &Value) -> Eval<Value> {
    let digits = digits.as_int().ok_or_else(|| type_error(&[digits]))?;
    let digits = i16::try_from(digits).ok().filter(|digits| digits.unsigned_abs() < 2000).ok_or(Stop::Exhausted)?;
    let power = RBig::from(IBig::from(10).pow(digits.unsigned_abs().into()));
    let scale = if digits < 0 { RBig::ONE / power } else { power };
    let rounded = |number: RBig| RBig::from(round_half_even(&(number * &scale))) / &scale;
    match value {
        Value::Float(float) if !float.is_finite() => Ok(value.clone()),
        Value::Float(float) => Ok(Value::Float(finite(rounded(exact(*float)?).to_f64().value())?.copysign(*float))),
        _ => Ok(Value::Int(rounded(value.as_int().ok_or_else(|| type_error(&[value]))?.into()).floor())),
    }
}

fn floor_divmod(left: &IBig, right: &IBig) -> Eval<(IBig, IBig)> {
    if right.is_zero() {
        return Err(Exception::ZERO_DIVISION.into());
    }
    let (quotient, rest) = left.div_rem(right);
    Ok(if !rest.is_zero() && rest.sign() != right.sign() { (quotient - 1, rest + right) } else { (quotient, rest) })
}

fn float_divmod(left: f64, right: f64) -> Eval<(f64, f64)> {
    if right == 0.0 {
        return Err(Exception::ZERO_DIVISION.into());
    }
    let rest = left % right;
    let wraps = rest != 0.0 && (right < 0.0) != (rest < 0.0);
    let near = (left - rest) / right - f64::from(wraps);
    let quotient =
        if near == 0.0 { 0f64.copysign(left / right) } else { near.floor() + f64::from(near - near.floor() > 0.5) };
    Ok((
        quotient,
        if wraps {
            rest + right
        } else if rest == 0.0 {
            0f64.copysign(right)
        } else {
            rest
        },
    ))
}

impl Machine<'_> {
    pub fn binary(&mut self, op: BinOp, left: &Value, right: &Value) -> Eval<Value> {
        match (left, right, op) {
            (Value::Int(a), Value::Int(b), _) => self.int_op(op, a, b),
            (Value::Bool(a), Value::Bool(b), BinOp::And) => Ok(Value::Bool(a & b)),
            (Value::Bool(a), Value::Bool(b), BinOp::Or) => Ok(Value::Bool(a | b)),
            (Value::Bool(a), Value::Bool(b), BinOp::Xor) => Ok(Value::Bool(a ^ b)),
            _ if !left.is_number() || !right.is_number() => self.container_op(op, left, right),
            _ => match (left.as_int(), right.as_int(), op) {
                (Some(a), Some(b), _) => self.int_op(op, &a, &b),
                (_, _, BinOp::LShift | BinOp::RShift | BinOp::And | BinOp::Or | BinOp::Xor) => {
                    Err(Exception::TYPE.into())
                }
                _ => self.float_op(op, to_float(left)?, to_float(right)?).map(Value::Float),
            },
        }
    }

    /// Pays for an integer of this many bits.
    pub(super) fn afford(&mut self, bits: usize) -> Eval<()> {
        if bits > BIT_LIMIT { Err(Stop::Exhausted) } else { self.spend(bits / 128 + (bits / 1024).pow(2)) }
    }

    fn int_op(&mut self, op: BinOp, a: &IBig, b: &IBig) -> Eval<Value> {
        self.afford(bits(a) + bits(b))?;
        let small = || usize::try_from(b).map_err(|_| Stop::Exhausted);
        Ok(Value::Int(match op {
            BinOp::Add => a + b,
            BinOp::Sub => a - b,
            BinOp::Mul => a * b,
            BinOp::Div if b.is_zero() => return Err(Exception::ZERO_DIVISION.into()),
            BinOp::Div if bits(a) <= 53 && bits(b) <= 53 || a.is_zero() => {
                return Ok(Value::Float(a.to_f64().value() / b.to_f64().value()));
            }
            BinOp::Div => return finite((RBig::from(a.clone()) / b).to_f64().value()).map(Value::Float),
            BinOp::FloorDiv => floor_divmod(a, b)?.0,
            BinOp::Mod => floor_divmod(a, b)?.1,
            BinOp::Pow if b.sign() == Sign::Negative => {
                return self.float_power(finite(a.to_f64().value())?, finite(b.to_f64().value())?).map(Value::Float);
            }
            BinOp::Pow if a.unsigned_abs() <= 1u8.into() => {
                a.pow(if b.is_zero() { 0 } else { 2 - usize::from(b.bit(0)) })
            }
            BinOp::Pow => {
                self.afford(bits(a).max(1).saturating_mul(small()?))?;
                a.pow(small()?)
            }
            BinOp::LShift | BinOp::RShift if b.sign() == Sign::Negative => return Err(Exception::VALUE.into()),
            BinOp::LShift => {
                self.afford(small()?)?;
                a << small()?
            }
            BinOp::RShift => floor_divmod(a, &(IBig::ONE << small().unwrap_or(usize::MAX).min(bits(a) + 2)))?.0,
            BinOp::And => a & b,
            BinOp::Or => a | b,
            BinOp::Xor => a ^ b,
        }))
    }

    fn float_op(&mut self, op: BinOp, a: f64, b: f64) -> Eval<f64> {
        Ok(match op {
            BinOp::Add => a + b,
            BinOp::Sub => a - b,
            BinOp::Mul => a * b,
            BinOp::Div if b == 0.0 => return Err(Exception::ZERO_DIVISION.into()),
            BinOp::Div => a / b,
            BinOp::FloorDiv => float_divmod(a, b)?.0,
            BinOp::Mod => float_divmod(a, b)?.1,
            _ => self.float_power(a, b)?,
        })
    }

    pub(super) fn float_power(&mut self, base: f64, exponent: f64) -> Eval<f64> {
        if !base.is_finite() || !exponent.is_finite() || base == 0.0 && exponent >= 0.0 {
            return Ok(base.powf(exponent));
        }
        if base == 0.0 {
            return Err(Exception::ZERO_DIVISION.into());
        }
        if base < 0.0 && exponent.fract() != 0.0 {
            return Err(unsupported("a complex number"));
        }
        // The C library's `pow` is exact whenever the true result is a double.
        let whole = exponent.fract() == 0.0
            && (exponent.abs() <= 24.0 || base.abs() <= 16.0 && base.to_bits() << 24 == 0 && exponent.abs() <= 1100.0);
        let (nearest, is_exact) = if whole {
            self.spend(exponent.abs() as usize)?;
            let power = exact(base)?.pow(exponent.abs() as usize);
            let power = if exponent < 0.0 { RBig::ONE / power } else { power };
            let nearest = power.to_f64().value();
            (nearest, exact(nearest) == Ok(power))
        } else if exponent == 0.5 {
            (base.sqrt(), exact(base.sqrt())?.pow(2) == exact(base)?)
        } else {
            (base.powf(exponent), base == 1.0)
        };
        finite(if is_exact { nearest } else { self.approximate(nearest) })
    }

    /// A result of the C library, which may be off by one in its last digit.
    pub(super) fn approximate(&mut self, value: f64) -> f64 {
        self.is_inexact = true;
        // So round a number is nearly always the exact answer.
        if value.to_bits() << 40 == 0 {
            return value;
        }
        self.is_variable = true;
        [value, value.next_up(), value.next_down()][usize::from(self.variant) % 3]
    }
}
