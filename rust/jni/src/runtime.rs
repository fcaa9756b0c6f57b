//! Starting up, and the settings of the whole process.

use std::path::Path;

use jni::objects::JString;
use tenure_cpu::threads::{self, MAX_THREADS};
use tenure_ir::ensure;
use tenure_memory::cgroup;
use tenure_ops::catalogue;

use crate::boundary::natives;
use crate::pool::POOL;
use crate::words;

natives!(
    fn start<'l>(_: &mut Jvm, max_heap: i64) -> Result<i64> {
        // The logger and the hook belong to this library's copy of `std`, and affect no other.
        let filter = env_logger::Env::new().filter_or("TENURE_LOG", "warn");
        let _already_set = env_logger::Builder::from_env(filter).try_init();
        std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));

        tenure_cpu::register();
        tenure_cuda::register();

        let limit = default_limit(available_memory(), max_heap as u64) as usize;
        POOL.set_limit(limit);
        POOL.set_cache_limit((limit / 4).min(1 << 30));
        Ok(catalogue::fingerprint() as i64)
    }

    fn promote<'l>(_: &mut Jvm, dtype: i32, other: i32) -> Result<i32> {
        Ok(words::dtype(dtype.into())?.promote(words::dtype(other.into())?) as i32)
    }

    fn threads<'l>(_: &mut Jvm) -> Result<i32> {
        Ok(threads::count() as i32)
    }

    fn setThreads<'l>(_: &mut Jvm, count: i32) -> Result<()> {
        let allowed = (1..=MAX_THREADS).contains(&(count as usize));
        ensure!(
            allowed,
            Argument,
            "the number of threads must be from 1 to {MAX_THREADS}, not {count}"
        );
        threads::set_count(count as usize);
        Ok(())
    }

    fn info<'l>(jvm: &mut Jvm) -> Result<JString<'l>> {
        let (version, kernels) = (env!("CARGO_PKG_VERSION"), tenure_cpu::simd::name());
        let (os, arch, threads) = (std::env::consts::OS, std::env::consts::ARCH, threads::count());
        let cuda = tenure_cuda::describe();
        let text = format!(
            "Tenure {version} on {os}-{arch}: {kernels} kernels, {threads} threads\n{cuda}"
        );
        jvm.with(|env| env.new_string(text))
    }
);

/// What the process's control group allows, or else the machine's memory. 0 if the system does not say.
fn available_memory() -> u64 {
    match total_memory() {
        0 => 0,
        total => cgroup::memory_limit(Path::new("/")).map_or(total, |limit| limit.min(total)),
    }
}

// The crates that ask this link Apple's frameworks, which only a Mac has.
#[cfg(unix)]
fn total_memory() -> u64 {
    // SAFETY: it has no preconditions.
    let ask = |name| u64::try_from(unsafe { libc::sysconf(name) }).unwrap_or(0);
    ask(libc::_SC_PHYS_PAGES).saturating_mul(ask(libc::_SC_PAGESIZE))
}

#[cfg(windows)]
fn total_memory() -> u64 {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GlobalMemoryStatusEx(status: *mut [u64; 8]) -> i32;
    }
    // `MEMORYSTATUSEX` begins with its own size, and its second word is the total.
    let mut status = [size_of::<[u64; 8]>() as u64, 0, 0, 0, 0, 0, 0, 0];
    // SAFETY: that is the struct's size and its alignment.
    if unsafe { GlobalMemoryStatusEx(&mut status) } == 0 { 0 } else { status[1] }
}

/// What a full heap leaves of nine tenths of the memory, and a quarter of it at least.
fn default_limit(memory: u64, max_heap: u64) -> u64 {
    if memory == 0 { u64::MAX } else { (memory / 10 * 9).saturating_sub(max_heap).max(memory / 4) }
}
