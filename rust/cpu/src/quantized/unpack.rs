//! Reading one block of several rows at once, with each row in a lane of its own.
//!
//! This is the one place that reads the formats, for products and for dequantising alike.

use bytemuck::Zeroable;
use tenure_ir::Quantization::{self, *};

use crate::lanes::{ByteLanes, Rows};

/// The weights in a group.
pub(super) const GROUP: usize = 32;

/// A group of weights in each row. See [`Quantization::has_base`] for what they are.
pub(super) struct Group<L: ByteLanes> {
    /// An unsigned byte for each weight.
    pub(super) numbers: [L::Words; GROUP / 4],
    /// One for each half. They differ only in `Q6_K`.
    pub(super) scales: [L::Floats; 2],
    pub(super) base: L::Floats,
}

/// Evaluates `$body` with `$code` as a constant, the position of `$format` in [`Quantization::ALL`].
macro_rules! with_format {
    ($format:expr, $code:ident => $body:expr) => {
        with_format!($format, $code => $body; 0 1 2 3 4 5 6 7)
    };
    ($format:expr, $code:ident => $body:expr; $($n:literal)+) => {
        match $format as usize {
            $($n => {
                const $code: usize = $n;
                $body
            })+
            _ => unreachable!("there are eight formats"),
        }
    };
}

pub(super) use with_format;

/// Gives `take` each group of the blocks at `rows`, with its position in the block.
///
/// # Safety
///
/// A whole block must be valid in each lane's row.
#[inline(always)]
pub(super) unsafe fn groups<L: ByteLanes, const FORMAT: usize>(
    lanes: L,
    rows: Rows,
    take: impl FnMut(usize, Group<L>),
) {
    let (block, format) = (Block { lanes, rows }, const { Quantization::ALL[FORMAT] });
    match format {
        Q8_0 | Q4_0 | Q4_1 | Q5_0 | Q5_1 => block.one_group(format, take),
        Q4_K | Q5_K => block.with_bases(format, take),
        Q6_K => block.in_six_bits(take),
    }
}

/// It exists only within [`groups`], and its methods read only within the format's block.
#[derive(Clone, Copy)]
struct Block<L> {
    lanes: L,
    rows: Rows,
}

impl<L: ByteLanes> Block<L> {
    /// The four words from `offset` on.
    #[inline(always)]
    fn four(self, offset: usize) -> [L::Words; 4] {
        // SAFETY: they are within the block, for which the caller of `groups` vouches.
        unsafe { self.lanes.columns(self.rows, offset) }
    }

    #[inline(always)]
    fn eight(self, offset: usize) -> [L::Words; 8] {
        let ([a, b, c, d], [e, f, g, h]) = (self.four(offset), self.four(offset + 16));
        [a, b, c, d, e, f, g, h]
    }

    /// So many `bits` of each byte, moved from bit `from` to bit `to`.
    #[inline(always)]
    fn field(self, x: L::Words, [from, bits]: [u32; 2], to: u32) -> L::Words {
        let l = self.lanes;
        let moved = if from < to { l.left(x, to - from) } else { l.right(x, from - to) };
        l.and(moved, l.word((((1 << bits) - 1) << to) * 0x0101_0101))
    }

    /// Exchanges the bits under `mask` with those that are `apart` above them.
    #[inline(always)]
    fn swap(self, x: L::Words, mask: u32, apart: u32) -> L::Words {
        let l = self.lanes;
        let change = l.and(l.xor(x, l.right(x, apart)), l.word(mask));
        l.xor(x, l.xor(change, l.left(change, apart)))
    }

    /// A scale, any base, any word of fifth bits, and then bytes or nibbles.
    #[inline(always)]
    fn one_group(self, format: Quantization, mut take: impl FnMut(usize, Group<L>)) {
        let (l, head) = (self.lanes, self.four(0));
        let mut numbers = [L::Words::zeroed(); 8];
        if format == Q8_0 {
            for (number, signed) in numbers.iter_mut().zip(self.eight(2)) {
                *number = l.xor(signed, l.word(0x8080_8080));
            }
        } else {
            for (n, nibbles) in self.four(format.bytes() - 16).into_iter().enumerate() {
                numbers[n] = self.field(nibbles, [0, 4], 0);
                numbers[n + 4] = self.field(nibbles, [4, 4], 0);
            }
        }
        if format.bits() == 5 {
            let fifths = match format {
                Q5_0 => l.xor(l.right(head[0], 16), l.left(head[1], 16)),
                _ => head[1],
            };
            // These put the four bits of each word's weights at one place in each of the four bytes.
            let fifths = self.swap(self.swap(fifths, 0x00AA_00AA, 7), 0x0000_CCCC, 14);
            for (number, place) in numbers.iter_mut().zip([0, 4, 1, 5, 2, 6, 3, 7]) {
                *number = l.xor(*number, self.field(fifths, [place, 1], 4));
            }
        }
        let base = l.halves(l.right(head[0], 16));
        take(0, Group { numbers, scales: [l.halves(head[0]); 2], base });
    }

    /// Two units, six-bit multiples of them for each group, any fifth bits, and then nibbles.
    #[inline(always)]
    fn with_bases(self, format: Quantization, mut take: impl FnMut(usize, Group<L>)) {
        let (l, [units, first_scales, first_bases, later]) = (self.lanes, self.four(0));
        let scale_unit = l.halves(units);
        let base_unit = l.times(l.halves(l.right(units, 16)), l.float(-1.0));
        let fifths = self.eight(16);
        let multiples = [
            [self.field(first_scales, [0, 6], 0), self.field(first_bases, [0, 6], 0)],
            [
                l.xor(self.field(later, [0, 4], 0), self.field(first_scales, [6, 2], 4)),
                l.xor(self.field(later, [4, 4], 0), self.field(first_bases, [6, 2], 4)),
            ],
        ];
        for pair in 0..4 {
            let nibbles = self.eight(format.bytes() - 128 + 32 * pair);
            for side in 0..2 {
                let (group, mut numbers) = (2 * pair as u32 + side, nibbles);
                for (number, fifths) in numbers.iter_mut().zip(fifths) {
                    *number = self.field(l.right(*number, 4 * side), [0, 4], 0);
                    if format == Q5_K {
                        *number = l.xor(*number, self.field(l.right(fifths, group), [0, 1], 4));
                    }
                }
                let ([scale, base], place) = (multiples[pair / 2], 8 * (group % 4));
                let scale = l.floats(l.and(l.right(scale, place), l.word(0xFF)));
                let base = l.floats(l.and(l.right(base, place), l.word(0xFF)));
                let (scales, base) = ([l.times(scale_unit, scale); 2], l.times(base_unit, base));
                take(group as usize, Group { numbers, scales, base });
            }
        }
    }

    /// Nibbles, pairs of high bits, a signed multiple for each half of a group, and then the unit.
    #[inline(always)]
    fn in_six_bits(self, mut take: impl FnMut(usize, Group<L>)) {
        let (l, multiples) = (self.lanes, self.four(192));
        let unit = l.halves(l.right(self.four(194)[3], 16));
        for half in 0..2 {
            let pairs = self.eight(128 + 32 * half);
            for odd in 0..2 {
                let nibbles = self.eight(64 * half + 32 * odd as usize);
                for side in 0..2 {
                    let (group, mut numbers) = (2 * side + odd, nibbles);
                    for (number, pairs) in numbers.iter_mut().zip(pairs) {
                        let low = self.field(l.right(*number, 4 * side), [0, 4], 0);
                        *number = l.xor(low, self.field(l.right(pairs, 2 * group), [0, 2], 4));
                    }
                    let mut scales = [unit; 2];
                    for (n, scale) in (0..).zip(&mut scales) {
                        let top =
                            l.left(multiples[2 * half + side as usize], 24 - 16 * odd - 8 * n);
                        *scale = l.times(unit, l.floats(l.right_signed(top, 24)));
                    }
                    take(4 * half + group as usize, Group { numbers, scales, base: unit });
                }
            }
        }
    }
}
