//! S-expressions, and the values that a solver writes in them.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use nom::branch::alt;
use nom::bytes::complete::{is_not, take_till};
use nom::character::complete::{char, multispace0};
use nom::combinator::{all_consuming, fail, recognize};
use nom::multi::{many0, many1_count};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

const DEPTH_LIMIT: u32 = 200;

#[derive(Clone, PartialEq, Debug)]
pub enum Sexp<'a> {
    Atom(&'a str),
    List(Vec<Sexp<'a>>),
}

#[derive(Clone, PartialEq, Debug)]
pub enum Literal {
    Bool(bool),
    Number(RBig),
    Float(f64),
}

fn sexp(input: &str, depth: u32) -> IResult<&str, Sexp<'_>> {
    if depth > DEPTH_LIMIT {
        return fail().parse(input);
    }
    let string = recognize(many1_count(delimited(char('"'), take_till(|c| c == '"'), char('"'))));
    let quoted = delimited(char('|'), take_till(|c| c == '|'), char('|'));
    let atom = alt((string, quoted, is_not("()\"| \t\r\n"))).map(Sexp::Atom);
    let list = delimited(char('('), many0(|rest| sexp(rest, depth + 1)), (multispace0, char(')'))).map(Sexp::List);
    preceded(multispace0, alt((atom, list))).parse(input)
}

/// Every s-expression in `text`, or nothing if any part is malformed.
pub fn parse_replies(text: &str) -> Option<Vec<Sexp<'_>>> {
    all_consuming(terminated(many0(|rest| sexp(rest, 0)), multispace0)).parse(text).ok().map(|(_, replies)| replies)
}

fn decimal(text: &str) -> Option<RBig> {
    let (whole, fraction) = text.trim_end_matches('?').split_once('.').unwrap_or((text, ""));
    let digits: IBig = format!("{whole}{fraction}").parse().ok()?;
    Some(RBig::from_parts(digits, UBig::from(10u8).pow(fraction.len())))
}

fn bits(atom: &Sexp) -> Option<u64> {
    let Sexp::Atom(text) = atom else { return None };
    let (digits, radix) =
        text.strip_prefix("#b").map(|digits| (digits, 2)).or(text.strip_prefix("#x").map(|digits| (digits, 16)))?;
    u64::from_str_radix(digits, radix).ok()
}

impl Sexp<'_> {
    /// The value that this stands for; nothing for an irrational number or for anything that is no value.
    pub fn literal(&self) -> Option<Literal> {
        use Sexp::{Atom, List};
        let number = |part: &Sexp| if let Literal::Number(value) = part.literal()? { Some(value) } else { None };
        Some(match self {
            Atom("true") => Literal::Bool(true),
            Atom("false") => Literal::Bool(false),
            Atom(text) => Literal::Number(decimal(text)?),
            List(parts) => match &parts[..] {
                [Atom("-"), value] => Literal::Number(-number(value)?),
                [Atom("/"), top, bottom] => {
                    Literal::Number(number(top)? / number(bottom).filter(|value| !value.is_zero())?)
                }
                [Atom("fp"), sign, exponent, fraction] => {
                    Literal::Float(f64::from_bits(bits(sign)? << 63 | bits(exponent)? << 52 | bits(fraction)?))
                }
                [Atom("_"), Atom("+zero" | "-zero"), ..] => Literal::Float(0.0),
                [Atom("_"), Atom("+oo"), ..] => Literal::Float(f64::INFINITY),
                [Atom("_"), Atom("-oo"), ..] => Literal::Float(f64::NEG_INFINITY),
                [Atom("_"), Atom("NaN"), ..] => Literal::Float(f64::NAN),
                _ => return None,
            },
        })
    }
}

impl Literal {
    pub fn is_true(&self) -> bool {
        *self == Literal::Bool(true)
    }

    pub fn to_int(&self) -> IBig {
        if let Literal::Number(value) = self { value.floor() } else { IBig::ZERO }
    }

    pub fn to_float(&self) -> f64 {
        match self {
            Literal::Number(value) => value.to_f64().value(),
            Literal::Float(value) => *value,
            Literal::Bool(value) => f64::from(*value),
        }
    }
}
