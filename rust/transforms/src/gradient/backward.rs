//! The backward pass over a list of instructions.

use std::collections::HashSet;

use heck::ToLowerCamelCase;
use tenure_backend::common_device;
use tenure_ir::{
    BinaryOp, DType, Dims, Index, Layout, MapOp, Number, Primitive, ReduceOp, Result, Tuple,
    cancel, ensure, error,
};
use tenure_memory::Array;
use tenure_ops::Context;
use tenure_plan::{Builder, Input, Instruction, Kind, Marker};

use super::algebra::Algebra;
use super::{control, elementwise, structure};

/// The gradient, with respect to each of `watched`, of the sum of `outputs` times `cotangents`.
pub fn gradients(
    builder: &Builder,
    outputs: &[Array],
    cotangents: &[Array],
    watched: &[Array],
) -> Result<Vec<Array>> {
    let (first, mut pass) = Backward::new(builder, watched)?;
    let end = builder.list().instructions().len();
    for (output, cotangent) in outputs.iter().zip(cotangents) {
        pass.add(output, cotangent)?;
    }
    let sources: HashSet<_> = watched.iter().map(Array::buffer).collect();
    for n in (first..end).rev() {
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

fn multiplies_all(primitive: &Primitive) -> bool {
    use Primitive::{Reduce, Scan};
    matches!(primitive, Reduce { op: ReduceOp::Product, .. } | Scan { op: ReduceOp::Product, .. })
}

struct Backward<'a> {
    builder: &'a Builder,
    cx: Context<'a>,
    /// The first watched buffer. The lists below begin there.
    first: usize,
    /// Whether each buffer is a float that depends on a watched one.
    varies: Vec<bool>,
    /// The cotangent of each buffer so far, in its shape and its widened dtype.
    sums: Vec<Option<Array>>,
}

impl<'a> Backward<'a> {
    /// Also gives the first instruction that matters.
    fn new(builder: &'a Builder, watched: &[Array]) -> Result<(usize, Self)> {
        let list = builder.list();
        let marker = |x: &Array| match list.producer(x.buffer()) {
            Some(n) if matches!(list.instructions()[n].kind, Kind::Mark(Marker::Watch)) => Ok(n),
            _ => Err(error!(Trace, "an input of a gradient cannot be an input of a symbol too")),
        };
        let markers = watched.iter().map(marker).collect::<Result<Vec<_>>>()?;
        let start = markers.into_iter().min().unwrap_or(list.instructions().len());
        let first = watched.iter().map(Array::buffer).min().unwrap_or(list.buffer_count());
        let count = list.buffer_count() - first;
        let mut pass = Self {
            builder,
            cx: Context::planning(builder),
            first,
            varies: vec![false; count],
            sums: vec![None; count],
        };
        watched.iter().for_each(|x| pass.varies[x.buffer() - first] = true);
        for instruction in &list.instructions()[start..] {
            let views = instruction.inputs.iter().filter_map(Input::view);
            let mut inputs = views.map(|x| pass.varies(x.buffer()));
            if matches!(instruction.kind, Kind::Mark(Marker::Stop)) || !inputs.clone().any(|x| x) {
                continue;
            }
            let reached = match &instruction.kind {
                Kind::Control(control) => control.reach(&Vec::from_iter(&mut inputs)),
                _ => Vec::new(),
            };
            // The states that a scan keeps follow the outputs of its body, and vary as the first do.
            let mut reached = reached.iter().cycle();
            for buffer in instruction.results.clone() {
                let is_reached = reached.next().is_none_or(|&is_reached| is_reached);
                pass.varies[buffer - first] = is_reached && list.whole(buffer).dtype().is_float();
            }
        }
        Ok((start, pass))
    }

    fn varies(&self, buffer: usize) -> bool {
        buffer.checked_sub(self.first).and_then(|n| self.varies.get(n)) == Some(&true)
    }

    fn sum(&self, buffer: usize) -> Option<&Array> {
        self.sums[buffer - self.first].as_ref()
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
        let views: Vec<_> = instruction.inputs.iter().filter_map(Input::view).cloned().collect();
        // A product of some of the factors can be out of range where that of all is not.
        let dtype = match &instruction.kind {
            Kind::Launch(primitive, _) if multiplies_all(primitive) => DType::Float64,
            _ => dtype,
        };
        let algebra = Algebra::new(self.cx.on(results[0].device())?, dtype);
        let terms = match &instruction.kind {
            Kind::Map(op, _) => {
                let x: Vec<_> = instruction
                    .inputs
                    .iter()
                    .map(|input| algebra.operand(input.operand()))
                    .collect();
                // A result in 16 bits has too few digits for a slope such as `1 - y * y`.
                let y = match (*op, results[0].dtype() == dtype) {
                    (MapOp::Unary(op), false) => x[0].apply(op),
                    (MapOp::Binary(op), false) => x[0].combine(op, x[1]),
                    _ => algebra.array(&results[0]),
                };
                elementwise::rule(
                    *op,
                    &x,
                    y,
                    algebra.array(given[0].as_ref().expect("it is the one")),
                )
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
                    self.builder.keep(n);
                }
                structure::rule(&algebra, primitive, &views, &results, &given)?
            }
            Kind::Mark(Marker::Custom { rule, arguments }) => {
                let (passed, rest) = views.split_at(results.len());
                let (arguments, closure) = rest.split_at(*arguments);
                self.check_closure(passed, arguments)?;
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

    /// A custom rule speaks for its arguments alone, so nothing else that varies may reach its results.
    fn check_closure(&self, results: &[Array], arguments: &[Array]) -> Result<()> {
        let list = self.builder.list();
        let oldest = arguments.iter().map(Array::buffer).min().unwrap_or(usize::MAX);
        let mut open: std::collections::BTreeSet<_> = results.iter().map(Array::buffer).collect();
        while let Some(buffer) = open.pop_last() {
            if !self.varies(buffer) || arguments.iter().any(|x| x.buffer() == buffer) {
                continue;
            }
            ensure!(
                buffer > oldest,
                Trace,
                "the function captures an array that is being differentiated. Pass it as an input."
            );
            if let Some(n) = list.producer(buffer) {
                open.extend(
                    list.instructions()[n].inputs.iter().filter_map(Input::view).map(Array::buffer),
                );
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
        let slot = &mut self.sums[x.buffer() - self.first];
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
        let slot = &mut self.sums[slab.buffer() - self.first];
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
