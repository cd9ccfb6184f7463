//! The facade of `problems`.
