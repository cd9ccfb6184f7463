//! Why a program or its spec was refused.

use ir::Span;
use ruff_text_size::TextRange;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ErrorKind {
    /// Not Python.
    Syntax,
    /// Past a stated limit.
    Limit,
    /// Valid Python outside the subset.
    Unsupported,
    /// The spec is malformed or does not fit the code.
    Spec,
    /// A clause names something that is not in its scope.
    UnknownName,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub span: Option<Span>,
    /// A way out.
    pub help: Option<String>,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn span(source: u32, range: TextRange) -> Span {
    Span { source, start: range.start().into(), end: range.end().into() }
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error { kind, message: message.into(), span: None, help: None }
    }

    pub(crate) fn unsupported(what: &str, span: Span, help: &str) -> Error {
        Error::new(ErrorKind::Unsupported, format!("{what} is outside the subset that can be proved"))
            .at(span)
            .help(help)
    }

    pub(crate) fn at(self, span: Span) -> Error {
        Error { span: Some(span), ..self }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Error {
        Error { help: Some(help.into()), ..self }
    }

    /// Adds the closest of `options` to `wrong` as help, or else lists them.
    pub(crate) fn suggest<'a>(self, wrong: &str, options: impl IntoIterator<Item = &'a str>) -> Error {
        let options: Vec<&str> = options.into_iter().filter(|option| !option.is_empty()).collect();
        let distance = |option: &str| strsim::damerau_levenshtein(&wrong.to_lowercase(), &option.to_lowercase());
        match options.iter().min_by_key(|option| distance(option)) {
            Some(closest) if distance(closest) <= 1 + wrong.len() / 4 => {
                self.help(format!("did you mean `{closest}`?"))
            }
            Some(_) => self.help(format!("the choices are `{}`", options[..options.len().min(20)].join("`, `"))),
            None => self,
        }
    }
}
