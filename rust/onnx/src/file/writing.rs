//! Writing a model, whose weights go straight from their arrays to the file.

use std::io::Write;
use std::path::Path;

use prost::Message;
use prost::encoding::encode_varint;
use tenure_backend::with_stack;
use tenure_formats::failure::unwritable;
use tenure_formats::replace::{Draft, commit_all};
use tenure_formats::{Supply, elements};
use tenure_ir::{Device, Result, ensure, error};
use tenure_memory::Array;
use tenure_ops::Context;

use super::proto::{Entry, Graph, Model};
use super::sieve::STACK;
use super::tensors::header;

/// The most that a protocol buffer can hold.
pub(crate) const MOST_BYTES: u64 = i32::MAX as u64;

/// Smaller tensors stay in the model, where the inference of shapes can read them.
const LEAST_EXTERNAL: u64 = 1024;

/// External tensors start at multiples of this, so that they can be mapped.
const ALIGNMENT: u64 = 1 << 16;

/// A model without its graph, that graph without its initializers, and those.
pub(crate) struct Exported {
    pub(crate) model: Model,
    pub(crate) graph: Graph,
    pub(crate) weights: Vec<(String, Array)>,
}

/// Bytes, each run of which may be followed by the elements of an array.
struct Pieces(Vec<(Vec<u8>, Option<Array>)>);

/// Writes a model, with its weights in a file of their own if it would have more than `most` bytes.
pub(crate) fn save(supply: Supply, path: &Path, exported: Exported, most: u64) -> Result<()> {
    let (mut pieces, mut drafts) = (encode(supply, &exported, None)?.0, Vec::new());
    if pieces.len() > most {
        let name = path.file_name().and_then(|name| name.to_str());
        let name = name
            .ok_or_else(|| error!(Argument, "a model with external data needs a name in Unicode"))?
            .to_owned()
            + ".data";
        let data;
        (pieces, data) = encode(supply, &exported, Some(&name))?;
        ensure!(
            pieces.len() <= MOST_BYTES,
            Argument,
            "the graph passes 2 GB even without its weights"
        );
        drafts.push(Draft::write(&path.with_file_name(name), |out| data.write(supply, out))?);
    }
    drafts.push(Draft::write(path, |out| pieces.write(supply, out))?);
    commit_all(drafts)
}

pub(crate) fn write(supply: Supply, out: &mut dyn Write, exported: Exported) -> Result<()> {
    let (pieces, _) = encode(supply, &exported, None)?;
    ensure!(
        pieces.len() <= MOST_BYTES,
        Argument,
        "a model past 2 GB needs external data. Save it to a local file."
    );
    pieces.write(supply, out)
}

/// The model, and any external data that goes to the file of this name.
fn encode(
    supply: Supply,
    Exported { model, graph, weights }: &Exported,
    external: Option<&str>,
) -> Result<(Pieces, Pieces)> {
    let start = |tag: u64, len: u64| {
        let mut bytes = Vec::new();
        [tag << 3 | 2, len].into_iter().for_each(|number| encode_varint(number, &mut bytes));
        bytes
    };
    let (mut initializers, mut data, mut end) = (Pieces(Vec::new()), Pieces(Vec::new()), 0u64);
    for (name, x) in weights {
        let (mut tensor, len) = (header(name, x)?, bytes_of(x));
        let Some(file) = external.filter(|_| len >= LEAST_EXTERNAL) else {
            let fields = [tensor.encode_to_vec(), start(9, len)].concat();
            initializers
                .0
                .push(([start(5, fields.len() as u64 + len), fields].concat(), Some(x.clone())));
            continue;
        };
        let offset = if len < 16 * ALIGNMENT {
            end.next_multiple_of(64)
        } else {
            end.next_multiple_of(ALIGNMENT)
        };
        tensor.location = 1;
        tensor.external = vec![
            Entry::new("location", file),
            Entry::new("offset", offset),
            Entry::new("length", len),
        ];
        initializers
            .0
            .push(([start(5, tensor.encoded_len() as u64), tensor.encode_to_vec()].concat(), None));
        data.0.push((vec![0; (offset - end) as usize], Some(x.clone())));
        end = offset + len;
    }
    let graph = with_stack(4 * STACK, || {
        supply.admit(graph.encoded_len()).map(|()| graph.encode_to_vec())
    })?;
    let first = [model.encode_to_vec(), start(7, initializers.len() + graph.len() as u64), graph]
        .map(|bytes| (bytes, None));
    Ok((Pieces(first.into_iter().chain(initializers.0).collect()), data))
}

fn bytes_of(x: &Array) -> u64 {
    elements::byte_len(x.dtype(), x.layout())
}

impl Pieces {
    fn len(&self) -> u64 {
        self.0.iter().fold(0, |sum, (bytes, x)| {
            sum.saturating_add(bytes.len() as u64 + x.as_ref().map_or(0, bytes_of))
        })
    }

    fn write(&self, supply: Supply, out: &mut dyn Write) -> Result<()> {
        for (bytes, x) in &self.0 {
            out.write_all(bytes).map_err(unwritable)?;
            if let Some(x) = x {
                elements::write(
                    supply,
                    out,
                    &supply.retrying(|to| Context::new(to).transfer(x, Device::Cpu))?,
                )?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use tenure_ir::DType;
    use tenure_memory::{Allocator, Pool};

    use super::*;
    use crate::file::proto::{Node, Opset, ValueInfo};
    use crate::file::tensors::INT64;
    use crate::file::{external::Folder, sieve};

    #[test]
    fn weights_go_to_a_second_file_when_the_model_would_be_too_large() {
        tenure_cpu::register();
        let (allocator, folder) = (Allocator::Pool(Pool::host()), tempfile::tempdir().unwrap());
        let (cx, supply, path) =
            (Context::new(allocator), allocator.into(), folder.path().join("m.onnx"));
        let weights = [3, 201, 200_000].map(|len| (len.to_string(), cx.count_to(len).unwrap()));
        let graph = Graph {
            nodes: vec![Node::new("Identity", &["3"], &["y"], Vec::new())],
            outputs: vec![ValueInfo::tensor("y", INT64, None)],
            ..Graph::default()
        };
        let model = Model { ir_version: 10, opsets: vec![Opset::default()], ..Model::default() };
        save(supply, &path, Exported { model, graph, weights: weights.to_vec() }, 1 << 20).unwrap();

        let bytes = std::fs::read(&path).unwrap();
        let tensors =
            sieve::read(supply, &mut &bytes[..], None).unwrap().model.graph.unwrap().initializers;
        assert_eq!(Vec::from_iter(tensors.iter().map(|tensor| tensor.location)), [0, 1, 1]);
        for (tensor, (_, expected)) in tensors.iter().zip(&weights).skip(1) {
            let read = Folder::of(Some(&path)).read(supply, tensor).unwrap();
            assert_eq!(read.dtype(), DType::Int64);
            assert!(read.storage()[..8 * read.size()] == expected.storage()[..8 * expected.size()]);
        }
    }
}
