//! The types in which an operand of a product may be stored.

use bytemuck::Pod;
use half::{bf16, f16};

use crate::access::element::Element;
use crate::runtime::simd::Fused;

/// A stored element that a `T` holds exactly.
pub(crate) trait Stored<T: Element>: Pod + Sync {
    fn widen(self) -> T;

    /// `N` is a multiple of 8.
    #[inline(always)]
    fn widen_all<const N: usize>(values: &[Self; N], _: Fused) -> [T; N] {
        let mut wide = [T::ZERO; N];
        for i in 0..N {
            wide[i] = values[i].widen();
        }
        wide
    }
}

impl<T: Element> Stored<T> for T {
    #[inline(always)]
    fn widen(self) -> T {
        self
    }
}

macro_rules! widen {
    ($($stored:ty => $wide:ty: |$x:ident| $convert:expr;)+) => {$(
        impl Stored<$wide> for $stored {
            #[inline(always)]
            fn widen(self) -> $wide {
                let $x = self;
                $convert
            }
        }
    )+};
}

widen! {
    bf16 => f32: |x| f32::from_bits(u32::from(x.to_bits()) << 16);
    i8 => f32: |x| x.into();
    i8 => i16: |x| x.into();
    u8 => i16: |x| x.into();
}

impl Stored<f32> for f16 {
    #[inline(always)]
    fn widen(self) -> f32 {
        self.to_f32_const()
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn widen_all<const N: usize>(values: &[Self; N], fused: Fused) -> [f32; N] {
        let mut wide = [0.0; N];
        for (wide, &eight) in wide.as_chunks_mut::<8>().0.iter_mut().zip(values.as_chunks::<8>().0)
        {
            *wide = match fused.0 {
                // SAFETY: each instruction set that fuses also has F16C.
                true => bytemuck::cast(unsafe {
                    std::arch::x86_64::_mm256_cvtph_ps(bytemuck::cast(eight))
                }),
                false => eight.map(Stored::widen),
            };
        }
        wide
    }
}
