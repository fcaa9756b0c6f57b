//! Reading a model so that its weights go straight into arrays.
//!
//! The sieve follows the messages that can hold a tensor, and copies all else. What is left is small,
//! its depth is bounded, and the memory that it takes once it is decoded has been admitted.

use std::io::BufRead;

use prost::Message;
use prost::encoding::encode_varint;
use tenure_backend::with_stack;
use tenure_formats::elements::{self, ByteOrder};
use tenure_formats::failure::unreadable;
use tenure_formats::{Supply, identify};
use tenure_ir::{Error, ErrorKind, Result, cancel, ensure, error};
use tenure_memory::Array;

use super::proto::{Entry, Model, Tensor};
use super::tensors::stored_form;

/// How deep graphs may nest, and so may calls of functions.
pub(crate) const MOST_NESTED: usize = 24;

/// What one level of any recursion over graphs takes.
pub(crate) const STACK: usize = 192 << 10;

/// No protocol buffer is longer.
const MOST_BYTES: u64 = 1 << 31;

/// A tensor with fewer bytes stays in its message.
const LEAST_SIEVED: u64 = 1024;

/// The tags of a tensor's raw data, and of the field that takes its place.
const RAW: u64 = 9;
const SIEVED: u64 = 1000;

/// A model, and the arrays that its tensors refer to.
pub(crate) struct Contents {
    pub(crate) model: Model,
    pub(crate) arrays: Vec<Array>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Model,
    Function,
    Graph,
    Node,
    Attribute,
    Tensor,
}

impl Kind {
    /// What a field is, if it may hold a tensor.
    fn of_field(self, tag: u64) -> Option<Self> {
        Some(match (self, tag) {
            (Self::Model, 7) | (Self::Attribute, 6) => Self::Graph,
            (Self::Model, 25) => Self::Function,
            (Self::Graph, 1) | (Self::Function, 7) => Self::Node,
            (Self::Node, 5) | (Self::Function, 11) => Self::Attribute,
            (Self::Graph | Self::Attribute, 5) => Self::Tensor,
            _ => return None,
        })
    }

    /// The most that a byte of another field becomes, once it is decoded into a list that has doubled.
    fn growth(self, tag: u64) -> usize {
        match (self, tag) {
            (Self::Graph, 11 | 12) => 48,
            (Self::Attribute, 8) | (Self::Tensor, 1 | 5 | 7 | 11) => 16,
            _ => 3,
        }
    }
}

/// Reads to the end. `len` is the number of bytes, if that is known.
pub(crate) fn read(supply: Supply, reader: &mut dyn BufRead, len: Option<u64>) -> Result<Contents> {
    let start = reader.fill_buf().map_err(unreadable)?;
    let (start, mut skeleton) = (start[..start.len().min(512)].to_vec(), Vec::new());
    let mut sieve =
        Sieve { supply, reader, position: 0, needed: 0, admitted: 0, arrays: Vec::new() };
    let mut decode = || {
        ensure!(
            len.is_none_or(|len| len <= MOST_BYTES),
            Format,
            "an ONNX file cannot pass 2 GB. Save its weights as external data."
        );
        sieve.message(Kind::Model, len, 0, &mut skeleton)?;
        supply.admit(sieve.needed)?;
        let model = with_stack(4 * STACK, || Model::decode(&skeleton[..])).map_err(damaged)?;
        ensure!(model.graph.is_some(), Format, "this is no ONNX model: it has no graph");
        Ok(model)
    };
    match decode() {
        Ok(model) => Ok(Contents { model, arrays: sieve.arrays }),
        // A model starts with its version, as field 1.
        Err(error) if error.kind() == ErrorKind::Format && start.first() != Some(&8) => {
            Err(identify(&start).map_or(error, |other| other.about("not an ONNX model")))
        }
        Err(error) => Err(error),
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    error!(Format, "this is no ONNX model, or it is damaged: {cause}")
}

struct Sieve<'a> {
    supply: Supply<'a>,
    reader: &'a mut dyn BufRead,
    position: u64,
    /// The bytes that decoding will take, and how many of those were last found to fit.
    needed: usize,
    admitted: usize,
    arrays: Vec<Array>,
}

impl Sieve<'_> {
    /// Copies a message to `out`. It ends at `end`, or else with the input.
    fn message(
        &mut self,
        kind: Kind,
        end: Option<u64>,
        depth: usize,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        ensure!(depth <= MOST_NESTED + 1, Format, "its graphs nest more than {MOST_NESTED} deep");
        let (limit, mut has_looked) = (end.unwrap_or(MOST_BYTES), false);
        while self.position < limit
            && (end.is_some() || !self.reader.fill_buf().map_err(unreadable)?.is_empty())
        {
            let key = self.varint()?;
            let (tag, start) = (key >> 3, out.len());
            encode_varint(key, out);
            let len = match key & 7 {
                0 => {
                    encode_varint(self.varint()?, out);
                    0
                }
                1 => 8,
                2 => self.varint()?,
                5 => 4,
                _ => {
                    return Err(damaged(format_args!(
                        "byte {} starts no field",
                        self.position - 1
                    )));
                }
            };
            ensure!(
                self.position <= limit && len <= limit - self.position,
                Format,
                "this is no ONNX model, or it is cut short: the field at byte {} does not end in time",
                self.position
            );
            let inner = kind.of_field(tag).filter(|_| key & 7 == 2);
            self.need(match key & 7 {
                2 if inner.is_some() || kind == Kind::Graph => 2 * size_of::<Tensor>(),
                2 => 2 * size_of::<Entry>(),
                _ => 16,
            })?;
            if let Some(inner) = inner {
                let (mut own, end, depth) = (
                    Vec::new(),
                    Some(self.position + len),
                    depth + usize::from(inner == Kind::Graph),
                );
                with_stack(STACK, || self.message(inner, end, depth, &mut own))?;
                encode_varint(own.len() as u64, out);
                out.extend(own);
            } else if (kind, key) == (Kind::Tensor, RAW << 3 | 2)
                && len >= LEAST_SIEVED
                && !std::mem::replace(&mut has_looked, true)
                && self.take_out(&out[..start], len)?
            {
                out.truncate(start);
                encode_varint(SIEVED << 3, out);
                encode_varint(self.arrays.len() as u64 - 1, out);
            } else {
                if key & 7 == 2 {
                    encode_varint(len, out);
                }
                self.copy(len, kind.growth(tag), out)?;
                if (kind, tag) == (Kind::Tensor, SIEVED) {
                    out.truncate(start);
                }
            }
        }
        Ok(())
    }

    /// Reads raw data into an array, if the fields `before` it describe one of that many bytes.
    fn take_out(&mut self, before: &[u8], len: u64) -> Result<bool> {
        let form = Tensor::decode(before).ok().and_then(|tensor| stored_form(&tensor).ok());
        let Some((dtype, layout)) =
            form.filter(|(dtype, layout)| elements::byte_len(*dtype, layout) == len)
        else {
            return Ok(false);
        };
        self.arrays.push(elements::read(
            self.supply,
            &mut self.reader,
            dtype,
            ByteOrder::Little,
            layout,
        )?);
        self.position += len;
        Ok(true)
    }

    fn copy(&mut self, len: u64, growth: usize, out: &mut Vec<u8>) -> Result<()> {
        let end = self.position + len;
        while self.position < end {
            let (start, piece) = (out.len(), (end - self.position).min(1 << 16) as usize);
            self.need(piece * growth)?;
            out.resize(start + piece, 0);
            self.reader.read_exact(&mut out[start..]).map_err(unreadable)?;
            self.position += piece as u64;
        }
        Ok(())
    }

    fn need(&mut self, bytes: usize) -> Result<()> {
        cancel::poll(bytes);
        self.needed += bytes;
        if self.needed > self.admitted + (1 << 16) {
            self.supply.admit(self.needed)?;
            self.admitted = self.needed;
        }
        Ok(())
    }

    fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let mut byte = [0];
            self.reader.read_exact(&mut byte).map_err(unreadable)?;
            (value, self.position) =
                (value | u64::from(byte[0] & 0x7F) << shift, self.position + 1);
            if byte[0] < 0x80 {
                return Ok(value);
            }
        }
        Err(damaged(format_args!("the number before byte {} is too long", self.position)))
    }
}
