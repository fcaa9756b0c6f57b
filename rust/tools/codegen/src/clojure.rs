//! The generated Clojure: one function for each operation.
//!
//! This decides a function's arities and documentation. The macro `tenure.impl.call/operation`
//! converts the arguments and calls the operation by name.

use heck::ToKebabCase;
use tenure_ops::ParamKind;
use tenure_ops::catalogue::{FAMILIES, Form, Operation, Param};

use crate::overloads;

const HEADER: &str = "\
;; Generated from the catalogue in rust/ops by ./dev codegen.

(in-ns 'tenure.array)
";

const TRUTHY: &str = "The result is an array, which is truthy even if it holds false. \
For a condition, use [[all?]], [[any?]], [[equal?]] or [[close?]].";

/// The columns of a docstring, after its indentation.
const DOC_WIDTH: usize = 78;

/// The text of `tenure/array/operations.clj`.
pub fn source() -> String {
    let mut text = HEADER.to_owned();
    for family in FAMILIES {
        text += &format!("\n;;; {}\n", family.title);
        text.extend(family.operations.iter().map(function));
    }
    text
}

/// The calls that a function takes, from the shortest to the longest.
pub fn usages(operation: &Operation) -> Vec<String> {
    let options = if operation.params.iter().any(can_omit) { "options?" } else { "" };
    let usage =
        |list: &Vec<&Param>| then(&format!("nd/{} {}", name(operation), names(list)), options);
    positional_lists(operation).iter().map(|list| format!("({})", usage(list).trim_end())).collect()
}

/// The sentence that lists a function's options, if it has any.
pub fn options(operation: &Operation) -> Option<String> {
    let option = |param: &Param| {
        let default = param.default.map(|value| format!(" (default {value})"));
        format!("`:{}`{}", param.name.to_kebab_case(), default.unwrap_or_default())
    };
    let options = Vec::from_iter(operation.params.iter().filter(|p| can_omit(p)).map(option));
    (!options.is_empty()).then(|| format!("Options: {}.", options.join(", ")))
}

fn function(operation: &Operation) -> String {
    let hint = if operation.gives_list() { "java.util.List" } else { "NDArray" };
    let head = format!("\n(defn ^{hint} {}\n  \"{}\"", name(operation), docstring(operation));
    let lists = positional_lists(operation);
    let longest = names(&lists[lists.len() - 1]);
    if !operation.params.iter().any(can_omit) {
        return format!("{head}\n  [{longest}]\n  {})\n", call(operation, "nil", "    "));
    }
    let arglists: Vec<String> =
        lists.iter().map(|list| format!("[{}]", then(&names(list), "options?"))).collect();
    let short_arities: String = (0..lists.len()).map(|i| arity(operation, &lists, i)).collect();
    format!(
        "{head}\n  {{:arglists '({})}}{short_arities}\n  ([{}]\n   {}))\n",
        arglists.join(" "),
        then(&longest, "options"),
        call(operation, "options", "     "),
    )
}

/// The parameters that a caller may give by position, from the fewest to the most.
///
/// Those that can be left out join from the left. A dtype, a device or a flag goes by name alone,
/// since a bare `true` tells the reader nothing.
fn positional_lists(operation: &Operation) -> Vec<Vec<&'static Param>> {
    let params = operation.params;
    let can_join = |p: &Param| {
        can_omit(p) && !matches!(p.kind, ParamKind::DType | ParamKind::Device | ParamKind::Flag)
    };
    let joining: Vec<&str> = params.iter().filter(|p| can_join(p)).map(|p| p.name).collect();
    (0..=joining.len())
        .map(|n| params.iter().filter(|p| !can_omit(p) || joining[..n].contains(&p.name)).collect())
        .collect()
}

/// The arity for `lists[i]`, whose last argument may instead be the options of `lists[i - 1]`.
/// Either way it calls the longest arity, with `nil` for what is missing.
fn arity(operation: &Operation, lists: &[Vec<&Param>], i: usize) -> String {
    let arguments: Vec<String> = lists[i].iter().map(|p| p.name.to_kebab_case()).collect();
    let is_shadowed = operation.params.iter().any(|p| p.name == operation.name());
    let callee = format!("{}{}", if is_shadowed { "tenure.array/" } else { "" }, name(operation));
    let forward = |given: &[&Param], options: &str| {
        let values: Vec<&str> = (lists[lists.len() - 1].iter())
            .map(|param| given.iter().position(|p| p.name == param.name))
            .map(|position| position.map_or("nil", |at| &arguments[at]))
            .collect();
        format!("({callee} {})", then(&values.join(" "), options))
    };
    let plain = forward(&lists[i], "nil");
    let body = match arguments.last() {
        Some(last) if i > 0 => {
            format!("(if (core/map? {last})\n     {}\n     {plain})", forward(&lists[i - 1], last))
        }
        _ => plain,
    };
    format!("\n  ([{}]\n   {body})", arguments.join(" "))
}

fn call(operation: &Operation, options: &str, indent: &str) -> String {
    let receiver = match operation.form {
        Form::Method => ".",
        Form::Function => "ND/",
        Form::Fourier => "FFT/",
    };
    let params: String = (operation.params.iter())
        .map(|param| format!("\n{indent}[{}]", parameter(operation, param)))
        .collect();
    let (name, method) = (name(operation), operation.java_name());
    let gives = if operation.gives_list() { ":list" } else { ":array" };
    format!("(call/operation \"{name}\" {receiver}{method} {gives} {options}{params})")
}

fn parameter(operation: &Operation, param: &Param) -> String {
    let kind = format!("{:?}", param.kind).to_lowercase();
    let text = format!("{} :{kind}", param.name.to_kebab_case());
    if param.kind == ParamKind::DType && widens(operation) {
        let takes_numbers = operation.params.iter().any(|p| p.kind == ParamKind::Number);
        let default = if takes_numbers { ":of-numbers" } else { ":float64" };
        return format!("{text} :optional {default}");
    }
    match param.default {
        Some(default) => format!("{text} :optional {default}"),
        None if param.optional => format!("{text} :optional"),
        None => text,
    }
}

/// Whether it is a factory that defaults to `float32`. Clojure has doubles alone, so there the
/// default is `float64`. The catalogue records an optional dtype's default only in the doc.
fn widens(operation: &Operation) -> bool {
    let takes_array =
        |p: &Param| matches!(p.kind, ParamKind::Array | ParamKind::Arrays | ParamKind::Operand);
    operation.params.iter().any(|p| p.kind == ParamKind::DType && p.optional)
        && !operation.params.iter().any(takes_array)
        && operation.doc.iter().any(|line| line.contains("`float32`"))
}

fn docstring(operation: &Operation) -> String {
    let mut paragraphs = overloads::paragraphs(operation, ToKebabCase::to_kebab_case);
    if widens(operation) {
        paragraphs = paragraphs.iter().map(|text| text.replace("`float32`", "`float64`")).collect();
    }
    // The catalogue's docs say "Tests" of exactly the operations that give booleans.
    if paragraphs[0].starts_with("Tests ") {
        paragraphs.push(TRUTHY.to_owned());
    }
    paragraphs.extend(options(operation));
    let wrapped: Vec<String> = paragraphs.iter().map(|text| wrap(text)).collect();
    wrapped.join("\n\n  ").replace('\\', "\\\\").replace('"', "\\\"")
}

fn wrap(paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < DOC_WIDTH => *line = then(line, word),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n  ")
}

fn can_omit(param: &Param) -> bool {
    param.optional || param.default.is_some()
}

fn name(operation: &Operation) -> String {
    operation.name().to_kebab_case()
}

fn names(params: &[&Param]) -> String {
    params.iter().map(|param| param.name.to_kebab_case()).collect::<Vec<_>>().join(" ")
}

/// `words`, which may be none, and then one more.
fn then(words: &str, word: &str) -> String {
    format!("{words} {word}").trim_start().to_owned()
}
