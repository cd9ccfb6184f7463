//! A benchmark's report, for a spreadsheet and for a terminal.

use super::benchmark::{BenchmarkMode, BenchmarkReport, BenchmarkRow};
use super::result::SynthesisResult;
use crate::verify::VerifyStatus;
use serde_json::json;

type Column = (&'static str, fn(&BenchmarkRow) -> String);

fn status(status: Option<VerifyStatus>) -> String {
    json!(status).as_str().unwrap_or("").into()
}

fn count(row: &BenchmarkRow, of: fn(&SynthesisResult) -> u32) -> String {
    row.synthesis.as_ref().map_or(0, of).to_string()
}

/// A spreadsheet runs a cell that starts like a formula, even in quotes; an apostrophe makes it text.
fn csv_cell(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    let text = format!("{}{text}", if is_formula { "'" } else { "" });
    if text.contains([',', ';', '"', '\t', '\r', '\n']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

impl BenchmarkReport {
    /// The header, then the rows.
    fn cells(&self) -> Vec<Vec<String>> {
        let mut columns: Vec<Column> = vec![
            ("id", |row| row.id.clone()),
            ("name", |row| row.name.clone()),
            ("category", |row| row.category.clone()),
            ("outcome", |row| row.outcome.clone()),
        ];
        match self.mode {
            BenchmarkMode::Check => {
                columns.push(("solution", |row| status(row.solution)));
                columns.push(("buggy", |row| status(row.buggy)));
                if self.settings.use_repair == Some(true) {
                    columns.push(("repaired", |row| row.repaired.to_string()));
                }
            }
            BenchmarkMode::Synthesis => {
                columns.push(("iterations", |row| count(row, |result| result.iterations)));
                columns.push(("input_tokens", |row| count(row, |result| result.usage.input_tokens)));
                columns.push(("output_tokens", |row| count(row, |result| result.usage.output_tokens)));
            }
        }
        columns.push(("time_ms", |row| format!("{:.0}", row.time_ms)));
        let header = columns.iter().map(|(title, _)| title.to_string()).collect();
        let rows = self.rows.iter().map(|row| columns.iter().map(|(_, cell)| cell(row)).collect());
        [header].into_iter().chain(rows).collect()
    }

    pub fn to_csv(&self) -> String {
        let line = |cells: &Vec<String>| cells.iter().map(|cell| csv_cell(cell)).collect::<Vec<_>>().join(",") + "\r\n";
        self.cells().iter().map(line).collect()
    }

    pub fn render(&self) -> String {
        let cells = self.cells();
        let width = |column: usize| cells.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(80);
        let line = |row: &Vec<String>| {
            let padded = row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}  ", width(column)));
            padded.collect::<String>().replace(char::is_control, " ").trim_end().to_owned() + "\n"
        };
        let BenchmarkReport { total, passed, repaired, usage, .. } = self;
        let summary = match self.mode {
            BenchmarkMode::Check if self.settings.use_repair == Some(true) => format!("passed, {repaired} repaired"),
            BenchmarkMode::Check => "passed".into(),
            BenchmarkMode::Synthesis => format!(
                "solved ({} by the model, {repaired} by repair), {} tokens in and {} out",
                passed.saturating_sub(*repaired),
                usage.input_tokens,
                usage.output_tokens
            ),
        };
        let table: String = cells.iter().map(line).collect();
        format!("{table}\n{passed} of {total} {summary}, in {:.1} s", self.time_ms / 1000.0)
    }

    /// The exit code of the command line: 3 if all that did not pass is undecided.
    pub fn exit_code(&self) -> u8 {
        let is_wrong = |row: &BenchmarkRow| match &row.synthesis {
            Some(result) => result.exit_code() != 3,
            None => ![row.solution, row.buggy].contains(&Some(VerifyStatus::Unknown)),
        };
        match &self.error {
            Some(error) if error.code != "aborted" => 2,
            None if self.passed == self.total => 0,
            None if self.rows.iter().any(|row| !row.passed && is_wrong(row)) => 1,
            _ => 3,
        }
    }
}
