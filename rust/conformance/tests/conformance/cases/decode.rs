//! Reading a line that `tests/conformance/encoding.py` wrote. `None` means that it is malformed.

use std::ops::Range;

use serde_json::Value as Json;
use tenure_ir::{DType, ErrorKind, Index, Number};
use tenure_memory::Array;
use tenure_ops::catalogue::Param;
use tenure_ops::{ParamKind, Selector, Value};

use super::subject::Subject;
use crate::DEVICE;
use crate::plain::{self, Plain};

pub struct Case {
    pub subject: Subject,
    /// Every array among the arguments, in order.
    pub arrays: Vec<Plain>,
    arguments: Vec<Argument>,
    pub expected: Expected,
    pub ulps: u64,
    pub near: f64,
}

pub enum Expected {
    Arrays(Vec<Plain>),
    Text(String),
    Error { kind: ErrorKind, says: String },
}

/// Arrays are positions in [`Case::arrays`], since each run lays them out anew.
enum Argument {
    Array(usize),
    Arrays(Range<usize>),
    /// Basic items, with `None` for each array from the given position on.
    Index(Vec<Option<Index>>, usize),
    Other(Value),
}

impl Case {
    pub fn decode(line: &str) -> Option<Self> {
        let json: Json = serde_json::from_str(line).ok()?;
        let subject = Subject::named(json["op"].as_str()?)?;
        // No case names a device.
        let is_device = |param: &&Param| param.kind == ParamKind::Device;
        let params: Vec<_> = subject.params().iter().filter(|param| !is_device(param)).collect();
        let mut arrays = Vec::new();

        // An argument that no parameter takes would silently test something else.
        let positional = json["args"].as_array().map_or(0, Vec::len);
        let by_name = params.get(positional..)?;
        let mut names = json["named"].as_object().into_iter().flat_map(|named| named.keys());
        names.all(|name| by_name.iter().any(|param| param.name == name)).then_some(())?;

        let argument = |(n, param): (usize, &Param)| match json["args"]
            .get(n)
            .unwrap_or(&json["named"][param.name])
        {
            Json::Null => left_out(param).map(Argument::Other),
            given => argument(param.kind, given, &mut arrays),
        };
        let mut arguments: Vec<_> =
            params.into_iter().enumerate().map(argument).collect::<Option<_>>()?;
        if let Some(n) = subject.params().iter().position(|param| is_device(&param)) {
            arguments.insert(n, Argument::Other(Value::Device(*DEVICE)));
        }
        // A stated bound is for real numbers.
        let stated = subject.stated_ulps().filter(|_| arrays.iter().all(|x| !x.dtype.is_complex()));
        let ulps = stated.or(json["ulps"].as_u64()).unwrap_or(0);
        let near = json["near"].as_f64().unwrap_or(0.0);
        Some(Self { subject, arrays, arguments, expected: expected(subject, &json)?, ulps, near })
    }

    /// The arguments, with `arrays` standing for [`Self::arrays`].
    pub fn arguments(&self, arrays: Vec<Array>) -> Vec<Value> {
        let value = |argument: &Argument| match argument {
            Argument::Array(n) => Value::Array(arrays[*n].clone()),
            Argument::Arrays(range) => Value::Arrays(arrays[range.clone()].to_vec()),
            Argument::Index(items, first) => {
                let mut rest = arrays[*first..].iter().cloned().map(Selector::Array);
                Value::Indices(
                    items
                        .iter()
                        .flat_map(|item| item.map(Selector::Basic).or_else(|| rest.next()))
                        .collect(),
                )
            }
            Argument::Other(value) => value.clone(),
        };
        self.arguments.iter().map(value).collect()
    }
}

fn expected(subject: Subject, json: &Json) -> Option<Expected> {
    use ErrorKind::{Argument, DType, Index, Shape};
    Some(match (json["error"].as_str(), subject) {
        (Some(name), _) => Expected::Error {
            kind: [Shape, DType, Index, Argument].into_iter().find(|k| format!("{k:?}") == name)?,
            says: json["says"].as_str().unwrap_or_default().into(),
        },
        (None, Subject::Print) => Expected::Text(json["want"].as_str()?.into()),
        (None, _) => Expected::Arrays(
            list(&json["want"], array).or_else(|| Some(vec![array(&json["want"])?]))?,
        ),
    })
}

fn left_out(param: &Param) -> Option<Value> {
    match param.default {
        Some(literal) if param.kind == ParamKind::Text => {
            Some(Value::Text(literal.trim_matches('"').into()))
        }
        Some(literal) if param.kind == ParamKind::Pair => {
            Some(Value::List([literal.parse().ok()?][..].into()))
        }
        Some(literal) => number(&serde_json::from_str(literal).ok()?).map(Value::Number),
        None => param.optional.then_some(Value::Absent),
    }
}

fn argument(kind: ParamKind, json: &Json, arrays: &mut Vec<Plain>) -> Option<Argument> {
    let first = arrays.len();
    Some(Argument::Other(match kind {
        ParamKind::Array | ParamKind::Operand if number(json).is_none() => {
            arrays.push(array(json)?);
            return Some(Argument::Array(first));
        }
        ParamKind::Arrays => {
            arrays.append(&mut list(json, array)?);
            return Some(Argument::Arrays(first..arrays.len()));
        }
        ParamKind::Text => Value::Text(json.as_str()?.into()),
        ParamKind::DType => Value::DType(dtype(json.as_str()?)?),
        ParamKind::Pair if json.is_i64() => Value::List([json.as_i64()?][..].into()),
        ParamKind::Axes | ParamKind::Sizes | ParamKind::Pair => {
            Value::List(list(json, Json::as_i64)?.into())
        }
        ParamKind::Indices => {
            arrays.extend(json.as_array()?.iter().filter_map(array));
            let item = |json: &Json| {
                if array(json).is_some() { Some(None) } else { index(json).map(Some) }
            };
            return Some(Argument::Index(list(json, item)?, first));
        }
        ParamKind::Array | ParamKind::Generator => return None,
        _ => Value::Number(number(json)?),
    }))
}

fn list<T>(json: &Json, item: impl Fn(&Json) -> Option<T>) -> Option<Vec<T>> {
    json.as_array()?.iter().map(item).collect()
}

fn dtype(name: &str) -> Option<DType> {
    DType::ALL.into_iter().find(|dtype| dtype.name() == name)
}

fn number(json: &Json) -> Option<Number> {
    match json {
        Json::Bool(flag) => Some(Number::Bool(*flag)),
        Json::String(text) => text.parse().ok().map(Number::Float),
        _ => json.as_i64().map(Number::Int).or(json.as_f64().map(Number::Float)),
    }
}

fn index(json: &Json) -> Option<Index> {
    Some(match json {
        Json::Null => Index::NewAxis,
        Json::String(_) => Index::Ellipsis,
        Json::Array(_) => Index::Slice {
            start: json[0].as_i64(),
            stop: json[1].as_i64(),
            step: json[2].as_i64()?,
        },
        _ => Index::At(json.as_i64()?),
    })
}

fn array(json: &Json) -> Option<Plain> {
    let (name, rest) = json.as_str()?.split_once('(')?;
    let (sizes, elements) = rest.split_once(')')?;
    let dtype = dtype(name)?;
    let shape: Vec<_> =
        sizes.split_terminator(',').map(|n| n.parse().ok()).collect::<Option<_>>()?;
    if let Some(seed) = elements.strip_prefix(" seed ") {
        return Some(Plain::seeded(dtype, &shape, seed.parse().ok()?));
    }
    let element = |text: &str| match dtype.is_inexact() {
        true => Some(plain::encode(dtype, text.parse().ok()?)),
        false => Some(plain::wrap(dtype, text.parse().ok()?)),
    };
    let bits: Vec<_> = elements.split_whitespace().map(element).collect::<Option<_>>()?;
    (bits.len() == shape.iter().product::<usize>() * plain::parts(dtype)).then_some(Plain {
        dtype,
        shape,
        bits,
    })
}
