//! Running code that needs more stack than the JVM guarantees to a native method.

use tenure_ir::cancel;

/// Runs `body` with at least `bytes` of stack, on a new one if the thread has less left.
///
/// It cannot be cancelled there, since asking takes a call into the JVM, which knows no such stack.
pub fn with_stack<T>(bytes: usize, body: impl FnOnce() -> T) -> T {
    if stacker::remaining_stack().is_some_and(|left| left >= bytes) {
        return body();
    }
    cancel::shielded(|| stacker::grow(8 * bytes, body))
}
