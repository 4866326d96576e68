//! The IR between any two passes of the default pipelines is text that verifies, reads back, and is valid MLIR.

use std::process::Command;

use terrace::passes::pipelines::{Device, Options, kernel_steps, pipeline_text, steps};
use terrace_filetest::{Trial, trial_requiring};

use crate::sandbox::Sandbox;

const PROGRAMS: [&str; 2] = [include_str!("../../../../examples/matmul.mlir"), include_str!("stages.mlir")];

pub(crate) fn trials() -> [Trial; 2] {
    let reads_back = || {
        each_stage(|pass, sandbox| {
            let again = sandbox.command("opt stage.mlir").output().unwrap();
            assert!(again.stdout == sandbox.read("stage.mlir"), "after {pass}: the text does not read back");
        });
        Ok(())
    };
    let is_valid_mlir = || {
        each_stage(|pass, sandbox| {
            let theirs = Command::new("mlir-opt-22").arg(sandbox.path("stage.mlir")).output().unwrap();
            assert!(theirs.status.success(), "after {pass}: {}", String::from_utf8_lossy(&theirs.stderr));
        });
        Ok(())
    };
    [
        Trial::test("stages: each verifies and reads back", reads_back),
        trial_requiring("stages: mlir-opt accepts each", &["mlir-opt-22"], is_valid_mlir),
    ]
}

/// Runs each pass in a process of its own, on the text that the one before has printed.
fn each_stage(check: impl Fn(&str, &Sandbox)) {
    let options = |optimize| {
        let mut options = Options::default();
        (options.entry, options.optimize) = (Some("main".into()), optimize);
        options
    };
    let routes = [
        (PROGRAMS[0], steps(&options(true)), "llvm.func @main", "scf."),
        (PROGRAMS[1], steps(&options(true)), "llvm.func @main", "scf."),
        (PROGRAMS[1], steps(&options(false)), "llvm.func @main", "scf."),
        (PROGRAMS[1], kernel_steps(&options(true), &Device::default()), "gpu.launch_func", " linalg."),
    ];
    for (program, steps, reached, gone) in routes {
        let sandbox = Sandbox::with(&[("stage.mlir", program.as_bytes())]);
        for step in steps {
            let pipeline = format!("--pass-pipeline={}", pipeline_text(std::slice::from_ref(&step)));
            let output = sandbox.command("opt stage.mlir -o stage.mlir").arg(pipeline).output().unwrap();
            assert!(output.status.success(), "{}: {}", step.pass, String::from_utf8_lossy(&output.stderr));
            check(&step.pass, &sandbox);
        }
        let lowered = String::from_utf8(sandbox.read("stage.mlir")).unwrap();
        assert!(lowered.contains(reached) && !lowered.contains(gone), "{lowered}");
    }
}
