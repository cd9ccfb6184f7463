//! Edits of plain Python, and their application to the code as it came.

use ruff_text_size::{TextRange, TextSize};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum EditKind {
    Operator,
    Constant,
    Operand,
    Condition,
    Guard,
    Clamp,
    Update,
    Removal,
    Move,
}

/// Bytes of the plain text, and what takes their place.
pub(super) type Splice = (TextRange, String);

/// One small change to the code.
#[derive(Clone, Debug)]
pub struct Edit {
    pub kind: EditKind,
    /// Counted from 1.
    pub line: usize,
    /// In the imperative: "replace `a <= b` with `a < b`".
    pub description: String,
    /// How unlikely it is to be what the author meant.
    pub(super) cost: u32,
    /// The start of the statement that it is about.
    pub(super) site: TextSize,
    pub(super) splices: Vec<Splice>,
}

/// Code with its fences, margin and line ends, beside the plain Python that has the same lines.
pub(super) struct Layout {
    code: String,
    pub plain: String,
    /// Where each line of the plain text starts, in it and in the code.
    starts: Vec<(usize, usize)>,
    line_break: String,
}

impl Layout {
    pub fn of(code: &str) -> Option<Layout> {
        let python::Code { text: plain, margin } = python::clean(code).ok()?;
        let (mut starts, mut endings) = (Vec::new(), Vec::new());
        let (mut in_plain, mut in_code) = (0, 0);
        for line in plain.split('\n') {
            let end = code[in_code..].find(['\r', '\n']).map_or(code.len(), |length| in_code + length);
            let ending = ["\r\n", "\r", "\n"].into_iter().find(|ending| code[end..].starts_with(ending));
            // Cleaning only ever takes from the start of a line.
            starts.push((in_plain, end - line.len()));
            endings.extend(ending.filter(|_| !line.is_empty()));
            (in_plain, in_code) = (in_plain + line.len() + 1, end + ending.map_or(0, str::len));
        }
        Some(Layout {
            code: code.into(),
            plain,
            starts,
            line_break: format!("{}{margin}", endings.first().unwrap_or(&"\n")),
        })
    }

    /// Counted from 1.
    pub fn line(&self, offset: TextSize) -> usize {
        self.starts.partition_point(|(start, _)| *start <= offset.to_usize())
    }

    fn locate(&self, offset: TextSize) -> usize {
        let (in_plain, in_code) = self.starts[self.line(offset) - 1];
        in_code + offset.to_usize() - in_plain
    }

    /// An edit of `part`, which is this code with some lines left blank, as an edit of this code.
    pub fn adopt(&self, part: &Layout, edit: &Edit) -> Option<Edit> {
        let shift = |offset: TextSize| {
            let line = part.line(offset) - 1;
            TextSize::try_from(self.starts.get(line)?.0 + offset.to_usize() - part.starts[line].0).ok()
        };
        // A removal starts at the end of the line above, which may be blank only in the part.
        let start = |range: TextRange| match part.plain[range].starts_with('\n') {
            true => shift(range.start() + TextSize::of('\n')).map(|next| next - TextSize::of('\n')),
            false => shift(range.start()),
        };
        let splice = |(range, text): &Splice| Some((TextRange::new(start(*range)?, shift(range.end())?), text.clone()));
        Some(Edit { splices: edit.splices.iter().map(splice).collect::<Option<_>>()?, ..edit.clone() })
    }

    /// The code with `edit` made and every other byte kept.
    pub fn apply(&self, edit: &Edit) -> String {
        let mut splices: Vec<&Splice> = edit.splices.iter().collect();
        splices.sort_by_key(|(range, _)| range.start());
        let (mut code, mut done) = (String::with_capacity(self.code.len() + 80), 0);
        for (range, text) in splices {
            code.push_str(&self.code[done..self.locate(range.start()).max(done)]);
            code.push_str(&text.replace('\n', &self.line_break));
            done = self.locate(range.end()).max(done);
        }
        code + &self.code[done..]
    }
}
