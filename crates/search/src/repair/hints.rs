//! What a contract says about the right code: its conditions, its bounds and the values that it asks for.

use super::formula::{Formula, Op};
use super::outline::parse;
use ir::{Entry, Task, Type};
use ruff_python_ast::{CmpOp, Operator, Stmt};

/// Larger formulas make no small edit.
const SIZE_LIMIT: u32 = 40;
/// How many helpers deep a clause is opened.
const INLINE_DEPTH: usize = 3;
/// `abs(a - b) <= TOLERANCE` means that `a` is `b`, but for rounding.
const TOLERANCE: f64 = 1e-3;

/// `target op value` should hold after the call.
#[derive(PartialEq)]
pub(super) struct Demand {
    pub target: Formula,
    pub op: CmpOp,
    pub value: Formula,
}

#[derive(Default)]
pub(super) struct Hints {
    /// For each entry, its postconditions.
    pub clauses: Vec<Vec<Formula>>,
    pub conditions: Vec<Formula>,
    pub demands: Vec<Demand>,
    /// Variables and constants.
    pub leaves: Vec<Formula>,
    /// Fields that must keep their values.
    pub constants: Vec<Formula>,
    /// Whether no float can occur.
    pub integers: bool,
}

struct Helper {
    name: String,
    params: Vec<String>,
    value: Formula,
}

pub(super) fn push_new<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if !items.contains(&item) {
        items.push(item);
    }
}

/// What a body without loops returns.
fn value_of(body: &[&Stmt], source: &str) -> Option<Formula> {
    let (first, rest) = body.split_first()?;
    let then = |block: &[Stmt]| value_of(&block.iter().chain(rest.iter().copied()).collect::<Vec<_>>(), source);
    let value = match first {
        Stmt::Return(own) => Formula::of(own.value.as_ref()?, source),
        Stmt::Expr(own) if own.value.is_literal_expr() => then(&[])?,
        Stmt::Assign(own) if own.targets[0].is_name_expr() => {
            then(&[])?.with(&Formula::of(&own.targets[0], source), &Formula::of(&own.value, source))
        }
        // Each test doubles the work, so only short bodies are opened.
        Stmt::If(own) if body.len() <= 8 => {
            let others = own.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
            let mut value = None;
            for (test, block) in [(Some(&*own.test), &own.body[..])].into_iter().chain(others).rev() {
                value = Some(match test {
                    Some(test) => Formula::new(
                        Op::Choice,
                        [Formula::of(test, source), then(block)?, value.or_else(|| then(&[]))?],
                    ),
                    None => then(block)?,
                });
            }
            value?
        }
        _ => return None,
    };
    (value.size() <= 4 * SIZE_LIMIT).then_some(value)
}

/// The spec's helpers do not exist in the code, so an edit must spell them out.
fn helpers(task: &Task) -> Vec<Helper> {
    let of_source = |source: &ir::Source| {
        let helper = |stmt: &Stmt| {
            let def = stmt.as_function_def_stmt()?;
            let value = value_of(&def.body.iter().collect::<Vec<_>>(), &source.text)?;
            let params = def.parameters.iter().map(|param| param.name().to_string()).collect();
            let is_recursive = value.parts().iter().any(|part| part.op == Op::Call(def.name.to_string()));
            (!is_recursive).then(|| Helper { name: def.name.to_string(), params, value })
        };
        parse(&source.text).iter().filter_map(helper).collect::<Vec<_>>()
    };
    task.program.sources.iter().filter(|source| source.name == "helpers").flat_map(of_source).collect()
}

fn inline(formula: &Formula, helpers: &[Helper]) -> Formula {
    let open = |part: &Formula| {
        let helper = helpers.iter().find(|helper| matches!(&part.op, Op::Call(name) if *name == helper.name))?;
        let argument =
            |own: &Formula| part.args.get(helper.params.iter().position(|name| own.name() == Some(name))?).cloned();
        Some(helper.value.rewritten(&argument)).filter(|opened| opened.size() <= 8 * SIZE_LIMIT)
    };
    (0..INLINE_DEPTH).fold(formula.clone(), |formula, _| formula.rewritten(&open))
}

/// A value, and each that it can take when its choices are made.
fn cases(value: &Formula, found: &mut Vec<Formula>) {
    push_new(found, value.clone());
    let picks =
        |part: &&Formula| matches!(&part.op, Op::Call(name) if (name == "min" || name == "max") && part.args.len() > 1);
    let choice = value.parts().into_iter().find(|part| part.op == Op::Choice).or(value.parts().into_iter().find(picks));
    if let Some(choice) = choice.filter(|_| found.len() < 24) {
        let arms = &choice.args[usize::from(choice.op == Op::Choice)..];
        arms.iter().for_each(|arm| cases(&value.with(choice, arm), found));
    }
}

/// Whether a formula takes the result for a truth value.
fn tests_result(formula: &Formula) -> bool {
    let result = Formula::returned();
    match formula.op {
        Op::Choice => formula.args[0] == result,
        Op::Compare(_) => formula.args.contains(&result) && formula.args.iter().any(Formula::is_condition),
        _ => formula.is_condition() && formula.args.contains(&result),
    }
}

/// The field and the value of a clause of the form `self.field == value`.
fn pin(clause: Formula) -> Option<(Formula, Formula)> {
    let [field, value] = clause.args.try_into().ok().filter(|_| clause.op == Op::Compare(CmpOp::Eq))?;
    (Formula::is_field(&field) && value.size() <= SIZE_LIMIT).then_some((field, value))
}

impl Hints {
    pub fn of(task: &Task) -> Hints {
        let has_floats =
            |entry: &Entry| entry.params.iter().any(|(_, kind)| kind.contains(&|part| *part == Type::Float));
        let integers = !task.entries.iter().any(has_floats) && !task.program.sources[0].text.contains("float");
        let (mut hints, helpers) = (Hints { integers, ..Hints::default() }, helpers(task));
        let read = |property: &ir::Property| {
            let clause = inline(&Formula::parse(&property.clause.text).unwrap_or(Formula::bool(true)), &helpers);
            let is_returned = property.clause.reads(ir::Input::Result);
            if is_returned { clause.with(&Formula::variable("result"), &Formula::returned()) } else { clause }
        };
        for entry in &task.entries {
            let clauses: Vec<Formula> = entry.ensures.iter().map(read).collect();
            let pins: Vec<(Formula, Formula)> = clauses.iter().flat_map(Formula::conjuncts).filter_map(pin).collect();
            hints
                .constants
                .extend(pins.iter().filter(|(field, value)| field.aged(&|_| true) == *value).map(|own| own.0.clone()));
            // One clause may speak of a field that the code sets only later, to a value that another clause gives.
            let is_plain =
                |(_, value): &&(Formula, Formula)| !value.parts().iter().any(|part| matches!(part.op, Op::Old(_)));
            let foresee = |clause: &Formula| {
                pins.iter().filter(is_plain).fold(clause.clone(), |own, (field, value)| own.with(field, value))
            };
            let foreseen: Vec<Formula> = clauses.iter().map(foresee).filter(|own| !clauses.contains(own)).collect();
            for clause in clauses.iter().chain(&foreseen) {
                hints.learn(clause, entry);
                if clause.parts().into_iter().any(tests_result) {
                    for flag in [true, false] {
                        hints.learn(&clause.with(&Formula::returned(), &Formula::bool(flag)), entry);
                    }
                }
            }
            hints.clauses.push(clauses);
        }
        hints
    }

    fn condition(&mut self, condition: &Formula) {
        let condition = condition.present().simplified(self.integers);
        let is_usable = condition.size() <= SIZE_LIMIT && !condition.mentions(&Formula::returned());
        if is_usable && !condition.variables().is_empty() && !self.conditions.contains(&condition.negated()) {
            push_new(&mut self.conditions, condition);
        }
    }

    fn demand(&mut self, comparison: &Formula, entry: &Entry) {
        let is_param = |name: &str| entry.params.iter().any(|(own, _)| **own == *name);
        for target in comparison.variables().into_iter().filter(|name| !is_param(name)).map(Formula::variable) {
            let Some((op, value)) = comparison.solved(&target) else { continue };
            let mut values = Vec::new();
            cases(&value, &mut values);
            for value in values.iter().map(|value| value.present().simplified(self.integers)) {
                let is_idle = op == CmpOp::Eq && value == target;
                if value.size() <= SIZE_LIMIT && !value.mentions(&Formula::returned()) && !is_idle {
                    push_new(&mut self.demands, Demand { target: target.clone(), op, value });
                }
            }
        }
    }

    fn learn(&mut self, clause: &Formula, entry: &Entry) {
        for part in clause.parts() {
            match (&part.op, &part.args[..]) {
                (Op::Variable(_) | Op::Old(_) | Op::Literal(_), _) if *part != Formula::returned() => {
                    push_new(&mut self.leaves, part.present())
                }
                (Op::Negative, _) if part.number().is_some() => push_new(&mut self.leaves, part.clone()),
                (Op::Choice | Op::Not, [test, ..]) => self.condition(test),
                (Op::Or, parts) => {
                    // All but the last part of an implication are its premise.
                    self.condition(&Formula::join(Op::Or, parts[..parts.len() - 1].to_vec()));
                    parts.iter().filter(|own| own.op != Op::And).for_each(|own| self.condition(own));
                }
                (Op::Compare(op), [left, right]) => {
                    [left, right].into_iter().filter(|side| side.is_condition()).for_each(|side| self.condition(side));
                    let is_frame = *op == CmpOp::Eq
                        && part.parts().iter().any(|own| matches!(own.op, Op::Old(_)))
                        && part.variables().iter().any(|name| name.starts_with("self."));
                    if !is_frame {
                        self.condition(part);
                    }
                    self.demand(part, entry);
                    if let (Op::Call(name), [Formula { op: Op::Binary(Operator::Sub), args }]) =
                        (&left.op, &left.args[..])
                        && name == "abs"
                        && right.number().is_none_or(|limit| limit <= TOLERANCE)
                    {
                        self.demand(&Formula::new(Op::Compare(CmpOp::Eq), args.clone()), entry);
                    }
                }
                _ => {}
            }
        }
    }
}
