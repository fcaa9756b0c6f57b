//! Rewriting the nodes of older opsets, so that each operator has one form.

use crate::file::proto::{Attribute, ML, Node, Tensor};
use crate::file::tensors::{FLOAT, of_longs};

/// The oldest opset that the result is valid in.
pub(crate) const MODERN: i64 = 21;

/// The nodes that do what `node` did in its opset. `fresh` gives a name that nothing has.
pub(super) fn upgrade(node: Node, opset: i64, fresh: &mut dyn FnMut(&str) -> String) -> Vec<Node> {
    let mut nodes = Upgrade { node, before: Vec::new(), after: None, fresh };
    if nodes.node.domain.is_empty() && !nodes.node.inputs.is_empty() {
        nodes.standard(opset);
    } else if (nodes.node.domain.as_str(), nodes.node.op_type.as_str()) == (ML, "ZipMap") {
        let Node { op_type, domain, attributes, .. } = &mut nodes.node;
        (*op_type, *domain, *attributes) = ("Identity".into(), String::new(), Vec::new());
    }
    nodes.before.into_iter().chain([nodes.node]).chain(nodes.after).collect()
}

struct Upgrade<'a> {
    node: Node,
    before: Vec<Node>,
    after: Option<Node>,
    fresh: &'a mut dyn FnMut(&str) -> String,
}

impl Upgrade<'_> {
    fn standard(&mut self, opset: i64) {
        match (self.node.op_type.clone().as_str(), opset) {
            ("BatchNormalization", ..9) => drop(self.node.take_attribute("spatial")),
            ("Clip", ..11) => {
                self.float_input("min", 1);
                self.float_input("max", 2);
            }
            ("DFT", ..20) => {
                let axis = self.node.take_attribute("axis").and_then(|axis| axis.int).unwrap_or(1);
                self.input(2, Tensor { dims: Vec::new(), ..of_longs(&[axis]) });
            }
            ("Dropout", ..12) => drop(self.node.take_attribute("ratio")),
            ("GridSample", ..20) => {
                let mode =
                    self.node.attributes.iter_mut().find(|attribute| attribute.name == "mode");
                if let Some(text) =
                    mode.and_then(|mode| mode.text.as_mut()).filter(|text| text.starts_with(b"bi"))
                {
                    text.drain(..2);
                }
            }
            ("Pad", ..11) => {
                self.list_input("pads", 1);
                self.float_input("value", 2);
            }
            ("Upsample", _) | ("Resize", ..11) => self.resize(),
            ("RoiAlign", ..16) => self.text("coordinate_transformation_mode", "output_half_pixel"),
            ("Scatter", _) => self.node.op_type = "ScatterElements".into(),
            ("SimplifiedLayerNormalization", _) => self.node.op_type = "RMSNormalization".into(),
            ("Slice", ..10) => {
                ["starts", "ends", "axes"]
                    .into_iter()
                    .zip(1..)
                    .for_each(|(name, n)| self.list_input(name, n));
            }
            ("Softmax" | "LogSoftmax" | "Hardmax", ..13) => self.over_rows(),
            ("Split", ..18) => {
                self.list_input("split", 1);
                if self.node.inputs.get(1).is_none_or(String::is_empty) {
                    self.node
                        .attributes
                        .push(Attribute::of_int("num_outputs", self.node.outputs.len() as i64));
                }
            }
            ("Squeeze" | "Unsqueeze", ..13) => self.list_input("axes", 1),
            ("TopK", ..10) => self.list_input("k", 1),
            (name, ..18) if name.starts_with("Reduce") => self.list_input("axes", 1),
            _ => (),
        }
    }

    fn text(&mut self, name: &str, value: &str) {
        self.node.attributes.push(Attribute::of_text(name, value));
    }

    /// Adds a node before, and gives its output.
    fn first(&mut self, op_type: &str, inputs: &[&str], attributes: Vec<Attribute>) -> String {
        let name = (self.fresh)(op_type);
        self.before.push(Node::new(op_type, inputs, &[&name], attributes));
        name
    }

    fn input(&mut self, position: usize, value: Tensor) {
        let inputs = self.node.inputs.len().max(position + 1);
        self.node.inputs.resize(inputs, String::new());
        self.node.inputs[position] =
            self.first("Constant", &[], vec![Attribute::of_tensor("value", value)]);
    }

    /// Makes an input of an attribute that has integers.
    fn list_input(&mut self, name: &str, position: usize) {
        if let Some(Attribute { int, ints, .. }) = self.node.take_attribute(name) {
            self.input(position, of_longs(&int.map_or(ints, |int| vec![int])));
        }
    }

    /// Makes an input of a float attribute, in the type of the first input.
    fn float_input(&mut self, name: &str, position: usize) {
        if let Some(Attribute { float, .. }) = self.node.take_attribute(name) {
            self.input(
                position,
                Tensor {
                    data_type: FLOAT,
                    floats: vec![float.unwrap_or(0.0)],
                    ..Tensor::default()
                },
            );
            let [value, like] = [position, 0].map(|n| self.node.inputs[n].clone());
            self.node.inputs[position] = self.first("CastLike", &[&value, &like], Vec::new());
        }
    }

    fn resize(&mut self) {
        if let Some(Attribute { floats, .. }) = self.node.take_attribute("scales") {
            self.input(
                1,
                Tensor {
                    dims: vec![floats.len() as i64],
                    data_type: FLOAT,
                    floats,
                    ..Tensor::default()
                },
            );
        }
        self.node.op_type = "Resize".into();
        self.node.inputs.insert(1, String::new());
        self.text("coordinate_transformation_mode", "asymmetric");
        self.text("nearest_mode", "floor");
    }

    /// These took all the axes from `axis` on as one.
    fn over_rows(&mut self) {
        let axis = self.node.take_attribute("axis").map_or(1, |axis| axis.int.unwrap_or(0));
        if axis == -1 || self.node.outputs.is_empty() {
            return;
        }
        let x = self.node.inputs[0].clone();
        let shape = self.first("Shape", &[&x], Vec::new());
        self.node.inputs[0] = self.first("Flatten", &[&x], vec![Attribute::of_int("axis", axis)]);
        let result = std::mem::replace(&mut self.node.outputs[0], (self.fresh)("rows"));
        let inputs = [self.node.outputs[0].as_str(), &shape];
        self.after = Some(Node::new(
            "Reshape",
            &inputs,
            &[&result],
            vec![Attribute::of_int("allowzero", 1)],
        ));
    }
}
