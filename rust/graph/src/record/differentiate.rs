//! Recording derivatives, and functions that bring their own.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;
use tenure_ir::shape::MAX_RANK;
use tenure_ir::{Result, Tuple, cancel, ensure, error, locked};
use tenure_memory::{Array, HEADER_BYTES};

use super::cell::{Cell, Watcher};
use super::evaluate::evaluate;
use super::flatten::{Flat, flatten};
use super::lineage::{Differentiation, Lineage};
use super::node::{History, NODE_BYTES, Node, Tensor};
use super::recording::Recording;
use crate::flat::graph::Call;
use crate::flat::invocation::{Inferred, spec};

impl Recording {
    /// The value of `cell`, as something that a gradient can be taken with respect to.
    pub fn watch(&self, cell: &Cell) -> Result<Cell> {
        Ok(self.watch_all(std::slice::from_ref(cell))?.remove(0))
    }

    /// As [`Self::watch`], for all the inputs of one gradient.
    pub fn watch_all(&self, inputs: &[Cell]) -> Result<Vec<Cell>> {
        let inputs = self.tensors(inputs)?;
        self.origin.pool.admit(inputs.len() * (NODE_BYTES + HEADER_BYTES))?;
        let differentiation = Differentiation::begin(self.serial.load(Relaxed), &self.pauses);
        let (call, lineage) = (Arc::new(Call::Watch), Lineage::beginning_at(&differentiation));
        locked(&self.notes).differentiations.push(differentiation);
        let watch = |input: Tensor| {
            let inferred = Inferred { results: [spec(input.spec())].into(), costly: false };
            let operands = SmallVec::from_iter([input]);
            let history = History { call: call.clone(), operands, span: Vec::new() };
            let node = self.descended_node(inferred, Some(history), lineage.clone());
            Cell::recorded(Tensor { node, index: 0 })
        };
        Ok(inputs.into_iter().map(watch).collect())
    }

    /// Whether any gradient can flow from `output` to the inputs that were watched with `input`.
    pub fn reaches(&self, output: &Cell, input: &Cell) -> Result<bool> {
        let (lineage, serial) = (self.tensor(output)?.lineage(), self.tensor(input)?.node.serial);
        let open = &locked(&self.notes).differentiations;
        let own = open.iter().rfind(|differentiation| differentiation.first <= serial);
        Ok(own.is_some_and(|differentiation| lineage.descends_from(differentiation)))
    }

    /// Ends the differentiation of `watched`, and those inside it that were given up. `check` sees it first.
    fn end_differentiations(
        &self,
        watched: &[Tensor],
        check: impl Fn(&Arc<Differentiation>) -> Result<()>,
    ) -> Result<()> {
        let Some(start) = watched.iter().map(|tensor| tensor.node.serial).min() else {
            return Ok(());
        };
        let open = &mut locked(&self.notes).differentiations;
        let own = open.partition_point(|differentiation| differentiation.first < start);
        let verdict = open.get(own).map_or(Ok(()), check);
        open.drain(own..).for_each(|differentiation| differentiation.end());
        verdict
    }

    /// The gradient, with respect to each of `watched`, of the sum of `outputs` times `cotangents`.
    pub fn gradients(
        &self,
        outputs: &[Cell],
        cotangents: &[Cell],
        watched: &[Cell],
    ) -> Result<Vec<Cell>> {
        ensure!(
            outputs.len() == cotangents.len(),
            Argument,
            "the function gave {} outputs, but there are {} cotangents",
            outputs.len(),
            cotangents.len()
        );
        self.differentiate(
            Call::Gradient { outputs: outputs.len() },
            [outputs, cotangents, watched],
        )
    }

    /// The slope of each of `outputs` as the `watched` arrays move along their `tangents`.
    pub fn tangents(
        &self,
        outputs: &[Cell],
        tangents: &[Cell],
        watched: &[Cell],
    ) -> Result<Vec<Cell>> {
        ensure!(tangents.len() == watched.len(), Argument, "each input needs one tangent");
        self.differentiate(Call::Tangent { outputs: outputs.len() }, [outputs, tangents, watched])
    }

    /// For each of `outputs` in turn, its derivative by each of `watched`.
    pub fn jacobians(&self, outputs: &[Cell], watched: &[Cell]) -> Result<Vec<Cell>> {
        self.origin.pool.admit(outputs.len().saturating_mul(watched.len() * HEADER_BYTES))?;
        self.differentiate(Call::Jacobian { outputs: outputs.len() }, [outputs, &[], watched])
    }

    fn differentiate(&self, call: Call, operands: [&[Cell]; 3]) -> Result<Vec<Cell>> {
        let operands = self.tensors(&operands.concat())?;
        let [outputs, watched] = call.ends(&operands).expect("it is a derivative");
        self.end_differentiations(watched, |differentiation| {
            let check = |output: &Tensor| match output.lineage().strayed_from(differentiation) {
                None => Ok(()),
                Some(thread) => Err(error!(
                    Trace,
                    "grad: thread '{thread}' computed an array from an input that is being \
                     differentiated, and the result depends on that array. Only the calling \
                     thread's operations are recorded, so part of the gradient would be missing. \
                     Do that work on the calling thread, or call stopGradient() on the array if it \
                     is meant to be a constant."
                )),
            };
            outputs.iter().try_for_each(check)
        })?;
        Ok(cells(&self.apply(call.into(), operands)?))
    }

    /// Stand-ins for `outputs`, and then for a cotangent of each, on which to record a custom gradient.
    pub fn stand_ins(&self, outputs: &[Cell]) -> Vec<Cell> {
        let results = outputs.iter().chain(outputs).map(|cell| spec(&cell.describe())).collect();
        cells(&self.node(Inferred { results, costly: false }, None))
    }

    /// The values of `outputs`, which a function gave for the watched `arguments`. Their `gradients`
    /// were recorded on the [`stand_ins`](Self::stand_ins).
    pub fn with_gradients(
        &self,
        outputs: &[Cell],
        arguments: &[Cell],
        stand_ins: &[Cell],
        gradients: &[Cell],
    ) -> Result<Vec<Cell>> {
        let (inputs, gradients) = (self.tensors(stand_ins)?, self.tensors(gradients)?);
        let mut operands = self.tensors(&[outputs, arguments].concat())?;
        let arguments = &operands[outputs.len()..];
        self.end_differentiations(arguments, |_| Ok(()))?;
        let Some(start) = inputs.first().map(|tensor| tensor.node.serial) else {
            return Ok(Vec::new());
        };
        ensure!(
            inputs.iter().all(|tensor| tensor.node.serial == start)
                && arguments.iter().all(is_watched),
            Trace,
            "a function with a custom gradient cannot assign to its inputs. Use setAt."
        );
        for (x, gradient) in arguments.iter().zip(&gradients).map(|(x, g)| (x.spec(), g.spec())) {
            ensure!(
                !x.dtype().is_inexact() || x.shape() == gradient.shape(),
                Shape,
                "a custom gradient has shape {}, but its input has {}",
                Tuple(gradient.shape()),
                Tuple(x.shape())
            );
        }
        let guards: Vec<_> =
            locked(&self.notes).guards.range((start, 0)..).map(|entry| entry.1.clone()).collect();
        let Flat { graph, others, .. } =
            flatten(&inputs, &gradients, &guards, |node| node.serial < start)?;
        let call = Call::Custom {
            backward: graph.into_nested()?,
            outputs: outputs.len(),
            arguments: arguments.len(),
        };
        operands.extend(others);
        let node = self.apply(call.into(), operands)?;
        // They belong to the rule. They go last, since a call that runs short of memory is repeated.
        locked(&self.notes).guards.split_off(&(start, 0));
        Ok(cells(&node))
    }

    /// Computes `results` in one plan, together with whatever has been assigned during a gradient.
    pub fn settle(&self, results: &[Cell]) -> Result<Vec<Array>> {
        let assigned: Vec<_> =
            locked(&self.notes).assigned.iter().filter_map(Watcher::cell).collect();
        let mut targets = self.tensors(results)?;
        targets.extend(assigned.iter().filter_map(|cell| self.own(cell)));
        let mut values = evaluate(&targets)?;
        values.truncate(results.len());
        Ok(values)
    }

    /// Records any call.
    pub(crate) fn apply(&self, call: Arc<Call>, operands: Vec<Tensor>) -> Result<Arc<Node>> {
        self.origin.pool.admit(0)?;
        cancel::poll(1000);
        // Small integers may be sizes, which are worth knowing where they are at hand.
        let known = |operand: &Tensor| {
            let is_size = |x: &&Array| x.dtype().is_integer() && x.size() <= MAX_RANK;
            operand.value().filter(is_size).unwrap_or(operand.spec()).clone()
        };
        let inferred = call.infer(self.origin.pool, &Vec::from_iter(operands.iter().map(known)))?;
        let mut span = Vec::new();
        if let Some([outputs, watched]) = call.ends(&operands) {
            ensure!(
                watched.iter().all(is_watched),
                Trace,
                "a function cannot assign to an input that is being differentiated. Use setAt."
            );
            let start = watched.iter().map(|tensor| tensor.node.serial).min().unwrap_or(u64::MAX);
            let flat = flatten(&[], &[outputs, watched].concat(), &[], |node| node.serial < start)?;
            span.extend(flat.nodes.into_iter().map(|visited| (visited.node, visited.history)));
        }
        self.record(History { call, operands: operands.into(), span }, inferred)
    }
}

fn is_watched(tensor: &Tensor) -> bool {
    tensor.node.history().is_some_and(|history| matches!(*history.call, Call::Watch))
}

fn cells(node: &Arc<Node>) -> Vec<Cell> {
    node.results().map(Cell::recorded).collect()
}
