//! Reading input, and writing output so that a file is replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::failure::Failure;

/// The text of a module, with the name that locations give it.
pub(super) struct Input {
    pub(super) name: String,
    pub(super) bytes: Vec<u8>,
}

impl Input {
    /// Reads a file, or the standard input for `-`.
    pub(super) fn read(path: &Path) -> Result<Input, Failure> {
        let (name, read) = if path == "-" {
            let mut bytes = Vec::new();
            (Path::new("<stdin>"), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
        } else {
            (path, fs::read(path))
        };
        Ok(Input { name: name.display().to_string(), bytes: read.map_err(|error| Failure::io(name, "read", &error))? })
    }
}

/// Writes a whole file, or the standard output for `-`.
pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let mut output = Output::new(path);
    output.write(|out| out.write_all(bytes))?;
    output.commit()
}

/// Whether both paths lead to one regular file.
#[cfg(feature = "native")]
pub(super) fn is_same_file(one: &Path, other: &Path) -> bool {
    let real = |path: &Path| fs::canonicalize(path).ok().filter(|real| path != "-" && real.is_file());
    real(one).is_some_and(|one| Some(one) == real(other))
}

pub(super) fn print(text: &str) -> Result<(), Failure> {
    write(Path::new("-"), text.as_bytes())
}

/// A file that is written under a temporary name beside its destination, and is discarded unless it is committed.
///
/// The standard output, devices and pipes cannot be replaced, so they are written directly.
pub(super) struct Output<'a> {
    path: &'a Path,
    /// Opened on the first write, so that a run that is interrupted before it leaves nothing behind.
    stream: Option<Box<dyn Write>>,
    /// The temporary file and the file that it replaces.
    draft: Option<(PathBuf, PathBuf)>,
    is_executable: bool,
    /// Whether it can be made again from its input, and so need not outlast a power failure.
    is_product: bool,
}

impl<'a> Output<'a> {
    pub(super) fn new(path: &'a Path) -> Self {
        Output { path, stream: None, draft: None, is_executable: false, is_product: false }
    }

    /// A file of machine code. Whoever may read one that `is_executable` may also run it.
    #[cfg(feature = "native")]
    pub(super) fn product(path: &'a Path, is_executable: bool) -> Self {
        Output { path, stream: None, draft: None, is_executable, is_product: true }
    }

    pub(super) fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        let stream = self.stream.take().map_or_else(|| self.open(), Ok);
        let written =
            stream.map(|stream| self.stream.insert(stream)).and_then(|out| write(out).and_then(|()| out.flush()));
        written.map_err(|error| self.failure(&error))
    }

    pub(super) fn commit(mut self) -> Result<(), Failure> {
        self.write(|_| Ok(()))?;
        self.stream = None;
        let Some((temporary, destination)) = &self.draft else { return Ok(()) };
        if self.is_product && exchange(temporary, destination) {
            return Ok(());
        }
        fs::rename(temporary, destination).map_err(|error| self.failure(&error))
    }

    fn open(&mut self) -> io::Result<Box<dyn Write>> {
        static DRAFTS: AtomicUsize = AtomicUsize::new(0);
        // The name of the stream must not lead to replacing a file that the shell has opened for it.
        if self.path == "-" || self.path == "/dev/stdout" {
            return Ok(Box::new(io::stdout()));
        }
        let existing = fs::metadata(self.path).ok();
        let destination = behind_links(self.path)?;
        // An open file that has lost its name, as `/dev/fd/3` may be, cannot be replaced either.
        if existing.as_ref().is_some_and(|existing| !existing.is_file() || !destination.exists()) {
            return Ok(Box::new(File::create(self.path)?));
        }
        let name = format!(".terrace-{}-{}.tmp", std::process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed));
        let temporary = destination.with_file_name(name);
        let file = File::create_new(&temporary)?;
        self.draft = Some((temporary, destination));
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        #[cfg(unix)]
        if self.is_executable {
            use std::os::unix::fs::PermissionsExt;
            let mode = file.metadata()?.permissions().mode();
            file.set_permissions(fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))?;
        }
        Ok(Box::new(file))
    }

    fn failure(&self, error: &io::Error) -> Failure {
        Failure::io(if self.path == "-" { Path::new("<stdout>") } else { self.path }, "write", error)
    }
}

/// Swaps two files in one step, if the system can. Renaming one over the other would first start a write to the disk.
#[cfg(all(feature = "native", target_os = "linux"))]
fn exchange(a: &Path, b: &Path) -> bool {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE).is_ok()
}

#[cfg(not(all(feature = "native", target_os = "linux")))]
fn exchange(_: &Path, _: &Path) -> bool {
    false
}

/// What a symbolic link at `path` leads to, which need not exist. The link stays when that is replaced.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    /// As in Linux.
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..=MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.set_file_name(target);
    }
    Err(io::Error::other("Too many levels of symbolic links"))
}

impl Drop for Output<'_> {
    fn drop(&mut self) {
        self.stream = None;
        if let Some((temporary, _)) = &self.draft {
            let _ = fs::remove_file(temporary);
        }
    }
}
