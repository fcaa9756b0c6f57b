//! Which back end and which pool serve a device.

use std::sync::OnceLock;

use tenure_ir::{DType, Device, Result, ensure};
use tenure_memory::{Allocator, Array, Pool};

use crate::Backend;
use crate::errors::not_real;

static BACKENDS: [OnceLock<&dyn Backend>; Device::KINDS] =
    [const { OnceLock::new() }; Device::KINDS];

/// Has `backend` serve every device of the kind of `device`. Doing so again changes nothing.
pub fn register(device: Device, backend: &'static dyn Backend) {
    BACKENDS[device.kind()].get_or_init(|| backend);
}

/// The back end that has been registered for `device`.
#[inline(always)]
pub fn backend(device: Device) -> &'static dyn Backend {
    *BACKENDS[device.kind()].get().expect("a back end is registered before it is used")
}

/// Has every back end drop what it keeps for later calls.
pub fn trim() {
    BACKENDS.iter().filter_map(OnceLock::get).for_each(|backend| backend.trim());
}

/// The pool for `device` in the family of `relative`. The first request opens the device.
pub fn pool_on(relative: &'static Pool, device: Device) -> Result<&'static Pool> {
    backend(device).pool(relative, device)
}

/// Waits for the elements of `x`, on any device, and writes them from `start` on to `out` as `dtype`.
pub fn read(x: &Array, dtype: DType, start: usize, out: &mut [u8]) -> Result<()> {
    read_with(Allocator::Scratch(x.storage().pool()), x, dtype, start, out)
}

/// As [`read`], with scratch from `allocator`. Complex elements can be read only as such.
pub fn read_with(
    allocator: Allocator,
    x: &Array,
    dtype: DType,
    start: usize,
    out: &mut [u8],
) -> Result<()> {
    match (x.dtype().is_complex(), dtype.is_complex()) {
        (false, false) => backend(x.device()).read(allocator, x, dtype, start, out),
        (true, true) => read_with(allocator, &x.pairs(), dtype.to_real(), 2 * start, out),
        _ => Err(not_real(x.dtype(), dtype)),
    }
}

/// `allocator` if it is on `device`, and otherwise that device's pool: a workspace holds only the
/// arrays of its own.
#[inline]
pub fn allocator_on(allocator: Allocator, device: Device) -> Result<Allocator> {
    if allocator.device() == device {
        return Ok(allocator);
    }
    pool_on(allocator.pool(), device).map(Allocator::Pool)
}

/// The one device of some operands, unless there are none.
pub fn common_device(devices: impl IntoIterator<Item = Device>) -> Result<Option<Device>> {
    devices.into_iter().try_fold(None, |first, device| {
        let first = first.unwrap_or(device);
        ensure!(
            first == device,
            Device,
            "the operands are on different devices, {first} and {device}. Move one with to(device)."
        );
        Ok(Some(first))
    })
}
