//! The script for fish.

use std::fmt::Write;

use super::{Completed, Values, escaped};

pub(super) fn script(program: &str, commands: &[Completed]) -> String {
    let mut text = format!("complete -c {program} -f\n");
    let mut line = |condition: &str, what: &str, help: &str| {
        let _ = writeln!(text, "complete -c {program} -n '{condition}' {what} -d '{}'", escaped(help, "\\'"));
    };
    for command in commands {
        line("test (count (commandline -opc)) = 1", &format!("-a {}", command.name), command.summary);
        let chosen = format!("contains -- {} (commandline -opc)[2]", command.name);
        line(&chosen, &offer(&command.operand), "");
        for flag in &command.flags {
            let name = flag.name.strip_prefix("--").map_or(format!("-o {}", &flag.name[1..]), |it| format!("-l {it}"));
            let value = flag.value.as_ref().map_or(String::new(), |values| format!(" -r {}", offer(values)));
            line(&chosen, &(name + &value), &flag.help);
        }
    }
    text
}

fn offer(values: &Values) -> String {
    match values {
        Values::Unknown => "-f".into(),
        Values::Files => "-F".into(),
        Values::Folders => "-f -a '(__fish_complete_directories)'".into(),
        Values::Programs => "-f -a '(__fish_complete_command)'".into(),
        Values::Words(words) => format!("-f -a '{}'", words.join(" ")),
    }
}
