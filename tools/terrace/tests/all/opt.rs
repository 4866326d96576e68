//! `terrace opt`, and what all commands share.

use std::process::Stdio;

use insta::assert_snapshot;

use crate::Test;
use crate::sandbox::Sandbox;

pub(crate) const TESTS: &[Test] = &[
    ("cli: bad flags", bad_flags),
    ("cli: bad files", bad_files),
    ("cli: split input", split_input),
    ("cli: unmet expectations", unmet_expectations),
    ("cli: output is whole or untouched", output_is_whole_or_untouched),
    ("cli: a closed pipe ends quietly", closed_pipe_ends_quietly),
    ("cli: deep nesting fits the stack", deep_nesting_fits_the_stack),
    ("cli: a large module is simplified as its functions are", large_module_is_simplified_as_its_functions_are),
    ("cli: every command has help", every_command_has_help),
];

const GOOD: (&str, &[u8]) = ("good.mlir", b"module @m {}\n");
const BAD: (&str, &[u8]) = ("bad.mlir", b"module @m {} }\n");

fn large_module_is_simplified_as_its_functions_are() {
    let function = |n: usize| {
        format!(
            "func.func @f{n}(%x: i32) -> i32 {{
               %c = arith.constant {n} : i32
               %a = arith.addi %c, %c : i32
               %p = arith.muli %x, %a : i32
               %q = arith.muli %x, %a : i32
               %r = arith.ori %p, %q : i32
               return %r : i32
             }}\n"
        )
    };
    let source = (0..400).map(function).collect::<String>() + "%dead = arith.constant 7 : i8\n";
    let sandbox = Sandbox::with(&[("a.mlir", source.as_bytes())]);
    let print =
        |flags| String::from_utf8(sandbox.command(&format!("opt a.mlir {flags}")).output().unwrap().stdout).unwrap();
    let whole = print("--cse --canonicalize");
    assert!(whole.contains("%c798_i32") && !whole.contains("arith.ori") && !whole.contains(": i8"), "{whole}");
    assert_eq!(whole, print("--cse --canonicalize --mlir-disable-threading"));
    assert_eq!(whole, print("--pass-pipeline=builtin.module(func.func(cse,canonicalize),canonicalize)"));
    assert_eq!(whole, print("--cse --canonicalize=top-down=false"));
}

fn bad_flags() {
    assert_snapshot!(Sandbox::with(&[GOOD]).transcript(&[
        "opt good.mlir --mlir-print-op-generc",
        "opt good.mlir -print-op-generic",
        "opt good.mlir --canonicalise",
        "opt good.mlir --canonicalize=top-dwn=false",
        "opt good.mlir --pass-pipeline=builtin.module(csee)",
        "opt good.mlir --pass-pipeline=builtin.module(cse) --cse",
        "opt good.mlir --mlir-print-ir-after=csee",
        "opt good.mlir --mlir-elide-elementsattrs-if-larger=many",
        "opt good.mlir --verify-each=maybe",
        "opt good.mlir -o",
        "opt good.mlir good.mlir",
    ]));
}

fn bad_files() {
    let files = [GOOD, BAD, ("latin1.mlir", b"module @caf\xe9 {}\n"), ("code.mlirbc", b"ML\xefR\x0dMLIR22\0")];
    assert_snapshot!(Sandbox::with(&files).transcript(&[
        "opt missing.mlir",
        "opt .",
        "opt bad.mlir",
        "opt latin1.mlir",
        "opt code.mlirbc",
        "opt good.mlir -o missing/out.mlir",
        "opt good.mlir -o .",
    ]));
}

fn split_input() {
    let text = b"module @a {}\n// -----\nmodule @b {} }\n// -----\nmodule @c {}\n// ----\n// ===\n";
    let lines = ["opt a.mlir -split-input-file"];
    assert_snapshot!(Sandbox::with(&[("a.mlir", text)]).transcript(&lines));
}

fn unmet_expectations() {
    let text = "\
module {} // expected-error {{never said}}
// -----
// expected-error @+2 {{}}
module {} }
// -----
// expected-warning @below {{}}
module {} }
// -----
// expected-error @next {{}}
";
    let lines = [
        "opt a.mlir --split-input-file --verify-diagnostics -o out.mlir",
        "opt a.mlir --split-input-file --verify-diagnostics=only-expected -o out.mlir",
    ];
    assert_snapshot!(Sandbox::with(&[("a.mlir", text.as_bytes())]).transcript(&lines));
}

fn output_is_whole_or_untouched() {
    let half = ("half.mlir", &b"module {}\n// -----\n}\n"[..]);
    let sandbox = Sandbox::with(&[GOOD, BAD, half, ("out.mlir", b"before")]);
    sandbox.transcript(&[
        "opt bad.mlir -o out.mlir",
        "opt half.mlir --split-input-file -o out.mlir",
        "opt bad.mlir -o new",
    ]);
    assert_eq!(sandbox.read("out.mlir"), b"before");
    sandbox.transcript(&["opt good.mlir -o out.mlir", "opt good.mlir -o good.mlir"]);
    assert_eq!(sandbox.read("out.mlir"), b"module @m {\n}\n\n");
    assert_eq!(sandbox.read("good.mlir"), sandbox.read("out.mlir"));
    assert_eq!(sandbox.file_names(), ["bad.mlir", "good.mlir", "half.mlir", "out.mlir"]);
}

fn closed_pipe_ends_quietly() {
    let sandbox = Sandbox::with(&[GOOD]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command("opt good.mlir").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

fn deep_nesting_fits_the_stack() {
    let nest = |depth| format!("{}{}", "module {\n".repeat(depth), "}\n".repeat(depth));
    let sandbox =
        Sandbox::with(&[("deep.mlir", nest(990).repeat(3).as_bytes()), ("deeper.mlir", nest(100_000).as_bytes())]);
    let status = |line| sandbox.command(line).output().unwrap().status.code();
    assert_eq!(status("opt deep.mlir --pass-pipeline=builtin.module(builtin.module(canonicalize,cse))"), Some(0));
    assert_eq!(status("opt deeper.mlir"), Some(1));
}

fn every_command_has_help() {
    let sandbox = Sandbox::with(&[]);
    assert_snapshot!(sandbox.transcript(&["--help", "otp"]));
    for command in ["opt", "translate", "run"] {
        let help = sandbox.transcript(&[&format!("{command} --help")]);
        assert!(help.contains(&format!("Usage: terrace {command}")) && help.contains("[exit status: 0]"), "{help}");
    }
}
