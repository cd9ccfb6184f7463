//! `match`, as a chain of conditions.

use super::Lowerer;
use crate::error::Result;
use ir::{CmpOp, ExprKind, Slot, StmtKind, Target, Value};
use ruff_python_ast::{self as ast, Expr, Pattern};

/// The slot that holds a subject and, when it is written as a tuple, those of its parts.
struct Subject {
    slot: Slot,
    parts: Option<Vec<Slot>>,
}

impl Lowerer<'_> {
    pub(super) fn match_cases(&mut self, matched: &ast::StmtMatch) -> Result<[ir::Stmt; 2]> {
        let parts = matched
            .subject
            .as_tuple_expr()
            .map(|tuple| tuple.elts.iter().map(|_| self.temporary()).collect::<Vec<_>>());
        let subject = Subject { slot: self.temporary(), parts };
        let unpacked =
            subject.parts.iter().map(|parts| Target::Unpack(parts.iter().copied().map(Target::Local).collect()));
        let store =
            StmtKind::Assign(unpacked.chain([Target::Local(subject.slot)]).collect(), self.expr(&matched.subject)?);
        let mut branches = Vec::new();
        for (index, case) in matched.cases.iter().enumerate() {
            if case.guard.is_none() && case.pattern.is_irrefutable() && index + 1 < matched.cases.len() {
                return self.refuse(
                    "a case that hides the later ones",
                    &case.pattern,
                    "CPython refuses it: move it last",
                );
            }
            // Names are bound only once the whole pattern has matched.
            let mut captures = Vec::new();
            let mut tests = vec![self.pattern(&case.pattern, &subject, &mut captures)?];
            tests.extend((!captures.is_empty()).then(|| self.make(ExprKind::Tuple(captures), &case.pattern)));
            tests.extend(case.guard.as_deref().map(|guard| self.expr(guard)).transpose()?);
            branches.push((self.make(ExprKind::And(tests), &case.pattern), self.block(&case.body)?));
        }
        Ok([
            ir::Stmt { kind: store, span: self.span(&*matched.subject) },
            ir::Stmt { kind: StmtKind::If(branches, Vec::new()), span: self.span(matched) },
        ])
    }

    fn pattern(&mut self, pattern: &Pattern, subject: &Subject, captures: &mut Vec<ir::Expr>) -> Result<ir::Expr> {
        let value = self.make(ExprKind::Local(subject.slot), pattern);
        let kind = match pattern {
            Pattern::MatchValue(literal) if !matches!(*literal.value, Expr::FString(_)) => {
                ExprKind::Compare(value, vec![(CmpOp::Eq, self.expr(&literal.value)?)])
            }
            Pattern::MatchSingleton(singleton) => {
                let constant = if singleton.value == ast::Singleton::None {
                    Value::None
                } else {
                    Value::Bool(singleton.value == ast::Singleton::True)
                };
                ExprKind::Compare(value, vec![(CmpOp::Is, self.constant(constant, pattern))])
            }
            Pattern::MatchAs(named) => {
                if let Some(name) = &named.name {
                    let Some(slot) = self.local(name) else {
                        return self.refuse("a capture at the top level", name, "move it into a function");
                    };
                    captures.push(self.make(ExprKind::Bind(slot, value), pattern));
                }
                return named.pattern.as_ref().map_or(Ok(self.constant(Value::Bool(true), pattern)), |inner| {
                    self.pattern(inner, subject, captures)
                });
            }
            Pattern::MatchOr(options) => {
                let mut inner = Vec::new();
                let options = options
                    .patterns
                    .iter()
                    .map(|option| self.pattern(option, subject, &mut inner))
                    .collect::<Result<_>>()?;
                if !inner.is_empty() {
                    return self.refuse("a capture inside `|`", pattern, "write one case for each");
                }
                ExprKind::Or(options)
            }
            Pattern::MatchSequence(sequence)
                if let Some(parts) = subject
                    .parts
                    .as_ref()
                    .filter(|parts| !parts.is_empty() && parts.len() == sequence.patterns.len()) =>
            {
                let each = |(inner, slot): (&Pattern, &Slot)| {
                    self.pattern(inner, &Subject { slot: *slot, parts: None }, captures)
                };
                ExprKind::And(sequence.patterns.iter().zip(parts).map(each).collect::<Result<_>>()?)
            }
            _ => {
                return self.refuse(
                    "this pattern",
                    pattern,
                    "keep to values, `|`, captures and tuples of them, or use `if`",
                );
            }
        };
        Ok(self.make(kind, pattern))
    }
}
