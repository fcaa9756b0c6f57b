//! Loads a file and saves it in the format that the target's name asks for.

use std::path::PathBuf;
use std::process::ExitCode;

use tenure_formats::{load, load_all, save, save_all};
use tenure_ir::{Result, error};
use tenure_memory::{Allocator, Pool};

fn convert(arguments: &[PathBuf]) -> Result<()> {
    let [source, target] = arguments else {
        return Err(error!(Argument, "usage: convert SOURCE TARGET"));
    };
    let allocator = Allocator::Pool(Pool::host());
    if target.extension().is_some_and(|extension| extension == "npy") {
        save(allocator, target, &load(allocator, source)?)
    } else {
        save_all(allocator, target, &load_all(allocator, source)?)
    }
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let Err(error) = convert(&arguments) else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}
