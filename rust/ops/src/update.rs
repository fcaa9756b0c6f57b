//! Changing the value of one array without any other seeing it.

use std::cmp::Reverse;

use tenure_backend::common_device;
use tenure_ir::{DType, Device, Dims, ErrorKind, Index, Layout, Number, Result, cancel, shape};
use tenure_memory::{Array, NOTED_BYTES};

use crate::selection::Selection;
use crate::{Context, Operand, Selector};

/// The most elements that are written in about ten milliseconds: if they lie anywhere, and if they
/// and their values are in order.
const QUICK_SCATTERED: usize = 1 << 19;
const QUICK_IN_ORDER: usize = 1 << 22;

/// The most elements that a [brief](Effort::Brief) write changes, and the most that its index arrays pick.
const BRIEF: usize = 1 << 15;
const BRIEF_PICKED: usize = 1 << 10;

/// A write that is yet to be made. Its operands can be exchanged for equal arrays until then.
pub enum Update<'a> {
    /// The index and the value of [`set_selected`].
    Array(&'a mut [Selector], &'a mut Array),
    /// Likewise.
    Number(&'a mut [Selector], Number),
    /// The first position and the values of [`set_range`], which share no storage with the target.
    Range(usize, &'a Array),
}

/// What an [`Update`] would take.
pub enum Effort {
    /// Some microseconds.
    Brief,
    /// Only a change of storage: the target would share the value's.
    Exchange,
    /// A copy of a large target, or one on a device, since it cannot be written in place.
    Copy,
    /// A long write in place, or one for which a device may have to be waited for.
    Long,
}

impl Update<'_> {
    /// Makes the write. If it fails or is cancelled, `target` is as it was.
    pub fn apply(&self, cx: Context, target: &mut Array) -> Result<()> {
        match self {
            Self::Array(items, value) => set_selected(cx, target, items, Operand::Array(value)),
            Self::Number(items, value) => set_selected(cx, target, items, Operand::Number(*value)),
            Self::Range(first, values) => set_range(cx, target, *first, values),
        }
    }

    /// The arrays that it reads, and that may be views of the target.
    pub fn operands(&mut self) -> impl Iterator<Item = &mut Array> {
        let (items, value) = match self {
            Self::Array(items, value) => (&mut **items, Some(&mut **value)),
            Self::Number(items, _) => (&mut **items, None),
            Self::Range(..) => (Default::default(), None),
        };
        let arrays = items.iter_mut().filter_map(|item| match item {
            Selector::Array(array) => Some(array),
            Selector::Basic(_) => None,
        });
        arrays.chain(value)
    }

    /// What [`Self::apply`] would take at most. Finding out allocates nothing.
    pub fn effort(&self, target: &mut Array) -> Effort {
        let on_host = target.device() == Device::Cpu;
        let is_small = on_host && target.size() * target.dtype().size() < NOTED_BYTES;
        let (written, has_layout) = match self {
            Self::Array([], value) if !is_small && can_stand_in(value, target) => {
                return Effort::Exchange;
            }
            Self::Array(items, _) | Self::Number(items, _) => {
                (most_selected(target.shape(), items), !target.layout().overlaps())
            }
            Self::Range(_, values) => (values.size(), target.layout().is_contiguous()),
        };
        let needs_copy = !is_small && (!has_layout || target.storage_mut().is_none());
        match (needs_copy, on_host && written <= BRIEF) {
            (true, _) => Effort::Copy,
            (false, true) => Effort::Brief,
            (false, false) => Effort::Long,
        }
    }
}

/// No fewer than the elements that `items` select from an array of this `shape`, if they are valid.
/// Index arrays that take long to resolve count as endless.
fn most_selected(shape: &[usize], items: &[Selector]) -> usize {
    let (mut sizes, mut sliced, mut picked) = (shape.iter().copied(), 1usize, 1usize);
    for (n, item) in items.iter().enumerate() {
        let mut count = 1;
        match *item {
            Selector::Array(ref array) => {
                picked = picked.saturating_mul(array.size().max(1));
                sizes.by_ref().take(item.axes_used()).for_each(drop);
            }
            Selector::Basic(Index::NewAxis) => (),
            Selector::Basic(Index::At(_)) => drop(sizes.next()),
            Selector::Basic(Index::Ellipsis) => {
                let later: usize = items[n + 1..].iter().map(Selector::axes_used).sum();
                let spanned = sizes.len().saturating_sub(later);
                count = sizes.by_ref().take(spanned).fold(1, usize::saturating_mul);
            }
            Selector::Basic(Index::Slice { start, stop, .. }) => {
                let span = start.zip(stop).filter(|&(start, stop)| (start < 0) == (stop < 0));
                let span = span.map_or(usize::MAX, |(start, stop)| start.abs_diff(stop) as usize);
                count = sizes.next().unwrap_or(1).min(span);
            }
        }
        sliced = sliced.saturating_mul(count);
    }
    match picked {
        ..=BRIEF_PICKED => sizes.fold(sliced.saturating_mul(picked), usize::saturating_mul),
        _ => usize::MAX,
    }
}

/// A copy of the view `x` that can take its place unnoticed, on its device.
///
/// What it repeats is still stored once. Its axes keep their order in memory, on which the order of
/// a sum depends, and so the last bits of that.
pub fn copy_out(cx: Context, x: &Array) -> Result<Array> {
    let cx = cx.on(x.device())?;
    if x.layout().is_contiguous() {
        return cx.fill(x.dtype(), x.shape(), x.into());
    }
    let mut order: Dims = (0..x.rank()).collect();
    order.sort_by_key(|&axis| Reverse(x.layout().strides()[axis].unsigned_abs()));
    let copy = cx.duplicate(&x.view(x.layout().permute(&order)))?;
    Ok(copy.view(copy.layout().permute(&shape::inverse(&order))))
}

/// NumPy's `target[indices] = value`, for `target` alone: clones and views keep their values.
///
/// It writes in place if nothing shares the storage, and otherwise replaces `target` with an array
/// from `cx`. If it fails or is cancelled, `target` is as it was.
pub fn set(cx: Context, target: &mut Array, indices: &[Index], value: Operand) -> Result<()> {
    let cx = beside(cx, target, &[], value)?;
    let (dtype, part) = (target.dtype(), target.layout().index(indices)?);
    let trimmed = without_extra_axes(value, part.rank());
    let value = trimmed.as_ref().map_or(value, Operand::Array);

    // Reversing an axis of stride 0 leaves the layout as it was, yet must reverse the value.
    let reverses = indices.iter().any(|index| matches!(index, Index::Slice { step: ..0, .. }));
    let whole = part == *target.layout() && !reverses;
    if let (true, Operand::Array(value)) = (whole, value)
        && can_stand_in(value, target)
    {
        *target = value.clone();
        return Ok(());
    }
    if !target.layout().overlaps() && target.storage_mut().is_some() {
        if let Operand::Number(number) = value {
            number.check_fits(dtype)?;
        }
        let is_long = part.size() > QUICK_IN_ORDER
            || (part.size() > QUICK_SCATTERED && !is_in_order(&part, value));
        return all_or_nothing(
            target,
            is_long,
            |x| overwritten(cx, x, indices, value),
            |x| cx.update_in_place(x, &part, value),
        );
    }
    *target = overwritten(cx, target, indices, value)?;
    Ok(())
}

/// As [`set`], with an index that may have arrays. Of repeated positions, the last wins.
pub fn set_selected(
    cx: Context,
    target: &mut Array,
    items: &[Selector],
    value: Operand,
) -> Result<()> {
    if let Some(indices) = Selector::all_basic(items) {
        return set(cx, target, &indices, value);
    }
    let cx = beside(cx, target, items, value)?;
    if !target.layout().overlaps() && target.storage_mut().is_some() {
        if let [Selector::Array(mask)] = items
            && let Some(masks) = cx.masks(target, mask)
            && (target.size() <= QUICK_IN_ORDER || !cancel::can_stop())
        {
            let values = match value {
                Operand::Array(values)
                    if values.rank() <= target.rank() - mask.rank() + 1
                        && values.size() <= target.size() =>
                {
                    Some(cx.dense(values, target.dtype())?)
                }
                Operand::Array(_) => None,
                number => Some(cx.fill(target.dtype(), &[], number)?),
            };
            if values.is_some_and(|values| cancel::shielded(|| masks.write(target, mask, &values)))
            {
                return Ok(());
            }
        }
        let selection = Selection::new(cx, target.layout(), items)?;
        let trimmed = without_extra_axes(value, selection.rank());
        return all_or_nothing(
            target,
            selection.size() > QUICK_SCATTERED,
            |x| updated(cx, x, items, value),
            |x| selection.write(cx, x, trimmed.as_ref().map_or(value, Operand::Array)),
        );
    }
    *target = updated(cx, target, items, value)?;
    Ok(())
}

/// NumPy's `target.flat[first:first + len(values)] = values`, for `target` alone. The vector `values`
/// fits, and may be on any device.
pub fn set_range(cx: Context, target: &mut Array, first: usize, values: &Array) -> Result<()> {
    let (values, cx) = (cx.transfer(values, target.device())?, cx.on(target.device())?);
    let write = |x: &mut Array| {
        let start = x.layout().offset() + first;
        let part = Layout::contiguous(&[start + values.size()])?.narrow(0, start, values.size());
        cx.update_in_place(x, &part, (&values).into())
    };
    let copy = |x: &Array| {
        let mut fresh = cx.fill(x.dtype(), x.shape(), Operand::Array(x))?;
        write(&mut fresh).map(|()| fresh)
    };
    if target.layout().is_contiguous() && target.storage_mut().is_some() {
        return all_or_nothing(target, values.size() > QUICK_IN_ORDER, copy, write);
    }
    copy(target).map(|fresh| *target = fresh)
}

/// Changes the unshared `target` with `write`, which cannot be stopped halfway. If that `is_long`
/// and the call can be cancelled, it takes a changed `copy` instead, where there is room for one.
fn all_or_nothing(
    target: &mut Array,
    is_long: bool,
    copy: impl FnOnce(&Array) -> Result<Array>,
    write: impl FnOnce(&mut Array) -> Result<()>,
) -> Result<()> {
    // A device's write is only queued here.
    if is_long && target.device() == Device::Cpu && cancel::can_stop() {
        match copy(target) {
            Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::TooLarge) => {}
            copied => return copied.map(|fresh| *target = fresh),
        }
    }
    cancel::shielded(|| write(target))
}

/// Whether writing `value` to `part` goes straight through memory.
fn is_in_order(part: &Layout, value: Operand) -> bool {
    part.is_contiguous() && !matches!(value, Operand::Array(x) if !x.layout().is_contiguous())
}

/// `cx` on the device of `target`, where the other arrays must be too.
fn beside<'a>(
    cx: Context<'a>,
    target: &Array,
    items: &[Selector],
    value: Operand,
) -> Result<Context<'a>> {
    let value = if let Operand::Array(value) = value { Some(value) } else { None };
    let arrays = [target].into_iter().chain(items.iter().filter_map(Selector::array)).chain(value);
    common_device(arrays.map(Array::device))?;
    cx.on(target.device())
}

/// What [`set_selected`] would make of `x`, as a new array.
pub(crate) fn updated(cx: Context, x: &Array, items: &[Selector], value: Operand) -> Result<Array> {
    match (Selector::all_basic(items), items) {
        (Some(indices), _) => overwritten(cx, x, &indices, value),
        // One value for a whole mask needs no count of its elements, so a plan for it can be kept.
        (_, [Selector::Array(mask)])
            if mask.dtype() == DType::Bool
                && mask.shape() == x.shape()
                && value.shape().is_empty() =>
        {
            cx.select(x.dtype(), mask, (&cx.fill(x.dtype(), &[], value)?).into(), x.into())
        }
        _ => scattered(cx, x.clone(), items, value, false),
    }
}

fn overwritten(cx: Context, x: &Array, indices: &[Index], value: Operand) -> Result<Array> {
    let layout = x.layout().dense()?;
    let part = layout.index(indices)?;
    let trimmed = without_extra_axes(value, part.rank());
    let value = trimmed.as_ref().map_or(value, Operand::Array);
    if part.shape() == x.shape() && part.covers(x.size()) {
        cx.fill(x.dtype(), x.shape(), value)
    } else {
        cx.update(x.clone(), &part, value)
    }
}

/// `x` with `value` written or added to the part that `items` select.
pub(crate) fn scattered(
    cx: Context,
    x: Array,
    items: &[Selector],
    value: Operand,
    add: bool,
) -> Result<Array> {
    let selection = Selection::new(cx, &x.layout().dense()?, items)?;
    let trimmed = without_extra_axes(value, selection.rank());
    selection.written(cx, x, trimmed.as_ref().map_or(value, Operand::Array), add)
}

/// NumPy lets a value have more axes than its target, if the leading ones have size 1.
fn without_extra_axes(value: Operand, rank: usize) -> Option<Array> {
    let Operand::Array(array) = value else { return None };
    let extra = array.rank().saturating_sub(rank);
    (extra > 0 && array.shape()[..extra].iter().all(|&dim| dim == 1))
        .then(|| array.view(array.layout().permute(&(extra..array.rank()).collect::<Dims>())))
}

/// Whether `target` can simply share the storage of `value`, and so hold on to no memory that a
/// copy would not, and none of a workspace's or a file's.
fn can_stand_in(value: &Array, target: &Array) -> bool {
    (value.dtype(), value.shape()) == (target.dtype(), target.shape())
        && value.size() * value.dtype().size() == value.storage().len()
        // An elementwise result may lie in any order of its axes.
        && value.layout().axes().all(|(dim, stride)| stride > 0 || dim == 1)
        && value.storage().arena().is_none()
        && !value.storage().is_mapped()
}
