//! Writes the Java methods, the Clojure functions and the reference from the catalogue.
//!
//! `tenure-codegen ROOT OUT` reads the tree at `ROOT` and writes each generated file under `OUT`.
//! `./dev codegen` then formats them and copies them into the tree.

mod clojure;
mod dtypes;
mod java;
mod onnx;
mod overloads;
mod reference;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use overloads::Class;
use tenure_ops::catalogue::FAMILIES;

const JAVA: &str = "java/core/src/main/java/dev/tenure";

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [root, out] = &arguments[..] else {
        eprintln!("usage: tenure-codegen ROOT OUT");
        return ExitCode::FAILURE;
    };
    match generate(root, out) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("tenure-codegen: {error}");
            ExitCode::FAILURE
        }
    }
}

fn generate(root: &Path, out: &Path) -> io::Result<()> {
    let write = |path: &str, text: String| {
        let path = out.join(path);
        fs::create_dir_all(path.parent().expect("a file has a folder"))?;
        fs::write(path, text)
    };
    let complete = |class: &str, complete: &dyn Fn(&str) -> io::Result<String>| {
        let path = format!("{JAVA}/{class}.java");
        let text = fs::read_to_string(root.join(&path)).and_then(|source| complete(&source));
        write(&path, text.map_err(|error| io::Error::other(format!("{path}: {error}")))?)
    };
    for class in [Class::NDArray, Class::ND, Class::Generator, Class::FFT] {
        complete(&format!("{class:?}"), &|source| java::complete(class, source))?;
    }
    complete("DType", &dtypes::complete)?;
    write(&format!("{JAVA}/internal/bridge/Catalogue.java"), java::catalogue())?;
    write("clojure/src/tenure/array/operations.clj", clojure::source())?;
    write("docs/onnx-operators.md", onnx::page())?;
    write("docs/operations.md", reference::index())?;
    FAMILIES.iter().try_for_each(|family| {
        write(&format!("docs/operations/{}.md", family.name), reference::page(family)?)
    })
}
