//! Makes a formula quantifier-free. Each quantifier becomes a plain boolean, tied to some of its instances and to a
//! witness; each application gets its function's axiom. Only true facts are added, so `unsat` carries over.

use crate::arith::Poly;
use crate::func::{Content, Func, hole};
use crate::logic::{any, forall};
use crate::term::{Op, Sort, Term};
use dashu_base::{Sign, UnsignedAbs};
use dashu_int::IBig;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// Instances in each round, for each level of depth. More would cost the solver more than they give.
const INSTANCES_PER_ROUND: usize = 160;
const PAIR_LIMIT: usize = 120;

/// An argument of the form `scale * variable + offset`.
pub(crate) struct Pattern {
    slot: Slot,
    pub scale: IBig,
    pub offset: Term,
}

/// A function and the position of an argument.
type Slot = (Func, usize);

/// The position that stands for an application itself.
const RESULT: usize = usize::MAX;

struct Universal {
    term: Term,
    patterns: Vec<Pattern>,
    is_chained: bool,
    seams: Vec<Term>,
}

#[derive(Default)]
pub(crate) struct Ground {
    pub facts: IndexSet<Term, FxBuildHasher>,
    /// Whether some quantifier or axiom was met, so that going deeper could help.
    pub is_partial: bool,
    /// What the formula asserts outright.
    given: Vec<Term>,
    depth: u32,
    seen: FxHashSet<(Term, bool)>,
    universals: Vec<Universal>,
    arguments: FxHashMap<Slot, IndexSet<Term, FxBuildHasher>>,
    witnesses: Vec<Term>,
    unfolded: FxHashSet<Term>,
    waiting: Vec<Term>,
    folds: Vec<(Term, Content)>,
    paired: usize,
    pairs: usize,
    instances: FxHashSet<(Term, Term)>,
}

impl Ground {
    pub fn new(formula: Term, depth: u32) -> Ground {
        let mut ground = Ground { given: formula.conjuncts(), depth, ..Ground::default() };
        ground.add(formula);
        for round in 0..=depth {
            for application in std::mem::take(&mut ground.waiting) {
                let node = application.node();
                let Op::App(func) = node.op else { continue };
                if let Some(axiom) = func.axiom_at(&node.args) {
                    ground.is_partial = true;
                    ground.add(axiom);
                }
            }
            if round < depth {
                if round + 1 < depth {
                    ground.pair_folds();
                }
                let known = ground.witnesses.len();
                ground.instantiate(INSTANCES_PER_ROUND * depth.max(2) as usize);
                ground.close(known);
            }
        }
        ground
    }

    fn add(&mut self, fact: Term) {
        if !fact.is_true() && self.facts.insert(fact) {
            self.visit(fact, true);
        }
    }

    /// `wanted` is the truth value that would help to satisfy the formula.
    fn visit(&mut self, term: Term, wanted: bool) {
        let node = term.node();
        if node.args.is_empty() || !self.seen.insert((term, wanted || node.sort != Sort::Bool)) {
            return;
        }
        match node.op {
            Op::Not => self.visit(node.args[0], !wanted),
            Op::And => node.args.iter().for_each(|arg| self.visit(*arg, wanted)),
            Op::Lemma => {
                self.visit(node.args[0], wanted);
                // What follows from a value's truth is of no use where only its falsity helps, and seldom elsewhere.
                let is_consequence = node.args[1]
                    .negated()
                    .is_some_and(|inner| node.sort == Sort::Bool && node.args[0].follows_from(&inner.conjuncts()));
                if !is_consequence || wanted && (self.depth >= 3 || !node.args[1].has_quantifiers()) {
                    self.add(node.args[1]);
                }
            }
            Op::Ite => {
                self.visit(node.args[0], true);
                self.visit(node.args[0], false);
                node.args[1..].iter().for_each(|arg| self.visit(*arg, wanted));
            }
            Op::Forall(_) if wanted => self.register(term),
            Op::Forall(_) => {
                self.is_partial = true;
                let witness = self.witness();
                self.add(term | (term.covers(witness) & !term.instance(witness)));
            }
            _ => {
                for arg in &node.args {
                    self.visit(*arg, true);
                    self.visit(*arg, false);
                }
                if let Op::App(func) = node.op
                    && self.unfolded.insert(term)
                {
                    for (position, arg) in node.args.iter().enumerate() {
                        self.arguments.entry((func, position)).or_default().insert(arg.bare());
                    }
                    self.waiting.push(term);
                    self.arguments.entry((func, RESULT)).or_default().extend((node.sort == Sort::Int).then_some(term));
                    self.folds.extend(func.content_at(&node.args).map(|content| (term, content)));
                }
            }
        }
    }

    fn witness(&mut self) -> Term {
        self.witnesses.push(Term::var(Sort::Int));
        self.witnesses[self.witnesses.len() - 1]
    }

    /// A lemma that does not depend on the quantifier's variable need not wait for an instance.
    fn add_closed_lemmas(&mut self, term: Term, local: Term, seen: &mut FxHashSet<Term>) {
        let node = term.node();
        if !seen.insert(term) || !term.mentions(local) || matches!(node.op, Op::Forall(_)) {
            return;
        }
        if node.op == Op::Lemma && !node.args[1].mentions(local) {
            self.add(node.args[1]);
        }
        let parts = if node.op == Op::Lemma { &node.args[..1] } else { &node.args[..] };
        parts.iter().for_each(|part| self.add_closed_lemmas(*part, local, seen));
    }

    fn register(&mut self, term: Term) {
        self.is_partial = true;
        let (low, high, body, local) = term.open();
        self.add_closed_lemmas(body, local, &mut FxHashSet::default());
        let mut rest = Vec::new();
        for conjunct in body.conjuncts() {
            match (!low.is_true()).then(|| chain(conjunct, local, low, high)).flatten() {
                Some(chained) => self.add(term.implies(chained)),
                None => rest.push(conjunct),
            }
        }
        // A step's own instances would only name ever further neighbours.
        self.universals.push(Universal {
            term,
            seams: crate::series::seams(body, local),
            is_chained: rest.len() < body.conjuncts().len(),
            patterns: patterns(crate::logic::all(rest), local),
        });
    }

    /// Two folds of one family differ only if their elements do.
    fn pair_folds(&mut self) {
        let end = self.folds.len();
        for later in std::mem::replace(&mut self.paired, end)..end {
            for earlier in 0..later {
                let ((a, first), (b, second)) = (self.folds[earlier], self.folds[later]);
                let same_length = first.length.equals(second.length);
                let comparable = first.family == second.family
                    && first.element.sort() == second.element.sort()
                    && a.sort() == b.sort();
                if !comparable
                    || first.element == second.element && a.node().op == b.node().op
                    || same_length.is_false()
                    || self.pairs >= PAIR_LIMIT
                {
                    continue;
                }
                self.pairs += 1;
                let at = self.witness();
                let differ = !first.element.replace(hole(), at).equals(second.element.replace(hole(), at));
                self.add(any([a.equals(b), !same_length, at.between(0, first.length) & differ]));
            }
        }
    }

    fn values_for(&self, universal: &Universal) -> Vec<Term> {
        let node = universal.term.node();
        let mut values = Vec::new();
        for pattern in &universal.patterns {
            for argument in self.arguments.get(&pattern.slot).into_iter().flatten() {
                let scaled = (*argument - pattern.offset) * Term::int(pattern.scale.signum());
                values.push(scaled.quotient(&pattern.scale.clone().unsigned_abs().into()));
            }
        }
        if universal.patterns.is_empty() && !universal.is_chained {
            values.extend(&self.witnesses);
        }
        if (values.is_empty() || universal.patterns.is_empty()) && !universal.is_chained && !node.args[0].is_true() {
            values.extend([node.args[0], node.args[1] - 1]);
        }
        values.extend(&universal.seams);
        values
    }

    /// A witness that an instance has just brought in is often the very one that a goal asks for. Plain quantifiers
    /// get it at once, which saves a round, and brings in no more witnesses.
    fn close(&mut self, known: usize) {
        let plain = self.universals.iter().filter(|universal| universal.term.node().height == 1);
        let pairs =
            plain.flat_map(|universal| self.values_for(universal).into_iter().map(|value| (universal.term, value)));
        let pairs: Vec<(Term, Term)> =
            pairs.filter(|(_, value)| self.witnesses[known..].contains(value)).take(INSTANCES_PER_ROUND).collect();
        for (term, value) in pairs {
            self.add_instance(term, value);
        }
    }

    /// Whether the instance is new and may be of use.
    fn add_instance(&mut self, term: Term, value: Term) -> bool {
        let in_range = term.covers(value);
        let is_outside =
            || in_range.is_false() || in_range.conjuncts().into_iter().any(|part| (!part).follows_from(&self.given));
        let is_useful = self.instances.insert((term, value)) && !is_outside();
        if is_useful {
            self.add((term & in_range).implies(term.instance(value)));
        }
        is_useful
    }

    fn instantiate(&mut self, mut budget: usize) {
        let mut next = 0;
        let known = std::mem::take(&mut self.arguments);
        let witnesses = self.witnesses.len();
        // Inner quantifiers that an instance uncovers get their turn in the same round, on the same terms.
        while next < self.universals.len() && budget > 0 {
            let fresh = std::mem::replace(&mut self.arguments, known.clone());
            let newer = self.witnesses.split_off(witnesses);
            let batch: Vec<(Term, Vec<Term>)> =
                self.universals[next..].iter().map(|u| (u.term, self.values_for(u))).collect();
            next = self.universals.len();
            self.arguments = fresh;
            self.witnesses.extend(newer);
            // Oldest terms first for every quantifier, so that none uses up the budget alone.
            for rank in 0..batch.iter().map(|(_, values)| values.len()).max().unwrap_or(0) {
                for (term, value) in batch.iter().filter_map(|(term, values)| Some((*term, *values.get(rank)?))) {
                    if budget > 0 && self.add_instance(term, value) {
                        budget -= 1;
                    }
                }
            }
        }
        let fresh = std::mem::replace(&mut self.arguments, known);
        for (slot, values) in fresh {
            self.arguments.entry(slot).or_default().extend(values);
        }
    }
}

pub(crate) fn patterns(body: Term, local: Term) -> Vec<Pattern> {
    let mut found = Vec::new();
    find_patterns(body, local, &mut Vec::new(), &mut FxHashSet::default(), &mut found);
    found
}

fn find_patterns(term: Term, local: Term, inner: &mut Vec<Term>, seen: &mut FxHashSet<Term>, found: &mut Vec<Pattern>) {
    let node = term.node();
    if !node.has_placeholder || term < local || !seen.insert(term) {
        return;
    }
    if let Op::Forall(_) = node.op {
        let (low, high, body, own) = term.open();
        inner.push(own);
        return [low, high, body].into_iter().for_each(|part| find_patterns(part, local, inner, seen, found));
    }
    // `items[j] == variable` asks for the variable at each item that is read.
    if node.op == Op::Eq && node.args[0].sort() == Sort::Int && node.args[1].as_i64() == Some(0) {
        for other in [local - node.args[0], local + node.args[0]].into_iter().filter(|other| !other.mentions(local)) {
            found.extend(applications(other).into_iter().map(|func| Pattern {
                slot: (func, RESULT),
                scale: IBig::ONE,
                offset: Term::int(0),
            }));
        }
    }
    if let Op::App(func) = node.op {
        for (position, arg) in node.args.iter().enumerate().filter(|(_, arg)| arg.sort() == Sort::Int) {
            for (scale, offset) in linear_forms(*arg, local, 3) {
                let slot = (func, position);
                let is_new =
                    !found.iter().any(|known| known.slot == slot && known.scale == scale && known.offset == offset);
                if is_new && !inner.iter().any(|own| offset.mentions(*own)) {
                    found.push(Pattern { slot, scale, offset });
                }
            }
        }
    }
    node.args.iter().for_each(|arg| find_patterns(*arg, local, inner, seen, found));
}

/// The functions that `term` applies, on one branch or another.
fn applications(term: Term) -> Vec<Func> {
    let node = term.bare().node();
    match node.op {
        Op::App(func) => vec![func],
        Op::Ite => node.args[1..].iter().flat_map(|branch| applications(*branch)).collect(),
        _ => Vec::new(),
    }
}

/// The ways to read `term` as `scale * local + offset`, looking into conditionals.
fn linear_forms(term: Term, local: Term, depth: u32) -> Vec<(IBig, Term)> {
    let term = term.bare();
    let poly = Poly::of(term);
    let open: Vec<_> = poly.terms.iter().filter(|(monomial, _)| monomial.mentions(local)).collect();
    let [(monomial, factor)] = open[..] else { return Vec::new() };
    let rest = term - *monomial * Term::int(factor.floor());
    match monomial.as_ite() {
        _ if *monomial == local => vec![(factor.floor(), rest)],
        // A negative index wraps in the first branch; reading it as the plain one is nearly always right.
        Some((_, _, otherwise)) if depth > 0 && otherwise.mentions(local) => {
            linear_forms(rest + otherwise * Term::int(factor.floor()), local, depth - 1)
        }
        Some((_, then, _)) if depth > 0 => linear_forms(rest + then * Term::int(factor.floor()), local, depth - 1),
        _ => Vec::new(),
    }
}

/// From "each element relates to the next" by a transitive relation, "each relates to all later ones".
/// No finite set of instances gives this: it takes induction.
fn chain(step: Term, local: Term, low: Term, high: Term) -> Option<Term> {
    let atom = step.negated().unwrap_or(step);
    let node = atom.node();
    let (left, right) = match node.op {
        Op::FLe if atom == step || !node.args[0].range().nan && !node.args[1].range().nan => {
            (node.args[0], node.args[1])
        }
        Op::Le | Op::Eq if node.sort == Sort::Bool && node.args[0].sort() == Sort::Int => {
            let poly = Poly::of(node.args[0]);
            let limit = node.args[1].as_i64()?;
            let transitive = if node.op == Op::Eq { atom == step && limit == 0 } else { limit == 0 || limit == -1 };
            let positive = poly.part(|_, factor| factor.sign() == Sign::Positive);
            transitive.then_some((positive, positive - node.args[0]))?
        }
        _ => return None,
    };
    let next = |term: Term| term.replace(local, local + 1);
    let (element, forward) = [(left, right, true), (right, left, false)]
        .into_iter()
        .find(|(a, b, _)| a.mentions(local) && next(*a) == *b)
        .map(|(a, _, forward)| (a, forward))?;
    Some(forall(low, high, |i| {
        forall(i + 1, high + 1, |j| {
            let (earlier, later) = (element.replace(local, i), element.replace(local, j));
            let (a, b) = if forward { (earlier, later) } else { (later, earlier) };
            let related = if node.op == Op::FLe { a.float_le(b) } else { atom.rebuild(&[a - b, node.args[1]]) };
            if atom == step { related } else { !related }
        })
    }))
}
