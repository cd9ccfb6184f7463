//! The code or the JSON inside a reply.

use serde_json::Value;

/// How many brackets are tried as the start of JSON, which bounds the time that a long reply takes.
const START_LIMIT: usize = 200;

/// The reply without the reasoning that some local models put before it.
fn answer(reply: &str) -> String {
    let reply = reply.trim_start_matches('\u{feff}');
    let answer = match reply.split_once("</think>") {
        Some((before, after)) if before.trim_start().starts_with("<think>") || !before.contains("def ") => after,
        _ => reply,
    };
    answer.replace("\r\n", "\n")
}

fn depth(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn dedent(lines: &[&str]) -> String {
    let margin = lines.iter().find(|line| !line.trim().is_empty()).map_or(0, |line| depth(line));
    let lines: Vec<&str> = lines.iter().map(|line| &line[depth(line).min(margin)..]).collect();
    lines.join("\n").trim().to_owned()
}

/// Each Markdown block behind its language. The last one may lack its closing fence.
fn blocks(text: &str) -> Vec<(String, String)> {
    let (mut found, mut lines) = (Vec::new(), text.lines());
    while let Some(opening) = lines.next() {
        // Models sometimes open a block at the end of a sentence.
        let Some(start) = opening.find("```").or(opening.find("~~~")) else { continue };
        let language = opening[start..].trim_start_matches(['`', '~']);
        let fence = &opening[start..opening.len() - language.len()];
        if language.contains(fence) {
            continue;
        }
        let mut body = Vec::new();
        for line in lines.by_ref() {
            let is_indented = line.trim() == fence && depth(line) >= depth(opening) + 4;
            let last = line.trim_end().strip_suffix(fence).filter(|_| !is_indented);
            body.push(last.unwrap_or(line));
            if last.is_some() {
                break;
            }
        }
        found.push((language.trim().to_lowercase(), dedent(&body)));
    }
    found
}

fn defined(line: &str) -> Option<&str> {
    let rest = ["def ", "class ", "async def "].iter().find_map(|keyword| line.strip_prefix(keyword))?;
    Some(rest.split_once(['(', ':', '['])?.0.trim()).filter(|name| !name.contains(' '))
}

fn is_import(line: &str) -> bool {
    line.starts_with("import ") || line.starts_with("from ") && line.contains(" import ")
}

fn is_assignment(line: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    line.split_once(" = ").and_then(|(target, _)| target.split(':').next()).is_some_and(is_name)
}

/// Code without fences, less the prose before and after it.
fn unfenced(text: &str) -> Option<String> {
    let is_code =
        |line: &str| defined(line).is_some() || is_import(line) || is_assignment(line) || line.starts_with(['@', '#']);
    let lines: Vec<&str> = text.lines().skip_while(|line| !is_code(line.trim_start())).collect();
    let margin = depth(lines.first()?);
    let mut quotes = 0;
    let is_prose = |line: &&str| {
        let is_quoted = quotes % 2 == 1;
        quotes += line.matches("\"\"\"").count() + line.matches("'''").count();
        let start = line.trim_start();
        !is_quoted && depth(line) <= margin && start.starts_with(char::is_alphabetic) && !is_code(start) && {
            let word = start.split([' ', ':']).next().unwrap_or("");
            !["if", "elif", "else", "for", "while", "try", "except", "finally", "with"].contains(&word)
        }
    };
    let code = dedent(&lines[..lines.iter().position(is_prose).unwrap_or(lines.len())]);
    code.lines().any(|line| defined(line).is_some()).then_some(code)
}

/// The Python that a reply defines. Of two blocks that define a name the later counts; tests and usage are left out.
pub fn extract_code(reply: &str) -> Option<String> {
    let text = answer(reply);
    let (mut kept, mut names) = (Vec::new(), Vec::new());
    let blocks = blocks(&text);
    for (_, block) in blocks.iter().rev().filter(|(language, _)| language.is_empty() || language.starts_with("py")) {
        let own: Vec<&str> = block.lines().filter_map(defined).collect();
        let is_test = |name: &&str| name.starts_with("test_") || name.starts_with("Test") || *name == "main";
        let is_new = !own.iter().all(is_test) && !own.iter().any(|name| names.contains(name));
        if is_new || block.lines().all(is_import) {
            names.extend(own);
            kept.insert(0, block.as_str());
        }
    }
    if names.is_empty() { unfenced(&text) } else { Some(kept.join("\n\n").trim().to_owned()) }
}

/// The object or array that a reply holds: that of its last JSON block, or else the longest in its text.
pub fn extract_json(reply: &str) -> Option<Value> {
    let text = answer(reply);
    let whole = |text: &str| serde_json::from_str(text).ok().filter(|json: &Value| json.is_object() || json.is_array());
    whole(&text).or_else(|| blocks(&text).iter().rev().find_map(|(_, block)| whole(block))).or_else(|| {
        let (mut longest, mut next) = (None::<(usize, Value)>, 0);
        for _ in 0..START_LIMIT {
            let Some(start) = text[next..].find(['{', '[']).map(|offset| next + offset) else { break };
            let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter();
            next = start + 1;
            if let Some(Ok(value)) = values.next() {
                next = start + values.byte_offset();
                longest = longest.filter(|(length, _)| *length > next - start).or(Some((next - start, value)));
            }
        }
        longest.map(|(_, value)| value)
    })
}
