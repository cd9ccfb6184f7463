//! Background work whose newest result is the only one shown.

use crate::host::{Outcome, Run};
use leptos::prelude::*;
use leptos::task::spawn_local;
use std::time::Duration;

/// How long typing must pause before a check starts.
const DEBOUNCE: Duration = Duration::from_millis(150);

/// One run at a time. Starting another, or leaving the view, retires the last.
#[derive(Clone, Copy)]
pub struct Runner {
    run: StoredValue<Option<Run>, LocalStorage>,
    pub is_busy: RwSignal<bool>,
    pub error: RwSignal<Option<String>>,
}

impl Runner {
    pub fn new() -> Runner {
        let runner =
            Runner { run: StoredValue::new_local(None), is_busy: RwSignal::new(false), error: RwSignal::new(None) };
        on_cleanup(move || runner.retire());
        runner
    }

    fn retire(self) {
        self.run.try_update_value(|run| run.take().map(|run| run.retire()));
    }

    pub fn reset(self) {
        self.retire();
        self.is_busy.set(false);
        self.error.set(None);
    }

    /// Aborts the run, which still reports what it has.
    pub fn stop(self) {
        self.run.with_value(|run| run.as_ref().map(Run::stop));
    }

    /// `work` shows its results through `publish`.
    pub fn start(self, work: impl AsyncFnOnce(&Run) -> Outcome<()> + 'static) {
        self.reset();
        let run = Run::new();
        self.run.set_value(Some(run.clone()));
        self.is_busy.set(true);
        spawn_local(async move {
            let outcome = work(&run).await;
            run.finish();
            if run.is_wanted() {
                self.run.set_value(None);
                self.error.set(outcome.err());
                self.is_busy.set(false);
            }
        });
    }
}

/// Shows `value`, or ends the run if it has gone stale.
pub fn publish<T: Send + Sync + 'static>(run: &Run, signal: RwSignal<Option<T>>, value: T) -> Outcome<()> {
    if !run.is_wanted() {
        return Err("stale".into());
    }
    signal.set(Some(value));
    Ok(())
}

/// Calls `check` at once, and again when the signals that `edited` reads have been still for a moment.
pub fn on_pause(edited: impl Fn() + 'static, check: impl Fn() + Copy + 'static) {
    let timer = StoredValue::new(None::<TimeoutHandle>);
    let cancel = move || timer.try_get_value().flatten().into_iter().for_each(|timer| timer.clear());
    on_cleanup(cancel);
    Effect::new(move |earlier: Option<()>| {
        edited();
        cancel();
        match earlier {
            None => untrack(check),
            Some(()) => timer.set_value(set_timeout_with_handle(check, DEBOUNCE).ok()),
        }
    });
}
