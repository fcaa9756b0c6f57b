//! Matrix products by cuBLAS, where it is installed.

use std::ffi::{c_int, c_longlong, c_void};
use std::ptr;
use std::sync::Once;

use cudarc::driver::sys::{CUdeviceptr, CUstream};
use lazy_static::lazy_static;
use tenure_ir::{DType, Result, error};

use super::driver::{self, MAJORS};
use super::libraries::{self, Found, functions};
use super::stack::with_large_stack;

type Handle = *mut c_void;
type Scalar = *const c_void;

const ALLOC_FAILED: c_int = 3;
const ARCH_MISMATCH: c_int = 8;
const NOT_SUPPORTED: c_int = 15;

/// Values of `cudaDataType`, `cublasComputeType_t` and `cublasGemmAlgo_t`.
const R_32F: c_int = 0;
const R_16F: c_int = 2;
const R_16BF: c_int = 14;
const COMPUTE_32F: c_int = 68;
const ANY_ALGORITHM: c_int = -1;

/// A batch may become a grid's last axis, which holds no more.
const MOST_BATCHES: c_int = 65_535;

functions!(Cublas {
    create: "cublasCreate_v2"(*mut Handle);
    destroy: "cublasDestroy_v2"(Handle);
    set_stream: "cublasSetStream_v2"(Handle, CUstream);
    single: "cublasSgemmStridedBatched"(
        Handle, c_int, c_int, c_int, c_int, c_int, Scalar, CUdeviceptr, c_int, c_longlong,
        CUdeviceptr, c_int, c_longlong, Scalar, CUdeviceptr, c_int, c_longlong, c_int);
    double: "cublasDgemmStridedBatched"(
        Handle, c_int, c_int, c_int, c_int, c_int, Scalar, CUdeviceptr, c_int, c_longlong,
        CUdeviceptr, c_int, c_longlong, Scalar, CUdeviceptr, c_int, c_longlong, c_int);
    mixed: "cublasGemmStridedBatchedEx"(
        Handle, c_int, c_int, c_int, c_int, c_int, Scalar, CUdeviceptr, c_int, c_int, c_longlong,
        CUdeviceptr, c_int, c_int, c_longlong, Scalar, CUdeviceptr, c_int, c_int, c_longlong, c_int,
        c_int, c_int);
});

lazy_static! {
    static ref LIBRARY: Option<(Cublas, String)> = with_large_stack(load).unwrap_or_else(|why| {
        log::warn!("cuBLAS will not be used: {why}");
        None
    });
}

fn load() -> Result<Option<(Cublas, String)>> {
    let driver = driver::get()?.version;
    let search = |major: i32| {
        let names = |name| [format!("lib{name}.so.{major}"), format!("{name}64_{major}.dll")];
        libraries::search(names("cublas"), Some(names("cublasLt")))
    };
    let found = MAJORS.into_iter().filter(|&major| major <= driver.0).flat_map(search).next();
    found.map(|found| Ok((Cublas::bind(&found)?, found.path.display().to_string()))).transpose()
}

/// Whether products use it. The answer stands for the life of the process, so declarations of scratch
/// may depend on it.
pub(crate) fn has_blas() -> bool {
    static WARNING: Once = Once::new();
    if LIBRARY.is_none() {
        WARNING.call_once(|| {
            log::warn!("cuBLAS was not found, so matrix products use a slower kernel.")
        });
    }
    LIBRARY.is_some()
}

/// Where the library was found.
pub(super) fn find() -> Option<&'static str> {
    LIBRARY.as_ref().map(|(_, path)| path.as_str())
}

/// A handle on one device's stream. It must be made, used and dropped in that device's context.
pub(super) struct Blas(&'static Cublas, Handle);

impl Drop for Blas {
    fn drop(&mut self) {
        // SAFETY: the handle is alive, and is not used again.
        unsafe { (self.0.destroy)(self.1) };
    }
}

/// `batches` products of `m` by `k` and `k` by `n`, into contiguous row-major results at `out`.
pub(crate) struct Gemm {
    /// That of both operands. The results have its widened form.
    pub(crate) dtype: DType,
    /// `[batches, m, n, k]`.
    pub(crate) sizes: [c_int; 4],
    pub(crate) operands: [GemmOperand; 2],
    pub(crate) out: usize,
}

/// Matrices whose rows are contiguous, or else whose columns are.
#[derive(Clone, Copy)]
pub(crate) struct GemmOperand {
    pub(crate) address: usize,
    pub(crate) in_columns: bool,
    /// The elements from one of those rows or columns to the next: no fewer than there are in one.
    pub(crate) pitch: c_int,
    /// The elements from one matrix to the next.
    pub(crate) step: c_longlong,
}

impl Blas {
    /// A handle, or none if cuBLAS cannot start, as when its parts are of different releases.
    pub(super) fn open(stream: CUstream) -> Result<Option<Self>> {
        let (library, path) = LIBRARY.as_ref().expect("the caller has asked");
        let mut handle = ptr::null_mut();
        // SAFETY: the pointer is to a local of the right type.
        let status = unsafe { (library.create)(&mut handle) };
        if status != 0 && status != ALLOC_FAILED {
            log::warn!(
                "{path} could not start, with status {status}, so matrix products use a slower kernel. \
                 The card may be full, or cuBLAS and cuBLASLt may not suit each other or the driver."
            );
            return Ok(None);
        }
        check("cublasCreate", status)?;
        let blas = Self(library, handle);
        // SAFETY: the handle and the stream are of one context.
        check("cublasSetStream", unsafe { (library.set_stream)(handle, stream) })?;
        Ok(Some(blas))
    }

    /// Queues the products, or says that the card cannot do them in this dtype.
    ///
    /// They are in full precision, since a handle uses TF32 only if it is told to. Products of 16-bit
    /// floats are exact in `float32`, in which the tensor cores sum them.
    pub(super) fn gemm(&self, gemm: &Gemm) -> Result<bool> {
        let &Self(library, handle) = self;
        let (function, [one, zero]): (_, [Scalar; 2]) = match gemm.dtype {
            DType::Float64 => (library.double, [&1f64, &0.0].map(|x| ptr::from_ref(x).cast())),
            _ => (library.single, [&1f32, &0.0].map(|x| ptr::from_ref(x).cast())),
        };
        let Gemm { dtype, sizes: [batches, m, n, k], operands: [a, b], out } = *gemm;
        let out_step = c_longlong::from(m) * c_longlong::from(n);
        for first in (0..batches).step_by(MOST_BATCHES as usize) {
            let at = |address: usize, step: c_longlong, dtype: DType| {
                (address + first as usize * step as usize * dtype.size()) as CUdeviceptr
            };
            let [at_a, at_b] = [a, b].map(|x| at(x.address, x.step, dtype));
            let (out, count) =
                (at(out, out_step, dtype.widened()), MOST_BATCHES.min(batches - first));
            let (turn_a, turn_b) = (a.in_columns.into(), b.in_columns.into());
            let narrow = if dtype == DType::Float16 { R_16F } else { R_16BF };
            // cuBLAS is column-major, and so sees the transpose of each row-major matrix. Asking it
            // for Bᵀ Aᵀ gives Cᵀ, which is C as it should lie.
            // SAFETY: the scalars are constants of the right type, and all else is the device's memory.
            #[rustfmt::skip]
            let status = unsafe {
                if dtype == dtype.widened() {
                    function(
                        handle, turn_b, turn_a, n, m, k, one, at_b, b.pitch, b.step, at_a, a.pitch, a.step,
                        zero, out, n, out_step, count,
                    )
                } else {
                    (library.mixed)(
                        handle, turn_b, turn_a, n, m, k, one, at_b, narrow, b.pitch, b.step,
                        at_a, narrow, a.pitch, a.step, zero, out, R_32F, n, out_step, count,
                        COMPUTE_32F, ANY_ALGORITHM,
                    )
                }
            };
            if matches!(status, ARCH_MISMATCH | NOT_SUPPORTED) {
                return Ok(false);
            }
            check("cublasGemmStridedBatched", status)?;
        }
        Ok(true)
    }
}

fn check(call: &str, status: c_int) -> Result<()> {
    match status {
        0 => Ok(()),
        ALLOC_FAILED => Err(error!(OutOfMemory, "{call} found too little memory")),
        _ => Err(error!(Device, "{call} failed with status {status}")),
    }
}
