//! A gate's result for a terminal.

use super::result::{GateResult, GateStatus, GateVerdict, label};
use crate::diagnostic::Severity;
use crate::verify::render::paint;
use annotate_snippets::renderer::AnsiColor;

impl GateResult {
    pub fn render(&self, file: &str, colour: bool) -> String {
        let status = |status: GateStatus| {
            let tint = match status {
                GateStatus::Passed => AnsiColor::Green,
                GateStatus::Failed => AnsiColor::Red,
                GateStatus::Inconclusive => AnsiColor::Yellow,
                GateStatus::Skipped => AnsiColor::BrightBlack,
            };
            paint(&format!("{:<12}", label(status)), tint, colour)
        };
        let tint = match self.verdict {
            GateVerdict::FullPass => AnsiColor::Green,
            GateVerdict::PartialPass => AnsiColor::Yellow,
            GateVerdict::HardReject => AnsiColor::Red,
        };
        let mut lines: Vec<String> = self.diagnostics.iter().map(|own| own.render(file, colour) + "\n").collect();
        lines.push(format!("{}: {file} ({:.0} ms)", paint(&label(self.verdict), tint, colour), self.time_ms));
        let row = |name: String, own, text: &str| format!("  {name:<20} {} {}", status(own), printable(text));
        for (index, (name, own, summary)) in self.gates.overview().into_iter().enumerate() {
            lines.push(row(label(name), own, summary));
            let checks =
                self.gates.gate2_consistency.checks.iter().filter(|_| index == 1 && own != GateStatus::Skipped);
            lines.extend(checks.map(|check| row(format!("  {}", label(check.name)), check.status, &check.evidence)));
        }
        let comparisons = self.gates.gate4_behavioral.comparisons.iter();
        lines.extend(comparisons.map(|own| row(format!("  {}", own.against), own.status, &own.evidence)));
        lines.extend(self.review.iter().map(|note| format!("  review: {}", printable(note))));
        let usage = self.usage;
        lines.extend((usage.calls > 0).then(|| {
            let tokens = format!("{} tokens in, {} out", usage.input_tokens, usage.output_tokens);
            format!("  LLM calls: {} of at most {}; {tokens}", usage.calls, usage.call_limit)
        }));
        lines.join("\n")
    }

    /// The exit code of the command line.
    pub fn exit_code(&self) -> u8 {
        match self.verdict {
            GateVerdict::FullPass => 0,
            GateVerdict::HardReject => 1,
            _ if self.diagnostics.iter().any(|own| own.severity == Severity::Error) => 2,
            GateVerdict::PartialPass => 3,
        }
    }
}

/// Untrusted code and LLMs write parts of these lines, and must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
