//! The reference page of all operations.

use heck::{ToKebabCase, ToLowerCamelCase};
use tenure_ops::catalogue::{FAMILIES, Form, Operation, Param};

use crate::overloads::{self, Class};

const INTRODUCTION: &str = "\
<!-- Generated from the catalogue in rust/ops by ./dev codegen. -->

# Operations

Each operation returns a new array, or a list of them where it says so, and leaves its operands as they are. Java and Scala use the
first name, and Clojure the second.

- Parameters in brackets may be left out. Those with a default are given from the left.
- An `operand` is an array or a `number`, and a `number` is a `double`, a `long` or a `Scalar`.
  With a number on the left, call the method of `ND`: `ND.sub(1, x)`.
- Where a factory defaults to `float32`, it defaults to `:float64` in [Clojure](clojure-reference.md#data-and-dtypes).
- An operation runs on the [device](cuda.md) of its arrays. With none, and no `device`, that is the CPU.
- Operands broadcast, and dtypes are promoted, as in NumPy 2. See [arrays](arrays.md).
- [This table](array-api.md) has the names of the array API standard against these.
";

/// The text of `docs/operations.md`.
pub fn page() -> String {
    let mut text = INTRODUCTION.to_owned();
    for family in FAMILIES {
        text += &format!("\n## {}\n", family.title);
        text.extend(family.operations.iter().map(entry));
    }
    text
}

fn entry(operation: &Operation) -> String {
    let receiver = match overloads::home(operation) {
        Class::ND => "ND",
        _ => operation.params[0].name,
    };
    let params = &operation.params[usize::from(operation.form == Form::Method)..];
    format!(
        "\n### {name}\n\n`{receiver}.{name}({})` · `nd/{}`\n\n{}\n",
        params.iter().map(parameter).collect::<Vec<_>>().join(", "),
        operation.name().to_kebab_case(),
        overloads::paragraphs(operation, ToLowerCamelCase::to_lower_camel_case).join("\n\n"),
        name = operation.java_name(),
    )
}

fn parameter(param: &Param) -> String {
    let (name, kind) =
        (param.name.to_lower_camel_case(), format!("{:?}", param.kind).to_lowercase());
    let text = if name == kind { name } else { format!("{name}: {kind}") };
    match param.default {
        Some(default) => format!("[{text} = {default}]"),
        None if param.optional => format!("[{text}]"),
        None => text,
    }
}
