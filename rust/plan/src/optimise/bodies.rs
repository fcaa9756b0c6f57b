//! How a plan's outputs reach whoever runs it: a caller, or the loop or the branch around it.

use tenure_ir::{Index, Primitive, Result};
use tenure_memory::{Array, Place};

use super::slots::{Draft, END};
use crate::emit::list::{Body, Buffer, Control, Form, InstructionList, Kind, Role, Source};
use crate::run::plan::{Home, View, Write};

/// What a plan does with its outputs.
pub(super) enum Contract {
    /// It gives them, the first to its caller's workspace.
    Function { returned: usize },
    Body {
        form: Form,
        /// One for each output.
        destinations: Vec<Destination>,
        /// The buffer of each state that is kept before a turn, and that of the stack that keeps it.
        histories: Vec<(usize, usize)>,
        /// The buffers of all that it may overwrite.
        state: Vec<usize>,
        /// For each of the first buffers, how far it moves with each turn.
        advances: Vec<isize>,
    },
}

/// Where one output of a body goes.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    /// Over the state that this buffer stands for.
    State(usize),
    /// To this turn's row of the stack that this buffer stands for.
    Row(usize),
    /// To the branch's new result at this position.
    Fresh(usize),
}

/// How each needed result of a loop or a branch comes about.
pub(super) struct Delivery {
    form: Form,
    /// For each leaf of the bodies, the result that it becomes by being overwritten.
    carried: Vec<Option<usize>>,
    /// The results that are allocated beforehand, and that follow the other leaves.
    filled: Vec<usize>,
    /// The results that a branch allocates itself.
    fresh: Vec<usize>,
    is_steady: Vec<bool>,
    advances: Vec<isize>,
}

impl Delivery {
    pub(super) fn new(
        control: &Control,
        leaves: &[&Array],
        results: &[Buffer],
        is_needed: impl Fn(usize) -> bool,
        is_steady: impl Fn(&Array) -> bool,
    ) -> Self {
        let (mut carried, mut filled, mut fresh) =
            (vec![None; leaves.len()], Vec::new(), Vec::new());
        let mut is_steady: Vec<_> = leaves.iter().map(|x| is_steady(x)).collect();
        let mut advances = Vec::new();
        match control.form {
            Form::Cond | Form::Block => {
                for result in (0..results.len()).filter(|&n| is_needed(n)) {
                    let is_free = |&leaf: &usize| {
                        let is_leaf = |body: &Body| !body.list.buffers[leaf].is_fixed;
                        carried[leaf].is_none()
                            && leaves[leaf].layout().is_contiguous()
                            && leaves[leaf].shape() == results[result].whole.shape()
                            && control.bodies.iter().all(is_leaf)
                    };
                    let mut written = control.bodies.iter().filter_map(|b| written_leaf(b, result));
                    match written.find(|&leaf| leaf < leaves.len() && is_free(&leaf)) {
                        Some(leaf) => carried[leaf] = Some(result),
                        None => fresh.push(result),
                    }
                }
            }
            Form::While { state } | Form::Scan { state, .. } => {
                (0..state).for_each(|n| carried[n] = Some(n));
                filled.extend((state..results.len()).filter(|&n| is_needed(n)));
            }
        }
        if let Form::Scan { state, sequences, .. } = control.form {
            advances.resize(state, 0);
            advances.extend(leaves[state..][..sequences].iter().map(|x| x.layout().strides()[0]));
            is_steady[..state + sequences].fill(false);
        }
        Self { form: control.form, carried, filled, fresh, is_steady, advances }
    }

    pub(super) fn carried_to(&self, leaf: usize) -> Option<usize> {
        self.carried[leaf]
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = usize> {
        self.filled.iter().copied()
    }

    pub(super) fn fresh(&self) -> impl Iterator<Item = usize> {
        self.fresh.iter().copied()
    }

    /// The list of a body with what it may do to each leaf, its needed outputs, and where those go.
    pub(super) fn prepare(
        &self,
        body: &Body,
        results: &[Buffer],
    ) -> (InstructionList, Vec<Array>, Contract) {
        let (mut list, leaves) = (body.list.clone(), self.carried.len());
        for buffer in &mut list.buffers {
            if let Source::Leaf(position, role) = &mut buffer.source {
                match self.carried.get(*position) {
                    Some(Some(_)) => *role = Role::State,
                    Some(None) if self.is_steady[*position] => *role = Role::Steady,
                    Some(None) => (),
                    // Its scalars follow what is filled.
                    None => *position += self.filled.len(),
                }
            }
        }
        let (mut wanted, mut histories, mut state) = (Vec::new(), Vec::new(), Vec::new());
        for (leaf, result) in
            self.carried.iter().enumerate().filter_map(|(n, to)| Some((n, (*to)?)))
        {
            wanted.push((result, Destination::State(leaf)));
            state.push(leaf);
        }
        for (n, &result) in self.filled.iter().enumerate() {
            let source = Source::Leaf(leaves + n, Role::State);
            let stack = list.add_buffer(&results[result].whole, source).buffer();
            state.push(stack);
            match (self.form, result.checked_sub(body.outputs.len())) {
                (Form::Scan { .. }, None) => wanted.push((result, Destination::Row(stack))),
                (Form::Scan { .. }, Some(kept)) => histories.push((kept, stack)),
                // A loop counts its own turns.
                _ => (),
            }
        }
        wanted.extend(self.fresh.iter().enumerate().map(|(n, &of)| (of, Destination::Fresh(n))));
        let (outputs, destinations) =
            wanted.into_iter().map(|(n, to)| (body.outputs[n].clone(), to)).unzip();
        let advances = self.advances.clone();
        (
            list,
            outputs,
            Contract::Body { form: self.form, destinations, histories, state, advances },
        )
    }
}

/// The leaf that some writes or loops turn into an output of a body.
fn written_leaf(body: &Body, output: usize) -> Option<usize> {
    let (mut buffer, mut is_changed) = (body.outputs[output].buffer(), false);
    while let Some(instruction) = body.list.producer(buffer).map(|n| &body.list.instructions[n]) {
        let position = buffer - instruction.results.start;
        let source = match &instruction.kind {
            Kind::Mark(_) => instruction.reads().nth(position),
            Kind::Control(control) => match control.form {
                Form::While { state } | Form::Scan { state, .. } if position < state => {
                    instruction.reads().nth(position)
                }
                Form::Cond | Form::Block => control.bodies.iter().find_map(|inner| {
                    let tests = usize::from(control.form == Form::Cond);
                    instruction.reads().nth(tests + written_leaf(inner, position)?)
                }),
                _ => None,
            },
            _ => instruction.written(),
        };
        is_changed |= !matches!(instruction.kind, Kind::Mark(_));
        buffer = source?.buffer();
    }
    is_changed.then_some(buffer)
}

impl Contract {
    pub(super) fn advances(&self) -> &[isize] {
        if let Self::Body { advances, .. } = self { advances } else { &[] }
    }

    /// For each of so many buffers, the state whose new value it is.
    pub(super) fn wishes(&self, outputs: &[Array], buffers: usize) -> Vec<Option<usize>> {
        let mut wishes = vec![None; buffers];
        if let Self::Body { destinations, .. } = self {
            for (x, destination) in outputs.iter().zip(destinations) {
                if let &Destination::State(state) = destination {
                    wishes[x.buffer()] = Some(state);
                }
            }
        }
        wishes
    }

    pub(super) fn is_loop(&self) -> bool {
        matches!(self, Self::Body { form: Form::While { .. } | Form::Scan { .. }, .. })
    }

    /// Gives the state the first slots, where whoever runs a body finds it.
    pub(super) fn begin(&self, draft: &mut Draft) {
        if let Self::Body { state, .. } = self {
            state.iter().for_each(|&buffer| _ = draft.slot(buffer));
        }
    }

    /// Adds the steps with which each turn begins.
    pub(super) fn begin_turn(&self, draft: &mut Draft) -> Result<()> {
        let Self::Body { histories, .. } = self else { return Ok(()) };
        histories.iter().try_for_each(|&(state, stack)| {
            let value = draft.view(&draft.buffers[state].whole);
            store_row(draft, stack, value)
        })
    }

    /// Adds the steps that come after all others.
    pub(super) fn end(&self, draft: &mut Draft, outputs: &[Array]) -> Result<()> {
        let views: Vec<_> = outputs.iter().map(|x| draft.view(x)).collect();
        match self {
            &Self::Function { returned } => {
                for (n, view) in views.iter().enumerate() {
                    // What is both returned and assigned must outlast the caller's workspace.
                    let place = if n < returned { Place::Caller } else { Place::Pool };
                    draft.slots[view.slot].home = Some(Home::New(place));
                    draft.slots[view.slot].last_use = END;
                }
                (draft.plan.outputs, draft.plan.returned) = (views, returned);
                Ok(())
            }
            Self::Body { destinations, .. } => {
                deliver(draft, views, destinations).map(|()| draft.hoist_views())
            }
        }
    }
}

fn deliver(draft: &mut Draft, views: Vec<View>, destinations: &[Destination]) -> Result<()> {
    // The state changes last, since any output may be a view of it.
    let mut changes = Vec::new();
    for (view, &destination) in views.into_iter().zip(destinations) {
        let slot = &draft.slots[view.slot];
        let is_whole = view.like.layout().covers(slot.bytes / view.like.dtype().size());
        let is_own = is_whole && slot.last_use != END;
        match destination {
            Destination::Row(stack) => store_row(draft, stack, view)?,
            Destination::Fresh(result) => {
                let view = if is_own { view } else { draft.copy(view, "cond")? };
                draft.slots[view.slot].home = Some(Home::Outer(result));
                draft.slots[view.slot].last_use = END;
                draft.plan.outputs.push(view);
            }
            Destination::State(state) if is_whole && draft.slot(state) == view.slot => (),
            Destination::State(state) if draft.role(view.slot) == Role::State => {
                changes.push((state, draft.copy(view, "copy")?));
            }
            Destination::State(state) => changes.push((state, view)),
        }
    }
    for (state, value) in changes {
        let target = draft.view(&draft.buffers[state].whole);
        let primitive = Primitive::Update { part: target.like.layout().clone() };
        draft.write(Write { primitive, advance: 0, saved: None }, &target, vec![value], "copy");
    }
    Ok(())
}

fn store_row(draft: &mut Draft, stack: usize, value: View) -> Result<()> {
    let target = draft.view(&draft.buffers[stack].whole);
    if target.like.size() > 0 {
        let part = target.like.layout().index(&[Index::At(0)])?;
        let (advance, primitive) = (part.size() as isize, Primitive::Update { part });
        draft.write(Write { primitive, advance, saved: None }, &target, vec![value], "copy");
    }
    Ok(())
}
