//! What can be said at one loop: its variables, and the states that runs had there.

use super::trace::State;
use super::{Guess, Round};
use ir::{Clause, FunctionId, Head, Input, Loop, Machine, Node, Slot, Span, Value};
use python::Lowered;

const FUEL: u64 = 20_000;
/// More guesses of a kind than this slow every query down.
const PLAIN_LIMIT: usize = 90;
const QUANTIFIED_LIMIT: usize = 48;

/// An expression, with its value in each recorded state.
#[derive(Clone)]
pub(super) struct Term {
    pub text: String,
    pub values: Vec<Value>,
    /// Whether the loop changes it.
    pub changes: bool,
}

impl Term {
    pub fn is(&self, test: fn(&Value) -> bool) -> bool {
        self.values.iter().all(test)
    }

    pub fn is_int(&self) -> bool {
        self.is(|value| matches!(value, Value::Int(_)))
    }

    pub fn is_sequence(&self) -> bool {
        self.is(|value| matches!(value, Value::List(_) | Value::Str(_) | Value::Tuple(_)))
    }

    pub fn is_constant(&self) -> bool {
        self.values.iter().all(|value| value.is_same(&self.values[0]))
    }

    pub fn equals(&self, other: &Term) -> bool {
        self.values.iter().zip(&other.values).all(|(a, b)| a.is_same(b))
    }
}

pub(super) struct Scope<'a> {
    pub lowered: &'a Lowered,
    pub function: FunctionId,
    pub site: Span,
    /// Nothing for the calls on an instance.
    pub looped: Option<&'a Loop>,
    pub states: Vec<State>,
    /// The variables and fields that are always bound here.
    pub variables: Vec<Term>,
    /// The name of a `for` loop's position.
    pub position: Option<String>,
    /// The slots whose values differ between some state and its loop's start.
    changing: Vec<Slot>,
    strays: Vec<State>,
}

/// Whether it brings quantifiers or recursive definitions into a query.
pub(super) fn is_heavy(clause: &Clause) -> bool {
    let calls = Node::Expr(&clause.expr).collect(|node| matches!(node, Node::Expr(expr) if matches!(*expr.kind, ir::ExprKind::Call(..) | ir::ExprKind::Method(..) | ir::ExprKind::Slice(..))).then_some(()));
    !calls.is_empty()
        || super::scalars::multiplies(&clause.expr)
        || [" for ", "sorted(", "set(", "sum(", "prod(", "gcd("].iter().any(|mark| clause.text.contains(mark))
        || clause.text.contains(" in ") && !clause.text.contains(" in (")
}

/// What a quantified guess says of each element, without its subscripts.
fn skeleton(text: &str) -> String {
    let mut depth = 0;
    let is_outside = |c: &char| {
        depth += i32::from(*c == '[') - i32::from(*c == ']');
        depth == 0 && !"]() ".contains(*c)
    };
    text.split(" for ").next().unwrap_or(text).chars().filter(is_outside).collect()
}

impl<'a> Scope<'a> {
    pub fn new(lowered: &'a Lowered, function: FunctionId, site: Span, states: Vec<State>) -> Scope<'a> {
        let declared = &lowered.task.program.functions[function];
        let loops = Node::Block(declared.body.as_deref().unwrap_or_default())
            .collect(|node| if let Node::Loop(looped) = node { Some(looped) } else { None });
        let looped = loops.into_iter().find(|looped| looped.span == site);
        let ghost =
            looped.and_then(|looped| if let Head::For { position, .. } = looped.head { Some(position) } else { None });
        let position = ghost.map(|slot| declared.slots[slot].trim_start_matches('@').to_owned());
        let slots = states.first().map_or(0, |state| state.now.len());
        let mut changing: Vec<Slot> = (0..slots)
            .filter(|slot| {
                looped.is_none() || states.iter().any(|state| !state.now[*slot].is_same(&state.entry[*slot]))
            })
            .collect();
        changing.extend(looped.iter().flat_map(|looped| Node::Loop(looped).collect(Node::assigns)));
        let strays = super::strays::of(&states, &changing, ghost);
        let mut scope =
            Scope { strays, lowered, function, site, looped, states, variables: Vec::new(), position, changing };

        let mut names: Vec<String> = scope.position.iter().cloned().collect();
        for (slot, name) in declared
            .slots
            .iter()
            .enumerate()
            .take(slots)
            .filter(|(_, name)| !name.is_empty() && !name.starts_with('@') && &***name != "_")
        {
            match &scope.states[0].now[slot] {
                Value::Object(object) => {
                    names.extend(object.borrow().fields.iter().map(|(field, _)| format!("{name}.{field}")))
                }
                _ if !names.iter().any(|known| **known == **name) => names.push(name.to_string()),
                _ => {}
            }
        }
        // A state that breaks the precondition would make what merely follows from it look like news.
        let required = lowered
            .task
            .entries
            .iter()
            .flat_map(|entry| &entry.requires)
            .filter_map(|own| scope.clause(&own.clause.text));
        let required: Vec<Clause> =
            required.filter(|own| !scope.is_live(own) && scope.refutation(own, |_| true).is_none()).collect();
        let mut machine = Machine::new(&lowered.task.program, FUEL);
        scope.strays = scope
            .strays
            .iter()
            .filter(|stray| {
                required.iter().all(|own| !matches!(scope.value(&mut machine, own, stray), Some(Value::Bool(false))))
            })
            .cloned()
            .collect();
        scope.variables = names.iter().filter_map(|name| scope.term(name)).collect();
        scope
    }

    pub fn source(&self) -> &'a str {
        &self.lowered.task.program.sources[self.site.source as usize].text
    }

    pub fn clause(&self, text: &str) -> Option<Clause> {
        self.lowered.clause(self.function, Some(self.site), text).ok()
    }

    /// The value of `clause` in `state`. A run that tells nothing gives an unbound one.
    fn value(&self, machine: &mut Machine, clause: &Clause, state: &State) -> Option<Value> {
        machine.fuel = FUEL;
        let input = |input| match input {
            Input::Now(slot) => state.now.get(slot),
            Input::Entry(slot) => state.entry.get(slot),
            Input::Old(slot) => state.old.get(slot),
            Input::Result => None,
        };
        match machine.clause(clause, |source| input(source).cloned().unwrap_or_default()) {
            Ok(value) => Some(value),
            Err(ir::Stop::Exhausted) => Some(Value::Unbound),
            Err(_) => None,
        }
    }

    /// `text`, if it has a value in every state.
    pub fn term(&self, text: &str) -> Option<Term> {
        let (clause, mut machine) =
            (self.clause(text).filter(|_| !self.states.is_empty())?, Machine::new(&self.lowered.task.program, FUEL));
        let values: Vec<Value> =
            self.states.iter().map(|state| self.value(&mut machine, &clause, state)).collect::<Option<_>>()?;
        let differs = |index: usize| self.states[index].iteration > 0 && !values[index].is_same(&values[index - 1]);
        let is_assigned = matches!(clause.inputs[..], [Some(Input::Now(slot))] if self.changing.contains(&slot) && !text.contains(['.', '(']));
        Some(Term {
            text: text.into(),
            changes: is_assigned || self.looped.is_none() || (1..values.len()).any(differs),
            values,
        })
    }

    /// The first state in which `clause` is not true, among those that `applies` accepts.
    fn refutation(&self, clause: &Clause, applies: impl Fn(usize) -> bool) -> Option<usize> {
        let (mut machine, mut slow) = (Machine::new(&self.lowered.task.program, FUEL), 0);
        (0..self.states.len()).filter(|index| applies(*index)).find(|index| {
            match (slow < 4).then(|| self.value(&mut machine, clause, &self.states[*index])) {
                Some(Some(Value::Unbound)) => {
                    slow += 1;
                    false
                }
                Some(value) => !value.is_some_and(|value| machine.truth(&value) == Ok(true)),
                None => false,
            }
        })
    }

    pub fn holds(&self, text: &str) -> bool {
        self.clause(text).is_some_and(|clause| self.refutation(&clause, |_| true).is_none())
    }

    /// Whether `clause` is about something that changes.
    pub fn is_live(&self, clause: &Clause) -> bool {
        self.states.is_empty() || self.changing.iter().any(|slot| clause.reads(Input::Now(*slot)))
    }

    /// `text` or, if it fails only before the first iteration or while a flag or a variable is unset, with that excepted.
    pub fn guarded(&self, text: String) -> String {
        let Some((clause, failing)) = self
            .clause(&text)
            .and_then(|clause| self.refutation(&clause, |row| row < 24).map(|failing| (clause, failing)))
        else {
            return text;
        };
        for variable in self.variables.iter().filter(|variable| variable.changes) {
            let (name, odd) = (&variable.text, &variable.values[failing]);
            let is_first = self.position.as_ref() == Some(name) && self.states[failing].iteration == 0;
            let exception = match odd {
                Value::None => format!("{name} is None"),
                Value::Bool(flag) => format!("{}{name}", if *flag { "" } else { "not " }),
                Value::Int(int) if is_first || odd.as_i64() == Some(-1) => format!("{name} == {int}"),
                Value::Float(float) if float.is_infinite() => format!("math.isinf({name})"),
                _ => continue,
            };
            let applies = |index: usize| !variable.values[index].is_same(odd);
            if (0..self.states.len()).filter(|index| applies(*index)).count() >= 8
                && self.refutation(&clause, applies).is_none()
            {
                return format!(
                    "{exception} or {}",
                    if text.contains(" if ") { super::text::atom(&text) } else { text }
                );
            }
        }
        text
    }

    /// The guesses that hold in every state, but for those that add nothing to the bounds or to an earlier one.
    pub fn filter(
        &self,
        guesses: impl Iterator<Item = Guess>,
        round: Round,
        failed: &[String],
    ) -> Vec<(Guess, Clause)> {
        let mut machine = Machine::new(&self.lowered.task.program, FUEL);
        let mut holds = |clause: &Clause, state: &State| {
            self.value(&mut machine, clause, state).is_some_and(|value| !matches!(value, Value::Bool(false)))
        };
        let mut seen = rustc_hash::FxHashSet::default();
        // Most wrong guesses fail on a few states; the rest are told from repeats before they meet all.
        let sample = |guess: Guess| {
            self.clause(&guess.text)
                .filter(|clause| {
                    self.is_live(clause)
                        && self.refutation(clause, |row| guess.family.is_some() || row % 7 == 3).is_none()
                })
                .map(|clause| (guess, clause))
        };
        let passing = guesses.filter(|guess| seen.insert(guess.text.clone())).filter_map(sample);
        let (mut kept, others): (Vec<_>, Vec<_>) = passing.partition(|(guess, _)| guess.family.is_some());
        kept.truncate(PLAIN_LIMIT);
        let strays: Vec<&State> =
            self.strays.iter().filter(|stray| kept.iter().all(|(_, bound)| holds(bound, stray))).collect();
        let (mut signatures, mut room) = (Vec::new(), [PLAIN_LIMIT, QUANTIFIED_LIMIT]);
        for (guess, clause) in others {
            let room = &mut room[usize::from(is_heavy(&clause))];
            let signature: Vec<bool> = strays.iter().filter(|_| *room > 0).map(|stray| holds(&clause, stray)).collect();
            // Of two ways to say one thing, the second may be the one that can be proved.
            let earlier = signatures.iter().zip(&kept[kept.len() - signatures.len()..]);
            let repeats = earlier
                .filter(|(known, (_, other))| {
                    **known == signature && clause.inputs.iter().flatten().all(|input| other.reads(*input))
                })
                .count();
            let is_new = guess.is_fitted || repeats <= usize::from(round == Round::Widest);
            if *room > 0
                && (strays.len() < 8 || signature.contains(&false) && is_new)
                && self.refutation(&clause, |_| true).is_none()
            {
                *room -= 1;
                signatures.push(signature);
                kept.push((guess, clause));
            }
        }
        // A claim about a stretch makes one about a part of it needless, unless it has failed before.
        let first = kept.len() - signatures.len();
        let is_strong = |index: usize| {
            let text = &kept[first + index].0.text;
            (text.starts_with("all(") || text.starts_with("not any(") || text.contains(" not in "))
                && !failed.contains(text)
        };
        let claim = |index: usize| skeleton(&kept[first + index].0.text);
        let implies = |a: usize, b: usize| {
            claim(a) == claim(b)
                && signatures[a] != signatures[b]
                && signatures[a].iter().zip(&signatures[b]).all(|(a, b)| !a || *b)
        };
        let is_needed: Vec<bool> = (0..signatures.len())
            .map(|own| {
                round == Round::Widest || !(0..signatures.len()).any(|other| is_strong(other) && implies(other, own))
            })
            .collect();
        let mut is_needed = std::iter::repeat_n(true, first).chain(is_needed);
        kept.retain(|_| is_needed.next() == Some(true));
        kept
    }

    /// The integers that the loop changes, its position first.
    pub fn counters(&self) -> impl Iterator<Item = &Term> {
        self.variables.iter().filter(|variable| variable.changes && variable.is_int())
    }

    /// The counters that stay within some sequence, give or take one.
    pub fn indexes(&self) -> Vec<&Term> {
        let fits = |index: &Term, sequence: &Term| {
            index.values.iter().zip(&sequence.values).all(|(index, items)| {
                index.as_i64().zip(items.size()).is_some_and(|(index, size)| (-1..=size as i64 + 1).contains(&index))
            })
        };
        self.variables
            .iter()
            .filter(|index| {
                index.is_int()
                    && !index.is_constant()
                    && !self.variables.iter().any(|list| {
                        index
                            .values
                            .iter()
                            .zip(&list.values)
                            .all(|(index, list)| index.as_i64() == list.size().map(|size| size as i64))
                            && !index.changes
                    })
                    && self.variables.iter().any(|sequence| sequence.is_sequence() && fits(index, sequence))
            })
            .collect()
    }

    /// The plainest way to write what `variable` was when the loop began.
    pub fn at_entry(&self, variable: &Term) -> Option<Term> {
        let entry = self.term(&format!("entry({})", variable.text))?;
        let constant = entry
            .is_constant()
            .then(|| Term { text: entry.values[0].repr(&self.lowered.task.program), ..entry.clone() });
        let near_length = |list: &Term| {
            [0, -1]
                .into_iter()
                .filter_map(|offset| self.term(&super::text::plus(&format!("len({})", list.text), offset)))
                .find(|length| !length.changes && length.equals(&entry))
        };
        let old = || self.term(&format!("old({})", variable.text));
        let same = self.variables.iter().find(|other| !other.changes && other.equals(&entry)).cloned();
        constant
            .or(same)
            .or_else(|| old().filter(|old| old.equals(&entry)))
            .or_else(|| self.variables.iter().filter(|_| entry.is_int()).find_map(near_length))
            .or(Some(entry))
    }
}
