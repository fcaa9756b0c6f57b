//! The steps that can be part of a [series](super::series).

use tenure_ir::{BinaryOp, DType, MapOp, UnaryOp};

/// The most links in a series, all of whose operands must be in the cache at once.
pub(super) const LONGEST_SERIES: usize = 16;

/// What a step does with the running value. Those that end in `From` take it as their second operand.
#[derive(Clone, Copy)]
pub(super) enum Link {
    Negate,
    Abs,
    Relu,
    Sqrt,
    Add,
    Subtract,
    SubtractFrom,
    Multiply,
    Divide,
    DivideFrom,
    Maximum,
    MaximumFrom,
    Minimum,
    MinimumFrom,
    Chain,
    ChainFrom,
}

impl Link {
    /// The link for `op`, if it has one, when the running value is its argument at `position`.
    pub(super) fn new(op: MapOp, dtype: DType, position: usize) -> Option<Self> {
        let either = |first, second| if position == 0 { first } else { second };
        Some(match op {
            _ if !dtype.is_float() => return None,
            MapOp::Unary(UnaryOp::Negative) => Self::Negate,
            MapOp::Unary(UnaryOp::Abs) => Self::Abs,
            MapOp::Unary(UnaryOp::Relu) => Self::Relu,
            MapOp::Unary(UnaryOp::Sqrt) => Self::Sqrt,
            MapOp::Binary(BinaryOp::Add) => Self::Add,
            MapOp::Binary(BinaryOp::Subtract) => either(Self::Subtract, Self::SubtractFrom),
            MapOp::Binary(BinaryOp::Multiply) => Self::Multiply,
            MapOp::Binary(BinaryOp::Divide) => either(Self::Divide, Self::DivideFrom),
            MapOp::Binary(BinaryOp::Maximum) => either(Self::Maximum, Self::MaximumFrom),
            MapOp::Binary(BinaryOp::Minimum) => either(Self::Minimum, Self::MinimumFrom),
            MapOp::Binary(BinaryOp::Chain) => either(Self::Chain, Self::ChainFrom),
            _ => return None,
        })
    }
}

/// A link, and the elements of its other operand: one for each position, or one for all.
pub(super) type Stage<'a> = (Link, &'a [u8]);
