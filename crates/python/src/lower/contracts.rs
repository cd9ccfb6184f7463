//! What contracts in the source add to the lowering of ordinary code.

use super::Lowerer;
use crate::error::Result;
use crate::inline::Stages;
use ir::{Args, Attribute, ExprKind, FunctionId, StmtKind, Value};
use ruff_python_ast::Expr;
use ruff_text_size::Ranged;

/// A name, or a path such as `OLD.count`, that stands for a value in a contract.
#[derive(Clone)]
pub(crate) struct Alias {
    pub path: String,
    pub kind: ExprKind,
    /// How a spec would write it.
    pub text: String,
}

fn path(expr: &Expr) -> Option<(&str, Option<&str>)> {
    match expr {
        Expr::Name(name) => Some((&name.id, None)),
        Expr::Attribute(path) => Some((&path.value.as_name_expr()?.id, Some(&path.attr))),
        _ => None,
    }
}

fn spells(text: &str, path: (&str, Option<&str>)) -> bool {
    text.split_once('.').map_or((text, None), |(root, field)| (root, Some(field))) == path
}

impl Lowerer<'_> {
    /// Lowers `expr` with these aliases, and writes it out with them replaced.
    pub fn aliased(&mut self, aliases: Vec<Alias>, expr: &Expr) -> Result<(ir::Expr, String)> {
        self.aliases = aliases;
        let (lowered, mut text) = (self.expr(expr)?, self.program.text(self.span(expr)).to_owned());
        self.replaced.sort_by_key(|(range, _)| std::cmp::Reverse(range.start()));
        self.replaced.dedup();
        for (range, replacement) in std::mem::take(&mut self.replaced) {
            text.replace_range(std::ops::Range::<usize>::from(range - expr.start()), &replacement);
        }
        Ok((lowered, text))
    }

    pub(super) fn is_alias(&self, name: &str) -> bool {
        self.aliases.iter().any(|alias| alias.path.split('.').next() == Some(name))
    }

    pub(super) fn alias(&mut self, expr: &Expr) -> Option<ExprKind> {
        let path = path(expr).filter(|(root, _)| !self.aliases.is_empty() && self.local(root).is_none())?;
        let alias = self.aliases.iter().find(|alias| spells(&alias.path, path))?;
        self.replaced.push((expr.range(), alias.text.clone()));
        Some(alias.kind.clone())
    }

    fn is_instance(&self, expr: &Expr) -> bool {
        let (Some(instance), Some(path)) = (&self.instance, path(expr)) else { return false };
        spells(instance, path) && self.local(path.0).is_none_or(|slot| slot == 0 && self.view.is_none())
    }

    /// The method or property `name`, without the invariant checks that icontract leaves out when `receiver` is `self`.
    pub(super) fn unguarded(&mut self, receiver: &Expr, name: &str, is_called: bool) -> Option<FunctionId> {
        let guarded = match self.program.classes[self.class?].attribute(name).filter(|_| self.is_instance(receiver))? {
            Attribute::Method(function) if is_called => function,
            Attribute::Property(function) if !is_called => function,
            _ => return None,
        };
        let function = *self.names.enforced.unguarded.get(&guarded)?;
        self.uses.functions.push(function);
        Some(function)
    }

    /// `function(receiver, …args)`.
    pub(super) fn call_on(&mut self, function: FunctionId, receiver: &Expr, mut args: Args) -> Result<ExprKind> {
        args.values.insert(0, self.expr(receiver)?);
        Ok(ExprKind::Call(function, args))
    }

    /// Notes a store to a field, which may set off a check of the invariants.
    pub(super) fn note_store(&mut self, base: &Expr, name: &str) -> Result<()> {
        let (enforced, class) = (&self.names.enforced, self.class.filter(|_| self.is_instance(base)));
        let is_guarded = |class: &ir::Class| matches!(class.attribute(name), Some(Attribute::Method(own)) if enforced.unguarded.contains_key(&own));
        if self.program.classes.iter().any(is_guarded) {
            return self.refuse(&format!("a field called like the method `{name}`"), base, "rename one of the two");
        }
        match class.map(|class| enforced.watchers.get(&class)) {
            Some(Some(watcher)) if self.due_check.replace(*watcher).is_some() => {
                self.refuse("setting several fields at once under `deal.inv`", base, "give each a statement of its own")
            }
            None if !enforced.watchers.is_empty() => {
                self.refuse("setting a field from outside its class, beside `deal.inv`,", base, "set it in a method")
            }
            _ => Ok(()),
        }
    }

    /// The check that the latest store has made due.
    pub(super) fn take_check(&mut self, near: &impl Ranged) -> Option<ir::Stmt> {
        let watcher = self.due_check.take()?;
        self.uses.functions.push(watcher);
        let args = Args { values: vec![self.make(ExprKind::Local(0), near)], keywords: Vec::new() };
        Some(ir::Stmt { kind: StmtKind::Expr(self.make(ExprKind::Call(watcher, args), near)), span: self.span(near) })
    }

    /// A decorated function's call of itself, with the checks beside it so that the recursion stays direct. Whether
    /// icontract checks such a call depends on the calls before it, so there a breach is only unmodelled.
    pub(super) fn call_self(&mut self, stages: Stages, args: Args, near: &Expr) -> ExprKind {
        self.uses.functions.extend([stages.before, stages.after]);
        let slots: Vec<usize> = args.values.iter().map(|_| self.temporary()).collect();
        let bound = slots.iter().zip(args.values).map(|(slot, value)| self.make(ExprKind::Bind(*slot, value), near));
        let locals: Vec<ir::Expr> = slots.iter().map(|slot| self.make(ExprKind::Local(*slot), near)).collect();
        let call = |function, values| ExprKind::Call(function, Args { values, keywords: args.keywords.clone() });
        let is_enforced = self.constant(Value::Bool(stages.is_deal), near);
        let before = call(stages.before, [is_enforced.clone()].into_iter().chain(bound).collect());
        let leading = vec![is_enforced, self.make(before, near), self.make(call(stages.plain, locals.clone()), near)];
        call(stages.after, [leading, locals].concat())
    }
}
