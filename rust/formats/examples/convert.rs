//! Loads a file and saves it, with its metadata, in the format that the target's name asks for.
//!
//! With `--npy`, `--npz` or `--safetensors`, it converts standard input to standard output.

use std::io::{stdin, stdout};
use std::path::Path;
use std::process::ExitCode;

use tenure_formats::{self as formats, stream};
use tenure_ir::{Result, error};
use tenure_memory::{Allocator, Pool};

/// Small, so that small inputs make several shards.
const SHARD_BYTES: u64 = 1 << 10;

fn convert_file(allocator: Allocator, source: &Path, name: &str) -> Result<()> {
    let target = Path::new(name);
    if name.ends_with(".npy") {
        return formats::save(allocator, target, &formats::load(allocator, source)?);
    }
    let (arrays, metadata) =
        (formats::load_all(allocator, source)?, formats::load_metadata(allocator, source)?);
    if name.ends_with(".json") {
        formats::save_sharded(allocator, target, &arrays, &metadata, SHARD_BYTES)
    } else if name.ends_with(".safetensors") {
        formats::save_safetensors(allocator, target, &arrays, &metadata)
    } else {
        formats::save_npz(allocator, target, &arrays)
    }
}

fn convert(arguments: &[&str]) -> Result<()> {
    tenure_cpu::register();
    let allocator = Allocator::Pool(Pool::host());
    let (supply, input, output) = (allocator.into(), &mut stdin(), &mut stdout());
    match *arguments {
        ["--npy"] => stream::save(supply, output, &stream::load(supply, input)?),
        ["--npz"] => stream::save_npz(supply, output, &stream::load_all(supply, input)?),
        ["--safetensors"] => {
            stream::save_safetensors(supply, output, &stream::load_all(supply, input)?, &[])
        }
        [source, target] => convert_file(allocator, Path::new(source), target),
        _ => Err(error!(Argument, "usage: convert SOURCE TARGET | --npy | --npz | --safetensors")),
    }
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let Err(error) = convert(&arguments) else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}
