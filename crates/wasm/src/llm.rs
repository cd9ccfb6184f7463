//! The facade of `llm`.
