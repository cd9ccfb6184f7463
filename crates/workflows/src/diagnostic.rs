//! The one record that terminals, editors and prompts all show.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use ir::{Source, Span};
use python::ErrorKind;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

/// A longer span is shown by its start.
const LINE_LIMIT: usize = 3;

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// Lines and columns count from 1, and columns in UTF-16 units, as editors do. The end is exclusive.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    /// `code`, `helpers`, or the name of a clause.
    pub source: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    /// Those lines, whole.
    pub text: String,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize, Tsify)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The kind of diagnostic, for programs.
    pub code: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<Location>,
    /// What to try.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
}

impl Location {
    pub fn of(sources: &[Source], span: Span) -> Option<Location> {
        let Source { name, text, margin } = sources.get(span.source as usize)?;
        let (before, inside) = (text.get(..span.start as usize)?, text.get(span.start as usize..span.end as usize)?);
        let inside = inside.match_indices('\n').nth(LINE_LIMIT - 1).map_or(inside, |(cut, _)| &inside[..cut]);
        let (start, end) = (before.rfind('\n').map_or(0, |newline| newline + 1), before.len() + inside.len());
        let column = |upto: &str| margin.len() + upto.rsplit('\n').next().unwrap_or("").encode_utf16().count() + 1;
        let lines = &text[start..text[end..].find('\n').map_or(text.len(), |newline| end + newline)];
        let line = before.matches('\n').count() + 1;
        Some(Location {
            source: name.clone(),
            line,
            column: column(before),
            end_line: line + inside.matches('\n').count(),
            end_column: column(&text[..end]),
            text: format!("{margin}{}", lines.replace('\n', &format!("\n{margin}"))),
        })
    }

    /// Where a column of one of its lines falls in `text`.
    fn offset(&self, line: usize, column: usize) -> usize {
        let start: usize = self.text.split_inclusive('\n').take(line.saturating_sub(self.line)).map(str::len).sum();
        let mut units = 1;
        let is_past = |(_, c): &(usize, char)| {
            units += c.len_utf16();
            units - c.len_utf16() >= column
        };
        self.text[start..].char_indices().find(is_past).map_or(self.text.len(), |(index, _)| start + index)
    }
}

impl Diagnostic {
    pub fn new(severity: Severity, code: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity, code: code.into(), message: message.into(), span: None, help: None }
    }

    pub fn at(self, sources: &[Source], span: Option<Span>) -> Diagnostic {
        Diagnostic { span: span.and_then(|span| Location::of(sources, span)), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    pub fn of_error(error: python::Error, sources: &[Source]) -> Diagnostic {
        let code = match error.kind {
            ErrorKind::Syntax => "syntax",
            ErrorKind::Limit => "limit",
            ErrorKind::Unsupported => "unsupported",
            ErrorKind::Spec | ErrorKind::UnknownName => "spec",
        };
        Diagnostic { help: error.help, ..Diagnostic::new(Severity::Error, code, error.message).at(sources, error.span) }
    }

    /// As rustc shows one. `file` stands for the source called `code`.
    pub fn render(&self, file: &str, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let snippet = self.span.as_ref().map(|at| {
            let (path, start) = (if at.source == "code" { file } else { &at.source }, at.offset(at.line, at.column));
            Snippet::source(&at.text)
                .line_start(at.line)
                .path(path)
                .annotation(AnnotationKind::Primary.span(start..at.offset(at.end_line, at.end_column).max(start)))
        });
        let group = Group::with_title(level.primary_title(&self.message).id(&self.code))
            .elements(snippet)
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}
