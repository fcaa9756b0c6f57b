//! Moving a context, or an array, to another device or other storage.

use tenure_backend::allocator_on;
use tenure_ir::{DType, Device, Primitive, Result};
use tenure_memory::{Allocator, Array};

use super::basic::{Context, Mode};

impl Context<'_> {
    /// The same on `device`.
    #[inline(always)]
    pub fn on(self, device: Device) -> Result<Self> {
        if self.device() == device { Ok(self) } else { self.moved(device) }
    }

    #[inline(never)]
    fn moved(self, device: Device) -> Result<Self> {
        match self.mode {
            Mode::Planning(_) => Ok(Self { device, ..self }),
            _ => allocator_on(self.allocator(), device).map(Self::new),
        }
    }

    /// As [`Self::on`], if the caller has chosen a device.
    pub(crate) fn placed(self, device: Option<Device>) -> Result<Self> {
        device.map_or(Ok(self), |device| self.on(device))
    }

    /// One that runs at once on the same device.
    pub(crate) fn eager(self) -> Result<Self> {
        Self::new(self.allocator()).on(self.device())
    }

    /// The value of `x`, from any device, on `device`: itself if it is there.
    #[inline]
    pub fn transfer(self, x: &Array, device: Device) -> Result<Array> {
        if x.device() == device {
            return Ok(x.clone());
        }
        copy_distinct(x, |part| {
            let hop = |cx: Self, x: Array| {
                cx.apply(Primitive::Transfer, &[x], part.dtype(), part.shape())
            };
            let mut dense = self.passing(part.device())?.dense(part, part.dtype())?;
            // Between two devices, the way leads through main memory.
            if ![device, part.device()].contains(&Device::Cpu) {
                dense = hop(self.passing(Device::Cpu)?, dense)?;
            }
            hop(self.on(device)?, dense)
        })
    }

    /// As [`Self::apply`], for a primitive that only the CPU has. Elsewhere it works on copies.
    pub(crate) fn apply_on_host(
        self,
        primitive: Primitive,
        inputs: &[Array],
        dtype: DType,
        shape: &[usize],
    ) -> Result<Array> {
        if self.device() == Device::Cpu {
            return self.apply(primitive, inputs, dtype, shape);
        }
        let host = self.passing(Device::Cpu)?;
        let inputs = inputs.iter().map(|x| host.transfer(x, Device::Cpu));
        let result = host.apply(primitive, &inputs.collect::<Result<Vec<_>>>()?, dtype, shape)?;
        self.transfer(&result, self.device())
    }

    /// One on `device` for arrays that last no longer than the operation.
    pub(super) fn passing(self, device: Device) -> Result<Self> {
        match self.mode {
            Mode::Eager(allocator) => {
                Ok(Self::new(Allocator::Scratch(allocator_on(allocator, device)?.pool())))
            }
            Mode::Planning(_) => self.on(device),
        }
    }

    /// The value of `x` in new storage on its own device.
    pub fn duplicate(self, x: &Array) -> Result<Array> {
        let cx = self.on(x.device())?;
        copy_distinct(x, |part| cx.fill(x.dtype(), part.shape(), part.into()))
    }
}

/// Copies `x` so that what it repeats by broadcasting is still stored once.
fn copy_distinct(x: &Array, copy: impl FnOnce(&Array) -> Result<Array>) -> Result<Array> {
    let copy = copy(&x.view(x.layout().distinct()))?;
    Ok(copy.view(copy.layout().broadcast_to(x.shape())?))
}
