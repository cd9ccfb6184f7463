//! The one input generator: directed by types, seeded by the program's constants, and steered into preconditions.

mod bounds;
mod pool;
mod shrink;
mod values;

pub use shrink::shrink;

use bounds::Bounds;
use fastrand::Rng;
use ir::{Call, Cause, Failure, Input, Outcome, Run, Runner, Stop, Task, Type, Value};
use pool::Pool;
use values::Maker;

/// How many times an input is changed to meet a clause that it fails.
const REPAIR_LIMIT: usize = 12;
const CORPUS_LIMIT: usize = 200;

/// How much searching to do.
#[derive(Clone, Copy)]
pub struct Effort {
    pub runs: usize,
    /// Containers and loop counts grow to about this.
    pub size: usize,
    /// Steps for one run, and for all of them.
    pub fuel: u64,
    pub total_fuel: u64,
}

impl Effort {
    /// Microseconds: enough for most wrong code.
    pub const QUICK: Effort = Effort { runs: 24, size: 4, fuel: 2_000, total_fuel: 6_000 };
    pub const MEDIUM: Effort = Effort { runs: 400, size: 24, fuel: 10_000, total_fuel: 120_000 };
    pub const LONG: Effort = Effort { runs: 2_000, size: 60, fuel: 100_000, total_fuel: 600_000 };
    pub const DEEP: Effort = Effort { runs: 12_000, size: 130, fuel: 400_000, total_fuel: 5_000_000 };
}

/// The numbers that a program and its contract mention.
pub(crate) fn numbers(task: &Task) -> Vec<Value> {
    let pool = Pool::of(task);
    pool.ints.into_iter().chain(pool.floats.into_iter().map(Value::Float)).collect()
}

/// An input that was run and fails.
#[derive(Clone)]
pub struct Failing {
    pub calls: Vec<Call>,
    pub failure: Failure,
}

impl Failing {
    /// Lower is reported first: a crash, then the properties in the spec's order.
    pub fn rank(&self) -> usize {
        match self.failure.cause {
            Cause::Raised(_) | Cause::NeverReturns => 0,
            Cause::Property(index, _) => index + 1,
            Cause::MissingReturn => usize::MAX,
        }
    }

    /// `calls`, if running them fails, up to the call that does.
    pub fn confirm(runner: Runner, calls: &[Call]) -> Option<Failing> {
        Failing::of(calls, &runner.run(calls))
    }

    pub fn of(calls: &[Call], run: &Run) -> Option<Failing> {
        if let Outcome::Failed(failure) = run.outcome {
            Some(Failing { calls: calls[..=run.call].to_vec(), failure })
        } else {
            None
        }
    }
}

pub struct Generator<'a> {
    task: &'a Task,
    rng: Rng,
    pool: Pool,
    bounds: Vec<Bounds>,
    /// Inputs that met the precondition, to vary.
    pub corpus: Vec<Vec<Call>>,
    /// For each entry, whether some call of it met its precondition.
    pub admitted: Vec<bool>,
    /// Runs that passed.
    pub passed: usize,
    /// The last thing that kept a run from being judged, other than its budget.
    pub obstacle: Option<(&'static str, Option<ir::Span>)>,
}

impl<'a> Generator<'a> {
    /// The same task gives the same inputs.
    pub fn new(task: &'a Task) -> Generator<'a> {
        let bounds = task.entries.iter().map(|entry| Bounds::of(task, entry)).collect();
        Generator {
            task,
            rng: Rng::with_seed(0x70726f76),
            pool: Pool::of(task),
            bounds,
            corpus: Vec::new(),
            admitted: vec![false; task.entries.len()],
            passed: 0,
            obstacle: None,
        }
    }

    fn maker(&mut self, size: usize) -> Maker<'_> {
        Maker::new(&self.task.program, &mut self.rng, &self.pool, size)
    }

    fn call(&mut self, entry: usize, size: usize) -> Call {
        let (task, bounds) = (self.task, self.bounds[entry].clone());
        let first = usize::from(task.class.is_some());
        // An instance built with its defaults tells the plainest story.
        let use_defaults = task.class.is_some() && entry == 0 && self.rng.u8(..4) > 0;
        let mut maker = self.maker(size);
        let params = &task.program.functions[task.entries[entry].function].params;
        let arg = |(slot, (_, kind)): (usize, &(ir::Name, Type))| match params[slot]
            .default
            .map(|global| &task.program.globals[global])
        {
            Some(default) if use_defaults && values::conforms(default, kind) => default.snapshot(),
            _ => maker.argument(kind, slot, &bounds),
        };
        Call { entry, args: task.entries[entry].params.iter().enumerate().skip(first).map(arg).collect() }
    }

    /// A new input: one call or, for a class, a sequence of them.
    pub fn fresh(&mut self, size: usize) -> Vec<Call> {
        let mut calls = vec![self.call(0, size.min(if self.task.class.is_some() { 6 } else { size }))];
        let (methods, mut entry) = (self.task.entries.len(), 0);
        for _ in 0..if methods > 1 { self.rng.usize(1..=size + 2) } else { 0 } {
            // Counters reach their limits by the same call, again and again.
            if entry == 0 || self.rng.bool() {
                entry = self.rng.usize(1..methods);
            }
            calls.push(self.call(entry, size.min(6)));
        }
        calls
    }

    /// `calls` with one argument changed.
    pub fn vary(&mut self, calls: &[Call], size: usize) -> Vec<Call> {
        let (mut calls, at) = (calls.to_vec(), self.rng.usize(..calls.len()));
        if self.task.entries.len() > 1 && self.rng.bool() {
            let entry = self.rng.usize(1..self.task.entries.len());
            calls.insert(at + 1, self.call(entry, size.min(6)));
        } else if !calls[at].args.is_empty() {
            let position = self.rng.usize(..calls[at].args.len());
            self.change(&mut calls[at], position, None, size);
        }
        calls
    }

    fn change(&mut self, call: &mut Call, position: usize, clause: Option<usize>, size: usize) {
        let (entry, bounds) = (&self.task.entries[call.entry], self.bounds[call.entry].clone());
        let (slot, kind) = (position + usize::from(self.task.class.is_some()), &entry.inputs(self.task)[position].1);
        let mut maker = self.maker(size);
        maker.recall(&call.args);
        call.args[position] =
            maker.changed(&call.args[position], kind, slot, &bounds, clause.map(|clause| &bounds.mentions[clause]));
    }

    /// Changes what a failed clause reads, or drops a call that its instance does not allow.
    fn repair(&mut self, calls: &mut Vec<Call>, at: usize, clause: usize, size: usize) {
        let (first, property) =
            (usize::from(self.task.class.is_some()), &self.task.entries[calls[at].entry].requires[clause]);
        let read: Vec<usize> =
            (0..calls[at].args.len()).filter(|position| property.clause.reads(Input::Now(position + first))).collect();
        match self.rng.choice(read) {
            Some(position) => self.change(&mut calls[at], position, Some(clause), size),
            None if at > 0 => drop(calls.remove(at)),
            None => {}
        }
    }

    /// A spec's example, with what it leaves out filled in.
    pub fn complete(&mut self, example: &Call) -> Vec<Call> {
        let filler = self.call(example.entry, 3).args;
        let args = example
            .args
            .iter()
            .zip(filler)
            .map(|(given, filler)| if let Value::Unbound = given { filler } else { given.clone() });
        vec![Call { entry: example.entry, args: args.collect() }]
    }

    /// Runs `calls` as they are, and learns from the run.
    pub fn attempt(&mut self, calls: &[Call], fuel: u64) -> Run {
        let run = Runner { task: self.task, fuel }.run(calls);
        calls[..run.call + usize::from(run.is_admitted)].iter().for_each(|call| self.admitted[call.entry] = true);
        match run.outcome {
            Outcome::Unsure(Stop::Unsupported(what), at) => self.obstacle = Some((what, at)),
            Outcome::Passed => self.passed += 1,
            _ => {}
        }
        if run.is_admitted && !matches!(run.outcome, Outcome::Unsure(Stop::Exhausted, _)) {
            if self.corpus.len() < CORPUS_LIMIT {
                self.corpus.push(calls.to_vec());
            } else {
                // The first ones, which hold the spec's examples, stay.
                self.corpus[self.rng.usize(CORPUS_LIMIT / 8..CORPUS_LIMIT)] = calls.to_vec();
            }
        }
        run
    }

    /// The next input to try and its run, steered into the precondition if a few changes can do that.
    pub fn next(&mut self, size: usize, fuel: u64) -> (Vec<Call>, Run) {
        let varies = self.rng.u8(..3) == 0 || self.corpus.len() * 4 < self.passed.min(CORPUS_LIMIT);
        let mut calls = match self.rng.choice(0..self.corpus.len()).filter(|_| varies) {
            Some(index) => self.vary(&self.corpus[index].clone(), size),
            None => self.fresh(size),
        };
        let (mut run, mut steps) = (self.attempt(&calls, fuel), 0);
        for attempt in 0..REPAIR_LIMIT {
            let Outcome::Excluded(clause) = run.outcome else { break };
            steps += run.steps + 4;
            if attempt + 1 == REPAIR_LIMIT && !self.corpus.is_empty() && run.call == 0 {
                let index = self.rng.usize(..self.corpus.len());
                calls = self.vary(&self.corpus[index].clone(), size);
            } else {
                self.repair(&mut calls, run.call, clause, size);
            }
            run = self.attempt(&calls, fuel);
        }
        run.steps += steps;
        (calls, run)
    }

    /// The failing input that ranks first among those seen.
    pub fn search(&mut self, effort: Effort, has_time: &dyn Fn() -> bool) -> Option<Failing> {
        let (mut best, mut spent, mut last): (Option<Failing>, u64, usize) = (None, 0, effort.runs);
        for index in 0..effort.runs {
            if index >= last || spent > effort.total_fuel || index % 16 == 15 && !has_time() {
                break;
            }
            // Sizes go round, so that large inputs come early too; most runs get little fuel, so that slow ones cost little.
            let size = 1 + (effort.size - 1) * [0, 1, 0, 2, 1, 4, 3, 8][index % 8] / 8 + index % 3;
            let (calls, run) =
                self.next(size, if self.rng.clone().u8(..16) == 0 { effort.fuel } else { effort.fuel / 8 });
            spent += run.steps + 4;
            if let Some(found) =
                Failing::of(&calls, &run).filter(|found| best.as_ref().is_none_or(|best| found.rank() < best.rank()))
            {
                // A few more runs may break an earlier property.
                last = if found.rank() <= 1 { index } else { last.min(index + 2 * Effort::QUICK.runs) };
                best = Some(found);
            }
        }
        best
    }

    /// A failing input at or close to a solver's guess, whose floats may be a digit off.
    pub fn near(&mut self, guess: &[Call], fuel: u64) -> Option<Failing> {
        let run = self.attempt(guess, fuel);
        let has_floats = self
            .task
            .entries
            .iter()
            .flat_map(|entry| &entry.params)
            .any(|(_, kind)| kind.contains(&|part| *part == Type::Float));
        let mut nearby = (0..if has_floats { 60 } else { 8 }).map(|_| {
            let calls = self.vary(guess, 4);
            Failing::of(&calls, &self.attempt(&calls, fuel / 50))
        });
        Failing::of(guess, &run).or_else(|| nearby.find_map(|found| found))
    }

    /// A shortest sequence of calls that fails on an instance built in the same way, as far as search finds.
    pub fn shorten(&mut self, mut failing: Failing, fuel: u64) -> Failing {
        for _ in 0..if failing.calls.len() > 2 { 1500 } else { 0 } {
            let mut calls = self.fresh(failing.calls.len());
            calls.truncate(failing.calls.len().max(2) - 1);
            calls[0] = failing.calls[0].clone();
            if let Some(shorter) =
                Failing::of(&calls, &self.attempt(&calls, fuel)).filter(|found| found.calls.len() < failing.calls.len())
            {
                failing = shorter;
            }
        }
        failing
    }
}
