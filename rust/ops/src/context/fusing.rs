//! Running the elementwise steps of one eager operation in a single pass, as a plan would.
//!
//! The steps are written as ever. On a context that has a [`Formula`] they give placeholders, and
//! may read only those, whole, and real arrays that were there before.

use std::cell::RefCell;

use smallvec::smallvec;
use tenure_backend::{Head, Launch, Outputs, backend};
use tenure_ir::{Access, DType, Layout, Program, ReduceOp, Result};
use tenure_memory::Array;

use super::Context;
use super::formula::Formula;

/// With fewer elements, translating the steps takes longer than their passes do.
const FROM: usize = 1 << 13;

impl Context<'_> {
    /// What elementwise `steps` make of `x` and other arrays.
    pub(crate) fn fused(
        self,
        x: &Array,
        steps: impl FnOnce(Context) -> Result<Array>,
    ) -> Result<Array> {
        if !self.fuses(x) {
            return steps(self);
        }
        let formula = RefCell::default();
        let last = steps(Context { formula: Some(&formula), ..self })?;
        if !last.is_placeholder() {
            return Ok(last);
        }
        self.evaluate(formula.into_inner(), &last, Head::None, last.layout().clone())
    }

    /// As [`Self::reduce`] of what [`Self::fused`] would give, which has the shape of `x`.
    pub(crate) fn reduce_fused(
        self,
        (op, dtype): (ReduceOp, DType),
        x: &Array,
        (axes, shape): (&[usize], &[usize]),
        steps: impl FnOnce(Context) -> Result<Array>,
    ) -> Result<Array> {
        let (&[first, .., last] | &[first @ last]) = axes else {
            return self.reduce(op, dtype, &steps(self)?, axes, shape);
        };
        if !self.fuses(x) || last - first >= axes.len() {
            return self.reduce(op, dtype, &self.fused(x, steps)?, axes, shape);
        }
        let formula = RefCell::default();
        let cx = Context { formula: Some(&formula), ..self };
        let terms = cx.cast(&steps(cx)?, dtype.widened())?;
        if !terms.is_placeholder() {
            return self.reduce(op, dtype, &terms, axes, shape);
        }
        let block =
            [&x.shape()[first..=last], &x.shape()[last + 1..]].map(|sizes| sizes.iter().product());
        self.evaluate(
            formula.into_inner(),
            &terms,
            Head::Reduce(op, block),
            Layout::contiguous(shape)?,
        )
    }

    /// Whether steps on `x` are fused here. Inside a formula they already are.
    pub(crate) fn fuses(self, x: &Array) -> bool {
        x.size() >= FROM && self.can_peek() && x.layout().is_contiguous() && !x.dtype().is_complex()
    }

    fn evaluate(self, formula: Formula, last: &Array, head: Head, layout: Layout) -> Result<Array> {
        let Formula { steps, mut inputs } = formula;
        let mut program = Program { inputs: Vec::new(), steps, outputs: vec![last.buffer()] };
        for x in &mut inputs {
            if x.shape() != last.shape() {
                *x = x.view(x.layout().broadcast_to(last.shape())?);
            }
            let access = match x.layout() {
                layout if layout.is_contiguous() => Access::Flat,
                layout if layout.axes().all(|(dim, stride)| dim == 1 || stride == 0) => {
                    Access::Uniform
                }
                _ => Access::Strided,
            };
            program.inputs.push((x.dtype(), access));
        }
        let (allocator, result) = (self.allocator(), (last.dtype(), layout));
        let mut outputs: Outputs = match head {
            Head::None => smallvec![Array::unwritten(allocator, result.0, result.1.clone())?],
            _ => Outputs::new(),
        };
        if result.1.size() > 0 {
            let launch = Launch { head, inputs: &inputs, result: &result, panels: None };
            let kernel = backend(self.device).compile(&program);
            backend(self.device)
                .with_standard_floats(&mut || kernel.run(allocator, &launch, &mut outputs))?;
        }
        Ok(outputs.remove(0))
    }
}
