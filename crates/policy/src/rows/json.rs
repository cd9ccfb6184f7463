//! Finds the objects in JSON Lines, in an array or in one document. `serde_json` then reads each.

use super::{Reader, Row};
use crate::number::SAFE_DIGITS;

#[derive(Default)]
pub struct Splitter {
    /// The object in hand.
    text: String,
    start: usize,
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    /// Where in `text` the number in hand began.
    number: Option<usize>,
    /// The line on which the array of rows was opened.
    array: Option<usize>,
    /// The rest of this line is to be passed over.
    is_skipping: bool,
}

impl Splitter {
    fn between_rows(&mut self, character: char, line: usize) -> Option<Row> {
        match character {
            '{' => (self.text, self.start, self.depth) = ("{".into(), line, 1),
            '[' if self.array.is_none() => self.array = Some(line),
            ']' if self.array.is_some() => self.array = None,
            // A Markdown fence or a comment.
            '`' | '#' | '/' => self.is_skipping = true,
            _ if character == ',' || character == '\u{feff}' || character.is_whitespace() => {}
            _ if self.array.is_some() => {
                (self.start, self.depth) = (line, 0);
                return self.within_row(character);
            }
            _ => {
                self.is_skipping = true;
                return Some(Row { line, facts: Err("this is not a JSON object".into()) });
            }
        }
        None
    }

    fn within_row(&mut self, character: char) -> Option<Row> {
        if self.in_string {
            if character == '\n' && self.array.is_none() {
                return Some(self.take());
            }
            self.in_string = self.is_escaped || !matches!(character, '"' | '\n');
            self.is_escaped = !self.is_escaped && character == '\\';
            self.text.push(character);
            return None;
        }
        self.keep_digits(character);
        match character {
            // The end of an element that is no object.
            ',' | ']' if self.depth == 0 && !self.text.is_empty() => {
                self.array = self.array.filter(|_| character == ',');
                return Some(self.take());
            }
            '"' => self.in_string = true,
            '{' | '[' => self.depth += 1,
            '}' | ']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.text.push(character);
        (self.depth == 0 && matches!(character, '}' | ']')).then(|| self.take())
    }

    /// Quotes a number that a double might round, since a decimal string is read exactly.
    fn keep_digits(&mut self, next: char) {
        match (self.number, next) {
            (None, '0'..='9' | '-') => self.number = Some(self.text.len()),
            (None, _) | (Some(_), '0'..='9' | '-' | '+' | '.' | 'e' | 'E') => {}
            (Some(start), _) => {
                if self.text.len() - start > SAFE_DIGITS || self.text[start..].contains(['e', 'E']) {
                    self.text.insert(start, '"');
                    self.text.push('"');
                }
                self.number = None;
            }
        }
    }

    fn take(&mut self) -> Row {
        let facts = match serde_json::from_str::<serde_json::Value>(&self.text) {
            Ok(facts) if facts.is_object() => Ok(facts),
            Ok(_) => Err("this is not a JSON object".into()),
            Err(error) => {
                Err(format!("this is not JSON: {}", error.to_string().split(" at line ").next().unwrap_or("")))
            }
        };
        let line = self.start;
        *self = Splitter { array: self.array, ..Splitter::default() };
        Row { line, facts }
    }

    /// Whether the object in hand is a line of JSON Lines that was cut short, now that another begins.
    fn is_cut_short(&self) -> bool {
        self.array.is_none() && self.text.ends_with('\n') && !self.text.trim_end().contains('\n')
    }
}

impl Reader for Splitter {
    fn push(&mut self, character: char, line: usize) -> Result<Option<Row>, String> {
        Ok(if self.is_skipping {
            self.is_skipping = character != '\n';
            None
        } else if self.text.is_empty() {
            self.between_rows(character, line)
        } else if character == '{' && self.is_cut_short() {
            let row = self.take();
            self.between_rows(character, line);
            Some(row)
        } else {
            self.within_row(character)
        })
    }

    fn pending(&self) -> (usize, usize) {
        (self.start, self.text.len())
    }

    fn finish(&mut self) -> Result<Option<Row>, String> {
        let unclosed = self.array.map(|line| Row { line, facts: Err("this array is never closed".into()) });
        Ok(if self.text.is_empty() { unclosed } else { Some(self.take()) })
    }
}
