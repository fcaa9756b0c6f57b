//! Driving a function of complex numbers over pairs of reals, tile by tile.

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex64 as Z;
use tenure_ir::{BinaryOp, ComplexOp, DType, Layout, UnaryOp};
use tenure_memory::Array;

use super::scalar;
use crate::access::element::with_float;
use crate::access::real::Real;
use crate::access::source::{Source, TILE, TILE_BYTES};
use crate::elementwise::functions::unary_kernel;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, Split};

/// Applies `op` to one or two operands that have the shape of `layout`, whose last axis is pairs.
pub fn map<M: Mode>(
    mode: M,
    op: ComplexOp,
    x: &[Array],
    dtype: DType,
    layout: Layout,
) -> Outcome<M> {
    let (a, b) = (Source::of(&x[0], dtype), Source::of(&x[x.len() - 1], dtype));
    let is_exp = op == ComplexOp::Unary(UnaryOp::Exp);
    let cost = match op {
        ComplexOp::Conjugate | ComplexOp::Binary(BinaryOp::Multiply) => 50,
        ComplexOp::Binary(BinaryOp::Divide) => 400,
        _ if is_exp => 400 * dtype.size(),
        _ => 20_000,
    };
    let (width, room) = (dtype.size(), if is_exp { 3 * TILE_BYTES } else { 0 });
    let cost = Cost(cost + a.cost() + b.cost() + width * Cost::BYTE);
    let split = Split { width, unit: TILE, cost, scratch: room + a.scratch() + b.scratch() };
    // One number that is broadcast gives the same tile every time.
    let is_uniform = |x: &Array| x.layout().distinct().size() == 2;
    let uniform = [is_uniform(&x[0]), is_uniform(&x[x.len() - 1])];
    mode.fill(dtype, layout, split, |first, out, scratch| {
        let (room, scratch) = scratch.split_at_mut(room);
        let (of_a, of_b) = scratch.split_at_mut(a.scratch());
        for (start, out) in (first..).step_by(TILE).zip(out.chunks_mut(TILE * width)) {
            let len = out.len() / width;
            let [a, b] = [(&a, &mut *of_a, uniform[0]), (&b, &mut *of_b, uniform[1])].map(
                |(source, scratch, is_uniform)| match is_uniform && start > first {
                    true => &scratch[..len * width],
                    false => source.read(start, len, scratch),
                },
            );
            with_float!(dtype, T => {
                let (out, a, b) = (cast_slice_mut::<_, [T; 2]>(out), cast_slice(a), cast_slice(b));
                if is_exp { exp(dtype, out, a, cast_slice_mut(room)) } else { apply(op, out, a, b) }
            });
        }
    })
}

fn apply<T: Real>(op: ComplexOp, out: &mut [[T; 2]], a: &[[T; 2]], b: &[[T; 2]]) {
    use UnaryOp::*;
    use scalar::circular;
    // Each goes through `f64`, which leaves a `complex64` result all but correctly rounded.
    let function: fn(Z, Z) -> Z = match op {
        ComplexOp::Conjugate => return each(out, a, a, |[re, im], _| [re, -im]),
        ComplexOp::Binary(BinaryOp::Multiply) => {
            return each(out, a, b, |[a, b], [c, d]| [a * c - b * d, a * d + b * c]);
        }
        ComplexOp::Binary(BinaryOp::Divide) => return each(out, a, b, divide),
        ComplexOp::Binary(BinaryOp::Power) => {
            |a, b| scalar::pow(a, b, |a, b| widen(divide::<f64>(narrow(a), narrow(b))))
        }
        ComplexOp::Unary(Sqrt) => |z, _| scalar::sqrt(z),
        ComplexOp::Unary(Expm1) => |z, _| scalar::expm1(z),
        ComplexOp::Unary(Log) => |z, _| scalar::log(z),
        ComplexOp::Unary(Log1p) => |z, _| scalar::log1p(z),
        ComplexOp::Unary(Sinh) => |z, _| scalar::sinh(z),
        ComplexOp::Unary(Cosh) => |z, _| scalar::cosh(z),
        ComplexOp::Unary(Tanh) => |z, _| scalar::tanh(z),
        ComplexOp::Unary(Asinh) => |z, _| scalar::asinh(z),
        ComplexOp::Unary(Acosh) => |z, _| scalar::acosh(z),
        ComplexOp::Unary(Atanh) => |z, _| scalar::atanh(z),
        ComplexOp::Unary(Sin) => |z, _| circular(scalar::sinh, z),
        ComplexOp::Unary(Cos) => |z, _| scalar::cos(z),
        ComplexOp::Unary(Tan) => |z, _| circular(scalar::tanh, z),
        ComplexOp::Unary(Asin) => |z, _| circular(scalar::asinh, z),
        ComplexOp::Unary(Acos) => |z, _| scalar::acos(z),
        ComplexOp::Unary(Atan) => |z, _| circular(scalar::atanh, z),
        _ => unreachable!("no complex kernel for {op:?}"),
    };
    for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        *out = narrow(function(widen(a), widen(b)));
    }
}

#[inline(always)]
fn each<T: Copy>(out: &mut [T], a: &[T], b: &[T], f: impl Fn(T, T) -> T) {
    vectorize(
        #[inline(always)]
        |_| out.iter_mut().zip(a).zip(b).for_each(|((out, &a), &b)| *out = f(a, b)),
    );
}

/// Smith's quotient, which squares nothing and so stays in range. Zero divides each part.
#[inline(always)]
fn divide<T: Real>([a, b]: [T; 2], [c, d]: [T; 2]) -> [T; 2] {
    let is_flat = c.magnitude() >= d.magnitude();
    let (a, b, c, d) = if is_flat { (a, b, c, d) } else { (b, -a, d, -c) };
    let ratio = if c == T::ZERO && is_flat { T::ZERO } else { d / c };
    let size = if c == T::ZERO { T::ZERO } else { c } + d * ratio;
    [(a + b * ratio) / size, (b - a * ratio) / size]
}

/// From the real kernels, and one by one where those leave the range.
fn exp<T: Real>(dtype: DType, out: &mut [[T; 2]], z: &[[T; 2]], room: &mut [T]) {
    let mut rooms = room.chunks_exact_mut(TILE / 2).map(|room| &mut room[..z.len()]);
    let [x, y, size, cos, sin] = std::array::from_fn(|_| rooms.next().expect("there is room"));
    vectorize(
        #[inline(always)]
        |_| x.iter_mut().zip(&mut *y).zip(z).for_each(|((x, y), &z)| [*x, *y] = z),
    );
    for (op, out, x) in
        [(UnaryOp::Exp, &mut *size, &*x), (UnaryOp::Cos, cos, y), (UnaryOp::Sin, sin, y)]
    {
        (unary_kernel(op, dtype).run)(cast_slice_mut(out), [cast_slice(x)]);
    }
    let is_unfinished = vectorize(
        #[inline(always)]
        |_| {
            let factors = size.iter().zip(&*cos).zip(&*sin);
            out.iter_mut().zip(factors).fold(false, |any, (out, ((&size, &cos), &sin))| {
                *out = [size * cos, size * sin];
                any | out[0].is_out_of_range()
            })
        },
    );
    for (out, &z) in out.iter_mut().zip(z).take_while(|_| is_unfinished) {
        if out[0].is_out_of_range() {
            *out = narrow(scalar::exp(widen(z)));
        }
    }
}

fn widen<T: Real>([re, im]: [T; 2]) -> Z {
    Z::new(re.to_f64(), im.to_f64())
}

fn narrow<T: Real>(z: Z) -> [T; 2] {
    [T::of(z.re), T::of(z.im)]
}
