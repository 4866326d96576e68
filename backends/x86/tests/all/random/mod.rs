//! Random programs, held against an evaluation with `terrace-numeric`'s software arithmetic.
//!
//! A program is evaluated while it is generated, so the generator can steer clear of poison. It reads an input buffer
//! and writes many of its values to an output buffer. Both back ends compile it, Cranelift for each of its
//! instruction sets. `TERRACE_SEEDS=FIRST..END` runs other seeds.

mod flow;
mod machine;
mod numbers;
mod program;
mod vectors;

use terrace_x86::Target;

use self::machine::Machine;
use self::program::Program;

const STEPS: usize = 40;

fn generate(seed: u64, is_big_endian: bool) -> Program {
    let mut program = Program::new(seed, is_big_endian);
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

fn check(machine: Machine, usual_seeds: &str) {
    let seeds = std::env::var("TERRACE_SEEDS").unwrap_or(usual_seeds.to_owned());
    let (first, end) = seeds.split_once("..").expect("the seeds are FIRST..END");
    let runs = machine.can_run().inspect_err(|error| eprintln!("compiling without running: {error}")).is_ok();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let mut program = generate(seed, machine.triple().architecture.is_big_endian());
        let text = program.text();
        let mut output = vec![program::UNTOUCHED; program.expected.len()];
        let outcome = machine.try_out(&text, runs, [&mut program.input, &mut output]);
        if let Some(failure) = outcome.err().or_else(|| program.mismatch(&output).filter(|_| runs)) {
            panic!("{text}\nseed {seed} on {machine:?}: {failure}");
        }
    }
}

fn cranelift(triple: &str, cpu: &str) -> Machine {
    Machine::Cranelift(terrace_cranelift::Target::new(triple.parse().unwrap(), Some(cpu)).unwrap())
}

#[test]
fn random_programs_on_v3() {
    check(Machine::X86(Target::V3), "0..25");
}

#[test]
fn random_programs_on_v4() {
    check(Machine::X86(Target::V4), "0..25");
}

#[test]
fn random_programs_through_cranelift_on_sse2() {
    check(cranelift("x86_64", "x86-64"), "0..4");
}

#[test]
fn random_programs_through_cranelift_on_v3() {
    check(cranelift("x86_64", "x86-64-v3"), "4..8");
}

#[test]
fn random_programs_through_cranelift_on_aarch64() {
    check(cranelift("aarch64", "armv8-a"), "8..12");
}

#[test]
fn random_programs_through_cranelift_on_riscv64() {
    check(cranelift("riscv64", "rv64gc"), "12..16");
}

#[test]
fn random_programs_through_cranelift_on_s390x() {
    check(cranelift("s390x", "z14"), "16..20");
}
