//! `repr`, `str` and `format`.

use crate::code::Program;
use crate::interp::{Eval, unsupported};
use crate::value::{NESTING_LIMIT, Value};
use dashu_base::{BitTest, UnsignedAbs};

/// CPython refuses to print an integer of more than 4,300 digits.
const PRINTABLE_BITS: usize = 14_000;

fn float(value: f64) -> String {
    if !value.is_finite() {
        return value.to_string().to_lowercase();
    }
    let scientific = format!("{value:e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    match exponent.parse::<i32>().unwrap_or(0) {
        -4..=15 if value.fract() == 0.0 => format!("{value:.1}"),
        -4..=15 => value.to_string(),
        exponent => format!("{digits}e{exponent:+03}"),
    }
}

fn quoted(text: &[char]) -> String {
    let quote = if text.contains(&'\'') && !text.contains(&'"') { '"' } else { '\'' };
    let escape = |c: &char| match *c {
        '\n' => "\\n".into(),
        '\r' => "\\r".into(),
        '\t' => "\\t".into(),
        c if c == quote || c == '\\' => format!("\\{c}"),
        c if c.is_ascii_graphic() || c == ' ' || c.is_alphanumeric() => c.to_string(),
        c @ ..='\u{ff}' => format!("\\x{:02x}", c as u32),
        c @ ..='\u{ffff}' => format!("\\u{:04x}", c as u32),
        c => format!("\\U{:08x}", c as u32),
    };
    format!("{quote}{}{quote}", text.iter().map(escape).collect::<String>())
}

impl Value {
    /// Python source for the value, given `inf` and `nan`.
    pub fn repr(&self, program: &Program) -> String {
        self.repr_to_depth(program, NESTING_LIMIT / 4)
    }

    fn repr_to_depth(&self, program: &Program, depth: u32) -> String {
        let parts = || self.parts().iter().map(|part| part.repr_to_depth(program, depth - 1)).collect::<Vec<_>>();
        match self {
            Value::Unbound => "<unbound>".into(),
            Value::None => "None".into(),
            Value::Bool(flag) => if *flag { "True" } else { "False" }.into(),
            Value::Int(int) if int.unsigned_abs().bit_len() > PRINTABLE_BITS => format!("{int:#x}"),
            Value::Int(int) => int.to_string(),
            Value::Float(value) => float(*value),
            Value::Str(text) => quoted(text),
            Value::Enum(class, member) => {
                format!("{}.{}", program.classes[*class].name, program.classes[*class].members[*member].0)
            }
            _ if depth == 0 => "...".into(),
            Value::Tuple(items) => format!("({}{})", parts().join(", "), if items.len() == 1 { "," } else { "" }),
            Value::List(_) => format!("[{}]", parts().join(", ")),
            Value::Set(_) if self.size() == Some(0) => "set()".into(),
            Value::Set(_) => format!("{{{}}}", parts().join(", ")),
            Value::Dict(_) => {
                format!("{{{}}}", parts().chunks(2).map(|pair| pair.join(": ")).collect::<Vec<_>>().join(", "))
            }
            Value::Object(object) => {
                let object = object.borrow();
                let fields: Vec<String> =
                    object.fields.iter().zip(parts()).map(|((name, _), value)| format!("{name}={value}")).collect();
                format!("{}({})", object.class.map_or("State", |class| &program.classes[class].name), fields.join(", "))
            }
        }
    }

    /// Whether [`Value::repr`] is surely what CPython prints.
    fn prints_exactly(&self, depth: u32) -> bool {
        match self {
            Value::Int(int) => int.unsigned_abs().bit_len() <= PRINTABLE_BITS,
            Value::Str(text) => text.iter().all(char::is_ascii),
            Value::Set(_) | Value::Enum(..) | Value::Object(_) => false,
            _ => depth > 0 && self.parts().iter().all(|part| part.prints_exactly(depth - 1)),
        }
    }

    pub(crate) fn exact_repr(&self, program: &Program) -> Eval<String> {
        if self.prints_exactly(NESTING_LIMIT / 4) {
            Ok(self.repr(program))
        } else {
            Err(unsupported("printing this value"))
        }
    }

    pub(crate) fn exact_str(&self, program: &Program) -> Eval<String> {
        self.as_string().map_or_else(|| self.exact_repr(program), Ok)
    }

    /// `format`, for specifications of the form `[0][width][.precision][dbxof]`.
    pub(crate) fn format(&self, spec: &str, program: &Program) -> Eval<String> {
        if spec.is_empty() {
            return self.exact_str(program);
        }
        let (size, kind) = spec.split_at(spec.trim_end_matches(char::is_alphabetic).len());
        let (width, precision) =
            size.split_once('.').map_or((size, None), |(width, precision)| (width, Some(precision)));
        let number = |text: &str| {
            text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse::<u8>().ok().map(usize::from)).flatten()
        };
        let body = match (self, kind, precision.map(number)) {
            (Value::Int(_), "" | "d", None) => self.exact_repr(program)?,
            (Value::Int(int), "b", None) => format!("{int:b}"),
            (Value::Int(int), "o", None) => format!("{int:o}"),
            (Value::Int(int), "x", None) => format!("{int:x}"),
            (Value::Float(value), "f", Some(Some(digits))) if value.is_finite() => format!("{value:.digits$}"),
            _ => return Err(unsupported("this format specification")),
        };
        let (sign, digits) = body.split_at(usize::from(body.starts_with('-')));
        match number(width) {
            None if width.is_empty() => Ok(body),
            None => Err(unsupported("this format specification")),
            Some(total) if width.starts_with('0') => {
                Ok(format!("{sign}{digits:0>width$}", width = total.saturating_sub(sign.len())))
            }
            Some(total) => Ok(format!("{body:>total$}")),
        }
    }
}
