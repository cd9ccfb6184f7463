//! Code as editors and LLMs give it, to plain Python with the same line numbers.

use crate::error::{Error, ErrorKind, Result};
use crate::syntax;

/// Plain Python, and how it was laid out when it came.
pub struct Code {
    pub text: String,
    /// What was taken from the start of each line.
    pub margin: String,
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn dedent(lines: &[&str]) -> Code {
    let first = lines.iter().find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    let margin = first.map_or("", |line| indent(line));
    let lines: Vec<&str> = lines.iter().map(|line| line.strip_prefix(margin).unwrap_or(line)).collect();
    Code { text: lines.join("\n"), margin: margin.into() }
}

/// The names that the outermost `def`s and `class`es of a block define.
fn definitions<'a>(block: &[&'a str]) -> Vec<&'a str> {
    let name = |line: &&'a str| {
        let rest =
            ["def ", "class ", "async def "].iter().find_map(|keyword| line.trim_start().strip_prefix(keyword))?;
        Some((indent(line).len(), rest.split(['(', ':']).next()?.trim()))
    };
    let found: Vec<(usize, &str)> = block.iter().filter_map(name).collect();
    found.iter().filter(|(depth, _)| *depth == found[0].0).map(|(_, name)| *name).collect()
}

/// The lines with all but the fenced Python that defines or imports something left blank.
fn unfence<'a>(lines: &[&'a str]) -> Result<Option<Vec<&'a str>>> {
    let (mut kept, mut defined, mut next) = (vec![""; lines.len()], Vec::new(), 0);
    while let Some(open) = (next..lines.len())
        .find(|index| ["```", "~~~"].iter().any(|fence| lines[*index].trim_start().starts_with(fence)))
    {
        let opening = lines[open].trim();
        let language = opening.trim_start_matches(['`', '~']);
        let fence = &opening[..opening.len() - language.len()];
        let closes = |index: &usize| {
            lines[*index].trim() == fence && indent(lines[*index]).len() < indent(lines[open]).len() + 4
        };
        let close = (open + 1..lines.len()).find(closes).unwrap_or(lines.len());
        let (block, language) = (&lines[open + 1..close], language.trim().to_lowercase());
        let names = definitions(block);
        let only_imports = block
            .iter()
            .map(|line| line.trim())
            .all(|line| line.is_empty() || line.starts_with("import ") || line.starts_with("from "));
        if (language.is_empty() || language.starts_with("py")) && (!names.is_empty() || only_imports) {
            if let Some(name) = names.iter().find(|name| defined.contains(*name)) {
                let message =
                    format!("two Markdown code blocks define `{name}`; the second starts on line {}", open + 1);
                return Err(Error::new(ErrorKind::Syntax, message).help("keep the block that you want checked"));
            }
            defined.extend(names);
            kept[open + 1..close].copy_from_slice(block);
        }
        next = close + 1;
    }
    Ok((!defined.is_empty()).then_some(kept))
}

/// Drops a byte order mark, Markdown around the code and a common margin, and makes line ends `\n`.
pub fn clean(code: &str) -> Result<Code> {
    syntax::check_size(code)?;
    let text = code.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<&str> = text.split('\n').collect();
    let plain = dedent(&lines);
    // A fence inside a docstring is no fence.
    if !text.contains("```") && !text.contains("~~~") || syntax::parse_module(&plain.text, 0).is_ok() {
        return Ok(plain);
    }
    Ok(unfence(&lines)?.map_or(plain, |kept| dedent(&kept)))
}
