//! Failure injection, for `dev.tenure.Faults` in the tests. The shipped library leaves it out.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};

use jni::EnvUnowned;
use jni::objects::JClass;
use tenure_memory::{Block, Host, RawAllocator};

/// The allocations that may still succeed. All fail once it is negative.
static ALLOWED: AtomicI64 = AtomicI64::new(i64::MAX);
static PANIC: AtomicBool = AtomicBool::new(false);

/// Main memory that runs out on request. With a cache limit of 0, it sees every allocation.
pub(crate) struct Faulty;

impl RawAllocator for Faulty {
    fn allocate(&self, bytes: usize) -> Option<Block> {
        if ALLOWED.fetch_sub(1, Relaxed) > 0 {
            return Host.allocate(bytes);
        }
        assert!(!PANIC.load(Relaxed), "injected panic");
        None
    }
}

/// Lets `allowed` more allocations succeed, and returns whether one has failed since the last call.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_tenure_Faults_failAfter(
    _: EnvUnowned,
    _: JClass,
    allowed: i64,
    panic: bool,
) -> bool {
    PANIC.store(panic, Relaxed);
    ALLOWED.swap(allowed, Relaxed) < 0
}
