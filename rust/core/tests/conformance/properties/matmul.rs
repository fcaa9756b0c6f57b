//! Matrix products, with broadcast batches and any strides.

use tenure_core::ops::linalg::matmul;
use tenure_ir::{DType::*, shape};

use super::trials;
use crate::plain::Plain;

/// Around the shapes for which `gemm` has kernels of their own, and the least piece for a thread.
const SIDES: [usize; 12] = [1, 1, 2, 3, 4, 7, 16, 17, 64, 65, 200, 530];

#[test]
fn products_match_three_loops() {
    trials(300, |t| {
        let batch = t.pick(&[&[][..], &[], &[3], &[2, 2]]);
        let [m, k, n] = loop {
            let sides = [(); 3].map(|()| t.pick(&SIDES));
            if sides.iter().chain(batch).product::<usize>() < 8_000_000 {
                break sides;
            }
        };
        let dtype = t.pick(&[Float32, Float32, Float64, Float64, Float16, Int16]);
        let (left, right) = (t.part_of(batch), t.part_of(batch));
        let (a, x) = t.operand(dtype, &[&left[..], &[m, k]].concat());
        let (b, y) = t.operand(dtype, &[&right[..], &[k, n]].concat());

        let batch = shape::broadcast(&left, &right).unwrap();
        let stack = |rows, columns| [&batch[..], &[rows, columns]].concat();
        let (a, b) = (a.broadcast_to(&stack(m, k)).values(), b.broadcast_to(&stack(k, n)).values());
        let want = Plain::from_fn(dtype, &stack(m, n), |i| {
            let (row, column) = (&a[i / n * k..][..k], &b[i / (m * n) * k * n + i % n..]);
            row.iter().zip(column.iter().step_by(n)).fold(0.0, |sum, (a, b)| sum + a * b)
        });
        t.expect(matmul(t.cx, &x, &y), &want, 0);
    });
}
