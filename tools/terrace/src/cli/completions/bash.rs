//! The script for bash. It does not need the package bash-completion.

use std::fmt::Write;

use super::{Completed, Values};

pub(super) fn script(program: &str, commands: &[Completed]) -> String {
    let names: Vec<_> = commands.iter().map(|command| command.name).collect();
    let (names, cases) = (names.join(" "), commands.iter().map(case).collect::<String>());
    format!(
        r#"_{program}() {{
  local word=$2 before=$3 offer=()
  # bash cuts `--flag=value` into three words.
  if [[ $before == = ]]; then
    before=${{COMP_WORDS[COMP_CWORD-2]}}
  fi
  if ((COMP_CWORD == 1)); then
    offer=(-W '{names} --help --version')
  else
    case ${{COMP_WORDS[1]}} in
{cases}    esac
  fi
  COMPREPLY=()
  if ((${{#offer[@]}})); then
    [[ $offer == -[fd] ]] && compopt -o filenames 2>/dev/null
    local line
    while IFS= read -r line; do COMPREPLY+=("$line"); done < <(compgen "${{offer[@]}}" -- "$word")
  fi
}}
complete -F _{program} {program}
"#
    )
}

fn case(command: &Completed) -> String {
    let mut text = format!("      {})\n        case $before:$word in\n", command.name);
    let mut arm = |pattern: &str, arguments: &str| {
        let _ = writeln!(text, "          {pattern}) offer=({arguments}) ;;");
    };
    for flag in &command.flags {
        flag.value.as_ref().inspect(|values| arm(&format!("{}:*", flag.name), &compgen(values)));
    }
    let flags: Vec<_> = command.flags.iter().map(|flag| flag.name.as_str()).collect();
    arm("*:-*", &format!("-W '{}'", flags.join(" ")));
    arm("*", &compgen(&command.operand));
    text + "        esac ;;\n"
}

/// The arguments with which `compgen` lists `values`.
fn compgen(values: &Values) -> String {
    match values {
        Values::Unknown => String::new(),
        Values::Files => "-f".into(),
        Values::Folders => "-d".into(),
        Values::Programs => "-c".into(),
        Values::Words(words) => format!("-W '{}'", words.join(" ")),
    }
}
