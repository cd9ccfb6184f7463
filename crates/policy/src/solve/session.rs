//! A policy loaded into the solver, with a switch for each rule.

use super::{Context, Failure, Scenario, Solved, if_decided};
use crate::check::{Checker, Truth};
use crate::model::{Policy, VariableType};
use crate::number;
use crate::smtlib::{Printer, literal};
use dashu_ratio::RBig;
use rustc_hash::FxHashSet;
use smt::{Literal, Sexp, SolverError, parse_replies};

/// Z3's resource limit for a question that must be answered, and for one that only makes an answer nicer.
const EFFORT: u32 = 30_000_000;
pub const SLIGHT_EFFORT: u32 = 300_000;

/// That the rule at a place holds, or that it does not.
pub type Assumption = (usize, bool);
/// A value for each variable, as `Facts::exact` gives it.
pub type Values = Vec<RBig>;

pub fn holding(rules: impl IntoIterator<Item = usize>) -> Vec<Assumption> {
    rules.into_iter().map(|rule| (rule, true)).collect()
}

pub struct Session<'a> {
    context: Context<'a>,
    pub policy: &'a Policy,
    /// Holds the facts that were last replayed.
    pub checker: Checker,
}

/// Rules that cannot all hold.
pub struct Conflict {
    pub rules: Vec<usize>,
    /// False if the solver could not show that each of them is needed.
    pub is_minimal: bool,
}

impl<'a> Session<'a> {
    /// Variable `n` is `vn` to the solver, and the truth of rule `n` is `rn`.
    pub fn open(policy: &'a Policy, context: Context<'a>) -> Solved<Session<'a>> {
        Session::load(policy, context, &|rule, body| format!("(declare-const r{rule} Bool)(assert (= r{rule} {body}))"))
    }

    /// With every rule in force and no switches, which is less work for the solver.
    pub fn asserting(policy: &'a Policy, context: Context<'a>) -> Solved<Session<'a>> {
        Session::load(policy, context, &|_, body| format!("(assert {body})"))
    }

    fn load(policy: &'a Policy, context: Context<'a>, state: &dyn Fn(usize, String) -> String) -> Solved<Session<'a>> {
        let printer = Printer::numbered(policy);
        let mut text = printer.declarations();
        for (place, rule) in policy.rules.iter().enumerate() {
            text += &state(place, printer.condition(&rule.expr));
        }
        context.solver.ask("(set-option :produce-unsat-assumptions true)(push)")?;
        let session = Session { context, policy, checker: Checker::new(policy) };
        session.tell(&text)?;
        Ok(session)
    }

    pub fn tell(&self, commands: &str) -> Solved<()> {
        Ok(self.context.solver.ask(commands).map(drop)?)
    }

    /// Does `work` while `formula` is asserted.
    pub fn given<T>(&mut self, formula: &str, work: impl FnOnce(&mut Self) -> Solved<T>) -> Solved<T> {
        let outcome = self.tell(&format!("(push)(assert {formula})")).and_then(|()| work(self));
        self.tell("(pop)")?;
        outcome
    }

    pub fn is_possible(&self, assumptions: &[Assumption]) -> Solved<bool> {
        self.is_possible_within(assumptions, EFFORT)
    }

    pub fn is_possible_within(&self, assumptions: &[Assumption], effort: u32) -> Solved<bool> {
        if !(self.context.has_time)() {
            return Err(Failure::Undecided);
        }
        let literal = |(rule, holds): &Assumption| if *holds { format!(" r{rule}") } else { format!(" (not r{rule})") };
        let literals: String = assumptions.iter().map(literal).collect();
        let ask = format!("(set-option :rlimit {effort})(check-sat-assuming ({literals}))(set-option :rlimit 0)");
        match self.context.solver.run(&ask)?.trim() {
            "sat" => Ok(true),
            "unsat" => Ok(false),
            _ => Err(Failure::Undecided),
        }
    }

    /// The model of the last question; nothing if it holds an irrational number.
    pub fn values(&self) -> Solved<Option<Values>> {
        if self.policy.variables.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let symbols = Printer::numbered(self.policy).variables.join(" ");
        let reply = self.context.solver.ask(&format!("(get-value ({symbols}))"))?;
        let replies = parse_replies(&reply).unwrap_or_default();
        let Some(Sexp::List(pairs)) = replies.first() else { return Ok(None) };
        let value = |pair: &Sexp| match if let Sexp::List(pair) = pair { pair.get(1)?.literal()? } else { None? } {
            Literal::Bool(value) => Some(u8::from(value).into()),
            Literal::Number(value) => Some(value),
            Literal::Float(_) => None,
        };
        Ok(pairs.iter().map(value).collect())
    }

    /// That a variable has a value.
    pub fn equals(&self, place: usize, value: &RBig) -> String {
        match self.policy.variables[place].kind {
            VariableType::Bool => format!(" (= v{place} {})", value.is_one()),
            kind => format!(" (= v{place} {})", literal(value, kind == VariableType::Real)),
        }
    }

    /// That each of these variables, if it is real, has at most so many decimal places.
    pub fn on_grid(&self, variables: impl IntoIterator<Item = usize>, places: usize) -> String {
        let reals = variables.into_iter().filter(|place| self.policy.variables[*place].kind == VariableType::Real);
        let scale = number::ten_to(places);
        format!("(and true{})", reals.map(|place| format!(" (is_int (* {scale}.0 v{place}))")).collect::<String>())
    }

    /// A model with `formula` too, if one is easily found.
    pub fn try_for(&mut self, formula: &str, assumptions: &[Assumption]) -> Solved<Option<Values>> {
        self.given(formula, |session| match if_decided(session.is_possible_within(assumptions, SLIGHT_EFFORT))? {
            Some(true) => session.values(),
            _ => Ok(None),
        })
    }

    /// The facts behind the last answer, which was that `assumptions` are possible. Short decimals are preferred.
    pub fn example(&mut self, assumptions: &[Assumption]) -> Solved<Option<Scenario>> {
        let mut values = self.values()?;
        for places in [2, 6] {
            let is_short = |value: &RBig| number::places(value).is_some_and(|used| used <= places);
            if !values.as_ref().is_some_and(|values| values.iter().all(is_short)) {
                values = self.try_for(&self.on_grid(0..self.policy.variables.len(), places), assumptions)?.or(values);
            }
        }
        values.map(|values| self.replay(values, assumptions)).transpose()
    }

    pub fn replay(&mut self, values: Values, assumptions: &[Assumption]) -> Solved<Scenario> {
        values.into_iter().enumerate().for_each(|(place, value)| self.checker.facts.set_exact(place, value));
        self.checker.check();
        if assumptions.iter().any(|(rule, holds)| self.checker.truth(*rule) != Truth::from(*holds)) {
            return Err(SolverError::Failed("the solver's facts did not pass the evaluator".into()).into());
        }
        Ok(self.scenario())
    }

    /// The facts in the checker.
    pub fn scenario(&self) -> Scenario {
        self.checker.scenario(0..self.policy.variables.len())
    }

    pub fn names(&self, rules: &[usize]) -> Vec<String> {
        rules.iter().map(|rule| self.policy.rules[*rule].name.clone()).collect()
    }

    /// The fewest of `rules` that conflict with `background`, as all of them together are known to.
    pub fn conflict(&self, background: &[Assumption], rules: &[usize]) -> Solved<Conflict> {
        let mut is_minimal = true;
        let rules = self.narrow(background, true, &self.core(background, rules)?, &mut is_minimal)?;
        Ok(Conflict { rules, is_minimal })
    }

    /// Those of `rules` that the solver uses in refuting them.
    fn core(&self, background: &[Assumption], rules: &[usize]) -> Solved<Vec<usize>> {
        if if_decided(self.is_possible(&[background, &holding(rules.iter().copied())].concat()))? != Some(false) {
            return Ok(rules.to_vec());
        }
        let reply = self.context.solver.ask("(get-unsat-assumptions)")?;
        let used: FxHashSet<usize> = reply.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect();
        Ok(rules.iter().copied().filter(|rule| used.contains(rule)).collect())
    }

    /// Junker's QuickXplain. The solver's own cores are not minimal.
    fn narrow(&self, base: &[Assumption], is_new: bool, rules: &[usize], is_minimal: &mut bool) -> Solved<Vec<usize>> {
        match if is_new { if_decided(self.is_possible(base))? } else { Some(true) } {
            Some(false) => return Ok(Vec::new()),
            Some(true) if rules.len() > 1 => {}
            answer => {
                *is_minimal &= answer.is_some();
                return Ok(rules.to_vec());
            }
        }
        let with = |more: &[usize]| [base, &holding(more.iter().copied())].concat();
        let (front, back) = rules.split_at(rules.len() / 2);
        let from_back = self.narrow(&with(front), true, back, is_minimal)?;
        let from_front = self.narrow(&with(&from_back), !from_back.is_empty(), front, is_minimal)?;
        Ok([from_front, from_back].concat())
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // If this fails the solver is gone, and the next job says so.
        let _ = self.tell("(pop)(set-option :produce-unsat-assumptions false)");
    }
}
