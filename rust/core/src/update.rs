//! Changing the value of one array without any other seeing it.

use tenure_ir::{Dims, Index, Result};
use tenure_memory::Array;

use crate::selection::Selection;
use crate::{Context, Operand, Selector};

/// NumPy's `target[indices] = value`, for `target` alone: clones and views keep their values.
///
/// It writes in place if nothing shares the storage, and otherwise replaces `target` with an array
/// from `cx`. If it fails, `target` is as it was.
pub fn set(cx: Context, target: &mut Array, indices: &[Index], value: Operand) -> Result<()> {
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
    if !target.layout().repeats_elements()
        && let Some(storage) = target.storage_mut()
    {
        return cx.write(storage, dtype, &part, value);
    }
    let mut fresh =
        cx.fill(dtype, target.shape(), if whole { value } else { (&*target).into() })?;
    if !whole {
        let part = fresh.layout().index(indices)?;
        cx.write(fresh.storage_mut().expect("a new array is unshared"), dtype, &part, value)?;
    }
    *target = fresh;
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
    if !target.layout().repeats_elements() && target.storage_mut().is_some() {
        return write_selected(cx, target, items, value, false);
    }
    let mut fresh = cx.fill(target.dtype(), target.shape(), (&*target).into())?;
    write_selected(cx, &mut fresh, items, value, false)?;
    *target = fresh;
    Ok(())
}

/// Writes or adds `value` to a part of `target`, whose storage nothing shares.
pub(crate) fn write_selected(
    cx: Context,
    target: &mut Array,
    items: &[Selector],
    value: Operand,
    add: bool,
) -> Result<()> {
    let (dtype, selection) = (target.dtype(), Selection::new(cx, target.layout(), items)?);
    let trimmed = without_extra_axes(value, selection.rank());
    let value = trimmed.as_ref().map_or(value, Operand::Array);
    selection.write(cx, target.storage_mut().expect("it is unshared"), dtype, value, add)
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
        && value.contiguous_bytes().is_some_and(|bytes| bytes.len() == value.storage().len())
        && value.storage().arena().is_none()
        && !value.storage().is_mapped()
}
