//! What follows from the widths of a float's fields, so that no code need list the float dtypes.

/// A sign, an exponent and a fraction, laid out as in IEEE 754 and no wider than in an `f64`.
///
/// ```
/// let half = tenure_ir::DType::Float16.float_format().unwrap();
/// assert_eq!(half.decode(0x3c01), 1.0 + half.epsilon());
/// assert_eq!(half.round(2049.0), 2048.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatFormat {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl FloatFormat {
    pub(crate) const fn new(bytes: u32, precision: u32) -> Self {
        Self { exponent_bits: 8 * bytes - precision, fraction_bits: precision - 1 }
    }

    /// The bits of a significand, with the leading one that is not stored.
    pub const fn precision(self) -> u32 {
        self.fraction_bits + 1
    }

    /// The distance from 1 to the next value.
    pub const fn epsilon(self) -> f64 {
        power_of_two(-(self.fraction_bits as i32))
    }

    /// The bits of positive infinity. Any greater magnitude is NaN.
    pub const fn infinity_bits(self) -> u64 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    /// The value of an element that lies in the low end of `bits`.
    pub fn decode(self, bits: u64) -> f64 {
        let sign = 1 << (self.exponent_bits + self.fraction_bits);
        let magnitude = bits & (sign - 1);
        let value = if magnitude >= self.infinity_bits() {
            if magnitude == self.infinity_bits() { f64::INFINITY } else { f64::NAN }
        } else {
            // A subnormal has no leading one, and the exponent of the least normal value.
            let exponent = (magnitude >> self.fraction_bits).max(1);
            let significand = magnitude - ((exponent - 1) << self.fraction_bits);
            significand as f64 * self.epsilon() * power_of_two(exponent as i32 - self.bias())
        };
        if bits & sign == 0 { value } else { -value }
    }

    /// The bits of the nearest value that it holds, or of two the even one.
    pub fn encode(self, x: f64) -> u64 {
        let sign = u64::from(x.is_sign_negative()) << (self.exponent_bits + self.fraction_bits);
        if x.is_nan() {
            return sign | self.infinity_bits() | 1 << (self.fraction_bits - 1);
        }
        let wide_exponent = (x.abs().to_bits() >> 52).max(1);
        let significand = x.abs().to_bits() - ((wide_exponent - 1) << 52);
        let exponent = wide_exponent as i32 - 1023 + self.bias();
        let dropped = (52 - self.fraction_bits + (1 - exponent).max(0) as u32).min(60);
        let is_odd = significand >> dropped & 1;
        let kept = (2 * significand + (1 << dropped) - 1 + is_odd) >> (dropped + 1);
        // The leading one, and any carry from rounding, add to the exponent.
        let magnitude = (((exponent.max(1) - 1) as u64) << self.fraction_bits) + kept;
        sign | magnitude.min(self.infinity_bits())
    }

    /// The value of what [`Self::encode`] gives.
    pub fn round(self, x: f64) -> f64 {
        self.decode(self.encode(x))
    }

    const fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }
}

/// For the exponent of a normal `f64`.
const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SINGLE: FloatFormat = FloatFormat::new(4, 24);
    const DOUBLE: FloatFormat = FloatFormat::new(8, 53);

    fn assert_same(found: f64, wanted: f64) {
        let is_same = found.to_bits() == wanted.to_bits() || (found.is_nan() && wanted.is_nan());
        assert!(is_same, "{found:e} is not {wanted:e}");
    }

    #[test]
    fn encoding_and_decoding_agree_with_the_processor() {
        let edges = [0, 1, 2, 0x7f_ffff, 0x80_0000, 0x7f7f_ffff, 0x7f80_0000, 0x8000_0000];
        for bits in (0..=u32::MAX).step_by(65_521).chain(edges) {
            let x = f64::from(f32::from_bits(bits));
            assert_same(SINGLE.decode(bits.into()), x);
            let next = f64::from(f32::from_bits(bits.wrapping_add(1)));
            let tie = (x + next.min(power_of_two(128))) / 2.0;
            let wide = f64::from_bits(u64::from(bits) * 0x1_0000_0001);
            for x in [x, tie, tie.next_up(), tie.next_down(), wide] {
                assert_same(SINGLE.round(x), f64::from(x as f32));
                assert_same(DOUBLE.round(x), x);
                assert_same(DOUBLE.decode(x.to_bits()), x);
            }
        }
        assert_eq!((SINGLE.epsilon(), DOUBLE.epsilon()), (f32::EPSILON.into(), f64::EPSILON));
    }
}
