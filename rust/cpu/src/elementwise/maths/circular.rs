//! The trigonometric functions and their inverses, within 1.5 ULP.
//!
//! Each gives NaN for the rare arguments that it leaves to the maths library.

use std::f64::consts::FRAC_2_PI;

use super::wide::{FUSED, Wide, fma};
use super::{Real, by_type, only_if, polynomial, rounder};

/// π/2 as three floats, each of which is what the ones before it leave over.
const RIGHT_ANGLE: [[f64; 3]; 2] = [
    [1.570_796_370_506_286_6, -4.371_138_828_673_793e-8, -1.715_124_510_005_882e-15],
    [std::f64::consts::FRAC_PI_2, 6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33],
];

/// `±1/first!`, then `∓1/(first + 2)!`, and so on.
const fn alternating_series(first: usize, sign: f64) -> [f64; 8] {
    let (mut series, mut term, mut n) = ([0.0; 8], sign, 1);
    while n < first + 2 * series.len() - 1 {
        term /= n as f64;
        if n >= first && (n - first).is_multiple_of(2) {
            series[(n - first) / 2] = term;
            term = -term;
        }
        n += 1;
    }
    series
}

const SINE_SERIES: [f64; 8] = alternating_series(3, -1.0);
const COSINE_SERIES: [f64; 8] = alternating_series(4, 1.0);

/// `(atan(t) / t - 1) / t²` in powers of `t²` up to 1, through Chebyshev's nodes.
#[rustfmt::skip]
const ARCTANGENT: [&[f64]; 2] = [
    &[-0.3333333308107325, 0.19999949321141888, -0.1428400379473353, 0.11088261628735159, -0.08931826777381315, 0.07031914250029966, -0.04896051402709067, 0.026305001110062377, -0.009144629760592396, 0.0014886919393047597],
    &[
        -0.3333333333333333, 0.19999999999999554, -0.14285714285648404, 0.11111111107234799,
        -0.09090908969557403, 0.07692305354678655, -0.06666636435777692, 0.05882074956371294,
        -0.05261265735709454, 0.04752086773576656, -0.04308119655330471, 0.03872640214042632,
        -0.033750132001619734, 0.027567942297344678, -0.020238706986393514, 0.012756172907694298,
        -0.006575683344151699, 0.002622977891906089, -0.0007518472526973822, 0.0001368724853148122,
        -1.1832505417555692e-5,
    ],
];

/// Likewise for `asin`, with `t²` up to 1/4.
#[rustfmt::skip]
const ARCSINE: [&[f64]; 2] = [
    &[
        0.16666666337430908, 0.07500094543497424, 0.04459940152851218, 0.03110066273549457,
        0.017149238357677253, 0.03369084720283012,
    ],
    &[
        0.16666666666666669, 0.07499999999998433, 0.04464285714635543, 0.030381944138531247,
        0.02237217294214989, 0.017352392720869973, 0.013971212973552933, 0.011479177415184906,
        0.01032281435018578, 0.005457506718640358, 0.01740087944269402, -0.014851887071247204,
        0.028757851367421566,
    ],
];

/// An angle, as whole right angles and the sine and cosine of what is left.
struct Reduced<T> {
    /// Their number plus [`rounder`].
    quarters: T,
    sine: Wide<T>,
    cosine: Wide<T>,
}

#[inline(always)]
fn reduce<T: Real>(x: T) -> Reduced<T> {
    let [first, second, third] = by_type::<T, _>(RIGHT_ANGLE);
    // Beyond this, the product below could miss the nearest right angle by too much.
    let x = only_if(x.magnitude() < T::of(by_type::<T, _>([1e5, 1e12])), x);
    let quarters = fma(x, T::of(FRAC_2_PI), rounder());
    let n = rounder::<T>() - quarters;
    let finer = Wide::product(n, T::of(second));
    let Wide { high: r, low } =
        Wide::sum(fma(n, T::of(first), x), finer.high).and(fma(n, T::of(third), finer.low));

    let (Wide { high: square, low: lost }, terms) = (Wide::product(r, r), by_type::<T, _>([4, 8]));
    let leading = Wide::sum(T::of(1.0), square * T::of(-0.5));
    let sine =
        fma(r * square, polynomial(FUSED, &SINE_SERIES[..terms], square), low * leading.high);
    let small = fma(-r, low, fma(lost, T::of(-0.5), leading.low));
    let cosine = fma(square * square, polynomial(FUSED, &COSINE_SERIES[..terms], square), small);
    Reduced { quarters, sine: Wide { high: r, low: sine }, cosine: Wide { low: cosine, ..leading } }
}

impl<T: Real> Reduced<T> {
    /// The sine of the angle that is `further` right angles on.
    #[inline(always)]
    fn sine(self, further: f64) -> T {
        let quarters = self.quarters + T::of(further);
        let magnitude =
            if quarters.has_bit(0) { self.cosine.rounded() } else { self.sine.rounded() };
        if quarters.has_bit(1) { -magnitude } else { magnitude }
    }
}

#[inline(always)]
pub(crate) fn sin<T: Real>(x: T) -> T {
    let sine = reduce(x).sine(-0.0);
    if x == T::ZERO { x } else { sine }
}

#[inline(always)]
pub(crate) fn cos<T: Real>(x: T) -> T {
    reduce(x).sine(1.0)
}

#[inline(always)]
pub(crate) fn tan<T: Real>(x: T) -> T {
    let Reduced { quarters, sine, cosine } = reduce(x);
    let (above, below) = if quarters.has_bit(0) { (cosine, sine) } else { (sine, cosine) };
    let ratio = above.over(below.settled()).rounded();
    let tangent = if quarters.has_bit(0) { -ratio } else { ratio };
    if x == T::ZERO { x } else { tangent }
}

/// So many `right_angles` plus `factor` times an `angle`. Both numbers are powers of two, or zero.
#[inline(always)]
fn turned<T: Real>(right_angles: T, factor: T, angle: Wide<T>) -> T {
    let [first, second, _] = by_type::<T, _>(RIGHT_ANGLE);
    let sum = Wide::sum(right_angles * T::of(first), factor * angle.high);
    sum.and(fma(factor, angle.low, right_angles * T::of(second))).rounded()
}

#[inline(always)]
pub(crate) fn atan2<T: Real>(y: T, x: T) -> T {
    let (steep, side) = (y.magnitude() > x.magnitude(), T::of(1.0).with_sign_of(x));
    let (short, long) =
        if steep { (x.magnitude(), y.magnitude()) } else { (y.magnitude(), x.magnitude()) };
    // Near either end of the range, the correction below would be lost.
    let in_range = (long > T::SMALLEST_NORMAL * rounder()) & (long + long < T::HIGHEST);
    let t = only_if(in_range, short / long);
    // What the division lost, times the slope of the arctangent.
    let lost = fma(-t, long, short) / fma(short, t, long);
    // Near 1 the large terms cancel, so they are added in turn and not in two chains.
    let (leading, later) = by_type::<T, _>(ARCTANGENT).split_at(7);
    let mut series = polynomial(FUSED, later, t * t);
    for &coefficient in leading.iter().rev() {
        series = fma(series, t * t, T::of(coefficient));
    }
    let low = fma(t * (t * t), series, lost);
    let (right_angles, factor) =
        if steep { (T::of(1.0), -side) } else { (T::of(1.0) - side, side) };
    turned(right_angles, factor, Wide { high: t, low }).with_sign_of(y)
}

#[inline(always)]
pub(crate) fn atan<T: Real>(x: T) -> T {
    atan2(x, T::of(1.0))
}

/// Whether `|x|` is past a half, and if not its arcsine, but otherwise half its arccosine.
#[inline(always)]
fn arc<T: Real>(x: T) -> (bool, Wide<T>) {
    let (far, half) = (x.magnitude() > T::of(0.5), T::of(0.5));
    let square = if far { fma(x.magnitude(), -half, half) } else { x * x };
    let root = square.root();
    let lost = fma(-root, root, square) / (root + root);
    let (high, low) = if far { (root, lost) } else { (x.magnitude(), T::ZERO) };
    let low = fma(high * square, polynomial(FUSED, by_type::<T, _>(ARCSINE), square), low);
    (far, Wide { high, low })
}

#[inline(always)]
pub(crate) fn asin<T: Real>(x: T) -> T {
    let (far, angle) = arc(x);
    let (right_angles, factor) =
        if far { (T::of(1.0), T::of(-2.0)) } else { (T::ZERO, T::of(1.0)) };
    turned(right_angles, factor, angle).with_sign_of(x)
}

#[inline(always)]
pub(crate) fn acos<T: Real>(x: T) -> T {
    let ((far, angle), side) = (arc(x), T::of(1.0).with_sign_of(x));
    let (right_angles, factor) =
        if far { (T::of(1.0) - side, side + side) } else { (T::of(1.0), -side) };
    turned(right_angles, factor, angle)
}
