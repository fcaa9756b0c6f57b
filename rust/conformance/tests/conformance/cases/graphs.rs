//! Running a case through each kind of graph, instead of at once.

use std::slice;

use tenure_formats::stream;
use tenure_graph::{Cell, Compiled, Mode, Recording, Symbol};
use tenure_ir::Result;
use tenure_memory::Array;
use tenure_ops::catalogue::{self, Operation};
use tenure_ops::{Context, Selector, Value};

use super::decode::Case;
use super::subject::Subject;

#[derive(Clone, Copy, Debug)]
pub enum Route {
    Deferred,
    Compiled,
    SavedSymbol,
}

impl Route {
    pub const ALL: [Self; 3] = [Self::Deferred, Self::Compiled, Self::SavedSymbol];

    pub fn run(self, cx: Context, case: &Case, arrays: Vec<Array>) -> Result<Vec<Array>> {
        let (allocator, pool) = (cx.allocator(), cx.allocator().pool());
        let cells = || Vec::from_iter(arrays.iter().cloned().map(Cell::new));
        match self {
            Self::Deferred => {
                let results = record_case(&Recording::new(pool, Mode::Deferred), case, &cells())?;
                results.iter().map(Cell::read).collect()
            }
            Self::Compiled => {
                let function = compile(cx, case, &arrays)?;
                // The second call finds the first one's plan.
                call_compiled(cx, &function, &cells())?;
                Ok(call_compiled(cx, &function, &cells())?.expect("it was traced for these"))
            }
            Self::SavedSymbol => {
                let Some(symbol) = symbol_of(cx, case, &arrays)? else { return Ok(Vec::new()) };
                let (constants, metadata) = symbol.to_contents(allocator, tenure_onnx::decode)?;
                let mut file = Vec::new();
                stream::save_safetensors(allocator.into(), &mut file, &constants, &metadata)?;
                let contents = stream::load_safetensors(allocator.into(), &mut &file[..])?;
                Symbol::from_contents(allocator, contents, tenure_onnx::decode, &[])?
                    .run(allocator, arrays)
            }
        }
    }
}

/// A case as a symbol, unless it gives no arrays. Its inputs are `x0` and so on, and its outputs `y0`.
pub fn symbol_of(cx: Context, case: &Case, arrays: &[Array]) -> Result<Option<Symbol>> {
    let recording = Recording::new(cx.allocator().pool(), Mode::Deferred);
    let [inputs, copies] = [(); 2].map(|()| Vec::from_iter(arrays.iter().cloned().map(Cell::new)));
    // An assignment changes what its target stands for, so it gets arrays of its own.
    for (copy, input) in copies.iter().zip(&inputs) {
        recording.assign(copy, input)?;
    }
    let outputs = record_case(&recording, case, &copies)?;
    let named = |letter: char, cells: &[Cell]| {
        Vec::from_iter(cells.iter().enumerate().map(|(n, x)| (format!("{letter}{n}"), x.clone())))
    };
    let extract = || Symbol::extract(&recording, &named('x', &inputs), &named('y', &outputs));
    (!outputs.is_empty()).then(extract).transpose()
}

/// A function that has been traced for a case on arrays like these.
pub fn compile(cx: Context, case: &Case, arrays: &[Array]) -> Result<Compiled> {
    let (function, trace) =
        (Compiled::new(false), Recording::new(cx.allocator().pool(), Mode::Trace));
    trace.set_returned(&record_case(&trace, case, &trace.add_inputs(arrays.to_vec())?)?)?;
    function.install(&trace).map(|()| function)
}

/// Its results, unless it has not been traced for these inputs.
pub fn call_compiled(
    cx: Context,
    function: &Compiled,
    inputs: &[Cell],
) -> Result<Option<Vec<Array>>> {
    function.call(cx.allocator(), inputs, |_| Ok(()), |results, _| Ok(results))
}

/// Records a case on `cells`, which stand for its arrays.
pub fn record_case(recording: &Recording, case: &Case, cells: &[Cell]) -> Result<Vec<Cell>> {
    let mut arguments = case.arguments(cells.iter().map(Cell::describe).collect());
    let mut cells = cells.to_vec();
    let operation = |name| catalogue::find(name).unwrap();
    if let Subject::SetFromSelf = case.subject {
        let source = [arguments[0].clone(), arguments[2].clone()];
        let kept = cells.len() - arrays_in(&mut arguments[2]).len();
        let operands: Vec<_> = [cells[0].clone()].into_iter().chain(cells.drain(kept..)).collect();
        cells.extend(record(recording, operation("get"), source.into(), &operands)?);
        arguments[2] = Value::Array(cells[kept].describe());
    }
    match case.subject {
        Subject::Operation(operation) => record(recording, operation, arguments, &cells),
        Subject::Print => unreachable!("it gives no array"),
        Subject::Set | Subject::SetFromSelf => {
            recording
                .assign(&cells[0], &record(recording, operation("setAt"), arguments, &cells)?[0])?;
            Ok(vec![cells[0].clone()])
        }
    }
}

/// Other cells with the same values, since an assignment changes what its target stands for.
pub fn aliases(recording: &Recording, cells: &[Cell]) -> Result<Vec<Cell>> {
    let alias = |x: &Cell| {
        let arguments = vec![Value::Array(x.describe()), Value::Indices(Default::default())];
        Ok(record(recording, catalogue::find("get").unwrap(), arguments, slice::from_ref(x))?
            .remove(0))
    };
    cells.iter().map(alias).collect()
}

/// Records a call, in which `cells` take the places of the arrays.
pub fn record(
    recording: &Recording,
    operation: &'static Operation,
    mut arguments: Vec<Value>,
    cells: &[Cell],
) -> Result<Vec<Cell>> {
    let mut call = recording.call(operation);
    for (array, cell) in arguments.iter_mut().flat_map(arrays_in).zip(cells) {
        *array = call.array(cell)?;
    }
    Ok(call.record(arguments)?.into_vec())
}

pub fn arrays_in(argument: &mut Value) -> Vec<&mut Array> {
    match argument {
        Value::Array(array) => vec![array],
        Value::Arrays(arrays) => arrays.iter_mut().collect(),
        Value::Indices(items) => (items.iter_mut())
            .filter_map(|item| if let Selector::Array(array) = item { Some(array) } else { None })
            .collect(),
        _ => Vec::new(),
    }
}
