//! Functions: their signatures at once, their bodies when something can call them.

use super::{Def, Module, imports};
use crate::error::{Error, Result, span};
use crate::lower::{Lowerer, Uses};
use crate::syntax::Mentions;
use ir::{ClassId, Function, FunctionId, Param, Type};
use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::{Ranged, TextRange};

impl<'a> Module<'a> {
    pub fn add_function(&mut self, function: Function, def: Def<'a>) -> FunctionId {
        self.program.functions.push(function);
        self.defs.push(def);
        self.defs.len() - 1
    }

    /// `staticmethod` or `property`, if that is the outermost decorator.
    pub(super) fn method_kind(&self, def: &ast::StmtFunctionDef, source: u32) -> Option<String> {
        let path = self.library_path(&def.decorator_list.first()?.expression, source);
        path.filter(|path| path == "staticmethod" || path == "property")
    }

    /// Gives the function that its name stands for, which for a decorated one is its wrapper.
    pub(super) fn declare_function(
        &mut self,
        def: &'a ast::StmtFunctionDef,
        source: u32,
        class: Option<ClassId>,
    ) -> Result<FunctionId> {
        let kind = self.method_kind(def, source).filter(|_| class.is_some());
        let contracts = &def.decorator_list[usize::from(kind.is_some())..];
        let checks = self.read_checks(contracts, &def.parameters, source)?;
        let annotations = def.parameters.iter().filter_map(|parameter| parameter.annotation());
        if def.type_params.is_none() {
            annotations
                .chain(def.returns.as_deref())
                .try_for_each(|annotation| self.check_annotation(annotation, source))?;
        }
        let is_static = kind.as_deref() == Some("staticmethod");
        let id = self.declare_signature(def, Def { source, class, is_static, ..Def::default() });

        let inner: Vec<&ast::StmtFunctionDef> = def.body.iter().filter_map(Stmt::as_function_def_stmt).collect();
        if !inner.is_empty() {
            let read: Vec<&str> = inner
                .iter()
                .flat_map(|inner| Mentions::of_body(&inner.body).read)
                .map(|name| name.id.as_str())
                .collect();
            let mut captures: Vec<&str> = def
                .parameters
                .iter()
                .map(|parameter| parameter.name().as_str())
                .chain(Mentions::of_body(&def.body).bound)
                .collect();
            captures.retain(|name| read.contains(name));
            captures.sort_unstable();
            captures.dedup();
            let shared =
                Def { source, class, captures, nested: (id + 1..=id + inner.len()).collect(), ..Def::default() };
            for inner in inner {
                self.declare_signature(inner, Def { is_nested: true, ..shared.clone() });
            }
            (self.defs[id].captures, self.defs[id].nested) = (shared.captures, shared.nested);
        }
        Ok(if contracts.is_empty() { id } else { self.decorate(id, checks) })
    }

    fn declare_signature(&mut self, def: &'a ast::StmtFunctionDef, mut place: Def<'a>) -> FunctionId {
        let captured = place.captures.iter().map(|name| Param {
            name: (*name).into(),
            default: None,
            by_position: true,
            by_keyword: false,
        });
        let mut params: Vec<Param> = captured.collect();
        let groups = [
            (&def.parameters.posonlyargs, true, false),
            (&def.parameters.args, true, true),
            (&def.parameters.kwonlyargs, false, true),
        ];
        for (group, by_position, by_keyword) in groups {
            for parameter in group {
                let default =
                    parameter.default().filter(|_| !place.is_nested).map(|default| self.constant(default, place.class));
                params.push(Param { name: parameter.name().as_str().into(), default, by_position, by_keyword });
                place.annotations.push(parameter.annotation());
            }
        }
        let returns = def.returns.as_ref().and_then(|returns| self.read_type(returns, place.source).ok());
        let header_end = def.returns.as_ref().map_or(def.parameters.end(), |returns| returns.end());
        let function = Function {
            name: def.name.as_str().into(),
            span: span(place.source, TextRange::new(def.name.start(), header_end)),
            params,
            must_return: returns
                .is_some_and(|kind| Type::union([kind.clone(), Type::None]) != kind && kind != Type::Any),
            is_helper: place.source != 0,
            ..Function::default()
        };
        self.add_function(function, Def { ast: Some(def), ..place })
    }

    pub(super) fn lower_function(&mut self, id: FunctionId) -> Result<Uses> {
        if let Some(wrapper) = self.defs[id].wrapper {
            return self.lower_wrapper(id, wrapper);
        }
        let (place, function) = (&self.defs[id], &self.program.functions[id]);
        let Some(def) = place.ast else { return Ok(Uses::default()) };
        let has_default = def.parameters.iter_non_variadic_params().any(|parameter| parameter.default.is_some());
        let refusals = [
            (def.is_async, "`async def`", "check a plain function that holds the logic"),
            (
                def.parameters.vararg.is_some() || def.parameters.kwarg.is_some(),
                "`*args` or `**kwargs`",
                "take a list or a dict",
            ),
            (
                place.is_nested && (has_default || !def.decorator_list.is_empty()),
                "a nested function with defaults or decorators",
                "move it to the top level",
            ),
        ];
        if let Some((_, what, help)) = refusals.into_iter().find(|(applies, ..)| *applies) {
            return Err(Error::unsupported(what, function.span, help));
        }

        let mut lowerer = Lowerer::new(&self.program, &self.names, place.source);
        lowerer.class = place.class;
        let bound = Mentions::of_body(&def.body).bound;
        let first = function.params.first().map(|first| first.name.to_string());
        lowerer.instance = first.filter(|first| self.has_instance(id) && !bound.contains(&first.as_str()));
        // Only the wrapper turns an exception that is not listed into deal's own, which a handler could tell.
        let may_catch = self.program.text(span(place.source, def.range())).contains("except");
        lowerer.stages = place
            .checks
            .as_ref()
            .filter(|(_, checks)| !may_catch || checks.raises.is_none())
            .map(|(stages, _)| *stages);
        for (index, param) in function.params.iter().enumerate() {
            // A nested function's own local hides the outer one that it is passed.
            let is_hidden = place.is_nested
                && index < place.captures.len()
                && (bound.contains(&&*param.name) || def.parameters.includes(&param.name));
            lowerer.declare(if is_hidden { "" } else { &param.name });
        }
        for name in &bound {
            lowerer.local(name).is_none().then(|| lowerer.declare(name));
        }
        lowerer.captures = place
            .captures
            .iter()
            .enumerate()
            .filter_map(|(index, name)| if place.is_nested { Some(index) } else { lowerer.local(name) })
            .collect();

        // A nested function or a local import is taken as fixed, so it must come before anything that could use it.
        let leading = def
            .body
            .iter()
            .rposition(|stmt| matches!(stmt, Stmt::FunctionDef(_) | Stmt::Import(_) | Stmt::ImportFrom(_)))
            .map_or(0, |last| last + 1);
        let mut fixed: Vec<(String, crate::names::Binding)> = Vec::new();
        let outer = place.nested.first().filter(|_| place.is_nested).and_then(|first| self.defs[first - 1].ast);
        for stmt in outer.iter().flat_map(|outer| &outer.body).chain(&def.body) {
            fixed.extend(imports(stmt, span(place.source, stmt.range()))?);
        }
        fixed.extend(place.nested.iter().map(|nested| {
            (self.program.functions[*nested].name.to_string(), crate::names::Binding::Function(*nested))
        }));
        let is_declaration = |stmt: &&Stmt| {
            matches!(stmt, Stmt::Import(_) | Stmt::ImportFrom(_)) || stmt.is_function_def_stmt() && !place.is_nested
        };
        for (index, stmt) in def.body[..leading].iter().enumerate().filter(|(_, stmt)| !is_declaration(stmt)) {
            let is_ready = |name: &str| {
                def.body[index..].iter().all(|later| {
                    !later.is_function_def_stmt()
                        || !place.nested.iter().any(|nested| *self.program.functions[*nested].name == *name)
                }) && def.body[index..].iter().all(|later| {
                    !imports(later, function.span).is_ok_and(|names| names.iter().any(|(own, _)| own == name))
                })
            };
            if !Mentions::of_body(std::slice::from_ref(stmt)).read.iter().all(|name| is_ready(&name.id)) {
                return Err(Error::unsupported(
                    "using a local import or function before all are defined",
                    span(place.source, stmt.range()),
                    "put them first in the function",
                ));
            }
        }
        if let Some((name, _)) = fixed.iter().find(|(name, _)| lowerer.local(name).is_some()) {
            return Err(Error::unsupported(
                &format!("giving `{name}` a second meaning"),
                function.span,
                "rename one of the two",
            ));
        }
        (lowerer.fixed, lowerer.nested) = (fixed, place.nested.clone());

        let mut body = Vec::new();
        for stmt in def.body.iter().filter(|stmt| !is_declaration(stmt)) {
            body.extend(lowerer.block(std::slice::from_ref(stmt))?);
        }
        let (slots, uses) = (lowerer.slots, lowerer.uses);
        (self.program.functions[id].slots, self.program.functions[id].body) = (slots, Some(body));
        Ok(uses)
    }
}
