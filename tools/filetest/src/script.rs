//! The `RUN:` and `REQUIRES:` lines of a test file.

use std::path::Path;

pub(crate) struct Script {
    /// Each command line, continuations joined, with the number of its first line.
    pub(crate) lines: Vec<(usize, String)>,
    /// The programs without which the test cannot run.
    pub(crate) required: Vec<String>,
}

impl Script {
    pub(crate) fn read(file: &Path) -> Result<Script, String> {
        let located = |problem: &str| format!("{}: {problem}", file.display());
        let bytes = std::fs::read(file).map_err(|error| located(&error.to_string()))?;
        let mut script = Script { lines: Vec::new(), required: Vec::new() };
        let mut unfinished: Option<(usize, String)> = None;
        for (number, line) in (1..).zip(String::from_utf8_lossy(&bytes).lines()) {
            match line.trim_start_matches(['/', '#', ';', ' ', '\t', '\u{feff}']).split_once(':') {
                Some(("RUN", text)) => {
                    let (first, mut command) = unfinished.take().unwrap_or((number, String::new()));
                    command += text.trim();
                    match command.strip_suffix('\\') {
                        Some(start) => unfinished = Some((first, format!("{start} "))),
                        None => script.lines.push((first, command)),
                    }
                }
                Some(("REQUIRES", list)) => script.required.extend(list.split(',').map(|name| name.trim().to_owned())),
                Some((keyword @ ("XFAIL" | "UNSUPPORTED" | "DEFINE" | "REDEFINE"), _)) => {
                    return Err(located(&format!("`{keyword}:` on line {number} is not supported")));
                }
                _ => {}
            }
        }
        match (unfinished, script.lines.is_empty()) {
            (Some(_), _) => Err(located("the last RUN line ends in a backslash")),
            (None, true) => Err(located("there is no RUN line")),
            (None, false) => Ok(script),
        }
    }
}
