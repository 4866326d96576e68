//! A large file is read, verified and printed on several threads. Nothing in the output may show that.

use std::fmt::Write;
use std::process::Command;

use terrace_filetest::{Trial, trial_requiring};

use crate::sandbox::Sandbox;

pub(crate) fn trials() -> [Trial; 2] {
    [
        Trial::test("large files: threads change nothing", || {
            threads_change_nothing();
            Ok(())
        }),
        trial_requiring("large files: printed as mlir-opt prints them", &["mlir-opt-22"], || {
            printed_as_upstream();
            Ok(())
        }),
    ]
}

/// Members of each kind that a thread cannot read or write without knowing something about the rest of the file.
const MEMBERS: [&str; 9] = [
    "func.func @f$(%a: !row) -> !row attributes {m = affine_map<(i) -> (i + $)>, n = #shift} {
       %zero = arith.constant dense<0> : !row loc(#later)
       %0 = arith.addi %a, %zero : !row loc(fused[\"a\":$:1, \"b\":1:1])
       return %0 : !row
     } loc(#later)",
    "func.func private @f$(i32)
       -> memref<4xf32, affine_map<(i) -> (i * $)>>",
    "func.func private @f$() attributes {d = [distinct[7]<unit>, distinct[$]<unit>], t = tensor<1xi1, [distinct[7]<unit>]>}",
    "module {
       func.func private @g() attributes {r = dense_resource<blob> : tensor<1xi32>}
       module { func.func @h(%a: i1 loc(#later)) { return } }
     }",
    "module {
       %outer = arith.constant $ : i32
       func.func @g(%a: i32) -> i32 { return %a : i32 }
       \"x.use\"(%outer) {s = affine_set<(i) : (i - $ >= 0)>} : (i32) -> ()
     }",
    "\"func.func\"() <{sym_name = \"f$\", function_type = () -> ()}> ({
       func.return
     }) : () -> ()",
    "module @m$ { func.func private @g() } func.func @f$() { return }",
    "// func.func @in_a_comment() {\r",
    "\"x.text\"() {s = \"func.func @in_a_string() {\"} : () -> ()",
];

/// Half a megabyte of members, and then `last`.
fn file(last: &str) -> String {
    let (mut text, mut rng) = (String::new(), fastrand::Rng::with_seed(1));
    text += "!row = vector<4xi32>\n#shift = affine_map<(i) -> (i - 1)>\n";
    for number in 100..1_500 {
        // Too many `distinct` attributes would leave the other threads nothing to read.
        let kind = Some(rng.usize(..MEMBERS.len())).filter(|&kind| kind != 2 || rng.usize(..20) == 0).unwrap_or(0);
        writeln!(text, "{}\n// {:250}", MEMBERS[kind].replace('$', &number.to_string()), "").unwrap();
    }
    text + last
        + "\n#later = loc(\"c\":3:4)\n{-# dialect_resources: { builtin: { blob: \"0x0400000001000000\" } } #-}\n"
}

const FLAGS: &str = "in.mlir --allow-unregistered-dialect --mlir-print-debuginfo";

fn threads_change_nothing() {
    let deep = format!("{}{}", "module {\n".repeat(1_000), "}\n".repeat(1_000));
    let too_deep = format!("module {{\n{deep}}}");
    let endings = [
        ("", "func.func @f"),
        (&deep, "func.func @f"),
        (&too_deep, "the nesting of regions is limited"),
        ("!late = i8\nfunc.func private @last(!late)", "@last(i8"),
        ("func.func private @last(!late)\n!late = i8", "undefined symbol alias"),
        ("func.func @last() {\n  return %nothing : i32\n}", "use of undeclared SSA value name '%nothing'"),
        ("%a = arith.constant true\nfunc.func @last(%a: i1) { return }", "redefinition of SSA value '%a'"),
        ("func.func @last() { return loc(#never) }", "location alias was never defined"),
        ("func.func @last() {\nmodule {}\nreturn }", "custom op 'module' is unknown"),
        // The second is an error of the verifier's first round, and so wins.
        (
            "module { func.func @a() { call @b() : () -> ()\nreturn } }\nmodule { \"func.func\"() ({}) : () -> () }",
            "requires attribute",
        ),
    ];
    for (last, expected) in endings {
        let sandbox = Sandbox::with(&[("in.mlir", file(last).as_bytes())]);
        let passes = if last.is_empty() { "--canonicalize --cse" } else { "" };
        let run = |threads: &str| {
            let output = sandbox.command(&format!("opt {FLAGS} {passes}")).env("RAYON_NUM_THREADS", threads).output();
            let output = output.unwrap();
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
        };
        let alone = run("1");
        assert!(alone.contains(expected), "expected {expected}: {alone:.500}");
        assert!(alone == run("4"), "threads change the output when the file ends with {last:.100}");
    }
}

fn printed_as_upstream() {
    let sandbox = Sandbox::with(&[("in.mlir", file("").as_bytes())]);
    let ours = sandbox.command(&format!("opt {FLAGS}")).env("RAYON_NUM_THREADS", "4").output().unwrap();
    let theirs = Command::new("mlir-opt-22").current_dir(sandbox.path("")).args(FLAGS.split(' ')).output().unwrap();
    assert!(theirs.status.success(), "{}", String::from_utf8_lossy(&theirs.stderr));
    let (ours, theirs) = (String::from_utf8(ours.stdout).unwrap(), String::from_utf8(theirs.stdout).unwrap());
    assert_eq!(ours.lines().zip(theirs.lines()).find(|(ours, theirs)| ours != theirs), None);
    assert_eq!(ours.len(), theirs.len());
}
