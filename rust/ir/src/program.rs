//! The fused-program format: elementwise steps that a back end runs in one pass over memory.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use crate::{BinaryOp, CompareOp, DType, Number, UnaryOp};

/// An elementwise primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MapOp {
    /// Converts its one argument.
    Copy,
    /// A function of one argument.
    Unary(UnaryOp),
    /// A function of two arguments.
    Binary(BinaryOp),
    /// A test of two arguments.
    Compare(CompareOp),
    /// The second argument where the first is nonzero, and the third elsewhere.
    Select,
}

impl MapOp {
    /// The dtype of its result when it computes in `dtype`.
    pub fn result(self, dtype: DType) -> DType {
        if matches!(self, Self::Compare(_)) { DType::Bool } else { dtype }
    }

    /// The dtype to which a number at `position` among its arguments is rounded, and the one in
    /// which any argument there is read.
    ///
    /// Beside a 16-bit float, a number stays in `float32` for arithmetic. It is rounded to 16 bits
    /// where it is compared with the elements, or may take the place of one.
    pub fn reads(self, position: usize, dtype: DType) -> (DType, DType) {
        match (self, position) {
            (Self::Copy, _) => (dtype, dtype),
            (Self::Select, 0) => (DType::Bool, DType::Bool),
            (Self::Binary(op), _) if op.is_arithmetic() => (dtype.widened(), dtype.widened()),
            _ => (dtype, dtype.widened()),
        }
    }

    /// A short name, for reports.
    pub fn name(self) -> String {
        match self {
            Self::Unary(op) => format!("{op:?}"),
            Self::Binary(op) => format!("{op:?}"),
            Self::Compare(op) => format!("{op:?}"),
            Self::Copy | Self::Select => format!("{self:?}"),
        }
        .to_lowercase()
    }
}

/// How the elements of a program's input lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// One after another.
    Flat,
    /// In any way.
    Strided,
    /// All in one place.
    Uniform,
}

/// What a step reads.
#[derive(Clone, Copy, Debug)]
pub enum Argument {
    /// One of the program's inputs.
    Input(usize),
    /// The result of an earlier step.
    Step(usize),
    /// What one of the program's outputs held before: the program works in place.
    Previous(usize),
    /// The same number at every position.
    Number(Number),
}

impl Argument {
    /// Numbers are told apart by their bits, since the sign of a zero can show in a result.
    fn identity(self) -> (u64, u64) {
        match self {
            Self::Input(n) => (0, n as u64),
            Self::Step(n) => (1, n as u64),
            Self::Previous(n) => (2, n as u64),
            Self::Number(number) => (3 + number.dtype() as u64, number.identity().1),
        }
    }
}

impl PartialEq for Argument {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Argument {}

impl Hash for Argument {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

/// One primitive of a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// What it does.
    pub op: MapOp,
    /// The dtype that it computes in.
    pub dtype: DType,
    /// What it reads.
    pub arguments: SmallVec<[Argument; 3]>,
}

/// Steps that are applied to the first elements of all inputs, then to the second, and so on.
///
/// Inputs have equal sizes, but need not have equal shapes: each is read in its own row-major
/// order. Every step rounds as it would alone, so fusing changes no result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Program {
    /// The dtype of each input, and how it lies.
    pub inputs: Vec<(DType, Access)>,
    /// In the order in which they run.
    pub steps: Vec<Step>,
    /// The steps whose results are stored.
    pub outputs: Vec<usize>,
}

impl Program {
    /// The dtype of an output.
    pub fn output_dtype(&self, output: usize) -> DType {
        let step = &self.steps[self.outputs[output]];
        step.op.result(step.dtype)
    }
}
