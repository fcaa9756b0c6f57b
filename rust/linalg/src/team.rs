//! Sharing the work on one matrix among threads.
//!
//! The work is cut into pieces by its sizes alone, and no piece reads what another writes. So no
//! result depends on how many threads come.

use std::sync::Mutex;

use faer::prelude::{Reborrow, ReborrowMut};
use faer::{MatMut, MatRef};
use tenure_ir::locked;

/// Fewer floating-point operations than this are done sooner than they are shared out.
const WORTH_SHARING: usize = 150_000;

/// The most columns in a piece.
pub(crate) const WIDEST: usize = 72;

/// The greatest order of a matrix that is factored as one panel.
pub(crate) const ONE_PANEL: usize = 128;

/// The columns in a panel of an LU or a Cholesky factorization of order `n`.
pub(crate) fn panel(n: usize) -> usize {
    if n <= ONE_PANEL {
        n
    } else if n < 1000 {
        48
    } else {
        96
    }
}

/// One piece of work, by its number.
pub type Task<'a> = &'a (dyn Fn(usize) + Sync);

type Factor<'a> = &'a (dyn Fn(usize, MatMut<f64>, MatMut<f64>) + Sync);
type Update<'a> = &'a (dyn Fn([MatRef<f64>; 2], usize, MatMut<f64>) + Sync);

/// Calls a task with each number below a count, on any threads, and waits for all of them.
#[derive(Clone, Copy)]
pub struct Team<'a>(pub &'a (dyn Fn(usize, Task) + Sync));

impl Team<'_> {
    /// The calling thread.
    pub const ALONE: Team<'static> = Team(&|count, task| (0..count).for_each(task));

    /// Runs each of the `pieces`, which together take so many `operations`.
    pub(crate) fn each<T: Send>(
        self,
        operations: usize,
        pieces: impl Iterator<Item = T>,
        run: impl Fn(T) + Sync,
    ) {
        if operations < WORTH_SHARING {
            return pieces.for_each(run);
        }
        let pieces: Vec<_> = pieces.map(|piece| Mutex::new(Some(piece))).collect();
        (self.0)(pieces.len(), &|n| run(locked(&pieces[n]).take().expect("each is run once")));
    }

    /// Runs `run` on blocks of the columns of `a`, each with the number of its first. An element
    /// takes so many `operations`.
    pub(crate) fn columns(
        self,
        a: MatMut<f64>,
        operations: usize,
        run: impl Fn(usize, MatMut<f64>) + Sync,
    ) {
        let (m, n) = a.shape();
        let count = if n < 32 { 1 } else { n.div_ceil(WIDEST).next_multiple_of(2) };
        let blocks = blocks(a, n.div_ceil(count).next_multiple_of(6));
        self.each((m * n).saturating_mul(operations), blocks, |(first, block)| run(first, block));
    }

    /// Factors `a` from left to right, so many columns at a time. `notes` has a column for each
    /// one that is factored, in which to keep what does not fit in `a`.
    ///
    /// `factor` gets a panel's first column, the panel from the diagonal down, and its notes.
    /// `update` applies those two to a block of the same rows, so many columns after the panel.
    /// The next panel is factored as soon as it is ready, while the rest is still being updated.
    pub(crate) fn sweep(
        self,
        [mut a, mut notes]: [MatMut<f64>; 2],
        panel: usize,
        factor: Factor,
        update: Update,
    ) {
        let k = notes.ncols();
        factor(
            0,
            a.rb_mut().get_mut(.., ..panel.min(k)),
            notes.rb_mut().get_mut(.., ..panel.min(k)),
        );
        for j in (0..k).step_by(panel) {
            let width = panel.min(k - j);
            let next = panel.min(k - j - width);
            let (done, rest) = a.rb_mut().get_mut(j.., j..).split_at_col_mut(width);
            let (noted, later) =
                notes.rb_mut().get_mut(.., j..j + width + next).split_at_col_mut(width);
            let (done, later) = ([done.rb(), noted.rb()], Mutex::new(later));
            let operations = 2 * width * rest.nrows() * rest.ncols();
            self.each(
                operations,
                blocks(rest, (2 * panel).clamp(24, 48).max(panel)),
                |(first, mut block)| {
                    update(done, first, block.rb_mut());
                    if first == 0 && next > 0 {
                        factor(j + width, block.get_mut(width.., ..next), locked(&later).rb_mut());
                    }
                },
            );
        }
    }
}

/// The columns of `a` in blocks of `width`, each with the number of its first.
pub(crate) fn blocks(
    a: MatMut<'_, f64>,
    width: usize,
) -> impl Iterator<Item = (usize, MatMut<'_, f64>)> {
    let (count, mut rest) = (a.ncols(), Some(a));
    (0..count).step_by(width.max(1)).map(move |first| {
        let (block, after) =
            rest.take().expect("it was put back").split_at_col_mut(width.min(count - first));
        rest = Some(after);
        (first, block)
    })
}
