//! The catalogue of problems.
