//! Text to tokens.

use crate::error::{Error, Result};
use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_till, take_while};
use nom::character::complete::{anychar, char, digit1, one_of, satisfy};
use nom::combinator::{fail, opt, recognize};
use nom::multi::many0_count;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};
use std::ops::Range;

const KEYWORDS: [&str; 13] =
    ["var", "rule", "and", "or", "not", "if", "then", "else", "in", "implies", "iff", "true", "false"];

/// Other spellings, and what they stand for. Longer ones come first, and all come before `SIGNS`.
const SYNONYMS: [(&str, &str); 12] = [
    ("<=>", "iff"),
    ("<->", "iff"),
    ("==>", "implies"),
    ("=>", "implies"),
    ("->", "implies"),
    ("&&", "and"),
    ("||", "or"),
    ("<>", "!="),
    ("≠", "!="),
    ("≤", "<="),
    ("≥", ">="),
    ("×", "*"),
];
const SIGNS: [&str; 21] =
    ["<=", ">=", "==", "!=", "<", ">", "=", "!", "+", "-", "*", "/", "(", ")", "[", "]", "{", "}", ",", ":", ";"];

#[derive(Clone, PartialEq, Debug)]
pub enum Token<'a> {
    /// A keyword or a sign, in its usual spelling.
    Symbol(&'static str),
    Name(&'a str),
    Number(&'a str),
    Text(String),
    Comment,
    End,
}

fn word(input: &str) -> IResult<&str, &str> {
    let rest = take_while(|c: char| c.is_alphanumeric() || c == '_' || c == '.');
    recognize((satisfy(|c| c.is_alphabetic() || c == '_'), rest)).parse(input)
}

fn keyword_or_name(word: &str) -> Token<'_> {
    KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(word)).map_or(Token::Name(word), Token::Symbol)
}

/// Whether a name can be written with no quotes.
pub fn is_plain(name: &str) -> bool {
    word(name).is_ok_and(|(rest, word)| rest.is_empty() && keyword_or_name(word) == Token::Name(name))
}

fn sign(input: &str) -> IResult<&str, Token<'_>> {
    let mut spellings = SYNONYMS.into_iter().chain(SIGNS.map(|sign| (sign, sign)));
    let found = spellings.find_map(|(spelling, sign)| Some((input.strip_prefix(spelling)?, Token::Symbol(sign))));
    found.map_or_else(|| fail().parse(input), Ok)
}

fn token(input: &str) -> IResult<&str, Token<'_>> {
    let comment = (alt((tag("#"), tag("//"))), take_till(|c| c == '\n' || c == '\r'));
    let digits = (opt(char('.')), digit1, take_while(|c: char| c.is_ascii_digit() || c == '_' || c == '.'));
    let number = recognize((digits, opt((one_of("eE"), opt(one_of("+-")), digit1))));
    let piece = alt((is_not("\"\\\n"), recognize(preceded(char('\\'), anychar))));
    let string = recognize((char('"'), many0_count(piece), char('"')));
    alt((
        comment.map(|_| Token::Comment),
        number.map(Token::Number),
        word.map(keyword_or_name),
        delimited(char('`'), is_not("`\n"), char('`')).map(Token::Name),
        string.map_opt(|quoted: &str| serde_json::from_str(&quoted.replace('\t', "\\t")).ok()).map(Token::Text),
        delimited(char('\''), is_not("'\n"), char('\'')).map(|text: &str| Token::Text(text.into())),
        delimited(char('“'), is_not("”\n"), char('”')).map(|text: &str| Token::Text(text.into())),
        sign,
    ))
    .parse(input)
}

/// The last token is `End`.
pub fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (after, token) = token(rest).map_err(|_| stray(first).at(&Some(start..start + first.len_utf8())))?;
        tokens.push((token, start..text.len() - after.len()));
        rest = after.trim_start();
    }
    let end = text.trim_end().len();
    tokens.push((Token::End, end..end));
    Ok(tokens)
}

fn stray(character: char) -> Error {
    let error = Error::syntax(format!("{character:?} has no meaning here"));
    match character {
        '"' | '\'' | '`' | '“' => Error::syntax("this quote is not closed on its line, or holds a bad escape"),
        '%' => error.help("write a percentage as a fraction: 0.15 for 15%"),
        '$' | '€' | '£' => error.help("write an amount as a plain number"),
        _ => error,
    }
}
