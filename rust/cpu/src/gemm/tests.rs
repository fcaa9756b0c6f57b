//! Small products, which have paths of their own, against a plain loop.

use bytemuck::cast_slice_mut;
use tenure_ir::{DType, Layout};
use tenure_memory::{Allocator, Array, Pool};

use super::chain::is_surely_finite;
use super::epilogue::Epilogue;
use super::matmul::matmul;
use super::packed;
use crate::access::copy::copy;
use crate::access::source::elements;

/// Small whole numbers, whose sums are exact in any order.
fn element(row: usize, column: usize) -> f64 {
    ((7 * row + 3 * column + row * column) % 11) as f64 - 5.0
}

/// A matrix of those, with a `gap` after each row.
fn matrix(allocator: Allocator, dtype: DType, [rows, columns]: [usize; 2], gap: usize) -> Array {
    let (breadth, layout) = (columns + gap, Layout::contiguous(&[rows, columns + gap]).unwrap());
    let wide = Array::build(allocator, DType::Float64, layout.clone(), |out| {
        let places = cast_slice_mut(out).iter_mut().enumerate();
        places.for_each(|(i, out)| *out = element(i / breadth, i % breadth));
        Ok(())
    });
    let whole = copy(allocator, dtype, (&wide.unwrap()).into(), layout.clone()).unwrap();
    whole.view(layout.narrow(1, 0, columns))
}

#[test]
fn small_products_match_a_plain_loop_packed_or_not() {
    let (allocator, none) = (Allocator::Pool(Pool::host()), Epilogue::default());
    let depths = [[1, 16], [1, 1], [2, 21], [3, 64], [4, 16], [8, 33], [49, 5], [1, 513]];
    for [m, k] in depths {
        for n in [8, 16, 24, 32, 64, 70] {
            let sum = |i: usize| (0..k).map(|d| element(i / n, d) * element(d, i % n)).sum::<f64>();
            let want = Vec::from_iter((0..m * n).map(sum));
            let layout = || Layout::contiguous(&[m, n]).unwrap();
            for (dtype, gap) in [(DType::Float32, 0), (DType::Float32, 3), (DType::Float64, 1)] {
                let [a, b] = [[m, k], [k, n]].map(|shape| matrix(allocator, dtype, shape, gap));
                let panels = packed::pack(allocator, &b).unwrap();
                let plain = matmul(allocator, [&a, &b], none, (dtype, layout()));
                let of_panels =
                    packed::multiply(allocator, [&a, &b], Some(&panels), none, layout());
                for product in [plain, of_panels].map(Result::unwrap) {
                    let got = copy(allocator, DType::Float64, (&product).into(), layout()).unwrap();
                    assert_eq!(elements::<f64>(&got), want, "{dtype} {m} by {k} by {n}, gap {gap}");
                }
            }
        }
    }
}

#[test]
fn weights_that_are_stored_as_integers_are_finite() {
    let allocator = Allocator::Pool(Pool::host());
    assert!(is_surely_finite(allocator, &matrix(allocator, DType::Int8, [3, 9], 0)).unwrap());
}
