//! A policy that has passed its type check.

use crate::document::PolicyDocument;
use crate::error::{Error, Result, Span};
use crate::expr::Expr;
use crate::{bedrock, language, typing};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

const RULE_LIMIT: usize = 20_000;
/// Of both the rule language and the JSON form.
pub const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case", try_from = "String")]
pub enum VariableType {
    Bool,
    Int,
    Real,
    Enum,
}

impl TryFrom<String> for VariableType {
    type Error = Error;

    fn try_from(word: String) -> Result<VariableType> {
        match word.to_lowercase().as_str() {
            "bool" | "boolean" => Ok(VariableType::Bool),
            "int" | "integer" => Ok(VariableType::Int),
            "real" | "number" | "decimal" => Ok(VariableType::Real),
            "enum" => Ok(VariableType::Enum),
            _ => Err(Error::typing(format!("`{word}` is not a type")).help("use bool, int, real or enum")),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct PolicyVariable {
    /// Dots reach into nested facts.
    pub name: String,
    #[serde(rename = "type")]
    pub kind: VariableType,
    /// What an enum may be.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub description: Option<String>,
    pub expr: Expr,
}

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub(crate) name: Option<String>,
    pub(crate) variables: IndexMap<String, PolicyVariable>,
    pub(crate) rules: Vec<Rule>,
    /// The values of every enum. The evaluator and the solver know a value by its place here.
    pub(crate) choices: IndexSet<String>,
    rule_names: IndexSet<String>,
}

fn check_name(name: &str) -> Result<()> {
    match name.trim().is_empty() || name.contains(|c: char| c == '`' || c.is_control()) {
        true => Err(Error::syntax(format!("{name:?} cannot be a name"))),
        false => Ok(()),
    }
}

pub fn check_version(version: &str) -> Result<()> {
    match version == VERSION.to_string() {
        true => Ok(()),
        false => Err(Error::syntax(format!("this policy is of version {version}, and this release reads {VERSION}"))
            .help("upgrade Proviso")),
    }
}

pub fn check_rule_count(count: usize) -> Result<()> {
    match count > RULE_LIMIT {
        true => Err(Error::limit(format!("a policy may have at most 20,000 rules, and this has {count}"))),
        false => Ok(()),
    }
}

/// Turns a byte-order mark and Markdown fences into spaces, so that spans still point into the text as given.
pub fn without_wrapping(text: &str) -> String {
    let blank = |line: &str| match line.trim_start().starts_with("```") {
        true => " ".repeat(line.len() - 1) + "\n",
        false => line.to_owned(),
    };
    let text = text.strip_prefix('\u{feff}').map_or(text.to_owned(), |rest| format!("   {rest}"));
    text.split_inclusive('\n').map(blank).collect()
}

pub fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

impl Policy {
    /// Reads the rule language, our JSON or a Bedrock definition.
    pub fn parse(text: &str) -> Result<Policy> {
        Policy::parse_over(text, &[])
    }

    /// The same, where the rule language need not declare `shared` again.
    pub fn parse_over(text: &str, shared: &[PolicyVariable]) -> Result<Policy> {
        let text = without_wrapping(text);
        if !is_json(&text) {
            return language::read(&text, shared);
        }
        let json: serde_json::Value = serde_json::from_str(&text).map_err(|error| {
            let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let start = text.floor_char_boundary(line + error.column().saturating_sub(1));
            Error::syntax(format!("this is not JSON: {error}")).at(&Some(start..start))
        })?;
        if let Some(definition) = bedrock::definition(&json) {
            return bedrock::read(definition);
        }
        // First, since a later version may have fields that this one does not know.
        json.get("version").map_or(Ok(()), |version| check_version(&version.to_string()))?;
        PolicyDocument::deserialize(&json).map_err(|error| Error::syntax(error.to_string()))?.try_into()
    }

    pub fn variables(&self) -> Vec<PolicyVariable> {
        self.variables.values().cloned().collect()
    }

    pub(crate) fn place(&self, variable: &str) -> usize {
        self.variables.get_index_of(variable).expect("a checked rule mentions only declared variables")
    }

    pub(crate) fn choice(&self, value: &str) -> usize {
        self.choices.get_index_of(value).expect("a checked rule mentions only declared values")
    }

    /// A variable may be declared again with the same type.
    pub(crate) fn declare(&mut self, variable: PolicyVariable) -> Result<()> {
        let PolicyVariable { name, kind, values, .. } = &variable;
        check_name(name)?;
        if name.split('.').any(|part| part.is_empty() || part == "__proto__") {
            return Err(Error::syntax(format!("`{name}` cannot be a variable's name")));
        }
        if (*kind == VariableType::Enum) == values.is_empty() {
            return Err(Error::typing(format!("`{name}`: an enum must list its values, and no other type may")));
        }
        let set = |values: &[String]| values.iter().cloned().collect::<IndexSet<_>>();
        self.choices.extend(values.iter().cloned());
        match self.variables.get_mut(name) {
            Some(earlier) if earlier.kind != *kind || set(&earlier.values) != set(values) => {
                return Err(Error::typing(format!("`{name}` is declared with two different types")));
            }
            Some(earlier) => earlier.description = earlier.description.take().or(variable.description),
            None => drop(self.variables.insert(name.clone(), variable)),
        }
        Ok(())
    }

    /// `span` is that of the rule's name.
    pub(crate) fn add(&mut self, rule: Rule, span: &Span) -> Result<()> {
        check_name(&rule.name).map_err(|error| error.at(span))?;
        if !self.rule_names.insert(rule.name.clone()) {
            return Err(Error::typing(format!("two rules are called `{}`", rule.name)).at(span));
        }
        let expr = typing::condition(self, rule.expr)?;
        self.rules.push(Rule { expr, ..rule });
        Ok(())
    }
}
