//! The primitives of neural networks.

use tenure_ir::{
    Argument, BinaryOp, CompareOp, DType, Dims, Extremum, Layout, MapOp, Number, Pooling, ReduceOp,
    Result, Window,
};
use tenure_memory::Array;

use super::elementwise::evaluate;
use super::generate::ramp;
use super::matmul::{chain_matmul, matmul, product};
use super::reduce::fold_name;
use super::sort::row_len;
use crate::launch::{Launch, PACK_BYTES, type_name};
use crate::program::Formula;
use crate::queue::Queue;
use crate::runtime::THREADS;

/// The packs that a thread of `kernels/rows.cuh` holds, or half of them if a block needs more.
const HELD: usize = 4;

pub(crate) fn softmax(queue: Queue, x: &Array) -> Result<Array> {
    queue.build(x.dtype(), x.layout().dense()?, |out| softmax_into(queue, "Plain", x, out))
}

pub(crate) fn log_softmax(queue: Queue, x: &Array) -> Result<Array> {
    queue.build(x.dtype(), x.layout().dense()?, |out| softmax_into(queue, "Log", x, out))
}

/// `out` may be `x`.
fn softmax_into(queue: Queue, form: &str, x: &Array, out: &Array) -> Result<()> {
    let kernel = |rows: &str| format!("Softmax<{rows}, Form::{form}>");
    let (mut launch, threads) = on_rows(queue, kernel, [Some(x), None, None], out);
    launch.run(threads)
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
    let (dtype, rank, temporary) = (query.dtype(), query.rank(), queue.temporary());
    let (mut order, mut shape) = (Dims::from_iter(0..rank), Dims::from_slice(query.shape()));
    order.swap(rank - 2, rank - 1);
    shape[rank - 1] = key.shape()[rank - 2];
    let scores = matmul(
        temporary,
        query,
        &key.view(key.layout().permute(&order)),
        Layout::contiguous(&shape)?,
    )?;

    let (mut formula, number) = (Formula::default(), |x| Argument::Number(Number::Float(x)));
    let hidden = number(f64::NEG_INFINITY);
    let mut score = formula.step(
        MapOp::Binary(BinaryOp::Multiply),
        dtype,
        [Argument::Previous(0), number(scale)],
    );
    if let Some(mask) = mask {
        let given = formula.input(mask.clone());
        score = match mask.dtype() {
            DType::Bool => formula.step(MapOp::Select, dtype, [given, score, hidden]),
            _ => {
                let sum = formula.step(MapOp::Binary(BinaryOp::Add), dtype, [score, given]);
                let seen =
                    formula.step(MapOp::Compare(CompareOp::NotEqual), dtype, [given, hidden]);
                formula.step(MapOp::Select, dtype, [seen, sum, hidden])
            }
        };
    }
    if causal {
        let (queries, keys) = (shape[rank - 2], shape[rank - 1]);
        let numbers =
            ramp(temporary, DType::Int64, queries.max(keys), Number::Int(0), Number::Int(1))?;
        let along = |sizes: &[usize]| Layout::contiguous(sizes)?.broadcast_to(&shape);
        let positions = [along(&[keys])?, along(&[queries, 1])?]
            .map(|layout| formula.input(numbers.view(layout)));
        let seen = formula.step(MapOp::Compare(CompareOp::LessEqual), DType::Int64, positions);
        formula.step(MapOp::Select, dtype, [seen, score, hidden]);
    }
    evaluate(queue, &formula, &scores)?;
    softmax_into(queue, "Masked", &scores, &scores)?;
    // A hidden value adds nothing, even if it is not finite.
    let weigh = if causal || mask.is_some() { chain_matmul } else { matmul };
    weigh(queue, &scores, value, layout)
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
        product(queue, "windows", "Convolution", sizes, out, |launch| {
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
