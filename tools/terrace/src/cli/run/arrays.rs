//! The files that `--input` and `--output` name.

use std::path::{Path, PathBuf};

use crate::array::{Archive, Array, Compression};
use crate::cli::failure::Failure;
use crate::cli::files::{self, Output};

/// What one `--input` gives.
pub(super) struct Source {
    path: PathBuf,
    bytes: Vec<u8>,
    /// The arrays that are taken, if the file is an archive.
    members: Option<Vec<String>>,
}

impl Source {
    /// Reads `A.npy`, `A.npz` or `A.npz:NAME`. A file with the whole name goes first.
    pub(super) fn open(given: &Path) -> Result<Source, Failure> {
        let member = given.file_name().and_then(|name| name.to_str()?.split_once(".npz:")).filter(|_| !given.exists());
        let path = member.map_or(given.to_owned(), |(stem, _)| given.with_file_name(format!("{stem}.npz")));
        let bytes = std::fs::read(&path).map_err(|error| Failure::io(&path, "read", &error))?;
        let members = match member {
            Some((_, name)) => Some(vec![name.into()]),
            None if Archive::is_archive(&bytes) => {
                let archive = Archive::open(&bytes).map_err(|error| Failure::in_file(&path, error))?;
                Some(in_order(&archive).ok_or_else(|| {
                    let cause = "the archive has arrays with names and without, so their order is unknown";
                    Failure::in_file(&path, format!("{cause}; give each as `--input {}:NAME`", path.display()))
                })?)
            }
            None => None,
        };
        Ok(Source { path, bytes, members })
    }

    /// What messages call each of its arrays.
    pub(super) fn names(&self) -> Vec<String> {
        let path = self.path.display();
        match &self.members {
            Some(members) => members.iter().map(|name| format!("{path}:{name}")).collect(),
            None => vec![path.to_string()],
        }
    }

    pub(super) fn into_arrays(self) -> Result<Vec<Array>, Failure> {
        let arrays = match &self.members {
            Some(names) => Archive::open(&self.bytes).and_then(|it| names.iter().map(|name| it.array(name)).collect()),
            None => Array::from_npy(self.bytes).map(|array| vec![array]),
        };
        arrays.map_err(|error| Failure::in_file(&self.path, error))
    }
}

/// The names in the order of the call to `numpy.savez`. That is lost if it had both kinds of argument.
fn in_order(archive: &Archive) -> Option<Vec<String>> {
    let position = |name: &str| name.strip_prefix("arr_")?.parse::<usize>().ok();
    let mut names: Vec<String> = archive.names().map(String::from).collect();
    names.sort_by_key(|name| position(name));
    let is_positional = |name: &String| position(name).is_some();
    (names.first().map(is_positional) == names.last().map(is_positional)).then_some(names)
}

fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"))
}

/// Says why `outputs` cannot take the `results` of a function.
pub(super) fn check_outputs(outputs: &[PathBuf], results: usize) -> Result<(), String> {
    let found = outputs.len();
    match outputs.iter().rev().skip(1).find(|path| is_archive(path)) {
        Some(path) => Err(format!("{} takes all remaining results, so it must be the last `--output`", path.display())),
        None if found > results => {
            Err(format!("each `--output` takes a result: expected at most {results}, found {found}"))
        }
        None => Ok(()),
    }
}

/// Saves the first results in `outputs`, all or none, and prints the others.
pub(super) fn deliver(mut results: &[Array], outputs: &[PathBuf], compression: Compression) -> Result<(), Failure> {
    let mut drafts = Vec::new();
    for path in outputs {
        let (taken, mut draft);
        (taken, results) = results.split_at(if is_archive(path) { results.len() } else { 1 });
        draft = Output::new(path);
        let written = draft.write(|out| match taken {
            [array] if !is_archive(path) => array.write_npy(out),
            _ => Archive::write(taken, compression, out),
        });
        // A reader that has seen enough of one result must not cost the files of the others.
        if !matches!(written, Err(Failure::ClosedPipe)) {
            drafts.push(written.map(|()| draft)?);
        }
    }
    drafts.into_iter().try_for_each(Output::commit)?;
    results.iter().try_for_each(|array| files::print(&format!("{array}\n")))
}
