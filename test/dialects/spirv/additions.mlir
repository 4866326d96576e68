// What MLIR's dialect cannot say survives a trip through a binary.
// RUN: terrace translate %s --serialize-spirv | terrace translate --deserialize-spirv | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | FileCheck %s

// CHECK: !Node = !spirv.struct<Node, (i32 [0, Name="value"], !spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer> [8, Name="next"]), Block>
!Link = !spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer>
!Node = !spirv.struct<Node, (i32 [0, Name="value"], !Link [8, Name="next"]), Block>
!Image = !spirv.image<f32, Cube, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.5, [Shader, PhysicalStorageBufferAddresses], []> {
  // CHECK: spirv.SpecConstant @n spec_id(3) = 4 : i32
  spirv.SpecConstant @n spec_id(3) = 4 : i32
  // CHECK: spirv.GlobalConstant @twice : i32 {
  // CHECK: spirv.IAdd
  spirv.GlobalConstant @twice : i32 {
    %n = spirv.mlir.referenceof @n : i32
    %sum = spirv.IAdd %n, %n : i32
    spirv.mlir.yield %sum : i32
  }
  // CHECK: spirv.SpecConstantComposite @size (@n, 1 : i32, 1 : i32) {built_in = "WorkgroupSize"} : vector<3xi32>
  spirv.SpecConstantComposite @size (@n, 1 : i32, 1 : i32) {built_in = "WorkgroupSize"} : vector<3xi32>
  // CHECK: spirv.GlobalVariable @shared : !spirv.ptr<!spirv.array<@twice x f32>, Workgroup>
  spirv.GlobalVariable @shared : !spirv.ptr<!spirv.array<@twice x f32>, Workgroup>
  // CHECK: spirv.GlobalVariable @shared_1 {debug_name = "shared", user_semantic = "A"} : !spirv.ptr<!spirv.type<RayQueryKHR>, Private>
  spirv.GlobalVariable @shared_1 {debug_name = "shared", user_semantic = "A"} : !spirv.ptr<!spirv.type<RayQueryKHR>, Private>
  spirv.mlir.struct !Node

  spirv.func @f(%link: !Link, %signed: si32, %image: !Image, %sampler: !spirv.sampler, %p: !spirv.ptr<i32, Workgroup>) "None" {
    // CHECK: spirv.Constant #spirv.null : !spirv.array<2 x f32>
    %null = spirv.Constant #spirv.null : !spirv.array<2 x f32>
    %one = spirv.Constant 1 : i32
    %scope = spirv.mlir.referenceof @n : i32
    %format = spirv.mlir.id("%d") : none
    %copy = spirv.CopyObject(%null) : (!spirv.array<2 x f32>) -> !spirv.array<2 x f32>
    %field = spirv.AccessChain %link[%one] : !Link, i32 -> !spirv.ptr<!Link, PhysicalStorageBuffer>
    // CHECK: spirv.Load "PhysicalStorageBuffer" %{{.*}} ["Aligned", 8] {spirv.alignment = 16 : i32}
    %next = spirv.Load "PhysicalStorageBuffer" %field ["Aligned", 8] {spirv.alignment = 16 : i32} : !Link
    // CHECK: spirv.IAdd(%arg1, %cst1_i32) {non_uniform} : (si32, i32) -> i32
    %mixed = spirv.IAdd(%signed, %one) {non_uniform} : (si32, i32) -> i32
    // CHECK: spirv.SampledImage(%arg2, %arg3)
    %both = spirv.SampledImage(%image, %sampler) : (!Image, !spirv.sampler) -> !spirv.sampled_image<!Image>
    // CHECK: spirv.AtomicIIncrement(%arg4, %{{.*}}) {semantics = #spirv.memory_semantics<None>}
    %old = spirv.AtomicIIncrement(%p, %scope) {semantics = #spirv.memory_semantics<None>} : (!spirv.ptr<i32, Workgroup>, i32) -> i32
    // CHECK: spirv.ExtInst(%{{.*}}) {number = 1 : i32, set = "NonSemantic.DebugPrintf"} : (none, i32) -> ()
    spirv.ExtInst(%format, %old) {number = 1 : i32, set = "NonSemantic.DebugPrintf"} : (none, i32) -> ()
    spirv.Return
  }
  // CHECK: spirv.EntryPoint "GLCompute" @f, @shared {entry_name = "main"}
  spirv.EntryPoint "GLCompute" @f, @shared {entry_name = "main"}
  // CHECK: spirv.ExecutionModeId @f "LocalSizeId", @n, 1 : i32, 1 : i32
  spirv.ExecutionModeId @f "LocalSizeId", @n, 1 : i32, 1 : i32
}
