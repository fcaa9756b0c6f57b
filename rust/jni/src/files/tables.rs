//! Loading and saving tables of text, by path or through a pipe that `name` stands for in errors.

use jni::objects::{JObject, JObjectArray, JString};
use tenure_formats::text::{self as tables, Options, Wanted};
use tenure_ir::{Result, error};

use super::{Strings, deliver, names_if_any, path as native_path, strings, supply};
use crate::boundary::{Jvm, natives};
use crate::devices::fetch;
use crate::pipe::{beside, through};
use crate::resources::{self, on_host};

natives!(
    in bridge.NativeFiles:

    fn loadTable<'l>(
        jvm: &mut Jvm,
        workspace: i64,
        path: JString<'l>,
        format: Strings<'l>,
        matrix: bool,
        names: Strings<'l>,
    ) -> Result<JObjectArray<'l>> {
        let (path, options) = (native_path(jvm, &path)?, options(jvm, &format)?);
        let names = names_if_any(jvm, &names)?;
        let wanted = wanted(matrix, names.as_deref());
        let table = on_host(workspace, |cx| tables::load(cx.allocator().into(), &path, wanted, &options));
        table.and_then(|table| deliver(jvm, &table.arrays, &table.warnings))
    }

    fn readTable<'l>(
        jvm: &mut Jvm,
        workspace: i64,
        name: JString<'l>,
        source: JObject<'l>,
        format: Strings<'l>,
        matrix: bool,
        names: Strings<'l>,
    ) -> Result<JObjectArray<'l>> {
        let (name, options) = (jvm.string(&name)?, options(jvm, &format)?);
        let names = beside(jvm, &source, |jvm| names_if_any(jvm, &names))?;
        let table = through(jvm, &source, workspace, |supply, mut pipe| {
            tables::load_stream(supply, &mut pipe, wanted(matrix, names.as_deref()), &options)
        });
        let table = table.map_err(|error| error.about(name))?;
        beside(jvm, &source, |jvm| deliver(jvm, &table.arrays, &table.warnings))
    }

    fn saveTable<'l>(jvm: &mut Jvm, path: JString<'l>, format: Strings<'l>, handle: i64) -> Result<()> {
        let (path, options) = (native_path(jvm, &path)?, options(jvm, &format)?);
        tables::save(supply(), &path, &fetch(&resources::array(handle)?)?, &options)
    }

    fn writeTable<'l>(
        jvm: &mut Jvm,
        name: JString<'l>,
        target: JObject<'l>,
        format: Strings<'l>,
        handle: i64,
    ) -> Result<()> {
        let (name, options) = (jvm.string(&name)?, options(jvm, &format)?);
        let array = beside(jvm, &target, |_| resources::array(handle))?;
        through(jvm, &target, 0, |supply, mut pipe| {
            tables::save_stream(supply, &mut pipe, &supply.retrying(|_| fetch(&array))?, &options)
        })
        .map_err(|error| error.about(name))
    }
);

fn wanted(matrix: bool, names: Option<&[String]>) -> Wanted<'_> {
    names.map_or(if matrix { Wanted::Matrix } else { Wanted::Columns }, Wanted::Named)
}

/// Reads what `TextFormat.encode` wrote.
fn options(jvm: &mut Jvm, format: &Strings) -> Result<Options> {
    let mut missing = strings(jvm, format)?.into_iter();
    let mut next = || missing.next().ok_or_else(|| error!(Internal, "a text format is cut short"));
    Ok(Options {
        separator: next()?.bytes().next(),
        decimal_mark: next()?.bytes().next(),
        header: next()?.parse().ok(),
        skipped_lines: next()?.parse().unwrap_or(0),
        skipped_rows: next()?.parse().unwrap_or(0),
        comment: next()?.strip_prefix('=').map(String::from),
        charset: next()?,
        missing: missing.collect(),
    })
}
