//! The calls that can tell when a generator's items, or a sort's keys, are made.

use super::Lowerer;
use crate::error::Result;
use crate::names::Binding;
use crate::syntax::Mentions;
use ir::{
    Args, Block, CmpOp, Collect, Comprehension, ExprKind, Head, Loop, Method, Node, StmtKind, Target, Try, Value,
};
use ruff_python_ast::{Expr, ExprAttribute, ExprCall};

fn method_call(expr: &Expr) -> Option<(&ExprCall, &ExprAttribute)> {
    expr.as_call_expr().and_then(|call| Some((call, call.func.as_attribute_expr()?)))
}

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

    /// Whether a sort's key names anything but its own parameter and built-ins.
    pub(super) fn may_see_list(&self, key: &Expr) -> bool {
        let own = key.as_lambda_expr().and_then(|lambda| lambda.parameters.as_ref());
        let is_closed = |name: &str| {
            own.is_some_and(|own| own.includes(name)) || matches!(self.binding(name), Some(Binding::Library(_)))
        };
        !Mentions::of(key).read.iter().all(|name| is_closed(&name.id))
    }

    /// Whether a key can reach an object other than its item, and change it. The slots after `items` are its own.
    pub(super) fn may_change_outside(&self, key: &ir::Expr, items: ir::Slot) -> bool {
        let reaches = |node| {
            let is_outside = |part: Node| {
                part.reads().is_some_and(|slot| slot < items)
                    || matches!(part, Node::Expr(own) if matches!(*own.kind, ExprKind::Global(_)))
            };
            Node::collect(node, |part| is_outside(part).then_some(())).pop()
        };
        let changes = |node| match node {
            Node::Expr(expr) => match &*expr.kind {
                ExprKind::Call(..) | ExprKind::New(..) => reaches(node),
                ExprKind::Method(_, name, method, _)
                    if method.is_some_and(Method::mutates) || self.is_class_method(name) =>
                {
                    reaches(node)
                }
                _ => None,
            },
            _ => None,
        };
        !Node::Expr(key).collect(changes).is_empty()
    }

    /// `items.sort(key=…)` with such a key. CPython empties the list while it makes the keys.
    pub(super) fn sort(&mut self, expr: &Expr) -> Result<Option<Block>> {
        let Some((call, method)) =
            method_call(expr).filter(|(_, method)| &method.attr == "sort" && !self.is_class_method("sort"))
        else {
            return Ok(None);
        };
        let args = self.bind(call, &["*key", "*reverse"], 0)?;
        if !args[0].is_some_and(|key| self.may_see_list(key)) {
            return Ok(None);
        }
        let ([list, reverse, saved, keys], at) = ([(); 4].map(|()| self.temporary()), self.span(expr));
        let (make, stmt) = (|kind| ir::Expr::new(kind, at), |kind| ir::Stmt { kind, span: at });
        let (local, none) = (|slot| make(ExprKind::Local(slot)), make(ExprKind::Const(Value::None)));
        let assign = |slot, value| stmt(StmtKind::Assign(vec![Target::Local(slot)], value));
        let apply = |method: Method, values| {
            let args = Args { values, keywords: Vec::new() };
            stmt(StmtKind::Expr(make(ExprKind::Method(local(list), <&str>::from(method).into(), Some(method), args))))
        };
        let mut copy = local(list);
        let body = vec![assign(keys, self.keys(&mut copy, args[0], true, expr)?)];
        let whole = Target::Slice(local(list), Box::new([none.clone(), none]));
        let finally = vec![stmt(StmtKind::Assign(vec![whole], local(saved)))];
        Ok(Some(vec![
            assign(list, self.expr(&method.value)?),
            assign(reverse, self.expr_or(args[1], Value::Bool(false), expr)?),
            assign(saved, copy),
            apply(Method::Clear, Vec::new()),
            stmt(StmtKind::Try(Box::new(Try { body, handlers: Vec::new(), orelse: Vec::new(), finally }))),
            apply(Method::Sort, vec![local(keys), local(reverse)]),
        ]))
    }

    /// `receiver.extend(generator)` or `update`, as loops: each item is in before the next is made.
    pub(super) fn feed(&mut self, expr: &Expr) -> Result<Option<Block>> {
        let Some((call, method)) = method_call(expr) else {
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
