//! Finding the user's operators for the nodes that Tenure lacks.

use std::sync::Arc;

use prost::Message;
use tenure_ir::{Result, ensure};
use tenure_plan::Operator;

use crate::file::proto::{Attribute, Node};

/// The operator that has the name of a node's type, with its domain or without.
pub(super) fn find<'a>(
    operators: &'a [Arc<dyn Operator>],
    node: &Node,
) -> Option<&'a Arc<dyn Operator>> {
    let named = |name: &str| operators.iter().find(|operator| operator.name() == name);
    named(&format!("{}.{}", node.domain, node.op_type)).or_else(|| named(&node.op_type))
}

/// The operators that have been bound, each with the attributes of its nodes.
#[derive(Default)]
pub(super) struct Bound {
    pub(super) operators: Vec<Arc<dyn Operator>>,
    attributes: Vec<Vec<Attribute>>,
}

impl Bound {
    /// A kernel sees no attributes, so it can be right only if all its nodes have the same.
    pub(super) fn add(&mut self, operator: &Arc<dyn Operator>, node: &Node) -> Result<()> {
        let n = self.operators.iter().position(|known| Arc::ptr_eq(known, operator));
        let Some(known) = n.map(|n| &self.attributes[n]) else {
            self.operators.push(operator.clone());
            self.attributes.push(node.attributes.clone());
            return Ok(());
        };
        let is_known = |own: &Attribute| {
            known
                .iter()
                .any(|other| own.name == other.name && own.encode_to_vec() == other.encode_to_vec())
        };
        ensure!(
            known.len() == node.attributes.len() && node.attributes.iter().all(is_known),
            Format,
            "its attributes differ from those of another node that '{}' is to run, and an operator \
             sees none",
            operator.name()
        );
        Ok(())
    }
}
