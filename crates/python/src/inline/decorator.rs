//! Reads icontract's and deal's decorators. An argument that is not understood is refused.

use crate::error::{Error, Result, span};
use crate::module::{Module, origin};
use crate::names::{Binding, Origin};
use ir::{Exception, Span};
use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

/// What a condition's name stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Param(usize),
    Result,
    /// icontract's `OLD`.
    Snapshots,
}

/// A lambda given to a decorator.
#[derive(Clone)]
pub(crate) struct Condition<'a> {
    pub body: &'a Expr,
    /// Names, or for deal's `_`, paths such as `_.x`.
    pub names: Vec<(String, Role)>,
    /// What a call that breaks it raises.
    pub error: Exception,
    pub is_deal: bool,
}

/// A function's decorators, innermost first, which is the order that they are checked in.
#[derive(Clone, Default)]
pub(crate) struct Checks<'a> {
    pub is_deal: bool,
    pub requires: Vec<Condition<'a>>,
    pub ensures: Vec<Condition<'a>>,
    pub snapshots: Vec<(&'a str, Condition<'a>)>,
    /// The only exceptions that deal lets out, and where it says so.
    pub raises: Option<(Vec<Exception>, Span)>,
    /// Where deal is told that it prints nothing.
    pub silent: Option<Span>,
    /// deal hands the arguments to its lambdas as they came, so these parameters cannot be named by a caller.
    pub renamed: Vec<usize>,
    /// And these cannot be left out.
    pub undefaulted: Vec<usize>,
}

fn refuse<T>(what: &str, at: Span, help: &str) -> Result<T> {
    Err(Error::unsupported(what, at, help))
}

fn lambda(call: &ast::ExprCall, at: Span) -> Result<(Vec<&ast::ParameterWithDefault>, &Expr)> {
    let given = ["condition", "capture", "validator"].iter().find_map(|key| call.arguments.find_argument_value(key, 0));
    let Some(Expr::Lambda(ast::ExprLambda { parameters, body, .. })) = given else {
        return refuse("a condition that is not a lambda", at, "write `lambda x: check(x)`");
    };
    if parameters.as_ref().is_some_and(|all| all.vararg.is_some() || all.kwarg.is_some()) {
        return refuse("`*args` or `**kwargs` in a condition", at, "name each parameter");
    }
    Ok((parameters.iter().flat_map(|all| all.iter_non_variadic_params()).collect(), body))
}

/// icontract passes a lambda the arguments that it names.
fn by_name(
    own: &[&ast::ParameterWithDefault],
    params: &[&str],
    is_post: bool,
    at: Span,
) -> Result<Vec<(String, Role)>> {
    if is_post && params.iter().any(|name| ["result", "OLD"].contains(name)) {
        return refuse("a postcondition on a function with a parameter `result` or `OLD`", at, "rename the parameter");
    }
    let role = |name: &str| match (params.iter().position(|param| *param == name), name) {
        (Some(index), _) => Ok(Role::Param(index)),
        (_, "result") if is_post => Ok(Role::Result),
        (_, "OLD") if is_post => Ok(Role::Snapshots),
        _ => refuse(&format!("a condition on `{name}`, which is not a parameter,"), at, "name the function's own"),
    };
    own.iter().map(|param| Ok((param.name().to_string(), role(param.name())?))).collect()
}

impl Checks<'_> {
    /// deal calls a lambda with the function's own arguments, or with all of them in one `_`.
    fn by_position(
        &mut self,
        own: &[&ast::ParameterWithDefault],
        function: &ast::Parameters,
        is_post: bool,
        at: Span,
    ) -> Result<Vec<(String, Role)>> {
        let params: Vec<&ast::ParameterWithDefault> = function.iter_non_variadic_params().collect();
        let is_short = matches!(own, [only] if only.name() == "_");
        let mut names: Vec<(String, Role)> = Vec::new();
        names.extend(is_post.then(|| (if is_short { "_.result" } else { "result" }.into(), Role::Result)));
        let mismatch = || refuse("a condition whose parameters are not the function's", at, "copy them, or use `_`");
        let own = match own.split_last() {
            _ if is_post && function.includes("result") => return mismatch(),
            _ if is_short => {
                names
                    .extend(params.iter().zip(0..).map(|(param, at)| (format!("_.{}", param.name()), Role::Param(at))));
                return Ok(names);
            }
            Some((last, rest)) if is_post && last.name() == "result" => rest,
            _ if is_post => return mismatch(),
            _ => own,
        };
        if own.len() != params.len() {
            return mismatch();
        }
        for (index, (own, param)) in own.iter().zip(&params).enumerate() {
            let is_keyword_only = index >= params.len() - function.kwonlyargs.len();
            match own.name().as_str() {
                name if name == param.name().as_str() => {}
                name if function.includes(name) || is_keyword_only => return mismatch(),
                _ => self.renamed.push(index),
            }
            match (own.default(), param.default()) {
                (None, _) => self.undefaulted.push(index),
                (Some(own), Some(default)) if ComparableExpr::from(own) != ComparableExpr::from(default) => {
                    return mismatch();
                }
                _ => {}
            }
            names.push((own.name().to_string(), Role::Param(index)));
        }
        Ok(names)
    }

    fn allow_only(&mut self, mut allowed: Vec<Exception>, at: Span) {
        allowed.retain(|exception| self.raises.as_ref().is_none_or(|(earlier, _)| earlier.contains(exception)));
        self.raises = Some((allowed, at));
    }
}

impl<'a> Module<'a> {
    /// The decorator's dotted name, if it is one of the two libraries'.
    pub(crate) fn contract_path(&self, decorator: &ast::Decorator, source: u32) -> Option<String> {
        let head = decorator.expression.as_call_expr().map_or(&decorator.expression, |call| &call.func);
        self.library_path(head, source).filter(|path| path.starts_with("icontract.") || path.starts_with("deal."))
    }

    /// One of the libraries' own exceptions, which are all assertion errors.
    pub(super) fn violation(&mut self, name: &'static str) -> Exception {
        let exceptions = &mut self.program.exceptions;
        *self.violations.entry(name).or_insert_with(|| exceptions.declare(name.into(), Exception::ASSERTION))
    }

    /// The class in `E`, `E("why")` or `lambda x: E(f"{x}")`.
    fn exception_of(&self, expr: &Expr, source: u32) -> Option<Exception> {
        let is_text = |arg: &Expr| arg.is_literal_expr() || arg.is_f_string_expr();
        match expr {
            Expr::Name(name) if let Binding::Exception(exception) = self.names.resolve(&name.id, origin(source))? => {
                Some(exception)
            }
            Expr::Call(call) if call.arguments.keywords.is_empty() && call.arguments.args.iter().all(is_text) => {
                self.exception_of(&call.func, source)
            }
            Expr::Lambda(lambda) if lambda.body.is_call_expr() => self.exception_of(&lambda.body, source),
            _ => None,
        }
    }

    /// Checks the arguments after the lambda, and gives the exception that they choose.
    fn options(&mut self, call: &ast::ExprCall, path: &str, at: Span) -> Result<Exception> {
        let is_deal = path.starts_with("deal.");
        let mut error = self.violation(match path {
            "deal.pre" => "PreContractError",
            "deal.inv" => "InvContractError",
            _ if is_deal => "PostContractError",
            _ => "ViolationError",
        });
        let second = if path == "icontract.snapshot" { "name" } else { "description" };
        let positional = call.arguments.args.iter().zip(0..).skip(1);
        let positional = positional.map(|(value, index)| (if index == 1 { second } else { "" }, value));
        let named = call.arguments.keywords.iter().map(|own| (own.arg.as_ref().map_or("", |key| key), &own.value));
        for (key, value) in positional.chain(named) {
            match (is_deal, key, value) {
                (false, "condition" | "capture", _) | (true, "validator", _) => {}
                (false, _, Expr::StringLiteral(_)) if key == second => {}
                (true, "message", Expr::StringLiteral(_)) => {}
                (false, "enabled", Expr::BooleanLiteral(flag)) if flag.value => {}
                (false, "error", _) | (true, "exception", _) if let Some(own) = self.exception_of(value, at.source) => {
                    error = own
                }
                _ => {
                    let help = "keep to the condition, a message and an exception class";
                    return refuse("this argument of a contract", span(at.source, value.range()), help);
                }
            }
        }
        Ok(error)
    }

    /// deal matches an exception's exact class, so a listed one must have no subclass that could be raised.
    fn listed_exceptions(&self, call: &ast::ExprCall, at: Span) -> Result<Vec<Exception>> {
        let listed: Option<Vec<Exception>> =
            call.arguments.args.iter().map(|name| self.exception_of(name, at.source)).collect();
        let is_message = |own: &ast::Keyword| own.arg.as_ref().is_some_and(|key| key == "message");
        let Some(listed) = listed.filter(|_| call.arguments.keywords.iter().all(is_message)) else {
            return refuse("this list of exceptions", at, "name built-in exceptions or the program's own");
        };
        let words = self.program.sources[0].text.split(|c: char| !c.is_alphanumeric() && c != '_');
        let named = words.filter_map(|word| match self.names.resolve(word, Origin::Code)? {
            Binding::Exception(exception) => Some(exception),
            _ => None,
        });
        let implicit =
            [Exception::ZERO_DIVISION, Exception::OVERFLOW, Exception::INDEX, Exception::KEY, Exception::UNBOUND_LOCAL];
        let exceptions = &self.program.exceptions;
        match implicit.into_iter().chain(named).find(|own| !listed.contains(own) && exceptions.catches(&listed, *own)) {
            Some(subclass) => {
                let what = format!("listing a base class of `{}` but not that class", exceptions.name(subclass));
                refuse(&what, at, "deal matches exact classes: list the ones that are raised")
            }
            None => Ok(listed),
        }
    }

    pub(crate) fn read_checks(
        &mut self,
        decorators: &'a [ast::Decorator],
        function: &ast::Parameters,
        source: u32,
    ) -> Result<Checks<'a>> {
        let params: Vec<&str> = function.iter_non_variadic_params().map(|param| param.name().as_str()).collect();
        let mut checks = Checks::default();
        for (index, decorator) in decorators.iter().rev().enumerate() {
            let at = span(source, decorator.range());
            let Some(path) = self.contract_path(decorator, source) else {
                return refuse("this decorator", at, "remove it to check the plain function");
            };
            let is_deal = path.starts_with("deal.");
            if index > 0 && is_deal != checks.is_deal {
                return refuse("using both icontract and deal on one function", at, "keep to one of them");
            }
            checks.is_deal = is_deal;
            match (path.as_str(), &decorator.expression) {
                ("deal.safe" | "deal.pure", Expr::Name(_) | Expr::Attribute(_)) => {
                    checks.allow_only(Vec::new(), at);
                    checks.silent = checks.silent.or((path == "deal.pure").then_some(at));
                }
                ("deal.raises" | "deal.safe", Expr::Call(call)) => {
                    checks.allow_only(self.listed_exceptions(call, at)?, at)
                }
                ("deal.has", Expr::Call(call)) if call.arguments.args.iter().all(Expr::is_string_literal_expr) => {
                    let markers = call.arguments.args.iter().filter_map(Expr::as_string_literal_expr);
                    let prints = markers.into_iter().any(|own| ["io", "print", "stdout"].contains(&own.value.to_str()));
                    checks.silent = checks.silent.or((!prints).then_some(at));
                }
                (
                    "icontract.require" | "icontract.ensure" | "icontract.snapshot" | "deal.pre" | "deal.post"
                    | "deal.ensure",
                    Expr::Call(call),
                ) => {
                    let ((own, body), error) = (lambda(call, at)?, self.options(call, &path, at)?);
                    let is_post = path.ends_with("ensure") || path == "deal.post";
                    let names = match (path.as_str(), &own[..]) {
                        ("deal.post", [only]) if only.name() != "_" => vec![(only.name().to_string(), Role::Result)],
                        ("deal.post", _) => return refuse("this condition", at, "write `lambda result: …`"),
                        _ if is_deal => checks.by_position(&own, function, is_post, at)?,
                        _ => by_name(&own, &params, is_post, at)?,
                    };
                    let condition = Condition { body, names, error, is_deal };
                    if path != "icontract.snapshot" {
                        if is_post { &mut checks.ensures } else { &mut checks.requires }.push(condition);
                        continue;
                    }
                    let given = call.arguments.find_argument_value("name", 1).and_then(Expr::as_string_literal_expr);
                    let implied = own.first().filter(|_| own.len() == 1).map(|only| only.name().as_str());
                    let is_new = |name: &&str| checks.snapshots.iter().all(|(earlier, _)| earlier != name);
                    match given.map(|name| name.value.to_str()).or(implied).filter(is_new) {
                        Some(name) if !checks.ensures.is_empty() => checks.snapshots.push((name, condition)),
                        _ => {
                            return refuse("this snapshot", at, "give it a name of its own, and put it above `ensure`");
                        }
                    }
                }
                _ => {
                    let help = "use icontract's `require`, `ensure` and `snapshot`, or deal's `pre`, `post`, `ensure`, \
                        `raises`, `safe`, `pure` and `has`";
                    return refuse(&format!("`{path}` used this way"), at, help);
                }
            }
        }
        Ok(checks)
    }

    /// A class's invariants, innermost first.
    pub(crate) fn read_invariants(
        &mut self,
        decorators: &'a [ast::Decorator],
        source: u32,
    ) -> Result<Vec<Condition<'a>>> {
        let mut invariants: Vec<Condition> = Vec::new();
        for decorator in decorators.iter().rev() {
            let (at, path) = (span(source, decorator.range()), self.contract_path(decorator, source));
            let (Some(path @ ("icontract.invariant" | "deal.inv")), Expr::Call(call)) =
                (path.as_deref(), &decorator.expression)
            else {
                return refuse(
                    "this decorator",
                    at,
                    "a class may have invariants, and below them a plain `@dataclass`",
                );
            };
            let ((own, body), is_deal) = (lambda(call, at)?, path == "deal.inv");
            let name = match own[..] {
                _ if invariants.iter().any(|earlier| earlier.is_deal != is_deal) => {
                    return refuse("using both icontract and deal on one class", at, "keep to one of them");
                }
                [only] if only.name() == "self" || is_deal && only.name() != "_" => only.name().to_string(),
                _ => return refuse("this invariant", at, "write `lambda self: …`"),
            };
            let error = self.options(call, path, at)?;
            invariants.push(Condition { body, names: vec![(name, Role::Param(0))], error, is_deal });
        }
        Ok(invariants)
    }
}
