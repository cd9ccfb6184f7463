//! Spreads the checks of many files over the workers.

use super::plan::{Plan, Unit};
use super::report::{FunctionResult, ProjectResult};
use super::worst::{is_general, narrow};
use crate::host::{Engine, Interruption};
use crate::verify::{Request, VerifyResult};
use futures::{StreamExt, stream};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tsify::Tsify;

/// Jobs handed to the workers at a time: enough to keep them all busy.
const IN_FLIGHT: usize = 16;
/// A file with none of these has no contract.
const SIGNS: [&str; 6] = ["icontract", "deal", "pre:", "post:", "post[", "inv:"];

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ProjectFile {
    pub path: String,
    pub code: String,
    /// If it has no contract, check its last function for crashes rather than skip it.
    #[serde(default)]
    pub always: bool,
}

/// The `index`th of `count` parts of the work, counted from 1.
#[derive(Clone, Copy, Deserialize, Tsify)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectRequest {
    pub files: Vec<ProjectFile>,
    #[serde(default)]
    pub spec: Value,
    #[serde(default)]
    pub all_properties: bool,
    pub shard: Option<Shard>,
}

#[derive(Serialize, Tsify)]
pub struct ProjectProgress {
    pub done: usize,
    pub total: usize,
    pub latest: FunctionResult,
}

async fn run<T: DeserializeOwned>(engine: &dyn Engine, kind: &str, input: Value) -> Result<T, Box<VerifyResult>> {
    let read =
        |output| serde_json::from_value(output).map_err(|error| Interruption::Crashed { message: error.to_string() });
    engine.run(kind, input).await.and_then(read).map_err(|interruption| VerifyResult::interrupted(&interruption).into())
}

async fn units(file: &ProjectFile, has_spec: bool, is_alone: bool, engine: &dyn Engine) -> Vec<Unit> {
    let whole = || vec![Unit::whole(Ok(file.code.clone()))];
    if has_spec {
        return whole();
    }
    if !file.always && file.code.len() > python::SOURCE_LIMIT && !SIGNS.iter().any(|sign| file.code.contains(sign)) {
        return Vec::new();
    }
    let plan = run(engine, "project.plan", json!(file.code)).await.unwrap_or_else(|failure| Plan::failed(*failure));
    if plan.units.is_empty() && file.always && (plan.has_definitions || is_alone) { whole() } else { plan.units }
}

/// Checks each file against the spec or, without one, each function against its own contract.
pub async fn verify_files(
    request: ProjectRequest,
    engine: &dyn Engine,
    report: &dyn Fn(&ProjectProgress),
) -> Result<ProjectResult, String> {
    let ProjectRequest { mut files, spec, all_properties, shard } = request;
    let Shard { index, count } = shard.unwrap_or(Shard { index: 1, count: 1 });
    if !(1..=count).contains(&index) {
        return Err(format!("there is no shard {index} of {count}: they are counted from 1"));
    }
    // Every shard must see the same order.
    files.sort_by(|left, right| left.path.cmp(&right.path));
    let has_spec = !is_general(&spec);
    let plans: Vec<Vec<Unit>> = stream::iter(&files)
        .map(|file| units(file, has_spec, files.len() == 1, engine))
        .buffered(IN_FLIGHT)
        .collect()
        .await;
    let all = || files.iter().zip(&plans).flat_map(|(file, units)| units.iter().map(move |unit| (file, unit)));
    let own: Vec<(&ProjectFile, &Unit)> = all().skip(index - 1).step_by(count).collect();

    let shared = &Request { spec, all_properties, ..Request::default() };
    let checks = stream::iter(own.iter().enumerate()).map(|(place, (file, unit))| async move {
        let result = match narrow(shared, unit) {
            Ok(request) => run(engine, "verify", json!(request)).await,
            Err(refusal) => Err(refusal),
        };
        let result = unit.conclude(result.unwrap_or_else(|failure| *failure));
        (place, FunctionResult { file: file.path.clone(), line: unit.line, result })
    });
    let (mut checks, mut results) = (checks.buffer_unordered(IN_FLIGHT), vec![None; own.len()]);
    let mut done = 0;
    while let Some((place, latest)) = checks.next().await {
        done += 1;
        let progress = ProjectProgress { done, total: own.len(), latest };
        report(&progress);
        results[place] = Some(progress.latest);
    }
    let skipped = plans.iter().filter(|units| units.is_empty()).count();
    Ok(ProjectResult::new(results.into_iter().flatten().collect(), files.len(), skipped, all().count() - own.len()))
}
