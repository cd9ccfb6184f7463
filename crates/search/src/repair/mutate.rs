//! The slips that programmers make. Made in right code they give mutants; made in wrong code they may undo one.

use super::edit::{Edit, EditKind, Layout};
use super::formula::Formula;
use super::outline::{Outline, Place, Site, parse};
use ruff_python_ast::{self as ast, Expr, OperatorPrecedence as Precedence, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};
use rustc_hash::FxHashSet;

/// The code with one thing changed.
#[derive(Clone, Debug)]
pub struct Mutant {
    /// Counted from 1.
    pub line: usize,
    /// In the imperative: "replace `a < b` with `a <= b`".
    pub description: String,
    pub code: String,
}

/// What each operator is mistaken for, the likeliest first.
const OPERATORS: [(&str, &[&str]); 25] = [
    ("<", &["<=", ">", ">=", "!=", "=="]),
    ("<=", &["<", ">=", ">", "==", "!="]),
    (">", &[">=", "<", "<=", "!=", "=="]),
    (">=", &[">", "<=", "<", "==", "!="]),
    ("==", &["!=", ">=", "<=", ">", "<"]),
    ("!=", &["==", "<", ">", "<=", ">="]),
    ("is", &["is not"]),
    ("is not", &["is"]),
    ("in", &["not in"]),
    ("not in", &["in"]),
    ("and", &["or"]),
    ("or", &["and"]),
    ("+", &["-", "*", "//", "%"]),
    ("-", &["+", "*", "//", "%"]),
    ("*", &["+", "//", "/", "-", "**", "%"]),
    ("/", &["*", "//", "-"]),
    ("//", &["*", "%", "/", "+"]),
    ("%", &["//", "*", "+"]),
    ("**", &["*"]),
    ("<<", &[">>"]),
    (">>", &["<<"]),
    ("&", &["|", "^"]),
    ("|", &["&", "^"]),
    ("^", &["|", "&"]),
    ("=", &["+=", "-="]),
];
/// Names that are mistaken for each other.
const TWINS: [(&str, &str); 9] = [
    ("min", "max"),
    ("any", "all"),
    ("floor", "ceil"),
    ("lower", "upper"),
    ("startswith", "endswith"),
    ("lstrip", "rstrip"),
    ("find", "rfind"),
    ("keys", "values"),
    ("remove", "discard"),
];

/// Edits up to this cost are common slips; the rest serve only as repairs.
const SLIP_COST: u32 = 14;
const REMOVAL_COST: u32 = 26;

/// Every single mutation of the functions in `code`, in the order of their lines. Each keeps the code's layout.
/// Assertions are left alone. `code` is text that [`python::lower`] accepts.
pub fn mutants(code: &str) -> Vec<Mutant> {
    let Some(layout) = Layout::of(code) else { return Vec::new() };
    let module = parse(&layout.plain);
    let (outline, mut seen) = (Outline::new(&layout, &module), FxHashSet::from_iter([code.to_owned()]));
    let mut mutants: Vec<Mutant> = (outline.sites.iter().flat_map(|site| mutations(&outline, site)))
        .filter(|edit| edit.cost <= SLIP_COST || edit.kind == EditKind::Removal && edit.cost == REMOVAL_COST)
        .map(|edit| Mutant { code: layout.apply(&edit), line: edit.line, description: edit.description })
        .filter(|mutant| seen.insert(mutant.code.clone()))
        .collect();
    mutants.sort_by_key(|mutant| mutant.line);
    mutants
}

struct Mutator<'a> {
    outline: &'a Outline<'a>,
    site: &'a Site<'a>,
    edits: Vec<Edit>,
}

/// The edits of one statement that need nothing from outside it.
pub(super) fn mutations(outline: &Outline, site: &Site) -> Vec<Edit> {
    let mut mutator = Mutator { outline, site, edits: Vec::new() };
    site.places.iter().for_each(|place| mutator.expression(place));
    mutator.statement();
    mutator.edits
}

impl Mutator<'_> {
    fn rewrite(&mut self, kind: EditKind, cost: u32, whole: impl Ranged, range: TextRange, text: &str) {
        self.edits.push(self.outline.rewrite(self.site, kind, cost, whole.range(), (range, text.into())));
    }

    fn replace(&mut self, place: &Place, kind: EditKind, cost: u32, text: &str, own: Precedence) {
        self.edits.push(self.outline.replace(self.site, place, kind, cost, text, own));
    }

    /// Puts one of an expression's parts in its place.
    fn reduce(&mut self, place: &Place, kind: EditKind, cost: u32, part: &Expr) {
        if !self.outline.is_idle(self.site, place, &self.outline.formula(part)) {
            self.replace(place, kind, cost, &self.outline.operand(part, Precedence::None), Precedence::from_expr(part));
        }
    }

    /// Where `symbol` stands between two operands.
    fn find(&self, symbol: &str, left: &Expr, right: &Expr) -> Option<TextRange> {
        let gap = self.outline.text(TextRange::new(left.end(), right.start()));
        let at = gap.find(symbol).filter(|at| !gap[..*at].contains('#'))?;
        Some(TextRange::at(left.end() + TextSize::of(&gap[..at]), TextSize::of(symbol)))
    }

    fn operator(&mut self, whole: TextRange, symbol: &str, left: &Expr, right: &Expr, base: u32) {
        let Some(range) = self.find(symbol, left, right) else { return };
        let others = OPERATORS.iter().filter(|(own, _)| *own == symbol).flat_map(|(_, others)| *others);
        // Nobody multiplies or divides by one.
        let is_one = self.outline.formula(right).number() == Some(1.0);
        let is_idle = |other: &str| is_one && other.starts_with(['*', '/', '%']);
        for (other, extra) in others.zip([0, 3, 5, 7, 8, 8]).filter(|(other, _)| !is_idle(other)) {
            self.rewrite(EditKind::Operator, base + extra, whole, range, other);
        }
    }

    fn swap(&mut self, whole: &Expr, left: &Expr, right: &Expr) {
        let between = self.outline.text(TextRange::new(left.end(), right.start()));
        let text = [self.outline.text(right), between, self.outline.text(left)].concat();
        self.rewrite(EditKind::Operand, 19, whole, left.range().cover(right.range()), &text);
    }

    fn number(&mut self, place: &Place, value: f64) {
        let point = if self.outline.text(place.expr).contains(['.', 'e']) { ".0" } else { "" };
        for (other, cost) in [(value - 1.0, 12), (value + 1.0, 12), (0.0, 17), (1.0, 17), (-value, 16)] {
            // Adding zero drops the sign of a negative zero.
            let text = if other.fract() == 0.0 { format!("{}{point}", other + 0.0) } else { other.to_string() };
            let new =
                Formula::parse(&text).filter(|new| other != value && !self.outline.is_idle(self.site, place, new));
            if let Some(new) = new {
                self.replace(place, EditKind::Constant, cost, &text, new.precedence());
            }
        }
    }

    fn call(&mut self, place: &Place, call: &ast::ExprCall) {
        let name = call.func.as_attribute_expr().map_or(call.func.range(), |method| method.attr.range());
        let (text, args) = (self.outline.text(name), &call.arguments.args[..]);
        for (_, twin) in TWINS.iter().flat_map(|(a, b)| [(a, b), (b, a)]).filter(|(own, _)| **own == text) {
            self.rewrite(EditKind::Operator, 11, place.expr, name, twin);
        }
        match (text, args) {
            ("min" | "max", [_, _]) | ("abs" | "sorted" | "reversed", [_]) => {
                args.iter().for_each(|arg| self.reduce(place, EditKind::Operand, 32, arg))
            }
            (_, [left, right]) => self.swap(place.expr, left, right),
            _ => {}
        }
    }

    fn expression(&mut self, place: &Place) {
        let (expr, whole) = (place.expr, place.expr.range());
        match expr {
            Expr::Compare(compare) => {
                for (op, pair) in compare.ops.iter().zip(compare.operands.windows(2)) {
                    self.operator(whole, op.as_str(), &pair[0], &pair[1], 10);
                }
            }
            Expr::BinOp(ast::ExprBinOp { left, op, right, .. }) => {
                self.operator(whole, op.as_str(), left, right, 12);
                self.reduce(place, EditKind::Operand, if right.is_number_literal_expr() { 22 } else { 28 }, left);
                if !left.is_number_literal_expr() && !right.is_number_literal_expr() {
                    self.reduce(place, EditKind::Operand, 24, right);
                }
                if !matches!(op, ast::Operator::Mult) {
                    self.swap(expr, left, right);
                }
            }
            Expr::BoolOp(logic) => {
                for pair in logic.values.windows(2) {
                    self.operator(whole, logic.op.as_str(), &pair[0], &pair[1], 11);
                }
                if let [left, right] = &logic.values[..] {
                    [left, right].into_iter().for_each(|part| self.reduce(place, EditKind::Condition, 24, part));
                    self.swap(expr, left, right);
                } else {
                    let ranges = logic.values.windows(2).map(|pair| TextRange::new(pair[0].end(), pair[1].end()));
                    let first = TextRange::new(logic.values[0].start(), logic.values[1].start());
                    ranges.chain([first]).for_each(|range| self.rewrite(EditKind::Condition, 24, whole, range, ""));
                }
            }
            Expr::NumberLiteral(_) | Expr::UnaryOp(_) if let Some(value) = self.outline.formula(expr).number() => {
                self.number(place, value)
            }
            Expr::UnaryOp(unary) => self.reduce(place, EditKind::Operator, 13, &unary.operand),
            Expr::BooleanLiteral(flag) => self.replace(
                place,
                EditKind::Constant,
                11,
                ["True", "False"][usize::from(flag.value)],
                Precedence::Atomic,
            ),
            Expr::Call(call) => self.call(place, call),
            _ => {}
        }
        if place.is_test && !expr.is_unary_op_expr() && !expr.is_boolean_literal_expr() {
            // A comparison is better turned round by its operator.
            let cost = if expr.is_compare_expr() { 25 } else { 14 };
            let text = format!("not {}", self.outline.operand(expr, Precedence::BitOr));
            self.replace(place, EditKind::Condition, cost, &text, Precedence::Not);
        }
    }

    fn statement(&mut self) {
        let stmt = self.site.stmt;
        let removal = match stmt {
            Stmt::AugAssign(ast::StmtAugAssign { target, op, value, .. }) => {
                self.operator(stmt.range(), op.as_str(), target, value, 12);
                if let Some(range) = self.find(op.as_str(), target, value) {
                    self.rewrite(EditKind::Operator, 18, stmt, range, "");
                }
                REMOVAL_COST
            }
            Stmt::Assign(ast::StmtAssign { targets, value, .. }) => {
                let target = &targets[targets.len() - 1];
                if !self.outline.formula(value).mentions(&self.outline.formula(target)) {
                    self.operator(stmt.range(), "=", target, value, 20);
                }
                // A local that is never set only crashes, which says little about a contract.
                REMOVAL_COST + u32::from(targets[0].is_name_expr() && self.site.parent.is_none())
            }
            Stmt::Break(_) | Stmt::Continue(_) => {
                let other = if stmt.is_break_stmt() { "continue" } else { "break" };
                self.rewrite(EditKind::Operator, 14, stmt, stmt.range(), other);
                REMOVAL_COST
            }
            Stmt::Expr(_) | Stmt::Delete(_) => REMOVAL_COST,
            Stmt::Return(_) if self.site.is_in_loop => REMOVAL_COST - 2,
            Stmt::Return(_) if self.site.parent.is_some() => REMOVAL_COST + 12,
            _ => return,
        };
        let (description, splice) = (format!("remove {}", self.outline.quote(stmt)), self.outline.remove(self.site));
        self.edits.push(self.outline.edit(self.site, EditKind::Removal, removal, description, vec![splice]));
    }
}
