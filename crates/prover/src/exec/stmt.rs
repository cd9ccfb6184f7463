//! Statements.

use super::{Executor, Jump};
use crate::sym::Sym;
use ir::{Block, Exception, Expr, Stmt, StmtKind, Target, Try};
use smt::Term;

impl Executor<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            self.span = stmt.span;
            if !self.proceeds() {
                return;
            }
            let jump = match &stmt.kind {
                StmtKind::Break => Jump::Break,
                StmtKind::Continue => Jump::Continue,
                StmtKind::Return(value) => Jump::Return(self.eval(value)),
                StmtKind::Reraise => Jump::Raise(self.handling.last().copied().unwrap_or(Exception::RUNTIME)),
                StmtKind::Raise(exception, args) => {
                    self.eval_all(args);
                    Jump::Raise(*exception)
                }
                other => {
                    self.step(other);
                    continue;
                }
            };
            self.span = stmt.span;
            self.jump_if(Term::bool(true), jump);
        }
    }

    fn step(&mut self, stmt: &StmtKind) {
        match stmt {
            StmtKind::Expr(value) => drop(self.eval(value)),
            StmtKind::Assign(targets, value) => {
                let value = self.eval(value);
                let value = if targets.len() > 1 { self.name(&value) } else { value };
                targets.iter().for_each(|target| self.assign(target, &value));
            }
            StmtKind::Update(target, op, value) => self.update(target, *op, value),
            StmtKind::Delete(base, key) => {
                let (place, key) = (self.place(base), self.eval(key));
                self.change(&place, &mut |this, container| this.remove_item(container, &key));
            }
            StmtKind::If(branches, orelse) => self.choose(branches, orelse),
            StmtKind::Loop(looped) => self.repeat(looped),
            StmtKind::Try(tried) => self.attempt(tried),
            _ => drop(self.stuck("this statement")),
        }
    }

    fn choose(&mut self, branches: &[(Expr, Block)], orelse: &Block) {
        let mut ends = Vec::new();
        let (path, exits) = (self.state.path, self.exits.len());
        for (condition, body) in branches {
            let condition = self.test(condition);
            let rest = self.state.under(!condition);
            self.state = self.state.under(condition);
            self.block(body);
            ends.push(std::mem::replace(&mut self.state, rest));
        }
        self.block(orelse);
        ends.into_iter().rev().for_each(|end| drop(self.rejoin(end, &Sym::Never, &Sym::Never)));
        if self.exits.len() == exits && !self.state.is_dead() && self.sites.is_empty() {
            self.state.path = path;
        }
    }

    pub(super) fn assign(&mut self, target: &Target, value: &Sym) {
        if self.state.is_dead() {
            return;
        }
        match target {
            Target::Local(slot) => {
                let value = self.name(value);
                self.state.set(*slot, value);
            }
            Target::Attribute(base, name) => {
                let base = self.eval(base);
                self.set_attribute(&base, name, value, true);
            }
            Target::Item(base, key) => {
                let (place, key) = (self.place(base), self.eval(key));
                let value = self.store(value);
                self.change(&place, &mut |this, container| (this.with_item(container, &key, &value), Sym::None));
            }
            Target::Slice(base, bounds) => {
                let (place, bounds) = (self.place(base), self.eval_all(&bounds[..]));
                self.change(&place, &mut |this, container| (this.with_slice(container, &bounds, value), Sym::None));
            }
            Target::Unpack(targets) => {
                self.each_read(std::slice::from_ref(value), &mut |this, value| {
                    let items = match &value[0] {
                        Sym::Tuple(items) if items.len() == targets.len() => items.clone(),
                        other => {
                            let Some(items) = this.elements(other) else { return Sym::Never };
                            this.raise_if(!items.len.equals(targets.len() as i64), Exception::VALUE);
                            (0..targets.len()).map(|index| this.take_out(&items.at(Term::int(index)))).collect()
                        }
                    };
                    targets.iter().zip(&items).for_each(|(target, item)| this.assign(target, item));
                    Sym::None
                });
            }
            Target::Global(_) => drop(self.stuck("assigning to a global")),
        }
    }

    fn attempt(&mut self, tried: &Try) {
        let (mark, caught_before) = (self.exits.len(), std::mem::replace(&mut self.catches, true));
        self.block(&tried.body);
        let handler =
            |exception| tried.handlers.iter().find(|(classes, _)| self.program.exceptions.catches(classes, exception));
        let caught: Vec<_> = self.exits[mark..]
            .iter()
            .filter_map(|exit| {
                if let Jump::Raise(exception) = exit.jump { Some((exception, handler(exception)?)) } else { None }
            })
            .collect();
        let mut groups = Vec::new();
        for (exception, (_, body)) in caught {
            groups.push((exception, body, self.take_exits(mark, |jump| *jump == Jump::Raise(exception))));
        }
        self.block(&tried.orelse);
        for (exception, body, exits) in groups.into_iter().filter(|(.., exits)| !exits.is_empty()) {
            let so_far = self.state.clone();
            self.state.path = Term::bool(false);
            self.resume(exits);
            self.handling.push(exception);
            self.block(body);
            self.handling.pop();
            self.rejoin(so_far, &Sym::Never, &Sym::Never);
        }
        self.catches = caught_before;
        if !tried.finally.is_empty() {
            let straight = self.state.clone();
            for exit in self.take_exits(mark, |jump| !matches!(jump, Jump::Fail(_))) {
                self.state = exit.state;
                // The value that waits to be returned keeps its objects, whatever becomes of their variables.
                let jump =
                    if let Jump::Return(value) = &exit.jump { Jump::Return(self.name(value)) } else { exit.jump };
                self.block(&tried.finally);
                self.span = exit.span;
                self.jump_if(Term::bool(true), jump);
            }
            self.state = straight;
            self.block(&tried.finally);
        }
    }
}
