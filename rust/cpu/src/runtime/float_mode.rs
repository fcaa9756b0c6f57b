//! The processor's rounding, and its treatment of subnormal numbers.
//!
//! These are settings of a thread, which a new thread inherits, and which any library that was built
//! with fast maths changes as it loads. Compute threads, and callers while they run tasks or a plan,
//! use the standard ones of IEEE 754, so that it does not matter which of them does what.
//!
//! The smallest calls never share their work, and keep their thread's settings as Java's own
//! arithmetic does. Reading them takes 4 ns on some processors, which such a call would feel.

/// Gives its thread the standard settings, and puts back the old ones when it is dropped.
pub struct StandardFloats(Option<arch::Control>);

impl StandardFloats {
    /// Changes nothing if the settings are standard already, as they nearly always are.
    #[inline(always)]
    pub fn enter() -> Self {
        let found = arch::read();
        if found & arch::SETTINGS == arch::STANDARD {
            return Self(None);
        }
        arch::write(found & !arch::SETTINGS | arch::STANDARD);
        Self(Some(found))
    }
}

/// Does `work` with subnormal operands and results taken for zero.
#[inline(always)]
pub(crate) fn flushing<T>(work: impl FnOnce() -> T) -> T {
    let found = arch::read();
    let _restorer = StandardFloats(Some(found));
    arch::write(found | arch::FLUSHING);
    work()
}

impl Drop for StandardFloats {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(found) = self.0 {
            arch::write(found);
        }
    }
}

/// The register MXCSR.
#[cfg(target_arch = "x86_64")]
mod arch {
    use std::arch::asm;
    use std::mem::MaybeUninit;

    pub(super) type Control = u32;

    /// All but the six flags that record exceptions.
    pub(super) const SETTINGS: Control = 0xffc0;

    /// Rounding to nearest, with subnormals kept and every exception masked.
    pub(super) const STANDARD: Control = 0x1f80;

    pub(super) const FLUSHING: Control = 0x8040;

    /// Flushing results and operands to zero, and rounding towards it.
    #[cfg(test)]
    pub(super) const HASTY: Control = STANDARD | 0xe040;

    #[inline(always)]
    pub(super) fn read() -> Control {
        let mut control = MaybeUninit::uninit();
        // SAFETY: it writes the four bytes, and nothing else.
        unsafe {
            asm!("stmxcsr [{}]", in(reg) control.as_mut_ptr(), options(nostack, preserves_flags));
            control.assume_init()
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn write(control: Control) {
        // SAFETY: no reserved bit is set. Only the rounding and the treatment of subnormals change.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &control, options(nostack)) };
    }
}

/// The register FPCR.
#[cfg(target_arch = "aarch64")]
mod arch {
    use std::arch::asm;

    pub(super) type Control = u64;

    /// All of it: the flags that record exceptions lie in another register.
    pub(super) const SETTINGS: Control = !0;
    pub(super) const STANDARD: Control = 0;
    pub(super) const FLUSHING: Control = 1 << 24;

    /// Flushing to zero, and rounding towards it.
    #[cfg(test)]
    pub(super) const HASTY: Control = 0b111 << 22;

    #[inline(always)]
    pub(super) fn read() -> Control {
        let control;
        // SAFETY: it only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) control, options(nomem, nostack, preserves_flags)) };
        control
    }

    #[cold]
    #[inline(never)]
    pub(super) fn write(control: Control) {
        // SAFETY: no reserved bit is set. Only the rounding and the treatment of subnormals change.
        unsafe { asm!("msr fpcr, {}", in(reg) control, options(nostack)) };
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;
    use std::sync::Mutex;
    use std::thread;

    use tenure_memory::{Allocator, Pool};

    use super::*;
    use crate::runtime::tasks::Division;
    use crate::runtime::threads;

    /// A subnormal result, a subnormal operand, and a quotient that rounds up.
    #[inline(never)]
    fn telltales() -> [u32; 3] {
        let [least, tiny, one] = black_box([f32::MIN_POSITIVE, f32::from_bits(1), 1.0]);
        black_box([least / 2.0, tiny * 16_777_216.0, one / 3.0].map(f32::to_bits))
    }

    const RIGHT: [u32; 3] = [0x0040_0000, 0x0100_0000, 0x3eaa_aaab];

    /// Runs `body` on a thread whose settings a library has changed.
    fn on_hasty_thread(body: impl FnOnce() + Send) {
        thread::scope(|scope| {
            scope.spawn(|| {
                arch::write(arch::HASTY);
                assert_eq!(telltales(), [0, 0, 0x3eaa_aaaa]);
                body();
            });
        });
    }

    #[test]
    fn a_caller_has_the_standard_settings_for_its_tasks_and_its_own_afterwards() {
        on_hasty_thread(|| {
            let task = |_, _: &mut [u8]| assert_eq!(telltales(), RIGHT);
            Division::new(1, 1, 0).run(Allocator::Pool(Pool::host()), 0..1, task).unwrap();
            assert_eq!(arch::read() & arch::SETTINGS, arch::HASTY);
        });
    }

    #[test]
    #[serial_test::serial]
    fn workers_do_not_inherit_the_settings_of_the_thread_that_starts_them() {
        threads::set_count(2);
        threads::stop();
        on_hasty_thread(|| {
            let (caller, answer) = (thread::current().id(), Mutex::new(None));
            while tenure_ir::locked(&answer).is_none() {
                threads::share(2, &|| match thread::current().id() == caller {
                    true => thread::sleep(std::time::Duration::from_millis(1)),
                    false => *tenure_ir::locked(&answer) = Some(telltales()),
                });
            }
            assert_eq!(*tenure_ir::locked(&answer), Some(RIGHT));
        });
    }
}
