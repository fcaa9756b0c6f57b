//! Elementwise arithmetic.

use tenure_ir::{BinaryOp, CompareOp, DType, Kind, Number, Result, UnaryOp, ensure};
use tenure_memory::Array;

use super::{common_dtype, reduction};
use crate::catalogue::operations;
use crate::{Context, Operand};

operations!(
    /// Adds elementwise. Integers wrap, and for booleans it is logical or.
    #[java(method)]
    pub fn add(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        let dtype = common_dtype(x, other);
        cx.binary(
            if dtype == DType::Bool { BinaryOp::Maximum } else { BinaryOp::Add },
            dtype,
            x,
            other,
        )
    }

    /// Subtracts elementwise. Integers wrap, and two booleans are an error.
    #[java(method)]
    pub fn sub(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        let dtype = common_dtype(x, other);
        ensure!(dtype != DType::Bool, DType, "cannot subtract bool from bool. Use logicalXor.");
        cx.binary(BinaryOp::Subtract, dtype, x, other)
    }

    /// Multiplies elementwise. Integers wrap, and for booleans it is logical and.
    #[java(method)]
    pub fn mul(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        let dtype = common_dtype(x, other);
        cx.binary(
            if dtype == DType::Bool { BinaryOp::Minimum } else { BinaryOp::Multiply },
            dtype,
            x,
            other,
        )
    }

    /// Divides elementwise. Integers and booleans give `float64`.
    #[java(method)]
    pub fn div(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        let dtype = common_dtype(x, other);
        cx.binary(BinaryOp::Divide, if dtype.is_float() { dtype } else { DType::Float64 }, x, other)
    }

    /// Divides elementwise and rounds down. An integer divided by zero gives zero.
    #[java(method)]
    pub fn floor_divide(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        cx.binary(BinaryOp::FloorDivide, numeric_dtype(x, other), x, other)
    }

    /// Gives what is left after dividing and rounding down, which has the sign of the divisor.
    #[java(method)]
    pub fn remainder(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        cx.binary(BinaryOp::Remainder, numeric_dtype(x, other), x, other)
    }

    /// Raises to a power elementwise. A negative power of an integer is an error.
    #[java(method)]
    pub fn pow(cx: Context, x: Operand, exponent: Operand) -> Result<Array> {
        let dtype = numeric_dtype(x, exponent);
        // NumPy's shortcuts. The root shows in the answers, since that of -inf is NaN.
        match (x, exponent) {
            (_, Operand::Number(Number::Int(2) | Number::Float(2.0))) => {
                return cx.binary(BinaryOp::Multiply, dtype, x, x);
            }
            (Operand::Array(x), Operand::Number(Number::Float(0.5)))
                if dtype == dtype.widened() =>
            {
                return cx.unary(UnaryOp::Sqrt, dtype, x);
            }
            _ => (),
        }
        let power = cx.binary(BinaryOp::Power, dtype, x, exponent)?;
        ensure!(
            dtype.kind() != Kind::Signed || power.size() == 0 || !any_negative(cx, exponent)?,
            Argument,
            "cannot raise {dtype} to a negative power. Convert to a float dtype first."
        );
        Ok(power)
    }

    /// Gives the greater of each pair of elements, or NaN if either is NaN.
    #[java(method)]
    pub fn maximum(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        cx.binary(BinaryOp::Maximum, common_dtype(x, other), x, other)
    }

    /// Gives the lesser of each pair of elements, or NaN if either is NaN.
    #[java(method)]
    pub fn minimum(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        cx.binary(BinaryOp::Minimum, common_dtype(x, other), x, other)
    }

    /// Negates each element. Integers wrap, and booleans are an error.
    #[java(method)]
    pub fn negative(cx: Context, x: &Array) -> Result<Array> {
        ensure!(x.dtype() != DType::Bool, DType, "cannot negate bool. Use logicalNot.");
        cx.unary(UnaryOp::Negative, x.dtype(), x)
    }

    /// Gives the absolute value of each element. The least signed integer stays as it is.
    #[java(method)]
    pub fn abs(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Abs, x.dtype(), x)
    }
);

/// The common dtype, for an operation that NumPy does on booleans as `int8`.
fn numeric_dtype(a: Operand, b: Operand) -> DType {
    match common_dtype(a, b) {
        DType::Bool => DType::Int8,
        dtype => dtype,
    }
}

fn any_negative(cx: Context, operand: Operand) -> Result<bool> {
    match operand {
        Operand::Number(number) => Ok(number.to_f64() < 0.0),
        Operand::Array(array) => {
            let negative =
                cx.compare(CompareOp::Less, array.dtype(), operand, Number::Int(0).into())?;
            Ok(reduction::max(cx, &negative, None, false)?.storage()[0] != 0)
        }
    }
}
