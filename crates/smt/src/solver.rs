//! One query to a long-lived solver.

use crate::ground::Ground;
use crate::print::Printer;
use crate::products::Products;
use crate::reply::{Literal, Sexp, parse_replies};
use crate::rounding::Abstraction;
use crate::term::{Sort, Term};
use dashu_ratio::RBig;

#[derive(Clone, PartialEq, Debug)]
pub enum SolverError {
    /// The solver is not loaded yet. The host loads it and runs the job again.
    NotLoaded,
    Failed(String),
}

pub trait Solver {
    /// Runs SMT-LIB commands in the one context that lives across calls, and returns what they print.
    fn run(&self, commands: &str) -> Result<String, SolverError>;

    /// The replies to `commands`. Z3 skips a command that it rejects and still answers, so any error voids them all.
    fn ask(&self, commands: &str) -> Result<String, SolverError> {
        let reply = self.run(commands)?;
        if reply.contains("(error") {
            Err(SolverError::Failed(reply.trim().chars().take(300).collect()))
        } else {
            Ok(reply)
        }
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Floats {
    /// Rounding keeps order and fixes what a double holds exactly.
    Monotone,
    /// And it errs by at most half a unit in the last place.
    Bounded,
    /// The solver's own theory, bit by bit.
    Exact,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Effort {
    /// Rounds of instantiation.
    pub depth: u32,
    pub floats: Floats,
    /// Whether products of unknowns are kept from the solver.
    pub is_linear: bool,
    /// Z3's resource limit: unlike a timeout, it gives the same answer every time and needs no thread.
    pub rlimit: u32,
}

pub enum Answer<'a> {
    Unsat,
    Sat(Box<Model<'a>>),
    Unknown,
}

/// A model of the query as the solver saw it. It must be dropped before the next query.
pub struct Model<'a> {
    solver: &'a dyn Solver,
    query: Query,
}

struct Query {
    printer: Printer,
    abstraction: Option<Abstraction>,
    products: Option<Products>,
    is_partial: bool,
    has_floats: bool,
}

impl Query {
    fn new(formula: Term, effort: Effort) -> Query {
        let Ground { facts, is_partial, .. } = Ground::new(formula, effort.depth);
        let mut facts: Vec<Term> = facts.into_iter().collect();
        let has_floats = facts.iter().any(|fact| fact.node().has_float);
        let mut abstraction = (effort.floats != Floats::Exact).then(Abstraction::default);
        if let Some(abstraction) = abstraction.as_mut().filter(|_| has_floats) {
            facts = facts.into_iter().map(|fact| abstraction.translate(fact)).collect();
            facts.extend(abstraction.facts(effort.floats == Floats::Bounded));
        }
        let mut products = effort.is_linear.then(Products::default);
        if let Some(products) = &mut products {
            facts = facts.into_iter().map(|fact| products.translate(fact)).collect();
            facts.extend(&products.facts);
        }
        let mut printer = Printer::default();
        printer.assert_all(&facts);
        Query { printer, abstraction, products, is_partial, has_floats }
    }

    /// `term` as the solver was told it.
    fn translate(&mut self, term: Term) -> Term {
        let term = self.abstraction.as_mut().map_or(term, |abstraction| abstraction.translate(term));
        self.products.as_mut().map_or(term, |products| products.translate(term))
    }
}

/// The query for `formula` as a script that stock Z3 runs. `names` label unknowns in comments.
pub fn script(formula: Term, effort: Effort, names: &[(String, Term)]) -> String {
    let mut query = Query::new(formula, effort);
    let mut text = String::new();
    for (name, term) in names {
        let term = query.translate(*term);
        if query.printer.knows(term) {
            text += &format!("; {} is {name}\n", query.printer.expression(term));
        }
    }
    text + &query.printer.text + "(check-sat)\n"
}

pub fn check(solver: &dyn Solver, formula: Term, effort: Effort) -> Result<Answer<'_>, SolverError> {
    if formula.is_false() || effort.depth <= 1 && crate::split::refutes(formula) {
        return Ok(Answer::Unsat);
    }
    let mut query = Query::new(formula, effort);
    let body = std::mem::take(&mut query.printer.text);
    // A query that is long in itself, rather than by its instances, gets an allowance to match.
    let rlimit = effort.rlimit as usize + if query.is_partial { 0 } else { body.len().min(1 << 22) * 40 };
    let strategy = if effort.floats == Floats::Exact && query.has_floats {
        "(check-sat-using (then simplify fpa2bv simplify bit-blast smt))"
    } else {
        "(check-sat)"
    };
    // Inside `push`, Z3 never asks for a timer thread. The limit is lifted at once, or it would refuse later commands.
    let reply = solver.ask(&format!("(push)\n{body}(set-option :rlimit {rlimit}){strategy}(set-option :rlimit 0)"));
    if reply.as_ref().is_err_and(|error| *error == SolverError::NotLoaded) {
        return Err(SolverError::NotLoaded);
    }
    let model = Model { solver, query };
    Ok(match reply?.trim() {
        "unsat" => Answer::Unsat,
        "sat" => Answer::Sat(Box::new(model)),
        _ => Answer::Unknown,
    })
}

impl Model<'_> {
    /// Whether quantifiers or axioms were only partly told, so that the model may not be a real one.
    pub fn is_partial(&self) -> bool {
        self.query.is_partial
    }

    /// Whether products were left uninterpreted.
    pub fn has_products(&self) -> bool {
        self.query.products.as_ref().is_some_and(|products| !products.is_empty())
    }

    pub fn has_floats(&self) -> bool {
        self.query.has_floats
    }

    /// The value of each term. What the query does not hold is zero or false.
    pub fn values(&mut self, terms: &[Term]) -> Vec<Literal> {
        let terms: Vec<Term> = terms.iter().map(|term| self.query.translate(*term)).collect();
        let printer = &mut self.query.printer;
        let known: Vec<bool> = terms.iter().map(|term| printer.knows(*term)).collect();
        let asked: Vec<String> =
            terms.iter().zip(&known).filter(|(_, known)| **known).map(|(term, _)| printer.expression(*term)).collect();
        let reply = match asked.is_empty() {
            true => String::new(),
            false => self
                .solver
                .ask(&format!("{}(get-value ({}))", std::mem::take(&mut printer.text), asked.join(" ")))
                .unwrap_or_default(),
        };
        let replies = parse_replies(&reply).unwrap_or_default();
        let pairs = if let Some(Sexp::List(pairs)) = replies.first() { &pairs[..] } else { &[] };
        let mut values =
            pairs.iter().map(|pair| if let Sexp::List(pair) = pair { pair.get(1)?.literal() } else { None });
        let value = |(term, known): (&Term, bool)| {
            let default = if term.sort() == Sort::Bool { Literal::Bool(false) } else { Literal::Number(RBig::ZERO) };
            known.then(|| values.next().flatten()).flatten().unwrap_or(default)
        };
        terms.iter().zip(known).map(value).collect()
    }
}

impl Drop for Model<'_> {
    fn drop(&mut self) {
        // If this fails the solver is gone, and the next query says so.
        let _ = self.solver.run("(pop)");
    }
}
