//! A call to an LLM whose answer is let through only if it complies.

use llm::{LlmError, Message, Model, Usage, extract_json};
use policy::check::{Checker, ComplianceReport, find};
use policy::{Policy, PolicyDocument};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tsify::Tsify;

#[derive(Deserialize)]
pub struct GuardRequest {
    policy: PolicyDocument,
    messages: Vec<Message>,
    /// What the caller knows, which the model cannot overrule. A fact comes from the first that has it.
    facts: Vec<Value>,
    retries: u32,
}

#[derive(Serialize, Tsify)]
pub struct GuardOutcome {
    /// The model's JSON, with the caller's facts in it. Null unless it complies.
    #[tsify(type = "Record<string, unknown> | null")]
    pub output: Option<Value>,
    /// On the last reply. Null if that held no JSON object.
    #[tsify(type = "ComplianceReport | null")]
    pub verdict: Option<ComplianceReport>,
    /// How many times the model was called.
    pub attempts: u32,
    pub usage: Usage,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[tsify(type = "{ code: string; message: string }")]
    pub error: Option<LlmError>,
}

fn instructions(policy: &Policy, known: &Map<String, Value>) -> String {
    let mut text = format!(
        "Answer with one JSON object. Give a field for each variable of this policy that applies, where a dotted name \
         is a nested field: a bool as true or false, an int or a real as a number, an enum as one of its strings. \
         Every rule must hold. Do not misstate a fact to meet one.\n\n{}",
        policy.to_text()
    );
    if !known.is_empty() {
        text += &format!("\nThese facts are settled, and you cannot change them: {}", Value::from(known.clone()));
    }
    text
}

/// JavaScript will hold the answer's numbers as doubles, so it is the doubles that must comply.
fn round_numbers(value: &mut Value) {
    match value {
        Value::Number(number) => *value = number.as_f64().into(),
        Value::Object(fields) => fields.values_mut().for_each(round_numbers),
        _ => {}
    }
}

/// Puts a fact in its nested place, whatever the answer had there or under its dotted name.
fn settle(answer: &mut Value, name: &str, fact: &Value) {
    answer.as_object_mut().map(|fields| fields.shift_remove(name));
    let place = name.split('.').fold(answer, |holder, key| {
        if !holder.is_object() {
            *holder = Map::new().into();
        }
        &mut holder[key]
    });
    *place = fact.clone();
}

pub async fn guard(request: GuardRequest, model: &dyn Model) -> policy::Result<GuardOutcome> {
    let policy = Policy::try_from(request.policy)?;
    let known =
        |name: String| request.facts.iter().find_map(|facts| find(facts, &name)).map(|fact| (name, fact.clone()));
    let known: Map<String, Value> = policy.variables().into_iter().filter_map(|v| known(v.name)).collect();
    let mut checker = Checker::new(&policy);
    let mut messages = [vec![Message::system(instructions(&policy, &known))], request.messages].concat();
    let mut outcome = GuardOutcome { output: None, verdict: None, attempts: 0, usage: Usage::default(), error: None };
    while outcome.attempts <= request.retries {
        outcome.attempts += 1;
        let reply = match model.complete(&messages, &|_| {}).await {
            Ok(reply) => reply,
            Err(error) => return Ok(GuardOutcome { error: Some(error), ..outcome }),
        };
        outcome.usage += reply.usage;
        let mut faults = vec!["the reply held no JSON object".to_owned()];
        outcome.verdict = None;
        if let Some(mut answer) = extract_json(&reply.text).filter(Value::is_object) {
            round_numbers(&mut answer);
            known.iter().for_each(|(name, fact)| settle(&mut answer, name, fact));
            checker.load(&answer);
            let verdict = outcome.verdict.insert(checker.report());
            if verdict.compliant {
                return Ok(GuardOutcome { output: Some(answer), ..outcome });
            }
            faults = verdict.faults();
        }
        let feedback = format!("That does not comply:\n- {}\nAnswer again with one JSON object.", faults.join("\n- "));
        messages.extend([Message::assistant(reply.text), Message::user(feedback)]);
    }
    Ok(outcome)
}
