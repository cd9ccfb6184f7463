//! Weakest preconditions of single statements.

use super::formula::{Formula, Op};
use super::outline::{Outline, Site};
use ruff_python_ast::{self as ast, CmpOp, Expr, Operator, Stmt};

/// Methods that change their receiver, and by how much they change its length.
const MUTATORS: [(&str, Option<i64>); 14] = [
    ("append", Some(1)),
    ("appendleft", Some(1)),
    ("insert", Some(1)),
    ("add", Some(1)),
    ("pop", Some(-1)),
    ("popleft", Some(-1)),
    ("remove", Some(-1)),
    ("discard", None),
    ("extend", None),
    ("update", None),
    ("setdefault", None),
    ("clear", None),
    ("sort", None),
    ("reverse", None),
];

/// What a statement changes, and to what if that can be written down.
pub(super) type Effect = (Formula, Option<Formula>);

impl Outline<'_> {
    fn assignment(&self, target: &Expr, value: Option<&Expr>) -> Vec<Effect> {
        let Expr::Tuple(targets) = target else {
            return vec![(self.formula(target), value.map(|own| self.formula(own)))];
        };
        let values = value.and_then(Expr::as_tuple_expr);
        let each = |(index, target)| self.assignment(target, values.and_then(|values| values.elts.get(index)));
        targets.elts.iter().enumerate().flat_map(each).collect()
    }

    /// What a statement does at once, without its blocks. `return` sets `result`.
    pub fn effects(&self, site: &Site) -> Vec<Effect> {
        let mut effects = match site.stmt {
            Stmt::Assign(own) => {
                own.targets.iter().flat_map(|target| self.assignment(target, Some(&own.value))).collect()
            }
            Stmt::AnnAssign(own) => self.assignment(&own.target, own.value.as_deref()),
            Stmt::AugAssign(own) => {
                let target = self.formula(&own.target);
                vec![(target.clone(), Some(target.binary(own.op, self.formula(&own.value))))]
            }
            Stmt::For(own) => self.assignment(&own.target, None),
            Stmt::Delete(own) => own.targets.iter().flat_map(|target| self.assignment(target, None)).collect(),
            Stmt::Return(own) => {
                let value =
                    own.value.as_ref().map_or(Formula::new(Op::Literal("None".into()), []), |own| self.formula(own));
                vec![(Formula::returned(), Some(value))]
            }
            _ => Vec::new(),
        };
        for method in site.places.iter().filter_map(|place| place.expr.as_call_expr()?.func.as_attribute_expr()) {
            if let Some((_, growth)) = MUTATORS.iter().find(|(name, _)| *name == method.attr.as_str()) {
                let length = Formula::call("len", [self.formula(&method.value)]);
                effects.push((length.clone(), growth.map(|growth| length.binary(Operator::Add, Formula::int(growth)))));
            }
        }
        effects
    }

    /// What must hold before a statement for `goal` to hold after it, if that can be written down.
    pub fn before(&self, site: &Site, goal: &Formula) -> Option<Formula> {
        let effects = self.effects(site);
        // An item or a length stands for its whole container wherever that is used in another way.
        let rest = goal.rewritten(&|part| {
            effects.iter().any(|(target, value)| target == part && value.is_some()).then(|| Formula::int(0))
        });
        let is_lost = |(target, _): &Effect| target.root().is_some_and(|root| rest.variables().contains(&root));
        (!effects.iter().any(is_lost))
            .then(|| goal.rewritten(&|part| effects.iter().find(|(target, _)| target == part)?.1.clone()))
    }

    /// Conditions under which a statement's own expressions do not raise. Which of them apply depends on types.
    pub fn safeguards(&self, site: &Site) -> Vec<Formula> {
        let length = |expr: &Expr| Formula::call("len", [self.formula(expr)]);
        let has_items = |expr: &Expr| length(expr).compare(CmpOp::Gt, Formula::int(0));
        let holds = |key: &Expr, base: &Expr| self.formula(key).compare(CmpOp::In, self.formula(base));
        let is_not =
            |expr: &Expr, op, text: &str| self.formula(expr).compare(op, Formula::new(Op::Literal(text.into()), []));
        let divides = |op: &Operator| matches!(op, Operator::Div | Operator::FloorDiv | Operator::Mod);
        let (mut found, mut exprs) = (Vec::new(), site.places.iter().map(|place| place.expr).collect::<Vec<_>>());
        match site.stmt {
            Stmt::AugAssign(own) if divides(&own.op) => found.push(is_not(&own.value, CmpOp::NotEq, "0")),
            Stmt::AugAssign(own) => exprs.push(&own.target),
            Stmt::Assign(ast::StmtAssign { targets, .. }) | Stmt::Delete(ast::StmtDelete { targets, .. }) => {
                exprs.extend(targets)
            }
            _ => {}
        }
        for expr in &exprs {
            match expr {
                Expr::BinOp(own) if divides(&own.op) => found.push(is_not(&own.right, CmpOp::NotEq, "0")),
                Expr::Subscript(own) if !own.slice.is_slice_expr() => {
                    let (index, size) = (self.formula(&own.slice), length(&own.value));
                    found.extend(match index.number() {
                        Some(at) => vec![size.compare(CmpOp::Gt, Formula::int(at.max(-1.0 - at) as i64))],
                        None => {
                            vec![index.clone().compare(CmpOp::Lt, size), index.compare(CmpOp::GtE, Formula::int(0))]
                        }
                    });
                    found.push(holds(&own.slice, &own.value));
                }
                Expr::Call(own) => match (own.func.as_attribute_expr(), self.text(&*own.func), &own.arguments.args[..])
                {
                    (_, "min" | "max", [items]) => found.push(has_items(items)),
                    (_, "sqrt" | "isqrt" | "math.sqrt" | "math.isqrt", [value]) => {
                        found.push(is_not(value, CmpOp::GtE, "0"))
                    }
                    (Some(method), _, args)
                        if ["pop", "popleft", "remove", "index"].contains(&method.attr.as_str()) =>
                    {
                        found.extend(args.first().map(|key| holds(key, &method.value)));
                        found.push(has_items(&method.value));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        found
    }
}

impl Formula {
    /// What contracts call `result`, under a name that no local can have.
    pub fn returned() -> Formula {
        Formula::variable("<result>")
    }

    pub fn is_field(&self) -> bool {
        self.name().is_some_and(|name| name.starts_with("self."))
    }

    pub fn is_local(&self) -> bool {
        self.name().is_some() && !self.is_field() && *self != Formula::returned()
    }

    /// The variable that an assignment to this changes.
    pub fn root(&self) -> Option<&str> {
        self.name().or_else(|| self.args.first()?.root())
    }
}
