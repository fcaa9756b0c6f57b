//! The Rust types in which kernels compute, and NumPy's arithmetic on them.

use bytemuck::Pod;

use crate::runtime::simd::Fused;

/// A type that kernels compute in. Booleans are `u8`, and the 16-bit floats are widened to `f32`.
///
/// Nothing here panics: integers wrap, and dividing one by zero gives zero.
pub(crate) trait Element: Pod + PartialOrd + Send + Sync {
    const ZERO: Self;
    const ONE: Self;
    const LOWEST: Self;
    const HIGHEST: Self;
    const IS_FLOAT: bool;

    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn negative(self) -> Self;
    fn magnitude(self) -> Self;

    /// The quotient rounded down, and the remainder, which has the divisor's sign.
    fn div_mod(self, divisor: Self) -> (Self, Self);

    /// `self * factor + addend`.
    #[inline(always)]
    fn times_plus(self, _: Fused, factor: Self, addend: Self) -> Self {
        self.times(factor).plus(addend)
    }

    #[inline(always)]
    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    #[inline(always)]
    fn sign(self) -> Self {
        let unit = if self < Self::ZERO { Self::ONE.negative() } else { Self::ONE };
        if self.is_nan() {
            self
        } else if self == Self::ZERO {
            Self::ZERO
        } else {
            unit
        }
    }

    #[inline(always)]
    fn maximum(self, other: Self) -> Self {
        if self > other || self.is_nan() { self } else { other }
    }

    #[inline(always)]
    fn minimum(self, other: Self) -> Self {
        if self < other || self.is_nan() { self } else { other }
    }
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Element for $type {
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const LOWEST: Self = Self::MIN;
            const HIGHEST: Self = Self::MAX;
            const IS_FLOAT: bool = false;

            #[inline(always)]
            fn plus(self, other: Self) -> Self { self.wrapping_add(other) }
            #[inline(always)]
            fn minus(self, other: Self) -> Self { self.wrapping_sub(other) }
            #[inline(always)]
            fn times(self, other: Self) -> Self { self.wrapping_mul(other) }
            #[inline(always)]
            fn negative(self) -> Self { self.wrapping_neg() }
            #[inline(always)]
            fn magnitude(self) -> Self { if self < Self::ZERO { self.negative() } else { self } }

            #[inline(always)]
            fn is_nan(self) -> bool { false }
            #[inline(always)]
            fn maximum(self, other: Self) -> Self { self.max(other) }
            #[inline(always)]
            fn minimum(self, other: Self) -> Self { self.min(other) }

            #[inline(always)]
            fn div_mod(self, divisor: Self) -> (Self, Self) {
                if divisor == 0 {
                    return (0, 0);
                }
                let (quotient, rest) = (self.wrapping_div(divisor), self.wrapping_rem(divisor));
                let rounded_up = rest != 0 && (rest < Self::ZERO) != (divisor < Self::ZERO);
                if rounded_up { (quotient - 1, rest + divisor) } else { (quotient, rest) }
            }
        }
    )*};
}

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl Element for $type {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const LOWEST: Self = Self::NEG_INFINITY;
            const HIGHEST: Self = Self::INFINITY;
            const IS_FLOAT: bool = true;

            #[inline(always)]
            fn plus(self, other: Self) -> Self { self + other }
            #[inline(always)]
            fn minus(self, other: Self) -> Self { self - other }
            #[inline(always)]
            fn times(self, other: Self) -> Self { self * other }
            #[inline(always)]
            fn negative(self) -> Self { -self }
            #[inline(always)]
            fn magnitude(self) -> Self { self.abs() }

            #[inline(always)]
            fn times_plus(self, fused: Fused, factor: Self, addend: Self) -> Self {
                if fused.0 { self.mul_add(factor, addend) } else { self * factor + addend }
            }

            fn div_mod(self, divisor: Self) -> (Self, Self) {
                let (ratio, rest) = (self / divisor, self % divisor);
                if divisor == 0.0 {
                    return (ratio, rest);
                }
                // The remainder is exact, so this is a whole number but for rounding, whereas the
                // floor of `ratio` is one too high when the division rounds up to a whole number.
                let whole = (self - rest) / divisor;
                let (whole, rest) = if rest != 0.0 && (rest < 0.0) != (divisor < 0.0) {
                    (whole - 1.0, rest + divisor)
                } else {
                    (whole, rest.copysign(divisor))
                };
                let nearest = whole.floor() + if whole - whole.floor() > 0.5 { 1.0 } else { 0.0 };
                (if whole == 0.0 { whole.copysign(ratio) } else { nearest }, rest)
            }
        }
    )*};
}

integers!(i8, i16, i32, i64, u8, u16, u32, u64);
floats!(f32, f64);

/// Evaluates `$body` with `$T` as the [`Element`] in which `$dtype` computes.
macro_rules! with_element {
    ($dtype:expr, $T:ident => $body:expr) => {{
        use tenure_ir::DType::*;
        $crate::access::element::with_type!($dtype, $T => $body;
            Int8 => i8, Int16 => i16, Int32 => i32, Int64 => i64,
            Bool | UInt8 => u8, UInt16 => u16, UInt32 => u32, UInt64 => u64,
            Float64 => f64, _ => f32)
    }};
}

/// As [`with_element`], for a dtype that must be a float.
macro_rules! with_float {
    ($dtype:expr, $T:ident => $body:expr) => {{
        use tenure_ir::DType::*;
        $crate::access::element::with_type!($dtype.widened(), $T => $body; Float32 => f32, Float64 => f64)
    }};
}

/// As [`with_element`], for a dtype that must be an integer or `bool`.
macro_rules! with_integer {
    ($dtype:expr, $T:ident => $body:expr) => {{
        use tenure_ir::DType::*;
        $crate::access::element::with_type!($dtype, $T => $body;
            Int8 => i8, Int16 => i16, Int32 => i32, Int64 => i64,
            Bool | UInt8 => u8, UInt16 => u16, UInt32 => u32, UInt64 => u64)
    }};
}

/// Evaluates `$body` with `$T` as the unsigned integer of `$width` bytes, for moving bits about.
macro_rules! with_width {
    ($width:expr, $T:ident => $body:expr) => {
        $crate::access::element::with_type!($width, $T => $body; 1 => u8, 2 => u16, 4 => u32, 8 => u64)
    };
}

macro_rules! with_type {
    ($key:expr, $T:ident => $body:expr; $($case:pat => $type:ty),+) => {
        match $key {
            $($case => {
                type $T = $type;
                $body
            })+
            #[allow(unreachable_patterns, reason = "some lists are complete")]
            other => unreachable!("no kernel for {other}"),
        }
    };
}

pub(crate) use {with_element, with_float, with_integer, with_type, with_width};
