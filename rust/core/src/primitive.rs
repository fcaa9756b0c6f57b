//! The primitives that are not elementwise, as values that a plan can hold, and their kernels.

use smallvec::{SmallVec, smallvec};
use tenure_cpu::{self as cpu, Epilogue, Question, Stream};
use tenure_ir::{
    DType, Dims, Distribution, Error, Extremum, Layout, Number, Pooling, ReduceOp, Result, Window,
};
use tenure_memory::{Allocator, Array};

use crate::Operand;

/// The dtype and the row-major layout of a result.
pub(crate) type Spec = (DType, Layout);

pub(crate) type Inputs = SmallVec<[Array; 4]>;
pub(crate) type Outputs = SmallVec<[Array; 1]>;

/// A kernel with its settings. The function of the same name in [`tenure_cpu`] says what it takes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Primitive {
    /// A cast, or a copy to row-major order.
    Copy,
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
    pub(crate) allows: fn(f64) -> bool,
    pub(crate) refusal: fn(f64) -> Error,
}

impl Rule {
    pub(crate) fn apply(&self, value: f64) -> Result<()> {
        if (self.allows)(value) { Ok(()) } else { Err((self.refusal)(value)) }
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

    /// Runs it. One that changes its first input does so in place if that is its only reference.
    pub(crate) fn run(
        &self,
        allocator: Allocator,
        mut inputs: Inputs,
        results: &[Spec],
        stream: Stream,
    ) -> Result<Outputs> {
        use Primitive::*;
        let Some((dtype, layout)) = results.first().cloned() else { return self.check(&inputs) };
        let x = &inputs;
        let result = match *self {
            Copy => cpu::copy(allocator, dtype, (&x[0]).into(), layout),
            Ramp { start, step } => cpu::ramp(allocator, dtype, layout.size(), start, step),
            Random(from) => cpu::random(allocator, stream, from, dtype, layout),
            Integers { low, count } => cpu::integers(allocator, stream, low, count, dtype, layout),
            Permutation => cpu::permutation(allocator, stream, layout.size()),
            Categorical { count } => cpu::categorical(allocator, stream, &x[0], count, layout),
            Reduce { op, ref axes } => cpu::reduce(allocator, op, dtype, &x[0], axes, layout),
            ArgReduce { end, ref axes } => cpu::arg_reduce(allocator, end, &x[0], axes, layout),
            Scan { op, axis } => cpu::scan(allocator, op, dtype, &x[0], axis),
            Matmul => cpu::matmul(allocator, &x[0], &x[1], Epilogue::default(), layout),
            Concat { axis } => cpu::concat(allocator, dtype, x, axis, layout),
            Take { axis } => cpu::take(allocator, &x[0], axis, &x[1], layout),
            Offsets { axis, along } => cpu::offsets(allocator, &x[0], axis, along),
            Gather => cpu::gather(allocator, &x[0], x[0].layout(), &x[1], layout),
            Update { ref part } => overwrite(allocator, inputs.remove(0), |storage| {
                cpu::write(allocator, storage, dtype, part, (&inputs[0]).into())
            }),
            Scatter { ref slab, add } => overwrite(allocator, inputs.remove(0), |storage| {
                cpu::scatter(storage, slab, &inputs[0], &inputs[1], add);
                Ok(())
            }),
            Softmax => cpu::softmax(allocator, &x[0]),
            LogSoftmax => cpu::log_softmax(allocator, &x[0]),
            LabelLosses { ignored } => cpu::label_losses(allocator, &x[0], &x[1], ignored),
            Normalize { affine, center, eps } => {
                cpu::normalize(allocator, &x[0], optional(affine, &x[1..]), center, eps)
            }
            Attention { causal, scale } => {
                cpu::attention(allocator, [&x[0], &x[1], &x[2]], x.get(3), causal, scale, layout)
            }
            Convolve { windows, groups } => {
                cpu::convolve(allocator, [&x[0], &x[1]], x.get(2), windows, groups, layout)
            }
            Pool { pooling, windows } => cpu::pool(allocator, pooling, &x[0], windows, layout),
            Unfold { windows, outside } => cpu::unfold(allocator, &x[0], windows, outside, layout),
            Fold { windows } => cpu::fold(allocator, &x[0], windows, layout),
            Sort { descending } => cpu::sort(allocator, &x[0], descending),
            Argsort { descending } => cpu::argsort(allocator, &x[0], descending),
            SearchSorted { count_ties } => cpu::search_sorted(allocator, &x[0], &x[1], count_ties),
            RunNumbers => cpu::run_numbers(allocator, &x[0], &x[1], layout),
            Bincount => cpu::bincount(allocator, &x[0], x.get(1), layout.size()),
            TopK(end) => {
                return Ok(cpu::top_k(allocator, end, &x[0], layout)?.into_iter().collect());
            }
            Factorize(question) => {
                return Ok(cpu::factorize(allocator, question, &x[0], x.get(1))?.into());
            }
            Check(_) => unreachable!("it has no result"),
        };
        Ok(smallvec![result?])
    }

    fn check(&self, inputs: &[Array]) -> Result<Outputs> {
        let Self::Check(rule) = self else { unreachable!("the others have results") };
        let values =
            bytemuck::cast_slice::<_, f64>(inputs[0].contiguous_bytes().expect("it is dense"));
        values.iter().try_for_each(|&value| rule.apply(value)).map(|()| Outputs::new())
    }
}

/// Hands out `given`, in order, to the places that are `present`.
pub(crate) fn optional<const N: usize>(present: [bool; N], given: &[Array]) -> [Option<&Array>; N] {
    let mut given = given.iter();
    present.map(|present| present.then(|| given.next()).flatten())
}

/// `x`, or a row-major copy of it, in storage that can be written and holds nothing else.
pub(crate) fn exclusive(allocator: Allocator, mut x: Array) -> Result<Array> {
    if x.is_whole() && x.storage_mut().is_some() {
        return Ok(x);
    }
    cpu::copy(allocator, x.dtype(), Operand::Array(&x), x.layout().dense()?)
}

fn overwrite(
    allocator: Allocator,
    x: Array,
    write: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<Array> {
    let mut x = exclusive(allocator, x)?;
    write(x.storage_mut().expect("it is exclusive"))?;
    Ok(x)
}
