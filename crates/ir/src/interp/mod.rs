//! The interpreter's state, and calls.

mod expr;
mod iterate;
mod stmt;

use crate::code::{Attribute, ClassId, Expr, FunctionId, Name, Program, Slot, Span};
use crate::exception::Exception;
use crate::task::{Clause, Input};
use crate::value::Value;

/// CPython's default recursion limit.
pub const DEPTH_LIMIT: usize = 1000;

/// Why evaluation gave no value.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Stop {
    Raise(Exception),
    /// A loop came back to a state that it had been in.
    Repeats,
    /// The run outgrew its budget of steps or memory, which says nothing about the code.
    Exhausted,
    Unsupported(&'static str),
}

pub(crate) type Eval<T> = Result<T, Stop>;

pub(crate) fn unsupported(what: &'static str) -> Stop {
    Stop::Unsupported(what)
}

impl From<Exception> for Stop {
    fn from(exception: Exception) -> Stop {
        Stop::Raise(exception)
    }
}

pub struct Frame {
    /// Nothing for a clause.
    pub function: Option<FunctionId>,
    pub slots: Vec<Value>,
}

/// Watches the code under contract run. Clauses run unobserved.
pub trait Observer {
    fn call(&mut self, _frame: &Frame) {}
    /// The call ended, with this value unless it raised.
    fn leave(&mut self, _frame: &Frame, _result: Option<&Value>) {}
    /// A statement with no block in it has run.
    fn statement(&mut self, _span: Span, _frame: &Frame) {}
    /// A condition was tested, or a `for` looked for its next item.
    fn branch(&mut self, _span: Span, _taken: bool, _frame: &Frame) {}
    fn loop_head(&mut self, _span: Span, _iteration: usize, _frame: &Frame) {}
}

pub struct Machine<'a> {
    pub program: &'a Program,
    pub globals: Vec<Value>,
    pub fuel: u64,
    /// Picks among behaviours that differ between CPythons: the order of sets, float sums and the C library.
    pub variant: u8,
    /// Whether the run met such a behaviour.
    pub is_variable: bool,
    /// Whether the run leaned on the C library's last digit or came near the depth limit: it then proves nothing.
    pub is_inexact: bool,
    /// Where the last stop began.
    pub stopped_at: Option<Span>,
    /// Whether the last call ran off the end of its function.
    pub fell_off: bool,
    pub observer: Option<&'a mut dyn Observer>,
    depth: usize,
    /// The comprehensions under way. CPython may spend a frame on each, and another on what consumes it.
    comprehensions: usize,
    handling: Vec<Exception>,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, fuel: u64) -> Machine<'a> {
        Machine { globals: program.globals.iter().map(Value::snapshot).collect(), ..Machine::bare(program, fuel) }
    }

    /// A machine for single operations, which never read the globals.
    pub fn bare(program: &'a Program, fuel: u64) -> Machine<'a> {
        Machine {
            program,
            globals: Vec::new(),
            fuel,
            variant: 0,
            is_variable: false,
            is_inexact: false,
            stopped_at: None,
            fell_off: false,
            observer: None,
            depth: 0,
            comprehensions: 0,
            handling: Vec::new(),
        }
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Eval<()> {
        self.fuel = self.fuel.checked_sub(steps as u64).ok_or(Stop::Exhausted)?;
        Ok(())
    }

    fn observe(&mut self, event: impl FnOnce(&mut dyn Observer)) {
        if let Some(observer) = &mut self.observer {
            event(&mut **observer);
        }
    }

    /// Calls a function with one value for each parameter.
    pub fn call(&mut self, id: FunctionId, mut slots: Vec<Value>) -> Result<Value, Stop> {
        let function = &self.program.functions[id];
        let body = function.body.as_ref().ok_or(unsupported("a function that was not lowered"))?;
        // The caller's own frames count too, so the last tenth is doubtful ground.
        self.is_inexact |= (self.depth + 2 * self.comprehensions) * 10 >= DEPTH_LIMIT * 9;
        if self.depth >= DEPTH_LIMIT {
            return Err(if function.is_helper { Stop::Exhausted } else { Exception::RECURSION.into() });
        }
        self.spend(2 + function.slots.len() / 4)?;
        slots.resize(function.slots.len(), Value::Unbound);
        let mut frame = Frame { function: Some(id), slots };
        self.observe(|observer| observer.call(&frame));
        self.depth += 1 + function.extra_frames;
        let flow = self.block(body, &mut frame);
        self.depth -= 1 + function.extra_frames;
        self.fell_off = matches!(flow, Ok(stmt::Flow::Next));
        let result = flow.map(|flow| if let stmt::Flow::Return(value) = flow { value } else { Value::None });
        self.observe(|observer| observer.leave(&frame, result.as_ref().ok()));
        result
    }

    fn call_with(&mut self, id: FunctionId, values: Vec<Value>, keywords: &[Name]) -> Eval<Value> {
        let slots = self.program.functions[id].arrange(values, keywords, |global| self.globals[global].clone());
        self.call(id, slots.ok_or(Exception::TYPE)?)
    }

    fn construct(&mut self, class: ClassId, mut values: Vec<Value>, keywords: &[Name]) -> Eval<Value> {
        let instance = Value::object(Some(class), Vec::new());
        values.insert(0, instance.clone());
        let Some(Attribute::Method(init)) = self.program.classes[class].attribute("__init__") else {
            return Err(unsupported("this constructor"));
        };
        match self.call_with(init, values, keywords)? {
            Value::None => Ok(instance),
            _ => Err(Exception::TYPE.into()),
        }
    }

    /// Evaluates a clause on the values that `input` gives.
    pub fn clause(&mut self, clause: &Clause, input: impl Fn(Input) -> Value) -> Result<Value, Stop> {
        let slots = clause.inputs.iter().map(|source| source.map_or(Value::Unbound, &input)).collect();
        let observer = self.observer.take();
        let value = self.eval(&clause.expr, &mut Frame { function: None, slots });
        self.observer = observer;
        value
    }

    pub fn holds(&mut self, clause: &Clause, input: impl Fn(Input) -> Value) -> Result<bool, Stop> {
        let value = self.clause(clause, input)?;
        self.truth(&value)
    }

    /// Runs a module's top level, which leaves its constants in `globals`.
    pub fn import(&mut self, body: &[crate::code::Stmt], slots: Slot) -> Result<(), Stop> {
        self.block(body, &mut Frame { function: None, slots: vec![Value::Unbound; slots] }).map(drop)
    }

    fn test(&mut self, condition: &Expr, frame: &mut Frame) -> Eval<bool> {
        let value = self.eval(condition, frame)?;
        let taken = self.truth(&value)?;
        self.observe(|observer| observer.branch(condition.span, taken, frame));
        Ok(taken)
    }
}
