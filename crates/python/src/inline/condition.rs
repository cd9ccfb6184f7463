//! Lowers a decorator's lambda, given what its names stand for.

use super::decorator::{Condition, Role};
use crate::error::Result;
use crate::lower::{Alias, Lowerer};
use ir::{Builtin, ExprKind, Value};
use ruff_python_ast::{self as ast, Expr};

/// The values that a condition can name.
pub(super) struct Scope {
    pub params: Vec<Alias>,
    pub result: Option<Alias>,
    pub snapshots: Vec<Alias>,
    pub has_instance: bool,
}

fn is_never_text(expr: &Expr) -> bool {
    match expr {
        Expr::Compare(_) | Expr::BooleanLiteral(_) | Expr::UnaryOp(_) => true,
        Expr::BoolOp(chain) => chain.values.iter().all(is_never_text),
        _ => false,
    }
}

impl Lowerer<'_> {
    /// The lambda's value, and its text in the language of specs.
    pub(super) fn lambda(&mut self, condition: &Condition, body: &Expr, scope: &Scope) -> Result<(ir::Expr, String)> {
        let mut aliases = Vec::new();
        self.instance = None;
        for (name, role) in &condition.names {
            let called = |alias: &Alias| Alias { path: name.clone(), ..alias.clone() };
            match role {
                Role::Param(index) => aliases.push(called(&scope.params[*index])),
                Role::Result => aliases.extend(scope.result.iter().map(called)),
                Role::Snapshots => aliases.extend(scope.snapshots.iter().cloned()),
            }
            if scope.has_instance && *role == Role::Param(0) {
                self.instance = Some(name.clone());
            }
        }
        self.aliased(aliases, body)
    }

    /// Whether the condition is met. To deal, a string is the message of a failure.
    pub(super) fn condition(&mut self, condition: &Condition, scope: &Scope) -> Result<(ir::Expr, String)> {
        let body = match condition.body {
            Expr::BoolOp(ast::ExprBoolOp { op: ast::BoolOp::Or, values, .. })
                if let [test, Expr::StringLiteral(_)] = &values[..]
                    && condition.is_deal =>
            {
                test
            }
            body => body,
        };
        let (value, text) = self.lambda(condition, body, scope)?;
        if !condition.is_deal || is_never_text(body) {
            return Ok((value, text));
        }
        let (slot, make) = (self.temporary(), |kind| ir::Expr::new(kind, value.span));
        let operands = vec![make(ExprKind::Bind(slot, value.clone())), make(ExprKind::Const(Value::text("str")))];
        let is_text = make(ExprKind::Builtin(Builtin::IsInstance, operands));
        Ok((make(ExprKind::And(vec![make(ExprKind::Not(is_text)), make(ExprKind::Local(slot))])), text))
    }
}
