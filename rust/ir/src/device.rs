//! Where an array lies.

use std::fmt;

/// A processor with its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Device {
    /// The host.
    Cpu,
    /// The CUDA device of this index.
    Cuda(u8),
}

impl Device {
    /// How many kinds there are, each with a back end of its own.
    pub const KINDS: usize = 2;

    /// The number of its kind.
    #[inline]
    pub fn kind(self) -> usize {
        match self {
            Self::Cpu => 0,
            Self::Cuda(_) => 1,
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => f.write_str("cpu"),
            Self::Cuda(index) => write!(f, "cuda:{index}"),
        }
    }
}
