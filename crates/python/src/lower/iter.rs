//! Iterables and comprehensions.

use super::Lowerer;
use crate::error::Result;
use crate::names::Binding;
use ir::{Collect, Comprehension, ExprKind, Iter, Level, Target, Value, View};
use ruff_python_ast::{self as ast, Expr};

impl Lowerer<'_> {
    /// What a consumer that takes every item walks. A generator is made whole first, which no such consumer can tell.
    pub(super) fn iter(&mut self, expr: &Expr) -> Result<Iter> {
        match self.lazy(expr, Collect::List)? {
            Some(items) => Ok(Iter::Over(items)),
            None => self.plain_iter(expr),
        }
    }

    /// What a consumer that may stop early walks.
    pub(super) fn plain_iter(&mut self, expr: &Expr) -> Result<Iter> {
        if let Some(Binding::Class(class)) = self.resolve(expr).filter(|_| expr.is_name_expr())
            && !self.program.classes[class].members.is_empty()
        {
            let members = (0..self.program.classes[class].members.len()).map(|member| Value::Enum(class, member));
            return Ok(Iter::Over(self.constant(Value::Tuple(members.collect()), expr)));
        }
        let Expr::Call(call) = expr else { return self.expr(expr).map(Iter::Over) };
        let (args, path) = (&*call.arguments.args, self.library(&call.func));
        Ok(match (path.as_deref(), args, &*call.arguments.keywords) {
            (Some("range"), [stop], []) => Iter::Range(Box::new([
                self.constant(Value::int(0), expr),
                self.expr(stop)?,
                self.constant(Value::int(1), expr),
            ])),
            (Some("range"), [start, stop] | [start, stop, _], []) => Iter::Range(Box::new([
                self.expr(start)?,
                self.expr(stop)?,
                self.expr_or(args.get(2), Value::int(1), expr)?,
            ])),
            (Some("enumerate"), ..) => {
                let args = self.bind(call, &["iterable", "start"], 1)?;
                Iter::Enumerate(
                    Box::new(self.plain_iter(args[0].unwrap_or(expr))?),
                    self.expr_or(args[1], Value::int(0), expr)?,
                )
            }
            (Some("zip"), [_, ..], []) => {
                Iter::Zip(args.iter().map(|arg| self.plain_iter(arg)).collect::<Result<_>>()?)
            }
            (Some("reversed"), [inner], []) => Iter::Reversed(Box::new(self.plain_iter(inner)?)),
            (None, [], [])
                if let Expr::Attribute(method) = &*call.func
                    && !self.is_class_method(&method.attr) =>
            {
                match method.attr.as_str() {
                    "keys" => Iter::Dict(self.expr(&method.value)?, View::Keys),
                    "values" => Iter::Dict(self.expr(&method.value)?, View::Values),
                    "items" => Iter::Dict(self.expr(&method.value)?, View::Items),
                    _ => Iter::Over(self.expr(expr)?),
                }
            }
            _ => Iter::Over(self.expr(expr)?),
        })
    }

    pub(super) fn is_class_method(&self, name: &str) -> bool {
        self.program.classes.iter().any(|class| class.attribute(name).is_some())
    }

    /// A value that gives the same items.
    pub(super) fn materialize(&mut self, iter: Iter, expr: &Expr) -> ir::Expr {
        if let Iter::Over(value) = iter {
            value
        } else {
            self.each(Collect::List, iter, expr, |_, item| Ok((item, None)))
                .unwrap_or_else(|_| self.constant(Value::None, expr))
        }
    }

    pub(super) fn items(&mut self, expr: &Expr) -> Result<ir::Expr> {
        let iter = self.iter(expr)?;
        Ok(self.materialize(iter, expr))
    }

    /// A comprehension over `iter`. `body` makes the element, and maybe a filter, from the item.
    pub(super) fn each(
        &mut self,
        collect: Collect,
        iter: Iter,
        expr: &Expr,
        body: impl FnOnce(&mut Self, ir::Expr) -> Result<(ir::Expr, Option<ir::Expr>)>,
    ) -> Result<ir::Expr> {
        let slot = self.temporary();
        let (element, filter) = body(self, self.make(ExprKind::Local(slot), expr))?;
        let levels = vec![Level { target: Target::Local(slot), iter, filters: filter.into_iter().collect() }];
        Ok(self.make(ExprKind::Comprehension(Comprehension { collect, element, levels }), expr))
    }

    /// A generator, `map` or `filter`, consumed as `collect` says.
    pub(super) fn lazy(&mut self, expr: &Expr, collect: Collect) -> Result<Option<ir::Expr>> {
        // Passing out of an iterator, StopIteration ends it or becomes a RuntimeError.
        let may_stop = |part: &Expr| {
            part.as_call_expr()
                .is_some_and(|call| call.arguments.len() == 1 && self.library(&call.func).as_deref() == Some("next"))
        };
        if self.is_lazy(expr) && ast::helpers::any_over_expr(expr, &may_stop) {
            return self.refuse("`next` with no default inside a generator", expr, "give it a default");
        }
        match expr {
            Expr::Generator(generator) => {
                let kind = self.comprehension(collect, &[&generator.elt], &generator.generators, expr)?;
                Ok(Some(self.make(kind, expr)))
            }
            Expr::Call(call) if let ([function, items], []) = (&*call.arguments.args, &*call.arguments.keywords) => {
                let is_filter = match self.library(&call.func).as_deref() {
                    Some("map") => false,
                    Some("filter") => true,
                    _ => return Ok(None),
                };
                let iter = if collect == Collect::List { self.iter(items)? } else { self.plain_iter(items)? };
                let body = |this: &mut Self, item: ir::Expr| {
                    let applied = if is_filter && function.is_none_literal_expr() {
                        item.clone()
                    } else {
                        this.apply(function, item.clone())?
                    };
                    Ok(if is_filter { (item, Some(applied)) } else { (applied, None) })
                };
                self.each(collect, iter, expr, body).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// `function(item)`, where `item` is a temporary and `function` is a lambda or names a function.
    pub(super) fn apply(&mut self, function: &Expr, item: ir::Expr) -> Result<ir::Expr> {
        let ExprKind::Local(slot) = *item.kind else { unreachable!("items are temporaries") };
        let outer = self.scope.len();
        let applied = match function {
            Expr::Lambda(ast::ExprLambda { parameters: Some(parameters), body, .. })
                if parameters.len() == 1 && parameters.args.first().is_some_and(|only| only.default.is_none()) =>
            {
                if !crate::syntax::Mentions::of(body).bound.is_empty() {
                    return self.refuse("`:=` in a lambda", function, "use `def`");
                }
                self.scope.push((parameters.args[0].name().as_str().into(), slot));
                self.expr(body)
            }
            _ => {
                // Written out as a call, so that it means whatever a call of it means. No program can spell this name.
                self.scope.push(("<item>".into(), slot));
                let mut call = crate::syntax::parse_expression("f(x)", self.source)?;
                if let Expr::Call(call) = &mut call {
                    let mut argument = call.arguments.args[0].clone();
                    if let Expr::Name(name) = &mut argument {
                        name.id = "<item>".into();
                    }
                    (call.arguments.args[0], *call.func) = (argument, function.clone());
                }
                self.expr(&call).map(|call| ir::Expr { span: self.span(function), ..call })
            }
        };
        self.scope.truncate(outer);
        applied
    }

    /// Two elements make a pair, for a dict.
    pub(super) fn comprehension(
        &mut self,
        collect: Collect,
        elements: &[&Expr],
        generators: &[ast::Comprehension],
        expr: &Expr,
    ) -> Result<ExprKind> {
        let (outer, class) = (self.scope.len(), self.class);
        let mut levels = Vec::new();
        for (index, generator) in generators.iter().enumerate() {
            let iter =
                if collect == Collect::List { self.iter(&generator.iter)? } else { self.plain_iter(&generator.iter)? };
            if index == 0 {
                // All the targets are the comprehension's own from here on, and a class body's names are out of sight.
                for name in generators.iter().flat_map(|generator| crate::syntax::Mentions::of(&generator.target).bound)
                {
                    let slot = self.temporary();
                    self.scope.push((name.into(), slot));
                }
                self.class = class.filter(|_| !self.is_top_level);
            }
            if generator.is_async {
                return self.refuse("`async for`", expr, "use a plain `for`");
            }
            levels.push(Level { target: self.target(&generator.target)?, iter, filters: self.exprs(&generator.ifs)? });
        }
        let mut parts = self.exprs(elements.iter().copied())?;
        let element = if parts.len() == 1 { parts.remove(0) } else { self.make(ExprKind::Tuple(parts), expr) };
        self.scope.truncate(outer);
        self.class = class;
        Ok(ExprKind::Comprehension(Comprehension { collect, element, levels }))
    }
}
