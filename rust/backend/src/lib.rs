//! What Tenure asks of a kind of device: to allocate, to copy, to declare a kernel's scratch, and to
//! run it.
//!
//! The crates above this one reach a device only through [`backend`]. Whoever links a back end
//! [registers](register) it.
//!
//! A kernel's other resource is random numbers. That need is the same on every device, so
//! [`tenure_ir::Primitive::is_random`] declares it.
#![forbid(unsafe_code)]

mod devices;
pub mod errors;
mod interface;
mod operand;
mod scratch;
mod stack;

pub use devices::{allocator_on, backend, common_device, pool_on, read, read_with, register, trim};
pub use interface::{Backend, Head, Inputs, Kernel, Launch, Masks, Outputs};
pub use operand::{Operand, number_bits};
pub use scratch::Scratch;
pub use stack::{is_on_own_stack, with_stack};
