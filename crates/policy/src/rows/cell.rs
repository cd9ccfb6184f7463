//! A cell of a table, as spreadsheets write it.

use crate::check::InvalidFact;
use crate::model::{PolicyVariable, VariableType};
use crate::number;
use serde::Deserialize;
use serde_json::Value;
use tsify::Tsify;

#[derive(Clone, Copy, PartialEq, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    Point,
    Comma,
}

/// `is_continental` is for a file split by semicolons, where a point may well group thousands.
pub fn read(
    cell: &str,
    variable: &PolicyVariable,
    decimal: Option<DecimalMark>,
    is_continental: bool,
) -> Result<Value, String> {
    let lower = cell.to_lowercase();
    let mut alike = variable.values.iter().filter(|value| value.to_lowercase() == lower);
    let exact = variable.values.iter().find(|value| *value == cell);
    if let Some(value) = exact.or_else(|| alike.next().filter(|_| alike.next().is_none())) {
        return Ok(value.clone().into());
    }
    let fault = |why: &str| format!("{} is {:?}, {why}", variable.name, cell.chars().take(40).collect::<String>());
    let invalid = || fault(&format!("and must be {}", InvalidFact::of(variable).expected));
    match (variable.kind, lower.as_str()) {
        (_, "" | "null" | "none" | "na" | "n/a" | "#n/a") => Ok(Value::Null),
        (VariableType::Bool, "true" | "yes" | "y" | "t" | "1") => Ok(true.into()),
        (VariableType::Bool, "false" | "no" | "n" | "f" | "0") => Ok(false.into()),
        (VariableType::Bool | VariableType::Enum, _) => Err(invalid()),
        _ => {
            let cell = cell.replace('−', "-");
            let [point, comma] = [DecimalMark::Point, DecimalMark::Comma]
                .map(|mark| plain(&cell, mark).filter(|_| decimal.is_none_or(|chosen| chosen == mark)));
            match (point, comma) {
                (Some(point), Some(comma)) if point != comma && (is_continental || cell.contains(',')) => {
                    Err(fault(&format!("which may be {point} or {comma}: pass --decimal point or --decimal comma")))
                }
                (point, comma) => point.or(comma).map(Value::from).ok_or_else(invalid),
            }
        }
    }
}

/// The number with no grouping and with a point, if it is one when `mark` is its decimal mark.
fn plain(cell: &str, mark: DecimalMark) -> Option<String> {
    let (mark, other) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = cell.split_once(mark).map_or((cell, None), |(whole, fraction)| (whole, Some(fraction)));
    let groups: Vec<&str> = whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let lead = groups[0].trim_start_matches(['-', '+']);
    let is_triple = |group: &&str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = (1..=3).contains(&lead.len()) && !lead.starts_with('0') && groups[1..].iter().all(is_triple);
    let text = groups.concat() + &fraction.map(|fraction| format!(".{fraction}")).unwrap_or_default();
    ((groups.len() == 1 || is_grouped) && number::parse(&text).is_some()).then_some(text)
}
