//! Expressions.

use super::Executor;
use crate::heap::shared;
use crate::sym::{Seq, Sym, Table};
use ir::{Args, Attribute, Builtin, CmpOp, Exception, Expr, ExprKind, FunctionId, Method, Name, Node};
use smt::Term;

/// Whether evaluating `expr` can change an object.
fn may_mutate(expr: &Expr) -> bool {
    let calls = |node| {
        matches!(node, Node::Expr(expr) if matches!(*expr.kind, ExprKind::Call(..) | ExprKind::New(..) | ExprKind::Method(..) | ExprKind::Attribute(..))).then_some(())
    };
    !Node::Expr(expr).collect(calls).is_empty()
}

impl Executor<'_> {
    pub fn eval(&mut self, expr: &Expr) -> Sym {
        let value = self.peek(expr);
        if matches!(*expr.kind, ExprKind::Item(..)) {
            self.inner_sharing |= value.contains(&|part| matches!(part, Sym::Frozen(_)));
        }
        value
    }

    /// Like `eval`, for a value that is used at once and not kept.
    fn peek(&mut self, expr: &Expr) -> Sym {
        if self.state.is_dead() {
            return Sym::Never;
        }
        let outer = std::mem::replace(&mut self.span, expr.span);
        let value = match &*expr.kind {
            ExprKind::Const(value) => Sym::from_value(value),
            ExprKind::Local(slot) => self.local(*slot),
            ExprKind::Capture(slot) => self.state.locals[*slot].clone(),
            ExprKind::Global(global) => match self.global(*global) {
                Sym::Unbound => self.raise(Exception::NAME),
                value => value,
            },
            ExprKind::Bind(slot, value) => {
                let value = self.eval(value);
                self.assign(&ir::Target::Local(*slot), &value);
                self.state.locals[*slot].clone()
            }
            ExprKind::Not(value) => Sym::Bool(!self.test(value)),
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.eval(left), self.eval(right));
                self.binary(*op, &left, &right)
            }
            ExprKind::Compare(first, rest) => {
                let first = self.eval(first);
                self.chain(&first, rest)
            }
            ExprKind::And(parts) => self.short_circuit(parts, false, false),
            ExprKind::Or(parts) => self.short_circuit(parts, true, false),
            ExprKind::If(condition, then, otherwise) => {
                let condition = self.test(condition);
                self.branch(condition, |this, taken| this.eval(if taken { then } else { otherwise }))
            }
            ExprKind::Tuple(items) => Sym::Tuple(self.eval_all(items)),
            ExprKind::List(items) => {
                Sym::List(Seq::of(&self.eval_all(items).iter().map(|item| self.store(item)).collect::<Vec<_>>()))
            }
            ExprKind::Dict(pairs) => pairs.iter().fold(Sym::Dict(Table::empty()), |dict, (key, value)| {
                let (key, value) = (self.eval(key), self.eval(value));
                let value = self.store(&value);
                self.with_item(&dict, &key, &value)
            }),
            ExprKind::Item(base, key) => {
                let base = if matches!(*base.kind, ExprKind::Item(..)) && may_mutate(key) {
                    self.eval(base)
                } else {
                    self.peek(base)
                };
                let key = self.eval(key);
                self.item(&base, &key)
            }
            ExprKind::Slice(base, bounds) => {
                let values = [vec![self.eval(base)], self.eval_all(bounds)].concat();
                self.each_read(&values, &mut |this, values| this.slice(&values[0], &values[1..]))
            }
            ExprKind::Attribute(base, name) => {
                let base = self.eval(base);
                self.attribute(&base, name)
            }
            ExprKind::Builtin(Builtin::Len, args) => {
                let value = self.peek(&args[0]);
                self.each(&value, &mut |this, value| match this.class_attribute(value, "__len__") {
                    Some(Attribute::Method(function)) => match this.call(function, std::slice::from_ref(value)) {
                        Sym::Int(len) => {
                            this.stuck_if(!len.between(0, Term::int(i64::MAX)), "a `__len__` out of range");
                            Sym::Int(len)
                        }
                        _ => this.stuck("this `__len__`"),
                    },
                    _ => this.builtin(Builtin::Len, std::slice::from_ref(value)),
                })
            }
            ExprKind::Builtin(builtin, args) => {
                let args = self.eval_all(args);
                self.builtin(*builtin, &args)
            }
            ExprKind::Call(function, args) => self.call_with(*function, None, args),
            ExprKind::New(class, args) => match self.program.classes[*class].attribute("__init__") {
                Some(Attribute::Method(init)) => {
                    let instance = self.name(&Sym::Object(Some(*class), Vec::new()));
                    if self.call_with(init, Some(&instance), args) == Sym::None {
                        instance
                    } else {
                        self.stuck("a constructor that returns a value")
                    }
                }
                _ => self.stuck("this constructor"),
            },
            ExprKind::Method(receiver, name, method, args) => self.invoke(receiver, name, *method, args),
            ExprKind::Comprehension(comprehension) => {
                self.comprehensions += 1;
                let value = self.comprehend(comprehension, &comprehension.levels);
                self.comprehensions -= 1;
                value
            }
        };
        self.span = outer;
        value
    }

    pub(super) fn eval_all(&mut self, exprs: &[Expr]) -> Vec<Sym> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    /// The truth of `expr`.
    pub(super) fn test(&mut self, expr: &Expr) -> Term {
        let value = match &*expr.kind {
            ExprKind::And(parts) => self.short_circuit(parts, false, true),
            ExprKind::Or(parts) => self.short_circuit(parts, true, true),
            _ => self.peek(expr),
        };
        self.truth(&value)
    }

    fn global(&self, global: usize) -> Sym {
        shared(&Sym::from_value(&self.program.globals[global]))
    }

    pub(super) fn local(&mut self, slot: usize) -> Sym {
        let value = self.state.locals[slot].clone();
        self.unless_unbound(value, &mut |this| this.raise(Exception::UNBOUND_LOCAL))
    }

    fn unless_unbound(&mut self, value: Sym, missing: &mut dyn FnMut(&mut Self) -> Sym) -> Sym {
        if !value.options().iter().any(|(_, option)| *option == Sym::Unbound) {
            return value;
        }
        self.each(&value, &mut |this, option| if *option == Sym::Unbound { missing(this) } else { option.clone() })
    }

    /// `and` ends at the first false part and `or` at the first true one. With `as_truth`, only that matters.
    fn short_circuit(&mut self, parts: &[Expr], ends_on: bool, as_truth: bool) -> Sym {
        if parts.len() > 1 {
            // Halving keeps a long chain shallow.
            let (front, back) = parts.split_at(parts.len() / 2);
            let value = self.short_circuit(front, ends_on, as_truth);
            let truth = self.truth(&value);
            let ended = if let Sym::Bool(_) = value { Sym::Bool(Term::bool(ends_on)) } else { value };
            return self.branch(truth, |this, taken| {
                if taken == ends_on { ended.clone() } else { this.short_circuit(back, ends_on, as_truth) }
            });
        }
        if as_truth { Sym::Bool(self.test(&parts[0])) } else { self.eval(&parts[0]) }
    }

    fn chain(&mut self, left: &Sym, rest: &[(CmpOp, Expr)]) -> Sym {
        let (op, next) = &rest[0];
        let right = if rest.len() == 1 { self.peek(next) } else { self.eval(next) };
        let holds = self.compare(*op, left, &right);
        if rest.len() == 1 {
            Sym::Bool(holds)
        } else {
            self.branch(
                holds,
                |this, taken| if taken { this.chain(&right, &rest[1..]) } else { Sym::Bool(Term::bool(false)) },
            )
        }
    }

    fn class_attribute(&self, value: &Sym, name: &str) -> Option<Attribute> {
        if let Sym::Object(Some(class), _) = self.state.read(value) {
            self.program.classes[class].attribute(name)
        } else {
            None
        }
    }

    pub(super) fn attribute(&mut self, base: &Sym, name: &Name) -> Sym {
        self.each(base, &mut |this, base| match (this.state.read(base), this.class_attribute(base, name)) {
            (_, Some(Attribute::Property(getter))) => this.call(getter, std::slice::from_ref(base)),
            (object @ Sym::Object(..), attribute) => {
                let field = if let Sym::Frozen(_) = base { shared(&object.field(name)) } else { object.field(name) };
                this.unless_unbound(field, &mut |this| match attribute {
                    Some(Attribute::Constant(global)) => this.global(global),
                    Some(_) => this.stuck("a method used as a value"),
                    None => this.raise(Exception::ATTRIBUTE),
                })
            }
            (Sym::Enum(class, member), _) if &**name == "name" || &**name == "value" => {
                let members = this.program.classes[class].members.iter().map(|(own, value)| {
                    Sym::from_value(&if &**name == "name" { ir::Value::text(own) } else { value.clone() })
                });
                Seq::of(&members.collect::<Vec<_>>()).at(member)
            }
            (Sym::None, _) => this.raise(Exception::ATTRIBUTE),
            _ => this.stuck("this attribute"),
        })
    }

    fn call_with(&mut self, function: FunctionId, receiver: Option<&Sym>, args: &Args) -> Sym {
        let values = receiver.cloned().into_iter().chain(self.eval_all(&args.values)).collect();
        match self.program.functions[function].arrange(values, &args.keywords, |global| self.global(global)) {
            Some(values) if !self.state.is_dead() => self.call(function, &values),
            _ => self.raise(Exception::TYPE),
        }
    }

    fn invoke(&mut self, receiver: &Expr, name: &Name, method: Option<Method>, args: &Args) -> Sym {
        let (span, mutates) = (self.span, method.is_some_and(Method::mutates));
        let place = self.place(receiver);
        let value = self.at(&place);
        let is_direct = value == place.root;
        // The arguments could move the receiver away from its place.
        self.inner_sharing |= !is_direct && args.values.iter().any(may_mutate);
        self.span = span;
        self.each(&value, &mut |this, value| match (this.class_attribute(value, name), method) {
            (Some(Attribute::Method(function)), _) => {
                this.inner_sharing |= !is_direct;
                this.call_with(function, Some(value), args)
            }
            (Some(Attribute::Static(function)), _) => this.call_with(function, None, args),
            _ if *value == Sym::None => this.raise(Exception::ATTRIBUTE),
            (None, Some(method)) if args.keywords.is_empty() => {
                let args = this.eval_all(&args.values);
                if !mutates {
                    return this.method(method, value, &args);
                }
                let mut place = place.clone();
                if is_direct {
                    place.root = value.clone();
                }
                this.change(&place, &mut |this, container| this.mutate(method, container, &args))
            }
            _ => this.stuck("this method call"),
        })
    }
}
