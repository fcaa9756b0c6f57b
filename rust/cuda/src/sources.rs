//! The files of `kernels/`, which are part of the library.

use std::collections::HashSet;

use tenure_ir::{Error, Result, error};

macro_rules! files {
    ($($name:literal)+) => {
        [$((concat!($name, ".cuh"), include_str!(concat!("../../../kernels/", $name, ".cuh")))),+]
    };
}

const FILES: &[(&str, &str)] = &files!(
    "arithmetic" "attention" "folds" "generate" "grid" "index" "map" "maths" "product" "quantized"
    "reduce" "rows" "scan" "sort" "types" "view" "windows"
);

/// `text` with each file that it includes written out, once. The result alone decides the code, and
/// so can be its key in the cache.
///
/// It fails if `text` calls an elementwise function that none of them has.
pub(crate) fn expand(text: &str) -> Result<String> {
    fn append<'a>(out: &mut String, text: &'a str, seen: &mut HashSet<&'a str>) {
        for line in text.lines() {
            match line.strip_prefix("#include ").map(|name| name.trim_matches('"')) {
                None => out.extend([line, "\n"]),
                Some(name) if seen.insert(name) => {
                    let file = FILES.iter().find(|file| file.0 == name).expect("it is listed");
                    append(out, file.1, seen);
                }
                Some(_) => (),
            }
        }
    }
    let mut out = String::new();
    append(&mut out, text, &mut HashSet::new());
    for call in text.split("op::").skip(1) {
        let name = call.split(['(', '<']).next().unwrap_or(call);
        if !out.contains(&format!(" {name}(")) {
            return Err(no_kernel(&name.to_lowercase()));
        }
    }
    Ok(out)
}

/// For a primitive that none of them implements.
pub(crate) fn no_kernel(name: &str) -> Error {
    error!(Device, "CUDA has no kernel for {name}. Move its operands with to(Device.cpu()).")
}

#[cfg(test)]
mod tests {
    use super::expand;

    #[test]
    fn a_function_that_no_file_has_is_named_before_anything_is_compiled() {
        let calling = |call| expand(&format!("#include \"maths.cuh\"\nauto y = op::{call}(x);"));
        assert!(calling("Exp").is_ok() && calling("NextAfter<f16>").is_ok());
        assert_eq!(
            calling("Ex").unwrap_err().to_string(),
            "CUDA has no kernel for ex. Move its operands with to(Device.cpu())."
        );
    }
}
