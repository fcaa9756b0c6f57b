//! Finding and loading NVIDIA's libraries.
//!
//! `cudarc` would take the first of a name that the loader finds, whatever its release. But code from
//! CUDA 13 does not run on a driver for 12, and a machine may well have both.

use std::env;
use std::path::{Path, PathBuf};

use libloading::Library;
use tenure_ir::{Result, error};

/// If it is set, the only directories in which to look. One may be pip's folder `nvidia`.
pub(super) const PATH_VARIABLE: &str = "TENURE_CUDA_PATH";

/// A library that stays loaded for good.
pub(super) struct Found {
    library: &'static Library,
    /// Only a file name if the system's loader found it.
    pub(super) path: PathBuf,
}

/// Where pip puts the libraries of CUDA 13 and of CUDA 12, under its folder `nvidia`.
const IN_PIP: [&str; 3] = ["cu13", "cuda_nvrtc", "cublas"];

/// Each library that loads under one of these names, which are for Linux and for Windows. What it
/// `needs` is loaded first from the same directory, or the system might take that from another release.
pub(super) fn search(
    names: [String; 2],
    needs: Option<[String; 2]>,
) -> impl Iterator<Item = Found> {
    let own = |[linux, windows]: [String; 2]| if cfg!(windows) { windows } else { linux };
    let (name, needs) = (own(names), needs.map(own));
    directories().into_iter().filter_map(move |directory| {
        let path = directory.join(&name);
        // The system's loader finds both by itself.
        if let Some(needed) = needs.as_ref().filter(|_| path.is_absolute() && path.is_file()) {
            load(&directory.join(needed));
        }
        load(&path)
    })
}

fn directories() -> Vec<PathBuf> {
    let inside =
        if cfg!(windows) { &["bin", "bin/x64", "bin/x86_64"][..] } else { &["lib64", "lib"] };
    let folders_of = |home: PathBuf| inside.iter().map(move |folder| home.join(folder));
    if let Some(list) = env::var_os(PATH_VARIABLE) {
        let with_packages = |path: PathBuf| {
            let packages = IN_PIP.map(|package| path.join(package));
            [path].into_iter().chain(packages.into_iter().flat_map(folders_of))
        };
        let listed = env::split_paths(&list).filter_map(|path| std::path::absolute(path).ok());
        return listed.flat_map(with_packages).collect();
    }
    let homes = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"].into_iter().filter_map(env::var_os);
    let homes = homes.map(PathBuf::from).chain(cfg!(unix).then(|| "/usr/local/cuda".into()));
    let known = homes.filter(|home| home.is_absolute()).flat_map(folders_of);
    [PathBuf::new()].into_iter().chain(known).collect()
}

pub(super) fn load(path: &Path) -> Option<Found> {
    // SAFETY: this runs only the initialisers of NVIDIA's library.
    let library = unsafe { Library::new(path) };
    let library = library.inspect_err(|why| log::debug!("{}: {why:?}", path.display())).ok()?;
    Some(Found { library: Box::leak(library.into()), path: path.into() })
}

impl Found {
    /// # Safety
    ///
    /// `F` must be the type of a pointer to the function `name`.
    pub(super) unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type, and the library is never unloaded.
        let symbol = unsafe { self.library.get::<F>(name) };
        Ok(*symbol.map_err(|_| error!(Device, "{} has no function {name}", self.path.display()))?)
    }
}

/// Declares a struct of a library's functions, which all return a status, and its `bind`.
macro_rules! functions {
    ($struct:ident { $($field:ident: $name:literal($($type:ty),*);)+ }) => {
        struct $struct {
            $($field: unsafe extern "C" fn($($type),*) -> std::ffi::c_int,)+
        }

        impl $struct {
            fn bind(library: &Found) -> Result<Self> {
                // SAFETY: the types are those of NVIDIA's header.
                unsafe { Ok(Self { $($field: library.function($name)?,)+ }) }
            }
        }
    };
}

pub(super) use functions;
