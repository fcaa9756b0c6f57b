//! What a node takes and gives.
//!
//! A tensor is a placeholder, or else it is *known*: a real array in main memory. A node whose inputs are
//! all known and small runs at once. That is how arithmetic on sizes leaves nothing in a plan.

use std::sync::Arc;

use tenure_ir::{Result, error};
use tenure_memory::Array;
use tenure_ops::views::permuted;

/// The most elements in a tensor that counts as small.
pub(crate) const FEW: usize = 64;

#[derive(Clone)]
pub(crate) enum Value {
    /// With what it was dequantised from, so that a product can read that instead.
    Tensor(Array, Option<Arc<Quantized>>),
    Sequence(Arc<Vec<Array>>),
    /// An input that is left out, or an optional that is empty.
    Nothing,
}

impl From<Array> for Value {
    fn from(x: Array) -> Self {
        Self::Tensor(x, None)
    }
}

impl Value {
    pub(crate) fn arrays(&self) -> &[Array] {
        match self {
            Self::Tensor(x, _) => std::slice::from_ref(x),
            Self::Sequence(all) => all,
            Self::Nothing => &[],
        }
    }

    pub(crate) fn tensor(&self) -> Result<&Array> {
        match self {
            Self::Tensor(x, _) => Ok(x),
            _ => Err(error!(Argument, "it needs a tensor where it has none")),
        }
    }
}

/// Whole numbers that stand for `(codes - zero) * scale`.
#[derive(Clone)]
pub(crate) struct Quantized {
    pub(crate) codes: Array,
    pub(crate) scale: Array,
    pub(crate) zero: Option<Array>,
    /// Along this axis the scales differ, with each position or with each block of so many.
    pub(crate) axis: usize,
    pub(crate) block: Option<usize>,
}

impl Quantized {
    /// Its transpose, if it is a matrix.
    pub(crate) fn transposed(&self) -> Self {
        let turned = |x: &Array| if x.rank() == 2 { permuted(x, &[1, 0]) } else { x.clone() };
        let (codes, scale, zero) =
            (turned(&self.codes), turned(&self.scale), self.zero.as_ref().map(turned));
        Self { codes, scale, zero, axis: 1 - self.axis.min(1), block: self.block }
    }
}
