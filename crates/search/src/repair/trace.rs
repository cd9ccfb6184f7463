//! A run, step by step, with its values.

use super::suite::REPLAY_FUEL;
use ir::{Call, Frame, Function, FunctionId, Machine, Observer, Program, Run, Runner, Span, Task, Value};
use rustc_hash::FxHashSet;

/// Of a long run, the first and the last steps are kept.
const HEAD: usize = 100;
const TAIL: usize = 300;
/// Characters of one value.
const VALUE_LIMIT: usize = 300;

#[derive(Clone, PartialEq, Debug)]
pub enum Event {
    Call,
    Statement,
    Branch(bool),
    /// With the value as Python source.
    Return(String),
    /// With the exception's name.
    Raise(String),
}

#[derive(Clone, Debug)]
pub struct Step {
    pub span: Span,
    pub event: Event,
    pub function: FunctionId,
    /// The position in the sequence of calls.
    pub call: usize,
    /// How many calls are open below this one.
    pub depth: usize,
    /// Each local, and each field as `self.name`, with its value after the step as Python source.
    pub values: Vec<(String, String)>,
    /// What the step changed, each with its earlier value if it had one.
    pub changed: Vec<(String, Option<String>)>,
}

pub struct Trace {
    pub steps: Vec<Step>,
    /// How many steps are left out of the middle.
    pub omitted: usize,
    pub run: Run,
}

struct Recorder<'a> {
    program: &'a Program,
    /// The steps to leave out.
    gap: std::ops::Range<usize>,
    /// For each function, whether the author wrote it.
    written: &'a [bool],
    count: usize,
    /// Calls that are open, written or not, and calls made from outside.
    open: usize,
    calls: usize,
    /// For each open call of a written function, its values at its last recorded step.
    stack: Vec<Option<Vec<(String, String)>>>,
    steps: Vec<Step>,
    /// The innermost frame that an exception left since the last step.
    raised: Option<Step>,
}

/// What a contract's decorator does at run time is a function too, at the place of the one that it wraps.
fn written(program: &Program) -> Vec<bool> {
    let mut places = FxHashSet::default();
    let is_written = |function: &Function| {
        let checks_class = &*function.name == "invariant" && !program.text(function.span).contains("invariant");
        function.span.source == 0 && places.insert(function.span) && !checks_class
    };
    program.functions.iter().map(is_written).collect()
}

impl Recorder<'_> {
    fn shows(&self, frame: &Frame) -> bool {
        frame.function.is_some_and(|function| self.written[function])
    }

    fn show(&self, value: &Value) -> String {
        let text = value.repr(self.program);
        text.char_indices().nth(VALUE_LIMIT).map_or(text.clone(), |(cut, _)| format!("{}...", &text[..cut]))
    }

    fn step(&mut self, span: Span, event: Event, frame: &Frame) -> Step {
        let (function, mut values) = (frame.function.unwrap_or(0), Vec::new());
        for (name, value) in self.program.functions[function].slots.iter().zip(&frame.slots) {
            match value {
                Value::Object(object) if &**name == "self" => values.extend(
                    object.borrow().fields.iter().map(|(name, field)| (format!("self.{name}"), self.show(field))),
                ),
                Value::Unbound => {}
                _ if name.is_empty() || name.starts_with('@') => {}
                _ => values.push((name.to_string(), self.show(value))),
            }
        }
        let earlier =
            self.stack.last_mut().and_then(|earlier| earlier.replace(values.clone())).unwrap_or(values.clone());
        let was = |name: &String| earlier.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone());
        let changed =
            values.iter().filter(|own| !earlier.contains(own)).map(|(name, _)| (name.clone(), was(name))).collect();
        Step { span, event, function, call: self.calls - 1, depth: self.stack.len() - 1, values, changed }
    }

    fn record(&mut self, span: Span, event: Event, frame: &Frame) {
        if !self.shows(frame) {
            return;
        }
        self.raised = None;
        if self.gap.contains(&self.count) {
            self.stack.last_mut().map(Option::take);
        } else {
            let step = self.step(span, event, frame);
            self.steps.push(step);
        }
        self.count += 1;
    }
}

impl Observer for Recorder<'_> {
    fn call(&mut self, frame: &Frame) {
        self.calls += usize::from(self.open == 0);
        self.open += 1;
        self.stack.extend(self.shows(frame).then_some(None));
        self.record(self.program.functions[frame.function.unwrap_or(0)].span, Event::Call, frame);
    }

    fn leave(&mut self, frame: &Frame, result: Option<&Value>) {
        self.open -= 1;
        if !self.shows(frame) {
            return;
        }
        let is_return = |step: &Step| {
            let is_keyword =
                self.program.text(step.span).split(|own: char| !own.is_alphanumeric() && own != '_').next();
            step.event == Event::Statement && step.depth + 1 == self.stack.len() && is_keyword == Some("return")
        };
        match result {
            Some(value) if !self.gap.contains(&(self.count - 1)) && self.steps.last().is_some_and(is_return) => {
                let (last, event) = (self.steps.len() - 1, Event::Return(self.show(value)));
                self.steps[last].event = event;
            }
            None if self.raised.is_none() && !self.gap.contains(&self.count) => {
                self.raised = Some(self.step(Span::default(), Event::Statement, frame))
            }
            _ => {}
        }
        self.stack.pop();
    }

    fn statement(&mut self, span: Span, frame: &Frame) {
        self.record(span, Event::Statement, frame);
    }

    fn branch(&mut self, span: Span, taken: bool, frame: &Frame) {
        self.record(span, Event::Branch(taken), frame);
    }
}

impl Trace {
    pub fn of(task: &Task, calls: &[Call]) -> Trace {
        let (program, runner) = (&task.program, Runner { task, fuel: REPLAY_FUEL });
        let written = written(program);
        let record = |gap| {
            let (stack, steps) = (Vec::new(), Vec::new());
            let mut recorder =
                Recorder { program, gap, written: &written, count: 0, open: 0, calls: 0, stack, steps, raised: None };
            (runner.observe(calls, &mut recorder), recorder)
        };
        // The first run only counts, since values are dear to print.
        let length = record(0..usize::MAX).1.count;
        let gap = if length > HEAD + TAIL { HEAD..length - TAIL } else { 0..0 };
        let (run, Recorder { mut steps, raised, gap, .. }) = record(gap);
        if let (Some(Err(exception)), Some(step)) = (&run.result, raised) {
            // A run does not say where an exception that the contract allows came from.
            let mut machine = Machine::new(program, REPLAY_FUEL);
            let _ = machine
                .call(task.entries[calls[run.call].entry].function, run.before.iter().map(Value::snapshot).collect());
            let event = Event::Raise(program.exceptions.name(*exception).into());
            steps.extend(machine.stopped_at.filter(|span| span.source == 0).map(|span| Step { span, event, ..step }));
        }
        Trace { steps, omitted: gap.len(), run }
    }

    /// The steps of the last call, as far back as none is left out.
    pub(super) fn last_call(&self) -> &[Step] {
        let steps = &self.steps[if self.omitted > 0 { HEAD } else { 0 }..];
        &steps[steps.partition_point(|step| step.call < self.run.call)..]
    }
}
