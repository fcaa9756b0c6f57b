//! The messages of `onnx.proto`, with the fields that Tenure reads or writes.

use prost::Message;

/// Microsoft's operators, and those of classical machine learning.
pub(crate) const MICROSOFT: &str = "com.microsoft";
pub(crate) const ML: &str = "ai.onnx.ml";

#[derive(Clone, Message)]
#[prost(skip_debug)]
pub(crate) struct Model {
    #[prost(int64, tag = "1")]
    pub(crate) ir_version: i64,
    #[prost(string, tag = "2")]
    pub(crate) producer_name: String,
    #[prost(message, optional, tag = "7")]
    pub(crate) graph: Option<Graph>,
    #[prost(message, repeated, tag = "8")]
    pub(crate) opsets: Vec<Opset>,
    #[prost(message, repeated, tag = "14")]
    pub(crate) metadata: Vec<Entry>,
    #[prost(message, repeated, tag = "25")]
    pub(crate) functions: Vec<Function>,
}

#[derive(Clone, Message)]
#[prost(skip_debug)]
pub(crate) struct Opset {
    #[prost(string, tag = "1")]
    pub(crate) domain: String,
    #[prost(int64, tag = "2")]
    pub(crate) version: i64,
}

#[derive(Clone, Message)]
#[prost(skip_debug)]
pub(crate) struct Entry {
    #[prost(string, tag = "1")]
    pub(crate) key: String,
    #[prost(bytes = "vec", tag = "2")]
    pub(crate) value: Vec<u8>,
}

#[derive(Clone, Message)]
#[prost(skip_debug)]
pub(crate) struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub(crate) nodes: Vec<Node>,
    #[prost(string, tag = "2")]
    pub(crate) name: String,
    #[prost(message, repeated, tag = "5")]
    pub(crate) initializers: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub(crate) inputs: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "12")]
    pub(crate) outputs: Vec<ValueInfo>,
    #[prost(bytes = "vec", repeated, tag = "15")]
    pub(crate) sparse_initializers: Vec<Vec<u8>>,
}

#[derive(Clone, Message)]
#[prost(skip_debug)]
pub(crate) struct Function {
    #[prost(string, tag = "1")]
    pub(crate) name: String,
    #[prost(string, repeated, tag = "4")]
    pub(crate) inputs: Vec<String>,
    #[prost(string, repeated, tag = "5")]
    pub(crate) outputs: Vec<String>,
    #[prost(message, repeated, tag = "7")]
    pub(crate) nodes: Vec<Node>,
    #[prost(message, repeated, tag = "9")]
    pub(crate) opsets: Vec<Opset>,
    #[prost(string, tag = "10")]
    pub(crate) domain: String,
    #[prost(message, repeated, tag = "11")]
    pub(crate) defaults: Vec<Attribute>,
    #[prost(string, tag = "13")]
    pub(crate) overload: String,
}

/// An empty name stands for an input or an output that is left out.
#[derive(Clone, Message)]
#[prost(skip_debug)]
pub(crate) struct Node {
    #[prost(string, repeated, tag = "1")]
    pub(crate) inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub(crate) outputs: Vec<String>,
    #[prost(string, tag = "3")]
    pub(crate) name: String,
    #[prost(string, tag = "4")]
    pub(crate) op_type: String,
    #[prost(message, repeated, tag = "5")]
    pub(crate) attributes: Vec<Attribute>,
    #[prost(string, tag = "7")]
    pub(crate) domain: String,
    #[prost(string, tag = "8")]
    pub(crate) overload: String,
}

#[derive(Clone, Message)]
#[prost(skip_debug)]
pub(crate) struct Attribute {
    #[prost(string, tag = "1")]
    pub(crate) name: String,
    #[prost(float, optional, tag = "2")]
    pub(crate) float: Option<f32>,
    #[prost(int64, optional, tag = "3")]
    pub(crate) int: Option<i64>,
    #[prost(bytes = "vec", optional, tag = "4")]
    pub(crate) text: Option<Vec<u8>>,
    #[prost(message, optional, boxed, tag = "5")]
    pub(crate) tensor: Option<Box<Tensor>>,
    #[prost(message, optional, boxed, tag = "6")]
    pub(crate) graph: Option<Box<Graph>>,
    #[prost(float, repeated, tag = "7")]
    pub(crate) floats: Vec<f32>,
    #[prost(int64, repeated, tag = "8")]
    pub(crate) ints: Vec<i64>,
    #[prost(bytes = "vec", repeated, tag = "9")]
    pub(crate) texts: Vec<Vec<u8>>,
    #[prost(bytes = "vec", optional, tag = "14")]
    pub(crate) type_proto: Option<Vec<u8>>,
    /// Which of the above it has. The numbers are those of the fields, less one, up to the lists of texts.
    #[prost(int32, tag = "20")]
    pub(crate) kind: i32,
    /// In a function, the attribute of the call that it stands for.
    #[prost(string, tag = "21")]
    pub(crate) reference: String,
}

#[derive(Clone, Message)]
#[prost(skip_debug)]
pub(crate) struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    pub(crate) dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    pub(crate) data_type: i32,
    #[prost(float, repeated, tag = "4")]
    pub(crate) floats: Vec<f32>,
    #[prost(int32, repeated, tag = "5")]
    pub(crate) ints: Vec<i32>,
    #[prost(bytes = "vec", repeated, tag = "6")]
    pub(crate) texts: Vec<Vec<u8>>,
    #[prost(int64, repeated, tag = "7")]
    pub(crate) longs: Vec<i64>,
    #[prost(string, tag = "8")]
    pub(crate) name: String,
    #[prost(bytes = "vec", optional, tag = "9")]
    pub(crate) raw: Option<Vec<u8>>,
    #[prost(double, repeated, tag = "10")]
    pub(crate) doubles: Vec<f64>,
    #[prost(uint64, repeated, tag = "11")]
    pub(crate) unsigned: Vec<u64>,
    #[prost(message, repeated, tag = "13")]
    pub(crate) external: Vec<Entry>,
    /// It is 1 for external data.
    #[prost(int32, tag = "14")]
    pub(crate) location: i32,
    /// Not ONNX's: which of the arrays that the sieve has taken out of the file it is.
    #[prost(uint64, optional, tag = "1000")]
    pub(crate) sieved: Option<u64>,
}

#[derive(Clone, Message)]
#[prost(skip_debug)]
pub(crate) struct ValueInfo {
    #[prost(string, tag = "1")]
    pub(crate) name: String,
    #[prost(message, optional, tag = "2")]
    pub(crate) kind: Option<Type>,
}

#[derive(Clone, Message)]
#[prost(skip_debug)]
pub(crate) struct Type {
    #[prost(message, optional, tag = "1")]
    pub(crate) tensor: Option<TensorType>,
    #[prost(bytes = "vec", optional, tag = "4")]
    pub(crate) sequence: Option<Vec<u8>>,
    #[prost(bytes = "vec", optional, tag = "9")]
    pub(crate) optional: Option<Vec<u8>>,
}

#[derive(Clone, Message)]
#[prost(skip_debug)]
pub(crate) struct TensorType {
    #[prost(int32, tag = "1")]
    pub(crate) data_type: i32,
    #[prost(message, optional, tag = "2")]
    pub(crate) shape: Option<Shape>,
}

#[derive(Clone, Message)]
#[prost(skip_debug)]
pub(crate) struct Shape {
    #[prost(message, repeated, tag = "1")]
    pub(crate) dims: Vec<Dimension>,
}

#[derive(Clone, Message)]
#[prost(skip_debug)]
pub(crate) struct Dimension {
    #[prost(int64, optional, tag = "1")]
    pub(crate) size: Option<i64>,
    #[prost(string, optional, tag = "2")]
    pub(crate) name: Option<String>,
}

impl Model {
    /// The version of the default domain.
    pub(crate) fn opset(&self) -> i64 {
        version(&self.opsets, "").unwrap_or(0)
    }
}

/// The version at which a domain is imported.
pub(crate) fn version(opsets: &[Opset], domain: &str) -> Option<i64> {
    let is_it =
        |opset: &&Opset| opset.domain == domain || (domain.is_empty() && opset.domain == "ai.onnx");
    opsets.iter().filter(is_it).map(|opset| opset.version).max()
}

impl Node {
    pub(crate) fn new(
        op_type: &str,
        inputs: &[&str],
        outputs: &[&str],
        attributes: Vec<Attribute>,
    ) -> Self {
        let [inputs, outputs] =
            [inputs, outputs].map(|names| names.iter().map(|&name| name.into()).collect());
        Self { op_type: op_type.into(), inputs, outputs, attributes, ..Self::default() }
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub(crate) fn take_attribute(&mut self, name: &str) -> Option<Attribute> {
        let position = self.attributes.iter().position(|attribute| attribute.name == name)?;
        Some(self.attributes.remove(position))
    }

    pub(crate) fn graphs(&self) -> impl Iterator<Item = &Graph> {
        self.attributes.iter().filter_map(|attribute| attribute.graph.as_deref())
    }
}

impl Attribute {
    fn named(name: &str, kind: i32) -> Self {
        Self { name: name.into(), kind, ..Self::default() }
    }

    pub(crate) fn of_float(name: &str, value: f64) -> Self {
        Self { float: Some(value as f32), ..Self::named(name, 1) }
    }

    pub(crate) fn of_int(name: &str, value: impl Into<i64>) -> Self {
        Self { int: Some(value.into()), ..Self::named(name, 2) }
    }

    pub(crate) fn of_text(name: &str, value: &str) -> Self {
        Self { text: Some(value.into()), ..Self::named(name, 3) }
    }

    pub(crate) fn of_tensor(name: &str, value: Tensor) -> Self {
        Self { tensor: Some(value.into()), ..Self::named(name, 4) }
    }

    pub(crate) fn of_graph(name: &str, value: Graph) -> Self {
        Self { graph: Some(value.into()), ..Self::named(name, 5) }
    }

    pub(crate) fn of_ints(name: &str, values: impl IntoIterator<Item = i64>) -> Self {
        Self { ints: values.into_iter().collect(), ..Self::named(name, 7) }
    }
}

impl Entry {
    pub(crate) fn new(key: &str, value: impl ToString) -> Self {
        Self { key: key.into(), value: value.to_string().into() }
    }
}

impl ValueInfo {
    pub(crate) fn tensor(name: &str, data_type: i32, dims: Option<Vec<Dimension>>) -> Self {
        let tensor = Some(TensorType { data_type, shape: dims.map(|dims| Shape { dims }) });
        Self { name: name.into(), kind: Some(Type { tensor, ..Type::default() }) }
    }

    pub(crate) fn tensor_type(&self) -> Option<&TensorType> {
        self.kind.as_ref()?.tensor.as_ref()
    }
}
