//! The source's contracts, as what is claimed of the function or class being checked.

use super::condition::Scope;
use super::decorator::Condition;
use super::docstring::{Docstring, Key};
use super::enforce::At;
use crate::error::{Error, ErrorKind, Result, span};
use crate::lower::{Alias, Lowerer, Uses, View};
use crate::module::Module;
use crate::names::{Binding, Origin};
use crate::syntax::parse_within;
use ir::{
    Builtin, Clause, CmpOp, Collect, Comprehension, Entry, Exception, ExprKind, FunctionId, Input, Iter, Level, Method,
    Node, Property, Span, Target, Value,
};
use ruff_text_size::TextRange;

fn input(lowerer: &mut Lowerer, input: Input, path: &str, text: &str) -> Alias {
    let slot = lowerer.temporary();
    lowerer.inputs[slot] = Some(input);
    Alias { path: path.into(), kind: ExprKind::Local(slot), text: text.into() }
}

/// The clause, with only the inputs that it reads.
fn finish(lowerer: Lowerer, (expr, text): (ir::Expr, String), uses: &mut Uses) -> Clause {
    let read = Node::Expr(&expr).collect(Node::reads);
    let inputs = lowerer.inputs.iter().zip(0..).map(|(input, slot)| input.filter(|_| read.contains(&slot))).collect();
    uses.extend(lowerer.uses);
    Clause { text, expr, inputs }
}

impl Module<'_> {
    /// Whether the value in `slot` is one that nothing can change.
    fn is_frozen(&self, slot: usize, at: At) -> ir::Expr {
        let enums = self.program.classes.iter().zip(0..).filter(|(class, _)| !class.members.is_empty());
        let types =
            ["int", "float", "str"].map(String::from).into_iter().chain(enums.map(|(_, id)| format!("class {id}")));
        let (value, constant) = (at.expr(ExprKind::Local(slot)), |value| at.expr(ExprKind::Const(value)));
        let operands = [value.clone()].into_iter().chain(types.map(|name| constant(Value::text(&name)))).collect();
        let is_none = ExprKind::Compare(value, vec![(CmpOp::Is, constant(Value::None))]);
        at.expr(ExprKind::Or(vec![at.expr(ExprKind::Builtin(Builtin::IsInstance, operands)), at.expr(is_none)]))
    }

    /// A snapshot is `old` of its value only if the call cannot change what was captured. This takes the snapshot,
    /// which may raise, and is true if so, or else unmodelled.
    fn is_copied(&self, lowerer: &mut Lowerer, capture: ir::Expr, unmodelled: FunctionId) -> ir::Expr {
        let (at, slot) = (At(capture.span), lowerer.temporary());
        let mut all_frozen = |iter| {
            let item = lowerer.temporary();
            let levels = vec![Level { target: Target::Local(item), iter, filters: Vec::new() }];
            let element = self.is_frozen(item, at);
            at.expr(ExprKind::Comprehension(Comprehension { collect: Collect::All, element, levels }))
        };
        let value = at.expr(ExprKind::Local(slot));
        let is_safe = match *capture.kind {
            ExprKind::Builtin(Builtin::DeepCopy, _) => at.expr(ExprKind::Const(Value::Bool(true))),
            ExprKind::Slice(..)
            | ExprKind::Tuple(_)
            | ExprKind::Method(_, _, Some(Method::Copy), _)
            | ExprKind::Comprehension(Comprehension { collect: Collect::List, .. })
            | ExprKind::Builtin(Builtin::List | Builtin::Tuple | Builtin::Set | Builtin::Dict | Builtin::Sorted, _) => {
                let operands = vec![value.clone(), at.expr(ExprKind::Const(Value::text("dict")))];
                let is_dict = at.expr(ExprKind::Builtin(Builtin::IsInstance, operands));
                let values = all_frozen(Iter::Dict(value.clone(), ir::View::Values));
                at.expr(ExprKind::If(is_dict, values, all_frozen(Iter::Over(value))))
            }
            _ => self.is_frozen(slot, at),
        };
        let take = at.expr(ExprKind::Tuple(vec![at.expr(ExprKind::Bind(slot, capture))]));
        at.expr(ExprKind::And(vec![take, at.expr(ExprKind::Or(vec![is_safe, at.call(unmodelled, Vec::new())]))]))
    }

    fn decorator_clause(
        &mut self,
        function: FunctionId,
        condition: &Condition,
        snapshots: &[(&str, Condition)],
        uses: &mut Uses,
    ) -> Result<Clause> {
        let unmodelled = (!snapshots.is_empty()).then(|| self.unmodelled(function));
        let mut lowerer = self.condition_lowerer(function);
        let mut scope = |moment: fn(usize) -> Input| {
            let params = self.program.functions[function].params.iter().zip(0..);
            let params = params.map(|(param, slot)| input(&mut lowerer, moment(slot), "", &param.name)).collect();
            Scope { params, result: None, snapshots: Vec::new(), has_instance: self.has_instance(function) }
        };
        let (earlier, mut now) = (scope(Input::Old), scope(Input::Now));
        now.result = Some(input(&mut lowerer, Input::Result, "", "result"));
        let mut parts = Vec::new();
        for (name, capture) in snapshots {
            let (value, text) = lowerer.lambda(capture, capture.body, &earlier)?;
            let (path, text) = (format!("OLD.{name}"), format!("old({text})"));
            now.snapshots.push(Alias { path, kind: (*value.kind).clone(), text });
            parts.extend(unmodelled.map(|unmodelled| self.is_copied(&mut lowerer, value, unmodelled)));
        }
        let (mut test, text) = lowerer.condition(condition, &now)?;
        if !parts.is_empty() {
            parts.push(test.clone());
            *test.kind = ExprKind::And(parts);
        }
        Ok(finish(lowerer, (test, text), uses))
    }

    fn docstring_clause(&self, function: FunctionId, key: Key, at: Span, uses: &mut Uses) -> Result<Clause> {
        let params = &self.program.functions[function].params;
        let has_param = |name: &str| params.iter().any(|param| *param.name == *name);
        let mut variables: Vec<(ir::Name, usize)> = params.iter().map(|param| param.name.clone()).zip(0..).collect();
        if key == Key::Inv {
            variables = vec![("self".into(), 0)];
        }
        let mut lowerer = Lowerer::new(&self.program, &self.names, at.source);
        let mut aliases = Vec::new();
        if key == Key::Post {
            for name in ["_", "__return__"].into_iter().filter(|name| !has_param(name)) {
                aliases.push(input(&mut lowerer, Input::Result, name, "result"));
            }
            for (name, slot) in &variables {
                let (path, text) = (format!("__old__.{name}"), format!("old({name})"));
                aliases.push(input(&mut lowerer, Input::Old(*slot), &path, &text));
            }
        }
        let has_result = key == Key::Post && !has_param("result");
        lowerer.view = Some(View { variables, params: params.len(), has_result, is_loop: false });
        (lowerer.origin, lowerer.class) = (Origin::Spec, self.defs[function].class);
        lowerer.instance = Some("self".into());
        let range = TextRange::new(at.start.into(), at.end.into());
        let lowered = lowerer
            .aliased(aliases, &parse_within(&self.program.sources[at.source as usize].text, range, at.source)?)?;
        Ok(finish(lowerer, lowered, uses))
    }

    /// What `post[a, b]:` says of the other arguments, as clauses.
    fn unchanged(&self, function: FunctionId, changes: &[&str]) -> Vec<String> {
        let methods =
            self.defs.iter().zip(&self.program.functions).filter(|(def, _)| def.class == self.defs[function].class);
        let mut fields: Vec<&str> = Vec::new();
        for (_, method) in methods.filter(|(_, method)| &*method.name == "__init__") {
            fields.extend(Node::Block(method.body.as_deref().unwrap_or_default()).collect(|node| {
                if let Node::Target(Target::Attribute(_, name)) = node { Some(&**name) } else { None }
            }));
        }
        fields.sort_unstable();
        fields.dedup();
        let params = self.program.functions[function].params.iter().zip(0..);
        let paths = params.filter(|(param, _)| !changes.contains(&&*param.name)).flat_map(|(param, index)| {
            match index == 0 && self.has_instance(function) {
                true if &*self.program.functions[function].name == "__init__" => Vec::new(),
                true => fields.iter().map(|field| format!("{}.{field}", param.name)).collect(),
                false => vec![param.name.to_string()],
            }
        });
        paths.map(|path| format!("{path} == old({path})")).collect()
    }

    /// The clauses of a docstring, which may have only those of `keys`.
    fn documented(&self, body: &[ruff_python_ast::Stmt], keys: &[Key]) -> Result<Vec<(Key, Span)>> {
        let clauses = Docstring::of(body, &self.program.sources[0].text).clauses;
        match clauses.iter().find(|(key, _)| !keys.contains(key)) {
            Some((_, range)) => Err(Error::new(ErrorKind::Spec, "this clause is in the wrong docstring")
                .at(span(0, *range))
                .help("`inv:` belongs to a class, and `pre:` and `post:` to a function")),
            None => Ok(clauses.into_iter().map(|(key, range)| (key, span(0, range))).collect()),
        }
    }

    fn invariants(&mut self, function: FunctionId, uses: &mut Uses) -> Result<Vec<Clause>> {
        let Some(class) = self.defs[function].class.filter(|_| self.has_instance(function)) else {
            return Ok(Vec::new());
        };
        let mut clauses = Vec::new();
        for condition in self.classes[class].invariants.clone().iter().rev() {
            clauses.push(self.decorator_clause(function, condition, &[], uses)?);
        }
        for (key, at) in self.documented(self.classes[class].body, &[Key::Inv])? {
            clauses.push(self.docstring_clause(function, key, at, uses)?);
        }
        Ok(clauses)
    }

    /// Gives an entry its function's own preconditions and exceptions, and returns its postconditions. Nothing if the
    /// function has no contract.
    fn own_contract(&mut self, entry: &mut Entry, uses: &mut Uses) -> Result<Option<Vec<Clause>>> {
        let (function, checks) = (entry.function, self.checks(entry.function));
        let (mut requires, mut ensures) = (Vec::new(), Vec::new());
        for condition in checks.requires.iter().rev() {
            requires.push(self.decorator_clause(function, condition, &[], uses)?);
        }
        for condition in checks.ensures.iter().rev() {
            ensures.push(self.decorator_clause(function, condition, &checks.snapshots, uses)?);
        }
        let body = self.defs[function].ast.map_or(&[][..], |def| &def.body);
        for (key, at) in self.documented(body, &[Key::Pre, Key::Post])? {
            if key == Key::Pre { &mut requires } else { &mut ensures }
                .push(self.docstring_clause(function, key, at, uses)?);
        }
        let docstring = Docstring::of(body, &self.program.sources[0].text);
        let is_contracted = docstring.is_contract() || self.defs[function].checks.is_some();
        let exception = |name: &&str| match self.names.resolve(name, Origin::Code)? {
            Binding::Exception(exception) => Some(exception),
            _ => None,
        };
        let documented = || docstring.raises.iter().filter_map(exception).collect();
        entry.raises.extend(checks.raises.map_or_else(documented, |(allowed, _)| allowed));
        let frame = docstring.changes.map(|(changes, range)| (self.unchanged(function, &changes), range));
        for (text, range) in
            frame.into_iter().flat_map(|(texts, range)| texts.into_iter().map(move |text| (text, range)))
        {
            let at = span(self.add_source("unchanged".into(), &text), TextRange::up_to((text.len() as u32).into()));
            let mut clause = self.docstring_clause(function, Key::Post, at, uses)?;
            clause.expr.span = span(0, range);
            ensures.push(clause);
        }
        entry.requires.extend(requires.into_iter().map(|clause| property("requires".into(), clause, false)));
        // Lowered only so that the checks on re-entry see them.
        uses.functions.extend(self.defs[function].checks.iter().flat_map(|(stages, _)| [stages.before, stages.after]));
        Ok(is_contracted.then_some(ensures))
    }

    /// Adds the source's contracts to the entries. With a `focus`, only that method's promises are claimed.
    pub(crate) fn claim(&mut self, entries: &mut [Entry], is_class: bool, focus: Option<FunctionId>) -> Result<Uses> {
        let mut uses = Uses::default();
        let own = entries.iter_mut().map(|entry| self.own_contract(entry, &mut uses)).collect::<Result<Vec<_>>>()?;
        let is_claimed = |function| focus.is_none_or(|focus| focus == function);
        let claimed = own.iter().zip(&*entries).filter(|(_, entry)| is_claimed(entry.function));
        let (count, is_contracted) =
            (claimed.flat_map(|(own, _)| own).flatten().count(), own.iter().any(Option::is_some));
        // A private method may break the invariants, for its caller to mend.
        let is_private = focus.is_some_and(|focus| {
            let name = &self.program.functions[focus].name;
            name.starts_with('_') && !name.ends_with("__")
        });
        let name =
            |key: &str, index: usize, count: usize| if count == 1 { key.into() } else { format!("{key}[{index}]") };
        let mut names = (0..count).map(|index| name("ensures", index, count));
        for (index, (entry, own)) in entries.iter_mut().zip(own).enumerate() {
            let invariants = if is_private { Vec::new() } else { self.invariants(entry.function, &mut uses)? };
            // A method of which nothing is claimed matters only for the states that it leads to.
            if is_class && focus.is_none() && is_contracted && own.is_none() && invariants.is_empty() {
                entry.raises.push(Exception::ANY);
            }
            let (count, is_constructor) = (invariants.len(), is_class && index == 0);
            for (index, clause) in invariants.into_iter().enumerate() {
                let kept = property(name("invariant", index, count), clause, !is_constructor);
                entry.requires.extend((!is_class).then(|| kept.clone()));
                entry.ensures.push(kept);
            }
            let promised = own.into_iter().flatten().filter(|_| is_claimed(entry.function));
            entry.ensures.extend(promised.zip(&mut names).map(|(clause, name)| property(name, clause, false)));
        }
        Ok(uses)
    }
}

fn property(name: String, clause: Clause, survives_exceptions: bool) -> Property {
    Property { name, clause, survives_exceptions }
}
