//! GGUF, the format of llama.cpp, in one file or split into several.

mod header;

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use tenure_ir::{DType, ErrorKind, Layout, Quantization, Result, Tuple, cancel, ensure, error};
use tenure_memory::{Allocator, Array, Mapping};

use self::header::{Entry, Header};
use crate::Supply;
use crate::detect::detect;
use crate::elements::{self, ByteOrder};
use crate::failure::unreadable;
use crate::member::positions_by_name;
use crate::source::{Bounded, Mapped, Source};

/// What is done with the tensors.
#[derive(Clone, Copy, PartialEq)]
pub enum Tensors {
    /// They are neither read nor checked.
    Skip,
    /// They are copied to memory.
    Read,
    /// They stay in the file. [`Mapping::new`] has the risk.
    Map,
}

/// What a model's files hold.
pub struct Contents {
    /// The keys and values as the file stores them, which have been checked to be whole.
    pub metadata: Vec<u8>,
    /// Each tensor by name. A quantised one is a matrix of `uint8` blocks, with its leading axes merged.
    pub tensors: Vec<(String, (Array, Option<Quantization>))>,
}

/// Reads the file at `path`. If that is one part of a split model, it reads all the parts.
pub fn load(allocator: Allocator, path: &Path, tensors: Tensors) -> Result<Contents> {
    let about = |path: &Path, error: tenure_ir::Error| error.about(path.display());
    let open =
        |path: &Path| Part::open(allocator, path, tensors).map_err(|error| about(path, error));
    let mut part = open(path)?;
    let count = part.count.max(1);
    if part.number > 0 {
        part = open(&part_path(path, 0, count).map_err(|error| about(path, error))?)?;
    }
    let [.., expected] = part.header.layout;
    let mut contents =
        Contents { metadata: std::mem::take(&mut part.header.metadata), tensors: Vec::new() };
    if tensors == Tensors::Skip {
        return Ok(contents);
    }
    for number in 0..count {
        let own = if count == 1 {
            path.into()
        } else {
            part_path(path, number, count).map_err(|error| about(path, error))?
        };
        if number > 0 {
            part = open(&own)?;
        }
        part.read_into(allocator.into(), [number, count], &mut contents)
            .map_err(|error| about(&own, error))?;
    }
    positions_by_name(allocator.into(), &contents.tensors, ErrorKind::Format)
        .map_err(|error| about(path, error))?;
    match (expected, contents.tensors.len()) {
        (Some(expected), found) if expected as usize != found => Err(about(
            path,
            error!(Format, "its parts have {found} tensors, and should have {expected}"),
        )),
        _ => Ok(contents),
    }
}

/// The path of the part with this `number`, counted from 0, given that of any other.
fn part_path(other: &Path, number: u32, count: u32) -> Result<PathBuf> {
    let end = format!("-of-{count:05}.gguf");
    let name = other.file_name().and_then(|name| name.to_str());
    let stem = name.and_then(|name| Some(name.strip_suffix(&end)?.rsplit_once('-')?.0));
    let stem = stem.ok_or_else(|| {
        error!(Format, "it is one of {count} parts, so their names must be like NAME-00001{end}")
    })?;
    Ok(other.with_file_name(format!("{stem}-{:05}{end}", number + 1)))
}

/// A file whose header has been read.
struct Part<'a> {
    header: Header,
    source: Box<dyn Source + 'a>,
    len: u64,
    data: u64,
    number: u32,
    count: u32,
}

impl<'a> Part<'a> {
    fn open(allocator: Allocator<'a>, path: &Path, tensors: Tensors) -> Result<Self> {
        let open = || File::open(path).map_err(|cause| error!(Io, "cannot open: {cause}"));
        let (mut file, mut start) = (open()?, Vec::new());
        (&mut file).take(4).read_to_end(&mut start).map_err(unreadable)?;
        if start != b"GGUF" {
            // This names what is often downloaded in a model's place, such as a page of HTML.
            let (format, _) =
                detect(start.chain(file)).map_err(|error| error.about("not a GGUF file"))?;
            return Err(error!(Format, "this is {format}, not a GGUF file"));
        }
        let (file, len) = (open()?, file.metadata().map_err(unreadable)?.len());
        let mut source: Box<dyn Source> = match tensors {
            Tensors::Map => Box::new(Mapped::new(allocator, Mapping::new(&file)?)),
            _ => Box::new(Bounded(allocator.into(), BufReader::new(file).take(len))),
        };
        let len = source.left().unwrap_or(len);
        let header = Header::read(allocator.into(), &mut *source, len)?;
        let [alignment, number, count, _] = header.layout;
        let alignment = alignment.unwrap_or(32);
        ensure!(alignment > 0, Format, "corrupt: its alignment is 0");
        let data = header.len.next_multiple_of(alignment.into());
        let [number, count] = [number, count].map(Option::unwrap_or_default);
        ensure!(
            number < count.max(1),
            Format,
            "corrupt: it claims to be part {} of {count}",
            u64::from(number) + 1
        );
        Ok(Self { header, source, len, data, number, count })
    }

    /// Checks every tensor before it reads the first.
    fn read_into(
        &mut self,
        supply: Supply,
        place: [u32; 2],
        contents: &mut Contents,
    ) -> Result<()> {
        let [number, count] = [self.number + 1, self.count.max(1)];
        ensure!(
            [self.number, count] == place,
            Format,
            "it is part {number} of {count}, and not what its name says"
        );
        let mut entries = std::mem::take(&mut self.header.entries);
        entries.sort_by_key(|(_, entry)| (entry.offset, !entry.shape.contains(&0)));
        let mut end = self.header.len;
        let places = supply.collect(entries.iter().map(|(name, entry)| {
            let check = |(dtype, layout, format): (DType, Layout, _)| {
                let start = self.data.saturating_add(entry.offset);
                let gap = start
                    .checked_sub(end)
                    .ok_or_else(|| error!(Format, "corrupt: it overlaps another"))?;
                end = start.saturating_add(elements::byte_len(dtype, &layout));
                ensure!(
                    end <= self.len,
                    Format,
                    "truncated: it ends at byte {end}, and the file has {}",
                    self.len
                );
                Ok((gap, dtype, layout, format))
            };
            stored(entry)
                .and_then(check)
                .map_err(|error| error.about(format_args!("tensor '{name:.200}'")))
        }))?;
        supply.admit(
            2 * (contents.tensors.len() + places.len()) * size_of::<(String, Array, u64)>(),
        )?;
        for ((name, _), (gap, dtype, layout, format)) in entries.into_iter().zip(places) {
            cancel::poll(500);
            self.source.skip(gap)?;
            contents
                .tensors
                .push((name, (self.source.array(dtype, ByteOrder::Little, layout)?, format)));
        }
        Ok(())
    }
}

/// The array that holds a tensor, and the format of its blocks if it has any.
fn stored(entry: &Entry) -> Result<(DType, Layout, Option<Quantization>)> {
    use Quantization::*;
    let plain = |dtype| Ok((dtype, elements::layout(&entry.shape)?, None));
    let unread = |name: &str| {
        let formats = Quantization::ALL.map(Quantization::name).join(", ");
        error!(
            Format,
            "it is stored as {name}, and Tenure reads floats, integers and {formats}. Use another edition of the model."
        )
    };
    let format = match entry.kind {
        0 => return plain(DType::Float32),
        1 => return plain(DType::Float16),
        24 => return plain(DType::Int8),
        25 => return plain(DType::Int16),
        26 => return plain(DType::Int32),
        27 => return plain(DType::Int64),
        28 => return plain(DType::Float64),
        30 => return plain(DType::BFloat16),
        2 => Q4_0,
        3 => Q4_1,
        6 => Q5_0,
        7 => Q5_1,
        8 => Q8_0,
        12 => Q4_K,
        13 => Q5_K,
        14 => Q6_K,
        10 => return Err(unread("Q2_K")),
        11 => return Err(unread("Q3_K")),
        kind @ 16..=23 => {
            let names =
                ["IQ2_XXS", "IQ2_XS", "IQ3_XXS", "IQ1_S", "IQ4_NL", "IQ3_S", "IQ2_S", "IQ4_XS"];
            return Err(unread(names[kind as usize - 16]));
        }
        kind => return Err(unread(&format!("type {kind}"))),
    };
    elements::layout(&entry.shape)?;
    match entry.shape.split_last() {
        Some((len, leading)) if len % format.weights() == 0 => {
            let shape = [leading.iter().product(), len / format.weights() * format.bytes()];
            Ok((DType::UInt8, elements::layout(&shape)?, Some(format)))
        }
        _ => Err(error!(
            Format,
            "corrupt: the rows of {} are no whole blocks of {format}",
            Tuple(&entry.shape)
        )),
    }
}
