//! The driver's functions, from the library that the driver itself installs.
//!
//! `cudarc` would try `libcuda.so` first, and that may be a toolkit's stub, in which every call fails.
#![expect(non_snake_case, clippy::too_many_arguments, reason = "they are as in NVIDIA's header")]

use std::ffi::{c_char, c_int, c_uchar, c_uint, c_void};
use std::path::Path;
use std::sync::OnceLock;

use cudarc::driver::sys::{
    CUcontext, CUdevice, CUdevice_attribute, CUdeviceptr, CUevent, CUfunction, CUmodule, CUresult,
    CUstream,
};
use tenure_ir::{Result, error};

use super::libraries::{self, Found};

static FUNCTIONS: OnceLock<Functions> = OnceLock::new();

/// Finds the library.
pub(super) fn load() -> Result<Found> {
    let name = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
    libraries::load(Path::new(name)).ok_or_else(|| {
        error!(
            Device,
            "no NVIDIA driver was found. Install one for CUDA 12 or 13, and give a container its GPUs."
        )
    })
}

macro_rules! driver {
    ($($name:ident($($argument:ident: $type:ty),*);)+) => {
        struct Functions {
            $($name: unsafe extern "C" fn($($type),*) -> CUresult,)+
        }

        /// Looks up all the functions. This must succeed before any of them is called.
        pub(super) fn bind(library: &Found) -> Result<()> {
            // SAFETY: the types are those of NVIDIA's header.
            let functions = unsafe { Functions { $($name: library.function(stringify!($name))?,)+ } };
            FUNCTIONS.get_or_init(|| functions);
            Ok(())
        }

        $(pub(super) unsafe fn $name($($argument: $type),*) -> CUresult {
            // SAFETY: the caller keeps to NVIDIA's rules for it.
            unsafe { (FUNCTIONS.get().expect("the driver has been loaded").$name)($($argument),*) }
        })+
    };
}

driver! {
    cuCtxPopCurrent_v2(a: *mut CUcontext);
    cuCtxPushCurrent_v2(a: CUcontext);
    cuDeviceGet(a: *mut CUdevice, b: c_int);
    cuDeviceGetAttribute(a: *mut c_int, b: CUdevice_attribute, c: CUdevice);
    cuDeviceGetCount(a: *mut c_int);
    cuDeviceGetName(a: *mut c_char, b: c_int, c: CUdevice);
    cuDevicePrimaryCtxRelease_v2(a: CUdevice);
    cuDevicePrimaryCtxRetain(a: *mut CUcontext, b: CUdevice);
    cuDeviceTotalMem_v2(a: *mut usize, b: CUdevice);
    cuDriverGetVersion(a: *mut c_int);
    cuEventCreate(a: *mut CUevent, b: c_uint);
    cuEventDestroy_v2(a: CUevent);
    cuEventRecord(a: CUevent, b: CUstream);
    cuEventSynchronize(a: CUevent);
    cuGetErrorName(a: CUresult, b: *mut *const c_char);
    cuGetErrorString(a: CUresult, b: *mut *const c_char);
    cuInit(a: c_uint);
    cuLaunchKernel(a: CUfunction, b: c_uint, c: c_uint, d: c_uint, e: c_uint, f: c_uint, g: c_uint, h: c_uint, i: CUstream, j: *mut *mut c_void, k: *mut *mut c_void);
    cuMemAlloc_v2(a: *mut CUdeviceptr, b: usize);
    cuMemFreeHost(a: *mut c_void);
    cuMemFree_v2(a: CUdeviceptr);
    cuMemHostAlloc(a: *mut *mut c_void, b: usize, c: c_uint);
    cuMemcpyDtoDAsync_v2(a: CUdeviceptr, b: CUdeviceptr, c: usize, d: CUstream);
    cuMemcpyDtoHAsync_v2(a: *mut c_void, b: CUdeviceptr, c: usize, d: CUstream);
    cuMemcpyHtoDAsync_v2(a: CUdeviceptr, b: *const c_void, c: usize, d: CUstream);
    cuMemsetD8Async(a: CUdeviceptr, b: c_uchar, c: usize, d: CUstream);
    cuModuleGetFunction(a: *mut CUfunction, b: CUmodule, c: *const c_char);
    cuModuleLoadData(a: *mut CUmodule, b: *const c_void);
    cuModuleUnload(a: CUmodule);
    cuStreamCreate(a: *mut CUstream, b: c_uint);
    cuStreamDestroy_v2(a: CUstream);
    cuStreamSynchronize(a: CUstream);
}
