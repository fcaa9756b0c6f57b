//! An open device: its context, its one stream, and the kernels that it has loaded.
//!
//! With one stream, all work runs in the order in which it was queued. So a pool may hand a block out
//! again as soon as its last user is queued, from whichever thread.

use std::collections::HashMap;
use std::ffi::{CString, c_void};
use std::ptr;
use std::sync::{Arc, Mutex, OnceLock};

use cudarc::driver::sys::{CUcontext, CUfunction, CUmodule, CUstream, CUstream_flags};
use tenure_backend::with_stack;
use tenure_ir::{Device, Error, ErrorKind, Result, ensure, error, locked};
use tenure_memory::Allocator;

use super::api;
use super::blas::{Blas, Gemm};
use super::compiler;
use super::driver::{self, Card, OLDEST_CAPABILITY, check as driven, waited};
use super::stack::with_large_stack;
use super::staging::Staging;
use crate::sources;

/// The threads of every block, as `kernels/grid.cuh` has it.
pub(crate) const THREADS: usize = 256;

pub(crate) struct Gpu {
    pub(super) device: Device,
    pub(super) card: &'static Card,
    context: CUcontext,
    pub(super) stream: CUstream,
    /// By the text that instantiates each. Only the threads that need one wait while it is compiled.
    kernels: Mutex<HashMap<String, Arc<Mutex<Option<Kernel>>>>>,
    staging: Mutex<Option<Staging>>,
    /// Once it has been tried, the handle, unless cuBLAS could not start.
    blas: Mutex<Option<Option<Blas>>>,
}

// SAFETY: the driver's handles may be used on any thread, and on several at once.
unsafe impl Send for Gpu {}
// SAFETY: as above.
unsafe impl Sync for Gpu {}

#[derive(Clone, Copy)]
struct Kernel(CUmodule, CUfunction);

// SAFETY: as for a `Gpu`.
unsafe impl Send for Kernel {}

static GPUS: [OnceLock<&Gpu>; 256] = [const { OnceLock::new() }; 256];

/// Fails, with what to do about it, unless the device of this index can be used.
pub(super) fn check(index: u8) -> Result<()> {
    let unavailable = |why| error!(Device, "{} is not available: {why}", Device::Cuda(index));
    find(index).map(drop).map_err(unavailable)
}

fn find(index: u8) -> Result<&'static Card> {
    let cards = &driver::get()?.cards;
    let card = cards.get(usize::from(index)).ok_or_else(|| {
        error!(
            Device,
            "the driver shows {} devices, counted from 0. Check CUDA_VISIBLE_DEVICES.",
            cards.len()
        )
    })?;
    ensure!(
        card.capability >= OLDEST_CAPABILITY,
        Device,
        "it is {card}, and Tenure needs compute capability {OLDEST_CAPABILITY} or later."
    );
    let compiler = compiler::get()?;
    ensure!(
        compiler.architectures.contains(&card.architecture()),
        Device,
        "it is {card}, which {compiler} does not know. Install a newer NVRTC."
    );
    Ok(card)
}

impl Gpu {
    pub(super) fn open(index: u8) -> Result<&'static Self> {
        static OPENING: Mutex<()> = Mutex::new(());
        let (slot, _alone) = (&GPUS[usize::from(index)], locked(&OPENING));
        if let Some(gpu) = slot.get() {
            return Ok(gpu);
        }
        check(index)?;
        let gpu = with_large_stack(|| Self::new(Device::Cuda(index), find(index)?))?;
        Ok(slot.get_or_init(|| Box::leak(gpu.into())))
    }

    /// It shares the card's primary context with any other library in the process.
    fn new(device: Device, card: &'static Card) -> Result<Self> {
        let (mut context, mut stream) = (ptr::null_mut(), ptr::null_mut());
        let unavailable = |why| error!(Device, "{device} cannot be opened: {why}");
        // SAFETY: the pointer is to a local of the right type.
        let retained = unsafe { api::cuDevicePrimaryCtxRetain(&mut context, card.handle) };
        driven("cuDevicePrimaryCtxRetain", retained).map_err(unavailable)?;
        let (kernels, staging, blas) = Default::default();
        let gpu = Self { device, card, context, stream, kernels, staging, blas };
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: as above.
        let made = gpu
            .bound(|| driven("cuStreamCreate", unsafe { api::cuStreamCreate(&mut stream, flags) }));
        if made.is_err() {
            // SAFETY: it was retained above.
            unsafe { api::cuDevicePrimaryCtxRelease_v2(card.handle) };
        }
        made.map(|()| Self { stream, ..gpu })
    }

    /// The device of an allocator's pool, which exists only once that is open.
    pub(crate) fn of(allocator: Allocator) -> &'static Self {
        let Device::Cuda(index) = allocator.device() else { panic!("this is main memory") };
        GPUS[usize::from(index)].get().expect("it has a pool")
    }

    pub(super) fn opened() -> impl Iterator<Item = &'static Self> {
        GPUS.iter().filter_map(OnceLock::get).copied()
    }

    /// How many blocks it runs side by side, at the least.
    pub(crate) fn processors(&self) -> usize {
        self.card.processors
    }

    /// Runs `calls` in its context, and leaves the thread with the one that it had.
    pub(super) fn bound<T>(&self, calls: impl FnOnce() -> Result<T>) -> Result<T> {
        struct Pop;
        impl Drop for Pop {
            fn drop(&mut self) {
                // SAFETY: it undoes the push below.
                unsafe { api::cuCtxPopCurrent_v2(&mut ptr::null_mut()) };
            }
        }
        // SAFETY: the context is retained.
        let pushed = driven("cuCtxPushCurrent", unsafe { api::cuCtxPushCurrent_v2(self.context) });
        let outcome = pushed.and_then(|()| {
            let _pop = Pop;
            // The JVM promises native code less stack than one frame of cuBLAS may take.
            with_stack(512 << 10, calls)
        });
        outcome.map_err(|error: Error| match error.kind() {
            ErrorKind::Device | ErrorKind::OutOfMemory => error.about(self.device),
            _ => error,
        })
    }

    pub(crate) fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is this context's.
        self.bound(|| waited(unsafe { api::cuStreamSynchronize(self.stream) }))
    }

    /// Queues the kernel `name` of the source `text`, with `argument` as its
    /// one parameter.
    ///
    /// The source asserts the parameter's size, and a kernel's faults stay on the device. So a wrong
    /// launch can spoil arrays, but not the host's memory.
    pub(crate) fn launch(
        &self,
        (name, text): (&str, &str),
        blocks: u32,
        argument: &[u64],
    ) -> Result<()> {
        let known = locked(&self.kernels).get(text).cloned();
        let slot =
            known.unwrap_or_else(|| locked(&self.kernels).entry(text.into()).or_default().clone());
        let Kernel(_, function) = match &mut *locked(&slot) {
            Some(kernel) => *kernel,
            empty => *empty.insert(with_large_stack(|| self.load(name, text))?),
        };
        let mut parameters = [argument.as_ptr().cast_mut().cast::<c_void>()];
        self.bound(|| {
            let (threads, parameters) = (THREADS as u32, parameters.as_mut_ptr());
            // SAFETY: the driver copies the one parameter, which has the size that the kernel takes.
            let code = unsafe {
                api::cuLaunchKernel(
                    function,
                    blocks,
                    1,
                    1,
                    threads,
                    1,
                    1,
                    0,
                    self.stream,
                    parameters,
                    ptr::null_mut(),
                )
            };
            driven("cuLaunchKernel", code)
        })
    }

    fn load(&self, name: &str, text: &str) -> Result<Kernel> {
        log::debug!("{} needs a kernel:\n{text}", self.device);
        let source = sources::expand(text)?;
        let image = compiler::get()?.cubin(&source, self.card.architecture())?;
        let name = CString::new(name).expect("it has no zero");
        let (mut module, mut function) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the image is a whole cubin, and the module is unloaded only if it has no function.
        self.bound(|| unsafe {
            driven("cuModuleLoadData", api::cuModuleLoadData(&mut module, image.as_ptr().cast()))?;
            let found = api::cuModuleGetFunction(&mut function, module, name.as_ptr());
            driven("cuModuleGetFunction", found).inspect_err(|_| _ = api::cuModuleUnload(module))
        })?;
        Ok(Kernel(module, function))
    }

    /// Queues products by cuBLAS, which must be installed. It says if that cannot do them.
    pub(crate) fn gemm(&self, gemm: &Gemm) -> Result<bool> {
        if locked(&self.blas).is_none() {
            let open =
                || Blas::open(self.stream).map(|blas| _ = locked(&self.blas).get_or_insert(blas));
            with_large_stack(|| self.bound(open))?;
        }
        self.bound(|| {
            locked(&self.blas).iter().flatten().next().map_or(Ok(false), |blas| blas.gemm(gemm))
        })
    }

    /// Queues a copy of `bytes` to `address`. They may change as soon as it returns.
    pub(crate) fn upload(&self, address: usize, bytes: &[u8]) -> Result<()> {
        self.staged(|staging| staging.upload(address, bytes))
    }

    /// Fills `out` from `address`, once all earlier work is done.
    pub(crate) fn download(&self, address: usize, out: &mut [u8]) -> Result<()> {
        self.staged(|staging| staging.download(address, out))
    }

    fn staged(&self, copy: impl FnOnce(&mut Staging) -> Result<()>) -> Result<()> {
        let mut slot = locked(&self.staging);
        let copied = self.bound(|| match &mut *slot {
            Some(staging) => copy(staging),
            None => copy(slot.insert(Staging::new(self.stream)?)),
        });
        // A copy may be queued with no mark behind it. This also names an earlier failure as such.
        copied.or_else(|error| self.synchronize().and(Err(error)))
    }

    pub(super) fn shut_down(&self) {
        // A device that has failed keeps nothing worth reporting.
        let _ = self.synchronize();
        // SAFETY: nothing is queued, and the caller uses the device no more.
        let _ = self.bound(|| unsafe {
            drop((locked(&self.blas).take(), locked(&self.staging).take()));
            for Kernel(module, _) in
                locked(&self.kernels).drain().filter_map(|(_, slot)| *locked(&slot))
            {
                api::cuModuleUnload(module);
            }
            driven("cuStreamDestroy", api::cuStreamDestroy_v2(self.stream))
        });
        // SAFETY: it was retained when the device was opened.
        unsafe { api::cuDevicePrimaryCtxRelease_v2(self.card.handle) };
    }
}
