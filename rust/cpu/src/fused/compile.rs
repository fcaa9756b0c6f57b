//! Translating a program to kernel calls, and sharing out the registers.

use smallvec::{SmallVec, smallvec};
use tenure_ir::{Access, Argument, DType, MapOp, Program, Step};

use super::{Action, Constant, Instruction, Location, Pipeline, Place};
use crate::source::TILE;
use crate::tasks::Cost;
use crate::{cast, elementwise};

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

struct Translator<'a> {
    program: &'a Program,
    pipeline: Pipeline,
    /// The strided inputs that have been loaded.
    loaded: Vec<Option<Value>>,
    previous: SmallVec<[Option<Value>; 4]>,
    steps: Vec<Value>,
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
                inputs: program.inputs.clone(),
                constants: Vec::new(),
                outputs,
                registers: 0,
                register_bytes: TILE,
                cost,
            },
        };
        translator.save_previous();
        for step in &program.steps {
            let value = translator.step(step);
            translator.steps.push(value);
        }
        translator.finish()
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

    fn step(&mut self, Step { op, dtype, arguments }: &Step) -> Value {
        let (op, dtype, wide) = (*op, *dtype, dtype.widened());
        let read = |(n, &argument)| self.argument(argument, op.reads(n, dtype));
        let mut values: SmallVec<[Value; 3]> = arguments.iter().enumerate().map(read).collect();
        let is_constant = |n: usize| matches!(values[n].place, Place::Constant(_));
        let with_scalar = match op {
            MapOp::Binary(op) if is_constant(0) != is_constant(1) => {
                elementwise::binary_with_scalar(op, dtype, is_constant(0))
            }
            _ => None,
        };
        if with_scalar.is_none() && op != MapOp::Copy {
            values.iter_mut().for_each(|value| *value = self.spread(*value));
        }
        let (action, cost) = match op {
            MapOp::Copy => return values[0],
            MapOp::Unary(op) => elementwise::unary_kernel(op, dtype).into_action(Action::One),
            MapOp::Binary(op) => with_scalar
                .unwrap_or_else(|| elementwise::binary_kernel(op, dtype))
                .into_action(Action::Two),
            MapOp::Compare(op) => elementwise::compare_kernel(op, dtype).into_action(Action::Two),
            MapOp::Select => elementwise::select_kernel(dtype).into_action(Action::Three),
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
            Argument::Step(n) => self.steps[n],
            Argument::Previous(n) => self.previous[n].expect("it was saved"),
            Argument::Input(n) => match self.program.inputs[n] {
                (_, Access::Uniform) => return self.constant(Constant::Input(n, read_as), read_as),
                (dtype, Access::Flat) => Value { place: Place::Input(n), dtype },
                (dtype, Access::Strided) => self.loaded[n].unwrap_or_else(|| {
                    let value = self.emit(Action::Load(n), &[], dtype);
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
            let writer = match self.steps[step].place {
                Place::Register(n) if !writers.contains(&n) && !self.saves_previous(n) => n,
                _ => {
                    self.copy(self.steps[step]);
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
        // What an output held needs no copy if it has been read for good before it is overwritten.
        for (output, &writer) in writers.iter().enumerate() {
            places[writer] = Some(Place::Output(output));
            if let Some(Value { place: Place::Register(saved), .. }) = self.previous[output]
                && last_reader[saved] < writer
            {
                places[saved] = Some(Place::Output(output));
            }
        }

        let (mut pipeline, mut free, mut n) = (self.pipeline, Vec::new(), 0);
        pipeline.instructions.retain_mut(|Instruction { arguments, result, .. }| {
            result.place = *places[n].get_or_insert_with(|| {
                pipeline.register_bytes = pipeline.register_bytes.max(TILE * result.width);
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
            arguments.first().is_none_or(|only| only.place != result.place)
        });
        pipeline
    }

    fn saves_previous(&self, instruction: usize) -> bool {
        self.previous.iter().flatten().any(|saved| saved.place == Place::Register(instruction))
    }
}
