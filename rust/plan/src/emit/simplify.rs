//! Dropping what is not needed, what only copies, and what has been computed before.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use tenure_ir::{MapOp, Primitive, cancel};
use tenure_memory::Array;

use super::list::{Buffer, Input, Instruction, Kind};

/// How many earlier instructions with the same hash are compared with a new one.
const CANDIDATES: usize = 8;

/// The instructions that give `outputs`, without markers, and the outputs as they then are.
pub(crate) fn simplify(
    buffers: &[Buffer],
    instructions: Vec<Instruction>,
    outputs: &[Array],
) -> (Vec<Instruction>, Vec<Array>) {
    let mut is_output = vec![false; buffers.len()];
    outputs.iter().for_each(|x| is_output[x.buffer()] = true);
    let mut needed = is_output.clone();
    let mut live = Vec::new();
    for instruction in instructions.into_iter().rev() {
        cancel::poll(50);
        let wanted = instruction
            .results
            .clone()
            .any(|buffer| needed[buffer] && buffers[buffer].is_computed());
        if wanted || instruction.essential {
            instruction.reads().for_each(|x| needed[x.buffer()] = true);
            live.push(instruction);
        }
    }

    let mut pass = Pass {
        buffers,
        aliases: vec![None; buffers.len()],
        seen: FxHashMap::with_capacity_and_hasher(live.len(), Default::default()),
        kept: Vec::with_capacity(live.len()),
    };
    for instruction in live.into_iter().rev() {
        cancel::poll(500);
        if !matches!(instruction.kind, Kind::Mark(_)) {
            // A copy that is asked for must not keep the storage of its source alive.
            let is_output = instruction.results.clone().any(|buffer| is_output[buffer]);
            pass.add(instruction, is_output);
            continue;
        }
        let results = instruction.reads().zip(instruction.results.clone());
        for (x, result) in results.filter(|&(_, n)| needed[n] && buffers[n].is_computed()) {
            let (kind, inputs) =
                (Kind::Map(MapOp::Copy, x.dtype()), smallvec![Input::View(x.clone())]);
            pass.add(
                Instruction { kind, inputs, results: result..result + 1, ..instruction },
                false,
            );
        }
    }
    let outputs = outputs.iter().map(|x| pass.resolve(x).unwrap_or_else(|| x.clone())).collect();
    (pass.kept, outputs)
}

struct Pass<'a> {
    buffers: &'a [Buffer],
    /// For a buffer that is not computed after all, the contiguous view that has its elements.
    aliases: Vec<Option<Array>>,
    seen: FxHashMap<u64, SmallVec<[usize; 2]>>,
    kept: Vec<Instruction>,
}

impl Pass<'_> {
    fn resolve(&self, x: &Array) -> Option<Array> {
        let alias = self.aliases[x.buffer()].as_ref()?;
        Some(alias.view(x.layout().shifted(alias.layout().offset() as isize)))
    }

    fn add(&mut self, mut instruction: Instruction, is_output: bool) {
        for input in &mut instruction.inputs {
            if let Some(resolved) = input.view().and_then(|x| self.resolve(x)) {
                *input = Input::View(resolved);
            }
        }
        let first = instruction.results.start;
        if let (true, Some(x)) = (instruction.is_copy(), instruction.reads().next()) {
            let source = &self.buffers[x.buffer()];
            let tight = source.is_computed() && x.layout().covers(source.whole.size());
            let same = x.dtype() == self.buffers[first].whole.dtype() && x.layout().is_contiguous();
            if same && (tight || !is_output) {
                self.aliases[first] = Some(x.clone());
                return;
            }
        }

        let (hash, buffers) = (self.hash(&instruction), self.buffers);
        let earlier = self.seen.entry(hash).or_default();
        let mut candidates = earlier.iter().rev().take(CANDIDATES).map(|&n| &self.kept[n]);
        match candidates.find(|other| same_work(buffers, other, &instruction)) {
            Some(twin) if twin.essential || !instruction.essential => {
                for (own, other) in instruction.results.zip(twin.results.clone()) {
                    self.aliases[own] =
                        buffers[own].is_computed().then(|| buffers[other].whole.clone());
                }
            }
            _ => {
                earlier.push(self.kept.len());
                self.kept.push(instruction);
            }
        }
    }

    /// Equal for instructions that do the same work.
    fn hash(&self, instruction: &Instruction) -> u64 {
        let mix = |hash: u64, word: u64| {
            (hash.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let size = instruction
            .results
            .clone()
            .map(|buffer| self.buffers[buffer].whole.size())
            .sum::<usize>();
        let code = match instruction.kind {
            Kind::Map(MapOp::Unary(op), _) => op as u64,
            Kind::Map(MapOp::Binary(op), _) => op as u64,
            Kind::Launch(_, Some(ref draw)) => draw.stream.draw ^ draw.stream.seed,
            _ => 0,
        };
        instruction.inputs.iter().fold(mix(code, size as u64), |hash, input| match input {
            Input::View(x) => mix(mix(hash, x.buffer() as u64), x.layout().offset() as u64),
            Input::Number(number) => mix(hash, number.identity().1),
        })
    }
}

fn same_work(buffers: &[Buffer], a: &Instruction, b: &Instruction) -> bool {
    let same_kind = match (&a.kind, &b.kind) {
        (Kind::Map(op, dtype), Kind::Map(other, other_dtype)) => {
            (op, dtype) == (other, other_dtype)
        }
        (Kind::Launch(primitive, draw), Kind::Launch(other, other_draw)) => {
            draw == other_draw && same_primitive(primitive, other)
        }
        _ => false,
    };
    let same_input = |pair: (&Input, &Input)| match pair {
        (Input::View(a), Input::View(b)) => a.buffer() == b.buffer() && a.layout() == b.layout(),
        (Input::Number(a), Input::Number(b)) => a.identity() == b.identity(),
        _ => false,
    };
    let specs = |of: &Instruction| {
        buffers[of.results.clone()]
            .iter()
            .map(|x| (x.whole.dtype(), x.whole.device(), x.whole.shape()))
    };
    same_kind
        && a.inputs.len() == b.inputs.len()
        && a.inputs.iter().zip(&b.inputs).all(same_input)
        && specs(a).eq(specs(b))
}

fn same_primitive(a: &Primitive, b: &Primitive) -> bool {
    match (a, b) {
        // A ramp's first element is its start, so the sign of a zero shows.
        (Primitive::Ramp { start, .. }, Primitive::Ramp { start: other, .. }) => {
            start.identity() == other.identity() && a == b
        }
        _ => a == b,
    }
}
