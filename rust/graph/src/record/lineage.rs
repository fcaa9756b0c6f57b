//! Noticing that a value left the recording that differentiates it, and came back.
//!
//! Only one thread's operations are recorded, so what another thread computes would be a constant to
//! the gradient. While a gradient is being recorded, each float therefore knows whether it descends
//! from the differentiated inputs, and on which thread it *strayed* from the recording. Straying is
//! harmless by itself. It is an error only if the value reaches the output that is differentiated.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use tenure_memory::Array;

use crate::flat::graph::Graph;

/// The differentiations that are open in the process. While there is none, no value has a lineage.
static OPEN: AtomicUsize = AtomicUsize::new(0);

/// How many pauses the thread of one recording is in. It also stands for that recording.
pub(crate) type Pauses = Arc<AtomicUsize>;

/// The time from watching some inputs to recording their gradients.
pub(crate) struct Differentiation {
    /// The serial number of the first node that watches an input.
    pub(crate) first: u64,
    pauses: Pauses,
    open: AtomicBool,
}

impl Differentiation {
    pub(crate) fn begin(first: u64, pauses: &Pauses) -> Arc<Self> {
        OPEN.fetch_add(1, Relaxed);
        Arc::new(Self { first, pauses: pauses.clone(), open: true.into() })
    }

    pub(crate) fn end(&self) {
        if self.open.swap(false, Relaxed) {
            OPEN.fetch_sub(1, Relaxed);
        }
    }
}

impl Drop for Differentiation {
    fn drop(&mut self) {
        self.end();
    }
}

#[derive(Clone)]
struct Descent {
    from: Arc<Differentiation>,
    strayed_on: Option<Arc<str>>,
}

impl Descent {
    fn is_open(&self) -> bool {
        self.from.open.load(Relaxed)
    }

    /// Whether `other` tells nothing that this does not.
    fn covers(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.from, &other.from)
            && (self.strayed_on.is_some() || other.strayed_on.is_none())
    }
}

/// The open differentiations that a value descends from. Nearly always there are none.
#[derive(Clone, Default)]
pub struct Lineage(Option<Arc<Vec<Descent>>>);

impl Lineage {
    /// Whether any value in the process can have one.
    #[inline]
    pub fn can_exist() -> bool {
        OPEN.load(Relaxed) != 0
    }

    pub(crate) fn beginning_at(from: &Arc<Differentiation>) -> Self {
        Self::of([Descent { from: from.clone(), strayed_on: None }])
    }

    fn of(descents: impl IntoIterator<Item = Descent>) -> Self {
        let descents: Vec<_> = descents.into_iter().collect();
        Self((!descents.is_empty()).then(|| descents.into()))
    }

    fn descents(&self) -> impl Iterator<Item = &Descent> {
        self.0.iter().flat_map(|descents| descents.iter()).filter(|descent| descent.is_open())
    }

    /// Whether it descends from none.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_none() || self.descents().next().is_none()
    }

    /// Makes this the lineage of what is computed from both.
    pub fn join(&mut self, other: &Self) {
        let is_new = |descent: &&Descent| !self.descents().any(|own| own.covers(descent));
        if self.is_empty() {
            self.clone_from(other);
        } else if other.descents().any(|descent| is_new(&descent)) {
            let kept = self.descents().filter(|own| !other.descents().any(|new| new.covers(own)));
            let added = other
                .descents()
                .filter(|new| !self.descents().any(|own| own.covers(new) && !new.covers(own)));
            *self = Self::of(kept.chain(added).cloned());
        }
    }

    /// What `x` has of it, since only floats have gradients.
    pub fn in_result(&self, x: &Array) -> Self {
        if x.dtype().is_inexact() { self.clone() } else { Self::default() }
    }

    /// What it becomes when it is used outside its recordings, by the thread of this name.
    ///
    /// A pause cuts the gradient on purpose. A thread that is in one gives no name, and a thread that
    /// works for one finds the recording paused.
    pub fn strayed(&self, thread: Option<&Arc<str>>) -> Self {
        self.entering(None, thread)
    }

    /// As [`Self::strayed`], but what descends from the recording `home` is not outside it.
    pub(crate) fn entering(&self, home: Option<&Pauses>, thread: Option<&Arc<str>>) -> Self {
        Self::of(self.descents().filter_map(|descent| {
            let Descent { from, strayed_on } = descent;
            if home.is_some_and(|home| Arc::ptr_eq(home, &from.pauses)) {
                return Some(descent.clone());
            }
            let thread = thread?;
            let first = || (from.pauses.load(Relaxed) == 0).then_some(thread);
            let strayed_on = strayed_on.as_ref().or_else(first)?.clone();
            Some(Descent { from: from.clone(), strayed_on: Some(strayed_on) })
        }))
    }

    pub(crate) fn descends_from(&self, differentiation: &Arc<Differentiation>) -> bool {
        self.descents().any(|descent| Arc::ptr_eq(&descent.from, differentiation))
    }

    /// The thread on which it strayed from `differentiation`, if it did.
    pub(crate) fn strayed_from(&self, differentiation: &Arc<Differentiation>) -> Option<&str> {
        let mut descents = self.descents().filter(|d| Arc::ptr_eq(&d.from, differentiation));
        descents.find_map(|descent| descent.strayed_on.as_deref())
    }
}

impl Graph {
    /// The lineage of each output, given that of each leaf.
    pub(crate) fn inherit(&self, mut values: Vec<Lineage>) -> Vec<Lineage> {
        for step in &self.steps {
            let mut lineage = Lineage::default();
            step.call.differentiated(&step.operands).iter().for_each(|&n| lineage.join(&values[n]));
            values.extend(self.values[step.results.clone()].iter().map(|x| lineage.in_result(x)));
        }
        self.outputs.iter().map(|&n| values[n].clone()).collect()
    }
}
