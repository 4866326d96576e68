// RUN: terrace opt %s '--llvm-vectorize-loops=lanes=2 interleave=1 print-plans' -o %t 2>&1 | FileCheck %s
// RUN: terrace build %s --remarks -o %t.o 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: terrace opt %s --llvm-vectorize-loops 2>&1 | FileCheck %s --check-prefix=QUIET

// REMARK: plans.mlir:{{[0-9]+}}:3: remark: loop not vectorized: vectors would not be faster
// QUIET-NOT: remark

// CHECK: plan at {{.*}}plans.mlir:
// CHECK: ^vector1 region, exits [^finish{{[0-9]+}}, ^resume{{[0-9]+}}], dominated by ^entry0
// CHECK: ^loop[[LOOP:[0-9]+]] region, exits [^[[AFTER:after[0-9]+]]]
// CHECK-NEXT: ^start{{[0-9]+}}(%{{[0-9]+}}), dominated by ^loop[[LOOP]]
// CHECK: = load(4) %{{[0-9]+}} : vector<2xi32> at {{.*}}plans.mlir:
// CHECK: ^guard{{[0-9]+}} region
// CHECK: store(4)
// CHECK: ^guard{{[0-9]+}} region
// CHECK: ^[[AFTER]](), dominated by ^guarded
// CHECK: ^exit{{[0-9]+}} of the function
// CHECK: ^scalar{{[0-9]+}} of the function
llvm.func @nested(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c0_i32 = llvm.mlir.constant(0 : i32) : i32
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %set = llvm.icmp "sgt" %x, %c0_i32 : i32
  llvm.cond_br %set, ^then, ^join
^then:
  %k = llvm.zext %x : i32 to i64
  %to8 = llvm.getelementptr %a[%k] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %x, %to8 : i32, !llvm.ptr
  llvm.br ^join
^join:
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}
