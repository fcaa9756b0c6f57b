//! A transform needs no more working memory than it says.

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_fft::Transform;
use tenure_ir::{DType, Fourier};

#[test]
fn every_length_works_in_the_scratch_that_it_declares() {
    use Fourier::*;
    let lengths = (1..400).chain([719, 1021, 1025, 1439, 2053, 3125, 4099, 8209, 2 * 4099]);
    for (len, kind) in lengths.flat_map(|n| [Forward, FromReal, ToReal].map(|kind| (n, kind))) {
        for part in [DType::Float32, DType::Float64] {
            let transform = Transform { kind, len, part };
            let (reals, half) = (len * part.size(), (len / 2 + 1) * 2 * part.size());
            let (read, written) = match kind {
                FromReal => (reals, half),
                ToReal => (half, reals),
                _ => (2 * reals, 2 * reals),
            };
            let (zeros, mut out) = (vec![0u64; read], vec![u64::MAX; written]);
            let mut scratch = vec![0u64; transform.scratch() / 8];
            let (plan, out) = (transform.plan(), &mut cast_slice_mut(&mut out)[..written]);
            plan.run(Some(&cast_slice(&zeros)[..read]), out, cast_slice_mut(&mut scratch));
            if kind == Forward {
                plan.run(None, out, cast_slice_mut(&mut scratch));
            }
            assert!(out.iter().all(|&byte| byte & 0x7f == 0), "{transform:?}");
        }
    }
}
