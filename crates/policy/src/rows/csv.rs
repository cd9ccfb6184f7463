//! Rows of a table whose header names the policy's variables.

use super::cell::{self, DecimalMark};
use super::{Reader, Row};
use crate::model::PolicyVariable;
use csv_core::ReadRecordResult;
use serde_json::{Map, Value};

const SEPARATORS: [u8; 4] = *b",;\t|";
const TOTALS: [&str; 5] = ["total", "totals", "subtotal", "grandtotal", "sum"];
/// How many lines may stand above the header.
const TITLE_LIMIT: usize = 50;

/// Splits lines into cells. A quoted cell may run over several.
struct Records {
    reader: csv_core::Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Records {
    fn new(separator: u8) -> Records {
        let reader = csv_core::ReaderBuilder::new().delimiter(separator).build();
        Records { reader, bytes: Vec::new(), ends: Vec::new() }
    }

    fn read(&mut self, line: &str) -> Option<Vec<String>> {
        let (used, count) = (self.bytes.len(), self.ends.len());
        self.bytes.resize(used + line.len(), 0);
        self.ends.resize(count + line.len(), 0);
        let (result, _, written, ended) =
            self.reader.read_record(line.as_bytes(), &mut self.bytes[used..], &mut self.ends[count..]);
        self.bytes.truncate(used + written);
        self.ends.truncate(count + ended);
        (result == ReadRecordResult::Record).then(|| {
            let (bytes, mut start) = (std::mem::take(&mut self.bytes), 0);
            let cell = |end| String::from_utf8_lossy(&bytes[std::mem::replace(&mut start, end)..end]).trim().to_owned();
            self.ends.drain(..).map(cell).collect()
        })
    }
}

struct Header {
    records: Records,
    separator: u8,
    cells: Vec<String>,
    /// A column, and the place of its variable.
    columns: Vec<(usize, usize)>,
}

pub struct Table {
    variables: Vec<PolicyVariable>,
    decimal: Option<DecimalMark>,
    header: Option<Header>,
    text: String,
    /// The line on which the record in hand began.
    start: Option<usize>,
}

/// `Manager approved`, `managerApproved` and `manager_approved` are one name.
fn essence(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Table {
    pub fn new(variables: &[PolicyVariable], decimal: Option<DecimalMark>) -> Table {
        Table { variables: variables.to_vec(), decimal, header: None, text: String::new(), start: None }
    }

    fn no_header(&self) -> String {
        let names: Vec<&str> = self.variables.iter().take(5).map(|variable| variable.name.as_str()).collect();
        format!("the facts are neither JSON nor a table whose header names variables, such as {}", names.join(", "))
    }

    fn columns(&self, cells: &[String]) -> Vec<(usize, usize)> {
        let essences: Vec<String> = self.variables.iter().map(|variable| essence(&variable.name)).collect();
        let place = |cell: &String| {
            let is_spare = |place: &usize| !cells.contains(&self.variables[*place].name);
            let wanted = essence(cell);
            let mut alike = (0..essences.len()).filter(|place| essences[*place] == wanted).filter(is_spare);
            let exact = self.variables.iter().position(|variable| variable.name == *cell);
            exact.or_else(|| alike.next().filter(|_| !wanted.is_empty() && alike.next().is_none()))
        };
        cells.iter().enumerate().filter_map(|(column, cell)| Some((column, place(cell)?))).collect()
    }

    /// The header is the first line that names a variable, split so that it names the most.
    fn find_header(&self, text: &str, line: usize) -> Result<Option<Header>, String> {
        let split = |separator| {
            let mut records = Records::new(separator);
            let cells = records.read(text)?;
            Some(Header { columns: self.columns(&cells), records, separator, cells })
        };
        let best = SEPARATORS.into_iter().rev().filter_map(split).max_by_key(|h| (h.columns.len(), h.cells.len()));
        let Some(header) = best.filter(|header| !header.columns.is_empty()) else {
            return if line > TITLE_LIMIT { Err(self.no_header()) } else { Ok(None) };
        };
        let places: Vec<usize> = header.columns.iter().map(|(_, place)| *place).collect();
        match (1..places.len()).find(|index| places[..*index].contains(&places[*index])) {
            Some(index) => Err(format!("line {line}: two columns give `{}`", self.variables[places[index]].name)),
            None => Ok(Some(header)),
        }
    }

    fn facts(&self, header: &Header, cells: &[String]) -> Result<Value, String> {
        if cells.len() != header.cells.len() {
            return Err(format!("this row has {} cells, and the header has {}", cells.len(), header.cells.len()));
        }
        let label = cells.iter().position(|cell| !cell.is_empty()).unwrap_or(0);
        let is_fact = header.columns.iter().any(|(column, _)| *column == label);
        if !is_fact && TOTALS.contains(&essence(&cells[label]).as_str()) {
            return Err("this looks like a row of totals, so it was not checked: remove it".into());
        }
        let fact = |(column, place): &(usize, usize)| {
            let variable = &self.variables[*place];
            Ok((variable.name.clone(), cell::read(&cells[*column], variable, self.decimal, header.separator == b';')?))
        };
        header.columns.iter().map(fact).collect::<Result<Map<_, _>, String>>().map(Value::Object)
    }
}

impl Reader for Table {
    fn push(&mut self, character: char, line: usize) -> Result<Option<Row>, String> {
        self.text.push(character);
        if character != '\n' {
            self.start.get_or_insert(line);
            return Ok(None);
        }
        let text = std::mem::take(&mut self.text);
        let Some(header) = &mut self.header else {
            (self.header, self.start) = (self.find_header(&text, line)?, None);
            return Ok(None);
        };
        let cells = header.records.read(&text);
        let (Some(cells), Some(header)) = (cells, &self.header) else { return Ok(None) };
        let line = self.start.take().unwrap_or(line);
        let is_fence = matches!(&cells[..], [only] if only == "```");
        let is_data = !is_fence && cells != header.cells && cells.iter().any(|cell| !cell.is_empty());
        Ok(is_data.then(|| Row { line, facts: self.facts(header, &cells) }))
    }

    fn pending(&self) -> (usize, usize) {
        let earlier = self.header.as_ref().map_or(0, |header| header.records.bytes.len());
        (self.start.unwrap_or(1), earlier + self.text.len())
    }

    fn finish(&mut self) -> Result<Option<Row>, String> {
        self.header.as_ref().ok_or_else(|| self.no_header())?;
        let unclosed = "a quote is never closed, so the rest of the file was not read";
        Ok(self.start.map(|line| Row { line, facts: Err(unclosed.into()) }))
    }
}
