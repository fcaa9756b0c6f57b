//! The native methods of the benchmarks' `Ceilings` class. None of this ships.
//!
//! The loops share no code with Tenure's kernels, and their threads wait for each other only to start.

mod loops;

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Instant;
use std::{array, thread};

use memmap2::MmapMut;

/// How often each loop is timed, after once to warm up.
const ROUNDS: usize = 5;

#[unsafe(export_name = "Java_dev_tenure_benchmarks_Ceilings_nothing")]
extern "system" fn nothing(_env: *mut c_void, _class: *mut c_void) {}

#[unsafe(export_name = "Java_dev_tenure_benchmarks_Ceilings_multiplyAndAdd")]
extern "system" fn multiply_and_add(_env: *mut c_void, _class: *mut c_void, threads: i32) -> f64 {
    let flops = loops::multiply_and_add();
    (flops * threads as usize) as f64
        / nanos_per_run(threads, 256, || || _ = loops::multiply_and_add())
}

#[unsafe(export_name = "Java_dev_tenure_benchmarks_Ceilings_stream")]
extern "system" fn stream(
    _env: *mut c_void,
    _class: *mut c_void,
    threads: i32,
    read: i64,
    written: i64,
) -> f64 {
    let runs = ((64 << 20) / (read + written + 1024)).max(1) as usize;
    let nanos = |past_the_cache: bool| {
        nanos_per_run(threads, runs, || {
            let [source, mut target] =
                [read, written].map(|bytes| touched(bytes as usize / threads as usize));
            move || loops::stream(&source, &mut target, past_the_cache)
        })
    };
    if written > 1 << 20 { nanos(false).min(nanos(true)) } else { nanos(false) }
}

/// Memory on huge pages, all of which the system has handed over.
fn touched(bytes: usize) -> MmapMut {
    let mut map = MmapMut::map_anon(bytes).expect("memory for the benchmark");
    #[cfg(target_os = "linux")]
    let _only_advice = map.advise(memmap2::Advice::HugePage);
    map.fill(1);
    map
}

/// The time until every thread has run what `prepare` gave it, in the best round of so many `runs`.
fn nanos_per_run<F: FnMut()>(threads: i32, runs: usize, prepare: impl Fn() -> F + Sync) -> f64 {
    let arrivals = AtomicUsize::new(0);
    let measure = || {
        let mut run = prepare();
        // The time of each meeting. Sleeping until it would add more than many a run takes.
        array::from_fn::<_, { ROUNDS + 2 }, _>(|round| {
            (0..if round > 0 { runs } else { 0 }).for_each(|_| run());
            arrivals.fetch_add(1, SeqCst);
            while arrivals.load(SeqCst) < (round + 1) * threads as usize {
                thread::yield_now();
            }
            Instant::now()
        })
    };
    let meetings = thread::scope(|scope| {
        let running: Vec<_> = (0..threads).map(|_| scope.spawn(measure)).collect();
        let times = running.into_iter().map(|thread| thread.join().expect("a loop does not panic"));
        times.reduce(|a, b| array::from_fn(|i| a[i].min(b[i]))).expect("there is a thread")
    });
    let best =
        meetings[1..].windows(2).map(|pair| pair[1] - pair[0]).min().expect("there are rounds");
    best.as_nanos() as f64 / runs as f64
}
