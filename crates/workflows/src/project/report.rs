//! The results of many checks, and their summary.

use super::worst::{merge, rank};
use crate::verify::render::paint;
use crate::verify::{VerifyResult, VerifyStatus};
use annotate_snippets::renderer::AnsiColor;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

#[derive(Clone, Serialize, Deserialize, Tsify)]
pub struct FunctionResult {
    pub file: String,
    /// Where it is defined; 1 for a file that was checked as a whole.
    pub line: usize,
    #[serde(flatten)]
    pub result: VerifyResult,
}

#[derive(Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ProjectSummary {
    pub verified: usize,
    pub refuted: usize,
    pub unknown: usize,
    /// Not Python, outside the subset, or with a malformed contract.
    pub not_checked: usize,
    pub files: usize,
    /// Files with no contract.
    pub skipped_files: usize,
    pub in_other_shards: usize,
}

#[derive(Serialize, Deserialize, Tsify)]
pub struct ProjectResult {
    /// The worst of the results, or `encoding_error` if no contract was found.
    pub status: VerifyStatus,
    pub summary: ProjectSummary,
    /// By path, then by line.
    pub results: Vec<FunctionResult>,
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl FunctionResult {
    /// One line for a proof, and the whole story otherwise.
    fn render(&self, colour: bool) -> String {
        let (result, name) = (&self.result, self.result.function.as_deref().unwrap_or_default());
        if result.status != VerifyStatus::Verified {
            return format!("\n{}\n  in {}:{}\n", result.render(&self.file, colour), self.file, self.line);
        }
        let scope = if result.properties.is_empty() { ", for crashes only" } else { "" };
        format!("{}: {name} ({}:{}{scope})", paint("verified", AnsiColor::Green, colour), self.file, self.line)
    }
}

impl ProjectResult {
    pub(super) fn new(
        results: Vec<FunctionResult>,
        files: usize,
        skipped_files: usize,
        in_other_shards: usize,
    ) -> Self {
        let statuses = || results.iter().map(|own| own.result.status);
        let count = |status| statuses().filter(|own| *own == status).count();
        let summary = ProjectSummary {
            verified: count(VerifyStatus::Verified),
            refuted: count(VerifyStatus::Counterexample),
            unknown: count(VerifyStatus::Unknown),
            not_checked: count(VerifyStatus::ParseError) + count(VerifyStatus::EncodingError),
            files,
            skipped_files,
            in_other_shards,
        };
        // A gate that found nothing to check must not pass, but a shard may well be left without work.
        let empty = if in_other_shards > 0 { VerifyStatus::Verified } else { VerifyStatus::EncodingError };
        ProjectResult { status: statuses().max_by_key(|status| rank(*status)).unwrap_or(empty), summary, results }
    }

    pub fn exit_code(&self) -> u8 {
        VerifyResult::new(self.status, Vec::new()).exit_code()
    }

    /// The results as `verify` gives them for one file.
    pub fn merged(self) -> VerifyResult {
        merge(self.results.into_iter().map(|own| own.result).collect())
    }

    /// The proofs, then the rest, so that what needs work is next to the summary.
    pub fn render(&self, colour: bool) -> String {
        let ProjectSummary { verified, refuted, unknown, not_checked, files, skipped_files, in_other_shards } =
            self.summary;
        if self.results.is_empty() && in_other_shards == 0 {
            let kinds = "icontract and deal decorators, and `pre:`, `post:` and `inv:` in docstrings";
            return format!("no contract found in {}; contracts are {kinds}", counted(files, "Python file"));
        }
        let (proved, rest): (Vec<_>, Vec<_>) =
            self.results.iter().partition(|own| own.result.status == VerifyStatus::Verified);
        let mut lines: Vec<String> = proved.iter().chain(&rest).map(|own| own.render(colour)).collect();
        let mut assumptions: Vec<&String> = proved.iter().flat_map(|own| &own.result.assumptions).collect();
        assumptions.sort_unstable();
        assumptions.dedup();
        lines.splice(
            proved.len()..proved.len(),
            assumptions.iter().map(|own| format!("  where it applies, assumes: {own}")),
        );
        let mut summary = format!(
            "{} in {}: {verified} verified, {refuted} refuted, {unknown} unknown, {not_checked} not checked",
            counted(self.results.len(), "check"),
            counted(files - skipped_files, "file"),
        );
        summary.extend((skipped_files > 0).then(|| format!("; {} without a contract", counted(skipped_files, "file"))));
        summary.extend((in_other_shards > 0).then(|| format!("; {in_other_shards} left to other shards")));
        lines.push(summary);
        lines.join("\n")
    }
}
