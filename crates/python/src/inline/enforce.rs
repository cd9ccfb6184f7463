//! What decorators do at run time, as functions that every call goes through.

use super::condition::Scope;
use super::decorator::{Checks, Condition};
use crate::error::{Result, span};
use crate::lower::{Alias, Lowerer, Uses, View};
use crate::module::{Def, Module};
use ir::{
    Args, Attribute, Block, ClassId, Exception, ExprKind, Function, FunctionId, Param, Span, StmtKind, Target, Value,
};
use ruff_text_size::Ranged;
use std::collections::HashMap;

/// The functions that make up a decorated one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stages {
    /// The body as written.
    pub plain: FunctionId,
    /// `(is_enforced, …arguments)`: checks the preconditions and returns the snapshots.
    pub before: FunctionId,
    /// `(is_enforced, snapshots, result, …arguments)`: checks the postconditions and returns the result.
    pub after: FunctionId,
    /// All three in turn.
    pub checked: FunctionId,
    pub is_deal: bool,
}

/// A function that no one wrote.
#[derive(Clone, Copy)]
pub(crate) enum Wrapper {
    Before(Stages),
    After(Stages),
    Checked(Stages),
    /// Checks the invariants of the instance that it is given.
    Invariants(ClassId),
    /// A method between two such checks.
    Guarded {
        method: FunctionId,
        invariants: FunctionId,
    },
    /// Has no body, so that whatever reaches it is `unknown`.
    Unmodelled(Option<FunctionId>),
}

/// What the lowering of other code must know about invariants.
#[derive(Default)]
pub(crate) struct Enforced {
    /// icontract checks nothing when an instance calls itself: what each method then is.
    pub unguarded: HashMap<FunctionId, FunctionId>,
    /// deal checks after each store to a field: the function that does so, for each such class.
    pub watchers: HashMap<ClassId, FunctionId>,
}

fn hidden(name: &str) -> Param {
    Param { name: name.into(), default: None, by_position: true, by_keyword: false }
}

/// Makes code that all stands at one place.
#[derive(Clone, Copy)]
pub(super) struct At(pub Span);

impl At {
    pub fn expr(self, kind: ExprKind) -> ir::Expr {
        ir::Expr::new(kind, self.0)
    }

    pub fn call(self, function: FunctionId, values: Vec<ir::Expr>) -> ir::Expr {
        self.expr(ExprKind::Call(function, Args { values, keywords: Vec::new() }))
    }

    /// Passes on a function's own parameters after `leading`.
    fn forward(self, function: FunctionId, mut leading: Vec<ir::Expr>, params: &[Param]) -> ir::Expr {
        leading.extend((0..params.len()).map(|slot| self.expr(ExprKind::Local(slot))));
        let keywords = params.iter().filter(|param| !param.by_position).map(|param| param.name.clone()).collect();
        self.expr(ExprKind::Call(function, Args { values: leading, keywords }))
    }

    fn stmt(self, kind: StmtKind) -> ir::Stmt {
        ir::Stmt { kind, span: self.0 }
    }

    fn assign(self, slot: usize, value: ir::Expr) -> ir::Stmt {
        self.stmt(StmtKind::Assign(vec![Target::Local(slot)], value))
    }

    fn raise(self, exception: Exception) -> Block {
        vec![self.stmt(StmtKind::Raise(exception, Vec::new()))]
    }

    fn unless(self, test: ir::Expr, block: Block) -> ir::Stmt {
        self.stmt(StmtKind::If(vec![(self.expr(ExprKind::Not(test)), block)], Vec::new()))
    }
}

impl<'a> Module<'a> {
    /// A function with the name and the place of `model`.
    fn add_wrapper(&mut self, model: FunctionId, params: Vec<Param>, wrapper: Wrapper) -> FunctionId {
        let (Function { name, span, is_helper, .. }, def) = (&self.program.functions[model], &self.defs[model]);
        let function =
            Function { name: name.clone(), span: *span, params, is_helper: *is_helper, ..Function::default() };
        let Def { source, class, annotations, .. } = def.clone();
        self.add_function(function, Def { source, class, annotations, wrapper: Some(wrapper), ..Def::default() })
    }

    pub(super) fn unmodelled(&mut self, near: FunctionId) -> FunctionId {
        self.add_wrapper(near, Vec::new(), Wrapper::Unmodelled(None))
    }

    /// Gives the function that callers of `plain` get.
    pub(crate) fn decorate(&mut self, plain: FunctionId, checks: Checks<'a>) -> FunctionId {
        let mut params = self.program.functions[plain].params.clone();
        checks.renamed.iter().for_each(|index| params[*index].by_keyword = false);
        checks.undefaulted.iter().for_each(|index| params[*index].default = None);
        let first = self.defs.len();
        let stages = Stages { plain, before: first, after: first + 1, checked: first + 2, is_deal: checks.is_deal };
        let behind = |leading: &[&str]| leading.iter().map(|name| hidden(name)).chain(params.clone()).collect();
        self.add_wrapper(plain, behind(&[""]), Wrapper::Before(stages));
        self.add_wrapper(plain, behind(&["", "", ""]), Wrapper::After(stages));
        self.program.functions[plain].extra_frames = if checks.is_deal { 2 } else { 1 };
        self.defs[plain].checks = Some((stages, checks));
        self.add_wrapper(plain, params, Wrapper::Checked(stages))
    }

    /// Puts the class's methods between checks of its invariants, as its library does.
    pub(crate) fn guard(&mut self, class: ClassId, watcher: FunctionId) {
        let is_deal = self.classes[class].invariants[0].is_deal;
        // Not every set of fields makes an instance.
        self.classes[class].fields = None;
        for index in 0..self.program.classes[class].attributes.len() {
            let (name, attribute) = self.program.classes[class].attributes[index].clone();
            let (method, remake): (_, fn(FunctionId) -> Attribute) = match attribute {
                Attribute::Method(method) => (method, Attribute::Method),
                Attribute::Property(method) if !is_deal => (method, Attribute::Property),
                _ => continue,
            };
            let is_special = name.starts_with("__") && name.ends_with("__");
            let wrapper = match &*name {
                "__repr__" | "__post_init__" if !is_deal => continue,
                "__post_init__" => Wrapper::Guarded { method, invariants: watcher },
                _ if is_deal && is_special => continue,
                // Called from outside, it would leave the checks on for the public methods that it calls.
                _ if !is_deal && !is_special && name.starts_with('_') => Wrapper::Unmodelled(Some(method)),
                _ => Wrapper::Guarded { method, invariants: watcher },
            };
            let guarded = self.add_wrapper(method, self.program.functions[method].params.clone(), wrapper);
            self.program.classes[class].attributes[index].1 = remake(guarded);
            self.names.enforced.unguarded.extend((!is_deal).then_some((guarded, method)));
        }
    }

    /// The function that checks the class's invariants.
    pub(crate) fn declare_watcher(&mut self, class: ClassId, at: Span) -> FunctionId {
        let function =
            Function { name: "invariant".into(), span: at, params: vec![hidden("self")], ..Function::default() };
        let wrapper = Some(Wrapper::Invariants(class));
        let id = self.add_function(function, Def { source: at.source, class: Some(class), wrapper, ..Def::default() });
        self.names.enforced.watchers.extend(self.classes[class].invariants[0].is_deal.then_some((class, id)));
        id
    }

    /// The function as written, under all its wrappers.
    pub(crate) fn plain(&self, function: FunctionId) -> FunctionId {
        match self.defs[function].wrapper {
            Some(Wrapper::Checked(stages)) => stages.plain,
            Some(Wrapper::Guarded { method, .. } | Wrapper::Unmodelled(Some(method))) => self.plain(method),
            _ => function,
        }
    }

    pub(super) fn checks(&self, plain: FunctionId) -> Checks<'a> {
        self.defs[plain].checks.as_ref().map(|(_, checks)| checks.clone()).unwrap_or_default()
    }

    pub(crate) fn lower_wrapper(&mut self, id: FunctionId, wrapper: Wrapper) -> Result<Uses> {
        let (at, params) = (At(self.program.functions[id].span), self.program.functions[id].params.clone());
        let (snapshots, result) = (params.len(), params.len() + 1);
        let local = |slot| at.expr(ExprKind::Local(slot));
        let (body, functions) = match wrapper {
            Wrapper::Unmodelled(_) => return Ok(Uses::default()),
            Wrapper::Before(_) | Wrapper::After(_) | Wrapper::Invariants(_) => return self.lower_checks(id, wrapper),
            Wrapper::Checked(Stages { plain, before, after, .. }) => {
                let yes = at.expr(ExprKind::Const(Value::Bool(true)));
                let run = self.limit_exceptions(plain, at.assign(result, at.forward(plain, Vec::new(), &params)));
                let start = at.assign(snapshots, at.forward(before, vec![yes.clone()], &params));
                let end = at.forward(after, vec![yes, local(snapshots), local(result)], &params);
                (vec![start, run, at.stmt(StmtKind::Return(end))], vec![plain, before, after])
            }
            Wrapper::Guarded { method, invariants } => {
                let check = at.stmt(StmtKind::Expr(at.call(invariants, vec![local(0)])));
                let run = at.assign(result, at.forward(method, Vec::new(), &params));
                let body = [check.clone(), run, check, at.stmt(StmtKind::Return(local(result)))];
                let is_constructor = &*self.program.functions[id].name == "__init__";
                (body[usize::from(is_constructor)..].to_vec(), vec![method, invariants])
            }
        };
        let function = &mut self.program.functions[id];
        function.slots = params.into_iter().map(|param| param.name).chain(["".into(), "".into()]).collect();
        function.body = Some(body);
        Ok(Uses { functions, ..Uses::default() })
    }

    /// deal turns an exception that `raises` does not list into one of its own.
    fn limit_exceptions(&mut self, plain: FunctionId, run: ir::Stmt) -> ir::Stmt {
        let Some((mut allowed, at)) = self.checks(plain).raises else { return run };
        let own = ["PreContractError", "PostContractError", "InvContractError", "RaisesContractError"];
        let [pre, post, invariant, unlisted] = own.map(|name| self.violation(name));
        allowed.extend([pre, post, invariant, unlisted]);
        let handlers = vec![
            (allowed, vec![At(at).stmt(StmtKind::Reraise)]),
            (Exception::built_in("Exception").into_iter().collect(), At(at).raise(unlisted)),
        ];
        At(at).stmt(StmtKind::Try(Box::new(ir::Try {
            body: vec![run],
            handlers,
            orelse: Vec::new(),
            finally: Vec::new(),
        })))
    }

    /// A lowerer for the conditions on `function`.
    pub(super) fn condition_lowerer(&self, function: FunctionId) -> Lowerer<'_> {
        let mut lowerer = Lowerer::new(&self.program, &self.names, self.defs[function].source);
        lowerer.class = self.defs[function].class;
        lowerer.view = Some(View { variables: Vec::new(), params: 0, has_result: false, is_loop: false });
        lowerer
    }

    fn lower_checks(&mut self, id: FunctionId, wrapper: Wrapper) -> Result<Uses> {
        let unmodelled = self.unmodelled(id);
        let (checks, hidden, has_instance) = match wrapper {
            Wrapper::Before(stages) => (self.checks(stages.plain), 1, self.has_instance(stages.plain)),
            Wrapper::After(stages) => (self.checks(stages.plain), 3, self.has_instance(stages.plain)),
            _ => (Checks::default(), 0, true),
        };
        let (function, mut lowerer) = (&self.program.functions[id], self.condition_lowerer(id));
        let at = At(function.span);
        let alias = |path: &str, kind| Alias { path: path.into(), kind, text: path.into() };
        let all: Vec<Alias> =
            function.params.iter().map(|param| alias(&param.name, ExprKind::Local(lowerer.temporary()))).collect();
        let mut scope = Scope { params: all[hidden..].to_vec(), result: None, snapshots: Vec::new(), has_instance };
        let conditions: &[Condition] = match wrapper {
            Wrapper::Invariants(class) => &self.classes[class].invariants,
            Wrapper::After(_) => {
                let taken =
                    |index| ExprKind::Item(at.expr(ExprKind::Local(1)), at.expr(ExprKind::Const(Value::int(index))));
                let snapshots = checks.snapshots.iter().zip(0usize..);
                scope.snapshots =
                    snapshots.map(|((name, _), index)| alias(&format!("OLD.{name}"), taken(index))).collect();
                scope.result = Some(all[2].clone());
                &checks.ensures
            }
            _ => &checks.requires,
        };
        let mut body = Vec::new();
        for condition in conditions {
            let at = At(span(at.0.source, condition.body.range()));
            let give_up = vec![at.stmt(StmtKind::Expr(at.call(unmodelled, Vec::new())))];
            let doubt = (hidden > 0).then(|| at.unless(at.expr(ExprKind::Local(0)), give_up));
            let fail = doubt.into_iter().chain(at.raise(condition.error)).collect();
            body.push(at.unless(lowerer.condition(condition, &scope)?.0, fail));
        }
        let returned = match wrapper {
            Wrapper::After(_) => ExprKind::Local(2),
            _ => {
                let take = |(_, capture): &(_, Condition)| Ok(lowerer.lambda(capture, capture.body, &scope)?.0);
                ExprKind::Tuple(checks.snapshots.iter().map(take).collect::<Result<_>>()?)
            }
        };
        body.push(at.stmt(StmtKind::Return(at.expr(returned))));
        let (slots, uses) = (lowerer.slots, lowerer.uses);
        (self.program.functions[id].slots, self.program.functions[id].body) = (slots, Some(body));
        Ok(uses)
    }
}
