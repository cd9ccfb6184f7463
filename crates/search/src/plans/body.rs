//! Guesses from the loop's own body: what it has skipped, added up or collected so far, as a comprehension.

use super::scope::Scope;
use super::text::{at, atom, plus, rewrite};
use ir::{BinOp, Expr, ExprKind, Head, Iter, Loop, Method, Node, Slot, Span, Stmt, StmtKind, Target};

struct Reader<'a> {
    scope: &'a Scope<'a>,
    /// Locals that the body has just set, written out.
    known: Vec<(Slot, String)>,
    /// The `for` and `if` parts that lead to this statement.
    clauses: Vec<String>,
    guesses: Vec<String>,
}

/// The target and the iterable of a `for`, from its header.
fn header<'a>(source: &'a str, looped: &Loop) -> Option<(&'a str, &'a str)> {
    at(source, looped.span).strip_prefix("for ")?.split_once(" in ")
}

/// The other counters that move in step with `counter`, written by it.
fn in_step(scope: &Scope, counter: &super::scope::Term) -> Vec<(Slot, String)> {
    let written = |other: &super::scope::Term| {
        let slot =
            scope.lowered.task.program.functions[scope.function].slots.iter().position(|name| **name == *other.text)?;
        let (start, own) = (scope.at_entry(other)?.text, atom(&scope.at_entry(counter)?.text));
        let ways = [format!("{start} + {own} - {}", counter.text), format!("{start} - {own} + {}", counter.text)];
        ways.into_iter()
            .find(|way| scope.holds(&format!("{} == {way}", other.text)))
            .map(|way| (slot, way.replace(" + 0", "").replace(" - 0", "")))
    };
    scope
        .counters()
        .filter(|other| other.text != counter.text && !counter.text.starts_with('_'))
        .filter_map(written)
        .collect()
}

/// The ways to write the iterations that are done, each as a `for` part with what it makes of other counters.
fn done(scope: &Scope, looped: &Loop) -> Vec<(String, Vec<(Slot, String)>)> {
    let (Head::For { iter, .. }, Some(position), Some((target, walked))) =
        (&looped.head, &scope.position, header(scope.source(), looped))
    else {
        let spans = |counter: &super::scope::Term| {
            let (name, start) = (&counter.text, scope.at_entry(counter)?.text);
            let range = if scope.holds(&format!("{name} >= {start}")) {
                format!("{start}, {name}")
            } else {
                format!("{}, {}", plus(name, 1), plus(&start, 1))
            };
            Some((format!("for {name} in range({range})").replace("(0, ", "("), in_step(scope, counter)))
        };
        return scope.counters().filter_map(spans).collect();
    };
    let text = |expr: &Expr| at(scope.source(), expr.span);
    let prefix = |iter: &Iter| {
        if let Iter::Over(items) = iter { Some(format!("{}[:{position}]", atom(text(items)))) } else { None }
    };
    let start = |bounds: &[Expr; 3]| if bounds[0].span.end <= bounds[1].span.start { text(&bounds[0]) } else { "0" };
    let walked = match iter {
        Iter::Range(bounds) if bounds[2].span.start < bounds[1].span.end => {
            Some(format!("range({}, {position})", start(bounds)).replace("(0, ", "("))
        }
        Iter::Range(bounds) if text(&bounds[2]) == "-1" => {
            Some(format!("range({}, {})", plus(position, 1), plus(start(bounds), 1)))
        }
        Iter::Range(bounds) => Some(format!("range({}, {position}, {})", start(bounds), text(&bounds[2]))),
        Iter::Reversed(inner) if let Iter::Range(bounds) = &**inner => {
            Some(format!("range({}, {})", plus(position, 1), text(&bounds[1])))
        }
        Iter::Enumerate(inner, _) => prefix(inner).map(|items| format!("enumerate({items})")),
        Iter::Zip(iters) => {
            iters.iter().map(prefix).collect::<Option<Vec<_>>>().map(|parts| format!("zip({})", parts.join(", ")))
        }
        _ => prefix(iter).filter(|items| scope.term(items).is_some()),
    }
    .unwrap_or_else(|| format!("list({walked})[:{position}]"));
    vec![(
        format!("for {target} in {walked}"),
        scope.counters().next().map_or(Vec::new(), |position| in_step(scope, position)),
    )]
}

fn leaves(block: &[Stmt]) -> bool {
    block.last().is_some_and(|last| {
        matches!(last.kind, StmtKind::Continue | StmtKind::Break | StmtKind::Return(_) | StmtKind::Raise(..))
    })
}

impl Reader<'_> {
    fn written(&self, node: Node, span: Span) -> String {
        rewrite(self.scope.source(), node, span, &mut |expr| {
            self.known
                .iter()
                .rev()
                .find(|(slot, _)| Node::Expr(expr).reads() == Some(*slot))
                .map(|(_, text)| atom(text))
        })
    }

    fn text(&self, expr: &Expr) -> String {
        self.written(Node::Expr(expr), expr.span)
    }

    /// `name` is what it started as, combined with `whole`.
    fn grows(&mut self, name: &str, symbol: &str, whole: String) {
        let start = self
            .scope
            .term(name)
            .and_then(|term| self.scope.at_entry(&term))
            .map_or(format!("entry({name})"), |start| start.text);
        let is_neutral =
            if symbol == "*" { start == "1" } else { symbol != "-" && ["0", "[]", "''", "set()"].contains(&&*start) };
        self.guesses.push(if is_neutral {
            format!("{name} == {whole}")
        } else {
            format!("{name} == {start} {symbol} {whole}")
        });
    }

    fn accumulate(&mut self, name: &str, op: BinOp, value: &Expr) {
        // A steady step is an equation, and is fitted as one.
        if matches!(*value.kind, ExprKind::Const(ir::Value::Int(_))) && self.clauses.len() == 1 && op != BinOp::Mul {
            return;
        }
        let (value, clauses) = (self.text(value), self.clauses.join(" "));
        match op {
            BinOp::Add
                if self.scope.term(name).is_some_and(|term| term.is(|value| matches!(value, ir::Value::Str(_)))) =>
            {
                self.grows(name, "+", format!("''.join({value} {clauses})"))
            }
            BinOp::Add | BinOp::Sub => {
                self.grows(name, if op == BinOp::Add { "+" } else { "-" }, format!("sum({value} {clauses})"))
            }
            BinOp::Mul => self.grows(name, "*", format!("math.prod({value} {clauses})")),
            _ => {}
        }
    }

    /// A guess that `prefix` and then "this point has been reached" make.
    fn seen(&mut self, prefix: &str) {
        let (test, clauses) = match self.clauses.split_last() {
            Some((last, rest)) if let Some(test) = last.strip_prefix("if ") => (test, rest),
            _ => return,
        };
        self.guesses.push(format!("{prefix}any({test} {})", clauses.join(" ")));
    }

    fn block(&mut self, block: &[Stmt], is_inner: bool) {
        let (known, clauses, source) = (self.known.len(), self.clauses.len(), self.scope.source());
        let names = &self.scope.lowered.task.program.functions[self.scope.function].slots;
        for stmt in block {
            match &stmt.kind {
                StmtKind::Return(_) | StmtKind::Raise(..) => self.seen("not "),
                StmtKind::Break if !is_inner => self.seen("not "),
                StmtKind::Update(Target::Local(slot), op, value) => self.accumulate(&names[*slot], *op, value),
                StmtKind::Assign(targets, value) if let [Target::Local(slot)] = targets[..] => match &*value.kind {
                    ExprKind::Binary(op, left, right) if Node::Expr(left).reads() == Some(slot) => {
                        self.accumulate(&names[slot], *op, right)
                    }
                    ExprKind::Const(ir::Value::Bool(flag)) => {
                        self.seen(&format!("{} {} ", names[slot], if *flag { "==" } else { "!=" }))
                    }
                    _ if !self.scope.variables.iter().any(|variable| *variable.text == *names[slot]) => {
                        self.known.push((slot, self.text(value)))
                    }
                    _ => {}
                },
                StmtKind::Expr(call)
                    if let ExprKind::Method(receiver, _, Some(method), args) = &*call.kind
                        && let [value] = &args.values[..] =>
                {
                    let (name, inside) =
                        (at(source, receiver.span), format!("{} {}", self.text(value), self.clauses.join(" ")));
                    match method {
                        Method::Append => self.grows(name, "+", format!("[{inside}]")),
                        Method::Add => self.grows(name, "|", format!("{{{} {}}}", self.text(value), self.clauses[0])),
                        _ => {}
                    }
                }
                StmtKind::If(branches, orelse) => {
                    let before = self.clauses.len();
                    for (test, body) in branches {
                        let test = atom(&self.text(test));
                        self.clauses.push(format!("if {test}"));
                        self.block(body, is_inner);
                        self.clauses.splice(self.clauses.len() - 1.., [format!("if not {test}")]);
                    }
                    self.block(orelse, is_inner);
                    // Only a `continue` leaves the tests in force: the other ways out end the loop.
                    if !branches
                        .iter()
                        .all(|(_, body)| leaves(body) && matches!(body[body.len() - 1].kind, StmtKind::Continue))
                    {
                        self.clauses.truncate(before);
                    }
                }
                StmtKind::Loop(inner) if let Head::For { iter, .. } = &inner.head => {
                    self.clauses.push(self.written(Node::Iter(iter), inner.span));
                    self.block(&inner.body, true);
                    self.clauses.pop();
                }
                _ => {}
            }
        }
        self.known.truncate(known);
        self.clauses.truncate(clauses);
    }
}

pub(super) fn guesses(scope: &Scope) -> Vec<String> {
    let Some(looped) = scope.looped else { return Vec::new() };
    let mut reader = Reader { scope, known: Vec::new(), clauses: Vec::new(), guesses: Vec::new() };
    for (clause, known) in done(scope, looped) {
        (reader.clauses, reader.known) = (vec![clause], known);
        if let Head::While(condition) = &looped.head {
            let parts =
                if let ExprKind::And(parts) = &*condition.kind { &parts[..] } else { std::slice::from_ref(condition) };
            let held: Vec<String> = parts.iter().filter(|part| !Node::Expr(part).collect(|node| matches!(node, Node::Expr(own) if matches!(*own.kind, ExprKind::Item(..) | ExprKind::Binary(BinOp::Mod, ..))).then_some(())).is_empty()).map(|part| format!("all({} {})", reader.text(part), reader.clauses[0])).collect();
            reader.guesses.extend(held);
        }
        reader.block(&looped.body, false);
    }
    reader.guesses
}
