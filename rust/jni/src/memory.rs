//! The counters and limits of the devices' pools, and the arenas of workspaces.

use jni::objects::{JLongArray, JString};
use tenure_graph::{Scales, Weight};
use tenure_ir::{DType, Layout, error, shape};
use tenure_memory::{Allocator, Arena, ArenaConfig, Array, MapPermit, Overflow, Pool, PoolStats};

use crate::boundary::natives;
use crate::pool::POOL;
use crate::resources::{self, Resource, TABLE, publish};
use crate::{devices, primitives};

/// What the collector's backstop takes a mapping to weigh, so that a few thousand wake it.
const MAPPING_WEIGHT: usize = 32 << 10;

natives!(
    fn stats<'l>(jvm: &mut Jvm, device: i32) -> Result<JLongArray<'l>> {
        let pool = devices::pool(device)?.stats();
        let counters = [
            TABLE.live(),
            pool.live_bytes,
            pool.peak_bytes,
            pool.cached_bytes - pool.idle_scratch_bytes,
            pool.scratch_bytes + pool.idle_scratch_bytes,
            pool.reserved_bytes,
            pool.limit,
            pool.system_allocations,
            pool.bookkeeping_bytes,
        ];
        jvm.new_longs(&counters.map(|counter| counter as i64))
    }

    fn reserve<'l>(_: &mut Jvm, bytes: i64) -> Result<i64> {
        let layout = Layout::contiguous(&shape::from_sizes(&[bytes])?)?;
        publish(Resource::Array(Array::unwritten(Allocator::Pool(&POOL), DType::UInt8, layout)?))
    }

    fn footprint<'l>(_: &mut Jvm) -> Result<i64> {
        let pools = POOL.family().into_iter().map(Pool::stats);
        let used = |pool: PoolStats| {
            pool.reserved_bytes.saturating_sub(pool.cached_bytes) + pool.bookkeeping_bytes
        };
        Ok((pools.map(used).sum::<usize>() + MapPermit::held() * MAPPING_WEIGHT) as i64)
    }

    fn weigh<'l>(jvm: &mut Jvm, handles: JLongArray<'l>) -> Result<JLongArray<'l>> {
        let handles = primitives::longs(jvm, &handles, i32::MAX)?;
        let (mut scales, mut weights) = (Scales::default(), vec![[0; 2]; handles.len()]);
        // Arrays that have values go first, so that a graph is given only what nothing else holds.
        for values in [true, false] {
            for (&handle, weight) in handles.iter().zip(&mut weights) {
                let resource = resources::get(handle).ok();
                if let Some(resource) = resource.filter(|resource| resource.has_value() == values) {
                    let Weight { elements, bookkeeping } = resource.weigh(&mut scales);
                    *weight = [elements as i64, bookkeeping as i64];
                }
            }
        }
        jvm.new_longs(weights.as_flattened())
    }

    fn setLimit<'l>(_: &mut Jvm, device: i32, bytes: i64) -> Result<()> {
        devices::pool(device).map(|pool| pool.set_limit(bytes as usize))
    }

    fn setCacheLimit<'l>(_: &mut Jvm, device: i32, bytes: i64) -> Result<()> {
        devices::pool(device).map(|pool| pool.set_cache_limit(bytes as usize))
    }

    fn trim<'l>(_: &mut Jvm) -> Result<()> {
        tenure_backend::trim();
        POOL.family().into_iter().for_each(Pool::trim);
        Ok(())
    }

    fn resetPeak<'l>(_: &mut Jvm) -> Result<()> {
        POOL.family().into_iter().for_each(Pool::reset_peak);
        Ok(())
    }

    fn newArena<'l>(
        jvm: &mut Jvm,
        device: i32,
        settings: JLongArray<'l>,
        overallocation: f64,
        directory: JString<'l>,
    ) -> Result<i64> {
        let settings = primitives::longs(jvm, &settings, i32::MAX)?;
        let [initial, min, max, learning, overflow @ 0..3, shrink_after, generations] =
            settings[..]
        else {
            return Err(error!(Argument, "these are not a workspace's settings: {settings:?}"));
        };
        let config = ArenaConfig {
            initial_size: initial as usize,
            min_size: min as usize,
            max_size: max as usize,
            overallocation,
            learning_cycles: learning as u64,
            overflow: [Overflow::Spill, Overflow::Regrow, Overflow::Fail][overflow as usize],
            shrink_after: shrink_after as u64,
            generations: generations as u64,
            directory: (!directory.is_null())
                .then(|| crate::files::path(jvm, &directory))
                .transpose()?,
        };
        publish(Resource::Arena(Arena::new(devices::pool(device)?, config)?))
    }

    fn spillEverything<'l>(_: &mut Jvm, workspace: i64, on: bool) -> Result<()> {
        resources::arena(workspace).map(|arena| arena.set_spill_everything(on))
    }

    fn endCycle<'l>(_: &mut Jvm, workspace: i64) -> Result<()> {
        resources::arena(workspace).map(|arena| arena.end_cycle())
    }

    fn arenaStats<'l>(jvm: &mut Jvm, workspace: i64) -> Result<JLongArray<'l>> {
        let stats = resources::arena(workspace)?.stats();
        let sizes = [stats.capacity, stats.current_bytes, stats.last_bytes, stats.peak_bytes];
        let totals = [stats.spilled_bytes, stats.cycles];
        jvm.new_longs(&[&sizes.map(|size| size as i64)[..], &totals.map(u64::cast_signed)].concat())
    }
);
