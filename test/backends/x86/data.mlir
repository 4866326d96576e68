// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace run %s | FileCheck %s
// The data layout of the module holds, and the initial values that only a linker can finish.

module attributes {dlti.dl_spec = #dlti.dl_spec<i64 = dense<[32, 64]> : vector<2xi64>, i16 = dense<64> : vector<2xi64>>} {
  llvm.mlir.global internal constant @record() : !llvm.struct<(i32, i64, i8, i16)> {
    %all = llvm.mlir.constant([1 : i32, 2 : i64, 3 : i8, 4 : i16]) : !llvm.struct<(i32, i64, i8, i16)>
    %five = llvm.mlir.constant(5 : i64) : i64
    %changed = llvm.insertvalue %five, %all[1] : !llvm.struct<(i32, i64, i8, i16)>
    llvm.return %changed : !llvm.struct<(i32, i64, i8, i16)>
  }

  llvm.mlir.global internal constant @answer(42 : i32) : i32
  llvm.mlir.global internal constant @relative() : !llvm.array<2 x i32> {
    %table = llvm.mlir.addressof @relative : !llvm.ptr
    %answer = llvm.mlir.addressof @answer : !llvm.ptr
    %from = llvm.ptrtoint %table : !llvm.ptr to i64
    %to = llvm.ptrtoint %answer : !llvm.ptr to i64
    %distance = llvm.sub %to, %from : i64
    %entry = llvm.trunc %distance : i64 to i32
    %zeros = llvm.mlir.zero : !llvm.array<2 x i32>
    %entries = llvm.insertvalue %entry, %zeros[1] : !llvm.array<2 x i32>
    llvm.return %entries : !llvm.array<2 x i32>
  }

  llvm.func @printI64(i64)
  llvm.func @printNewline()

  llvm.func @show(%base: !llvm.ptr, %offset: i64) {
    %at = llvm.getelementptr %base[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %byte = llvm.load %at : !llvm.ptr -> i8
    %wide = llvm.zext %byte : i8 to i64
    llvm.call @printI64(%wide) : (i64) -> ()
    llvm.call @printNewline() : () -> ()
    llvm.return
  }

  llvm.func @last() {
    %answer = llvm.mlir.addressof @record : !llvm.ptr
    %zero = llvm.mlir.constant(0 : i64) : i64
    llvm.call @show(%answer, %zero) : (!llvm.ptr, i64) -> ()
    llvm.return
  }
  llvm.mlir.global_dtors dtors = [@last], priorities = [0 : i32], data = [#llvm.zero]

  llvm.func @main() {
    %record = llvm.mlir.addressof @record : !llvm.ptr
    %zero = llvm.mlir.constant(0 : i64) : i64
    %four = llvm.mlir.constant(4 : i64) : i64
    %sixteen = llvm.mlir.constant(16 : i64) : i64
    // CHECK: 5
    llvm.call @show(%record, %four) : (!llvm.ptr, i64) -> ()
    // CHECK-NEXT: 4
    llvm.call @show(%record, %sixteen) : (!llvm.ptr, i64) -> ()
    // CHECK-NEXT: 3
    %third = llvm.getelementptr %record[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64, i8, i16)>
    llvm.call @show(%third, %zero) : (!llvm.ptr, i64) -> ()
    // CHECK-NEXT: 42
    %table = llvm.mlir.addressof @relative : !llvm.ptr
    %answer = llvm.call_intrinsic "llvm.load.relative.i64"(%table, %four) : (!llvm.ptr, i64) -> !llvm.ptr
    llvm.call @show(%answer, %zero) : (!llvm.ptr, i64) -> ()
    // The destructor prints this.
    // CHECK-NEXT: 1
    llvm.return
  }
}
