// REQUIRES: mlir-opt-22, llvm-as-22
// RUN: mlir-opt-22 %s -o %t && terrace opt %s | diff - %t
// RUN: mlir-opt-22 %s --mlir-print-op-generic -o %t && terrace opt %t --mlir-print-op-generic | diff - %t
// RUN: terrace translate %s --mlir-to-llvmir | llvm-as-22 -o %t

llvm.mlir.global external constant @type_info() : !llvm.ptr
llvm.mlir.global internal @numbers(dense<1> : tensor<4xi32>) : !llvm.array<4 x i32>
llvm.func @personality(...) -> i32
llvm.func @throws(i32) -> i32
llvm.func @variadic(i32, ...)

llvm.func @catches(%x: i32, %f: !llvm.ptr) -> i32 attributes {personality = @personality} {
  %info = llvm.mlir.addressof @type_info : !llvm.ptr
  %nothing = llvm.mlir.zero : !llvm.array<0 x ptr>
  %0 = llvm.invoke @throws(%x) to ^second unwind ^pad(%x : i32) : (i32 {llvm.noundef}) -> i32
^second:
  llvm.invoke @variadic(%0, %x) to ^third unwind ^pad(%0 : i32) vararg(!llvm.func<void (i32, ...)>) : (i32, i32) -> ()
^third:
  llvm.invoke fastcc %f() to ^done(%0 : i32) unwind ^pad(%x : i32) : !llvm.ptr, () -> ()
^pad(%seen: i32):
  %1 = llvm.landingpad cleanup (catch %info : !llvm.ptr) (filter %nothing : !llvm.array<0 x ptr>) : !llvm.struct<(ptr, i32)>
  %2 = llvm.intr.eh.typeid.for %info : (!llvm.ptr) -> i32
  llvm.resume %1 : !llvm.struct<(ptr, i32)>
^done(%result: i32):
  llvm.return %result : i32
}

llvm.mlir.alias weak hidden unnamed_addr @second_number : i32 {
  %0 = llvm.mlir.addressof @numbers : !llvm.ptr
  %1 = llvm.getelementptr %0[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<4 x i32>
  llvm.return %1 : !llvm.ptr
}

llvm.mlir.ifunc external @chosen : !llvm.func<i32 (i32)>, !llvm.ptr @choose {dso_local}

llvm.func @choose() -> !llvm.ptr {
  %0 = llvm.mlir.addressof @throws : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

llvm.func @computed(%x: i32, %p: !llvm.ptr) -> i32 {
  %0 = llvm.blockaddress <function = @computed, tag = <id = 1>> : !llvm.ptr
  %1 = llvm.intr.expect.with.probability %x, %x, 0.75 : i32
  "llvm.intr.memcpy.inline"(%p, %p) <{isVolatile = false, len = 4 : i64}> : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.indirectbr %0 : !llvm.ptr, [^first, ^second(%1 : i32)]
^first:
  llvm.blocktag <id = 0>
  llvm.br ^second(%x : i32)
^second(%y: i32):
  llvm.blocktag <id = 1>
  llvm.return %y : i32
}
