//! The catalogue of problems. A file is parsed only when it is asked for.

mod problem;

pub use problem::{Problem, ProblemExample};

/// Each file of `problems/` behind its id, in order.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/problems.rs"));

/// The prefix of a category's ids, then its name and the other names that it goes by.
const CATEGORIES: [(&str, &[&str]); 6] = [
    ("RL", &["rate_limiting", "rate_limiter", "rate_limit"]),
    ("CB", &["circuit_breaker"]),
    ("CO", &["coordination", "concurrency"]),
    ("CN", &["consensus"]),
    ("RP", &["replication"]),
    ("TX", &["transaction"]),
];

/// A name without what people vary: letter case, separators, leading zeros and a plural.
fn key(name: &str) -> String {
    let name: String = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    let (word, number) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    format!("{}{}", word.strip_suffix('s').unwrap_or(word), number.trim_start_matches('0'))
}

pub fn ids() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|(id, _)| *id)
}

pub fn categories() -> impl Iterator<Item = &'static str> {
    CATEGORIES.iter().map(|(_, names)| names[0])
}

fn ids_with(prefix: &str) -> Vec<&'static str> {
    ids().filter(|id| id.starts_with(prefix)).collect()
}

pub fn ids_in(category: &str) -> Result<Vec<&'static str>, String> {
    let wanted = key(category);
    let found = CATEGORIES.iter().find(|(prefix, names)| names.iter().chain([prefix]).any(|name| key(name) == wanted));
    found.map(|(prefix, _)| ids_with(prefix)).ok_or_else(|| {
        format!("there is no category `{category}`; the choices are {}", categories().collect::<Vec<_>>().join(", "))
    })
}

fn file(id: &str) -> Option<&'static str> {
    let wanted = key(id);
    FILES.iter().find(|(own, _)| key(own) == wanted).map(|(_, text)| *text)
}

pub fn contains(id: &str) -> bool {
    file(id).is_some()
}

pub fn get(id: &str) -> Result<Problem, String> {
    Problem::parse(file(id).ok_or_else(|| {
        let range = |(prefix, _): &(&str, _)| {
            let own = ids_with(prefix);
            Some(format!("{} to {}", own.first()?, own.last()?))
        };
        let ranges: Vec<String> = CATEGORIES.iter().filter_map(range).collect();
        format!("there is no problem `{id}`; the ids are {}", ranges.join(", "))
    })?)
}
