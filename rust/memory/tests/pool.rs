//! The pool's counters, cache and limit.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tenure_ir::ErrorKind;
use tenure_memory::{Allocator, Arena, ArenaConfig, Block, Buffer, Extents, Pool, RawAllocator};

const MIB: usize = 1 << 20;

fn allocate(pool: &'static Pool, bytes: usize) -> Buffer {
    Allocator::Pool(pool).allocate(bytes).unwrap()
}

fn refusal(pool: &'static Pool, bytes: usize) -> ErrorKind {
    Allocator::Pool(pool).allocate(bytes).map(drop).unwrap_err().kind()
}

#[test]
fn a_freed_block_is_reused_from_any_thread() {
    let pool = Pool::host();
    std::thread::spawn(|| drop(allocate(pool, 1000))).join().unwrap();
    drop(allocate(pool, 1001));
    assert_eq!((pool.stats().system_allocations, pool.stats().cached_bytes), (1, 1024));
    pool.trim();
    assert_eq!((pool.stats().cached_bytes, pool.stats().reserved_bytes), (0, 0));
}

#[test]
fn the_cache_keeps_recent_sizes_within_its_limit() {
    let pool = Pool::host();
    pool.set_cache_limit(4 * MIB);
    drop([(); 8].map(|()| allocate(pool, MIB)));
    assert_eq!(pool.stats().cached_bytes, 4 * MIB);
    drop(allocate(pool, 3 * MIB));
    drop(allocate(pool, 5 * MIB));
    drop(allocate(pool, 3 * MIB));
    assert_eq!((pool.stats().cached_bytes, pool.stats().system_allocations), (4 * MIB, 10));
}

#[test]
fn the_limit_empties_the_cache_before_it_refuses() {
    let pool = Pool::host();
    pool.set_limit(4 * MIB);
    drop(allocate(pool, 3 * MIB));
    let held = allocate(pool, 2 * MIB);
    assert_eq!(refusal(pool, 3 * MIB), ErrorKind::OutOfMemory);
    assert_eq!(refusal(pool, 5 * MIB), ErrorKind::TooLarge);
    drop(held);
    assert_eq!(allocate(pool, 4 * MIB).len(), 4 * MIB);
}

#[test]
fn rounding_up_to_a_class_is_never_what_passes_the_limit() {
    let pool = Pool::host();
    pool.set_limit(MIB + 64);
    drop(allocate(pool, MIB + 1));
    assert_eq!(pool.stats().reserved_bytes, 0);
}

#[test]
fn a_refusal_by_the_system_leaves_the_counters_alone() {
    struct Refusing;
    impl RawAllocator for Refusing {
        fn allocate(&self, _: usize) -> Option<Block> {
            None
        }
    }
    let pool = Pool::new(Refusing).leak();
    let before = pool.stats();
    assert_eq!(refusal(pool, 100), ErrorKind::OutOfMemory);
    assert_eq!(pool.stats(), before);
}

#[test]
fn scratch_is_counted_apart_from_arrays() {
    let pool = Pool::host();
    let scratch = Allocator::Pool(pool).scratch(100).unwrap();
    assert_eq!((pool.stats().scratch_bytes, pool.stats().peak_bytes), (100, 0));
    drop(scratch);
    assert_eq!(pool.stats().scratch_bytes, 0);
}

#[test]
fn grants_never_alias_and_are_reused_until_a_trim() {
    let pool = Pool::host();
    let operation = |mark: u8| {
        let [mut a, mut b] = Allocator::Pool(pool).grant([1000, 1000]).unwrap();
        let [mut helper] = Allocator::Pool(pool).grant([1000]).unwrap();
        let mut grants = [&mut a, &mut b, &mut helper];
        (mark..).zip(&mut grants).for_each(|(mark, grant)| grant.fill(mark));
        std::thread::yield_now();
        assert!((mark..).zip(grants).all(|(mark, grant)| grant[..] == [mark; 1000]));
    };
    (0..10).for_each(operation);
    assert_eq!((pool.stats().system_allocations, pool.stats().idle_scratch_bytes), (3, 3 * 1024));
    std::thread::scope(|threads| {
        for mark in [10, 20, 30] {
            threads.spawn(move || (0..500).for_each(|_| operation(mark)));
        }
    });
    pool.set_limit(2048);
    assert!(Allocator::Pool(pool).grant([1000; 3]).is_err());
    pool.trim();
    assert_eq!((pool.stats().scratch_bytes, pool.stats().reserved_bytes), (0, 0));
}

#[derive(Clone, Debug)]
enum Step {
    Allocate { bytes: usize, in_arena: bool },
    Free(prop::sample::Index),
    EndCycle,
    ResetPeak,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        5 => (0..3000usize, any::<bool>()).prop_map(|(bytes, in_arena)| Step::Allocate { bytes, in_arena }),
        5 => any::<prop::sample::Index>().prop_map(Step::Free),
        2 => Just(Step::EndCycle),
        1 => Just(Step::ResetPeak),
    ];
    prop::collection::vec(step, 0..100)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Buffers here outlive cycles and resizes, which is harder on an arena than Java ever is.
    #[test]
    fn buffers_never_overlap_and_are_counted_exactly(steps in steps()) {
        let pool = Pool::host();
        let arena = Arena::new(pool, ArenaConfig { shrink_after: 2, ..ArenaConfig::default() }).unwrap();
        let (mut live, mut peak) = (Vec::<(Buffer, u8)>::new(), 0);
        for (mark, step) in (0u8..).zip(steps) {
            match step {
                Step::Allocate { bytes, in_arena } => {
                    let allocator = if in_arena { Allocator::Arena(&arena) } else { Allocator::Pool(pool) };
                    let mut buffer = allocator.allocate(bytes).unwrap();
                    prop_assert_eq!(buffer.as_ptr().addr() % 64, 0);
                    buffer.fill(mark);
                    live.push((buffer, mark));
                }
                Step::Free(index) if !live.is_empty() => drop(live.remove(index.index(live.len()))),
                Step::Free(_) => (),
                Step::EndCycle => arena.end_cycle(),
                Step::ResetPeak => {
                    pool.reset_peak();
                    peak = 0;
                }
            }
            let bytes = live.iter().map(|(buffer, _)| buffer.len()).sum();
            peak = peak.max(bytes);
            prop_assert_eq!((pool.stats().live_bytes, pool.stats().peak_bytes), (bytes, peak));
            prop_assert!(live.iter().all(|(buffer, mark)| buffer.iter().all(|byte| byte == mark)));
        }
        drop((arena, live));
        pool.trim();
        prop_assert_eq!(pool.stats().reserved_bytes, 0);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// The number of ranges rises and falls, so that the gaps pass between few and many.
    #[test]
    fn extents_give_the_lowest_range_that_is_free(
        steps in prop::collection::vec((0..6usize, 0..10_000usize), 3000),
    ) {
        const CAPACITY: usize = 1000;
        let (mut extents, mut taken, mut live) = (Extents::default(), [false; CAPACITY], Vec::new());
        for (step, (len, pick)) in steps.into_iter().enumerate() {
            let is_filling = (step / 500 % 2 == 0) == (pick % 10 > 0);
            if is_filling || live.is_empty() {
                let start = extents.take(len, CAPACITY);
                if len > 0 {
                    prop_assert_eq!(start, taken.windows(len).position(|run| !run.contains(&true)));
                }
                live.extend(start.map(|start| start..start + len));
                start.into_iter().for_each(|start| taken[start..][..len].fill(true));
            } else {
                let range = live.swap_remove(pick % live.len());
                extents.give_back(range.start, range.len());
                taken[range].fill(false);
            }
            prop_assert_eq!(extents.top(), taken.iter().rposition(|&is| is).map_or(0, |last| last + 1));
        }
    }
}

#[test]
fn the_need_of_a_cycle_with_many_gaps_is_enough_for_the_next() {
    const GAPS: usize = 32_000;
    let arena = Arena::new(Pool::host(), ArenaConfig::default()).unwrap();
    let allocate = |bytes| Allocator::Arena(&arena).allocate(bytes).unwrap();
    let cycle = || {
        let (gaps, kept): (Vec<_>, Vec<_>) =
            (0..GAPS).map(|_| (allocate(64), allocate(64))).unzip();
        drop(gaps);
        let too_large_for_a_gap: Vec<_> = (0..GAPS).map(|_| allocate(128)).collect();
        let in_the_gaps: Vec<_> = (0..GAPS).map(|_| allocate(64)).collect();
        drop((kept, too_large_for_a_gap, in_the_gaps));
        arena.end_cycle();
        arena.stats()
    };
    let (first, second) = (cycle(), cycle());
    assert_eq!((first.capacity, second.last_bytes), (GAPS * 256, GAPS * 256));
    assert_eq!(second.spilled_bytes, first.spilled_bytes);
}
