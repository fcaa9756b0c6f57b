//! Choosing what to compute once, while planning, since it depends on constants alone.

use tenure_ir::cancel;
use tenure_memory::Array;

use super::{Instruction, Listing, Source};
use crate::primitive::Primitive;

/// A plan keeps a constant of up to this many elements, or one no larger than what it came from.
const SMALL: usize = 1 << 16;

/// The buffers at which constants meet what varies.
pub(super) fn worth_folding(listing: &Listing, outputs: &[Array]) -> Vec<usize> {
    // For each constant buffer, the size of the largest stored array that it comes from.
    let mut origins: Vec<Option<usize>> = (listing.buffers.iter())
        .map(|buffer| (buffer.source == Source::Constant).then(|| buffer.whole.size()))
        .collect();
    for instruction in &listing.instructions {
        cancel::poll(50);
        let start = Some(0).filter(|_| !instruction.primitive().is_some_and(Primitive::is_random));
        let largest =
            instruction.reads().fold(start, |most, x| Some(most?.max(origins[x.buffer()]?)));
        origins[instruction.results.clone()].fill(largest);
    }

    let (mut needed, mut packed) = (vec![false; origins.len()], vec![false; origins.len()]);
    outputs.iter().for_each(|x| needed[x.buffer()] = true);
    let mut folded = Vec::new();
    for instruction in listing.instructions.iter().rev() {
        cancel::poll(50);
        let wanted = instruction.results.clone().filter(|&buffer| needed[buffer]);
        let pays = |buffer: usize| {
            let fits = |largest: usize| listing.buffers[buffer].whole.size() <= largest.max(SMALL);
            origins[buffer].is_some_and(fits) && !is_free(instruction, packed[buffer])
        };
        if !instruction.essential && wanted.clone().all(pays) {
            folded.extend(wanted);
            continue;
        }
        instruction.reads().for_each(|x| needed[x.buffer()] = true);
        if let (true, Some(weights)) =
            (instruction.primitive().is_some_and(Primitive::is_product), instruction.reads().nth(1))
        {
            packed[weights.buffer()] = true;
        }
    }
    folded
}

/// Whether later passes do away with it: a number fuses into any reader, and packing casts.
fn is_free(instruction: &Instruction, packed: bool) -> bool {
    instruction.is_copy() && (packed || instruction.reads().next().is_none())
}
