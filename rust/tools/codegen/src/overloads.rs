//! Which Java signatures an operation has.

use heck::ToLowerCamelCase;
use tenure_ops::ParamKind;
use tenure_ops::catalogue::{Form, Operation, Param};

/// A Java class that has generated methods.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(clippy::upper_case_acronyms, reason = "the names are Java's")]
pub enum Class {
    NDArray,
    ND,
    Generator,
    FFT,
}

/// How one overload supplies one parameter.
#[derive(Clone, Copy, PartialEq)]
pub enum Argument {
    /// As the object that the method is called on.
    This,
    /// As a Java parameter of this type.
    Given(&'static str),
    /// Not at all: it is absent, or has its default.
    Omitted,
}

/// One Java signature.
pub struct Overload {
    pub class: Class,
    /// Each of the operation's parameters, with how it is supplied.
    pub arguments: Vec<(&'static Param, Argument)>,
}

impl Overload {
    /// The Java parameters, as types and names.
    pub fn parameters(&self) -> Vec<(&'static str, String)> {
        let given = self.arguments.iter().filter_map(|&(param, argument)| match argument {
            Argument::Given(java_type) => Some((java_type, param.name.to_lower_camel_case())),
            _ => None,
        });
        given.collect()
    }
}

/// The class that has the operation, apart from forms with a number on the left.
pub fn home(operation: &Operation) -> Class {
    match (operation.form, operation.params[0].kind) {
        (Form::Function, _) => Class::ND,
        (Form::Fourier, _) => Class::FFT,
        (Form::Method, ParamKind::Generator) => Class::Generator,
        (Form::Method, _) => Class::NDArray,
    }
}

/// The Java type of its result.
pub fn result(operation: &Operation) -> &'static str {
    operation.record.unwrap_or(if operation.gives_list() { "List<NDArray>" } else { "NDArray" })
}

/// Whether Java may pass null for a parameter. Overloads could not tell such parameters apart, or
/// would be too many.
pub fn is_nullable(operation: &Operation, param: &Param) -> bool {
    let is_list = matches!(param.kind, ParamKind::Sizes | ParamKind::Axes);
    let has_both = || operation.params.iter().any(|param| param.kind == ParamKind::Sizes);
    param.optional
        && (param.kind == ParamKind::Array
            || (is_list && operation.form == Form::Fourier && has_both()))
}

/// Every signature: each choice of parameters, in each of their Java types. Of two that Java could not
/// tell apart, the one that gives the earlier parameters stays.
pub fn of(operation: &Operation) -> Vec<Overload> {
    let params = operation.params;
    let mut overloads = Vec::new();
    for given in choices_of_parameters(operation) {
        let last = given.iter().rposition(|&given| given);
        let options = params.iter().enumerate().map(|(i, param)| match given[i] {
            true => {
                let types = java_types(operation, param, Some(i) == last);
                types.iter().copied().map(Argument::Given).collect()
            }
            false => vec![Argument::Omitted],
        });
        let all = product(options).into_iter().map(|row| params.iter().zip(row).collect());
        overloads.extend(all.filter_map(|arguments| place(operation, arguments)));
    }
    let key = |overload: &Overload| {
        let erased = |(java_type, _): (&str, _)| {
            java_type.replace("@Nullable ", "").replace("...", "[]").replace(' ', "")
        };
        (overload.class, Vec::from_iter(overload.parameters().into_iter().map(erased)))
    };
    let keys = Vec::from_iter(overloads.iter().map(key));
    let kept =
        overloads.into_iter().enumerate().filter(|&(n, _)| !keys[n + 1..].contains(&keys[n]));
    kept.map(|(_, overload)| overload).collect()
}

/// Optional parameters come and go one by one; arrays, and those with defaults, are given from the
/// first on.
fn choices_of_parameters(operation: &Operation) -> Vec<Vec<bool>> {
    let params = operation.params;
    let can_omit = |param: &Param| param.optional || param.default.is_some();
    let mut choices =
        product(params.iter().map(|p| if can_omit(p) { vec![false, true] } else { vec![true] }));
    choices.retain(|given| {
        let defaulted = params
            .iter()
            .zip(given)
            .filter(|(param, _)| param.default.is_some() || is_nullable(operation, param));
        let has = |name: &str| params.iter().position(|param| param.name == name).map(|n| given[n]);
        // NumPy's `fft(x, 256)` gives a length, and Java would take that `int` for an axis.
        let misleads = operation.form == Form::Fourier
            && [has("n"), has("axis"), has("norm")] == [Some(false), Some(true), Some(false)];
        let is_half_a_range = has("low") != has("high") && params.iter().any(|p| p.name == "bins");
        defaulted.map(|(_, &given)| !given).is_sorted() && !misleads && !is_half_a_range
    });
    choices
}

fn java_types(operation: &Operation, param: &Param, last: bool) -> &'static [&'static str] {
    match param.kind {
        ParamKind::Sizes if is_nullable(operation, param) => &["long @Nullable []"],
        ParamKind::Axes if is_nullable(operation, param) => &["int @Nullable []"],
        ParamKind::Operand if param.written == "ArrayOrLong" => &["NDArray", "long"],
        ParamKind::Operand if param.written == "ArrayOrFlag" => &["NDArray", "boolean"],
        ParamKind::Array if param.optional => &["@Nullable NDArray"],
        ParamKind::Text => &["String"],
        ParamKind::Array => &["NDArray"],
        ParamKind::Arrays => &["List<NDArray>"],
        ParamKind::Operand => &["NDArray", "double", "long", "Scalar"],
        ParamKind::Number => &["double", "long", "Scalar"],
        ParamKind::Int => &["int"],
        ParamKind::Long => &["long"],
        ParamKind::Double => &["double"],
        ParamKind::Flag => &["boolean"],
        ParamKind::DType => &["DType"],
        ParamKind::Device => &["Device"],
        ParamKind::Axes if last => &["int..."],
        ParamKind::Axes => &["int[]"],
        ParamKind::Sizes if last => &["long...", "Shape"],
        ParamKind::Sizes => &["Shape"],
        ParamKind::Pair => &["int", "int[]"],
        ParamKind::Indices if last => &["String", "Index..."],
        ParamKind::Indices => &["String", "Index[]"],
        ParamKind::Generator => &["Generator"],
    }
}

/// Puts a signature in its class, or drops it if nobody needs it.
fn place(
    operation: &Operation,
    mut arguments: Vec<(&'static Param, Argument)>,
) -> Option<Overload> {
    // Java widens a `long` beside a `double`, so numbers that are not operands share one type.
    // Pairs do too, which keeps their overloads few.
    for kind in [ParamKind::Number, ParamKind::Pair] {
        let of_kind = arguments.iter().filter(|(param, _)| param.kind == kind);
        let mut types = of_kind.map(|&(_, argument)| argument).filter(|&a| a != Argument::Omitted);
        if types.next().is_some_and(|first| types.any(|other| other != first)) {
            return None;
        }
    }
    let is_object = |argument| matches!(argument, Argument::Given("NDArray" | "Generator"));
    let class = match operation.form {
        Form::Function | Form::Fourier => home(operation),
        Form::Method if is_object(arguments[0].1) => {
            arguments[0].1 = Argument::This;
            home(operation)
        }
        // A number has no methods, so `1 - x` is `ND.sub(1, x)`.
        Form::Method => {
            arguments.iter().any(|&(_, argument)| is_object(argument)).then_some(Class::ND)?
        }
    };
    Some(Overload { class, arguments })
}

/// Every way to pick one item from each list.
fn product<T: Copy>(lists: impl Iterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.fold(vec![vec![]], |rows, list| {
        rows.iter().flat_map(|row| list.iter().map(|&item| [row, &[item][..]].concat())).collect()
    })
}

/// The operation's doc comment as paragraphs, with its parameters' names passed through `rename`.
pub fn paragraphs(operation: &Operation, rename: impl Fn(&str) -> String) -> Vec<String> {
    let lines = operation.doc.split(|line| line.trim().is_empty());
    let rename_all = |text: String| {
        (operation.params.iter()).fold(text, |text, p| {
            text.replace(&format!("`{}`", p.name), &format!("`{}`", rename(p.name)))
        })
    };
    lines.map(|lines| rename_all(lines.concat().trim().to_owned())).collect()
}
