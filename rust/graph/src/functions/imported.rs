//! Symbols whose one step is a model from another format, and what any symbol says of its inputs.

use std::sync::Arc;

use tenure_ir::{DType, Device, Layout, Result};
use tenure_memory::Array;

use super::symbol::{Interface, Symbol};
use crate::flat::graph::{Call, Graph, Guard, Model, Step};
use crate::flat::invocation::spec;

/// What is known of an input or an output before a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    /// Its name.
    pub name: String,
    /// Its dtype.
    pub dtype: DType,
    /// Each of its sizes, if that is fixed. `None` if it may have any rank.
    pub sizes: Option<Vec<Option<usize>>>,
}

impl Declared {
    fn sample(&self) -> Result<Array> {
        let sizes = Vec::from_iter(self.sizes.iter().flatten().map(|size| size.unwrap_or(1)));
        Ok(Array::placeholder(0, self.dtype, Device::Cpu, Layout::contiguous(&sizes)?))
    }
}

impl Symbol {
    /// One whose `model` takes the `inputs` and then the `constants`. If it `is_random`, a key follows.
    pub fn imported(
        model: Arc<dyn Model>,
        [inputs, outputs]: [&[Declared]; 2],
        constants: Vec<(String, Array)>,
        is_random: bool,
    ) -> Result<Self> {
        let (names, constants): (Vec<_>, Vec<_>) = constants.into_iter().unzip();
        let key = Array::placeholder(0, DType::Int64, Device::Cpu, Layout::contiguous(&[])?);
        let mut graph = Graph::default();
        for (n, input) in inputs.iter().enumerate() {
            graph.values.push(input.sample()?);
            let fixed = input.sizes.iter().flatten().enumerate().filter(|(_, size)| size.is_some());
            let axes = fixed.fold(0, |axes, (axis, _)| axes | 1 << axis);
            graph.guards.extend((axes != 0).then_some((n, Guard { axes, size: false })));
            graph.open.extend(input.sizes.is_none().then_some(n));
        }
        graph.values.extend(is_random.then_some(key).into_iter().chain(constants.iter().map(spec)));
        graph.leaves = graph.values.len();
        let (first_constant, results) =
            (graph.leaves - constants.len(), graph.leaves..graph.leaves + outputs.len());
        outputs.iter().try_for_each(|output| output.sample().map(|x| graph.values.push(x)))?;
        let operands = (0..inputs.len())
            .chain(first_constant..graph.leaves)
            .chain(inputs.len()..first_constant);
        graph.open.extend(results.clone());
        graph.outputs.extend(results.clone());
        graph.steps.push(Step {
            call: Call::Model(model).into(),
            operands: operands.collect(),
            results,
        });
        let [inputs, outputs] =
            [inputs, outputs].map(|all| all.iter().map(|x| x.name.clone()).collect());
        Ok(Self::new(
            graph,
            constants,
            Interface { inputs, outputs, constants: names, is_random, device: None },
        ))
    }

    /// What each input must be.
    pub fn declared_inputs(&self) -> impl Iterator<Item = Declared> {
        let graph = self.graph();
        self.inputs().iter().enumerate().map(|(n, name)| Declared {
            name: name.clone(),
            dtype: graph.values[n].dtype(),
            sizes: graph.fixed_sizes(n),
        })
    }

    /// The models among its steps.
    pub fn models(&self) -> impl Iterator<Item = &dyn Model> {
        self.graph().steps.iter().filter_map(|step| match &*step.call {
            Call::Model(model) => Some(&**model),
            _ => None,
        })
    }
}
