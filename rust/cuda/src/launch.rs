//! Putting one launch together.
//!
//! A kernel is a struct with a method `run`, and its fields are its arguments. Every field is made of
//! 64-bit words, which a [`Launch`] collects in order. The source that instantiates the struct asserts
//! that it has as many.

use smallvec::SmallVec;
use tenure_ir::{DType, Layout, Result};
use tenure_memory::Array;

use crate::queue::Queue;
use crate::runtime::THREADS;

/// The most bytes that every driver passes by value. Larger arguments are copied to the device.
const MOST_PARAMETER_BYTES: usize = 4096;

/// Kernels are compiled for this many axes, or for a power of two beyond.
const LEAST_AXES: usize = 4;

/// The most blocks for each processor. Kernels loop over whatever is left.
const BLOCKS_PER_PROCESSOR: usize = 256;

/// The bytes of the widest load.
pub(crate) const PACK_BYTES: usize = 16;

pub(crate) struct Launch<'a> {
    pub(crate) queue: Queue<'a>,
    file: &'static str,
    /// The struct, with its template arguments.
    kernel: String,
    /// Generated source that those arguments name.
    pub(crate) definitions: String,
    fields: SmallVec<[Field; 24]>,
}

enum Field {
    Word(u64),
    /// Its length depends on the most axes in any of them.
    Layout(Layout),
}

impl<'a> Launch<'a> {
    /// Begins a launch of the struct `kernel` in `kernels/<file>.cuh`.
    pub(crate) fn new(queue: Queue<'a>, file: &'static str, kernel: impl Into<String>) -> Self {
        let (definitions, fields) = Default::default();
        Self { queue, file, kernel: kernel.into(), definitions, fields }
    }

    pub(crate) fn word(&mut self, word: u64) -> &mut Self {
        self.fields.push(Field::Word(word));
        self
    }

    pub(crate) fn sizes<const N: usize>(&mut self, sizes: [usize; N]) -> &mut Self {
        self.fields.extend(sizes.map(|size| Field::Word(size as u64)));
        self
    }

    pub(crate) fn flag(&mut self, flag: bool) -> &mut Self {
        self.word(flag.into())
    }

    pub(crate) fn float(&mut self, float: f64) -> &mut Self {
        self.word(float.to_bits())
    }

    /// A `Divisor`.
    pub(crate) fn divisor(&mut self, value: usize) -> &mut Self {
        self.fields.extend(divisor(value).map(Field::Word));
        self
    }

    /// A pointer to the first element of `x`.
    pub(crate) fn pointer(&mut self, x: &Array) -> &mut Self {
        self.word(self.queue.address(x) as u64)
    }

    /// As [`Self::pointer`], or null.
    pub(crate) fn optional(&mut self, x: Option<&Array>) -> &mut Self {
        match x {
            Some(x) => self.pointer(x),
            None => self.word(0),
        }
    }

    /// A `Layout`, which has no offset.
    pub(crate) fn layout(&mut self, layout: &Layout) -> &mut Self {
        self.fields.push(Field::Layout(layout.merged()));
        self
    }

    /// A `View`.
    pub(crate) fn view(&mut self, x: &Array) -> &mut Self {
        self.pointer(x).layout(x.layout())
    }

    /// Queues it with up to so many threads. With none there is nothing to do, and no kernel is needed.
    pub(crate) fn run(&mut self, threads: usize) -> Result<()> {
        if threads == 0 {
            return Ok(());
        }
        let Self { queue, file, ref kernel, ref definitions, .. } = *self;
        let (axes, mut words) = self.words();
        let bytes = size_of_val(&words[..]);
        let uploaded = (bytes > MOST_PARAMETER_BYTES)
            .then(|| queue.scratch(DType::UInt8, bytes))
            .transpose()?;
        if queue.is_dry() {
            return Ok(());
        }
        if let Some(address) = uploaded.as_ref().map(|buffer| queue.address(buffer)) {
            queue.submit(|gpu| gpu.upload(address, bytemuck::cast_slice(&words)))?;
            words = vec![address as u64];
        }
        let (pointer, access) = if uploaded.is_some() { ("*", "->") } else { ("", ".") };
        let name = self.name();
        let text = format!(
            "[[maybe_unused]] constexpr int AXES = {axes};\n#include \"{file}.cuh\"\n{definitions}\
             using Kernel = {kernel};\nusing Arguments = Kernel{pointer};\n\
             static_assert(sizeof(Kernel) == {bytes}, \"the host passes other fields\");\n\
             extern \"C\" __global__ void __launch_bounds__({THREADS}) {name}(const Arguments arguments) \
             {{ arguments{access}run(); }}\n"
        );
        queue.submit(|gpu| {
            let blocks = threads.div_ceil(THREADS).min(gpu.processors() * BLOCKS_PER_PROCESSOR);
            gpu.launch((&name, &text), blocks as u32, &words)
        })
    }

    /// The struct's name in snake case, as a profiler shows it.
    fn name(&self) -> String {
        let mut name = String::new();
        for letter in self.kernel.chars().take_while(char::is_ascii_alphabetic) {
            name.extend((letter.is_ascii_uppercase() && !name.is_empty()).then_some('_'));
            name.push(letter.to_ascii_lowercase());
        }
        name
    }

    /// The `AXES` of the source, and the fields.
    fn words(&self) -> (usize, Vec<u64>) {
        let rank =
            |field: &Field| if let Field::Layout(layout) = field { layout.rank() } else { 0 };
        let axes = self.fields.iter().map(rank).fold(LEAST_AXES, usize::max).next_power_of_two();
        let mut words = Vec::with_capacity(128);
        for field in &self.fields {
            match field {
                Field::Word(word) => words.push(*word),
                Field::Layout(layout) => {
                    words.push(layout.rank() as u64);
                    for (size, stride) in
                        layout.axes().rev().chain(std::iter::repeat((1, 0))).take(axes)
                    {
                        words.extend(divisor(size).into_iter().chain([stride as u64]));
                    }
                }
            }
        }
        (axes, words)
    }
}

/// The name of a dtype in `kernels/types.cuh`.
pub(crate) fn type_name(dtype: DType) -> &'static str {
    dtype.short_name()
}

/// The type in which to move a dtype's elements about, so that those of one width share a kernel.
pub(crate) fn bits_name(dtype: DType) -> &'static str {
    ["u8", "u16", "u32", "u64"][dtype.size().ilog2() as usize]
}

/// `value`, a multiplier and a shift, by the method of Granlund and Montgomery for 63-bit numerators.
/// A multiplier of 0 stands for dividing by 1.
fn divisor(value: usize) -> [u64; 3] {
    if value <= 1 {
        return [value as u64, 0, 0];
    }
    let shift = (value - 1).ilog2();
    [value as u64, ((1u128 << (64 + shift)) / value as u128 + 1) as u64, shift.into()]
}

#[cfg(test)]
mod tests {
    use super::divisor;

    #[test]
    fn a_multiplication_and_a_shift_divide_every_size_exactly() {
        let near = |center: u64| center.saturating_sub(2)..=center + 2;
        let edges = || (1..63).flat_map(|bit| near(1 << bit).chain(near((1 << bit) / 7 * 5)));
        for value in edges().filter(|&value| value > 1) {
            let [_, multiplier, shift] = divisor(value as usize);
            let last_multiple = i64::MAX as u64 / value * value;
            for n in edges().chain([i64::MAX as u64, last_multiple, last_multiple - 1]) {
                let quotient = (u128::from(n) * u128::from(multiplier)) >> (64 + shift);
                assert_eq!(quotient as u64, n / value, "{n} / {value}");
            }
        }
    }
}
