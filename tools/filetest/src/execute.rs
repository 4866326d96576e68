//! Runs command lines. The commands of a pipeline run one after another, and each of them must succeed.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Stdio};

use terrace_filecheck::{Error, Options, Source};

use crate::command::{self, Command, Sink};
use crate::script::Script;

/// The exit status of a Rust program that panicked.
const PANIC_STATUS: i32 = 101;
const MAX_REPORTED_LINES: usize = 60;

pub(crate) fn run_script(script: &Script, file: &Path, programs: &BTreeMap<String, PathBuf>) -> Result<(), String> {
    let scratch = tempfile::tempdir().map_err(|error| format!("cannot create a scratch folder: {error}"))?;
    let file = std::path::absolute(file).map_err(|error| error.to_string())?;
    let substitute = |letter| match letter {
        's' => Some(file.display().to_string()),
        'S' | 'p' => file.parent().map(|folder| folder.display().to_string()),
        't' => Some(scratch.path().join("scratch").display().to_string()),
        '%' => Some("%".to_owned()),
        _ => None,
    };
    let runner = Runner { programs, folder: scratch.path() };
    for (number, line) in &script.lines {
        let pipelines = command::parse(line, &substitute);
        let outcome = pipelines.and_then(|pipelines| pipelines.iter().try_for_each(|it| runner.pipeline(it)));
        outcome.map_err(|problem| format!("{}:{number}: RUN: {line}\n{problem}", file.display()))?;
    }
    Ok(())
}

struct Runner<'a> {
    programs: &'a BTreeMap<String, PathBuf>,
    /// The working directory of every command.
    folder: &'a Path,
}

/// A command's standard streams. Pipes are temporary files, so no command can block on one.
struct Streams {
    stdin: File,
    stdout: File,
    stderr: File,
}

impl Runner<'_> {
    fn pipeline(&self, commands: &[Command]) -> Result<(), String> {
        let mut input = None;
        for command in commands {
            let output = self.command(command, input.take());
            input = Some(output.map_err(|error| format!("`{}`: {error}", command.words.join(" ")))?);
        }
        Ok(())
    }

    /// Returns what the command wrote to the pipe.
    fn command(&self, command: &Command, input: Option<File>) -> io::Result<File> {
        let (mut pipe, mut log) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let open = |sink: &Sink| match sink {
            Sink::Pipe => pipe.try_clone(),
            Sink::Log => log.try_clone(),
            Sink::File { path, append } => {
                let mut options = OpenOptions::new();
                options.create(true).write(true).append(*append).truncate(!append).open(self.folder.join(path))
            }
        };
        let stdin = match &command.stdin {
            Some(path) => File::open(self.folder.join(path))?,
            None => input.map_or_else(tempfile::tempfile, Ok)?,
        };
        let stdout = open(&command.stdout)?;
        let stderr = if command.stderr == command.stdout { stdout.try_clone()? } else { open(&command.stderr)? };
        let outcome = self.status(&command.words, Streams { stdin, stdout, stderr });
        pipe.rewind()?;
        log.rewind()?;
        let problem = match outcome {
            Ok(0) => return Ok(pipe),
            Ok(status) => format!("exit status {status}"),
            Err(error) => error.to_string(),
        };
        let mut printed = read_text(log)?;
        if printed.is_empty() {
            printed = read_text(pipe)?.lines().take(MAX_REPORTED_LINES).collect::<Vec<_>>().join("\n");
        }
        Err(io::Error::other(format!("{problem}\n{printed}")))
    }

    /// The exit status. A crash or a misused built-in is an error instead, which `not` cannot turn into a pass.
    fn status(&self, words: &[String], mut streams: Streams) -> io::Result<i32> {
        let Some((name, arguments)) = words.split_first() else { return Err(io::Error::other("a command is missing")) };
        let complaint = match name.as_str() {
            "not" => return Ok(i32::from(self.status(arguments, streams)? == 0)),
            "FileCheck" => self.file_check(arguments, streams.stdin)?,
            "diff" => self.diff(arguments, &streams.stdin)?,
            _ => {
                let status = process::Command::new(self.programs.get(name).map_or(Path::new(name), PathBuf::as_path))
                    .args(arguments)
                    .current_dir(self.folder)
                    .stdin(Stdio::from(streams.stdin))
                    .stdout(streams.stdout)
                    .stderr(streams.stderr)
                    .status()?;
                let code = status.code().filter(|&code| code != PANIC_STATUS);
                return code.ok_or_else(|| io::Error::other(format!("crashed with {status}")));
            }
        };
        complaint.map_or(Ok(0), |complaint| writeln!(streams.stderr, "{complaint}").map(|()| 1))
    }

    fn file_check(&self, arguments: &[String], stdin: File) -> io::Result<Option<String>> {
        let (options, path) = Options::from_arguments(arguments).map_err(io::Error::other)?;
        let (checks, input) = (read_text(File::open(self.folder.join(&path))?)?, read_text(stdin)?);
        let (checks, input) = (Source { name: &path, text: &checks }, Source { name: "the output", text: &input });
        match terrace_filecheck::check(checks, input, &options) {
            Ok(()) => Ok(None),
            Err(Error::Mismatch(report)) => Ok(Some(report)),
            Err(invalid) => Err(io::Error::other(invalid)),
        }
    }

    /// Compares two files, of which `-` is the standard input, and describes the first difference.
    fn diff(&self, arguments: &[String], mut stdin: &File) -> io::Result<Option<String>> {
        let [left_name, right_name] = arguments else {
            return Err(io::Error::other("expected two files and no flags"));
        };
        let mut read = |name: &str| match name {
            "-" => {
                let mut bytes = Vec::new();
                stdin.read_to_end(&mut bytes).map(|_| bytes)
            }
            _ => fs::read(self.folder.join(name)),
        };
        let (left, right) = (read(left_name)?, read(right_name)?);
        let common = left.iter().zip(&right).take_while(|(a, b)| a == b).count();
        let index = left[..common].iter().filter(|&&byte| byte == b'\n').count();
        let line = |bytes: &[u8]| String::from_utf8_lossy(bytes).lines().nth(index).unwrap_or("(the end)").to_owned();
        Ok((left != right).then(|| format!("line {} differs:\n< {}\n> {}", index + 1, line(&left), line(&right))))
    }
}

fn read_text(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
