//! ONNX models in and out.
//!
//! A model that is loaded becomes a [`Symbol`] with one step, whose constants are the weights. Once
//! that step knows its inputs' sizes, each node calls the catalogue's operations. So this crate has no
//! kernel, and a model is planned, fused and differentiated as any other graph is.
//!
//! `file` reads and writes the bytes. `import` brings a model to one flat, modern form, `lower` runs
//! that on placeholders, and `operators` says what each node does. `export` goes the other way.
//!
//! ```
//! use tenure_graph::{Cell, Mode, Recording, Symbol};
//! use tenure_ir::Number::Int;
//! use tenure_memory::{Allocator, Pool};
//! use tenure_ops::{Context, Value, catalogue, creation};
//!
//! tenure_cpu::register();
//! let (pool, allocator) = (Pool::host(), Allocator::Pool(Pool::host()));
//! let count = |n| creation::arange(Context::new(allocator), None, None, Int(0), Int(n), Int(1));
//! let (x, recording) = (Cell::new(count(3)?), Recording::new(pool, Mode::Deferred));
//! let mut call = recording.call(catalogue::find("square").unwrap());
//! let argument = Value::Array(call.array(&x)?);
//! let y = call.record(vec![argument])?.remove(0);
//! let symbol = Symbol::extract(&recording, &[("x".into(), x)], &[("y".into(), y)])?;
//!
//! let mut bytes = Vec::new();
//! tenure_onnx::write(allocator.into(), &mut bytes, &symbol)?;
//! let squares = tenure_onnx::read(allocator.into(), &mut &bytes[..], &[])?.run(allocator, vec![count(4)?])?;
//! assert_eq!(tenure_ops::print(&squares[0])?, "array([0, 1, 4, 9])");
//! # Ok::<(), tenure_ir::Error>(())
//! ```
#![forbid(unsafe_code)]

mod file {
    //! The bytes of a model and of its tensors.

    pub(crate) mod external;
    pub(crate) mod proto;
    pub(crate) mod sieve;
    pub(crate) mod tensors;
    pub(crate) mod writing;
}

mod lower {
    //! Running a model's nodes on placeholders.

    pub(crate) mod machine;
    pub(crate) mod op;
    pub(crate) mod operator;
    pub(crate) mod program;
    pub(crate) mod value;
}

mod operators;

mod import {
    //! From a file's messages to a symbol.

    pub(crate) mod arrange;
    pub(crate) mod binding;
    pub(crate) mod compile;
    pub(crate) mod flatten;
    pub(crate) mod model;
    pub(crate) mod order;
    pub(crate) mod upgrade;
}

mod export;

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;

use tenure_formats::Supply;
use tenure_formats::failure::unreadable;
use tenure_graph::{Operator, Symbol};
use tenure_ir::{Result, ensure};
use tenure_memory::Allocator;

pub use crate::export::operations::exported_operations;
use crate::file::{sieve, writing};
pub use crate::import::model::{decode, labels, metadata};
pub use crate::operators::table::supported_operators;

/// Reads a model, with any external data that lies in its folder. The user's `operators` run the nodes
/// that Tenure lacks.
pub fn load(allocator: Allocator, path: &Path, operators: &[Arc<dyn Operator>]) -> Result<Symbol> {
    let load = || {
        ensure!(!path.is_dir(), Format, "this is a folder. Give the path of the .onnx file in it.");
        let file = File::open(path).map_err(unreadable)?;
        let len = file.metadata().ok().filter(|x| x.is_file()).map(|x| x.len());
        let contents = sieve::read(allocator.into(), &mut BufReader::new(file), len)?;
        import::model::import(allocator.into(), contents, Some(path), operators)
    };
    load().map_err(|error| error.about(path.display()))
}

/// As [`load`], to the end of a stream. The model can have no external data.
pub fn read(
    supply: Supply,
    reader: &mut dyn Read,
    operators: &[Arc<dyn Operator>],
) -> Result<Symbol> {
    import::model::import(
        supply,
        sieve::read(supply, &mut BufReader::new(reader), None)?,
        None,
        operators,
    )
}

/// Writes a model. If it would pass 2 GB, its weights go to a second file, whose name has `.data` added.
pub fn save(allocator: Allocator, path: &Path, symbol: &Symbol) -> Result<()> {
    writing::save(
        allocator.into(),
        path,
        export::graph::export(allocator.pool(), symbol)?,
        writing::MOST_BYTES,
    )
    .map_err(|error| error.about(path.display()))
}

/// As [`save`], to a stream. The model must be under 2 GB.
pub fn write(supply: Supply, writer: &mut dyn Write, symbol: &Symbol) -> Result<()> {
    writing::write(supply, writer, supply.retrying(|to| export::graph::export(to.pool(), symbol))?)
}
