// RUN: terrace opt %s | terrace opt | FileCheck %s
// RUN: terrace translate %s --mlir-to-llvmir | FileCheck %s --check-prefix=LLVM

// LLVM:     store i32 {{.*}}, !tbaa [[TAG:![0-9]+]], !alias.scope {{.*}}, !llvm.access.group
// LLVM:     br {{.*}}, !llvm.loop [[LOOP:![0-9]+]]
// LLVM-DAG: !{i32 1, !"wchar_size", i32 4}
// LLVM-DAG: [[TAG]] = !{[[INT:![0-9]+]], [[INT]], i64 0}
// LLVM-DAG: !{!"llvm.loop.unroll.count", i32 4}
// LLVM-DAG: !{!"llvm.loop.mustprogress"}
// LLVM-DAG: [[LOOP]] = distinct !{[[LOOP]],

// CHECK-DAG: #loop_unroll = #llvm.loop_unroll<count = 4 : i32>
// CHECK-DAG: #loop_annotation = #llvm.loop_annotation<unroll = #loop_unroll, mustProgress = true, parallelAccesses = #access_group>
// CHECK-DAG: #tbaa_type_desc = #llvm.tbaa_type_desc<id = "int", members = {<#tbaa_root, 0>}>
// CHECK-DAG: #tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc, access_type = #tbaa_type_desc, offset = 0>
// CHECK-DAG: #alias_scope = #llvm.alias_scope<id = "scope", domain = #alias_scope_domain>
#group = #llvm.access_group<id = distinct[0]<>>
#int = #llvm.tbaa_type_desc<id = "int", members = {<#llvm.tbaa_root<id = "C">, 0>}>
#tag = #llvm.tbaa_tag<access_type = #int, base_type = #int, offset = 0>
#scope = #llvm.alias_scope<id = "scope", domain = <id = "domain">>

// CHECK: dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>, "dlti.endianness" = "little">
// CHECK-SAME: #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"lanes" = 8 : i32>>
module attributes {
  dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>, #dlti.dl_entry<"dlti.endianness", "little">>,
  dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"lanes" = 8 : i32>>
} {
  // CHECK: llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>]
  llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>]
  // CHECK: llvm.linker_options ["-lm"]
  llvm.linker_options ["-lm"]
  // CHECK: llvm.comdat_selector @any any
  llvm.comdat @comdats {
    llvm.comdat_selector @any any
  }
  // CHECK: llvm.mlir.global_ctors ctors = [@f], priorities = [1 : i32], data = [#llvm.zero]
  llvm.mlir.global_ctors ctors = [@f], priorities = [1 : i32], data = [#llvm.zero]
  // CHECK: {llvm.range = #llvm.constant_range<i32, 0, -5>}) comdat(@comdats::@any) {
  llvm.func @f(%p: !llvm.ptr, %n: i32 {llvm.range = #llvm.constant_range<i32, 0, -5>}) comdat(@comdats::@any) {
    llvm.br ^loop
  ^loop:
    // CHECK: llvm.store {{.*}} {access_groups = [#access_group], alias_scopes = [#alias_scope], tbaa = [#tbaa_tag]}
    llvm.store %n, %p {access_groups = [#group], alias_scopes = [#scope], tbaa = [#tag]} : i32, !llvm.ptr
    llvm.br ^loop {loop_annotation = #llvm.loop_annotation<mustProgress = true, unroll = <count = 4 : i32>, parallelAccesses = #group>}
  }
}
