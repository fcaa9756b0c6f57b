//! The layers of neural networks that have kernels of their own.

pub(crate) mod attention;
pub(crate) mod causal;
pub(crate) mod convolution;
mod filtering;
pub(crate) mod loss;
pub(crate) mod normalize;
pub(crate) mod pooling;
pub(crate) mod resample;
pub(crate) mod softmax;
pub(crate) mod unfold;
