// RUN: terrace translate %s --mlir-to-llvmir | FileCheck %s

// CHECK: %"a pair" = type <{ ptr, [2 x i64] }>
// CHECK: @"quote\22d" = private constant [3 x i8] c"a\0A\00"
llvm.mlir.global private constant @"quote\"d"("a\n\00")
// CHECK-NEXT: @imported = external global double
llvm.mlir.global @imported() : f64
// CHECK-NEXT: @table = global [2 x <2 x half>] [<2 x half> <half 0xH3C00, half 0xH4000>, <2 x half> <half 0xH0000, half 0xHFC00>]
llvm.mlir.global @table(dense<[[1.0, 2.0], [0.0, 0xFC00]]> : tensor<2x2xf16>) : !llvm.array<2 x vector<2xf16>>
// CHECK-NEXT: @huge = global [1000000000 x float] zeroinitializer, align 64
llvm.mlir.global @huge(dense<0.0> : tensor<1000000000xf32>) {alignment = 64} : !llvm.array<1000000000 x f32>

// CHECK-NEXT: @built = global %"a pair" <{ ptr getelementptr (i8, ptr @table, i32 2), [2 x i64] zeroinitializer }>
!pair = !llvm.struct<"a pair", packed (ptr, array<2 x i64>)>
llvm.mlir.global @built() : !pair {
  %0 = llvm.mlir.zero : !pair
  %1 = llvm.mlir.addressof @table : !llvm.ptr
  %2 = llvm.getelementptr %1[2] : (!llvm.ptr) -> !llvm.ptr, i8
  %3 = llvm.insertvalue %2, %0[0] : !pair
  llvm.return %3 : !pair
}

// CHECK-LABEL: define i32 @two_edges_to_one_block(i1 %v0, i32 noundef %v1) {
// CHECK-NEXT: b0:
// CHECK-NEXT: br i1 %v0, label %b1, label %b0.1
// CHECK-NEXT: b0.1:
// CHECK-NEXT: br label %b1
// CHECK-NEXT: b1:
// CHECK-NEXT: %v2 = phi i32 [ %v1, %b0 ], [ -1, %b0.1 ]
// CHECK-NEXT: ret i32 %v2
// CHECK-NEXT: }
llvm.func @two_edges_to_one_block(%c: i1, %a: i32 {llvm.noundef}) -> i32 {
  %b = llvm.mlir.constant(-1 : i32) : i32
  llvm.cond_br %c, ^end(%a : i32), ^end(%b : i32)
^end(%r: i32):
  llvm.return %r : i32
^never(%x: i32):
  llvm.br ^end(%x : i32)
}

// CHECK-LABEL: @signalling_nan(
// CHECK: fadd nnan float %v0, 0x7FF0000020000000
llvm.func @signalling_nan(%x: f32) -> f32 {
  %nan = llvm.mlir.constant(0x7F800001 : f32) : f32
  %sum = llvm.fadd %x, %nan {fastmathFlags = #llvm.fastmath<nnan>} : f32
  llvm.return %sum : f32
}
