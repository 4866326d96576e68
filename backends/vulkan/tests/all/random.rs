//! Random shaders must compute the same after a trip through the `spirv` dialect, and after passes on it.
//!
//! `TERRACE_SEEDS=100..200` runs other seeds than the usual ones.

use std::env;
use std::ops::Range;

use terrace_filetest::{Failed, Trial};
use terrace_ir::parse::{ParseOptions, Source, parse_module};
use terrace_ir::pass::{Emitted, Pipeline, RunOptions};
use terrace_ir::print::{PrintOptions, write_op};
use terrace_ir::{Store, verify};
use terrace_spirv::ModuleOp;
use terrace_transforms::{Canonicalizer, Cse, Inliner, SymbolDce};
use terrace_vulkan::Device;

use crate::Lavapipe;
use crate::generate::{self, INVOCATIONS, SLOTS};
use crate::tools::{Dispatch, GLSLANG, SPIRV_OPT, SPIRV_VAL, compile, optimize, run, validate};

const SEEDS: Range<u64> = 0..5;

/// The forms that a shader is tried in, as flags of spirv-opt. glslang keeps variables in memory. The second form
/// has phis, and keeps the calls and early returns that the third loses.
const FORMS: [(&str, &[&str]); 3] =
    [("as_compiled", &[]), ("with_phis", &["--private-to-local", "--ssa-rewrite"]), ("optimized", &["-O"])];

pub(crate) fn trials(lavapipe: &Lavapipe) -> Vec<Trial> {
    let cases = seeds().flat_map(|seed| FORMS.map(|form| (seed, form)));
    let trial = |(seed, (form, flags))| {
        lavapipe.trial(&format!("random::seed_{seed}_{form}"), &[GLSLANG, SPIRV_OPT, SPIRV_VAL], move |device| {
            let source = generate::shader(seed);
            check(device, seed, &source, flags)
                .map_err(|error| format!("{}\n{source}", error.message().unwrap_or_default()).into())
        })
    };
    cases.map(trial).collect()
}

fn seeds() -> Range<u64> {
    let Ok(text) = env::var("TERRACE_SEEDS") else { return SEEDS };
    let range = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    range.expect("TERRACE_SEEDS is a range such as 100..200")
}

fn check(device: &mut Device, seed: u64, source: &str, flags: &[&str]) -> Result<(), Failed> {
    let mut original = compile(source, "vulkan1.1")?;
    if !flags.is_empty() {
        original = optimize(&original, flags)?;
    }
    let mut rng = fastrand::Rng::with_seed(seed);
    // Small numbers make comparisons for equality go both ways.
    let input: Vec<u32> = (0..INVOCATIONS * SLOTS).map(|_| rng.u32(..) >> (rng.u32(..2) * 29)).collect();
    let mut results = |shader: &[u32]| -> Result<Vec<u32>, Failed> {
        validate(shader)?;
        Ok(run(device, &Dispatch::new(shader, [1; 3]), &[&input])?.remove(0))
    };
    let expected = results(&original)?;
    assert_ne!(expected, input, "the shader did nothing");

    let mut passes = Pipeline::new("builtin.module");
    let on_shader = passes.nest("spirv.module");
    on_shader.push(Canonicalizer::default()).push(Cse::default()).push(Inliner::default()).push(SymbolDce::default());
    on_shader.push(Canonicalizer::default()).push(Cse::default());
    for (stage, pipeline) in [("a trip", Pipeline::new("builtin.module")), ("the passes", passes)] {
        let found = trip(&original, &pipeline)
            .and_then(|shader| results(&shader))
            .map_err(|error| format!("after {stage}: {}", error.message().unwrap_or_default()))?;
        if let Some(i) = (0..expected.len()).find(|&i| found[i] != expected[i]) {
            return Err(format!("after {stage}, word {i} is {}, expected {}", found[i], expected[i]).into());
        }
    }
    Ok(())
}

/// Reads `shader` into the dialect, runs `pipeline`, and writes the result by way of its text.
fn trip(shader: &[u32], pipeline: &Pipeline) -> Result<Vec<u32>, Failed> {
    let store = Store::new(&[&terrace_spirv::DIALECT]);
    let (mut ir, _) = terrace_spirv::deserialize(&store.context(), shader)?;
    pipeline.run(&mut ir, &RunOptions::default(), &mut Emitted::default())?;
    let mut text = Vec::new();
    write_op(&ir, ir.root(), &PrintOptions::default(), &mut text)?;
    let ir = parse_module(&store.context(), Source::new("shader", &text), &ParseOptions::default())?;
    verify(&ir, ir.root())?;
    Ok(terrace_spirv::serialize(&ir, ir.root().find_all::<ModuleOp>(&ir)[0])?)
}
