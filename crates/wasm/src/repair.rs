//! The facade of `repair`.
