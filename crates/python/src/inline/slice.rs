//! Cuts a module down to what one definition needs, so that checking each of many costs no more than its own size,
//! and an import or a class that has nothing to do with it does not stand in its way.

use super::docstring::Docstring;
use crate::module::{is_inert, is_main_guard};
use crate::syntax::Mentions;
use ir::Source;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;
use std::collections::{BTreeSet, HashMap};

/// Code that names one of these can change what any name means.
const REFLECTIVE: [&str; 8] = ["exec", "eval", "globals", "locals", "vars", "setattr", "builtins", "__builtins__"];

/// The names that a statement mentions, also in quoted annotations and in contracts in docstrings.
struct Reads<'a> {
    text: &'a str,
    all: Vec<&'a str>,
    /// Those that are read on import.
    eager: Vec<&'a str>,
    is_deferred: bool,
    is_annotation: bool,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

impl<'a> Reads<'a> {
    fn of(stmt: &'a Stmt, text: &'a str) -> Reads<'a> {
        let mut reads = Reads { text, all: Vec::new(), eager: Vec::new(), is_deferred: false, is_annotation: false };
        reads.visit_stmt(stmt);
        reads
    }
}

impl<'a> Visitor<'a> for Reads<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        if let Stmt::FunctionDef(ast::StmtFunctionDef { body, .. }) | Stmt::ClassDef(ast::StmtClassDef { body, .. }) =
            stmt
        {
            let (text, docstring) = (self.text, Docstring::of(body, self.text));
            self.all
                .extend(docstring.clauses.iter().flat_map(|(_, range)| words(&text[*range])).chain(docstring.raises));
        }
        let Stmt::FunctionDef(def) = stmt else { return visitor::walk_stmt(self, stmt) };
        def.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        self.visit_parameters(&def.parameters);
        def.returns.iter().for_each(|returns| self.visit_annotation(returns));
        let outer = std::mem::replace(&mut self.is_deferred, true);
        self.visit_body(&def.body);
        self.is_deferred = outer;
    }

    fn visit_annotation(&mut self, annotation: &'a Expr) {
        let outer = std::mem::replace(&mut self.is_annotation, true);
        self.visit_expr(annotation);
        self.is_annotation = outer;
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let outer = self.is_deferred;
        match expr {
            Expr::Name(name) => {
                self.all.push(&name.id);
                self.eager.extend((!self.is_deferred && !self.is_annotation).then_some(name.id.as_str()));
            }
            Expr::StringLiteral(quoted) if self.is_annotation => self.all.extend(words(quoted.value.to_str())),
            Expr::Lambda(_) => self.is_deferred = true,
            _ => {}
        }
        visitor::walk_expr(self, expr);
        self.is_deferred = outer;
    }
}

/// The names that a statement binds, if that is all that it is for.
pub(super) fn declared(stmt: &Stmt) -> Option<Vec<&str>> {
    fn all<'a>(blocks: impl IntoIterator<Item = &'a [Stmt]>) -> Option<Vec<&'a str>> {
        Some(blocks.into_iter().flatten().map(declared).collect::<Option<Vec<_>>>()?.concat())
    }
    fn is_plain(target: &Expr) -> bool {
        target.is_name_expr() || target.as_tuple_expr().is_some_and(|tuple| tuple.elts.iter().all(is_plain))
    }
    match stmt {
        Stmt::FunctionDef(ast::StmtFunctionDef { name, .. }) | Stmt::ClassDef(ast::StmtClassDef { name, .. }) => {
            Some(vec![name])
        }
        Stmt::ImportFrom(import) if import.module.as_ref().is_some_and(|module| module == "__future__") => None,
        Stmt::Import(ast::StmtImport { names, .. }) | Stmt::ImportFrom(ast::StmtImportFrom { names, .. }) => {
            let bound = names.iter().map(|alias| alias.asname.as_ref().unwrap_or(&alias.name).as_str());
            bound.map(|name| name.split('.').next().filter(|name| *name != "*")).collect()
        }
        Stmt::Assign(assign) if assign.targets.iter().all(is_plain) => {
            Some(Mentions::of_body(std::slice::from_ref(stmt)).bound)
        }
        Stmt::AnnAssign(assign) if is_plain(&assign.target) => {
            Some(Mentions::of_body(std::slice::from_ref(stmt)).bound)
        }
        Stmt::If(guard) if is_main_guard(&guard.test) && guard.elif_else_clauses.is_empty() => Some(Vec::new()),
        Stmt::If(choice) if Mentions::of(&choice.test).bound.is_empty() => {
            all([&*choice.body].into_iter().chain(choice.elif_else_clauses.iter().map(|clause| &*clause.body)))
        }
        Stmt::Try(tried) => {
            let handlers = tried.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(handler)| &*handler.body);
            all([&*tried.body, &*tried.orelse, &*tried.finalbody].into_iter().chain(handlers))
        }
        _ => is_inert(stmt).then(Vec::new),
    }
}

pub(super) struct Slicer<'a> {
    body: &'a [Stmt],
    source: &'a Source,
    /// Where each line starts.
    lines: Vec<usize>,
    reads: Vec<Vec<&'a str>>,
    /// For each name, the statements that bind it or could change its value on import.
    owners: HashMap<&'a str, Vec<usize>>,
    /// The statements that could do anything.
    always: Vec<usize>,
}

impl<'a> Slicer<'a> {
    pub fn new(body: &'a [Stmt], source: &'a Source) -> Slicer<'a> {
        let lines = [0].into_iter().chain(source.text.match_indices('\n').map(|(end, _)| end + 1)).collect();
        let mut slicer = Slicer { body, source, lines, reads: Vec::new(), owners: HashMap::new(), always: Vec::new() };
        let (mut eager, mut mutable) = (Vec::new(), BTreeSet::new());
        for (index, stmt) in body.iter().enumerate() {
            let (reads, names) = (Reads::of(stmt, &source.text), declared(stmt));
            let is_idle = names.as_ref().is_some_and(Vec::is_empty);
            slicer.always.extend(names.is_none().then_some(index));
            let value = stmt
                .as_assign_stmt()
                .map(|own| &own.value)
                .or(stmt.as_ann_assign_stmt().and_then(|own| own.value.as_ref()));
            for name in names.into_iter().flatten() {
                slicer.owners.entry(name).or_default().push(index);
                mutable.extend(value.filter(|value| !value.is_literal_expr()).map(|_| name));
            }
            eager.push(if is_idle { Vec::new() } else { reads.eager });
            slicer.reads.push(reads.all);
        }
        let mut changers = Vec::new();
        for (index, names) in eager.into_iter().enumerate() {
            let called = slicer.closure(slicer.owning(&names));
            for name in called.into_iter().flat_map(|other| &slicer.reads[other]).chain(&names) {
                changers.extend(mutable.contains(name).then_some((*name, index)));
                slicer.always.extend(REFLECTIVE.contains(name).then_some(index));
            }
        }
        changers.dedup();
        changers.into_iter().for_each(|(name, index)| slicer.owners.entry(name).or_default().push(index));
        slicer
    }

    fn owning(&self, names: &[&str]) -> Vec<usize> {
        names.iter().filter_map(|name| self.owners.get(name)).flatten().copied().collect()
    }

    fn closure(&self, mut waiting: Vec<usize>) -> BTreeSet<usize> {
        let mut kept = BTreeSet::new();
        while let Some(index) = waiting.pop() {
            if kept.insert(index) {
                waiting.extend(self.owning(&self.reads[index]));
            }
        }
        kept
    }

    /// Counted from 1.
    pub fn line(&self, offset: ruff_text_size::TextSize) -> usize {
        self.lines.partition_point(|start| *start <= offset.to_usize())
    }

    /// The module with blank lines in place of all that `name` does not need.
    pub fn slice(&self, name: &str) -> String {
        let (mut code, mut done) = (String::new(), 0);
        for stmt in
            self.closure([self.owning(&[name]), self.always.clone()].concat()).into_iter().map(|at| &self.body[at])
        {
            let (first, last) = ((self.line(stmt.start()) - 1).max(done), self.line(stmt.end()));
            code.push_str(&"\n".repeat(first - done));
            for line in first..last {
                let text = self.source.text[self.lines[line]..].split('\n').next().unwrap_or_default();
                code.extend([&self.source.margin, text, "\n"]);
            }
            done = last;
        }
        code
    }
}
