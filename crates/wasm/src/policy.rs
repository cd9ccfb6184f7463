//! The facade of `policy`.
