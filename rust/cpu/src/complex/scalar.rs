//! The elementary functions of one complex number, with the branch cuts and the special values of
//! C99's Annex G. The inverse functions follow Kahan's "Branch Cuts for Complex Elementary Functions".

use std::f64::consts::{FRAC_PI_2, LN_2};

use libm::{atan2, hypot, sincos};
use num_complex::Complex64 as Z;

const NAN: f64 = f64::NAN;
const INFINITY: f64 = f64::INFINITY;

/// Above this, a square may overflow, and 1 is lost beside it.
const HUGE: f64 = 1e150;

/// Above this, `exp` overflows, though its product with a sine may not.
const STEEP: f64 = 709.0;

/// The function that is to `f` as `sin` is to `sinh`.
pub(super) fn circular(f: fn(Z) -> Z, z: Z) -> Z {
    let w = f(Z::new(-z.im, z.re));
    Z::new(w.im, -w.re)
}

pub(super) fn cos(z: Z) -> Z {
    cosh(Z::new(-z.im, z.re))
}

pub(super) fn sqrt(Z { re: x, im: y }: Z) -> Z {
    if y.is_infinite() {
        return Z::new(INFINITY, y);
    }
    let largest = x.abs().max(y.abs());
    let scale = match largest {
        0.0 if !(x + y).is_nan() => return Z::new(0.0, y),
        HUGE.. => 0.5,
        ..1e-300 => 2f64.powi(54),
        _ => 1.0,
    };
    let (a, b) = (x * scale * scale, y * scale * scale);
    // An infinite `x` decides this part, even beside NaN.
    let greater = ((a.abs() + hypot(a, b)) / 2.0).sqrt() / scale;
    let lesser = y.abs() / (2.0 * greater);
    if x >= 0.0 { Z::new(greater, lesser.copysign(y)) } else { Z::new(lesser, greater.copysign(y)) }
}

pub(super) fn exp(Z { re: x, im: y }: Z) -> Z {
    match (x, y) {
        (_, 0.0) => Z::new(libm::exp(x), y),
        (f64::NEG_INFINITY, _) if !y.is_finite() => Z::new(0.0, 0f64.copysign(y)),
        (INFINITY, _) if !y.is_finite() => Z::new(x, NAN),
        (STEEP.., _) => steep(x, y, 1.0),
        _ => turn(y) * libm::exp(x),
    }
}

/// `exp(iy)`.
fn turn(y: f64) -> Z {
    let (sin, cos) = sincos(y);
    Z::new(cos, sin)
}

/// `factor * exp(x + iy)`, for a large `x`.
fn steep(x: f64, y: f64, factor: f64) -> Z {
    let root = libm::exp(x / 2.0);
    turn(y) * (root * factor) * root
}

pub(super) fn expm1(z: Z) -> Z {
    if !(z.re.abs() < 1.0 && z.im.is_finite()) {
        return exp(z) - 1.0;
    }
    let (whole, half) = (turn(z.im), libm::sin(z.im / 2.0));
    Z::new(libm::expm1(z.re) * whole.re - 2.0 * half * half, libm::exp(z.re) * whole.im)
}

pub(super) fn log(z: Z) -> Z {
    Z::new(log_magnitude(z), atan2(z.im, z.re))
}

fn log_magnitude(Z { re: x, im: y }: Z) -> f64 {
    match x * x + y * y {
        // The squares nearly cancel the 1, so what rounding took from them counts.
        0.5..2.0 => {
            let (a, b) = (x.abs().max(y.abs()), x.abs().min(y.abs()));
            let lost = libm::fma(a, a, -a * a) + libm::fma(b, b, -b * b);
            libm::log1p(a * a - 1.0 + b * b + lost) / 2.0
        }
        square @ 1e-300..1e300 => libm::log(square) / 2.0,
        ..1.0 => libm::log(hypot(x * 2f64.powi(54), y * 2f64.powi(54))) - 54.0 * LN_2,
        _ => libm::log(hypot(x / 2.0, y / 2.0)) + LN_2,
    }
}

pub(super) fn log1p(z @ Z { re: x, im: y }: Z) -> Z {
    match x.abs() < 0.5 && y.abs() < 0.5 {
        true => Z::new(libm::log1p(x * (2.0 + x) + y * y) / 2.0, atan2(y, 1.0 + x)),
        false => log(z + 1.0),
    }
}

pub(super) fn sinh(Z { re: x, im: y }: Z) -> Z {
    match (x.abs(), y) {
        (_, 0.0) => Z::new(libm::sinh(x), y),
        (0.0 | INFINITY, _) if !y.is_finite() => Z::new(x, NAN),
        (size @ STEEP.., _) => {
            let w = steep(size, y, 0.5);
            Z::new(w.re * x.signum(), w.im)
        }
        _ => Z::new(libm::sinh(x) * libm::cos(y), libm::cosh(x) * libm::sin(y)),
    }
}

pub(super) fn cosh(Z { re: x, im: y }: Z) -> Z {
    match (x.abs(), y) {
        (_, 0.0) => Z::new(libm::cosh(x), y * 1f64.copysign(x)),
        (0.0, _) if !y.is_finite() => Z::new(NAN, 0.0),
        (INFINITY, _) if !y.is_finite() => Z::new(INFINITY, NAN),
        (size @ STEEP.., _) => {
            let w = steep(size, y, 0.5);
            Z::new(w.re, w.im * x.signum())
        }
        _ => Z::new(libm::cosh(x) * libm::cos(y), libm::sinh(x) * libm::sin(y)),
    }
}

pub(super) fn tanh(Z { re: x, im: y }: Z) -> Z {
    match (x.abs(), y) {
        (_, 0.0) => Z::new(libm::tanh(x), y),
        (INFINITY, _) if !y.is_finite() => Z::new(x.signum(), 0f64.copysign(y)),
        (0.0, _) if !y.is_finite() => Z::new(x, NAN),
        (size @ 22.0.., _) if y.is_finite() => {
            let w = turn(y);
            Z::new(x.signum(), 4.0 * w.re * w.im * libm::exp(-2.0 * size))
        }
        _ => {
            let (tan, sinh) = (libm::tan(y), libm::sinh(x));
            let secant_squared = 1.0 + tan * tan;
            let re = secant_squared * (1.0 + sinh * sinh).sqrt() * sinh;
            Z::new(re, tan) / (1.0 + secant_squared * sinh * sinh)
        }
    }
}

fn is_huge(z: Z) -> bool {
    z.re.abs() > HUGE || z.im.abs() > HUGE
}

pub(super) fn acos(z @ Z { re: x, im: y }: Z) -> Z {
    if is_huge(z) {
        return Z::new(atan2(y.abs(), x), -(log_magnitude(z) + LN_2).copysign(y));
    }
    if x == 0.0 && y.is_nan() {
        return Z::new(FRAC_PI_2, y);
    }
    let (a, b) = (sqrt(Z::new(1.0 - x, -y)), sqrt(Z::new(1.0 + x, y)));
    Z::new(2.0 * atan2(a.re, b.re), libm::asinh(b.re * a.im - b.im * a.re))
}

pub(super) fn acosh(z: Z) -> Z {
    let w = acos(z);
    Z::new(w.im.abs(), w.re.copysign(z.im))
}

pub(super) fn asinh(z @ Z { re: x, im: y }: Z) -> Z {
    if is_huge(z) {
        return Z::new((log_magnitude(z) + LN_2).copysign(x), atan2(y, x.abs()));
    }
    if y == 0.0 {
        return Z::new(libm::asinh(x), y);
    }
    let (a, b) = (sqrt(Z::new(1.0 + y, -x)), sqrt(Z::new(1.0 - y, x)));
    Z::new(libm::asinh(a.re * b.im - b.re * a.im), atan2(y, a.re * b.re - a.im * b.im))
}

pub(super) fn atanh(z: Z) -> Z {
    let (x, y) = (z.re.abs(), z.im.abs());
    let (re, im) = if is_huge(z) {
        let half = hypot(x / 2.0, y / 2.0);
        let re = if half == INFINITY { 0.0 } else { x / 4.0 / half / half };
        (re, if y.is_nan() { y } else { FRAC_PI_2 })
    } else if x == 0.0 {
        (x, libm::atan(y))
    } else if x == 1.0 && y < 1.0 / HUGE {
        ((LN_2 - libm::log(y)) / 2.0, if y == 0.0 { y } else { FRAC_PI_2 / 2.0 })
    } else {
        let re = libm::log1p(4.0 * x / ((1.0 - x) * (1.0 - x) + y * y)) / 4.0;
        (re, atan2(2.0 * y, (1.0 - x) * (1.0 + x) - y * y) / 2.0)
    };
    Z::new(re.copysign(z.re), im.copysign(z.im))
}

/// As in NumPy, a small whole exponent is multiplied out, so that the powers of `i` are exact.
pub(super) fn pow(base: Z, exponent: Z, divide: impl Fn(Z, Z) -> Z) -> Z {
    if exponent == Z::ZERO {
        return Z::ONE;
    }
    if base == Z::ZERO {
        return if exponent.re > 0.0 { Z::ZERO } else { Z::new(NAN, NAN) };
    }
    if exponent.im == 0.0 && exponent.re.abs() < 100.0 && exponent.re.fract() == 0.0 {
        let power = base.powu(exponent.re.abs() as u32);
        return if exponent.re < 0.0 { divide(Z::ONE, power) } else { power };
    }
    exp(exponent * log(base))
}
