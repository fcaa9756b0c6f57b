//! Seeded trials against naive loops, at sizes that straddle the kernels' thresholds.

mod copies;
mod decoding;
mod einsum;
mod elementwise;
mod factorization;
mod fourier;
mod matmul;
mod network;
mod reduction;
mod sorting;

use tenure_ir::Result;
use tenure_memory::Array;
use tenure_ops::Context;

use crate::plain::{Plain, hash};
use crate::views::View;
use crate::{SPARING, without_leaks};

/// Around the lanes of a fold, the rows of a leaf and of a segment, a tile, a part of a softmax
/// row, and a segment of a run.
const SIZES: [usize; 21] = [
    1, 1, 2, 3, 5, 16, 17, 31, 32, 33, 100, 256, 257, 1023, 1024, 1025, 2049, 4100, 32_769, 65_536,
    65_537,
];

/// Large enough to be shared among threads, even for the cheapest kernel.
const MOST_ELEMENTS: usize = 200_000;

/// The choices of one trial, which all follow from its seed.
struct Trial<'a> {
    cx: Context<'a>,
    seed: u32,
    choices: usize,
    operands: Vec<String>,
}

fn trials(count: u32, body: impl Fn(&mut Trial)) {
    for seed in 0..if *SPARING { count.div_ceil(4) } else { count } {
        without_leaks(|cx| body(&mut Trial { cx, seed, choices: 0, operands: Vec::new() }));
    }
}

impl Trial<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.choices += 1;
        (hash(self.seed, self.choices) >> 32) as usize % bound
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// A shape with one to four axes.
    fn shape(&mut self) -> Vec<usize> {
        let rank = 1 + self.below(4);
        loop {
            let shape: Vec<_> = (0..rank).map(|_| self.pick(&SIZES)).collect();
            if shape.iter().map(|&dim| dim as f64).product::<f64>() <= MOST_ELEMENTS as f64 {
                return shape;
            }
        }
    }

    /// A shape that broadcasts to `shape`.
    fn part_of(&mut self, shape: &[usize]) -> Vec<usize> {
        let dropped = self.pick(&[0, 0, 1]).min(shape.len());
        shape[dropped..].iter().map(|&dim| self.pick(&[dim, dim, 1])).collect()
    }

    /// Small whole numbers in some layout, as a value and as an array.
    fn operand(&mut self, dtype: tenure_ir::DType, shape: &[usize]) -> (Plain, Array) {
        let plain = Plain::seeded(dtype, shape, self.below(1 << 16) as u32);
        self.lay_out(plain)
    }

    /// `plain` in some layout. For a broadcast one, it is first made to repeat.
    fn lay_out(&mut self, mut plain: Plain) -> (Plain, Array) {
        let view = self.pick(&View::ALL);
        if matches!(view, View::Broadcast) && !plain.shape.is_empty() {
            plain = plain.repeated_along(self.below(plain.shape.len()));
        }
        self.operands.push(format!("{view:?} {} {:?}", plain.dtype, plain.shape));
        let array = view.of(self.cx, &plain);
        (plain, array)
    }

    #[track_caller]
    fn expect(&self, got: Result<Array>, want: &Plain, ulps: u64) {
        let got = got.map_err(|error| error.to_string());
        if let Err(why) = got.and_then(|got| Plain::of(&got).check(want, ulps)) {
            panic!("trial {} on {:?}: {why}", self.seed, self.operands);
        }
    }
}
