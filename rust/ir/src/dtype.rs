//! Element types and NumPy 2's rules for mixing them.

use std::fmt;
use std::ops::RangeInclusive;

use crate::float_format::FloatFormat;

/// Declares the dtypes. `./dev codegen` writes Java's from the same table.
macro_rules! dtypes {
    ($(
        #[doc = $doc:literal]
        $dtype:ident: $name:literal, $short:literal, $kind:ident, $size:literal $(, $bits:literal)?;
    )+) => {
        /// An element type. The order is that of `dev.tenure.DType`, so a new one goes last.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum DType {
            $(#[doc = $doc] $dtype),+
        }

        impl DType {
            /// Every dtype, in discriminant order.
            pub const ALL: [Self; [$($name),+].len()] = [$(Self::$dtype),+];

            /// NumPy's name for it.
            pub const fn name(self) -> &'static str {
                [$($name),+][self as usize]
            }

            /// Its name in `kernels/types.cuh` and, in capitals, in safetensors.
            pub const fn short_name(self) -> &'static str {
                [$($short),+][self as usize]
            }

            /// A sentence that says what it is.
            pub const fn description(self) -> &'static str {
                [$($doc),+][self as usize].trim_ascii()
            }

            /// Bytes per element.
            #[inline]
            pub const fn size(self) -> usize {
                match self { $(Self::$dtype => $size),+ }
            }

            /// Its family.
            #[inline]
            pub const fn kind(self) -> Kind {
                match self { $(Self::$dtype => Kind::$kind),+ }
            }

            /// How a floating-point type spends its bits, or `None` for any other.
            #[inline]
            pub const fn float_format(self) -> Option<FloatFormat> {
                match self {
                    $($(Self::$dtype => Some(FloatFormat::new($size, $bits)),)?)+
                    _ => None,
                }
            }
        }
    };
}

// The columns are the name, the short name, the family, the bytes and a float's bits of precision.
dtypes! {
    /// True or false, in one byte.
    Bool: "bool", "bool", Bool, 1;
    /// An 8-bit signed integer.
    Int8: "int8", "i8", Signed, 1;
    /// A 16-bit signed integer.
    Int16: "int16", "i16", Signed, 2;
    /// A 32-bit signed integer.
    Int32: "int32", "i32", Signed, 4;
    /// A 64-bit signed integer.
    Int64: "int64", "i64", Signed, 8;
    /// An 8-bit unsigned integer.
    UInt8: "uint8", "u8", Unsigned, 1;
    /// A 16-bit unsigned integer.
    UInt16: "uint16", "u16", Unsigned, 2;
    /// A 32-bit unsigned integer.
    UInt32: "uint32", "u32", Unsigned, 4;
    /// A 64-bit unsigned integer.
    UInt64: "uint64", "u64", Unsigned, 8;
    /// An IEEE 754 half-precision float.
    Float16: "float16", "f16", Float, 2, 11;
    /// A 16-bit float with the range of `float32` and 8 bits of precision.
    BFloat16: "bfloat16", "bf16", Float, 2, 8;
    /// An IEEE 754 single-precision float.
    Float32: "float32", "f32", Float, 4, 24;
    /// An IEEE 754 double-precision float.
    Float64: "float64", "f64", Float, 8, 53;
    /// A complex number whose two parts are `float32`.
    Complex64: "complex64", "c64", Complex, 8;
    /// A complex number whose two parts are `float64`.
    Complex128: "complex128", "c128", Complex, 16;
}

/// A family of dtypes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
}

impl Kind {
    /// NumPy's letter for it.
    pub const fn letter(self) -> char {
        match self {
            Self::Bool => 'b',
            Self::Signed => 'i',
            Self::Unsigned => 'u',
            Self::Float => 'f',
            Self::Complex => 'c',
        }
    }
}

use DType::*;

impl DType {
    /// Those that kernels compute in: all but the complex ones.
    pub const REAL: [Self; Complex64 as usize] = *Self::ALL.first_chunk().expect("they come first");

    /// Whether it is a floating-point type.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self.kind(), Kind::Float)
    }

    /// Whether it is a complex type. No kernel sees one: it gets the pairs of reals instead.
    #[inline]
    pub const fn is_complex(self) -> bool {
        matches!(self.kind(), Kind::Complex)
    }

    /// Whether it is a floating-point or a complex type.
    #[inline]
    pub const fn is_inexact(self) -> bool {
        self.is_float() || self.is_complex()
    }

    /// The type of each part of a complex type. Any other is itself.
    #[inline]
    pub const fn to_real(self) -> Self {
        match self {
            Complex64 => Float32,
            Complex128 => Float64,
            real => real,
        }
    }

    /// The narrowest complex type that it can be promoted to.
    pub const fn to_complex(self) -> Self {
        match self.to_real().to_float() {
            Float64 => Complex128,
            _ => Complex64,
        }
    }

    /// Whether it is a signed or unsigned integer type. Booleans are not.
    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed | Kind::Unsigned)
    }

    /// The values of an integer type, or `None` for any other.
    pub fn integer_range(self) -> Option<RangeInclusive<i128>> {
        let bits = self.size() * 8;
        match self.kind() {
            Kind::Signed => Some(-(1 << (bits - 1))..=(1 << (bits - 1)) - 1),
            Kind::Unsigned => Some(0..=(1 << bits) - 1),
            Kind::Bool | Kind::Float | Kind::Complex => None,
        }
    }

    /// The type of a result that mixes arrays of the two types: `numpy.promote_types`.
    ///
    /// `bfloat16` mixes as `float16` does, and the two together give `float32`.
    #[inline]
    pub fn promote(self, other: Self) -> Self {
        if self == other { self } else { self.promote_unequal(other) }
    }

    fn promote_unequal(self, other: Self) -> Self {
        let wider = if self.size() >= other.size() { self } else { other };
        match (self.kind(), other.kind()) {
            (Kind::Bool, _) => other,
            (Kind::Complex, _) => self.to_real().promote(other.to_real()).to_complex(),
            (_, Kind::Complex) => other.promote_unequal(self),
            (Kind::Float, Kind::Float) if self.size() == other.size() => Float32,
            (a, b) if a == b => wider,
            (Kind::Float, _) if self.size() > other.size() => self,
            (Kind::Float, _) => other.to_float(),
            (Kind::Signed, Kind::Unsigned) if self.size() > other.size() => self,
            (Kind::Signed, Kind::Unsigned) => match other {
                UInt8 => Int16,
                UInt16 => Int32,
                UInt32 => Int64,
                _ => Float64,
            },
            _ => other.promote_unequal(self),
        }
    }

    /// The type in which NumPy gives `exp` and its kin of this type.
    #[inline]
    pub const fn to_float(self) -> Self {
        match self {
            Bool | Int8 | UInt8 => Float16,
            Int16 | UInt16 => Float32,
            Int32 | Int64 | UInt32 | UInt64 => Float64,
            inexact => inexact,
        }
    }

    /// The type in which arithmetic on it is done: narrow floats compute in `float32`.
    #[inline]
    pub const fn widened(self) -> Self {
        if self.is_float() && self.size() < 4 { Float32 } else { self }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
