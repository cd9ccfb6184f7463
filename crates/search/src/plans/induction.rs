//! Guesses at why a recursive function returns, and at what is true of its result.

use super::text::conjuncts;
use ir::{Clause, ExprKind, FunctionId, Node};
use prover::{Budget, Goal, Induction, Plan, Prover, encode};
use python::Lowered;
use smt::{SolverError, any};

/// How many pairs of a domain and a measure are put to the solver.
const TRIAL_LIMIT: usize = 80;

/// Each measure, and whether it is meant to shrink by a quarter.
fn measures(params: &[&str]) -> Vec<(String, bool)> {
    let mut texts = Vec::new();
    for a in params {
        texts.extend([(*a).to_owned(), format!("len({a})")]);
    }
    for (a, b) in params.iter().flat_map(|a| params.iter().map(move |b| (a, b))).filter(|(a, b)| a != b) {
        texts.extend([format!("{b} - {a}"), format!("{b} - {a} + 1"), format!("len({b}) - {a}")]);
        // Euclid's steps may only swap their operands at first.
        texts.extend(
            (a < b)
                .then(|| {
                    [
                        format!("{a} + {b}"),
                        format!("({a} + {b}) * (2 if {a} < {b} else 1)"),
                        format!("({a} + {b}) * (2 if {b} < {a} else 1)"),
                    ]
                })
                .into_iter()
                .flatten(),
        );
    }
    texts.extend(params.iter().map(|a| format!("abs({a})")));
    [true, false].into_iter().flat_map(|shrinks| texts.iter().map(move |text| (text.clone(), shrinks))).collect()
}

/// The local that this node indexes, slices or measures.
fn sized(node: Node) -> Option<usize> {
    let Node::Expr(expr) = node else { return None };
    match &*expr.kind {
        ExprKind::Item(base, _) | ExprKind::Slice(base, _) => Node::Expr(base).reads(),
        ExprKind::Builtin(ir::Builtin::Len, args) => Node::Expr(&args[0]).reads(),
        _ => None,
    }
}

/// The calls that runs make of one function, each with the call of it that it was made from.
#[derive(Default)]
struct Calls {
    function: FunctionId,
    stack: Vec<Option<Vec<ir::Value>>>,
    seen: Vec<(Option<Vec<ir::Value>>, Vec<ir::Value>)>,
}

impl ir::Observer for Calls {
    fn call(&mut self, frame: &ir::Frame) {
        let args = (frame.function == Some(self.function))
            .then(|| frame.slots.iter().map(ir::Value::snapshot).collect::<Vec<_>>());
        if let Some(args) = args.clone().filter(|_| self.seen.len() < 400) {
            self.seen.push((self.stack.last().cloned().flatten(), args));
        }
        self.stack.push(args);
    }

    fn leave(&mut self, _: &ir::Frame, _: Option<&ir::Value>) {
        self.stack.pop();
    }
}

/// The domains and measures that fit the calls that runs make.
fn candidates(lowered: &Lowered, function: FunctionId, inputs: &[Vec<ir::Call>]) -> Vec<Induction> {
    let (task, declared) = (&lowered.task, &lowered.task.program.functions[function]);
    let mut calls = Calls { function, ..Calls::default() };
    for input in inputs.iter().step_by(3) {
        calls.stack.clear();
        ir::Runner { task, fuel: 400 }.observe(input, &mut calls);
    }
    let value = |clause: &Clause, args: &[ir::Value]| {
        ir::Machine::new(&task.program, 10_000)
            .clause(
                clause,
                |input| if let ir::Input::Now(slot) = input { args[slot].clone() } else { ir::Value::Unbound },
            )
            .ok()?
            .as_int()
    };
    let fitting = |texts: Vec<String>| -> Vec<Clause> {
        let is_inner = |(caller, _): &&(Option<_>, _)| caller.is_some();
        let clauses = texts.iter().filter_map(|text| lowered.clause(function, None, text).ok());
        clauses
            .filter(|clause| calls.seen.iter().filter(is_inner).all(|(_, args)| value(clause, args) == Some(1.into())))
            .collect()
    };
    let params: Vec<&str> = declared.params.iter().map(|param| &*param.name).filter(|name| !name.is_empty()).collect();
    let required = fitting(
        task.entries
            .iter()
            .filter(|_| !declared.is_helper)
            .flat_map(|entry| &entry.requires)
            .flat_map(|own| conjuncts(&own.clause.text, &own.clause.expr))
            .collect(),
    );
    // Clauses run unobserved, so for a helper there are no calls to go by: its body says what is a number.
    let is_sized = |name: &str| {
        !Node::Block(declared.body.as_deref().unwrap_or_default())
            .collect(|node| sized(node).filter(|slot| *declared.slots[*slot] == *name))
            .is_empty()
    };
    let natural = fitting(params.iter().filter(|a| !is_sized(a)).map(|a| format!("{a} >= 0")).collect());
    let related = params.iter().flat_map(|a| {
        params
            .iter()
            .filter(move |b| *b != a)
            .flat_map(move |b| [format!("{a} < len({b})"), format!("{a} <= len({b})"), format!("{a} <= {b} + 1")])
    });
    let related = if declared.is_helper {
        Vec::new()
    } else {
        fitting(related.chain(params.iter().map(|a| format!("{a} >= 1"))).collect())
    };
    let always = |clauses: &[Clause]| {
        clauses
            .iter()
            .filter(|clause| calls.seen.iter().all(|(_, args)| value(clause, args) == Some(1.into())))
            .cloned()
            .collect::<Vec<_>>()
    };
    // The widest first: a narrow one may go through and then not cover the call that starts it all.
    let mut domains = vec![
        required.clone(),
        [required.clone(), always(&natural)].concat(),
        [&required[..], &natural].concat(),
        [&required[..], &natural, &related].concat(),
        natural,
        Vec::new(),
    ];
    domains.dedup_by(|a, b| a.iter().map(|own| &own.text).eq(b.iter().map(|own| &own.text)));

    let falls = |measure: &Clause, shrinks: bool| {
        let steps = calls
            .seen
            .iter()
            .filter_map(|(caller, args)| Some((value(measure, caller.as_ref()?), value(measure, args))));
        steps.into_iter().all(|(before, after)| {
            before
                .zip(after)
                .is_some_and(|(before, after)| if shrinks { after * 4 <= before * 3 } else { after < before })
        })
    };
    let measures = measures(&params)
        .into_iter()
        .filter_map(|(text, shrinks)| Some((lowered.clause(function, None, &text).ok()?, shrinks)));
    let measures = measures.filter(|(measure, shrinks)| !(*shrinks && declared.is_helper) && falls(measure, *shrinks));
    measures
        .flat_map(|(measure, shrinks)| {
            domains
                .iter()
                .map(move |domain| Induction {
                    domain: domain.clone(),
                    measure: measure.clone(),
                    shrinks,
                    facts: Vec::new(),
                })
                .collect::<Vec<_>>()
        })
        .collect()
}

/// The goals of `function`'s induction that `plan` leaves open.
fn open_goals(plan: &Plan, function: FunctionId, prover: Prover) -> Result<Vec<Option<usize>>, SolverError> {
    let (encoding, mut open) = (encode(prover.task, plan), Vec::new());
    for goal in [None].into_iter().chain((0..plan.inductions[&function].facts.len()).map(Some)) {
        let fails = any(encoding
            .obligations
            .iter()
            .filter(|own| own.goal == Goal::Induction(function, goal))
            .map(|own| own.fails));
        if !prover.refutes(fails, &mut |_| false)? {
            open.push(goal);
        }
    }
    Ok(open)
}

/// Adds an induction that goes through to `plan` for each of `functions` that has one.
pub(super) fn choose(
    lowered: &Lowered,
    functions: &[FunctionId],
    inputs: &[Vec<ir::Call>],
    prover: Prover,
    plan: &mut Plan,
) -> Result<(), SolverError> {
    let prover = Prover { budget: Budget { efforts: &prover.budget.efforts[..3], ..prover.budget }, ..prover };
    // Helpers come last among the functions, and the code's contract leans on them.
    for function in functions.iter().rev().copied() {
        let promised = lowered
            .task
            .entries
            .iter()
            .flat_map(|entry| &entry.ensures)
            .filter(|_| !lowered.task.program.functions[function].is_helper);
        let texts = promised
            .flat_map(|own| conjuncts(&own.clause.text, &own.clause.expr))
            .chain(["result >= 0".into(), "result >= 1".into()]);
        let facts: Vec<Clause> = texts.filter_map(|text| lowered.clause(function, None, &text).ok()).collect();
        'candidates: for candidate in candidates(lowered, function, inputs).into_iter().take(TRIAL_LIMIT) {
            let mut induction = Induction { facts: facts.clone(), ..candidate };
            while (prover.budget.has_time)() {
                plan.inductions.insert(function, induction.clone());
                let open = open_goals(plan, function, prover)?;
                match open.first() {
                    None => break 'candidates,
                    Some(None) => break,
                    Some(Some(_)) => {
                        open.into_iter().flatten().rev().for_each(|index| drop(induction.facts.remove(index)))
                    }
                }
            }
            plan.inductions.remove(&function);
        }
    }
    Ok(())
}
