//! The reference: an index of all operations, and a page for each family.

use std::io;

use heck::ToLowerCamelCase;
use tenure_ops::ParamKind;
use tenure_ops::catalogue::{FAMILIES, Family, Form, Operation};

use crate::clojure;
use crate::overloads::{self, Argument, Class, Overload};

const GENERATED: &str = "<!-- Generated from the catalogue in rust/ops by ./dev codegen. -->\n";

/// A section for each family, under the name of its file.
const EXAMPLES: &str = include_str!("../examples.md");

/// More signatures than this are shown as the shortest and the longest.
const MOST_SIGNATURES: usize = 6;

const INTRODUCTION: &str = "
# Operations

Each family has a page with an example, and with the Java and Clojure signatures of its operations. Scala calls the Java
methods.

- An operation returns new arrays, and leaves its operands as they are.
- Operands broadcast, and dtypes are promoted, as in NumPy 2. [Arrays](arrays.md) has the rules.
- An operation takes [complex numbers](complex.md) only where its entry says so.
- An operation runs on the [device](cuda.md) of its arrays. With no arrays and no `device`, that is the CPU.
- Where a factory defaults to `float32`, it defaults to `:float64` in [Clojure](clojure-reference.md#data-and-dtypes).
- [From NumPy](numpy.md) and [The array API standard](array-api.md) have the names that differ.

| Family | Operations |
|---|---|
";

/// The text of `docs/operations.md`.
pub fn index() -> String {
    let row = |Family { name, title, operations }: &Family| {
        let link = |operation: &Operation| {
            let called = operation.java_name();
            format!("[{called}](operations/{name}.md#{})", called.to_lowercase())
        };
        format!(
            "| [{title}](operations/{name}.md) | {} |\n",
            Vec::from_iter(operations.iter().map(link)).join(", ")
        )
    };
    format!("{GENERATED}{INTRODUCTION}{}", FAMILIES.iter().map(row).collect::<String>())
}

/// The text of a family's page.
pub fn page(Family { name, title, operations }: &Family) -> io::Result<String> {
    let example =
        EXAMPLES.split("\n## ").find_map(|section| section.strip_prefix(&format!("{name}\n")));
    let example =
        example.ok_or_else(|| io::Error::other(format!("examples.md has no section {name}")))?;
    let entries: String = operations.iter().map(entry).collect();
    Ok(format!(
        "{GENERATED}\n# {title}\n\nThis is one family of the [operations](../operations.md).\n{example}{entries}"
    ))
}

fn entry(operation: &Operation) -> String {
    let all = overloads::of(operation);
    let mut shown = Vec::from_iter(all.iter().filter(|overload| is_usual(overload, &all)));
    shown.sort_by_key(|overload| overload.parameters().len());
    let mut notes = Vec::new();
    if shown.len() > MOST_SIGNATURES {
        shown.drain(1..shown.len() - 1);
        notes.push("Java has forms between these two, which leave some parameters out.".to_owned());
    }
    notes.extend(operation.params.iter().enumerate().filter_map(|(n, _)| other_types(n, &all)));
    let defaults = operation.params.iter().filter_map(|param| {
        Some(format!("`{}` is `{}`", param.name.to_lower_camel_case(), param.default?))
    });
    let defaults = Vec::from_iter(defaults).join(", ");
    notes.extend((!defaults.is_empty()).then(|| format!("By default {defaults}.")));
    notes.extend(operation.takes_complex.then(|| "It takes complex numbers.".to_owned()));

    let java = shown.iter().map(|overload| signature(operation, overload));
    let gives = if operation.gives_list() { "a vector of arrays" } else { "an array" };
    let lisp = clojure::usages(operation).pop().map(|usage| format!("{usage} ; gives {gives}"));
    let options = clojure::options(operation).map(|keys| format!("Clojure's o{}", &keys[1..]));
    let mut paragraphs = overloads::paragraphs(operation, ToLowerCamelCase::to_lower_camel_case);
    paragraphs.extend((!notes.is_empty()).then(|| notes.join(" ")).into_iter().chain(options));
    format!(
        "\n## {}\n\n```text\n{}\n```\n\n{}\n",
        operation.java_name(),
        Vec::from_iter(java.chain(lisp)).join("\n"),
        paragraphs.join("\n\n"),
    )
}

/// The Java types that the `n`th parameter has in any of the overloads, the usual one first.
fn types(n: usize, all: &[Overload]) -> Vec<&'static str> {
    let mut types = Vec::new();
    for overload in all {
        let java_type = match overload.arguments[n] {
            (param, Argument::This) if param.kind == ParamKind::Operand => "NDArray",
            (_, Argument::Given(java_type)) => java_type,
            _ => continue,
        };
        types.extend((!types.contains(&java_type)).then_some(java_type));
    }
    types
}

/// Whether it is the first overload that gives these parameters.
fn is_usual(overload: &Overload, all: &[Overload]) -> bool {
    let omits =
        |of: &Overload| Vec::from_iter(of.arguments.iter().map(|pair| pair.1 == Argument::Omitted));
    all.iter()
        .find(|other| omits(other) == omits(overload))
        .is_some_and(|first| std::ptr::eq(first, overload))
}

fn other_types(n: usize, all: &[Overload]) -> Option<String> {
    let (param, types) = (all[0].arguments[n].0, types(n, all));
    let (last, others) =
        types.split_last().filter(|_| types.len() > 1 && param.kind != ParamKind::Axes)?;
    let list = Vec::from_iter(others.iter().map(|java_type| format!("`{java_type}`"))).join(", ");
    let is_receiver = all[0].arguments[n].1 == Argument::This;
    let place =
        if is_receiver { " With a plain value there, call the method of `ND`." } else { "" };
    Some(format!("`{}` may be {list} or `{last}`.{place}", param.name.to_lower_camel_case()))
}

fn signature(operation: &Operation, overload: &Overload) -> String {
    let receiver = match (operation.form, overload.class) {
        (Form::Method, Class::NDArray | Class::Generator) => {
            operation.params[0].name.to_lower_camel_case()
        }
        (_, class) => format!("{class:?}"),
    };
    let parameters = Vec::from_iter(
        overload.parameters().iter().map(|(java_type, name)| format!("{java_type} {name}")),
    );
    format!(
        "{} {receiver}.{}({})",
        overloads::result(operation),
        operation.java_name(),
        parameters.join(", ")
    )
}
