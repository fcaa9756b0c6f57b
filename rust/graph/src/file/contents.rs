//! The arrays and the metadata, with their checksum.

use std::sync::Arc;

use tenure_ir::{Device, Error, ErrorKind, Result, cancel, ensure, error};
use tenure_memory::{Allocator, Array};
use tenure_ops::Context;
use tenure_plan::Operator;

use super::read::{Decoder, Means};
use super::schema::{self, VERSION, malformed, parse};
use super::{read, write};
use crate::functions::symbol::Symbol;

const GRAPH_KEY: &str = "tenure.graph";
const CHECKSUM_KEY: &str = "tenure.crc32";

/// Roughly the most that the JSON of a step takes in memory.
const BYTES_PER_STEP: usize = 1536;

/// Named arrays, and keys with their values.
type Contents = (Vec<(String, Array)>, Vec<(String, String)>);

impl Symbol {
    /// What its file holds.
    pub fn to_contents(&self, allocator: Allocator, decode: Decoder) -> Result<Contents> {
        let pool = allocator.pool();
        pool.admit(self.function.graph.steps_written_out().saturating_mul(BYTES_PER_STEP))?;
        pool.admit(4 * self.graph().bookkeeping())?;
        let (operators, mut names) = (&self.graph().operators(), Vec::<String>::new());
        for name in operators.iter().map(|operator| operator.name()) {
            ensure!(
                !names.iter().any(|other| other == name),
                Argument,
                "two operators have the name '{name}', and a file could not tell them apart. Build it \
                 once, or give each a name of its own."
            );
            names.push(name.into());
        }
        let (document, means) = (write::document(self, names), Means { pool, decode, operators });
        let on_host = |x| Context::new(allocator).transfer(x, Device::Cpu);
        let arrays = self.constants().map(on_host).collect::<Result<Vec<_>>>()?;
        let text = serde_json::to_string(&document).expect("it has only strings as keys");
        let checksum = checksum(allocator, &text, arrays.iter())?;
        let schema::Document { constants, graph, .. } = document;
        drop(graph);
        let constants: Vec<_> = constants.into_iter().zip(arrays).collect();
        // Reading it back is the one way to be sure that no file is written which cannot be read.
        read::symbol(means, parse(pool, &text)?, constants.clone()).map_err(|error| {
            recast(error, |cause| {
                error!(Argument, "this symbol could not be loaded again: {cause}")
            })
        })?;
        Ok((constants, vec![(GRAPH_KEY.into(), text), (CHECKSUM_KEY.into(), checksum)]))
    }

    /// Undoes [`Self::to_contents`], with the `operators` that it names. Nothing in them is trusted.
    pub fn from_contents(
        allocator: Allocator,
        (arrays, metadata): Contents,
        decode: Decoder,
        operators: &[Arc<dyn Operator>],
    ) -> Result<Self> {
        let entry =
            |key: &str| metadata.iter().find(|entry| entry.0 == key).map(|entry| entry.1.as_str());
        let text = entry(GRAPH_KEY)
            .ok_or_else(|| error!(Format, "this is no symbol: its metadata has no {GRAPH_KEY}"))?;
        let schema::Header { version } = serde_json::from_str(text).map_err(malformed)?;
        ensure!(
            (1..=VERSION).contains(&version),
            Format,
            "the graph has format version {version}, and this Tenure reads 1 to {VERSION}. Use a newer one."
        );
        let pool = allocator.pool();
        let mut document: schema::Document = parse(pool, text)?;
        document.operators.retain(|name| operators.iter().all(|given| given.name() != name));
        ensure!(
            document.operators.is_empty(),
            Format,
            "it calls the operators {:?}, whose code is in no file. Pass them to load.",
            document.operators
        );
        let symbol =
            read::symbol(Means { pool, decode, operators }, document, arrays).map_err(|error| {
                recast(error, |cause| error!(Format, "the graph is invalid: {cause}"))
            })?;
        if let Some(stored) = entry(CHECKSUM_KEY) {
            let actual = checksum(allocator, text, symbol.constants())?;
            ensure!(
                actual == stored,
                Format,
                "the file is damaged: its checksum is {actual}, not {stored}"
            );
        }
        Ok(symbol)
    }
}

/// Blames the graph for an error in reading it, unless that has another cause.
fn recast(error: Error, blame: impl FnOnce(Error) -> Error) -> Error {
    match error.kind() {
        ErrorKind::Internal | ErrorKind::OutOfMemory | ErrorKind::Thrown => error,
        _ => blame(error),
    }
}

fn checksum<'a>(
    allocator: Allocator,
    graph: &str,
    constants: impl Iterator<Item = &'a Array>,
) -> Result<String> {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(graph.as_bytes());
    for constant in constants {
        let dense = Context::new(allocator).dense(constant, constant.dtype())?;
        let bytes = dense.contiguous_bytes().expect("it is dense");
        cancel::chunks(bytes).for_each(|run| hasher.update(run));
    }
    Ok(format!("{:08x}", hasher.finalize()))
}
