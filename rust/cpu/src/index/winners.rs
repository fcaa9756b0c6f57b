//! Finding the greatest or the least value of each group.

use bytemuck::cast_slice_mut;
use tenure_ir::{DType, Extremum, Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use crate::access::element::{Element, with_element};
use crate::access::source::elements;
use crate::runtime::tasks;

/// For each element of `layout`, the position of the first most extreme of the `values` whose `places`
/// are its own, or -1 if there is none. NaN wins. Both are contiguous, and the values are widened.
pub fn winners(
    allocator: Allocator,
    end: Extremum,
    [places, values]: [&Array; 2],
    layout: Layout,
) -> Result<Array> {
    Array::build(allocator, DType::Int64, layout, |out| {
        let (out, places) = (cast_slice_mut::<_, i64>(out), elements::<i64>(places));
        tasks::set_all(out, -1);
        with_element!(values.dtype(), T => {
            let values = elements::<T>(values);
            for n in cancel::runs(places.len()).flatten() {
                let (best, new) = (&mut out[places[n] as usize], values[n]);
                let wins = values.get(*best as usize).is_none_or(|&old| {
                    let is_beyond = if end == Extremum::Max { new > old } else { new < old };
                    is_beyond | (Element::is_nan(new) & !Element::is_nan(old))
                });
                if wins {
                    *best = n as i64;
                }
            }
        });
        Ok(())
    })
}
