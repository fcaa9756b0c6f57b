//! Loading the driver, listing its cards, and turning its codes into errors.

use std::ffi::{CStr, c_char};
use std::{fmt, ptr};

use cudarc::driver::sys::{CUdevice, CUdevice_attribute, CUresult};
use lazy_static::lazy_static;
use tenure_ir::{Error, ErrorKind, Result, ensure, error};

use super::api;
use super::stack::with_large_stack;

/// The CUDA releases whose libraries can be used, newest first.
pub(super) const MAJORS: [i32; 2] = [13, 12];

pub(super) const OLDEST_CAPABILITY: Version = Version(7, 5);

/// A major and a minor number.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Version(pub(super) i32, pub(super) i32);

pub(super) struct Driver {
    /// The newest CUDA release that it serves.
    pub(super) version: Version,
    pub(super) cards: Vec<Card>,
}

pub(super) struct Card {
    pub(super) handle: CUdevice,
    pub(super) name: String,
    pub(super) capability: Version,
    pub(super) processors: usize,
    pub(super) memory: usize,
}

/// The driver, or why there is none. The answer stands for the life of the process.
pub(super) fn get() -> Result<&'static Driver> {
    lazy_static! {
        static ref DRIVER: Result<Driver> = with_large_stack(load);
    }
    DRIVER.as_ref().map_err(Error::clone)
}

fn load() -> Result<Driver> {
    api::bind(&api::load()?)?;
    let (mut number, mut count) = (0, 0);
    // SAFETY: here and below, each pointer is to a local of the right type.
    check("cuDriverGetVersion", unsafe { api::cuDriverGetVersion(&mut number) })?;
    let version = Version(number / 1000, number % 1000 / 10);
    ensure!(
        version.0 >= MAJORS[1],
        Device,
        "the NVIDIA driver serves CUDA {version}. Install one for CUDA 12 or 13."
    );
    // SAFETY: it has no preconditions.
    check("cuInit", unsafe { api::cuInit(0) }).map_err(|cause| {
        error!(Device, "the NVIDIA driver for CUDA {version} is installed, but {cause}. See what nvidia-smi says.")
    })?;
    // SAFETY: as above.
    check("cuDeviceGetCount", unsafe { api::cuDeviceGetCount(&mut count) })?;
    Ok(Driver { version, cards: (0..count).map(Card::query).collect::<Result<_>>()? })
}

impl Card {
    fn query(index: i32) -> Result<Self> {
        use CUdevice_attribute::*;
        let (mut handle, mut memory, mut name) = (0, 0, [0u8; 256]);
        // SAFETY: each pointer is to a local of the right type, and the name has the room stated.
        unsafe {
            check("cuDeviceGet", api::cuDeviceGet(&mut handle, index))?;
            check("cuDeviceTotalMem", api::cuDeviceTotalMem_v2(&mut memory, handle))?;
            check("cuDeviceGetName", api::cuDeviceGetName(name.as_mut_ptr().cast(), 255, handle))?;
        }
        let attribute = |which| {
            let mut value = 0;
            // SAFETY: as above.
            let code = unsafe { api::cuDeviceGetAttribute(&mut value, which, handle) };
            check("cuDeviceGetAttribute", code).map(|()| value)
        };
        Ok(Self {
            handle,
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            capability: Version(
                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            ),
            processors: attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize,
            memory,
        })
    }

    /// The 90 of `sm_90`.
    pub(super) fn architecture(&self) -> i32 {
        10 * self.capability.0 + self.capability.1
    }
}

/// Fails unless the driver's function `call` has succeeded.
pub(super) fn check(call: &str, code: CUresult) -> Result<()> {
    if code == CUresult::CUDA_SUCCESS {
        return Ok(());
    }
    let text = |describe: unsafe fn(CUresult, *mut *const c_char) -> CUresult| {
        let mut text = ptr::null();
        // SAFETY: the driver leaves null, or a string that lasts for good.
        unsafe {
            describe(code, &mut text);
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy())
        }
    };
    let name = text(api::cuGetErrorName).unwrap_or_else(|| (code as u32).to_string().into());
    let meaning = text(api::cuGetErrorString).unwrap_or("unknown".into());
    let short = code == CUresult::CUDA_ERROR_OUT_OF_MEMORY;
    let kind = if short { ErrorKind::OutOfMemory } else { ErrorKind::Device };
    Err(Error::new(kind, format!("{call} failed with {name} ({meaning})")))
}

/// As [`check`], for a wait, at which a failure of any earlier work comes to light.
pub(super) fn waited(code: CUresult) -> Result<()> {
    check("work that was queued earlier", code).map_err(|cause| {
        error!(
            Device,
            "{cause}. Its arrays are lost, and it cannot be used until the process restarts."
        )
    })
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, capability, memory, .. } = self;
        write!(f, "{name}, compute capability {capability}, {} MiB", memory >> 20)
    }
}
