//! Drawing random arrays.

use tenure_ir::{
    DType, Device, Distribution, Extremum, Layout, Number, ReduceOp, Result, Stream, Tuple, ensure,
    error, shape,
};
use tenure_memory::Array;

use super::creation::float_dtype;
use super::logic::less;
use super::maths::log;
use super::views::narrow;
use crate::operation::operations;
use crate::{ArrayOrLong, Context, Generator, Operand, Sizes};
use tenure_ir::Rule;

static PROBABILITY: Rule = Rule {
    allowed: 0.0..=1.0,
    error: |p| error!(Argument, "a probability must be from 0 to 1, not {p}"),
};

static WEIGHT: Rule = Rule {
    allowed: 0.0..=f64::MAX,
    error: |weight| error!(Argument, "a weight must be finite and not negative, not {weight}"),
};

static DRAWABLE: Rule = Rule {
    allowed: f64::MIN..=f64::MAX,
    error: |_| {
        error!(Argument, "too few of the weights are above zero, or their sum is not finite")
    },
};

operations!(
    /// Draws numbers evenly from `low` up to `high`, as a float dtype that is `float32` by default.
    ///
    /// With the default bounds the result is never 1. With others, rounding can give `high`.
    #[java(method)]
    pub fn uniform(
        cx: Context,
        generator: &Generator,
        device: Option<Device>,
        dtype: Option<DType>,
        shape: Sizes,
        #[default(0.0)] low: f64,
        #[default(1.0)] high: f64,
    ) -> Result<Array> {
        let cx = cx.placed(device)?;
        ensure!(
            (high - low).is_finite() && low <= high,
            Argument,
            "cannot draw from {low} up to {high}"
        );
        let (dtype, shape) = (float_dtype(dtype)?, shape::from_sizes(shape.0)?);
        generator
            .draw(|stream| cx.random(stream, Distribution::Uniform { low, high }, dtype, &shape))
    }

    /// Draws from a normal distribution, as a float dtype that is `float32` by default.
    #[java(method)]
    pub fn normal(
        cx: Context,
        generator: &Generator,
        device: Option<Device>,
        dtype: Option<DType>,
        shape: Sizes,
        #[default(0.0)] mean: f64,
        #[default(1.0)] std: f64,
    ) -> Result<Array> {
        let cx = cx.placed(device)?;
        ensure!(std >= 0.0, Argument, "the standard deviation must be zero or more, not {std}");
        let (dtype, shape) = (float_dtype(dtype)?, shape::from_sizes(shape.0)?);
        generator
            .draw(|stream| cx.random(stream, Distribution::Normal { mean, std }, dtype, &shape))
    }

    /// Draws integers evenly from `low` up to, but not including, `high`, as `int64` by default.
    #[java(method)]
    pub fn integers(
        cx: Context,
        generator: &Generator,
        device: Option<Device>,
        dtype: Option<DType>,
        shape: Sizes,
        low: i64,
        high: i64,
    ) -> Result<Array> {
        let cx = cx.placed(device)?;
        let (dtype, shape) = (dtype.unwrap_or(DType::Int64), shape::from_sizes(shape.0)?);
        ensure!(dtype.is_integer(), DType, "the dtype must be an integer, not {dtype}");
        ensure!(low < high, Argument, "there is no integer from {low} up to {high}");
        [low, high - 1].into_iter().try_for_each(|end| Number::Int(end).check_fits(dtype))?;
        generator.draw(|stream| cx.integers(stream, low, high.abs_diff(low), dtype, &shape))
    }

    /// Draws booleans that are true with the given `probability`, which broadcasts to `shape`.
    #[java(method)]
    pub fn bernoulli(
        cx: Context,
        generator: &Generator,
        device: Option<Device>,
        shape: Sizes,
        probability: Operand,
    ) -> Result<Array> {
        let cx = cx.placed(device)?;
        let (shape, chance) = (
            shape::from_sizes(shape.0)?,
            cx.fill(DType::Float64, probability.shape(), probability)?,
        );
        cx.check(&chance, &PROBABILITY)?;
        let chance = chance.view(chance.layout().broadcast_to(&shape)?);
        generator.draw(|stream| {
            let points = cx.random(
                stream,
                Distribution::Uniform { low: 0.0, high: 1.0 },
                DType::Float64,
                &shape,
            )?;
            less(cx, (&points).into(), (&chance).into())
        })
    }

    /// Gives the `int64` numbers from 0 up to `count` in a random order.
    #[java(method)]
    pub fn permutation(
        cx: Context,
        generator: &Generator,
        device: Option<Device>,
        count: i64,
    ) -> Result<Array> {
        let cx = cx.placed(device)?;
        let len = shape::from_sizes(&[count])?[0];
        generator.draw(|stream| cx.permutation(stream, len))
    }

    /// Gives the parts of `x` along `axis` in a random order.
    #[java(method)]
    #[takes(complex)]
    pub fn shuffled(
        cx: Context,
        generator: &Generator,
        x: &Array,
        #[default(0)] axis: i32,
    ) -> Result<Array> {
        let axis = shape::axis(axis.into(), x.rank())?;
        generator.draw(|stream| match x.size() {
            0 => Ok(x.clone()),
            _ => cx.take(x, axis, &cx.permutation(stream, x.shape()[axis])?, x.shape()),
        })
    }

    /// Draws parts of `from` along its first axis, which `shape` replaces. A number stands for the
    /// `int64` numbers from 0 up to it. Without `replace`, no part is drawn twice.
    ///
    /// All parts are equally likely, unless there is a vector of `weights`. Those need not sum to 1.
    #[java(method)]
    #[takes(complex)]
    pub fn choice(
        cx: Context,
        generator: &Generator,
        from: ArrayOrLong,
        shape: Sizes,
        #[default(true)] replace: bool,
        weights: Option<&Array>,
    ) -> Result<Array> {
        let len = match from {
            Operand::Number(Number::Int(len @ 0..)) => len as usize,
            Operand::Array(parts) if parts.rank() > 0 => parts.shape()[0],
            _ => {
                return Err(error!(
                    Argument,
                    "it draws from an array that has an axis, or from a count"
                ));
            }
        };
        let shape = shape::from_sizes(shape.0)?;
        let count = Layout::contiguous(&shape)?.size();
        ensure!(
            count <= len || (replace && len > 0),
            Argument,
            "cannot draw {count} from {len}{}",
            if replace { "" } else { " without replacing them" }
        );
        generator.draw(|stream| {
            let positions = match weights {
                _ if count == 0 => cx.fill(DType::Int64, &[0], 0.into())?,
                Some(weights) => weighted(cx, stream, weights, [len, count], replace)?,
                None if replace => cx.integers(stream, 0, len as u64, DType::Int64, &[count])?,
                None => narrow(&cx.permutation(stream, len)?, 0, 0, count),
            };
            let positions = cx.reshape(&positions, &shape)?;
            let Operand::Array(parts) = from else { return Ok(positions) };
            cx.take(parts, 0, &positions, &[&shape, &parts.shape()[1..]].concat())
        })
    }

    /// Draws an `int64` position along the last axis of `logits`, with the probabilities that their
    /// softmax gives. That axis is dropped, or with a `count` is replaced by so many draws.
    #[java(method)]
    pub fn categorical(
        cx: Context,
        generator: &Generator,
        logits: &Array,
        count: Option<i64>,
    ) -> Result<Array> {
        let Some((1.., rows)) = logits.shape().split_last() else {
            return Err(error!(
                Shape,
                "logits of shape {} have no class to draw",
                Tuple(logits.shape())
            ));
        };
        let draws = shape::from_sizes(count.as_slice())?;
        let totals = cx.scan(
            ReduceOp::Sum,
            DType::Float64,
            &cx.softmax(DType::Float64, logits)?,
            rows.len(),
        )?;
        generator.draw(|stream| {
            cx.categorical(stream, totals, draws.iter().product(), &[rows, &draws].concat())
        })
    }
);

/// A vector of `count` positions below `len`, each as likely as its weight.
fn weighted(
    cx: Context,
    stream: Stream,
    weights: &Array,
    [len, count]: [usize; 2],
    replace: bool,
) -> Result<Array> {
    ensure!(
        weights.shape() == [len],
        Shape,
        "the weights must have shape ({len},), not {}",
        Tuple(weights.shape())
    );
    let weights = cx.stop_gradient(&cx.cast(weights, DType::Float64)?)?;
    cx.check(&weights, &WEIGHT)?;
    if replace {
        let totals = cx.scan(ReduceOp::Sum, DType::Float64, &weights, 0)?;
        let total = narrow(&totals, 0, len - 1, 1);
        cx.check(&log(cx, &total)?, &DRAWABLE)?;
        return cx.categorical(stream, cx.div(&totals, &total)?, count, &[count]);
    }
    // Each part waits for a random time, at a rate that is its weight. The earliest are drawn.
    let points =
        cx.random(stream, Distribution::Uniform { low: 0.0, high: 1.0 }, DType::Float64, &[len])?;
    let waits = cx.maximum(&cx.mul(&log(cx, &cx.sub(1, &points)?)?, -1)?, f64::MIN_POSITIVE)?;
    let earliest =
        cx.top_k(Extremum::Max, &cx.sub(&log(cx, &weights)?, &log(cx, &waits)?)?, count)?;
    cx.check(&earliest[0], &DRAWABLE)?;
    Ok(earliest[1].clone())
}
