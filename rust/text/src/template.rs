//! Chat templates, in the dialect of Jinja that `transformers` sets up.

use std::collections::BTreeMap;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, ValueKind};
use minijinja::{Environment, Error, ErrorKind, Value, filters};
use tokenizers::Result;

/// The steps that a template may take, and one more for each byte of its variables. A step also
/// pays for 64 bytes of memory.
const FUEL: usize = 1 << 18;

/// The most bytes in a template, and in the JSON that `tojson` writes.
const MOST_SOURCE: usize = 64 << 10;
const MOST_JSON: usize = 4 << 20;

/// Each byte of a template, and each step, can nest something once more. This is the stack for that.
const STACK_PER_LEVEL: usize = 1 << 10;

/// `variables` is a JSON object. So is `date`, which gives what `strftime` has for each code.
pub(crate) fn render(source: &str, variables: &str, date: &str) -> Result<String> {
    if source.len() > MOST_SOURCE {
        return Err(format!(
            "the template has {} bytes, and the limit is {MOST_SOURCE}",
            source.len()
        )
        .into());
    }
    let fuel = FUEL + variables.len();
    stacker::grow(STACK_PER_LEVEL * (MOST_SOURCE + fuel), || run(source, variables, date, fuel))
}

fn run(source: &str, variables: &str, date: &str, fuel: usize) -> Result<String> {
    let date: BTreeMap<String, String> = serde_json::from_str(date)?;
    let mut env = Environment::new();
    env.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    env.set_fuel(Some(fuel as u64));
    env.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    env.add_test("iterable", |value: &Value| !value.is_none() && value.try_iter().is_ok());
    env.add_filter("tojson", to_json);
    env.add_function("raise_exception", |message: String| {
        Err::<Value, _>(Error::new(ErrorKind::InvalidOperation, message))
    });
    env.add_function("strftime_now", move |format: String| {
        date.iter().fold(format, |text, (code, value)| text.replace(code, value))
    });
    Ok(env.render_named_str("template", source, serde_json::from_str::<Value>(variables)?)?)
}

/// Jinja's filter, without its escapes for HTML.
fn to_json(
    value: &Value,
    indent: Option<Value>,
    named: Kwargs,
) -> std::result::Result<String, Error> {
    named.get::<Option<bool>>("ensure_ascii")?;
    let indent = indent.or(named.get("indent")?);
    if indent.as_ref().and_then(Value::as_usize).is_some_and(|spaces| spaces > 16)
        || !is_modest(value)
    {
        return Err(Error::new(ErrorKind::InvalidOperation, "tojson would write too much"));
    }
    let escaped = filters::tojson(value, indent, named)?.to_string();
    let plain = |part: &str| {
        let unescape =
            |text: String, c: char| text.replace(&format!("\\u{:04x}", c as u32), &c.to_string());
        "<>&'".chars().fold(part.to_owned(), unescape)
    };
    Ok(escaped.split(r"\\").map(plain).collect::<Vec<_>>().join(r"\\"))
}

/// A list can hold another twice, so a few steps can make a value whose text has no end.
fn is_modest(value: &Value) -> bool {
    fn visit(value: &Value, depth: usize, left: &mut usize) -> Option<()> {
        *left = left
            .checked_sub(1 + depth + value.as_str().map_or(0, str::len))
            .filter(|_| depth < 100)?;
        for item in value.as_object().and_then(|_| value.try_iter().ok()).into_iter().flatten() {
            if value.kind() == ValueKind::Map {
                visit(&value.get_item(&item).ok()?, depth + 1, left)?;
            }
            visit(&item, depth + 1, left)?;
        }
        Some(())
    }
    visit(value, 0, &mut { MOST_JSON }).is_some()
}
