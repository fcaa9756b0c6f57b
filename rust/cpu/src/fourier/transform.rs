//! A transform along any axes, as one pass for each. All but one work in place.

use tenure_backend::{Scratch, with_stack};
use tenure_fft::Transform;
use tenure_ir::{Fourier, Layout, Result};
use tenure_memory::{Array, Pool};

use super::columns::{Columns, Destination, cost, scale};
use super::halved::{self, Halved};
use super::long::Long;
use super::tables::{self, STACK};
use crate::access::element::with_float;
use crate::access::source::elements;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::tasks::Division;

/// Transforms the contiguous `x`, which is not empty, into `layout`. A real transform halves the last
/// axis of the real side, which must be the last of `axes`.
pub fn fourier<M: Mode>(
    mode: M,
    (kind, axes, factor): (Fourier, &[usize], f64),
    x: &Array,
    layout: Layout,
) -> Outcome<M> {
    let (part, result) = (x.dtype(), layout.shape());
    let (signal, spectrum) =
        if kind == Fourier::ToReal { (result, x.shape()) } else { (x.shape(), result) };
    let complex = &spectrum[..spectrum.len() - 1];
    let along_columns = |&axis: &usize| {
        let is_forward = matches!(kind, Fourier::Forward | Fourier::FromReal);
        let kind = if is_forward { Fourier::Forward } else { Fourier::Inverse };
        let [matrices, breadth] =
            [&complex[..axis], &complex[axis + 1..]].map(|x| x.iter().product());
        Pass::Columns(Columns {
            transform: Transform { kind, len: complex[axis], part },
            matrices,
            breadth,
        })
    };
    let (&last, others) = axes.split_last().expect("an axis");
    let whole = Transform { kind, len: signal[last], part };
    let main = match Long::new(whole) {
        _ if complex[last + 1..].iter().any(|&size| size > 1) => along_columns(&last),
        Some(long) => Pass::Long(long),
        None => Pass::Rows(whole, complex[..last].iter().product()),
    };
    let others = others.iter().map(along_columns);
    let room = others.clone().map(Pass::scratch).fold(main.scratch(), usize::max);
    // The other passes come before one that gives reals, and the input must stay as it is.
    let is_staged = kind == Fourier::ToReal && axes.len() > 1;
    let sizes = [room.min(isize::MAX as usize), if is_staged { x.size() * part.size() } else { 0 }];

    mode.build(
        part,
        layout.clone(),
        || Scratch::of(sizes),
        |allocator, out| {
            let (pool, mut scratch) = (allocator.pool(), allocator.scratch(sizes[0])?);
            if !is_staged {
                main.run(pool, (Some(elements(x)), out), factor, &mut scratch)?;
                return others
                    .rev()
                    .try_for_each(|pass| pass.run(pool, (None, out), 1.0, &mut scratch));
            }
            let (mut staged, mut input) = (allocator.scratch(sizes[1])?, Some(elements(x)));
            for pass in others {
                pass.run(pool, (input.take(), &mut staged), 1.0, &mut scratch)?;
            }
            main.run(pool, (Some(&staged), out), factor, &mut scratch)
        },
    )
}

/// The transform along one axis.
#[derive(Clone, Copy)]
enum Pass {
    /// Of so many contiguous lines, which threads share out.
    Rows(Transform, usize),
    /// Of contiguous lines, each of which threads share.
    Long(Long),
    Columns(Columns),
}

impl Pass {
    fn scratch(self) -> usize {
        match self {
            Self::Rows(transform, count) => rows(transform, count).0.bytes(),
            Self::Long(long) => long.scratch(),
            Self::Columns(columns) => columns.division().bytes(),
        }
    }

    /// Only columns can be done in place, with no input.
    fn run(
        self,
        pool: &'static Pool,
        (input, out): (Option<&[u8]>, &mut [u8]),
        factor: f64,
        scratch: &mut [u8],
    ) -> Result<()> {
        match (self, input) {
            (Self::Columns(columns), _) => {
                let plan = tables::plan(pool, columns.transform)?;
                columns.run(&**plan, input, (out, Destination::Column(factor)), scratch);
            }
            (Self::Long(long), Some(input)) => long.run(pool, (input, out), factor, scratch)?,
            (Self::Rows(transform, count), Some(input)) => {
                let (half, (division, each)) = (halved::of(transform), rows(transform, count));
                let plan = tables::plan(pool, half.unwrap_or(transform))?;
                let (read, written) = (input.len() / count * each, out.len() / count * each);
                let tasks = input.chunks(read).zip(out.chunks_mut(written));
                with_float!(transform.part, T => {
                    let halved = half.map(|_| Halved::<T>::kept(pool, transform)).transpose()?;
                    division.run_in(scratch, tasks, |(input, out), scratch| {
                        with_stack(STACK, || match &halved {
                            Some(halved) => halved.run(&**plan, input, out, scratch),
                            None => plan.run(Some(input), out, scratch),
                        });
                        scale(transform.part, out, factor);
                    });
                });
            }
            (_, None) => unreachable!("lines have an input"),
        }
        Ok(())
    }
}

/// How so many rows are divided, and how many make a task.
fn rows(transform: Transform, count: usize) -> (Division, usize) {
    let each = cost(transform).task_len(transform.len) / transform.len;
    let threads = cost(transform).threads(count * transform.len);
    (Division::new(threads, count.div_ceil(each), transform.scratch()), each)
}
