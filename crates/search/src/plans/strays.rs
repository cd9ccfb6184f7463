//! States that are nearly like the recorded ones, but that no run reached.
//! A guess that none of them breaks says nothing, and two that the same ones break say the same.

use super::trace::{Slots, State};
use fastrand::Rng;
use ir::{Slot, Value};
use std::rc::Rc;

const COUNT: usize = 240;

/// `value`, a little off. `other` is what the same variable held elsewhere.
fn nudged(value: &Value, other: &Value, may_resize: bool, rng: &mut Rng) -> Value {
    let mut parts = match value {
        Value::Str(text) => text.iter().map(|c| Value::Str([*c].into())).collect(),
        _ => value.parts(),
    };
    match value {
        Value::Bool(flag) => return Value::Bool(!flag),
        Value::Int(int) if rng.u8(..5) > 0 => return Value::Int(int + [1, -1, 1, -1, 2, -2, 40, -40][rng.usize(..8)]),
        Value::Float(float) if rng.bool() => {
            return Value::Float([float + 1.0, float - 1.0, -float - 0.5, float * 1e9, f64::INFINITY][rng.usize(..5)]);
        }
        Value::Str(text) if text.len() == 1 => return Value::text(["a", "b", "("][rng.usize(..3)]),
        _ if parts.is_empty() => return if may_resize { other.clone() } else { value.clone() },
        _ => {}
    }
    let (at, near) = (rng.usize(..parts.len()), rng.usize(..parts.len()));
    match (value, rng.u8(..if may_resize { 8 } else { 6 })) {
        (Value::Object(_) | Value::Tuple(_), _) => {
            parts[at] = nudged(&parts[at], other.parts().get(at).unwrap_or(&parts[at]), may_resize, rng)
        }
        (Value::Dict(_), 6..) => parts.truncate(parts.len() - 2),
        (Value::List(_) | Value::Str(_), 0) => parts.swap(at, near),
        (Value::List(_) | Value::Str(_), 1 | 2) => parts[at] = parts[near].clone(),
        (_, 6) => drop(parts.pop()),
        (_, 7) => parts.push(nudged(&parts[at], &parts[near], true, rng)),
        _ => parts[at] = nudged(&parts[at], &parts[near], true, rng),
    }
    match value {
        Value::Str(_) => Value::text(&parts.iter().filter_map(Value::as_string).collect::<String>()),
        _ => value.with_parts(parts),
    }
}

/// Each has one of `changing` off, or an element of a sequence that stays fixed, or `position` a step away.
pub(super) fn of(states: &[State], changing: &[Slot], position: Option<Slot>) -> Vec<State> {
    let mut rng = Rng::with_seed(1);
    let is_set = |slot: &Slot| states.iter().all(|state| !matches!(state.now[*slot], Value::Unbound));
    let is_movable =
        |slot: &Slot| changing.contains(slot) || matches!(states[0].now[*slot], Value::List(_) | Value::Str(_));
    let slots: Vec<Slot> =
        (0..states.first().map_or(0, |state| state.now.len())).filter(is_set).filter(is_movable).collect();
    let gap = |pair: &[State]| {
        Some(pair[1].now[position?].as_i64()? - pair[0].now[position?].as_i64()?).filter(|_| pair[1].iteration == 1)
    };
    let step = states.windows(2).find_map(gap).unwrap_or(1);
    let stray = |turn: usize| {
        let (row, slot) = (rng.usize(..states.len()), slots[turn % slots.len()]);
        let (state, is_fixed) = (&states[row], !changing.contains(&slot));
        let earlier = states.get(row.wrapping_sub(1)).filter(|_| state.iteration > 0).map(|earlier| &earlier.now[slot]);
        let value = match earlier {
            _ if position != Some(slot) => {
                nudged(&state.now[slot], &states[rng.usize(..states.len())].now[slot], !is_fixed, &mut rng)
            }
            Some(earlier) if state.is_last || rng.u8(..3) == 0 => earlier.clone(),
            // A step on, even where the run left the loop early.
            _ => Value::Int(state.now[slot].as_int().filter(|_| !state.is_last)? + step),
        };
        let with = |slots: &Slots, applies: bool| {
            Rc::new(
                slots
                    .iter()
                    .enumerate()
                    .map(|(own, old)| {
                        if applies && own == slot && old.is_same(&state.now[slot]) { &value } else { old }.clone()
                    })
                    .collect(),
            )
        };
        Some(State {
            now: with(&state.now, true),
            entry: with(&state.entry, is_fixed),
            old: with(&state.old, is_fixed),
            ..state.clone()
        })
    };
    (0..if slots.is_empty() { 0 } else { COUNT }).filter_map(stray).collect()
}
