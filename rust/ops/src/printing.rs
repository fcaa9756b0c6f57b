//! Arrays as text, in the form of NumPy's `repr` with its default options.

use tenure_ir::{DType, Device, FloatFormat, Kind, Layout, Result, Tuple};
use tenure_memory::{Allocator, Array};

use crate::Context;

/// An array of more elements than this shows only [`EDGE`] positions at each end of an axis.
const THRESHOLD: usize = 1000;
const EDGE: usize = 3;
/// Eliding does not help an array of many short axes. Past this many elements, none is shown.
const MOST_SHOWN: usize = 10_000;
const LINE_WIDTH: usize = 75;
const PRECISION: usize = 8;
const PREFIX: &str = "array(";

/// The text of an array, and its device unless that is the CPU. There it takes no memory from the
/// pool, so it works at the limit too.
pub fn print(x: &Array) -> Result<String> {
    match x.device() {
        Device::Cpu => repr(x),
        device => Ok(format!("{} on {device}", repr(x)?)),
    }
}

fn repr(x: &Array) -> Result<String> {
    let elide = x.size() > THRESHOLD;
    let shown = |dim: usize| if elide { dim.min(2 * EDGE) } else { dim };
    let mut text = PREFIX.to_owned();
    match x.shape().iter().map(|&dim| shown(dim)).product() {
        0 => text += "[]",
        1..=MOST_SHOWN => {
            let mut indices = vec![0];
            for &dim in x.shape() {
                let along = move |i: usize| if i < EDGE { i } else { dim - shown(dim) + i };
                indices = indices
                    .iter()
                    .flat_map(|outer| (0..shown(dim)).map(move |i| outer * dim + along(i)))
                    .collect();
            }
            let (source, positions) = within_reach(x, indices)?;
            let mut page = Page {
                text,
                cells: cells(&source, &positions, x.rank()).into_iter(),
                elide,
                rank: x.rank(),
            };
            page.block(x.shape());
            text = page.text;
        }
        _ => text += "...",
    }

    let mut notes = Vec::new();
    if elide || (x.size() == 0 && x.rank() != 1) {
        notes.push(format!("shape={}", Tuple(x.shape())));
    }
    if x.size() == 0
        || !matches!(x.dtype(), DType::Bool | DType::Int64 | DType::Float64 | DType::Complex128)
    {
        notes.push(format!("dtype={}", x.dtype()));
    }
    if notes.is_empty() {
        return Ok(text + ")");
    }
    let notes = notes.join(", ");
    let fits = last_line_len(&text) + notes.len() + 3 <= LINE_WIDTH;
    let gap = if fits { " ".to_owned() } else { format!("\n{:1$}", "", PREFIX.len()) };
    Ok(format!("{text},{gap}{notes})"))
}

/// An array in main memory, and where in its storage the elements of `x` with these row-major numbers
/// lie. Only those are fetched from a device.
fn within_reach(x: &Array, indices: Vec<usize>) -> Result<(Array, Vec<usize>)> {
    let positions = indices.iter().map(|&i| x.layout().position(i));
    if x.device() == Device::Cpu {
        return Ok((x.clone(), positions.collect()));
    }
    let cx = Context::new(Allocator::Scratch(x.storage().pool()));
    let picked =
        cx.gather(x, &Layout::contiguous(&[])?, &cx.positions(indices.len(), positions)?)?;
    Ok((cx.transfer(&picked, Device::Cpu)?, (0..indices.len()).collect()))
}

fn last_line_len(text: &str) -> usize {
    text.len() - text.rfind('\n').map_or(0, |at| at + 1)
}

/// Lays out equally wide cells in nested brackets.
struct Page {
    text: String,
    cells: std::vec::IntoIter<String>,
    elide: bool,
    rank: usize,
}

impl Page {
    fn block(&mut self, shape: &[usize]) {
        let Some((&dim, inner)) = shape.split_first() else {
            return self.text.extend(self.cells.next());
        };
        let indent = " ".repeat(PREFIX.len() + self.rank - inner.len());
        let gap = (self.elide && dim > 2 * EDGE).then_some(EDGE);
        self.text.push('[');
        for i in 0..gap.map_or(dim, |_| 2 * EDGE + 1) {
            let word = if Some(i) == gap { "..." } else { &self.cells.as_slice()[0] };
            if i > 0 {
                // Room is kept for the comma, the space, and all the closing brackets.
                let full = last_line_len(&self.text) + 2 + word.len() + self.rank + 1 > LINE_WIDTH;
                self.text += &match inner.len().max(full.into()) {
                    0 => ", ".to_owned(),
                    breaks => format!(",{}{indent}", "\n".repeat(breaks)),
                };
            }
            if Some(i) == gap { self.text += "..." } else { self.block(inner) }
        }
        self.text.push(']');
    }
}

/// The texts of the elements at these positions in the storage of `x`, padded to one width.
fn cells(x: &Array, positions: &[usize], rank: usize) -> Vec<String> {
    let (dtype, width) = (x.dtype(), x.dtype().size());
    let stored = positions.iter().map(|&at| &x.storage()[at * width..][..width]);
    let texts: Vec<String> = match dtype.kind() {
        Kind::Bool if rank == 0 => {
            stored.map(|b| ["False", "True"][b[0] as usize].into()).collect()
        }
        Kind::Bool => stored.map(|b| ["False", " True"][b[0] as usize].into()).collect(),
        Kind::Float => {
            floats(&stored.map(|bytes| float(dtype, bytes)).collect::<Vec<_>>(), dtype, "")
        }
        Kind::Complex => {
            let part = |n: usize, plus| {
                let value =
                    |bytes: &[u8]| float(dtype.to_real(), &bytes[n * width / 2..][..width / 2]);
                floats(&Vec::from_iter(stored.clone().map(value)), dtype.to_real(), plus)
            };
            let cell = |(re, im): (&String, &String)| {
                format!("{re}{}j{}", im.trim_end(), &im[im.trim_end().len()..])
            };
            aligned(part(0, "")).iter().zip(&aligned(part(1, "+"))).map(cell).collect()
        }
        Kind::Signed | Kind::Unsigned => {
            stored.map(|bytes| integer(dtype, bytes).to_string()).collect()
        }
    };
    aligned(texts)
}

fn aligned(texts: Vec<String>) -> Vec<String> {
    let widest = texts.iter().map(String::len).max().unwrap_or(0);
    texts.iter().map(|text| format!("{text:>widest$}")).collect()
}

fn integer(dtype: DType, bytes: &[u8]) -> i128 {
    let negative = dtype.kind() == Kind::Signed && bytes[bytes.len() - 1] >= 0x80;
    bytes.iter().rev().fold(-i128::from(negative), |high, &byte| high << 8 | i128::from(byte))
}

fn format_of(dtype: DType) -> FloatFormat {
    dtype.float_format().expect("it is a float")
}

fn float(dtype: DType, bytes: &[u8]) -> f64 {
    format_of(dtype).decode(integer(dtype, bytes) as u64)
}

/// Floats with their points aligned, all positional or all scientific. `plus` stands before those
/// that have no minus.
fn floats(values: &[f64], dtype: DType, plus: &str) -> Vec<String> {
    let format = format_of(dtype);
    let magnitudes = || values.iter().map(|x| x.abs()).filter(|&x| x.is_finite() && x != 0.0);
    let (least, most) =
        (magnitudes().fold(f64::INFINITY, f64::min), magnitudes().fold(0.0, f64::max));
    let too_large = match dtype {
        DType::Float64 => 1e8,
        DType::Float32 => 1e6,
        _ => 1e3,
    };
    let scientific =
        most >= too_large || least < format.round(1e-4) || format.round(most / least) > 1e3;

    let nearest = |x: f64, places: usize| {
        if scientific { format!("{x:.places$e}") } else { format!("{x:.places$}") }
    };
    let reads_as = |x: f64, text: &str| text.parse().is_ok_and(|read| format.round(read) == x);
    // Floats lie twice as far apart above a power of two as below it, so the nearest digits may
    // miss it where the next ones up do not. Those are nearest to the middle of its interval.
    let write = |x: f64, places: usize| {
        let middle = x * (1.0 + format.epsilon() / 8.0);
        let mut texts = [x, middle].into_iter().map(|aim| nearest(aim, places));
        texts.find(|text| reads_as(x, text)).unwrap_or_else(|| nearest(x, places))
    };
    let places_for = |x: f64| {
        let most = write(x, PRECISION).parse::<f64>().ok();
        (0..PRECISION)
            .find(|&p| reads_as(x, &write(x, p)) || write(x, p).parse().ok() == most)
            .unwrap_or(PRECISION)
    };
    let finite = || values.iter().copied().filter(|x| x.is_finite());
    let places = finite().map(places_for).max().unwrap_or(0);
    let exponent =
        |x: f64| write(x, places).split_once('e').map_or(0, |(_, e)| e.parse().unwrap_or(0i32));
    let exponent_width = if finite().any(|x| exponent(x).abs() >= 100) { 4 } else { 3 };

    let cell = |&x: &f64| {
        if !x.is_finite() {
            return x.to_string().to_lowercase();
        }
        let own = if scientific { places } else { places_for(x) };
        let text = write(x, own);
        let (digits, point) =
            (text.split('e').next().unwrap_or_default(), if own == 0 { "." } else { "" });
        if scientific {
            format!("{digits}{point}e{:+0exponent_width$}", exponent(x))
        } else {
            format!("{digits}{point}{:1$}", "", places - own)
        }
    };
    let signed = |text: String| if text.starts_with('-') { text } else { format!("{plus}{text}") };
    values.iter().map(cell).map(signed).collect()
}
