//! Calls.

use super::Lowerer;
use crate::error::Result;
use crate::names::{Binding, Origin};
use crate::syntax::Mentions;
use ir::{Args, Attribute, BinOp, Builtin, Collect, ExprKind, Input, Iter, Method, Value};
use ruff_python_ast::{self as ast, Expr};

/// Functions whose arguments are plain values, with the fewest and the most that each takes.
const PLAIN: [(&str, Builtin, usize, usize); 36] = [
    ("abs", Builtin::Abs, 1, 1),
    ("bin", Builtin::Bin, 1, 1),
    ("bool", Builtin::Bool, 1, 1),
    ("chr", Builtin::Chr, 1, 1),
    ("copy.deepcopy", Builtin::DeepCopy, 1, 1),
    ("divmod", Builtin::DivMod, 2, 2),
    ("float", Builtin::Float, 1, 1),
    ("hex", Builtin::Hex, 1, 1),
    ("int", Builtin::Int, 1, 2),
    ("oct", Builtin::Oct, 1, 1),
    ("ord", Builtin::Ord, 1, 1),
    ("print", Builtin::Print, 0, usize::MAX),
    ("repr", Builtin::Repr, 1, 1),
    ("str", Builtin::Str, 1, 1),
    ("math.atan", Builtin::Atan, 1, 1),
    ("math.ceil", Builtin::Ceil, 1, 1),
    ("math.comb", Builtin::Comb, 2, 2),
    ("math.cos", Builtin::Cos, 1, 1),
    ("math.exp", Builtin::Exp, 1, 1),
    ("math.fabs", Builtin::Fabs, 1, 1),
    ("math.factorial", Builtin::Factorial, 1, 1),
    ("math.floor", Builtin::Floor, 1, 1),
    ("math.gcd", Builtin::Gcd, 1, usize::MAX),
    ("math.hypot", Builtin::Hypot, 2, 2),
    ("math.isfinite", Builtin::IsFinite, 1, 1),
    ("math.isinf", Builtin::IsInf, 1, 1),
    ("math.isnan", Builtin::IsNan, 1, 1),
    ("math.isqrt", Builtin::Isqrt, 1, 1),
    ("math.lcm", Builtin::Lcm, 1, usize::MAX),
    ("math.log", Builtin::Log, 1, 2),
    ("math.log10", Builtin::Log10, 1, 1),
    ("math.log2", Builtin::Log2, 1, 1),
    ("math.pow", Builtin::Pow, 2, 2),
    ("math.sin", Builtin::Sin, 1, 1),
    ("math.sqrt", Builtin::Sqrt, 1, 1),
    ("math.trunc", Builtin::Trunc, 1, 1),
];

impl Lowerer<'_> {
    /// The arguments in the order of `names`. A name that starts with `/` takes no keyword, and one with `*` only that.
    pub(super) fn bind<'e>(
        &self,
        call: &'e ast::ExprCall,
        names: &[&str],
        required: usize,
    ) -> Result<Vec<Option<&'e Expr>>> {
        let mut args: Vec<Option<&Expr>> = call.arguments.args.iter().map(Some).collect();
        let mut fits = args.len() <= names.iter().filter(|name| !name.starts_with('*')).count();
        args.resize(names.len(), None);
        for keyword in &call.arguments.keywords {
            let index = names
                .iter()
                .position(|name| keyword.arg.as_ref().is_some_and(|arg| arg.as_str() == name.trim_start_matches('*')));
            fits &= index.is_some_and(|index| args[index].replace(&keyword.value).is_none());
        }
        match fits && args[..required].iter().all(Option::is_some) {
            true => Ok(args),
            false => self.refuse(
                "a call with these arguments",
                call,
                &format!("it takes `{}`", names.join(", ").replace(['/', '*'], "")),
            ),
        }
    }

    fn args(&mut self, call: &ast::ExprCall) -> Result<Args> {
        let mut args = Args { values: self.exprs(&call.arguments.args)?, keywords: Vec::new() };
        for keyword in &call.arguments.keywords {
            let Some(name) = &keyword.arg else { return self.refuse("`**` unpacking", keyword, "name each argument") };
            args.keywords.push(name.as_str().into());
            args.values.push(self.expr(&keyword.value)?);
        }
        Ok(args)
    }

    pub(super) fn call(&mut self, call: &ast::ExprCall, expr: &Expr) -> Result<ExprKind> {
        if let Some(kind) = self.contract_call(call)? {
            return Ok(kind);
        }
        match (self.resolve(&call.func), &*call.func) {
            (Some(Binding::Function(function)), _)
                if let Some(own) = self.stages.filter(|own| own.checked == function) =>
            {
                let args = self.args(call)?;
                Ok(self.call_self(own, args, expr))
            }
            (Some(Binding::Function(function)), _) => {
                self.uses.functions.push(function);
                let mut args = self.args(call)?;
                if self.nested.contains(&function) {
                    // The outer locals are passed ahead of the arguments, so those must leave them as they are.
                    let is_capture = |name: &&str| self.local(name).is_some_and(|slot| self.captures.contains(&slot));
                    if Mentions::of(expr).bound.iter().any(is_capture) {
                        return self.refuse("`:=` in this call", call, "assign the variable before the call");
                    }
                    args.values
                        .splice(0..0, self.captures.iter().map(|slot| self.make(ExprKind::Capture(*slot), expr)));
                }
                Ok(ExprKind::Call(function, args))
            }
            (Some(Binding::Class(class)), _) => match self.program.classes[class].attribute("__init__") {
                Some(Attribute::Method(init)) => {
                    self.uses.functions.push(init);
                    Ok(ExprKind::New(class, self.args(call)?))
                }
                None => Ok(ExprKind::Builtin(
                    Builtin::Member,
                    vec![
                        self.constant(Value::Enum(class, 0), expr),
                        self.expr(self.bind(call, &["value"], 1)?[0].unwrap_or(expr))?,
                    ],
                )),
                _ => self.refuse("this constructor", call, "make `__init__` a plain method"),
            },
            (Some(Binding::Library(path)), _) => self.library_call(&path, call, expr),
            (None, Expr::Attribute(method)) => self.method_call(method, call, expr),
            // Python raises NameError before it looks at the arguments.
            (None, Expr::Name(name))
                if self.local(&name.id).is_none() && self.input(&name.id).is_none() && !self.is_alias(&name.id) =>
            {
                self.variable(name)
            }
            _ => self.refuse("calling a value", &*call.func, "call a function by its name"),
        }
    }

    /// `old`, `entry` and `implies`, which only clauses and their helpers have.
    fn contract_call(&mut self, call: &ast::ExprCall) -> Result<Option<ExprKind>> {
        let (Expr::Name(name), [], Origin::Spec) = (&*call.func, &*call.arguments.keywords, self.origin) else {
            return Ok(None);
        };
        let (moment, inner): (fn(usize) -> Input, _) = match (name.id.as_str(), &*call.arguments.args, &self.view) {
            ("implies", [premise, conclusion], _) => {
                let denied = ExprKind::Not(self.expr(premise)?);
                return Ok(Some(ExprKind::Or(vec![self.make(denied, premise), self.expr(conclusion)?])));
            }
            ("old", [inner], Some(_)) => (Input::Old, inner),
            ("entry", [inner], Some(view)) if view.is_loop => (Input::Entry, inner),
            _ => return Ok(None),
        };
        let outer = std::mem::replace(&mut self.moment, moment);
        let value = self.expr(inner);
        self.moment = outer;
        Ok(Some(*value?.kind))
    }

    fn method_call(&mut self, method: &ast::ExprAttribute, call: &ast::ExprCall, expr: &Expr) -> Result<ExprKind> {
        let name = self.attribute_name(&method.attr);
        if let Some(Binding::Class(class)) = self.resolve(&method.value) {
            let Some(Attribute::Static(function) | Attribute::Method(function)) =
                self.program.classes[class].attribute(&name)
            else {
                return self.refuse("this call on a class", call, "call a static method, or a method of an instance");
            };
            self.uses.functions.push(function);
            return Ok(ExprKind::Call(function, self.args(call)?));
        }
        if let Some(function) = self.unguarded(&method.value, &name, true) {
            let args = self.args(call)?;
            return self.call_on(function, &method.value, args);
        }
        let (built_in, is_own) = (name.parse::<Method>().ok(), self.is_class_method(&name));
        if built_in.is_none() && !is_own && method.value.as_name_expr().is_none_or(|base| base.id != "self") {
            let help = if ["keys", "values", "items"].contains(&&*name) {
                "walk it, or wrap it in `list`"
            } else {
                "rewrite it, or let `gate` test the code on CPython"
            };
            return self.refuse(&format!("the method `{name}` here"), &method.attr, help);
        }
        if built_in.is_some_and(Method::mutates) && !is_own && self.view.is_some() {
            return self.refuse(&format!("`{name}` in a contract"), &method.attr, "a clause must not change anything");
        }
        self.uses.methods.push(name.clone());
        let mut receiver = self.expr(&method.value)?;
        let values = match (built_in.filter(|_| !is_own), &*call.arguments.args, &*call.arguments.keywords) {
            (Some(Method::Sort), ..) => {
                let args = self.bind(call, &["*key", "*reverse"], 0)?;
                if let Some(key) = args[0].filter(|key| self.may_see_list(key)) {
                    return self.refuse("`sort` with this key here", key, "make it a statement of its own");
                }
                let keys = self.keys(&mut receiver, args[0], false, expr)?;
                let reverse = self.expr_or(args[1], Value::Bool(false), expr)?;
                self.option_first(keys, Some(reverse))
            }
            (Some(Method::Extend | Method::Update), [items], []) if self.is_lazy(items) => {
                return self.refuse(&format!("`{name}` with a generator here"), call, "make it a statement of its own");
            }
            (Some(Method::Join | Method::Extend | Method::Update), [items], []) => vec![self.items(items)?],
            _ => {
                return Ok(ExprKind::Method(
                    receiver,
                    name,
                    built_in.filter(|method| *method != Method::Sort),
                    self.args(call)?,
                ));
            }
        };
        Ok(ExprKind::Method(receiver, name, built_in, Args { values, keywords: Vec::new() }))
    }

    /// The keys and then `reverse` or `default`, which as an argument is evaluated before any key is.
    fn option_first(&mut self, keys: ir::Expr, option: Option<ir::Expr>) -> Vec<ir::Expr> {
        let is_fixed = |value: &ir::Expr| matches!(*value.kind, ExprKind::Const(_));
        let Some(option) = option.clone().filter(|option| !is_fixed(option) && !is_fixed(&keys)) else {
            return [keys].into_iter().chain(option).collect();
        };
        let (slot, at) = (self.temporary(), option.span);
        let make = |kind| ir::Expr::new(kind, at);
        let both = make(ExprKind::Tuple(vec![make(ExprKind::Bind(slot, option)), keys]));
        vec![make(ExprKind::Item(both, make(ExprKind::Const(Value::int(1))))), make(ExprKind::Local(slot))]
    }

    /// The list of `key(item)` for each of `items`, which is rewritten so that it is evaluated once.
    pub(super) fn keys(
        &mut self,
        items: &mut ir::Expr,
        key: Option<&Expr>,
        copy: bool,
        expr: &Expr,
    ) -> Result<ir::Expr> {
        let Some(key) = key.filter(|key| !key.is_none_literal_expr()) else {
            return Ok(self.constant(Value::None, expr));
        };
        let slot = self.temporary();
        let listed =
            if copy { self.make(ExprKind::Builtin(Builtin::List, vec![items.clone()]), expr) } else { items.clone() };
        *items = self.make(ExprKind::Bind(slot, listed), expr);
        self.each(Collect::List, Iter::Over(self.make(ExprKind::Local(slot), expr)), expr, |this, item| {
            let applied = this.apply(key, item)?;
            if this.may_change_outside(&applied, slot) {
                return this.refuse(
                    "a key that may change other objects",
                    key,
                    "compute the keys first, in a list or a dict",
                );
            }
            Ok((applied, None))
        })
    }

    fn library_call(&mut self, path: &str, call: &ast::ExprCall, expr: &Expr) -> Result<ExprKind> {
        let (positional, is_plain) = (&*call.arguments.args, call.arguments.keywords.is_empty());
        if let Some((_, builtin, ..)) = PLAIN
            .iter()
            .find(|(name, _, fewest, most)| *name == path && is_plain && (*fewest..=*most).contains(&positional.len()))
        {
            return Ok(ExprKind::Builtin(*builtin, self.exprs(positional)?));
        }
        let (builtin, args) = match (path, positional) {
            ("len", [value]) if is_plain => {
                self.uses.methods.push("__len__".into());
                let value = match self.plain_iter(value)? {
                    Iter::Enumerate(..) | Iter::Zip(_) | Iter::Reversed(_) => {
                        return self.refuse("the length of an iterator", call, "wrap it in `list`");
                    }
                    iter => self.materialize(iter, value),
                };
                (Builtin::Len, vec![value])
            }
            ("list" | "tuple" | "set" | "dict", [] | [_]) if is_plain => {
                let builtin = [Builtin::List, Builtin::Tuple, Builtin::Set, Builtin::Dict]
                    .into_iter()
                    .find(|builtin| <&str>::from(builtin) == path);
                (
                    builtin.unwrap_or(Builtin::List),
                    vec![
                        positional
                            .first()
                            .map_or(Ok(self.make(ExprKind::List(Vec::new()), expr)), |items| self.items(items))?,
                    ],
                )
            }
            ("sum" | "math.prod", _) => {
                let args = self.bind(call, &["/items", if path == "sum" { "start" } else { "*start" }], 1)?;
                let (builtin, start) = if path == "sum" { (Builtin::Sum, 0) } else { (Builtin::Prod, 1) };
                (builtin, vec![self.items(args[0].unwrap_or(expr))?, self.expr_or(args[1], Value::int(start), expr)?])
            }
            ("min" | "max", _) => (if path == "min" { Builtin::Min } else { Builtin::Max }, self.extreme(call, expr)?),
            ("sorted", _) => {
                let args = self.bind(call, &["/items", "*key", "*reverse"], 1)?;
                let mut items = self.items(args[0].unwrap_or(expr))?;
                let keys = self.keys(&mut items, args[1], true, expr)?;
                let reverse = self.expr_or(args[2], Value::Bool(false), expr)?;
                (Builtin::Sorted, [vec![items], self.option_first(keys, Some(reverse))].concat())
            }
            ("all" | "any", [items]) if is_plain => {
                let collect = if path == "all" { Collect::All } else { Collect::Any };
                if let Some(lazy) = self.lazy(items, collect)? {
                    return Ok(*lazy.kind);
                }
                let iter = self.plain_iter(items)?;
                return Ok(*self.each(collect, iter, expr, |_, item| Ok((item, None)))?.kind);
            }
            ("next", [items, default @ ..])
                if is_plain
                    && default.len() < 2
                    && let Some(first) = self.lazy(items, Collect::First)? =>
            {
                (Builtin::Next, [vec![first], self.exprs(default)?].concat())
            }
            ("round", _) => {
                (Builtin::Round, self.exprs(self.bind(call, &["number", "ndigits"], 1)?.into_iter().flatten())?)
            }
            ("pow", [base, exponent]) if is_plain => {
                return Ok(ExprKind::Binary(BinOp::Pow, self.expr(base)?, self.expr(exponent)?));
            }
            ("pow", [_, _, _]) if is_plain => (Builtin::PowMod, self.exprs(positional)?),
            ("format", [_, Expr::StringLiteral(_)]) if is_plain => (Builtin::Format, self.exprs(positional)?),
            ("math.tan" | "math.tanh", [_]) if is_plain => {
                (if path == "math.tan" { Builtin::Tan } else { Builtin::Tanh }, self.exprs(positional)?)
            }
            ("math.isclose", _) => {
                let args = self.bind(call, &["a", "b", "*rel_tol", "*abs_tol"], 2)?;
                let defaults = [0.0, 0.0, 1e-9, 0.0].map(Value::Float);
                (
                    Builtin::IsClose,
                    args.into_iter()
                        .zip(defaults)
                        .map(|(arg, default)| self.expr_or(arg, default, expr))
                        .collect::<Result<_>>()?,
                )
            }
            ("isinstance", [value, types]) if is_plain => {
                let types = types.as_tuple_expr().map_or(std::slice::from_ref(types), |tuple| &tuple.elts);
                let Some(names) = types
                    .iter()
                    .map(|kind| Some(self.constant(self.type_name(kind)?, kind)))
                    .collect::<Option<Vec<_>>>()
                else {
                    return self.refuse(
                        "`isinstance` with this type",
                        call,
                        "name built-in types or the program's classes",
                    );
                };
                (Builtin::IsInstance, [vec![self.expr(value)?], names].concat())
            }
            (_, [receiver])
                if let Some(method) = path.strip_prefix("str.").and_then(|name| name.parse::<Method>().ok())
                    && is_plain
                    && !method.mutates()
                    && method != Method::Copy =>
            {
                let text = ExprKind::Binary(BinOp::Add, self.constant(Value::text(""), expr), self.expr(receiver)?);
                return Ok(ExprKind::Method(
                    self.make(text, expr),
                    <&str>::from(method).into(),
                    Some(method),
                    Args::default(),
                ));
            }
            ("range" | "enumerate" | "zip" | "reversed" | "map" | "filter", _) => {
                return self.refuse(
                    &format!("`{path}` used this way"),
                    call,
                    "walk it in a `for`, or wrap it in `list`",
                );
            }
            _ if path.starts_with("time.") || path.starts_with("random.") => {
                return self.refuse(
                    &format!("`{path}`"),
                    call,
                    "pass the value in as a parameter, so that every value is checked",
                );
            }
            _ => {
                return self.refuse(
                    &format!("this call of `{path}`"),
                    call,
                    "write it out in plain Python, or let `gate` test the code on CPython",
                );
            }
        };
        Ok(ExprKind::Builtin(builtin, args))
    }

    /// The arguments of `min` or `max`.
    fn extreme(&mut self, call: &ast::ExprCall, expr: &Expr) -> Result<Vec<ir::Expr>> {
        let (mut items, key, default) = if call.arguments.args.len() > 1 {
            let key = call.arguments.find_keyword("key").map(|keyword| &keyword.value);
            if call.arguments.keywords.len() > usize::from(key.is_some()) {
                return self.refuse("a call with these arguments", call, "with several values it takes only `key`");
            }
            let values = ExprKind::Tuple(self.exprs(&call.arguments.args)?);
            (self.make(values, expr), key, None)
        } else {
            let args = self.bind(call, &["/items", "*key", "*default"], 1)?;
            (self.items(args[0].unwrap_or(expr))?, args[1], args[2])
        };
        let keys = self.keys(&mut items, key, true, expr)?;
        let default = self.exprs(default)?.pop();
        Ok([vec![items], self.option_first(keys, default)].concat())
    }
}
