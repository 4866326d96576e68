// RUN: terrace translate %s --mlir-to-llvmir | FileCheck %s

// CHECK: target datalayout = "E-p0:32:32:32-i64:32:64-n32"
// CHECK-NEXT: module asm "nop"
// CHECK-NEXT: !llvm.ident = !{!
module attributes {llvm.module_asm = ["nop"], llvm.ident = "a front end", dlti.dl_spec = #dlti.dl_spec<
    "dlti.endianness" = "big", !llvm.ptr = dense<32> : vector<3xi64>, i64 = dense<[32, 64]> : vector<2xi64>,
    "dlti.legal_int_widths" = array<i32: 32>>} {
  // CHECK: @counter = global i32 0 "bss-section"="fast"
  llvm.mlir.global @counter(0 : i32) {target_specific_attrs = [["bss-section", "fast"]]} : i32

  // CHECK: declare range(i32 -1, 8) i32 @ranges(i8)
  llvm.func @ranges(i8 {llvm.range = #llvm.constant_range<i8, 3, 3>}) -> (i32 {llvm.range = #llvm.constant_range<i32, -1, 8>})

  // CHECK: declare ptr @allocate(i64, i64 allocalign) allocsize(0) allockind("alloc,zeroed") "other"="1"
  llvm.func @allocate(i64, i64 {llvm.allocalign}) -> !llvm.ptr
      attributes {passthrough = [["allocsize", "4294967295"], ["allockind", "17"], ["other", "1"]]}

  // CHECK: define void @hints(ptr %v0, i32 %v1) "aarch64_pstate_sm_enabled" "prefer-vector-width"="256" "no-nans-fp-math"="true" vscale_range(1,16) !prof !{{[0-9]+}} !reqd_work_group_size !
  llvm.func @hints(%p: !llvm.ptr, %line: i32) attributes {arm_streaming, prefer_vector_width = "256",
      no_nans_fp_math = true, vscale_range = #llvm.vscale_range<minRange = 1 : i32, maxRange = 16 : i32>,
      function_entry_count = 7 : i64, reqd_work_group_size = array<i32: 8, 1, 1>} {
    // CHECK: %[[START:.*]] = call ptr @llvm.invariant.start(i64 4, ptr %v0)
    %start = llvm.intr.invariant.start 4, %p : !llvm.ptr
    // CHECK-NEXT: call void @llvm.invariant.end(ptr %[[START]], i64 4, ptr %v0)
    llvm.intr.invariant.end %start, 4, %p : !llvm.ptr
    // CHECK-NEXT: call void @llvm.var.annotation(ptr %v0,
    "llvm.intr.var.annotation"(%p, %p, %p, %line, %p) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> ()
    %0 = "llvm.intr.ptr.annotation"(%p, %p, %p, %line, %p) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> !llvm.ptr
    %1 = "llvm.intr.annotation"(%line, %p, %p, %line) : (i32, !llvm.ptr, !llvm.ptr, i32) -> i32
    %2 = llvm.intr.launder.invariant.group %p : !llvm.ptr
    %3 = llvm.intr.strip.invariant.group %p : !llvm.ptr
    %4 = llvm.intr.ssa.copy %line : i32
    llvm.return
  }
}
