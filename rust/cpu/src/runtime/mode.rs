//! Declaring a kernel's scratch and running the kernel, from one function.
//!
//! The function first divides its work, from layouts and dtypes alone. It then hands its [`Mode`]
//! what that division needs and how to run it. So the sizes are written once, and an eager call
//! pays nothing for the declaration.

use tenure_backend::Scratch;
use tenure_ir::{DType, Layout, Result};
use tenure_memory::{Allocator, Array};

use super::tasks::Split;

/// A `T` if the kernel has run, and its [`Scratch`] if it was only declared.
pub(crate) type Outcome<M, T = Array> = Result<<M as Mode>::Value<T>>;

/// An [`Allocator`], which runs a kernel, or a [`Declaration`].
pub(crate) trait Mode: Copy {
    /// What stands for a result of type `T`.
    type Value<T>;

    /// Calls one of the two. Only `run` may read the elements of an operand.
    fn declare_or_run<T>(
        self,
        declare: impl FnOnce() -> Result<Scratch>,
        run: impl FnOnce(Allocator) -> Result<T>,
    ) -> Outcome<Self, T>;

    /// Converts the result, if there is one.
    fn map<T, U>(value: Self::Value<T>, convert: impl FnOnce(T) -> U) -> Self::Value<U>;

    /// For a kernel that takes no scratch.
    #[inline(always)]
    fn run<T>(self, run: impl FnOnce(Allocator) -> Result<T>) -> Outcome<Self, T> {
        self.declare_or_run(|| Ok(Scratch::default()), run)
    }

    /// For a kernel that writes all the bytes of one array, in the row-major `layout`.
    #[inline(always)]
    fn build(
        self,
        dtype: DType,
        layout: Layout,
        declare: impl FnOnce() -> Scratch,
        write: impl FnOnce(Allocator, &mut [u8]) -> Result<()>,
    ) -> Outcome<Self> {
        self.declare_or_run(
            || Ok(declare()),
            |allocator| Array::build(allocator, dtype, layout, |out| write(allocator, out)),
        )
    }

    /// For one that does so in [stretches](super::tasks::Stretches::fill), as most do.
    #[inline(always)]
    fn fill(
        self,
        dtype: DType,
        layout: Layout,
        split: Split,
        fill: impl Fn(usize, &mut [u8], &mut [u8]) + Sync,
    ) -> Outcome<Self> {
        let stretches = split.divide(layout.size());
        let declare = || stretches.division.scratch();
        self.build(dtype, layout, declare, |allocator, out| stretches.fill(allocator, out, fill))
    }
}

impl Mode for Allocator<'_> {
    type Value<T> = T;

    #[inline(always)]
    fn declare_or_run<T>(
        self,
        _: impl FnOnce() -> Result<Scratch>,
        run: impl FnOnce(Allocator) -> Result<T>,
    ) -> Result<T> {
        run(self)
    }

    #[inline(always)]
    fn map<T, U>(value: T, convert: impl FnOnce(T) -> U) -> U {
        convert(value)
    }
}

/// Asks what a kernel would take. Its operands may be placeholders.
#[derive(Clone, Copy)]
pub(crate) struct Declaration;

impl Mode for Declaration {
    type Value<T> = Scratch;

    fn declare_or_run<T>(
        self,
        declare: impl FnOnce() -> Result<Scratch>,
        _: impl FnOnce(Allocator) -> Result<T>,
    ) -> Result<Scratch> {
        declare()
    }

    fn map<T, U>(value: Scratch, _: impl FnOnce(T) -> U) -> Scratch {
        value
    }
}
