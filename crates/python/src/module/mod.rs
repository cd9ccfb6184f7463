//! A module's top level: what it declares, and what importing it computes.

mod class;
mod function;

use crate::error::{Error, ErrorKind, Result, span};
use crate::inline::{Checks, Condition, Stages, Wrapper};
use crate::lower::{Lowerer, Uses};
use crate::names::{Binding, Names, Origin, exports};
use crate::syntax::Mentions;
use ir::{ClassId, Machine, Name, Program, Source, Span, StmtKind, Stop, Target, Value};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;
use std::collections::HashMap;

/// Steps that a module's top level may take.
const IMPORT_FUEL: u64 = 2_000_000;

/// Where a function's body is to be found.
#[derive(Clone, Default)]
pub(crate) struct Def<'a> {
    /// Absent for a constructor that no one wrote.
    pub ast: Option<&'a ast::StmtFunctionDef>,
    pub source: u32,
    pub class: Option<ClassId>,
    /// The annotation of each parameter.
    pub annotations: Vec<Option<&'a Expr>>,
    /// The nested functions that it can call, and the outer locals that they are passed.
    pub nested: Vec<ir::FunctionId>,
    pub captures: Vec<&'a str>,
    pub is_nested: bool,
    pub is_static: bool,
    /// Its contract decorators.
    pub checks: Option<(Stages, Checks<'a>)>,
    pub wrapper: Option<Wrapper>,
}

#[derive(Default)]
pub(crate) struct ClassDef<'a> {
    /// A dataclass's fields, when they are all there is to an instance.
    pub fields: Option<Vec<(Name, &'a Expr)>>,
    pub body: &'a [Stmt],
    pub invariants: Vec<Condition<'a>>,
}

/// What runs on import, in order.
enum Step<'a> {
    Statement(&'a Stmt),
    /// A default argument or a class constant, with the class whose body it is in.
    Constant(usize, &'a Expr, Option<ClassId>),
}

#[derive(Default)]
pub(crate) struct Module<'a> {
    pub program: Program,
    pub names: Names,
    pub defs: Vec<Def<'a>>,
    pub classes: Vec<ClassDef<'a>>,
    pub warnings: Vec<Error>,
    /// The contract libraries' exceptions, declared as they are needed.
    pub violations: HashMap<&'static str, ir::Exception>,
    pub raises_on_import: bool,
    /// The globals that hold the defaults of dataclasses' fields.
    field_defaults: Vec<(usize, Span)>,
    steps: Vec<Step<'a>>,
    has_lazy_annotations: bool,
}

pub(crate) fn origin(source: u32) -> Origin {
    if source == 0 { Origin::Code } else { Origin::Spec }
}

pub(crate) fn is_main_guard(test: &Expr) -> bool {
    let Expr::Compare(compare) = test else { return false };
    matches!((&*compare.ops, &*compare.operands), ([ast::CmpOp::Eq], [Expr::Name(name), Expr::StringLiteral(text)]) if name.id == "__name__" && text.value.to_str() == "__main__")
}

pub(crate) fn is_inert(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Pass(_)) || stmt.as_expr_stmt().is_some_and(|stmt| stmt.value.is_literal_expr())
}

/// The names that an import statement binds.
pub(crate) fn imports(stmt: &Stmt, at: Span) -> Result<Vec<(String, Binding)>> {
    let refuse = |path: &str| {
        Error::unsupported(
            &format!("importing `{path}`"),
            at,
            "proofs know `math`, `typing`, `dataclasses` and `enum`; `gate` tests other code on CPython",
        )
    };
    let bind = |alias: &ast::Alias, path: String| {
        (alias.asname.as_ref().unwrap_or(&alias.name).to_string(), Binding::Library(path))
    };
    match stmt {
        Stmt::Import(import) => import
            .names
            .iter()
            .map(|alias| {
                exports(&alias.name).map(|_| bind(alias, alias.name.to_string())).ok_or_else(|| refuse(&alias.name))
            })
            .collect(),
        Stmt::ImportFrom(import) => {
            let module = import.module.as_ref().filter(|_| import.level == 0).map_or(".", |module| module.as_str());
            let known: Vec<&str> = exports(module).ok_or_else(|| refuse(module))?.collect();
            let each = |alias: &ast::Alias| {
                known.contains(&alias.name.as_str()).then(|| bind(alias, format!("{module}.{}", alias.name)))
            };
            import
                .names
                .iter()
                .map(|alias| each(alias).ok_or_else(|| refuse(&format!("{module}.{}", alias.name))))
                .collect()
        }
        _ => Ok(Vec::new()),
    }
}

impl<'a> Module<'a> {
    pub fn new(sources: Vec<Source>) -> Module<'a> {
        let mut module = Module { program: Program { sources, ..Program::default() }, ..Module::default() };
        // The first is never assigned.
        module.global();
        module
    }

    pub fn add_source(&mut self, name: String, text: &str) -> u32 {
        self.program.sources.push(Source { name, text: text.into(), margin: String::new() });
        self.program.sources.len() as u32 - 1
    }

    pub fn has_instance(&self, function: ir::FunctionId) -> bool {
        let def = &self.defs[function];
        def.class.is_some() && !def.is_static && !def.is_nested && !self.program.functions[function].params.is_empty()
    }

    fn global(&mut self) -> usize {
        self.program.globals.push(Value::Unbound);
        self.program.globals.len() - 1
    }

    fn constant(&mut self, value: &'a Expr, class: Option<ClassId>) -> usize {
        let global = self.global();
        self.steps.push(Step::Constant(global, value, class));
        global
    }

    /// A dotted path into the standard library, if `expr` is one.
    pub fn library_path(&self, expr: &Expr, source: u32) -> Option<String> {
        match expr {
            Expr::Name(name) => {
                if let Binding::Library(path) = self.names.resolve(&name.id, origin(source))? {
                    Some(path)
                } else {
                    None
                }
            }
            Expr::Attribute(path) => Some(format!("{}.{}", self.library_path(&path.value, source)?, path.attr)),
            _ => None,
        }
    }

    fn bind(&mut self, name: &str, binding: Binding, at: Span) -> Result<()> {
        match self.names.table(origin(at.source)).insert(name.into(), binding.clone()) {
            Some(earlier)
                if earlier != binding
                    && !matches!((&earlier, &binding), (Binding::Function(_), Binding::Function(_))) =>
            {
                Err(Error::unsupported(&format!("giving `{name}` a second meaning"), at, "rename one of the two"))
            }
            _ => Ok(()),
        }
    }

    /// Before 3.14, CPython evaluates annotations where they stand.
    fn check_annotation(&self, annotation: &Expr, source: u32) -> Result<()> {
        let is_missing = |name: &&ast::ExprName| self.names.resolve(&name.id, Origin::Code).is_none();
        match Mentions::of(annotation).read.into_iter().find(is_missing) {
            Some(name) if source == 0 && !self.has_lazy_annotations => {
                let error = Error::new(
                    ErrorKind::Unsupported,
                    format!(
                        "`{}` is not defined here, so importing this code raises NameError before Python 3.14",
                        name.id
                    ),
                );
                Err(error.at(span(source, name.range())).help("import it, or put the annotation in quotes"))
            }
            _ => Ok(()),
        }
    }

    fn is_type(&self, value: &Expr, source: u32) -> bool {
        let head = value
            .as_subscript_expr()
            .map(|generic| &*generic.value)
            .or(value.as_bin_op_expr().map(|union| &*union.left));
        head.is_some_and(|head| self.library_path(head, source).is_some()) && self.read_type(value, source).is_ok()
    }

    fn declare(&mut self, stmt: &'a Stmt, source: u32) -> Result<()> {
        let at = span(source, stmt.range());
        let alias = |this: &Self, value: &Expr| Binding::Alias(this.program.text(span(source, value.range())).into());
        match stmt {
            Stmt::FunctionDef(def) => {
                let function = self.declare_function(def, source, None)?;
                self.bind(&def.name, Binding::Function(function), at)
            }
            Stmt::ClassDef(def) => self.declare_class(def, source),
            Stmt::Import(_) | Stmt::ImportFrom(_) => imports(stmt, at)?.into_iter().try_for_each(|(name, binding)| {
                self.has_lazy_annotations |= binding == Binding::Library("__future__.annotations".into());
                self.bind(&name, binding, at)
            }),
            Stmt::If(guard) if is_main_guard(&guard.test) && guard.elif_else_clauses.is_empty() => Ok(()),
            Stmt::Assign(assign)
                if matches!(assign.targets[..], [Expr::Name(_)]) && self.is_type(&assign.value, source) =>
            {
                let name = self.program.text(span(source, assign.targets[0].range())).to_owned();
                self.bind(&name, alias(self, &assign.value), at)
            }
            _ if is_inert(stmt) => Ok(()),
            _ => {
                if let Stmt::AnnAssign(assign) = stmt {
                    self.check_annotation(&assign.annotation, source)?;
                }
                for name in Mentions::of_body(std::slice::from_ref(stmt)).bound {
                    if !matches!(self.names.table(origin(source)).get(name), Some(Binding::Global(_))) {
                        let global = self.global();
                        self.bind(name, Binding::Global(global), at)?;
                    }
                }
                self.steps.push(Step::Statement(stmt));
                Ok(())
            }
        }
    }

    /// Declares and runs the top level of one source.
    pub fn import(&mut self, body: &'a [Stmt], source: u32) -> Result<()> {
        body.iter().try_for_each(|stmt| self.declare(stmt, source))?;
        let declarations: Vec<&Stmt> = body
            .iter()
            .filter(|stmt| {
                matches!(stmt, Stmt::FunctionDef(_) | Stmt::ClassDef(_) | Stmt::Import(_) | Stmt::ImportFrom(_))
            })
            .collect();
        for step in std::mem::take(&mut self.steps) {
            let mut lowerer = Lowerer::new(&self.program, &self.names, source);
            lowerer.is_top_level = true;
            let (block, range, reads) = match step {
                Step::Statement(stmt) => (
                    lowerer.block(std::slice::from_ref(stmt))?,
                    stmt.range(),
                    Mentions::of_body(std::slice::from_ref(stmt)).read,
                ),
                Step::Constant(global, value, class) => {
                    lowerer.class = class;
                    let kind = StmtKind::Assign(vec![Target::Global(global)], lowerer.expr(value)?);
                    (
                        vec![ir::Stmt { kind, span: span(source, value.range()) }],
                        value.range(),
                        Mentions::of(value).read,
                    )
                }
            };
            let (slots, uses, at) = (lowerer.slots.len(), lowerer.uses, span(source, range));
            // Names are resolved for the whole module at once, so nothing may run before what it needs is declared.
            let later: Vec<&&Stmt> = declarations.iter().filter(|stmt| stmt.end() > range.start()).collect();
            let declares = |stmt: &Stmt, name: &str| match stmt {
                Stmt::FunctionDef(ast::StmtFunctionDef { name: own, .. })
                | Stmt::ClassDef(ast::StmtClassDef { name: own, .. }) => own.as_str() == name,
                _ => imports(stmt, at).is_ok_and(|bound| bound.iter().any(|(own, _)| own == name)),
            };
            if later.iter().any(|stmt| !uses.functions.is_empty() || reads.iter().any(|name| declares(stmt, &name.id)))
            {
                return Err(Error::unsupported(
                    "top-level code that runs ahead of a definition",
                    at,
                    "move it below the definitions, or under `if __name__ == \"__main__\":`",
                ));
            }
            self.lower_reachable(uses, None)?;
            self.run(&block, slots, at)?;
        }
        match self.field_defaults.iter().find(|(global, _)| self.program.globals[*global].is_mutable()) {
            Some((_, at)) => {
                Err(Error::unsupported("a mutable default of a field", *at, "use `field(default_factory=…)`"))
            }
            None => Ok(()),
        }
    }

    fn run(&mut self, block: &[ir::Stmt], slots: usize, at: Span) -> Result<()> {
        let mut machine = Machine::new(&self.program, IMPORT_FUEL);
        machine.globals.clone_from(&self.program.globals);
        let why = match machine.import(block, slots) {
            Err(Stop::Raise(exception)) => {
                self.raises_on_import = true;
                format!("raises {}", self.program.exceptions.name(exception))
            }
            Err(Stop::Unsupported(what)) => format!("needs {what}"),
            Err(_) => "takes too long".into(),
            Ok(()) if machine.is_variable || machine.is_inexact => {
                "gives a value that differs between platforms".into()
            }
            Ok(()) if shares_objects(&machine.globals) => "gives one mutable object two names".into(),
            Ok(()) => {
                self.program.globals = machine.globals;
                return Ok(());
            }
        };
        let error = Error::new(ErrorKind::Unsupported, format!("this runs on import and {why}")).at(at);
        Err(error.help("use a plain constant, or move it under `if __name__ == \"__main__\":`"))
    }

    /// Lowers every function that `uses` leads to. A method is found by name alone, so one of a class other than
    /// `subject` may well be unused: if it is refused, it is left without a body, and calling it gives `unknown`.
    pub fn lower_reachable(&mut self, mut uses: Uses, subject: Option<ClassId>) -> Result<()> {
        let mut tried = std::collections::HashSet::new();
        loop {
            let (function, is_needed) = match (uses.functions.pop(), uses.methods.pop()) {
                (Some(function), method) => {
                    uses.methods.extend(method);
                    (function, true)
                }
                (None, Some(name)) => {
                    for (id, class) in self.program.classes.iter().enumerate() {
                        if let Some(
                            ir::Attribute::Method(function)
                            | ir::Attribute::Static(function)
                            | ir::Attribute::Property(function),
                        ) = class.attribute(&name)
                        {
                            if subject == Some(id) { &mut uses.functions } else { &mut uses.maybe }.push(function);
                        }
                    }
                    continue;
                }
                (None, None) => match uses.maybe.pop() {
                    Some(function) => (function, false),
                    None => return Ok(()),
                },
            };
            if self.program.functions[function].body.is_none() && tried.insert((function, is_needed)) {
                match self.lower_function(function) {
                    Ok(more) => uses.extend(more),
                    Err(error) if is_needed => return Err(error),
                    Err(error) => self.warnings.push(error),
                }
            } else if self.defs[function].ast.is_none() && tried.insert((function, false)) {
                uses.methods.push("__post_init__".into());
                uses.functions
                    .extend(self.defs[function].class.and_then(|class| self.names.enforced.watchers.get(&class)));
            }
        }
    }
}

/// Each run copies the globals one by one, which would part two names for one object.
fn shares_objects(globals: &[Value]) -> bool {
    let (mut seen, mut waiting) = (std::collections::HashSet::new(), globals.to_vec());
    while let Some(value) = waiting.pop() {
        if value.address().is_some_and(|address| !seen.insert(address)) {
            return true;
        }
        waiting.extend(value.parts().into_iter().filter(Value::is_mutable));
    }
    false
}
