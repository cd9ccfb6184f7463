//! SMT-LIB text under generated names. A term that is used twice is printed once.

use crate::func::Func;
use crate::term::{Op, Sort, Term};
use dashu_base::{Sign, UnsignedAbs};
use dashu_ratio::RBig;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::Write;

#[derive(Default)]
pub(crate) struct Printer {
    pub text: String,
    uses: FxHashMap<Term, u32>,
    named: FxHashSet<Term>,
    funcs: FxHashSet<Func>,
}

fn sort_name(sort: Sort) -> &'static str {
    match sort {
        Sort::Bool => "Bool",
        Sort::Int => "Int",
        Sort::Real => "Real",
        Sort::Float => "Float64",
    }
}

fn number(value: &RBig, sort: Sort) -> String {
    let top = value.numerator().unsigned_abs();
    let size = match sort {
        Sort::Int => top.to_string(),
        _ if value.is_int() => format!("{top}.0"),
        _ => format!("(/ {top}.0 {}.0)", value.denominator()),
    };
    if value.sign() == Sign::Negative { format!("(- {size})") } else { size }
}

fn float(bits: u64) -> String {
    format!("(fp #b{} #b{:011b} #x{:013x})", bits >> 63, (bits >> 52) & 0x7ff, bits & ((1 << 52) - 1))
}

fn operator(op: &Op) -> &'static str {
    match op {
        Op::Not => "not",
        Op::And => "and",
        Op::Ite => "ite",
        Op::Eq => "=",
        Op::Le => "<=",
        Op::Add => "+",
        Op::Mul => "*",
        Op::Quotient => "div",
        Op::Remainder => "mod",
        Op::Divide => "/",
        Op::ToReal => "to_real",
        Op::Floor => "to_int",
        Op::FAdd => "fp.add RNE",
        Op::FMul => "fp.mul RNE",
        Op::FDiv => "fp.div RNE",
        Op::FNeg => "fp.neg",
        Op::FAbs => "fp.abs",
        Op::FSqrt => "fp.sqrt RNE",
        Op::FLe => "fp.leq",
        Op::FIsNan => "fp.isNaN",
        Op::FRound => "(_ to_fp 11 53) RNE",
        Op::FValue => "fp.to_real",
        _ => unreachable!("a placeholder reached the printer: {op:?}"),
    }
}

impl Printer {
    pub fn assert_all(&mut self, facts: &[Term]) {
        facts.iter().for_each(|fact| self.count(*fact));
        for fact in facts.iter().filter(|fact| !fact.is_true()) {
            let text = self.expression(*fact);
            let _ = writeln!(self.text, "(assert {text})");
        }
    }

    /// Whether the solver has been told of this unknown, or of this application's function.
    pub fn knows(&self, term: Term) -> bool {
        let node = term.node();
        match node.op {
            Op::Var(_) | Op::Forall(_) => self.named.contains(&term),
            Op::App(func) if !self.funcs.contains(&func) => false,
            _ => self.named.contains(&term) || node.args.iter().all(|arg| self.knows(*arg)),
        }
    }

    fn count(&mut self, term: Term) {
        let uses = self.uses.entry(term).or_default();
        *uses += 1;
        let node = term.node();
        match node.op {
            _ if *uses > 1 => {}
            Op::Forall(_) => {}
            Op::Lemma => self.count(node.args[0]),
            _ => node.args.iter().for_each(|arg| self.count(*arg)),
        }
    }

    /// The text of `term`. What it needs is declared in `self.text` first.
    pub fn expression(&mut self, term: Term) -> String {
        let mut out = String::new();
        self.write(term, &mut out);
        out
    }

    fn write(&mut self, term: Term, out: &mut String) {
        let node = term.node();
        let sort = sort_name(node.sort);
        match &node.op {
            Op::Bool(value) => return out.push_str(if *value { "true" } else { "false" }),
            Op::Number(value) => return out.push_str(&number(value, node.sort)),
            Op::Float(bits) => return out.push_str(&float(*bits)),
            _ if self.named.contains(&term) => {}
            Op::Var(_) | Op::Forall(_) => {
                let _ = writeln!(self.text, "(declare-const t{} {sort})", term.0);
                self.name(term);
            }
            _ if self
                .uses
                .get(&term)
                .is_some_and(|uses| *uses > 1 && node.op != Op::Not || matches!(node.op, Op::App(_))) =>
            {
                let mut body = String::new();
                self.write_operation(term, &mut body);
                let _ = writeln!(self.text, "(define-fun t{} () {sort} {body})", term.0);
                self.name(term);
            }
            _ => return self.write_operation(term, out),
        }
        let _ = write!(out, "t{}", term.0);
    }

    /// The builders fold by the ranges of unknowns, so the solver must be told them too.
    fn name(&mut self, term: Term) {
        self.named.insert(term);
        let (node, range) = (term.node(), term.range());
        if !matches!(node.op, Op::Var(_) | Op::App(_)) || node.sort == Sort::Bool {
            return;
        }
        let id = term.0;
        let is_float = node.sort == Sort::Float;
        let nan = format!("(fp.isNaN t{id})");
        if is_float && !range.nan {
            let _ = writeln!(self.text, "(assert (not {nan}))");
        }
        for (bound, relation, float_relation) in [(range.low, ">=", "fp.geq"), (range.high, "<=", "fp.leq")] {
            let _ = match RBig::try_from(bound) {
                Ok(_) if is_float => {
                    writeln!(self.text, "(assert (or {nan} ({float_relation} t{id} {})))", float(bound.to_bits()))
                }
                Ok(bound) if bound.is_int() || node.sort == Sort::Real => {
                    writeln!(self.text, "(assert ({relation} t{id} {}))", number(&bound, node.sort))
                }
                _ => Ok(()),
            };
        }
    }

    fn write_operation(&mut self, term: Term, out: &mut String) {
        let node = term.node();
        match node.op {
            Op::Lemma => return self.write(node.args[0], out),
            Op::App(func) => {
                if self.funcs.insert(func) {
                    let params: Vec<&str> = func.params().into_iter().map(sort_name).collect();
                    let _ = writeln!(
                        self.text,
                        "(declare-fun f{} ({}) {})",
                        func.0,
                        params.join(" "),
                        sort_name(node.sort)
                    );
                }
                let _ = write!(out, "{}f{}", if node.args.is_empty() { "" } else { "(" }, func.0);
                if node.args.is_empty() {
                    return;
                }
            }
            _ => {
                out.push('(');
                out.push_str(operator(&node.op));
            }
        }
        for arg in &node.args {
            out.push(' ');
            self.write(*arg, out);
        }
        out.push(')');
    }
}
