//! The constants of Java's `DType`, from the table in rust/ir.

use std::io;

use tenure_ir::DType;

/// The line after which the constants stand. They end with the first line that ends in `);`.
const MARKER: &str =
    "  // These are generated from the table in rust/ir/src/dtype.rs by ./dev codegen.\n";

/// `source` with its constants written afresh.
pub fn complete(source: &str) -> io::Result<String> {
    let missing = || io::Error::other(format!("no constants after a line {MARKER:?}"));
    let (before, rest) = source.split_once(MARKER).ok_or_else(missing)?;
    let (_, after) = rest.split_once(");\n").ok_or_else(missing)?;
    Ok(format!("{before}{MARKER}\n{};\n{after}", DType::ALL.map(constant).join(",\n")))
}

fn constant(dtype: DType) -> String {
    let doc = DType::ALL.iter().fold(dtype.description().to_owned(), |doc, other| {
        doc.replace(&format!("`{other}`"), &format!("{{@link #{}}}", other.name().to_uppercase()))
    });
    let (name, kind, size) = (dtype.name().to_uppercase(), dtype.kind().letter(), dtype.size());
    let precision = dtype.to_real().float_format().map_or(0, |format| format.precision());
    format!("  /** {doc} */\n  {name}('{kind}', {size}, {precision})")
}
