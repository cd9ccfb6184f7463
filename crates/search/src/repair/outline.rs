//! The statements and expressions that an edit may touch, and how to touch them without upsetting the layout.

use super::edit::{Edit, EditKind, Layout, Splice};
use super::formula::{Formula, Op};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Operator, OperatorPrecedence as Precedence, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

/// Bytes of code around an edit that its description may quote.
const QUOTE_LIMIT: usize = 64;

/// An expression that a statement reads.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub expr: &'a Expr,
    pub parent: Option<&'a Expr>,
    /// Whether it is the whole of a condition.
    pub is_test: bool,
}

/// A statement inside a function.
pub(super) struct Site<'a> {
    pub stmt: &'a Stmt,
    pub block: &'a [Stmt],
    pub index: usize,
    pub function: &'a ast::StmtFunctionDef,
    /// The statement whose block holds this one, unless that is the function.
    pub parent: Option<&'a Stmt>,
    pub is_in_loop: bool,
    /// Its own expressions, without those of its blocks.
    pub places: Vec<Place<'a>>,
}

pub(super) struct Outline<'a> {
    pub layout: &'a Layout,
    pub sites: Vec<Site<'a>>,
}

/// The statements of a module; none if it is not Python.
pub(super) fn parse(plain: &str) -> Vec<Stmt> {
    ruff_python_parser::parse_module(plain).map_or(Vec::new(), |parsed| parsed.into_syntax().body.into_iter().collect())
}

#[derive(Default)]
struct Parts<'a> {
    places: Vec<Place<'a>>,
    blocks: Vec<&'a [Stmt]>,
    parent: Option<&'a Expr>,
    tests: Vec<TextRange>,
}

impl<'a> Visitor<'a> for Parts<'a> {
    fn visit_body(&mut self, body: &'a [Stmt]) {
        self.blocks.push(body);
    }

    fn visit_annotation(&mut self, _: &'a Expr) {}

    fn visit_pattern(&mut self, _: &'a ast::Pattern) {}

    fn visit_except_handler(&mut self, ast::ExceptHandler::ExceptHandler(handler): &'a ast::ExceptHandler) {
        self.blocks.push(&handler.body);
    }

    fn visit_elif_else_clause(&mut self, clause: &'a ast::ElifElseClause) {
        self.tests.extend(clause.test.iter().map(Ranged::range));
        visitor::walk_elif_else_clause(self, clause);
    }

    fn visit_comprehension(&mut self, comprehension: &'a ast::Comprehension) {
        self.tests.extend(comprehension.ifs.iter().map(Ranged::range));
        visitor::walk_comprehension(self, comprehension);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let is_read = match expr {
            Expr::Name(ast::ExprName { ctx, .. })
            | Expr::Attribute(ast::ExprAttribute { ctx, .. })
            | Expr::Subscript(ast::ExprSubscript { ctx, .. })
            | Expr::Tuple(ast::ExprTuple { ctx, .. }) => ctx.is_load(),
            Expr::FString(_) => return,
            _ => true,
        };
        self.tests.extend(expr.as_if_expr().map(|choice| choice.test.range()));
        self.places.extend(is_read.then_some(Place { expr, parent: self.parent, is_test: false }));
        let outer = self.parent.replace(expr);
        // A number and its sign are one constant.
        if !expr.as_unary_op_expr().is_some_and(|signed| signed.operand.is_number_literal_expr()) {
            visitor::walk_expr(self, expr);
        }
        self.parent = outer;
    }
}

fn parts(stmt: &Stmt) -> (Vec<Place<'_>>, Vec<&[Stmt]>) {
    let mut parts = Parts::default();
    visitor::walk_stmt(&mut parts, stmt);
    match stmt {
        Stmt::If(choice) => {
            parts.tests.push(choice.test.range());
            parts.tests.extend(choice.elif_else_clauses.iter().flat_map(|clause| &clause.test).map(Ranged::range));
        }
        Stmt::While(looped) => parts.tests.push(looped.test.range()),
        // An assertion is part of the contract, and a message is never read.
        Stmt::Assert(_) | Stmt::Raise(_) => parts.places.clear(),
        _ => {}
    }
    parts.places.iter_mut().for_each(|place| place.is_test = parts.tests.contains(&place.expr.range()));
    parts.places.sort_by_key(|place| (place.expr.start(), std::cmp::Reverse(place.expr.end())));
    parts.places.dedup_by_key(|place| place.expr.range());
    (parts.places, parts.blocks)
}

/// Whether a statement does something when it runs.
fn is_active(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Expr(value) => !value.value.is_literal_expr(),
        _ => !matches!(stmt, Stmt::FunctionDef(_) | Stmt::ClassDef(_) | Stmt::Import(_) | Stmt::ImportFrom(_)),
    }
}

impl Place<'_> {
    /// Whether `text`, which binds as tightly as `own`, needs brackets to stand here.
    fn needs_brackets(&self, own: Precedence) -> bool {
        let is = |other: &Expr| other.range() == self.expr.range();
        match self.parent {
            Some(parent @ Expr::BinOp(binary)) if is(&binary.left) => own < Precedence::from_expr(parent),
            Some(parent @ (Expr::BinOp(_) | Expr::Compare(_))) => own <= Precedence::from_expr(parent),
            Some(parent @ (Expr::UnaryOp(_) | Expr::BoolOp(_))) => own < Precedence::from_expr(parent),
            Some(Expr::Attribute(_)) => own < Precedence::CallAttribute,
            Some(Expr::Subscript(item)) if is(&item.value) => own < Precedence::CallAttribute,
            Some(_) => own <= Precedence::IfElse,
            None => false,
        }
    }
}

impl<'a> Outline<'a> {
    pub fn new(layout: &'a Layout, module: &'a [Stmt]) -> Outline<'a> {
        let mut outline = Outline { layout, sites: Vec::new() };
        outline.gather(module, None, None, false);
        outline
    }

    fn gather(
        &mut self,
        block: &'a [Stmt],
        function: Option<&'a ast::StmtFunctionDef>,
        parent: Option<&'a Stmt>,
        is_in_loop: bool,
    ) {
        for (index, stmt) in block.iter().enumerate() {
            match (stmt, function) {
                (Stmt::FunctionDef(def), _) => self.gather(&def.body, Some(def), None, false),
                (Stmt::ClassDef(def), _) => self.gather(&def.body, None, None, false),
                (_, Some(function)) if is_active(stmt) => {
                    let (places, blocks) = parts(stmt);
                    self.sites.push(Site { stmt, block, index, function, parent, is_in_loop, places });
                    let is_loop = stmt.is_while_stmt() || stmt.is_for_stmt();
                    for inner in blocks {
                        self.gather(inner, Some(function), Some(stmt), is_in_loop || is_loop);
                    }
                }
                _ => {}
            }
        }
    }

    pub fn text(&self, node: impl Ranged) -> &'a str {
        &self.layout.plain[node.range()]
    }

    pub fn formula(&self, expr: &Expr) -> Formula {
        Formula::of(expr, &self.layout.plain)
    }

    /// Whether `new` in that place would give what nobody writes, such as `x + 0`, `x < x` or `x = x`.
    pub fn is_idle(&self, site: &Site, place: &Place, new: &Formula) -> bool {
        let is_neutral = |op: Operator| match new.number() {
            Some(0.0) => true,
            Some(1.0) => {
                !matches!(op, Operator::Add | Operator::Sub | Operator::LShift | Operator::RShift | Operator::BitAnd)
            }
            _ => false,
        };
        let Some(parent) = place.parent else {
            return match site.stmt {
                Stmt::AugAssign(update) => is_neutral(update.op),
                Stmt::Assign(assign) => self.formula(&assign.targets[0]) == *new,
                _ => false,
            };
        };
        let (own, whole) = (self.formula(place.expr), self.formula(parent));
        let other = whole.args.iter().find(|arg| **arg != own);
        match whole.op {
            Op::Binary(op) if new.number().is_some() => {
                let is_left = whole.args[0] == own && matches!(op, Operator::Div | Operator::FloorDiv);
                is_neutral(op) && !is_left || own.number().is_none() && other.is_some_and(|own| own.number().is_some())
            }
            Op::Compare(_) => other.is_some_and(|other| other == new || other.number().and(new.number()).is_some()),
            Op::Binary(Operator::Sub) | Op::And | Op::Or => other == Some(new),
            _ => false,
        }
    }

    /// Code on one line, between backticks.
    pub fn quote(&self, node: impl Ranged) -> String {
        format!("`{}`", self.text(node).lines().map(str::trim).collect::<Vec<_>>().join(" "))
    }

    /// What stands before `offset` on its line.
    fn lead(&self, offset: TextSize) -> &'a str {
        self.layout.plain[..offset.to_usize()].rsplit('\n').next().unwrap_or("")
    }

    /// What stands after `offset` on its line.
    fn tail(&self, offset: TextSize) -> &'a str {
        self.layout.plain[offset.to_usize()..].split('\n').next().unwrap_or("")
    }

    fn margin(&self, offset: TextSize) -> &'a str {
        let lead = self.lead(offset);
        &lead[..lead.len() - lead.trim_start().len()]
    }

    fn starts_line(&self, stmt: &Stmt) -> bool {
        self.lead(stmt.start()).trim().is_empty()
    }

    /// One level of indentation, as the function writes it.
    pub fn unit(&self, site: &Site) -> &'a str {
        let inner = self.margin(site.function.body[0].start()).strip_prefix(self.margin(site.function.start()));
        inner.filter(|unit| !unit.is_empty()).unwrap_or("    ")
    }

    /// A line break and the indentation of the site's block.
    fn new_line(&self, site: &Site) -> String {
        let deeper = if self.starts_line(&site.block[0]) { "" } else { self.unit(site) };
        format!("\n{}{deeper}", self.margin(site.block[0].start()))
    }

    /// Gives each statement of the site's block a line of its own.
    fn unfold(&self, site: &Site) -> Vec<Splice> {
        let gap = |stmt: &Stmt| {
            let lead = self.lead(stmt.start());
            let length = TextSize::of(lead) - TextSize::of(lead.trim_end_matches([' ', '\t', ';']));
            (TextRange::at(stmt.start() - length, length), self.new_line(site))
        };
        site.block.iter().filter(|stmt| !self.starts_line(stmt)).map(gap).collect()
    }

    pub fn edit(&self, site: &Site, kind: EditKind, cost: u32, description: String, splices: Vec<Splice>) -> Edit {
        Edit { kind, line: self.layout.line(site.stmt.start()), description, cost, site: site.stmt.start(), splices }
    }

    /// Puts `text` in the place of `range`, and describes that as a change of `whole`.
    pub fn rewrite(&self, site: &Site, kind: EditKind, cost: u32, whole: TextRange, splice: Splice) -> Edit {
        let (range, text) = &splice;
        let around = [TextRange::new(whole.start(), range.start()), TextRange::new(range.end(), whole.end())];
        let new = [self.text(around[0]), text, self.text(around[1])].concat();
        let new = new.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        let (line, description) =
            (self.layout.line(range.start()), format!("replace {} with `{new}`", self.quote(whole)));
        Edit { line, ..self.edit(site, kind, cost, description, vec![splice]) }
    }

    /// Puts an expression that binds as tightly as `own` in a place.
    pub fn replace(&self, site: &Site, place: &Place, kind: EditKind, cost: u32, text: &str, own: Precedence) -> Edit {
        let range = place.expr.range();
        let is_bracketed = self.lead(range.start()).ends_with('(') && self.tail(range.end()).starts_with(')');
        let text = if place.needs_brackets(own) && !is_bracketed { format!("({text})") } else { text.into() };
        // The description quotes the most that is still short.
        let around = site.places.iter().map(|own| own.expr.range()).filter(|own| own.contains_range(range));
        let is_simple =
            self.sites.iter().all(|own| own.parent.is_none_or(|parent| parent.range() != site.stmt.range()));
        let mut quotes = is_simple.then(|| site.stmt.range()).into_iter().chain(around);
        let whole =
            quotes.find(|own| self.text(own).len() <= QUOTE_LIMIT && !self.text(own).contains('\n')).unwrap_or(range);
        self.rewrite(site, kind, cost, whole, (range, text))
    }

    /// The text of an expression as an operand that must bind at least as tightly as `least`.
    pub fn operand(&self, expr: &Expr, least: Precedence) -> String {
        let text = self.text(expr);
        if Precedence::from_expr(expr) < least || text.contains('\n') { format!("({text})") } else { text.into() }
    }

    pub fn insert_before(&self, site: &Site, lines: &str) -> Vec<Splice> {
        let text = format!("{lines}\n").replace('\n', &self.new_line(site));
        [self.unfold(site), vec![(TextRange::empty(site.stmt.start()), text)]].concat()
    }

    pub fn insert_after(&self, site: &Site, lines: &str) -> Vec<Splice> {
        let (end, tail) = (site.stmt.end(), self.tail(site.stmt.end()));
        let at = if tail.trim_start().starts_with(';') { end } else { end + TextSize::of(tail) };
        let text = format!("\n{lines}").replace('\n', &self.new_line(site));
        [vec![(TextRange::empty(at), text)], self.unfold(site)].concat()
    }

    /// Puts `count` statements, from the site on, under `header`. Nothing if that would indent a string's lines.
    pub fn wrap(&self, site: &Site, count: usize, header: &str) -> Option<Vec<Splice>> {
        let (unit, wrapped) = (self.unit(site), &site.block[site.index..site.index + count]);
        let range = TextRange::new(site.stmt.start(), wrapped[count - 1].end());
        let text = self.text(range);
        if ["'''", "\"\"\"", "\\\n"].iter().any(|mark| text.contains(mark)) {
            return None;
        }
        let lines = text.match_indices('\n').filter(|(at, _)| !text[at + 1..].starts_with('\n'));
        let starts = lines.map(|(at, _)| range.start() + TextSize::of(&text[..=at]));
        let folded = wrapped[1..].iter().filter(|stmt| !self.starts_line(stmt)).map(Ranged::start);
        let mut splices = self.insert_before(site, header);
        splices.extend(starts.chain(folded).chain([range.start()]).map(|at| (TextRange::empty(at), unit.into())));
        Some(splices)
    }

    /// Takes a statement out, and leaves a comment on its line in place.
    pub fn remove(&self, site: &Site) -> Splice {
        let (range, tail) = (site.stmt.range(), self.tail(site.stmt.end()));
        match tail.trim_start().chars().next() {
            _ if site.block.len() == 1 || !self.starts_line(site.stmt) => (range, "pass".into()),
            None => {
                let start = range.start() - TextSize::of(self.lead(range.start()));
                let above = self.layout.plain[..start.to_usize()].strip_suffix('\n').map_or(start, TextSize::of);
                (TextRange::new(above, range.end() + TextSize::of(tail)), String::new())
            }
            Some('#') => (range.add_end(TextSize::of(tail) - TextSize::of(tail.trim_start())), String::new()),
            Some(_) => (range, "pass".into()),
        }
    }
}
