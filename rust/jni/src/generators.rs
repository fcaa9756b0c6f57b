//! Random generators, and the one that the process shares.

use std::hash::{BuildHasher, RandomState};

use lazy_static::lazy_static;
use tenure_core::Generator;

use crate::boundary::natives;
use crate::resources::{self, Resource, publish, wrong_kind};

/// The handle of [`struct@DEFAULT`]. Its generation is 0, so the table never issues it.
pub(crate) const DEFAULT_GENERATOR: i64 = 1;

lazy_static! {
    // The standard hasher's keys come from the operating system's randomness.
    pub(crate) static ref DEFAULT: Generator = Generator::new(RandomState::new().hash_one(0));
}

natives!(
    fn newGenerator<'l>(_: &mut Jvm, seed: i64) -> Result<i64> {
        publish(Resource::Generator(Generator::new(seed as u64)))
    }

    fn reseed<'l>(_: &mut Jvm, handle: i64, seed: i64) -> Result<()> {
        resources::with(handle, |resource| {
            let Resource::Generator(generator) = resource else { return Err(wrong_kind()) };
            generator.reseed(seed as u64);
            Ok(())
        })
    }
);
