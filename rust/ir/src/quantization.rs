//! GGUF's formats of quantised blocks.

use std::fmt;

use crate::{Result, error};

/// How a run of weights is stored as small whole numbers and their scales.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, non_camel_case_types, reason = "these are GGUF's names")]
pub enum Quantization {
    Q8_0,
    Q4_0,
    Q4_1,
    Q5_0,
    Q5_1,
    Q4_K,
    Q5_K,
    Q6_K,
}

use Quantization::*;

impl Quantization {
    /// All of them, in the order of Java's enum.
    pub const ALL: [Self; 8] = [Q8_0, Q4_0, Q4_1, Q5_0, Q5_1, Q4_K, Q5_K, Q6_K];

    /// The one with this name, in any case.
    pub fn named(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            error!(Argument, "there is no format '{name}'. Choose one of {names}.")
        })
    }

    /// Its name in GGUF.
    pub const fn name(self) -> &'static str {
        ["Q8_0", "Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q4_K", "Q5_K", "Q6_K"][self as usize]
    }

    /// The weights in a block.
    #[inline(always)]
    pub const fn weights(self) -> usize {
        if matches!(self, Q4_K | Q5_K | Q6_K) { 256 } else { 32 }
    }

    /// The bytes of a block.
    #[inline(always)]
    pub const fn bytes(self) -> usize {
        [34, 18, 20, 22, 24, 144, 176, 210][self as usize]
    }

    /// The bits of each whole number.
    #[inline(always)]
    pub const fn bits(self) -> u32 {
        [8, 4, 4, 5, 5, 4, 5, 6][self as usize]
    }

    /// Whether a weight is `scale * number + base`. Otherwise it is `scale * (number - offset)`.
    #[inline(always)]
    pub const fn has_base(self) -> bool {
        matches!(self, Q4_1 | Q5_1 | Q4_K | Q5_K)
    }

    /// What is taken from each whole number before it is scaled.
    #[inline(always)]
    pub const fn offset(self) -> i32 {
        if self.has_base() { 0 } else { 1 << (self.bits() - 1) }
    }
}

impl fmt::Display for Quantization {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
