//! Reading and writing elements, in any layout and dtype.

pub(crate) mod cast;
mod convert;
pub(crate) mod copy;
pub(crate) mod element;
pub(crate) mod halves;
pub(crate) mod reader;
pub(crate) mod real;
pub(crate) mod source;
pub(crate) mod streaming;
pub(crate) mod strided;
pub(crate) mod transpose;
