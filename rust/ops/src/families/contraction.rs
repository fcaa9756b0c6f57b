//! Summing a product of arrays with labelled axes, two arrays at a time.

use tenure_ir::{DType, Dims, Layout, Number, Result, Strides, cancel, ensure};
use tenure_memory::Array;

use super::arithmetic::mul;
use super::product::{are_plain_rows, matmul, row_dots};
use super::promotion::common_of;
use super::reduction::sum;
use super::subscripts::{self, LABELS, Label, Subscripts};
use crate::{Axes, Context};

/// A set of labels, one bit for each.
type Set = u128;

/// The size of the axes that each label names.
type Extents = [usize; LABELS];

/// How many terms compete to be next. It keeps the search from taking cubic time in their number.
const CANDIDATES: usize = 32;

/// Dot products shorter than this are faster multiplied and summed than passed to `matmul`.
const SHORT: usize = 64;

pub(super) fn contract(cx: Context, subscripts: &Subscripts, arrays: &[Array]) -> Result<Array> {
    let extents = extents(subscripts, arrays)?;
    let shape: Dims = subscripts.output.iter().map(|&label| extents[label]).collect();
    Layout::contiguous(&shape)?;
    let dtype = common_of(arrays);
    if extents.contains(&0) {
        return cx.fill(dtype, &shape, Number::Bool(false).into());
    }

    let work = Contraction { cx, dtype: dtype.widened(), extents };
    let mut terms: Vec<_> = arrays.iter().zip(&subscripts.inputs).map(Term::new).collect();
    let output = set(&subscripts.output);
    while terms.len() > 1 {
        cancel::poll(1000 + terms.len());
        let (i, j, kept) = work.cheapest_pair(&terms, output);
        let b = terms.remove(j);
        terms[i] = work.multiply(&terms[i], &b, kept)?;
    }
    let result = work.sum_all_but(&terms[0], output)?;
    cx.cast(&cx.reshape(&result.ordered(&subscripts.output), &shape)?, dtype)
}

fn extents(subscripts: &Subscripts, arrays: &[Array]) -> Result<Extents> {
    let mut extents = [1; LABELS];
    for (n, (labels, array)) in subscripts.inputs.iter().zip(arrays).enumerate() {
        for (&label, &size) in labels.iter().zip(array.shape()) {
            let name = || subscripts::name(label);
            let first = array.shape()[position(labels, label).expect("it is among them")];
            ensure!(size == first, Shape, "{} has sizes {first} and {size} in array {n}", name());
            let known = extents[label];
            ensure!(
                size == known || size == 1 || known == 1,
                Shape,
                "{} has size {size} in array {n}, but {known} in an earlier one",
                name()
            );
            extents[label] = if size == 1 { known } else { size };
        }
    }
    Ok(extents)
}

/// An array whose axes have different labels and are all longer than 1. An axis that would
/// broadcast is simply absent.
#[derive(Clone)]
struct Term {
    array: Array,
    labels: Vec<Label>,
}

impl Term {
    /// A view that takes the diagonal where a label repeats.
    fn new((array, given): (&Array, &Vec<Label>)) -> Self {
        let (mut labels, mut shape, mut strides) = (Vec::new(), Dims::new(), Strides::new());
        for (&label, (size, stride)) in given.iter().zip(array.layout().axes()) {
            match position(&labels, label) {
                _ if size == 1 => (),
                Some(axis) => strides[axis] += stride,
                None => {
                    labels.push(label);
                    shape.push(size);
                    strides.push(stride);
                }
            }
        }
        Self { array: array.view(Layout::strided(shape, strides, array.layout().offset())), labels }
    }

    fn set(&self) -> Set {
        set(&self.labels)
    }

    /// Its labels that are in `chosen`.
    fn among(&self, chosen: Set) -> Vec<Label> {
        self.labels.iter().copied().filter(|&label| has(chosen, label)).collect()
    }

    /// The array with its axes in the `order` of their labels, which lists them all.
    fn ordered(&self, order: &[Label]) -> Array {
        let axes: Dims = order.iter().filter_map(|&label| position(&self.labels, label)).collect();
        self.array.view(self.array.layout().permute(&axes))
    }
}

struct Contraction<'a> {
    cx: Context<'a>,
    /// That of every intermediate result.
    dtype: DType,
    extents: Extents,
}

impl Contraction<'_> {
    /// The two terms whose product frees the most memory, among those that share a label if any
    /// do, and the labels that must outlast them.
    fn cheapest_pair(&self, terms: &[Term], output: Set) -> (usize, usize, Set) {
        let sets: Vec<_> = terms.iter().map(Term::set).collect();
        let (mut once, mut twice, mut thrice) = (0, 0, 0);
        for set in &sets {
            (once, twice, thrice) = (once | set, twice | once & set, thrice | twice & set);
        }
        let pairs = (1..sets.len().min(CANDIDATES)).flat_map(|j| (0..j).map(move |i| (i, j)));
        let scored = pairs.map(|(i, j)| {
            let (a, b) = (sets[i], sets[j]);
            let kept = (a | b) & (output | thrice | twice & !(a & b));
            let size = |set| self.size(set) as i128;
            ((a & b == 0, size(kept) - size(a) - size(b)), (i, j, kept))
        });
        scored.min().expect("two terms").1
    }

    /// The product of `a` and `b`, summed over the labels that are not `kept`.
    fn multiply(&self, a: &Term, b: &Term, kept: Set) -> Result<Term> {
        let cx = self.cx;
        let (a, b) = (self.sum_all_but(a, kept | b.set())?, self.sum_all_but(b, kept | a.set())?);
        let shared = a.set() & b.set();
        let (batch, inner) = (a.among(shared & kept), a.among(shared & !kept));
        let (rows, columns) = (a.among(!shared), b.among(!shared));
        let length = |labels: &[Label]| self.size(set(labels));

        if !inner.is_empty()
            && a.labels == b.labels
            && a.labels.ends_with(&inner)
            && are_plain_rows(cx, &a.array, &b.array)
        {
            return Ok(Term {
                array: row_dots(cx, &a.array, &b.array, inner.len())?,
                labels: batch,
            });
        }
        if inner.is_empty() || (a.set() == b.set() && length(&inner) < SHORT) {
            let labels = [&a.labels[..], &columns].concat();
            let spread = |term: &Term| {
                let size = |&label: &Label| self.size(term.set() & 1 << label);
                cx.reshape(&term.ordered(&labels), &labels.iter().map(size).collect::<Dims>())
            };
            let array = mul(cx, (&spread(&a)?).into(), (&spread(&b)?).into())?;
            return self.sum_all_but(&Term { array, labels }, kept);
        }

        let matrices = |term: &Term, down: &[Label], across: &[Label]| {
            let shape = [&self.shape(&batch)[..], &[length(down), length(across)]].concat();
            cx.reshape(&term.ordered(&[&batch, down, across].concat()), &shape)
        };
        let product = matmul(cx, &matrices(&a, &rows, &inner)?, &matrices(&b, &inner, &columns)?)?;
        let labels = [batch, rows, columns].concat();
        Ok(Term { array: cx.reshape(&product, &self.shape(&labels))?, labels })
    }

    fn sum_all_but(&self, term: &Term, kept: Set) -> Result<Term> {
        let summed = (0..).zip(&term.labels).filter(|&(_, &label)| !has(kept, label));
        let axes: Vec<i64> = summed.map(|(axis, _)| axis).collect();
        let mut array = self.cx.cast(&term.array, self.dtype)?;
        if !axes.is_empty() {
            array =
                self.cx.cast(&sum(self.cx, &array, Some(Axes(&axes)), false, None)?, self.dtype)?;
        }
        Ok(Term { array, labels: term.among(kept) })
    }

    fn shape(&self, labels: &[Label]) -> Dims {
        labels.iter().map(|&label| self.extents[label]).collect()
    }

    /// The elements of a term with these labels.
    fn size(&self, mut labels: Set) -> usize {
        let mut size = 1usize;
        while labels != 0 {
            size = size.saturating_mul(self.extents[labels.trailing_zeros() as usize]);
            labels &= labels - 1;
        }
        size
    }
}

fn set(labels: &[Label]) -> Set {
    labels.iter().fold(0, |set, label| set | 1 << label)
}

fn has(set: Set, label: Label) -> bool {
    set >> label & 1 == 1
}

fn position(labels: &[Label], label: Label) -> Option<usize> {
    labels.iter().position(|&other| other == label)
}
