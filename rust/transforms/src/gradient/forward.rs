//! The forward pass over a list of instructions, which carries a *tangent* beside each value.
//!
//! It has almost no rules of its own. A linear primitive is applied to its tangents, and an elementwise
//! rule is the same in both directions. Any other rule is linear in its cotangent, so differentiating it
//! by that gives its transpose, which is the forward rule.

use heck::ToLowerCamelCase;
use tenure_ir::{BinaryOp, Number, Pooling, Primitive, ReduceOp, Result, cancel};
use tenure_memory::Array;
use tenure_ops::Context;
use tenure_plan::{Builder, Instruction, Kind, Marker};

use super::algebra::Algebra;
use super::backward::gradients;
use super::dependence::{Dependence, no_rule};
use super::forward_control::{self, Tangents};
use super::{elementwise, structure};

/// The slope of each of `outputs` as the `watched` arrays move along their `seeds`. It has the
/// output's widened dtype.
pub fn tangents(
    builder: &Builder,
    outputs: &[Array],
    seeds: &[Array],
    watched: &[Array],
) -> Result<Vec<Array>> {
    let dependence = Dependence::on(builder, watched)?;
    let (mut pass, start) = (Forward::new(builder, &dependence, outputs), dependence.start);
    let end = builder.list().instructions().len();
    watched.iter().zip(seeds).try_for_each(|(x, seed)| pass.set(x, seed))?;
    for n in start..end {
        cancel::poll(1000);
        let instruction = builder.list().instructions()[n].clone();
        let is_open = |buffer| pass.is_needed(buffer) && pass.of_buffer(buffer).is_none();
        if instruction.results.clone().any(is_open) {
            builder.begin(instruction.origin);
            pass.step(&instruction)
                .map_err(|error| error.about(instruction.origin.to_lower_camel_case()))?;
        }
    }
    outputs.iter().map(|y| pass.or_zeros(y)).collect()
}

struct Forward<'a> {
    builder: &'a Builder,
    dependence: &'a Dependence,
    /// Whether the tangent of each buffer reaches an output.
    needed: Vec<bool>,
    /// The tangent of each buffer, in row-major order. `None` stands for zeros.
    tangents: Vec<Option<Array>>,
}

/// The inputs of an instruction whose tangents its own depend on.
fn sources(instruction: &Instruction) -> impl Iterator<Item = &Array> {
    let (skipped, count) = match instruction.kind {
        Kind::Mark(Marker::Custom { arguments, .. }) => (instruction.results.len(), arguments),
        _ => (0, usize::MAX),
    };
    instruction.views().skip(skipped).take(count)
}

impl<'a> Forward<'a> {
    fn new(builder: &'a Builder, dependence: &'a Dependence, outputs: &[Array]) -> Self {
        let (needed, tangents) = (vec![false; dependence.len()], vec![None; dependence.len()]);
        let mut pass = Self { builder, dependence, needed, tangents };
        outputs.iter().for_each(|y| pass.need(y));
        for instruction in builder.list().instructions()[dependence.start..].iter().rev() {
            if instruction.results.clone().any(|buffer| pass.is_needed(buffer)) {
                sources(instruction).for_each(|x| pass.need(x));
            }
        }
        pass
    }

    fn need(&mut self, x: &Array) {
        if self.dependence.varies(x.buffer()) {
            self.needed[x.buffer() - self.dependence.first] = true;
        }
    }

    fn is_needed(&self, buffer: usize) -> bool {
        self.dependence.varies(buffer) && self.needed[buffer - self.dependence.first]
    }

    fn cx(&self, x: &Array) -> Result<Context<'a>> {
        Context::planning(self.builder).on(x.device())
    }

    fn of_buffer(&self, buffer: usize) -> Option<&Array> {
        self.tangents.get(buffer.checked_sub(self.dependence.first)?)?.as_ref()
    }

    /// The tangent of the view `x`, which lies as that does.
    fn of(&self, x: &Array) -> Option<Array> {
        let all = self.of_buffer(x.buffer())?;
        Some(all.view(x.layout().shifted(all.layout().offset() as isize)))
    }

    fn or_zeros(&self, x: &Array) -> Result<Array> {
        let zeros = || self.cx(x)?.fill(x.dtype().widened(), x.shape(), Number::Int(0).into());
        self.of(x).map_or_else(zeros, Ok)
    }

    /// Gives all of the buffer `y` its tangent.
    fn set(&mut self, y: &Array, tangent: &Array) -> Result<()> {
        let dense = self.cx(y)?.dense(tangent, y.dtype().widened())?;
        self.tangents[y.buffer() - self.dependence.first] = Some(dense);
        Ok(())
    }

    fn step(&mut self, instruction: &Instruction) -> Result<()> {
        let whole = |buffer| self.builder.list().whole(buffer).clone();
        let results = Vec::from_iter(instruction.results.clone().map(whole));
        let views = Vec::from_iter(instruction.views().cloned());
        let given = Vec::from_iter(views.iter().map(|x| self.of(x)));
        if sources(instruction).all(|x| self.of(x).is_none()) || results.iter().all(is_empty) {
            return Ok(());
        }
        let (cx, dtype) = (self.cx(&results[0])?, results[0].dtype().widened());
        let found = match &instruction.kind {
            Kind::Map(op, _) => {
                let m = Algebra::new(cx, dtype);
                let (x, y) = elementwise::terms(&m, *op, &instruction.inputs, &results[0]);
                let parts = instruction.inputs.iter().enumerate().filter_map(|(n, input)| {
                    elementwise::rule(*op, &x, y, m.array(&self.of(input.view()?)?))[n]
                });
                vec![parts.reduce(|sum, part| sum + part).map(|sum| sum.finish()).transpose()?]
            }
            Kind::Launch(primitive, _) => self.launch(primitive, &views, &given, &results)?,
            &Kind::Mark(Marker::Custom { rule, arguments }) => {
                let (passed, rest) = views.split_at(results.len());
                let (arguments, closure) = rest.split_at(arguments);
                self.dependence.check_closure(self.builder, passed, arguments)?;
                self.transposed(&results, &given[passed.len()..], &|seeds| {
                    let zeros = |y: &Array| self.cx(y)?.fill(y.dtype(), y.shape(), 0.into());
                    let cotangent = |(y, seed): (&Array, &Option<Array>)| match seed {
                        Some(seed) => self.cx(y)?.cast(seed, y.dtype()),
                        None => zeros(y),
                    };
                    let cotangents = results.iter().zip(seeds).map(cotangent);
                    let leaves = [&results, &cotangents.collect::<Result<Vec<_>>>()?, closure];
                    let found = self.builder.routine(rule).emit(self.builder, leaves.concat())?;
                    Ok(found.into_iter().map(Some).collect())
                })?
            }
            Kind::Mark(_) => given,
            Kind::Control(control) => {
                let needed = Vec::from_iter(results.iter().map(|y| self.is_needed(y.buffer())));
                forward_control::rule(self.builder, tangents, control, &views, &given, &needed)?
            }
            Kind::Operator(call) => return Err(no_rule(call)),
            Kind::Call(_) => unreachable!("a body is differentiated through its routine"),
        };
        for (y, tangent) in results.iter().zip(found) {
            tangent.map_or(Ok(()), |tangent| self.set(y, &tangent))?;
        }
        Ok(())
    }

    fn launch(
        &self,
        primitive: &Primitive,
        x: &[Array],
        given: &[Option<Array>],
        y: &[Array],
    ) -> Result<Tangents> {
        use Primitive::*;
        let (cx, dtype) = (self.cx(&y[0])?, y[0].dtype().widened());
        let apply = |primitive, inputs: &[Array]| cx.apply(primitive, inputs, dtype, y[0].shape());
        let linear = |primitive| {
            let has_indices = matches!(primitive, Take { .. } | Gather | Scatter { .. });
            let moved = |(n, x): (usize, &Array)| match has_indices && n == 1 {
                true => Ok(x.clone()),
                false => self.or_zeros(x),
            };
            let tangents = x.iter().enumerate().map(moved).collect::<Result<Vec<_>>>()?;
            Ok(vec![Some(apply(primitive, &tangents)?)])
        };
        match *primitive {
            Copy
            | Transfer
            | Reduce { op: ReduceOp::Sum | ReduceOp::Mean, .. }
            | Scan { op: ReduceOp::Sum, .. }
            | Concat { .. }
            | Take { .. }
            | Gather
            | Update { .. }
            | Scatter { .. }
            | Fourier { .. }
            | Fold { .. }
            | Pool { pooling: Pooling::Average { .. }, .. } => linear(primitive.clone()),
            Unfold { windows, .. } => linear(Unfold { windows, outside: 0.0 }),
            Matmul | ChainMatmul | Convolve { .. } => {
                let product = if primitive.is_product() { &ChainMatmul } else { primitive };
                // The tangent of a bias goes with that of the weights.
                let second = given[1..].iter().any(Option::is_some).then(|| {
                    let tangents = x[1..].iter().map(|x| self.or_zeros(x));
                    let inputs = [Ok(x[0].clone())].into_iter().chain(tangents);
                    apply(product.clone(), &inputs.collect::<Result<Vec<_>>>()?)
                });
                let first = given[0].clone().map(|t| apply(product.clone(), &[t, x[1].clone()]));
                Ok(vec![match (first.transpose()?, second.transpose()?) {
                    (Some(a), Some(b)) => {
                        Some(cx.binary(BinaryOp::Add, dtype, (&a).into(), (&b).into())?)
                    }
                    (a, b) => a.or(b),
                }])
            }
            _ => self.transposed(y, given, &|seeds| {
                let m = Algebra::new(cx, structure::dtype_of(primitive, dtype));
                let terms = structure::rule(&m, primitive, x, y, seeds)?;
                terms.into_iter().map(|term| term.map(|term| term.finish()).transpose()).collect()
            }),
        }
    }

    /// The tangents of `results`, from those `given` for the inputs and from the backward `rule`.
    fn transposed(
        &self,
        results: &[Array],
        given: &[Option<Array>],
        rule: &dyn Fn(&[Option<Array>]) -> Result<Tangents>,
    ) -> Result<Tangents> {
        let watch = |y: &Array| {
            let ones = self.cx(y)?.fill(y.dtype().widened(), y.shape(), 1.into())?;
            Ok(self.builder.mark(Marker::Watch, &[ones], 1)?.remove(0))
        };
        let seeds =
            results.iter().map(|y| self.is_needed(y.buffer()).then(|| watch(y)).transpose());
        let seeds = seeds.collect::<Result<Vec<_>>>()?;
        let (cotangents, tangents): (Vec<_>, Vec<_>) =
            rule(&seeds)?.into_iter().zip(given).filter_map(|(g, t)| g.zip(t.clone())).unzip();
        let watched = Vec::from_iter(seeds.iter().flatten().cloned());
        let mut found = gradients(self.builder, &cotangents, &tangents, &watched)?.into_iter();
        Ok(seeds.iter().map(|seed| seed.as_ref().and_then(|_| found.next())).collect())
    }
}

fn is_empty(x: &Array) -> bool {
    x.size() == 0
}
