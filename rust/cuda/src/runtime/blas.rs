//! Matrix products by cuBLAS, where it is installed.

use std::ffi::{c_int, c_longlong, c_void};
use std::ptr;

use cudarc::driver::sys::{CUdeviceptr, CUstream};
use lazy_static::lazy_static;
use tenure_ir::{DType, Result, error};

use super::driver::{self, MAJORS};
use super::libraries::{self, Found, functions};
use super::stack::with_large_stack;

type Handle = *mut c_void;
type Scalar = *const c_void;

const NOT_INITIALIZED: c_int = 1;
const ALLOC_FAILED: c_int = 3;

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
        if cfg!(windows) {
            // Windows does not look beside a library for those that it needs.
            libraries::search([String::new(), format!("cublasLt64_{major}.dll")]).next();
        }
        libraries::search([format!("libcublas.so.{major}"), format!("cublas64_{major}.dll")])
    };
    let found = MAJORS.into_iter().filter(|&major| major <= driver.0).flat_map(search).next();
    found.map(|found| Ok((Cublas::bind(&found)?, found.path.display().to_string()))).transpose()
}

/// Whether products use it. The answer stands for the life of the process, so declarations of scratch
/// may depend on it.
pub(crate) fn has_blas() -> bool {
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
    pub(super) fn open(stream: CUstream) -> Result<Self> {
        let (library, _) = LIBRARY.as_ref().expect("the caller has asked");
        let mut handle = ptr::null_mut();
        // SAFETY: the pointer is to a local of the right type.
        let status = unsafe { (library.create)(&mut handle) };
        // The context works, so this is how it says that the card is full.
        check("cublasCreate", if status == NOT_INITIALIZED { ALLOC_FAILED } else { status })?;
        let blas = Self(library, handle);
        // SAFETY: the handle and the stream are of one context.
        check("cublasSetStream", unsafe { (library.set_stream)(handle, stream) })?;
        Ok(blas)
    }

    /// Queues the products, in full precision: a handle uses TF32 only if it is told to.
    pub(super) fn gemm(&self, gemm: &Gemm) -> Result<()> {
        let &Self(library, handle) = self;
        let (function, [one, zero]): (_, [Scalar; 2]) = match gemm.dtype {
            DType::Float32 => (library.single, [&1f32, &0.0].map(|x| ptr::from_ref(x).cast())),
            _ => (library.double, [&1f64, &0.0].map(|x| ptr::from_ref(x).cast())),
        };
        let Gemm { sizes: [batches, m, n, k], operands: [a, b], out, .. } = *gemm;
        let out_step = c_longlong::from(m) * c_longlong::from(n);
        (0..batches).step_by(MOST_BATCHES as usize).try_for_each(|first| {
            let at = |address: usize, step: c_longlong| {
                (address + first as usize * step as usize * gemm.dtype.size()) as CUdeviceptr
            };
            // cuBLAS is column-major, and so sees the transpose of each row-major matrix. Asking it
            // for Bᵀ Aᵀ gives Cᵀ, which is C as it should lie.
            // SAFETY: the scalars are constants of the right type, and all else is the device's memory.
            #[rustfmt::skip]
            let status = unsafe {
                function(
                    handle, b.in_columns.into(), a.in_columns.into(), n, m, k, one,
                    at(b.address, b.step), b.pitch, b.step, at(a.address, a.step), a.pitch, a.step,
                    zero, at(out, out_step), n, out_step, MOST_BATCHES.min(batches - first),
                )
            };
            check("cublasGemmStridedBatched", status)
        })
    }
}

fn check(call: &str, status: c_int) -> Result<()> {
    match status {
        0 => Ok(()),
        ALLOC_FAILED => Err(error!(OutOfMemory, "{call} found too little memory")),
        _ => Err(error!(Device, "{call} failed with status {status}")),
    }
}
