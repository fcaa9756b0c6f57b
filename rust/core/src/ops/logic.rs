//! Comparisons, boolean logic and selection.

use tenure_ir::CompareOp::{self, Equal, Less, LessEqual, NotEqual};
use tenure_ir::{BinaryOp, DType, Kind, Number, Result};
use tenure_memory::Array;

use super::common_dtype;
use crate::catalogue::operations;
use crate::{Context, Operand};

operations!(
    /// Tests `==` elementwise. NaN equals nothing.
    #[java(method)]
    pub fn equal(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        compare(cx, Equal, x, other)
    }

    /// Tests `!=` elementwise. NaN differs from everything.
    #[java(method)]
    pub fn not_equal(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        compare(cx, NotEqual, x, other)
    }

    /// Tests `<` elementwise.
    #[java(method)]
    pub fn less(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        compare(cx, Less, x, other)
    }

    /// Tests `<=` elementwise.
    #[java(method)]
    pub fn less_equal(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        compare(cx, LessEqual, x, other)
    }

    /// Tests `>` elementwise.
    #[java(method)]
    pub fn greater(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        compare(cx, Less, other, x)
    }

    /// Tests `>=` elementwise.
    #[java(method)]
    pub fn greater_equal(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        compare(cx, LessEqual, other, x)
    }

    /// Tests elementwise whether both are nonzero.
    #[java(method)]
    pub fn logical_and(cx: Context, x: &Array, other: &Array) -> Result<Array> {
        cx.binary(BinaryOp::Minimum, DType::Bool, x.into(), other.into())
    }

    /// Tests elementwise whether either is nonzero.
    #[java(method)]
    pub fn logical_or(cx: Context, x: &Array, other: &Array) -> Result<Array> {
        cx.binary(BinaryOp::Maximum, DType::Bool, x.into(), other.into())
    }

    /// Tests elementwise whether exactly one is nonzero.
    #[java(method)]
    pub fn logical_xor(cx: Context, x: &Array, other: &Array) -> Result<Array> {
        cx.compare(NotEqual, DType::Bool, x.into(), other.into())
    }

    /// Tests whether each element is zero.
    #[java(method)]
    pub fn logical_not(cx: Context, x: &Array) -> Result<Array> {
        cx.compare(Equal, DType::Bool, x.into(), Number::Bool(false).into())
    }

    /// Takes `a` where `condition` is nonzero, and `b` elsewhere. All three broadcast together.
    #[java(function)]
    pub fn r#where(cx: Context, condition: &Array, a: Operand, b: Operand) -> Result<Array> {
        cx.select(common_dtype(a, b), condition, a, b)
    }
);

/// Compares as NumPy 2 does: integers by their exact values, even where no dtype holds both.
fn compare(cx: Context, op: CompareOp, a: Operand, b: Operand) -> Result<Array> {
    let dtype = common_dtype(a, b);
    let is_out_of_range = |x| matches!(x, Operand::Number(number) if !number.fits(dtype));
    if is_out_of_range(a) || is_out_of_range(b) {
        // Such a number is on the same side of every element, so rounding cannot reorder them.
        return cx.compare(op, DType::Float64, a, b);
    }
    let kind = |x| if let Operand::Array(array) = x { Some(array.dtype().kind()) } else { None };
    let signed = match (dtype, kind(a), kind(b)) {
        (DType::Float64, Some(Kind::Signed), Some(Kind::Unsigned)) => a,
        (DType::Float64, Some(Kind::Unsigned), Some(Kind::Signed)) => b,
        _ => return cx.compare(op, dtype, a, b),
    };
    // Against `uint64`: rounding cannot reorder a negative value, and the others convert exactly.
    let negative = cx.compare(Less, DType::Int64, signed, Number::Int(0).into())?;
    let (rounded, exact) = (cx.compare(op, dtype, a, b)?, cx.compare(op, DType::UInt64, a, b)?);
    cx.select(DType::Bool, &negative, (&rounded).into(), (&exact).into())
}
