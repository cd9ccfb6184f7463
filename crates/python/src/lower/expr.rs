//! Expressions other than calls and comprehensions.

use super::Lowerer;
use crate::error::Result;
use crate::names::Binding;
use dashu_int::IBig;
use ir::{Args, Attribute, BinOp, Builtin, CmpOp, Collect, ExprKind, Method, Value};
use ruff_python_ast::{self as ast, Expr};

/// CPython refuses to read a longer decimal literal.
const DIGIT_LIMIT: usize = 4300;

pub(super) fn operator(op: ast::Operator) -> Option<BinOp> {
    use ast::Operator::*;
    Some(match op {
        Add => BinOp::Add,
        Sub => BinOp::Sub,
        Mult => BinOp::Mul,
        Div => BinOp::Div,
        FloorDiv => BinOp::FloorDiv,
        Mod => BinOp::Mod,
        Pow => BinOp::Pow,
        LShift => BinOp::LShift,
        RShift => BinOp::RShift,
        BitAnd => BinOp::And,
        BitOr => BinOp::Or,
        BitXor => BinOp::Xor,
        MatMult => return None,
    })
}

fn comparison(op: ast::CmpOp) -> CmpOp {
    use ast::CmpOp::*;
    match op {
        Eq => CmpOp::Eq,
        NotEq => CmpOp::Ne,
        Lt => CmpOp::Lt,
        LtE => CmpOp::Le,
        Gt => CmpOp::Gt,
        GtE => CmpOp::Ge,
        Is => CmpOp::Is,
        IsNot => CmpOp::IsNot,
        In => CmpOp::In,
        NotIn => CmpOp::NotIn,
    }
}

fn library_constant(path: &str) -> Option<Value> {
    let letters = |first: char, last: char| (first..=last).collect::<String>();
    Some(match path {
        "math.pi" => Value::Float(std::f64::consts::PI),
        "math.e" => Value::Float(std::f64::consts::E),
        "math.tau" => Value::Float(std::f64::consts::TAU),
        "math.inf" => Value::Float(f64::INFINITY),
        "math.nan" => Value::Float(f64::NAN),
        "sys.maxsize" => Value::int(i64::MAX),
        "string.digits" => Value::text(&letters('0', '9')),
        "string.ascii_lowercase" => Value::text(&letters('a', 'z')),
        "string.ascii_uppercase" => Value::text(&letters('A', 'Z')),
        "string.ascii_letters" => Value::text(&(letters('a', 'z') + &letters('A', 'Z'))),
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<ir::Expr>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn expr_or(&mut self, expr: Option<&Expr>, default: Value, near: &Expr) -> Result<ir::Expr> {
        expr.map_or(Ok(self.constant(default, near)), |expr| self.expr(expr))
    }

    pub fn expr(&mut self, expr: &Expr) -> Result<ir::Expr> {
        if let Some(value) = self.library(expr).and_then(|path| library_constant(&path)) {
            return Ok(self.constant(value, expr));
        }
        let kind = match expr {
            _ if let Some(kind) = self.alias(expr) => kind,
            Expr::Name(name) => self.variable(name)?,
            Expr::NoneLiteral(_) => ExprKind::Const(Value::None),
            Expr::BooleanLiteral(flag) => ExprKind::Const(Value::Bool(flag.value)),
            Expr::NumberLiteral(number) => ExprKind::Const(self.number(number)?),
            Expr::StringLiteral(text) => ExprKind::Const(self.string(text.value.to_str(), expr)?),
            Expr::FString(text) => self.f_string(text, expr)?,
            Expr::BoolOp(chain) if chain.op == ast::BoolOp::And => ExprKind::And(self.exprs(&chain.values)?),
            Expr::BoolOp(chain) => ExprKind::Or(self.exprs(&chain.values)?),
            Expr::BinOp(binary) if let Some(op) = operator(binary.op) => {
                ExprKind::Binary(op, self.expr(&binary.left)?, self.expr(&binary.right)?)
            }
            Expr::UnaryOp(unary) => {
                let operand = self.expr(&unary.operand)?;
                match (unary.op, &*operand.kind) {
                    (ast::UnaryOp::USub, ExprKind::Const(Value::Int(int))) => ExprKind::Const(Value::Int(-int)),
                    (ast::UnaryOp::USub, ExprKind::Const(Value::Float(float))) => ExprKind::Const(Value::Float(-float)),
                    (ast::UnaryOp::USub, _) => ExprKind::Builtin(Builtin::Neg, vec![operand]),
                    (ast::UnaryOp::UAdd, _) => ExprKind::Builtin(Builtin::Pos, vec![operand]),
                    (ast::UnaryOp::Invert, _) => ExprKind::Builtin(Builtin::Invert, vec![operand]),
                    (ast::UnaryOp::Not, _) => ExprKind::Not(operand),
                }
            }
            Expr::Compare(compare) => self.compare(compare)?,
            Expr::If(choice) => {
                ExprKind::If(self.expr(&choice.test)?, self.expr(&choice.body)?, self.expr(&choice.orelse)?)
            }
            Expr::Named(named)
                if let Expr::Name(name) = &*named.target
                    && !self.is_top_level =>
            {
                let value = self.expr(&named.value)?;
                match self.local(&name.id) {
                    Some(slot) if !self.slots[slot].is_empty() => ExprKind::Bind(slot, value),
                    None if self.view.is_some() && self.input(&name.id).is_none() && !self.is_alias(&name.id) => {
                        ExprKind::Bind(self.declare(&name.id), value)
                    }
                    _ => return self.refuse("this `:=`", expr, "give the variable a name of its own"),
                }
            }
            Expr::Tuple(tuple) => ExprKind::Tuple(self.exprs(&tuple.elts)?),
            Expr::List(list) => ExprKind::List(self.exprs(&list.elts)?),
            Expr::Set(set) => ExprKind::Builtin(
                Builtin::Set,
                vec![ir::Expr::new(ExprKind::List(self.exprs(&set.elts)?), self.span(expr))],
            ),
            Expr::Dict(dict) => {
                let pair = |item: &ast::DictItem| match &item.key {
                    Some(key) => Ok((self.expr(key)?, self.expr(&item.value)?)),
                    None => self.refuse("`**` in a dict", expr, "use `|` or `update`"),
                };
                ExprKind::Dict(dict.items.iter().map(pair).collect::<Result<_>>()?)
            }
            Expr::ListComp(list) => self.comprehension(Collect::List, &[&list.elt], &list.generators, expr)?,
            Expr::SetComp(set) => {
                let items = self.comprehension(Collect::List, &[&set.elt], &set.generators, expr)?;
                ExprKind::Builtin(Builtin::Set, vec![self.make(items, expr)])
            }
            Expr::DictComp(dict) if let Some(key) = &dict.key => {
                let pairs = self.comprehension(Collect::List, &[key, &dict.value], &dict.generators, expr)?;
                ExprKind::Builtin(Builtin::Dict, vec![self.make(pairs, expr)])
            }
            Expr::Subscript(subscript) => match (self.expr(&subscript.value)?, &*subscript.slice) {
                (base, Expr::Slice(slice)) => {
                    let mut bound = |bound: &Option<Box<Expr>>| self.expr_or(bound.as_deref(), Value::None, expr);
                    ExprKind::Slice(base, [bound(&slice.lower)?, bound(&slice.upper)?, bound(&slice.step)?])
                }
                (base, index) => ExprKind::Item(base, self.expr(index)?),
            },
            Expr::Attribute(attribute) => self.attribute(attribute)?,
            Expr::Call(call) => self.call(call, expr)?,
            Expr::Lambda(_) => {
                return self.refuse(
                    "a lambda other than a `key` or the function of `map` or `filter`",
                    expr,
                    "use `def`",
                );
            }
            Expr::Generator(_) => return self.refuse("a stored generator", expr, "use a list comprehension"),
            Expr::Starred(_) => return self.refuse("`*` unpacking", expr, "use indexes, slices or `+`"),
            Expr::Yield(_) | Expr::YieldFrom(_) => return self.refuse("`yield`", expr, "return a list"),
            Expr::BytesLiteral(_) => return self.refuse("`bytes`", expr, "use a list of integers"),
            _ => return self.refuse("this expression", expr, "rewrite it, or let `gate` test the code on CPython"),
        };
        Ok(self.make(kind, expr))
    }

    fn number(&self, number: &ast::ExprNumberLiteral) -> Result<Value> {
        match &number.value {
            ast::Number::Float(float) => Ok(Value::Float(*float)),
            ast::Number::Int(int) => {
                let digits = int.to_string().replace('_', "").to_lowercase();
                match IBig::from_str_with_radix_prefix(&digits[..digits.len().min(DIGIT_LIMIT)]) {
                    Ok((value, _)) if digits.len() <= DIGIT_LIMIT => Ok(Value::Int(value)),
                    _ => self.refuse("so long a number", number, "compute it"),
                }
            }
            ast::Number::Complex { .. } => self.refuse("a complex number", number, "use two floats"),
        }
    }

    /// The parser reads an escaped surrogate as U+FFFD, which would make different strings equal.
    fn string(&self, text: &str, expr: &Expr) -> Result<Value> {
        if text.contains('\u{fffd}') {
            self.refuse("a surrogate or U+FFFD in a string", expr, "use `chr`")
        } else {
            Ok(Value::text(text))
        }
    }

    fn f_string(&mut self, text: &ast::ExprFString, expr: &Expr) -> Result<ExprKind> {
        let mut parts = Vec::new();
        for part in &text.value {
            let elements = match part {
                ast::FStringPartRef::Literal(literal) => {
                    parts.push(self.constant(self.string(&literal.value, expr)?, expr));
                    continue;
                }
                ast::FStringPartRef::FString(inner) => &inner.elements,
            };
            for element in elements {
                parts.push(match element {
                    ast::InterpolatedStringElement::Literal(literal) => {
                        self.constant(self.string(&literal.value, expr)?, expr)
                    }
                    ast::InterpolatedStringElement::Interpolation(field) => self.field(field, expr)?,
                });
            }
        }
        let args = Args { values: vec![self.make(ExprKind::List(parts), expr)], keywords: Vec::new() };
        Ok(ExprKind::Method(self.constant(Value::text(""), expr), "join".into(), Some(Method::Join), args))
    }

    fn field(&mut self, field: &ast::InterpolatedElement, expr: &Expr) -> Result<ir::Expr> {
        let spec: Option<String> = field
            .format_spec
            .iter()
            .flat_map(|spec| &spec.elements)
            .map(|part| Some(&*part.as_literal()?.value))
            .collect();
        let value = self.expr(&field.expression)?;
        let kind = match (field.conversion, spec, &field.debug_text) {
            (ast::ConversionFlag::None | ast::ConversionFlag::Str, Some(spec), None) if spec.is_empty() => {
                ExprKind::Builtin(Builtin::Str, vec![value])
            }
            (ast::ConversionFlag::Repr, Some(spec), None) if spec.is_empty() => {
                ExprKind::Builtin(Builtin::Repr, vec![value])
            }
            (ast::ConversionFlag::None, Some(spec), None) => {
                ExprKind::Builtin(Builtin::Format, vec![value, self.constant(Value::text(&spec), expr)])
            }
            _ => {
                return self.refuse(
                    "this field of an f-string",
                    expr,
                    "keep to `{value}`, `{value!r}` and fixed formats",
                );
            }
        };
        Ok(self.make(kind, expr))
    }

    fn attribute(&mut self, attribute: &ast::ExprAttribute) -> Result<ExprKind> {
        let name = self.attribute_name(&attribute.attr);
        match self.resolve(&attribute.value) {
            Some(Binding::Class(id)) => {
                let class = &self.program.classes[id];
                match (class.members.iter().position(|(own, _)| *own == name), class.attribute(&name)) {
                    (Some(member), _) => Ok(ExprKind::Const(Value::Enum(id, member))),
                    (_, Some(Attribute::Constant(global))) => Ok(ExprKind::Global(global)),
                    _ => self.refuse(
                        &format!("`{}.{name}`", class.name),
                        attribute,
                        "only a class's constants and an enum's members can be read this way",
                    ),
                }
            }
            Some(Binding::Library(module)) => {
                self.refuse(&format!("`{module}.{name}`"), attribute, "pass the value in as a parameter")
            }
            _ if name.starts_with("__") => self.refuse(&format!("`{name}`"), attribute, "keep to plain attributes"),
            _ if let Some(getter) = self.unguarded(&attribute.value, &name, false) => {
                self.call_on(getter, &attribute.value, Args::default())
            }
            _ => {
                self.uses.methods.push(name.clone());
                Ok(ExprKind::Attribute(self.expr(&attribute.value)?, name))
            }
        }
    }

    /// How a built-in type or a class is named to `IsInstance` and by `Type`.
    pub(super) fn type_name(&self, expr: &Expr) -> Option<Value> {
        match self.resolve(expr)? {
            Binding::Class(class) => Some(Value::text(&format!("class {class}"))),
            Binding::Library(name) => ["bool", "int", "float", "str", "list", "tuple", "set", "dict"]
                .contains(&&*name)
                .then(|| Value::text(&name)),
            _ => None,
        }
    }

    /// `type(x)`, a type, or a tuple or list of types, as names.
    fn type_operand(&mut self, expr: &Expr) -> Result<Option<ir::Expr>> {
        let kind = match expr {
            Expr::Call(call)
                if let ([value], []) = (&*call.arguments.args, &*call.arguments.keywords)
                    && self.library(&call.func).as_deref() == Some("type") =>
            {
                Some(ExprKind::Builtin(Builtin::Type, vec![self.expr(value)?]))
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) if !elts.is_empty() => {
                elts.iter()
                    .map(|item| self.type_name(item))
                    .collect::<Option<_>>()
                    .map(|names| ExprKind::Const(Value::Tuple(names)))
            }
            _ => self.type_name(expr).map(ExprKind::Const),
        };
        Ok(kind.map(|kind| self.make(kind, expr)))
    }

    fn compare(&mut self, compare: &ast::ExprCompare) -> Result<ExprKind> {
        let is_membership = |op: CmpOp| matches!(op, CmpOp::In | CmpOp::NotIn);
        if let ([op], [left, right]) = (&*compare.ops, &*compare.operands) {
            let op = comparison(*op);
            if let Some(call) = left.as_call_expr()
                && self.library(&call.func).as_deref() == Some("type")
                && matches!(op, CmpOp::Is | CmpOp::IsNot | CmpOp::Eq | CmpOp::Ne) != is_membership(op)
                && is_membership(op) == (right.is_tuple_expr() || right.is_list_expr())
                && let (Some(left), Some(right)) = (self.type_operand(left)?, self.type_operand(right)?)
            {
                let op = if op == CmpOp::Is {
                    CmpOp::Eq
                } else if op == CmpOp::IsNot {
                    CmpOp::Ne
                } else {
                    op
                };
                return Ok(ExprKind::Compare(left, vec![(op, right)]));
            }
            if is_membership(op) {
                let item = self.expr(left)?;
                let test = match (!self.is_lazy(right)).then(|| self.plain_iter(right)).transpose()? {
                    None => self.search(item, right)?,
                    Some(ir::Iter::Range(bounds)) => {
                        ExprKind::Builtin(Builtin::InRange, [item].into_iter().chain(*bounds).collect())
                    }
                    // Keys are looked up by hash, which a list has not.
                    Some(keys @ ir::Iter::Dict(_, ir::View::Keys)) => {
                        let (slot, keys) = (self.temporary(), self.materialize(keys, right));
                        let within = |item, all| {
                            self.make(ExprKind::Compare(self.make(item, left), vec![(CmpOp::In, all)]), compare)
                        };
                        let hash = within(ExprKind::Bind(slot, item), self.make(ExprKind::Dict(Vec::new()), right));
                        ExprKind::Or(vec![hash, within(ExprKind::Local(slot), keys)])
                    }
                    Some(iter) => ExprKind::Compare(item, vec![(CmpOp::In, self.materialize(iter, right))]),
                };
                return Ok(if op == CmpOp::In { test } else { ExprKind::Not(self.make(test, compare)) });
            }
        }
        let mut operands = self.exprs(&compare.operands)?;
        Ok(ExprKind::Compare(operands.remove(0), compare.ops.iter().map(|op| comparison(*op)).zip(operands).collect()))
    }
}
