//! The primitives on complex arrays, as primitives on their pairs of reals.

use std::f64::consts::{LOG2_E, LOG10_E};
use std::slice;

use tenure_backend::{Inputs, Operand, errors};
use tenure_ir::BinaryOp::{Add, Chain, Divide, Hypot, Maximum, Minimum, Multiply, Power, Subtract};
use tenure_ir::{
    BinaryOp, CompareOp, ComplexOp, DType, Device, Dims, Error, Fourier, Layout, MapOp, Primitive,
    ReduceOp, Result, UnaryOp, error,
};
use tenure_memory::Array;

use super::Context;

/// The running totals of a long sum.
const LANES: usize = 256;

impl Context<'_> {
    /// The complex array whose parts are the last axis of `pairs`, which a primitive has made.
    pub fn complex_of(self, pairs: Array) -> Result<Array> {
        let pairs = match pairs.layout().unpaired() {
            Some(_) => pairs,
            None => self.fill(pairs.dtype(), pairs.shape(), (&pairs).into())?,
        };
        Ok(pairs.into_complex().expect("they lie as pairs"))
    }

    /// As [`Self::complex_of`], for any `float32` or `float64` array. A plan copies it, since one
    /// run's may start at an even element and another's at an odd one.
    pub fn view_as_complex(self, pairs: &Array) -> Result<Array> {
        self.complex_of(match self.is_planning() {
            true => {
                self.apply(Primitive::Copy, slice::from_ref(pairs), pairs.dtype(), pairs.shape())?
            }
            false => pairs.clone(),
        })
    }

    /// The real and the imaginary parts of a complex array, as views.
    pub(crate) fn parts(self, z: &Array) -> [Array; 2] {
        let (pairs, axes) = (z.pairs(), Dims::from_iter(0..z.rank()));
        [0, 1].map(|n| pairs.view(pairs.layout().narrow(z.rank(), n, 1).permute(&axes)))
    }

    /// The array of the complex `dtype` whose real `parts` broadcast to `shape`.
    pub(crate) fn joined(
        self,
        dtype: DType,
        parts: [Operand; 2],
        shape: &[usize],
    ) -> Result<Array> {
        let column = |part: Operand| {
            let part = self.array_of(dtype.to_real(), part)?;
            self.reshape(&part.view(part.layout().broadcast_to(shape)?), &with_last(shape, 1))
        };
        let columns = [column(parts[0])?, column(parts[1])?];
        self.complex_of(self.concat(
            dtype.to_real(),
            &columns,
            shape.len(),
            &with_last(shape, 2),
        )?)
    }

    /// The complex conjugate, which for a real array is itself.
    pub fn conjugate(self, z: &Array) -> Result<Array> {
        if !z.dtype().is_complex() {
            return Ok(z.clone());
        }
        if self.device() == Device::Cpu {
            return self.kernel(ComplexOp::Conjugate, z.dtype(), &[z.into()], z.shape());
        }
        let [re, im] = self.parts(z);
        let negated = self.unary(UnaryOp::Negative, im.dtype(), &im)?;
        self.joined(z.dtype(), [(&re).into(), (&negated).into()], z.shape())
    }

    /// See `fourier` in `tenure-cpu`. `x` and the result are reals or pairs.
    pub fn fourier(
        self,
        (kind, axes, scale): (Fourier, &[usize], f64),
        x: &Array,
        shape: &[usize],
    ) -> Result<Array> {
        if x.size() == 0 {
            return self.fill(x.dtype(), shape, 0.into());
        }
        let primitive = Primitive::Fourier { kind, axes: axes.into(), scale };
        self.apply_on_host(primitive, &[self.dense(x, x.dtype())?], x.dtype(), shape)
    }

    /// An elementwise primitive whose dtype or some of whose operands are complex.
    #[inline(never)]
    pub(super) fn map_complex(
        self,
        op: MapOp,
        dtype: DType,
        x: &[Operand],
        shape: &[usize],
    ) -> Result<Array> {
        // What is read as a truth value is first compared with zero.
        let is_test = |n: usize| x[n].is_complex() && op.reads(n, dtype).0 == DType::Bool;
        if let Some(n) = (0..x.len()).find(|&n| is_test(n)) {
            let truth = self.compare(CompareOp::NotEqual, x[n].dtype(), x[n], 0.into())?;
            let operands = [&x[..n], &[(&truth).into()], &x[n + 1..]].concat();
            return self.map(op, dtype, &operands, Layout::contiguous(shape)?);
        }
        if let (false, Some(z)) = (dtype.is_complex(), x.iter().find(|x| x.is_complex())) {
            return Err(errors::not_real(z.dtype(), dtype));
        }
        let on_pairs = |op, operands: &[Operand]| {
            let layout = Layout::contiguous(&with_last(shape, 2))?;
            self.complex_of(self.map(op, dtype.to_real(), operands, layout)?)
        };
        let pairs = |n: usize| self.paired(dtype, x[n]);
        match op {
            MapOp::Copy if x[0].is_complex() => on_pairs(op, &[(&pairs(0)?).into()]),
            MapOp::Copy => self.joined(dtype, [x[0], 0.into()], shape),
            MapOp::Unary(UnaryOp::Negative | UnaryOp::Round) => {
                on_pairs(op, &[(&pairs(0)?).into()])
            }
            MapOp::Unary(op) => self.elementary(op, dtype, x[0], shape),
            MapOp::Binary(Add | Subtract) => {
                on_pairs(op, &[(&pairs(0)?).into(), (&pairs(1)?).into()])
            }
            // A real factor scales each part, so that an infinite part makes no NaN of the other.
            MapOp::Binary(Multiply | Chain | Divide) if !x[1].is_complex() => match x[1] {
                Operand::Array(real) => {
                    let column = self.reshape(real, &with_last(real.shape(), 1))?;
                    on_pairs(op, &[(&pairs(0)?).into(), (&column).into()])
                }
                number => on_pairs(op, &[(&pairs(0)?).into(), number]),
            },
            MapOp::Binary(Multiply | Chain) if !x[0].is_complex() => {
                self.map_complex(op, dtype, &[x[1], x[0]], shape)
            }
            MapOp::Binary(op @ (Multiply | Chain | Divide | Power)) => {
                let op = if op == Chain { Multiply } else { op };
                match op == Power || self.device() == Device::Cpu {
                    true => self.kernel(ComplexOp::Binary(op), dtype, x, shape),
                    false => self.product_by_parts(op, dtype, [x[0], x[1]], shape),
                }
            }
            MapOp::Compare(op @ (CompareOp::Equal | CompareOp::NotEqual)) => {
                let ([a, b], [c, d]) = (self.split(dtype, x[0])?, self.split(dtype, x[1])?);
                let test =
                    |a: &Array, b: &Array| self.compare(op, dtype.to_real(), a.into(), b.into());
                let both = if op == CompareOp::Equal { Minimum } else { Maximum };
                self.binary(both, DType::Bool, (&test(&a, &c)?).into(), (&test(&b, &d)?).into())
            }
            MapOp::Select => {
                let test = self.array_of(DType::Bool, x[0])?;
                let test = self.reshape(&test, &with_last(test.shape(), 1))?;
                on_pairs(op, &[(&test).into(), (&pairs(1)?).into(), (&pairs(2)?).into()])
            }
            _ => Err(undefined(&op.name(), dtype)),
        }
    }

    fn elementary(self, op: UnaryOp, dtype: DType, z: Operand, shape: &[usize]) -> Result<Array> {
        use UnaryOp::*;
        let magnitude = || {
            let [re, im] = self.split(dtype, z)?;
            self.binary(Hypot, dtype.to_real(), (&re).into(), (&im).into())
        };
        match op {
            Abs => magnitude(),
            Sign => {
                let size = magnitude()?;
                let divisor = self.select(size.dtype(), &size, (&size).into(), 1.into())?;
                let unit = self.binary(Divide, dtype, z, (&divisor).into())?;
                self.select(dtype, &size, (&unit).into(), 0.into())
            }
            Log2 | Log10 => {
                let natural = self.elementary(Log, dtype, z, shape)?;
                let factor = if op == Log2 { LOG2_E } else { LOG10_E };
                self.binary(Multiply, dtype, (&natural).into(), factor.into())
            }
            Exp | Expm1 | Log | Log1p | Sqrt | Sin | Cos | Tan | Asin | Acos | Atan | Sinh
            | Cosh | Tanh | Asinh | Acosh | Atanh => {
                self.kernel(ComplexOp::Unary(op), dtype, &[z], shape)
            }
            _ => Err(undefined(&MapOp::Unary(op).name(), dtype)),
        }
    }

    fn kernel(self, op: ComplexOp, dtype: DType, x: &[Operand], shape: &[usize]) -> Result<Array> {
        let shape = with_last(shape, 2);
        let input = |&x: &Operand| {
            let pairs = self.cast(&self.paired(dtype, x)?, dtype.to_real())?;
            Ok(pairs.view(pairs.layout().broadcast_to(&shape)?))
        };
        let inputs = x.iter().map(input).collect::<Result<Inputs>>()?;
        self.complex_of(self.apply_on_host(
            Primitive::Complex(op),
            &inputs,
            dtype.to_real(),
            &shape,
        )?)
    }

    /// A product or a quotient in the steps that the CPU's kernel takes, and so with its rounding.
    fn product_by_parts(
        self,
        op: BinaryOp,
        dtype: DType,
        x: [Operand; 2],
        shape: &[usize],
    ) -> Result<Array> {
        let real = dtype.to_real();
        let of = |op, a: &Array, b: &Array| self.binary(op, real, a.into(), b.into());
        let ([a, b], [c, d]) = (self.split(dtype, x[0])?, self.split(dtype, x[1])?);
        if op == Multiply {
            let re = of(Subtract, &of(Multiply, &a, &c)?, &of(Multiply, &b, &d)?)?;
            let im = of(Add, &of(Multiply, &a, &d)?, &of(Multiply, &b, &c)?)?;
            return self.joined(dtype, [(&re).into(), (&im).into()], shape);
        }
        let [size_c, size_d] = [&c, &d].map(|x| self.unary(UnaryOp::Abs, real, x));
        let is_flat =
            self.compare(CompareOp::LessEqual, real, (&size_d?).into(), (&size_c?).into())?;
        let pick = |a: &Array, b: &Array| self.select(real, &is_flat, a.into(), b.into());
        let [minus_a, minus_c] = [&a, &c].map(|x| self.unary(UnaryOp::Negative, real, x));
        let [a, b, c, d] =
            [pick(&a, &b)?, pick(&b, &minus_a?)?, pick(&c, &d)?, pick(&d, &minus_c?)?];
        let unless_zero = |x: &Array| self.select(real, &c, x.into(), 0.into());
        let ratio = unless_zero(&of(Divide, &d, &c)?)?;
        let size = of(Add, &unless_zero(&c)?, &of(Multiply, &d, &ratio)?)?;
        let re = of(Divide, &of(Add, &a, &of(Multiply, &b, &ratio)?)?, &size)?;
        let im = of(Divide, &of(Subtract, &b, &of(Multiply, &a, &ratio)?)?, &size)?;
        self.joined(dtype, [(&re).into(), (&im).into()], shape)
    }

    /// A reduction whose dtype or whose operand is complex.
    #[inline(never)]
    pub(super) fn reduce_complex(
        self,
        op: ReduceOp,
        dtype: DType,
        x: &Array,
        axes: &[usize],
        shape: &[usize],
    ) -> Result<Array> {
        match op {
            _ if !dtype.is_complex() => self.reduce(op, dtype, &self.cast(x, dtype)?, axes, shape),
            ReduceOp::Sum
                if x.size() >= 4 * LANES && axes.len() == x.rank() && x.dtype() == dtype =>
            {
                // Columns of two are too narrow for vectors, so many are summed side by side first.
                let (flat, rows) = (self.reshape(x, &[x.size()])?, x.size() / LANES);
                let part = |start, len| flat.view(flat.layout().narrow(0, start, len));
                let columns = self.reshape(&part(0, rows * LANES), &[rows, LANES])?;
                let rest = [
                    self.reduce(op, dtype, &columns, &[0], &[LANES])?,
                    part(rows * LANES, x.size() % LANES),
                ];
                self.reduce(op, dtype, &self.join(&rest, 0)?, &[0], shape)
            }
            ReduceOp::Sum | ReduceOp::Mean => {
                let pairs = self.paired(dtype, x.into())?;
                self.complex_of(self.reduce(
                    op,
                    dtype.to_real(),
                    &pairs,
                    axes,
                    &with_last(shape, 2),
                )?)
            }
            ReduceOp::Product if x.size() == 0 => self.fill(dtype, shape, 1.into()),
            ReduceOp::Product => {
                let mut x = self.cast(x, dtype)?;
                for &axis in axes {
                    while let len @ 2.. = x.shape()[axis] {
                        let part = |start, len| x.view(x.layout().narrow(axis, start, len));
                        let (half, mut sizes) = (len / 2, Dims::from_slice(x.shape()));
                        let products = self.binary(
                            Multiply,
                            dtype,
                            (&part(0, half)).into(),
                            (&part(half, half)).into(),
                        )?;
                        sizes[axis] = len - half;
                        x =
                            self.concat(dtype, &[products, part(2 * half, len % 2)], axis, &sizes)?;
                    }
                }
                self.reshape(&x, shape)
            }
            ReduceOp::Extreme(_) => Err(undefined("an order", dtype)),
        }
    }

    /// A primitive whose result is complex, and that is neither elementwise nor a reduction.
    #[inline(never)]
    pub(super) fn apply_complex(
        self,
        primitive: Primitive,
        x: &[Array],
        dtype: DType,
        shape: &[usize],
    ) -> Result<Array> {
        let pairs = |x: &Array| self.paired(dtype, x.into());
        let inputs = match primitive {
            Primitive::Transfer | Primitive::Concat { .. } => {
                x.iter().map(pairs).collect::<Result<_>>()?
            }
            Primitive::Scan { op: ReduceOp::Sum, .. } => vec![pairs(&x[0])?],
            Primitive::Scan { axis, .. } => {
                return self.running_product(&self.cast(&x[0], dtype)?, axis);
            }
            Primitive::Take { .. } => vec![pairs(&x[0])?, x[1].clone()],
            Primitive::Gather => vec![pairs(&x[0])?, self.doubled(&x[1])?],
            _ => return Err(undefined(&primitive.name(), dtype)),
        };
        self.complex_of(self.apply(primitive, &inputs, dtype.to_real(), &with_last(shape, 2))?)
    }

    /// By doubling the reach of each product, in a few passes.
    fn running_product(self, x: &Array, axis: usize) -> Result<Array> {
        let (len, mut products) = (x.shape()[axis], self.cast(x, DType::Complex128)?);
        for reach in (0..usize::BITS).map(|n| 1 << n).take_while(|&n| n < len && x.size() > 0) {
            let part = |start, len| products.view(products.layout().narrow(axis, start, len));
            let (early, late) = (part(0, len - reach), part(reach, len - reach));
            let longer =
                self.binary(Multiply, products.dtype(), (&early).into(), (&late).into())?;
            products = self.concat(products.dtype(), &[part(0, reach), longer], axis, x.shape())?;
        }
        self.cast(&products, x.dtype())
    }

    /// The same write to the pairs of an array of the complex `dtype`, and its inputs.
    pub(super) fn write_of_pairs(
        self,
        write: Primitive,
        dtype: DType,
        inputs: &[Array],
    ) -> Result<(Primitive, Vec<Array>)> {
        let pairs = self.paired(dtype, (&inputs[inputs.len() - 1]).into())?;
        Ok(match write {
            Primitive::Update { part } => (Primitive::Update { part: part.pairs() }, vec![pairs]),
            Primitive::Scatter { slab, add } => (
                Primitive::Scatter { slab: slab.pairs(), add },
                vec![self.doubled(&inputs[0])?, pairs],
            ),
            _ => unreachable!("it is a write"),
        })
    }

    /// Offsets among complex elements, as offsets among their parts.
    fn doubled(self, offsets: &Array) -> Result<Array> {
        let doubled = self.binary(Add, DType::Int64, offsets.into(), offsets.into())?;
        self.dense(&doubled, DType::Int64)
    }

    /// The pairs of `x`. If it is real, they are those of the complex `dtype`.
    fn paired(self, dtype: DType, x: Operand) -> Result<Array> {
        match x {
            Operand::Array(z) if z.dtype().is_complex() => Ok(z.pairs()),
            real => Ok(self.joined(dtype, [real, 0.into()], real.shape())?.into_pairs()),
        }
    }

    /// The parts of `x`, which for a real one broadcast together.
    fn split(self, dtype: DType, x: Operand) -> Result<[Array; 2]> {
        match x {
            Operand::Array(z) if z.dtype().is_complex() => Ok(self.parts(z)),
            real => Ok([
                self.array_of(dtype.to_real(), real)?,
                self.array_of(dtype.to_real(), 0.into())?,
            ]),
        }
    }

    /// An array as it is, and a number as an array of `dtype`.
    pub(crate) fn array_of(self, dtype: DType, x: Operand) -> Result<Array> {
        match x {
            // One of rank 0 may stand for a scalar, whose own dtype must not count.
            Operand::Array(array) if array.rank() > 0 => Ok(array.clone()),
            number => self.fill(dtype, &[], number),
        }
    }
}

fn with_last(shape: &[usize], size: usize) -> Dims {
    shape.iter().copied().chain([size]).collect()
}

fn undefined(what: &str, dtype: DType) -> Error {
    error!(DType, "{what} is not defined for {dtype}")
}
