//! The calls that differentiate: what each takes and gives, and the pass that it stands for.

use tenure_ir::{Layout, Result, Tuple, ensure, error};
use tenure_memory::Array;
use tenure_ops::Context;
use tenure_plan::Builder;
use tenure_transforms::{gradients, jacobians, tangents};

use super::graph::Call;

impl Call {
    /// Arrays like the results of a part of differentiation, once its `operands` are seen to suit it.
    pub(crate) fn derivative_like(&self, operands: &[Array]) -> Result<Vec<Array>> {
        let malformed =
            || error!(Argument, "{} cannot have {} operands", self.name(), operands.len());
        if let Self::Custom { ref backward, outputs, arguments } = *self {
            let closure =
                operands.len().checked_sub(outputs).and_then(|n| n.checked_sub(arguments));
            closure.filter(|n| backward.leaves == 2 * outputs + n).ok_or_else(malformed)?;
            ensure!(
                backward.outputs.len() == arguments,
                Argument,
                "a custom gradient gave {} arrays for {arguments} inputs",
                backward.outputs.len()
            );
            return Ok(operands[..outputs].to_vec());
        }
        if let (Self::Watch, [_]) = (self, operands) {
            return Ok(operands.to_vec());
        }
        let [outputs, watched] = self.ends(operands).ok_or_else(malformed)?;
        if let Some(x) = watched.iter().find(|x| !x.dtype().is_inexact()) {
            return Err(error!(
                DType,
                "only floats have gradients, and an input is {x:?}. Choose the inputs to differentiate."
            ));
        }
        let seeds = &operands[outputs.len()..operands.len() - watched.len()];
        let (seeded, [role, seed], results) = match self {
            Self::Gradient { .. } => (outputs, ["output", "cotangent"], watched),
            Self::Tangent { .. } => (watched, ["input", "tangent"], outputs),
            _ => return blocks(outputs, watched),
        };
        (seeds.len() == seeded.len()).then_some(()).ok_or_else(malformed)?;
        for (x, given) in seeded.iter().zip(seeds) {
            ensure!(
                x.shape() == given.shape(),
                Shape,
                "an {role} of shape {} cannot have a {seed} of shape {}",
                Tuple(x.shape()),
                Tuple(given.shape())
            );
        }
        Ok(results.to_vec())
    }

    /// Adds the instructions of a derivative. It gives complex results as their pairs.
    pub(crate) fn emit_derivative(
        &self,
        builder: &Builder,
        operands: &[Array],
    ) -> Result<Vec<Array>> {
        let ends = self.ends(operands).expect("it has been checked");
        let [outputs, watched] = ends.map(|all| Vec::from_iter(all.iter().map(Array::pairs)));
        let cx = |x: &Array| Context::planning(builder).on(x.device());
        let seeds = |seeded: &[Array]| {
            let paired = |(x, seed): (&Array, &Array)| match x.dtype().is_complex()
                || seed.dtype().is_complex()
            {
                true => cx(seed)?.cast(seed, x.dtype()).map(Array::into_pairs),
                false => Ok(seed.clone()),
            };
            seeded.iter().zip(&operands[outputs.len()..]).map(paired).collect::<Result<Vec<_>>>()
        };
        match self {
            Self::Gradient { .. } => gradients(builder, &outputs, &seeds(ends[0])?, &watched),
            Self::Tangent { .. } => {
                let found = tangents(builder, &outputs, &seeds(ends[1])?, &watched)?;
                found.iter().zip(&outputs).map(|(t, y)| cx(y)?.cast(t, y.dtype())).collect()
            }
            _ => jacobians(builder, &outputs, &watched),
        }
    }
}

/// Arrays like the derivatives of each output by each input.
fn blocks(outputs: &[Array], watched: &[Array]) -> Result<Vec<Array>> {
    if let Some(x) = outputs.iter().chain(watched).find(|x| !x.dtype().is_float()) {
        return Err(error!(
            DType,
            "jacobian: it takes and differentiates real floats, not {x:?}. Use jvp or vjp for complex numbers."
        ));
    }
    let block =
        |y: &Array, x: &Array| Ok(x.view(Layout::contiguous(&[y.shape(), x.shape()].concat())?));
    outputs.iter().flat_map(|y| watched.iter().map(move |x| block(y, x))).collect()
}
