//! The primitives of neural networks. Each computes, and answers, in the widened form of `dtype`.

use tenure_backend::Inputs;
use tenure_ir::{BinaryOp, DType, Device, Number, Pooling, Primitive, ReduceOp, Result, Window};
use tenure_memory::Array;

use super::Context;

impl Context<'_> {
    /// Softmax over the last axis.
    pub fn softmax(self, dtype: DType, x: &Array) -> Result<Array> {
        self.on_widened(Primitive::Softmax, dtype, [Some(x)], x.shape())
    }

    /// The logarithm of [`Self::softmax`].
    pub(crate) fn log_softmax(self, dtype: DType, x: &Array) -> Result<Array> {
        self.on_widened(Primitive::LogSoftmax, dtype, [Some(x)], x.shape())
    }

    /// The cross-entropy of each row of a [`Self::log_softmax`] with its label, or zero if that is `ignored`.
    pub(crate) fn label_losses(self, rows: &Array, labels: &Array, ignored: i64) -> Result<Array> {
        let inputs = [rows.clone(), self.dense(labels, DType::Int64)?];
        self.apply(Primitive::LabelLosses { ignored }, &inputs, rows.dtype(), labels.shape())
    }

    /// See `normalize` in `tenure-cpu`.
    pub fn normalize(
        self,
        dtype: DType,
        x: &Array,
        [weight, bias]: [Option<&Array>; 2],
        center: bool,
        eps: f64,
    ) -> Result<Array> {
        let primitive =
            Primitive::Normalize { affine: [weight.is_some(), bias.is_some()], center, eps };
        self.on_widened(primitive, dtype, [Some(x), weight, bias], x.shape())
    }

    /// See `attention` in `tenure-cpu`, whose operands these must already be.
    pub(crate) fn attention(
        self,
        operands: [&Array; 3],
        mask: Option<&Array>,
        causal: bool,
        scale: f64,
        shape: &[usize],
    ) -> Result<Array> {
        let inputs: Inputs = operands.into_iter().chain(mask).cloned().collect();
        self.apply(Primitive::Attention { causal, scale }, &inputs, operands[0].dtype(), shape)
    }

    /// See `convolve` in `tenure-cpu`.
    pub(crate) fn convolve(
        self,
        dtype: DType,
        [x, weight]: [&Array; 2],
        bias: Option<&Array>,
        windows: [Window; 2],
        groups: usize,
        shape: &[usize],
    ) -> Result<Array> {
        self.on_widened(
            Primitive::Convolve { windows, groups },
            dtype,
            [Some(x), Some(weight), bias],
            shape,
        )
    }

    /// Pools the last two axes into an array of `shape`.
    pub fn pool(
        self,
        pooling: Pooling,
        dtype: DType,
        x: &Array,
        windows: [Window; 2],
        shape: &[usize],
    ) -> Result<Array> {
        self.on_widened(Primitive::Pool { pooling, windows }, dtype, [Some(x)], shape)
    }

    /// See `unpool` in `tenure-cpu`.
    pub fn unpool(self, dtype: DType, [x, g]: [&Array; 2], windows: [Window; 2]) -> Result<Array> {
        self.on_widened(Primitive::Unpool { windows }, dtype, [Some(x), Some(g)], x.shape())
    }

    /// Replaces the last two axes of `x` by one for the taps of a window and one for the windows.
    pub fn unfold(self, x: &Array, windows: [Window; 2], outside: f64) -> Result<Array> {
        let [down, across] = windows;
        let sizes = [down.taps.saturating_mul(across.taps), down.output * across.output];
        let shape = [&x.shape()[..x.rank() - 2], &sizes].concat();
        self.on_widened(Primitive::Unfold { windows, outside }, x.dtype(), [Some(x)], &shape)
    }

    /// The adjoint of [`Self::unfold`].
    pub fn fold(self, x: &Array, windows: [Window; 2]) -> Result<Array> {
        let shape = [&x.shape()[..x.rank() - 2], &windows.map(|window| window.input)].concat();
        self.on_widened(Primitive::Fold { windows }, x.dtype(), [Some(x)], &shape)
    }

    /// See `resample` in `tenure-cpu`. Its plain steps serve other devices, and gradients.
    pub(crate) fn resample(self, x: &Array, positions: &Array, weights: &Array) -> Result<Array> {
        let (&[batch, outer, len, inner], &[_, count, taps]) = (x.shape(), positions.shape())
        else {
            unreachable!("the ranks are fixed")
        };
        let (dtype, shape) = (x.dtype(), [batch, outer, count, inner]);
        let (x, weights) = (self.dense(x, dtype)?, self.dense(weights, dtype)?);
        if self.device() == Device::Cpu && !self.is_watched() {
            let inputs = [x, self.dense(positions, DType::Int64)?, weights];
            return self.apply(Primitive::Resample, &inputs, dtype, &shape);
        }
        let firsts = self.ramp(DType::Int64, batch, Number::Int(0), Number::Int(len as i64))?;
        let firsts = self.reshape(&firsts, &[batch, 1, 1])?;
        let places =
            self.binary(BinaryOp::Add, DType::Int64, positions.into(), (&firsts).into())?;
        let lines =
            self.reshape(&x.view(x.layout().permute(&[1, 0, 2, 3])), &[outer, batch * len, inner])?;
        let picked = self.take(&lines, 1, &places, &[outer, batch, count, taps, inner])?;
        let weights = self.reshape(&weights, &[batch, count, taps, 1])?;
        let terms = self.binary(BinaryOp::Chain, dtype, (&picked).into(), (&weights).into())?;
        let sums =
            self.reduce(ReduceOp::Sum, dtype, &terms, &[3], &[outer, batch, count, inner])?;
        Ok(sums.view(sums.layout().permute(&[1, 0, 2, 3])))
    }

    /// Applies a primitive to those of `inputs` that are there, each made contiguous and widened.
    fn on_widened<const N: usize>(
        self,
        primitive: Primitive,
        dtype: DType,
        inputs: [Option<&Array>; N],
        shape: &[usize],
    ) -> Result<Array> {
        let inputs = inputs.into_iter().flatten().map(|x| self.dense(x, dtype.widened()));
        self.apply(primitive, &inputs.collect::<Result<Inputs>>()?, dtype.widened(), shape)
    }
}
