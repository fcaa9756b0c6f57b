//! Making layers of products with steady weights, and having layers take over the steps that follow.

use tenure_ir::{BinaryOp, DType, Layer, MapOp, Primitive, UnaryOp, Weights};
use tenure_memory::Array;

use super::editor::{Editor, float, launch, reshaped, views};
use crate::emit::list::{Input, Instruction, Kind};

/// Fewer filters would leave most of a vector's lanes idle.
pub(super) const LEAST_FILTERS: usize = 16;

/// So few rows read large weights at the speed of memory, whether those are packed or not.
const FEW_ROWS: usize = 3;
const LARGE_BYTES: usize = 4 << 20;

/// The weights as they are stored, if they are floats that a layer can keep packed.
pub(super) fn steady_weights(editor: &Editor, weights: &Array) -> Option<Array> {
    let suits = |x: &Array| {
        editor.is_steady(x)
            && x.dtype().is_float()
            && x.dtype().size() <= 4
            && x.size() > 0
            && !x.layout().repeats_elements()
    };
    (weights.dtype() == DType::Float32 && editor.has_layers()).then_some(())?;
    editor.uncopied(weights).filter(suits).or_else(|| suits(weights).then(|| weights.clone()))
}

pub(super) fn of_product(editor: &mut Editor, instruction: &Instruction) -> Option<Instruction> {
    let (Primitive::Matmul, [Input::View(x), Input::View(weights)]) =
        (instruction.primitive()?, &instruction.inputs[..])
    else {
        return None;
    };
    let (&[rows, depth], &[_, filters]) = (x.shape(), weights.shape()) else { return None };
    let weights = steady_weights(editor, weights)?;
    let is_worth_packing =
        rows > FEW_ROWS || weights.size() * weights.dtype().size() <= LARGE_BYTES;
    (x.dtype() == DType::Float32 && filters >= LEAST_FILTERS && is_worth_packing).then_some(())?;
    let weights = weights.view(weights.layout().permute(&[1, 0]));
    let inputs = [reshaped(x, &[1, 1, rows, depth])?, reshaped(&weights, &[filters, depth, 1, 1])?];
    let layer = Layer { flushes: true, ..Layer::new(Layer::matrix(rows), 1, Weights::Floats) };
    Some(editor.replace(instruction, launch(Primitive::Layer(layer)), views(inputs)))
}

/// A layer with its inputs, while steps are added to it.
struct Growing {
    layer: Layer,
    operands: Vec<Array>,
    /// The scales, the biases and the residual.
    steps: [Option<Array>; 3],
    origin: &'static str,
}

/// The layer that gives an operand of an elementwise instruction, with that as a further step.
pub(super) fn absorb(editor: &mut Editor, instruction: &Instruction) -> Option<Instruction> {
    let Kind::Map(op, dtype) = instruction.kind else { return None };
    let grown = match (op, dtype) {
        (MapOp::Copy, DType::Int8 | DType::UInt8) if instruction.is_relaxed => {
            rounded(editor, instruction, dtype)?
        }
        (MapOp::Copy, DType::Float32) => Growing::of(editor, &instruction.inputs[0], DType::Int32)?,
        (MapOp::Unary(UnaryOp::Relu), DType::Float32) => {
            Growing::of(editor, &instruction.inputs[0], dtype)?.bounded(f32::max, 0.0)?
        }
        // The later of two layers takes the earlier as its residual.
        (MapOp::Binary(op), DType::Float32) => {
            let buffer = |n: usize| instruction.inputs[n].view().map(Array::buffer);
            let order = if buffer(0) > buffer(1) { [0, 1] } else { [1, 0] };
            order.into_iter().find_map(|n| {
                let (own, other) = (&instruction.inputs[n], &instruction.inputs[1 - n]);
                Growing::of(editor, own, dtype)?.then(
                    editor,
                    (op, n == 0),
                    other,
                    instruction.is_relaxed,
                )
            })?
        }
        _ => return None,
    };
    let Growing { layer, operands, steps, origin } = grown;
    let layer = Layer { steps: steps.each_ref().map(Option::is_some), ..layer };
    let inputs = views(operands.into_iter().chain(steps.into_iter().flatten()));
    Some(Instruction {
        origin,
        ..editor.replace(instruction, launch(Primitive::Layer(layer)), inputs)
    })
}

/// A layer whose result is scaled, rounded, shifted and clipped to bytes.
fn rounded(editor: &Editor, cast: &Instruction, dtype: DType) -> Option<Growing> {
    let step = |x: &Array, op| editor.with_number(editor.sole_producer(x)?.operands(op)?);
    let (x, most) = step(cast.inputs[0].view()?, BinaryOp::Minimum)?;
    let (x, least) = step(x, BinaryOp::Maximum)?;
    let (x, zero) = step(x, BinaryOp::Add).unwrap_or((x, 0.0));
    let range = dtype.integer_range()?;
    ([least, most] == [*range.start() as f64, *range.end() as f64]).then_some(())?;
    (zero.fract() == 0.0 && (least..=most).contains(&zero)).then_some(())?;
    let x = editor.sole_producer(x).and(editor.unary(x, UnaryOp::Round))?;
    let (x, factor) = editor.scaling(editor.sole_producer(x)?).unwrap_or((x, 1.0));
    let mut grown = Growing::of(editor, &Input::View(x.clone()), DType::Float32)?;
    grown.layer.rounding = [factor as f32, zero as f32];
    ((factor as f32).is_normal() && factor > 0.0).then_some(grown)
}

impl Growing {
    /// The layer that gives `input` in this `dtype`, for nothing else.
    fn of(editor: &Editor, input: &Input, dtype: DType) -> Option<Self> {
        let instruction = editor.sole_producer(input.view().filter(|x| x.dtype() == dtype)?)?;
        let &Primitive::Layer(layer) = instruction.primitive()? else { return None };
        let mut operands = Vec::from_iter(instruction.reads().cloned());
        let steps = layer.step_inputs(&operands).map(|x| x.cloned());
        operands.truncate(layer.operands());
        Some(Self { layer, operands, steps, origin: instruction.origin })
    }

    fn bounded(mut self, pick: fn(f32, f32) -> f32, limit: f64) -> Option<Self> {
        self.layer.bounds = self.layer.bounds.map(|bound| pick(bound, limit as f32));
        (!limit.is_nan()).then_some(self)
    }

    /// With `op` as a further step, whose first or second operand its result is.
    fn then(
        mut self,
        editor: &mut Editor,
        (op, is_first): (BinaryOp, bool),
        other: &Input,
        is_relaxed: bool,
    ) -> Option<Self> {
        use BinaryOp::{Add, Divide, Maximum, Minimum, Multiply, Subtract};
        match op {
            Maximum => return self.bounded(f32::max, editor.number(other)?),
            Minimum => return self.bounded(f32::min, editor.number(other)?),
            _ if self.steps[2].is_some() || self.layer.bounds != Layer::UNBOUNDED => return None,
            Add | Multiply => (),
            Subtract | Divide if is_first && is_relaxed => (),
            _ => return None,
        }
        let (filters, [scales, biases, residual]) = (self.operands[1].shape()[0], &mut self.steps);
        let is_next = biases.is_none() && (op == Add || scales.is_none());
        let Some(vector) = editor.repeated_row(other, filters).filter(|_| is_next || is_relaxed)
        else {
            let whole =
                other.view().filter(|x| x.dtype() == DType::Float32 && x.layout().is_contiguous());
            *residual = Some(whole.filter(|_| op == Add)?.clone());
            return Some(self);
        };
        // A vector that has to be worked out is a constant in a plan, or else very short.
        let mut combine = |known: Option<Array>, neutral: f64| match (known, op) {
            (None, Add | Multiply) => editor.dense(vector.clone(), DType::Float32, &[filters]),
            (known, _) => {
                let inputs = [known.map_or(float(neutral), Input::View), vector.clone()];
                editor.add(
                    Kind::Map(MapOp::Binary(op), DType::Float32),
                    inputs,
                    DType::Float32,
                    &[filters],
                )
            }
        };
        let is_scaling = matches!(op, Multiply | Divide);
        if is_scaling {
            *scales = Some(combine(scales.take(), 1.0)?);
        }
        if !is_scaling || biases.is_some() {
            *biases = Some(combine(biases.take(), 0.0)?);
        }
        Some(self)
    }
}
