//! The equivalence of two programs, or of two specs, put as contracts.

use super::{Halt, Subject};
use crate::gate::source::lemma::{self, Facts};
use crate::gate::source::outline::Outline;
use crate::gate::source::program::{Program, is_mutable};
use crate::gate::source::stand_in::StandIn;
use crate::gate::source::{Refusal, read_spec};
use crate::gate::trial::{self, Trial};
use crate::host::Host;
use crate::verify::decide::{Decision, decide};
use python::{Clauses, Spec};
use ruff_python_ast::{Stmt, StmtFunctionDef};
use serde::{Deserialize, Serialize};

const ADAPTER: &str = "proviso_adapter";
/// Exceptions with no subclass that the subset can raise, so that catching one identifies it.
const LEAVES: [&str; 7] =
    ["ValueError", "TypeError", "KeyError", "IndexError", "ZeroDivisionError", "OverflowError", "AssertionError"];

#[derive(Serialize, Deserialize)]
pub struct Question {
    pub pair: [Subject; 2],
    /// The exceptions that runs have raised.
    pub raised: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Proved,
    /// An input on which they may differ.
    Suspect(Trial),
    Open,
}

fn last_function(outline: &Outline) -> Option<&StmtFunctionDef> {
    outline.body.iter().rev().find_map(Stmt::as_function_def_stmt)
}

/// Both programs under the precondition alone, and with the first one's parameters.
pub fn adapt((first, second): (Subject, String)) -> Result<[Subject; 2], Halt> {
    let mut spec = Spec { ensures: Clauses::default(), raises: Clauses::default(), ..read_spec(first.spec)? };
    let other = Outline::parse(&second)?;
    let program = Program::read(&first.code, serde_json::json!(spec)).or_else(|refusal| {
        // The second may have the annotations that the first lacks.
        let (own, typed) = (Outline::parse(&first.code)?, Program::read(&second, serde_json::json!(spec)).ok());
        let (def, typed) = last_function(&own).zip(typed).ok_or(refusal)?;
        let names = def.parameters.iter().map(|own| own.name().to_string()).filter(|name| name != "self");
        spec.params = names.zip(typed.first().1.params.iter().map(|own| own.annotation.clone())).collect();
        Program::read(&first.code, serde_json::json!(spec))
    })?;
    let callee = program.first().1;
    if !callee.takes_self || program.is_sequence {
        spec.invariant = Clauses::default();
    }
    spec.function = Some(program.subject.clone());
    if program.is_sequence {
        return Ok([Subject::new(&first.code, &spec), Subject::new(&second, &spec)]);
    }
    spec.params = callee.params.iter().map(|own| (own.name.clone(), own.annotation.clone())).collect();
    let mut twin = Subject::new(&other.text, &spec);
    let names: Vec<&str> =
        callee.takes_self.then_some("self").into_iter().chain(spec.params.keys().map(String::as_str)).collect();
    let named = other.function(&program.subject).or(last_function(&other));
    let is_alike = |def: &&StmtFunctionDef| {
        def.name.as_str() == program.subject
            && def.parameters.iter().map(|own| own.name().as_str()).eq(names.iter().copied())
    };
    if let Some(def) = named.filter(|def| program.owner.is_none() && !is_alike(def)) {
        let arguments = [callee.takes_self.then_some("self".into()), Some(callee.arguments(&Default::default()))];
        let arguments = arguments.into_iter().flatten().collect::<Vec<String>>().join(", ");
        twin.code += &format!("\n\ndef {ADAPTER}({}):\n    return {}({arguments})\n", names.join(", "), def.name);
        twin.spec["function"] = ADAPTER.into();
    } else if let Some((_, method)) =
        program.subject.split_once('.').filter(|_| other.function(&program.subject).is_none())
    {
        twin.spec["function"] = method.into();
    }
    Ok([Subject::new(&first.code, &spec), twin])
}

/// A function of the fields and parameters that gives all that a call of the subject does.
fn wrapper(name: &str, program: &Program, spec: &Spec, raised: &[&str]) -> String {
    let (callee, fields) = (program.first().1, spec.state.keys());
    let params: Vec<String> = fields
        .clone()
        .map(|own| format!("self_{own}"))
        .chain(callee.params.iter().map(|own| own.name.clone()))
        .collect();
    let (mut head, mut call) = (format!("def {name}({}):\n", params.join(", ")), callee.arguments(&Default::default()));
    if callee.takes_self {
        let set: String = fields.clone().map(|own| format!("    self.{own} = self_{own}\n")).collect();
        (head, call) = (
            format!("class {name}_state:\n    pass\n\n{head}    self = {name}_state()\n{set}"),
            format!("self, {call}"),
        );
    }
    let (call, state) =
        (format!("{}({call})", program.subject), fields.map(|own| format!(", self.{own}")).collect::<String>());
    let handlers: String = raised
        .iter()
        .zip(1..)
        .map(|(own, tag)| format!("    except {own}:\n        return ({tag}, None{state})\n"))
        .collect();
    match raised {
        [] => format!("\n\n{head}    return (0, {call}{state})\n"),
        _ => format!("\n\n{head}    try:\n        return (0, {call}{state})\n{handlers}"),
    }
}

/// Whether the second program can stand among the first one's helpers with no name changing its meaning.
fn is_hygienic(first: &Program, second: &Program, spec: &Spec) -> Result<bool, Refusal> {
    let clauses = [spec.requires.texts(), spec.invariant.texts(), spec.helpers.texts()].concat().join("\n");
    let [own, other] = [&first.code, &second.code].map(|code| Outline::parse(code));
    let (own, other) = (own?, other?);
    let (own_names, other_names) = (own.globals(), other.globals());
    let words: Vec<&str> = clauses.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let has_classes = own.body.iter().chain(&other.body).any(Stmt::is_class_def_stmt);
    Ok(!has_classes
        && own_names.iter().all(|name| other_names.contains(name) || !other.mentions(name))
        && other_names.iter().all(|name| *name == "math" || !words.contains(name))
        && spec.helpers.texts().iter().all(|text| {
            Outline::parse(text).is_ok_and(|helper| helper.globals().iter().all(|name| !other.mentions(name)))
        }))
}

pub fn equate(Question { pair, raised }: Question, host: Host) -> Result<Answer, Halt> {
    let ([first, second], (plain, spec)) =
        (pair.clone().map(|own| Program::read(&own.code, own.spec)), pair[0].lower()?);
    let (first, second) = (first?, second?);
    // Code in the subset does nothing but compute, so the same text does the same.
    if first.code.trim() == second.code.trim() && first.subject == second.subject {
        return Ok(Answer::Proved);
    }
    let has_mutable_field = |(name, kind): &(ir::Name, ir::Type)| matches!(kind, ir::Type::Object(_, fields) if &**name == "self" && fields.iter().any(|(_, own)| is_mutable(own)));
    if first.is_sequence
        || plain.task.entries[0].params.iter().any(has_mutable_field)
        || !is_hygienic(&first, &second, &spec)?
    {
        return Ok(Answer::Open);
    }
    let (callee, raised) =
        (first.first().1, LEAVES.into_iter().filter(|own| raised.iter().any(|seen| seen == own)).collect::<Vec<_>>());
    let unchanged: Vec<String> =
        callee.params.iter().filter(|own| own.is_mutable).map(|own| format!("{0} == old({0})", own.name)).collect();
    let is_bare = raised.is_empty() && !callee.takes_self;
    // The second goes first and alone, for a helper is trusted to leave its arguments be and to fit on the stack.
    let mut contracts = Vec::new();
    for (program, other) in [(&second, None), (&first, Some(&second))] {
        let mut own = Spec { function: Some(program.subject.clone()), test_inputs: Vec::new(), ..spec.clone() };
        let mut code = program.code.clone();
        if !is_bare {
            // A step invariant is no precondition, so only what the task itself assumes is assumed.
            let assumed = plain.task.entries[0].requires.iter().map(|own| own.clause.text.as_str());
            let before = Facts { before: assumed.collect(), after: Vec::new() };
            own = Spec {
                function: Some("proviso_own".into()),
                ..lemma::write(&first, &spec, "", &before, &Facts::default())?.1
            };
            code += &wrapper("proviso_own", program, &spec, &raised);
        }
        let mut ensures = unchanged.clone();
        if let Some(other) = other {
            let (name, arguments) = match is_bare {
                true => (other.subject.as_str(), other.first().1.arguments(&Default::default())),
                false => ("proviso_other", own.params.keys().cloned().collect::<Vec<_>>().join(", ")),
            };
            let helper =
                other.code.clone() + &if is_bare { String::new() } else { wrapper(name, other, &spec, &raised) };
            own.helpers = Clauses::List(spec.helpers.texts().into_iter().map(String::from).chain([helper]).collect());
            ensures.push(format!("result == {name}({arguments})"));
        }
        contracts.push(python::lower(&code, &Spec { ensures: Clauses::List(ensures), ..own }));
    }
    for contract in contracts {
        let Ok(lowered) = contract else { return Ok(Answer::Open) };
        match decide(&lowered, &[], host)? {
            Decision::Proved(..) => {}
            Decision::Refuted(failing) => {
                let mut trial = trial::write(&lowered, &failing.calls);
                let literals = &mut trial[0].literals;
                let mut field =
                    |name: &String| Some((name.clone(), literals.inputs.shift_remove(&format!("self_{name}"))?));
                literals.state = spec.state.keys().filter_map(&mut field).collect();
                return Ok(Answer::Suspect(trial));
            }
            _ => return Ok(Answer::Open),
        }
    }
    Ok(Answer::Proved)
}

/// Implications that together make the subject's spec equivalent to `other`, each with what its failure would mean.
pub fn lemmas((subject, other, outputs): (Subject, Spec, Vec<String>)) -> Result<Vec<(String, Subject)>, Halt> {
    let (outline, spec) = (Outline::parse(&subject.code)?, read_spec(subject.spec)?);
    let stand_in = StandIn::new(&outline, &spec, &[])?;
    let (program, result) =
        (Program::new(&outline, &spec, &stand_in)?, lemma::result_type(&stand_in.lowered, &outputs));
    let kept = if program.first().1.takes_self { spec.invariant.texts() } else { Vec::new() };
    let state: Vec<&str> = kept.iter().copied().filter(|text| !text.contains("old(")).collect();
    let [own_before, other_before] = [&spec, &other].map(|own| [own.requires.texts(), state.clone()].concat());
    let (own_after, other_after) =
        ([spec.ensures.texts(), spec.invariant.texts()].concat(), [other.ensures.texts(), kept].concat());
    let none = Vec::new;
    let claims = [
        (
            "the spec admits an input that the intent rules out",
            (own_before.clone(), none()),
            (other.requires.texts(), none()),
        ),
        ("the spec rules out an input that the intent admits", (other_before, none()), (spec.requires.texts(), none())),
        (
            "the spec allows an outcome that the intent forbids",
            (own_before.clone(), own_after.clone()),
            (none(), other.ensures.texts()),
        ),
        ("the spec forbids an outcome that the intent allows", (own_before, other_after), (none(), own_after)),
    ];
    let mut lemmas = Vec::new();
    for (meaning, assumed, goal) in claims {
        let [assumed, mut goal] = [assumed, goal].map(|(before, after)| Facts { before, after });
        // What is assumed in so many words needs no proof.
        goal.before.retain(|text| !assumed.before.contains(text));
        goal.after.retain(|text| !assumed.after.contains(text));
        if !goal.before.is_empty() || !goal.after.is_empty() {
            let (code, spec) = lemma::write(&program, &spec, &result, &assumed, &goal)?;
            lemmas.push((meaning.into(), Subject::new(&code, &spec)));
        }
    }
    Ok(lemmas)
}
