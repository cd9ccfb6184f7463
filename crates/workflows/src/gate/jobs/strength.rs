//! How much a spec pins down: the stubs and mutants that meet it too.

use super::observe::digest;
use super::{Halt, Subject};
use crate::gate::source::lemma::{self, Facts};
use crate::gate::source::outline::Outline;
use crate::gate::source::program::Program;
use crate::gate::source::read_spec;
use crate::gate::source::stand_in::StandIn;
use crate::gate::trial::{self, Trial};
use crate::gate::{SpecWeakness, WeaknessKind};
use crate::host::Host;
use crate::verify::Counterexample;
use crate::verify::decide::{Decision, decide};
use ir::{Call, Outcome, Run, Runner, Value};
use python::{Clauses, Lowered, Spec};
use search::inputs::{Effort, Generator};
use serde::{Deserialize, Serialize};

const CONSTANTS: [&str; 12] = ["None", "0", "1", "-1", "0.0", "True", "False", "''", "[]", "{}", "set()", "()"];
const MUTANT_LIMIT: usize = 80;
const REPORTED_MUTANTS: usize = 5;
const FUEL: u64 = 20_000;
const MUTANTS_MS: f64 = 400.0;
const PROOF_MS: f64 = 1500.0;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub subject: Subject,
    pub corpus: Vec<Trial>,
    /// Some of the code's results, as Python source.
    pub outputs: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Strength {
    pub weaknesses: Vec<SpecWeakness>,
    pub is_stub: bool,
}

/// The code, and its runs on inputs that meet the precondition.
struct Sample<'a> {
    lowered: &'a Lowered,
    spec: &'a Spec,
    runs: Vec<(Vec<Call>, Run)>,
    host: Host<'a>,
}

/// Whether some input passes and search finds none that fails.
fn survives(lowered: &Lowered, host: Host) -> bool {
    let mut generator = Generator::new(&lowered.task);
    let examples = lowered.examples.iter().map(|example| generator.complete(example)).collect::<Vec<_>>();
    examples.iter().all(|calls| !matches!(generator.attempt(calls, FUEL).outcome, Outcome::Failed(_)))
        && generator.search(Effort::MEDIUM, &|| host.has_time()).is_none()
        && generator.passed > 0
}

impl Sample<'_> {
    /// If `other` meets the spec on the whole sample, the first input on which it acts unlike the code.
    fn contrast(&self, other: &Lowered) -> Option<Option<[Counterexample; 2]>> {
        let mut difference = None;
        for (calls, run) in &self.runs {
            let own = Runner { task: &other.task, fuel: FUEL }.run(calls);
            if own.outcome != Outcome::Passed {
                return None;
            }
            if difference.is_none() && digest(&other.task, &own) != digest(&self.lowered.task, run) {
                difference = Some(
                    [(self.lowered, run), (other, &own)].map(|(side, run)| Counterexample::new(&side.task, calls, run)),
                );
            }
        }
        Some(difference)
    }

    fn mutants(&self) -> Vec<SpecWeakness> {
        let (text, host) = (&self.lowered.task.program.sources[0].text, self.host.within(MUTANTS_MS));
        let mutants = search::repair::mutants(text);
        let survivor = |mutant: &search::repair::Mutant| {
            let lowered = python::lower(&mutant.code, self.spec).ok()?;
            let [own, other] = self.contrast(&lowered)?.filter(|_| survives(&lowered, host))?;
            let code = mutant.code.lines().nth(mutant.line - 1)?.trim().to_owned();
            let (input, change) = (trial::on_input(&own), format!("line {}: {}", mutant.line, mutant.description));
            let contrast =
                format!("{input} it {}, where the code {}", trial::behaviour(&other), trial::behaviour(&own));
            Some(SpecWeakness {
                kind: WeaknessKind::Mutant,
                code,
                message: format!("a mutant also meets the spec ({change}): {contrast}"),
            })
        };
        let spread = mutants.iter().step_by(mutants.len().div_ceil(MUTANT_LIMIT).max(1));
        spread.take_while(|_| host.has_time()).filter_map(survivor).take(REPORTED_MUTANTS).collect()
    }

    /// The constant or the argument that every run returned, if no run changed anything.
    fn only_result(&self) -> Option<String> {
        let (task, (_, first)) = (&self.lowered.task, self.runs.first()?);
        let always = |expected: &dyn Fn(&Run) -> Value| {
            self.runs.iter().all(|(_, run)| {
                let expected = expected(run);
                // Emptying an argument and returning it is no better than returning a constant.
                let is_idle = |(before, after): (&Value, &Value)| before.is_same(after) || after.is_same(&expected);
                run.result.iter().flatten().any(|value| value.is_same(&expected))
                    && run.before.iter().zip(&run.after).all(is_idle)
            })
        };
        let (params, constant) = (&task.entries[0].params, first.result.clone()?.ok()?);
        let echoed = (0..params.len()).find(|slot| always(&|run| run.before[*slot].clone()));
        let literal = always(&|_| constant.clone()).then(|| constant.repr(&task.program));
        literal.or(echoed.map(|slot| params[slot].0.to_string())).filter(|_| task.class.is_none() && !params.is_empty())
    }

    /// The one statement that the code comes down to, if that is a stub which the spec does not demand.
    fn stub(&self, outputs: &[String]) -> Result<Option<String>, Halt> {
        let (task, runs) = (&self.lowered.task, self.runs.iter().map(|(_, run)| run));
        let is_idle = |run: &Run| {
            run.call == 0 || matches!(run.result, Some(Ok(Value::None))) && run.before[0].is_same(&run.after[0])
        };
        if task.class.is_some() {
            return Ok((runs.clone().any(|run| run.call > 0) && runs.clone().all(is_idle)).then(|| "pass".into()));
        }
        let raised = runs.map(|run| run.result.clone()?.err()).collect::<Option<Vec<_>>>();
        if let Some([exception, ..]) = raised.as_deref() {
            let returns = self.settle(
                &task.program.sources[0].text,
                &Spec { ensures: Clauses::One("False".into()), ..self.spec.clone() },
            )?;
            return Ok((!matches!(returns, Some(Decision::Refuted(_))))
                .then(|| format!("raise {}", task.program.exceptions.name(*exception))));
        }
        let Some(result) = self.only_result() else { return Ok(None) };
        Ok(self.is_stub(&result, outputs)?.then(|| format!("return {result}")))
    }

    fn settle(&self, code: &str, spec: &Spec) -> Result<Option<Decision>, Halt> {
        Ok(python::lower(code, spec)
            .ok()
            .map(|lowered| decide(&lowered, &[], self.host.within(PROOF_MS)))
            .transpose()?)
    }

    /// Whether the code just returns `result`, although the spec does not demand that.
    fn is_stub(&self, result: &str, outputs: &[String]) -> Result<bool, Halt> {
        let (code, claim) = (&self.lowered.task.program.sources[0].text, format!("result == {result}"));

        let unchanged = self.spec.state.keys().map(|field| format!("self.{field} == old(self.{field})"));
        let claims: Vec<String> = unchanged.chain([claim]).collect();
        if let Some(Decision::Refuted(_)) =
            self.settle(code, &Spec { ensures: Clauses::List(claims.clone()), ..self.spec.clone() })?
        {
            return Ok(false);
        }
        let (spec, program) = (self.spec, Program::read(code, serde_json::json!(self.spec))?);
        // A function that returns nothing might have returned something.
        let kind = if result == "None" && spec.ensures.texts().iter().any(|own| own.contains("result")) {
            "int | None".into()
        } else {
            lemma::result_type(self.lowered, outputs)
        };
        let kept = program
            .first()
            .1
            .params
            .iter()
            .filter(|own| own.is_mutable)
            .map(|own| format!("{0} == old({0})", own.name));
        let claims: Vec<String> = claims.into_iter().chain(kept).collect();
        let assumed =
            Facts { before: spec.requires.texts(), after: [spec.ensures.texts(), spec.invariant.texts()].concat() };
        let goal = Facts { before: Vec::new(), after: claims.iter().map(String::as_str).collect() };
        let (code, spec) = lemma::write(&program, spec, &kind, &assumed, &goal)?;
        Ok(!matches!(self.settle(&code, &spec)?, Some(Decision::Proved(..))))
    }
}

/// The constants and arguments of the same kind as the code's results.
fn stub_results(lowered: &Lowered, outputs: &[String]) -> Vec<String> {
    let kind = |literal: &str| trial::evaluate(lowered, literal).map(|value| value.type_name());
    let kinds: Vec<&str> = outputs.iter().filter_map(|literal| kind(literal)).collect();
    let constants =
        CONSTANTS.into_iter().filter(|own| kind(own).is_some_and(|own| kinds.contains(&own))).map(String::from);
    let fits =
        |(_, own): &&(ir::Name, ir::Type)| kinds.iter().any(|kind| own.show(&lowered.task.program).starts_with(kind));
    constants.chain(lowered.task.entries[0].params.iter().filter(fits).map(|(name, _)| name.to_string())).collect()
}

fn stub_weakness(body: &str) -> SpecWeakness {
    SpecWeakness { kind: WeaknessKind::Stub, code: body.into(), message: format!("`{body}` also meets the spec") }
}

/// Each stub that can be lowered, in the place of the subject's body.
fn stubs(outline: &Outline, lowered: &Lowered, spec: &Spec, outputs: &[String]) -> Vec<(String, Lowered)> {
    let lower = |result: String| {
        let body = format!("return {result}");
        let code = outline.with_body(&lowered.subject, &body)?;
        Some((body, python::lower(&code, spec).ok()?))
    };
    stub_results(lowered, outputs).into_iter().filter(|_| lowered.task.class.is_none()).filter_map(lower).collect()
}

pub fn assess(Request { subject, corpus, outputs }: Request, host: Host) -> Result<Strength, Halt> {
    let outline = Outline::parse(&subject.code)?;
    let Ok((lowered, spec)) = subject.lower() else {
        // The code is outside the subset, but its stubs need not be.
        let spec = read_spec(subject.spec)?;
        let stand_in = StandIn::new(&outline, &spec, &[])?;
        let stubs = stubs(&Outline::parse(&stand_in.text)?, &stand_in.lowered, &spec, &outputs);
        let weaknesses =
            stubs.iter().filter(|(_, stub)| survives(stub, host)).map(|(body, _)| stub_weakness(body)).collect();
        return Ok(Strength { weaknesses, is_stub: false });
    };
    let mut generator = Generator::new(&lowered.task);
    generator.search(Effort::MEDIUM, &|| host.has_time());
    let inputs = corpus.iter().filter_map(|own| trial::read(&lowered, own)).chain(generator.corpus);
    let runner = Runner { task: &lowered.task, fuel: FUEL / 4 };
    let runs = inputs.map(|calls| (runner.run(&calls), calls)).filter(|(run, _)| run.outcome == Outcome::Passed);
    let sample = Sample { lowered: &lowered, spec: &spec, runs: runs.map(|(run, calls)| (calls, run)).collect(), host };

    let mut weaknesses: Vec<SpecWeakness> = sample.stub(&outputs)?.iter().map(|body| stub_weakness(body)).collect();
    let is_stub = !weaknesses.is_empty();
    for (body, stub) in stubs(&outline, &lowered, &spec, &outputs) {
        if weaknesses.iter().all(|own| own.code != body)
            && sample.contrast(&stub).flatten().is_some()
            && survives(&stub, host)
        {
            weaknesses.push(stub_weakness(&body));
        }
    }
    weaknesses.extend(sample.mutants());
    Ok(Strength { weaknesses, is_stub })
}
