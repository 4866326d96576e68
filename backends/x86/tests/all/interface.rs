//! Targets, loading, and refusals.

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

#[test]
fn what_cannot_be_compiled_is_refused() {
    let in_function = |signature: &str, body: &str| format!("llvm.func @f({signature}) {{\n{body}\nllvm.return\n}}");
    let huge_frame = "%n = llvm.mlir.constant(2000000000 : i64) : i64
        %p = llvm.alloca %n x i8 : (i64) -> !llvm.ptr
        llvm.store %n, %p : i64, !llvm.ptr";
    let cases = [
        (in_function("%x: vector<2xf80>", ""), "the type `vector<2xf80>`"),
        (in_function("%x: i5000", ""), "the type `i5000`"),
        (in_function("%x: vector<[4]xf32>", ""), "the type `vector<[4]xf32>`"),
        (in_function("%x: !llvm.ptr<256>", ""), "the type `!llvm.ptr<256>`"),
        (in_function("%x: vector<100000xi8>", ""), "more than 65536 members"),
        (in_function("%x: !llvm.array<1000 x array<1000 x struct<()>>>", ""), "more than 65536 members"),
        (in_function("%x: !llvm.ptr {llvm.inreg}", ""), "`llvm.inreg`"),
        (in_function("%p: !llvm.ptr, %x: i128", "%0 = llvm.atomicrmw add %p, %x seq_cst : !llvm.ptr, i128"), "atomic"),
        (
            in_function("%p: !llvm.ptr", "llvm.intr.vastart %p : !llvm.ptr"),
            "variadic arguments in a function that has none",
        ),
        (in_function("", "llvm.inline_asm \"nop\", \"\" : () -> ()"), "inline assembly"),
        (in_function("%x: i8", "llvm.resume %x : i8\n^dead:"), "is not supported by this back end"),
        (in_function("%x: i8", "llvm.call_intrinsic \"llvm.modf\"(%x) : (i8) -> i8"), "the intrinsic `llvm.modf`"),
        (in_function("%x: i64", "%0 = builtin.unrealized_conversion_cast %x : i64 to f64"), "was not lowered"),
        (
            in_function("%x: vector<3xi1>", "llvm.call @g(%x) : (vector<3xi1>) -> ()") + "llvm.func @g(vector<3xi1>)",
            "across a call to C",
        ),
        (in_function("", huge_frame), "more than 1024 MiB of stack"),
        ("llvm.func win64cc @f() { llvm.return }".to_owned(), "a calling convention other than C's"),
        (
            in_function("", "%0 = llvm.mlir.addressof @g : !llvm.ptr") + "llvm.mlir.global thread_local @g() : i8",
            "is thread-local",
        ),
        ("llvm.mlir.global internal @g() : !llvm.array<4000000000 x i8>".to_owned(), "more than 1536 MiB"),
    ];
    for (text, expected) in cases {
        let message = compile(&text, Target::V3).err().map(|error| error.to_string()).unwrap_or_default();
        assert!(message.contains(expected), "{text}\ngave: {message}");
    }
}
