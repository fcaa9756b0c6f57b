//! Choosing how products read their operands: as narrow as they are stored, or packed once.

use std::cell::Cell;
use std::collections::HashMap;

use tenure_backend::backend;
use tenure_ir::{DType, Layer, Layout, Primitive, Weights};
use tenure_memory::Array;

use crate::emit::list::{Buffer, Input, Instruction};

/// Narrower weights would be mostly padding once packed.
const LEAST_PACKED_COLUMNS: usize = 8;

/// So few rows read large weights at the speed of memory, whether those are packed or not.
const FEW_ROWS: usize = 3;
const LARGE_BYTES: usize = 1 << 20;

/// So many rows give a layer time to fetch weights that are not packed.
const MANY_ROWS: usize = 64;

/// Training is short of memory, and has rows enough to pay for packing as it goes.
pub(super) const MOST_BYTES_IN_TRAINING: usize = 16 << 20;

/// Has products read what a cast was made from, where the back end widens that by itself.
pub(super) fn skip_casts(buffers: &[Buffer], instructions: &mut [Instruction]) {
    let mut sources = vec![None::<Array>; buffers.len()];
    for instruction in instructions {
        let dtype = || buffers[instruction.results.start].whole.dtype();
        match (&instruction.inputs[..], instruction.primitive()) {
            ([Input::View(x)], None) if instruction.is_copy() && x.dtype() != dtype() => {
                let is_whole = x.shape() == buffers[instruction.results.start].whole.shape();
                sources[instruction.results.start] = is_whole.then(|| x.clone());
            }
            ([Input::View(a), Input::View(b)], Some(primitive)) if primitive.is_product() => {
                let vectors = [a.shape()[a.rank() - 2], b.shape()[b.rank() - 1]];
                let narrow = [(a, vectors[0]), (b, vectors[1])].map(|(wide, vectors)| {
                    let x = sources[wide.buffer()].as_ref()?;
                    backend(x.device()).widens(x.dtype(), dtype(), vectors).then_some(())?;
                    Some(x.view(x.layout().compose(wide.layout())?))
                });
                for (input, narrow) in instruction.inputs.iter_mut().zip(narrow) {
                    narrow.into_iter().for_each(|x| *input = Input::View(x));
                }
            }
            _ => (),
        }
    }
}

/// The products and layers whose weights are worth packing, in order. A matrix is packed in one way only.
/// If there is only so much `room`, it takes their bytes from that, or else packs none.
pub(super) fn choose_packed(
    buffers: &[Buffer],
    instructions: &[Instruction],
    room: Option<&Cell<usize>>,
) -> Vec<usize> {
    let mut ways = vec![None::<&Layout>; buffers.len()];
    let mut packed = Vec::new();
    for (n, instruction) in instructions.iter().enumerate() {
        if let (Some(Primitive::Layer(layer)), Some(weights)) =
            (instruction.primitive(), instruction.reads().nth(1))
        {
            let pixels = buffers[instruction.results.start].whole.size() / weights.shape()[0];
            let is_ready = layer.weights == Weights::Floats
                && weights.dtype() == DType::Float32
                && (weights.shape()[0] / layer.groups).is_multiple_of(16)
                && weights.size() * weights.dtype().size() >= LARGE_BYTES
                && Layer::row_stride(weights.layout()).is_some();
            let pays = !is_ready || pixels < MANY_ROWS;
            packed.extend((pays && buffers[weights.buffer()].is_steady()).then_some(n));
            continue;
        }
        let ([Input::View(a), Input::View(b)], Some(primitive)) =
            (&instruction.inputs[..], instruction.primitive())
        else {
            continue;
        };
        let fits = primitive.is_product()
            && matches!(*b.shape(), [rows, columns] if rows > 0 && columns >= LEAST_PACKED_COLUMNS)
            && !b.layout().repeats_elements()
            && [a, b].iter().all(|x| x.dtype().is_float() && x.dtype() == x.dtype().widened())
            && a.size() > 0
            && a.layout().strides()[1] == 1;
        if fits
            && (a.shape()[0] > FEW_ROWS || b.size() * b.dtype().size() < LARGE_BYTES)
            && buffers[b.buffer()].is_steady()
            && backend(a.device()).packs()
            && ways[b.buffer()].get_or_insert(b.layout()).strides() == b.layout().strides()
        {
            packed.push(n);
        }
    }
    let weights = packed.iter().filter_map(|&n| instructions[n].reads().nth(1));
    let bytes: HashMap<_, _> = weights.map(|x| (x.buffer(), x.size() * x.dtype().size())).collect();
    if let Some(room) = room {
        match room.get().checked_sub(bytes.values().sum()) {
            Some(left) => room.set(left),
            None => packed.clear(),
        }
    }
    packed
}
