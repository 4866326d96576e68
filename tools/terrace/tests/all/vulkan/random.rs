//! Random programs on tensors give the CPU's results, and their kernels pass `spirv-val` and a trip through text.
//!
//! `TERRACE_SEEDS=100..200` tries other programs. Odd seeds go through staging buffers, and every fifth is not optimized.

use std::ops::Range;
use std::process::Command;

use terrace::passes::gpu_host;
use terrace::{Store, spirv};
use terrace_filetest::{Failed, Trial, trial_requiring};

use crate::generator::{Features, Program};
use crate::sandbox::Sandbox;

const SEEDS: Range<u64> = 0..6;

pub(super) fn trials() -> impl Iterator<Item = Trial> {
    crate::seeds(SEEDS).map(|seed| {
        trial_requiring(&format!("vulkan: random program {seed}"), &["spirv-val"], move || {
            let program = Program::random(seed, Features::ALL);
            let sandbox = program.sandbox(&program.source);
            check(seed, &program, &sandbox).map_err(|error| {
                format!("kept in {}: {}", sandbox.keep().display(), error.message().unwrap_or_default()).into()
            })
        })
    })
}

fn check(seed: u64, program: &Program, sandbox: &Sandbox) -> Result<(), Failed> {
    let (expected, _) = program.run(sandbox, "-e compute -O0 --threads 1")?;
    let flags = format!(
        "-e compute --backend vulkan --device llvmpipe --validate --staging={} {} --mlir-print-ir-after=gpu-to-runtime-calls",
        seed % 2 == 1,
        if seed % 5 == 4 { "-O0" } else { "-O3" }
    );
    let (found, output) = program.run(sandbox, &flags)?;
    program.difference(&expected, &found).map_or(Ok(()), Err)?;

    let (store, log) = (Store::new(terrace::DIALECTS), String::from_utf8(output.stderr)?);
    let dump = &log[log.find("// -----").ok_or("no IR was printed")?..];
    let host = terrace::parse::read(&store.context(), "host.mlir", dump.split("\nprogram.mlir:").next().unwrap())?;
    for shader in gpu_host::internal::Program::of(&host, host.root()).ok_or("the module has no kernels")?.shaders {
        let again = trip(&store, &shader.words)?;
        assert!(trip(&store, &again)? == again && again.len() == shader.words.len(), "a trip changes {}", shader.entry);
        [shader.words, again].iter().try_for_each(|words| validate(sandbox, words))?;
    }
    Ok(())
}

/// Reads `words` into the dialect, and writes them by way of its text.
fn trip(store: &Store, words: &[u32]) -> Result<Vec<u32>, Failed> {
    let (ir, _) = spirv::deserialize(&store.context(), words)?;
    let ir = terrace::parse::read(&store.context(), "kernel.mlir", &ir.root().display(&ir).to_string())?;
    Ok(spirv::serialize(&ir, ir.root().find_all(&ir)[0])?)
}

fn validate(sandbox: &Sandbox, words: &[u32]) -> Result<(), Failed> {
    let path = sandbox.path("kernel.spv");
    std::fs::write(&path, words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>())?;
    let output = Command::new("spirv-val").args(["--target-env", "vulkan1.1"]).arg(path).output()?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}
