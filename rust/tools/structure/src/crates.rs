//! The rules for whole crates: what each may depend on, and which must forbid `unsafe`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use crate::modules::Modules;

/// The crates of the library. Each may depend only on those of earlier layers.
const LAYERS: &[&[&str]] = &[
    &["ir"],
    &["memory"],
    &["backend", "fft", "linalg"],
    &["cpu", "cuda", "formats", "plan"],
    &["ops"],
    &["transforms"],
    &["graph"],
    &["onnx"],
    &[BOUNDARY, "text"],
];

/// Of the library's crates, only the boundary may name a back end.
const BACK_ENDS: &[&str] = &["cpu", "cuda"];
const BOUNDARY: &str = "jni";

/// What is not shipped. These may depend on anything.
const TOOLS: &[&str] = &["ceilings", "codegen", "conformance", "structure"];

const FORBID_UNSAFE: &[&str] =
    &["ir", "fft", "formats", "plan", "ops", "transforms", "graph", "onnx"];

/// A member of the workspace, as `cargo metadata` describes it.
#[derive(Deserialize)]
pub struct Package {
    name: String,
    dependencies: Vec<Dependency>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    kind: Option<String>,
    /// Only the workspace's own crates have one.
    path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    kind: Vec<String>,
    src_path: PathBuf,
}

pub fn in_workspace() -> Result<Vec<Package>, Box<dyn Error>> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }
    let output = Command::new("cargo")
        .args(["metadata", "--format-version=1", "--no-deps"])
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err("cargo metadata failed".into());
    }
    Ok(serde_json::from_slice::<Metadata>(&output.stdout)?.packages)
}

impl Package {
    /// The root files of its library and its programs.
    pub fn roots(&self) -> impl Iterator<Item = &Path> {
        let is_aside = |kind: &String| ["test", "bench", "example"].contains(&kind.as_str());
        let targets = self.targets.iter().filter(move |target| !target.kind.iter().any(is_aside));
        targets.map(|target| target.src_path.as_path())
    }

    /// What only its tests use is not counted.
    pub fn wrong_dependencies(&self) -> Vec<String> {
        let name = short(&self.name);
        if TOOLS.contains(&name) {
            return Vec::new();
        }
        let Some(own_layer) = layer(name) else {
            return vec![format!("{name} is in no layer. Add it to a table in {}.", file!())];
        };
        let counts =
            |used: &&Dependency| used.path.is_some() && used.kind.as_deref() != Some("dev");
        let fault = |used: &str| {
            let rule = if layer(used).is_none_or(|layer| layer >= own_layer) {
                format!("it is in no earlier layer of the table in {}", file!())
            } else if BACK_ENDS.contains(&used) && name != BOUNDARY {
                format!("only {BOUNDARY} names a back end. Use the trait in backend")
            } else {
                return None;
            };
            Some(format!("{name} may not depend on {used}: {rule}."))
        };
        self.dependencies
            .iter()
            .filter(counts)
            .filter_map(|used| fault(short(&used.name)))
            .collect()
    }

    pub fn wrongly_allows_unsafe(&self, modules: &Modules) -> Option<String> {
        let root = &modules.files[0];
        (FORBID_UNSAFE.contains(&short(&self.name)) && !root.forbids_unsafe)
            .then(|| format!("{} must have #![forbid(unsafe_code)].", root.name()))
    }
}

fn short(name: &str) -> &str {
    name.strip_prefix("tenure-").unwrap_or(name)
}

fn layer(name: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn package(name: &str, used: &str, kind: Option<&str>) -> Package {
        let used = Dependency {
            name: format!("tenure-{used}"),
            kind: kind.map(String::from),
            path: Some(used.into()),
        };
        Package { name: format!("tenure-{name}"), dependencies: vec![used], targets: Vec::new() }
    }

    #[test]
    fn crates_point_one_way_and_only_the_boundary_names_a_back_end() {
        for (name, used, is_allowed) in [
            ("ops", "plan", true),
            ("jni", "cuda", true),
            ("codegen", "cpu", true),
            ("plan", "ops", false),
            ("cuda", "cpu", false),
            ("formats", "cpu", false),
            ("graph", "cuda", false),
            ("jni", "conformance", false),
            ("stranger", "ir", false),
        ] {
            let faults = package(name, used, None).wrong_dependencies();
            assert_eq!(faults.is_empty(), is_allowed, "{name} on {used}: {faults:?}");
        }
        assert!(package("formats", "cpu", Some("dev")).wrong_dependencies().is_empty());
    }

    #[test]
    fn some_crates_must_forbid_unsafe() {
        for (name, source, is_fault) in [
            ("plan", "#![forbid(missing_docs, unsafe_code)]", false),
            ("plan", "// #![forbid(unsafe_code)]", true),
            ("plan", "#![deny(unsafe_code)]", true),
            ("plan", "mod part { #![forbid(unsafe_code)] }", true),
            ("cpu", "", false),
        ] {
            let modules = Modules::of(&[("lib.rs", source)]);
            let fault = package(name, "ir", None).wrongly_allows_unsafe(&modules);
            assert_eq!(fault.is_some(), is_fault, "{name}: {source}");
        }
    }
}
