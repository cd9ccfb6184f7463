//! The entry point inside a worker.

use crate::convert::message;
use smt::{Solver, SolverError};
use wasm_bindgen::prelude::*;
use workflows::host::Host;
use workflows::jobs::{self, JobError};

#[wasm_bindgen(typescript_custom_section)]
const WORKER_HOST: &str = "
export interface WorkerHost {
  /** Runs SMT-LIB commands. Gives nothing until the solver is loaded, and throws if it cannot be. */
  solve(commands: string): string | undefined;
  now(): number;
}";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "WorkerHost")]
    pub type WorkerHost;
    #[wasm_bindgen(method, catch)]
    fn solve(host: &WorkerHost, commands: &str) -> Result<Option<String>, JsValue>;

    #[wasm_bindgen(method)]
    fn now(host: &WorkerHost) -> f64;
}

impl Solver for WorkerHost {
    fn run(&self, commands: &str) -> Result<String, SolverError> {
        self.solve(commands).map_err(|thrown| SolverError::Failed(message(&thrown)))?.ok_or(SolverError::NotLoaded)
    }
}

/// A job's output as JSON, or nothing if the solver must be loaded first.
#[wasm_bindgen(js_name = runJob)]
pub fn run_job(kind: &str, input: &str, budget_ms: f64, host: &WorkerHost) -> Result<Option<String>, JsError> {
    match jobs::run(kind, input, Host { solver: host, now: &|| host.now(), deadline: host.now() + budget_ms }) {
        Ok(output) => Ok(Some(output)),
        Err(JobError::NeedsSolver) => Ok(None),
        Err(JobError::Failed(message)) => Err(JsError::new(&message)),
    }
}
