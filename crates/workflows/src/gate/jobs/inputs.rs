//! Batches of inputs from the one generator, for code that runs elsewhere.

use super::{Halt, Subject};
use crate::gate::source::outline::Outline;
use crate::gate::source::stand_in::StandIn;
use crate::gate::source::{Refusal, read_spec};
use crate::gate::trial::{self, Trial};
use crate::host::Host;
use ir::{Call, Outcome, Runner, Value};
use python::Lowered;
use search::inputs::{Effort, Generator, shrink};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::HashSet;

/// Containers grow to about these, in turn.
const SIZES: [usize; 8] = [2, 3, 5, 3, 8, 4, 12, 24];
/// Every fourth round has larger ones.
const LARGE: usize = 4;
const SHRINK_BATCH: usize = 150;
/// An integer below this is not why a run is slow.
const SMALL: u64 = 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    pub subject: Subject,
    /// More code whose constants matter.
    pub others: Vec<String>,
    /// Each round gives other inputs. The first starts with the spec's own.
    pub round: usize,
    pub count: usize,
    /// Inputs worth varying.
    pub corpus: Vec<Trial>,
    /// Inputs that took too long. Integers as large as theirs are left out.
    pub slow: Vec<Trial>,
}

#[derive(Serialize, Deserialize)]
pub struct Simpler {
    pub subject: Subject,
    pub trial: Trial,
    /// Inputs that are known not to show the fault.
    pub harmless: Vec<Trial>,
}

fn stand_in(subject: Subject, others: &[String]) -> Result<Lowered, Refusal> {
    let others = others.iter().map(|code| Outline::parse(code)).collect::<Result<Vec<_>, _>>()?;
    let (outline, spec) = (Outline::parse(&subject.code)?, read_spec(subject.spec)?);
    Ok(StandIn::new(&outline, &spec, &others.iter().collect::<Vec<_>>())?.lowered)
}

fn key(trial: &Trial) -> String {
    serde_json::to_string(trial).unwrap_or_default()
}

/// The largest integer in an input.
fn magnitude(calls: &[Call]) -> u64 {
    fn largest(value: &Value) -> u64 {
        match value {
            Value::Int(_) => value.as_i64().map_or(u64::MAX, i64::unsigned_abs),
            _ => value.parts().iter().map(largest).max().unwrap_or(0),
        }
    }
    calls.iter().flat_map(|call| &call.args).map(largest).max().unwrap_or(0)
}

/// Inputs with small integers come first, as those with large ones may use up the batch's time.
pub fn generate(batch: Batch, host: Host) -> Result<Vec<Trial>, Halt> {
    let lowered = stand_in(batch.subject, &batch.others)?;
    let (mut generator, mut rng) = (Generator::new(&lowered.task), fastrand::Rng::with_seed(batch.round as u64));
    let examples: Vec<Vec<Call>> = lowered.examples.iter().map(|example| generator.complete(example)).collect();
    let mut trials: Vec<Trial> =
        examples.iter().filter(|_| batch.round == 0).map(|calls| trial::write(&lowered, calls)).collect();
    let mut seen: HashSet<String> = trials.iter().chain(&batch.corpus).map(key).collect();
    let corpus: Vec<Vec<Call>> =
        batch.corpus.iter().filter_map(|own| trial::read(&lowered, own)).chain(examples).collect();
    generator.corpus.clone_from(&corpus);
    // The generator's seed is fixed, so each round starts further along its stream.
    (0..batch.round * 37).for_each(|_| drop(generator.fresh(3)));
    let slow = batch.slow.iter().filter_map(|own| trial::read(&lowered, own)).map(|calls| magnitude(&calls));
    let (ceiling, mut made) = (slow.filter(|size| *size > SMALL).min(), Vec::new());
    for index in 0..batch.count * 6 {
        if made.len() >= batch.count || index % 64 == 63 && !host.has_time() {
            break;
        }
        let size = SIZES[index % SIZES.len()] * if batch.round % LARGE == LARGE - 1 { LARGE } else { 1 };
        let (calls, run) = match rng.choice(&corpus).filter(|_| index % 3 == 0) {
            Some(known) => {
                let calls = generator.vary(known, size);
                let run = generator.attempt(&calls, Effort::MEDIUM.fuel);
                (calls, run)
            }
            None => generator.next(size, Effort::MEDIUM.fuel),
        };
        let (trial, size) = (trial::write(&lowered, &calls), magnitude(&calls));
        if !matches!(run.outcome, Outcome::Excluded(_))
            && ceiling.is_none_or(|slow| size < slow)
            && seen.insert(key(&trial))
        {
            made.push((size.max(SMALL), trial));
        }
    }
    made.sort_by_key(|(size, _)| *size);
    trials.extend(made.into_iter().map(|(_, trial)| trial));
    Ok(trials)
}

/// What the shrinker would try next, in order, if none of it showed the fault.
pub fn simplify(request: Simpler) -> Result<Vec<Trial>, Halt> {
    let lowered = stand_in(request.subject, &[])?;
    let mut seen: HashSet<String> = request.harmless.iter().chain([&request.trial]).map(key).collect();
    let (trials, runner) = (RefCell::new(Vec::new()), Runner { task: &lowered.task, fuel: Effort::MEDIUM.fuel });
    if let Some(calls) = trial::read(&lowered, &request.trial) {
        shrink(&lowered.task, calls, &|| trials.borrow().len() < SHRINK_BATCH, &mut |calls| {
            let trial = trial::write(&lowered, calls);
            if seen.insert(key(&trial)) && !matches!(runner.run(calls).outcome, Outcome::Excluded(_)) {
                trials.borrow_mut().push(trial);
            }
            false
        });
    }
    Ok(trials.take())
}
