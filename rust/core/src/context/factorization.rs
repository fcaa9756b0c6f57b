//! The primitive behind every factorization.

use tenure_cpu::{self as cpu, Question};
use tenure_ir::Result;
use tenure_memory::Array;

use super::Context;

impl Context<'_> {
    /// See [`cpu::factorize`].
    pub(crate) fn factorize(
        self,
        question: Question,
        a: &Array,
        b: Option<&Array>,
    ) -> Result<Vec<Array>> {
        cpu::factorize(self.allocator, question, a, b)
    }
}
