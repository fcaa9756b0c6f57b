//! Transforms of a list of primitives. Each adds ordinary instructions to the list, which therefore
//! fuse with the rest and can be transformed again.
#![forbid(unsafe_code)]

mod gradient {
    //! Differentiation in both directions. Rules are stated for primitives, so every operation inherits one.

    mod algebra;
    mod attention;
    pub(crate) mod backward;
    mod complex;
    mod control;
    mod convolution;
    pub(crate) mod dependence;
    mod elementwise;
    mod factorization;
    pub(crate) mod forward;
    mod forward_control;
    mod network;
    mod products;
    mod quantized;
    mod structure;
}

mod batch {
    //! Turning the instructions for one example into those for a whole batch.

    mod control;
    mod indexing;
    mod looping;
    pub(crate) mod pass;
    mod primitives;
    mod products;
    mod spread;
    pub(crate) mod value;
}

mod jacobian;

pub use batch::pass::batched;
pub use batch::value::{Draws, Value};
pub use gradient::backward::gradients;
pub use gradient::forward::tangents;
pub use jacobian::jacobians;
