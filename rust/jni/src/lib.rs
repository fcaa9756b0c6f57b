//! The native methods of `dev.tenure.internal`, whose classes document each of them.
//!
//! Java holds handles and never pointers, so no number that it passes can do harm; only [`arrow`]
//! takes addresses. Every method runs inside the error [`boundary`].

mod arrays;
mod arrow;
mod boundary;
mod calls;
mod compiled;
mod control;
mod devices;
mod dynamic;
mod elements;
#[cfg(feature = "faults")]
mod faults;
mod files;
mod generators;
mod lineage;
mod memory;
mod onnx;
mod operators;
mod pipe;
mod pool;
mod primitives;
mod ranges;
mod recordings;
mod records;
mod references;
mod resources;
mod runtime;
mod scalars;
mod symbols;
mod transfers;
mod unload;
mod views;
mod watch;
mod words;
mod writes;
