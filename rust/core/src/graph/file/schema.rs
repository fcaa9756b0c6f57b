//! The JSON of a symbol's file. A number that stands for an array is that of a value in its graph.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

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
    pub(super) graph: Graph,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Graph {
    pub(super) leaves: Vec<Spec>,
    pub(super) steps: Vec<Step>,
    pub(super) outputs: Vec<usize>,
    pub(super) guards: Vec<Guard>,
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
    pub(super) results: Vec<Spec>,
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
