//! The elementwise primitives: which scalar function each one applies.
//!
//! A result is row-major, unless its operands all lie in some other order, which it then keeps.

use std::cmp::Ordering;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use half::{bf16, f16};
use tenure_backend::Operand;
use tenure_ir::{BinaryOp, CompareOp, DType, Layout, MapOp, Result, UnaryOp};
use tenure_memory::{Allocator, Array};

use crate::access::element::{Element, with_element, with_float, with_integer, with_width};
use crate::access::halves;
use crate::access::real::Real;
use crate::elementwise::map::{Kernel, map};
use crate::elementwise::maths::{self, circular, division, powers, whole_powers};
use crate::runtime::simd::vectorize;

/// Applies `op` to `x` in `dtype`, which is an integer for `Invert`, any number for `Negative`,
/// `Abs`, `Sign` and `Relu`, and otherwise a float.
pub fn unary(
    allocator: Allocator,
    op: UnaryOp,
    dtype: DType,
    operands: &[Operand; 1],
    layout: Layout,
) -> Result<Array> {
    map(allocator, unary_kernel(op, dtype), operands, [dtype], dtype, layout)
}

pub(crate) fn unary_kernel(op: UnaryOp, dtype: DType) -> Kernel<1> {
    match op {
        // A tie goes to the second operand, so -0.0 stays, as in PyTorch.
        UnaryOp::Relu => with_element!(dtype, T => kernel!(0, |x: T| Element::maximum(T::ZERO, x))),
        UnaryOp::Negative => with_element!(dtype, T => kernel!(0, |x: T| x.negative())),
        UnaryOp::Abs => with_element!(dtype, T => kernel!(0, |x: T| x.magnitude())),
        UnaryOp::Sign => with_element!(dtype, T => kernel!(0, |x: T| x.sign())),
        UnaryOp::Invert => with_width!(dtype.size(), T => kernel!(0, |x: T| !x)),
        UnaryOp::Floor => with_float!(dtype, T => kernel!(0, |x: T| x.floor())),
        UnaryOp::Ceil => with_float!(dtype, T => kernel!(0, |x: T| x.ceil())),
        UnaryOp::Trunc => with_float!(dtype, T => kernel!(0, |x: T| x.trunc())),
        UnaryOp::Round => with_float!(dtype, T => kernel!(0, |x: T| x.round_ties_even())),
        UnaryOp::Expm1 => partial_kernel!(dtype, powers::expm1, libm::expm1, x),
        UnaryOp::Log1p => partial_kernel!(dtype, powers::log1p, libm::log1p, x),
        UnaryOp::Log2 => partial_kernel!(dtype, powers::log2, libm::log2, x),
        UnaryOp::Log10 => partial_kernel!(dtype, powers::log10, libm::log10, x),
        UnaryOp::Sin => partial_kernel!(dtype, circular::sin, libm::sin, x),
        UnaryOp::Cos => partial_kernel!(dtype, circular::cos, libm::cos, x),
        UnaryOp::Tan => partial_kernel!(dtype, circular::tan, libm::tan, x),
        UnaryOp::Asin => partial_kernel!(dtype, circular::asin, libm::asin, x),
        UnaryOp::Acos => partial_kernel!(dtype, circular::acos, libm::acos, x),
        UnaryOp::Atan => partial_kernel!(dtype, circular::atan, libm::atan, x),
        UnaryOp::Sinh => partial_kernel!(dtype, powers::sinh, libm::sinh, x),
        UnaryOp::Cosh => partial_kernel!(dtype, powers::cosh, libm::cosh, x),
        UnaryOp::Asinh => partial_kernel!(dtype, powers::asinh, libm::asinh, x),
        UnaryOp::Acosh => partial_kernel!(dtype, powers::acosh, acosh, x),
        UnaryOp::Atanh => partial_kernel!(dtype, powers::atanh, libm::atanh, x),
        UnaryOp::Sqrt => with_float!(dtype, T => kernel!(200, |x: T| x.sqrt())),
        UnaryOp::Exp => with_float!(dtype, T => kernel!(250, fused, |x: T| maths::exp(fused, x))),
        UnaryOp::Log => with_float!(dtype, T => kernel!(350, fused, |x: T| maths::log(fused, x))),
        UnaryOp::Tanh => with_float!(dtype, T => kernel!(300, fused, |x: T| maths::tanh(fused, x))),
        UnaryOp::Silu => with_float!(dtype, T => kernel!(400, fused, |x: T| maths::silu(fused, x))),
        UnaryOp::Gelu => with_float!(dtype, T => kernel!(700, fused, |x: T| maths::gelu(fused, x))),
        UnaryOp::GeluTanh => {
            with_float!(dtype, T => kernel!(450, fused, |x: T| maths::gelu_tanh(fused, x)))
        }
        UnaryOp::Erf => with_float!(dtype, T => kernel!(900, fused, |x: T| maths::erf(fused, x))),
        UnaryOp::Sigmoid => {
            with_float!(dtype, T => kernel!(350, fused, |x: T| maths::sigmoid(fused, x)))
        }
    }
}

/// Applies `op` in `dtype` to operands that broadcast to the shape of `layout`.
///
/// The caller has picked a dtype on which NumPy defines `op`, and `bool` only if it stays 0 or 1.
pub fn binary(
    allocator: Allocator,
    op: BinaryOp,
    dtype: DType,
    operands: &[Operand; 2],
    layout: Layout,
) -> Result<Array> {
    let (mut dtypes, mut quick) = ([dtype; 2], None);
    if dtype != dtype.widened() {
        let is_number = operands.map(|operand| matches!(operand, Operand::Number(_)));
        for n in (0..2).filter(|&n| is_number[n]) {
            dtypes[n] = MapOp::Binary(op).reads(n, dtype).0;
        }
        quick = halves::arithmetic(op, dtype, is_number);
    }
    let kernel = match quick {
        Some(run) => Kernel { run, cost: 100, widens: false },
        None => binary_kernel(op, dtype),
    };
    map(allocator, kernel, operands, dtypes, dtype, layout)
}

pub(crate) fn binary_kernel(op: BinaryOp, dtype: DType) -> Kernel<2> {
    use BinaryOp::*;
    match op {
        Add => with_element!(dtype, T => kernel!(0, |a: T, b: T| a.plus(b))),
        Subtract => with_element!(dtype, T => kernel!(0, |a: T, b: T| a.minus(b))),
        Multiply => with_element!(dtype, T => kernel!(0, |a: T, b: T| a.times(b))),
        Divide => with_float!(dtype, T => kernel!(100, |a: T, b: T| a / b)),
        Maximum => with_element!(dtype, T => kernel!(0, |a: T, b: T| Element::maximum(a, b))),
        Minimum => with_element!(dtype, T => kernel!(0, |a: T, b: T| Element::minimum(a, b))),
        FloorDivide if dtype.is_float() => {
            partial_kernel!(dtype, division::quotient, division::any_quotient::<T>, a, b)
        }
        Remainder if dtype.is_float() => {
            partial_kernel!(dtype, division::remainder, division::any_remainder::<T>, a, b)
        }
        FloorDivide | Remainder => with_integer!(dtype, T => {
            let run = if op == Remainder { divide::<T, true> } else { divide::<T, false> };
            Kernel { run, cost: 600, widens: true }
        }),
        And => with_width!(dtype.size(), T => kernel!(0, |a: T, b: T| a & b)),
        Or => with_width!(dtype.size(), T => kernel!(0, |a: T, b: T| a | b)),
        Xor => with_width!(dtype.size(), T => kernel!(0, |a: T, b: T| a ^ b)),
        // A negative count is a huge one, and shifts every bit out.
        LeftShift => {
            with_width!(dtype.size(), T => kernel!(100, |a: T, b: T| if b < T::BITS as T { a << b } else { 0 }))
        }
        RightShift => with_integer!(dtype, T => kernel!(100, |a: T, b: T| {
            if (0..T::BITS as T).contains(&b) { a >> b } else { a >> (T::BITS - 1) >> 1 }
        })),
        CopySign => with_float!(dtype, T => kernel!(0, |a: T, b: T| a.copysign(b))),
        Atan2 => partial_kernel!(dtype, circular::atan2, libm::atan2, a, b),
        Hypot => partial_kernel!(dtype, powers::hypot, libm::hypot, a, b),
        LogAddExp => partial_kernel!(dtype, powers::log_add_exp, log_add_exp, a, b),
        NextAfter => match dtype {
            DType::Float16 => scalar_kernel!(3000, |a: f32, b: f32| next_after(
                a,
                b,
                |x| f16::from_f32(x).to_bits(),
                |bits| f16::from_bits(bits).into()
            )),
            DType::BFloat16 => scalar_kernel!(3000, |a: f32, b: f32| next_after(
                a,
                b,
                |x| bf16::from_f32(x).to_bits(),
                |bits| bf16::from_bits(bits).into()
            )),
            DType::Float32 => kernel!(200, |a: f32, b: f32| step_toward!(f32, a, b)),
            _ => kernel!(300, |a: f64, b: f64| step_toward!(f64, a, b)),
        },
        Power => match dtype.widened() {
            DType::Float32 => power_kernel!(f32, powers::pow_f32),
            DType::Float64 => power_kernel!(f64, powers::pow_f64),
            _ => {
                with_integer!(dtype, T => Kernel { run: integer_powers::<T>, cost: 1000, widens: true })
            }
        },
        Chain => with_float!(dtype, T => kernel!(0, |a: T, b: T| chain(a, b))),
    }
}

#[inline(always)]
pub(crate) fn chain<T: Element>(a: T, b: T) -> T {
    if (a == T::ZERO) | (b == T::ZERO) { T::ZERO } else { a.times(b) }
}

/// The quotients of integers, or with `REST` their remainders.
fn divide<T: Element + Into<i128>, const REST: bool>(out: &mut [u8], [a, b]: [&[u8]; 2]) {
    let out = cast_slice_mut::<_, T>(out);
    let (a, b) = (elements::<T>(a, out.len()), elements::<T>(b, out.len()));
    let is_done = vectorize(
        #[inline(always)]
        |fused| {
            let (mut magnitudes, a, b) = (0, &a[..out.len()], &b[..out.len()]);
            for i in 0..if fused.0 { out.len() } else { 0 } {
                let (quotient, rest) =
                    division::of_integers(a[i].into() as i64, b[i].into() as i64);
                let bytes = if REST { rest } else { quotient }.to_le_bytes();
                out[i] = bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()]);
                magnitudes |= a[i].magnitude().into() as u64 | b[i].magnitude().into() as u64;
            }
            fused.0 && (size_of::<T>() < 8 || magnitudes < division::SMALL_INTEGERS)
        },
    );
    for i in 0..if is_done { 0 } else { out.len() } {
        let (quotient, rest) = a[i].div_mod(b[i]);
        out[i] = if REST { rest } else { quotient };
    }
}

/// By repeated squaring, which wraps. A negative exponent counts as zero.
fn integer_powers<T: Element + Into<i128>>(out: &mut [u8], [bases, exponents]: [&[u8]; 2]) {
    const LANES: usize = 64;
    let operands =
        cast_slice::<_, T>(bases).chunks(LANES).zip(cast_slice::<_, T>(exponents).chunks(LANES));
    vectorize(
        #[inline(always)]
        |_| {
            for (out, (bases, exponents)) in
                cast_slice_mut::<_, T>(out).chunks_mut(LANES).zip(operands)
            {
                let (len, mut squares) = (out.len(), [T::ZERO; LANES]);
                let (squares, exponents) = (&mut squares[..len], &exponents[..len]);
                let bits = |exponent: T| Element::maximum(exponent, T::ZERO).into() as u64;
                squares.copy_from_slice(&bases[..len]);
                out.fill(T::ONE);
                let all_bits = exponents.iter().fold(0, |all, &exponent| all | bits(exponent));
                for bit in 0..u64::BITS - all_bits.leading_zeros() {
                    for i in 0..len {
                        out[i] = out[i].times(if bits(exponents[i]) >> bit & 1 == 1 {
                            squares[i]
                        } else {
                            T::ONE
                        });
                        squares[i] = squares[i].times(squares[i]);
                    }
                }
            }
        },
    );
}

/// `libm` gives a number for some large negative arguments.
fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

fn log_add_exp(a: f64, b: f64) -> f64 {
    // Equal infinities would give NaN as their difference.
    if a == b {
        a + std::f64::consts::LN_2
    } else {
        a.max(b) + libm::log1p(libm::exp(-(a - b).abs()))
    }
}

/// The 16-bit float next to `x` in the direction of `toward`, given conversions to and from bits.
fn next_after(x: f32, toward: f32, narrow: fn(f32) -> u16, widen: fn(u16) -> f32) -> f32 {
    match x.partial_cmp(&toward) {
        None => f32::NAN,
        Some(Ordering::Equal) => toward,
        _ if x == 0.0 => widen(1).copysign(toward),
        _ if (x < toward) == (x > 0.0) => widen(narrow(x) + 1),
        _ => widen(narrow(x) - 1),
    }
}

/// Compares in `dtype` operands that broadcast to the shape of `layout`, and gives booleans.
pub fn compare(
    allocator: Allocator,
    op: CompareOp,
    dtype: DType,
    operands: &[Operand; 2],
    layout: Layout,
) -> Result<Array> {
    map(allocator, compare_kernel(op, dtype), operands, [dtype; 2], DType::Bool, layout)
}

pub(crate) fn compare_kernel(op: CompareOp, dtype: DType) -> Kernel<2> {
    with_element!(dtype, T => match op {
        CompareOp::Equal => kernel!(0, |a: T, b: T| u8::from(a == b)),
        CompareOp::NotEqual => kernel!(0, |a: T, b: T| u8::from(a != b)),
        CompareOp::Less => kernel!(0, |a: T, b: T| u8::from(a < b)),
        CompareOp::LessEqual => kernel!(0, |a: T, b: T| u8::from(a <= b)),
    })
}

/// Takes the second operand where the first is nonzero, and the third elsewhere, as `dtype`.
pub fn select(
    allocator: Allocator,
    dtype: DType,
    operands: &[Operand; 3],
    layout: Layout,
) -> Result<Array> {
    map(allocator, select_kernel(dtype), operands, [DType::Bool, dtype, dtype], dtype, layout)
}

pub(crate) fn select_kernel(dtype: DType) -> Kernel<3> {
    with_width!(dtype.widened().size(), T => {
        // Given a choice of two loads, the compiler would choose among addresses and gather.
        kernel!(0, |condition: u8, a: T, b: T| b ^ (a ^ b) & T::from(condition).wrapping_neg())
    })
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
            widens: true,
            run: |out, [$($x),+]| {
                vectorize(#[inline(always)] move |$fused| each!(out, |$($x: $type),+| $body))
            },
        }
    };
}

/// As [`kernel`], for an expression that no instruction set can vectorise.
macro_rules! scalar_kernel {
    ($cost:expr, |$($x:ident: $type:ty),+| $body:expr) => {
        Kernel { cost: $cost, widens: true, run: |out, [$($x),+]| each!(out, |$($x: $type),+| $body) }
    };
}

/// A [`Kernel`] from a function that vectorises, but gives NaN for arguments that it leaves to the
/// `library`. That one takes `f64`, and does them all where there is no fused multiply-add.
macro_rules! partial_kernel {
    ($type:ty: $function:path, $library:path, $($x:ident),+) => {
        Kernel {
            cost: if vectorize(|fused| fused.0) { 150 * size_of::<$type>() } else { 10_000 },
            widens: true,
            run: |out, [$($x),+]| {
                let out = cast_slice_mut::<_, $type>(out);
                $(let $x = elements::<$type>($x, out.len());)+
                let unfinished = vectorize(#[inline(always)] |fused| {
                    let mut unfinished = false;
                    $(let $x = &$x[..out.len()];)+
                    for i in 0..out.len() {
                        out[i] = if fused.0 { $function($($x[i]),+) } else { <$type>::NAN };
                        unfinished |= out[i].is_nan();
                    }
                    unfinished
                });
                for i in (0..out.len()).take_while(|_| unfinished) {
                    if out[i].is_nan() {
                        out[i] = <$type>::of($library($($x[i].to_f64()),+));
                    }
                }
            },
        }
    };
    ($dtype:ident, $($rest:tt)+) => {
        with_float!($dtype, T => partial_kernel!(T: $($rest)+))
    };
}

/// As [`partial_kernel`], with a quicker way for small whole exponents.
macro_rules! power_kernel {
    ($type:ty, $function:path) => {{
        fn general() -> Kernel<2> {
            partial_kernel!($type: $function, f64::powf, a, b)
        }
        Kernel { run: |out, operands| whole_powers::powers::<$type>(out, operands, general().run), ..general() }
    }};
}

/// The float next to `$x` in the direction of `$toward`.
macro_rules! step_toward {
    ($type:ident, $x:ident, $toward:ident) => {{
        let grows = ($x < $toward) == ($x > 0.0);
        let next = $type::from_bits(if grows {
            $x.to_bits().wrapping_add(1)
        } else {
            $x.to_bits().wrapping_sub(1)
        });
        let next = if $x == 0.0 { $type::from_bits(1).copysign($toward) } else { next };
        let next = if $x == $toward { $toward } else { next };
        if $x.is_nan() | $toward.is_nan() { $x + $toward } else { next }
    }};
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

use {each, kernel, partial_kernel, power_kernel, scalar_kernel, step_toward};
