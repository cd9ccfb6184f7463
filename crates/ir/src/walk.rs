//! Visits every part of a piece of code, parents first.

use crate::code::{Expr, ExprKind, Head, Iter, Loop, Stmt, StmtKind, Target};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Block(&'a [Stmt]),
    Stmt(&'a Stmt),
    /// A loop's head and body, without its `else`.
    Loop(&'a Loop),
    Expr(&'a Expr),
    Target(&'a Target),
    Iter(&'a Iter),
}

impl<'a> Node<'a> {
    pub fn walk(self, visit: &mut dyn FnMut(Node<'a>)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    /// What `pick` makes of each node, where it makes something.
    pub fn collect<T>(self, mut pick: impl FnMut(Node<'a>) -> Option<T>) -> Vec<T> {
        let mut found = Vec::new();
        self.walk(&mut |node| found.extend(pick(node)));
        found
    }

    /// The slot that this node itself assigns.
    pub fn assigns(self) -> Option<usize> {
        match self {
            Node::Target(Target::Local(slot)) | Node::Loop(Loop { head: Head::For { position: slot, .. }, .. }) => {
                Some(*slot)
            }
            Node::Expr(expr) => {
                if let ExprKind::Bind(slot, _) = *expr.kind {
                    Some(slot)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// The slot that this node itself reads.
    pub fn reads(self) -> Option<usize> {
        let Node::Expr(expr) = self else { return None };
        if let ExprKind::Local(slot) | ExprKind::Capture(slot) = *expr.kind { Some(slot) } else { None }
    }

    pub fn children(self) -> Vec<Node<'a>> {
        use Node::{Block as B, Expr as E, Iter as I, Target as T};
        let each = |exprs: &'a [Expr]| exprs.iter().map(E);
        match self {
            B(block) => block.iter().map(Node::Stmt).collect(),
            Node::Stmt(stmt) => match &stmt.kind {
                StmtKind::Expr(value) | StmtKind::Return(value) => vec![E(value)],
                StmtKind::Assign(targets, value) => [E(value)].into_iter().chain(targets.iter().map(T)).collect(),
                StmtKind::Update(target, _, value) => vec![T(target), E(value)],
                StmtKind::Delete(base, key) => vec![E(base), E(key)],
                StmtKind::If(branches, orelse) => {
                    branches.iter().flat_map(|(test, body)| [E(test), B(body)]).chain([B(orelse)]).collect()
                }
                StmtKind::Loop(looped) => vec![Node::Loop(looped), B(&looped.orelse)],
                StmtKind::Raise(_, args) => each(args).collect(),
                StmtKind::Try(tried) => {
                    let handlers = tried.handlers.iter().map(|(_, body)| B(body));
                    [B(&tried.body)].into_iter().chain(handlers).chain([B(&tried.orelse), B(&tried.finally)]).collect()
                }
                StmtKind::Break | StmtKind::Continue | StmtKind::Reraise => Vec::new(),
            },
            Node::Loop(looped) => match &looped.head {
                Head::While(test) => vec![E(test), B(&looped.body)],
                Head::For { target, iter, .. } => vec![I(iter), T(target), B(&looped.body)],
            },
            T(target) => match target {
                Target::Local(_) | Target::Global(_) => Vec::new(),
                Target::Attribute(base, _) => vec![E(base)],
                Target::Item(base, key) => vec![E(base), E(key)],
                Target::Slice(base, bounds) => [E(base)].into_iter().chain(each(&bounds[..])).collect(),
                Target::Unpack(targets) => targets.iter().map(T).collect(),
            },
            I(iter) => match iter {
                Iter::Over(value) | Iter::Dict(value, _) => vec![E(value)],
                Iter::Range(bounds) => each(&bounds[..]).collect(),
                Iter::Enumerate(inner, start) => vec![I(inner), E(start)],
                Iter::Zip(iters) => iters.iter().map(I).collect(),
                Iter::Reversed(inner) => vec![I(inner)],
            },
            E(expr) => match &*expr.kind {
                ExprKind::Const(_) | ExprKind::Local(_) | ExprKind::Capture(_) | ExprKind::Global(_) => Vec::new(),
                ExprKind::Bind(_, value) | ExprKind::Not(value) | ExprKind::Attribute(value, _) => vec![E(value)],
                ExprKind::Binary(_, left, right) | ExprKind::Item(left, right) => vec![E(left), E(right)],
                ExprKind::Compare(first, rest) => {
                    [E(first)].into_iter().chain(rest.iter().map(|(_, next)| E(next))).collect()
                }
                ExprKind::And(parts)
                | ExprKind::Or(parts)
                | ExprKind::Tuple(parts)
                | ExprKind::List(parts)
                | ExprKind::Builtin(_, parts) => each(parts).collect(),
                ExprKind::If(test, then, otherwise) => vec![E(test), E(then), E(otherwise)],
                ExprKind::Dict(pairs) => pairs.iter().flat_map(|(key, value)| [E(key), E(value)]).collect(),
                ExprKind::Slice(base, bounds) => [E(base)].into_iter().chain(each(bounds)).collect(),
                ExprKind::Call(_, args) | ExprKind::New(_, args) => each(&args.values).collect(),
                ExprKind::Method(receiver, _, _, args) => [E(receiver)].into_iter().chain(each(&args.values)).collect(),
                ExprKind::Comprehension(comprehension) => {
                    let levels = comprehension
                        .levels
                        .iter()
                        .flat_map(|level| [I(&level.iter), T(&level.target)].into_iter().chain(each(&level.filters)));
                    levels.chain([E(&comprehension.element)]).collect()
                }
            },
        }
    }
}
