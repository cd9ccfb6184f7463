//! Function symbols, with axioms that are instantiated at each application that a query holds.
//!
//! Whoever defines a function must make sure that some total function meets its axiom, or anything would follow.

use crate::arith::Poly;
use crate::range::Range;
use crate::term::{Op, Sort, Term};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Func(pub(crate) u32);

/// The sequence that alone decides an application's value, among the functions of one family.
#[derive(Clone, Copy)]
pub(crate) struct Content {
    pub family: &'static str,
    pub length: Term,
    /// The element at [`hole`].
    pub element: Term,
}

#[derive(Clone)]
struct Definition {
    params: Vec<Sort>,
    sort: Sort,
    range: Range,
    axiom: Option<Term>,
    content: Option<Content>,
}

#[derive(Default)]
pub(crate) struct Funcs {
    definitions: Vec<Definition>,
    shared: FxHashMap<(String, Option<Term>, Vec<Sort>), Func>,
}

thread_local! {
    static FUNCS: RefCell<Funcs> = RefCell::default();
}

impl Funcs {
    pub fn clear() {
        FUNCS.take();
    }
}

fn formal(index: usize, sort: Sort) -> Term {
    Term::make(Op::Formal(index as u32), &[], sort)
}

pub(crate) fn hole() -> Term {
    Term::make(Op::Formal(u32::MAX), &[], Sort::Int)
}

impl Func {
    /// A function that the solver chooses, with values in `range`.
    pub fn new(params: Vec<Sort>, sort: Sort, range: Range) -> Func {
        FUNCS.with_borrow_mut(|funcs| {
            funcs.definitions.push(Definition { params, sort, range, axiom: None, content: None });
            Func(funcs.definitions.len() as u32 - 1)
        })
    }

    /// Applies the one function called `name`. On first use, `axiom` says what holds at any arguments.
    pub fn named(
        name: &str,
        sort: Sort,
        range: Range,
        args: &[Term],
        axiom: impl FnOnce(Func, &[Term]) -> Term,
    ) -> Term {
        Func::shared(name, None, sort, range, args, axiom).apply(args)
    }

    fn shared(
        name: &str,
        shape: Option<Term>,
        sort: Sort,
        range: Range,
        args: &[Term],
        axiom: impl FnOnce(Func, &[Term]) -> Term,
    ) -> Func {
        let key = (name.to_owned(), shape, args.iter().map(|arg| arg.sort()).collect::<Vec<_>>());
        FUNCS.with_borrow(|funcs| funcs.shared.get(&key).copied()).unwrap_or_else(|| {
            let func = Func::new(key.2.clone(), sort, range);
            FUNCS.with_borrow_mut(|funcs| funcs.shared.insert(key, func));
            func.assume(axiom(func, &func.formals()));
            func
        })
    }

    fn read<T>(self, read: impl FnOnce(&Definition) -> T) -> T {
        FUNCS.with_borrow(|funcs| read(&funcs.definitions[self.0 as usize]))
    }

    /// The placeholders that stand for the arguments in an axiom.
    pub fn formals(self) -> Vec<Term> {
        self.params().into_iter().enumerate().map(|(index, sort)| formal(index, sort)).collect()
    }

    /// Adds an axiom over [`Func::formals`].
    pub fn assume(self, axiom: Term) {
        let axiom = self.read(|definition| definition.axiom).map_or(axiom, |known| known & axiom);
        FUNCS.with_borrow_mut(|funcs| funcs.definitions[self.0 as usize].axiom = Some(axiom));
    }

    pub fn apply(self, args: &[Term]) -> Term {
        Term::make(Op::App(self), args, self.read(|definition| definition.sort))
    }

    pub(crate) fn params(self) -> Vec<Sort> {
        self.read(|definition| definition.params.clone())
    }

    pub(crate) fn range(self) -> Range {
        self.read(|definition| definition.range)
    }

    fn bindings(self, args: &[Term]) -> Vec<(Term, Term)> {
        self.formals().into_iter().zip(args.iter().copied()).collect()
    }

    pub(crate) fn axiom_at(self, args: &[Term]) -> Option<Term> {
        let axiom = self.read(|definition| definition.axiom).filter(|axiom| !axiom.is_true())?;
        Some(axiom.replace_all(&self.bindings(args)))
    }

    pub(crate) fn content_at(self, args: &[Term]) -> Option<Content> {
        let content = self.read(|definition| definition.content)?;
        let bindings = self.bindings(args);
        Some(Content {
            length: content.length.replace_all(&bindings),
            element: content.element.replace_all(&bindings),
            ..content
        })
    }
}

/// A term as a function of one integer, split into a shape and the parts that do not depend on that integer.
/// Functions defined over it are shared by shape, so the solver sees that equal parts give equal values.
#[derive(Clone)]
pub struct Lambda {
    shape: Term,
    parts: Vec<Term>,
}

impl Lambda {
    pub fn new(body: impl FnOnce(Term) -> Term) -> Lambda {
        let local = Term::local(true);
        Lambda::of(local, body(local))
    }

    pub fn of(local: Term, body: Term) -> Lambda {
        let mut split = Split { open: vec![local], parts: Vec::new(), done: FxHashMap::default() };
        Lambda { shape: split.visit(body).replace(local, hole()), parts: split.parts }
    }

    pub fn sort(&self) -> Sort {
        self.shape.sort()
    }

    pub fn at(&self, index: Term) -> Term {
        let parts = self.parts.iter().enumerate().map(|(position, part)| (formal(position, part.sort()), *part));
        self.shape.replace_all(&parts.chain([(hole(), index)]).collect::<Vec<_>>())
    }

    /// Like [`Func::named`], for a function of this lambda and `args`. `axiom` gets the function itself, the lambda
    /// and the arguments. `range` must follow from `name` and the shape alone.
    pub fn define(
        &self,
        name: &str,
        sort: Sort,
        range: Range,
        args: &[Term],
        axiom: impl FnOnce(&dyn Fn(&[Term]) -> Term, &Lambda, &[Term]) -> Term,
    ) -> Term {
        let args = [&self.parts, args].concat();
        let func = Func::shared(name, Some(self.shape), sort, range, &args, |func, formals| {
            let (parts, rest) = formals.split_at(self.parts.len());
            axiom(
                &|args| func.apply(&[parts, args].concat()),
                &Lambda { shape: self.shape, parts: parts.to_vec() },
                rest,
            )
        });
        func.apply(&args)
    }

    /// Like [`Lambda::define`], for a value that depends only on the first `length` elements: whatever the lambda,
    /// equal elements give equal values within `family`.
    pub fn fold(
        &self,
        family: &'static str,
        sort: Sort,
        range: Range,
        length: Term,
        axiom: impl FnOnce(&dyn Fn(Term) -> Term, &Lambda, Term) -> Term,
    ) -> Term {
        let value = self
            .define(family, sort, range, &[length], |own, body, args| axiom(&|length| own(&[length]), body, args[0]));
        if let Op::App(func) = value.node().op {
            let content = Content { family, length: formal(self.parts.len(), Sort::Int), element: self.shape };
            FUNCS.with_borrow_mut(|funcs| funcs.definitions[func.0 as usize].content = Some(content));
        }
        value
    }

    /// The range of the elements, as far as the shape tells.
    pub fn range(&self) -> Range {
        self.shape.range()
    }
}

struct Split {
    open: Vec<Term>,
    parts: Vec<Term>,
    done: FxHashMap<Term, Term>,
}

impl Split {
    fn is_open(&self, term: Term) -> bool {
        self.open.iter().any(|local| term.mentions(*local))
    }

    fn visit(&mut self, term: Term) -> Term {
        if let Some(done) = self.done.get(&term) {
            return *done;
        }
        let node = term.node();
        let result = match node.op {
            _ if term.is_constant() => term,
            _ if !self.is_open(term) => {
                self.parts.push(term);
                formal(self.parts.len() - 1, node.sort)
            }
            // A lemma may lean on the ranges of the parts, which the shape forgets.
            Op::Lemma => self.visit(node.args[0]),
            Op::Forall(_) => {
                let (low, high, body, local) = term.open();
                self.open.push(local);
                self.visit(body).bind(local, self.visit(low), self.visit(high))
            }
            Op::Add => {
                let closed = Poly::of(term).part(|monomial, _| !self.is_open(monomial));
                let open = (term - closed).node();
                let open = if open.op == Op::Add { open.args.to_vec() } else { vec![term - closed] };
                open.into_iter().fold(self.visit(closed), |total, part| total + self.visit(part))
            }
            _ => term.rebuild(&node.args.iter().map(|arg| self.visit(*arg)).collect::<Vec<_>>()),
        };
        self.done.insert(term, result);
        result
    }
}
