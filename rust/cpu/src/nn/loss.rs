//! Picking each sample's loss from its log-probabilities.

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::{Result, cancel};
use tenure_memory::{Allocator, Array};

use crate::access::element::with_float;
use crate::access::source::elements;
use tenure_backend::errors;

/// The negated element that each label picks from its row of `log_probabilities`, or zero where
/// the label is `ignored`. Both are contiguous, and the labels are `int64`.
pub fn label_losses(
    allocator: Allocator,
    log_probabilities: &Array,
    labels: &Array,
    ignored: i64,
) -> Result<Array> {
    let (dtype, layout) = (log_probabilities.dtype(), labels.layout().dense()?);
    let classes = *log_probabilities.shape().last().expect("an axis of classes");
    let [rows, labels] = [log_probabilities, labels].map(elements::<u8>);
    let class = |label: i64| {
        usize::try_from(label)
            .ok()
            .filter(|&class| class < classes)
            .ok_or_else(|| errors::label(label, classes))
    };
    Array::build(allocator, dtype, layout, |out| {
        with_float!(dtype, T => {
            let (rows, out) = (cast_slice::<_, T>(rows), cast_slice_mut::<_, T>(out));
            let labels = cancel::chunks(cast_slice::<_, i64>(labels)).flatten();
            for (n, (loss, &label)) in out.iter_mut().zip(labels).enumerate() {
                *loss = if label == ignored { 0.0 } else { -rows[n * classes + class(label)?] };
            }
        });
        Ok(())
    })
}
