//! Statements.

use super::{Eval, Frame, Machine, Stop, unsupported};
use crate::builtin::Method;
use crate::code::{Attribute, BinOp, ExprKind, Head, Loop, Name, Slot, Stmt, StmtKind, Target, Try};
use crate::exception::Exception;
use crate::value::Value;
use crate::walk::Node;

pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

/// Brent's cycle search starts after this many iterations.
const PATIENCE: usize = 32;

impl Machine<'_> {
    pub(super) fn block(&mut self, block: &[Stmt], frame: &mut Frame) -> Eval<Flow> {
        for stmt in block {
            self.spend(1)?;
            let flow = match &stmt.kind {
                StmtKind::If(branches, orelse) => {
                    let mut chosen = orelse;
                    for (condition, body) in branches {
                        if self.test(condition, frame)? {
                            chosen = body;
                            break;
                        }
                    }
                    self.block(chosen, frame)
                }
                StmtKind::Loop(looped) => self.repeat(looped, frame),
                StmtKind::Try(tried) => self.attempt(tried, frame),
                StmtKind::Return(value) => self.eval(value, frame).map(Flow::Return),
                _ => self.simple(stmt, frame),
            };
            if flow.is_err() {
                self.stopped_at.get_or_insert(stmt.span);
            } else if !matches!(stmt.kind, StmtKind::If(..) | StmtKind::Loop(_) | StmtKind::Try(_)) {
                self.observe(|observer| observer.statement(stmt.span, frame));
            }
            if !matches!(flow, Ok(Flow::Next)) {
                return flow;
            }
        }
        Ok(Flow::Next)
    }

    #[inline(never)]
    fn simple(&mut self, stmt: &Stmt, frame: &mut Frame) -> Eval<Flow> {
        match &stmt.kind {
            StmtKind::Expr(value) => drop(self.eval(value, frame)?),
            StmtKind::Assign(targets, value) => {
                let value = self.eval(value, frame)?;
                targets.iter().try_for_each(|target| self.assign(target, value.clone(), frame))?;
            }
            StmtKind::Update(target, op, value) => self.update(target, *op, value, frame)?,
            StmtKind::Delete(base, key) => {
                let (base, key) = (self.eval(base, frame)?, self.eval(key, frame)?);
                if !matches!(base, Value::List(_) | Value::Dict(_)) {
                    return Err(unsupported("`del` on this type"));
                }
                self.item(&base, &key)?;
                self.method(Method::Pop, &base, &[key])?;
            }
            StmtKind::Raise(exception, args) => {
                for arg in args {
                    match self.eval(arg, frame) {
                        Ok(_) => {}
                        // The message is never read, but making it might have raised something else.
                        Err(Stop::Unsupported("printing this value" | "this format specification")) => {
                            (self.stopped_at, self.is_inexact) = (None, true)
                        }
                        Err(stop) => return Err(stop),
                    }
                }
                return Err((*exception).into());
            }
            StmtKind::Reraise => return Err(self.handling.last().copied().unwrap_or(Exception::RUNTIME).into()),
            StmtKind::Break => return Ok(Flow::Break),
            _ => return Ok(Flow::Continue),
        }
        Ok(Flow::Next)
    }

    pub(super) fn assign(&mut self, target: &Target, value: Value, frame: &mut Frame) -> Eval<()> {
        match target {
            Target::Local(slot) => frame.slots[*slot] = value,
            Target::Global(global) => self.globals[*global] = value,
            Target::Attribute(base, name) => {
                let base = self.eval(base, frame)?;
                self.set_attribute(&base, name, value)?;
            }
            Target::Item(base, key) => {
                let (base, key) = (self.eval(base, frame)?, self.eval(key, frame)?);
                self.set_item(&base, &key, value)?;
            }
            Target::Slice(base, bounds) => {
                let (base, low, high) =
                    (self.eval(base, frame)?, self.eval(&bounds[0], frame)?, self.eval(&bounds[1], frame)?);
                self.set_slice(&base, &low, &high, &value)?;
            }
            Target::Unpack(targets) => {
                let items = self.items(&value)?;
                if items.len() != targets.len() {
                    return Err(Exception::VALUE.into());
                }
                targets.iter().zip(items).try_for_each(|(target, item)| self.assign(target, item, frame))?;
            }
        }
        Ok(())
    }

    fn set_attribute(&mut self, base: &Value, name: &Name, value: Value) -> Eval<()> {
        let Value::Object(object) = base else {
            return Err(if let Value::None = base {
                Exception::ATTRIBUTE.into()
            } else {
                unsupported("setting an attribute of this type")
            });
        };
        let class = object.borrow().class;
        match class.and_then(|class| self.program.classes[class].attribute(name)) {
            Some(Attribute::Property(_)) => Err(Exception::ATTRIBUTE.into()),
            Some(Attribute::Method(_) | Attribute::Static(_)) => Err(unsupported("replacing a method")),
            _ => {
                object.borrow_mut().set(name, value);
                Ok(())
            }
        }
    }

    fn update(&mut self, target: &Target, op: BinOp, value: &crate::code::Expr, frame: &mut Frame) -> Eval<()> {
        let combine = |this: &mut Self, current: Value, frame: &mut Frame| {
            let operand = this.eval(value, frame)?;
            this.in_place(op, current, &operand)
        };
        match target {
            Target::Local(slot) => frame.slots[*slot] = combine(self, bound(&frame.slots[*slot])?, frame)?,
            Target::Attribute(base, name) => {
                let base = self.eval(base, frame)?;
                let current = self.attribute(&base, name)?;
                let result = combine(self, current, frame)?;
                self.set_attribute(&base, name, result)?;
            }
            Target::Item(base, key) => {
                let (base, key) = (self.eval(base, frame)?, self.eval(key, frame)?);
                let current = self.item(&base, &key)?;
                let result = combine(self, current, frame)?;
                self.set_item(&base, &key, result)?;
            }
            _ => return Err(unsupported("this augmented assignment")),
        }
        Ok(())
    }

    #[inline(never)]
    fn repeat(&mut self, looped: &Loop, frame: &mut Frame) -> Eval<Flow> {
        let mut cursor = if let Head::For { iter, .. } = &looped.head { Some(self.cursor(iter, frame)?) } else { None };
        let mut earlier: Option<(Vec<Slot>, Vec<Value>)> = None;
        for iteration in 0.. {
            self.spend(1)?;
            if let (Head::For { position, .. }, Some(cursor), true) = (&looped.head, &cursor, self.observer.is_some()) {
                frame.slots[*position] = cursor.position(iteration);
            }
            self.observe(|observer| observer.loop_head(looped.span, iteration, frame));
            let goes_on = match (&looped.head, &mut cursor) {
                (Head::For { target, .. }, Some(cursor)) => {
                    let item = cursor.next()?;
                    let found = item.is_some();
                    item.map_or(Ok(()), |item| self.assign(target, item, frame))?;
                    self.observe(|observer| observer.branch(looped.span, found, frame));
                    found
                }
                (Head::While(condition), _) => {
                    if iteration >= PATIENCE && self.repeats(looped, iteration, frame, &mut earlier) {
                        self.stopped_at = Some(looped.span);
                        return Err(Stop::Repeats);
                    }
                    self.test(condition, frame)?
                }
                _ => false,
            };
            if !goes_on {
                break;
            }
            match self.block(&looped.body, frame)? {
                Flow::Break => return Ok(Flow::Next),
                Flow::Return(value) => return Ok(Flow::Return(value)),
                Flow::Next | Flow::Continue => {}
            }
        }
        self.block(&looped.orelse, frame)
    }

    /// Whether everything that the loop reads is as it was at an earlier iteration.
    fn repeats(
        &mut self,
        looped: &Loop,
        iteration: usize,
        frame: &Frame,
        earlier: &mut Option<(Vec<Slot>, Vec<Value>)>,
    ) -> bool {
        if let Some((slots, values)) = earlier
            && slots
                .iter()
                .map(|slot| &frame.slots[*slot])
                .chain(&self.globals)
                .zip(values.iter())
                .all(|(now, then)| now.is_same(then))
        {
            return true;
        }
        if iteration.is_power_of_two() {
            let slots = live_slots(looped, frame);
            let values =
                slots.iter().map(|slot| &frame.slots[*slot]).chain(&self.globals).map(Value::snapshot).collect();
            *earlier = Some((slots, values));
        }
        false
    }

    #[inline(never)]
    fn attempt(&mut self, tried: &Try, frame: &mut Frame) -> Eval<Flow> {
        let outcome = match self.block(&tried.body, frame) {
            Ok(Flow::Next) => self.block(&tried.orelse, frame),
            Err(Stop::Raise(exception)) => {
                match tried.handlers.iter().find(|(classes, _)| self.program.exceptions.catches(classes, exception)) {
                    Some(_) if exception == Exception::RECURSION => Err(unsupported("catching a RecursionError")),
                    Some((_, body)) => {
                        self.stopped_at = None;
                        self.handling.push(exception);
                        let flow = self.block(body, frame);
                        self.handling.pop();
                        flow
                    }
                    None => Err(exception.into()),
                }
            }
            other => other,
        };
        if matches!(outcome, Ok(_) | Err(Stop::Raise(_))) {
            let flow = self.block(&tried.finally, frame)?;
            if !matches!(flow, Flow::Next) {
                self.stopped_at = None;
                return Ok(flow);
            }
        }
        outcome
    }
}

pub(super) fn bound(value: &Value) -> Eval<Value> {
    if let Value::Unbound = value { Err(Exception::UNBOUND_LOCAL.into()) } else { Ok(value.clone()) }
}

/// The slots that can steer a loop: all but the counters and logs that it only ever adds to.
fn live_slots(looped: &Loop, frame: &Frame) -> Vec<Slot> {
    let mut reads = vec![0i32; frame.slots.len()];
    let own = |expr| Node::Expr(expr).reads();
    let is_counter = |slot: Slot, op: &BinOp| {
        matches!(op, BinOp::Add | BinOp::Sub) && matches!(frame.slots[slot], Value::Int(_) | Value::Str(_))
    };
    Node::Loop(looped).walk(&mut |node| match node {
        Node::Stmt(Stmt { kind: StmtKind::Update(Target::Local(slot), op, _), .. }) if !is_counter(*slot, op) => {
            reads[*slot] += 1
        }
        Node::Stmt(Stmt { kind: StmtKind::Assign(targets, value), .. }) => {
            if let ([Target::Local(slot)], ExprKind::Binary(op, left, right)) = (&targets[..], &*value.kind)
                && is_counter(*slot, op)
                && (own(left) == Some(*slot) || own(right) == Some(*slot))
            {
                reads[*slot] -= 1;
            }
        }
        Node::Expr(expr) => match &*expr.kind {
            ExprKind::Method(receiver, _, Some(Method::Append), _) => {
                own(receiver)
                    .filter(|slot| matches!(frame.slots[*slot], Value::List(_)))
                    .into_iter()
                    .for_each(|slot| reads[slot] -= 1);
            }
            _ => node.reads().into_iter().for_each(|slot| reads[slot] += 1),
        },
        _ => {}
    });
    (0..reads.len()).filter(|slot| reads[*slot] > 0).collect()
}
