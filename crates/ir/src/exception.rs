//! Exception classes and their ancestry.

use crate::code::Name;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Exception(usize);

/// Each class with its parent. The constants below index into this.
const BUILT_IN: [(&str, &str); 25] = [
    ("BaseException", "BaseException"),
    ("ZeroDivisionError", "ArithmeticError"),
    ("OverflowError", "ArithmeticError"),
    ("IndexError", "LookupError"),
    ("KeyError", "LookupError"),
    ("ValueError", "Exception"),
    ("TypeError", "Exception"),
    ("AttributeError", "Exception"),
    ("AssertionError", "Exception"),
    ("UnboundLocalError", "NameError"),
    ("RecursionError", "RuntimeError"),
    ("RuntimeError", "Exception"),
    ("StopIteration", "Exception"),
    ("NameError", "Exception"),
    ("Exception", "BaseException"),
    ("ArithmeticError", "Exception"),
    ("LookupError", "Exception"),
    ("NotImplementedError", "RuntimeError"),
    ("OSError", "Exception"),
    ("TimeoutError", "OSError"),
    ("ConnectionError", "OSError"),
    ("PermissionError", "OSError"),
    ("FileNotFoundError", "OSError"),
    ("BufferError", "Exception"),
    ("EOFError", "Exception"),
];

impl Exception {
    pub const ANY: Exception = Exception(0);
    pub const ZERO_DIVISION: Exception = Exception(1);
    pub const OVERFLOW: Exception = Exception(2);
    pub const INDEX: Exception = Exception(3);
    pub const KEY: Exception = Exception(4);
    pub const VALUE: Exception = Exception(5);
    pub const TYPE: Exception = Exception(6);
    pub const ATTRIBUTE: Exception = Exception(7);
    pub const ASSERTION: Exception = Exception(8);
    pub const UNBOUND_LOCAL: Exception = Exception(9);
    pub const RECURSION: Exception = Exception(10);
    pub const RUNTIME: Exception = Exception(11);
    pub const STOP_ITERATION: Exception = Exception(12);
    pub const NAME: Exception = Exception(13);

    /// UnboundLocalError cannot be named: in a closure or a comprehension, CPython raises a plain NameError instead.
    pub fn built_in(name: &str) -> Option<Exception> {
        BUILT_IN.iter().position(|(own, _)| *own == name).map(Exception).filter(|own| *own != Exception::UNBOUND_LOCAL)
    }
}

/// The classes that the program declares, after the built-in ones.
#[derive(Default)]
pub struct Exceptions(Vec<(Name, Exception)>);

impl Exceptions {
    pub fn declare(&mut self, name: Name, parent: Exception) -> Exception {
        self.0.push((name, parent));
        Exception(BUILT_IN.len() + self.0.len() - 1)
    }

    pub fn name(&self, exception: Exception) -> &str {
        BUILT_IN.get(exception.0).map_or_else(|| &*self.0[exception.0 - BUILT_IN.len()].0, |(name, _)| name)
    }

    /// Whether a handler for `classes` catches `exception`.
    pub fn catches(&self, classes: &[Exception], exception: Exception) -> bool {
        let parent = || match BUILT_IN.get(exception.0) {
            Some((_, parent)) => Exception::built_in(parent).unwrap_or(Exception::ANY),
            None => self.0[exception.0 - BUILT_IN.len()].1,
        };
        classes.contains(&exception) || exception != Exception::ANY && self.catches(classes, parent())
    }
}
