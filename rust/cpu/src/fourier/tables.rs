//! The plans and the twiddle factors that were used last. They are counted as bookkeeping.

use std::any::Any;
use std::sync::{Arc, Mutex};

use tenure_backend::with_stack;
use tenure_fft::{Plan, Transform};
use tenure_ir::{Result, locked};
use tenure_memory::Pool;

/// The most that is kept. A larger table is made again for each call.
const MOST_BYTES: usize = 256 << 20;
const MOST_TABLES: usize = 64;

/// Plans recurse, as they are made and as they run.
pub(super) const STACK: usize = 128 << 10;

struct Entry {
    key: Transform,
    bytes: usize,
    table: Arc<dyn Any + Send + Sync>,
}

/// The one that was used last comes last.
static KEPT: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

pub(super) type SharedPlan = Arc<Box<dyn Plan>>;

pub(super) fn plan(pool: &'static Pool, transform: Transform) -> Result<SharedPlan> {
    table(pool, transform, transform.plan_bytes(), || transform.plan())
}

/// The table of this type for `key`. If it is not kept, `make` makes it in so many `bytes`.
pub(super) fn table<T: Any + Send + Sync>(
    pool: &'static Pool,
    key: Transform,
    bytes: usize,
    make: impl FnOnce() -> T,
) -> Result<Arc<T>> {
    {
        let kept = &mut *locked(&KEPT);
        if let Some(n) = kept.iter().rposition(|entry| entry.key == key && entry.table.is::<T>()) {
            kept[n..].rotate_left(1);
            return Ok(kept[kept.len() - 1].table.clone().downcast().expect("it has that type"));
        }
    }
    pool.admit(bytes).or_else(|_| {
        clear();
        pool.admit(bytes)
    })?;
    let table = Arc::new(with_stack(STACK, make));
    // Tables must not crowd out the arrays under a low limit.
    let room = MOST_BYTES.min(pool.stats().limit / 8);
    if bytes <= room {
        let kept = &mut *locked(&KEPT);
        kept.push(Entry { key, bytes, table: table.clone() });
        while kept.len() > MOST_TABLES || kept.iter().map(|x| x.bytes).sum::<usize>() > room {
            kept.remove(0);
        }
    }
    Ok(table)
}

/// Drops all that is kept.
pub(crate) fn clear() {
    *locked(&KEPT) = Vec::new();
}
