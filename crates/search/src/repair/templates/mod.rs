//! Edits that bring something new into a statement, drawn from the contract and from the rest of the function.

mod expressions;
mod statements;

use super::edit::{Edit, EditKind, Splice};
use super::formula::{Formula, Op};
use super::hints::{Hints, push_new};
use super::kinds::Kinds;
use super::mutate::mutations;
use super::outline::{Outline, Place, Site};
use ruff_python_ast::{CmpOp, Expr};
use ruff_text_size::{Ranged, TextRange};

/// How many operands and conditions are tried in one place.
const CHOICE_LIMIT: usize = 32;

/// A formula, and what using it adds to an edit's cost.
type Priced = (Formula, u32);

struct Proposer<'a> {
    outline: &'a Outline<'a>,
    hints: &'a Hints,
    kinds: &'a Kinds,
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
pub(super) fn edits(outline: &Outline, hints: &Hints, kinds: &Kinds, raises: &[&str], site: &Site) -> Vec<Edit> {
    let peers: Vec<&Site> = outline.sites.iter().filter(|own| own.function.range() == site.function.range()).collect();
    let effects: Vec<_> =
        peers.iter().flat_map(|peer| outline.effects(peer).into_iter().map(|effect| (peer.stmt, effect))).collect();
    let written: Vec<Formula> =
        effects.iter().filter_map(|(_, (target, _))| target.root().map(Formula::variable)).collect();
    let aliases = effects.into_iter().filter_map(|(stmt, (target, value))| {
        let is_fixed = written.iter().filter(|own| **own == target).count() == 1 && stmt.end() <= site.stmt.start();
        Some((target, value.filter(|value| is_fixed && value.size() > 2)?)).filter(|(target, _)| target.is_local())
    });
    let params = site.function.parameters.iter().filter(|param| param.name() != "self");
    let mut proposer = Proposer {
        outline,
        hints,
        kinds,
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
        proposer.measure(place);
        proposer.adjust(place);
        proposer.change_test(place, &conditions);
    }
    proposer.change_target(&operands);
    proposer.change_value(&conditions);
    proposer.add_guards(&conditions, raises);
    proposer.add_updates(&operands);
    proposer.reorder();
    proposer.edits
}

fn price(formula: &Formula) -> u32 {
    formula.size() * 2 / 3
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
        let mut guards: Vec<Priced> = self.outline.safeguards(self.site).into_iter().map(|own| (own, 0)).collect();
        let rest = TextRange::new(self.site.stmt.start(), self.site.block[self.site.block.len() - 1].end());
        let ahead: Vec<&&Site> = self.peers.iter().filter(|peer| rest.contains(peer.stmt.start())).take(8).collect();
        for goal in self.hints.clauses.iter().flatten().flat_map(Formula::conjuncts) {
            // Solving an equation, or trying a result before returning it, seldom gives the test that was meant.
            let conclusion = if goal.op == Op::Or { &goal.args[goal.args.len() - 1] } else { &goal };
            let is_forced = conclusion.op == Op::Compare(CmpOp::Eq) || goal.mentions(&Formula::returned());
            for count in 1..=ahead.len() {
                let before = |goal: Formula, site: &&&Site| self.outline.before(site, &goal);
                let path = ahead[..count - 1].iter().filter(|peer| peer.block.as_ptr() == self.site.block.as_ptr());
                let last = before(goal.clone(), &ahead[count - 1]).filter(|own| *own != goal);
                guards.extend(
                    last.and_then(|last| path.rev().try_fold(last, before))
                        .map(|own| (own.present(), if is_forced { 14 } else { 0 })),
                );
            }
        }
        let mut priced: Vec<Priced> = Vec::new();
        let given = self.hints.conditions.iter().flat_map(|own| [(own.clone(), 3), (own.negated(), 3)]);
        let flags = self.params.iter().filter(|param| self.is_alike(param, &Formula::bool(true)));
        let flags = flags.flat_map(|flag| [(flag.clone(), 4), (flag.negated(), 4)]);
        for (condition, cost) in given.chain(flags).chain(guards) {
            let condition = self.local(&condition).simplified(self.hints.integers);
            let is_usable = !condition.variables().is_empty() && !condition.mentions(&Formula::returned());
            // A test of whether the code happens to be right already mends nothing that a reader would trust.
            let is_circular = condition.parts().iter().any(|part| part.op == Op::Choice);
            if is_usable && !is_circular {
                priced.push((condition.clone(), cost + price(&condition)));
            }
        }
        priced.sort_by_key(|(_, cost)| *cost);
        let mut distinct: Vec<Priced> = Vec::new();
        for own in priced {
            if distinct.len() < CHOICE_LIMIT && distinct.iter().all(|(known, _)| *known != own.0) {
                distinct.push(own);
            }
        }
        distinct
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

    /// Whether two values may be of the same kind, as far as the tests show.
    fn is_alike(&self, one: &Formula, other: &Formula) -> bool {
        let (one, other) = (self.kinds.of(one), self.kinds.of(other));
        one.is_none() || other.is_none() || one == other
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
