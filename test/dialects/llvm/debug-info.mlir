// RUN: terrace opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-DAG: #di_file = #llvm.di_file<"list.c" in "/src">
// CHECK-DAG: #[[SELF:.*]] = #llvm.di_composite_type<recId = distinct[{{.}}]<>, isRecSelf = true>
// CHECK-DAG: #[[NEXT:.*]] = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #[[SELF]], sizeInBits = 64, dwarfAddressSpace = 0>
// CHECK-DAG: tag = DW_TAG_structure_type, name = "node", flags = "Artificial|FwdDecl", elements = #[[NEXT]], #llvm.di_subrange<count = 4 : i64>>
// CHECK-DAG: #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #di_null_type, #di_basic_type>
// CHECK-DAG: #llvm.di_global_variable_expression<var = #di_global_variable, expr = <>>
#file = #llvm.di_file<"list.c" in "/src">
#int = #llvm.di_basic_type<name = "int", tag = DW_TAG_base_type, sizeInBits = 32, encoding = DW_ATE_signed>
#self = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>
#next = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #self, sizeInBits = 64, alignInBits = 0, dwarfAddressSpace = 0>
#node = #llvm.di_composite_type<recId = distinct[0]<>, tag = DW_TAG_structure_type, name = "node",
  flags = "Artificial|FwdDecl", elements = #next, #llvm.di_subrange<count = 4 : i64>>
#unit = #llvm.di_compile_unit<id = distinct[1]<>, sourceLanguage = DW_LANG_C11, file = #file, isOptimized = false, emissionKind = Full>
#signature = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #llvm.di_null_type, #int>
#f = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition, type = #signature>
#x = #llvm.di_local_variable<scope = #llvm.di_lexical_block<scope = #f, line = 3>, name = "x", arg = 1, type = #int>
#head = #llvm.di_global_variable<scope = #unit, name = "head", file = #file, line = 1, type = #node, isDefined = true>

llvm.mlir.global @head() {dbg_exprs = [#llvm.di_global_variable_expression<var = #head, expr = <>>]} : !llvm.ptr

// CHECK-LABEL: llvm.func @f(
// CHECK-NEXT: llvm.intr.dbg.declare #di_local_variable = %arg1 : !llvm.ptr
// CHECK-NEXT: llvm.intr.dbg.value #di_local_variable #llvm.di_expression<[DW_OP_constu(18446744073709551615), DW_OP_LLVM_convert(64, DW_ATE_signed), DW_OP_stack_value]> = %arg0 : i32
// CHECK-NEXT: llvm.intr.dbg.label #di_label
llvm.func @f(%x: i32, %p: !llvm.ptr) {
  llvm.intr.dbg.declare #x #llvm.di_expression<> = %p : !llvm.ptr
  llvm.intr.dbg.value #x #llvm.di_expression<[DW_OP_constu(18446744073709551615), DW_OP_LLVM_convert(64, DW_ATE_signed), DW_OP_stack_value]> = %x : i32
  llvm.intr.dbg.label #llvm.di_label<scope = #f, name = "again">
  llvm.return
} loc(fused<#f>["list.c":2:1])

// -----

// expected-error @+1 {{a debug information scope}}
#x = #llvm.di_local_variable<scope = "f">

// -----

// expected-error @+1 {{a debug information type}}
#p = #llvm.di_derived_type<baseType = #llvm.di_file<"a" in "b">>

// -----

// expected-error @+1 {{a DW_TAG constant}}
#int = #llvm.di_basic_type<tag = DW_ATE_signed, name = "int">

// -----

// expected-error @+1 {{subprogram flags}}
#f = #llvm.di_subprogram<subprogramFlags = "Definition|Quick">
