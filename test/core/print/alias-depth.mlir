// RUN: terrace opt %s | FileCheck %s

// Aliases are defined by depth, then by name. A member is a level, although it is written without its name. So the
// type is as deep as the inner block, and comes after it.
// CHECK: #tbaa_root =
// CHECK-NEXT: #di_lexical_block =
// CHECK-NEXT: #di_lexical_block1 =
// CHECK-NEXT: #tbaa_type_desc =
#inner = #llvm.di_lexical_block<scope = #llvm.di_lexical_block<scope = #llvm.di_file<"a" in "b">>>
module attributes {a.block = #inner, a.type = #llvm.tbaa_type_desc<id = "int", members = {<#llvm.tbaa_root<id = "C">, 0>}>} {}
