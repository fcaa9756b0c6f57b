//! Listing the devices, opening one, and letting go of them all.

use tenure_ir::{Device, Result};
use tenure_memory::Pool;

use super::gpu::{self, Gpu};
use super::{blas, compiler, driver, memory};

/// The pool for a device in the family of `relative`. Asking for it opens the device.
pub(crate) fn pool(relative: &'static Pool, index: u8) -> Result<&'static Pool> {
    relative.relative(Device::Cuda(index), || Ok(memory::new_pool(Gpu::open(index)?)))
}

/// The indices of the devices that can be used. It opens none of them.
pub fn available() -> Vec<u8> {
    let cards = driver::get().map_or(&[][..], |driver| &driver.cards);
    (0..=u8::MAX).take(cards.len()).filter(|&index| gpu::check(index).is_ok()).collect()
}

/// A line for each device and one for the libraries, or else why there is none.
pub fn describe() -> String {
    let driver = match driver::get() {
        Ok(driver) => driver,
        Err(why) => return format!("No CUDA: {why}"),
    };
    let compiler = compiler::get().map_or("no NVRTC".into(), |found| found.to_string());
    let blas = blas::find().map_or("no cuBLAS".into(), |found| format!("cuBLAS at {found}"));
    let line = |(index, card)| match gpu::check(index) {
        Ok(()) => format!("\n{}: {card}", Device::Cuda(index)),
        Err(why) => format!("\n{why}"),
    };
    let lines: String = (0..=u8::MAX).zip(&driver.cards).map(line).collect();
    format!("CUDA driver {}, {compiler}, {blas}{lines}", driver.version)
}

/// Gives back what the open devices hold, once their pools are empty. They cannot be used again.
pub fn shut_down() {
    Gpu::opened().for_each(Gpu::shut_down);
}
