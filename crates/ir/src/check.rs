//! Runs a task on one input and judges it. Every counterexample comes from here.

use crate::code::Span;
use crate::exception::Exception;
use crate::interp::{Machine, Observer, Stop};
use crate::task::{Entry, Input, Task};
use crate::value::Value;

/// How many variants of CPython's behaviour a failure must show on.
const VARIANTS: u8 = 12;

/// One call of an entry. For a whole class, `args` leaves out the instance.
#[derive(Clone, Debug)]
pub struct Call {
    pub entry: usize,
    pub args: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Cause {
    Raised(Exception),
    NeverReturns,
    /// The position in [`Entry::ensures`] of the first property that is false, or that raises this.
    Property(usize, Option<Exception>),
    MissingReturn,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Failure {
    pub cause: Cause,
    /// Where the exception or the endless loop is.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Outcome {
    Passed,
    Failed(Failure),
    /// The position in [`Entry::requires`] of the clause that the input does not meet.
    Excluded(usize),
    /// Nothing was learnt: out of budget, unsupported, or different between CPythons.
    Unsure(Stop, Option<Span>),
}

/// A run of a sequence of calls, up to the first that did not pass.
pub struct Run {
    pub outcome: Outcome,
    /// The position of the last call made.
    pub call: usize,
    /// That call's arguments, the instance included, as they were before it and are after it.
    pub before: Vec<Value>,
    pub after: Vec<Value>,
    /// What it returned, or the exception that it raised.
    pub result: Option<Result<Value, Exception>>,
    /// Whether that call met its precondition.
    pub is_admitted: bool,
    /// Whether every CPython does just this, every time.
    pub is_exact: bool,
    pub steps: u64,
}

#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub task: &'a Task,
    /// Steps for one run: about one for each statement.
    pub fuel: u64,
}

impl Runner<'_> {
    pub fn run(&self, calls: &[Call]) -> Run {
        let (mut run, is_variable) = self.run_variant(calls, 0, None);
        let fails = |variant| matches!(self.run_variant(calls, variant, None).0.outcome, Outcome::Failed(_));
        if is_variable && matches!(run.outcome, Outcome::Failed(_)) && !(1..VARIANTS).all(fails) {
            run.outcome = Outcome::Unsure(
                Stop::Unsupported("a result that depends on set order or on the platform's rounding"),
                None,
            );
        }
        run
    }

    /// The same run, watched. Judge by [`Runner::run`], which also tries the other variants.
    pub fn observe(&self, calls: &[Call], observer: &mut dyn Observer) -> Run {
        self.run_variant(calls, 0, Some(observer)).0
    }

    fn run_variant(&self, calls: &[Call], variant: u8, observer: Option<&mut dyn Observer>) -> (Run, bool) {
        let mut machine = Machine::new(&self.task.program, self.fuel);
        machine.variant = variant;
        machine.observer = observer.map(|observer| observer as &mut dyn Observer);
        let instance = self.task.class.map(|class| Value::object(Some(class), Vec::new()));
        let mut run = Run {
            outcome: Outcome::Passed,
            call: 0,
            before: Vec::new(),
            after: Vec::new(),
            result: None,
            is_admitted: false,
            is_exact: true,
            steps: 0,
        };
        for (index, call) in calls.iter().enumerate() {
            run.call = index;
            run.before = instance.iter().map(Value::snapshot).chain(call.args.iter().cloned()).collect();
            run.after = instance.iter().cloned().chain(call.args.iter().map(Value::snapshot)).collect();
            (run.result, run.is_admitted) = (None, false);
            run.outcome = judge(&mut machine, &self.task.entries[call.entry], &mut run);
            // A constructor that raises leaves no instance to call.
            if run.outcome != Outcome::Passed || index == 0 && matches!(run.result, Some(Err(_))) {
                break;
            }
        }
        // A call that changes a global or a default argument says nothing about the next call.
        let mut globals = machine.globals.iter().zip(&self.task.program.globals);
        run.is_exact = !machine.is_inexact
            && !machine.is_variable
            && globals.all(|(now, first)| !first.is_mutable() || now.is_same(first));
        run.steps = self.fuel - machine.fuel;
        (run, machine.is_variable)
    }
}

fn judge(machine: &mut Machine, entry: &Entry, run: &mut Run) -> Outcome {
    let (before, after) = (&run.before, &run.after);
    let input = |source: Input, result: &Value| match source {
        Input::Now(slot) => after[slot].clone(),
        Input::Old(slot) | Input::Entry(slot) => before[slot].clone(),
        Input::Result => result.clone(),
    };
    for (index, property) in entry.requires.iter().enumerate() {
        match machine.holds(&property.clause, |source| input(source, &Value::Unbound)) {
            Ok(true) => {}
            Ok(false) | Err(Stop::Raise(_)) => return Outcome::Excluded(index),
            Err(stop) => return Outcome::Unsure(stop, machine.stopped_at),
        }
    }
    run.is_admitted = true;
    let failed = |cause, span| Outcome::Failed(Failure { cause, span });
    let result = match machine.call(entry.function, after.clone()) {
        Ok(value) => Ok(value),
        Err(Stop::Raise(exception)) => Err(exception),
        Err(Stop::Repeats) => return failed(Cause::NeverReturns, machine.stopped_at),
        Err(stop) => return Outcome::Unsure(stop, machine.stopped_at),
    };
    let (raised_at, fell_off) = (machine.stopped_at.take(), machine.fell_off);
    run.result = Some(result.clone());
    if let Err(exception) = result
        && !machine.program.exceptions.catches(&entry.raises, exception)
    {
        return failed(Cause::Raised(exception), raised_at);
    }
    let mut doubt = None;
    for (index, property) in
        entry.ensures.iter().enumerate().filter(|(_, property)| result.is_ok() || property.survives_exceptions)
    {
        match machine.holds(&property.clause, |source| input(source, result.as_ref().unwrap_or(&Value::Unbound))) {
            Ok(true) => {}
            Ok(false) => return failed(Cause::Property(index, None), None),
            Err(Stop::Raise(exception)) => return failed(Cause::Property(index, Some(exception)), machine.stopped_at),
            Err(stop) => doubt = Some(Outcome::Unsure(stop, machine.stopped_at.take())),
        }
    }
    if result.is_ok() && fell_off && machine.program.functions[entry.function].must_return {
        return failed(Cause::MissingReturn, None);
    }
    doubt.unwrap_or(Outcome::Passed)
}
