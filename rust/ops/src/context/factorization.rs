//! The primitive behind every factorization.

use tenure_ir::{DType, Factorization, Layout, Number, Primitive, Result, Spec, Stream};
use tenure_memory::Array;

use super::Context;

impl Context<'_> {
    /// See `factorize` in `tenure-cpu`.
    pub fn factorize(
        self,
        question: Factorization,
        a: &Array,
        b: Option<&Array>,
    ) -> Result<Vec<Array>> {
        let (batch, &[rows, columns]) = a.shape().split_last_chunk().expect("two axes");
        let sides = b.map_or(0, |b| b.shape()[b.rank() - 1]);
        let spec = |shape: &Vec<usize>| {
            Ok((DType::Float64, Layout::contiguous(&[batch, shape].concat())?))
        };
        let shapes = question.shapes(rows, columns, sides);
        let results = shapes.iter().map(spec).collect::<Result<Vec<_>>>()?;
        // An empty batch has its answers, even if no memory could hold one of its matrices.
        if batch.contains(&0) {
            let empty =
                |(dtype, layout): &Spec| self.fill(*dtype, layout.shape(), Number::Int(0).into());
            return results.iter().map(empty).collect();
        }
        let inputs: Vec<_> = [a].into_iter().chain(b).cloned().collect();
        Ok(self
            .launch(Primitive::Factorize(question), &inputs, &results, Stream::default())?
            .into_vec())
    }
}
