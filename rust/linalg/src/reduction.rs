//! Reflecting a [normalized](crate::matrix::normalize) matrix down to two or three diagonals.
//!
//! Each step has to read all that is left of the matrix, so memory sets the pace. A step therefore
//! makes one pass, which both finishes the step before and gathers what its own needs. Threads keep
//! to their own columns, which then stay in their caches.

use std::array;

use faer::dyn_stack::StackReq;
use faer::{MatMut, MatRef};
use pulp::{Arch, Simd, WithSimd};

use crate::matrix::{Stack, dot};
use crate::team::Team;

/// Below this order, `faer` decomposes a matrix sooner by itself.
pub(crate) const LEAST_ORDER: usize = 32;

/// Rows and columns are padded with zeros to a multiple of this, which any vector divides.
const LANES: usize = 8;

/// The columns that share each load of the vectors.
const GROUP: usize = 4;

/// The most parts of a pass.
const PARTS: usize = 16;

/// A column-major matrix with padding.
pub(crate) struct Padded<'a> {
    pub(crate) elements: &'a mut [f64],
    pub(crate) shape: (usize, usize),
}

impl Padded<'_> {
    pub(crate) fn len(rows: usize, columns: usize) -> usize {
        rows.next_multiple_of(LANES) * columns.next_multiple_of(LANES)
    }

    fn height(&self) -> usize {
        self.shape.0.next_multiple_of(LANES)
    }

    pub(crate) fn as_ref(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice_with_stride(
            self.elements,
            self.shape.0,
            self.shape.1,
            self.height(),
        )
    }

    pub(crate) fn as_mut(&mut self) -> MatMut<'_, f64> {
        let (rows, columns, height) = (self.shape.0, self.shape.1, self.height());
        MatMut::from_column_major_slice_with_stride_mut(self.elements, rows, columns, height)
    }
}

/// For a [`Padded`] matrix of so many `rows` and no more `columns`, and for reducing it.
pub(crate) fn room(rows: usize, columns: usize) -> StackReq {
    let vectors = (PARTS + 5) * rows.next_multiple_of(LANES);
    StackReq::new_aligned::<f64>(Padded::len(rows, columns), 64)
        .and(StackReq::new_aligned::<f64>(vectors, 64))
}

/// Turns `x` into the `v` that starts with 1, for which `I - β v vᵀ` takes `x` to a multiple of the
/// first unit vector. It gives that multiple and `β`.
fn reflect(x: &mut [f64]) -> (f64, f64) {
    let (head, tail) = (std::mem::replace(&mut x[0], 1.0), &mut x[1..]);
    let squares = dot(tail, tail);
    // Where rows repeat, what is left dwindles. It is dropped long before it can underflow.
    if squares < 1e-200 {
        tail.fill(0.0);
        return (head, 0.0);
    }
    let image = -(head * head + squares).sqrt().copysign(head);
    let scale = (head - image).recip();
    tail.iter_mut().for_each(|x| *x *= scale);
    (image, (image - head) / image)
}

/// Into how many parts a pass over so many elements is cut.
fn parts(elements: usize) -> usize {
    (elements.isqrt() / 128).next_power_of_two().min(PARTS)
}

/// Adds the first `count` of `partials` up in the first, from the row `top` on.
fn gather(partials: &mut [f64], height: usize, count: usize, top: usize) -> &mut [f64] {
    let (sums, others) = partials.split_at_mut(height);
    for other in others.chunks(height).take(count - 1) {
        sums[top..].iter_mut().zip(&other[top..]).for_each(|(sum, x)| *sum += x);
    }
    sums
}

/// Finds the `diagonal` and the `beside` of `QᵀAQ`, for the symmetric `a` whose lower triangle is
/// given. `Q`'s reflections are left below the subdiagonal, and `taus` gets `1 / β` for each.
pub(crate) fn tridiagonalize(
    team: Team,
    a: &mut Padded,
    [diagonal, beside, taus]: [&mut [f64]; 3],
    stack: Stack,
) {
    let (n, height) = (a.shape.0, a.height());
    // The square blocks on the diagonal are kept whole.
    for j in 0..n {
        (j / LANES * LANES..j)
            .for_each(|i| a.elements[j * height + i] = a.elements[i * height + j]);
    }
    let (mut vectors, _) = stack.make_aligned_with((PARTS + 3) * height, 64, |_| 0.0);
    let (three, partials) = vectors.split_at_mut(3 * height);
    // The step before has left `A - u wᵀ - w uᵀ` to be done. This one reflects by `v`.
    let [mut u, w, mut v] = split(three);
    for k in 0..n {
        let (column, (u_k, w_k)) = (&mut a.elements[k * height..][k..n], (u[k], w[k]));
        for ((x, u), w) in column.iter_mut().zip(&u[k..]).zip(&w[k..]) {
            *x -= u * w_k + w * u_k;
        }
        diagonal[k] = column[0];
        if k + 1 == n {
            break;
        }
        let beta;
        (beside[k], beta) = reflect(&mut column[1..]);
        taus[k] = beta.recip();
        v[k + 1..n].copy_from_slice(&column[1..]);
        (u[k], w[k], v[k]) = (0.0, 0.0, 0.0);

        let top = (k + 1) / LANES * LANES;
        let side = height - top;
        let count = parts(side * side);
        // The parts are of equal area.
        let edge = |part: usize| {
            height - (side * side * (count - part) / count).isqrt().next_multiple_of(LANES)
        };
        let mut rest = &mut a.elements[top * height..];
        let pieces = partials.chunks_mut(height).take(count).enumerate().map(|(part, sums)| {
            let len = (edge(part + 1) - edge(part)) * height;
            (edge(part), rest.split_off_mut(..len).expect("the parts add up"), sums)
        });
        let vectors = [&*u, &*w, &*v];
        team.each(8 * side * side, pieces, |(first, columns, sums)| {
            sums[top..].fill(0.0);
            Arch::new().dispatch(SymmetricPass { first, columns, vectors, sums });
        });

        let (y, next) = (&gather(partials, height, count, top)[k + 1..], &v[k + 1..]);
        let overlap = 0.5 * beta * dot(y, next);
        for ((w, y), v) in w[k + 1..].iter_mut().zip(y).zip(next) {
            *w = beta * (y - overlap * v);
        }
        std::mem::swap(&mut u, &mut v);
    }
}

/// Takes `u wᵀ + w uᵀ` from some `columns`, and adds their share of `A v` to the `sums`.
struct SymmetricPass<'a> {
    first: usize,
    columns: &'a mut [f64],
    vectors: [&'a [f64]; 3],
    sums: &'a mut [f64],
}

impl WithSimd for SymmetricPass<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { first, columns, vectors: [u, w, v], sums } = self;
        let height = sums.len();
        for (j, group) in (first..).step_by(GROUP).zip(columns.chunks_mut(GROUP * height)) {
            let top = j / LANES * LANES;
            let len = (height - top) / S::F64_LANES;
            let [us, ws, vs] = [u, w, v].map(|x| &S::as_simd_f64s(&x[top..]).0[..len]);
            let ys = &mut S::as_mut_simd_f64s(&mut sums[top..]).0[..len];
            let group =
                split::<GROUP>(group).map(|x| &mut S::as_mut_simd_f64s(&mut x[top..]).0[..len]);
            let mut dots = [simd.splat_f64s(0.0); GROUP];
            let mut factors = [[dots[0]; 3]; GROUP];
            for (c, factors) in factors.iter_mut().enumerate() {
                *factors = [
                    simd.splat_f64s(-w[j + c]),
                    simd.splat_f64s(-u[j + c]),
                    simd.splat_f64s(v[j + c]),
                ];
            }
            for i in 0..len {
                let (u, w, v, mut y) = (us[i], ws[i], vs[i], ys[i]);
                for c in 0..GROUP {
                    let x = simd.mul_add_e_f64s(u, factors[c][0], group[c][i]);
                    let x = simd.mul_add_e_f64s(w, factors[c][1], x);
                    group[c][i] = x;
                    dots[c] = simd.mul_add_e_f64s(x, v, dots[c]);
                    y = simd.mul_add_e_f64s(x, factors[c][2], y);
                }
                // A block on the diagonal has both halves, and so counts only once.
                if i >= LANES / S::F64_LANES {
                    ys[i] = y;
                }
            }
            for (c, &dot) in dots.iter().enumerate() {
                sums[j + c] += simd.reduce_sum_f64s(dot);
            }
        }
    }
}

/// Finds `B = UᵀAV`, for an `a` that is no wider than tall. `band` gets the diagonal and what lies
/// above it, in turn. `U`'s reflections are left below the diagonal, and `V`'s go below that of
/// `right`, if it has room. Each of `taus` gets `1 / β` for one side.
pub(crate) fn bidiagonalize(
    team: Team,
    a: &mut Padded,
    band: &mut [f64],
    (mut right, taus): (MatMut<f64>, [&mut [f64]; 2]),
    stack: Stack,
) {
    let ((m, n), height) = (a.shape, a.height());
    let breadth = n.next_multiple_of(GROUP);
    let (mut vectors, _) = stack.make_aligned_with((PARTS + 5) * height, 64, |_| 0.0);
    let (five, partials) = vectors.split_at_mut(5 * height);
    // The step before has left `A - old yᵀ - z vᵀ` to be done. This one reflects by `u`.
    let [mut old, z, mut u, y, v] = split(five);
    for k in 0..n {
        let (column, (y_k, v_k)) = (&mut a.elements[k * height..][k..m], (y[k], v[k]));
        for ((x, old), z) in column.iter_mut().zip(&old[k..]).zip(&z[k..]) {
            *x -= old * y_k + z * v_k;
        }
        let beta;
        (band[2 * k], beta) = reflect(column);
        taus[0][k] = beta.recip();
        if k + 1 == n {
            break;
        }
        u[k..m].copy_from_slice(column);
        (y[k], v[k]) = (0.0, 0.0);

        let (top, left) = (k / LANES * LANES, (k + 1) / GROUP * GROUP);
        let elements = (height - top) * (breadth - left);
        let width = (breadth - left).div_ceil(parts(elements)).next_multiple_of(GROUP);
        let columns = a.elements[left * height..breadth * height].chunks_mut(width * height);
        let across = y[left..breadth].chunks_mut(width).zip(v[left..breadth].chunks_mut(width));
        let pieces =
            (left..).step_by(width).zip(columns).zip(across).zip(partials.chunks_mut(height));
        let down = [&*old, &*z, &*u];
        team.each(8 * elements, pieces, |(((first, columns), (y, v)), sums)| {
            sums[top..].fill(0.0);
            Arch::new().dispatch(GeneralPass {
                k,
                beta,
                first,
                columns,
                down,
                across: [y, v],
                sums,
            });
        });

        // The pass has left row `k` in `v`, and the matrix times that row in the sums.
        let (head, row) = (v[k + 1], &mut v[k + 1..n]);
        let (image, beta) = reflect(row);
        (band[2 * k + 1], taus[1][k]) = (image, beta.recip());
        if right.ncols() > 0 {
            (k + 1..n).for_each(|i| right[(i, k)] = v[i]);
        }
        let scale = if beta == 0.0 { 0.0 } else { beta / (head - image) };
        let overlap = beta * dot(&y[k + 1..n], &v[k + 1..n]);
        let sums = &gather(partials, height, (breadth - left).div_ceil(width), top)[k + 1..];
        let next = &a.elements[(k + 1) * height..][k + 1..height];
        for (((z, sum), x), u) in z[k + 1..].iter_mut().zip(sums).zip(next).zip(&u[k + 1..]) {
            *z = scale * (sum - image * x) - overlap * u;
        }
        (old[k], z[k], u[k]) = (0.0, 0.0, 0.0);
        std::mem::swap(&mut old, &mut u);
    }
}

/// Takes `old yᵀ + z vᵀ` from some `columns`. It then puts `β Aᵀu` in `y` and the reflected row `k`
/// in `v`, and adds their share of `A v` to the `sums`.
struct GeneralPass<'a> {
    k: usize,
    beta: f64,
    first: usize,
    columns: &'a mut [f64],
    down: [&'a [f64]; 3],
    across: [&'a mut [f64]; 2],
    sums: &'a mut [f64],
}

impl WithSimd for GeneralPass<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { k, beta, first, columns, down, across: [y, v], sums } = self;
        let (height, top) = (sums.len(), k / LANES * LANES);
        let len = (height - top) / S::F64_LANES;
        let [olds, zs, us] = down.map(|x| &S::as_simd_f64s(&x[top..]).0[..len]);
        let sums = &mut S::as_mut_simd_f64s(&mut sums[top..]).0[..len];
        for (j, group) in (0..).step_by(GROUP).zip(columns.chunks_mut(GROUP * height)) {
            let group =
                split::<GROUP>(group).map(|x| &mut S::as_mut_simd_f64s(&mut x[top..]).0[..len]);
            let mut dots = [simd.splat_f64s(0.0); GROUP];
            let mut factors = [[dots[0]; 2]; GROUP];
            for (c, factors) in factors.iter_mut().enumerate() {
                *factors = [simd.splat_f64s(-y[j + c]), simd.splat_f64s(-v[j + c])];
            }
            for i in 0..len {
                let (old, z, u) = (olds[i], zs[i], us[i]);
                for c in 0..GROUP {
                    let x = simd.mul_add_e_f64s(old, factors[c][0], group[c][i]);
                    let x = simd.mul_add_e_f64s(z, factors[c][1], x);
                    group[c][i] = x;
                    dots[c] = simd.mul_add_e_f64s(x, u, dots[c]);
                }
            }
            for c in 0..GROUP {
                if first + j + c > k {
                    y[j + c] = beta * simd.reduce_sum_f64s(dots[c]);
                    v[j + c] = bytemuck::cast_slice::<_, f64>(group[c])[k - top] - y[j + c];
                }
                factors[c][0] = simd.splat_f64s(v[j + c]);
            }
            for i in 0..len {
                let mut sum = sums[i];
                for c in 0..GROUP {
                    sum = simd.mul_add_e_f64s(group[c][i], factors[c][0], sum);
                }
                sums[i] = sum;
            }
        }
    }
}

/// Cuts `all` into equal parts.
#[inline(always)]
pub(crate) fn split<const N: usize>(mut all: &mut [f64]) -> [&mut [f64]; N] {
    let len = all.len() / N;
    array::from_fn(|_| all.split_off_mut(..len).expect("the parts add up"))
}
