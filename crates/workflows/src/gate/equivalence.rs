//! Whether two programs do the same: by differential testing and by proof.

use super::bench::{Bench, Purpose, Runnable};
use super::jobs::Subject;
use super::jobs::equate::{Answer, Question};
use super::jobs::inputs::Batch;
use super::result::{EquivalenceResult, EquivalenceStatus, PythonRuntime, ReplayOutcome};
use super::source::Refusal;
use super::trial::{self, Observation, Trial};
use crate::host::Engine;

/// The inputs of each round. The solver is asked after the first.
const ROUNDS: [usize; 4] = [200, 600, 600, 200];

/// Whether what a call leaves in its arguments is part of what it does.
#[derive(Clone, Copy, PartialEq)]
pub enum Arguments {
    Always,
    /// Only when it returns nothing: otherwise, sorting a list in place on the way is a matter of style.
    OfProcedures,
}

struct Comparison<'a> {
    bench: Bench<'a>,
    pair: [Runnable; 2],
    arguments: Arguments,
}

/// What one batch showed.
#[derive(Default)]
struct Tally {
    agreed: Vec<usize>,
    slow: Vec<usize>,
    differs: Option<usize>,
    is_unsure: bool,
    raised: Vec<String>,
}

impl Comparison<'_> {
    /// Nothing unless both runs ended.
    fn agree(&self, first: &Observation, second: &Observation) -> Option<bool> {
        let counts = self.arguments == Arguments::Always || first.output_literal.as_deref() == Some("None");
        Some(first.digest.as_ref()? == second.digest.as_ref()? && (!counts || first.arguments == second.arguments))
    }

    async fn run(&self, trials: &[Trial]) -> Result<Tally, Refusal> {
        let first = self.bench.observe(&self.pair[0], trials, Purpose::Compare).await?;
        let second = self.bench.observe(&self.pair[1], &trials[..first.len()], Purpose::Compare).await?;
        let mut tally = Tally::default();
        for (index, (first, second)) in first.iter().zip(&second).enumerate() {
            tally.is_unsure |= [first, second].iter().any(|seen| seen.outcome == ReplayOutcome::Unknown);
            match self.agree(first, second) {
                Some(true) => tally.agreed.push(index),
                Some(false) => return Ok(Tally { differs: Some(index), ..tally }),
                None => tally
                    .slow
                    .extend([first, second].iter().any(|seen| seen.outcome == ReplayOutcome::TooSlow).then_some(index)),
            }
            tally.raised.extend(first.exception.clone());
        }
        Ok(tally)
    }

    async fn witness(&self, trial: Trial, agreed: usize) -> Result<Option<EquivalenceResult>, Refusal> {
        let find = async |trials: &[Trial]| self.run(trials).await.ok()?.differs;
        let trial = self.bench.shrink(&self.pair[0].subject, trial, find).await;
        let (first, second) =
            (self.bench.record(&self.pair[0], &trial).await?, self.bench.record(&self.pair[1], &trial).await?);
        let (Some(false), Some(own), Some(other)) = (self.agree(&first, &second), first.record, second.record) else {
            return Ok(None);
        };
        let (input, [does, other_does]) = (trial::on_input(&own), [&own, &other].map(trial::behaviour));
        let message = match does == other_does {
            true => format!("{input} each {does}, but they leave their arguments different"),
            false => format!("{input} the first {does} and the second {other_does}"),
        };
        Ok(Some(EquivalenceResult {
            counterexample: Some(own),
            other: Some(other),
            ..verdict(EquivalenceStatus::Different, message, agreed)
        }))
    }

    async fn decide(&mut self) -> Result<EquivalenceResult, Refusal> {
        let (mut agreed, mut corpus, mut slow) = (0, Vec::new(), Vec::new());
        let is_provable = self.pair.iter().all(|own| own.runtime == PythonRuntime::Interpreter);
        let mut is_unsure = !is_provable;
        for (round, count) in ROUNDS.into_iter().enumerate() {
            if is_unsure {
                self.pair.iter_mut().for_each(|own| own.runtime = PythonRuntime::Cpython);
            }
            let [subject, other] = self.pair.clone().map(|own| own.subject);
            let batch = Batch {
                subject: subject.clone(),
                others: vec![other.code.clone()],
                round,
                count,
                corpus,
                slow: slow.clone(),
            };
            let trials: Vec<Trial> = self.bench.job("gate.inputs", batch).await?;
            let tally = self.run(&trials).await?;
            (agreed, is_unsure) = (agreed + tally.agreed.len(), tally.is_unsure);
            corpus = tally.agreed.iter().take(count / 10).map(|index| trials[*index].clone()).collect();
            slow.extend(tally.slow.iter().map(|index| trials[*index].clone()));
            let mut suspect = tally.differs.map(|index| trials[index].clone());
            if round == 0 && is_provable && suspect.is_none() {
                match self.bench.job("gate.equate", Question { pair: [subject, other], raised: tally.raised }).await {
                    Ok(Answer::Proved) => {
                        return Ok(verdict(
                            EquivalenceStatus::Equivalent,
                            "proved to agree on every input that meets the precondition".into(),
                            agreed,
                        ));
                    }
                    Ok(Answer::Suspect(trial)) if self.run(std::slice::from_ref(&trial)).await?.differs.is_some() => {
                        suspect = Some(trial)
                    }
                    _ => {}
                }
            }
            if let Some(trial) = suspect
                && let Some(result) = self.witness(trial, agreed).await?
            {
                return Ok(result);
            }
            if agreed == 0 && round > 0 {
                return Ok(verdict(
                    EquivalenceStatus::Unknown,
                    "no input that meets the precondition ran to its end in both".into(),
                    0,
                ));
            }
        }
        Ok(verdict(EquivalenceStatus::Unknown, format!("they agree on {agreed} inputs, but there is no proof"), agreed))
    }
}

fn verdict(status: EquivalenceStatus, message: String, agreed: usize) -> EquivalenceResult {
    EquivalenceResult { status, message, agreed, counterexample: None, other: None, diagnostics: Vec::new() }
}

pub(super) async fn compare(
    bench: Bench<'_>,
    first: &Subject,
    second: &str,
    arguments: Arguments,
) -> EquivalenceResult {
    let attempt = async {
        let [first, second]: [Subject; 2] = bench.job("gate.adapt", (first, second)).await?;
        Comparison { bench, pair: [bench.runnable(&first).await?, bench.runnable(&second).await?], arguments }
            .decide()
            .await
    };
    attempt.await.unwrap_or_else(|refusal: Refusal| {
        let result = verdict(EquivalenceStatus::Unknown, format!("they could not be compared: {}", refusal.message), 0);
        EquivalenceResult { diagnostics: vec![*refusal], ..result }
    })
}

/// A proof that two programs agree on every input that meets the spec's precondition, or an input on which they differ.
pub async fn equivalent(
    first: String,
    second: &str,
    spec: serde_json::Value,
    engine: &dyn Engine,
) -> EquivalenceResult {
    compare(Bench(engine), &Subject { code: first, spec }, second, Arguments::Always).await
}
