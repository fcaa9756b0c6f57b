//! Translating a program to kernel calls, and sharing out the registers.

use std::mem;

use smallvec::{SmallVec, smallvec};
use tenure_ir::{Access, Argument, DType, MapOp, Program, Step};

use super::link::{LONGEST_SERIES, Link};
use super::pipeline::{Action, Constant, Instruction, Location, Pipeline, Place};
use super::series::Series;
use crate::access::cast;
use crate::elementwise::functions;
use crate::runtime::tasks::Cost;

/// The time in picoseconds for one element to pass through a register.
const PASS: usize = 40;

/// Elements of a known dtype. Until [`Translator::finish`], each register is the result of the
/// instruction with its number.
#[derive(Clone, Copy)]
struct Value {
    place: Place,
    dtype: DType,
}

impl Value {
    fn location(self) -> Location {
        Location { place: self.place, width: self.dtype.size() }
    }
}

/// A series that has not been emitted, since its one reader may continue it.
#[derive(Default)]
struct Open {
    links: SmallVec<[Link; LONGEST_SERIES]>,
    arguments: Vec<Value>,
}

enum Outcome {
    Emitted(Value),
    Open(Open),
}

struct Translator<'a> {
    program: &'a Program,
    pipeline: Pipeline,
    /// The strided inputs that have been loaded.
    loaded: Vec<Option<Value>>,
    previous: SmallVec<[Option<Value>; 4]>,
    steps: Vec<Outcome>,
}

impl Pipeline {
    /// Translates `program`, which has an output.
    pub fn new(program: &Program) -> Self {
        let outputs: SmallVec<[DType; 4]> =
            (0..program.outputs.len()).map(|n| program.output_dtype(n)).collect();
        let moved = program.inputs.iter().map(|&(dtype, access)| match access {
            Access::Uniform => 0,
            Access::Flat | Access::Strided => dtype.size(),
        });
        let cost =
            Cost::BYTE * moved.chain(outputs.iter().map(|dtype| dtype.size())).sum::<usize>();
        let mut translator = Translator {
            program,
            loaded: vec![None; program.inputs.len()],
            previous: smallvec![None; outputs.len()],
            steps: Vec::with_capacity(program.steps.len()),
            pipeline: Self {
                instructions: Vec::with_capacity(program.steps.len()),
                strided: Vec::new(),
                constants: Vec::new(),
                outputs,
                registers: 0,
                register_width: 1,
                cost,
                #[cfg(target_arch = "x86_64")]
                whole: None,
            },
        };
        translator.save_previous();
        let mut reads = vec![0; program.steps.len()];
        for argument in program.steps.iter().flat_map(|step| &step.arguments) {
            if let Argument::Step(n) = *argument {
                reads[n] += 1;
            }
        }
        for (n, step) in program.steps.iter().enumerate() {
            let outcome =
                translator.link(step).unwrap_or_else(|| Outcome::Emitted(translator.step(step)));
            translator.steps.push(outcome);
            if reads[n] != 1 || program.outputs.contains(&n) || step.dtype != step.dtype.widened() {
                translator.value(n);
            }
        }
        translator.finish().joined(program)
    }

    /// It with the formulas of one loop, if it is several series and copies, all of one dtype.
    #[cfg(target_arch = "x86_64")]
    fn joined(self, program: &Program) -> Self {
        use super::native::{Formula, Operand};

        let dtype = self.outputs[0];
        let is_flat = |&n: &usize| program.inputs[n].1 == Access::Flat;
        let is_alike = |&(own, access): &(DType, Access)| own == dtype || access == Access::Uniform;
        let is_series = |of: &Instruction| matches!(of.action, Action::Series(_));
        let fits = self.instructions.iter().filter(|of| is_series(of)).count() > 1
            && self.instructions.iter().all(|of| {
                is_series(of) || matches!(of.action, Action::Convert(_) | Action::Fill(_))
            })
            && program.inputs.iter().all(is_alike)
            && program.steps.iter().all(|step| step.dtype == dtype)
            && dtype == dtype.widened();
        if !fits {
            return self;
        }
        let inputs = Vec::from_iter((0..program.inputs.len()).filter(is_flat));
        let outputs = self.outputs.len();
        let operand = |place: Place| match place {
            Place::Output(n) => Operand::Array(n),
            Place::Input(n) => Operand::Array(outputs + inputs.partition_point(|&other| other < n)),
            Place::Constant(n) => Operand::Repeated(outputs + inputs.len() + n),
            Place::Register(n) => Operand::Local(n),
        };
        let formula = |of: &Instruction| {
            let mut operands = of.arguments.iter().map(|argument| operand(argument.place));
            let (first, links) = match &of.action {
                &Action::Fill(n) => (Some(operand(Place::Constant(n))), &[][..]),
                Action::Series(series) => (operands.next(), &series.links[..]),
                _ => (operands.next(), &[][..]),
            };
            let links = links.iter().map(|&(link, _)| link).zip(operands).collect();
            Formula {
                first: first.expect("it reads something"),
                links,
                result: operand(of.result.place),
            }
        };
        let formulas = self.instructions.iter().map(formula).collect();
        let (width, constants, locals) = (dtype.size(), self.constants.len(), self.registers);
        let whole = super::whole::Whole {
            width,
            formulas,
            outputs,
            inputs,
            constants,
            locals,
            native: Default::default(),
        };
        Self { whole: Some(whole.into()), ..self }
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn joined(self, _: &Program) -> Self {
        self
    }
}

impl Translator<'_> {
    /// Copies what the outputs hold to registers, before anything can overwrite it.
    fn save_previous(&mut self) {
        for argument in self.program.steps.iter().flat_map(|step| &step.arguments) {
            if let Argument::Previous(n) = *argument
                && self.previous[n].is_none()
            {
                let old = Value { place: Place::Output(n), dtype: self.pipeline.outputs[n] };
                self.previous[n] = Some(self.copy(old));
            }
        }
    }

    /// Makes `step` the last link of a series, if it can be one.
    fn link(&mut self, &Step { op, dtype, ref arguments }: &Step) -> Option<Outcome> {
        Link::new(op, dtype, 0)?;
        let continued = arguments.iter().enumerate().find_map(|(position, argument)| {
            let Argument::Step(n) = *argument else { return None };
            let Outcome::Open(open) = &mut self.steps[n] else { return None };
            let fits = self.program.steps[n].dtype == dtype && open.links.len() < LONGEST_SERIES;
            fits.then(|| (position, mem::take(open)))
        });
        let (position, mut open) = continued.unwrap_or_else(|| {
            let position = usize::from(arguments.len() == 2 && self.is_constant(arguments[0]));
            let first = self.argument(arguments[position], op.reads(position, dtype));
            (position, Open { links: SmallVec::new(), arguments: vec![self.spread(first)] })
        });
        let (other, cost) = match op {
            MapOp::Unary(op) => (open.arguments[0], functions::unary_kernel(op, dtype).cost),
            MapOp::Binary(binary) => (
                self.argument(arguments[1 - position], op.reads(1 - position, dtype)),
                functions::binary_kernel(binary, dtype).cost,
            ),
            _ => unreachable!("no other step has a link"),
        };
        open.links.extend(Link::new(op, dtype, position));
        open.arguments.push(other);
        self.pipeline.cost += cost + PASS / 2;
        Some(Outcome::Open(open))
    }

    fn is_constant(&self, argument: Argument) -> bool {
        match argument {
            Argument::Input(n) => self.program.inputs[n].1 == Access::Uniform,
            _ => matches!(argument, Argument::Number(_)),
        }
    }

    /// The result of a step, which ends its series if that is open.
    fn value(&mut self, step: usize) -> Value {
        let Open { links, arguments } = match &mut self.steps[step] {
            Outcome::Emitted(value) => return *value,
            Outcome::Open(open) => mem::take(open),
        };
        let dtype = self.program.steps[step].dtype;
        let repeated = arguments[1..].iter().map(|value| matches!(value.place, Place::Constant(_)));
        let series = Series::new(dtype.widened().size(), links.into_iter().zip(repeated).collect());
        let action = Action::Series(series.into());
        let wide = self.emit(action, &arguments, dtype.widened());
        let value = self.convert(wide, dtype);
        self.steps[step] = Outcome::Emitted(value);
        value
    }

    fn step(&mut self, Step { op, dtype, arguments }: &Step) -> Value {
        let (op, dtype, wide) = (*op, *dtype, dtype.widened());
        let read = |(n, &argument)| self.argument(argument, op.reads(n, dtype));
        let mut values: SmallVec<[Value; 3]> = arguments.iter().enumerate().map(read).collect();
        if op != MapOp::Copy {
            values.iter_mut().for_each(|value| *value = self.spread(*value));
        }
        let (action, cost) = match op {
            MapOp::Copy => return values[0],
            MapOp::Unary(op) => functions::unary_kernel(op, dtype).into_action(Action::One),
            MapOp::Binary(op) => functions::binary_kernel(op, dtype).into_action(Action::Two),
            MapOp::Compare(op) => functions::compare_kernel(op, dtype).into_action(Action::Two),
            MapOp::Select => functions::select_kernel(dtype).into_action(Action::Three),
        };
        self.pipeline.cost += cost;
        let result = self.emit(action, &values, op.result(wide));
        self.convert(result, op.result(dtype))
    }

    fn argument(&mut self, argument: Argument, (rounded, read_as): (DType, DType)) -> Value {
        let value = match argument {
            Argument::Number(number) => {
                return self
                    .constant(Constant::Bits(cast::number(number, rounded, read_as)), read_as);
            }
            Argument::Step(n) => self.value(n),
            Argument::Previous(n) => self.previous[n].expect("it was saved"),
            Argument::Input(n) => match self.program.inputs[n] {
                (_, Access::Uniform) => return self.constant(Constant::Input(n, read_as), read_as),
                (dtype, Access::Flat) => Value { place: Place::Input(n), dtype },
                (dtype, Access::Strided) => self.loaded[n].unwrap_or_else(|| {
                    let value = self.emit(Action::Load(self.pipeline.strided.len()), &[], dtype);
                    self.pipeline.strided.push((n, dtype));
                    *self.loaded[n].insert(value)
                }),
            },
        };
        self.convert(value, read_as)
    }

    fn constant(&mut self, constant: Constant, dtype: DType) -> Value {
        self.pipeline.constants.push(constant);
        Value { place: Place::Constant(self.pipeline.constants.len() - 1), dtype }
    }

    /// `value` as a whole tile.
    fn spread(&mut self, value: Value) -> Value {
        match value.place {
            Place::Constant(n) => self.emit(Action::Fill(n), &[], value.dtype),
            _ => value,
        }
    }

    fn convert(&mut self, value: Value, dtype: DType) -> Value {
        let Some(cast) = cast::between(value.dtype, dtype) else { return Value { dtype, ..value } };
        let value = self.spread(value);
        self.emit(Action::Convert(cast), &[value], dtype)
    }

    fn copy(&mut self, value: Value) -> Value {
        match value.place {
            Place::Constant(_) => self.spread(value),
            _ => self.emit(
                Action::Convert(cast::or_copy(value.dtype, value.dtype)),
                &[value],
                value.dtype,
            ),
        }
    }

    fn emit(&mut self, action: Action, arguments: &[Value], dtype: DType) -> Value {
        let result = Value { place: Place::Register(self.pipeline.instructions.len()), dtype };
        let arguments = arguments.iter().map(|value| value.location()).collect();
        self.pipeline.instructions.push(Instruction {
            action,
            arguments,
            result: result.location(),
        });
        self.pipeline.cost += PASS;
        result
    }

    /// Sends the results that are stored straight to their outputs, and the rest to registers that
    /// are free again after their last reader.
    fn finish(mut self) -> Pipeline {
        let mut writers: SmallVec<[usize; 4]> = SmallVec::new();
        for &step in &self.program.outputs {
            let value = self.value(step);
            let writer = match value.place {
                Place::Register(n) if !writers.contains(&n) && !self.saves_previous(n) => n,
                _ => {
                    self.copy(value);
                    self.pipeline.instructions.len() - 1
                }
            };
            writers.push(writer);
        }
        let count = self.pipeline.instructions.len();
        let (mut last_reader, mut places) = (vec![0; count], vec![None; count]);
        for (n, instruction) in self.pipeline.instructions.iter().enumerate() {
            for argument in &instruction.arguments {
                if let Place::Register(value) = argument.place {
                    last_reader[value] = n;
                }
            }
        }
        // What an output held needs no copy if it has been read for good before it is overwritten,
        // or by a series, which reads each element first.
        for (output, &writer) in writers.iter().enumerate() {
            places[writer] = Some(Place::Output(output));
            let in_place = matches!(self.pipeline.instructions[writer].action, Action::Series(..));
            if let Some(Value { place: Place::Register(saved), .. }) = self.previous[output]
                && last_reader[saved] < writer + usize::from(in_place)
            {
                places[saved] = Some(Place::Output(output));
            }
        }

        let (mut pipeline, mut free, mut n) = (self.pipeline, Vec::new(), 0);
        pipeline.instructions.retain_mut(|Instruction { action, arguments, result }| {
            result.place = *places[n].get_or_insert_with(|| {
                pipeline.register_width = pipeline.register_width.max(result.width);
                Place::Register(free.pop().unwrap_or_else(|| {
                    pipeline.registers += 1;
                    pipeline.registers - 1
                }))
            });
            for argument in arguments.iter_mut() {
                let Place::Register(value) = argument.place else { continue };
                argument.place = places[value].expect("it was computed earlier");
                if let Place::Register(register) = argument.place
                    && last_reader[value] == n
                    && !free.contains(&register)
                {
                    free.push(register);
                }
            }
            n += 1;
            !matches!(action, Action::Convert(_)) || arguments[0].place != result.place
        });
        pipeline
    }

    fn saves_previous(&self, instruction: usize) -> bool {
        self.previous.iter().flatten().any(|saved| saved.place == Place::Register(instruction))
    }
}
