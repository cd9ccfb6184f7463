//! Joins code and spec into a task.

mod comments;
mod subject;

use crate::error::{Error, ErrorKind, Result};
use crate::lower::{Lowerer, Uses, View};
use crate::module::Module;
use crate::names::{Binding, Names, Origin};
use crate::source::{Code, clean};
use crate::spec::Spec;
use crate::syntax::{parse_expression, parse_module};
use crate::types::{infer, of_default, refine, value_from_json};
use ir::{
    Call, ClassId, Clause, Entry, Exception, ExprKind, FunctionId, Head, Input, Name, Node, Program, Property, Source,
    Span, Task, Type,
};
use ruff_python_ast::Stmt;
use ruff_text_size::TextRange;
use subject::Subject;

pub struct Lowered {
    pub task: Task,
    /// The function, `Class.method` or class under contract.
    pub subject: String,
    /// The spec's `testInputs`.
    pub examples: Vec<Call>,
    /// The parameters whose types were taken from examples or defaults.
    pub inferred: Vec<(Name, Type)>,
    /// Methods outside the subset that the subject may never call.
    pub warnings: Vec<Error>,
    names: Names,
}

/// An error, with the sources that its span refers to.
pub struct Rejected {
    pub error: Error,
    pub sources: Vec<Source>,
}

pub fn lower(code: &str, spec: &Spec) -> std::result::Result<Lowered, Box<Rejected>> {
    let reject = |error, sources: &[Source]| Box::new(Rejected { error, sources: sources.to_vec() });
    let mut sources = Vec::new();
    for (name, text) in
        [("code", code)].into_iter().chain(spec.helpers.texts().into_iter().map(|text| ("helpers", text)))
    {
        let Code { text, margin } = clean(text).map_err(|error| reject(error, &[]))?;
        sources.push(Source { name: name.into(), text, margin });
    }
    let parsed =
        sources.iter().zip(0..).map(|(source, index)| parse_module(&source.text, index)).collect::<Result<Vec<_>>>();
    let parsed = parsed.map_err(|error| reject(in_spec(error), &sources))?;
    let mut joiner = Joiner { module: Module::new(sources), spec, uses: Uses::default(), inferred: Vec::new() };
    match joiner.join(&parsed) {
        Ok((subject, mut task, examples)) => {
            task.program = joiner.module.program;
            Ok(Lowered {
                task,
                subject,
                examples,
                inferred: joiner.inferred,
                warnings: joiner.module.warnings,
                names: joiner.module.names,
            })
        }
        Err(error) => Err(reject(in_spec(error), &joiner.module.program.sources)),
    }
}

/// Bad syntax in a clause is the spec's fault, not the code's.
fn in_spec(error: Error) -> Error {
    match (error.kind, error.span) {
        (ErrorKind::Syntax, Some(Span { source: 1.., .. })) => Error { kind: ErrorKind::Spec, ..error },
        _ => error,
    }
}

impl Lowered {
    /// A clause about the loop at `site` in `function`, or with no site, about the function's parameters and result.
    pub fn clause(&self, function: FunctionId, site: Option<Span>, text: &str) -> Result<Clause> {
        let view = site.map_or_else(
            || contract_view(&self.task.program, function, true),
            |site| loop_view(&self.task.program, function, site),
        );
        lower_clause(&self.task.program, &self.names, text, u32::MAX, view, self.task.class).map(|(clause, _)| clause)
    }
}

fn contract_view(program: &Program, function: FunctionId, has_result: bool) -> View {
    let params = &program.functions[function].params;
    View {
        variables: params.iter().map(|param| param.name.clone()).zip(0..).collect(),
        params: params.len(),
        has_result,
        is_loop: false,
    }
}

fn loop_view(program: &Program, function: FunctionId, site: Span) -> View {
    let function = &program.functions[function];
    let mut variables: Vec<(Name, usize)> = function
        .slots
        .iter()
        .cloned()
        .zip(0..)
        .filter(|(name, _)| !name.is_empty() && !name.starts_with('@'))
        .collect();
    Node::Block(function.body.as_deref().unwrap_or_default()).walk(&mut |node| {
        if let Node::Loop(ir::Loop { span, head: Head::For { position, .. }, .. }) = node
            && *span == site
        {
            variables.extend(function.slots[*position].strip_prefix('@').map(|name| (name.into(), *position)));
        }
    });
    View { variables, params: function.params.len(), has_result: false, is_loop: true }
}

fn lower_clause(
    program: &Program,
    names: &Names,
    text: &str,
    source: u32,
    view: View,
    class: Option<ClassId>,
) -> Result<(Clause, Uses)> {
    let mut lowerer = Lowerer::new(program, names, source);
    (lowerer.origin, lowerer.view, lowerer.class) = (Origin::Spec, Some(view), class);
    lowerer.instance = Some("self".into());
    let expr = lowerer.expr(&parse_expression(text, source)?)?;
    Ok((Clause { text: text.into(), expr, inputs: lowerer.inputs }, lowerer.uses))
}

struct Joiner<'a> {
    module: Module<'a>,
    spec: &'a Spec,
    uses: Uses,
    inferred: Vec<(Name, Type)>,
}

fn spec_error(message: String) -> Error {
    Error::new(ErrorKind::Spec, message)
}

impl<'a> Joiner<'a> {
    fn join(&mut self, parsed: &'a [(Vec<Stmt>, Vec<TextRange>)]) -> Result<(String, Task, Vec<Call>)> {
        parsed.iter().zip(0..).try_for_each(|((body, _), source)| self.module.import(body, source))?;
        let (name, subject) = self.subject(&parsed[0].0)?;
        // Under a spec's promises, decorators are only code, which cannot narrow what the spec asks for.
        let run = |function| if self.spec.promises() { function } else { self.module.plain(function) };
        let (subject, functions, class, focus) = match subject {
            Subject::Function(function) => (Subject::Function(run(function)), vec![run(function)], None, None),
            Subject::Class(class, focus) => {
                let methods = self.public_methods(class, focus).into_iter().map(run).collect();
                (Subject::Class(class, focus.map(run)), methods, Some(class), focus.map(run))
            }
        };
        let owner = self.module.defs[functions[0]].class;
        self.module.lower_reachable(Uses { functions: functions.clone(), ..Uses::default() }, owner)?;
        let mut entries =
            functions.iter().map(|function| self.entry(*function, subject)).collect::<Result<Vec<_>>>()?;
        let known: Vec<&str> = entries.iter().flat_map(|entry| &entry.params).map(|(name, _)| &**name).collect();
        if let Some(key) = self
            .spec
            .params
            .keys()
            .chain(self.spec.test_inputs.iter().flat_map(|example| example.keys()))
            .find(|key| !known.contains(&key.as_str()))
        {
            return Err(
                spec_error(format!("the spec names `{key}`, which is not a parameter of `{name}`")).suggest(key, known)
            );
        }
        let keys = if self.spec.invariant_first {
            ["requires", "invariant", "ensures"]
        } else {
            ["requires", "ensures", "invariant"]
        };
        for key in keys {
            let clauses = [
                ("requires", &self.spec.requires),
                ("ensures", &self.spec.ensures),
                ("invariant", &self.spec.invariant),
            ];
            for (name, text) in
                clauses.iter().filter(|(own, _)| *own == key).flat_map(|(_, clauses)| clauses.named(key))
            {
                self.attach(key, name, text.trim(), &mut entries, subject)?;
            }
        }
        if !self.spec.promises() {
            let uses = self.module.claim(&mut entries, class.is_some(), focus)?;
            self.uses.extend(uses);
        }
        let annotations = self.annotations(&parsed[0].1)?;
        self.module.lower_reachable(std::mem::take(&mut self.uses), owner)?;
        self.module.check_reentry()?;
        let examples = if class.is_none() { self.examples(&entries[0])? } else { Vec::new() };
        Ok((name, Task { program: Program::default(), entries, class, annotations }, examples))
    }

    fn spec_type(&mut self, place: String, text: &str) -> Result<Type> {
        let source = self.module.add_source(place, text.trim());
        self.module.read_type(&parse_expression(text.trim(), source)?, source)
    }

    fn entry(&mut self, function: FunctionId, subject: Subject) -> Result<Entry> {
        let declared = &self.module.program.functions[function];
        let (params, at) = (declared.params.clone(), declared.span);
        let has_instance = matches!(subject, Subject::Class(..)) || self.takes_self(function);
        if has_instance && params.is_empty() || !has_instance && !self.spec.state.is_empty() {
            return Err(spec_error(format!("`{}` takes no `self`", declared.name)).at(at));
        }
        let mut types = Vec::new();
        for (index, param) in params.iter().enumerate() {
            let kind = if index == 0 && has_instance {
                let fields = self
                    .spec
                    .state
                    .iter()
                    .map(|(name, text)| Ok((name.as_str().into(), self.spec_type(format!("state.{name}"), text)?)));
                let fields = fields.collect::<Result<_>>()?;
                Type::Object(self.module.defs[function].class, fields)
            } else {
                self.param_type(function, index)?
            };
            types.push((param.name.clone(), kind));
        }
        let exception = |name: &str| match self.module.names.resolve(name.trim(), Origin::Spec) {
            Some(Binding::Exception(exception)) => Ok(exception),
            _ => Err(spec_error(format!("`raises` names `{name}`, which is not a known exception"))
                .suggest(name, ["ValueError", "KeyError", "IndexError", "TypeError", "ZeroDivisionError"])),
        };
        let mut raises = self.spec.raises.texts().into_iter().map(exception).collect::<Result<Vec<_>>>()?;
        // The other methods matter only for the states that they lead to.
        raises.extend(matches!(subject, Subject::Class(_, Some(focus)) if focus != function).then_some(Exception::ANY));
        Ok(Entry { function, params: types, requires: Vec::new(), ensures: Vec::new(), raises })
    }

    fn param_type(&mut self, function: FunctionId, index: usize) -> Result<Type> {
        let (param, at) = (
            self.module.program.functions[function].params[index].clone(),
            self.module.program.functions[function].span,
        );
        let declared = match (self.spec.params.get(&*param.name), self.module.defs[function].annotations[index]) {
            (Some(text), _) => Some(self.spec_type(format!("params.{}", param.name), text)?),
            (None, Some(annotation)) => Some(self.module.read_type(annotation, 0)?),
            (None, None) => None,
        };
        let default = param.default.map(|global| &self.module.program.globals[global]);
        let seen =
            infer(&self.spec.test_inputs.iter().filter_map(|example| example.get(&*param.name)).collect::<Vec<_>>());
        let kind = match declared.clone() {
            // An explicit `Any` is a claim about every value, which examples cannot narrow.
            Some(declared)
                if declared == Type::Any
                    || self.module.defs[function].annotations[index].is_some_and(|own| own.is_subscript_expr()) =>
            {
                declared
            }
            Some(declared) => refine(declared, &seen),
            None if seen != Type::Any => seen,
            None => default.and_then(of_default).ok_or_else(|| {
                spec_error(format!("the type of `{}` is not known", param.name))
                    .at(at)
                    .help("annotate it, or give it in the spec's `params` or `testInputs`")
            })?,
        };
        if declared.as_ref() != Some(&kind) {
            self.inferred.push((param.name.clone(), kind.clone()));
        }
        // `limit: int = None` can be called with `None`, whatever it says.
        Ok(if let Some(ir::Value::None) = default { Type::union([kind, Type::None]) } else { kind })
    }

    /// Adds a clause to each entry that it is about: for a class, those whose parameters it can name.
    fn attach(&mut self, key: &str, name: String, text: &str, entries: &mut [Entry], subject: Subject) -> Result<()> {
        let source = self.module.add_source(name.clone(), text);
        let (is_class, focus) = if let Subject::Class(_, focus) = subject { (true, focus) } else { (false, None) };
        let (mut fitting, mut misfit) = (Vec::new(), None);
        for (index, entry) in entries.iter().enumerate() {
            let is_method = is_class || self.takes_self(entry.function);
            let mut view = contract_view(
                &self.module.program,
                entry.function,
                key == "ensures" || key == "invariant" && !is_method,
            );
            if is_class {
                view.variables[0].0 = "self".into();
                view.variables.truncate(if key == "invariant" { 1 } else { usize::MAX });
            }
            match lower_clause(
                &self.module.program,
                &self.module.names,
                text,
                source,
                view,
                self.module.defs[entry.function].class,
            ) {
                Ok((clause, uses)) => {
                    self.check_fields(&clause, entry, is_class)?;
                    self.uses.extend(uses);
                    // Before the constructor there is no instance to speak of.
                    let needs_earlier = clause.reads(Input::Old(0)) || clause.reads(Input::Now(0)) && key == "requires";
                    fitting.extend((!(is_class && index == 0 && needs_earlier)).then_some((index, clause)));
                }
                Err(error) if error.kind == ErrorKind::UnknownName && is_class => {
                    misfit = misfit.filter(|_| focus != Some(entry.function)).or(Some(error))
                }
                Err(error) => return Err(error),
            }
        }
        let is_focus = |(index, _): &(usize, Clause)| Some(entries[*index].function) == focus;
        if key == "ensures" && focus.is_some() || key == "requires" && fitting.iter().any(is_focus) {
            fitting.retain(is_focus);
        } else if is_class && key == "ensures" && fitting.iter().any(|(index, _)| *index > 0) {
            fitting.retain(|(index, _)| *index > 0);
        }
        if fitting.is_empty() {
            return Err(misfit.unwrap_or_else(|| spec_error(format!("`{text}` fits no method of the class"))));
        }
        for (index, clause) in fitting {
            let is_kept = key == "invariant" && (is_class || self.takes_self(entries[index].function));
            let is_step = clause.inputs.iter().any(|input| matches!(input, Some(Input::Old(_))));
            let property =
                Property { name: name.clone(), clause, survives_exceptions: is_kept && !(is_class && index == 0) };
            if key == "requires" || is_kept && !is_class && !is_step {
                entries[index].requires.push(property.clone());
            }
            if key != "requires" {
                entries[index].ensures.push(property);
            }
        }
        Ok(())
    }

    /// A misspelt field would raise in a clause, and so exclude every input or blame the code.
    fn check_fields(&self, clause: &Clause, entry: &Entry, is_class: bool) -> Result<()> {
        let (Some((_, Type::Object(class, fields))), program) = (entry.params.first(), &self.module.program) else {
            return Ok(());
        };
        let mut known: Vec<&str> = fields.iter().map(|(name, _)| &**name).collect();
        known.extend(class.iter().flat_map(|class| &program.classes[*class].attributes).map(|(name, _)| &**name));
        for body in program.functions.iter().filter_map(|function| function.body.as_deref()).filter(|_| is_class) {
            known.extend(Node::Block(body).collect(|node| {
                if let Node::Target(ir::Target::Attribute(_, name)) = node { Some(&**name) } else { None }
            }));
        }
        let unknown = Node::Expr(&clause.expr).collect(|node| {
            let Node::Expr(expr) = node else { return None };
            let ExprKind::Attribute(base, name) = &*expr.kind else { return None };
            let is_self = matches!(clause.inputs[Node::Expr(base).reads()?], Some(Input::Now(0) | Input::Old(0)));
            (is_self && !known.contains(&&**name)).then_some((name, expr.span))
        });
        match unknown.first() {
            Some((name, at)) if known.is_empty() => {
                Err(spec_error(format!("the contract names the field `{name}`, but the spec has no `state`"))
                    .at(*at)
                    .help("give each field's type in `state`"))
            }
            Some((name, at)) => Err(spec_error(format!("the contract names the field `{name}`, which does not exist"))
                .at(*at)
                .suggest(name, known)),
            None => Ok(()),
        }
    }

    fn examples(&self, entry: &Entry) -> Result<Vec<Call>> {
        let program = &self.module.program;
        let mut calls = Vec::new();
        for (index, example) in self.spec.test_inputs.iter().enumerate() {
            let value = |((name, kind), param): (&(Name, Type), &ir::Param)| match example.get(&**name) {
                Some(json) => value_from_json(json, kind, program).map(Some).ok_or_else(|| {
                    spec_error(format!("`testInputs[{index}].{name}` is not a value of type `{}`", kind.show(program)))
                }),
                None => Ok(param.default.map(|global| program.globals[global].clone())),
            };
            let args = entry
                .params
                .iter()
                .zip(&program.functions[entry.function].params)
                .map(value)
                .collect::<Result<Vec<_>>>()?;
            // What an example leaves out is unbound, for the input generator to fill.
            calls.push(Call { entry: 0, args: args.into_iter().map(Option::unwrap_or_default).collect() });
        }
        Ok(calls)
    }
}
