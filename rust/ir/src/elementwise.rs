//! The elementwise primitives, and the reductions that fold them.
#![expect(missing_docs, reason = "each variant is the NumPy function of its name")]

/// An elementwise function of one operand. The result has the operand's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negative,
    Abs,
    Exp,
    Log,
    Sqrt,
    Tanh,
    Relu,
    Sigmoid,
    Silu,
    Gelu,
    GeluTanh,
    Erf,
    Sign,
    Invert,
    Floor,
    Ceil,
    Trunc,
    Round,
    Expm1,
    Log1p,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Asinh,
    Acosh,
    Atanh,
}

/// An elementwise function of two operands of one type, which is also the result's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    Maximum,
    Minimum,
    And,
    Or,
    Xor,
    LeftShift,
    RightShift,
    Atan2,
    CopySign,
    Hypot,
    LogAddExp,
    NextAfter,
    /// The product of floats, but zero if either is: the chain rule, which must not let an infinite
    /// derivative in a branch that was not taken turn a gradient into NaN.
    Chain,
}

impl BinaryOp {
    /// Whether it computes with its operands, and does not only compare them.
    #[inline]
    pub fn is_arithmetic(self) -> bool {
        !matches!(self, Self::Maximum | Self::Minimum | Self::NextAfter)
    }
}

/// An elementwise test of two operands of one type. Swapping the operands gives the other two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessEqual,
}

/// An elementwise function of complex numbers that does not come apart into functions of reals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ComplexOp {
    Conjugate,
    /// An elementary function.
    Unary(UnaryOp),
    /// A product, a quotient or a power.
    Binary(BinaryOp),
}

/// A reduction over any set of axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReduceOp {
    Sum,
    /// A sum of floats over their count, which is in range even where the sum is not.
    Mean,
    Product,
    Extreme(Extremum),
}

/// An end of the order. NaN counts as beyond either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extremum {
    Max,
    Min,
}
