//! Targets and loading.

use terrace_x86::{Target, TargetError};

use crate::{compile, run};

#[test]
fn targets_are_named() {
    let v3: Target = "x86-64-v3".parse().unwrap();
    let v4: Target = "x86-64-v4".parse().unwrap();
    assert_eq!((v3.vector_bits(), v3.vector_registers()), (256, 16));
    assert_eq!((v4.vector_bits(), v4.vector_registers()), (512, 32));
    assert_eq!("native".parse(), Target::host());
    assert_eq!("pentium".parse::<Target>(), Err(TargetError::Unknown("pentium".to_owned())));
}

#[test]
fn loading_checks_the_processor() {
    let code = compile("llvm.func @main() { llvm.return }", Target::V4).unwrap();
    let refusal = code.load().err().map(|error| error.to_string());
    assert_eq!(refusal, Target::V4.runs_on_host().err().map(|error| error.to_string()));
}

#[test]
fn each_load_has_its_own_globals() {
    let Ok(target) = Target::host() else { return };
    let text = "
        llvm.mlir.global internal @calls(5 : i8) : i8
        llvm.func @main(%slots: !llvm.ptr) {
          %global = llvm.mlir.addressof @calls : !llvm.ptr
          %one = llvm.mlir.constant(1 : i8) : i8
          %before = llvm.atomicrmw add %global, %one seq_cst : !llvm.ptr, i8
          %out = llvm.load %slots : !llvm.ptr -> !llvm.ptr
          llvm.store %before, %out : i8, !llvm.ptr
          llvm.return
        }";
    let code = compile(text, target).unwrap();
    for _ in 0..2 {
        let mut out = [0];
        run(&code, &mut [&mut out]);
        assert_eq!(out, [5]);
    }
    assert!(code.load().unwrap().function("calls").is_none());
}
