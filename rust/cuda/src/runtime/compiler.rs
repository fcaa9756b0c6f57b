//! Compiling CUDA C++ to machine code, with the NVRTC that suits the driver.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::PathBuf;
use std::{fmt, ptr};

use lazy_static::lazy_static;
use tenure_ir::{Error, Result, ensure, error};

use super::cache;
use super::driver::{self, Card, Driver, MAJORS, OLDEST_CAPABILITY, Version};
use super::libraries::{self, Found, PATH_VARIABLE, functions};
use super::stack::with_large_stack;

/// Without contraction each step rounds as it would alone, so fusing changes no result. Unless told
/// not to, NVRTC on Linux lifts the stack limit of the whole process, which children then inherit.
const OPTIONS: &[&str] = &[
    "--std=c++17",
    "--fmad=false",
    "--device-as-default-execution-space",
    #[cfg(target_os = "linux")]
    "--modify-stack-limit=false",
];

type Program = *mut c_void;
type Strings = *const *const c_char;

functions!(Nvrtc {
    version: "nvrtcVersion"(*mut c_int, *mut c_int);
    architecture_count: "nvrtcGetNumSupportedArchs"(*mut c_int);
    architectures: "nvrtcGetSupportedArchs"(*mut c_int);
    create: "nvrtcCreateProgram"(*mut Program, *const c_char, *const c_char, c_int, Strings, Strings);
    compile: "nvrtcCompileProgram"(Program, c_int, Strings);
    log_size: "nvrtcGetProgramLogSize"(Program, *mut usize);
    log: "nvrtcGetProgramLog"(Program, *mut u8);
    cubin_size: "nvrtcGetCUBINSize"(Program, *mut usize);
    cubin: "nvrtcGetCUBIN"(Program, *mut u8);
    destroy: "nvrtcDestroyProgram"(*mut Program);
});

pub(super) struct Compiler {
    nvrtc: Nvrtc,
    path: PathBuf,
    version: Version,
    /// Such as 90, for `sm_90`.
    pub(super) architectures: Vec<i32>,
}

/// The compiler, or why there is none. The answer stands for the life of the process.
pub(super) fn get() -> Result<&'static Compiler> {
    lazy_static! {
        static ref COMPILER: Result<Compiler> = with_large_stack(find);
    }
    COMPILER.as_ref().map_err(Error::clone)
}

/// The first that knows all the cards, or else the one that knows most.
fn find() -> Result<Compiler> {
    let Driver { version: driver, ref cards } = *driver::get()?;
    let search = |major: i32| {
        libraries::search([format!("libnvrtc.so.{major}"), format!("nvrtc64_{major}0_0.dll")], None)
    };
    let (usable, newer): (Vec<_>, Vec<_>) =
        MAJORS.into_iter().partition(|&major| major <= driver.0);
    let is_recent = |card: &&Card| card.capability >= OLDEST_CAPABILITY;
    let lacks = |compiler: &Compiler| {
        let knows = |card: &&Card| compiler.architectures.contains(&card.architecture());
        cards.iter().filter(is_recent).filter(|card| !knows(card)).count()
    };
    let mut best = None::<Result<Compiler>>;
    let faults = |of: &Result<Compiler>| of.as_ref().map_or(usize::MAX, lacks);
    for found in usable.iter().copied().flat_map(search) {
        best = best.into_iter().chain([Compiler::new(&found)]).min_by_key(faults);
        if best.as_ref().map(faults) == Some(0) {
            break;
        }
    }
    if let Some(best) = best {
        return best;
    }
    let finding = match newer.into_iter().flat_map(search).next() {
        Some(found) => format!("{} is too new for it", found.path.display()),
        None => "NVRTC was not found".into(),
    };
    let package =
        if usable[0] == 12 { "nvidia-cuda-nvrtc-cu12" } else { "nvidia-cuda-nvrtc~=13.0" };
    Err(error!(
        Device,
        "the driver serves CUDA {driver}, but {finding}. Install NVRTC {}, from the CUDA toolkit or \
         with 'pip install {package}', and name its library's directory, or pip's folder nvidia, in {PATH_VARIABLE}.",
        usable[0]
    ))
}

impl Compiler {
    fn new(found: &Found) -> Result<Self> {
        let (nvrtc, mut version, mut count) = (Nvrtc::bind(found)?, Version(0, 0), 0);
        // SAFETY: each pointer is to a local of the right type.
        unsafe {
            check((nvrtc.version)(&mut version.0, &mut version.1))?;
            check((nvrtc.architecture_count)(&mut count))?;
        }
        let mut architectures = vec![0; count as usize];
        // SAFETY: there is room for as many as it has counted.
        check(unsafe { (nvrtc.architectures)(architectures.as_mut_ptr()) })?;
        // NVRTC asks the loader for this by name, which finds it elsewhere only if it is loaded.
        libraries::load(&found.path.with_file_name(match cfg!(windows) {
            true => format!("nvrtc-builtins64_{}{}.dll", version.0, version.1),
            false => format!("libnvrtc-builtins.so.{version}"),
        }));
        Ok(Self { nvrtc, path: found.path.clone(), version, architectures })
    }

    /// The machine code of `source`, from the disk's cache if it is there.
    pub(super) fn cubin(&self, source: &str, architecture: i32) -> Result<Vec<u8>> {
        let target = format!("--gpu-architecture=sm_{architecture}");
        let mut options = [&[target.as_str()], OPTIONS].concat();
        // From this release on it has a cache too, which would keep a second copy of every kernel.
        options.extend((self.version >= Version(12, 9)).then_some("--no-cache"));
        let key = format!("// NVRTC {} {}\n{source}", self.version, options.join(" "));
        cache::get_or_make(&key, || self.compile(source, &options))
    }

    fn compile(&self, source: &str, options: &[&str]) -> Result<Vec<u8>> {
        let text = |text: &str| CString::new(text).expect("it has no zero");
        let (source, options) = (text(source), Vec::from_iter(options.iter().copied().map(text)));
        let pointers: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let (nvrtc, mut program, none) = (&self.nvrtc, ptr::null_mut(), ptr::null());
        // SAFETY: the strings end in zeros, each buffer has the size that NVRTC has asked for, and the
        // program is not used once it is destroyed.
        unsafe {
            check((nvrtc.create)(
                &mut program,
                source.as_ptr(),
                c"tenure.cu".as_ptr(),
                0,
                none,
                none,
            ))?;
            let status = (nvrtc.compile)(program, pointers.len() as c_int, pointers.as_ptr());
            let (size, get) = if status == 0 {
                (nvrtc.cubin_size, nvrtc.cubin)
            } else {
                (nvrtc.log_size, nvrtc.log)
            };
            let mut len = 0;
            let output = check(size(program, &mut len)).and_then(|()| {
                let mut bytes = vec![0; len];
                check(get(program, bytes.as_mut_ptr())).map(|()| bytes)
            });
            (nvrtc.destroy)(&mut program);
            let output = output?;
            ensure!(
                status == 0,
                Device,
                "{self} could not compile a kernel, with status {status}:\n{}",
                String::from_utf8_lossy(&output).trim_end_matches(['\0', '\n'])
            );
            Ok(output)
        }
    }
}

fn check(status: c_int) -> Result<()> {
    ensure!(status == 0, Device, "NVRTC failed with status {status}");
    Ok(())
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NVRTC {} at {}", self.version, self.path.display())
    }
}
