//! Programs: Python with names resolved and its sugar removed.

use crate::builtin::{Builtin, Method};
use crate::exception::{Exception, Exceptions};
use crate::value::Value;
use std::rc::Rc;

pub type Name = Rc<str>;
/// A local variable's place in its frame.
pub type Slot = usize;
pub type FunctionId = usize;
pub type ClassId = usize;
pub type Block = Vec<Stmt>;

/// Bytes of one of [`Program::sources`]. Source 0 is the code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug, Default)]
pub struct Span {
    pub source: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// What was taken from the start of each line.
    pub margin: String,
}

#[derive(Default)]
pub struct Program {
    pub sources: Vec<Source>,
    pub functions: Vec<Function>,
    pub classes: Vec<Class>,
    pub exceptions: Exceptions,
    /// Module constants, class constants and default arguments, as importing the module leaves them.
    pub globals: Vec<Value>,
}

#[derive(Default)]
pub struct Function {
    pub name: Name,
    pub span: Span,
    /// The first slots.
    pub params: Vec<Param>,
    /// Each slot's name. Temporaries have an empty one.
    pub slots: Vec<Name>,
    /// Absent when nothing under contract can call the function.
    pub body: Option<Block>,
    /// Whether its annotation rules out `None`, so that running off its end is a fault.
    pub must_return: bool,
    /// A spec's helper is mathematics: CPython's depth limit does not count against it.
    pub is_helper: bool,
    /// The frames that its decorators add to each call, which count towards CPython's depth limit.
    pub extra_frames: usize,
}

#[derive(Clone)]
pub struct Param {
    pub name: Name,
    /// An index into [`Program::globals`].
    pub default: Option<usize>,
    pub by_position: bool,
    pub by_keyword: bool,
}

#[derive(Default)]
pub struct Class {
    pub name: Name,
    pub attributes: Vec<(Name, Attribute)>,
    /// The names and values of an enum's members.
    pub members: Vec<(Name, Value)>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Attribute {
    Method(FunctionId),
    Static(FunctionId),
    Property(FunctionId),
    Constant(usize),
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Expr(Expr),
    Assign(Vec<Target>, Expr),
    Update(Target, BinOp, Expr),
    Delete(Expr, Expr),
    /// The first branch whose condition is true, or else the last block.
    If(Vec<(Expr, Block)>, Block),
    Loop(Box<Loop>),
    Break,
    Continue,
    Return(Expr),
    /// The arguments are evaluated and dropped.
    Raise(Exception, Vec<Expr>),
    /// Raises the exception that the nearest handler caught.
    Reraise,
    Try(Box<Try>),
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// The header, which also identifies the loop.
    pub span: Span,
    pub head: Head,
    pub body: Block,
    pub orelse: Block,
}

#[derive(Clone, Debug)]
pub enum Head {
    While(Expr),
    /// `position` is a ghost for invariants: the next value of a range or of an enumeration's index, or else the
    /// number of items done.
    For {
        target: Target,
        iter: Iter,
        position: Slot,
    },
}

#[derive(Clone, Debug)]
pub struct Try {
    pub body: Block,
    pub handlers: Vec<(Vec<Exception>, Block)>,
    pub orelse: Block,
    pub finally: Block,
}

#[derive(Clone, Debug)]
pub enum Target {
    Local(Slot),
    Global(usize),
    Attribute(Expr, Name),
    Item(Expr, Expr),
    Slice(Expr, Box<[Expr; 2]>),
    Unpack(Vec<Target>),
}

/// What a loop or a comprehension walks. Iterators are never values, so none is consumed twice.
#[derive(Clone, Debug)]
pub enum Iter {
    Over(Expr),
    Range(Box<[Expr; 3]>),
    Enumerate(Box<Iter>, Expr),
    Zip(Vec<Iter>),
    Reversed(Box<Iter>),
    Dict(Expr, View),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum View {
    Keys,
    Values,
    Items,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Box<ExprKind>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Never a mutable value.
    Const(Value),
    Local(Slot),
    /// A local passed to a nested function as it is, bound or not.
    Capture(Slot),
    Global(usize),
    Bind(Slot, Expr),
    Not(Expr),
    Binary(BinOp, Expr, Expr),
    Compare(Expr, Vec<(CmpOp, Expr)>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// Condition, then, otherwise.
    If(Expr, Expr, Expr),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    Item(Expr, Expr),
    /// Absent bounds are `None`.
    Slice(Expr, [Expr; 3]),
    Attribute(Expr, Name),
    Builtin(Builtin, Vec<Expr>),
    Call(FunctionId, Args),
    New(ClassId, Args),
    /// A method of a class if the receiver is an instance, or else the built-in one.
    Method(Expr, Name, Option<Method>, Args),
    Comprehension(Comprehension),
}

#[derive(Clone, Debug, Default)]
pub struct Args {
    pub values: Vec<Expr>,
    /// The names of the last values.
    pub keywords: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Comprehension {
    pub collect: Collect,
    pub element: Expr,
    pub levels: Vec<Level>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Collect {
    List,
    All,
    Any,
    /// A list of the first element, or an empty one; later elements are never evaluated.
    First,
}

#[derive(Clone, Debug)]
pub struct Level {
    pub target: Target,
    pub iter: Iter,
    pub filters: Vec<Expr>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BinOp {
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Mod,
    Pow,
    LShift,
    RShift,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CmpOp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Is,
    IsNot,
    In,
    NotIn,
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        Expr { kind: Box::new(kind), span }
    }
}

impl Program {
    pub fn text(&self, span: Span) -> &str {
        self.sources
            .get(span.source as usize)
            .and_then(|source| source.text.get(span.start as usize..span.end as usize))
            .unwrap_or("")
    }

    /// Counted from 1.
    pub fn line(&self, span: Span) -> usize {
        1 + self.text(Span { start: 0, end: span.start, ..span }).matches('\n').count()
    }
}

impl Class {
    pub fn attribute(&self, name: &str) -> Option<Attribute> {
        self.attributes.iter().rev().find(|(own, _)| **own == *name).map(|(_, attribute)| *attribute)
    }

    /// Whether every instance is true, as plain objects are.
    pub fn is_always_true(&self) -> bool {
        self.attribute("__len__").is_none() && self.attribute("__bool__").is_none()
    }
}

impl Function {
    /// Puts a call's arguments in the order of the parameters. Nothing if Python would raise a TypeError.
    pub fn arrange<T>(
        &self,
        mut values: Vec<T>,
        keywords: &[Name],
        mut default: impl FnMut(usize) -> T,
    ) -> Option<Vec<T>> {
        let named = values.split_off(values.len() - keywords.len());
        if values.len() > self.params.iter().filter(|param| param.by_position).count() {
            return None;
        }
        if values.len() == self.params.len() && named.is_empty() {
            return Some(values);
        }
        let mut slots: Vec<Option<T>> = values.into_iter().map(Some).collect();
        slots.resize_with(self.params.len(), || None);
        for (keyword, value) in keywords.iter().zip(named) {
            let index = self.params.iter().position(|param| param.by_keyword && param.name == *keyword)?;
            if slots[index].replace(value).is_some() {
                return None;
            }
        }
        slots
            .into_iter()
            .zip(&self.params)
            .map(|(slot, param)| slot.or_else(|| param.default.map(&mut default)))
            .collect()
    }
}
