//! Checks a file of facts as it streams past, holding one row at a time.

mod cell;
mod csv;
mod json;

use crate::check::{Checker, ComplianceReport, ComplianceStatus};
use crate::model::{Policy, PolicyVariable};
use cell::DecimalMark;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tsify::Tsify;

/// In bytes.
const ROW_LIMIT: usize = 8 << 20;

#[derive(Clone, Default, Deserialize, Tsify)]
pub struct BatchOptions {
    /// Its ending tells the format. Failing that, the first character does.
    pub file: String,
    /// Print a line of JSON for every row.
    #[serde(default)]
    pub json: bool,
    #[serde(default)]
    pub decimal: Option<DecimalMark>,
}

/// The facts that start on a line, or why they cannot be read.
struct Row {
    line: usize,
    facts: Result<Value, String>,
}

/// Takes a file a character at a time, with every line ending as `\n`. An error means that it cannot go on.
trait Reader {
    fn push(&mut self, character: char, line: usize) -> Result<Option<Row>, String>;

    /// The line on which the row in hand began, and its size so far.
    fn pending(&self) -> (usize, usize);

    /// After the last line's end.
    fn finish(&mut self) -> Result<Option<Row>, String>;
}

pub struct Batch {
    checker: Checker,
    options: BatchOptions,
    reader: Option<Box<dyn Reader>>,
    line: usize,
    is_after_return: bool,
    /// How many rows had each `ComplianceStatus`.
    counts: [usize; 4],
}

#[derive(Serialize)]
struct Numbered<'a> {
    line: usize,
    #[serde(flatten)]
    report: &'a ComplianceReport,
}

fn reader(options: &BatchOptions, first: char, variables: &[PolicyVariable]) -> Box<dyn Reader> {
    let is_json = match options.file.to_lowercase().rsplit('.').next() {
        Some("json" | "jsonl" | "ndjson") => true,
        Some("csv" | "tsv") => false,
        _ => matches!(first, '{' | '[' | '`'),
    };
    if is_json { Box::<json::Splitter>::default() } else { Box::new(csv::Table::new(variables, options.decimal)) }
}

impl Batch {
    pub fn new(policy: &Policy, options: BatchOptions) -> Batch {
        Batch { checker: Checker::new(policy), options, reader: None, line: 1, is_after_return: false, counts: [0; 4] }
    }

    /// What to print for the rows that `text` completes.
    pub fn feed(&mut self, text: &str) -> Result<String, String> {
        if text.contains('\0') {
            return Err("the facts are not UTF-8 text: save them as JSON, JSON Lines or CSV in UTF-8".into());
        }
        let mut out = String::new();
        for character in text.chars() {
            if std::mem::replace(&mut self.is_after_return, character == '\r') && character == '\n' {
                continue;
            }
            let character = if character == '\r' { '\n' } else { character };
            if self.reader.is_some() || !character.is_whitespace() || character == '\t' {
                let variables = &self.checker.facts.variables;
                let reader = self.reader.get_or_insert_with(|| reader(&self.options, character, variables));
                if let Some(row) = reader.push(character, self.line)? {
                    out += &self.judge(row);
                }
            }
            self.line += usize::from(character == '\n');
        }
        match self.reader.as_ref().map(|reader| reader.pending()) {
            Some((line, size)) if size > ROW_LIMIT => {
                Err(format!("line {line}: a row may take at most 8 MB; is a quote or a bracket not closed?"))
            }
            _ => Ok(out),
        }
    }

    pub fn finish(&mut self) -> Result<String, String> {
        let mut out = self.feed("\n")?;
        if let Some(row) = self.reader.as_mut().map_or(Ok(None), |reader| reader.finish())? {
            out += &self.judge(row);
        }
        let [compliant, undetermined, violated, invalid] = self.counts;
        match self.counts.iter().sum::<usize>() {
            0 => Err("there are no facts to check".into()),
            _ if self.options.json => Ok(out),
            rows => Ok(format!(
                "{out}{rows} checked: {compliant} compliant, {violated} violated, {undetermined} undetermined, \
                 {invalid} invalid\n"
            )),
        }
    }

    /// That of the gravest status.
    pub fn exit_code(&self) -> u8 {
        [0, 3, 1, 2][self.counts.iter().rposition(|count| *count > 0).unwrap_or(0)]
    }

    fn judge(&mut self, Row { line, facts }: Row) -> String {
        let report = facts.map(|facts| {
            self.checker.load(&facts);
            self.checker.report()
        });
        let status = report.as_ref().map_or(ComplianceStatus::InvalidInput, |report| report.status);
        self.counts[status as usize] += 1;
        match (report, self.options.json) {
            (Ok(report), true) => serde_json::to_string(&Numbered { line, report: &report }).unwrap_or_default() + "\n",
            (Err(error), true) => {
                format!("{}\n", json!({ "line": line, "status": status, "compliant": false, "error": error }))
            }
            (Ok(report), false) => report.faults().iter().map(|fault| format!("line {line}: {fault}\n")).collect(),
            (Err(error), false) => format!("line {line}: {error}\n"),
        }
    }
}
