//! Both libraries switch checks off while others are running. Code that could tell is refused.

use super::enforce::Wrapper;
use crate::error::{Error, Result};
use crate::module::Module;
use ir::{Attribute, Builtin, ExprKind, FunctionId, Node};
use std::collections::HashSet;

impl Module<'_> {
    fn exprs_of(&self, function: FunctionId) -> Vec<&ExprKind> {
        Node::Block(self.program.functions[function].body.as_deref().unwrap_or_default())
            .collect(|node| if let Node::Expr(expr) = node { Some(&*expr.kind) } else { None })
    }

    fn callees(&self, kind: &ExprKind) -> Vec<FunctionId> {
        // `self.items.pop()` is taken to be the list's, even in a class that has a `pop`.
        let is_first_param = |value: &ir::Expr| matches!(*value.kind, ExprKind::Local(0));
        let (classes, name): (&[ir::Class], &str) = match kind {
            ExprKind::Call(function, _) => return vec![*function],
            ExprKind::New(class, _) => (&self.program.classes[*class..=*class], "__init__"),
            ExprKind::Method(receiver, name, built_in, _) if built_in.is_none() || is_first_param(receiver) => {
                (&self.program.classes, name)
            }
            ExprKind::Builtin(Builtin::Len, args) if is_first_param(&args[0]) => (&self.program.classes, "__len__"),
            ExprKind::Attribute(_, name) => (&self.program.classes, name),
            _ => return Vec::new(),
        };
        let function = |class: &ir::Class| match class.attribute(name)? {
            Attribute::Method(function) | Attribute::Static(function) | Attribute::Property(function) => Some(function),
            Attribute::Constant(_) => None,
        };
        classes.iter().filter_map(function).collect()
    }

    /// Every function that a call of one of `starts` may go on to call.
    fn reached(&self, starts: &[FunctionId]) -> HashSet<FunctionId> {
        let (mut found, mut waiting) = (HashSet::new(), starts.to_vec());
        while let Some(function) = waiting.pop() {
            let callees = self.exprs_of(function).into_iter().flat_map(|kind| self.callees(kind));
            waiting.extend(callees.filter(|callee| found.insert(*callee)));
        }
        found
    }

    pub(crate) fn check_reentry(&self) -> Result<()> {
        let is_deal_check =
            |id: &FunctionId| matches!(self.defs[*id].wrapper, Some(Wrapper::Before(own)) if own.is_deal);
        let prints = |id: &FunctionId| {
            self.exprs_of(*id).iter().any(|kind| matches!(kind, ExprKind::Builtin(Builtin::Print, _)))
        };
        for (id, def) in self.defs.iter().enumerate().filter(|(id, _)| self.program.functions[*id].body.is_some()) {
            let refuse = |what, help| Err(Error::unsupported(what, self.program.functions[id].span, help));
            if let Some((stages, checks)) = &def.checks {
                let (by_checks, by_body) = (self.reached(&[stages.before, stages.after]), self.reached(&[id]));
                if by_checks.contains(&stages.before) || stages.is_deal && by_checks.iter().any(is_deal_check) {
                    return refuse(
                        "a condition that calls a function whose checks it switches off",
                        "let the condition call a function with no decorators",
                    );
                }
                if by_body.contains(&stages.checked) {
                    return refuse(
                        "this kind of recursion under contract decorators",
                        "move the recursion into a function with no decorators",
                    );
                }
                if let Some(at) = checks.silent.filter(|_| by_body.iter().chain([&id]).any(prints)) {
                    return Err(Error::unsupported("`print` under this contract", at, "remove it, or allow `stdout`"));
                }
            }
            let is_guard = |other: &FunctionId| {
                self.names.enforced.unguarded.contains_key(other)
                    && self.defs[*other].class == def.class
                    && &*self.program.functions[*other].name != "__init__"
            };
            let is_guarded =
                def.class.is_some_and(|class| self.classes[class].invariants.iter().any(|own| !own.is_deal));
            if is_guarded && self.reached(&[id]).iter().any(is_guard) {
                return refuse(
                    "reaching a method of a class with invariants other than through `self`, from inside the class,",
                    "call it as `self.method()`",
                );
            }
        }
        Ok(())
    }
}
