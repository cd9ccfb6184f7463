//! Why a policy was refused.

use std::ops::Range;

/// Bytes of the text that was parsed.
pub type Span = Option<Range<usize>>;
pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error {
    /// `syntax`, `type` or `limit`.
    pub code: &'static str,
    pub message: String,
    pub span: Span,
    pub help: Option<String>,
}

impl Error {
    pub fn syntax(message: impl Into<String>) -> Error {
        Error { code: "syntax", message: message.into(), span: None, help: None }
    }

    pub fn typing(message: impl Into<String>) -> Error {
        Error { code: "type", ..Error::syntax(message) }
    }

    pub fn limit(message: impl Into<String>) -> Error {
        Error { code: "limit", ..Error::syntax(message) }
    }

    /// The innermost place is kept.
    pub fn at(self, span: &Span) -> Error {
        Error { span: self.span.or(span.clone()), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Error {
        Error { help: Some(help.into()), ..self }
    }

    /// Names the rule, for a policy that has no text to point into.
    pub fn in_rule(self, name: &str) -> Error {
        Error { message: format!("rule `{name}`: {}", self.message), span: None, ..self }
    }

    /// Offers the candidate that `word` is probably a misspelling of.
    pub fn nearest<'a>(self, word: &str, candidates: impl Iterator<Item = &'a String>) -> Error {
        let distance = |candidate: &String| strsim::levenshtein(&word.to_lowercase(), &candidate.to_lowercase());
        match candidates.min_by_key(|candidate| distance(candidate)) {
            Some(best) if distance(best) <= word.len().div_ceil(3) => self.help(format!("did you mean `{best}`?")),
            _ => self,
        }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(out, " ({help})"))
    }
}
