//! Recognising attention where it is written out: a product, scaling, masks, a softmax and a product.

use smallvec::SmallVec;
use tenure_ir::{BinaryOp, CompareOp, DType, Dims, MapOp, Primitive, shape};
use tenure_memory::Array;

use super::editor::{Editor, float, is_same, launch, permuted, reshaped, views};
use crate::emit::list::{Input, Instruction, Kind};

/// The most steps between the two products.
const DEPTH: usize = 6;

/// A score that is replaced by less than this might as well have it added.
const HIDDEN: f64 = -1e9;

struct Scores {
    query: Array,
    /// Transposed.
    key: Array,
    scale: f64,
    masks: SmallVec<[Mask; 2]>,
}

/// It is added to the scores. If it is a test, these are the numbers for true and for false.
struct Mask(Array, Option<[f64; 2]>);

pub(super) fn recognise(editor: &mut Editor, instruction: &Instruction) -> Option<Instruction> {
    let (Primitive::Matmul, [Input::View(weights), Input::View(value)]) =
        (instruction.primitive()?, &instruction.inputs[..])
    else {
        return None;
    };
    let softmax = without_guard(editor, weights).or_else(|| editor.sole_producer(weights))?;
    let (given, dtype) = (softmax.reads().next()?, value.dtype());
    let &[queries, keys] = weights.shape().last_chunk()?;
    (*softmax.primitive()? == Primitive::Softmax && editor.has_layers()).then_some(())?;
    (given.shape().last() == Some(&keys) && value.size() > 0).then_some(())?;
    let Scores { query, key, scale, masks } = scores(editor, given, DEPTH)?;
    let features = *query.shape().last()?;
    (key.shape().last() == Some(&keys) && query.shape().ends_with(&[queries, features]))
        .then_some(())?;
    (features > 0 && [given, &query, &key].iter().all(|x| x.dtype() == dtype)).then_some(())?;

    // Heads may be an axis of their own for one operand, and part of the batch for another.
    let operands = [&query, &key, value].into_iter().chain(masks.iter().map(|mask| &mask.0));
    let operands = operands.clone().find_map(|like| {
        let batch = &like.shape()[..like.rank().checked_sub(2)?];
        let matrices =
            [[queries, features], [features, keys], [keys, value.shape()[value.rank() - 1]]];
        let matrices = matrices.into_iter().chain(std::iter::repeat([queries, keys]));
        let stacked = |(x, matrix): (&Array, [usize; 2])| reshaped(x, &[batch, &matrix].concat());
        operands.clone().zip(matrices).map(stacked).collect::<Option<Vec<_>>>()
    })?;
    let ((query, a), (key, b)) = (unscaled(editor, &operands[0]), unscaled(editor, &operands[1]));
    let mut order = Dims::from_iter(0..key.rank());
    order.swap(key.rank() - 2, key.rank() - 1);
    let mut mask: Option<Array> = None;
    for (x, &Mask(_, choices)) in operands[3..].iter().zip(&masks) {
        let mut term = x.view(x.layout().distinct());
        if let Some([yes, no]) = choices {
            let inputs = [Input::View(term.clone()), float(yes), float(no)];
            term = editor.add(Kind::Map(MapOp::Select, dtype), inputs, dtype, term.shape())?;
        }
        mask = Some(match mask {
            Some(earlier) => sum(editor, [earlier, term], dtype)?,
            None => term,
        });
    }
    let mask = mask.map(|x| x.layout().broadcast_to(operands[3].shape()).map(|all| x.view(all)));
    let inputs = [query, permuted(&key, &order), operands[2].clone()]
        .into_iter()
        .chain(mask.transpose().ok()?);
    let primitive = Primitive::Attention { causal: false, scale: scale * a * b };
    Some(editor.replace(instruction, launch(primitive), views(inputs)))
}

/// What gives the array whose NaNs `x` has as zeros. A query that sees no key gives zeros anyway.
fn without_guard<'a>(editor: &'a Editor, x: &Array) -> Option<&'a Instruction> {
    let select = editor.sole_producer(x)?;
    let (Kind::Map(MapOp::Select, _), [Input::View(test), zero, Input::View(inner)]) =
        (&select.kind, &select.inputs[..])
    else {
        return None;
    };
    let test = editor.sole_producer(test)?;
    let is_nan_test = matches!(test.kind, Kind::Map(MapOp::Compare(CompareOp::NotEqual), _))
        && test.reads().filter(|x| is_same(x, inner)).count() == 2;
    editor.producer(inner).filter(|_| is_nan_test && editor.number(zero) == Some(0.0))
}

fn scores(editor: &Editor, x: &Array, depth: usize) -> Option<Scores> {
    let instruction = editor.sole_producer(x)?;
    let inner = |input: &Input| scores(editor, input.view()?, depth.checked_sub(1)?);
    let masked = |input: &Input, mask: &Input, choices: Option<[f64; 2]>| {
        let mut scores = inner(input)?;
        scores.masks.push(Mask(
            mask.view().filter(|x| choices.is_some() || x.dtype().is_float())?.clone(),
            choices,
        ));
        Some(scores)
    };
    let hidden = |input: &Input| editor.number(input).filter(|&value| value <= HIDDEN);
    match (&instruction.kind, &instruction.inputs[..]) {
        (Kind::Launch(primitive, _), [Input::View(query), Input::View(key)])
            if **primitive == Primitive::Matmul =>
        {
            Some(Scores {
                query: query.clone(),
                key: key.clone(),
                scale: 1.0,
                masks: SmallVec::new(),
            })
        }
        (Kind::Map(MapOp::Binary(BinaryOp::Add), _), [a, b]) => {
            masked(a, b, None).or_else(|| masked(b, a, None))
        }
        (Kind::Map(MapOp::Select, _), [test, a, b]) => match hidden(a) {
            Some(value) => masked(b, test, Some([value, 0.0])),
            None => masked(a, test, Some([0.0, hidden(b)?])),
        },
        _ => {
            let (unscaled, factor) = editor.scaling(instruction)?;
            let scores = inner(&Input::View(unscaled.clone()))?;
            scores.masks.is_empty().then(|| Scores { scale: scores.scale * factor, ..scores })
        }
    }
}

/// What `x` is a multiple of, with the factor.
fn unscaled(editor: &Editor, x: &Array) -> (Array, f64) {
    let source = || {
        let (source, factor) = editor.scaling(editor.writer(x)?)?;
        let source = source.view(source.layout().compose(x.layout())?);
        (source.dtype() == x.dtype()).then_some((source, factor))
    };
    source().unwrap_or_else(|| (x.clone(), 1.0))
}

fn sum(editor: &mut Editor, terms: [Array; 2], dtype: DType) -> Option<Array> {
    let sizes = shape::broadcast(terms[0].shape(), terms[1].shape()).ok()?;
    let [a, b] = terms.map(|x| x.layout().broadcast_to(&sizes).ok().map(|all| x.view(all)));
    editor.add(Kind::Map(MapOp::Binary(BinaryOp::Add), dtype), views([a?, b?]), dtype, &sizes)
}
