//! Guesses about stretches of lists, and about sets and dicts that a loop fills.

use super::Round;
use super::scope::{Scope, Term};
use super::text::plus;
use ir::Value;

/// A stretch of a list, from one index up to another.
type Stretch<'a> = (&'a Term, &'a Term);

fn row(term: &Term, index: usize) -> i64 {
    term.values[index].as_i64().unwrap_or(0)
}

struct Guesser<'a> {
    scope: &'a Scope<'a>,
    guesses: Vec<String>,
}

impl Guesser<'_> {
    /// Keeps `write` of the widest stretches on which it holds.
    fn widest(&mut self, ends: &[Term], write: impl Fn(&str, &str) -> String) {
        let rows = 0..self.scope.states.len();
        let size =
            |(low, high): &Stretch| rows.clone().map(|index| (row(high, index) - row(low, index)).max(0)).sum::<i64>();
        let is_inside = |a: Stretch, b: Stretch| {
            rows.clone().all(|index| {
                row(a.1, index) <= row(a.0, index)
                    || row(b.0, index) <= row(a.0, index) && row(a.1, index) <= row(b.1, index)
            })
        };
        let mut stretches: Vec<Stretch> = ends
            .iter()
            .flat_map(|low| ends.iter().map(move |high| (low, high)))
            .filter(|(low, high)| rows.clone().any(|index| row(high, index) > row(low, index) + 1))
            .collect();
        stretches.sort_by_cached_key(|stretch| -size(stretch));
        let mut kept: Vec<Stretch> = Vec::new();
        for stretch in stretches {
            if kept.len() < 3
                && !kept.iter().any(|wider| is_inside(stretch, *wider))
                && self.scope.holds(&write(&stretch.0.text, &stretch.1.text))
            {
                self.guesses.push(write(&stretch.0.text, &stretch.1.text).replace("range(0, ", "range("));
                kept.push(stretch);
            }
        }
    }

    /// The places where a stretch of `list` may start or stop.
    fn ends(&self, list: &Term) -> Vec<Term> {
        let len = format!("len({})", list.text);
        let near = self.scope.indexes().into_iter().flat_map(|index| {
            [index.text.clone(), plus(&index.text, 1), format!("{len} - {}", index.text), plus(&index.text, 2)]
        });
        let mut ends: Vec<Term> = Vec::new();
        for end in ["0".to_owned(), len.clone()].into_iter().chain(near).filter_map(|text| self.scope.term(&text)) {
            if ends.len() < 14
                && end
                    .values
                    .iter()
                    .zip(&list.values)
                    .any(|(end, list)| end.as_i64() <= list.size().map(|size| size as i64))
                && !ends.iter().any(|known| known.equals(&end))
            {
                ends.push(end);
            }
        }
        ends
    }

    /// What elements are compared with: the scalars, and the elements that indexes point at.
    fn pivots(&self, list: &Term) -> Vec<String> {
        let indexes = self.scope.indexes();
        let scalars = self.scope.variables.iter().filter(|variable| {
            variable.is(Value::is_number) && !indexes.iter().any(|index| index.text == variable.text)
        });
        scalars
            .map(|scalar| scalar.text.clone())
            .chain(indexes.iter().map(|index| format!("{}[{}]", list.text, index.text)))
            .take(8)
            .collect()
    }

    fn list(&mut self, list: &Term, round: Round) {
        let (name, ends) = (&list.text, self.ends(list));
        let start = self
            .scope
            .at_entry(list)
            .filter(|start| list.changes && start.values.iter().any(|value| value.size() != Some(0)));
        if let Some(start) = &start {
            self.widest(&ends, |low, high| {
                format!("all({name}[_j] == {}[_j] for _j in range({low}, {high}))", start.text)
            });
        }
        if list.changes
            && self
                .scope
                .lowered
                .task
                .entries
                .iter()
                .flat_map(|entry| &entry.ensures)
                .any(|own| own.clause.text.contains("sorted("))
        {
            self.guesses.extend(start.iter().map(|start| format!("sorted({name}) == sorted({})", start.text)));
        }
        if round == Round::Plain || !list.values.iter().flat_map(Value::parts).all(|item| item.is_number()) {
            return;
        }
        for pivot in
            self.pivots(list).into_iter().filter(|pivot| list.changes || self.scope.source().contains(pivot.as_str()))
        {
            for symbols in [["<", "<="], [">", ">="]] {
                let before = self.guesses.len();
                for symbol in symbols {
                    if self.guesses.len() == before || round == Round::Widest {
                        self.widest(&ends, |low, high| {
                            format!("all({name}[_j] {symbol} {pivot} for _j in range({low}, {high}))")
                        });
                    }
                }
            }
        }
        if !list.changes {
            return;
        }
        self.widest(&ends, |low, high| format!("all({name}[_j] >= 0 for _j in range({low}, {high}))"));
        for symbol in ["<=", ">="] {
            self.widest(&ends, |low, high| {
                format!("all({name}[_j] {symbol} {name}[_j + 1] for _j in range({low}, {}))", plus(high, -1))
            });
            let split = |end: &Term| {
                format!(
                    "all({name}[_i] {symbol} {name}[_j] for _i in range({0}) for _j in range({0}, len({name})))",
                    end.text
                )
            };
            self.guesses.extend(ends.iter().skip(2).filter(|end| start.is_some() && !end.is_constant()).map(split));
        }
        self.moving_hole(list);
        // What is merged so far comes before what is left of each source.
        for (source, index) in self
            .scope
            .variables
            .iter()
            .filter(|source| !source.changes && source.is_sequence())
            .flat_map(|source| self.scope.counters().map(move |index| (&source.text, &index.text)))
        {
            self.guesses
                .push(format!("all({name}[-1] <= {source}[_j] for _j in range({index}, len({source})) if {name})"));
        }
    }

    /// One element is on its way through an ordered stretch, as in an insertion sort.
    fn moving_hole(&mut self, list: &Term) {
        let (name, indexes) = (&list.text, self.scope.indexes());
        for hole in
            indexes.iter().filter(|index| index.changes).flat_map(|index| [index.text.clone(), plus(&index.text, 1)])
        {
            for (end, symbol) in
                indexes.iter().filter(|index| !index.changes).flat_map(|end| [(end, "<="), (end, ">=")])
            {
                self.guesses.push(format!("all({name}[_i] {symbol} {name}[_j] for _j in range({}) for _i in range(_j) if _i != {hole} and _j != {hole})", plus(&end.text, 1)));
            }
            for held in self.scope.variables.iter().filter(|variable| !variable.changes && variable.is_int()) {
                let filled = format!("[{} if _j == {hole} else {name}[_j] for _j in range(len({name}))]", held.text);
                self.guesses.push(format!("sorted({filled}) == sorted(old({name}))"));
                self.guesses.extend(
                    self.scope
                        .variables
                        .iter()
                        .filter(|other| !other.changes && other.is_sequence())
                        .map(|other| format!("sorted({filled}) == sorted({})", other.text)),
                );
            }
        }
    }

    /// A set or a dict that the loop fills, beside the lists that it reads or fills too.
    fn table(&mut self, table: &Term) {
        let name = &table.text;
        let keys = if table.is(|value| matches!(value, Value::Set(_))) { name.clone() } else { format!("set({name})") };
        for list in self.scope.variables.iter().filter(|list| list.is_sequence()) {
            let parts = if list.changes {
                vec![list.text.clone()]
            } else {
                self.scope
                    .indexes()
                    .iter()
                    .filter(|index| index.changes)
                    .map(|index| format!("{}[:{}]", list.text, index.text))
                    .collect()
            };
            for part in parts {
                self.guesses.push(format!("{keys} == set({part})"));
                self.guesses.push(format!("all({name}[_x] == {part}.count(_x) for _x in {name})"));
                self.guesses.push(format!(
                    "all(0 <= {name}[_x] < len({part}) and {}[{name}[_x]] == _x for _x in {name})",
                    list.text
                ));
            }
        }
        self.guesses.extend(["> 0", ">= 0"].map(|test| format!("all(_x {test} for _x in {name}.values())")));
    }
}

pub(super) fn guesses(scope: &Scope, round: Round) -> Vec<String> {
    let mut guesser = Guesser { scope, guesses: Vec::new() };
    for variable in &scope.variables {
        if variable.is(|value| matches!(value, Value::List(_))) && (scope.looped.is_some() || round > Round::Plain) {
            guesser.list(variable, round);
        } else if variable.changes && variable.is(|value| matches!(value, Value::Set(_) | Value::Dict(_))) {
            guesser.table(variable);
        }
    }
    guesser.guesses
}
