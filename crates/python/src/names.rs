//! What a name means at the top level of the code, of the spec's helpers, and in Python itself.

use crate::inline::Enforced;
use indexmap::IndexMap;
use ir::{ClassId, Exception, FunctionId};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Binding {
    Function(FunctionId),
    Class(ClassId),
    Exception(Exception),
    Global(usize),
    /// A dotted path into the standard library. Built-ins have no dot, as modules have none.
    Library(String),
    /// The source of a type.
    Alias(String),
}

/// Where code was written, which decides what its names mean.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Origin {
    Code,
    /// The code cannot change what a built-in or a helper means here.
    Spec,
}

#[derive(Default)]
pub(crate) struct Names {
    pub code: IndexMap<String, Binding>,
    pub spec: IndexMap<String, Binding>,
    pub enforced: Enforced,
}

/// The global that is never assigned: reading it raises NameError.
pub(crate) const UNDEFINED: usize = 0;

const BUILT_INS: &str = "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex \
    copyright credits delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals hasattr hash help hex \
    id input int isinstance issubclass iter len license list locals map max memoryview min next object oct open ord pow print property quit \
    range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip Ellipsis NotImplemented \
    GeneratorExit KeyboardInterrupt StopAsyncIteration SystemExit";

/// Modules whose import does nothing else, with the names that may be imported from each.
const MODULES: [(&str, &str); 26] = [
    ("__future__", "annotations"),
    ("abc", "ABC abstractmethod"),
    ("bisect", "bisect bisect_left bisect_right insort"),
    ("collections", "Counter OrderedDict defaultdict deque namedtuple"),
    ("collections.abc", "Callable Collection Iterable Iterator Mapping Sequence"),
    ("copy", "copy deepcopy"),
    ("dataclasses", "dataclass field"),
    ("datetime", "date datetime timedelta timezone"),
    ("deal", "ensure has inv post pre pure raises safe"),
    ("decimal", "Decimal"),
    ("enum", "Enum IntEnum auto"),
    ("fractions", "Fraction"),
    ("functools", "cache cmp_to_key lru_cache partial reduce wraps"),
    ("heapq", "heapify heappop heappush nlargest nsmallest"),
    ("icontract", "DBC ViolationError ensure invariant require snapshot"),
    ("itertools", "accumulate chain combinations count groupby islice permutations product zip_longest"),
    ("json", "dumps loads"),
    ("logging", ""),
    (
        "math",
        "atan ceil comb cos e exp fabs factorial floor gcd hypot inf isclose isfinite isinf isnan isqrt lcm log log10 log2 nan pi pow prod sin sqrt tan tanh tau trunc",
    ),
    ("operator", "add itemgetter mul"),
    ("os", ""),
    ("random", "choice randint random uniform"),
    ("re", ""),
    ("string", "ascii_letters ascii_lowercase ascii_uppercase digits"),
    ("sys", "maxsize"),
    ("time", "monotonic sleep time"),
];
const TYPING: &str = "Any Callable ClassVar Deque Dict Final FrozenSet Generator Generic Iterable Iterator List Literal Mapping \
    NamedTuple NoReturn Optional Sequence Set Tuple Type TypeAlias TypeVar Union";

/// The names that can be imported from `module`, if it is one that may be imported.
pub(crate) fn exports(module: &str) -> Option<impl Iterator<Item = &'static str>> {
    MODULES
        .into_iter()
        .chain([("typing", TYPING)])
        .find(|(name, _)| *name == module)
        .map(|(_, names)| names.split_whitespace())
}

fn built_in(name: &str) -> Option<Binding> {
    let is_known = name.starts_with("__")
        || name.ends_with("Error") && name.starts_with(char::is_uppercase)
        || name.ends_with("Warning")
        || BUILT_INS.split_whitespace().any(|own| own == name);
    Exception::built_in(name).map(Binding::Exception).or_else(|| is_known.then(|| Binding::Library(name.into())))
}

impl Names {
    pub fn table(&mut self, origin: Origin) -> &mut IndexMap<String, Binding> {
        if origin == Origin::Code { &mut self.code } else { &mut self.spec }
    }

    pub fn resolve(&self, name: &str, origin: Origin) -> Option<Binding> {
        let in_code = || self.code.get(name).cloned();
        match origin {
            Origin::Code => in_code().or_else(|| built_in(name)),
            Origin::Spec if name == "math" => Some(Binding::Library(name.into())),
            Origin::Spec => self
                .spec
                .get(name)
                .cloned()
                .or_else(|| in_code().filter(|own| matches!(own, Binding::Exception(_))))
                .or_else(|| built_in(name))
                .or_else(in_code),
        }
    }
}
