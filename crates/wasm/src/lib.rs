//! The facade that JavaScript calls. Its TypeScript types are generated from the Rust ones.

mod convert;
mod engine;
mod verify;
mod worker;
