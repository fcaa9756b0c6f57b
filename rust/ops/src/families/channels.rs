//! Normalising the channels of a batch, under PyTorch's names.

use tenure_ir::{DType, Dims, Result, Tuple, ensure, error};
use tenure_memory::Array;

use super::maths::sqrt;
use super::network::float_dtype_of;
use super::reduction::{Reduction, mean};
use super::variance::wide_variance;
use crate::operation::operations;
use crate::{Axes, Context, Operand};

operations!(
    /// Gives `(x - mean) / sqrt(variance + eps) * weight + bias`, for `x` shaped `(batch, channels,
    /// ...)`. The other four have an element for each channel.
    ///
    /// With no `running_mean` and `running_var`, it uses the batch's own mean and biased variance, as
    /// PyTorch does in training. It changes no array, so training must update those two itself.
    #[java(method)]
    pub fn batch_norm(
        cx: Context,
        x: &Array,
        running_mean: Option<&Array>,
        running_var: Option<&Array>,
        weight: Option<&Array>,
        bias: Option<&Array>,
        #[default(1e-5)] eps: f64,
    ) -> Result<Array> {
        let (dtype, channels) = (float_dtype_of(x, [weight, bias]), Channels::of(x, eps)?);
        let wide = dtype.widened();
        let given = |name, vector| channels.vector(cx, name, vector, wide);
        let (centre, variance) =
            match (given("running mean", running_mean)?, given("running variance", running_var)?) {
                (Some(centre), Some(variance)) => (centre, variance),
                (None, None) if x.size() == 0 => return cx.cast(x, dtype),
                (None, None) => {
                    let (x, others) = (
                        cx.cast(x, wide)?,
                        Vec::from_iter((0..x.rank() as i64).filter(|&axis| axis != 1)),
                    );
                    let variance = wide_variance(
                        cx,
                        &x,
                        &Reduction::new(&x, Some(Axes(&others)), true)?,
                        0.0,
                    )?;
                    (mean(cx, &x, Some(Axes(&others)), true)?, variance)
                }
                _ => {
                    return Err(error!(
                        Argument,
                        "give both the running mean and the running variance, or neither"
                    ));
                }
            };
        // The batch's own variance may be too large for `wide`, where its root is not.
        let spread = cx.cast(&sqrt(cx, &cx.add(&variance, eps)?)?, wide)?;
        let scale = given("weight", weight)?
            .map_or_else(|| cx.div(1, &spread), |weight| cx.div(&weight, &spread))?;
        let bias = given("bias", bias)?;
        if running_mean.is_none() {
            return affine(cx, x, [Some(centre), Some(scale), bias], dtype);
        }
        let shift = cx.sub(
            bias.as_ref().map_or(Operand::from(0), Operand::from),
            &cx.mul(&centre, &scale)?,
        )?;
        affine(cx, x, [None, Some(scale), Some(shift)], dtype)
    }

    /// Divides the channels of `x`, shaped `(batch, channels, ...)`, evenly into `groups`. It gives
    /// each group of each sample a mean of 0 and a variance of 1, as `layerNorm` does. `weight` and
    /// `bias` have an element for each channel.
    #[java(method)]
    pub fn group_norm(
        cx: Context,
        x: &Array,
        groups: i32,
        weight: Option<&Array>,
        bias: Option<&Array>,
        #[default(1e-5)] eps: f64,
    ) -> Result<Array> {
        let count = Channels::of(x, eps)?.0[0];
        ensure!(
            groups > 0 && count.is_multiple_of(groups as usize),
            Shape,
            "{count} channels do not divide into {groups} groups"
        );
        by_groups(cx, x, groups as usize, [weight, bias], eps)
    }

    /// As `groupNorm`, with each channel as a group of its own.
    #[java(method)]
    pub fn instance_norm(
        cx: Context,
        x: &Array,
        weight: Option<&Array>,
        bias: Option<&Array>,
        #[default(1e-5)] eps: f64,
    ) -> Result<Array> {
        by_groups(cx, x, Channels::of(x, eps)?.0[0], [weight, bias], eps)
    }
);

/// The shape in which a vector broadcasts along the channels.
struct Channels(Dims);

impl Channels {
    fn of(x: &Array, eps: f64) -> Result<Self> {
        ensure!(eps >= 0.0, Argument, "eps must be zero or more, not {eps}");
        ensure!(
            x.rank() >= 2,
            Shape,
            "it takes (batch, channels, ...), not shape {}",
            Tuple(x.shape())
        );
        Ok(Self((1..x.rank()).map(|axis| if axis == 1 { x.shape()[1] } else { 1 }).collect()))
    }

    fn vector(
        &self,
        cx: Context,
        name: &str,
        x: Option<&Array>,
        dtype: DType,
    ) -> Result<Option<Array>> {
        let (Some(x), count) = (x, self.0[0]) else { return Ok(None) };
        ensure!(
            x.shape() == [count],
            Shape,
            "the {name} has shape {}: {count} channels on axis 1 need ({count},)",
            Tuple(x.shape())
        );
        cx.reshape(&cx.cast(x, dtype)?, &self.0).map(Some)
    }
}

fn by_groups(
    cx: Context,
    x: &Array,
    groups: usize,
    [weight, bias]: [Option<&Array>; 2],
    eps: f64,
) -> Result<Array> {
    let (dtype, channels) = (float_dtype_of(x, [weight, bias]), Channels::of(x, eps)?);
    let [weight, bias] = [("weight", weight), ("bias", bias)]
        .map(|(name, x)| channels.vector(cx, name, x, dtype.widened()));
    let parameters = [None, weight?, bias?];
    if x.size() == 0 {
        return cx.cast(x, dtype);
    }
    let count = x.shape()[0] * groups;
    let rows =
        cx.normalize(dtype, &cx.reshape(x, &[count, x.size() / count])?, [None; 2], true, eps)?;
    affine(cx, &cx.reshape(&rows, x.shape())?, parameters, dtype)
}

/// `(x - centre) * scale + shift`, with those that are there.
fn affine(
    cx: Context,
    x: &Array,
    [centre, scale, shift]: [Option<Array>; 3],
    dtype: DType,
) -> Result<Array> {
    cx.fused(x, |cx| {
        let x = cx.cast(x, dtype.widened())?;
        let x = centre.iter().try_fold(x, |x, centre| cx.sub(&x, centre))?;
        let x = scale.iter().try_fold(x, |x, scale| cx.mul(&x, scale))?;
        cx.cast(&shift.iter().try_fold(x, |x, shift| cx.add(&x, shift))?, dtype)
    })
}
