//! Causal attention over a cache, which is read as it is stored and only as far as it is seen.
//!
//! Keys and values are widened a *tile* at a time, and the softmax is kept up as the tiles go by. So
//! the scratch does not grow with the length. A *row* is one query of one head. The heads that share
//! a key are a *group*, whose rows are done together.

mod few;
mod many;
mod operands;

use bytemuck::cast_slice_mut;
use tenure_backend::Scratch;
use tenure_ir::{DType, Layout};
use tenure_memory::Array;

use self::few::Few;
use self::many::Many;
use self::operands::Operands;
use crate::gemm::matrix::SharedOutput;
use crate::lanes;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::tasks::{Cost, Division};

/// With fewer rows in a group, most lanes would be idle if each row had one.
const MANY_ROWS: usize = 16;

/// A few rows have their keys cut into parts, until there are about this many tasks.
const TASKS: usize = 16;

/// The fewest keys in a part.
const PART: usize = 128;

/// Gives each query the mean of the values that it sees, weighted by the softmax of its scores.
///
/// `query` is `float32`, shaped `[.., heads, queries, features]`. `key` and `value` have the same
/// leading axes but a divisor of the heads, and are `float32` or narrower. The contiguous `int64`
/// `offsets` give the position of the first query in each batch. Nothing is empty.
pub fn attention<M: Mode>(
    mode: M,
    inputs: [&Array; 4],
    (window, scale): (usize, f64),
    layout: Layout,
) -> Outcome<M> {
    let operands = Operands::new(inputs, window, scale as f32);
    if operands.query.rows > 1 && operands.query.rows * operands.heads >= MANY_ROWS {
        in_blocks(mode, &operands, layout)
    } else {
        in_parts(mode, &operands, layout)
    }
}

fn in_blocks<M: Mode>(mode: M, x: &Operands, layout: Layout) -> Outcome<M> {
    let rows = x.query.rows * x.heads;
    let (blocks, scores) = (rows.div_ceil(many::ROWS), x.rows().saturating_mul(x.most_seen()));
    // Doing a row again takes one head's scratch, and its state, which is no more than another's.
    let scratch = Many::scratch(x).max(Few::scratch(x, 2));
    let division = Division::new(
        Cost(x.depth().saturating_mul(30)).threads(scores),
        x.key.batches * blocks,
        scratch,
    );
    mode.build(
        DType::Float32,
        layout,
        || division.scratch(),
        |allocator, out| {
            let out = SharedOutput::<f32>::new(cast_slice_mut(out));
            division.run(allocator, 0..x.key.batches * blocks, |task, scratch| {
                let (group, first) = (task / blocks, task % blocks * many::ROWS);
                let (rows, scratch) =
                    (first..rows.min(first + many::ROWS), cast_slice_mut(scratch));
                lanes::with_floats(Many { x, group, rows: rows.clone(), scratch, out: &out });
                for row in rows {
                    let (head, query) = (row % x.heads, row / x.heads);
                    // SAFETY: the row is this task's own.
                    let out = unsafe { out.part(x.place(group, head, query), x.value.columns) };
                    // A value that the row does not see may have spoiled it.
                    if out.iter().fold(false, |any, x| any | x.is_nan()) {
                        let (states, scratch) = scratch.split_at_mut(Few::state_len(x));
                        let (heads, keys) = (head..head + 1, x.seen_by(group, query));
                        lanes::with_floats(Few { x, group, heads, query, keys, states, scratch });
                        few::merge([&*states].into_iter(), out);
                    }
                }
            })
        },
    )
}

fn in_parts<M: Mode>(mode: M, x: &Operands, layout: Layout) -> Outcome<M> {
    let (queries, state_len) = (x.query.rows, Few::state_len(x));
    let (units, part_len) = (x.key.batches * queries, x.heads.saturating_mul(state_len));
    let parts_for = |keys: usize| keys.div_ceil(PART).clamp(1, TASKS.div_ceil(units));
    let divide = |keys: usize| {
        let threads = Cost(x.depth().saturating_mul(x.heads.saturating_add(5)).saturating_mul(40))
            .threads(units.saturating_mul(keys).saturating_mul(2));
        Division::new(threads, units * parts_for(keys), Few::scratch(x, x.heads))
    };
    let for_states = (units * parts_for(x.most_seen())).saturating_mul(part_len).saturating_mul(4);
    let bytes = for_states.saturating_add(divide(x.most_seen()).bytes());
    mode.build(
        DType::Float32,
        layout,
        || Scratch::of([bytes]),
        |allocator, out| {
            let seen = |unit: usize| x.seen_by(unit / queries, unit % queries);
            let longest = (0..units).map(|unit| seen(unit).len()).max().unwrap_or(0);
            let (parts, mut scratch) = (parts_for(longest), allocator.scratch(bytes)?);
            let (states, scratch) = scratch.split_at_mut(for_states);
            let states = &mut cast_slice_mut::<_, f32>(states)[..units * parts * part_len];
            let tasks = states.chunks_exact_mut(part_len).enumerate();
            divide(longest).run_in(scratch, tasks, |(task, states), scratch| {
                let (unit, scratch) = (task / parts, cast_slice_mut(scratch));
                let (all, heads) = (seen(unit), 0..x.heads);
                let edge = |part: usize| all.start + all.len() * part / parts;
                let (group, query) = (unit / queries, unit % queries);
                let keys = edge(task % parts)..edge(task % parts + 1);
                lanes::with_floats(Few { x, group, heads, query, keys, states, scratch });
            });
            let out = cast_slice_mut::<_, f32>(out);
            for (unit, states) in states.chunks_exact(parts * part_len).enumerate() {
                for head in 0..x.heads {
                    let own = states
                        .chunks_exact(part_len)
                        .map(|part| &part[head * state_len..][..state_len]);
                    let place = x.place(unit / queries, head, unit % queries);
                    few::merge(own, &mut out[place..][..x.value.columns]);
                }
            }
            Ok(())
        },
    )
}
