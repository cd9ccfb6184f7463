//! Exact numbers, to and from decimal text.

use dashu_base::{Signed, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use serde_json::Value;

/// Bounds the digits and the exponent, so that `1e999999999` cannot exhaust memory.
const DIGIT_LIMIT: usize = 1000;
/// A decimal of at most this many digits is the shortest form of the double nearest to it.
pub const SAFE_DIGITS: usize = 15;

pub fn ten_to(power: usize) -> UBig {
    UBig::from(10u8).pow(power)
}

/// `12`, `-0.5`, `.5` or `1.2e-3`.
pub fn parse(text: &str) -> Option<RBig> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: isize = exponent.parse().ok()?;
    let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = format!("{whole}{fraction}");
    if digits.len().saturating_add(exponent.unsigned_abs()) > DIGIT_LIMIT || !digits.bytes().all(|b| b.is_ascii_digit())
    {
        return None;
    }
    let size: IBig = digits.parse().ok()?;
    let signed = if mantissa.starts_with('-') { -size } else { size };
    let shift = exponent - fraction.len() as isize;
    let scale = ten_to(shift.unsigned_abs());
    Some(if shift < 0 { RBig::from_parts(signed, scale) } else { RBig::from(signed * scale) })
}

/// A double means the shortest decimal that reads back as it.
pub fn of_double(value: f64) -> Option<RBig> {
    parse(&format!("{value:e}"))
}

/// How many digits follow the point; nothing if they never end.
pub fn places(value: &RBig) -> Option<usize> {
    let twos = value.denominator().trailing_zeros().unwrap_or(0);
    let (mut rest, mut fives) = (value.denominator() >> twos, 0);
    while &rest % 5u8 == 0 {
        rest /= 5u8;
        fives += 1;
    }
    rest.is_one().then_some(twos.max(fives))
}

/// A decimal, or a fraction such as `1/3` when there is none.
pub fn show(value: &RBig) -> String {
    let Some(places) = places(value).filter(|places| *places > 0) else { return value.to_string() };
    let digits = (value.numerator().unsigned_abs() * ten_to(places) / value.denominator()).to_string();
    let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
    let (whole, fraction) = digits.split_at(digits.len() - places);
    format!("{}{whole}.{fraction}", if value.is_negative() { "-" } else { "" })
}

/// A JSON number when that loses nothing, and otherwise a string.
pub fn to_json(value: &RBig) -> Value {
    let text = show(value);
    match text.parse::<f64>() {
        Ok(double) if double.fract() == 0.0 && double.abs() < 1e15 && value.is_int() => (double as i64).into(),
        Ok(double) if of_double(double).as_ref() == Some(value) => double.into(),
        _ => text.into(),
    }
}
