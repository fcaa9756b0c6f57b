//! Opening devices, and fetching their arrays for whatever reads main memory.

use jni::objects::JLongArray;
use tenure_backend::{backend, pool_on};
use tenure_ir::{Device, Result, error};
use tenure_memory::{Allocator, Array, Pool};
use tenure_ops::Context;

use crate::boundary::natives;
use crate::pool::POOL;

natives!(
    fn openDevice<'l>(_: &mut Jvm, index: i32) -> Result<()> {
        let index = u8::try_from(index).map_err(|_| {
            error!(Device, "cuda:{index} is not available: an index must be from 0 to 255")
        })?;
        pool_on(&POOL, Device::Cuda(index)).map(drop)
    }

    fn availableDevices<'l>(jvm: &mut Jvm) -> Result<JLongArray<'l>> {
        jvm.new_longs(&tenure_cuda::available().into_iter().map(i64::from).collect::<Vec<_>>())
    }

    fn synchronize<'l>(_: &mut Jvm, device: i32) -> Result<()> {
        pool(device).and_then(|pool| backend(pool.device()).synchronize(Allocator::Pool(pool)))
    }
);

/// The device whose `index()` in Java is `index`.
pub(crate) fn decode(index: i64) -> Result<Device> {
    match index {
        -1 => Ok(Device::Cpu),
        _ => index
            .try_into()
            .map(Device::Cuda)
            .map_err(|_| error!(Argument, "there is no device {index}")),
    }
}

pub(crate) fn encode(device: Device) -> i64 {
    if let Device::Cuda(index) = device { index.into() } else { -1 }
}

pub(crate) fn pool(index: i32) -> Result<&'static Pool> {
    pool_on(&POOL, decode(index.into())?)
}

/// The value of `x` in main memory, for the length of a call.
pub(crate) fn fetch(x: &Array) -> Result<Array> {
    Context::new(Allocator::Scratch(&POOL)).transfer(x, Device::Cpu)
}

/// As [`fetch`], for little more than `count` elements from the row-major `first` on. It also gives the
/// number that the first of them has there.
pub(crate) fn fetch_range(x: &Array, first: usize, count: usize) -> Result<(Array, usize)> {
    if x.device() == Device::Cpu {
        return Ok((x.clone(), first));
    }
    let merged = x.layout().merged();
    let row = merged.shape()[1..].iter().product::<usize>().max(1);
    let rows = merged.narrow(0, first / row, (first + count).div_ceil(row) - first / row);
    Ok((fetch(&x.view(rows))?, first % row))
}
