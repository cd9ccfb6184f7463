//! Lowers the statements and expressions of one frame.

mod call;
mod contracts;
mod expr;
mod iter;
mod lazy;
mod pattern;
mod stmt;

pub(crate) use contracts::Alias;

use crate::error::{Error, ErrorKind, Result, span};
use crate::inline::Stages;
use crate::module::origin;
use crate::names::{Binding, Names, Origin, UNDEFINED};
use ir::{Attribute, ClassId, ExprKind, FunctionId, Input, Name, Program, Slot, Span, Value};
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

/// What some code may call.
#[derive(Default)]
pub(crate) struct Uses {
    pub functions: Vec<FunctionId>,
    pub methods: Vec<Name>,
    /// Methods that only share a name with one that is called.
    pub maybe: Vec<FunctionId>,
}

impl Uses {
    pub fn extend(&mut self, other: Uses) {
        self.functions.extend(other.functions);
        self.methods.extend(other.methods);
    }
}

/// What a clause can see of the code's frame.
pub(crate) struct View {
    /// Later entries hide earlier ones.
    pub variables: Vec<(Name, Slot)>,
    /// How many of the first slots are parameters, which `old` can see.
    pub params: usize,
    pub has_result: bool,
    pub is_loop: bool,
}

pub(crate) struct Lowerer<'a> {
    program: &'a Program,
    names: &'a Names,
    source: u32,
    pub origin: Origin,
    pub slots: Vec<Name>,
    /// The names in scope; later ones hide earlier ones.
    scope: Vec<(Name, Slot)>,
    /// Local imports and nested functions.
    pub fixed: Vec<(String, Binding)>,
    pub nested: Vec<FunctionId>,
    pub captures: Vec<Slot>,
    pub class: Option<ClassId>,
    pub is_top_level: bool,
    pub uses: Uses,
    /// Set for a clause.
    pub view: Option<View>,
    pub inputs: Vec<Option<Input>>,
    /// Which moment a clause's names refer to.
    moment: fn(Slot) -> Input,
    /// The names of the exceptions being handled.
    caught: Vec<Option<String>>,
    aliases: Vec<Alias>,
    /// Where aliases were used, and their text.
    replaced: Vec<(TextRange, String)>,
    /// What a method calls its instance.
    pub instance: Option<String>,
    /// Set in the body of a decorated function.
    pub stages: Option<Stages>,
    due_check: Option<FunctionId>,
}

/// `__name` inside a class.
pub(crate) fn mangle(class: &str, name: &str) -> Name {
    if name.starts_with("__") && !name.ends_with("__") {
        format!("_{}{name}", class.trim_start_matches('_')).into()
    } else {
        name.into()
    }
}

impl<'a> Lowerer<'a> {
    pub fn new(program: &'a Program, names: &'a Names, source: u32) -> Lowerer<'a> {
        Lowerer {
            program,
            names,
            source,
            origin: origin(source),
            slots: Vec::new(),
            scope: Vec::new(),
            fixed: Vec::new(),
            nested: Vec::new(),
            captures: Vec::new(),
            class: None,
            is_top_level: false,
            uses: Uses::default(),
            view: None,
            inputs: Vec::new(),
            moment: Input::Now,
            caught: Vec::new(),
            aliases: Vec::new(),
            replaced: Vec::new(),
            instance: None,
            stages: None,
            due_check: None,
        }
    }

    fn span(&self, node: &impl Ranged) -> Span {
        span(self.source, node.range())
    }

    fn refuse<T>(&self, what: &str, node: &impl Ranged, help: &str) -> Result<T> {
        Err(Error::unsupported(what, self.span(node), help))
    }

    fn make(&self, kind: ExprKind, node: &impl Ranged) -> ir::Expr {
        ir::Expr::new(kind, self.span(node))
    }

    fn constant(&self, value: Value, node: &impl Ranged) -> ir::Expr {
        self.make(ExprKind::Const(value), node)
    }

    pub fn temporary(&mut self) -> Slot {
        self.slots.push("".into());
        self.inputs.push(None);
        self.slots.len() - 1
    }

    pub fn declare(&mut self, name: &str) -> Slot {
        let slot = self.temporary();
        self.slots[slot] = name.into();
        self.scope.push((name.into(), slot));
        slot
    }

    pub fn local(&self, name: &str) -> Option<Slot> {
        self.scope.iter().rev().find(|(own, _)| **own == *name).map(|(_, slot)| *slot)
    }

    fn attribute_name(&self, name: &str) -> Name {
        self.class.map_or_else(|| name.into(), |class| mangle(&self.program.classes[class].name, name))
    }

    /// Where a clause's name gets its value.
    fn input(&self, name: &str) -> Option<Input> {
        let view = self.view.as_ref()?;
        if name == "result" && view.has_result {
            return Some(Input::Result);
        }
        let (_, slot) = view.variables.iter().rev().find(|(own, _)| **own == *name)?;
        Some((self.moment)(*slot)).filter(|input| *input != Input::Old(*slot) || *slot < view.params)
    }

    /// What `name` means, unless it is a variable.
    fn binding(&self, name: &str) -> Option<Binding> {
        if self.local(name).is_some() || self.input(name).is_some() || self.is_alias(name) {
            return None;
        }
        let in_class_body = self
            .class
            .filter(|_| self.is_top_level)
            .and_then(|class| self.program.classes[class].attribute(&self.attribute_name(name)));
        match (in_class_body, self.fixed.iter().rev().find(|(own, _)| own == name)) {
            (Some(Attribute::Constant(global)), _) if !matches!(self.program.globals[global], Value::Unbound) => {
                Some(Binding::Global(global))
            }
            (_, Some((_, binding))) => Some(binding.clone()),
            _ if self.origin == Origin::Code => self.names.resolve(&self.attribute_name(name), self.origin),
            _ => self.names.resolve(name, self.origin),
        }
    }

    /// What a name, or a dotted path from a module, means.
    fn resolve(&self, expr: &Expr) -> Option<Binding> {
        match expr {
            Expr::Name(name) => self.binding(&name.id),
            Expr::Attribute(path) => match self.resolve(&path.value)? {
                Binding::Library(module) => Some(Binding::Library(format!("{module}.{}", path.attr))),
                _ => None,
            },
            _ => None,
        }
    }

    fn library(&self, expr: &Expr) -> Option<String> {
        if let Binding::Library(path) = self.resolve(expr)? { Some(path) } else { None }
    }

    fn variable(&mut self, name: &ast::ExprName) -> Result<ExprKind> {
        if self.caught.iter().flatten().any(|own| *own == *name.id) {
            return self.refuse("using a caught exception", name, "only `raise` may name it");
        }
        if let Some(slot) = self.local(&name.id) {
            return Ok(ExprKind::Local(slot));
        }
        if let Some(input) = self.input(&name.id) {
            let slot = self.inputs.iter().position(|own| *own == Some(input)).unwrap_or_else(|| self.temporary());
            self.inputs[slot] = Some(input);
            return Ok(ExprKind::Local(slot));
        }
        match (self.binding(&name.id), &self.view) {
            (Some(Binding::Global(global)), _) => Ok(ExprKind::Global(global)),
            (None, None) if self.origin == Origin::Code => Ok(ExprKind::Global(UNDEFINED)),
            (Some(_), None) => self.refuse(&format!("`{}` as a value", name.id), name, "call it directly"),
            (_, view) => {
                let variables = view.iter().flat_map(|view| {
                    view.variables.iter().map(|(name, _)| &**name).chain(view.has_result.then_some("result"))
                });
                let known = variables
                    .chain(self.scope.iter().map(|(name, _)| &**name))
                    .chain(self.names.spec.keys().map(String::as_str));
                Err(Error::new(
                    ErrorKind::UnknownName,
                    format!("the contract names `{}`, which is not defined there", name.id),
                )
                .at(self.span(name))
                .suggest(&name.id, known))
            }
        }
    }
}
