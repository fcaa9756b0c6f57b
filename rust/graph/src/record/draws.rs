//! Which stream each recorded draw takes.
//!
//! In a straight line that is known at once. How often a loop or a branch draws is known only when it
//! runs, so the number of draws so far becomes an array, which it carries like any other state.

use std::sync::Arc;

use smallvec::smallvec;
use tenure_ir::{DType, Device, Layout, Number, Result, Stream, locked};
use tenure_memory::{Allocator, Array};
use tenure_ops::{Context, Generator, Value, WeakGenerator, catalogue};
use tenure_plan::Draw;

use super::node::{History, Mode, Tensor};
use super::recording::{Drawn, Recording};
use crate::flat::graph::Call;
use crate::flat::invocation::Invocation;

/// The streams that are set aside for draws whose number is not known. It is odd, so that calls which
/// cannot give back the rest do not come round to the same streams.
pub(crate) const PLENTY: u64 = (1 << 32) + 1;

impl Recording {
    /// The stream that a call would draw from if it ran now, and any count that it needs. A trace
    /// leaves the generator as it is.
    pub(crate) fn draw(&self, generator: &Generator) -> Result<(Draw, Option<Tensor>)> {
        if !self.origin.mode.is_traced() {
            return Ok((
                Draw { stream: generator.reserve(1), source: None, is_counted: false },
                None,
            ));
        }
        let (number, first) = self.outermost().first_stream(generator)?;
        let n = self.drawn(generator)?;
        let drawn = &mut locked(&self.notes).generators[n];
        let (earlier, count) = (drawn.since, drawn.counted.clone());
        drawn.since += 1;
        let source = number.map(|number| (number, earlier));
        Ok((Draw { stream: first.later(earlier), source, is_counted: count.is_some() }, count))
    }

    /// The number that a trace has for `generator`, and the stream from which draws are counted.
    pub(crate) fn first_stream(&self, generator: &Generator) -> Result<(Option<usize>, Stream)> {
        if self.origin.mode != Mode::Trace {
            return Ok((None, Stream { seed: generator.state().0, draw: 0 }));
        }
        let n = self.drawn(generator)?;
        Ok((Some(n), locked(&self.notes).generators[n].first))
    }

    pub(crate) fn position_of(&self, generator: &WeakGenerator) -> Option<usize> {
        locked(&self.notes).generators.iter().position(|drawn| drawn.generator.is(generator))
    }

    /// The position of `generator` in the notes of a trace or a body.
    pub(crate) fn drawn(&self, generator: &Generator) -> Result<usize> {
        let ((seed, draw), generator) = (generator.state(), generator.downgrade());
        if let Some(n) = self.position_of(&generator) {
            return Ok(n);
        }
        let start = self.outer.as_ref().map(|_| self.count_stand_in()).transpose()?;
        let (first, counted) = (Stream { seed, draw }, start.clone());
        let generators = &mut locked(&self.notes).generators;
        generators.push(Drawn { generator, first, start, counted, since: 0 });
        Ok(generators.len() - 1)
    }

    pub(crate) fn count_stand_in(&self) -> Result<Tensor> {
        let like = Array::placeholder(0, DType::Int64, Device::Cpu, Layout::contiguous(&[])?);
        Ok(self.descended_leaf(like, Default::default()))
    }

    /// A count that is known already.
    pub(crate) fn fixed_count(&self, count: u64) -> Result<Tensor> {
        let cx = Context::new(Allocator::Pool(self.origin.pool));
        self.constant(cx.fill(DType::Int64, &[], Number::Int(count.cast_signed()).into())?)
    }

    /// The number of all of a generator's draws so far.
    pub(crate) fn total(&self, drawn: &Drawn) -> Result<Tensor> {
        let Some(counted) = &drawn.counted else { return self.fixed_count(drawn.since) };
        if drawn.since == 0 {
            return Ok(counted.clone());
        }
        let since = Value::Number(Number::Int(drawn.since.cast_signed()));
        let invocation = Invocation {
            operation: catalogue::find("add").expect("it is in the catalogue"),
            arguments: vec![Value::Array(counted.spec().clone()), since],
            scalars: Vec::new(),
            integers: Vec::new(),
            draw: None,
        };
        let inferred = invocation.infer(self.origin.pool, &invocation.arguments)?;
        let (call, operands) = (Arc::new(Call::Operation(invocation)), smallvec![counted.clone()]);
        Ok(Tensor {
            node: self.record(History { call, operands, span: Vec::new() }, inferred)?,
            index: 0,
        })
    }
}

/// Streams that have been set aside. Dropping it gives back all but those that are `used`.
pub(crate) struct Reservation {
    generator: Generator,
    pub(crate) first: Stream,
    reserved: u64,
    pub(crate) used: u64,
}

impl Reservation {
    pub(crate) fn new(generator: Generator, reserved: u64) -> Self {
        Self { first: generator.reserve(reserved), generator, reserved, used: 0 }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.generator.settle(self.first, self.reserved, self.used);
    }
}

/// The number in an array that counts draws.
pub(crate) fn count_in(x: &Array) -> Result<u64> {
    let mut bytes = [0; 8];
    tenure_backend::read(x, DType::Int64, 0, &mut bytes).map(|()| u64::from_ne_bytes(bytes))
}
