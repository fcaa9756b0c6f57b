//! The primitive behind every factorization.

use tenure_cpu::{Problem, Question};
use tenure_ir::{DType, Layout, Number, Result};
use tenure_memory::Array;

use super::Context;
use crate::primitive::{NO_STREAM, Primitive, Spec};

impl Context<'_> {
    /// See [`tenure_cpu::factorize`].
    pub(crate) fn factorize(
        self,
        question: Question,
        a: &Array,
        b: Option<&Array>,
    ) -> Result<Vec<Array>> {
        let (batch, &[rows, columns]) = a.shape().split_last_chunk().expect("two axes");
        let sides = b.map_or(0, |b| b.shape()[b.rank() - 1]);
        let spec = |shape: &Vec<usize>| {
            Ok((DType::Float64, Layout::contiguous(&[batch, shape].concat())?))
        };
        let shapes = Problem { question, rows, columns, sides }.shapes();
        let results = shapes.iter().map(spec).collect::<Result<Vec<_>>>()?;
        // An empty batch has its answers, even if no memory could hold one of its matrices.
        if batch.contains(&0) {
            let empty =
                |(dtype, layout): &Spec| self.fill(*dtype, layout.shape(), Number::Int(0).into());
            return results.iter().map(empty).collect();
        }
        let inputs = [a].into_iter().chain(b).cloned().collect();
        Ok(self.launch(Primitive::Factorize(question), inputs, &results, NO_STREAM)?.into_vec())
    }
}
