//! Whole programs on lavapipe, Mesa's Vulkan driver for CPUs, under Khronos's validation layer.
//!
//! The file tests are in `tests/programs/vulkan` and not under `test/`, so that a machine without the driver skips them.

mod lesser;
mod ops;
mod random;
mod schemes;

use terrace::backends::vulkan::{Device, Options};
use terrace_filetest::{Suite, Trial, trial_unavailable};

use crate::sandbox::Sandbox;

fn open() -> Result<Device, terrace::backends::vulkan::Error> {
    let mut options = Options::named("llvmpipe");
    options.validate = true;
    Device::open(&options)
}

pub(crate) fn trials() -> Vec<Trial> {
    if let Err(error) = open() {
        return vec![trial_unavailable("vulkan", error.to_string())];
    }
    let programs = Suite::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs"));
    let mut trials = programs.with_program("terrace", crate::TERRACE).trials();
    trials.extend(lesser::TESTS.iter().chain(schemes::TESTS).chain(TESTS).copied().map(crate::trial));
    trials.extend(ops::trials());
    trials.extend(random::trials());
    trials
}

const TESTS: &[crate::Test] = &[
    ("vulkan: nothing runs on the CPU in silence", never_falls_back),
    ("vulkan: an assertion in a kernel ends the program", asserts_in_kernels),
    ("vulkan: a loop that the driver cuts short ends the program", notices_cut_loops),
];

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

fn asserts_in_kernels() {
    let program = r#"
        func.func @check(%x: tensor<3xi32>, %limit: i32) {
          linalg.map ins(%x : tensor<3xi32>) outs(%x : tensor<3xi32>) (%element: i32, %unused: i32) {
            %fits = arith.cmpi slt, %element, %limit : i32
            cf.assert %fits, "an element is too large"
            linalg.yield %element : i32
          }
          vector.print %limit : i32
          return
        }
        func.func @main() {
          %x = arith.constant dense<[1, 3, 2]> : tensor<3xi32>
          %c3 = arith.constant 3 : i32
          %c4 = arith.constant 4 : i32
          call @check(%x, %c4) : (tensor<3xi32>, i32) -> ()
          call @check(%x, %c3) : (tensor<3xi32>, i32) -> ()
          return
        }"#;
    let output =
        Sandbox::with(&[("a.mlir", program.as_bytes())]).command("run a.mlir --backend vulkan").output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!output.status.success() && text.starts_with("4\n") && text.contains("an element is too large"), "{text}");
}

fn notices_cut_loops() {
    let program = r#"
        func.func @count(%n: index) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %last = memref.alloca() : memref<i32>
          gpu.launch blocks(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1) threads(%g, %h, %j) in (%k = %c1, %l = %c1, %m = %c1) {
            scf.for %i = %c0 to %n step %c1 {
              %number = arith.index_cast %i : index to i32
              memref.store %number, %last[] : memref<i32>
            }
            gpu.terminator
          }
          %found = memref.load %last[] : memref<i32>
          vector.print %found : i32
          return
        }
        func.func @main() {
          %short = arith.constant 60000 : index
          %long = arith.constant 70000 : index
          call @count(%short) : (index) -> ()
          call @count(%long) : (index) -> ()
          return
        }"#;
    let sandbox = Sandbox::with(&[("a.mlir", program.as_bytes())]);
    let output = sandbox.command("run a.mlir --backend vulkan --device llvmpipe").output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let is_refused = !output.status.success() && text.starts_with("59999\nerror: the driver has cut");
    // A driver that has no such limit is right too.
    assert!(is_refused || text == "59999\n69999\n", "{text}");
}
