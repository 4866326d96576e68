//! Whole programs on lavapipe, Mesa's Vulkan driver for CPUs, under Khronos's validation layer.
//!
//! The file tests are in `tests/programs/vulkan` and not under `test/`, so that a machine without the driver skips them.

mod lesser;
mod random;

use terrace::backends::vulkan::{Device, Options};
use terrace_filetest::{Suite, Trial, trial_unavailable};

use crate::sandbox::Sandbox;

fn open() -> Result<Device, terrace::backends::vulkan::Error> {
    Device::open(&Options { name: "llvmpipe".into(), validate: true, ..Options::default() })
}

pub(crate) fn trials() -> Vec<Trial> {
    if let Err(error) = open() {
        return vec![trial_unavailable("vulkan", error.to_string())];
    }
    let programs = Suite::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs"));
    let mut trials = programs.with_program("terrace", crate::TERRACE).trials();
    trials.extend(lesser::TESTS.iter().chain(TESTS).copied().map(crate::trial));
    trials.extend(random::trials());
    trials
}

const TESTS: &[crate::Test] = &[("vulkan: nothing runs on the CPU in silence", never_falls_back)];

fn never_falls_back() {
    let sandbox = Sandbox::with(&[("a.mlir", b"func.func @main() { return }")]);
    let run = |variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, sandbox.path("absent.json")));
        let output = sandbox.command("run a.mlir --backend vulkan").envs(variables).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    let refusal = "error: no Vulkan device is available: no driver is installed\n";
    assert_eq!(run(&["VK_DRIVER_FILES", "VK_ICD_FILENAMES"]), (Some(1), refusal.into()));
    let (status, warning) = run(&[]);
    assert!(status == Some(0) && warning.contains("warning: the program has no kernel"), "{warning}");
}
