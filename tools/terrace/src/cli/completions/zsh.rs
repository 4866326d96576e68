//! The script for zsh, which works both from a folder of `$fpath` and when it is sourced.

use super::{Completed, CompletedFlag, Values, escaped};

pub(super) fn script(program: &str, commands: &[Completed]) -> String {
    let described =
        |command: &Completed| format!("\n      {}", quoted(&format!("{}:{}", command.name, command.summary)));
    let (names, cases): (String, String) = commands.iter().map(|command| (described(command), case(command))).unzip();
    format!(
        r#"#compdef {program}

_{program}() {{
  if ((CURRENT == 2)); then
    local -a names=({names}
    )
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{cases}  esac
}}

if [[ $funcstack[1] == _{program} ]]; then
  _{program} "$@"
else
  compdef _{program} {program}
fi
"#
    )
}

fn case(command: &Completed) -> String {
    let specs = command.flags.iter().map(spec).chain([format!(":input:{}", action(&command.operand))]);
    let specs: String = specs.map(|spec| format!(" \\\n      {}", quoted(&spec))).collect();
    format!("    {}) _arguments{specs} ;;\n", command.name)
}

/// Any flag may be given again, hence the star.
fn spec(flag: &CompletedFlag) -> String {
    let (name, help) = (&flag.name, escaped(&flag.help, "\\[]:"));
    match &flag.value {
        None => format!("*{name}[{help}]"),
        Some(values) => {
            format!("*{name}{}[{help}]:value:{}", if name.starts_with("--") { "=" } else { "" }, action(values))
        }
    }
}

fn action(values: &Values) -> String {
    match values {
        Values::Unknown => " ".into(),
        Values::Files => "_files".into(),
        Values::Folders => "_files -/".into(),
        Values::Programs => "_command_names -e".into(),
        Values::Words(words) => format!("({})", words.join(" ")),
    }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
