//! From a symbol to a model.
//!
//! `graph` goes through the steps. Each operation has a rule in one of the families, which gives a
//! `formula` of ONNX's operators. A rule sees ranks and never sizes, so free sizes stay free.

mod arguments;
mod elementwise;
mod formula;
pub(crate) mod graph;
mod indexing;
mod layers;
mod models;
mod nodes;
mod numbers;
pub(crate) mod operations;
mod rule;
mod shapes;
