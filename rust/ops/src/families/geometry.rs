//! Checking the shapes and the settings of windows that slide over signals, images and volumes.

use std::array;

use tenure_ir::{Result, Tuple, Window, ensure, error};
use tenure_memory::Array;

use crate::Pair;

/// The batch axis, if there is one, the channels, and the sizes of the last `N` axes.
pub(super) fn spatial_shape<const N: usize>(x: &Array) -> Result<(&[usize], usize, [usize; N])> {
    match x.shape().split_last_chunk() {
        Some((&[ref batch @ .., channels], &sizes)) if batch.len() <= 1 => {
            Ok((batch, channels, sizes))
        }
        _ => {
            let (what, axes) = [
                ("signals", "length"),
                ("images", "height, width"),
                ("volumes", "depth, height, width"),
            ][N - 1];
            Err(error!(
                Shape,
                "{what} must be (batch, channels, {axes}) or (channels, {axes}), not {}",
                Tuple(x.shape())
            ))
        }
    }
}

/// A number for each of `N` axes, from one for all or one for each. They are `least` or more.
pub(super) fn each<const N: usize>(
    name: &str,
    Pair(given): Pair,
    least: i64,
) -> Result<[usize; N]> {
    ensure!(
        [1, N].contains(&given.len())
            && given.iter().all(|n| (least..=i32::MAX.into()).contains(n)),
        Argument,
        "the {name} must be {} of {least} or more, not {}",
        ["one number", "one or two numbers", "one or three numbers"][N - 1],
        Tuple(given)
    );
    Ok(array::from_fn(|axis| given[axis % given.len()] as usize))
}

/// The stride, the padding and the dilation of a convolution.
pub(super) fn steps<const N: usize>(
    [stride, padding, dilation]: [Pair; 3],
) -> Result<[[usize; N]; 3]> {
    Ok([each("stride", stride, 1)?, each("padding", padding, 0)?, each("dilation", dilation, 1)?])
}

pub(super) fn windows<const N: usize>(
    sizes: [usize; N],
    kernel: [usize; N],
    [stride, padding, dilation]: [[usize; N]; 3],
    round_up: bool,
) -> Result<[Window; N]> {
    let along = |i: usize| {
        let (input, taps, stride, padding) = (sizes[i], kernel[i], stride[i], padding[i]);
        let span = (taps - 1).checked_mul(dilation[i])?.checked_add(1)?;
        let overhang = if round_up { stride - 1 } else { 0 };
        let last = (input + 2 * padding + overhang).checked_sub(span)? / stride;
        // Rounding up never adds a window that starts past the image.
        let output = if round_up && last * stride >= input + padding { last } else { last + 1 };
        Some(Window { input, taps, stride, padding, dilation: dilation[i], output })
    };
    let found: [_; N] = array::from_fn(along);
    let [sizes, kernel, padding, dilation] =
        [&sizes, &kernel, &padding, &dilation].map(|x| Tuple(x));
    ensure!(
        found.iter().all(Option::is_some),
        Shape,
        "a kernel of {kernel} with dilation {dilation} does not fit an image of {sizes} with padding {padding}"
    );
    Ok(found.map(|window| window.expect("all fit")))
}

/// The windows along the height and the width. A signal is an image of one row.
pub(super) fn in_plane<const N: usize>(windows: [Window; N]) -> [Window; 2] {
    [if N == 1 { Window::UNIT } else { windows[N - 2] }, windows[N - 1]]
}
