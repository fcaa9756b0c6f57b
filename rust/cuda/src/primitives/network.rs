//! The primitives of neural networks.

use tenure_ir::{Extremum, Layout, Pooling, ReduceOp, Result, Window};
use tenure_memory::Array;

use super::matmul::{add_stack, product};
use super::reduce::fold_name;
use super::sort::row_len;
use crate::launch::{Launch, PACK_BYTES, type_name};
use crate::queue::Queue;
use crate::runtime::THREADS;

/// The packs that a thread of `kernels/rows.cuh` holds, or half of them if a block needs more.
const HELD: usize = 4;

/// The queries and the outputs that one block of `Attention` takes.
const QUERIES: usize = 64;
const OUTPUTS: usize = 128;

pub(crate) fn softmax(queue: Queue, x: &Array) -> Result<Array> {
    softmax_as(queue, "Plain", x)
}

pub(crate) fn log_softmax(queue: Queue, x: &Array) -> Result<Array> {
    softmax_as(queue, "Log", x)
}

fn softmax_as(queue: Queue, form: &str, x: &Array) -> Result<Array> {
    queue.build(x.dtype(), x.layout().dense()?, |out| {
        let kernel = |rows: &str| format!("Softmax<{rows}, Form::{form}>");
        let (mut launch, threads) = on_rows(queue, kernel, [Some(x), None, None], out);
        launch.run(threads)
    })
}

pub(crate) fn normalize(
    queue: Queue,
    x: &Array,
    [weight, bias]: [Option<&Array>; 2],
    center: bool,
    eps: f64,
) -> Result<Array> {
    queue.build(x.dtype(), x.layout().dense()?, |out| {
        let kernel = |rows: &str| format!("Normalize<{rows}>");
        let (mut launch, threads) = on_rows(queue, kernel, [Some(x), weight, bias], out);
        launch.optional(weight).optional(bias).flag(center).float(eps).run(threads)
    })
}

/// Begins a launch with the `Rows` of the first of `inputs`, and also gives its threads.
fn on_rows<'a>(
    queue: Queue<'a>,
    kernel: impl FnOnce(&str) -> String,
    inputs: [Option<&Array>; 3],
    out: &Array,
) -> (Launch<'a>, usize) {
    let (len, size) = (row_len(out), out.dtype().size());
    let starts = inputs.into_iter().flatten().map(|x| queue.address(x));
    let aligned = starts.chain([len * size]).all(|bytes| bytes.is_multiple_of(PACK_BYTES));
    let lanes = if aligned { PACK_BYTES / size } else { 1 };
    let (count, width) =
        (out.size() / len, len.div_ceil(lanes * HELD).next_power_of_two().min(THREADS));
    let held = if len > THREADS * lanes * HELD { 2 * HELD } else { HELD };
    let mut launch =
        Launch::new(queue, "rows", kernel(&format!("{}, {lanes}, {held}", type_name(out.dtype()))));
    launch.optional(inputs[0]).pointer(out).sizes([count, len, width]);
    (launch, count * width)
}

/// All the scores are written out.
pub(crate) fn attention(
    queue: Queue,
    [query, key, value]: [&Array; 3],
    mask: Option<&Array>,
    causal: bool,
    scale: f64,
    layout: Layout,
) -> Result<Array> {
    let sides = |x: &Array| *x.shape().last_chunk::<2>().expect("it has matrices");
    let ([queries, features], [keys, outputs]) = (sides(query), sides(value));
    queue.build(query.dtype(), layout, |out| {
        // With no mask, the kernel never reads what stands in its place.
        let [element, hides] = [query, mask.unwrap_or(query)].map(|x| type_name(x.dtype()));
        let kernel = format!("Attention<{element}, {hides}, {}>", mask.is_some());
        let (mut launch, heads) =
            (Launch::new(queue, "attention", kernel), out.size() / (queries * outputs));
        [query, key, value, mask.unwrap_or(query)]
            .into_iter()
            .for_each(|x| add_stack(&mut launch, x));
        launch
            .sizes([heads, queries, keys, features, outputs])
            .flag(causal)
            .float(scale)
            .pointer(out);
        launch.run(heads * queries.div_ceil(QUERIES) * outputs.div_ceil(OUTPUTS) * THREADS)
    })
}

pub(crate) fn convolve(
    queue: Queue,
    [x, weight]: [&Array; 2],
    bias: Option<&Array>,
    windows @ [down, across]: [Window; 2],
    groups: usize,
    layout: Layout,
) -> Result<Array> {
    queue.build(x.dtype(), layout, |out| {
        let (filters, channels) = (weight.shape()[0] / groups, weight.shape()[1]);
        let positions = down.output * across.output;
        let sizes = [
            out.size() / (filters * positions),
            filters,
            positions,
            channels * down.taps * across.taps,
        ];
        let operands = format!("Convolution<{}>", type_name(out.dtype()));
        product(queue, "windows", &operands, sizes, out, |launch| {
            add_windows(launch.pointer(x).pointer(weight).optional(bias), windows)
                .sizes([groups, filters, channels]);
        })
    })
}

pub(crate) fn pool(
    queue: Queue,
    pooling: Pooling,
    x: &Array,
    windows: [Window; 2],
    layout: Layout,
) -> Result<Array> {
    let (op, count_padding) = match pooling {
        Pooling::Max => (ReduceOp::Extreme(Extremum::Max), false),
        Pooling::Average { count_padding } => (ReduceOp::Sum, count_padding),
    };
    let kernel = format!("Pool<{}>", fold_name(op, x.dtype()));
    on_planes(queue, kernel, x, windows, Some(count_padding.into()), layout)
}

pub(crate) fn unpool(
    queue: Queue,
    [x, g]: [&Array; 2],
    windows: [Window; 2],
    layout: Layout,
) -> Result<Array> {
    queue.build(x.dtype(), layout, |out| {
        let mut launch = Launch::new(queue, "windows", format!("Unpool<{}>", type_name(x.dtype())));
        add_windows(launch.pointer(x).pointer(out).sizes([out.size()]), windows)
            .pointer(g)
            .run(out.size())
    })
}

pub(crate) fn unfold(
    queue: Queue,
    x: &Array,
    windows: [Window; 2],
    outside: f64,
    layout: Layout,
) -> Result<Array> {
    let kernel = format!("Unfold<{}>", type_name(x.dtype()));
    on_planes(queue, kernel, x, windows, Some(outside.to_bits()), layout)
}

pub(crate) fn fold(queue: Queue, x: &Array, windows: [Window; 2], layout: Layout) -> Result<Array> {
    on_planes(queue, format!("FoldWindows<{}>", type_name(x.dtype())), x, windows, None, layout)
}

/// Runs a kernel whose fields are `Planes`, and perhaps one `setting`.
fn on_planes(
    queue: Queue,
    kernel: String,
    x: &Array,
    windows: [Window; 2],
    setting: Option<u64>,
    layout: Layout,
) -> Result<Array> {
    queue.build(x.dtype(), layout, |out| {
        let mut launch = Launch::new(queue, "windows", kernel);
        let planes = add_windows(launch.pointer(x).pointer(out).sizes([out.size()]), windows);
        setting.into_iter().fold(planes, Launch::word).run(out.size())
    })
}

fn add_windows<'a, 'b>(launch: &'a mut Launch<'b>, windows: [Window; 2]) -> &'a mut Launch<'b> {
    windows.into_iter().fold(
        launch,
        |launch, Window { input, taps, stride, padding, dilation, output }| {
            launch.sizes([input, stride, padding, dilation]).divisor(taps).divisor(output)
        },
    )
}
