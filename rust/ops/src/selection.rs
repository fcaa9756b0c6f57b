//! NumPy's indexing by integer arrays and boolean masks.
//!
//! The arrays become one array of *offsets*, and the other items a *slab*. The selection is that
//! slab, shifted by each offset in turn.

use smallvec::SmallVec;
use tenure_ir::{
    BinaryOp, DType, Dims, Index, Layout, Number, Primitive, Result, Tuple, ensure, error, shape,
};
use tenure_memory::Array;

use crate::{Context, Operand};

/// One item between the brackets of a NumPy index.
#[derive(Clone)]
pub enum Selector {
    /// A position, a slice, a new axis or an ellipsis.
    Basic(Index),
    /// Integer positions along one axis, or a boolean mask over as many axes as it has.
    Array(Array),
}

impl Selector {
    /// The items as basic indexing, unless there is an array among them.
    pub(crate) fn all_basic(items: &[Self]) -> Option<SmallVec<[Index; 4]>> {
        let mut basic = SmallVec::new();
        for item in items {
            let Self::Basic(index) = item else { return None };
            basic.push(*index);
        }
        Some(basic)
    }

    pub(crate) fn array(&self) -> Option<&Array> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }

    /// How many axes of the indexed array it stands for, an ellipsis aside.
    pub(crate) fn axes_used(&self) -> usize {
        match self {
            Self::Basic(Index::NewAxis | Index::Ellipsis) => 0,
            Self::Array(mask) if mask.dtype() == DType::Bool => mask.rank(),
            _ => 1,
        }
    }
}

/// An index, resolved against one layout and checked.
pub(crate) struct Selection {
    slab: Layout,
    offsets: Array,
    /// The order of the axes of the offsets and then the slab in NumPy's result.
    order: Dims,
}

impl Selection {
    pub(crate) fn new(cx: Context, layout: &Layout, items: &[Selector]) -> Result<Self> {
        const WHOLE: Index = Index::Slice { start: None, stop: None, step: 1 };
        let used: usize = items.iter().map(Selector::axes_used).sum();
        let spare = (layout.rank().checked_sub(used)).ok_or_else(|| {
            error!(Index, "{used} indices are too many for shape {}", Tuple(layout.shape()))
        })?;

        let ellipses = items.iter().filter(|item| matches!(item, Selector::Basic(Index::Ellipsis)));
        ensure!(ellipses.count() <= 1, Index, "an index can have only one ellipsis");

        // `basic` leaves the axes of the arrays whole. `axis` counts in `layout`, `kept` in its part.
        let (mut basic, mut picked, mut offsets) = (Vec::new(), Dims::new(), Vec::new());
        let (mut axis, mut kept) = (0, 0);
        let along = |axis: usize| (layout.shape()[axis], layout.strides()[axis]);
        for item in items {
            match item {
                Selector::Basic(index) => {
                    basic.push(*index);
                    kept += match index {
                        Index::At(_) => 0,
                        Index::Ellipsis => spare,
                        _ => 1,
                    };
                    axis += if *index == Index::Ellipsis { spare } else { item.axes_used() };
                }
                Selector::Array(array) => {
                    let positions = positions(cx, array, &layout.shape()[axis..])?;
                    for positions in &positions {
                        // A mask of rank 0 picks from a new axis, of size 1.
                        let (index, along) = if item.axes_used() == 0 {
                            (Index::NewAxis, (1, 0))
                        } else {
                            (WHOLE, along(axis))
                        };
                        offsets.push((positions.clone(), axis, along));
                        basic.push(index);
                        picked.push(kept);
                        (axis, kept) = (axis + item.axes_used().min(1), kept + 1);
                    }
                }
            }
        }
        let part = layout.index(&basic)?;
        let slab =
            part.permute(&(0..part.rank()).filter(|axis| !picked.contains(axis)).collect::<Dims>());
        let offsets = sum_offsets(cx, &offsets)?;

        // The arrays' axes stand where the arrays did if those are neighbours, and otherwise first.
        // Beside an array, a position counts as one.
        let picks =
            |item: &Selector| matches!(item, Selector::Array(_) | Selector::Basic(Index::At(_)));
        let together = items
            .iter()
            .skip_while(|item| !picks(item))
            .skip_while(|item| picks(item))
            .all(|item| !picks(item));
        let mut order: Dims = (0..offsets.rank() + slab.rank()).collect();
        if let (true, Some(&before)) = (together, picked.first()) {
            order[..offsets.rank() + before].rotate_left(offsets.rank());
        }
        Ok(Self { slab, offsets, order })
    }

    /// The selected elements of `x`, which has the layout that this was resolved against.
    pub(crate) fn read(&self, cx: Context, x: &Array) -> Result<Array> {
        let gathered = cx.gather(x, &self.slab, &self.offsets)?;
        Ok(gathered.view(gathered.layout().permute(&self.order)))
    }

    /// The number of axes of what it selects.
    pub(crate) fn rank(&self) -> usize {
        self.order.len()
    }

    /// The number of elements that it selects.
    pub(crate) fn size(&self) -> usize {
        self.offsets.size().saturating_mul(self.slab.size())
    }

    /// `value`, broadcast and cast, in the order in which a scatter reads it.
    fn arrange(&self, cx: Context, dtype: DType, value: Operand) -> Result<Array> {
        let shape = [self.offsets.shape(), self.slab.shape()].concat();
        let Operand::Array(value) = value else { return cx.fill(dtype, &shape, value) };
        let as_selected: Dims = self.order.iter().map(|&axis| shape[axis]).collect();
        let back = shape::inverse(&self.order);
        cx.dense(&value.view(value.layout().broadcast_to(&as_selected)?.permute(&back)), dtype)
    }

    /// `x`, whose row-major layout this was resolved against, with `value` written or added.
    pub(crate) fn written(
        &self,
        cx: Context,
        x: Array,
        value: Operand,
        add: bool,
    ) -> Result<Array> {
        if add && x.dtype() == DType::Float32 && self.is_crowded(&x) {
            let sums = self.written(cx, cx.cast(&x, DType::Float64)?, value, add)?;
            return cx.cast(&sums, DType::Float32);
        }
        let values = self.arrange(cx, x.dtype(), value)?;
        cx.scatter(x, &self.slab, &self.offsets, &values, add)
    }

    /// Whether so many terms may meet in one element of `x` that a sum in `float32` would drift:
    /// a thousand on average, or a million if all go to one place.
    fn is_crowded(&self, x: &Array) -> bool {
        let places = x.size() / self.slab.size().max(1);
        self.offsets.size() >= places.clamp(1, 1 << 10) << 10
    }

    /// Writes `value` to the unshared `x`, whose layout this was resolved against. If it fails, it
    /// has written nothing.
    pub(crate) fn write(&self, cx: Context, x: &mut Array, value: Operand) -> Result<()> {
        let values = self.arrange(cx, x.dtype(), value)?;
        let write = Primitive::Scatter { slab: self.slab.clone(), add: false };
        cx.write_in_place(write, x, &[self.offsets.clone(), values])
    }
}

/// The integer arrays that `array` stands for, as an index of axes that begin with `sizes`.
fn positions(cx: Context, array: &Array, sizes: &[usize]) -> Result<Vec<Array>> {
    if array.dtype() != DType::Bool {
        ensure!(
            array.dtype().is_integer(),
            DType,
            "an index must have integers or booleans, not {}",
            array.dtype()
        );
        return Ok(vec![array.clone()]);
    }
    let masked = &sizes[..array.rank()];
    // As in NumPy, an empty axis of a mask picks nothing from an axis of any size.
    ensure!(
        array.shape().iter().zip(masked).all(|(&own, &size)| own == size || own == 0),
        Index,
        "a mask of shape {} does not match axes of sizes {}",
        Tuple(array.shape()),
        Tuple(masked)
    );
    if array.rank() == 0 { cx.nonzero(&cx.reshape(array, &[1])?) } else { cx.nonzero(array) }
}

/// Adds up the offsets of positions, each with its axis and that axis's size and stride.
fn sum_offsets(cx: Context, parts: &[(Array, usize, (usize, isize))]) -> Result<Array> {
    let common = (parts.iter().try_fold(Dims::new(), |common, (positions, ..)| {
        shape::broadcast(&common, positions.shape())
    }))
    .map_err(|cause| error!(Index, "the index arrays do not fit together: {cause}"))?;
    // With nothing selected, no position is used, and so none is out of range.
    if parts.is_empty() || common.contains(&0) {
        return cx.fill(DType::Int64, &common, Number::Int(0).into());
    }
    let mut offsets =
        parts.iter().map(|(positions, axis, along)| cx.offsets(positions, *axis, *along));
    let first = offsets.next().expect("there is a part");
    offsets.try_fold(first?, |sum, next| {
        cx.binary(BinaryOp::Add, DType::Int64, (&sum).into(), (&next?).into())
    })
}
