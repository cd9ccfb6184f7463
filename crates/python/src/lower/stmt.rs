//! Statements.

use super::Lowerer;
use super::expr::operator;
use crate::error::Result;
use crate::module::is_inert;
use crate::names::Binding;
use ir::{Block, Exception, ExprKind, Head, Iter, Loop, StmtKind, Target, Try, Value};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

impl Lowerer<'_> {
    pub fn block(&mut self, body: &[Stmt]) -> Result<Block> {
        // The target of a `for` is stored just before its body.
        let mut block: Block = body.first().and_then(|first| self.take_check(first)).into_iter().collect();
        for stmt in body.iter().filter(|stmt| !is_inert(stmt)) {
            match stmt {
                Stmt::Match(matched) => block.extend(self.match_cases(matched)?),
                Stmt::Expr(call) if let Some(steps) = self.feed(&call.value)? => block.extend(steps),
                Stmt::Expr(call) if let Some(steps) = self.sort(&call.value)? => block.extend(steps),
                Stmt::AnnAssign(ast::StmtAnnAssign { value: None, target, .. }) if target.is_name_expr() => {}
                Stmt::Delete(delete) => {
                    for target in &delete.targets {
                        let kind = match self.target(target)? {
                            Target::Item(base, key) => StmtKind::Delete(base, key),
                            slice @ Target::Slice(..) => {
                                StmtKind::Assign(vec![slice], self.make(ExprKind::List(Vec::new()), target))
                            }
                            _ => return self.refuse("`del` of a name or an attribute", target, "assign `None`"),
                        };
                        block.push(ir::Stmt { kind, span: self.span(stmt) });
                    }
                }
                _ => block.push(ir::Stmt { kind: self.stmt(stmt)?, span: self.span(stmt) }),
            }
            block.extend(self.take_check(stmt));
        }
        Ok(block)
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<StmtKind> {
        Ok(match stmt {
            Stmt::Expr(value) => StmtKind::Expr(self.expr(&value.value)?),
            Stmt::Assign(assign) => StmtKind::Assign(
                assign.targets.iter().map(|target| self.target(target)).collect::<Result<_>>()?,
                self.expr(&assign.value)?,
            ),
            Stmt::AnnAssign(assign) if let Some(value) = &assign.value => {
                StmtKind::Assign(vec![self.target(&assign.target)?], self.expr(value)?)
            }
            Stmt::AugAssign(update) if let Some(op) = operator(update.op) => match self.target(&update.target)? {
                Target::Global(_) | Target::Slice(..) => {
                    return self.refuse("this augmented assignment", stmt, "write it out with `=`");
                }
                target => StmtKind::Update(target, op, self.expr(&update.value)?),
            },
            Stmt::Return(returned) => StmtKind::Return(
                returned.value.as_ref().map_or(Ok(self.constant(Value::None, stmt)), |value| self.expr(value))?,
            ),
            Stmt::If(choice) => {
                let (mut branches, mut orelse) =
                    (vec![(self.expr(&choice.test)?, self.block(&choice.body)?)], Vec::new());
                for clause in &choice.elif_else_clauses {
                    match &clause.test {
                        Some(test) => branches.push((self.expr(test)?, self.block(&clause.body)?)),
                        None => orelse = self.block(&clause.body)?,
                    }
                }
                StmtKind::If(branches, orelse)
            }
            Stmt::While(looped) => {
                let head = Head::While(self.expr(&looped.test)?);
                self.looped(head, TextRange::new(stmt.start(), looped.test.end()), &looped.body, &looped.orelse)?
            }
            Stmt::For(looped) if !looped.is_async => {
                let (iter, target) = (self.plain_iter(&looped.iter)?, self.target(&looped.target)?);
                let position = self.position(&target, &iter);
                self.looped(
                    Head::For { target, iter, position },
                    TextRange::new(stmt.start(), looped.iter.end()),
                    &looped.body,
                    &looped.orelse,
                )?
            }
            Stmt::Break(_) => StmtKind::Break,
            Stmt::Continue(_) => StmtKind::Continue,
            Stmt::Assert(assert) => {
                let denied = ExprKind::Not(self.expr(&assert.test)?);
                let raise = ir::Stmt {
                    kind: StmtKind::Raise(Exception::ASSERTION, self.exprs(assert.msg.as_deref())?),
                    span: self.span(stmt),
                };
                StmtKind::If(vec![(self.make(denied, &*assert.test), vec![raise])], Vec::new())
            }
            Stmt::Raise(raise) => self.raise(raise)?,
            Stmt::Try(tried) if !tried.is_star => self.attempt(tried)?,
            Stmt::Global(_) | Stmt::Nonlocal(_) => {
                return self.refuse(
                    "`global` or `nonlocal`",
                    stmt,
                    "pass the value in and return the new one, or keep it on `self`",
                );
            }
            Stmt::With(with) => {
                return self.refuse(
                    "`with`",
                    &with.items[0],
                    "check the function that holds the logic, without the lock or the file",
                );
            }
            Stmt::FunctionDef(ast::StmtFunctionDef { name, .. }) | Stmt::ClassDef(ast::StmtClassDef { name, .. }) => {
                return self.refuse("a definition in this place", name, "move it to the top level");
            }
            Stmt::Import(_) | Stmt::ImportFrom(_) => {
                return self.refuse("an import in this place", stmt, "move it to the top level");
            }
            _ => return self.refuse("this statement", stmt, "rewrite it, or let `gate` test the code on CPython"),
        })
    }

    fn looped(&mut self, head: Head, header: TextRange, body: &[Stmt], orelse: &[Stmt]) -> Result<StmtKind> {
        Ok(StmtKind::Loop(Box::new(Loop {
            span: self.span(&header),
            head,
            body: self.block(body)?,
            orelse: self.block(orelse)?,
        })))
    }

    /// The ghost slot of a `for`. Named `@i`, it stands for the index `i` in that loop's invariants; else it is `_k`.
    pub(super) fn position(&mut self, target: &Target, iter: &Iter) -> ir::Slot {
        let index = match (target, iter) {
            (Target::Local(slot), Iter::Range(_)) => Some(*slot),
            (Target::Local(slot), Iter::Reversed(inner)) if matches!(**inner, Iter::Range(_)) => Some(*slot),
            (Target::Unpack(parts), Iter::Enumerate(..)) if let [Target::Local(slot), _] = parts[..] => Some(slot),
            _ => None,
        };
        let is_free = |name: &String| !self.slots.iter().any(|own| **own == **name);
        let name = match index.map(|slot| &self.slots[slot]).filter(|name| !name.starts_with('_')) {
            Some(name) => format!("@{name}"),
            None => ["_k".to_owned()]
                .into_iter()
                .chain((2..).map(|count| format!("_k{count}")))
                .find(is_free)
                .unwrap_or_default(),
        };
        let slot = self.temporary();
        self.slots[slot] = name.into();
        slot
    }

    pub(super) fn target(&mut self, target: &Expr) -> Result<Target> {
        Ok(match target {
            Expr::Name(name) => match (self.local(&name.id), self.binding(&name.id)) {
                (Some(slot), _) => Target::Local(slot),
                (_, Some(Binding::Global(global))) if self.is_top_level => Target::Global(global),
                _ => return self.refuse("assigning to this name", target, "rename it"),
            },
            Expr::Attribute(attribute) if !attribute.attr.ends_with("__") => {
                let name = self.attribute_name(&attribute.attr);
                self.note_store(&attribute.value, &name)?;
                Target::Attribute(self.expr(&attribute.value)?, name)
            }
            Expr::Subscript(subscript) => match &*subscript.slice {
                Expr::Slice(slice) if slice.step.is_none() => {
                    let base = self.expr(&subscript.value)?;
                    Target::Slice(
                        base,
                        Box::new([
                            self.expr_or(slice.lower.as_deref(), Value::None, target)?,
                            self.expr_or(slice.upper.as_deref(), Value::None, target)?,
                        ]),
                    )
                }
                index => Target::Item(self.expr(&subscript.value)?, self.expr(index)?),
            },
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                Target::Unpack(elts.iter().map(|part| self.target(part)).collect::<Result<_>>()?)
            }
            _ => {
                return self.refuse(
                    "this target",
                    target,
                    "assign to names, attributes and items, and use slices in place of `*`",
                );
            }
        })
    }

    fn exception(&self, class: &Expr) -> Result<Exception> {
        match self.resolve(class) {
            Some(Binding::Exception(exception)) => Ok(exception),
            _ => self.refuse(
                "this exception class",
                class,
                "use a common built-in one, or define `class Name(Exception): pass`",
            ),
        }
    }

    fn raise(&mut self, raise: &ast::StmtRaise) -> Result<StmtKind> {
        let is_caught = |expr: &Expr| {
            expr.as_name_expr()
                .is_some_and(|name| self.caught.last().and_then(Option::as_deref) == Some(name.id.as_str()))
        };
        if raise.cause.as_deref().is_some_and(|cause| !cause.is_none_literal_expr() && !is_caught(cause)) {
            return self.refuse("this cause", raise, "drop the `from` part");
        }
        match raise.exc.as_deref() {
            None if self.caught.is_empty() => {
                self.refuse("a bare `raise` outside `except`", raise, "name the exception")
            }
            None => Ok(StmtKind::Reraise),
            Some(name) if is_caught(name) => Ok(StmtKind::Reraise),
            Some(Expr::Call(call)) if call.arguments.keywords.is_empty() => {
                Ok(StmtKind::Raise(self.exception(&call.func)?, self.exprs(&call.arguments.args)?))
            }
            Some(class) => Ok(StmtKind::Raise(self.exception(class)?, Vec::new())),
        }
    }

    fn attempt(&mut self, tried: &ast::StmtTry) -> Result<StmtKind> {
        let (body, mut handlers) = (self.block(&tried.body)?, Vec::new());
        for ast::ExceptHandler::ExceptHandler(handler) in &tried.handlers {
            let classes = match handler.type_.as_deref() {
                None => vec![Exception::ANY],
                Some(Expr::Tuple(tuple)) => {
                    tuple.elts.iter().map(|class| self.exception(class)).collect::<Result<_>>()?
                }
                Some(class) => vec![self.exception(class)?],
            };
            // Python unbinds the name afterwards, and makes it local throughout the function.
            if let Some(name) =
                handler.name.as_ref().filter(|name| self.local(name).is_some() || self.binding(name).is_some())
            {
                return self.refuse(&format!("giving `{name}` a second meaning"), name, "rename the exception");
            }
            self.caught.push(handler.name.as_ref().map(ToString::to_string));
            handlers.push((classes, self.block(&handler.body)?));
            self.caught.pop();
        }
        let orelse = self.block(&tried.orelse)?;
        // A bare `raise` in `finally` means whichever exception is passing through.
        let outer = std::mem::take(&mut self.caught);
        let finally = self.block(&tried.finalbody)?;
        self.caught = outer;
        Ok(StmtKind::Try(Box::new(Try { body, handlers, orelse, finally })))
    }
}
