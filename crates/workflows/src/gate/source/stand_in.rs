//! A task for code that cannot be lowered: the same signatures and constants, and as much of the precondition as the
//! subset can say. The input generator works on it, and CPython judges the real code.

use super::clause::Clause;
use super::outline::Outline;
use super::{Refusal, refusal};
use indexmap::IndexMap;
use python::{Clauses, ErrorKind, Lowered, Spec};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Number, Stmt, StmtClassDef, StmtFunctionDef, StmtImportFrom};

const CONSTANT_LIMIT: usize = 200;
/// An alias may refer to itself, as the type of JSON does.
const ALIAS_DEPTH: u32 = 7;
/// Types that the generator does not know, and one of their subtypes that it does.
const SUBTYPES: [(&str, &str); 5] = [
    ("Iterable", "list"),
    ("Collection", "list"),
    ("MutableSequence", "list"),
    ("MutableMapping", "dict"),
    ("Mapping", "dict"),
];

pub struct StandIn {
    /// Each property is named by its position in `clauses`.
    pub lowered: Lowered,
    /// The spec's own clauses, each with its name and text.
    pub clauses: Vec<(String, String, Clause)>,
    /// The source that was lowered.
    pub text: String,
}

/// Gathers the literals that inputs should be made of.
struct Constants(Vec<String>);

impl<'a> Visitor<'a> for Constants {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        // Docstrings and messages steer nothing.
        if !stmt.is_raise_stmt() && !stmt.as_expr_stmt().is_some_and(|own| own.value.is_literal_expr()) {
            visitor::walk_stmt(self, stmt);
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let small = |expr: &Expr| expr.as_number_literal_expr()?.value.as_int()?.as_u8();
        let constant = match expr {
            Expr::NumberLiteral(number) => match &number.value {
                Number::Int(int) => Some(int.to_string()),
                Number::Float(float) if float.is_finite() => Some(format!("{float:?}")),
                _ => None,
            },
            Expr::StringLiteral(text) => serde_json::to_string(text.value.to_str()).ok(),
            Expr::BinOp(power) if power.op.is_pow() => {
                small(&power.left).zip(small(&power.right)).map(|(base, exponent)| format!("{base} ** {exponent}"))
            }
            _ => None,
        };
        let constant = constant.filter(|new| self.0.len() < CONSTANT_LIMIT && !self.0.contains(new));
        self.0.extend(constant);
        visitor::walk_expr(self, expr);
    }
}

pub(super) fn is_about_types(import: &StmtImportFrom) -> bool {
    import.module.as_ref().is_some_and(|module| ["typing", "enum", "dataclasses"].contains(&module.as_str()))
}

struct Writer<'a> {
    outline: &'a Outline,
    has_annotations: bool,
}

/// The values of a `Literal[…]` type.
fn choices<'a>(outline: &'a Outline, kind: &'a Expr) -> Option<Vec<&'a Expr>> {
    let generic =
        outline.resolve(kind).as_subscript_expr().filter(|own| outline.slice(&*own.value).ends_with("Literal"))?;
    Some(generic.slice.as_tuple_expr().map_or(vec![&generic.slice], |tuple| tuple.elts.iter().collect()))
}

/// A `Literal` parameter gets a wider type, so these keep it to its values.
fn choice_clauses(outline: &Outline) -> Vec<String> {
    let params = outline.functions().into_iter().flat_map(|(_, def)| def.parameters.iter_non_variadic_params());
    let clause = |param: &ruff_python_ast::ParameterWithDefault| {
        let values: Vec<&str> =
            choices(outline, param.annotation()?)?.into_iter().map(|own| outline.slice(own)).collect();
        Some(format!("{} in [{}]", param.name(), values.join(", ")))
    };
    params.filter_map(clause).collect()
}

impl Writer<'_> {
    /// The source of a literal, which may be signed or stand behind a constant's name.
    fn literal<'a>(&'a self, expr: &'a Expr) -> Option<&'a str> {
        let expr = self.outline.resolve(expr);
        expr.as_unary_op_expr().map_or(expr, |own| &own.operand).is_literal_expr().then(|| self.outline.slice(expr))
    }

    /// A type in words that the generator knows, with aliases written out.
    fn annotation(&self, kind: &Expr, depth: u32) -> String {
        let (kind, inner) = (self.outline.resolve(kind), |part: &Expr| self.annotation(part, depth - 1));
        let of_value = |own: &Expr| match own {
            Expr::StringLiteral(_) => "str",
            Expr::BooleanLiteral(_) => "bool",
            Expr::NoneLiteral(_) => "None",
            _ => "int",
        };
        match kind {
            _ if depth == 0 => "Any".into(),
            _ if let Some(values) = choices(self.outline, kind) => {
                values.into_iter().map(of_value).collect::<Vec<_>>().join(" | ")
            }
            Expr::Subscript(generic) => format!("{}[{}]", inner(&generic.value), inner(&generic.slice)),
            Expr::Tuple(tuple) => tuple.elts.iter().map(inner).collect::<Vec<_>>().join(", "),
            Expr::BinOp(union) => format!("{} | {}", inner(&union.left), inner(&union.right)),
            _ => {
                let name = kind.as_attribute_expr().map_or(self.outline.slice(kind), |path| &path.attr);
                SUBTYPES.iter().find(|(wide, _)| *wide == name).map_or(name, |(_, narrow)| narrow).into()
            }
        }
    }

    fn function(&self, def: &StmtFunctionDef, margin: &str) -> String {
        let (own, mut params) = (&def.parameters, Vec::new());
        let has_plain_defaults =
            own.iter_non_variadic_params().all(|param| param.default().is_none_or(|own| self.literal(own).is_some()));
        for (group, before, after) in
            [(&own.posonlyargs, None, Some("/")), (&own.args, None, None), (&own.kwonlyargs, Some("*"), None)]
        {
            let written = group.iter().map(|param| {
                let annotation = param
                    .annotation()
                    .filter(|_| self.has_annotations)
                    .map(|kind| format!(": {}", self.annotation(kind, ALIAS_DEPTH)));
                let default = param
                    .default()
                    .filter(|_| has_plain_defaults)
                    .and_then(|own| self.literal(own))
                    .map(|own| format!(" = ({own})"));
                format!("{}{}{}", param.name(), annotation.unwrap_or_default(), default.unwrap_or_default())
            });
            if !group.is_empty() {
                params.extend(before.map(String::from).into_iter().chain(written).chain(after.map(String::from)));
            }
        }
        let mut decorators = def.decorator_list.iter().map(|own| self.outline.slice(own));
        let decorator =
            match decorators.find(|own| ["@staticmethod", "@property"].contains(own) || own.ends_with(".setter")) {
                Some(setter) if setter.ends_with(".setter") => return String::new(),
                Some(kept) if !margin.is_empty() => format!("{margin}{kept}\n"),
                _ => String::new(),
            };
        let returns = def.returns.as_ref().map(|kind| format!(" -> ({})", self.outline.slice(&**kind)));
        format!(
            "{decorator}{margin}def {}({}){}:\n{margin}    return None\n",
            def.name,
            params.join(", "),
            returns.unwrap_or_default()
        )
    }

    fn class(&self, class: &StmtClassDef) -> String {
        let bases = class.arguments.as_ref().map_or("", |bases| self.outline.slice(&**bases));
        let (is_enum, is_exception) = (bases.contains("Enum"), bases.contains("Error") || bases.contains("Exception"));
        let is_data = class.decorator_list.iter().any(|own| self.outline.slice(own).contains("dataclass"));
        let member = |stmt: &Stmt| match stmt {
            Stmt::FunctionDef(def) if !is_enum && !is_exception => self.function(def, "    "),
            Stmt::Assign(assign) if is_enum => format!("    {} = auto()\n", self.outline.slice(&assign.targets[0])),
            Stmt::AnnAssign(field) if is_data && field.value.as_ref().is_some_and(|own| !own.is_literal_expr()) => {
                format!(
                    "    {}: {} = None\n",
                    self.outline.slice(&*field.target),
                    self.outline.slice(&*field.annotation)
                )
            }
            Stmt::AnnAssign(_) if is_data => format!("    {}\n", self.outline.slice(stmt)),
            _ => String::new(),
        };
        let (decorator, bases) = match () {
            _ if is_enum => ("", "(Enum)"),
            _ if is_exception => ("", "(Exception)"),
            _ => (if is_data { "@dataclass\n" } else { "" }, ""),
        };
        format!(
            "{decorator}class {}{bases}:\n    pass\n{}",
            class.name,
            class.body.iter().map(member).collect::<String>()
        )
    }

    fn module(&self, constants: &[String]) -> String {
        let definition = |stmt: &Stmt| match stmt {
            Stmt::FunctionDef(def) => self.function(def, ""),
            Stmt::ClassDef(class) => self.class(class),
            _ => String::new(),
        };
        let imports =
            "from __future__ import annotations\nfrom dataclasses import dataclass\nfrom enum import Enum, auto\n";
        let definitions: String = self.outline.body.iter().map(definition).collect();
        format!("{imports}{definitions}_CONSTANTS = [{}]\n", constants.join(", "))
    }
}

fn list_of<'a>(spec: &'a mut Spec, key: &str) -> &'a mut Clauses {
    match key {
        "requires" => &mut spec.requires,
        "ensures" => &mut spec.ensures,
        _ => &mut spec.invariant,
    }
}

impl StandIn {
    /// The constants of `others` seed the inputs too.
    pub fn new(outline: &Outline, spec: &Spec, others: &[&Outline]) -> Result<StandIn, Refusal> {
        let (mut constants, mut clauses, mut keys) = (Constants(Vec::new()), Vec::new(), Vec::new());
        [outline].iter().chain(others).for_each(|own| constants.visit_body(&own.body));
        let (mut plain, none) =
            (Spec { helpers: Clauses::default(), raises: Clauses::default(), ..spec.clone() }, Clauses::default);
        for key in ["requires", "ensures", "invariant"] {
            for (name, text) in std::mem::replace(list_of(&mut plain, key), none()).named(key) {
                let clause = Clause::parse(text)?;
                constants.visit_expr(&clause.expr);
                clauses.push((name, text.trim().to_owned(), clause));
                keys.push(key);
            }
        }
        let write = |has_annotations| Writer { outline, has_annotations }.module(&constants.0);
        let mut text = write(true);
        let bare = match python::lower(&text, &plain) {
            Ok(bare) => bare,
            // Examples may stand in for a type that cannot be generated.
            Err(rejected) => {
                let is_unsupported = rejected.error.kind == ErrorKind::Unsupported;
                text = write(false);
                // Its place would be in the stand-in, which the user has never seen.
                let error = python::Error { span: None, ..rejected.error };
                let refused = || refusal(python::Rejected { error, sources: Vec::new() });
                python::lower(&text, &plain).ok().filter(|_| is_unsupported).ok_or_else(refused)?
            }
        };
        let lowers = |spec: &Spec| python::lower(&text, spec).is_ok();
        if lowers(&Spec { helpers: spec.helpers.clone(), ..plain.clone() }) {
            plain.helpers = spec.helpers.clone();
        }
        let params = bare.task.entries.iter().flat_map(|entry| &entry.params).map(|(name, _)| name.to_string());
        let names: Vec<String> = params.chain(["self".into()]).collect();
        // The stand-in's functions and instances are hollow, so a clause that looks at them cannot be judged here.
        let mut hollow: Vec<String> =
            outline.functions().into_iter().map(|(name, _)| name).filter(|own| !names.contains(own)).collect();
        hollow.extend(bare.task.class.map(|_| "self".into()));
        let mut tables: IndexMap<&str, IndexMap<String, String>> = IndexMap::new();
        for (index, ((_, own, clause), key)) in clauses.iter().zip(keys).enumerate() {
            let mut alone = plain.clone();
            *list_of(&mut alone, key) = Clauses::One(own.clone());
            let is_kept = key != "ensures" && clause.mentions(&hollow).is_empty() && lowers(&alone);
            // This is always true, and fits the same methods.
            let placeholder = || {
                format!(
                    "[{}, 1]",
                    ["1".into()].into_iter().chain(clause.mentions(&names)).collect::<Vec<_>>().join(", ")
                )
            };
            tables.entry(key).or_default().insert(index.to_string(), if is_kept { own.clone() } else { placeholder() });
        }
        for clause in choice_clauses(outline) {
            if lowers(&Spec { requires: Clauses::One(clause.clone()), ..plain.clone() }) {
                tables.entry("requires").or_default().insert(clause.clone(), clause);
            }
        }
        tables.into_iter().for_each(|(key, table)| *list_of(&mut plain, key) = Clauses::Named(table));
        Ok(StandIn { lowered: python::lower(&text, &plain).map_err(|rejected| refusal(*rejected))?, clauses, text })
    }
}
