//! Making layers of convolutions, and keeping their channels last from one to the next.
//!
//! An instruction that can work in another order of axes writes a new buffer in that order. Its old
//! buffer becomes a copy of that *twin*, which is made only if some reader cannot take the twin.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tenure_ir::{DType, Dims, Layer, Layout, MapOp, Pooling, Primitive, Weights, Window, shape};
use tenure_memory::Array;

use super::editor::{Editor, launch, permuted, reshaped, views};
use super::layers::{LEAST_FILTERS, steady_weights};
use crate::emit::list::{Input, Instruction, Kind};

/// The orders that put the channels of images last, and back.
const LAST: [usize; 4] = [0, 2, 3, 1];
const BACK: [usize; 4] = [0, 3, 1, 2];

/// A layer gathers so few channels itself, however they lie.
const FEW_CHANNELS: usize = 4;

#[derive(Default)]
pub(super) struct Channels {
    /// For a buffer, the view of another that has its elements and its shape.
    twins: FxHashMap<usize, Array>,
    /// The buffers whose order their readers should keep.
    leading: FxHashSet<usize>,
    /// For a buffer that is an array padded with zeros, that array and the widths before it.
    padded: FxHashMap<usize, (Array, Dims)>,
}

impl Channels {
    pub(super) fn rewrite(
        &mut self,
        editor: &mut Editor,
        old: &Instruction,
    ) -> Option<Instruction> {
        let result = editor.result(old);
        let through_twin =
            |input: &Input| input.view().map_or(input.clone(), |x| Input::View(self.seen(x)));
        let inputs: SmallVec<[Input; 2]> = old.inputs.iter().map(through_twin).collect();
        let twin = match (&old.kind, old.primitive()) {
            (_, Some(&Primitive::Convolve { windows, groups })) => {
                self.convolution(editor, old, windows, groups)?
            }
            (_, Some(&Primitive::Layer(layer))) => {
                self.leading.insert(result.buffer());
                return self.layer(editor, old, layer, inputs[0].view()?.clone());
            }
            (_, Some(&Primitive::Pool { pooling, windows }))
                if pooling == Pooling::Max || old.is_relaxed =>
            {
                self.pool(editor, inputs[0].view()?, pooling, windows)?
            }
            (_, Some(Primitive::Update { part })) => {
                self.pad(editor, old, part, inputs[1].view()?)?
            }
            (_, Some(Primitive::Reduce { .. } | Primitive::Matmul)) => {
                return Some(editor.replace(old, old.kind.clone(), inputs));
            }
            (Kind::Map(MapOp::Copy, dtype), _)
                if inputs[0].view().is_some_and(|x| x.dtype() == *dtype && self.leads(x)) =>
            {
                self.leading.insert(result.buffer());
                inputs[0].view()?.clone()
            }
            (Kind::Map(..), _) | (_, Some(Primitive::Concat { .. } | Primitive::Take { .. })) => {
                let leader = inputs.iter().filter_map(Input::view).find(|x| self.leads(x))?;
                self.reordered(editor, old, &inputs, &order_of(leader))?
            }
            _ => return None,
        };
        let twin = reshaped(&twin, result.shape())?;
        self.leading.insert(twin.buffer());
        self.twins.insert(result.buffer(), twin.clone());
        Some(editor.replace(old, Kind::Map(MapOp::Copy, result.dtype()), views([twin])))
    }

    /// The elements of `x`, where they lie in a twin if they can be reached there.
    fn seen(&self, x: &Array) -> Array {
        let within = |twin: &Array| Some(twin.view(twin.layout().compose(x.layout())?));
        self.twins.get(&x.buffer()).and_then(within).unwrap_or_else(|| x.clone())
    }

    fn leads(&self, x: &Array) -> bool {
        self.leading.contains(&x.buffer()) && !x.layout().repeats_elements()
    }

    /// Does an elementwise step, a concatenation or a gather with its axes in this `order`.
    fn reordered(
        &self,
        editor: &mut Editor,
        old: &Instruction,
        inputs: &[Input],
        order: &[usize],
    ) -> Option<Array> {
        let (result, back) = (editor.result(old), shape::inverse(order));
        let (kind, turned) = match old.primitive() {
            Some(&Primitive::Concat { axis }) => {
                (launch(Primitive::Concat { axis: back[axis] }), inputs.len())
            }
            Some(&Primitive::Take { axis })
                if inputs[1].view()?.rank() == 1 && self.leads(inputs[0].view()?) =>
            {
                (launch(Primitive::Take { axis: back[axis] }), 1)
            }
            Some(_) => return None,
            None => (old.kind.clone(), inputs.len()),
        };
        (result.rank() == order.len()).then_some(())?;
        let turn = |(n, input): (usize, &Input)| match input {
            Input::View(x) if n < turned => Input::View(permuted(x, order)),
            other => other.clone(),
        };
        let inputs = inputs.iter().enumerate().map(turn);
        Some(permuted(
            &editor.add(kind, inputs, result.dtype(), permuted(&result, order).shape())?,
            &back,
        ))
    }

    fn convolution(
        &self,
        editor: &mut Editor,
        old: &Instruction,
        mut windows: [Window; 2],
        groups: usize,
    ) -> Option<Array> {
        let (x, weights) = (old.inputs[0].view()?, steady_weights(editor, old.inputs[1].view()?)?);
        let &[filters, channels, ..] = weights.shape() else { return None };
        let images = |x: &Array, [down, across]: [Window; 2]| {
            let count = x.size().checked_div(channels * groups * down.input * across.input)?;
            reshaped(x, &[count, channels * groups, down.input, across.input]).filter(|_| count > 0)
        };
        let x = match self.unpadded(editor, &images(x, windows)?, windows) {
            Some((inner, wider)) => {
                windows = wider;
                images(&inner, windows)?
            }
            None => self.seen(&images(x, windows)?),
        };
        let x = if self.leads(&x) {
            x
        } else {
            editor.uncopied(&x).filter(|y| y.dtype() == x.dtype()).unwrap_or(x)
        };
        let is_depthwise = channels == 1 && filters == groups;
        let least = match self.leads(&x) && !is_depthwise {
            // Even one filter is done sooner than its images could be transposed.
            true if groups == 1 => 1,
            true => LEAST_FILTERS / 4,
            false => LEAST_FILTERS,
        };
        let pays = if is_depthwise {
            filters >= least && (self.leads(&x) || old.is_relaxed)
        } else {
            filters / groups >= least
        };
        (pays && Layer::suits(windows)).then_some(())?;

        let [down, across] = windows;
        let weights = reshaped(&weights, &[filters, channels, down.taps, across.taps])?;
        let layer = Layer {
            steps: [false, old.inputs.len() > 2, false],
            ..Layer::new(windows, groups, Weights::Floats)
        };
        let sizes = [x.shape()[0], down.output, across.output, filters];
        let (layer, x) = ready(editor, layer, permuted(&x, &LAST))?;
        let inputs = views([x, weights]).chain(old.inputs[2..].iter().cloned());
        Some(permuted(
            &editor.add(launch(Primitive::Layer(layer)), inputs, DType::Float32, &sizes)?,
            &BACK,
        ))
    }

    /// A layer that an operation has asked for, on the images `x`.
    fn layer(
        &self,
        editor: &mut Editor,
        old: &Instruction,
        layer: Layer,
        x: Array,
    ) -> Option<Instruction> {
        let (layer, x) = ready(editor, layer, x)?;
        let inputs = views([x]).chain(old.inputs[1..].iter().cloned());
        Some(editor.replace(old, launch(Primitive::Layer(layer)), inputs))
    }

    /// What the `images` are a padded copy of, and the windows that do that padding themselves.
    fn unpadded(
        &self,
        editor: &Editor,
        images: &Array,
        windows: [Window; 2],
    ) -> Option<(Array, [Window; 2])> {
        let (inner, before) = editor.producer(images).and(self.padded.get(&images.buffer()))?;
        let (sizes, before) = match (inner.shape(), &before[..]) {
            (&[count, channels, height, width], &[0, 0, top, left]) => {
                ([count, channels, height, width], [top, left])
            }
            (&[count, channels, width], &[0, 0, left]) => ([count, channels, 1, width], [0, left]),
            _ => return None,
        };
        let whole = editor.result(editor.producer(images)?);
        (whole.shape()[..2] == sizes[..2] && images.shape()[..2] == sizes[..2]).then_some(())?;
        (whole.shape().last() == images.shape().last()).then_some(())?;
        let wider = |n: usize| Window {
            input: sizes[2 + n],
            padding: windows[n].padding + before[n],
            ..windows[n]
        };
        Some((inner.clone(), [wider(0), wider(1)]))
    }

    /// Notes an array that is written into one full of a number, and does that in the array's order.
    fn pad(
        &mut self,
        editor: &mut Editor,
        old: &Instruction,
        part: &Layout,
        inner: &Array,
    ) -> Option<Array> {
        let whole = editor.result(old);
        let fill =
            editor.producer(old.inputs[0].view()?).filter(|fill| fill.is_copy())?.inputs[0].clone();
        let number = editor.number(&fill)?;
        let strides = whole.layout().strides();
        (part.rank() == whole.rank() && part.size() > 0 && inner.dtype() == whole.dtype())
            .then_some(())?;
        part.axes()
            .zip(strides)
            .all(|((dim, own), &stride)| dim == 1 || own == stride)
            .then_some(())?;
        let before: Dims = whole
            .layout()
            .axes()
            .map(|(dim, stride)| part.offset() / stride.max(1) as usize % dim)
            .collect();
        (0..whole.rank()).all(|n| before[n] + part.shape()[n] <= whole.shape()[n]).then_some(())?;
        if number == 0.0 {
            self.padded.insert(whole.buffer(), (inner.clone(), before.clone()));
        }
        let order = self.leads(inner).then(|| order_of(inner))?;
        let (sizes, dtype) = (Dims::from_slice(permuted(&whole, &order).shape()), whole.dtype());
        let fill = fill.view().map_or(fill.clone(), |x| Input::View(permuted(x, &order)));
        fill.view().is_none_or(|x| x.shape() == &sizes[..]).then_some(())?;
        let filled = editor.add(Kind::Map(MapOp::Copy, dtype), [fill], dtype, &sizes)?;
        let narrow = |part: Layout, (n, &axis): (usize, &usize)| {
            part.narrow(n, before[axis], inner.shape()[axis])
        };
        let update = launch(Primitive::Update {
            part: order.iter().enumerate().fold(filled.layout().clone(), narrow),
        });
        let padded = editor.add(update, views([filled, permuted(inner, &order)]), dtype, &sizes)?;
        Some(permuted(&padded, &shape::inverse(&order)))
    }

    /// Pools down and then across. Each time, all that follows that axis counts as one row.
    fn pool(
        &self,
        editor: &mut Editor,
        x: &Array,
        pooling: Pooling,
        [down, across]: [Window; 2],
    ) -> Option<Array> {
        let &[count, channels, _, _] = x.shape() else { return None };
        let mut x = Some(permuted(x, &LAST))
            .filter(|last| self.leads(x) && last.layout().is_contiguous())?;
        for (window, planes, row) in
            [(down, count, across.input * channels), (across, count * down.output, channels)]
        {
            let (windows, lines) =
                ([window, Window::each(row)], reshaped(&x, &[planes, window.input, row])?);
            x = editor.add(
                launch(Primitive::Pool { pooling, windows }),
                views([lines]),
                x.dtype(),
                &[planes, window.output, row],
            )?;
        }
        Some(permuted(&reshaped(&x, &[count, down.output, across.output, channels])?, &BACK))
    }
}

/// The layer and its images as they run best: with dense channels, and as one matrix if they can be.
fn ready(editor: &mut Editor, layer: Layer, mut x: Array) -> Option<(Layer, Array)> {
    let layer = Layer { flushes: editor.is_relaxed, ..layer };
    let (channels, is_pointwise) =
        (x.shape()[3], layer.windows.iter().all(|window| *window == Window::each(window.input)));
    if x.layout().strides()[3] != 1 && channels > FEW_CHANNELS {
        x = editor.dense(Input::View(x.clone()), x.dtype(), x.shape())?;
    }
    let rows = x.size() / channels;
    Some(match reshaped(&x, &[1, 1, rows, channels]).filter(|_| is_pointwise) {
        Some(matrix) => (Layer { windows: Layer::matrix(rows), ..layer }, matrix),
        None => (layer, x),
    })
}

/// The axes of `x` from the one with the longest steps. Those of size 1 come first.
fn order_of(x: &Array) -> Dims {
    let mut order = Dims::from_iter(0..x.rank());
    let step = |axis: usize| {
        if x.shape()[axis] == 1 { usize::MAX } else { x.layout().strides()[axis].unsigned_abs() }
    };
    order.sort_by_key(|&axis| Reverse(step(axis)));
    order
}
