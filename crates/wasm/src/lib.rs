//! The facade that JavaScript calls. Its TypeScript types are generated from the Rust ones.

mod convert;
mod engine;
mod gate;
mod llm;
mod policy;
mod problems;
mod project;
mod repair;
mod synthesis;
mod verify;
mod worker;
