// REQUIRES: llvm-as-22, llvm-dis-22

// Each name and string reaches LLVM as the text that it was.
// RUN: terrace translate %s --mlir-to-llvmir | llvm-as-22 | llvm-dis-22 | FileCheck %s

// LLVM prints these without escapes.
// RUN: terrace translate %s --mlir-to-llvmir | FileCheck %s --check-prefix=OURS
// OURS: target triple = "t\22\0A;"
// OURS: "k\22"="v\0A" {{.*}} gc "g\22"

module attributes {llvm.target_triple = "t\"\n;"} {
  // CHECK-DAG: $"c\22\0A" = comdat any
  llvm.comdat @all { llvm.comdat_selector @"c\"\n" any }
  // CHECK-DAG: %"s\22 }" = type { i8 }
  // CHECK-DAG: @"0" = external global %"s\22 }", section "s\22, align 2\\"
  llvm.mlir.global external @"0"() {section = "s\", align 2\\"} : !llvm.struct<"s\" }", (i8)>
  // CHECK-DAG: !{!"o\22}\0A"}
  llvm.linker_options ["o\"}\n"]

  // CHECK-DAG: define void @"f\22() {\0A\E9"() {{.*}}comdat($"c\22\0A")
  // CHECK-DAG: "="v\0A" "nounwind }" "target-cpu"="c\22\E9"
  llvm.func @"f\"() {\n\E9"() comdat(@all::@"c\"\n")
      attributes {garbageCollector = "g\"", passthrough = ["nounwind }", ["k\"", "v\n"]], target_cpu = "c\"\E9"} {
    // CHECK-DAG: fence syncscope("s\22)") seq_cst
    llvm.fence syncscope("s\")") seq_cst
    // CHECK-DAG: call void asm "\22, \22\0A", ""()
    llvm.inline_asm "\", \"\n", "" : () -> ()
    llvm.return
  }
}
