//! Elementwise operations on the bits of integers.

use tenure_ir::{BinaryOp, DType, Result, UnaryOp, ensure};
use tenure_memory::Array;

use super::arithmetic::numeric_dtype;
use super::logic::logical_not;
use super::promotion::common_dtype;
use crate::operation::operations;
use crate::{Context, Operand};

operations!(
    /// Gives the bitwise and of integers or booleans.
    #[java(method)]
    pub fn bitwise_and(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        bitwise(cx, BinaryOp::And, common_dtype(x, other), x, other)
    }

    /// Gives the bitwise or of integers or booleans.
    #[java(method)]
    pub fn bitwise_or(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        bitwise(cx, BinaryOp::Or, common_dtype(x, other), x, other)
    }

    /// Gives the bitwise exclusive or of integers or booleans.
    #[java(method)]
    pub fn bitwise_xor(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        bitwise(cx, BinaryOp::Xor, common_dtype(x, other), x, other)
    }

    /// Shifts integers left by `other` bits. A count past their width, or a negative one, gives 0.
    #[java(method)]
    pub fn bitwise_left_shift(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        bitwise(cx, BinaryOp::LeftShift, numeric_dtype(x, other), x, other)
    }

    /// Shifts integers right by `other` bits, keeping their sign. A count past their width, or a
    /// negative one, gives 0 or -1.
    #[java(method)]
    pub fn bitwise_right_shift(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        bitwise(cx, BinaryOp::RightShift, numeric_dtype(x, other), x, other)
    }

    /// Flips every bit of an integer, and negates a boolean.
    #[java(method)]
    pub fn bitwise_invert(cx: Context, x: &Array) -> Result<Array> {
        check_not_float(x.dtype())?;
        if x.dtype() == DType::Bool {
            logical_not(cx, x)
        } else {
            cx.unary(UnaryOp::Invert, x.dtype(), x)
        }
    }
);

fn bitwise(cx: Context, op: BinaryOp, dtype: DType, a: Operand, b: Operand) -> Result<Array> {
    check_not_float(dtype)?;
    cx.binary(op, dtype, a, b)
}

fn check_not_float(dtype: DType) -> Result<()> {
    ensure!(
        !dtype.is_float(),
        DType,
        "it takes integers or booleans, and these operands make {dtype}"
    );
    Ok(())
}
