//! Plans that end where a shape depends on elements, and the cache of all of a routine's plans.
//!
//! A run goes through a chain of *stages*. Each but the last ends with a query, and the answer picks
//! the next. So the stages form a tree, and a new answer leaves all the earlier ones in use.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};

use heck::ToLowerCamelCase;
use rustc_hash::FxHashMap;
use tenure_backend::{allocator_on, backend, read};
use tenure_ir::{DType, Device, Layout, Measurement, Number, Result, Stream, locked};
use tenure_memory::{Allocator, Array, Pool};

use super::plan::Plan;
use super::transaction::run_plain;
use crate::emit::list::InstructionList;
use crate::emit::scalar::Scalar;
use crate::optimise::reuse::Reusable;
use crate::optimise::{constants, schedule};
use crate::rewrite::passes::rewrite;

/// What a shape needs to know of an array.
#[derive(Clone, Copy)]
pub(crate) enum Query {
    Elements,
    Measure(Measurement),
}

/// The elements, or the shape of a measurement and then that.
pub(crate) type Answer = (Vec<i64>, Option<Array>);

impl Query {
    pub(crate) fn answer(self, pool: &'static Pool, x: &Array) -> Result<Answer> {
        let Self::Measure(measurement) = self else {
            pool.admit(x.size().saturating_mul(3 * size_of::<i64>()))?;
            let mut elements = vec![0i64; x.size()];
            read(x, DType::Int64, 0, bytemuck::cast_slice_mut(&mut elements))?;
            return Ok((elements, None));
        };
        let allocator = allocator_on(Allocator::Pool(pool), x.device())?;
        let result = backend(x.device()).measure(allocator, measurement, x)?;
        Ok((result.shape().iter().map(|&size| size as i64).collect(), Some(result)))
    }
}

/// What a stage has to do. If it has a query, that is about its last output.
pub(crate) struct Request {
    pub(crate) list: InstructionList,
    pub(crate) outputs: Vec<Array>,
    /// Those that follow the leaves that earlier stages had.
    pub(crate) scalars: Vec<(Scalar, Device)>,
    pub(crate) assumed: Vec<(Scalar, Number)>,
}

pub(crate) struct Stage {
    id: u64,
    key: Key,
    pub(crate) plan: Plan,
    scalars: Vec<(Scalar, Device)>,
    assumed: Vec<(Scalar, Number)>,
    /// The number of threads for which its kernels have declared their scratch.
    threads: usize,
    /// With the operation that asks.
    query: Option<(Query, &'static str)>,
}

/// What a stage is for.
enum Key {
    /// Offsets may differ, so that the batches of one array share a plan.
    Leaves(Vec<(DType, Layout)>),
    Answer(Vec<i64>),
}

/// The id before that of any stage.
const START: u64 = 0;

/// Keeps the stages that were used last.
pub(crate) struct Cache {
    stages: Mutex<Stages>,
    /// How many whole chains it has room for.
    pub(crate) capacity: AtomicUsize,
    ids: AtomicU64,
    reusable: Reusable,
}

#[derive(Default)]
struct Stages {
    /// By the id of the stage before, each with the time of its last use.
    following: FxHashMap<u64, Vec<(u64, Arc<Stage>)>>,
    time: u64,
    count: usize,
    longest_chain: usize,
}

impl Cache {
    pub(crate) fn new(capacity: usize) -> Self {
        let (stages, reusable) = Default::default();
        Self { stages, capacity: capacity.into(), ids: (START + 1).into(), reusable }
    }

    pub(crate) fn all(&self) -> Vec<Arc<Stage>> {
        locked(&self.stages).following.values().flatten().map(|entry| entry.1.clone()).collect()
    }

    /// Whether some first stage is for leaves that begin with arrays of these shapes.
    pub(crate) fn has_met(&self, inputs: &[Array]) -> bool {
        let fits = |(_, stage): &(u64, Arc<Stage>)| match &stage.key {
            Key::Leaves(leaves) => {
                inputs.iter().zip(leaves).all(|(x, of)| x.shape() == of.1.shape())
            }
            Key::Answer(_) => false,
        };
        locked(&self.stages).following.get(&START).is_some_and(|first| first.iter().any(fits))
    }

    fn find(&self, after: u64, suits: impl Fn(&Stage) -> bool) -> Option<Arc<Stage>> {
        let Stages { following, time, .. } = &mut *locked(&self.stages);
        let entry = following.get_mut(&after)?.iter_mut().rfind(|entry| suits(&entry.1))?;
        *time += 1;
        entry.0 = *time;
        Some(entry.1.clone())
    }

    fn insert(&self, after: u64, stage: Arc<Stage>, chain: usize) {
        let stages = &mut *locked(&self.stages);
        (stages.time, stages.count) = (stages.time + 1, stages.count + 1);
        stages.following.entry(after).or_default().push((stages.time, stage));
        stages.longest_chain = stages.longest_chain.max(chain);
        let room = self.capacity.load(Relaxed).saturating_mul(stages.longest_chain);
        if stages.count > room {
            // Going a little further makes this rare where there are many.
            stages.count = room - room / 16;
            let mut times: Vec<_> = stages.following.values().flatten().map(|x| x.0).collect();
            let excess = times.len() - stages.count;
            let last_to_go = *times.select_nth_unstable(excess - 1).1;
            stages.following.retain(|_, entries| {
                entries.retain(|entry| entry.0 > last_to_go);
                !entries.is_empty()
            });
            self.reusable.tidy();
        }
    }
}

/// A run that has been through some of its stages.
pub(crate) struct Progress {
    pub(crate) pool: &'static Pool,
    /// The leaves, and then whatever each stage has added to them.
    pub(crate) values: Vec<Array>,
    pub(crate) firsts: Vec<Option<Stream>>,
    cache: Option<Arc<Cache>>,
    done: Vec<(Arc<Stage>, Answer)>,
    /// How many of those a builder has passed, which starts from the beginning.
    passed: usize,
}

impl Progress {
    pub(crate) fn new(
        pool: &'static Pool,
        values: Vec<Array>,
        firsts: &[Option<Stream>],
        cache: Option<Arc<Cache>>,
    ) -> Self {
        Self { pool, values, firsts: firsts.into(), cache, done: Vec::new(), passed: 0 }
    }

    /// What the stages so far have taken scalars to be.
    pub(crate) fn assumed(&self) -> Vec<(Scalar, Number)> {
        self.done.last().map(|(stage, _)| stage.assumed.clone()).unwrap_or_default()
    }

    pub(crate) fn was_cut(&self) -> bool {
        !self.done.is_empty()
    }

    /// Goes on through the stages that are in the cache, and gives the last if it gets there.
    pub(crate) fn follow(&mut self) -> Result<Option<Arc<Stage>>> {
        while let Some(stage) = self.cached() {
            self.add_scalars(&stage)?;
            let Some((query, operation)) = stage.query else { return Ok(Some(stage)) };
            self.pass(stage, query)
                .map_err(|error| error.about(operation.to_lower_camel_case()))?;
        }
        Ok(None)
    }

    fn cached(&self) -> Option<Arc<Stage>> {
        let (last, threads) = (self.done.last(), backend(Device::Cpu).threads());
        let alike = |(x, (dtype, layout)): (&Array, &(DType, Layout))| {
            x.dtype() == *dtype && (x.layout() == layout || x.layout().axes().eq(layout.axes()))
        };
        let holds =
            |(scalar, number): &(Scalar, Number)| scalar.get().identity() == number.identity();
        self.cache.as_ref()?.find(last.map_or(START, |last| last.0.id), |stage| {
            let fits = match &stage.key {
                Key::Leaves(leaves) => self.values.iter().zip(leaves).all(alike),
                Key::Answer(numbers) => last.is_some_and(|(_, answer)| answer.0 == *numbers),
            };
            fits && stage.threads == threads && stage.assumed.iter().all(holds)
        })
    }

    fn add_scalars(&mut self, stage: &Stage) -> Result<()> {
        for (scalar, device) in &stage.scalars {
            self.values.push(scalar.to_array(self.pool, *device)?);
        }
        Ok(())
    }

    fn pass(&mut self, stage: Arc<Stage>, query: Query) -> Result<()> {
        let mut kept = run_plain(&stage.plan, self.pool, &self.values, &self.firsts)?;
        let answer = query.answer(self.pool, &kept.pop().expect("it is the last output"))?;
        self.values.extend(kept.into_iter().chain(answer.1.clone()));
        self.done.push((stage, answer));
        Ok(())
    }

    /// The answer to a builder's next query, from a new stage unless that has run.
    pub(crate) fn answer(
        &mut self,
        query: Query,
        operation: &'static str,
        request: impl FnOnce() -> Request,
    ) -> Result<Answer> {
        if self.passed == self.done.len() {
            let stage = self.add(request(), Some((query, operation)), 0)?;
            self.pass(stage, query)?;
        }
        self.passed += 1;
        Ok(self.done[self.passed - 1].1.clone())
    }

    /// Plans the next stage, of whose outputs the first are `returned`, and gets ready to run it.
    pub(crate) fn add(
        &mut self,
        Request { mut list, mut outputs, scalars, assumed }: Request,
        query: Option<(Query, &'static str)>,
        returned: usize,
    ) -> Result<Arc<Stage>> {
        let (cache, threads) = (self.cache.as_deref(), backend(Device::Cpu).threads());
        let reusable = cache.map(|cache| &cache.reusable);
        if let Some(reusable) = reusable {
            rewrite(self.pool, &mut list, &mut outputs)?;
            constants::fold(self.pool, &mut list, &outputs, reusable)?;
        }
        if query.is_some() {
            list.forget_targets();
        }
        let returned = returned.min(outputs.len());
        let plan = schedule::plan(self.pool, list, &outputs, returned, reusable)?;
        let (after, key) = match self.done.last() {
            Some((stage, answer)) => (stage.id, Key::Answer(answer.0.clone())),
            None => {
                let layouts = self.values.iter().map(|x| (x.dtype(), x.layout().clone()));
                (START, Key::Leaves(layouts.collect()))
            }
        };
        let id = cache.map_or(START, |cache| cache.ids.fetch_add(1, Relaxed));
        let stage = Arc::new(Stage { id, key, plan, scalars, assumed, threads, query });
        cache.into_iter().for_each(|cache| cache.insert(after, stage.clone(), self.done.len() + 1));
        self.add_scalars(&stage).map(|()| stage)
    }
}
