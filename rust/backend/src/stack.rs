//! Running code that needs more stack than the JVM guarantees to a native method.

use std::cell::Cell;

use tenure_ir::cancel;

thread_local!(static IS_MOVED: Cell<bool> = const { Cell::new(false) });

/// Runs `body` with at least `bytes` of stack, on a new one if the thread has less left.
///
/// It cannot be cancelled there, since asking takes a call into the JVM, which knows no such stack.
pub fn with_stack<T>(bytes: usize, body: impl FnOnce() -> T) -> T {
    if stacker::remaining_stack().is_some_and(|left| left >= bytes) {
        return body();
    }
    let (mut body, mut result) = (Some(body), None);
    on_new_stack(8 * bytes, &mut || result = body.take().map(|body| body()));
    result.expect("it has run")
}

#[cold]
fn on_new_stack(bytes: usize, body: &mut dyn FnMut()) {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IS_MOVED.set(self.0);
        }
    }

    let _restore = Restore(IS_MOVED.replace(true));
    cancel::shielded(|| stacker::grow(bytes, body));
}

/// Whether the thread is on its own stack, and so may call into the JVM.
pub fn is_on_own_stack() -> bool {
    !IS_MOVED.get()
}
