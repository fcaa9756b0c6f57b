//! Writing a fused [`Program`] as the C++ struct `Program`, whose `apply` does some neighbouring elements.
//!
//! Sizes, strides and numbers are fields, so one kernel serves them all.

use smallvec::SmallVec;
use tenure_backend::number_bits;
use tenure_ir::{Access, Argument, BinaryOp, DType, MapOp, Program, Step};
use tenure_memory::Array;

use crate::launch::{Launch, PACK_BYTES, type_name};
use crate::queue::Queue;

/// Below this many elements, wide loads would not repay compiling a kernel for them.
const LEAST_PACKED: usize = 1024;

/// More would take registers and save nothing.
const MOST_LANES: usize = 8;

/// A program with its arrays. Without `outputs`, it returns its one result in place of storing it.
#[derive(Clone, Copy)]
pub(crate) struct Bound<'a> {
    pub(crate) program: &'a Program,
    pub(crate) inputs: &'a [Array],
    pub(crate) outputs: &'a [Array],
}

impl Bound<'_> {
    /// How many of its `size` elements a thread should take at once.
    pub(crate) fn lanes(self, queue: Queue, size: usize) -> usize {
        let arrays = || self.inputs.iter().chain(self.outputs);
        let widest =
            arrays().filter(|x| !x.layout().repeats_elements()).map(|x| x.dtype().size()).max();
        let lanes = (PACK_BYTES / widest.unwrap_or(8)).min(MOST_LANES);
        if size >= LEAST_PACKED
            && arrays().any(|x| matches!(lie(queue, x, lanes), Lanes::Packed | Lanes::Flat))
        {
            lanes
        } else {
            1
        }
    }

    /// Defines the struct for `launch`, and adds its fields.
    pub(crate) fn add_to(self, launch: &mut Launch, lanes: usize) {
        self.inputs.iter().chain(self.outputs).for_each(|x| _ = launch.view(x));
        for step in &self.program.steps {
            for (position, argument) in step.arguments.iter().enumerate() {
                if let Argument::Number(number) = *argument {
                    let (rounded, read_as) = step.op.reads(position, step.dtype);
                    launch.word(number_bits(number, rounded, read_as));
                }
            }
        }
        if !launch.queue.is_dry() {
            launch.definitions = self.source(launch.queue, lanes);
        }
    }

    fn source(self, queue: Queue, lanes: usize) -> String {
        let Program { steps, outputs, .. } = self.program;
        let [mut fields, mut loads, mut body, mut stores] = [const { String::new() }; 4];
        for (prefix, arrays) in [("in", self.inputs), ("out", self.outputs)] {
            for (n, x) in arrays.iter().enumerate() {
                let (element, lie) = (type_name(x.dtype()), lie(queue, x, lanes));
                fields += &format!("  View<{element}, Lanes::{lie:?}> {prefix}{n};\n");
            }
        }
        for n in 0..self.inputs.len() {
            loads += &format!("    auto x{n} = in{n}.load<LANES>(i);\n");
        }
        for (n, step) in steps.iter().enumerate() {
            let mut arguments = SmallVec::<[String; 3]>::new();
            for (position, argument) in step.arguments.iter().enumerate() {
                let (_, read_as) = step.op.reads(position, step.dtype);
                let read = |value: String| format!("convert<{}>({value})", type_name(read_as));
                arguments.push(match *argument {
                    Argument::Input(input) => read(format!("x{input}[n]")),
                    Argument::Previous(output) => read(format!("y{output}[n]")),
                    Argument::Step(earlier) => read(format!("s{earlier}")),
                    Argument::Number(_) => {
                        fields += &format!("  u64 number{n}_{position};\n");
                        format!("from_bits<{}>(number{n}_{position})", type_name(read_as))
                    }
                });
            }
            body += &format!("      auto s{n} = {};\n", expression(step, &arguments));
        }
        for (n, step) in outputs.iter().enumerate() {
            let is_read = steps.iter().any(|step| step.arguments.contains(&Argument::Previous(n)));
            loads += &match is_read {
                true => format!("    auto y{n} = out{n}.load<LANES>(i);\n"),
                false => {
                    format!("    Pack<{}, LANES> y{n};\n", type_name(self.program.output_dtype(n)))
                }
            };
            body += &format!("      y{n}[n] = s{step};\n");
            stores += &match self.outputs {
                [] => format!("    return y{n};\n"),
                _ => format!("    out{n}.store(i, y{n});\n"),
            };
        }
        format!(
            "#include \"arithmetic.cuh\"\n#include \"maths.cuh\"\n#include \"view.cuh\"\n\
             struct Program {{\n{fields}\n  \
             template <int LANES> __forceinline__ auto apply(i64 i) const {{\n{loads}\
             #pragma unroll\n    for (int n = 0; n < LANES; n++) {{\n{body}    }}\n{stores}  }}\n}};\n"
        )
    }
}

fn expression(step: &Step, arguments: &[String]) -> String {
    let function = match step.op {
        MapOp::Copy => return arguments[0].clone(),
        MapOp::Binary(BinaryOp::NextAfter) => format!("NextAfter<{}>", type_name(step.dtype)),
        MapOp::Unary(op) => format!("{op:?}"),
        MapOp::Binary(op) => format!("{op:?}"),
        MapOp::Compare(op) => format!("{op:?}"),
        MapOp::Select => "Select".into(),
    };
    let result = type_name(step.op.result(step.dtype));
    format!("convert<{result}>(op::{function}(widen({})))", arguments.join("), widen("))
}

/// As in `kernels/view.cuh`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Lanes {
    Apart,
    Packed,
    Flat,
    Same,
}

fn lie(queue: Queue, x: &Array, lanes: usize) -> Lanes {
    let merged = x.layout().merged();
    let mut outer = merged.axes().rev();
    let (len, stride) = outer.next().expect("a merged layout has an axis");
    let aligned = queue.address(x).is_multiple_of(lanes * x.dtype().size())
        && outer.all(|(_, stride)| stride % lanes as isize == 0);
    match stride {
        _ if lanes == 1 || (merged.rank() > 1 && !len.is_multiple_of(lanes)) => Lanes::Apart,
        0 => Lanes::Same,
        1 if aligned && merged.rank() == 1 => Lanes::Flat,
        1 if aligned => Lanes::Packed,
        _ => Lanes::Apart,
    }
}

/// Writes a program of one output, the result of its last step.
#[derive(Default)]
pub(crate) struct Formula {
    program: Program,
    inputs: Vec<Array>,
}

impl Formula {
    /// One that only reads `x`, as `dtype`.
    pub(crate) fn copy(x: Array, dtype: DType) -> Self {
        let mut formula = Self::default();
        let x = formula.input(x);
        formula.step(MapOp::Copy, dtype, [x]);
        formula
    }

    pub(crate) fn input(&mut self, x: Array) -> Argument {
        self.program.inputs.push((x.dtype(), Access::Strided));
        self.inputs.push(x);
        Argument::Input(self.inputs.len() - 1)
    }

    pub(crate) fn step(
        &mut self,
        op: MapOp,
        dtype: DType,
        arguments: impl IntoIterator<Item = Argument>,
    ) -> Argument {
        let n = self.program.steps.len();
        self.program.steps.push(Step { op, dtype, arguments: arguments.into_iter().collect() });
        self.program.outputs = vec![n];
        Argument::Step(n)
    }

    pub(crate) fn parts(&self) -> (&Program, &[Array]) {
        (&self.program, &self.inputs)
    }
}
