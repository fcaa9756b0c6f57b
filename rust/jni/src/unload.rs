//! Giving everything back when the class loader that loaded this copy of the library is collected.
//!
//! The code itself stays mapped, since threads may still be on their way out of it, and Arrow may
//! yet call it to release a vector. `build.rs` arranges that on Linux, macOS never unmaps a library
//! that has thread-locals, and Windows is asked here.

use std::ffi::c_void;

use tenure_cpu::threads;

use crate::pool::POOL;
use crate::resources::TABLE;

#[unsafe(export_name = "JNI_OnUnload")]
extern "system" fn on_unload(_vm: *mut jni_sys::JavaVM, _reserved: *mut c_void) {
    // There is nobody to throw to, and the panic hook has logged it.
    let _ = std::panic::catch_unwind(|| {
        #[cfg(windows)]
        stay_mapped();
        threads::stop();
        POOL.family().into_iter().for_each(|pool| pool.set_cache_limit(0));
        TABLE.clear();
        POOL.trim();
        tenure_cuda::shut_down();
    });
}

#[cfg(windows)]
fn stay_mapped() {
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, name: *const u16, module: *mut *mut c_void) -> i32;
    }
    let mut module = std::ptr::null_mut();
    // SAFETY: with these flags the name is any address in the library, and is not read.
    unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, stay_mapped as *const u16, &mut module) };
}
