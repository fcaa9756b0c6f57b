//! Plain numbers, which are weakly typed operands.

use std::fmt;

use crate::{DType, Kind, Result, ensure};

/// A Java `boolean`, `long` or `double`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
#[repr(u64)] // With a one-byte tag, copies go in odd pieces that stall the processor.
pub enum Number {
    Bool(bool),
    Int(i64),
    Float(f64),
}

impl Number {
    /// The dtype that holds it exactly.
    #[inline]
    pub fn dtype(self) -> DType {
        match self {
            Self::Bool(_) => DType::Bool,
            Self::Int(_) => DType::Int64,
            Self::Float(_) => DType::Float64,
        }
    }

    /// The nearest `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Bool(value) => f64::from(value),
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// Its kind and its bits, which unlike `==` tell the two zeros apart and match a NaN.
    pub fn identity(self) -> (DType, u64) {
        let bits = match self {
            Self::Bool(value) => value.into(),
            Self::Int(value) => value as u64,
            Self::Float(value) => value.to_bits(),
        };
        (self.dtype(), bits)
    }

    /// Whether `dtype` can hold it, once any fraction is dropped. Floats round, so they hold all.
    #[inline]
    pub fn fits(self, dtype: DType) -> bool {
        dtype.integer_range().is_none_or(|range| match self {
            Self::Bool(_) => true,
            Self::Int(value) => range.contains(&value.into()),
            Self::Float(value) => value.is_finite() && range.contains(&(value as i128)),
        })
    }

    /// Fails where NumPy raises `OverflowError`: when it does not [fit](Self::fits).
    #[inline]
    pub fn check_fits(self, dtype: DType) -> Result<()> {
        ensure!(
            self.fits(dtype),
            Argument,
            "{self} is out of range for {dtype}. Use a wider dtype."
        );
        Ok(())
    }
}

impl DType {
    /// The type of a result that mixes an array with a plain number, which adopts the array's
    /// type unless it belongs to a higher family.
    #[inline]
    pub fn promote_weak(self, number: Number) -> Self {
        match (number, self.kind()) {
            (Number::Float(_), Kind::Bool | Kind::Signed | Kind::Unsigned) => Self::Float64,
            (Number::Int(_), Kind::Bool) => Self::Int64,
            _ => self,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}
