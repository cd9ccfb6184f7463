//! A result as text for a terminal.

use super::result::{PropertyStatus, VerifyResult, VerifyStatus};
use annotate_snippets::renderer::{AnsiColor, Style};

/// Text in bold colour, or plain.
pub fn paint(text: &str, tint: AnsiColor, colour: bool) -> String {
    let style = if colour { Style::new().bold().fg_color(Some(tint.into())) } else { Style::new() };
    format!("{style}{text}{style:#}")
}

impl VerifyResult {
    pub fn render(&self, file: &str, colour: bool) -> String {
        let mut lines: Vec<String> =
            self.diagnostics.iter().map(|diagnostic| diagnostic.render(file, colour) + "\n").collect();
        let (word, tint) = match self.status {
            VerifyStatus::Verified => ("verified", AnsiColor::Green),
            VerifyStatus::Counterexample => ("counterexample", AnsiColor::Red),
            VerifyStatus::Unknown => ("unknown", AnsiColor::Yellow),
            VerifyStatus::ParseError | VerifyStatus::EncodingError => ("not checked", AnsiColor::Red),
        };
        lines.push(format!(
            "{}: {} ({:.0} ms)",
            paint(word, tint, colour),
            self.function.as_deref().unwrap_or(file),
            self.time_ms
        ));
        if let Some(example) = &self.counterexample {
            lines.extend(example.describe().iter().map(|line| format!("    {line}")));
            lines.extend(example.output_literal.iter().map(|output| format!("  returns {output}")));
            lines.extend(example.exception.iter().map(|exception| format!("  raises {exception}")));
            let changed = example.post_state.iter().filter(|(name, value)| example.pre_state.get(*name) != Some(value));
            lines.extend(changed.map(|(name, value)| format!("  leaves self.{name} = {value}")));
        }
        for property in self.properties.iter().filter(|property| property.status != PropertyStatus::Unknown) {
            let word = if property.status == PropertyStatus::Proved {
                paint("proved", AnsiColor::Green, colour)
            } else {
                paint("broken", AnsiColor::Red, colour)
            };
            lines.push(format!("  {word} {}: {}", property.property.name, property.property.formula));
        }
        for found in &self.loops {
            lines.extend(
                found.invariants.iter().map(|invariant| format!("  line {} invariant: {invariant}", found.line)),
            );
            lines.extend(found.decreases.iter().map(|measure| format!("  line {} decreases: {measure}", found.line)));
        }
        lines.extend(
            self.assumptions
                .iter()
                .filter(|_| self.status == VerifyStatus::Verified)
                .map(|assumption| format!("  assumes: {assumption}")),
        );
        lines.join("\n")
    }
}
