//! Numbers of twice a float's precision, for the few steps whose rounding a result would show.
//!
//! These, and the functions built on them, need a fused multiply-add.

use super::Real;
use crate::runtime::simd::Fused;

pub(super) const FUSED: Fused = Fused(true);

/// `a * b + c`, rounded once.
#[inline(always)]
pub(super) fn fma<T: Real>(a: T, b: T, c: T) -> T {
    a.times_plus(FUSED, b, c)
}

/// The sum of `high` and the smaller `low`.
#[derive(Clone, Copy)]
pub(super) struct Wide<T> {
    pub(super) high: T,
    pub(super) low: T,
}

impl<T: Real> Wide<T> {
    /// Exactly `a + b`, where `a` is the larger, or at least a multiple of `b`'s last place.
    #[inline(always)]
    pub(super) fn sum(a: T, b: T) -> Self {
        let high = a + b;
        Self { high, low: (a - high) + b }
    }

    /// Exactly `a * b`.
    #[inline(always)]
    pub(super) fn product(a: T, b: T) -> Self {
        let high = a * b;
        Self { high, low: fma(a, b, -high) }
    }

    /// With a term that is too small for its rounding to matter.
    #[inline(always)]
    pub(super) fn and(self, small: T) -> Self {
        Self { low: self.low + small, ..self }
    }

    /// The same number, with all that fits in `high`.
    #[inline(always)]
    pub(super) fn settled(self) -> Self {
        Self::sum(self.high, self.low)
    }

    /// The quotient, where the divisor is [settled](Self::settled).
    #[inline(always)]
    pub(super) fn over(self, divisor: Self) -> Self {
        let inverse = T::of(1.0) / divisor.high;
        let high = self.high * inverse;
        let rest = fma(-high, divisor.low, fma(-high, divisor.high, self.high) + self.low);
        Self { high, low: rest * inverse }
    }

    #[inline(always)]
    pub(super) fn rounded(self) -> T {
        self.high + self.low
    }
}
