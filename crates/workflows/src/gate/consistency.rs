//! Gate 2: Clover's six checks among intent, spec and code.

use super::behaviour::{name_sides, status_of};
use super::bench::Bench;
use super::budget::{Meter, Stop};
use super::deterministic::examine;
use super::equivalence::{Arguments, compare};
use super::jobs::Subject;
use super::jobs::check::Description;
use super::prompts;
use super::request::with;
use super::result::{
    ConsistencyCheck, ConsistencyCheckName as Name, ConsistencyGate, DecidedBy, EquivalenceStatus, GateStatus, label,
};
use super::source::read_spec;
use super::trial;
use crate::diagnostic::Severity;
use crate::verify::VerifyStatus;
use llm::{Message, Model};
use python::Spec;
use serde_json::json;

const CHECKS: [(Name, &str); 6] = [
    (Name::AnnoSound, "Does the code meet the spec?"),
    (Name::AnnoComplete, "Does code written from the spec alone do the same?"),
    (Name::Doc2code, "Does code written from the intent alone do the same?"),
    (Name::Doc2anno, "Does a spec written from the intent alone say the same?"),
    (Name::Code2doc, "Does a description of the code match the intent?"),
    (Name::Anno2doc, "Does a description of the spec match the intent?"),
];

struct Finding {
    status: GateStatus,
    evidence: String,
    decided_by: Option<DecidedBy>,
    reconstruction: Option<String>,
}

impl Finding {
    fn new(status: GateStatus, evidence: impl Into<String>) -> Finding {
        Finding { status, evidence: evidence.into(), decided_by: None, reconstruction: None }
    }

    fn by(self, is_proof: bool) -> Finding {
        Finding { decided_by: Some(if is_proof { DecidedBy::Solver } else { DecidedBy::Testing }), ..self }
    }
}

pub struct Checker<'a> {
    pub bench: Bench<'a>,
    pub model: &'a dyn Model,
    pub meter: &'a Meter,
    pub retries: u32,
    pub subject: &'a Subject,
    pub intent: Option<&'a str>,
    /// Some of the code's results, as Python source.
    pub outputs: &'a [String],
}

fn gate(findings: Vec<Finding>, summary: impl FnOnce(&[ConsistencyCheck]) -> String) -> ConsistencyGate {
    let check = |((name, question), own): ((Name, &str), Finding)| {
        let Finding { status, evidence, decided_by, reconstruction } = own;
        ConsistencyCheck { name, question: question.into(), status, evidence, decided_by, reconstruction }
    };
    let checks: Vec<ConsistencyCheck> = CHECKS.into_iter().zip(findings).map(check).collect();
    ConsistencyGate { status: GateStatus::of(checks.iter().map(|own| own.status)), summary: summary(&checks), checks }
}

pub fn skipped(why: &str) -> ConsistencyGate {
    gate(CHECKS.iter().map(|_| Finding::new(GateStatus::Skipped, why)).collect(), |_| why.into())
}

fn summarise(checks: &[ConsistencyCheck]) -> String {
    let part = |status| {
        let names: Vec<String> = checks.iter().filter(|own| own.status == status).map(|own| label(own.name)).collect();
        (!names.is_empty()).then(|| format!("; {}: {}", label(status), names.join(", ")))
    };
    let rest: String =
        [GateStatus::Failed, GateStatus::Inconclusive, GateStatus::Skipped].into_iter().filter_map(part).collect();
    format!("{} of the six checks passed{rest}", checks.iter().filter(|own| own.status == GateStatus::Passed).count())
}

impl Checker<'_> {
    /// Asks until `judge` can use the reply, feeding its complaint back.
    async fn reconstruct(
        &self,
        mut messages: Vec<Message>,
        judge: impl AsyncFn(&str) -> Result<Finding, String>,
    ) -> Result<Finding, Stop> {
        let mut retries = 0;
        loop {
            let reply = self.meter.ask_once(self.model, &messages).await?;
            match judge(&reply).await {
                Ok(finding) => return Ok(finding),
                Err(problem) if retries < self.retries => {
                    messages.extend([Message::assistant(reply), prompts::retry(&problem)])
                }
                Err(problem) => {
                    return Ok(Finding::new(
                        GateStatus::Failed,
                        format!("the checker gave no usable reply: {problem}"),
                    ));
                }
            }
            retries += 1;
        }
    }

    async fn same_code(&self, reply: &str) -> Result<Finding, String> {
        let code = llm::extract_code(reply).ok_or("the reply holds no Python")?;
        let result = compare(self.bench, self.subject, &code, Arguments::OfProcedures).await;
        if let Some(error) = result.diagnostics.iter().find(|own| own.severity == Severity::Error) {
            return Err(error.message.clone());
        }
        let finding = Finding::new(status_of(&result), name_sides(&result.message, "reconstruction"));
        Ok(Finding { reconstruction: Some(code), ..finding.by(result.status == EquivalenceStatus::Equivalent) })
    }

    async fn same_spec(&self, reply: &str, spec: &Spec, is_sequence: bool) -> Result<Finding, String> {
        let json = llm::extract_json(reply).filter(|own| own.is_object()).ok_or("the reply holds no JSON object")?;
        let clauses = ["requires", "ensures", "raises"].map(|key| (key, json[key].clone()));
        let other = read_spec(with(&json!({}), clauses.clone())).map_err(|refusal| refusal.message)?;
        if other.ensures.is_empty() {
            return Err("the contract has no `ensures` clause".into());
        }
        // A class has no one call for a lemma to speak of, so the code stands in for its own spec.
        let lemmas: Vec<(String, Subject)> = match is_sequence {
            true => vec![(
                "the code breaks the intent's spec".into(),
                Subject { code: self.subject.code.clone(), spec: with(&self.subject.spec, clauses) },
            )],
            false => self
                .bench
                .job("gate.lemmas", (self.subject, &other, self.outputs))
                .await
                .map_err(|refusal| refusal.message)?,
        };
        let [own_raises, other_raises] = [spec, &other]
            .map(|own| own.raises.texts().into_iter().map(str::trim).collect::<std::collections::BTreeSet<_>>());
        let mut finding = match own_raises == other_raises {
            true => Finding::new(GateStatus::Passed, "the two specs are proved equivalent").by(true),
            false => Finding::new(
                GateStatus::Failed,
                format!("the spec permits the exceptions {own_raises:?}, and the intent {other_raises:?}"),
            ),
        };
        for (meaning, lemma) in &lemmas {
            if finding.status == GateStatus::Failed {
                break;
            }
            let examined = examine(self.bench, lemma).await;
            if let Some(refusal) = examined.refusal() {
                return Err(refusal.message.clone());
            }
            let runs = match (&examined.verification.counterexample, examined.fuzzer) {
                (Some(example), _) => {
                    finding =
                        Finding::new(GateStatus::Failed, format!("{meaning}, {}", trial::on_input(example))).by(false);
                    continue;
                }
                _ if examined.verification.status == VerifyStatus::Verified => continue,
                (None, mut fuzzer) => super::behaviour::explore(self.bench, lemma, fuzzer.as_mut())
                    .await
                    .ok()
                    .filter(|own| own.failure.is_none())
                    .map_or(0, |own| own.runs),
            };
            if runs == 0 {
                finding = Finding::new(GateStatus::Inconclusive, format!("nothing shows whether {meaning}"));
            } else if finding.status == GateStatus::Passed {
                finding = Finding::new(
                    GateStatus::Passed,
                    format!("the two specs agree on {runs} inputs and results, but there is no proof"),
                )
                .by(false);
            }
        }
        if is_sequence && finding.status == GateStatus::Passed {
            finding.evidence = "the class meets the spec that was written from the intent".into();
        }
        Ok(Finding { reconstruction: Some(json.to_string()), ..finding })
    }

    async fn same_prose(&self, messages: Vec<Message>, intent: &str) -> Result<Finding, Stop> {
        let prose = self.meter.ask_once(self.model, &messages).await?;
        let reply = self.meter.ask_once(self.model, &prompts::judgement(intent, &prose)).await?;
        let (status, says) = match prompts::read_judgement(&reply) {
            Some(true) => (GateStatus::Passed, "the checker finds them the same"),
            Some(false) => (GateStatus::Failed, "the checker finds them different"),
            None => (GateStatus::Failed, "the checker's reply is unclear"),
        };
        let evidence = format!("{says}: {}", trial::excerpt(&reply.split_whitespace().collect::<Vec<_>>().join(" ")));
        Ok(Finding { status, evidence, decided_by: Some(DecidedBy::Llm), reconstruction: Some(prose) })
    }

    async fn check(&self, name: Name, description: &Description, spec: &Spec) -> Result<Finding, Stop> {
        let signature = &prompts::signature(&description.signature, spec);
        let same_code = async |reply: &str| self.same_code(reply).await;
        let same_spec = async |reply: &str| self.same_spec(reply, spec, description.program.is_sequence).await;
        match (name, self.intent) {
            (Name::AnnoComplete, _) => self.reconstruct(prompts::code_from_spec(signature, spec), same_code).await,
            (_, None) => Ok(Finding::new(GateStatus::Skipped, "there is no intent")),
            (Name::Doc2code, Some(intent)) => {
                self.reconstruct(prompts::code_from_intent(signature, intent), same_code).await
            }
            (Name::Doc2anno, Some(intent)) => {
                self.reconstruct(prompts::spec_from_intent(signature, intent), same_spec).await
            }
            (Name::Code2doc, Some(intent)) => {
                self.same_prose(prompts::prose_from_code(&description.bare, spec), intent).await
            }
            (_, Some(intent)) => self.same_prose(prompts::prose_from_spec(signature, spec), intent).await,
        }
    }

    pub async fn run(&self, is_proved: bool) -> ConsistencyGate {
        let (description, spec) = match (self.bench.describe(self.subject).await, read_spec(self.subject.spec.clone()))
        {
            (Ok(description), Ok(spec)) => (description, spec),
            (Err(refusal), _) | (_, Err(refusal)) => {
                return ConsistencyGate { status: GateStatus::Inconclusive, ..skipped(&refusal.message) };
            }
        };
        let mut findings = vec![match is_proved {
            true => Finding::new(GateStatus::Passed, "gate 1 proved it").by(true),
            false => Finding::new(GateStatus::Inconclusive, "gate 1 found no failure, but no proof either").by(false),
        }];
        for (name, _) in &CHECKS[1..] {
            let finding = self.check(*name, &description, &spec).await;
            findings.push(finding.unwrap_or_else(|stop| Finding::new(GateStatus::Inconclusive, stop.message)));
        }
        gate(findings, summarise)
    }
}
