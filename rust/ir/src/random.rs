//! Random streams, and what they are shaped into.
#![expect(missing_docs, reason = "each distribution is NumPy's of its name")]

use crate::DType;

/// The random words of one draw. The seed is Philox's key; the counter is the number of a block
/// of four words in its low half, and `draw` in its high half.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stream {
    /// The generator's seed.
    pub seed: u64,
    /// How many draws the generator made before this one.
    pub draw: u64,
}

impl Stream {
    /// The stream that comes `count` draws after it.
    pub fn later(self, count: u64) -> Self {
        Self { draw: self.draw.wrapping_add(count), ..self }
    }
}

/// What a random stream is shaped into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distribution {
    Uniform { low: f64, high: f64 },
    Normal { mean: f64, std: f64 },
}

impl Distribution {
    /// The random bits in each fraction behind an element of `dtype`. A uniform one has no more than
    /// the dtype, so that none is rounded up to 1.
    pub fn fraction_bits(self, dtype: DType) -> u32 {
        let drawn_as = if matches!(self, Self::Uniform { .. }) { dtype } else { dtype.widened() };
        drawn_as.float_format().map_or(24, |format| format.precision())
    }
}
