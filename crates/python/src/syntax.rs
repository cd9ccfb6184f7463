//! Parsing, behind the limits that keep every later pass within its stack.

use crate::error::{Error, ErrorKind, Result, span};
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, PythonVersion, Stmt};
use ruff_python_parser::{Mode, ParseOptions, Parsed, lexer};
use ruff_text_size::{Ranged, TextRange};

pub const SOURCE_LIMIT: usize = 256 * 1024;
pub const NESTING_LIMIT: usize = 100;
/// Each operator in a chain nests the tree one deeper.
const CHAIN_LIMIT: usize = 400;
/// CPython's compiler refuses more loops than this inside one another.
const LOOP_LIMIT: usize = 20;

pub(crate) fn check_size(text: &str) -> Result<()> {
    if text.len() <= SOURCE_LIMIT {
        return Ok(());
    }
    let message = format!("the source is {} KB; the limit is {} KB", text.len().div_ceil(1024), SOURCE_LIMIT / 1024);
    Err(Error::new(ErrorKind::Limit, message).help("pass the function and what it calls"))
}

fn check_nesting(text: &str, mode: Mode) -> Result<()> {
    use TokenKind::*;
    let mut lexer = lexer::lex(text, mode);
    // The operators since the last separator, for each open bracket.
    let (mut chains, mut indents) = (vec![0], 0usize);
    loop {
        let last = chains.len() - 1;
        match lexer.next_token() {
            EndOfFile => return Ok(()),
            Lpar | Lsqb | Lbrace => {
                chains[last] += 1;
                chains.push(0);
            }
            Rpar | Rsqb | Rbrace if last > 0 => drop(chains.pop()),
            Indent => indents += 1,
            Dedent => indents = indents.saturating_sub(1),
            Newline | Semi => chains[last] = 0,
            // `lambda a, b:` and `x if a or b else` nest on past their separators.
            Lambda | Else | For => chains[last] += 1 << 16,
            Comma | And | Or => chains[last] &= !0xffff,
            kind if kind.is_operator() || matches!(kind, Not | Await | Yield) => chains[last] += 1,
            _ => {}
        }
        if chains.len() + indents > NESTING_LIMIT + 1 {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("brackets and blocks nest more than {NESTING_LIMIT} deep"),
            )
            .help("move inner parts into variables or functions"));
        }
        if chains.iter().map(|chain| (chain & 0xffff) + (chain >> 16)).sum::<usize>() > CHAIN_LIMIT {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("an expression chains more than {CHAIN_LIMIT} operators"),
            )
            .help("split it into several statements"));
        }
    }
}

fn parse(text: &str, mode: Mode, source: u32) -> Result<Parsed<ast::Mod>> {
    check_size(text)?;
    check_nesting(text, mode)?;
    let parsed =
        ruff_python_parser::parse_unchecked(text, ParseOptions::from(mode).with_target_version(PythonVersion::PY314));
    let mut compiler = CompilerChecks::default();
    let problem = match (parsed.errors().first(), parsed.unsupported_syntax_errors().first(), parsed.syntax()) {
        (Some(error), ..) => Some((error.error.to_string(), error.location)),
        (_, Some(error), _) => Some((error.to_string(), error.range)),
        (.., ast::Mod::Module(module)) => {
            compiler.visit_body(&module.body);
            compiler.problem
        }
        _ => None,
    };
    match problem {
        Some((message, range)) => Err(Error::new(ErrorKind::Syntax, message).at(span(source, range))),
        // The parser is built without the table of character names, so it cannot tell a real one from a wrong one.
        None if let Some(start) = text.find("\\N{") => {
            let at = ir::Span { source, start: start as u32, end: start as u32 + 3 };
            Err(Error::unsupported("a `\\N{…}` escape", at, "write the character itself, or use `\\u`"))
        }
        None => Ok(parsed),
    }
}

/// A module's statements and the ranges of its comments.
pub(crate) fn parse_module(text: &str, source: u32) -> Result<(Vec<Stmt>, Vec<TextRange>)> {
    let parsed = parse(text, Mode::Module, source)?;
    let comments =
        parsed.tokens().iter().filter(|token| token.kind() == TokenKind::Comment).map(Ranged::range).collect();
    let ast::Mod::Module(module) = parsed.into_syntax() else { unreachable!("the mode asks for a module") };
    Ok((module.body.into_iter().collect(), comments))
}

/// An expression, which may run over several lines.
pub(crate) fn parse_expression(text: &str, source: u32) -> Result<Expr> {
    let ast::Mod::Expression(expression) = parse(text, Mode::ParenthesizedExpression, source)?.into_syntax() else {
        unreachable!("the mode asks for an expression")
    };
    Ok(*expression.body)
}

/// An expression that is part of `text`, with its ranges there.
pub(crate) fn parse_within(text: &str, range: TextRange, source: u32) -> Result<Expr> {
    let at = span(source, range);
    parse_expression(&text[range], source)
        .map_err(|error| error.at(at).help("a clause is one Python expression, on one line"))?;
    let parsed = ruff_python_parser::parse_parenthesized_expression_range(text, range);
    Ok(parsed.map_err(|error| Error::new(ErrorKind::Syntax, error.error.to_string()).at(at))?.into_expr())
}

/// What CPython's compiler refuses although its grammar allows it, even in code that never runs.
#[derive(Default)]
struct CompilerChecks {
    functions: usize,
    is_async: bool,
    loops: usize,
    problem: Option<(String, TextRange)>,
}

impl CompilerChecks {
    fn refuse(&mut self, is_wrong: bool, message: &str, range: TextRange) {
        if is_wrong {
            self.problem.get_or_insert((message.into(), range));
        }
    }

    fn refuse_repeats<'a>(&mut self, names: impl Iterator<Item = &'a ast::Identifier>) {
        let mut seen = std::collections::HashSet::new();
        for name in names {
            self.refuse(!seen.insert(name.as_str()), &format!("the argument `{name}` is given twice"), name.range());
        }
    }
}

impl<'a> Visitor<'a> for CompilerChecks {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        let outer = (self.functions, self.is_async, self.loops);
        match stmt {
            Stmt::FunctionDef(def) => {
                (self.functions, self.is_async, self.loops) = (self.functions + 1, def.is_async, 0)
            }
            Stmt::ClassDef(_) => self.loops = 0,
            Stmt::For(ast::StmtFor { body, orelse, .. }) | Stmt::While(ast::StmtWhile { body, orelse, .. }) => {
                self.visit_body(orelse);
                self.loops += 1;
                self.refuse(self.loops > LOOP_LIMIT, "too many statically nested blocks", stmt.range());
                self.visit_body(body);
                self.loops -= 1;
                return;
            }
            Stmt::Break(_) | Stmt::Continue(_) => {
                self.refuse(self.loops == 0, "`break` or `continue` outside a loop", stmt.range())
            }
            Stmt::Return(_) => self.refuse(self.functions == 0, "`return` outside a function", stmt.range()),
            Stmt::Nonlocal(_) => self.refuse(self.functions < 2, "`nonlocal` outside a nested function", stmt.range()),
            _ => {}
        }
        visitor::walk_stmt(self, stmt);
        (self.functions, self.is_async, self.loops) = outer;
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Await(_) => self.refuse(!self.is_async, "`await` outside an async function", expr.range()),
            Expr::Yield(_) | Expr::YieldFrom(_) => {
                self.refuse(self.functions == 0, "`yield` outside a function", expr.range())
            }
            Expr::Call(call) => {
                self.refuse_repeats(call.arguments.keywords.iter().filter_map(|keyword| keyword.arg.as_ref()))
            }
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }

    fn visit_parameters(&mut self, parameters: &'a ast::Parameters) {
        self.refuse_repeats(parameters.iter().map(|parameter| parameter.name()));
        visitor::walk_parameters(self, parameters);
    }
}

/// The names that some code reads, and those that it binds in its own scope.
#[derive(Default)]
pub(crate) struct Mentions<'a> {
    pub read: Vec<&'a ast::ExprName>,
    pub bound: Vec<&'a str>,
    in_comprehension_target: bool,
}

impl<'a> Mentions<'a> {
    pub fn of_body(body: &'a [Stmt]) -> Mentions<'a> {
        let mut mentions = Mentions::default();
        mentions.visit_body(body);
        mentions
    }

    pub fn of(expr: &'a Expr) -> Mentions<'a> {
        let mut mentions = Mentions::default();
        mentions.visit_expr(expr);
        mentions
    }
}

impl<'a> Visitor<'a> for Mentions<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::FunctionDef(def) => self.read.extend(Mentions::of_body(&def.body).read),
            _ => visitor::walk_stmt(self, stmt),
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) if name.ctx.is_load() => self.read.push(name),
            Expr::Name(name) if !self.in_comprehension_target => self.bound.push(&name.id),
            _ => visitor::walk_expr(self, expr),
        }
    }

    fn visit_comprehension(&mut self, comprehension: &'a ast::Comprehension) {
        self.in_comprehension_target = true;
        self.visit_expr(&comprehension.target);
        self.in_comprehension_target = false;
        [&comprehension.iter].into_iter().chain(&comprehension.ifs).for_each(|expr| self.visit_expr(expr));
    }

    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        if let ast::Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. }) = pattern {
            self.bound.push(name);
        }
        visitor::walk_pattern(self, pattern);
    }
}
