//! The primitives of neural networks. Each computes, and answers, in the widened form of `dtype`.

use tenure_cpu as cpu;
use tenure_ir::{DType, Layout, Pooling, Result, Window};
use tenure_memory::Array;

use super::Context;

impl Context<'_> {
    /// Softmax over the last axis.
    pub(crate) fn softmax(self, dtype: DType, x: &Array) -> Result<Array> {
        cpu::softmax(self.allocator, &self.widened(x, dtype)?)
    }

    /// The logarithm of [`Self::softmax`].
    pub(crate) fn log_softmax(self, dtype: DType, x: &Array) -> Result<Array> {
        cpu::log_softmax(self.allocator, &self.widened(x, dtype)?)
    }

    /// The cross-entropy of each row of `logits` with its label, or zero if that is `ignored`.
    pub(crate) fn label_losses(
        self,
        dtype: DType,
        logits: &Array,
        labels: &Array,
        ignored: i64,
    ) -> Result<Array> {
        let labels = self.dense(labels, DType::Int64)?;
        cpu::label_losses(self.allocator, &self.log_softmax(dtype, logits)?, &labels, ignored)
    }

    /// See [`cpu::normalize`].
    pub(crate) fn normalize(
        self,
        dtype: DType,
        x: &Array,
        affine: [Option<&Array>; 2],
        center: bool,
        eps: f64,
    ) -> Result<Array> {
        let [weight, bias] = affine.map(|x| x.map(|x| self.widened(x, dtype)).transpose());
        let (x, weight, bias) = (self.widened(x, dtype)?, weight?, bias?);
        cpu::normalize(self.allocator, &x, [weight.as_ref(), bias.as_ref()], center, eps)
    }

    /// See [`cpu::attention`], whose operands these must already be.
    pub(crate) fn attention(
        self,
        operands: [&Array; 3],
        mask: Option<&Array>,
        causal: bool,
        scale: f64,
        shape: &[usize],
    ) -> Result<Array> {
        cpu::attention(self.allocator, operands, mask, causal, scale, Layout::contiguous(shape)?)
    }

    /// See [`cpu::convolve`].
    pub(crate) fn convolve(
        self,
        dtype: DType,
        [x, weight]: [&Array; 2],
        bias: Option<&Array>,
        windows: [Window; 2],
        groups: usize,
        shape: &[usize],
    ) -> Result<Array> {
        let layout = Layout::contiguous(shape)?;
        let (x, weight) = (self.widened(x, dtype)?, self.widened(weight, dtype)?);
        let bias = bias.map(|bias| self.widened(bias, dtype)).transpose()?;
        cpu::convolve(self.allocator, [&x, &weight], bias.as_ref(), windows, groups, layout)
    }

    /// Pools the last two axes into an array of `shape`.
    pub(crate) fn pool(
        self,
        pooling: Pooling,
        dtype: DType,
        x: &Array,
        windows: [Window; 2],
        shape: &[usize],
    ) -> Result<Array> {
        let layout = Layout::contiguous(shape)?;
        cpu::pool(self.allocator, pooling, &self.widened(x, dtype)?, windows, layout)
    }

    fn widened(self, x: &Array, dtype: DType) -> Result<Array> {
        self.dense(x, dtype.widened())
    }
}
