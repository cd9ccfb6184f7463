//! What the host provides.

use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use smt::Solver;
use tsify::Tsify;

/// What a job has inside its worker.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub solver: &'a dyn Solver,
    /// Milliseconds since some fixed moment.
    pub now: &'a dyn Fn() -> f64,
    /// When to stop starting new work. The worker is ended not long after.
    pub deadline: f64,
}

impl Host<'_> {
    pub fn has_time(&self) -> bool {
        (self.now)() < self.deadline
    }

    /// The same host with at most `milliseconds` left.
    pub fn within(self, milliseconds: f64) -> Self {
        Host { deadline: self.deadline.min((self.now)() + milliseconds), ..self }
    }
}

/// Why a job gave no answer.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Interruption {
    Timeout,
    Aborted,
    Crashed { message: String },
}

/// Runs [`crate::jobs`] in a worker, for workflows that also wait on other things.
pub trait Engine {
    fn run(&self, kind: &str, input: serde_json::Value) -> LocalBoxFuture<'_, Result<serde_json::Value, Interruption>>;
}
