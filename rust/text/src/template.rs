//! Chat templates, in the dialect of Jinja that `transformers` sets up.

use std::collections::BTreeMap;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Kwargs;
use minijinja::{Environment, Error, ErrorKind, Value, filters};
use tokenizers::Result;

/// The steps that a template may take, and so many more for each byte of its variables. A step also
/// pays for 64 bytes of memory.
const FUEL: u64 = 1 << 20;
const FUEL_PER_BYTE: u64 = 4;

/// `variables` is a JSON object. So is `date`, which gives what `strftime` has for each code.
pub(crate) fn render(source: &str, variables: &str, date: &str) -> Result<String> {
    let date: BTreeMap<String, String> = serde_json::from_str(date)?;
    let mut env = Environment::new();
    env.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    env.set_fuel(Some(FUEL + FUEL_PER_BYTE * variables.len() as u64));
    env.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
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
    let escaped = filters::tojson(value, indent, named)?.to_string();
    let plain = |part: &str| {
        let unescape =
            |text: String, c: char| text.replace(&format!("\\u{:04x}", c as u32), &c.to_string());
        "<>&'".chars().fold(part.to_owned(), unescape)
    };
    Ok(escaped.split(r"\\").map(plain).collect::<Vec<_>>().join(r"\\"))
}
