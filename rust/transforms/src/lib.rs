//! Transforms of a list of primitives. Each adds ordinary instructions to the list, which therefore
//! fuse with the rest and can be transformed again.
#![forbid(unsafe_code)]

mod gradient {
    //! Reverse-mode differentiation. Rules are stated for primitives, so every operation inherits one.

    mod algebra;
    mod attention;
    pub(crate) mod backward;
    mod complex;
    mod control;
    mod convolution;
    mod elementwise;
    mod factorization;
    mod network;
    mod products;
    mod quantized;
    mod structure;
}

pub use gradient::backward::gradients;
