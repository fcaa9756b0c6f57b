//! Recognising layer norm and root-mean-square norm where they are written out.

use tenure_ir::{BinaryOp, Dims, MapOp, Primitive, ReduceOp, UnaryOp};
use tenure_memory::Array;

use super::editor::{Editor, is_same, launch, permuted, reshaped, views};
use crate::emit::list::{Input, Instruction, Kind};

/// Deviations, over the root of the sum of `eps` and their mean square.
pub(super) fn recognise(editor: &mut Editor, instruction: &Instruction) -> Option<Instruction> {
    let result = editor.result(instruction);
    let (dtype, &len) = (result.dtype(), result.shape().last()?);
    (dtype.is_float() && dtype == dtype.widened() && len > 1).then_some(())?;
    let rows = Rows { editor, len };
    let (deviations, spread) = match instruction.operands(BinaryOp::Divide) {
        Some([x, root]) => (x.view()?, rows.under_root(&rows.each(root.view()?)?)?),
        None => {
            let [a, b] = instruction.operands(BinaryOp::Multiply)?.map(Input::view);
            let inverse = |(x, factor)| Some((x, rows.under_inverse_root(&rows.each(factor)?)?));
            inverse((a?, b?)).or_else(|| inverse((b?, a?)))?
        }
    };
    let (variance, eps) = editor.with_number(editor.binary(&spread, BinaryOp::Add)?)?;
    let [a, b] = editor.binary(&rows.averaged(variance)?, BinaryOp::Multiply)?.map(Input::view);
    let ((x, center), (other, other_center)) = (rows.centered(deviations), rows.centered(a?));
    (eps >= 0.0 && is_same(a?, b?) && is_same(&x, &other) && center == other_center)
        .then_some(())?;
    let x = reshaped(&x, result.shape())?;
    let x = editor.dense(Input::View(x), dtype, result.shape())?;
    let primitive = Primitive::Normalize { affine: [false; 2], center, eps };
    Some(editor.replace(instruction, launch(primitive), views([x])))
}

/// A norm times a weight, or plus a bias.
pub(super) fn absorb(editor: &mut Editor, instruction: &Instruction) -> Option<Instruction> {
    let Kind::Map(MapOp::Binary(op @ (BinaryOp::Multiply | BinaryOp::Add)), dtype) =
        instruction.kind
    else {
        return None;
    };
    let (norm, vector) = (0..2).find_map(|n| {
        let norm = editor.sole_producer(instruction.inputs[n].view()?)?;
        matches!(norm.primitive()?, Primitive::Normalize { .. })
            .then(|| (norm.clone(), &instruction.inputs[1 - n]))
    })?;
    let &Primitive::Normalize { affine, center, eps } = norm.primitive()? else { return None };
    let affine = match (op, affine) {
        (BinaryOp::Multiply, [false, false]) => [true, false],
        (BinaryOp::Add, [weight, false]) => [weight, true],
        _ => return None,
    };
    let (x, result) = (norm.inputs[0].view()?, editor.result(instruction));
    let &len = x.shape().last()?;
    (x.dtype() == dtype && result.shape().last() == Some(&len)).then_some(())?;
    let vector = editor.dense(editor.repeated_row(vector, len)?, dtype, &[len])?;
    let inputs = [reshaped(x, result.shape())?]
        .into_iter()
        .chain(norm.reads().skip(1).cloned())
        .chain([vector]);
    Some(editor.replace(
        instruction,
        launch(Primitive::Normalize { affine, center, eps }),
        views(inputs),
    ))
}

/// Looks back at work on rows of one length.
struct Rows<'a, 'b> {
    editor: &'a Editor<'b>,
    len: usize,
}

impl Rows<'_, '_> {
    /// The numbers that `x` repeats, if it has one for each row.
    fn each(&self, x: &Array) -> Option<Array> {
        let rows = reshaped(x, &[x.size() / self.len, self.len])?;
        (rows.layout().strides()[1] == 0).then(|| self.uncast(permuted(&rows, &[0])))
    }

    /// The floats that `x` was cast from, or else itself.
    fn uncast(&self, x: Array) -> Array {
        self.editor.uncopied(&x).filter(|source| source.dtype().is_float()).unwrap_or(x)
    }

    fn under_root(&self, x: &Array) -> Option<Array> {
        self.editor.unary(x, UnaryOp::Sqrt).cloned()
    }

    fn under_inverse_root(&self, x: &Array) -> Option<Array> {
        if let Some([base, exponent]) = self.editor.binary(x, BinaryOp::Power) {
            return base.view().filter(|_| self.editor.number(exponent) == Some(-0.5)).cloned();
        }
        let [one, root] = self.editor.binary(x, BinaryOp::Divide)?;
        self.under_root(root.view()?).filter(|_| self.editor.number(one) == Some(1.0))
    }

    /// The rows whose means are `x`.
    fn averaged(&self, x: &Array) -> Option<Array> {
        let mut instruction = self.editor.producer(&self.uncast(x.clone()))?;
        let mut expected = ReduceOp::Mean;
        if let Some([sums, count]) = instruction.operands(BinaryOp::Divide) {
            (self.editor.number(count)? == self.len as f64).then_some(())?;
            (instruction, expected) = (self.editor.producer(sums.view()?)?, ReduceOp::Sum);
        }
        let (Primitive::Reduce { op, axes }, rows) =
            (instruction.primitive()?, instruction.reads().next()?)
        else {
            return None;
        };
        let len: usize = axes.iter().map(|&axis| rows.shape()[axis]).product();
        let others = (0..rows.rank()).filter(|axis| !axes.contains(axis));
        let order: Dims = others.chain(axes.iter().copied()).collect();
        (*op == expected && len == self.len).then(|| permuted(rows, &order))
    }

    /// What `x` is the deviations of, and whether those are from each row's mean and not from zero.
    fn centered(&self, x: &Array) -> (Array, bool) {
        let source = || {
            let [values, means] = self.editor.binary(x, BinaryOp::Subtract)?.map(Input::view);
            is_same(&self.averaged(&self.each(means?)?)?, values?).then_some(values?.clone())
        };
        source().map_or_else(|| (x.clone(), false), |values| (values, true))
    }
}
