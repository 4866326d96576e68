//! Random programs, held against an evaluation with `terrace-numeric`'s software arithmetic.
//!
//! A program is evaluated while it is generated, so the generator can steer clear of poison. It reads an input buffer
//! and writes many of its values to an output buffer. `TERRACE_X86_SEEDS=FIRST..END` runs other seeds.

mod flow;
mod numbers;
mod program;
mod vectors;

use terrace_x86::Target;

use self::program::Program;

const STEPS: usize = 40;

fn generate(seed: u64) -> Program {
    let mut program = Program::new(seed);
    for _ in 0..STEPS {
        let steps: &[fn(&mut Program)] = &[
            Program::int_binary,
            Program::int_binary,
            Program::int_intrinsic,
            Program::float_binary,
            Program::float_intrinsic,
            Program::compare,
            Program::select,
            Program::cast,
            Program::cast,
            Program::bitcast,
            Program::shuffle,
            Program::lane_access,
            Program::reduce,
            Program::masked_access,
            Program::tail_mask,
            Program::control_flow,
        ];
        program.pick(steps)(&mut program);
    }
    program.finish();
    program
}

fn check(target: Target) {
    let seeds = std::env::var("TERRACE_X86_SEEDS").unwrap_or("0..25".to_owned());
    let (first, end) = seeds.split_once("..").expect("the seeds are FIRST..END");
    let runs = target.runs_on_host().inspect_err(|error| eprintln!("compiling without running: {error}")).is_ok();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let mut program = generate(seed);
        let text = program.text();
        let code = crate::compile(&text, target).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
        if runs {
            let mut output = vec![program::UNTOUCHED; program.expected.len()];
            crate::run(&code, &mut [&mut program.input, &mut output]);
            if let Some(mismatch) = program.mismatch(&output) {
                panic!("{text}\nseed {seed} on {target}: {mismatch}");
            }
        }
    }
}

#[test]
fn random_programs_on_v3() {
    check(Target::V3);
}

#[test]
fn random_programs_on_v4() {
    check(Target::V4);
}
