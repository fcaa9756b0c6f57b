//! Linear models, and the steps that come before and after a model in a pipeline.

use tenure_ir::{DType, Result, Tuple, ensure, error};
use tenure_memory::{Allocator, Array};
use tenure_ops::views::{narrow, with_axis};
use tenure_ops::{
    Axes, Context, activations, arithmetic, indexing, linalg, logic, network, reduction, sorting,
};

use super::creation::tensor;
use super::normalization::by_norm;
use super::shapes::padded;
use crate::lower::op::{Op, REST, shaped};
use crate::lower::operator::{Operator, many, one};
use crate::lower::program::Settings;

macro_rules! with_transform {
    ($more:literal) => {
        concat!("post_transform=NONE|SOFTMAX|LOGISTIC|SOFTMAX_ZERO|0|1|2|3 ", $more)
    };
}
pub(super) use with_transform;

pub(super) const OPERATORS: &[Operator] = &[
    one("Scaler", "x", "offset scale", |op| {
        let x = op.cx.cast(&op.x(0)?, op.peek(0)?.dtype().promote(DType::Float32))?;
        let shifted = if op.node.tables[0].size() > 0 { op.cx.sub(&x, &op.table(0)?)? } else { x };
        op.cx.cast(&if op.node.tables[1].size() > 0 { op.cx.mul(&shifted, &op.table(1)?)? } else { shifted }, DType::Float32)
    })
    .with_tables(|to, settings| lists(to, settings, &["offset", "scale"])),
    one("Normalizer", "x", "norm=MAX|L1|L2", normalize),
    one("Binarizer", "x", "threshold", |op| op.widely(&|cx, x| cx.less(op.float("threshold", 0.0), x))),
    one("Imputer", "x", "imputed_value_floats imputed_value_int64s replaced_value_float replaced_value_int64", impute)
        .with_tables(|to, settings| lists(to, settings, &["imputed_value_floats", "imputed_value_int64s"])),
    one("ArrayFeatureExtractor", "xx", "", |op| {
        indexing::take(op.cx, &rows(&op.x(0)?)?, &shaped(op.cx, &op.x(1)?, &[op.peek(1)?.size()])?, Some(-1))
    }),
    one("FeatureVectorizer", "x*", "inputdimensions", |op| {
        let part = |(n, &width): (usize, &i64)| {
            let x = features(op, n)?;
            padded(op.cx, &op.cx.cast(&x, DType::Float32)?, &[[0; 2], [0, width.saturating_sub(x.shape()[1] as i64)]], 0.into())
        };
        op.cx.join(&op.list("inputdimensions").iter().enumerate().map(part).collect::<Result<Vec<_>>>()?, 1)
    }),
    one("OneHotEncoder", "x", "cats_int64s zeros=1", |op| {
        let (cx, x) = (op.cx, op.cx.cast(&op.x(0)?, DType::Int64)?);
        cx.cast(&cx.equal(&with_axis(&x, -1)?, &op.table(0)?)?, DType::Float32)
    })
    .with_tables(|to, settings| lists(to, settings, &["cats_int64s"])),
    one(
        "LabelEncoder",
        "x",
        "keys_floats keys_int64s keys_tensor values_floats values_int64s values_tensor default_float default_int64 \
         default_tensor default_string",
        encode,
    )
    .with_tables(encoding),
    one("LinearRegressor", "x", with_transform!("coefficients intercepts targets"), |op| transformed(op, linear(op)?))
        .with_tables(|to, settings| lists(to, settings, &["coefficients", "intercepts"])),
    many("LinearClassifier", "x>??", with_transform!("classlabels_ints coefficients intercepts multi_class"), |op| {
        classified(op, linear(op)?, &op.table(2)?, false)
    })
    .with_tables(|to, settings| lists(to, settings, &["coefficients", "intercepts", "classlabels_ints"])),
];

/// The vector of an attribute that has floats, integers or a tensor. It is empty if that is not there.
pub(super) fn list(allocator: Allocator, settings: &Settings, name: &str) -> Result<Array> {
    let (cx, floats, ints) = (Context::new(allocator), settings.floats(name), settings.list(name));
    match tensor(allocator, settings, name)? {
        Some(x) => shaped(cx, &x, &[x.size()]),
        None if floats.is_empty() && !ints.is_empty() => {
            cx.table(DType::Int64, &[ints.len()], ints.iter().copied())
        }
        None => cx.table(DType::Float32, &[floats.len()], floats.iter().copied()),
    }
}

fn lists(allocator: Allocator, settings: &Settings, names: &[&str]) -> Result<Vec<Array>> {
    names.iter().map(|name| list(allocator, settings, name)).collect()
}

/// A vector counts as one row.
fn rows(x: &Array) -> Result<Array> {
    if x.rank() == 1 { with_axis(x, 0) } else { Ok(x.clone()) }
}

/// An input as a matrix of floats.
pub(super) fn features(op: &Op, n: usize) -> Result<Array> {
    let x = rows(&op.x(n)?)?;
    ensure!(x.rank() == 2, Shape, "it needs rows of features, not shape {}", Tuple(x.shape()));
    op.cx.cast(&x, if x.dtype() == DType::Float64 { DType::Float64 } else { DType::Float32 })
}

fn linear(op: &Op) -> Result<Array> {
    let (cx, x) = (op.cx, features(op, 0)?);
    let weights = linalg::matrix_transpose(cx, &shaped(cx, &op.table(0)?, &[REST, x.shape()[1]])?)?;
    let y = linalg::matmul(cx, &x, &weights)?;
    cx.cast(
        &if op.node.tables[1].size() > 0 { cx.add(&y, &op.table(1)?)? } else { y },
        DType::Float32,
    )
}

/// The attribute `post_transform`, whichever way it is written.
fn transform(op: &Op) -> usize {
    let name = op.text("post_transform", "");
    let position = ["NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"]
        .iter()
        .position(|own| own.eq_ignore_ascii_case(&name));
    position.unwrap_or(op.int("post_transform", 0) as usize)
}

pub(super) fn transformed(op: &Op, scores: Array) -> Result<Array> {
    let cx = op.cx;
    match transform(op) {
        1 => network::softmax(cx, &scores, -1),
        2 => activations::sigmoid(cx, &scores),
        3 => {
            let is_zero = cx.less(&arithmetic::abs(cx, &scores)?, 1e-7)?;
            cx.pick(
                &is_zero,
                0,
                &network::softmax(cx, &cx.pick(&is_zero, f64::NEG_INFINITY, &scores)?, -1)?,
            )
        }
        _ => Ok(scores),
    }
}

/// The labels and the final scores. One score for two classes is the second's, and may be a probability.
pub(super) fn classified(
    op: &Op,
    mut scores: Array,
    labels: &Array,
    is_probability: bool,
) -> Result<Vec<Array>> {
    let cx = op.cx;
    if scores.shape()[1] == 1 && labels.size() == 2 {
        scores = cx.join(
            &[cx.sub(i64::from(is_probability && transform(op) == 0), &scores)?, scores],
            1,
        )?;
    }
    let best = reduction::argmax(cx, &scores, Some(Axes(&[1])), false)?;
    Ok(vec![indexing::take(cx, labels, &best, Some(0))?, transformed(op, scores)?])
}

fn normalize(op: &Op) -> Result<Array> {
    let (cx, x) = (op.cx, op.cx.cast(&op.x(0)?, DType::Float32)?);
    let last = tenure_ir::shape::axis(-1, x.rank())?;
    match &*op.text("norm", "MAX") {
        "L1" => by_norm(cx, &x, last, 1),
        "L2" => by_norm(cx, &x, last, 2),
        _ => {
            let most = reduction::max(cx, &x, Some(Axes(&[-1])), true)?;
            cx.div(&x, &cx.pick(&cx.equal(&most, 0)?, 1, &most)?)
        }
    }
}

fn impute(op: &Op) -> Result<Array> {
    let (cx, x) = (op.cx, op.x(0)?);
    let is_missing = match op.float("replaced_value_float", 0.0) {
        _ if !x.dtype().is_float() => cx.equal(&x, op.int("replaced_value_int64", 0))?,
        replaced if replaced.is_nan() => logic::isnan(cx, &x)?,
        replaced => cx.equal(&x, replaced)?,
    };
    cx.pick(&is_missing, &cx.cast(&op.table(usize::from(!x.dtype().is_float()))?, x.dtype())?, &x)
}

/// The keys in order, their values, and the value of any other key.
fn encoding(allocator: Allocator, settings: &Settings) -> Result<Vec<Array>> {
    let cx = Context::new(allocator);
    let either = |role: &str| {
        let mut names =
            ["floats", "int64s", "tensor"].into_iter().map(|kind| format!("{role}_{kind}"));
        let name = names
            .find(|name| settings.get(name).is_some())
            .ok_or_else(|| error!(Format, "it has no {role}"))?;
        list(allocator, settings, &name)
    };
    let (keys, values) = (either("keys")?, either("values")?);
    ensure!(
        keys.size() == values.size() && keys.size() > 0,
        Format,
        "its keys and its values differ in number"
    );
    let default = match (list(allocator, settings, "default_tensor")?, values.dtype().is_float()) {
        (given, _) if given.size() > 0 => {
            cx.cast(&shaped(cx, &narrow(&given, 0, 0, 1), &[])?, values.dtype())?
        }
        (_, true) => cx.fill(values.dtype(), &[], settings.float("default_float", -0.0).into())?,
        (_, false) => cx.cast(
            &cx.fill(DType::Int64, &[], settings.int("default_int64", -1).into())?,
            values.dtype(),
        )?,
    };
    let order = sorting::argsort(cx, &keys, 0, false)?;
    Ok(vec![
        indexing::take(cx, &keys, &order, None)?,
        indexing::take(cx, &values, &order, None)?,
        default,
    ])
}

fn encode(op: &Op) -> Result<Array> {
    let (cx, x, keys) = (op.cx, op.x(0)?, op.table(0)?);
    let place = cx.minimum(
        &sorting::searchsorted(cx, &keys, (&x).into(), "left", None)?,
        keys.size() as i64 - 1,
    )?;
    let nearest = indexing::take(cx, &keys, &place, None)?;
    let is_found = cx.or(
        &cx.equal(&nearest, &x)?,
        &cx.and(&logic::isnan(cx, &nearest)?, &logic::isnan(cx, &x)?)?,
    )?;
    cx.pick(&is_found, &indexing::take(cx, &op.table(1)?, &place, None)?, &op.table(2)?)
}
