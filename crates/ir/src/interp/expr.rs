//! Expressions.

use super::stmt::bound;
use super::{Eval, Frame, Machine, unsupported};
use crate::builtin::{Builtin, Method};
use crate::code::{Args, Attribute, CmpOp, Collect, Comprehension, Expr, ExprKind, Level, Name};
use crate::exception::Exception;
use crate::value::Value;

impl Machine<'_> {
    pub(super) fn eval(&mut self, expr: &Expr, frame: &mut Frame) -> Eval<Value> {
        let value = match &*expr.kind {
            ExprKind::Const(value) => Ok(value.clone()),
            ExprKind::Local(slot) => bound(&frame.slots[*slot]),
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.eval(left, frame)?, self.eval(right, frame)?);
                self.binary(*op, &left, &right)
            }
            ExprKind::Compare(first, rest) => self.chain(first, rest, frame),
            ExprKind::If(condition, then, otherwise) => {
                let chosen = if self.test(condition, frame)? { then } else { otherwise };
                self.eval(chosen, frame)
            }
            ExprKind::Call(function, args) => {
                let values = self.eval_all(&args.values, frame)?;
                self.call_with(*function, values, &args.keywords)
            }
            _ => self.eval_rest(expr, frame),
        };
        if value.is_err() {
            self.stopped_at.get_or_insert(expr.span);
        }
        value
    }

    /// Apart from `eval`, to keep the frames of deep Python recursion small.
    #[inline(never)]
    fn eval_rest(&mut self, expr: &Expr, frame: &mut Frame) -> Eval<Value> {
        Ok(match &*expr.kind {
            ExprKind::Capture(slot) => frame.slots[*slot].clone(),
            ExprKind::Global(global) => bound(&self.globals[*global]).map_err(|_| Exception::NAME)?,
            ExprKind::Bind(slot, value) => {
                frame.slots[*slot] = self.eval(value, frame)?;
                frame.slots[*slot].clone()
            }
            ExprKind::Not(value) => {
                let value = self.eval(value, frame)?;
                Value::Bool(!self.truth(&value)?)
            }
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                let decides = matches!(*expr.kind, ExprKind::Or(_));
                let mut value = self.eval(&parts[0], frame)?;
                for part in &parts[1..] {
                    if self.truth(&value)? == decides {
                        break;
                    }
                    value = self.eval(part, frame)?;
                }
                value
            }
            ExprKind::Tuple(items) => Value::Tuple(self.eval_all(items, frame)?.into()),
            ExprKind::List(items) => Value::list(self.eval_all(items, frame)?),
            ExprKind::Dict(pairs) => {
                let pairs = pairs
                    .iter()
                    .map(|(key, value)| Ok(Value::Tuple([self.eval(key, frame)?, self.eval(value, frame)?].into())));
                let pairs = Value::list(pairs.collect::<Eval<_>>()?);
                self.builtin(Builtin::Dict, &[pairs])?
            }
            ExprKind::Item(base, key) => {
                let (base, key) = (self.eval(base, frame)?, self.eval(key, frame)?);
                self.item(&base, &key)?
            }
            ExprKind::Slice(base, bounds) => {
                let (base, bounds) = (self.eval(base, frame)?, self.eval_all(bounds, frame)?);
                self.slice(&base, &bounds)?
            }
            ExprKind::Attribute(base, name) => {
                let base = self.eval(base, frame)?;
                self.attribute(&base, name)?
            }
            ExprKind::Builtin(builtin, args) => {
                let args = self.eval_all(args, frame)?;
                self.builtin(*builtin, &args)?
            }
            ExprKind::New(class, args) => {
                let values = self.eval_all(&args.values, frame)?;
                self.construct(*class, values, &args.keywords)?
            }
            ExprKind::Method(receiver, name, method, args) => {
                let receiver = self.eval(receiver, frame)?;
                self.invoke(receiver, name, *method, args, frame)?
            }
            ExprKind::Comprehension(comprehension) => {
                let mut items = Vec::new();
                self.comprehensions += 1;
                let stopped = self.comprehend(comprehension, &comprehension.levels, &mut items, frame);
                self.comprehensions -= 1;
                let stopped = stopped?;
                match comprehension.collect {
                    Collect::List | Collect::First => Value::list(items),
                    Collect::All => Value::Bool(!stopped),
                    Collect::Any => Value::Bool(stopped),
                }
            }
            _ => self.eval(expr, frame)?,
        })
    }

    pub(super) fn eval_all(&mut self, exprs: &[Expr], frame: &mut Frame) -> Eval<Vec<Value>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.eval(expr, frame)?);
        }
        Ok(values)
    }

    fn chain(&mut self, first: &Expr, rest: &[(CmpOp, Expr)], frame: &mut Frame) -> Eval<Value> {
        let mut left = self.eval(first, frame)?;
        for (op, next) in rest {
            let right = self.eval(next, frame)?;
            if !self.compare(*op, &left, &right)? {
                return Ok(Value::Bool(false));
            }
            left = right;
        }
        Ok(Value::Bool(true))
    }

    /// Whether the walk stopped early.
    fn comprehend(
        &mut self,
        whole: &Comprehension,
        levels: &[Level],
        items: &mut Vec<Value>,
        frame: &mut Frame,
    ) -> Eval<bool> {
        let Some((level, inner)) = levels.split_first() else {
            let value = self.eval(&whole.element, frame)?;
            return Ok(match whole.collect {
                Collect::All => !self.truth(&value)?,
                Collect::Any => self.truth(&value)?,
                collect => {
                    items.push(value);
                    collect == Collect::First
                }
            });
        };
        let mut cursor = self.cursor(&level.iter, frame)?;
        'items: while let Some(item) = cursor.next()? {
            self.spend(1)?;
            self.assign(&level.target, item, frame)?;
            for filter in &level.filters {
                if !self.test(filter, frame)? {
                    continue 'items;
                }
            }
            if self.comprehend(whole, inner, items, frame)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) fn class_attribute(&self, value: &Value, name: &str) -> Option<Attribute> {
        let Value::Object(object) = value else { return None };
        self.program.classes[object.borrow().class?].attribute(name)
    }

    pub(super) fn attribute(&mut self, base: &Value, name: &Name) -> Eval<Value> {
        match base {
            Value::Object(object) => {
                let field = object.borrow().get(name).cloned();
                match (self.class_attribute(base, name), field) {
                    (Some(Attribute::Property(getter)), _) => self.call_with(getter, vec![base.clone()], &[]),
                    (_, Some(field)) => Ok(field),
                    (Some(Attribute::Constant(global)), _) => Ok(self.globals[global].clone()),
                    (Some(_), _) => Err(unsupported("a method used as a value")),
                    (None, None) => Err(Exception::ATTRIBUTE.into()),
                }
            }
            Value::Enum(class, member) if &**name == "name" => {
                Ok(Value::text(&self.program.classes[*class].members[*member].0))
            }
            Value::Enum(class, member) if &**name == "value" => {
                Ok(self.program.classes[*class].members[*member].1.clone())
            }
            Value::None => Err(Exception::ATTRIBUTE.into()),
            _ => Err(unsupported("this attribute")),
        }
    }

    fn invoke(
        &mut self,
        receiver: Value,
        name: &Name,
        method: Option<Method>,
        args: &Args,
        frame: &mut Frame,
    ) -> Eval<Value> {
        let attribute = self.class_attribute(&receiver, name);
        let is_missing = match &receiver {
            Value::Object(object) => attribute.is_none() && object.borrow().get(name).is_none(),
            other => matches!(other, Value::None),
        };
        if is_missing {
            return Err(Exception::ATTRIBUTE.into());
        }
        let mut values = self.eval_all(&args.values, frame)?;
        match (attribute, method) {
            (Some(Attribute::Method(function)), _) => {
                values.insert(0, receiver);
                self.call_with(function, values, &args.keywords)
            }
            (Some(Attribute::Static(function)), _) => self.call_with(function, values, &args.keywords),
            (None, Some(method)) if args.keywords.is_empty() => self.method(method, &receiver, &values),
            _ => Err(unsupported("this method call")),
        }
    }
}
