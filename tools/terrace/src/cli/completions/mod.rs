//! `terrace completions`: a script with which a shell completes commands, flags and passes.
//!
//! The flag tables and the pass registry are first turned into [`Completed`] commands, which each shell's module writes out.

mod bash;
mod fish;
mod zsh;

use std::ffi::OsString;

use terrace_ir::{Store, pass};

use super::failure::Failure;
use super::flags::{self, Flag, Interface, Takes};
use super::{COMMANDS, Command, Tool, files, opt};

pub(super) const INTERFACE: Interface = Interface {
    usage: "terrace completions bash|zsh|fish [-o FILE]",
    summary: "Print a script with which a shell completes these commands",
    sections: &[("Flags", &[Flag::value("o", "FILE", "Write the script to FILE")])],
};

type Script = fn(&str, &[Completed]) -> String;

const SHELLS: [(&str, Script); 3] = [("bash", bash::script), ("zsh", zsh::script), ("fish", fish::script)];

/// What can stand in a place.
#[derive(Clone)]
enum Values {
    /// Anything, so nothing is offered.
    Unknown,
    Files,
    Folders,
    Programs,
    /// Each [is plain](is_plain).
    Words(Vec<&'static str>),
}

struct Completed {
    name: &'static str,
    summary: &'static str,
    /// The word that is no flag.
    operand: Values,
    flags: Vec<CompletedFlag>,
}

struct CompletedFlag {
    /// With its dashes.
    name: String,
    /// One line.
    help: String,
    /// The next word, if the flag needs one.
    value: Option<Values>,
}

pub(super) fn main(words: Vec<OsString>, tool: &Tool) -> Result<(), Failure> {
    let Some(arguments) = INTERFACE.parse(words)? else { return files::print(&INTERFACE.help()) };
    let Some((_, script)) = SHELLS.iter().find(|&&(shell, _)| arguments.file.as_os_str() == shell) else {
        return Err(Failure::new("expected a shell: bash, zsh or fish"));
    };
    let program = flags::program();
    if !is_plain(&program) {
        return Err(Failure::new(format!("a shell cannot complete a program named `{program}`")));
    }
    let commands: Vec<_> = COMMANDS.iter().map(|command| completed(command, tool)).collect();
    files::write(&arguments.output(), script(&program, &commands).as_bytes())
}

fn completed(command: &Command, tool: &Tool) -> Completed {
    let help = Flag::switch("help", "List the flags");
    let mut flags: Vec<_> = command.interface.flags().chain([&help]).map(completed_flag).collect();
    if command.name == "opt" {
        let passes = pass::registered().into_iter().filter(|def| is_plain(def.name));
        flags.extend(passes.map(|def| completed_flag(&Flag::switch(def.name, &opt::pass_help(def)))));
    }
    let operand = match command.name {
        "completions" => words(SHELLS.map(|(shell, _)| shell)),
        "doc" => {
            let store = Store::new(&tool.dialects);
            let dialects = store.context().dialects().iter().map(|dialect| dialect.name);
            words(dialects.chain(["passes"]).chain(pass_names()))
        }
        _ => Values::Files,
    };
    Completed { name: command.name, summary: command.interface.summary, operand, flags }
}

fn completed_flag(flag: &Flag) -> CompletedFlag {
    let value = match flag.takes {
        Takes::Nothing | Takes::Optional(_) => None,
        Takes::Value("FOLDER") => Some(Values::Folders),
        Takes::Value("PROGRAM") => Some(Values::Programs),
        Takes::Value(what) if what.starts_with("FILE") => Some(Values::Files),
        Takes::Value(what) if what.starts_with("PASS") => Some(words(pass_names())),
        Takes::Value(what) if what.starts_with(char::is_lowercase) => Some(words(what.split('|'))),
        Takes::Value(_) => Some(Values::Unknown),
    };
    CompletedFlag { name: flags::spell(flag.name), help: flag.help.lines().next().unwrap_or_default().into(), value }
}

fn pass_names() -> impl Iterator<Item = &'static str> {
    pass::registered().into_iter().map(|def| def.name)
}

fn words(all: impl IntoIterator<Item = &'static str>) -> Values {
    Values::Words(all.into_iter().filter(|word| is_plain(word)).collect())
}

/// Whether `word` needs no quotes in any shell. A downstream crate's name that does is left out.
fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_.+".contains(c))
}

/// `text` with a backslash before each of `special`.
fn escaped(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}
