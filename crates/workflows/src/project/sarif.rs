//! Results as SARIF 2.1.0, for code scanning.

use super::report::{FunctionResult, ProjectResult};
use crate::verify::VerifyStatus;
use serde_json::{Value, json};

/// Each rule's id, level and meaning.
const RULES: [(&str, &str, &str); 3] = [
    ("counterexample", "error", "An input breaks the function's contract."),
    ("unknown", "warning", "The contract was neither proved nor refuted."),
    ("not-checked", "error", "The code or its contract could not be read, or is outside the subset."),
];

fn uri(path: &str) -> String {
    let escape = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    scheme.chars().chain(path.bytes().map(escape).collect::<String>().chars()).collect()
}

fn finding(FunctionResult { file, line, result }: &FunctionResult) -> Option<Value> {
    let rule = match result.status {
        VerifyStatus::Verified => return None,
        VerifyStatus::Counterexample => 0,
        VerifyStatus::Unknown => 1,
        VerifyStatus::ParseError | VerifyStatus::EncodingError => 2,
    };
    let (first, name) = (result.diagnostics.first(), result.function.as_deref().unwrap_or(file));
    let mut lines = vec![format!("{name}: {}", first.map_or(RULES[rule].2, |first| &first.message))];
    lines.extend(result.property_violated.iter().map(|property| format!("Expected: {}", property.formula)));
    if let Some(example) = &result.counterexample {
        lines.extend(example.describe());
        lines.extend(example.output_literal.iter().map(|output| format!("returns {output}")));
    }
    lines.extend(first.and_then(|first| first.help.clone()));
    let region = match first.and_then(|first| first.span.as_ref()).filter(|at| at.source == "code") {
        Some(at) => {
            json!({ "startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column })
        }
        None => json!({ "startLine": line }),
    };
    // In a message, `[text](target)` is a link.
    let text = lines.join("\n").replace("](", "] (");
    Some(json!({
        "ruleId": RULES[rule].0,
        "ruleIndex": rule,
        "level": RULES[rule].1,
        "message": { "text": text },
        "locations": [{
            "physicalLocation": { "artifactLocation": { "uri": uri(file) }, "region": region },
            "logicalLocations": [{ "fullyQualifiedName": name }],
        }],
    }))
}

impl ProjectResult {
    pub fn sarif(&self) -> String {
        let rules = RULES.map(|(id, level, text)| {
            json!({ "id": id, "shortDescription": { "text": text }, "defaultConfiguration": { "level": level } })
        });
        let log = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": { "name": "Proviso", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
                "columnKind": "utf16CodeUnits",
                "results": self.results.iter().filter_map(finding).collect::<Vec<_>>(),
            }],
        });
        format!("{log:#}")
    }
}
