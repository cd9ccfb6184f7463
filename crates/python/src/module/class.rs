//! Plain classes, dataclasses, enums and exception classes.

use super::{ClassDef, Def, Module, is_inert, origin};
use crate::error::{Error, Result, span};
use crate::lower::{Lowerer, mangle};
use crate::names::{Binding, UNDEFINED};
use ir::{
    Args, Attribute, Builtin, Class, ClassId, Exception, ExprKind, Function, Name, Param, Span, StmtKind, Target, Value,
};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

/// Special names that change how attributes are found or instances are made.
const REFUSED: [&str; 9] = [
    "__getattr__",
    "__getattribute__",
    "__setattr__",
    "__delattr__",
    "__new__",
    "__del__",
    "__slots__",
    "__get__",
    "__set__",
];

/// A dataclass's field.
struct Field<'a> {
    name: Name,
    annotation: &'a Expr,
    default: Option<usize>,
    factory: Option<Builtin>,
    is_param: bool,
}

impl<'a> Module<'a> {
    pub(super) fn declare_class(&mut self, def: &'a ast::StmtClassDef, source: u32) -> Result<()> {
        let at = span(source, def.name.range());
        let innermost = def.decorator_list.last().and_then(|last| self.library_path(&last.expression, source));
        let is_dataclass = innermost.as_deref() == Some("dataclasses.dataclass");
        let contracts = &def.decorator_list[..def.decorator_list.len() - usize::from(is_dataclass)];
        let invariants = self.read_invariants(contracts, source)?;
        let base = match (def.bases(), def.keywords()) {
            ([], []) => None,
            ([Expr::Name(base)], [])
                if let Some(Binding::Exception(parent)) = self.names.resolve(&base.id, origin(source)) =>
            {
                if !def.decorator_list.is_empty() || !def.body.iter().all(is_inert) {
                    return Err(Error::unsupported(
                        "an exception class with a body",
                        at,
                        "leave only `pass` or a docstring in it",
                    ));
                }
                let exception = self.program.exceptions.declare(def.name.as_str().into(), parent);
                return self.bind(&def.name, Binding::Exception(exception), at);
            }
            ([base], []) => Some(self.library_path(base, source).unwrap_or_default()),
            _ => Some(String::new()),
        };
        let id = self.classes.len();
        self.program.classes.push(Class { name: def.name.as_str().into(), ..Class::default() });
        self.classes.push(ClassDef { body: &def.body, invariants, fields: None });
        let watcher = (!contracts.is_empty()).then(|| self.declare_watcher(id, at));
        match base.as_deref() {
            None | Some("object" | "icontract.DBC") => self.declare_body(id, def, is_dataclass, source)?,
            Some("enum.Enum") if def.decorator_list.is_empty() => self.declare_members(id, def, source)?,
            _ => {
                return Err(Error::unsupported(
                    "inheritance",
                    at,
                    "a class may derive from `Enum` alone or from an exception; copy in what else it inherits",
                ));
            }
        }
        if let Some(watcher) = watcher {
            self.guard(id, watcher);
        }
        self.bind(&def.name, Binding::Class(id), at)
    }

    fn declare_members(&mut self, id: ClassId, def: &ast::StmtClassDef, source: u32) -> Result<()> {
        let mut members: Vec<(Name, Value)> = Vec::new();
        for stmt in def.body.iter().filter(|stmt| !is_inert(stmt)) {
            let refuse = || {
                Error::unsupported(
                    "this part of an enum",
                    span(source, stmt.range()),
                    "write each member as `NAME = literal` with its own value, or all as `NAME = auto()`",
                )
            };
            let Stmt::Assign(ast::StmtAssign { targets, value, .. }) = stmt else { return Err(refuse()) };
            let [Expr::Name(name)] = &targets[..] else { return Err(refuse()) };
            let value = match &**value {
                Expr::Call(call) if self.library_path(&call.func, source).as_deref() == Some("enum.auto") => {
                    let is_counting = members.iter().zip(1..).all(|((_, value), count)| value.as_i64() == Some(count));
                    is_counting.then(|| Value::int(members.len() + 1)).ok_or_else(refuse)?
                }
                literal => match *Lowerer::new(&self.program, &self.names, source).expr(literal)?.kind {
                    ExprKind::Const(value @ (Value::Int(_) | Value::Str(_))) => value,
                    _ => return Err(refuse()),
                },
            };
            if name.id.starts_with('_') || members.iter().any(|(own, other)| **own == *name.id || other.is_same(&value))
            {
                return Err(refuse());
            }
            members.push((name.id.as_str().into(), value));
        }
        if members.is_empty() {
            return Err(Error::unsupported("an empty enum", span(source, def.name.range()), "give it a member"));
        }
        self.program.classes[id].members = members;
        Ok(())
    }

    fn declare_body(&mut self, id: ClassId, def: &'a ast::StmtClassDef, is_dataclass: bool, source: u32) -> Result<()> {
        let mut fields = Vec::new();
        for stmt in def.body.iter().filter(|stmt| !is_inert(stmt)) {
            let at = span(source, stmt.range());
            let (name, attribute) = match stmt {
                Stmt::FunctionDef(method) => {
                    let function = self.declare_function(method, source, Some(id))?;
                    let attribute = match self.method_kind(method, source).as_deref() {
                        Some("property") => Attribute::Property(function),
                        Some(_) => Attribute::Static(function),
                        None => Attribute::Method(function),
                    };
                    (method.name.as_str(), Some(attribute))
                }
                Stmt::Assign(assign) if let [Expr::Name(name)] = &assign.targets[..] => {
                    (name.id.as_str(), Some(Attribute::Constant(self.constant(&assign.value, Some(id)))))
                }
                Stmt::AnnAssign(assign) if let Expr::Name(name) = &*assign.target => {
                    self.check_annotation(&assign.annotation, source)?;
                    let is_shared = self.program.text(span(source, assign.annotation.range())).contains("ClassVar");
                    let default = if is_dataclass && !is_shared {
                        fields.push(self.field(id, mangle(&def.name, &name.id), assign, source)?);
                        fields[fields.len() - 1].default
                    } else {
                        assign.value.as_ref().map(|value| self.constant(value, Some(id)))
                    };
                    (name.id.as_str(), default.map(Attribute::Constant))
                }
                _ => {
                    return Err(Error::unsupported(
                        "this statement in a class body",
                        at,
                        "keep to methods, constants and annotations",
                    ));
                }
            };
            let name = mangle(&def.name, name);
            let attributes = &mut self.program.classes[id].attributes;
            if REFUSED.contains(&&*name) || attributes.iter().any(|(own, _)| *own == name) {
                return Err(Error::unsupported(&format!("this definition of `{name}`"), at, "remove it"));
            }
            attributes.extend(attribute.map(|attribute| (name, attribute)));
        }
        if self.program.classes[id].attribute("__init__").is_none() {
            self.write_constructor(id, &fields, span(source, def.name.range()), is_dataclass)?;
        }
        Ok(())
    }

    fn field(&mut self, class: ClassId, name: Name, assign: &'a ast::StmtAnnAssign, source: u32) -> Result<Field<'a>> {
        let refuse = || {
            Error::unsupported(
                "this dataclass field",
                span(source, assign.range()),
                "use a constant, or `field` with `default`, `default_factory=list`, `dict` or `set`, and `init`",
            )
        };
        let mut field = Field { name, annotation: &assign.annotation, default: None, factory: None, is_param: true };
        match assign.value.as_deref() {
            Some(Expr::Call(call))
                if self.library_path(&call.func, source).as_deref() == Some("dataclasses.field")
                    && call.arguments.args.is_empty() =>
            {
                for keyword in &call.arguments.keywords {
                    match (
                        keyword.arg.as_ref().map(|arg| arg.as_str()),
                        self.library_path(&keyword.value, source).as_deref(),
                        &keyword.value,
                    ) {
                        (Some("default"), _, value) if value.is_literal_expr() || value.is_attribute_expr() => {
                            field.default = Some(self.constant(value, Some(class)))
                        }
                        (Some("default_factory"), Some("list"), _) => field.factory = Some(Builtin::List),
                        (Some("default_factory"), Some("dict"), _) => field.factory = Some(Builtin::Dict),
                        (Some("default_factory"), Some("set"), _) => field.factory = Some(Builtin::Set),
                        (Some("init"), _, Expr::BooleanLiteral(flag)) => field.is_param = flag.value,
                        (Some("repr" | "compare"), _, Expr::BooleanLiteral(_)) => {}
                        _ => return Err(refuse()),
                    }
                }
            }
            // `dataclass` itself raises on a mutable default.
            Some(Expr::List(_) | Expr::Dict(_) | Expr::Set(_) | Expr::Call(_) | Expr::ListComp(_)) => {
                return Err(refuse());
            }
            value => field.default = value.map(|value| self.constant(value, Some(class))),
        }
        self.field_defaults.extend(field.default.map(|global| (global, span(source, assign.range()))));
        if self.program.text(span(source, assign.annotation.range())).contains("InitVar") {
            Err(refuse())
        } else {
            Ok(field)
        }
    }

    /// The `__init__` that Python gives a class that has none.
    fn write_constructor(&mut self, id: ClassId, fields: &[Field<'a>], at: Span, is_dataclass: bool) -> Result<()> {
        let expr = |kind| ir::Expr::new(kind, at);
        let stmt = |kind| ir::Stmt { kind, span: at };
        let param = |name: Name, default| Param { name, default, by_position: true, by_keyword: true };
        let (mut params, mut annotations, mut body) = (vec![param("self".into(), None)], vec![None], Vec::new());
        for field in fields {
            let store = |value| {
                stmt(StmtKind::Assign(
                    vec![Target::Attribute(expr(ExprKind::Local(0)), field.name.clone())],
                    expr(value),
                ))
            };
            let fresh =
                field.factory.map(|factory| store(ExprKind::Builtin(factory, vec![expr(ExprKind::List(Vec::new()))])));
            if !field.is_param {
                body.extend(fresh);
                continue;
            }
            let (given, default) =
                (store(ExprKind::Local(params.len())), field.default.or(field.factory.map(|_| UNDEFINED)));
            if default.is_none() && params.iter().any(|earlier| earlier.default.is_some()) {
                return Err(Error::unsupported(
                    "a field without a default after one with a default",
                    at,
                    "`dataclass` raises TypeError on it: reorder the fields",
                ));
            }
            // An argument that was left out is unbound.
            body.push(match fresh {
                Some(fresh) => stmt(StmtKind::Try(Box::new(ir::Try {
                    body: vec![given],
                    handlers: vec![(vec![Exception::UNBOUND_LOCAL], vec![fresh])],
                    orelse: Vec::new(),
                    finally: Vec::new(),
                }))),
                None => given,
            });
            params.push(param(field.name.clone(), default));
            annotations.push(Some(field.annotation));
        }
        if let Some(watcher) = self.names.enforced.watchers.get(&id) {
            let args = Args { values: vec![expr(ExprKind::Local(0))], keywords: Vec::new() };
            let check = stmt(StmtKind::Expr(expr(ExprKind::Call(*watcher, args))));
            body = body.into_iter().flat_map(|store| [store, check.clone()]).collect();
        }
        if is_dataclass && self.program.classes[id].attribute("__post_init__").is_some() {
            body.push(stmt(StmtKind::Expr(expr(ExprKind::Method(
                expr(ExprKind::Local(0)),
                "__post_init__".into(),
                None,
                Args::default(),
            )))));
        } else if is_dataclass {
            self.classes[id].fields = Some(fields.iter().map(|field| (field.name.clone(), field.annotation)).collect());
        }
        let slots = params.iter().map(|param| param.name.clone()).collect();
        let function =
            Function { name: "__init__".into(), span: at, params, slots, body: Some(body), ..Function::default() };
        let function =
            self.add_function(function, Def { source: at.source, class: Some(id), annotations, ..Def::default() });
        self.program.classes[id].attributes.push(("__init__".into(), Attribute::Method(function)));
        Ok(())
    }
}
