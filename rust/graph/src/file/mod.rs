//! A symbol as the arrays and the metadata of a safetensors file. `docs/symbol-format.md` is the
//! specification, and [`schema`] its outline.

mod contents;
mod read;
mod schema;
mod write;

pub use read::Decoder;
