//! Checks the structure of the workspace in the current folder, and prints each fault.
//!
//! It reads the sources and compiles none of them, so it takes about a second.
#![forbid(unsafe_code)]

mod crates;
mod cycles;
mod modules;
mod names;

use std::error::Error;
use std::process::ExitCode;

use crate::modules::Modules;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let crates = crates::in_workspace()?;
    let mut faults = Vec::new();
    for package in &crates {
        faults.extend(package.wrong_dependencies());
        for root in package.roots() {
            let modules = Modules::read(root)?;
            faults.extend(package.wrongly_allows_unsafe(&modules));
            faults.extend(cycles::among(&modules));
        }
    }
    faults.iter().for_each(|fault| eprintln!("{fault}\n"));
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
