//! The primitives that are not elementwise, as values that a plan can hold.

#![expect(missing_docs, reason = "each field is that of the function in `tenure-cpu`")]

use std::ops::RangeInclusive;

use crate::{
    ComplexOp, DType, Device, Dims, Distribution, Error, Extremum, Factorization, Layer, Layout,
    Number, Pooling, Quantization, ReduceOp, Result, Window,
};

/// The dtype and the row-major layout of a result.
pub type Spec = (DType, Layout);

/// A kernel with its settings. The function of the same name in `tenure-cpu` says what it takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Primitive {
    /// A cast, or a copy to row-major order.
    Copy,
    /// A copy of a contiguous array, from main memory to a device or back.
    Transfer,
    Ramp {
        start: Number,
        step: Number,
    },
    Random(Distribution),
    Integers {
        low: i64,
        count: u64,
    },
    Permutation,
    Categorical {
        count: usize,
    },
    Reduce {
        op: ReduceOp,
        axes: Dims,
    },
    ArgReduce {
        end: Extremum,
        axes: Dims,
    },
    Scan {
        op: ReduceOp,
        axis: usize,
    },
    Matmul,
    /// A product of floats in which zero times anything is zero.
    ChainMatmul,
    Concat {
        axis: usize,
    },
    Take {
        axis: usize,
    },
    Offsets {
        axis: usize,
        along: (usize, isize),
    },
    /// Its inputs are the slab, as a view, and the offsets.
    Gather,
    /// Its first input, with the second written to `part`.
    Update {
        part: Layout,
    },
    /// Its first input, with the third written or added to `slab` at the offsets in the second.
    Scatter {
        slab: Layout,
        add: bool,
    },
    Softmax,
    LogSoftmax,
    LabelLosses {
        ignored: i64,
    },
    /// `affine` says whether a weight and a bias follow the first input.
    Normalize {
        affine: [bool; 2],
        center: bool,
        eps: f64,
    },
    Attention {
        causal: bool,
        scale: f64,
    },
    /// Its inputs are the queries, the keys, the values, and the position of each batch's first query.
    CausalAttention {
        window: usize,
        scale: f64,
    },
    Quantize(Quantization),
    Dequantize(Quantization),
    /// Rows of inputs times the transpose of the matrix in some blocks.
    QuantizedMatmul(Quantization),
    Convolve {
        windows: [Window; 2],
        groups: usize,
    },
    Layer(Layer),
    /// Joins in this way the leaves that each row of its first input reaches in some decision trees.
    Trees(ReduceOp),
    Pool {
        pooling: Pooling,
        windows: [Window; 2],
    },
    /// The gradient of a max pooling of its first input, given that of the result.
    Unpool {
        windows: [Window; 2],
    },
    Unfold {
        windows: [Window; 2],
        outside: f64,
    },
    Fold {
        windows: [Window; 2],
    },
    Sort {
        descending: bool,
    },
    Argsort {
        descending: bool,
    },
    TopK(Extremum),
    SearchSorted {
        count_ties: bool,
    },
    RunNumbers,
    Bincount,
    /// For each of so many places, which of the values that are bound for it is the most extreme.
    Winners(Extremum),
    /// Weighted sums of a few positions along an axis.
    Resample,
    /// An elementwise function of complex numbers, each of which is a pair on the last axis.
    Complex(ComplexOp),
    /// Transforms along `axes`, which ascend, and multiplies by `scale`. A real side has no axis for
    /// pairs, and the last of `axes` is the one that is halved on the other side.
    Fourier {
        kind: Fourier,
        axes: Dims,
        scale: f64,
    },
    Factorize(Factorization),
    /// Gives nothing, and fails if an element of its contiguous `float64` input breaks the rule.
    Check(&'static Rule),
}

/// A discrete Fourier transform, with no scaling of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fourier {
    Forward,
    Inverse,
    /// From reals to the first half of their spectrum.
    FromReal,
    /// The inverse of that. The imaginary parts that a real signal cannot have are ignored.
    ToReal,
}

/// What the elements of an argument must be.
#[derive(Debug)]
pub struct Rule {
    pub allowed: RangeInclusive<f64>,
    pub error: fn(f64) -> Error,
}

impl Rule {
    pub fn apply(&self, value: f64) -> Result<()> {
        if self.allowed.contains(&value) { Ok(()) } else { Err((self.error)(value)) }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Primitive {
    /// Whether it draws from a random stream, which is the same on every device.
    pub fn is_random(&self) -> bool {
        use Primitive::*;
        matches!(self, Random(_) | Integers { .. } | Permutation | Categorical { .. })
    }

    /// Whether it is a matrix product.
    pub fn is_product(&self) -> bool {
        matches!(self, Self::Matmul | Self::ChainMatmul)
    }

    /// Whether elementwise work can run on each part of its result as soon as that is complete.
    pub fn takes_epilogue(&self) -> bool {
        self.is_product() || matches!(self, Self::Layer(_))
    }

    /// Whether its result is its first input with some elements changed.
    pub fn is_write(&self) -> bool {
        matches!(self, Self::Update { .. } | Self::Scatter { .. })
    }

    /// The device whose back end runs it, given those of its result and its first input.
    #[inline]
    pub fn runs_on(&self, result: Device, input: Option<Device>) -> Device {
        match (self, result) {
            (Self::Transfer, Device::Cpu) => input.unwrap_or(result),
            _ => result,
        }
    }

    /// A short name, for reports.
    pub fn name(&self) -> String {
        let text = match self {
            Self::Reduce { op: ReduceOp::Extreme(end), .. } => format!("{end:?}"),
            Self::Reduce { op, .. } => format!("{op:?}"),
            Self::Factorize(Factorization::Complex(kind)) => format!("{kind:?}"),
            Self::Factorize(kind) => format!("{kind:?}"),
            Self::Complex(ComplexOp::Unary(op)) => format!("{op:?}"),
            Self::Complex(ComplexOp::Binary(op)) => format!("{op:?}"),
            Self::Complex(op) => format!("{op:?}"),
            other => format!("{other:?}"),
        };
        text.chars().take_while(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
    }
}

/// A primitive whose one result, of `int64`, has a shape that depends on the elements of its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measurement {
    /// The coordinates of the true elements of a dense mask, with a row for each axis.
    Nonzero,
    /// Where each run of equal elements starts in a sorted vector, and then where the last ends.
    RunBounds,
    /// How often each number occurs in a dense `int64` vector, in `least` bins or more.
    Bincount { least: usize },
}
