//! The notation in which rules are written: `e = Exp(x); Div(e, ReduceSum<keepdims=1>(e, axes))`.
//!
//! - A name is a variable or an argument, and `list.2` is one array of a list. `_` is an input that is left out.
//! - Arrays and numbers are converted to the dtype in which the formula computes. Settings, and lists such as
//!   `[0, -1]`, are vectors of `int64`.
//! - `#` before a term converts it to `int64`, `?` to `bool`, and `$` to the dtype of the formula. With one of
//!   these a setting is a scalar. `@` leaves an array as it is.
//! - An operator whose first input is left out is left out too. `Add` or `Mul` with no second gives its first.

use tenure_ir::{DType, Number, Result};

use super::arguments::{Argument, Arguments, refusal};
use super::nodes::Writer;
use crate::file::proto::Attribute;

/// ONNX Runtime has no kernel of `float64` for these.
const ONLY_FLOAT32: &str = "Acos Acosh Asin Asinh Atan Atanh AveragePool Conv ConvTranspose Cosh Det Erf Gelu \
    GlobalAveragePool GlobalMaxPool GridSample Resize Sinh Tan";

struct Formula<'a> {
    out: &'a mut Writer,
    arguments: &'a Arguments,
    dtype: DType,
    rest: &'a str,
    variables: Vec<(&'a str, String)>,
}

/// Adds the nodes of a formula that computes in `dtype`, and gives the names of its results.
pub(super) fn write(
    out: &mut Writer,
    arguments: &Arguments,
    dtype: DType,
    text: &str,
) -> Result<Vec<String>> {
    let mut formula = Formula { out, arguments, dtype, rest: "", variables: Vec::new() };
    let (assignments, results) = text.rsplit_once(';').unwrap_or(("", text));
    for (names, term) in assignments.split(';').filter_map(|line| line.split_once('=')) {
        formula.rest = term;
        let values = formula.term(names.split(',').count())?;
        formula.variables.extend(names.split(',').map(str::trim).zip(values));
    }
    formula.rest = results;
    formula.terms()
}

impl<'a> Formula<'a> {
    fn skip(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).inspect(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| !c.is_alphanumeric() && !"_.-".contains(c));
        let (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        assert!(!word.is_empty(), "a formula is malformed before '{rest}'");
        self.rest = rest;
        word
    }

    fn terms(&mut self) -> Result<Vec<String>> {
        let mut all = self.term(1)?;
        while self.skip(',') {
            all.extend(self.term(1)?);
        }
        Ok(all)
    }

    /// The rest of a list, whose items are numbers or settings.
    fn list(&mut self) -> Result<Vec<i64>> {
        let mut all = Vec::new();
        while !self.skip(']') {
            let word = self.word();
            match word.parse() {
                Ok(number) => all.push(number),
                Err(_) => all.extend(self.arguments.integers(word)?),
            }
            self.skip(',');
        }
        Ok(all)
    }

    /// The next term. If that is an operator, it has so many outputs.
    fn term(&mut self, count: usize) -> Result<Vec<String>> {
        if self.skip('[') {
            let list = self.list()?;
            return Ok(vec![self.out.vector(&list)?]);
        }
        let is_kept = self.skip('@');
        let marks = [('#', DType::Int64), ('?', DType::Bool), ('$', self.dtype)];
        let target = marks.into_iter().find(|mark| self.skip(mark.0)).map(|mark| mark.1);
        let (word, dtype) = (self.word(), target.unwrap_or(self.dtype));
        let made = if let Ok(number) =
            word.parse().map(Number::Int).or_else(|_| word.parse().map(Number::Float))
        {
            return Ok(vec![self.out.scalar(dtype, number)?]);
        } else if word.starts_with(char::is_uppercase) {
            self.operator(word, count)?
        } else if let Some((_, value)) = self.variables.iter().rfind(|variable| variable.0 == word)
        {
            vec![value.clone()]
        } else {
            return self.argument(word, (!is_kept).then_some(dtype), target.is_some());
        };
        made.into_iter()
            .map(|name| self.out.cast(name, target.is_none().then_some(dtype), dtype))
            .collect()
    }

    fn argument(
        &mut self,
        word: &str,
        dtype: Option<DType>,
        is_marked: bool,
    ) -> Result<Vec<String>> {
        let (name, item) = word.split_once('.').unwrap_or((word, ""));
        let (out, target) = (&mut *self.out, dtype.unwrap_or(self.dtype));
        Ok(vec![match self.arguments.get(name) {
            Argument::Absent | Argument::Text(_) => String::new(),
            Argument::Arrays(all) => {
                let chosen = item.parse().map_or(&all[..], |n: usize| &all[n..=n]).iter();
                return chosen
                    .map(|x| out.cast(x.name.clone(), Some(x.dtype), dtype.unwrap_or(x.dtype)))
                    .collect();
            }
            &Argument::Number(number) => out.scalar(target, number)?,
            Argument::Integers(all) if is_marked => out.scalar(target, Number::Int(all[0]))?,
            Argument::Integers(all) => out.vector(all)?,
            Argument::Computed(vector) if is_marked => {
                let scalar = out.node("Squeeze", vec![vector.clone()], Vec::new(), 1)?.remove(0);
                out.cast(scalar, Some(DType::Int64), target)?
            }
            Argument::Computed(vector) => vector.clone(),
        }])
    }

    fn operator(&mut self, kind: &str, count: usize) -> Result<Vec<String>> {
        if self.dtype == DType::Float64 && ONLY_FLOAT32.split(' ').any(|other| other == kind) {
            return Err(refusal("of float64"));
        }
        let mut attributes = Vec::new();
        if self.skip('<') {
            while !self.skip('>') {
                attributes.push(self.attribute()?);
                self.skip(',');
            }
        }
        assert!(self.skip('('), "{kind} has no inputs");
        let mut inputs = self.terms()?;
        assert!(self.skip(')'), "a formula is malformed before '{}'", self.rest);
        if inputs[0].is_empty() || (matches!(kind, "Add" | "Mul") && inputs[1].is_empty()) {
            return Ok(vec![inputs.remove(0)]);
        }
        if kind.starts_with("Reduce") && inputs.get(1).is_some_and(|axes| !axes.is_empty()) {
            attributes.push(Attribute::of_int("noop_with_empty_axes", 1));
        }
        self.out.node(kind, inputs, attributes, count)
    }

    /// `name=value`, where that is an integer, a list, an argument, or a word after a `'`.
    fn attribute(&mut self) -> Result<Attribute> {
        let name = self.word();
        self.skip('=');
        if self.skip('[') {
            return Ok(Attribute::of_ints(name, self.list()?));
        }
        let (is_text, word) = (self.skip('\''), self.word());
        Ok(match (word.parse::<i64>(), self.arguments.get(word)) {
            _ if is_text => Attribute::of_text(name, word),
            (Ok(number), _) => Attribute::of_int(name, number),
            (_, Argument::Text(text)) => Attribute::of_text(name, text),
            (_, Argument::Number(number)) => Attribute::of_float(name, number.to_f64()),
            _ => Attribute::of_int(name, self.arguments.integer(word)?),
        })
    }
}
