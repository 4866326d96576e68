//! `terrace completions`, in the shells themselves.

use std::process::Command;

use terrace_filetest::{Trial, trial_requiring};

use crate::sandbox::Sandbox;

/// What is typed after `terrace`, and the one word that the last becomes.
const CASES: [(&str, &str); 10] = [
    ("tra", "translate"),
    ("opt --canonicali", "--canonicalize"),
    ("opt --cse --split-inp", "--split-input-file"),
    ("opt --cse mod", "model.mlir"),
    ("opt --mlir-print-ir-after canonicali", "canonicalize"),
    ("run model.mlir --input we", "weights.npz"),
    ("run --strict", "--strict-fp"),
    ("build --emit sh", "shared"),
    ("doc lina", "linalg"),
    ("completions z", "zsh"),
];

/// Each reads the script `completions`, and prints a line with the offers for each of its arguments.
const BASH: &str = r#"source ./completions
for line; do
  COMP_WORDS=(terrace $line); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  $(complete -p terrace | cut -d' ' -f3) terrace "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
  echo "${COMPREPLY[*]}"
done"#;
const FISH: &str = r#"source ./completions
for line in $argv; echo (complete -C "terrace $line" | cut -f1); end"#;
/// zsh completes only at a terminal, so this types into another zsh, in which ^X reports the line.
const ZSH: &str = r#"zmodload zsh/zpty; zpty z zsh -fi
zpty -w z 'autoload compinit; compinit -Du; source ./completions; report() { print -r -- "<<"$BUFFER">>"; BUFFER= }'
zpty -w z 'zle -N report; bindkey -e "^X" report; PS1=re\ady'
zpty -r z shown '*ready*'
for line; do
  zpty -wn z "terrace $line"$'\t\x18'; zpty -r z shown '*<<terrace*>>*'
  words=(${=${${shown##*<<}%%>>*}}); print -r -- ${words[-1]%=}
done
zpty -d z"#;

pub(crate) fn trials() -> [Trial; 3] {
    [("bash", BASH), ("zsh", ZSH), ("fish", FISH)].map(|(shell, driver)| {
        trial_requiring(&format!("completions: {shell}"), &[shell], move || {
            let sandbox = Sandbox::with(&[("driver", driver.as_bytes()), ("model.mlir", b""), ("weights.npz", b"")]);
            assert!(sandbox.command(&format!("completions {shell} -o completions")).status()?.success());
            let mut command = Command::new(shell);
            command.arg("driver").args(CASES.map(|(typed, _)| typed)).current_dir(sandbox.path(""));
            let output = command.env("HOME", sandbox.path("")).env("TERM", "xterm").output()?;
            assert!(output.stderr.is_empty(), "{output:?}");
            // Passes whose names start as a dialect's are offered beside it.
            let printed = String::from_utf8(output.stdout)?;
            let offers: Vec<_> = printed.lines().map(|line| line.split(' ').min().unwrap_or_default()).collect();
            assert_eq!(offers, CASES.map(|(_, word)| word));
            Ok(())
        })
    })
}
