//! Edits that bring something new into a statement, drawn from the contract and from the rest of the function.

use super::edit::{Edit, EditKind, Splice};
use super::formula::{Formula, Op};
use super::hints::{Hints, push_new};
use super::mutate::mutations;
use super::outline::{Outline, Place, Site};
use ruff_python_ast::{CmpOp, Expr, Operator, Stmt};
use ruff_text_size::{Ranged, TextRange};

/// How many statements one new `if` may hold, unless it holds the rest of its block.
const WRAP_LIMIT: usize = 3;
/// How many operands and conditions are tried in one place.
const CHOICE_LIMIT: usize = 32;

/// A formula, and what using it adds to an edit's cost.
type Priced = (Formula, u32);

struct Proposer<'a> {
    outline: &'a Outline<'a>,
    hints: &'a Hints,
    site: &'a Site<'a>,
    /// The statements of the same function.
    peers: Vec<&'a Site<'a>>,
    /// The function's parameters, and the locals and fields that it assigns.
    params: Vec<Formula>,
    written: Vec<Formula>,
    /// Locals that are assigned once and above the site, with their values.
    aliases: Vec<(Formula, Formula)>,
    edits: Vec<Edit>,
}

/// Every edit to try at `site`. `raises` names the exceptions that the contract allows.
pub(super) fn edits(outline: &Outline, hints: &Hints, raises: &[&str], site: &Site) -> Vec<Edit> {
    let peers: Vec<&Site> = outline.sites.iter().filter(|own| own.function.range() == site.function.range()).collect();
    let effects: Vec<_> =
        peers.iter().flat_map(|peer| outline.effects(peer).into_iter().map(|effect| (peer.stmt, effect))).collect();
    let written: Vec<Formula> =
        effects.iter().filter_map(|(_, (target, _))| target.root().map(Formula::variable)).collect();
    let aliases = effects.into_iter().filter_map(|(stmt, (target, value))| {
        let is_local = target.name().is_some_and(|name| !name.contains(['.', '<']));
        let is_fixed = written.iter().filter(|own| **own == target).count() == 1 && stmt.end() <= site.stmt.start();
        Some((target, value.filter(|value| is_local && is_fixed && value.size() > 2)?))
    });
    let params = site.function.parameters.iter().filter(|param| param.name() != "self");
    let mut proposer = Proposer {
        outline,
        hints,
        site,
        peers,
        params: params.map(|param| Formula::variable(param.name())).collect(),
        aliases: aliases.collect(),
        written,
        edits: mutations(outline, site),
    };
    let (conditions, operands) = (proposer.conditions(), proposer.operands());
    for place in &site.places {
        proposer.change_operand(place, &operands);
        proposer.change_test(place, &conditions);
    }
    proposer.change_value(&conditions);
    proposer.add_guards(&conditions, raises);
    proposer.add_updates(&operands);
    proposer.reorder();
    proposer.edits
}

fn price(formula: &Formula) -> u32 {
    formula.size() / 2
}

impl Proposer<'_> {
    /// In the words of the code, if it has a name for some part.
    fn local(&self, formula: &Formula) -> Formula {
        self.aliases.iter().fold(formula.clone(), |formula, (name, value)| formula.with(value, name))
    }

    fn replace(&mut self, place: &Place, kind: EditKind, cost: u32, new: &Formula) {
        self.edits.push(self.outline.replace(self.site, place, kind, cost, &new.to_string(), new.precedence()));
    }

    fn push(&mut self, kind: EditKind, cost: u32, description: String, splices: Vec<Splice>) {
        self.edits.push(self.outline.edit(self.site, kind, cost, description, splices));
    }

    /// Describes the site by its first line.
    fn heading(&self) -> String {
        format!("`{}`", self.outline.text(self.site.stmt).lines().next().unwrap_or("").trim_end())
    }

    /// What may have to be true for the site to run: weakest preconditions first, then the contract's own tests.
    fn conditions(&self) -> Vec<Priced> {
        let mut guards = self.outline.safeguards(self.site);
        let rest = TextRange::new(self.site.stmt.start(), self.site.block[self.site.block.len() - 1].end());
        let ahead: Vec<&&Site> = self.peers.iter().filter(|peer| rest.contains(peer.stmt.start())).take(8).collect();
        for goal in self.hints.clauses.iter().flatten().flat_map(Formula::conjuncts) {
            for count in 1..=ahead.len() {
                let before = |goal: Formula, site: &&&Site| self.outline.before(site, &goal);
                let path = ahead[..count - 1].iter().filter(|peer| peer.block.as_ptr() == self.site.block.as_ptr());
                let last = before(goal.clone(), &ahead[count - 1]).filter(|own| *own != goal);
                guards.extend(last.and_then(|last| path.rev().try_fold(last, before)).map(|own| own.present()));
            }
        }
        let mut priced: Vec<Priced> = Vec::new();
        let given = self.hints.conditions.iter().flat_map(|own| [(own.clone(), 3), (own.negated(), 3)]);
        let flags = self.params.iter().flat_map(|param| [(param.clone(), 8), (param.negated(), 8)]);
        for (condition, cost) in guards.into_iter().map(|guard| (guard, 0)).chain(given).chain(flags) {
            let condition = self.local(&condition).simplified(self.hints.integers);
            let is_usable = !condition.variables().is_empty() && !condition.mentions(&Formula::returned());
            if is_usable && priced.iter().all(|(own, _)| *own != condition) {
                priced.push((condition.clone(), cost + price(&condition)));
            }
        }
        priced.sort_by_key(|(_, cost)| *cost);
        priced.truncate(CHOICE_LIMIT);
        priced
    }

    fn operands(&self) -> Vec<Formula> {
        let used = self.peers.iter().flat_map(|peer| &peer.places).filter(|place| is_leaf(place));
        let used: Vec<Formula> = used.map(|place| self.outline.formula(place.expr)).collect();
        let mut operands = Vec::new();
        for operand in self.params.iter().chain(&self.written).chain(&self.hints.leaves).chain(&used) {
            if *operand != Formula::returned() && operands.len() < CHOICE_LIMIT {
                push_new(&mut operands, operand.clone());
            }
        }
        operands
    }

    fn change_operand(&mut self, place: &Place, operands: &[Formula]) {
        let own = self.outline.formula(place.expr);
        for other in operands.iter().filter(|other| is_leaf(place) && **other != own) {
            let kind = if other.name().is_some() { EditKind::Operand } else { EditKind::Constant };
            let is_alike = other.name().is_some() == own.name().is_some();
            self.replace(place, kind, if is_alike { 18 } else { 21 }, other);
        }
        let is_number = match own.op {
            Op::Variable(_) => is_leaf(place),
            Op::Binary(_) | Op::Call(_) => place.parent.is_some() || !self.site.stmt.is_expr_stmt(),
            _ => place.expr.is_subscript_expr(),
        };
        if is_number && !place.is_test {
            for op in [Operator::Add, Operator::Sub] {
                self.replace(place, EditKind::Operand, 23, &own.clone().binary(op, Formula::int(1)));
            }
            self.replace(place, EditKind::Operator, 27, &Formula::new(Op::Negative, [own.clone()]));
            self.replace(place, EditKind::Operand, 33, &Formula::call("abs", [own.clone()]));
        }
        if own.name().is_some() && place.parent.is_none_or(Expr::is_bool_op_expr) && !place.is_test {
            self.replace(place, EditKind::Condition, 20, &own.negated());
        }
    }

    fn change_test(&mut self, place: &Place, conditions: &[Priced]) {
        let own = self.outline.formula(place.expr);
        for (condition, cost) in conditions.iter().filter(|(condition, _)| place.is_test && *condition != own) {
            self.replace(place, EditKind::Condition, 28 + cost, condition);
            for (op, is_first) in [(Op::And, false), (Op::Or, false), (Op::And, true), (Op::Or, true)] {
                // Order matters only where the new part keeps the old one from raising.
                if !is_first || self.site.places.iter().any(|place| place.expr.is_subscript_expr()) {
                    let mut parts = [own.clone(), condition.clone()];
                    parts.rotate_left(usize::from(is_first));
                    self.replace(place, EditKind::Condition, 30 + cost, &Formula::new(op, parts));
                }
            }
        }
    }

    /// Gives an assignment or a `return` the value that the contract asks for, or keeps it within a bound.
    fn change_value(&mut self, conditions: &[Priced]) {
        let [(target, Some(own))] = &self.outline.effects(self.site)[..] else { return };
        let head = match self.site.stmt {
            Stmt::Return(_) => "return ".into(),
            Stmt::Assign(_) | Stmt::AugAssign(_) => format!("{target} = "),
            _ => return,
        };
        let mut values: Vec<(EditKind, u32, Formula)> = Vec::new();
        let (mut floors, mut ceilings) = (Vec::new(), Vec::new());
        // A local may be on its way to any field.
        let is_local = target.name().is_some_and(|name| !name.contains(['.', '<']));
        for demand in self.hints.demands.iter().filter(|demand| is_local || demand.target == *target) {
            let value = self.local(&demand.value);
            let step = |op| value.clone().binary(op, Formula::int(1));
            match demand.op {
                CmpOp::Eq => values.push((EditKind::Operand, 24 + 2 * price(&value), value)),
                CmpOp::GtE => floors.push(value),
                CmpOp::LtE => ceilings.push(value),
                CmpOp::Gt => floors.push(step(Operator::Add)),
                CmpOp::Lt => ceilings.push(step(Operator::Sub)),
                _ => {}
            }
        }
        let clamp = |name, inner: &Formula, bound: &Formula| Formula::call(name, [inner.clone(), bound.clone()]);
        for floor in &floors {
            values.push((EditKind::Clamp, 29 + price(floor), clamp("max", own, floor)));
            let both = |ceiling| (EditKind::Clamp, 36, clamp("max", &clamp("min", own, ceiling), floor));
            values.extend(ceilings.iter().map(both));
        }
        values
            .extend(ceilings.iter().map(|ceiling| (EditKind::Clamp, 29 + price(ceiling), clamp("min", own, ceiling))));
        if self.site.stmt.is_assign_stmt() {
            values.extend(["max", "min"].map(|name| (EditKind::Clamp, 33, clamp(name, target, own))));
        }
        if own.is_condition() {
            values
                .extend(conditions.iter().map(|(condition, cost)| (EditKind::Condition, 32 + cost, condition.clone())));
        }
        let range = self.site.stmt.range();
        for (kind, cost, value) in values.into_iter().filter(|_| !self.outline.text(range).contains('#')) {
            self.edits.push(self.outline.rewrite(self.site, kind, cost, range, (range, format!("{head}{value}"))));
        }
    }

    /// Ways to leave early: as the function does elsewhere, or with a value that the contract names.
    fn exits(&self, raises: &[&str]) -> Vec<(String, u32)> {
        let returns = self.peers.iter().filter_map(|peer| peer.stmt.as_return_stmt());
        let values: Vec<Formula> = returns.filter_map(|own| Some(self.outline.formula(own.value.as_ref()?))).collect();
        let annotation = self.site.function.returns.as_ref().map_or("", |own| self.outline.text(&**own));
        let mut exits: Vec<(String, u32)> = Vec::new();
        if annotation == "bool" || values.iter().any(Formula::is_condition) {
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

    fn add_guards(&mut self, conditions: &[Priced], raises: &[&str]) {
        let (site, unit, exits, heading) =
            (self.site, self.outline.unit(self.site), self.exits(raises), self.heading());
        let left = site.block.len() - site.index;
        for (condition, cost) in conditions {
            let denial = condition.negated();
            for (exit, extra) in &exits {
                let splices = self.outline.insert_before(site, &format!("if {denial}:\n{unit}{exit}"));
                self.push(
                    EditKind::Guard,
                    26 + cost + extra,
                    format!("add `if {denial}: {exit}` before {heading}"),
                    splices,
                );
            }
            for count in (1..=left).filter(|count| *count <= WRAP_LIMIT || *count + 1 >= left) {
                let runs_off =
                    count == left && site.parent.is_none() && site.block[site.block.len() - 1].is_return_stmt();
                let Some(splices) = self.outline.wrap(site, count, &format!("if {condition}:")) else { break };
                let more = ["", " and the next statement", " and the statements after it"][(count - 1).min(2)];
                if !runs_off && !site.stmt.is_assert_stmt() {
                    let description = format!("run {heading}{more} only if `{condition}`");
                    self.push(EditKind::Guard, 30 + cost + count as u32, description, splices);
                }
            }
        }
    }

    /// Assignments that may be missing, each with its cost.
    fn updates(&self, operands: &[Formula]) -> Vec<(String, u32)> {
        let mut updates = Vec::new();
        let assign = |target: &Formula, value: &Formula| match (&value.op, &value.args[..]) {
            (Op::Binary(op), [left, right]) if left == target => format!("{target} {}= {right}", op.as_str()),
            _ => format!("{target} = {value}"),
        };
        let is_field = |own: &Formula| own.name().is_some_and(|name| name.starts_with("self."));
        for demand in self.hints.demands.iter().filter(|demand| demand.op == CmpOp::Eq && is_field(&demand.target)) {
            let cost = 27 + price(&demand.value) + 2 * u32::from(self.written.contains(&demand.target));
            updates.push((assign(&demand.target, &self.local(&demand.value)), cost));
        }
        for target in operands.iter().filter(|own| self.written.contains(own) || self.params.contains(own)) {
            if self.site.is_in_loop || is_field(target) {
                let step = |op| (assign(target, &target.clone().binary(op, Formula::int(1))), 36);
                updates.extend([Operator::Add, Operator::Sub].map(step));
                updates.push((assign(target, &Formula::int(0)), 38));
            }
            if self.site.is_in_loop && !self.params.contains(target) {
                let others = operands.iter().filter(|other| self.written.contains(other) && *other != target).take(6);
                for other in others.filter(|other| **other != Formula::returned()) {
                    updates.extend([(assign(target, other), 42), (format!("{target} += {other}"), 42)]);
                }
            }
        }
        updates
    }

    fn add_updates(&mut self, operands: &[Formula]) {
        let (site, heading) = (self.site, self.heading());
        let jumps = matches!(site.stmt, Stmt::Return(_) | Stmt::Raise(_) | Stmt::Break(_) | Stmt::Continue(_));
        for (update, cost) in self.updates(operands) {
            let splices = self.outline.insert_before(site, &update);
            self.push(EditKind::Update, cost, format!("add `{update}` before {heading}"), splices);
            if site.index + 1 == site.block.len() && !jumps {
                let splices = self.outline.insert_after(site, &update);
                self.push(EditKind::Update, cost, format!("add `{update}` after {heading}"), splices);
            }
        }
        if site.index + 1 == site.block.len() && site.parent.is_none() && !jumps {
            for (exit, cost) in self.exits(&[]) {
                let splices = self.outline.insert_after(site, &exit);
                self.push(EditKind::Update, 24 + cost, format!("add `{exit}` at the end"), splices);
            }
        }
    }

    /// Moves a one-line statement past the next, or out of the block that it ends.
    fn reorder(&mut self) {
        let (site, heading, text) = (self.site, self.heading(), self.outline.text(self.site.stmt));
        let next = site.block.get(site.index + 1).or(site.parent.filter(|_| site.block.len() > 1));
        let Some(anchor) = self.peers.iter().find(|peer| Some(peer.stmt.range()) == next.map(Ranged::range)) else {
            return;
        };
        if !text.contains('\n') && !site.stmt.is_assert_stmt() {
            let splices = [vec![self.outline.remove(site)], self.outline.insert_after(anchor, text)].concat();
            let place = if site.index + 1 < site.block.len() { "below the next statement" } else { "out of its block" };
            self.push(EditKind::Move, 31, format!("move {heading} {place}"), splices);
        }
    }
}

/// A variable, a field or a constant that stands for a value, not for a function or for `self`.
fn is_leaf(place: &Place) -> bool {
    let is_called =
        place.parent.and_then(Expr::as_call_expr).is_some_and(|call| call.func.range() == place.expr.range());
    !is_called
        && match place.expr {
            Expr::Name(name) => name.id != "self" && name.id != "math",
            Expr::Attribute(field) => field.value.is_name_expr(),
            Expr::UnaryOp(signed) => signed.operand.is_number_literal_expr(),
            other => other.is_literal_expr(),
        }
}
