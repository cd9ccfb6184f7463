//! A decision in words.

use super::decide::Doubt;
use super::result::{Invariants, Property};
use crate::diagnostic::{Diagnostic, Severity};
use ir::{Cause, Entry, Task, Type};
use prover::{Goal, Obligation, Plan};
use python::{Lowered, Spec};
use search::inputs::Failing;

pub(super) fn property(property: &ir::Property, spec: &Spec) -> Property {
    let is_named = !["ensures", "invariant"].iter().any(|key| property.name.starts_with(key));
    let plain = if is_named {
        property.name.replace('_', " ")
    } else {
        format!("`{}` holds after the call", property.clause.text)
    };
    Property {
        name: property.name.clone(),
        description: spec.descriptions.get(&property.name).cloned().unwrap_or(plain),
        formula: property.clause.text.clone(),
    }
}

/// The property that a failure breaks, and what happened.
pub(super) fn failure(task: &Task, spec: &Spec, failing: &Failing) -> (Property, Diagnostic) {
    let (program, entry) = (&task.program, &task.entries[failing.calls[failing.calls.len() - 1].entry]);
    let (function, at) = (&program.functions[entry.function], failing.failure.span);
    let implicit = |name: &str, description: &str, formula: String| Property {
        name: name.into(),
        description: description.into(),
        formula,
    };
    let (violated, message, at) = match failing.failure.cause {
        Cause::Raised(exception) => {
            let name = program.exceptions.name(exception);
            (
                implicit("no_exception", "the call raises nothing but what `raises` lists", format!("no {name}")),
                format!("this raises {name}"),
                at,
            )
        }
        Cause::NeverReturns => (
            implicit("terminates", "the call returns", "every loop ends".into()),
            "this loop repeats the same state for ever".into(),
            at,
        ),
        Cause::MissingReturn => {
            let message =
                format!("`{}` runs off its end and returns None, which its annotation rules out", function.name);
            (
                implicit("returns_value", "every path ends in a `return`", "result is not None".into()),
                message,
                Some(function.span),
            )
        }
        Cause::Property(index, raised) => {
            let own = &entry.ensures[index];
            let outcome =
                raised.map_or("is false".into(), |exception| format!("raises {}", program.exceptions.name(exception)));
            (
                property(own, spec),
                format!("`{}` {outcome} after `{}`", own.name, function.name),
                Some(own.clause.expr.span),
            )
        }
    };
    (violated, Diagnostic::new(Severity::Error, "counterexample", message).at(&program.sources, at))
}

pub(super) fn vacuous(task: &Task, entry: &Entry) -> Diagnostic {
    let at = entry.requires.last().map(|property| property.clause.expr.span);
    Diagnostic::new(Severity::Error, "vacuous", "no input meets the precondition, so a proof would say nothing")
        .at(&task.program.sources, at)
        .help("look for clauses that contradict each other or always raise")
}

fn obligation(task: &Task, open: &Obligation, plan: &Plan) -> Diagnostic {
    let program = &task.program;
    let site = plan.sites.get(&open.span).cloned().unwrap_or_default();
    let loops: Vec<String> =
        plan.sites.keys().filter(|_| task.class.is_none()).map(|site| program.line(*site).to_string()).collect();
    let general = match loops.is_empty() {
        true => "bound the inputs in `requires`, or split the clause into simpler ones".into(),
        false => format!(
            "the invariants found for the loop on line {} are too weak after it: add one as `# invariant: …`",
            loops.join(" and line ")
        ),
    };
    let (message, help) = match open.goal {
        Goal::Property(entry, index) => {
            (format!("could not prove `{}`", task.entries[entry].ensures[index].name), general)
        }
        Goal::DoesNotRaise(exception) => {
            (format!("could not rule out {} here", program.exceptions.name(exception)), general)
        }
        Goal::HasReturn => ("could not rule out running off the end of the function".into(), general),
        Goal::Modelled(what) => {
            (format!("the prover has no exact model of {what}"), "rewrite it, or rule it out in `requires`".into())
        }
        Goal::Invariant { index, is_initial } => {
            let step = if is_initial { "holds when the loop starts" } else { "is kept by the loop's body" };
            (
                format!("could not prove that the invariant `{}` {step}", site.invariants[index].text),
                "correct it, or add the invariants that it leans on".into(),
            )
        }
        Goal::Ends(Some(index)) => (
            format!(
                "could not prove that `{}` falls with each iteration and stays at or above 0",
                site.measures[index].text
            ),
            "correct it, or add the invariants that it leans on".into(),
        ),
        Goal::Ends(None) | Goal::Unwinds => (
            "could not prove that this loop ends".into(),
            "add `# decreases: …` with an integer that falls and stays at or above 0".into(),
        ),
        Goal::Returns(function) | Goal::Induction(function, None) => (
            format!(
                "could not prove that the recursion of `{}` ends within CPython's depth limit",
                program.functions[function].name
            ),
            "bound its arguments in `requires`".into(),
        ),
        Goal::Induction(function, Some(_)) => {
            (format!("could not prove the contract of `{}` by induction", program.functions[function].name), general)
        }
    };
    Diagnostic::new(Severity::Warning, "unproved", message).at(&program.sources, Some(open.span)).help(help)
}

pub(super) fn doubt(task: &Task, doubt: &Doubt) -> Vec<Diagnostic> {
    let warning = |code, message: String| Diagnostic::new(Severity::Warning, code, message);
    let unmet = doubt.unmet.map(|_| {
        warning("vacuous", "no input that meets the precondition was found, so a proof might say nothing".into())
            .help("give one in `testInputs`")
    });
    let open = doubt.open.as_ref().filter(|_| unmet.is_none()).map(|(open, plan)| obligation(task, open, plan));
    let solver = doubt.solver_error.as_ref().map(|message| warning("solver", format!("the solver failed: {message}")));
    let time =
        doubt.is_out_of_time.then(|| warning("timeout", "the time limit was reached".into()).help("raise `timeoutMs`"));
    let obstacle = doubt.obstacle.map(|(what, at)| {
        Diagnostic::new(Severity::Note, "untested", format!("some inputs could not be judged, because of {what}"))
            .at(&task.program.sources, at)
    });
    let tested = Diagnostic::new(Severity::Note, "tested", format!("{} inputs were run and none failed", doubt.passed));
    [unmet, open, solver, time, obstacle, Some(tested)].into_iter().flatten().collect()
}

pub(super) fn invariants(task: &Task, plan: &Plan) -> Vec<Invariants> {
    let texts = |clauses: &[ir::Clause]| clauses.iter().map(|clause| clause.text.clone()).collect::<Vec<_>>();
    let loops = plan.sites.iter().map(|(span, site)| (*span, texts(&site.invariants), texts(&site.measures).pop()));
    let recursions = plan.inductions.iter().map(|(function, induction)| {
        (task.program.functions[*function].span, texts(&induction.facts), Some(induction.measure.text.clone()))
    });
    let in_code = loops
        .chain(recursions)
        .filter(|(span, invariants, decreases)| span.source == 0 && (!invariants.is_empty() || decreases.is_some()));
    in_code
        .map(|(span, invariants, decreases)| Invariants { line: task.program.line(span), invariants, decreases })
        .collect()
}

pub(super) fn assumptions(lowered: &Lowered, spec: &Spec) -> Vec<String> {
    let task = &lowered.task;
    let has = |test: &dyn Fn(&Type) -> bool| {
        task.entries.iter().flat_map(|entry| entry.inputs(task)).any(|(_, kind)| kind.contains(test))
    };
    let general = [
        (
            true,
            "Each argument has exactly its declared type. Memory suffices, and integers turned into text have at most 4,300 digits.",
        ),
        (has(&|kind| *kind == Type::Float), "Floats are finite on entry."),
        (
            has(&|kind| matches!(kind, Type::List(_) | Type::Set(_) | Type::Dict(..) | Type::Object(Some(_), _))),
            "Mutable arguments, and the objects inside them, are distinct.",
        ),
        (task.class.is_some(), "The instance changes only through its public methods."),
        (!spec.helpers.is_empty(), "Helpers are mathematical functions: CPython's depth limit does not apply to them."),
        (
            task.entries.iter().all(|entry| entry.ensures.is_empty()),
            "The contract promises nothing, so only crashes and endless loops were checked.",
        ),
    ];
    let inferred = lowered.inferred.iter().map(|(name, kind)| {
        format!("`{name}` is taken to be `{}`, from its examples or its default.", kind.show(&task.program))
    });
    general.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned()).chain(inferred).collect()
}
