//! The `math` module.

use super::numbers::{bits, exact, to_float};
use super::type_error;
use crate::builtin::Builtin;
use crate::exception::Exception;
use crate::interp::{Eval, Machine, Stop, unsupported};
use crate::value::Value;
use dashu_base::{Gcd, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};

fn natural(value: &Value) -> Eval<UBig> {
    UBig::try_from(value.as_int().ok_or_else(|| type_error(&[value]))?).map_err(|_| Exception::VALUE.into())
}

fn gcd(a: &UBig, b: &UBig) -> UBig {
    if a.is_zero() { b.clone() } else { a.gcd(b) }
}

impl Machine<'_> {
    pub(super) fn math(&mut self, function: Builtin, args: &[Value]) -> Eval<Value> {
        let float = |index: usize| to_float(&args[index]);
        let sizes = || {
            args.iter()
                .map(|arg| arg.as_int().map(UnsignedAbs::unsigned_abs).ok_or_else(|| type_error(&[arg])))
                .collect::<Eval<Vec<UBig>>>()
        };
        Ok(match function {
            Builtin::Floor | Builtin::Ceil | Builtin::Trunc if args[0].as_int().is_some() => {
                self.builtin(Builtin::Pos, args)?
            }
            Builtin::Floor => Value::Int(exact(float(0)?)?.floor()),
            Builtin::Ceil => Value::Int(exact(float(0)?)?.ceil()),
            Builtin::Trunc => Value::Int(exact(float(0)?)?.trunc()),
            Builtin::Sqrt if float(0)? < 0.0 => return Err(Exception::VALUE.into()),
            Builtin::Sqrt => Value::Float(float(0)?.sqrt()),
            Builtin::Isqrt => Value::int(natural(&args[0])?.sqrt()),
            Builtin::Fabs => Value::Float(float(0)?.abs()),
            Builtin::Gcd => Value::int(sizes()?.iter().fold(UBig::ZERO, |a, b| gcd(&a, b))),
            Builtin::Lcm => Value::int(sizes()?.iter().fold(UBig::ONE, |a, b| &a * b / gcd(&a, b).max(UBig::ONE))),
            Builtin::Factorial | Builtin::Comb => {
                sizes()?;
                let (n, k) = (natural(&args[0])?, natural(&args[args.len() - 1])?);
                let count = match function {
                    _ if k > n => return Ok(Value::int(0)),
                    Builtin::Comb => (&n - &k).min(k),
                    _ => k,
                };
                let mut total = IBig::ONE;
                for step in 0..usize::try_from(count).map_err(|_| Stop::Exhausted)? {
                    self.afford(128 + bits(&total))?;
                    total = total * (&n - step) / if function == Builtin::Comb { step + 1 } else { 1 };
                }
                Value::Int(total)
            }
            Builtin::IsFinite => Value::Bool(float(0)?.is_finite()),
            Builtin::IsNan => Value::Bool(float(0)?.is_nan()),
            Builtin::IsInf => Value::Bool(float(0)?.is_infinite()),
            Builtin::IsClose => {
                let (a, b, relative, absolute) = (float(0)?, float(1)?, float(2)?, float(3)?);
                if relative < 0.0 || absolute < 0.0 {
                    return Err(Exception::VALUE.into());
                }
                let gap = (b - a).abs();
                let near = gap <= (relative * b).abs() || gap <= (relative * a).abs() || gap <= absolute;
                Value::Bool(a == b || !a.is_infinite() && !b.is_infinite() && near)
            }
            Builtin::Pow => match self.float_power(float(0)?, float(1)?) {
                Err(Stop::Raise(Exception::ZERO_DIVISION) | Stop::Unsupported(_)) => {
                    return Err(Exception::VALUE.into());
                }
                other => Value::Float(other?),
            },
            _ => Value::Float(self.transcendental(function, args)?),
        })
    }

    fn transcendental(&mut self, function: Builtin, args: &[Value]) -> Eval<f64> {
        if args.iter().any(|arg| arg.as_int().is_some_and(|int| bits(&int) > 1000)) {
            return Err(unsupported("this function on a huge integer"));
        }
        let floats = args.iter().map(to_float).collect::<Eval<Vec<f64>>>()?;
        let x = floats[0];
        let value = match function {
            Builtin::Log | Builtin::Log2 | Builtin::Log10 if floats.iter().any(|x| *x <= 0.0) => {
                return Err(Exception::VALUE.into());
            }
            Builtin::Sin | Builtin::Cos | Builtin::Tan if x.is_infinite() => return Err(Exception::VALUE.into()),
            Builtin::Log if floats.get(1) == Some(&1.0) => return Err(Exception::ZERO_DIVISION.into()),
            Builtin::Log => floats.get(1).map_or(x.ln(), |base| x.ln() / base.ln()),
            Builtin::Exp if x.is_finite() && x.exp().is_infinite() => return Err(Exception::OVERFLOW.into()),
            Builtin::Exp => x.exp(),
            Builtin::Log2 => x.log2(),
            Builtin::Log10 => x.log10(),
            Builtin::Sin => x.sin(),
            Builtin::Cos => x.cos(),
            Builtin::Tan => x.tan(),
            Builtin::Atan => x.atan(),
            Builtin::Tanh => x.tanh(),
            _ => x.hypot(floats[1]),
        };
        Ok(self.approximate(value))
    }
}
