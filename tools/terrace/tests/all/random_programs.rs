//! Random programs on tensors give the same results optimized, on one thread and on two, as in plain loops, and free
//! all that they allocate.
//!
//! `TERRACE_SEEDS=100..400` tries other programs. One that fails is kept with its inputs, in a folder that is named.

use std::ops::Range;

use crate::Test;
use crate::generator::{Features, Program};
use crate::sandbox::Sandbox;

pub(crate) const TESTS: &[Test] =
    &[("random programs agree with plain loops", check_all), ("random programs: a leak is noticed", notices_a_leak)];

const SEEDS: Range<u64> = 0..10;

fn check_all() {
    let failure =
        |seed| check(&Program::random(seed, Features::ALL)).err().map(|error| format!("seed {seed}, {error}"));
    let failures: Vec<String> = crate::seeds(SEEDS).filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// The program with a `@main` whose last result is the number of blocks that a call leaves allocated. It counts the
/// second call, since the first may start threads.
fn with_leak_count(program: &Program) -> String {
    let join = |items: Vec<String>| items.join(", ");
    let numbered = |prefix: &str, count: usize| join((0..count).map(|it| format!("%{prefix}{it}")).collect());
    let parameters = join(program.arguments.iter().enumerate().map(|(it, x)| format!("%a{it}: {}", x.ty())).collect());
    let [inputs, outputs] =
        [&program.arguments, &program.results].map(|all| join(all.iter().map(|x| x.ty()).collect()));
    let (arguments, results) = (numbered("a", program.arguments.len()), numbered("r", program.results.len()));
    let compute = format!("{results} = func.call @compute({arguments}) : ({inputs}) -> ({outputs})");
    let discard = format!("func.call @discard({arguments}) : ({inputs}) -> ()");
    format!(
        "{}
func.func @discard({parameters}) attributes {{no_inline}} {{
  {compute}
  return
}}

func.func @main({parameters}) -> ({outputs}, i64) {{
  %zero = arith.constant 0 : i64
  {discard}
  %before = llvm.call @count_blocks(%zero) : (i64) -> i64
  {discard}
  %after = llvm.call @count_blocks(%zero) : (i64) -> i64
  %leaked = arith.subi %after, %before : i64
  {compute}
  return {results}, %leaked : {outputs}, i64
}}

{}",
        program.source,
        include_str!("random_programs.mlir")
    )
}

/// Runs `program.mlir` on the inputs beside it, and gives the results.
fn run(sandbox: &Sandbox, program: &Program, flags: &str) -> Result<Vec<Vec<u8>>, String> {
    let (results, output) = program.run(sandbox, flags)?;
    match String::from_utf8_lossy(&output.stdout).trim() {
        "0" => Ok(results),
        leaked => Err(format!("{flags}: {leaked} blocks are not freed")),
    }
}

fn prepare(program: &Program) -> Sandbox {
    program.sandbox(&with_leak_count(program))
}

fn notices_a_leak() {
    let mut program = Program::random(0, Features { steps: 1, ..Features::ALL });
    let leak = "%lost = memref.alloc() : memref<99999xf32>
      %address = memref.extract_aligned_pointer_as_index %lost : memref<99999xf32> -> index
      vector.print %address : index
      return ";
    program.source = program.source.replace("return ", leak);
    let error = run(&prepare(&program), &program, "--threads 1").unwrap_err();
    assert!(error.ends_with("\n1 blocks are not freed"), "{error}");
}

fn check(program: &Program) -> Result<(), String> {
    let sandbox = prepare(program);
    let outcome = run(&sandbox, program, "-O0 --threads 1").and_then(|expected| {
        ["--threads 1", "--threads 2"].into_iter().try_for_each(|flags| {
            let difference = program.difference(&expected, &run(&sandbox, program, flags)?);
            difference.map_or(Ok(()), |difference| Err(format!("{flags}: {difference}")))
        })
    });
    outcome.map_err(|error| format!("kept in {}: {error}", sandbox.keep().display()))
}
