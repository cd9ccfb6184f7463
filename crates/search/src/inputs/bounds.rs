//! What the precondition says plainly about each argument, so that most inputs meet it at once.

use super::pool::{Pool, constant};
use ir::{
    Builtin, Clause, CmpOp, Collect, Entry, Expr, ExprKind, Input, Iter, Name, Node, Program, Slot, Target, Task, Value,
};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aspect {
    Value,
    Length,
    Element,
}

/// A parameter's slot, and maybe its field.
pub(super) type Path = (Slot, Option<Name>);

#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ALL: Interval = Interval { low: f64::NEG_INFINITY, high: f64::INFINITY };
}

/// What one clause reads.
#[derive(Default)]
pub(super) struct Mentions {
    pub fields: Vec<Name>,
    pub constants: Pool,
}

#[derive(Clone, Default)]
pub(super) struct Bounds {
    intervals: Rc<Vec<(Path, Aspect, Interval)>>,
    pub mentions: Rc<Vec<Mentions>>,
}

struct Reader<'a> {
    program: &'a Program,
    clause: &'a Clause,
    /// The variable of the enclosing `all`, and what it walks.
    element: Option<(Slot, Path)>,
    found: &'a mut Vec<(Path, Aspect, Interval)>,
}

impl Reader<'_> {
    fn path(&self, expr: &Expr) -> Option<Path> {
        match &*expr.kind {
            ExprKind::Local(slot) if let Some(Input::Now(param)) = self.clause.inputs[*slot] => Some((param, None)),
            ExprKind::Attribute(base, name) => Some((self.path(base)?.0, Some(name.clone()))),
            _ => None,
        }
    }

    fn subject(&self, expr: &Expr) -> Option<(Path, Aspect)> {
        match (&*expr.kind, &self.element) {
            (ExprKind::Local(slot), Some((element, path))) if slot == element => Some((path.clone(), Aspect::Element)),
            (ExprKind::Builtin(Builtin::Len, args), _) => Some((self.path(&args[0])?, Aspect::Length)),
            _ => Some((self.path(expr)?, Aspect::Value)),
        }
    }

    fn number(&self, expr: &Expr) -> Option<f64> {
        match constant(self.program, expr)? {
            Value::Float(float) => Some(float),
            other => Some(other.as_int()?.to_f64().value()),
        }
    }

    /// `small <= large`, or with `is_strict`, `<`.
    fn order(&mut self, small: &Expr, large: &Expr, is_strict: bool) {
        if let Some(((path, aspect), low)) = self.subject(large).zip(self.number(small)) {
            self.found.push((
                path,
                aspect,
                Interval { low: if is_strict { low.next_up() } else { low }, ..Interval::ALL },
            ));
        }
        let (inner, is_size) =
            if let ExprKind::Builtin(Builtin::Abs, args) = &*small.kind { (&args[0], true) } else { (small, false) };
        if let Some(((path, aspect), high)) = self.subject(inner).zip(self.number(large)) {
            let high = if is_strict { high.next_down() } else { high };
            self.found.push((path, aspect, Interval { low: if is_size { -high } else { f64::NEG_INFINITY }, high }));
        }
    }

    fn read(&mut self, expr: &Expr) {
        match &*expr.kind {
            ExprKind::And(parts) => parts.iter().for_each(|part| self.read(part)),
            ExprKind::Compare(first, rest) => {
                let operands: Vec<&Expr> = [first].into_iter().chain(rest.iter().map(|(_, operand)| operand)).collect();
                // A bound reaches along a chain that goes one way.
                for (from, to) in
                    (0..rest.len().min(6)).flat_map(|from| (from + 1..operands.len().min(7)).map(move |to| (from, to)))
                {
                    let are = |allowed: [CmpOp; 3]| rest[from..to].iter().all(|(op, _)| allowed.contains(op));
                    let is_strict = rest[from..to].iter().any(|(op, _)| matches!(op, CmpOp::Lt | CmpOp::Gt));
                    if are([CmpOp::Lt, CmpOp::Le, CmpOp::Eq]) {
                        self.order(operands[from], operands[to], is_strict);
                    }
                    if are([CmpOp::Gt, CmpOp::Ge, CmpOp::Eq]) {
                        self.order(operands[to], operands[from], is_strict);
                    }
                }
            }
            ExprKind::Comprehension(every) if every.collect == Collect::All => {
                if let [ir::Level { target: Target::Local(slot), iter: Iter::Over(items), .. }] = &every.levels[..] {
                    self.element = self.path(items).map(|path| (*slot, path));
                    self.read(&every.element);
                }
            }
            _ => {}
        }
    }
}

impl Bounds {
    pub fn of(task: &Task, entry: &Entry) -> Bounds {
        let (mut found, mut mentions) = (Vec::new(), Vec::new());
        for clause in entry.requires.iter().map(|property| &property.clause) {
            Reader { program: &task.program, clause, element: None, found: &mut found }.read(&clause.expr);
            let field = |node| {
                if let Node::Expr(Expr { kind, .. }) = node
                    && let ExprKind::Attribute(_, name) = &**kind
                {
                    Some(name.clone())
                } else {
                    None
                }
            };
            let mut constants = Pool::default();
            constants.gather(&task.program, Node::Expr(&clause.expr));
            mentions.push(Mentions { fields: Node::Expr(&clause.expr).collect(field), constants });
        }
        Bounds { intervals: Rc::new(found), mentions: Rc::new(mentions) }
    }

    pub fn interval(&self, path: &Path, aspect: Aspect) -> Interval {
        let own = self.intervals.iter().filter(|(own, of, _)| own == path && *of == aspect);
        own.fold(Interval::ALL, |total, (_, _, next)| Interval {
            low: total.low.max(next.low),
            high: total.high.min(next.high),
        })
    }
}
