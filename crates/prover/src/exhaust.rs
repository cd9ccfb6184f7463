//! Proof by running every input, when the precondition leaves few.

use crate::encode::Encoding;
use crate::prove::Proof;
use crate::sym::Sym;
use ir::{Call, Outcome, Runner, Task, Value};

pub enum Exhaustion {
    Proved(Proof),
    Failed(Vec<Call>),
    /// Too many inputs, or a run that was not conclusive.
    Open,
}

/// Every value that `unknown` can take, if there are at most `limit`.
fn values(unknown: &Sym, limit: usize) -> Option<Vec<Value>> {
    let whole = |term: &smt::Term| {
        Some(term.range())
            .filter(|range| range.is_within(-1e15, 1e15) && range.high - range.low < limit as f64)
            .map(|range| range.low as i64..=range.high as i64)
    };
    Some(match unknown {
        Sym::None => vec![Value::None],
        Sym::Bool(_) => vec![Value::Bool(false), Value::Bool(true)],
        Sym::Int(term) => whole(term)?.map(Value::int).collect(),
        Sym::Enum(class, term) => whole(term)?.map(|member| Value::Enum(*class, member as usize)).collect(),
        Sym::Object(class, fields) => {
            let names = || fields.iter().map(|(name, _)| name.clone());
            combinations(&fields.iter().map(|(_, field)| field.clone()).collect::<Vec<_>>(), limit)?
                .into_iter()
                .map(|row| Value::object(*class, names().zip(row).collect()))
                .collect()
        }
        _ => return None,
    })
}

fn combinations(unknowns: &[Sym], limit: usize) -> Option<Vec<Vec<Value>>> {
    unknowns.iter().try_fold(vec![Vec::new()], |rows: Vec<Vec<Value>>, unknown| {
        let values = values(unknown, limit / rows.len().max(1))?;
        Some(
            rows.iter()
                .flat_map(|row| values.iter().map(move |value| [&row[..], std::slice::from_ref(value)].concat()))
                .collect(),
        )
    })
}

/// `encoding` gives the bounds that the precondition sets. `fuel` is for all the runs together.
pub fn exhaust(
    task: &Task,
    encoding: &Encoding,
    limit: usize,
    mut fuel: u64,
    has_time: &dyn Fn() -> bool,
) -> Exhaustion {
    let is_finite = task.class.is_none() && encoding.is_precondition_exact;
    let Some(rows) = combinations(&encoding.calls[0].args, limit).filter(|_| is_finite) else {
        return Exhaustion::Open;
    };
    for (index, args) in rows.into_iter().enumerate() {
        if index % 64 == 63 && !has_time() {
            return Exhaustion::Open;
        }
        let calls = vec![Call { entry: 0, args }];
        let run = Runner { task, fuel }.run(&calls);
        match run.outcome {
            Outcome::Failed(_) => return Exhaustion::Failed(calls),
            Outcome::Passed | Outcome::Excluded(_) if run.is_exact => fuel -= run.steps,
            _ => return Exhaustion::Open,
        }
    }
    Exhaustion::Proved(Proof(()))
}
