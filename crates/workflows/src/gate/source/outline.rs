//! A module's definitions, and the module with parts taken out.

use super::{Refusal, check_syntax, edit, parse};
use crate::diagnostic::Diagnostic;
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Mod, Stmt, StmtFunctionDef};
use ruff_python_parser::Mode;
use ruff_text_size::{Ranged, TextRange};

pub struct Outline {
    /// Plain Python, with the lines where they were.
    pub text: String,
    pub body: Vec<Stmt>,
    comments: Vec<TextRange>,
    /// Every identifier, in order.
    names: Vec<TextRange>,
}

/// Finds the strings that stand alone as statements.
struct Docstrings(Vec<(TextRange, String)>);

impl<'a> Visitor<'a> for Docstrings {
    fn visit_body(&mut self, body: &'a [Stmt]) {
        let is_prose = |stmt: &&Stmt| {
            stmt.as_expr_stmt().is_some_and(|own| own.value.is_string_literal_expr() || own.value.is_f_string_expr())
        };
        // A block needs a statement, and so does each side of a semicolon.
        self.0.extend(body.iter().filter(is_prose).map(|stmt| (stmt.range(), "pass".into())));
        visitor::walk_body(self, body);
    }
}

fn body_range(def: &StmtFunctionDef) -> TextRange {
    TextRange::new(def.body.first().map_or(def.end(), Ranged::start), def.end())
}

impl Outline {
    pub fn parse(code: &str) -> Result<Outline, Refusal> {
        check_syntax(code)?;
        let text = python::clean(code).map_err(|error| Diagnostic::of_error(error, &[]))?.text;
        let parsed = parse(&text, Mode::Module);
        let tokens = |kind| parsed.tokens().iter().filter(|token| token.kind() == kind).map(Ranged::range).collect();
        let (comments, names) = (tokens(TokenKind::Comment), tokens(TokenKind::Name));
        let body = match parsed.into_syntax() {
            Mod::Module(module) => module.body.into_iter().collect(),
            Mod::Expression(_) => Vec::new(),
        };
        Ok(Outline { text, body, comments, names })
    }

    pub fn slice(&self, node: &impl Ranged) -> &str {
        &self.text[node.range()]
    }

    /// Functions and methods, by `name` or `Class.name`.
    pub fn functions(&self) -> Vec<(String, &StmtFunctionDef)> {
        let mut found = Vec::new();
        for stmt in &self.body {
            let (prefix, block) = match stmt {
                Stmt::ClassDef(class) => (format!("{}.", class.name), &class.body[..]),
                _ => (String::new(), std::slice::from_ref(stmt)),
            };
            found.extend(
                block.iter().filter_map(Stmt::as_function_def_stmt).map(|def| (format!("{prefix}{}", def.name), def)),
            );
        }
        found
    }

    pub fn function(&self, name: &str) -> Option<&StmtFunctionDef> {
        self.functions().into_iter().rfind(|(own, _)| own == name).map(|(_, def)| def)
    }

    /// The names that the top level may bind: those of its definitions, and all that its other statements mention.
    pub fn globals(&self) -> Vec<&str> {
        let mut found = Vec::new();
        for stmt in &self.body {
            match stmt {
                Stmt::FunctionDef(def) => found.push(def.name.as_str()),
                Stmt::ClassDef(class) => found.push(class.name.as_str()),
                _ => found.extend(
                    self.names.iter().filter(|own| stmt.range().contains_range(**own)).map(|own| self.slice(own)),
                ),
            }
        }
        found
    }

    /// What the top level assigns to `expr`, if that is a name, or else `expr`.
    pub fn resolve<'a>(&'a self, expr: &'a Expr) -> &'a Expr {
        let value = |stmt: &'a Stmt| {
            let (target, value) = match stmt {
                Stmt::Assign(own) => (own.targets.first()?, &*own.value),
                Stmt::AnnAssign(own) => (&*own.target, own.value.as_deref()?),
                Stmt::TypeAlias(own) => (&*own.name, &*own.value),
                _ => return None,
            };
            (target.as_name_expr()?.id == expr.as_name_expr()?.id).then_some(value)
        };
        self.body.iter().rev().find_map(value).unwrap_or(expr)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.names.iter().any(|own| self.slice(own) == name)
    }

    /// The code with no comment and no docstring.
    pub fn without_prose(&self) -> String {
        let mut docstrings = Docstrings(self.comments.iter().map(|range| (*range, String::new())).collect());
        docstrings.visit_body(&self.body);
        let stripped = edit(&self.text, docstrings.0);
        stripped.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }

    /// The code with `statement` as the whole body of the function `name`.
    pub fn with_body(&self, name: &str, statement: &str) -> Option<String> {
        Some(edit(&self.text, vec![(body_range(self.function(name)?), statement.into())]))
    }

    /// What someone needs in order to write `subject` afresh: its header, and the classes, with no body.
    pub fn signature(&self, subject: &str) -> Result<String, Refusal> {
        let bare = Outline::parse(&self.without_prose())?;
        let mut edits: Vec<(TextRange, String)> = Vec::new();
        for stmt in &bare.body {
            let is_kept = match stmt {
                Stmt::FunctionDef(def) => def.name.as_str() == subject,
                Stmt::ImportFrom(import) => super::stand_in::is_about_types(import),
                _ => stmt.is_class_def_stmt(),
            };
            edits.extend((!is_kept).then(|| (stmt.range(), String::new())));
        }
        edits.extend(bare.functions().into_iter().map(|(_, def)| (body_range(def), "...".into())));
        Ok(edit(&bare.text, edits).trim().into())
    }
}
