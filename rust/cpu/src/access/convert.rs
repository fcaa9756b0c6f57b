//! The form of every kernel that converts elements.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::runtime::simd::vectorize;

/// Converts the elements of its second argument into its first.
pub(crate) type Cast = fn(&mut [u8], &[u8]);

/// Fills `out` with `f` of each element of `x`.
#[inline(always)]
pub(super) fn convert<S: Pod, T: Pod>(out: &mut [u8], x: &[u8], f: impl Fn(S) -> T) {
    let (out, x) = (cast_slice_mut::<_, T>(out), cast_slice::<_, S>(x));
    vectorize(
        #[inline(always)]
        |_| out.iter_mut().zip(x).for_each(|(out, &x)| *out = f(x)),
    );
}
