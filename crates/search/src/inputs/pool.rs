//! The constants that a program and its contract mention: failures gather around them.

use ir::{BinOp, ExprKind, Machine, Node, Program, Task, Value};
use std::rc::Rc;

const LIMIT: usize = 200;

#[derive(Default, Clone)]
pub(super) struct Pool {
    pub ints: Vec<Value>,
    pub floats: Vec<f64>,
    pub strings: Vec<Rc<[char]>>,
}

/// The value of an expression that is written out of constants, such as `10**6`.
pub(super) fn constant(program: &Program, expr: &ir::Expr) -> Option<Value> {
    match &*expr.kind {
        ExprKind::Const(value) => Some(value.clone()),
        ExprKind::Global(global) => Some(program.globals[*global].clone()),
        ExprKind::Builtin(ir::Builtin::Neg, args) => {
            Machine::bare(program, 100).binary(BinOp::Sub, &Value::int(0), &constant(program, &args[0])?).ok()
        }
        ExprKind::Binary(op, left, right) => {
            Machine::bare(program, 100).binary(*op, &constant(program, left)?, &constant(program, right)?).ok()
        }
        _ => None,
    }
}

impl Pool {
    pub fn of(task: &Task) -> Pool {
        let mut pool = Pool::default();
        let bodies = task.program.functions.iter().filter_map(|function| function.body.as_deref().map(Node::Block));
        let clauses = task
            .entries
            .iter()
            .flat_map(|entry| entry.requires.iter().chain(&entry.ensures))
            .map(|property| Node::Expr(&property.clause.expr));
        bodies.chain(clauses).for_each(|node| pool.gather(&task.program, node));
        task.program.globals.iter().for_each(|value| pool.add(value, 2));
        pool
    }

    pub fn gather(&mut self, program: &Program, node: Node) {
        match node {
            // Messages steer nothing.
            Node::Stmt(ir::Stmt { kind: ir::StmtKind::Raise(..), .. }) => {}
            Node::Expr(expr) if let Some(value) = constant(program, expr) => self.add(&value, 2),
            _ => node.children().into_iter().for_each(|child| self.gather(program, child)),
        }
    }

    fn add(&mut self, value: &Value, depth: u32) {
        match value {
            Value::Int(int) if self.ints.len() < LIMIT && !self.ints.iter().any(|known| known.is_same(value)) => {
                self.ints.push(value.clone());
                self.floats.extend(Some(int.to_f64().value()).filter(|float| float.is_finite()));
            }
            Value::Float(float) if float.is_finite() && self.floats.len() < LIMIT && !self.floats.contains(float) => {
                self.floats.push(*float)
            }
            Value::Str(text) if self.strings.len() < LIMIT && !self.strings.contains(text) => {
                self.strings.push(text.clone())
            }
            _ if depth > 0 => value.parts().iter().take(LIMIT).for_each(|part| self.add(part, depth - 1)),
            _ => {}
        }
    }
}
