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
    // Of two shortest forms that are equally near, CPython takes the even one, as a fixed precision does here.
    let shortest = format!("{value:e}");
    let places = shortest.find('e').zip(shortest.find('.')).map_or(0, |(end, point)| end - point - 1);
    let even = Some(format!("{value:.places$e}")).filter(|text| text.parse() == Ok(value));
    let scientific = even.as_ref().unwrap_or(&shortest);
    let (digits, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
    match exponent.parse::<i32>().unwrap_or(0) {
        -4..=15 if value.fract() == 0.0 => format!("{value:.1}"),
        exponent @ -4..=15 if even.is_some() => format!("{value:.0$}", (places as i32 - exponent) as usize),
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

    /// `format`, for specifications of the form `[[fill]align][+][0][width][,][.precision][sdbxXof%]`.
    pub(crate) fn format(&self, spec: &str, program: &Program) -> Eval<String> {
        if spec.is_empty() {
            return self.exact_str(program);
        }
        let refused = unsupported("this format specification");
        let layout = Layout::read(spec).ok_or(refused)?;
        let fixed = |value: f64| value.is_finite().then(|| format!("{value:.0$}", layout.precision.unwrap_or(6)));
        let number = if let Value::Int(int) = self { Some(int.to_f64().value()) } else { None };
        let number = if let Value::Float(float) = self { Some(*float) } else { number };
        let body = match (self, layout.kind, layout.precision) {
            (Value::Str(text), "" | "s", limit) if !layout.has_plus && !layout.has_zero && !layout.has_commas => {
                return Ok(layout.pad("", &text.iter().take(limit.unwrap_or(usize::MAX)).collect::<String>(), '<'));
            }
            (Value::Int(_), "" | "d", None) => Some(self.exact_repr(program)?),
            (Value::Int(int), "b", None) if !layout.has_commas => Some(format!("{int:b}")),
            (Value::Int(int), "o", None) if !layout.has_commas => Some(format!("{int:o}")),
            (Value::Int(int), "x", None) if !layout.has_commas => Some(format!("{int:x}")),
            (Value::Int(int), "X", None) if !layout.has_commas => Some(format!("{int:X}")),
            (_, "f", _) => number.and_then(fixed),
            (_, "%", _) => number.and_then(|number| fixed(number * 100.0)).map(|text| text + "%"),
            _ => None,
        };
        let body = body.ok_or(refused)?;
        let (sign, digits) = body.split_at(usize::from(body.starts_with('-')));
        let mut digits = digits.to_owned();
        let whole = digits.find(['.', '%']).unwrap_or(digits.len());
        (1..whole).rev().skip(2).step_by(3).filter(|_| layout.has_commas).for_each(|at| digits.insert(at, ','));
        Ok(layout.pad(if sign.is_empty() && layout.has_plus { "+" } else { sign }, &digits, '>'))
    }
}

/// A format specification.
struct Layout<'a> {
    /// The fill and the side.
    align: Option<(char, char)>,
    has_plus: bool,
    has_zero: bool,
    width: usize,
    has_commas: bool,
    precision: Option<usize>,
    kind: &'a str,
}

impl Layout<'_> {
    fn read(spec: &str) -> Option<Layout<'_>> {
        let (align, rest) = match spec.chars().take(2).collect::<Vec<_>>()[..] {
            [fill, side @ ('<' | '>' | '^')] => (Some((fill, side)), &spec[fill.len_utf8() + 1..]),
            [side @ ('<' | '>' | '^'), ..] => (Some((' ', side)), &spec[1..]),
            _ => (None, spec),
        };
        let (has_plus, rest) = rest.strip_prefix('+').map_or((false, rest), |rest| (true, rest));
        let (rest, kind) = rest.split_at(rest.trim_end_matches(|c: char| c.is_alphabetic() || c == '%').len());
        let (rest, precision) = rest.split_once('.').map_or((rest, None), |(rest, digits)| (rest, Some(digits)));
        let (has_commas, width) = rest.strip_suffix(',').map_or((false, rest), |width| (true, width));
        let number = |text: &str| text.parse::<u8>().ok().filter(|_| !text.starts_with('+')).map(usize::from);
        let has_zero = width.starts_with('0');
        let width = if width.is_empty() { 0 } else { number(width)? };
        let precision = if let Some(digits) = precision { Some(number(digits)?) } else { None };
        (!has_zero || align.is_none() && !has_commas).then_some(Layout {
            align,
            has_plus,
            has_zero,
            width,
            has_commas,
            precision,
            kind,
        })
    }

    fn pad(&self, sign: &str, body: &str, usual_side: char) -> String {
        let gap = self.width.saturating_sub(sign.len() + body.chars().count());
        let (fill, side) = self.align.unwrap_or((' ', usual_side));
        let before = match side {
            _ if self.has_zero => return format!("{sign}{}{body}", "0".repeat(gap)),
            '<' => 0,
            '^' => gap / 2,
            _ => gap,
        };
        let fill = |count: usize| fill.to_string().repeat(count);
        format!("{}{sign}{body}{}", fill(before), fill(gap - before))
    }
}
