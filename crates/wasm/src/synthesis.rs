//! The facade of `synthesis`.
