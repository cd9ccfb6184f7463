//! Finds every function and class that has a contract, including those that cannot be checked.

use super::docstring::Docstring;
use super::slice::{Slicer, declared};
use crate::contract::Rejected;
use crate::error::{Error, span};
use crate::module::Module;
use crate::source::{Code, clean};
use crate::syntax::{Mentions, parse_module};
use ir::Source;
use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};
use std::collections::HashSet;

const LIBRARIES: [&str; 2] = ["icontract", "deal"];
/// What `from icontract import *` or `from deal import *` could bring.
const DECORATORS: [&str; 10] =
    ["require", "ensure", "invariant", "pre", "post", "inv", "raises", "safe", "pure", "has"];

/// A function, `Class.method` or class with a contract in the source.
pub struct Contracted {
    pub name: String,
    pub line: usize,
    /// The module without what this does not need, on the same lines.
    pub code: Result<String, Error>,
}

#[derive(Default)]
pub struct Survey {
    pub contracted: Vec<Contracted>,
    pub has_definitions: bool,
    /// Whether some of the module's top level is outside the subset, and must be trusted by what does not need it.
    pub is_partly_unread: bool,
    pub sources: Vec<Source>,
}

struct Found {
    name: String,
    at: TextRange,
    is_nested: bool,
}

struct Finder<'a> {
    text: &'a str,
    /// The names that stand for something of a contract library, or for a class with a contract.
    marks: HashSet<&'a str>,
    found: Vec<Found>,
    depth: usize,
}

impl<'a> Finder<'a> {
    fn is_marked(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Name(name) => self.marks.contains(name.id.as_str()),
            Expr::Attribute(path) => self.is_marked(&path.value),
            Expr::Call(call) => self.is_marked(&call.func),
            _ => false,
        }
    }

    fn has_contract(&self, decorators: &[ast::Decorator], body: &[Stmt]) -> bool {
        decorators.iter().any(|decorator| self.is_marked(&decorator.expression))
            || Docstring::of(body, self.text).is_contract()
    }

    fn add(&mut self, name: String, at: TextRange) {
        self.found.push(Found { name, at, is_nested: self.depth > 0 });
    }

    /// A class is checked as a whole, but for its static and private methods.
    fn class(&mut self, class: &'a ast::StmtClassDef) {
        let is_heir =
            class.bases().iter().any(|base| self.is_marked(base) && !self.text[base.range()].ends_with("DBC"));
        let (mut is_whole, before) =
            (is_heir || self.has_contract(&class.decorator_list, &class.body), self.found.len());
        for method in class.body.iter().filter_map(Stmt::as_function_def_stmt) {
            let is_static =
                method.decorator_list.iter().any(|own| &self.text[own.expression.range()] == "staticmethod");
            let is_hook =
                ["__repr__", "__str__", "__post_init__", "__eq__", "__hash__"].contains(&method.name.as_str());
            let is_apart = is_static || is_hook || method.name.starts_with('_') && !method.name.starts_with("__");
            match self.has_contract(&method.decorator_list, &method.body) {
                true if is_apart || method.name.starts_with("__") && !method.name.ends_with("__") => {
                    let name = crate::lower::mangle(&class.name, &method.name);
                    self.add(format!("{}.{name}", class.name), method.name.range())
                }
                has_contract => is_whole |= has_contract,
            }
        }
        if is_whole {
            self.add(class.name.to_string(), class.name.range());
        }
        self.marks.extend((self.found.len() > before).then_some(class.name.as_str()));
    }
}

impl<'a> StatementVisitor<'a> for Finder<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        let is_library = |path: &str| path.split('.').next().is_some_and(|root| LIBRARIES.contains(&root));
        match stmt {
            Stmt::Import(import) => {
                let aliases = import.names.iter().filter(|alias| is_library(&alias.name));
                self.marks.extend(aliases.filter_map(|alias| Some(alias.asname.as_ref()?.as_str())));
            }
            Stmt::ImportFrom(import) if import.module.as_ref().is_some_and(|module| is_library(module)) => {
                self.marks.extend(declared(stmt).unwrap_or(DECORATORS.into()));
            }
            Stmt::Assign(assign) if self.is_marked(&assign.value) && self.depth == 0 => {
                self.marks.extend(assign.targets.iter().flat_map(|target| Mentions::of(target).bound));
            }
            Stmt::FunctionDef(def) if self.has_contract(&def.decorator_list, &def.body) => {
                self.add(def.name.to_string(), def.name.range())
            }
            Stmt::ClassDef(class) => self.class(class),
            _ => {}
        }
        self.depth += 1;
        match stmt {
            Stmt::ClassDef(class) => class.body.iter().for_each(|member| match member {
                Stmt::FunctionDef(method) => self.visit_body(&method.body),
                _ => self.visit_stmt(member),
            }),
            _ => statement_visitor::walk_stmt(self, stmt),
        }
        self.depth -= 1;
    }
}

fn find(body: &[Stmt], text: &str) -> Vec<Found> {
    let mut finder = Finder { text, marks: LIBRARIES.into(), found: Vec::new(), depth: 0 };
    finder.visit_body(body);
    finder.found.sort_by_key(|found| found.at.start());
    finder.found
}

pub(crate) fn contracted_names(body: &[Stmt], text: &str) -> Vec<String> {
    find(body, text).into_iter().filter(|found| !found.is_nested).map(|found| found.name).collect()
}

pub fn survey(code: &str) -> Result<Survey, Box<Rejected>> {
    let Code { text, margin } = clean(code).map_err(|error| Rejected { error, sources: Vec::new() })?;
    let sources = vec![Source { name: "code".into(), text, margin }];
    let reject = |error| Rejected { error, sources: sources.clone() };
    let (body, _) = parse_module(&sources[0].text, 0).map_err(reject)?;
    let has_definitions = body.iter().any(|stmt| stmt.is_function_def_stmt() || stmt.is_class_def_stmt());
    let found = find(&body, &sources[0].text);
    if found.is_empty() {
        return Ok(Survey { has_definitions, ..Survey::default() });
    }
    let mut module = Module::new(sources.clone());
    let is_partly_unread = match module.import(&body, 0) {
        Err(error) if module.raises_on_import => return Err(reject(error).into()),
        outcome => outcome.is_err(),
    };
    let (slicer, mut seen) = (Slicer::new(&body, &sources[0]), HashSet::new());
    let contracted =
        found.into_iter().filter(|found| found.is_nested || seen.insert(found.name.clone())).map(|found| {
            let code = match found.is_nested {
                true => Err(Error::unsupported(
                    "a contract on a nested definition",
                    span(0, found.at),
                    "move it to the top level",
                )),
                false => Ok(slicer.slice(found.name.split('.').next().unwrap_or_default())),
            };
            Contracted { name: found.name, line: slicer.line(found.at.start()), code }
        });
    Ok(Survey { contracted: contracted.collect(), has_definitions, is_partly_unread, sources })
}
