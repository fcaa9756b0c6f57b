//! Some [series](super::series) as one loop of AVX2 machine code, for those that have proved to be worth it.
//!
//! The interpreter takes an indirect jump for each link, and on a core that another thread shares
//! those cost more than the arithmetic. The code does the same operations in the same order. It
//! needs so few forms of instruction that they are encoded here. `docs/performance.md` compares that
//! with the crates that could do it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::{Mmap, MmapMut};
use tenure_memory::MapPermit;

use super::link::Link;

/// The vectors in a block, which take the first registers.
const VECTORS: u8 = 4;
pub(super) const BLOCK: usize = 32 * VECTORS as usize;

/// The other registers.
const OPERAND: u8 = 4;
const MASK: u8 = 5;
const SPARE: u8 = 6;
const ZERO: u8 = 7;

/// Opcodes, each for floats of either width.
const LOAD: u8 = 0x10;
const STORE: u8 = 0x11;
const SQRT: u8 = 0x51;
const AND_NOT: u8 = 0x55;
const OR: u8 = 0x56;
const XOR: u8 = 0x57;
const ADD: u8 = 0x58;
const MULTIPLY: u8 = 0x59;
const SUBTRACT: u8 = 0x5c;
const MINIMUM: u8 = 0x5d;
const DIVIDE: u8 = 0x5e;
const MAXIMUM: u8 = 0x5f;
const COMPARE: u8 = 0xc2;

/// What [`COMPARE`] can ask.
const EQUAL: u8 = 0;
const UNORDERED: u8 = 3;

/// Takes a table of addresses, how many bytes to compute, the address of the locals, and that of a sign bit.
type Entry = unsafe extern "sysv64" fn(*const *const u8, usize, *mut u8, *const u64);

/// Where the elements of a block lie.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    /// In the array whose address has this place in the table.
    Array(usize),
    /// Likewise, but one element serves for all.
    Repeated(usize),
    /// In this one of the blocks that pass from one formula to the next.
    Local(usize),
}

/// A series with its operands. It does not write to one that is repeated.
pub(super) struct Formula {
    pub(super) first: Operand,
    pub(super) links: Vec<(Link, Operand)>,
    pub(super) result: Operand,
}

/// Code that is made once interpreting has taken about as long as mapping a page for it does.
#[derive(Default)]
pub(super) struct Lazy {
    interpreted: AtomicUsize,
    native: OnceLock<Option<Native>>,
}

impl Lazy {
    /// The code, if it is there or so many more `bytes` make it worth having.
    pub(super) fn get(
        &self,
        bytes: usize,
        make: impl FnOnce() -> Option<Native>,
    ) -> Option<&Native> {
        if self.native.get().is_none()
            && self.interpreted.fetch_add(bytes, Relaxed) + bytes < 2 << 20
        {
            return None;
        }
        self.native.get_or_init(make).as_ref()
    }
}

/// The code for some formulas. Its memory is never writable and executable at once.
pub(super) struct Native {
    code: Mmap,
    width: usize,
    _permit: MapPermit,
}

impl Native {
    /// Code for floats of `width` bytes, unless the processor or the system will not run it.
    pub(super) fn new(width: usize, formulas: &[Formula]) -> Option<Self> {
        if !crate::runtime::simd::has_avx2() {
            return None;
        }
        let mut assembler = Assembler { bytes: Vec::new(), width };
        assembler.function(formulas);
        let permit = MapPermit::take().ok()?;
        let mut memory = MmapMut::map_anon(assembler.bytes.len()).ok()?;
        memory.copy_from_slice(&assembler.bytes);
        Some(Self { code: memory.make_exec().ok()?, width, _permit: permit })
    }

    /// Runs all the formulas on one block after another.
    ///
    /// # Safety
    ///
    /// `len` must be a positive multiple of [`BLOCK`]. Each array in `table` must have so many bytes, and
    /// be writable if it is a result. Each repeated operand must have one element, and each local a block.
    pub(super) unsafe fn run(&self, table: &[*const u8], len: usize, locals: &mut [u8]) {
        let sign = 1u64 << (8 * self.width - 1);
        // SAFETY: the code is a function of this type, for instructions that the processor has.
        unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(self.code.as_ptr());
            entry(table.as_ptr(), len, locals.as_mut_ptr(), &sign);
        }
    }
}

/// The one instruction for a link, if it can take its operand straight from memory.
fn arithmetic(link: Link) -> Option<u8> {
    match link {
        Link::Add => Some(ADD),
        Link::Subtract => Some(SUBTRACT),
        Link::Multiply => Some(MULTIPLY),
        Link::Divide => Some(DIVIDE),
        _ => None,
    }
}

/// In the code, `rdi` is the table, `rsi` the length, `rdx` the locals, `r8` the sign's address, `rax` the
/// block's offset and `rcx` an address.
struct Assembler {
    bytes: Vec<u8>,
    width: usize,
}

impl Assembler {
    fn function(&mut self, formulas: &[Formula]) {
        self.bytes.extend([0xf3, 0x0f, 0x1e, 0xfa]); // endbr64
        self.bytes.extend([0x49, 0x89, 0xc8, 0x31, 0xc0]); // mov r8, rcx; xor eax, eax
        self.compute(XOR, ZERO, ZERO, ZERO);
        let top = self.bytes.len();
        formulas.iter().for_each(|formula| self.formula(formula));
        self.bytes.extend([0x48, 0x05].into_iter().chain((BLOCK as u32).to_le_bytes())); // add rax, BLOCK
        self.bytes.extend([0x48, 0x39, 0xf0, 0x0f, 0x82]); // cmp rax, rsi; jb top
        self.bytes.extend((top as i32 - self.bytes.len() as i32 - 4).to_le_bytes());
        self.bytes.extend([0xc5, 0xf8, 0x77, 0xc3]); // vzeroupper; ret
    }

    fn formula(&mut self, formula: &Formula) {
        self.reach(formula.first);
        (0..VECTORS).for_each(|x| self.with_memory(LOAD, [x, 0], formula.first, x));
        for &(link, operand) in &formula.links {
            let is_in_memory = match link {
                Link::Relu | Link::Sqrt => false,
                Link::Negate | Link::Abs => {
                    self.bytes.extend([0x4c, 0x89, 0xc1]); // mov rcx, r8
                    self.broadcast();
                    false
                }
                _ => {
                    self.reach(operand);
                    !matches!(operand, Operand::Repeated(_))
                }
            };
            for x in 0..VECTORS {
                match (is_in_memory, arithmetic(link)) {
                    (false, _) => self.link(link, x),
                    (true, Some(opcode)) => self.with_memory(opcode, [x, x], operand, x),
                    (true, None) => {
                        self.with_memory(LOAD, [OPERAND, 0], operand, x);
                        self.link(link, x);
                    }
                }
            }
        }
        self.reach(formula.result);
        (0..VECTORS).for_each(|x| self.with_memory(STORE, [x, 0], formula.result, x));
    }

    /// Applies `link` to the register `x`.
    fn link(&mut self, link: Link, x: u8) {
        match link {
            Link::Negate => self.compute(XOR, x, x, OPERAND),
            Link::Abs => self.compute(AND_NOT, x, OPERAND, x),
            Link::Relu => self.compute(MAXIMUM, x, ZERO, x),
            Link::Sqrt => self.compute(SQRT, x, 0, x),
            Link::SubtractFrom => self.compute(SUBTRACT, x, OPERAND, x),
            Link::Add | Link::Subtract | Link::Multiply | Link::Divide => {
                self.compute(arithmetic(link).expect("it is one of those"), x, x, OPERAND)
            }
            Link::DivideFrom => self.compute(DIVIDE, x, OPERAND, x),
            Link::Maximum => self.extremum(MAXIMUM, x, [x, OPERAND]),
            Link::MaximumFrom => self.extremum(MAXIMUM, x, [OPERAND, x]),
            Link::Minimum => self.extremum(MINIMUM, x, [x, OPERAND]),
            Link::MinimumFrom => self.extremum(MINIMUM, x, [OPERAND, x]),
            Link::Chain | Link::ChainFrom => {
                self.compare(EQUAL, MASK, x, ZERO);
                self.compare(EQUAL, SPARE, OPERAND, ZERO);
                self.compute(OR, MASK, MASK, SPARE);
                self.compute(MULTIPLY, x, x, OPERAND);
                self.compute(AND_NOT, x, MASK, x);
            }
        }
    }

    /// The instruction gives its second operand if either is NaN, so one in the first is put back.
    fn extremum(&mut self, opcode: u8, to: u8, [a, b]: [u8; 2]) {
        self.compare(UNORDERED, MASK, a, a);
        self.compute(opcode, SPARE, a, b);
        // vblendvps to, SPARE, a, MASK, which does for doubles too
        self.bytes.extend([0xc4, 0xe3, 0x7d ^ SPARE << 3, 0x4a, 0xc0 | to << 3 | a, MASK << 4]);
    }

    fn compare(&mut self, question: u8, to: u8, a: u8, b: u8) {
        self.compute(COMPARE, to, a, b);
        self.bytes.push(question);
    }

    fn compute(&mut self, opcode: u8, to: u8, a: u8, b: u8) {
        self.prefix(a);
        self.bytes.extend([opcode, 0xc0 | to << 3 | b]);
    }

    /// As [`Self::compute`], where the last operand is the `vector`th of a block that has been reached.
    fn with_memory(&mut self, opcode: u8, [register, a]: [u8; 2], operand: Operand, vector: u8) {
        self.prefix(a);
        match operand {
            // [rcx + rax + offset]
            Operand::Array(_) => {
                self.bytes.extend([opcode, 0x44 | register << 3, 0x01, 32 * vector])
            }
            Operand::Repeated(_) => self.bytes.extend([opcode, 0xc0 | register << 3 | OPERAND]),
            // [rdx + offset]
            Operand::Local(n) => {
                let offset = (n * BLOCK) as u32 + 32 * u32::from(vector);
                self.bytes
                    .extend([opcode, 0x82 | register << 3].into_iter().chain(offset.to_le_bytes()));
            }
        }
    }

    /// The two-byte VEX prefix for 256 bits, with the first operand's register, or 0 for none.
    fn prefix(&mut self, a: u8) {
        self.bytes.extend([0xc5, 0xfc ^ a << 3 | u8::from(self.width == 8)]);
    }

    /// Puts the address of an array in `rcx`, or a repeated element all over [`OPERAND`].
    fn reach(&mut self, operand: Operand) {
        if let Operand::Array(place) | Operand::Repeated(place) = operand {
            // mov rcx, [rdi + 8 * place]
            self.bytes
                .extend([0x48, 0x8b, 0x8f].into_iter().chain((8 * place as u32).to_le_bytes()));
        }
        if let Operand::Repeated(_) = operand {
            self.broadcast();
        }
    }

    /// `vbroadcastss OPERAND, [rcx]`, or `vbroadcastsd`
    fn broadcast(&mut self) {
        self.bytes.extend([0xc4, 0xe2, 0x7d, 0x18 + u8::from(self.width == 8), OPERAND << 3 | 1]);
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::{cast_slice, cast_slice_mut};

    use super::super::link::{Link::*, Stage};
    use super::super::series::{Series, interpreter};
    use super::*;
    use crate::access::real::Real;

    const LINKS: [Link; 16] = [
        Negate,
        Abs,
        Relu,
        Sqrt,
        Add,
        Subtract,
        SubtractFrom,
        Multiply,
        Divide,
        DivideFrom,
        Maximum,
        MaximumFrom,
        Minimum,
        MinimumFrom,
        Chain,
        ChainFrom,
    ];
    const VALUES: [f64; 9] =
        [0.0, -0.0, 1.5, -0.3, 7e20, 1e-40, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

    /// Runs a series on every pair of values, where each operand is an array, a number or the output.
    fn agrees_with_the_interpreter<T: Real>(links: &[Link], kind: impl Fn(usize) -> usize) {
        let numbers = VALUES.map(T::of);
        let [first, other, held]: [Vec<T>; 3] =
            [1, 9, 2].map(|run| (0..101).map(|i| numbers[i / run % 9]).collect());
        let operand = |n| match kind(n) {
            9 => cast_slice(&other),
            10 => &[][..],
            number => cast_slice(&numbers[number..=number]),
        };
        let stages: Vec<Stage> =
            links.iter().enumerate().map(|(n, &link)| (link, operand(n))).collect();
        let kinds = stages.iter().map(|&(link, operand)| (link, operand.len() == size_of::<T>()));
        let series = Series::new(size_of::<T>(), kinds.collect());
        let native = series.assemble().expect("this system runs generated code");
        let (mut want, mut got) = (held.clone(), held.clone());
        interpreter(size_of::<T>())(cast_slice_mut(&mut want), cast_slice(&first), &stages, 0);
        let done =
            series.run_blocks(&native, cast_slice_mut(&mut got), cast_slice(&first), &stages)
                / size_of::<T>();
        assert_eq!(done, 96);
        let bits = |x: &T| if x.is_nan() { 0x7ff8 } else { x.to_f64().to_bits() };
        assert!(got.iter().map(bits).eq(want[..done].iter().chain(&held[done..]).map(bits)));
    }

    #[test]
    fn each_link_and_the_longest_series_agree_with_the_interpreter() {
        for kind in (0..11).filter(|_| crate::runtime::simd::has_avx2()) {
            for link in LINKS {
                agrees_with_the_interpreter::<f32>(&[link], |_| kind);
                agrees_with_the_interpreter::<f64>(&[link], |_| kind);
            }
            agrees_with_the_interpreter::<f32>(&LINKS, |n| [2, 9, 3, 10][(n + kind) % 4]);
            agrees_with_the_interpreter::<f64>(&LINKS, |n| [2, 9, 3, 10][(n + kind) % 4]);
        }
    }
}
