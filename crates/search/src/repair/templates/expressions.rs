//! Edits inside a statement: another operand, test, target or value.

use super::{Priced, Proposer, is_leaf, price};
use crate::repair::edit::EditKind;
use crate::repair::formula::{Formula, Op};
use crate::repair::outline::Place;
use ruff_python_ast::{self as ast, CmpOp, Expr, Operator, Stmt};
use ruff_text_size::Ranged;

/// The `x` of `x + 1` or `x - 2`.
fn shifted(formula: &Formula) -> Option<&Formula> {
    let is_sum = matches!(formula.op, Op::Binary(Operator::Add | Operator::Sub));
    formula.args.first().filter(|_| is_sum && formula.args[1].number().is_some())
}

impl Proposer<'_> {
    pub(super) fn change_operand(&mut self, place: &Place, operands: &[Formula]) {
        let own = self.outline.formula(place.expr);
        for other in operands.iter().filter(|other| is_leaf(place) && **other != own) {
            let kind = if other.name().is_some() { EditKind::Operand } else { EditKind::Constant };
            let cost = match (own.name(), other.name()) {
                (Some(_), None) => 25,
                (None, Some(_)) => 20,
                _ => 18,
            };
            if (place.is_test || self.is_alike(&own, other)) && !self.outline.is_idle(self.site, place, other) {
                self.replace(place, kind, cost, other);
            }
        }
    }

    /// Puts an end or the length of a sequence in the place of a number.
    pub(super) fn measure(&mut self, place: &Place) {
        let is_sequence = |param: &&Formula| matches!(self.kinds.of(param), Some("list" | "tuple" | "str"));
        let is_number = is_leaf(place) && self.outline.formula(place.expr).number().is_some();
        let sequences = self.params.iter().filter(is_sequence).filter(|_| is_number);
        let texts = sequences.flat_map(|own| [format!("{own}[0]"), format!("len({own})"), format!("len({own}) - 1")]);
        for new in texts.filter_map(|text| Formula::parse(&text)).collect::<Vec<_>>() {
            self.replace(place, EditKind::Operand, 24, &new);
        }
    }

    /// Mends what is off by one, has the wrong sign or may be absent.
    pub(super) fn adjust(&mut self, place: &Place) {
        let own = self.outline.formula(place.expr);
        let is_value = match own.op {
            Op::Variable(_) => is_leaf(place),
            Op::Binary(_) | Op::Call(_) => place.parent.is_some() || !self.site.stmt.is_expr_stmt(),
            _ => place.expr.is_subscript_expr(),
        };
        if is_value && !place.is_test && self.is_alike(&own, &Formula::int(1)) {
            // Where a constant is added already, another constant is the plainer edit.
            let is_shifted = shifted(&own).is_some()
                || place.parent.is_some_and(|sum| shifted(&self.outline.formula(sum)).is_some());
            for op in [Operator::Add, Operator::Sub].into_iter().filter(|_| !is_shifted) {
                self.replace(place, EditKind::Operand, 23, &own.clone().binary(op, Formula::int(1)));
            }
            self.replace(place, EditKind::Operator, 27, &Formula::new(Op::Negative, [own.clone()]));
            self.replace(place, EditKind::Operand, 33, &Formula::call("abs", [own.clone()]));
        }
        let is_flag = own.name().is_some() && self.is_alike(&own, &Formula::bool(true));
        if is_flag && place.parent.is_none_or(Expr::is_bool_op_expr) && !place.is_test {
            self.replace(place, EditKind::Condition, 16, &own.negated());
        }
        if let Some(lookup) = self.lookup(place.expr) {
            self.replace(place, EditKind::Operand, 25, &lookup);
        }
    }

    /// `counts[key]` as `counts.get(key, 0)`.
    fn lookup(&self, expr: &Expr) -> Option<Formula> {
        let item = expr.as_subscript_expr()?;
        let (base, key) = (self.outline.formula(&item.value), self.outline.formula(&item.slice));
        Formula::parse(&format!("{base}.get({key}, 0)")).filter(|_| self.kinds.of(&base) == Some("dict"))
    }

    pub(super) fn change_test(&mut self, place: &Place, conditions: &[Priced]) {
        let own = self.outline.formula(place.expr);
        let is_part = own.is_condition() && place.parent.is_some_and(Expr::is_bool_op_expr);
        for (condition, cost) in conditions.iter().filter(|(condition, _)| *condition != own) {
            let keeps_subject = own.variables().iter().all(|name| condition.variables().contains(name));
            let is_near = keeps_subject && condition.size() <= own.size() + 2;
            if place.is_test || is_part && keeps_subject {
                self.replace(place, EditKind::Condition, if is_near { 20 } else { 30 } + cost, condition);
            }
            // Order matters only where the new part keeps the old one from raising.
            let may_raise = !self.outline.safeguards(self.site).is_empty();
            for (op, is_first) in [(Op::And, false), (Op::Or, false), (Op::And, true), (Op::Or, true)] {
                if place.is_test && (!is_first || may_raise) && !condition.args.contains(&own) {
                    let mut parts = [own.clone(), condition.clone()];
                    parts.rotate_left(usize::from(is_first));
                    self.replace(place, EditKind::Condition, 27 + cost, &Formula::new(op, parts));
                }
            }
        }
    }

    /// Stores the value somewhere else.
    pub(super) fn change_target(&mut self, operands: &[Formula]) {
        let target = match self.site.stmt {
            Stmt::Assign(ast::StmtAssign { targets, .. }) => &targets[0],
            Stmt::AugAssign(update) => &*update.target,
            _ => return,
        };
        let (own, whole) = (self.outline.formula(target), self.site.stmt.range());
        let is_peer = |other: &&Formula| other.name().is_some() && other.is_local() == own.is_local() && **other != own;
        for other in operands.iter().filter(is_peer).filter(|_| own.name().is_some()) {
            let splice = (target.range(), other.to_string());
            self.edits.push(self.outline.rewrite(self.site, EditKind::Operand, 21, whole, splice));
        }
    }

    /// Gives an assignment or a `return` the value that the contract asks for, or keeps it within a bound.
    pub(super) fn change_value(&mut self, conditions: &[Priced]) {
        let [(target, Some(own))] = &self.outline.effects(self.site)[..] else { return };
        let head = match self.site.stmt {
            Stmt::Return(_) => "return ".into(),
            Stmt::Assign(_) | Stmt::AugAssign(_) => format!("{target} = "),
            _ => return,
        };
        let mut values: Vec<(EditKind, u32, Formula)> = Vec::new();
        let (mut floors, mut ceilings) = (Vec::new(), Vec::new());
        // A local may be on its way to any field.
        for demand in self.hints.demands.iter().filter(|demand| target.is_local() || demand.target == *target) {
            let value = self.local(&demand.value);
            let step = |op| value.clone().binary(op, Formula::int(1));
            match demand.op {
                CmpOp::Eq => values.push((EditKind::Operand, 23 + price(&value), value)),
                CmpOp::GtE => floors.push(value),
                CmpOp::LtE => ceilings.push(value),
                CmpOp::Gt => floors.push(step(Operator::Add)),
                CmpOp::Lt => ceilings.push(step(Operator::Sub)),
                _ => {}
            }
        }
        let clamp = |name, inner: &Formula, bound: &Formula| Formula::call(name, [inner.clone(), bound.clone()]);
        for floor in &floors {
            values.push((EditKind::Clamp, 28 + price(floor), clamp("max", own, floor)));
            let both = |ceiling| (EditKind::Clamp, 36, clamp("max", &clamp("min", own, ceiling), floor));
            values.extend(ceilings.iter().map(both));
        }
        values
            .extend(ceilings.iter().map(|ceiling| (EditKind::Clamp, 28 + price(ceiling), clamp("min", own, ceiling))));
        if self.site.stmt.is_assign_stmt() {
            values.extend(["max", "min"].map(|name| (EditKind::Clamp, 33, clamp(name, target, own))));
        }
        if let Some(update) = self.site.stmt.as_aug_assign_stmt() {
            values.extend(self.lookup(&update.target).map(|lookup| (EditKind::Operand, 25, own.with(target, &lookup))));
        }
        if own.is_condition() {
            for (condition, cost) in conditions {
                let joined = |op| Formula::new(op, [own.clone(), condition.clone()]);
                let options = [condition.clone(), joined(Op::And), joined(Op::Or)];
                values.extend(options.map(|value| (EditKind::Condition, 27 + cost, value)));
            }
        }
        let range = self.site.stmt.range();
        // `min(x, x + 1)` is only `x`.
        values
            .retain(|(.., value)| !value.args.iter().any(|arg| Some(arg) == shifted(own)) || !value.args.contains(own));
        // The statement is written anew, which would lose a comment inside it.
        values.retain(|(.., value)| value != target && value != own && !self.outline.text(range).contains('#'));
        for (kind, cost, value) in values {
            self.edits.push(self.outline.rewrite(self.site, kind, cost, range, (range, format!("{head}{value}"))));
        }
    }
}
