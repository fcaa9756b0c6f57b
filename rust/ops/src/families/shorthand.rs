//! The commonest operations as methods of a context, so that a composite one reads as its formula.

use tenure_ir::{DType, Number, Result};
use tenure_memory::Array;

use super::views::resized;
use super::{arithmetic, logic, manipulation, reduction};
use crate::{Axes, Context, Operand};

macro_rules! binary {
    ($($name:ident: $operation:path),+) => {$(
        #[doc = concat!("The operation `", stringify!($name), "`.")]
        pub fn $name<'a>(
            self,
            a: impl Into<Operand<'a>>,
            b: impl Into<Operand<'a>>,
        ) -> Result<Array> {
            $operation(self, a.into(), b.into())
        }
    )+};
}

impl Context<'_> {
    binary!(
        add: arithmetic::add, sub: arithmetic::sub, mul: arithmetic::mul, div: arithmetic::div,
        maximum: arithmetic::maximum, minimum: arithmetic::minimum, equal: logic::equal,
        not_equal: logic::not_equal, less: logic::less, less_equal: logic::less_equal,
        and: logic::logical_and, or: logic::logical_or
    );

    /// `a` where `condition` holds, and `b` elsewhere.
    pub fn pick<'a>(
        self,
        condition: &Array,
        a: impl Into<Operand<'a>>,
        b: impl Into<Operand<'a>>,
    ) -> Result<Array> {
        logic::r#where(self, condition, a.into(), b.into())
    }

    /// The sum along one axis, which is dropped.
    pub fn sum_along(self, x: &Array, axis: i64) -> Result<Array> {
        reduction::sum(self, x, Some(Axes(&[axis])), false, None)
    }

    /// Joins `parts` along one axis.
    pub fn join(self, parts: &[Array], axis: usize) -> Result<Array> {
        manipulation::concat(self, parts, axis as i32)
    }

    /// The `int64` numbers from 0 up to `len`.
    pub fn count_to(self, len: usize) -> Result<Array> {
        self.ramp(DType::Int64, len, Number::Int(0), Number::Int(1))
    }

    /// `x` with so many zeros before and after it along one axis.
    pub(crate) fn zero_padded(self, x: &Array, axis: usize, widths: [usize; 2]) -> Result<Array> {
        if widths == [0, 0] {
            return Ok(x.clone());
        }
        let zero = self.fill(x.dtype(), &[], 0.into())?;
        let [before, after] =
            widths.map(|width| zero.layout().broadcast_to(&resized(x, axis, width)));
        self.join(&[zero.view(before?), x.clone(), zero.view(after?)], axis)
    }
}
