//! Flat, numeric data in and out of the `ArrowArray` structure of Arrow's C data interface.
//!
//! `dev.tenure.internal.ArrowBridge` is the only caller, and vouches for each address. Lists,
//! tensors and nulls are Java's business.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use jni::objects::JLongArray;
use tenure_ir::{DType, Device, Layout, Result, ensure, shape};
use tenure_memory::{Array, Mapping};
use tenure_ops::Operand;

use crate::boundary::natives;
use crate::pool::POOL;
use crate::resources::{self, Resource, on_host, publish_admitted};
use crate::{primitives, words};

/// As Arrow's specification lays it out. Whoever holds it calls `release` once, unless it is null.
#[repr(C)]
struct ArrowArray {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *const *const u8,
    children: *mut *mut ArrowArray,
    dictionary: *mut ArrowArray,
    release: Option<unsafe extern "C" fn(*mut ArrowArray)>,
    private_data: *mut c_void,
}

impl ArrowArray {
    /// The bytes of `count` values, which last until the structure is released.
    fn values(&self, dtype: DType, count: usize) -> Result<*const [u8]> {
        let flat = self.release.is_some() && self.n_buffers == 2 && self.n_children == 0;
        ensure!(
            flat && dtype != DType::Bool && self.offset >= 0 && self.length >= count as i64,
            Argument,
            "Arrow did not give {count} values of {dtype}"
        );
        // SAFETY: a live structure has `n_buffers` pointers, and the second is to the values.
        let start = unsafe { *self.buffers.add(1) };
        ensure!(!start.is_null(), Argument, "Arrow gave no buffer for {count} values");
        let first = start.wrapping_add(self.offset as usize * dtype.size());
        Ok(ptr::slice_from_raw_parts(first, count * dtype.size()))
    }
}

/// A structure that has been moved here, and the values that it keeps alive.
struct Imported {
    structure: ArrowArray,
    values: *const [u8],
}

// SAFETY: the interface allows a structure to be released on any thread.
unsafe impl Send for Imported {}
// SAFETY: a shared reference only reads the values.
unsafe impl Sync for Imported {}

impl AsRef<[u8]> for Imported {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the structure is released only on drop, and the vector has given the values up.
        unsafe { &*self.values }
    }
}

impl Drop for Imported {
    fn drop(&mut self) {
        if let Some(release) = self.structure.release {
            // SAFETY: this is the structure's only holder, and it has not been released.
            unsafe { release(&mut self.structure) };
        }
    }
}

/// What an exported structure keeps alive.
struct Exported {
    _array: Array,
    /// No validity bitmap, and then the values.
    buffers: [*const u8; 2],
}

unsafe extern "C" fn release_exported(structure: *mut ArrowArray) {
    // SAFETY: the consumer calls this once, with a structure that `export` made.
    let exported = unsafe {
        (*structure).release = None;
        Box::from_raw((*structure).private_data.cast::<Exported>())
    };
    // A panic that left this function would abort the process. The panic hook has logged it.
    let _ = catch_unwind(AssertUnwindSafe(|| drop(exported)));
}

fn export(array: Array) -> ArrowArray {
    let bytes = array.contiguous_bytes().expect("the caller has made it contiguous");
    // Arrow takes a null pointer, and no other, for an empty buffer.
    let values = if bytes.is_empty() { ptr::null() } else { bytes.as_ptr() };
    let length = array.size() as i64;
    let owner = Box::into_raw(Box::new(Exported { _array: array, buffers: [ptr::null(), values] }));
    ArrowArray {
        length,
        null_count: 0,
        offset: 0,
        n_buffers: 2,
        n_children: 0,
        // SAFETY: `owner` has just been allocated.
        buffers: unsafe { &raw const (*owner).buffers }.cast(),
        children: ptr::null_mut(),
        dictionary: ptr::null_mut(),
        release: Some(release_exported),
        private_data: owner.cast(),
    }
}

natives!(in ArrowBridge:
    fn importArrow<'l>(
        jvm: &mut Jvm,
        workspace: i64,
        address: i64,
        dtype: i32,
        sizes: JLongArray<'l>,
        keep: bool,
    ) -> Result<i64> {
        POOL.admit(0)?;
        let dtype = words::dtype(dtype.into())?;
        let shape = shape::from_sizes(&primitives::longs(jvm, &sizes, i32::MAX)?)?;
        let layout = Layout::contiguous(&shape)?;
        // SAFETY: the caller has filled a structure there, and leaves it alone during the call.
        let source =
            unsafe { &mut *ptr::with_exposed_provenance_mut::<ArrowArray>(address as usize) };
        let values = source.values(dtype, layout.size())?;

        let array = if keep && values.addr().is_multiple_of(dtype.size()) {
            let structure = ArrowArray { release: source.release.take(), ..*source };
            let mapping = Mapping::foreign(Imported { structure, values });
            Array::mapped(&POOL, &mapping, 0, dtype, &layout).expect("numbers, and aligned")
        } else {
            on_host(workspace, |cx| {
                Array::build(cx.allocator(), dtype, layout, |bytes| {
                    // SAFETY: the caller releases the structure only after this call.
                    bytes.copy_from_slice(unsafe { &*values });
                    Ok(())
                })
            })?
        };
        publish_admitted(Resource::Array(array))
    }

    fn exportArrow<'l>(_: &mut Jvm, handle: i64, address: i64, share: bool) -> Result<()> {
        let given = resources::array(handle)?;
        let mut array = on_host(0, |cx| cx.transfer(&given, Device::Cpu))?;
        // A vector can be written to, which a mapping would answer with a segmentation fault.
        let storage = array.storage();
        let shareable =
            array.layout().is_contiguous() && !storage.is_mapped() && storage.arena().is_none();
        if !(shareable && (share || !array.is(&given))) {
            let values = Operand::Array(&array);
            array = on_host(0, |cx| cx.fill(array.dtype(), array.shape(), values))?;
        }
        // SAFETY: the caller has allocated an empty structure there.
        unsafe {
            ptr::with_exposed_provenance_mut::<ArrowArray>(address as usize).write(export(array))
        };
        Ok(())
    }
);
