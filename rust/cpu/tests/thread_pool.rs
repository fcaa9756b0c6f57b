//! The thread pool under concurrent callers, resizing and panics, seen through a kernel.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use serial_test::serial;
use tenure_backend::{Backend, backend};
use tenure_cpu::threads;
use tenure_ir::{DType, Device, Layout, MapOp, Number, Primitive, Stream, UnaryOp};
use tenure_memory::{Allocator, Array, Pool};

/// Enough elements for every thread to be offered some.
const LEN: usize = 200_000;

fn cpu() -> &'static dyn Backend {
    tenure_cpu::register();
    backend(Device::Cpu)
}

/// Counts from `start`, and checks that each task wrote its part and no other's.
fn count_from(pool: &'static Pool, start: i64) -> Array {
    let (first, step) = (Number::Int(start), Number::Int(1));
    let (ramp, result) = (
        Primitive::Ramp { start: first, step },
        [(DType::Int32, Layout::contiguous(&[LEN]).unwrap())],
    );
    let x =
        cpu().run(Allocator::Pool(pool), &ramp, &[], &result, Stream::default()).unwrap().remove(0);
    let values = bytemuck::cast_slice::<u8, i32>(x.storage());
    assert!(values.iter().map(|&value| i64::from(value)).eq(start..start + LEN as i64));
    x
}

fn assert_nothing_is_held(pool: &Pool) {
    assert_eq!((pool.stats().live_bytes, pool.stats().scratch_bytes), (0, 0));
}

/// Has four threads call at once, each with answers of its own.
fn call_concurrently(pool: &'static Pool) {
    thread::scope(|scope| {
        for caller in 0..4 {
            scope.spawn(move || (0..150).for_each(|n| drop(count_from(pool, caller * 1000 + n))));
        }
    });
}

#[test]
#[serial]
fn concurrent_callers_each_get_their_own_answers() {
    let pool = Pool::host();
    for count in [2, 7] {
        threads::set_count(count);
        call_concurrently(pool);
    }
    assert_nothing_is_held(pool);
}

#[test]
#[serial]
fn resizing_disturbs_no_running_job() {
    let (pool, done) = (Pool::host(), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            for count in [8, 1, 5, 2, 12].into_iter().cycle().take_while(|_| !done.load(Relaxed)) {
                threads::set_count(count);
                thread::sleep(std::time::Duration::from_micros(300));
            }
        });
        let outcome = scope.spawn(|| call_concurrently(pool)).join();
        done.store(true, Relaxed);
        assert!(outcome.is_ok());
    });
    assert_nothing_is_held(pool);
}

#[test]
#[serial]
fn the_count_is_kept_within_its_bounds() {
    for (asked, kept) in [(0, 1), (usize::MAX, threads::MAX_THREADS), (3, 3)] {
        threads::set_count(asked);
        assert_eq!(threads::count(), kept);
    }
}

#[test]
#[serial]
fn a_panicking_task_reaches_its_caller_and_leaves_the_pool_working() {
    let pool = Pool::host();
    threads::set_count(4);
    for round in 0..20 {
        // A view that overruns its storage, so that the tasks at one end fail a bounds check. The
        // caller starts at the front and its first helper at the back.
        let (stride, offset) = if round % 2 == 0 { (2, 0) } else { (-2, LEN + 98) };
        let layout = Layout::strided([LEN / 2 + 50][..].into(), [stride][..].into(), offset);
        let overrun = count_from(pool, round).view(layout);
        let call = move || {
            let (abs, layout) = (MapOp::Unary(UnaryOp::Abs), overrun.layout().dense().unwrap());
            cpu().map(Allocator::Pool(pool), abs, DType::Int32, &[(&overrun).into()], layout)
        };
        let payload = thread::spawn(call).join().unwrap_err();
        assert!(payload.downcast_ref::<String>().is_some_and(|why| why.contains("out of bounds")));
        assert_nothing_is_held(pool);
    }
    call_concurrently(pool);
}

#[cfg(target_os = "linux")]
#[test]
#[serial]
fn workers_start_when_needed_and_spare_ones_end() {
    use std::fs;
    use std::time::{Duration, Instant};

    let workers = || {
        let tasks = fs::read_dir("/proc/self/task").unwrap().flatten();
        let names = tasks.flat_map(|task| fs::read_to_string(task.path().join("comm")));
        names.filter(|name| name.starts_with("tenure-compute")).count()
    };
    let pool = Pool::host();
    for count in [1, 5, 2, 1] {
        threads::set_count(count);
        count_from(pool, 0);
        let deadline = Instant::now() + Duration::from_secs(10);
        while workers() != count - 1 {
            assert!(Instant::now() < deadline, "{} workers for {count} threads", workers());
            thread::sleep(Duration::from_millis(1));
        }
    }
}
