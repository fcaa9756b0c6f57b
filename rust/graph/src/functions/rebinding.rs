//! Symbols that are made of others: with constants as inputs, with new constants, or on a device.

use std::collections::HashMap;

use tenure_ir::{Device, Result, Tuple, ensure, error};
use tenure_memory::{Array, Pool};

use super::symbol::{Interface, Symbol};
use crate::flat::graph::{Graph, Guard, Step};
use crate::flat::invocation::spec;

/// A leaf of the old graph, with its name and any value that it has in the new one.
struct Leaf<'a> {
    number: usize,
    name: Option<&'a String>,
    value: Option<Array>,
}

impl Symbol {
    /// The same, with these constants as further inputs.
    pub fn with_inputs(&self, pool: &'static Pool, names: &[String]) -> Result<Self> {
        let mut leaves = self.leaves();
        let positions = self.positions(self.graph().leaves - self.constant_names().len());
        for name in names {
            let n = *positions.get(name.as_str()).ok_or_else(|| self.no_such("constant", name))?;
            ensure!(
                !self.inputs().contains(name),
                Argument,
                "'{name}' is the name of an input too"
            );
            leaves[n].value = None;
        }
        self.rebound(pool, leaves)
    }

    /// The same, in which these constants or inputs are constants with these values.
    pub fn with_constants(&self, pool: &'static Pool, values: &[(String, Array)]) -> Result<Self> {
        let (mut leaves, positions) = (self.leaves(), self.positions(0));
        for (name, value) in values {
            let n = *positions
                .get(name.as_str())
                .ok_or_else(|| self.no_such("constant or input", name))?;
            match &leaves[n].value {
                Some(old) => {
                    ensure!(
                        old.dtype() == value.dtype(),
                        DType,
                        "'{name}' is {old:?}, not {value:?}"
                    );
                    ensure!(
                        old.shape() == value.shape(),
                        Shape,
                        "'{name}' is {old:?}, not {value:?}"
                    );
                }
                None => self.check_input(n, value)?,
            }
            let device = self.graph().values[n].device();
            ensure!(
                value.device() == device,
                Device,
                "'{name}' belongs on {device}, not on {}",
                value.device()
            );
            leaves[n].value = Some(value.clone());
        }
        self.rebound(pool, leaves)
    }

    /// The same with its constants on `device`, to which it also moves its inputs.
    pub fn to(&self, pool: &'static Pool, device: Device) -> Result<Self> {
        let function = self.moved(pool, device)?;
        Ok(Self::of(function, Interface { device: Some(device), ..self.interface.clone() }))
    }

    fn leaves(&self) -> Vec<Leaf<'_>> {
        let key = self.interface.is_random.then_some((None, None));
        let inputs = self.inputs().iter().map(|name| (Some(name), None)).chain(key);
        let constants = self.constant_names().iter().zip(self.constants());
        let all = inputs.chain(constants.map(|(name, value)| (Some(name), Some(value.clone()))));
        all.enumerate().map(|(number, (name, value))| Leaf { number, name, value }).collect()
    }

    /// The number of each leaf from `first` on, by its name.
    fn positions(&self, first: usize) -> HashMap<&str, usize> {
        let named = |leaf: &Leaf<'_>| leaf.number;
        self.leaves()[first..]
            .iter()
            .rev()
            .filter_map(|leaf| Some((leaf.name?.as_str(), named(leaf))))
            .collect()
    }

    fn no_such(&self, role: &str, name: &str) -> tenure_ir::Error {
        let some = &self.constant_names()[..self.constant_names().len().min(4)];
        error!(Argument, "there is no {role} '{name}'. The first constants are {}.", Tuple(some))
    }

    fn rebound(&self, pool: &'static Pool, mut leaves: Vec<Leaf>) -> Result<Self> {
        let (old, first_constant) =
            (self.graph(), self.graph().leaves - self.constant_names().len());
        pool.admit(old.bookkeeping())?;
        // The inputs come first, then any key, and then the constants.
        leaves.sort_by_cached_key(|leaf| {
            2 * usize::from(leaf.value.is_some()) + usize::from(leaf.name.is_none())
        });
        let mut numbers = Vec::from_iter(0..old.values.len());
        let mut graph = Graph::default();
        (graph.values, graph.leaves) = (old.values.clone(), old.leaves);
        for (n, Leaf { number, value, .. }) in leaves.iter().enumerate() {
            numbers[*number] = n;
            graph.values[n] = value.as_ref().map_or_else(|| old.values[*number].clone(), spec);
            // The sizes of a constant may have been read with no guard.
            graph
                .guards
                .extend((value.is_none() && *number >= first_constant).then_some((n, Guard::ALL)));
        }
        let is_kept = |&n: &usize| n >= old.leaves || leaves[n].value.is_none();
        let is_new = |n: usize| n < old.leaves && leaves[n].number >= first_constant;
        let guards = old.guards.iter().map(|&(n, guard)| (numbers[n], guard));
        graph.guards.extend(guards.filter(|(n, _)| is_kept(n) && !is_new(*n)));
        graph.guards.sort_by_cached_key(|guard| guard.0);
        graph.open = old.open.iter().map(|&n| numbers[n]).filter(is_kept).collect();
        graph.open.sort_unstable();
        graph.outputs = old.outputs.iter().map(|&n| numbers[n]).collect();
        graph.steps.extend(old.steps.iter().map(|step| Step {
            call: step.call.clone(),
            operands: step.operands.iter().map(|&n| numbers[n]).collect(),
            results: step.results.clone(),
        }));
        let names = |is_constant: bool| {
            let chosen = leaves.iter().filter(|leaf| leaf.value.is_some() == is_constant);
            chosen.filter_map(|leaf| leaf.name.cloned()).collect()
        };
        let interface =
            Interface { inputs: names(false), constants: names(true), ..self.interface.clone() };
        Ok(Self::new(graph, leaves.into_iter().filter_map(|leaf| leaf.value).collect(), interface))
    }
}
