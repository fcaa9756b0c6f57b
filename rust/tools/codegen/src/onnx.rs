//! The page that lists the operators that are imported, and the operations that are exported.

use std::collections::HashSet;

use tenure_onnx::{exported_operations, supported_operators};
use tenure_ops::catalogue::{FAMILIES, Family};

const IMPORT: &str = "<!-- Generated from the tables in rust/onnx by ./dev codegen. -->

# ONNX's operators

These tables belong to [ONNX models](onnx.md).

## Import

`Onnx.load` takes these operators. It refuses a few of their settings and dtypes, and says which.

| Domain | Family | Operators |
|---|---|---|
";

const EXPORT: &str = "
## Export

`Onnx.save` refuses the operations in the last column, unless all their operands are constants. It also refuses a few
settings and dtypes of the others, and says which.

| Family | Exported | Refused |
|---|---|---|
";

/// The text of `docs/onnx-operators.md`.
pub fn page() -> String {
    let imported = supported_operators().into_iter().map(|(domain, title, names)| {
        let domain = if domain.is_empty() { "ai.onnx" } else { domain };
        format!("| `{domain}` | {title} | {} |\n", names.join(", "))
    });
    let exported: HashSet<_> = exported_operations().map(|operation| operation.name()).collect();
    let row = |Family { name, title, operations }: &Family| {
        let [yes, no] = [true, false].map(|is_exported| {
            let chosen = operations.iter().filter(|of| exported.contains(of.name()) == is_exported);
            Vec::from_iter(chosen.map(|operation| operation.java_name())).join(", ")
        });
        format!("| [{title}](operations/{name}.md) | {yes} | {no} |\n")
    };
    format!(
        "{IMPORT}{}{EXPORT}{}",
        String::from_iter(imported),
        String::from_iter(FAMILIES.iter().map(row))
    )
}
