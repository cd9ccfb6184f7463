//! The states that real runs pass through at each loop's head.

use ir::{Call, Frame, Observer, Runner, Span, Task, Value};
use std::collections::BTreeMap;
use std::rc::Rc;

const STATE_LIMIT: usize = 200;
/// Of one pass through a loop, the first iterations and the last are kept.
const FIRST_ITERATIONS: usize = 7;
const FUEL: u64 = 6_000;

pub(super) type Slots = Rc<Vec<Value>>;

#[derive(Clone)]
pub(super) struct State {
    pub now: Slots,
    /// When the loop began, and when the call did.
    pub entry: Slots,
    pub old: Slots,
    /// 0 at the loop's start; otherwise this state may follow the one before it in the list.
    pub iteration: usize,
    /// Whether the loop ended here by its own test.
    pub is_last: bool,
}

#[derive(Default)]
struct Recorder {
    class_site: Option<Span>,
    calls: Vec<Slots>,
    states: BTreeMap<Span, Vec<State>>,
    /// How many states of each site this run has added.
    added: BTreeMap<Span, usize>,
}

fn copy(values: &[Value]) -> Slots {
    Rc::new(values.iter().map(Value::snapshot).collect())
}

impl Observer for Recorder {
    fn call(&mut self, frame: &Frame) {
        self.calls.push(copy(&frame.slots));
    }

    fn leave(&mut self, frame: &Frame, result: Option<&Value>) {
        self.calls.pop();
        if let Some(site) = self.class_site.filter(|_| self.calls.is_empty() && result.is_some()) {
            let (now, states) = (copy(&frame.slots[..1]), self.states.entry(site).or_default());
            if states.len() < STATE_LIMIT * 2
                && !states.iter().rev().take(24).any(|known| known.now[0].is_same(&now[0]))
            {
                states.push(State { entry: now.clone(), old: now.clone(), now, iteration: 1, is_last: false });
            }
        }
    }

    fn branch(&mut self, site: Span, taken: bool, _: &Frame) {
        if let Some(last) = self.states.get_mut(&site).and_then(|states| states.last_mut()).filter(|_| !taken) {
            last.is_last = true;
        }
    }

    fn loop_head(&mut self, site: Span, iteration: usize, frame: &Frame) {
        let (states, added) = (self.states.entry(site).or_default(), self.added.entry(site).or_default());
        let entry = states
            .last()
            .filter(|last| iteration > 0 && last.iteration + 1 == iteration && *added > 0)
            .map(|last| last.entry.clone());
        if iteration == 0 && (states.len() >= STATE_LIMIT || *added >= 4 * FIRST_ITERATIONS)
            || iteration > 0 && entry.is_none()
        {
            *added = if iteration == 0 { usize::MAX } else { *added };
            return;
        }
        if *added == usize::MAX {
            return;
        }
        if iteration > FIRST_ITERATIONS + 1 {
            states.remove(states.len() - 2);
        }
        let now = copy(&frame.slots);
        states.push(State {
            entry: entry.unwrap_or_else(|| now.clone()),
            old: self.calls.last().cloned().unwrap_or_default(),
            now,
            iteration,
            is_last: false,
        });
        *added += 1;
    }
}

pub(super) fn record(task: &Task, inputs: &[Vec<Call>]) -> BTreeMap<Span, Vec<State>> {
    let class_site = task.class.map(|_| task.program.functions[task.entries[0].function].span);
    let mut recorder = Recorder { class_site, ..Recorder::default() };
    // Guesses are made of the contract's parts, so a run on which that is slow would make every guess slow.
    let quick: Vec<&Vec<Call>> = inputs
        .iter()
        .filter(|calls| matches!(Runner { task, fuel: FUEL / 4 }.run(calls).outcome, ir::Outcome::Passed))
        .collect();
    let inputs = if quick.len() >= 20 { quick } else { inputs.iter().collect() };
    // Strided, since the first inputs are the smallest.
    for calls in (0..7).flat_map(|offset| inputs.iter().skip(offset).step_by(7)) {
        recorder.calls.clear();
        recorder.added.clear();
        Runner { task, fuel: FUEL }.observe(calls, &mut recorder);
    }
    recorder.states
}
