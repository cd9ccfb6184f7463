//! The facade of `project`.
