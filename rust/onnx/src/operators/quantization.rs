//! Going between floats and the whole numbers that stand for them.

use std::sync::Arc;

use tenure_ir::{DType, Result, Tuple, ensure, error};
use tenure_memory::Array;
use tenure_ops::views::{narrow, resized, with_axis, with_copies};
use tenure_ops::{Context, Operand, arithmetic, reduction};

use crate::file::tensors::dtype;
use crate::lower::op::{Op, Term, shaped};
use crate::lower::operator::{Operator, many, one, values};
use crate::lower::value::{Quantized, Value};

pub(super) const OPERATORS: &[Operator] = &[
    QUANTIZE,
    DEQUANTIZE,
    many("DynamicQuantizeLinear", "x>???", "", |op| {
        let Quantized { codes, scale, zero, .. } = dynamic(op.cx, &op.x(0)?)?;
        Ok([codes, scale].into_iter().chain(zero).collect())
    }),
];

pub(super) const QUANTIZE: Operator =
    one("QuantizeLinear", "xx?", "axis block_size output_dtype precision saturate", |op| {
        quantize(op, &op.x(0)?, 1)
    });

pub(super) const DEQUANTIZE: Operator =
    values("DequantizeLinear", "xx?", "axis block_size output_dtype", |op| {
        let source = quantized(op, [0, 1, 2], op.int("axis", 1))?;
        let dtype = op
            .maybe_int("output_dtype")
            .filter(|&code| code != 0)
            .map_or(Ok(source.scale.dtype()), dtype)?;
        let floats = op.cx.cast(
            &dequantize(op, &source)?,
            if op.machine.widens() { dtype.widened() } else { dtype },
        )?;
        Ok(vec![Value::Tensor(floats, Some(Arc::new(source)))])
    });

/// The codes, the scale and any zero point that are these inputs. Several scales lie along `axis`.
pub(super) fn quantized(op: &Op, [codes, scale, zero]: [usize; 3], axis: i64) -> Result<Quantized> {
    settings(op, op.peek(codes)?, [scale, zero], axis)
}

fn settings(op: &Op, codes: &Array, [scale, zero]: [usize; 2], axis: i64) -> Result<Quantized> {
    let (scale, zero) = (op.peek(scale)?.clone(), op.peek(zero).ok().cloned());
    let block = usize::try_from(op.int("block_size", 0)).ok().filter(|&block| block > 0);
    let is_one = scale.size() == 1 && block.is_none() && zero.iter().all(|zero| zero.size() == 1);
    let axis = if is_one { 0 } else { tenure_ir::shape::axis(axis, codes.rank())? };
    Ok(Quantized { codes: codes.clone(), scale, zero, axis, block })
}

impl Quantized {
    /// Whether one scale and one zero point serve for all.
    pub(super) fn is_uniform(&self) -> bool {
        self.scale.size() == 1 && self.zero.iter().all(|zero| zero.size() == 1)
    }

    pub(super) fn is_bytes(&self) -> bool {
        matches!(self.codes.dtype(), DType::Int8 | DType::UInt8)
    }

    /// Its scales or its zero points, so that they broadcast to the codes.
    fn spread(&self, op: &Op, x: &Array) -> Result<Term> {
        let (cx, codes) = (op.cx, &self.codes);
        if x.size() == 1 {
            return Ok(match op.term_of(x, usize::MAX)? {
                Term::Array(x) => Term::Array(shaped(cx, &x, &[])?),
                number => number,
            });
        }
        let (x, len) = (op.bring(x)?, codes.shape()[self.axis]);
        let Some(block) = self.block else {
            return (self.axis + 1..codes.rank())
                .try_fold(x, |x, _| with_axis(&x, -1))
                .map(Term::Array);
        };
        let fits = x.rank() == codes.rank() && x.shape()[self.axis] == len.div_ceil(block);
        ensure!(
            fits,
            Shape,
            "scales {} do not suit blocks of {block} in {}",
            Tuple(x.shape()),
            Tuple(codes.shape())
        );
        let sizes = resized(&x, self.axis, x.shape()[self.axis] * block);
        Ok(Term::Array(narrow(
            &shaped(cx, &with_copies(&x, self.axis + 1, block)?, &sizes)?,
            self.axis,
            0,
            len,
        )))
    }
}

/// The floats that some codes stand for, in `float32` at least.
pub(super) fn dequantize(op: &Op, source: &Quantized) -> Result<Array> {
    let (cx, dtype) = (op.cx, source.scale.dtype().to_float().widened());
    let mut x = cx.cast(&op.bring(&source.codes)?, dtype)?;
    match source.zero.as_ref().map(|zero| source.spread(op, zero)).transpose()? {
        Some(Term::Number(zero)) if zero.to_f64() != 0.0 => x = cx.sub(&x, zero)?,
        Some(Term::Array(zero)) => x = cx.sub(&x, &cx.cast(&zero, dtype)?)?,
        _ => (),
    }
    cx.mul(&x, &source.spread(op, &source.scale)?)
}

/// The codes of `x`, for the scale that is this input and any zero point that is the next.
pub(super) fn quantize(op: &Op, x: &Array, scale: usize) -> Result<Array> {
    let fallback =
        op.maybe_int("output_dtype").filter(|&code| code != 0).map_or(Ok(DType::UInt8), dtype)?;
    quantize_as(op, x, [scale, scale + 1], fallback)
}

/// Likewise, with the dtype of the codes for when there is no zero point.
pub(super) fn quantize_as(
    op: &Op,
    x: &Array,
    inputs: [usize; 2],
    fallback: DType,
) -> Result<Array> {
    let target = settings(op, x, inputs, op.int("axis", 1))?;
    let zero = target.zero.as_ref().map(|zero| target.spread(op, zero)).transpose()?;
    let scaled =
        op.cx.div(&op.cx.cast(x, x.dtype().to_float())?, &target.spread(op, &target.scale)?)?;
    rounded(
        op.cx,
        &scaled,
        zero.as_ref().map(Operand::from),
        target.zero.map_or(fallback, |zero| zero.dtype()),
    )
}

fn rounded(cx: Context, x: &Array, zero: Option<Operand>, dtype: DType) -> Result<Array> {
    let range = dtype.integer_range().ok_or_else(|| error!(DType, "codes cannot be {dtype}"))?;
    let whole = arithmetic::round(cx, &cx.cast(x, x.dtype().widened())?, 0)?;
    let whole = zero.into_iter().try_fold(whole, |whole, zero| cx.add(&whole, zero))?;
    cx.cast(&cx.minimum(&cx.maximum(&whole, *range.start() as f64)?, *range.end() as f64)?, dtype)
}

/// `x` as `uint8`, with the scale and the zero point that cover its elements and zero.
pub(super) fn dynamic(cx: Context, x: &Array) -> Result<Quantized> {
    let end = |find: fn(Context, &Array, Option<tenure_ops::Axes>, bool) -> Result<Array>| match x
        .size()
    {
        0 => cx.fill(x.dtype(), &[], 0.into()),
        _ => find(cx, x, None, false),
    };
    let (low, high) =
        (cx.minimum(&end(reduction::min)?, 0)?, cx.maximum(&end(reduction::max)?, 0)?);
    let scale = cx.pick(&cx.equal(&low, &high)?, 1, &cx.div(&cx.sub(&high, &low)?, 255)?)?;
    let zero = rounded(cx, &cx.div(&cx.sub(0, &low)?, &scale)?, None, DType::UInt8)?;
    let codes = rounded(cx, &cx.div(x, &scale)?, Some((&zero).into()), DType::UInt8)?;
    Ok(Quantized { codes, scale, zero: Some(zero), axis: 0, block: None })
}
