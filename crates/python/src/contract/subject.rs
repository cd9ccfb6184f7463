//! Which function or class a spec is about.

use super::{Joiner, spec_error};
use crate::error::Result;
use crate::inline::contracted_names;
use crate::names::Binding;
use ir::{Attribute, ClassId, FunctionId};
use ruff_python_ast::Stmt;

/// What is under contract.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    /// A function, or a method over the spec's `state`.
    Function(FunctionId),
    /// Every sequence of calls, with `ensures` for one method or for all.
    Class(ClassId, Option<FunctionId>),
}

impl Joiner<'_> {
    pub(super) fn subject(&self, body: &[Stmt]) -> Result<(String, Subject)> {
        let program = &self.module.program;
        let mut choices: Vec<(String, Subject)> = Vec::new();
        for name in body.iter().filter_map(|stmt| {
            stmt.as_function_def_stmt().map(|def| &def.name).or(stmt.as_class_def_stmt().map(|def| &def.name))
        }) {
            match self.module.names.code.get(name.as_str()) {
                Some(Binding::Function(function)) => choices.push((name.to_string(), Subject::Function(*function))),
                Some(Binding::Class(class)) if program.classes[*class].members.is_empty() => {
                    for (method, attribute) in &program.classes[*class].attributes {
                        let subject = match *attribute {
                            Attribute::Method(function) | Attribute::Property(function)
                                if self.spec.state.is_empty() =>
                            {
                                Subject::Class(*class, Some(function))
                            }
                            Attribute::Method(function)
                            | Attribute::Property(function)
                            | Attribute::Static(function) => Subject::Function(function),
                            Attribute::Constant(_) => continue,
                        };
                        choices.push((format!("{name}.{method}"), subject));
                    }
                    choices
                        .extend(self.spec.state.is_empty().then(|| (name.to_string(), Subject::Class(*class, None))));
                }
                _ => {}
            }
        }
        let Some(wanted) = &self.spec.function else {
            let contracted =
                if self.spec.promises() { Vec::new() } else { contracted_names(body, &program.sources[0].text) };
            let found = choices.iter().rfind(|(name, _)| contracted.contains(name)).cloned();
            return found.map_or_else(|| self.default_subject(choices), Ok);
        };
        let exact = choices.iter().rfind(|(name, _)| name == wanted);
        let found = exact.or_else(|| {
            choices.iter().rfind(|(name, _)| name.split_once('.').is_some_and(|(_, method)| method == wanted))
        });
        found.cloned().ok_or_else(|| {
            spec_error(format!("the code does not define `{wanted}`"))
                .suggest(wanted, choices.iter().map(|(name, _)| name.as_str()))
        })
    }

    /// The last function, unless the spec speaks of a `self` that only a class has.
    fn default_subject(&self, choices: Vec<(String, Subject)>) -> Result<(String, Subject)> {
        let clauses = [&self.spec.requires, &self.spec.ensures, &self.spec.invariant];
        let needs_self = !self.spec.state.is_empty()
            || clauses.iter().flat_map(|clauses| clauses.texts()).any(|text| text.contains("self."));
        let is_plain = |(name, subject): &&(String, Subject)| {
            !name.contains('.')
                && matches!(subject, Subject::Function(function) if !needs_self || self.takes_self(*function))
        };
        let is_whole = |(_, subject): &&(String, Subject)| matches!(subject, Subject::Class(_, None));
        let public: Vec<&(String, Subject)> =
            choices.iter().filter(|(name, _)| name.contains('.') && !name.contains("._")).collect();
        match (choices.iter().rfind(is_plain).or(choices.iter().rfind(is_whole)), &public[..]) {
            (Some(found), _) | (None, &[found]) => Ok(found.clone()),
            (None, []) => {
                choices.last().cloned().ok_or_else(|| spec_error("the code defines no function or class".into()))
            }
            _ => Err(spec_error("the spec's `function` must say which method it describes".into())
                .suggest("", public.iter().map(|(name, _)| name.as_str()))),
        }
    }

    pub(super) fn takes_self(&self, function: FunctionId) -> bool {
        self.module.program.functions[function].params.first().is_some_and(|first| &*first.name == "self")
    }

    /// The constructor first.
    pub(super) fn public_methods(&self, class: ClassId, focus: Option<FunctionId>) -> Vec<FunctionId> {
        let mut methods: Vec<(bool, FunctionId)> = Vec::new();
        for (name, attribute) in &self.module.program.classes[class].attributes {
            let is_public = !name.starts_with('_')
                || name.starts_with("__")
                    && !["__repr__", "__str__", "__post_init__", "__eq__", "__hash__"].contains(&&**name);
            if let Attribute::Method(function) | Attribute::Property(function) = *attribute
                && (is_public || focus == Some(function))
            {
                methods.push((&**name != "__init__", function));
            }
        }
        methods.sort_unstable();
        methods.into_iter().map(|(_, function)| function).collect()
    }
}
