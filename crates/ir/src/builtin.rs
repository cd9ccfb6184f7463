//! The built-in functions and methods of the subset.

use strum::{EnumString, IntoStaticStr};

/// Lowering fills in defaults and turns iterators into lists, so each has one shape of arguments.
#[derive(Clone, Copy, PartialEq, Eq, Debug, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Builtin {
    Neg,
    Pos,
    Invert,
    Abs,
    Len,
    Bool,
    /// A value, and maybe a base.
    Int,
    Float,
    Str,
    Repr,
    /// A value and a format specification.
    Format,
    Ord,
    Chr,
    Bin,
    Oct,
    Hex,
    /// A number, and maybe digits.
    Round,
    DivMod,
    PowMod,
    List,
    Tuple,
    Set,
    /// From a dict or from pairs.
    Dict,
    /// Items and a start.
    Sum,
    Prod,
    /// Items, and their keys or `None`, and maybe a default.
    Min,
    Max,
    /// Items, their keys or `None`, and whether to reverse.
    Sorted,
    /// The list of a `Collect::First`, and maybe a default.
    Next,
    /// A value, then a range's start, stop and step.
    InRange,
    /// A value, then the names of types.
    IsInstance,
    /// A value's type, by name.
    Type,
    /// The member with a value, in the enum of the first argument.
    Member,
    DeepCopy,
    Print,
    Floor,
    Ceil,
    Trunc,
    Sqrt,
    Isqrt,
    Fabs,
    Gcd,
    Lcm,
    Factorial,
    Comb,
    IsFinite,
    IsNan,
    IsInf,
    /// Two numbers, then the relative and the absolute tolerance.
    IsClose,
    /// `math.pow`.
    Pow,
    Exp,
    Log,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Atan,
    Tanh,
    Hypot,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Method {
    Append,
    Extend,
    Insert,
    Pop,
    Remove,
    Clear,
    Reverse,
    /// Keys or `None`, and whether to reverse.
    Sort,
    Add,
    Discard,
    Update,
    SetDefault,
    PopItem,
    Copy,
    Count,
    Index,
    Get,
    Union,
    Intersection,
    Difference,
    #[strum(serialize = "symmetric_difference")]
    SymmetricDifference,
    IsSubset,
    IsSuperset,
    IsDisjoint,
    StartsWith,
    EndsWith,
    Find,
    RFind,
    RIndex,
    Join,
    Split,
    RSplit,
    SplitLines,
    Partition,
    RPartition,
    Strip,
    LStrip,
    RStrip,
    RemovePrefix,
    RemoveSuffix,
    Replace,
    Lower,
    Upper,
    SwapCase,
    Capitalize,
    Title,
    CaseFold,
    ZFill,
    LJust,
    RJust,
    Center,
    IsNumeric,
    IsDigit,
    IsDecimal,
    IsAlpha,
    IsAlnum,
    IsSpace,
    IsLower,
    IsUpper,
    IsAscii,
    #[strum(serialize = "bit_length")]
    BitLength,
    #[strum(serialize = "bit_count")]
    BitCount,
    #[strum(serialize = "is_integer")]
    IsInteger,
}

impl Method {
    pub fn mutates(self) -> bool {
        use Method::*;
        matches!(
            self,
            Append
                | Extend
                | Insert
                | Pop
                | Remove
                | Clear
                | Reverse
                | Sort
                | Add
                | Discard
                | Update
                | SetDefault
                | PopItem
        )
    }
}

impl Builtin {
    /// Whether the C library computes it, so that its last digit depends on the platform.
    pub fn is_approximate(self) -> bool {
        use Builtin::*;
        matches!(self, Pow | Exp | Log | Log2 | Log10 | Sin | Cos | Tan | Atan | Tanh | Hypot)
    }
}
