//! Choosing the weights that are packed once for many products.

use tenure_backend::backend;
use tenure_memory::Array;

use crate::emit::list::{Buffer, Input, Instruction};

/// Narrower weights would be mostly padding once packed.
const LEAST_PACKED_COLUMNS: usize = 8;

/// The products whose right operand is worth packing, in order. Packing takes over any cast of it.
pub(super) fn choose_packed(buffers: &[Buffer], instructions: &mut [Instruction]) -> Vec<usize> {
    let is_steady = |x: &Array| buffers[x.buffer()].is_steady();
    let (mut copied, mut packed) = (vec![None::<Array>; buffers.len()], Vec::new());
    for (n, instruction) in instructions.iter_mut().enumerate() {
        match (&instruction.inputs[..], instruction.primitive()) {
            ([Input::View(x)], None) if instruction.is_copy() && is_steady(x) => {
                let widens = x.dtype().promote(buffers[instruction.results.start].whole.dtype());
                let exact = widens == buffers[instruction.results.start].whole.dtype();
                copied[instruction.results.start] = exact.then(|| x.clone());
            }
            ([Input::View(a), Input::View(b)], Some(primitive)) if primitive.is_product() => {
                let source = copied[b.buffer()]
                    .as_ref()
                    .and_then(|x| Some(x.view(x.layout().compose(b.layout())?)));
                let b = source.unwrap_or_else(|| b.clone());
                let fits = matches!(*b.shape(), [rows, columns] if rows > 0 && columns >= LEAST_PACKED_COLUMNS)
                    && !b.layout().repeats_elements();
                if fits
                    && is_steady(&b)
                    && backend(a.device()).packs()
                    && a.dtype().is_float()
                    && a.size() > 0
                    && a.layout().strides()[1] == 1
                {
                    instruction.inputs[1] = Input::View(b);
                    packed.push(n);
                }
            }
            _ => (),
        }
    }
    packed
}
