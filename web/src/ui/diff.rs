//! Two texts, line by line.

use super::{group, span};
use leptos::prelude::*;
use similar::{Algorithm, ChangeTag, capture_diff_slices};

pub fn diff(before: &str, after: &str) -> AnyView {
    let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    let operations = capture_diff_slices(Algorithm::Myers, &before, &after);
    let lines = operations.iter().flat_map(|operation| operation.iter_changes(&before, &after)).map(|change| {
        let class = match change.tag() {
            ChangeTag::Equal => "",
            ChangeTag::Delete => "removed",
            ChangeTag::Insert => "added",
        };
        span(class, format!("{} {}", change.tag(), change.value()))
    });
    group("listing lines", lines)
}
