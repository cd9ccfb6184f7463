//! A response body, in pieces cut anywhere, to the JSON values in it.
//!
//! Server-sent events, a value a line and one plain value are all read alike, since compatible servers mislabel them
//! and some ignore the request to stream.

use serde_json::Value;

/// OpenAI's last event, which is given as this string.
pub const DONE: &str = "[DONE]";
/// The most bytes in one value.
const VALUE_LIMIT: usize = 4 << 20;
/// The most lines in one value: each costs a parse of all before it.
const LINE_LIMIT: usize = 2000;

pub struct Malformed;

#[derive(Default)]
pub struct Events {
    line: Vec<u8>,
    /// The lines of a value that has not ended.
    pending: Vec<u8>,
    pending_lines: usize,
}

impl Events {
    /// The values that `bytes` complete.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Result<Value, Malformed>> {
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let mut values = Vec::new();
        for part in bytes.split_inclusive(is_break) {
            self.line.extend(part);
            if self.line.len() + self.pending.len() > VALUE_LIMIT || self.pending_lines > LINE_LIMIT {
                values.push(Err(Malformed));
                break;
            }
            if part.last().is_some_and(is_break) {
                values.extend(self.end_line());
            }
        }
        values
    }

    fn end_line(&mut self) -> Option<Result<Value, Malformed>> {
        let line = std::mem::take(&mut self.line);
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        let data = line.strip_prefix(b"data:").unwrap_or(line).trim_ascii();
        if data.is_empty() || [":", "event:", "id:", "retry:"].iter().any(|field| line.starts_with(field.as_bytes())) {
            return None;
        }
        if data == DONE.as_bytes() {
            return Some(Ok(DONE.into()));
        }
        self.pending.extend(data);
        self.pending_lines += 1;
        let value = serde_json::from_slice(&self.pending);
        if value.as_ref().is_err_and(|error| error.is_eof()) {
            return None;
        }
        *self = Events::default();
        Some(value.map_err(|_| Malformed))
    }
}
