// RUN: terrace run %s | diff - %S/large-struct-returned-by-value.out
// RUN: terrace run %s -O0 | diff - %S/large-struct-returned-by-value.out
// RUN: terrace run %s --backend cranelift | diff - %S/large-struct-returned-by-value.out

// A struct too large for return registers comes back intact from a recursive function.
!state = !llvm.struct<(i8, array<6 x i64>, f64)>
memref.global "private" @inputs : memref<7xindex> = dense<[0, 1, 7, 8, 17, 33, 1000]>

func.func private @advance(%s: !state, %n: index) -> !state {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1_f64 = arith.constant 1.0 : f64
  %c37_i8 = arith.constant 37 : i8
  %stop = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %stop, ^base, ^step
^base:
  return %s : !state
^step:
  %m = arith.subi %n, %c1 : index
  %p = func.call @advance(%s, %m) : (!state, index) -> !state
  %a0 = llvm.extractvalue %p[1, 0] : !state
  %a1 = llvm.extractvalue %p[1, 1] : !state
  %a2 = llvm.extractvalue %p[1, 2] : !state
  %a3 = llvm.extractvalue %p[1, 3] : !state
  %a4 = llvm.extractvalue %p[1, 4] : !state
  %a5 = llvm.extractvalue %p[1, 5] : !state
  %a6 = arith.addi %a0, %a5 : i64
  %t = llvm.extractvalue %p[0] : !state
  %x = llvm.extractvalue %p[2] : !state
  %t1 = arith.addi %t, %c37_i8 : i8
  %x1 = arith.addf %x, %c1_f64 : f64
  %u = llvm.insertvalue %t1, %p[0] : !state
  %r0 = llvm.insertvalue %x1, %u[2] : !state
  %r1 = llvm.insertvalue %a1, %r0[1, 0] : !state
  %r2 = llvm.insertvalue %a2, %r1[1, 1] : !state
  %r3 = llvm.insertvalue %a3, %r2[1, 2] : !state
  %r4 = llvm.insertvalue %a4, %r3[1, 3] : !state
  %r5 = llvm.insertvalue %a5, %r4[1, 4] : !state
  %r6 = llvm.insertvalue %a6, %r5[1, 5] : !state
  return %r6 : !state
}

func.func private @test(%n: index) {
  %c0p5_f64 = arith.constant 0.5 : f64
  %c1_i64 = arith.constant 1 : i64
  %c2_i64 = arith.constant 2 : i64
  %c3_i64 = arith.constant 3 : i64
  %c4_i64 = arith.constant 4 : i64
  %c5_i64 = arith.constant 5 : i64
  %c6_i64 = arith.constant 6 : i64
  %z = llvm.mlir.zero : !state
  %s0 = llvm.insertvalue %c0p5_f64, %z[2] : !state
  %s1 = llvm.insertvalue %c1_i64, %s0[1, 0] : !state
  %s2 = llvm.insertvalue %c2_i64, %s1[1, 1] : !state
  %s3 = llvm.insertvalue %c3_i64, %s2[1, 2] : !state
  %s4 = llvm.insertvalue %c4_i64, %s3[1, 3] : !state
  %s5 = llvm.insertvalue %c5_i64, %s4[1, 4] : !state
  %s6 = llvm.insertvalue %c6_i64, %s5[1, 5] : !state
  %r = func.call @advance(%s6, %n) : (!state, index) -> !state
  %t = llvm.extractvalue %r[0] : !state
  %a = llvm.extractvalue %r[1, 0] : !state
  %b = llvm.extractvalue %r[1, 5] : !state
  %x = llvm.extractvalue %r[2] : !state
  vector.print %t : i8
  vector.print %a : i64
  vector.print %b : i64
  vector.print %x : f64
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %inputs = memref.get_global @inputs : memref<7xindex>
  scf.for %k = %c0 to %c7 step %c1 {
    %n = memref.load %inputs[%k] : memref<7xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
