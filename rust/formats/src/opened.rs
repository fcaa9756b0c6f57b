//! An open file whose format is known, and which reader each kind of request goes to.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use tenure_ir::{Result, error};
use tenure_memory::{Allocator, Array, Mapping};

use crate::detect::{Format, detect};
use crate::failure::unreadable;
use crate::member::Choice;
use crate::npz::Npz;
use crate::shards::Index;
use crate::source::{Bounded, Mapped, Source};
use crate::{Member, Metadata, Named, Supply, npy, safetensors};

#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Map,
}

/// The file is at its start.
pub struct Opened<'a> {
    supply: Supply<'a>,
    path: PathBuf,
    format: Format,
    file: File,
    len: u64,
}

impl<'a> Opened<'a> {
    pub fn new(allocator: Allocator<'a>, path: &Path) -> Result<Self> {
        let mut file = File::open(path).map_err(|cause| error!(Io, "cannot open: {cause}"))?;
        let (format, _) = detect(&mut file)?;
        let len = file.seek(SeekFrom::End(0)).map_err(unreadable)?;
        file.rewind().map_err(unreadable)?;
        Ok(Self { supply: allocator.into(), path: path.into(), format, file, len })
    }

    pub fn array(self, access: Access) -> Result<Array> {
        match self.format {
            Format::Npy => npy::read(&mut *self.source(access)?),
            _ => Err(self.confirmed()?.mistaken()),
        }
    }

    pub fn arrays(self, access: Access, choice: Choice) -> Result<Named> {
        match self.format {
            Format::Npz => self.npz()?.read(choice),
            Format::Safetensors => {
                safetensors::read(self.supply, &mut *self.source(access)?, choice)
            }
            Format::Index => {
                self.index()?.arrays(self.supply, &self.path, choice, |path, choice| {
                    self.shard(path)?.arrays(access, choice)
                })
            }
            Format::Npy => Err(self.format.mistaken()),
        }
    }

    pub fn arrays_and_metadata(self) -> Result<(Named, Metadata)> {
        safetensors::read_with_metadata(
            self.supply,
            &mut *self.safetensors()?.source(Access::Read)?,
        )
    }

    pub fn members(self) -> Result<Vec<Member>> {
        match self.format {
            Format::Npz => self.npz()?.list(),
            Format::Safetensors => safetensors::list(self.supply, &mut *self.source(Access::Read)?),
            Format::Index => {
                self.index()?.members(self.supply, &self.path, |path| self.shard(path)?.members())
            }
            Format::Npy => Err(self.format.mistaken()),
        }
    }

    pub fn metadata(self) -> Result<Metadata> {
        match self.format {
            Format::Npy | Format::Npz => self.confirmed().map(|_| Metadata::new()),
            Format::Safetensors => {
                safetensors::read_metadata(self.supply, &mut &self.file, Some(self.len))
            }
            Format::Index => {
                self.index()?.metadata(self.supply, &self.path, |path| self.shard(path)?.metadata())
            }
        }
    }

    /// Reads on until the format is certain, so that no message calls a file what it is not.
    fn confirmed(&self) -> Result<Format> {
        match self.format {
            Format::Npz => self.npz().map(|_| self.format),
            Format::Index => self.index().map(|_| self.format),
            Format::Npy | Format::Safetensors => Ok(self.format),
        }
    }

    fn npz(&self) -> Result<Npz<'_>> {
        Npz::open(self.supply, &self.file, self.len)
    }

    fn index(&self) -> Result<Index> {
        Index::read(self.supply, &self.file)
    }

    fn shard(&self, path: &Path) -> Result<Self> {
        Self::new(self.supply.allocator, path)?.safetensors()
    }

    fn safetensors(self) -> Result<Self> {
        match self.format {
            Format::Safetensors => Ok(self),
            _ => Err(self.confirmed()?.not_safetensors()),
        }
    }

    fn source(self, access: Access) -> Result<Box<dyn Source + 'a>> {
        Ok(match access {
            Access::Read => {
                Box::new(Bounded(self.supply, BufReader::new(self.file).take(self.len)))
            }
            Access::Map => Box::new(Mapped::new(self.supply.allocator, Mapping::new(&self.file)?)),
        })
    }
}
