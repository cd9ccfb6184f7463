//! Edits between statements: a guard, a missing update, another order.

use super::{Priced, Proposer, price};
use crate::repair::edit::EditKind;
use crate::repair::formula::{Formula, Op};
use crate::repair::outline::Site;
use ruff_python_ast::{CmpOp, Operator, Stmt};
use ruff_text_size::Ranged;

/// How many statements one new `if` may hold, unless it holds the rest of its block.
const WRAP_LIMIT: usize = 3;

fn assignment(target: &Formula, value: &Formula) -> String {
    match (&value.op, &value.args[..]) {
        (Op::Binary(op), [left, right]) if left == target => format!("{target} {}= {right}", op.as_str()),
        _ => format!("{target} = {value}"),
    }
}

impl Proposer<'_> {
    /// Ways to leave early: as the function does elsewhere, or with a value that the contract names.
    fn exits(&self, raises: &[&str]) -> Vec<(String, u32)> {
        let returns = self.peers.iter().filter_map(|peer| peer.stmt.as_return_stmt());
        let values: Vec<Formula> = returns.filter_map(|own| Some(self.outline.formula(own.value.as_ref()?))).collect();
        let annotation = self.site.function.returns.as_ref().map_or("", |own| self.outline.text(&**own));
        let mut exits: Vec<(String, u32)> = Vec::new();
        if annotation == "bool" || annotation.is_empty() && values.iter().any(Formula::is_condition) {
            exits.extend([("return False".into(), 0), ("return True".into(), 6)]);
        } else if values.is_empty() {
            exits.push(("return".into(), 4));
        } else {
            let asked =
                self.hints.demands.iter().filter(|own| own.target == Formula::returned() && own.op == CmpOp::Eq);
            let named = asked.map(|demand| &demand.value).chain(&values).filter(|value| value.size() <= 5);
            exits.extend(named.take(8).map(|value| (format!("return {value}"), 6 + price(value))));
            let plain = match annotation.split('[').next() {
                _ if annotation.contains("None") || annotation.contains("Optional") => "None",
                Some("float") => "0.0",
                Some("str") => "\"\"",
                Some("list" | "List") => "[]",
                _ => "0",
            };
            exits.push((format!("return {plain}"), 10));
        }
        exits.extend(raises.iter().map(|name| (format!("raise {name}"), 9)));
        exits.extend(["continue", "break"].iter().filter(|_| self.site.is_in_loop).map(|word| (word.to_string(), 8)));
        exits
    }

    /// Whether a statement holds one that `is_meant` picks, or is one.
    fn holds(&self, stmt: &Stmt, is_meant: fn(&Stmt) -> bool) -> bool {
        self.peers.iter().any(|peer| is_meant(peer.stmt) && stmt.range().contains_range(peer.stmt.range()))
    }

    pub(super) fn add_guards(&mut self, conditions: &[Priced], raises: &[&str]) {
        let (site, unit, heading) = (self.site, self.outline.unit(self.site), self.heading());
        let (exits, rest) = (self.exits(raises), &site.block[site.index..]);
        // An assertion is not to be dodged, and the last `return` has to stay within reach.
        let is_last = |stmt: &Stmt| site.parent.is_none() && stmt.is_return_stmt();
        let room = rest.iter().take_while(|stmt| !self.holds(stmt, Stmt::is_assert_stmt) && !is_last(stmt)).count();
        // At the top of a branch, the branch's own test is the better place.
        let base = if site.index == 0 && site.parent.is_some_and(Stmt::is_if_stmt) { 28 } else { 25 };
        for (condition, cost) in conditions.iter().filter(|_| !site.stmt.is_assert_stmt()) {
            let denial = condition.negated();
            for (exit, extra) in &exits {
                let splices = self.outline.insert_before(site, &format!("if {denial}:\n{unit}{exit}"));
                let description = format!("add `if {denial}: {exit}` before {heading}");
                self.push(EditKind::Guard, base + cost + extra, description, splices);
            }
            for count in (1..=room).filter(|count| *count <= WRAP_LIMIT || *count + 1 >= rest.len()) {
                let Some(splices) = self.outline.wrap(site, count, &format!("if {condition}:")) else { break };
                let more = ["", " and the next statement", " and the statements after it"][(count - 1).min(2)];
                let description = format!("run {heading}{more} only if `{condition}`");
                self.push(EditKind::Guard, base + 4 + cost + count as u32, description, splices);
            }
        }
    }

    /// Assignments that may be missing, each with its cost.
    fn updates(&self, operands: &[Formula]) -> Vec<(String, u32)> {
        let (mut updates, is_in_loop) = (Vec::new(), self.site.is_in_loop);
        let locals = self.params.iter().chain(&self.written).filter(|own| own.is_local());
        for demand in self.hints.demands.iter().filter(|demand| demand.op == CmpOp::Eq && demand.target.is_field()) {
            // To overwrite what the code has stored is a last resort.
            let weight = if self.written.contains(&demand.target) { 4 } else { 1 };
            let value = self.local(&demand.value);
            if self.is_alike(&demand.target, &value) {
                updates.push((assignment(&demand.target, &value), 25 + weight * price(&value).max(1)));
            }
        }
        for target in operands.iter().filter(|own| own.name().is_some()) {
            let is_written = self.written.contains(target);
            let may_count =
                if target.is_field() { is_written || !self.hints.constants.contains(target) } else { is_in_loop };
            if may_count && self.is_alike(target, &Formula::int(1)) {
                let cost = if self.params.contains(target) { 40 } else { 36 };
                let step = |op| (assignment(target, &target.clone().binary(op, Formula::int(1))), cost);
                updates.extend([Operator::Add, Operator::Sub].map(step));
                updates.push((assignment(target, &Formula::int(0)), 38));
            }
            let others = locals.clone().filter(|other| may_count && *other != target && self.is_alike(target, other));
            for other in others.take(6).filter(|_| is_in_loop == is_written) {
                updates.extend([(assignment(target, other), 39), (format!("{target} += {other}"), 42)]);
            }
        }
        updates
    }

    pub(super) fn add_updates(&mut self, operands: &[Formula]) {
        let (site, heading) = (self.site, self.heading());
        let jumps = matches!(site.stmt, Stmt::Return(_) | Stmt::Raise(_) | Stmt::Break(_) | Stmt::Continue(_));
        let ends_block = site.index + 1 == site.block.len() && !jumps;
        for (update, cost) in self.updates(operands) {
            if site.stmt.is_pass_stmt() {
                let splice = (site.stmt.range(), update);
                self.edits.push(self.outline.rewrite(site, EditKind::Update, cost - 10, site.stmt.range(), splice));
                continue;
            }
            let splices = self.outline.insert_before(site, &update);
            self.push(EditKind::Update, cost, format!("add `{update}` before {heading}"), splices);
            if ends_block {
                let splices = self.outline.insert_after(site, &update);
                self.push(EditKind::Update, cost, format!("add `{update}` after {heading}"), splices);
            }
        }
        for (exit, cost) in self.exits(&[]).into_iter().filter(|_| ends_block && site.parent.is_none()) {
            let splices = self.outline.insert_after(site, &exit);
            self.push(EditKind::Update, 24 + cost, format!("add `{exit}` at the end"), splices);
        }
    }

    /// Moves a one-line statement past a neighbour, or into or out of a block; or drops a whole `if`.
    pub(super) fn reorder(&mut self) {
        let (site, heading, text) = (self.site, self.heading(), self.outline.text(self.site.stmt));
        let checks = self.holds(site.stmt, |stmt| stmt.is_assert_stmt() || stmt.is_raise_stmt());
        if site.stmt.is_if_stmt() && !checks && !text.contains('#') {
            self.push(
                EditKind::Removal,
                40,
                format!("remove {heading} and its branches"),
                vec![self.outline.remove(site)],
            );
        }
        if text.contains('\n') || checks || site.block.len() == 1 {
            return;
        }
        let peers = self.peers.clone();
        let find =
            |stmt: Option<&Stmt>| peers.iter().copied().find(|peer| Some(peer.stmt.range()) == stmt.map(Ranged::range));
        let (above, below) = (find(site.block[..site.index].last()), find(site.block.get(site.index + 1)));
        let ends = |peer: &&Site| above.is_some_and(|above| peer.parent.map(Ranged::range) == Some(above.stmt.range()));
        let moves = [
            (below, "below the next statement"),
            (find(site.parent).filter(|_| below.is_none()), "out of its block"),
            (peers.iter().copied().rfind(ends), "into the block above it"),
        ];
        let moves =
            moves.into_iter().filter_map(|(anchor, place)| Some((self.outline.insert_after(anchor?, text), place)));
        let up = above.map(|anchor| (self.outline.insert_before(anchor, text), "above the statement before it"));
        for (mut splices, place) in moves.chain(up).collect::<Vec<_>>() {
            splices.push(self.outline.remove(site));
            self.push(EditKind::Move, 24, format!("move {heading} {place}"), splices);
        }
    }
}
