//! Which buffers a derivative passes through.

use std::collections::BTreeSet;

use tenure_ir::{Error, Result, ensure, error};
use tenure_memory::Array;
use tenure_plan::{Builder, Declared, Instruction, Kind, Marker};

/// The floats that depend on some watched arrays.
pub(crate) struct Dependence {
    /// The first instruction that matters.
    pub(crate) start: usize,
    /// The first watched buffer. Lists with an entry for each buffer begin there.
    pub(super) first: usize,
    varies: Vec<bool>,
}

impl Dependence {
    pub(crate) fn on(builder: &Builder, watched: &[Array]) -> Result<Self> {
        let list = builder.list();
        let marker = |x: &Array| match list.producer(x.buffer()) {
            Some(n) if matches!(list.instructions()[n].kind, Kind::Mark(Marker::Watch)) => Ok(n),
            _ => Err(error!(Trace, "an input of a gradient cannot be an input of a symbol too")),
        };
        let markers = watched.iter().map(marker).collect::<Result<Vec<_>>>()?;
        let start = markers.into_iter().min().unwrap_or(list.instructions().len());
        let first = watched.iter().map(Array::buffer).min().unwrap_or(list.buffer_count());
        let mut found = Self { start, first, varies: vec![false; list.buffer_count() - first] };
        watched.iter().for_each(|x| found.varies[x.buffer() - first] = true);
        for instruction in &list.instructions()[start..] {
            let mut inputs = instruction.views().map(|x| found.varies(x.buffer()));
            if matches!(instruction.kind, Kind::Mark(Marker::Stop)) || !inputs.clone().any(|x| x) {
                continue;
            }
            let reached = match &instruction.kind {
                Kind::Control(control) => control.reach(&Vec::from_iter(&mut inputs)),
                _ => Vec::new(),
            };
            // The states that a scan keeps follow the outputs of its body, and vary as the first do.
            let mut reached = reached.iter().cycle();
            for buffer in instruction.results.clone() {
                let is_reached = reached.next().is_none_or(|&is_reached| is_reached);
                found.varies[buffer - first] = is_reached && list.whole(buffer).dtype().is_float();
            }
        }
        Ok(found)
    }

    /// How many buffers it knows of, from the first on.
    pub(super) fn len(&self) -> usize {
        self.varies.len()
    }

    pub(super) fn varies(&self, buffer: usize) -> bool {
        buffer.checked_sub(self.first).and_then(|n| self.varies.get(n)) == Some(&true)
    }

    /// A custom rule speaks for its arguments alone, so nothing else that varies may reach its results.
    pub(super) fn check_closure(
        &self,
        builder: &Builder,
        results: &[Array],
        arguments: &[Array],
    ) -> Result<()> {
        let list = builder.list();
        let oldest = arguments.iter().map(Array::buffer).min().unwrap_or(usize::MAX);
        let mut open: BTreeSet<_> = results.iter().map(Array::buffer).collect();
        while let Some(buffer) = open.pop_last() {
            if !self.varies(buffer) || arguments.iter().any(|x| x.buffer() == buffer) {
                continue;
            }
            ensure!(
                buffer > oldest,
                Trace,
                "the function captures an array that is being differentiated. Pass it as an input."
            );
            let producer = list.producer(buffer).map(|n| &list.instructions()[n]);
            open.extend(producer.into_iter().flat_map(Instruction::views).map(Array::buffer));
        }
        Ok(())
    }
}

/// For a derivative that reaches the user's kernel.
pub(super) fn no_rule(call: &Declared) -> Error {
    error!(
        Trace,
        "'{}' has no gradient rule. Give it one with gradient(...), or call stopGradient() on its inputs.",
        call.operator.name()
    )
}
