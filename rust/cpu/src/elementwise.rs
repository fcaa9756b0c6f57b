//! The elementwise primitives: which scalar function each one applies.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tenure_ir::{BinaryOp, CompareOp, DType, Layout, Result, UnaryOp};
use tenure_memory::{Allocator, Array};

use crate::element::{Element, with_element, with_float, with_width};
use crate::map::{Kernel, map};
use crate::maths;
use crate::simd::vectorize;
use crate::source::Operand;

/// Applies `op` to `x` in `dtype`, which is a float for all but `Negative` and `Abs`.
pub fn unary(allocator: Allocator, op: UnaryOp, dtype: DType, x: &Array) -> Result<Array> {
    let kernel = match op {
        UnaryOp::Negative => with_element!(dtype, T => kernel!(0, |x: T| x.negative())),
        UnaryOp::Abs => with_element!(dtype, T => kernel!(0, |x: T| x.magnitude())),
        UnaryOp::Sqrt => with_float!(dtype, T => kernel!(200, |x: T| x.sqrt())),
        UnaryOp::Exp => with_float!(dtype, T => kernel!(250, fused, |x: T| maths::exp(fused, x))),
        UnaryOp::Log => with_float!(dtype, T => kernel!(350, fused, |x: T| maths::log(fused, x))),
        UnaryOp::Tanh => with_float!(dtype, T => kernel!(300, fused, |x: T| maths::tanh(fused, x))),
        UnaryOp::Sigmoid => {
            with_float!(dtype, T => kernel!(350, fused, |x: T| maths::sigmoid(fused, x)))
        }
    };
    map(allocator, kernel, &[Operand::Array(x)], [dtype], dtype, x.layout().dense()?)
}

/// Applies `op` in `dtype` to operands that broadcast to the row-major `layout`.
///
/// `Divide` takes floats alone, and booleans take only `Maximum` and `Minimum`.
pub fn binary(
    allocator: Allocator,
    op: BinaryOp,
    dtype: DType,
    operands: &[Operand; 2],
    layout: Layout,
) -> Result<Array> {
    map(allocator, binary_kernel(op, dtype), operands, [dtype; 2], dtype, layout)
}

fn binary_kernel(op: BinaryOp, dtype: DType) -> Kernel<2> {
    use BinaryOp::*;
    match op {
        Add => with_element!(dtype, T => kernel!(0, |a: T, b: T| a.plus(b))),
        Subtract => with_element!(dtype, T => kernel!(0, |a: T, b: T| a.minus(b))),
        Multiply => with_element!(dtype, T => kernel!(0, |a: T, b: T| a.times(b))),
        Divide => with_float!(dtype, T => kernel!(100, |a: T, b: T| a / b)),
        Maximum => with_element!(dtype, T => kernel!(0, |a: T, b: T| Element::maximum(a, b))),
        Minimum => with_element!(dtype, T => kernel!(0, |a: T, b: T| Element::minimum(a, b))),
        FloorDivide => with_element!(dtype, T => scalar_kernel!(4000, |a: T, b: T| a.div_mod(b).0)),
        Remainder => with_element!(dtype, T => scalar_kernel!(4000, |a: T, b: T| a.div_mod(b).1)),
        Power => with_element!(dtype, T => scalar_kernel!(6000, |a: T, b: T| a.power(b))),
    }
}

/// Compares in `dtype` operands that broadcast to the row-major `layout`, and gives booleans.
pub fn compare(
    allocator: Allocator,
    op: CompareOp,
    dtype: DType,
    operands: &[Operand; 2],
    layout: Layout,
) -> Result<Array> {
    let kernel = with_element!(dtype, T => match op {
        CompareOp::Equal => kernel!(0, |a: T, b: T| u8::from(a == b)),
        CompareOp::NotEqual => kernel!(0, |a: T, b: T| u8::from(a != b)),
        CompareOp::Less => kernel!(0, |a: T, b: T| u8::from(a < b)),
        CompareOp::LessEqual => kernel!(0, |a: T, b: T| u8::from(a <= b)),
    });
    map(allocator, kernel, operands, [dtype; 2], DType::Bool, layout)
}

/// Takes the second operand where the first is nonzero, and the third elsewhere, as `dtype`.
pub fn select(
    allocator: Allocator,
    dtype: DType,
    operands: &[Operand; 3],
    layout: Layout,
) -> Result<Array> {
    let kernel = with_width!(dtype.widened().size(), T => {
        kernel!(0, |condition: u8, a: T, b: T| if condition != 0 { a } else { b })
    });
    map(allocator, kernel, operands, [DType::Bool, dtype, dtype], dtype, layout)
}

/// `bytes` as exactly `len` elements, which spares a loop its bounds checks.
#[inline(always)]
fn elements<T: Pod>(bytes: &[u8], len: usize) -> &[T] {
    &cast_slice(bytes)[..len]
}

/// A [`Kernel`] from its cost and a scalar expression, built for each instruction set.
macro_rules! kernel {
    ($cost:expr, |$($x:ident: $type:ty),+| $body:expr) => {
        kernel!($cost, _fused, |$($x: $type),+| $body)
    };
    ($cost:expr, $fused:ident, |$($x:ident: $type:ty),+| $body:expr) => {
        Kernel {
            cost: $cost,
            run: |out, [$($x),+]| {
                vectorize(#[inline(always)] move |$fused| each!(out, |$($x: $type),+| $body))
            },
        }
    };
}

/// As [`kernel`], for an expression that no instruction set can vectorise.
macro_rules! scalar_kernel {
    ($cost:expr, |$($x:ident: $type:ty),+| $body:expr) => {
        Kernel { cost: $cost, run: |out, [$($x),+]| each!(out, |$($x: $type),+| $body) }
    };
}

macro_rules! each {
    ($out:ident, |$($x:ident: $type:ty),+| $body:expr) => {{
        let out = cast_slice_mut($out);
        $(let $x = elements::<$type>($x, out.len());)+
        for i in 0..out.len() {
            $(let $x = $x[i];)+
            out[i] = $body;
        }
    }};
}

use {each, kernel, scalar_kernel};
