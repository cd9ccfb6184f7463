//! The one syntax tree that every way of writing a policy leads to.

use crate::error::{Error, Result, Span};
use dashu_ratio::RBig;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

/// The passes recurse.
pub const DEPTH_LIMIT: usize = 150;
const WEIGHT_LIMIT: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum PolicyOperator {
    Not,
    And,
    Or,
    Implies,
    If,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// The first operand equals one of the rest.
    In,
    Add,
    Neg,
    Mul,
    /// By a literal that is not zero, so that every expression has a value.
    Div,
    Min,
    Max,
    Abs,
    /// A number has no fractional part.
    Whole,
}

pub use PolicyOperator as Op;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Node {
    Bool(bool),
    Number(RBig),
    /// A value of an enum.
    Text(String),
    Variable(String),
    Apply(Op, Vec<Expr>),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub node: Node,
    pub span: Span,
    depth: usize,
    /// How many nodes there are once memberships are spelt out.
    weight: usize,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        self.node == other.node
    }
}

impl Eq for Expr {}

impl std::hash::Hash for Expr {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.node.hash(state);
    }
}

impl Op {
    pub fn is_ordering(self) -> bool {
        matches!(self, Op::Lt | Op::Le | Op::Gt | Op::Ge)
    }

    fn arity(self) -> std::ops::RangeInclusive<usize> {
        match self {
            Op::Not | Op::Neg | Op::Abs | Op::Whole => 1..=1,
            Op::If => 3..=3,
            Op::And | Op::Or | Op::Add | Op::Mul => 0..=usize::MAX,
            Op::In | Op::Min | Op::Max => 2..=usize::MAX,
            _ => 2..=2,
        }
    }
}

impl Expr {
    pub fn leaf(node: Node) -> Expr {
        Expr { node, span: None, depth: 0, weight: 1 }
    }

    pub fn at(self, span: Span) -> Expr {
        Expr { span, ..self }
    }

    /// Flattens sums, products and connectives, so that each has one form however it was written.
    pub fn apply(op: Op, operands: Vec<Expr>) -> Result<Expr> {
        if !op.arity().contains(&operands.len()) {
            let name = format!("{op:?}").to_lowercase();
            return Err(Error::syntax(format!("`{name}` cannot take {} operand(s)", operands.len())));
        }
        let is_associative = *op.arity().start() == 0;
        let mut flat = Vec::with_capacity(operands.len());
        for operand in operands {
            match operand.node {
                Node::Apply(inner, parts) if inner == op && is_associative => flat.extend(parts),
                _ => flat.push(operand),
            }
        }
        match (op, &flat[..]) {
            (Op::And | Op::Or, []) => return Ok(Expr::leaf(Node::Bool(op == Op::And))),
            (Op::Add | Op::Mul, []) => return Ok(Expr::leaf(Node::Number(u8::from(op == Op::Mul).into()))),
            (Op::Neg, [Expr { node: Node::Number(value), .. }]) => return Ok(Expr::leaf(Node::Number(-value))),
            (_, [_]) if is_associative => return Ok(flat.remove(0)),
            _ => {}
        }
        let depth = 1 + flat.iter().map(|operand| operand.depth).max().unwrap_or(0);
        let repeats = if op == Op::In { flat[0].weight.saturating_mul(flat.len() - 2) } else { 0 };
        let weight = flat.iter().fold(repeats, |sum, operand| sum.saturating_add(operand.weight)).saturating_add(1);
        if depth > DEPTH_LIMIT {
            return Err(too_deep());
        }
        if weight > WEIGHT_LIMIT {
            return Err(Error::limit(format!("a rule may have at most {WEIGHT_LIMIT} terms")));
        }
        Ok(Expr { node: Node::Apply(op, flat), span: None, depth, weight })
    }

    pub fn operands(&self) -> &[Expr] {
        if let Node::Apply(_, operands) = &self.node { operands } else { &[] }
    }

    /// The variables that it mentions, in order.
    pub fn variables(&self) -> IndexSet<&str> {
        let (mut names, mut pending) = (IndexSet::new(), vec![self]);
        while let Some(expr) = pending.pop() {
            if let Node::Variable(name) = &expr.node {
                names.insert(name.as_str());
            }
            pending.extend(expr.operands().iter().rev());
        }
        names
    }
}

pub fn too_deep() -> Error {
    Error::limit(format!("a rule may nest at most {DEPTH_LIMIT} levels deep")).help("split it into several rules")
}
