//! Runs the `// RUN:` lines of test files under `cargo test`, with no shell, Python or LLVM installed.
//!
//! ```ignore
//! #[test]
//! fn files() {
//!     Suite::new("test").with_program("my-opt", env!("CARGO_BIN_EXE_my-opt")).assert_passes();
//! }
//! ```
//!
//! To make each file a test of its own, give the target `harness = false` and hand [`Suite::trials`] to [`run`].
//! [`Trial`] and [`Failed`] are those of `libtest-mimic` 0.8, so that tests of your own can join the list.

#![forbid(unsafe_code)]

mod command;
mod execute;
mod script;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

pub use libtest_mimic::{Failed, Trial};

use script::Script;

/// A folder of test files, and the programs that they run.
#[derive(Clone, Debug)]
pub struct Suite {
    root: PathBuf,
    programs: BTreeMap<String, PathBuf>,
}

impl Suite {
    /// The `.mlir` and `.test` files under `root`, except those in a folder named `Inputs`.
    pub fn new(root: impl Into<PathBuf>) -> Suite {
        Suite { root: root.into(), programs: BTreeMap::new() }
    }

    /// Makes the command `name` run the executable at `path`. Other commands are looked up in `PATH`.
    #[must_use]
    pub fn with_program(mut self, name: &str, path: impl Into<PathBuf>) -> Suite {
        self.programs.insert(name.to_owned(), path.into());
        self
    }

    /// One test per file, named by its path under the root. A suite without files is one failing test.
    pub fn trials(&self) -> Vec<Trial> {
        let problem = match self.files() {
            Ok(files) if !files.is_empty() => return files.into_iter().map(|file| self.trial(file)).collect(),
            Ok(_) => "it holds no test files".to_owned(),
            Err(error) => error.to_string(),
        };
        let message = format!("{}: {problem}", self.root.display());
        vec![Trial::test("file tests", move || Err(message.into()))]
    }

    /// Runs all files, as the body of one `#[test]`, and panics after reporting those that fail.
    #[track_caller]
    pub fn assert_passes(&self) {
        let arguments = libtest_mimic::Arguments { quiet: true, ..Default::default() };
        let failed = libtest_mimic::run(&arguments, self.trials()).num_failed;
        assert!(failed == 0, "{failed} of the files in {} failed, as reported above", self.root.display());
    }

    /// Runs the RUN lines of one file in order, up to the first that fails.
    pub fn run_file(&self, file: &Path) -> Result<(), Failed> {
        Ok(execute::run_script(&Script::read(file)?, file, &self.programs)?)
    }

    fn trial(&self, file: PathBuf) -> Trial {
        let name = file.strip_prefix(&self.root).unwrap_or(&file).display().to_string();
        let required = Script::read(&file).map(|script| script.required).unwrap_or_default();
        let external: Vec<_> =
            required.iter().map(String::as_str).filter(|it| !self.programs.contains_key(*it)).collect();
        let suite = self.clone();
        trial_requiring(&name, &external, move || suite.run_file(&file))
    }

    fn files(&self) -> io::Result<Vec<PathBuf>> {
        let (mut files, mut folders) = (Vec::new(), vec![self.root.clone()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder)? {
                let path = entry?.path();
                if path.is_dir() && !path.ends_with("Inputs") {
                    folders.push(path);
                } else if path.extension().is_some_and(|extension| extension == "mlir" || extension == "test") {
                    files.push(path);
                }
            }
        }
        files.sort();
        Ok(files)
    }
}

/// A test that needs `programs` in `PATH`.
///
/// If one is missing, the test is listed as ignored with the reason in its name. When the variable `CI` is set it
/// fails instead, so that a missing oracle cannot pass for agreement.
pub fn trial_requiring(
    name: &str,
    programs: &[&str],
    test: impl FnOnce() -> Result<(), Failed> + Send + 'static,
) -> Trial {
    let folders = env::var_os("PATH").unwrap_or_default();
    let installed = |program: &str| {
        env::split_paths(&folders).any(|folder| folder.join(format!("{program}{}", env::consts::EXE_SUFFIX)).is_file())
    };
    let Some(missing) = programs.iter().find(|program| !installed(program)) else { return Trial::test(name, test) };
    trial_unavailable(name, format!("{missing} is not installed"))
}

/// A test that cannot run on this machine: ignored with `reason` in its name, or failing when the variable `CI` is set.
pub fn trial_unavailable(name: &str, reason: String) -> Trial {
    let in_ci = env::var_os("CI").is_some_and(|value| !value.is_empty());
    Trial::test(format!("{name} ({reason})"), move || Err(reason.into())).with_ignored_flag(!in_ci)
}

/// Runs `trials` as the standard test harness would, with its filters and flags.
pub fn run(trials: Vec<Trial>) -> ExitCode {
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}
