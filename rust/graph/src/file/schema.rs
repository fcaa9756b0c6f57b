//! The JSON of a symbol's file. A number that stands for an array is that of a value in its graph.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tenure_ir::{Error, Result, error};
use tenure_memory::Pool;

/// The newest version. A graph is written as the oldest that has what it needs.
pub(super) const VERSION: u64 = 4;

/// Roughly the most that one character of JSON becomes in memory.
const BYTES_PER_CHARACTER: usize = 12;

pub(super) fn parse<T: DeserializeOwned>(pool: &'static Pool, text: &str) -> Result<T> {
    pool.admit(text.len() * BYTES_PER_CHARACTER)?;
    serde_json::from_str(text).map_err(malformed)
}

pub(super) fn malformed(cause: serde_json::Error) -> Error {
    error!(Format, "the graph is malformed: {cause}")
}

/// What every version has.
#[derive(Deserialize)]
pub(super) struct Header {
    pub(super) version: u64,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Document {
    pub(super) version: u64,
    pub(super) inputs: Vec<String>,
    pub(super) constants: Vec<String>,
    pub(super) outputs: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) random: bool,
    /// The names of the user's operators that it calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) operators: Vec<String>,
    pub(super) graph: Graph,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Graph {
    pub(super) leaves: Vec<Spec>,
    pub(super) steps: Vec<Step>,
    pub(super) outputs: Vec<usize>,
    pub(super) guards: Vec<Guard>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) open: Vec<usize>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spec {
    pub(super) dtype: String,
    pub(super) shape: Vec<usize>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Guard {
    pub(super) value: usize,
    pub(super) axes: Vec<usize>,
    pub(super) size: bool,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Step {
    pub(super) op: String,
    pub(super) arguments: BTreeMap<String, Argument>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) integers: Vec<Integers>,
    pub(super) results: Vec<Spec>,
}

/// An argument, or a part of one, that is the elements of a value.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Integers {
    pub(super) argument: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) part: Option<usize>,
    pub(super) value: usize,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) enum Argument {
    Array(usize),
    Arrays(Vec<usize>),
    Bool(bool),
    Int(i64),
    /// As text, since JSON has no NaN and no infinities, and its readers may round.
    Float(String),
    Text(String),
    Dtype(String),
    Ints(Vec<i64>),
    Index(Vec<Item>),
    Stream {
        seed: u64,
        draw: u64,
        /// The value that says how many more draws came before.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        after: Option<usize>,
    },
    /// The text of a [`Graph`]. It is read by itself, so that its depth is known by then.
    Graph(Box<RawValue>),
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) enum Item {
    At(i64),
    Slice { start: Option<i64>, stop: Option<i64>, step: i64 },
    NewAxis,
    Ellipsis,
    Array(usize),
}
