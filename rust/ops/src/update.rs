//! Changing the value of one array without any other seeing it.

use tenure_backend::{backend, common_device};
use tenure_ir::{DType, Device, Dims, ErrorKind, Index, Layout, Result, cancel};
use tenure_memory::Array;

use crate::selection::Selection;
use crate::{Context, Operand, Selector};

/// The most elements that are written in about ten milliseconds: if they lie anywhere, and if they
/// and their values are in order.
const QUICK_SCATTERED: usize = 1 << 19;
const QUICK_IN_ORDER: usize = 1 << 22;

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
    if !target.layout().repeats_elements() && target.storage_mut().is_some() {
        if let Operand::Number(number) = value {
            number.check_fits(dtype)?;
        }
        let is_long = part.size() > QUICK_IN_ORDER
            || (part.size() > QUICK_SCATTERED && !is_in_order(&part, value));
        return all_or_nothing(
            target,
            is_long,
            |x| overwritten(cx, x, indices, value),
            |x| backend(x.device()).write(cx.allocator(), x, &part, value),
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
    if !target.layout().repeats_elements() && target.storage_mut().is_some() {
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
        backend(x.device()).write(cx.allocator(), x, &part, (&values).into())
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
