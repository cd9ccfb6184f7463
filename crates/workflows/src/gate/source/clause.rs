//! A contract's clause as plain Python.

use super::{Refusal, check_syntax, edit, parse};
use crate::diagnostic::{Diagnostic, Severity};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Mod};
use ruff_python_parser::Mode;
use ruff_text_size::{Ranged, TextRange};

/// Gives the new spelling of a name, or of `name.field`, which may stand inside `old`.
pub type Rename<'a> = &'a dyn Fn(&str, bool) -> Option<String>;

pub struct Clause {
    text: String,
    pub expr: Expr,
}

struct Rewriter<'a> {
    text: &'a str,
    rename: Rename<'a>,
    is_old: bool,
    edits: Vec<(TextRange, String)>,
}

impl<'a> Visitor<'a> for Rewriter<'_> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        let is_path = expr.is_name_expr() || expr.as_attribute_expr().is_some_and(|path| path.value.is_name_expr());
        if let Some(new) = is_path.then(|| (self.rename)(&self.text[expr.range()], self.is_old)).flatten() {
            return self.edits.push((expr.range(), new));
        }
        let call =
            expr.as_call_expr().and_then(|call| Some((call.func.as_name_expr()?.id.as_str(), &*call.arguments.args)));
        let (pieces, parts, is_old): (&[&str], _, _) = match call {
            Some(("old", parts @ [_])) => (&["(", ")"], parts, true),
            Some(("implies", parts @ [_, _])) => (&["(not (", ") or (", "))"], parts, self.is_old),
            _ => return visitor::walk_expr(self, expr),
        };
        let (outer, mut start) = (std::mem::replace(&mut self.is_old, is_old), expr.start());
        for (piece, part) in pieces.iter().zip(parts) {
            self.edits.push((TextRange::new(start, part.start()), piece.to_string()));
            self.visit_expr(part);
            start = part.end();
        }
        self.edits.push((TextRange::new(start, expr.end()), pieces[parts.len()].into()));
        self.is_old = outer;
    }
}

impl Clause {
    pub fn parse(text: &str) -> Result<Clause, Refusal> {
        let text = text.trim();
        let refuse =
            |why: &str| Diagnostic::new(Severity::Error, "spec", format!("`{text}` is not an expression: {why}"));
        check_syntax(&format!("def clause():\n    return ({text}\n)")).map_err(|error| refuse(&error.message))?;
        let parsed = parse(text, Mode::ParenthesizedExpression);
        match (parsed.errors().first().map(|error| error.error.to_string()), parsed.into_syntax()) {
            (None, Mod::Expression(module)) => Ok(Clause { text: text.into(), expr: *module.body }),
            (why, _) => Err(refuse(&why.unwrap_or_default()).into()),
        }
    }

    /// Without `old` and `implies`, and fit to follow `assert`.
    pub fn rewrite(&self, rename: Rename) -> String {
        let mut rewriter = Rewriter { text: &self.text, rename, is_old: false, edits: Vec::new() };
        rewriter.visit_expr(&self.expr);
        let plain = edit(&self.text, rewriter.edits);
        if plain.contains('\n') || self.expr.is_named_expr() || self.expr.is_tuple_expr() {
            format!("({plain}\n)")
        } else {
            plain
        }
    }

    /// Each of `names` that the clause mentions, inside `old(…)` if it is there.
    pub fn mentions(&self, names: &[String]) -> Vec<String> {
        let found = std::cell::RefCell::new(Vec::new());
        self.rewrite(&|name, is_old| {
            let mention = if is_old { format!("old({name})") } else { name.into() };
            found.borrow_mut().extend(names.iter().any(|own| own == name).then_some(mention));
            None
        });
        found.take()
    }
}
