//! The backward pass over a list of instructions.

use std::collections::HashSet;

use heck::ToLowerCamelCase;
use tenure_backend::common_device;
use tenure_ir::{
    BinaryOp, DType, Dims, Index, Layout, Number, Primitive, ReduceOp, Result, Tuple, cancel,
    ensure,
};
use tenure_memory::Array;
use tenure_ops::Context;
use tenure_plan::{Builder, Input, Instruction, Kind, Marker};

use super::algebra::Algebra;
use super::dependence::{Dependence, no_rule};
use super::{control, elementwise, structure};

/// The gradient, with respect to each of `watched`, of the sum of `outputs` times `cotangents`.
pub fn gradients(
    builder: &Builder,
    outputs: &[Array],
    cotangents: &[Array],
    watched: &[Array],
) -> Result<Vec<Array>> {
    let mut pass = Backward::new(builder, watched)?;
    let end = builder.list().instructions().len();
    for (output, cotangent) in outputs.iter().zip(cotangents) {
        pass.add(output, cotangent)?;
    }
    let sources: HashSet<_> = watched.iter().map(Array::buffer).collect();
    for n in (pass.dependence.start..end).rev() {
        cancel::poll(1000);
        let instruction = builder.list().instructions()[n].clone();
        if matches!(instruction.kind, Kind::Mark(_)) && sources.contains(&instruction.results.start)
        {
            continue;
        }
        builder.begin(instruction.origin);
        pass.step(n, &instruction)
            .map_err(|error| error.about(instruction.origin.to_lower_camel_case()))?;
    }
    watched.iter().map(|x| pass.cotangent(x)).collect()
}

struct Backward<'a> {
    builder: &'a Builder,
    cx: Context<'a>,
    dependence: Dependence,
    /// The cotangent of each buffer so far, in its shape and its widened dtype.
    sums: Vec<Option<Array>>,
}

impl<'a> Backward<'a> {
    fn new(builder: &'a Builder, watched: &[Array]) -> Result<Self> {
        let (cx, dependence) = (Context::planning(builder), Dependence::on(builder, watched)?);
        Ok(Self { builder, cx, sums: vec![None; dependence.len()], dependence })
    }

    fn varies(&self, buffer: usize) -> bool {
        self.dependence.varies(buffer)
    }

    fn sum(&self, buffer: usize) -> Option<&Array> {
        self.sums[buffer - self.dependence.first].as_ref()
    }

    /// The cotangent so far of the whole buffer `x`, in its own dtype.
    fn cotangent(&self, x: &Array) -> Result<Array> {
        let cx = self.cx.on(x.device())?;
        match self.sum(x.buffer()) {
            Some(sum) => cx.cast(sum, x.dtype()),
            None => cx.fill(x.dtype(), x.shape(), Number::Int(0).into()),
        }
    }

    fn whole(&self, buffer: usize) -> Array {
        self.builder.list().whole(buffer).clone()
    }

    /// Passes the cotangents of the results of the `n`th instruction on to its inputs.
    fn step(&mut self, n: usize, instruction: &Instruction) -> Result<()> {
        let given: Vec<_> =
            instruction.results.clone().map(|buffer| self.sum(buffer).cloned()).collect();
        let Some(dtype) = given.iter().flatten().map(Array::dtype).next() else { return Ok(()) };
        let results: Vec<_> =
            instruction.results.clone().map(|buffer| self.whole(buffer)).collect();
        let views: Vec<_> = instruction.views().cloned().collect();
        let dtype = instruction.primitive().map_or(dtype, |of| structure::dtype_of(of, dtype));
        let algebra = Algebra::new(self.cx.on(results[0].device())?, dtype);
        let terms = match &instruction.kind {
            Kind::Map(op, _) => {
                let (x, y) = elementwise::terms(&algebra, *op, &instruction.inputs, &results[0]);
                let g = algebra.array(given[0].as_ref().expect("it is the one"));
                elementwise::rule(*op, &x, y, g)
            }
            Kind::Launch(primitive, _) if **primitive == Primitive::Gather => {
                return self.add_gathered(
                    &views[0],
                    &views[1],
                    given[0].as_ref().expect("it is the one"),
                );
            }
            Kind::Launch(primitive, _) if **primitive == Primitive::Transfer => {
                let sum = given[0].as_ref().expect("it is the one");
                return self.add(&views[0], &self.cx.transfer(sum, views[0].device())?);
            }
            Kind::Launch(primitive, _) => {
                // A label out of range must be refused even if the loss itself is not wanted.
                if matches!(**primitive, Primitive::LabelLosses { .. }) {
                    self.builder.set_essential(n, true);
                }
                structure::rule(&algebra, primitive, &views, &results, &given)?
            }
            Kind::Mark(Marker::Custom { rule, arguments }) => {
                let (passed, rest) = views.split_at(results.len());
                let (arguments, closure) = rest.split_at(*arguments);
                self.dependence.check_closure(self.builder, passed, arguments)?;
                let cotangents =
                    results.iter().map(|y| self.cotangent(y)).collect::<Result<Vec<_>>>()?;
                let leaves = [&results, &cotangents, closure].concat();
                let gradients = self.builder.routine(*rule).emit(self.builder, leaves)?;
                return arguments
                    .iter()
                    .zip(&gradients)
                    .try_for_each(|(x, gradient)| self.add(x, gradient));
            }
            Kind::Control(control) => {
                let vary =
                    |all: &[Array]| Vec::from_iter(all.iter().map(|x| self.varies(x.buffer())));
                let (varies, reached) = (vary(&views), vary(&results));
                let call = control::Call {
                    inputs: &views,
                    varies: &varies,
                    results: &results,
                    reached: &reached,
                };
                let found = control::rule(self.builder, gradients, control, &call, &given)?;
                return found.iter().try_for_each(|(n, gradient)| self.add(&views[*n], gradient));
            }
            Kind::Operator(call) => return Err(no_rule(call)),
            Kind::Call(_) => unreachable!("a body is differentiated through its routine"),
            Kind::Mark(_) => {
                given.iter().map(|sum| sum.as_ref().map(|sum| algebra.array(sum))).collect()
            }
        };
        for (input, term) in instruction.inputs.iter().zip(terms) {
            if let (Input::View(x), Some(term)) = (input, term) {
                self.add(x, &term.finish()?)?;
            }
        }
        Ok(())
    }

    /// Adds the cotangent of the view `x` to that of its buffer.
    fn add(&mut self, x: &Array, cotangent: &Array) -> Result<()> {
        if !self.varies(x.buffer()) || x.size() == 0 {
            return Ok(());
        }
        ensure!(
            x.shape() == cotangent.shape(),
            Shape,
            "an array of shape {} cannot have a gradient of shape {}",
            Tuple(x.shape()),
            Tuple(cotangent.shape())
        );
        common_device([x.device(), cotangent.device()])?;
        let (cx, whole, dtype) =
            (self.cx.on(x.device())?, self.whole(x.buffer()), x.dtype().widened());
        let (mut part, mut g) = (x.layout().clone(), cx.cast(cotangent, dtype)?);
        let repeated: Dims = (0..x.rank())
            .filter(|&axis| part.strides()[axis] == 0 && x.shape()[axis] > 1)
            .collect();
        if !repeated.is_empty() {
            part = repeated.iter().fold(part, |part, &axis| part.narrow(axis, 0, 1));
            g = cx.reduce(ReduceOp::Sum, dtype, &g, &repeated, part.shape())?;
        }
        if part.overlaps() {
            // Sliding windows share elements, so each is added at its own position.
            let mut positions = cx.fill(DType::Int64, &[], (part.offset() as i64).into())?;
            for (dim, stride) in part.axes() {
                let steps =
                    cx.ramp(DType::Int64, dim, Number::Int(0), Number::Int(stride as i64))?;
                let outer = cx.reshape(&positions, &[positions.shape(), &[1]].concat())?;
                positions =
                    cx.binary(BinaryOp::Add, DType::Int64, (&outer).into(), (&steps).into())?;
            }
            let one = whole.view(Layout::contiguous(&[])?);
            return self.add_gathered(&one, &cx.dense(&positions, DType::Int64)?, &g);
        }
        // Put in the order of memory, a transposed or reversed view is seen to be the whole buffer.
        if !part.is_contiguous() {
            let forwards: Vec<_> = (part.strides().iter())
                .map(|&stride| Index::Slice {
                    start: None,
                    stop: None,
                    step: if stride < 0 { -1 } else { 1 },
                })
                .collect();
            let mut order: Dims = (0..part.rank()).collect();
            order.sort_by_key(|&axis| std::cmp::Reverse(part.strides()[axis].abs()));
            part = part.index(&forwards)?.permute(&order);
            g = g.view(g.layout().index(&forwards)?.permute(&order));
        }

        let plus = |a: &Array, b: &Array| cx.binary(BinaryOp::Add, dtype, a.into(), b.into());
        let slot = &mut self.sums[x.buffer() - self.dependence.first];
        *slot = Some(match (slot.take(), part.covers(whole.size())) {
            (None, true) => cx.reshape(&g, whole.shape())?,
            (Some(sum), true) => plus(&sum, &cx.reshape(&g, whole.shape())?)?,
            (None, false) => cx.update(
                cx.fill(dtype, whole.shape(), Number::Int(0).into())?,
                &part,
                (&g).into(),
            )?,
            (Some(sum), false) => {
                let sum = cx.dense(&sum, dtype)?;
                let grown = plus(&sum.view(part.shifted(sum.layout().offset() as isize)), &g)?;
                cx.update(sum, &part, (&grown).into())?
            }
        });
        Ok(())
    }

    /// As [`Self::add`], for what a gather read: its offsets reach beyond the view `slab`.
    fn add_gathered(&mut self, slab: &Array, offsets: &Array, cotangent: &Array) -> Result<()> {
        let (cx, whole) = (self.cx.on(slab.device())?, self.whole(slab.buffer()));
        let slot = &mut self.sums[slab.buffer() - self.dependence.first];
        let zeros = || cx.fill(cotangent.dtype(), whole.shape(), Number::Int(0).into());
        *slot = Some(cx.scatter(
            slot.take().map_or_else(zeros, Ok)?,
            slab.layout(),
            offsets,
            cotangent,
            true,
        )?);
        Ok(())
    }
}
