//! Arithmetic with a constant, which has many shortcuts, against the same with a number that is read from memory.

use std::fmt::Write;

use terrace_x86::Target;

use crate::{compile, run};

const OPS: [&str; 5] = ["mul", "udiv", "urem", "sdiv", "srem"];
/// The room for each value in a buffer.
const STRIDE: usize = 32;

/// A function that applies each op to `slots[0]` and each constant, and to the same numbers from `slots[1]`.
fn program(ty: &str, constants: &[i64]) -> String {
    let mut text = String::from("llvm.func @main(%slots: !llvm.ptr) {\n");
    for (slot, name) in ["input", "numbers", "fast", "plain"].iter().enumerate() {
        writeln!(text, "%s{slot} = llvm.getelementptr %slots[{slot}] : (!llvm.ptr) -> !llvm.ptr, i64").unwrap();
        writeln!(text, "%{name} = llvm.load %s{slot} : !llvm.ptr -> !llvm.ptr").unwrap();
    }
    writeln!(text, "%x = llvm.load %input : !llvm.ptr -> {ty}").unwrap();
    for (n, constant) in constants.iter().enumerate() {
        let value = if ty.starts_with("vector") { format!("dense<{constant}>") } else { constant.to_string() };
        writeln!(text, "%fast{n} = llvm.mlir.constant({value} : {ty}) : {ty}").unwrap();
        writeln!(text, "%at{n} = llvm.getelementptr %numbers[{}] : (!llvm.ptr) -> !llvm.ptr, i8", n * STRIDE).unwrap();
        writeln!(text, "llvm.store %fast{n}, %at{n} : {ty}, !llvm.ptr").unwrap();
        writeln!(text, "%plain{n} = llvm.load volatile %at{n} : !llvm.ptr -> {ty}").unwrap();
        for (position, op) in OPS.iter().enumerate() {
            for way in ["fast", "plain"] {
                let (name, offset) = (format!("%{way}{n}{op}"), (n * OPS.len() + position) * STRIDE);
                writeln!(text, "{name} = llvm.{op} %x, %{way}{n} : {ty}").unwrap();
                writeln!(text, "{name}.at = llvm.getelementptr %{way}[{offset}] : (!llvm.ptr) -> !llvm.ptr, i8")
                    .unwrap();
                writeln!(text, "llvm.store {name}, {name}.at : {ty}, !llvm.ptr").unwrap();
            }
        }
    }
    text + "llvm.return\n}"
}

#[test]
fn constants_give_what_variables_do() {
    let Ok(target) = Target::host() else { return };
    let mut rng = fastrand::Rng::with_seed(1);
    let scalars = [8, 13, 16, 32, 40, 64].map(|bits| (format!("i{bits}"), bits));
    let vectors = [(4, 8), (4, 16), (4, 32), (2, 64)].map(|(lanes, bits)| (format!("vector<{lanes}xi{bits}>"), bits));
    for (ty, bits) in scalars.into_iter().chain(vectors) {
        let (least, greatest) = (i64::MIN >> (64 - bits), i64::MAX >> (64 - bits));
        let mut constants = vec![2, 3, 7, 10, 14, 17, 31, 64, 72, -2, -7, least, least + 1, greatest];
        constants.extend((0..6).map(|_| rng.i64(least..=greatest) >> rng.u32(..bits - 2)).filter(|it| it.abs() > 1));
        let code = compile(&program(&ty, &constants), target).unwrap();
        for round in 0..100 {
            let near = [least, greatest, 0, constants[round % constants.len()].wrapping_mul(rng.i64(..))];
            let mut lane =
                || if round % 2 == 0 { rng.i64(..) } else { near[rng.usize(..4)].wrapping_add(rng.i64(-1..2)) };
            let size = bits.div_ceil(8) as usize;
            let mut input: Vec<u8> = (0..4).flat_map(|_| lane().to_le_bytes().into_iter().take(size)).collect();
            let [mut numbers, mut fast, mut plain] = [(); 3].map(|()| vec![0; constants.len() * OPS.len() * STRIDE]);
            run(&code, &mut [&mut input, &mut numbers, &mut fast, &mut plain]);
            if let Some(at) = (0..fast.len()).find(|&at| fast[at] != plain[at]).map(|at| at / STRIDE) {
                panic!("{} by {} as {ty} differs on {input:?}", OPS[at % OPS.len()], constants[at / OPS.len()]);
            }
        }
    }
}
