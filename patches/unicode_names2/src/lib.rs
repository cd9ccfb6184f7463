//! The real table is a quarter of the core's download, and serves only `\N{…}` escapes. Lowering refuses those.

/// Any name gives the replacement character, so that the source still parses.
pub fn character(_name: &str) -> Option<char> {
    Some(char::REPLACEMENT_CHARACTER)
}
