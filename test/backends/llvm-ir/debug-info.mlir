// RUN: terrace translate %s --mlir-to-llvmir | FileCheck %s

#file = #llvm.di_file<"list.c" in "/src">
#int = #llvm.di_basic_type<name = "int", tag = DW_TAG_base_type, sizeInBits = 32, encoding = DW_ATE_signed>
#self = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>
#next = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #self, sizeInBits = 64>
#node = #llvm.di_composite_type<recId = distinct[0]<>, tag = DW_TAG_structure_type, name = "node",
  flags = "Artificial|Public", elements = #next>
#unit = #llvm.di_compile_unit<id = distinct[1]<>, sourceLanguage = DW_LANG_C11, file = #file, isOptimized = false, emissionKind = Full>
#signature = #llvm.di_subroutine_type<types = #llvm.di_null_type, #int>
#f = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, name = "f", file = #file, subprogramFlags = Definition, type = #signature>
#g = #llvm.di_subprogram<id = distinct[3]<>, compileUnit = #unit, name = "g", file = #file, subprogramFlags = Definition, type = #signature>
#x = #llvm.di_local_variable<scope = #f, name = "x", arg = 1, type = #int>
#head = #llvm.di_global_variable<scope = #unit, name = "head", file = #file, line = 1, type = #node, isDefined = true>

// CHECK: @head = external global ptr, !dbg ![[HEAD:[0-9]+]]
llvm.mlir.global @head() {dbg_exprs = [#llvm.di_global_variable_expression<var = #head, expr = <>>]} : !llvm.ptr
// CHECK: !llvm.dbg.cu = !{![[UNIT:[0-9]+]]}
// CHECK: !llvm.module.flags

// CHECK: define void @f(i32 %v0) !dbg ![[F:[0-9]+]] {
llvm.func @f(%x: i32) {
  // CHECK: #dbg_value(i32 %v0, !{{[0-9]+}}, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), ![[OWN:[0-9]+]])
  llvm.intr.dbg.value #x #llvm.di_expression<[DW_OP_plus_uconst(1), DW_OP_stack_value]> = %x : i32 loc("list.c":3:5)
  // CHECK-NEXT: add i32 %v0, %v0, !dbg ![[INLINED:[0-9]+]]
  %0 = llvm.add %x, %x : i32 loc(callsite(fused<#g>["list.c":9:2] at "list.c":3:5))
  // A place in another function is left out, and so is a variable of another function.
  // CHECK-NEXT: sub i32 %v0, %v0{{$}}
  %1 = llvm.sub %x, %x : i32 loc(fused<#g>["list.c":9:2])
  llvm.intr.dbg.value #x = %x : i32 loc(callsite(fused<#g>["list.c":9:2] at "list.c":3:5))
  // CHECK-NEXT: call void @f(i32 %v0), !dbg ![[NOWHERE:[0-9]+]]
  llvm.call @f(%x) : (i32) -> () loc(unknown)
  llvm.return
} loc(fused<#f>["list.c":2:1])

// CHECK: define void @plain(i32 %v0) {
// CHECK-NEXT: b0:
// CHECK-NEXT: ret void{{$}}
llvm.func @plain(%x: i32) {
  llvm.intr.dbg.value #x = %x : i32
  llvm.return
}

// CHECK-DAG: ![[UNIT]] = distinct !DICompileUnit(language: DW_LANG_C11, {{.*}} emissionKind: FullDebug, globals: !
// CHECK-DAG: ![[NODE:[0-9]+]] = distinct !DICompositeType({{.*}} flags: DIFlagArtificial | DIFlagPublic, elements:
// CHECK-DAG: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: ![[NODE]], size: 64)
// CHECK-DAG: ![[F]] = distinct !DISubprogram(unit: ![[UNIT]], name: "f", {{.*}} spFlags: DISPFlagDefinition
// CHECK-DAG: ![[OWN]] = !DILocation(line: 3, column: 5, scope: ![[F]])
// CHECK-DAG: ![[INLINED]] = !DILocation(line: 9, column: 2, scope: !{{[0-9]+}}, inlinedAt: ![[OWN]])
// CHECK-DAG: ![[NOWHERE]] = !DILocation(line: 0, column: 0, scope: ![[F]])
