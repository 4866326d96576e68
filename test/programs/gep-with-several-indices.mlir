// RUN: terrace run %s | diff - %S/gep-with-several-indices.out
// RUN: terrace run %s -O0 | diff - %S/gep-with-several-indices.out
// RUN: terrace run %s --backend cranelift | diff - %S/gep-with-several-indices.out

// A GEP with several variable indices, one of them a narrow negative integer, addresses the same
// words as flat indexing.
!rec = !llvm.struct<(i32, array<3 x array<5 x i32>>)>
memref.global "private" @inputs : memref<3xi32> = dense<[0, 1, 17]>

func.func private @test(%n: i32) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c3_i32 = arith.constant 3 : i32
  %c5_i32 = arith.constant 5 : i32
  %c10_i32 = arith.constant 10 : i32
  %c31_i32 = arith.constant 31 : i32
  %c100_i32 = arith.constant 100 : i32
  %c0_i64 = arith.constant 0 : i64
  %c1_i64 = arith.constant 1 : i64
  %c3_i64 = arith.constant 3 : i64
  %c48_i64 = arith.constant 48 : i64
  %c0_i8 = arith.constant 0 : i8
  %m = llvm.alloca %c3_i64 x !rec : (i64) -> !llvm.ptr
  scf.for %i = %c0_i32 to %c3_i32 step %c1_i32 : i32 {
    %tag = llvm.getelementptr inbounds %m[%i, 0] : (!llvm.ptr, i32) -> !llvm.ptr, !rec
    %neg = arith.subi %c0_i32, %i : i32
    llvm.store %neg, %tag : i32, !llvm.ptr
    scf.for %j = %c0_i32 to %c3_i32 step %c1_i32 : i32 {
      scf.for %k = %c0_i32 to %c5_i32 step %c1_i32 : i32 {
        %p = llvm.getelementptr inbounds %m[%i, 1, %j, %k] : (!llvm.ptr, i32, i32, i32) -> !llvm.ptr, !rec
        %a = arith.muli %i, %c100_i32 : i32
        %b = arith.muli %j, %c10_i32 : i32
        %s = arith.addi %a, %b : i32
        %t = arith.addi %s, %k : i32
        %v = arith.addi %t, %n : i32
        llvm.store %v, %p : i32, !llvm.ptr
      }
    }
  }
  %hash = scf.for %i = %c0_i64 to %c48_i64 step %c1_i64 iter_args(%h = %c0_i32) -> (i32) : i64 {
    %p = llvm.getelementptr %m[0, %i] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<48 x i32>
    %v = llvm.load %p : !llvm.ptr -> i32
    %a = arith.muli %h, %c31_i32 : i32
    %b = arith.addi %a, %v : i32
    scf.yield %b : i32
  }
  %mid = llvm.getelementptr inbounds %m[2, 1, 1, 2] : (!llvm.ptr) -> !llvm.ptr, !rec
  %n8 = arith.trunci %n : i32 to i8
  %back = arith.subi %c0_i8, %n8 : i8
  %q = llvm.getelementptr inbounds %mid[-1, %back] : (!llvm.ptr, i8) -> !llvm.ptr, !llvm.array<16 x i32>
  %w = llvm.load %q : !llvm.ptr -> i32
  vector.print %hash : i32
  vector.print %w : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %inputs = memref.get_global @inputs : memref<3xi32>
  scf.for %k = %c0 to %c3 step %c1 {
    %n = memref.load %inputs[%k] : memref<3xi32>
    func.call @test(%n) : (i32) -> ()
  }
  return
}
