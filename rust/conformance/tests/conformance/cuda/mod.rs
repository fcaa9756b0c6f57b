//! What only a CUDA device can show. Each test is ignored unless it is asked for.

mod models;
mod parity;
mod placement;
mod scratch;

use tenure_ir::{Device, Result};
use tenure_memory::Array;
use tenure_ops::{Context, Value, catalogue};

use crate::plain::Plain;
use crate::{DEVICE, without_leaks};

/// Calls an operation by its name in Java.
fn call<const N: usize>(cx: Context, name: &str, arguments: [Value; N]) -> Result<Array> {
    catalogue::find(name).unwrap().run(cx, &arguments)
}

/// Checks that `compute` gives on the device what it does on the CPU, within `ulps`.
#[track_caller]
fn agree(what: &str, ulps: u64, compute: impl Fn(Context) -> Result<Array>) {
    agree_near(what, (ulps, 0.0), compute);
}

/// As [`agree`], and also allows an error of `near` times the largest element.
#[track_caller]
fn agree_near(what: &str, (ulps, near): (u64, f64), compute: impl Fn(Context) -> Result<Array>) {
    assert_ne!(*DEVICE, Device::Cpu, "set TENURE_TEST_CUDA");
    let on = |device| {
        without_leaks(|cx| {
            let result = compute(cx.on(device).unwrap()).unwrap();
            assert_eq!(result.device(), device, "{what}");
            Plain::of(&result)
        })
    };
    assert_eq!(on(*DEVICE).check_near(&on(Device::Cpu), ulps, near), Ok(()), "{what}");
}
