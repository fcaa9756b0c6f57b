//! A model in the form that is run: nodes over numbered values.

use std::borrow::Cow;
use std::sync::Arc;

use tenure_ir::{Result, error};
use tenure_memory::Array;
use tenure_plan::Operator;

use crate::file::proto::Attribute;

pub(crate) struct Program {
    pub(crate) main: Body,
    /// How many values it has, in all its bodies.
    pub(crate) values: usize,
    /// Whether some node draws random numbers.
    pub(crate) is_random: bool,
    /// Whether its weights have 16 bits, so that it computes in `float32` from its inputs to its outputs.
    pub(crate) widens: bool,
}

/// A graph.
pub(crate) struct Body {
    pub(crate) inputs: Vec<usize>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) outputs: Vec<usize>,
    /// The values from outside that it reads.
    pub(crate) captures: Vec<usize>,
}

pub(crate) struct Node {
    /// The name of its operator, and the number by which that is found.
    pub(crate) kind: &'static str,
    pub(crate) operator: usize,
    /// The user's own operator, if Tenure lacks one.
    pub(crate) bound: Option<Arc<dyn Operator>>,
    pub(crate) name: String,
    pub(crate) inputs: Vec<Option<usize>>,
    /// Those that something reads.
    pub(crate) outputs: Vec<Option<usize>>,
    pub(crate) settings: Settings,
    /// What its operator has made of its attributes.
    pub(crate) tables: Vec<Array>,
    /// Its graphs, by the names of their attributes.
    pub(crate) bodies: Vec<(String, Arc<Body>)>,
    /// The values that no later node reads.
    pub(crate) releases: Vec<usize>,
}

/// The attributes of a node.
#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) attributes: Vec<Attribute>,
    /// That of the default domain.
    pub(crate) opset: i64,
}

impl Settings {
    pub(crate) fn get(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub(crate) fn maybe_int(&self, name: &str) -> Option<i64> {
        self.get(name).map(|attribute| attribute.int.unwrap_or(0))
    }

    pub(crate) fn int(&self, name: &str, default: i64) -> i64 {
        self.maybe_int(name).unwrap_or(default)
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.int(name, 0) != 0
    }

    /// An integer that must be there, and be positive.
    pub(crate) fn count(&self, name: &str) -> Result<usize> {
        match self.int(name, 0) {
            count @ 1..=0x7FFF_FFFF => Ok(count as usize),
            other => Err(error!(Argument, "its {name} cannot be {other}")),
        }
    }

    pub(crate) fn maybe_float(&self, name: &str) -> Option<f64> {
        self.get(name).map(|attribute| attribute.float.unwrap_or(0.0).into())
    }

    pub(crate) fn float(&self, name: &str, default: f64) -> f64 {
        self.maybe_float(name).unwrap_or(default)
    }

    pub(crate) fn text<'a>(&'a self, name: &str, default: &'a str) -> Cow<'a, str> {
        self.get(name)
            .and_then(|attribute| attribute.text.as_deref())
            .map_or(default.into(), String::from_utf8_lossy)
    }

    /// It is empty if the attribute is not there.
    pub(crate) fn list(&self, name: &str) -> &[i64] {
        self.get(name).map_or(&[], |attribute| &attribute.ints)
    }

    pub(crate) fn floats(&self, name: &str) -> &[f32] {
        self.get(name).map_or(&[], |attribute| &attribute.floats)
    }

    pub(crate) fn texts(&self, name: &str) -> &[Vec<u8>] {
        self.get(name).map_or(&[], |attribute| &attribute.texts)
    }
}
