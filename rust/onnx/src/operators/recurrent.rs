//! Recurrent layers. The inputs of all steps meet their weights in one product, and a scan does the rest.

use std::sync::Arc;

use tenure_ir::{DType, Result, Tuple, ensure};
use tenure_memory::Array;
use tenure_ops::views::{at, moved, narrow, permuted, spread, with_axis};
use tenure_ops::{Axes, Context, linalg, manipulation};
use tenure_plan::{Builder, Routine, scan};

use super::activations::{activate, along, settings_of};
use super::products::scaled_sums;
use super::quantization::dynamic;
use crate::lower::op::{Op, dims, shaped};
use crate::lower::operator::{Operator, many};
use crate::lower::value::Quantized;

macro_rules! with_cell {
    ($more:literal) => {
        concat!(
            "activation_alpha activation_beta activations=Relu|Tanh|Sigmoid|Affine|LeakyRelu|ThresholdedRelu|ScaledTanh|\
             HardSigmoid|Elu|Softsign|Softplus clip direction=forward|reverse|bidirectional hidden_size layout ",
            $more
        )
    };
}

pub(super) const OPERATORS: &[Operator] = &[
    many("RNN", "xxx???>??", with_cell!(""), |op| layer(op, Kind::Plain)).planned(),
    many("GRU", "xxx???>??", with_cell!("linear_before_reset"), |op| layer(op, Kind::Gru))
        .planned(),
    many("LSTM", "xxx?????>???", with_cell!("input_forget"), |op| layer(op, Kind::Lstm)).planned(),
];

pub(super) const QUANTIZED_LSTM: Operator =
    many("DynamicQuantizeLSTM", "xxx?????xxxx>???", with_cell!("input_forget"), |op| {
        layer(op, Kind::Lstm)
    })
    .planned();

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Gru,
    Lstm,
}

/// One step in one direction. It takes the state, what the inputs add to the gates, any test of whether
/// each sequence goes on, any peepholes or late bias, and then the recurrent weights.
struct Cell {
    kind: Kind,
    hidden: usize,
    activations: Vec<(String, [Option<f64>; 2])>,
    clip: Option<f64>,
    /// For a GRU, whether it resets after the product. For an LSTM, whether its gates are coupled.
    is_variant: bool,
    has_lengths: bool,
    has_extra: bool,
}

/// `x` times `weights`: a matrix, or else codes with their scale and zero point.
fn product(cx: Context, x: &Array, weights: &[Array]) -> Result<Array> {
    let [codes, scale, zero] = weights else { return linalg::matmul(cx, x, &weights[0]) };
    let weights = Quantized {
        codes: codes.clone(),
        scale: scale.clone(),
        zero: Some(zero.clone()),
        axis: 1,
        block: None,
    };
    scaled_sums(cx, &dynamic(cx, x)?, &weights)
}

impl Cell {
    fn states(&self) -> usize {
        if self.kind == Kind::Lstm { 2 } else { 1 }
    }

    fn activate(&self, cx: Context, n: usize, x: &Array) -> Result<Array> {
        let (name, settings) = &self.activations[n];
        let clipped = self
            .clip
            .filter(|_| n < 2)
            .map(|clip| cx.minimum(&cx.maximum(x, -clip)?, clip))
            .transpose()?;
        activate(cx, name, clipped.as_ref().unwrap_or(x), *settings)
    }
}

impl Routine for Cell {
    fn emit(&self, builder: &Builder, inputs: Vec<Array>) -> Result<Vec<Array>> {
        let (cx, size) = (Context::planning(builder).on(inputs[0].device())?, self.hidden);
        let (state, rest) = inputs.split_at(self.states());
        let (given, goes_on, rest) = (
            &rest[0],
            self.has_lengths.then(|| &rest[1]),
            &rest[1 + usize::from(self.has_lengths)..],
        );
        let (extra, weights, h) =
            (self.has_extra.then(|| &rest[0]), &rest[usize::from(self.has_extra)..], &state[0]);
        let part =
            |x: &Array, n: usize, count: usize| narrow(x, x.rank() - 1, n * size, count * size);
        let mut next = match self.kind {
            Kind::Plain => {
                vec![self.activate(cx, 0, &cx.add(&product(cx, h, weights)?, given)?)?]
            }
            Kind::Gru => {
                let early =
                    product(cx, h, &[part(&weights[0], 0, if self.is_variant { 3 } else { 2 })])?;
                let gate = |n: usize| {
                    self.activate(cx, 0, &cx.add(&part(&early, n, 1), &part(given, n, 1))?)
                };
                let (update, reset) = (gate(0)?, gate(1)?);
                let late = match self.is_variant {
                    true => cx.mul(
                        &extra.iter().try_fold(part(&early, 2, 1), |x, bias| cx.add(&x, *bias))?,
                        &reset,
                    )?,
                    false => product(cx, &cx.mul(&reset, h)?, &[part(&weights[0], 2, 1)])?,
                };
                let new = self.activate(cx, 1, &cx.add(&late, &part(given, 2, 1))?)?;
                vec![cx.add(&cx.mul(&cx.sub(h, &new)?, &update)?, &new)?]
            }
            Kind::Lstm => {
                let sums = cx.add(&product(cx, h, weights)?, given)?;
                let gate = |n: usize, memory: &Array| {
                    let peeped = extra.iter().try_fold(part(&sums, n, 1), |x, holes| {
                        cx.add(&x, &cx.mul(&part(holes, n, 1), memory)?)
                    })?;
                    self.activate(cx, 0, &peeped)
                };
                let input = gate(0, &state[1])?;
                let forget = if self.is_variant { cx.sub(1, &input)? } else { gate(2, &state[1])? };
                let memory = cx.add(
                    &cx.mul(&forget, &state[1])?,
                    &cx.mul(&input, &self.activate(cx, 1, &part(&sums, 3, 1))?)?,
                )?;
                vec![cx.mul(&gate(1, &memory)?, &self.activate(cx, 2, &memory)?)?, memory]
            }
        };
        let output =
            goes_on.map_or_else(|| Ok(next[0].clone()), |goes_on| cx.pick(goes_on, &next[0], 0))?;
        if let Some(goes_on) = goes_on {
            next = next
                .iter()
                .zip(state)
                .map(|(new, old)| cx.pick(goes_on, new, old))
                .collect::<Result<_>>()?;
        }
        next.push(output);
        Ok(next)
    }
}

/// The activations of each direction, with their settings.
fn activations(op: &Op, usual: &[&str], directions: usize) -> Vec<(String, [Option<f64>; 2])> {
    let given =
        op.texts("activations").iter().map(|name| String::from_utf8_lossy(name).into_owned());
    let names = given
        .cycle()
        .chain(usual.iter().cycle().map(|&name| name.into()))
        .take(directions * usual.len());
    let mut settings = ["activation_alpha", "activation_beta"]
        .map(|name| op.floats(name).iter().map(|&x| f64::from(x)));
    names
        .map(|name: String| (settings_of(&name), name))
        .map(|(count, name)| {
            (name, [0, 1].map(|n| (n < count).then(|| settings[n].next()).flatten()))
        })
        .collect()
}

fn layer(op: &Op, kind: Kind) -> Result<Vec<Array>> {
    let (cx, is_batch_first, is_quantized) = (op.cx, op.flag("layout"), op.has(8));
    let (dtype, direction) = (op.peek(0)?.dtype(), op.text("direction", "forward"));
    let wide = |x: Array| cx.cast(&x, dtype.widened());
    let by_time = |x: Array| {
        dims::<3>(&x)?;
        wide(if is_batch_first { permuted(&x, &[1, 0, 2]) } else { x })
    };
    let (x, directions) = (by_time(op.x(0)?)?, if direction == "bidirectional" { 2 } else { 1 });
    let ([steps, batch, _], hidden) =
        (dims(&x)?, dims::<3>(op.peek(2)?)?[if is_quantized { 1 } else { 2 }]);
    let (gates, usual) = match kind {
        Kind::Plain => (1, &["Tanh"][..]),
        Kind::Gru => (3, &["Sigmoid", "Tanh"][..]),
        Kind::Lstm => (4, &["Sigmoid", "Tanh", "Tanh"][..]),
    };
    let (width, activations) = (gates * hidden, activations(op, usual, directions));
    let is_variant = op.flag("linear_before_reset") || op.flag("input_forget");
    let mut results = vec![Vec::new(); if kind == Kind::Lstm { 3 } else { 2 }];
    for n in 0..directions {
        let own = |x: Array| {
            ensure!(
                x.shape().first() == Some(&directions),
                Shape,
                "{} has not {directions} directions",
                Tuple(x.shape())
            );
            Ok(at(&x, 0, n))
        };
        let weights = |input: usize| {
            let matrix = own(op.x(input)?)?;
            let matrix = if is_quantized { matrix } else { linalg::matrix_transpose(cx, &matrix)? };
            ensure!(
                dims::<2>(&matrix)?[1] == width,
                Shape,
                "weights {} do not suit {hidden} units",
                Tuple(matrix.shape())
            );
            let settings =
                (6 + 2 * input..8 + 2 * input).filter(|_| is_quantized).map(|n| own(op.x(n)?));
            [Ok(matrix)].into_iter().chain(settings).collect::<Result<Vec<_>>>()
        };
        let mut given = product(cx, &x, &weights(1)?)?;
        let mut extra =
            op.maybe(7)?.map(|holes| shaped(cx, &own(holes)?, &[3 * hidden])).transpose()?;
        if let Some(biases) = op.maybe(3)? {
            let biases = wide(shaped(cx, &own(biases)?, &[2, width])?)?;
            let mut late = at(&biases, 0, 1);
            if kind == Kind::Gru && is_variant {
                extra = Some(narrow(&late, 0, 2 * hidden, hidden));
                late = cx.pick(&cx.less(&cx.count_to(width)?, 2 * hidden as i64)?, &late, 0)?;
            }
            given = cx.add(&given, &cx.add(&at(&biases, 0, 0), &late)?)?;
        }
        let is_reversed = n == 1 || direction == "reverse";
        let in_order = |x: &Array| {
            if is_reversed { manipulation::flip(cx, x, Some(Axes(&[0]))) } else { Ok(x.clone()) }
        };
        let start = |input: usize| match op.maybe(input)? {
            Some(state) => spread(&own(by_time(state)?)?, &[batch, hidden]),
            None => cx.fill(dtype.widened(), &[batch, hidden], 0.into()),
        };
        let mut inputs = (5..4 + results.len()).map(start).collect::<Result<Vec<_>>>()?;
        inputs.push(in_order(&given)?);
        if let Some(lengths) = op.maybe(4)? {
            let lengths = with_axis(&cx.cast(&lengths, DType::Int64)?, -1)?;
            inputs.push(in_order(&spread(
                &cx.less(&along(cx, steps, 0, 3)?, &lengths)?,
                &[steps, batch, 1],
            )?)?);
        }
        let (activations, clip) =
            (activations[n * usual.len()..][..usual.len()].into(), op.maybe_float("clip"));
        let cell = Cell {
            kind,
            hidden,
            activations,
            clip,
            is_variant,
            has_lengths: op.has(4),
            has_extra: extra.is_some(),
        };
        let (states, sequences) = (cell.states(), inputs.len() - cell.states());
        inputs.extend(extra.into_iter().chain(weights(2)?));
        let outputs = if steps == 1 {
            inputs[states..][..sequences].iter_mut().for_each(|x| *x = at(x, 0, 0));
            let mut outputs = cell.emit(op.machine.builder, inputs)?;
            outputs[states] = with_axis(&outputs[states], 0)?;
            outputs
        } else {
            scan(op.machine.builder, Arc::new(cell), [states, sequences, steps], &inputs)?
        };
        results[0].push(in_order(&outputs[states])?);
        results[1..].iter_mut().zip(outputs).for_each(|(all, last)| all.push(last));
    }
    // The directions are joined next to the features, which is how the next layer usually wants them.
    let result = |(n, parts): (usize, &Vec<Array>)| {
        let (x, axis) = match &parts[..] {
            [only] => (with_axis(only, -2)?, only.rank() - 1),
            _ => (manipulation::stack(cx, parts, -2)?, parts[0].rank() - 1),
        };
        let x = cx.cast(&x, dtype)?;
        Ok(if is_batch_first {
            if n == 0 { moved(&x, 0, 1) } else { x }
        } else {
            moved(&x, axis, axis - 1)
        })
    };
    results.iter().enumerate().map(result).collect()
}
