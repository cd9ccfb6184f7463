//! The consumers that can tell a generator from a list of its items.

use super::Lowerer;
use crate::error::Result;
use ir::{Args, Block, CmpOp, Collect, Comprehension, ExprKind, Head, Loop, Method, StmtKind, Target};
use ruff_python_ast::Expr;

impl Lowerer<'_> {
    pub(super) fn is_lazy(&self, expr: &Expr) -> bool {
        let callee = expr.as_call_expr().and_then(|call| self.library(&call.func));
        expr.is_generator_expr() || matches!(callee.as_deref(), Some("map" | "filter"))
    }

    fn generator(&mut self, expr: &Expr) -> Result<Comprehension> {
        match self.lazy(expr, Collect::Any)?.map(|items| *items.kind) {
            Some(ExprKind::Comprehension(generator)) => Ok(generator),
            _ => self.refuse("this iterator", expr, "wrap it in `list`"),
        }
    }

    /// `wanted in items`, which stops at the first match.
    pub(super) fn search(&mut self, wanted: ir::Expr, items: &Expr) -> Result<ExprKind> {
        let (slot, generator) = (self.temporary(), self.generator(items)?);
        let make = |kind| self.make(kind, items);
        let alone = make(ExprKind::Tuple(vec![generator.element]));
        let element = make(ExprKind::Compare(make(ExprKind::Local(slot)), vec![(CmpOp::In, alone)]));
        let keep = make(ExprKind::Tuple(vec![make(ExprKind::Bind(slot, wanted))]));
        Ok(ExprKind::And(vec![keep, make(ExprKind::Comprehension(Comprehension { element, ..generator }))]))
    }

    /// `receiver.extend(generator)` or `update`, as loops: each item is in before the next is made.
    pub(super) fn feed(&mut self, expr: &Expr) -> Result<Option<Block>> {
        let Some((call, method)) = expr.as_call_expr().and_then(|call| Some((call, call.func.as_attribute_expr()?))) else {
            return Ok(None);
        };
        let (Ok(built_in @ (Method::Extend | Method::Update)), [items], []) =
            (method.attr.parse(), &*call.arguments.args, &*call.arguments.keywords)
        else {
            return Ok(None);
        };
        if !self.is_lazy(items) || self.is_class_method(&method.attr) || self.is_top_level {
            return Ok(None);
        }
        let (slot, receiver, generator) = (self.temporary(), self.expr(&method.value)?, self.generator(items)?);
        let at = self.span(expr);
        let (make, stmt) = (|kind| ir::Expr::new(kind, at), |kind| ir::Stmt { kind, span: at });
        let add = |items| {
            let args = Args { values: vec![make(ExprKind::List(items))], keywords: Vec::new() };
            let name = method.attr.as_str().into();
            stmt(StmtKind::Expr(make(ExprKind::Method(make(ExprKind::Local(slot)), name, Some(built_in), args))))
        };
        let mut inner = add(vec![generator.element]);
        for (level, depth) in generator.levels.into_iter().rev().zip(0..) {
            for filter in level.filters.into_iter().rev() {
                inner = stmt(StmtKind::If(vec![(filter, vec![inner])], Vec::new()));
            }
            let position = self.position(&level.target, &level.iter);
            // A loop is known by its span, so each needs its own.
            let span = ir::Span { end: at.end - depth, ..at };
            let head = Head::For { target: level.target, iter: level.iter, position };
            inner = stmt(StmtKind::Loop(Box::new(Loop { span, head, body: vec![inner], orelse: Vec::new() })));
        }
        Ok(Some(vec![stmt(StmtKind::Assign(vec![Target::Local(slot)], receiver)), add(Vec::new()), inner]))
    }
}
