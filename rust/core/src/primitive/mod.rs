//! The primitives that are not elementwise, as values that a plan can hold.

pub(crate) mod chain;
mod cpu;
mod cuda;
mod in_place;

use std::ops::RangeInclusive;

use smallvec::{SmallVec, smallvec};
use tenure_cpu::{Question, Stream};
use tenure_ir::{
    DType, Device, Dims, Distribution, Error, Extremum, Layout, Number, Pooling, ReduceOp, Result,
    Window, cancel,
};
use tenure_memory::{Allocator, Array};

pub(crate) use self::in_place::{exclusive, scatter, write};

/// The dtype and the row-major layout of a result.
pub(crate) type Spec = (DType, Layout);

pub(crate) type Inputs = SmallVec<[Array; 4]>;
pub(crate) type Outputs = SmallVec<[Array; 1]>;

/// A kernel with its settings. The function of the same name in [`tenure_cpu`] says what it takes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Primitive {
    /// A cast, or a copy to row-major order.
    Copy,
    /// A copy in row-major order, from another device.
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
    Convolve {
        windows: [Window; 2],
        groups: usize,
    },
    Pool {
        pooling: Pooling,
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
    Factorize(Question),
    /// Gives nothing, and fails if an element of its contiguous `float64` input breaks the rule.
    Check(&'static Rule),
}

/// What the elements of an argument must be.
#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) allowed: RangeInclusive<f64>,
    pub(crate) refusal: fn(f64) -> Error,
}

impl Rule {
    pub(crate) fn apply(&self, value: f64) -> Result<()> {
        if self.allowed.contains(&value) { Ok(()) } else { Err((self.refusal)(value)) }
    }

    fn check(&self, allocator: Allocator, x: &Array) -> Result<()> {
        if x.device() != Device::Cpu {
            let found = tenure_cuda::first_outside(allocator, x, &self.allowed, None)?;
            return found.map_or(Ok(()), |value| self.apply(value));
        }
        let values = bytemuck::cast_slice::<_, f64>(x.contiguous_bytes().expect("it is dense"));
        cancel::chunks(values).flatten().try_for_each(|&value| self.apply(value))
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The stream for a primitive that draws nothing.
pub(crate) const NO_STREAM: Stream = Stream { seed: 0, draw: 0 };

impl Primitive {
    pub(crate) fn is_random(&self) -> bool {
        use Primitive::*;
        matches!(self, Random(_) | Integers { .. } | Permutation | Categorical { .. })
    }

    /// Whether it is a matrix product, which can have packed weights and an epilogue.
    pub(crate) fn is_product(&self) -> bool {
        matches!(self, Self::Matmul | Self::ChainMatmul)
    }

    /// A short name, for listings.
    pub(crate) fn name(&self) -> String {
        let text = match self {
            Self::Reduce { op: ReduceOp::Extreme(end), .. } => format!("{end:?}"),
            Self::Reduce { op, .. } => format!("{op:?}"),
            Self::Factorize(question) => format!("{question:?}"),
            other => format!("{other:?}"),
        };
        text.chars().take_while(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
    }

    /// Runs it on the allocator's device. One that changes its first input does so in place if that
    /// is its only reference.
    pub(crate) fn run(
        &self,
        allocator: Allocator,
        mut inputs: Inputs,
        results: &[Spec],
        stream: Stream,
    ) -> Result<Outputs> {
        let result = match (self, allocator.device()) {
            (Self::Check(rule), _) => {
                return rule.check(allocator, &inputs[0]).map(|()| Outputs::new());
            }
            (Self::Transfer, _) => tenure_cuda::transfer(allocator, &inputs[0])?,
            (Self::Update { part }, _) => {
                let mut x = exclusive(allocator, inputs.remove(0))?;
                write(allocator, &mut x, part, (&inputs[0]).into()).map(|()| x)?
            }
            (Self::Scatter { slab, add }, _) => {
                let mut x = exclusive(allocator, inputs.remove(0))?;
                scatter(allocator, &mut x, slab, [&inputs[0], &inputs[1]], *add).map(|()| x)?
            }
            (_, Device::Cpu) => {
                return self.run_on_cpu(allocator, &inputs, results[0].clone(), stream);
            }
            _ => return self.run_on_cuda(allocator, &inputs, results[0].clone(), stream),
        };
        Ok(smallvec![result])
    }
}

/// Hands out `given`, in order, to the places that are `present`.
pub(crate) fn optional<const N: usize>(present: [bool; N], given: &[Array]) -> [Option<&Array>; N] {
    let mut given = given.iter();
    present.map(|present| present.then(|| given.next()).flatten())
}
