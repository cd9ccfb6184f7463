//! A counterexample as a test that fails until the code is mended.

use super::program::{Callee, Claim, OLD, Program};
use crate::gate::trial::{self, Invocation};
use crate::verify::Counterexample;
use indexmap::IndexMap;

const IMPORTS: &str = "import math\nimport signal\nfrom contextlib import suppress\nfrom copy import deepcopy\n\
    import pytest\nfrom types import SimpleNamespace";

fn asserts<'a>(claims: impl Iterator<Item = &'a Claim>) -> Vec<String> {
    claims.map(|claim| format!("assert {}", claim.source)).collect()
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("    {line}"))
}

/// The statements that make the instance, up to the last call.
fn set_up(program: &Program, earlier: &[Invocation], last: &Invocation, callee: &Callee) -> Vec<String> {
    let mut lines = Vec::new();
    for Invocation { method, literals } in earlier {
        let source = program.step(method, &literals.inputs).source.replacen("obj", "self", 1);
        match program.callees.get(method).filter(|own| method != "__init__" && !own.raises.is_empty()) {
            Some(own) => lines.extend([format!("with suppress({}):", own.raises.join(", ")), format!("    {source}")]),
            None => lines.push(source),
        }
    }
    if callee.takes_self && earlier.is_empty() {
        lines.push(
            program
                .owner
                .as_ref()
                .map_or("self = SimpleNamespace()".into(), |class| format!("self = {class}.__new__({class})")),
        );
        lines.extend(last.literals.state.iter().map(|(name, value)| format!("self.{name} = {value}")));
    }
    lines
}

fn body(program: &Program, earlier: &[Invocation], last: &Invocation, callee: &Callee, gave_none: bool) -> Vec<String> {
    let (mut lines, method) = (set_up(program, earlier, last, callee), &last.method);
    lines.extend(last.literals.inputs.iter().map(|(name, value)| format!("{name} = {value}")));
    let names = last.literals.inputs.keys().map(String::as_str).chain(["self"]);
    let is_recalled = |name: &&str| callee.ensures.iter().any(|claim| claim.source.contains(&format!("{OLD}{name}")));
    lines.extend(names.filter(is_recalled).map(|name| format!("{OLD}{name} = deepcopy({name})")));
    let arguments = callee.arguments(&IndexMap::new());
    let call = match &program.owner {
        _ if callee.is_property => format!("self.{method}"),
        Some(_) if callee.takes_self => format!("self.{method}({arguments})"),
        Some(class) => format!("{class}.{method}({arguments})"),
        None if callee.takes_self => format!("{method}({})", format!("self, {arguments}").trim_end_matches([',', ' '])),
        None if last.literals.inputs.contains_key(method) => format!("globals()[\"{method}\"]({arguments})"),
        None => format!("{method}({arguments})"),
    };
    let (call, mut promised) = (format!("result = {call}"), asserts(callee.ensures.iter()));
    promised.extend((callee.must_return && gave_none).then(|| "assert result is not None".into()));
    if callee.raises.is_empty() {
        lines.push(call);
    } else {
        lines.extend(["try:".into(), format!("    {call}"), format!("except ({},):", callee.raises.join(", "))]);
        lines.extend(indented(
            [asserts(callee.ensures.iter().filter(|claim| claim.survives_exceptions)), vec!["return".into()]].concat(),
        ));
    }
    [lines, promised].concat()
}

/// The test imports the code from `module`, or else holds a copy of it.
pub fn write(program: &Program, example: &Counterexample, module: Option<&str>) -> Option<String> {
    let trial = trial::of_counterexample(example, program.first().0);
    let (last, earlier) = trial.split_last()?;
    let callee = program.callees.get(&last.method)?;
    if !callee.params.iter().all(|param| last.literals.inputs.contains_key(&param.name)) {
        return None;
    }
    let mut lines = body(program, earlier, last, callee, example.output_literal.as_deref() == Some("None"));
    if example.output_literal.is_none() && example.exception.is_none() {
        // Without the alarm, a call that never returns would hang the whole test run.
        let alarm = [
            "signal.signal(signal.SIGALRM, lambda *_: pytest.fail(\"the call never returns\"))",
            "signal.alarm(5)",
            "try:",
        ];
        lines = alarm
            .map(String::from)
            .into_iter()
            .chain(indented(lines))
            .chain(["finally:".into(), "    signal.alarm(0)".into()])
            .collect();
    }
    let name = program.subject.replace('.', "_");
    let test = format!("def test_{name}_counterexample():\n{}", indented(lines).collect::<Vec<_>>().join("\n"));
    let tools = [program.helpers.clone(), vec![test]].concat().join("\n\n\n");
    let is_used = |line: &&str| line.rsplit(' ').next().is_some_and(|name| tools.contains(name));
    let imports = IMPORTS.lines().filter(is_used).collect::<Vec<_>>().join("\n");
    let code = match module {
        Some(module) => format!("from {module} import *\nfrom {module} import {}", program.subject.split('.').next()?),
        None => program.code.trim().into(),
    };
    // The code goes first, as it may import from `__future__`.
    Some([code, imports, tools].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n\n") + "\n")
}
