//! Links an object into a shared library or an executable, with the system's C compiler.
//!
//! No shell runs, and nothing from the module reaches the command line: the object and the result have fixed names in
//! a private folder. Each name that the caller gives is joined to its flag, so it cannot be taken for another.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{fmt, fs, io};

use crate::{System, Triple};

/// What to link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Product {
    /// A shared library.
    SharedLibrary,
    /// A position-independent executable.
    Executable,
    /// An executable that holds its libraries.
    StaticExecutable,
}

/// How to link.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Linker {
    /// The C compiler, such as `cc`.
    pub program: OsString,
    /// The system that it links for.
    pub system: System,
    /// Libraries beyond the C library, without `lib` and the extension.
    pub libraries: Vec<OsString>,
    /// Folders to look for them in.
    pub folders: Vec<PathBuf>,
}

/// Why linking has failed.
#[derive(Debug)]
#[non_exhaustive]
pub enum LinkError {
    /// This program could not be started.
    Start(OsString, io::Error),
    /// The temporary files could not be written or read.
    Files(io::Error),
    /// This program has failed, and printed this.
    Refused(OsString, String),
}

impl Linker {
    terrace_ir::__setters! {
        owned:
        with_program(program: OsString),
        with_system(system: System),
        with_libraries(libraries: Vec<OsString>),
        with_folders(folders: Vec<PathBuf>),
    }

    /// The usual C compiler for `triple`, with no further libraries.
    pub fn new(triple: Triple) -> Linker {
        Linker {
            program: triple.c_compiler().into(),
            system: triple.system,
            libraries: Vec::new(),
            folders: Vec::new(),
        }
    }

    /// The contents of the `product` that is linked from `object`.
    pub fn link(&self, object: &[u8], product: Product) -> Result<Vec<u8>, LinkError> {
        let folder = tempfile::Builder::new().prefix("terrace-").tempdir().map_err(LinkError::Files)?;
        let base = std::path::absolute(folder.path()).map_err(LinkError::Files)?;
        let (input, output) = (base.join("module.o"), base.join("linked"));
        fs::write(&input, object).map_err(LinkError::Files)?;

        let mut command = Command::new(&self.program);
        command.arg(match product {
            Product::SharedLibrary => "-shared",
            Product::Executable => "-pie",
            Product::StaticExecutable => "-static",
        });
        command.arg(input).arg("-o").arg(&output);
        // An empty name would make the flag take the next word.
        let joined = |flag: &str, name: &OsStr| (!name.is_empty()).then(|| OsString::from_iter([flag.as_ref(), name]));
        command.args(self.folders.iter().filter_map(|folder| joined("-L", folder.as_os_str())));
        command.args(self.libraries.iter().filter_map(|library| joined("-l", library)));
        command.arg("-lm").args((self.system != System::Bare).then_some("-pthread")).stdin(Stdio::null());
        let outcome = command.output().map_err(|error| LinkError::Start(self.program.clone(), error))?;
        if !outcome.status.success() {
            let printed = String::from_utf8_lossy(&outcome.stderr).replace(&format!("{}/", base.display()), "");
            return Err(LinkError::Refused(self.program.clone(), printed));
        }
        fs::read(output).map_err(LinkError::Files)
    }
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            LinkError::Start(program, error) => write!(f, "cannot run the linker `{}`: {error}", program.display()),
            LinkError::Files(error) => write!(f, "cannot use the linker's temporary files: {error}"),
            LinkError::Refused(program, printed) => {
                write!(f, "the linker `{}` has failed:\n{}", program.display(), printed.trim_end())
            }
        }
    }
}

impl std::error::Error for LinkError {}
