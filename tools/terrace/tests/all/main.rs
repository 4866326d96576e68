//! The file tests under `test/`, and the tests that text cannot express: the command line, and folds on every input.

mod api;
mod checked;
mod completions;
mod files;
mod filetest;
mod folds;
mod generator;
mod jit;
mod kernels;
mod large_files;
mod layers;
mod limits;
mod long_functions;
mod loop_nests;
mod manual;
mod math;
mod opt;
mod products;
mod properties;
mod random_programs;
mod run;
mod sandbox;
mod scalar_programs;
mod stages;
mod vector_loops;
mod vulkan;

use std::process::ExitCode;

use terrace_filetest::{Suite, Trial};

use crate::manual::dialects::DIALECT;

const TERRACE: &str = env!("CARGO_BIN_EXE_terrace");

/// A test that panics if it fails, and its name.
type Test = (&'static str, fn());

fn trial((name, test): Test) -> Trial {
    Trial::test(name, move || {
        test();
        Ok(())
    })
}

/// The seeds that `TERRACE_SEEDS` names, or else `usual`.
fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let given = std::env::var("TERRACE_SEEDS").ok().map(|text| {
        let (start, end) = text.split_once("..").expect("TERRACE_SEEDS is START..END");
        start.parse().unwrap()..end.parse().unwrap()
    });
    given.unwrap_or(usual)
}

fn main() -> ExitCode {
    if std::env::var_os(api::AS_DRIVER).is_some() {
        return api::driver();
    }
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../../test");
    let mut trials = Suite::new(root).with_program("terrace", TERRACE).trials();
    let tests = [
        api::TESTS,
        checked::TESTS,
        files::TESTS,
        folds::TESTS,
        jit::TESTS,
        manual::TESTS,
        kernels::TESTS,
        layers::TESTS,
        long_functions::TESTS,
        limits::TESTS,
        loop_nests::TESTS,
        math::TESTS,
        opt::TESTS,
        products::TESTS,
        properties::TESTS,
        random_programs::TESTS,
        run::TESTS,
        scalar_programs::TESTS,
        vector_loops::TESTS,
    ];
    trials.extend(tests.concat().into_iter().map(trial));
    trials.extend(completions::trials());
    trials.extend(filetest::trials());
    trials.extend(large_files::trials());
    trials.extend(stages::trials());
    trials.extend(vulkan::trials());
    terrace_filetest::run(trials)
}
