//! The generated Java: the ends of four classes, and the catalogue's fingerprint.

use std::io;

use heck::ToLowerCamelCase;
use tenure_ops::ParamKind;
use tenure_ops::catalogue::{self, Operation, Param};

use crate::overloads::{self, Argument, Class, Overload};

/// The line of a class after which everything is generated.
const MARKER: &str =
    "  // The rest is generated from the catalogue in rust/ops by ./dev codegen.\n";

/// `source` with all that follows its marker written afresh.
pub fn complete(class: Class, source: &str) -> io::Result<String> {
    let (by_hand, _) =
        source.split_once(MARKER).ok_or_else(|| io::Error::other(format!("no line {MARKER:?}")))?;
    // The formatter sorts imports, and drops those that are repeated or unused.
    let imports = "\nimport java.util.List;\nimport org.jspecify.annotations.Nullable;\nimport ";
    let mut text = by_hand.replacen("\nimport ", imports, 1) + MARKER;
    for (number, operation) in catalogue::all().iter().enumerate() {
        for overload in overloads::of(operation).iter().filter(|overload| overload.class == class) {
            text += &method(number, operation, overload);
        }
    }
    Ok(text + "}\n")
}

/// The source of `dev.tenure.internal.bridge.Catalogue`.
pub fn catalogue() -> String {
    format!(
        "// Generated from the catalogue in rust/ops by ./dev codegen.
package dev.tenure.internal.bridge;

/** Identifies the catalogue whose operation numbers the generated methods use. */
final class Catalogue {{
  static final long FINGERPRINT = {:#x}L;

  private Catalogue() {{}}
}}
",
        catalogue::fingerprint()
    )
}

fn method(number: usize, operation: &Operation, overload: &Overload) -> String {
    let parameters = overload.parameters();
    let parameters: Vec<String> =
        parameters.iter().map(|(java_type, name)| format!("{java_type} {name}")).collect();
    format!(
        "\n/** {} */\npublic {}{} {}({}) {{\nreturn {};\n}}\n",
        javadoc(operation, overload),
        if matches!(overload.class, Class::ND | Class::FFT) { "static " } else { "" },
        overloads::result(operation),
        operation.java_name(),
        parameters.join(", "),
        call(number, operation, overload),
    )
}

fn call(number: usize, operation: &Operation, overload: &Overload) -> String {
    match overload.arguments[..] {
        [(first, Argument::This), (second, Argument::Given("NDArray"))]
            if first.kind != ParamKind::Generator && !operation.gives_list() =>
        {
            format!("Call.onTwo({number}, this, {})", second.name.to_lower_camel_case())
        }
        [(_, Argument::This), (index, _)] if operation.name() == "get" => {
            format!("SingleElements.select({number}, this, {})", index.name)
        }
        _ => {
            let steps = overload
                .arguments
                .iter()
                .map(|&(param, argument)| step(operation, param, argument));
            let run = if operation.gives_list() { "runForList" } else { "run" };
            let call = format!("new Call({number}){}.{run}()", steps.collect::<String>());
            operation.record.map_or(call.clone(), |record| format!("{record}.of({call})"))
        }
    }
}

/// The calls on `Call` that encode one argument.
fn step(operation: &Operation, param: &Param, argument: Argument) -> String {
    let name = param.name.to_lower_camel_case();
    let value = match (argument, param.default) {
        (Argument::Omitted, None) => return ".absent()".into(),
        (Argument::Omitted, Some(default)) => default,
        (Argument::This, _) => "this",
        // To Java, `sum()` and `sum(new int[0])` are the same call.
        (Argument::Given("int..."), _) if param.optional => return format!(".axesIfAny({name})"),
        (Argument::Given(_), _) if overloads::is_nullable(operation, param) => {
            return format!(".nullable({name})");
        }
        (Argument::Given(_), _) => &name,
    };
    let encoder = match param.kind {
        ParamKind::Operand | ParamKind::Number => "operand",
        ParamKind::Text => "text",
        ParamKind::Pair if argument != Argument::Given("int[]") => {
            return format!(".put(new int[] {{{value}}})");
        }
        _ => "put",
    };
    format!("{}.{encoder}({value})", if param.optional { ".present()" } else { "" })
}

/// The mistakes that this signature invites, and that no exception can reveal.
fn warnings(overload: &Overload) -> Vec<String> {
    let names = |chosen: fn(&Param, Argument) -> bool| -> Vec<String> {
        (overload.arguments.iter().filter(|&&(param, argument)| chosen(param, argument)))
            .map(|(param, _)| format!("`{}`", param.name.to_lower_camel_case()))
            .collect()
    };
    let mut warnings = Vec::new();
    let nullable = names(|param, argument| {
        param.optional && param.kind == ParamKind::Array && argument != Argument::Omitted
    });
    if !nullable.is_empty() {
        warnings.push(format!(
            "Take care: a null {} is left out, and is no error. `Map.get` gives null for a \
             misspelt name, so pass such a result through `Objects.requireNonNull`.",
            nullable.join(" or ")
        ));
    }
    for axes in names(|param, argument| param.optional && argument == Argument::Given("int...")) {
        let way_out = match names(|param, _| param.name == "keep_dims").first() {
            Some(flag) => format!(" In the form that also takes {flag}, it means none."),
            None => String::new(),
        };
        warnings.push(format!(
            "Take care: an empty array of {axes} is the same call as giving none, so it means all \
             axes.{way_out}"
        ));
    }
    let numbers = names(|param, _| param.kind == ParamKind::Double && param.default.is_some());
    if !numbers.is_empty()
        && !names(|_, argument| argument == Argument::Given("long...")).is_empty()
    {
        warnings.push(format!(
            "Take care: these numbers are sizes, so `(0, 1)` gives an empty array of that shape. \
             To choose {}, pass a `Shape` before them.",
            numbers.join(" and ")
        ));
    }
    warnings
}

fn javadoc(operation: &Operation, overload: &Overload) -> String {
    let mut paragraphs = overloads::paragraphs(operation, ToLowerCamelCase::to_lower_camel_case);
    let defaults: Vec<String> = (overload.arguments.iter())
        .filter(|(_, argument)| *argument == Argument::Omitted)
        .filter_map(|(param, _)| {
            Some(format!("`{}` is {}", param.name.to_lower_camel_case(), param.default?))
        })
        .collect();
    if !defaults.is_empty() {
        paragraphs.push(format!("Here {}.", defaults.join(" and ")));
    }
    let is_null_list = |(_, argument): &(_, Argument)| matches!(argument, Argument::Given(java_type) if java_type.ends_with("@Nullable []"));
    if overload.arguments.iter().any(is_null_list) {
        paragraphs.push("A list that is null has its default.".into());
    }
    paragraphs.extend(warnings(overload));
    let markdown = paragraphs.join("\n *\n * <p>");
    let is_code = [false, true].into_iter().cycle();
    let spans = markdown.split('`').zip(is_code);
    spans
        .map(|(span, is_code)| if is_code { format!("{{@code {span}}}") } else { span.to_owned() })
        .collect()
}
