//! The members of an archive: what a listing says of each, and which of them a load is for.

use std::collections::HashMap;

use tenure_ir::{DType, Error, ErrorKind, Result, cancel, error};
use tenure_memory::Array;

use crate::Supply;

/// Arrays with their names, in a file's order.
pub type Named = Vec<(String, Array)>;

/// The keys and values that a safetensors file holds beside its arrays.
pub type Metadata = Vec<(String, String)>;

/// The most names that a message lists.
const SHOWN: usize = 8;

/// What the headers of an archive say of one of its members.
#[derive(Debug)]
pub struct Member {
    /// The name by which it is loaded.
    pub name: String,
    /// Its dtype as the file spells it. This is empty if it is no array.
    pub stored_dtype: String,
    /// Its shape, if it is an array.
    pub shape: Option<Vec<usize>>,
    /// The dtype with which it loads, or the reason why it does not.
    pub dtype: Result<DType>,
}

impl Member {
    /// A member whose header could not be read. A `cause` that is no fault of the file is returned.
    pub(crate) fn unknown(name: &str, cause: Error) -> Result<Self> {
        if !matches!(cause.kind(), ErrorKind::Format | ErrorKind::Io) {
            return Err(cause);
        }
        Ok(Self { name: name.into(), stored_dtype: String::new(), shape: None, dtype: Err(cause) })
    }
}

/// The members that a load is for.
#[derive(Clone, Copy)]
pub enum Choice<'a> {
    All,
    /// Those that the caller named, each once.
    Named(&'a [String]),
    /// Those that an index sends to one shard, when the caller asked for `all` or for some.
    Indexed {
        names: &'a [String],
        all: bool,
    },
}

impl Choice<'_> {
    /// Where each chosen member is among `members`, whose names must differ.
    pub fn positions<T>(self, supply: Supply, members: &[(String, T)]) -> Result<Vec<usize>> {
        let by_name = positions_by_name(supply, members, ErrorKind::Format)?;
        let (Self::Named(names) | Self::Indexed { names, .. }) = self else {
            return supply.collect((0..members.len()).map(Ok));
        };
        supply.collect(names.iter().map(|name| match (by_name.get(name.as_str()), self) {
            (Some(&position), _) => Ok(position),
            (None, Self::Indexed { .. }) => {
                Err(error!(Format, "it has no array '{name}', though the index says so"))
            }
            (None, _) => Err(error!(
                Argument,
                "it has no array '{name}'. It has {}. listMembers gives every name.",
                some_of(members.iter().map(|(name, _)| name))
            )),
        }))
    }

    /// Names a member that cannot be loaded, and tells a caller who asked for all how to go on.
    pub fn refusal(self, name: &str, cause: Error) -> Error {
        let cause = cause.about(format_args!("array '{name}'"));
        match (self, cause.kind()) {
            (Self::All | Self::Indexed { all: true, .. }, ErrorKind::Format) => error!(
                Format,
                "{}. To load the other arrays, pass their names to loadAll or mapAll. listMembers \
                 shows which can be loaded.",
                cause.to_string().trim_end_matches('.')
            ),
            _ => cause,
        }
    }
}

/// The position of each name. One that is repeated is an error of this kind.
pub fn positions_by_name<'a, T>(
    supply: Supply,
    named: &'a [(String, T)],
    if_repeated: ErrorKind,
) -> Result<HashMap<&'a str, usize>> {
    supply.admit(2 * named.len() * size_of::<(&str, usize)>())?;
    let mut positions = HashMap::with_capacity(named.len());
    for (position, (name, _)) in named.iter().enumerate() {
        cancel::poll(64 + name.len());
        if positions.insert(name.as_str(), position).is_some() {
            return Err(Error::new(if_repeated, format!("two arrays are named '{name}'")));
        }
    }
    Ok(positions)
}

/// The first few names in quotes, for a message.
pub fn some_of(names: impl ExactSizeIterator<Item = impl std::fmt::Display>) -> String {
    let count = names.len();
    let shown = names.take(SHOWN).map(|name| format!("'{name}'")).collect::<Vec<_>>().join(", ");
    match count {
        0 => "none".into(),
        1..=SHOWN => shown,
        _ => format!("{shown} and {} more", count - SHOWN),
    }
}

/// Refuses to save two arrays under one name.
pub fn check_names(supply: Supply, arrays: &[(String, Array)]) -> Result<()> {
    positions_by_name(supply, arrays, ErrorKind::Argument).map(drop)
}
