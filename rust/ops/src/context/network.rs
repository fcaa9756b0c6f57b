//! The primitives of neural networks. Each computes, and answers, in the widened form of `dtype`.

use tenure_backend::Inputs;
use tenure_ir::{DType, Pooling, Primitive, Result, Window};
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

    /// The cross-entropy of each row of `logits` with its label, or zero if that is `ignored`.
    pub(crate) fn label_losses(
        self,
        dtype: DType,
        logits: &Array,
        labels: &Array,
        ignored: i64,
    ) -> Result<Array> {
        let inputs = [self.log_softmax(dtype, logits)?, self.dense(labels, DType::Int64)?];
        self.apply(Primitive::LabelLosses { ignored }, &inputs, dtype.widened(), labels.shape())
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
