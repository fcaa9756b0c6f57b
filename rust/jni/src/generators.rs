//! Making random generators, and saving and restoring their state.

use jni::objects::JLongArray;
use tenure_ir::Result;
use tenure_ops::Generator;

use crate::boundary::natives;
use crate::resources::{self, Resource, publish, wrong_kind};

natives!(
    fn newGenerator<'l>(_: &mut Jvm, seed: i64) -> Result<i64> {
        publish(Resource::Generator(Generator::new(seed as u64)))
    }

    fn setGeneratorState<'l>(_: &mut Jvm, handle: i64, seed: i64, draws: i64) -> Result<()> {
        generator(handle).map(|generator| generator.restore(seed as u64, draws as u64))
    }

    fn generatorState<'l>(jvm: &mut Jvm, handle: i64) -> Result<JLongArray<'l>> {
        let (seed, draws) = generator(handle)?.state();
        jvm.new_longs(&[seed as i64, draws as i64])
    }
);

fn generator(handle: i64) -> Result<Generator> {
    resources::with(handle, |resource| match resource {
        Resource::Generator(generator) => Ok(generator.clone()),
        _ => Err(wrong_kind()),
    })
}
