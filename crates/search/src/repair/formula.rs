//! Python expressions as trees that can be rewritten and printed again.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, CmpOp, Expr, Operator, OperatorPrecedence as Precedence, UnaryOp};
use ruff_text_size::{Ranged, TextRange};
use std::fmt;

#[derive(Clone, PartialEq, Debug)]
pub(super) enum Op {
    /// A name, or a field of `self`.
    Variable(String),
    /// A variable as it was when the call began.
    Old(String),
    Literal(String),
    Bool(bool),
    Not,
    And,
    Or,
    Negative,
    Compare(CmpOp),
    Binary(Operator),
    /// Condition, then, otherwise.
    Choice,
    Call(String),
    /// Anything else: the text around its parts, and how tightly each part must bind.
    Other(Vec<String>, Vec<Precedence>),
}

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Formula {
    pub op: Op,
    pub args: Vec<Formula>,
}

struct Children<'a>(Vec<&'a Expr>);

impl<'a> Visitor<'a> for Children<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        self.0.push(expr);
    }
}

impl Formula {
    pub fn new(op: Op, args: impl Into<Vec<Formula>>) -> Formula {
        Formula { op, args: args.into() }
    }

    pub fn variable(name: &str) -> Formula {
        Formula::new(Op::Variable(name.into()), [])
    }

    pub fn bool(flag: bool) -> Formula {
        Formula::new(Op::Bool(flag), [])
    }

    pub fn int(value: i64) -> Formula {
        let size = Formula::new(Op::Literal(value.unsigned_abs().to_string()), []);
        if value < 0 { Formula::new(Op::Negative, [size]) } else { size }
    }

    pub fn call(name: &str, args: impl Into<Vec<Formula>>) -> Formula {
        Formula::new(Op::Call(name.into()), args)
    }

    pub fn binary(self, op: Operator, right: Formula) -> Formula {
        Formula::new(Op::Binary(op), [self, right])
    }

    pub fn compare(self, op: CmpOp, right: Formula) -> Formula {
        Formula::new(Op::Compare(op), [self, right])
    }

    pub fn parse(text: &str) -> Option<Formula> {
        let text = format!("({text}\n)");
        Some(Formula::of(ruff_python_parser::parse_expression(&text).ok()?.expr(), &text))
    }

    /// `source` is the text that `expr` was parsed from.
    pub fn of(expr: &Expr, source: &str) -> Formula {
        let of = |part: &Expr| Formula::of(part, source);
        let all = |parts: &[Expr]| parts.iter().map(of).collect::<Vec<_>>();
        let literal = || Formula::new(Op::Literal(source[expr.range()].into()), []);
        match expr {
            Expr::Name(name) => Formula::variable(&name.id),
            Expr::Attribute(field) if &source[field.value.range()] == "self" => {
                Formula::variable(&format!("self.{}", field.attr))
            }
            Expr::Attribute(member) if source[member.range()].starts_with(char::is_uppercase) => literal(),
            Expr::BooleanLiteral(flag) => Formula::bool(flag.value),
            _ if expr.is_literal_expr() || expr.is_f_string_expr() => literal(),
            Expr::UnaryOp(ast::ExprUnaryOp { op: UnaryOp::Not, operand, .. }) => Formula::new(Op::Not, [of(operand)]),
            Expr::UnaryOp(ast::ExprUnaryOp { op: UnaryOp::USub, operand, .. }) => {
                Formula::new(Op::Negative, [of(operand)])
            }
            Expr::BoolOp(logic) => Formula::new(if logic.op.is_and() { Op::And } else { Op::Or }, all(&logic.values)),
            Expr::BinOp(binary) => of(&binary.left).binary(binary.op, of(&binary.right)),
            Expr::If(choice) => Formula::new(Op::Choice, [of(&choice.test), of(&choice.body), of(&choice.orelse)]),
            Expr::Compare(chain) => {
                let links = chain.ops.iter().zip(chain.operands.windows(2));
                Formula::join(Op::And, links.map(|(op, pair)| of(&pair[0]).compare(*op, of(&pair[1]))).collect())
            }
            Expr::Call(call) if call.func.is_name_expr() && call.arguments.keywords.is_empty() => {
                match (&source[call.func.range()], &all(&call.arguments.args)[..]) {
                    ("old", [inner]) => inner.aged(&|_| true),
                    ("implies", [premise, conclusion]) => Formula::new(Op::Or, [premise.negated(), conclusion.clone()]),
                    (name, args) => Formula::call(name, args),
                }
            }
            _ => Formula::other(expr, source),
        }
    }

    fn other(expr: &Expr, source: &str) -> Formula {
        let mut children = Children(Vec::new());
        visitor::walk_expr(&mut children, expr);
        children.0.sort_by_key(Ranged::start);
        children.0.dedup_by_key(|child| child.range());
        let (mut pieces, mut least, mut done) = (Vec::new(), Vec::new(), expr.start());
        for child in &children.0 {
            let piece = &source[TextRange::new(done, child.start())];
            let is_free = piece.trim_end().ends_with(['[', '(', ',']) || piece.is_empty() && expr.is_generator_expr();
            least.push(if is_free { Precedence::IfElse } else { Precedence::from_expr(child).min(Precedence::Await) });
            pieces.push(piece.to_owned());
            done = child.end();
        }
        pieces.push(source[TextRange::new(done, expr.end())].into());
        Formula::new(
            Op::Other(pieces, least),
            children.0.iter().map(|part| Formula::of(part, source)).collect::<Vec<_>>(),
        )
    }

    /// The `and` or the `or` of any number of parts.
    pub fn join(op: Op, mut parts: Vec<Formula>) -> Formula {
        match parts.len() {
            0 => Formula::bool(op == Op::And),
            1 => parts.remove(0),
            _ => Formula::new(op, parts),
        }
    }

    /// The parts that must all be true, with each conclusion of an implication on its own.
    pub fn conjuncts(&self) -> Vec<Formula> {
        match (&self.op, &self.args[..]) {
            (Op::And, parts) => parts.iter().flat_map(Formula::conjuncts).collect(),
            (Op::Or, [rest @ .., last]) => {
                last.conjuncts().into_iter().map(|part| Formula::new(Op::Or, [rest, &[part]].concat())).collect()
            }
            _ => vec![self.clone()],
        }
    }

    pub fn negated(&self) -> Formula {
        let each = || self.args.iter().map(Formula::negated).collect::<Vec<_>>();
        match self.op {
            Op::Not => self.args[0].clone(),
            Op::Bool(flag) => Formula::bool(!flag),
            Op::And => Formula::new(Op::Or, each()),
            Op::Or => Formula::new(Op::And, each()),
            Op::Compare(CmpOp::Gt) if self.args[0].op == Op::Call("len".into()) && self.args[1] == Formula::int(0) => {
                Formula::new(Op::Compare(CmpOp::Eq), self.args.clone())
            }
            Op::Compare(op) => Formula::new(Op::Compare(op.negate()), self.args.clone()),
            _ => Formula::new(Op::Not, [self.clone()]),
        }
    }

    /// Itself and everything inside it.
    pub fn parts(&self) -> Vec<&Formula> {
        [self].into_iter().chain(self.args.iter().flat_map(Formula::parts)).collect()
    }

    pub fn size(&self) -> u32 {
        1 + self.args.iter().map(Formula::size).sum::<u32>()
    }

    pub fn name(&self) -> Option<&str> {
        if let Op::Variable(name) = &self.op { Some(name) } else { None }
    }

    pub fn variables(&self) -> Vec<&str> {
        self.parts().into_iter().filter_map(Formula::name).collect()
    }

    pub fn mentions(&self, part: &Formula) -> bool {
        self == part || self.args.iter().any(|arg| arg.mentions(part))
    }

    pub fn is_condition(&self) -> bool {
        matches!(self.op, Op::Not | Op::And | Op::Or | Op::Compare(_) | Op::Bool(_))
    }

    /// Each outermost part for which `change` gives something, replaced by that.
    pub fn rewritten(&self, change: &dyn Fn(&Formula) -> Option<Formula>) -> Formula {
        let inside = || self.args.iter().map(|arg| arg.rewritten(change)).collect::<Vec<_>>();
        change(self).unwrap_or_else(|| Formula::new(self.op.clone(), inside()))
    }

    pub fn with(&self, from: &Formula, to: &Formula) -> Formula {
        self.rewritten(&|part| (part == from).then(|| to.clone()))
    }

    /// The chosen variables as they were when the call began.
    pub fn aged(&self, is_chosen: &dyn Fn(&str) -> bool) -> Formula {
        self.rewritten(&|part| {
            part.name().filter(|name| is_chosen(name)).map(|name| Formula::new(Op::Old(name.into()), []))
        })
    }

    /// Without `old`.
    pub fn present(&self) -> Formula {
        self.rewritten(&|part| if let Op::Old(name) = &part.op { Some(Formula::variable(name)) } else { None })
    }

    pub fn precedence(&self) -> Precedence {
        match &self.op {
            Op::Not => Precedence::Not,
            Op::And => Precedence::And,
            Op::Or => Precedence::Or,
            Op::Negative => Precedence::PosNegBitNot,
            Op::Compare(_) => Precedence::ComparisonsMembershipIdentity,
            Op::Binary(op) => Precedence::from(*op),
            Op::Choice => Precedence::IfElse,
            _ => Precedence::Atomic,
        }
    }

    /// As source, in brackets unless it binds at least as tightly as `least`.
    pub fn operand(&self, least: Precedence) -> String {
        if self.precedence() < least { format!("({self})") } else { self.to_string() }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (own, args) = (self.precedence(), &self.args);
        let tighter = |arg: &Formula| if arg.precedence() <= own { format!("({arg})") } else { arg.to_string() };
        let list = |least, separator| args.iter().map(|arg| arg.operand(least)).collect::<Vec<_>>().join(separator);
        match &self.op {
            Op::Variable(text) | Op::Literal(text) => out.write_str(text),
            Op::Old(name) => write!(out, "old({name})"),
            Op::Bool(flag) => out.write_str(if *flag { "True" } else { "False" }),
            Op::Not => write!(out, "not {}", args[0].operand(Precedence::BitOr)),
            Op::And => out.write_str(&list(own, " and ")),
            Op::Or => out.write_str(&list(Precedence::Not, " or ")),
            Op::Negative => write!(out, "-{}", tighter(&args[0])),
            Op::Compare(op) => write!(out, "{} {} {}", tighter(&args[0]), op.as_str(), tighter(&args[1])),
            Op::Binary(Operator::Pow) => write!(out, "{} ** {}", tighter(&args[0]), tighter(&args[1])),
            Op::Binary(op) => write!(out, "{} {} {}", args[0].operand(own), op.as_str(), tighter(&args[1])),
            Op::Choice => write!(out, "{} if {} else {}", tighter(&args[1]), tighter(&args[0]), args[2]),
            Op::Call(name) => write!(out, "{name}({})", list(Precedence::None, ", ")),
            Op::Other(pieces, least) => {
                for ((piece, least), arg) in pieces.iter().zip(least).zip(args) {
                    write!(out, "{piece}{}", arg.operand(*least))?;
                }
                out.write_str(&pieces[args.len()])
            }
        }
    }
}
