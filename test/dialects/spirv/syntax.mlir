// Each shape of MLIR's syntax for an instruction prints as it does there.
// REQUIRES: mlir-opt-22
// RUN: terrace opt %s > %t && mlir-opt-22 %s | diff %t -
// RUN: terrace opt %s --mlir-print-op-generic > %t && mlir-opt-22 %s --mlir-print-op-generic | diff %t -

spirv.func @f0(%f: f32) "None" {
  %0 = spirv.GL.FMix %f : f32, %f : f32, %f : f32 -> f32
  spirv.Return
}
spirv.func @f1(%i: i32, %f: f32) "None" {
  %0 = spirv.GL.Ldexp %f : f32, %i : i32 -> f32
  spirv.Return
}
spirv.func @f2(%v: vector<2xf32>) "None" {
  %0 = spirv.GL.PackHalf2x16 %v : vector<2xf32> -> i32
  spirv.Return
}
spirv.func @f3(%v: vector<2xf32>) "None" {
  %0 = spirv.GL.Distance %v, %v : vector<2xf32>, vector<2xf32> -> f32
  spirv.Return
}
spirv.func @f4(%v: vector<2xf32>) "None" {
  %0 = spirv.IsNan %v : vector<2xf32>
  spirv.Return
}
spirv.func @f5(%i: i32) "None" {
  %0 = spirv.BitFieldInsert %i, %i, %i, %i : i32, i32, i32
  spirv.Return
}
spirv.func @f6(%i: i32) "None" {
  %0 = spirv.BitFieldSExtract %i, %i, %i : i32, i32, i32
  spirv.Return
}
spirv.func @f7(%i: i32) "None" {
  %0 = spirv.SDot %i, %i, <PackedVectorFormat4x8Bit> : i32 -> i32
  spirv.Return
}
spirv.func @f8(%f: f32, %m: !spirv.matrix<2 x vector<2xf32>>) "None" {
  %0 = spirv.MatrixTimesScalar %m, %f : !spirv.matrix<2 x vector<2xf32>>, f32
  spirv.Return
}
spirv.func @f9(%i: i32, %v: vector<2xf32>) "None" {
  %0 = spirv.VectorExtractDynamic %v[%i] : vector<2xf32>, i32
  spirv.Return
}
spirv.func @f10(%i: i32, %f: f32, %v: vector<2xf32>) "None" {
  %0 = spirv.VectorInsertDynamic %f, %v[%i] : vector<2xf32>, i32
  spirv.Return
}
spirv.func @f11() "None" {
  %0 = spirv.Undef : f32
  spirv.Return
}
spirv.func @f12(%i: i32, %a: !spirv.ptr<!spirv.array<4 x f32>, CrossWorkgroup>) "None" {
  %0 = spirv.PtrAccessChain %a[%i %i] : !spirv.ptr<!spirv.array<4 x f32>, CrossWorkgroup>, i32, i32 -> !spirv.ptr<f32, CrossWorkgroup>
  spirv.Return
}
spirv.func @f13(%i: i32, %p: !spirv.ptr<i32, StorageBuffer>) "None" {
  %0 = spirv.AtomicCompareExchange <Device> <None> <None> %p, %i, %i : !spirv.ptr<i32, StorageBuffer>
  spirv.Return
}
spirv.func @f14() "None" {
  spirv.ControlBarrier <Workgroup>, <Device>, <Acquire|UniformMemory>
  spirv.Return
}
spirv.func @f15() "None" {
  spirv.MemoryBarrier <Device>, <None>
  spirv.Return
}
spirv.func @f16() "None" {
  spirv.INTEL.ControlBarrierWait <Workgroup> <Device> <None>
  spirv.Return
}
spirv.func @f17(%s: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>) "None" {
  %0 = spirv.Image %s : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
  spirv.Return
}
spirv.func @f18(%g: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>) "None" {
  %0 = spirv.ImageQuerySize %g : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8> -> vector<2xi32>
  spirv.Return
}
spirv.func @f19(%u: vector<2xi32>, %g: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>) "None" {
  %0 = spirv.ImageRead %g, %u : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>, vector<2xi32> -> vector<4xf32>
  spirv.Return
}
spirv.func @f20(%w: vector<4xf32>, %u: vector<2xi32>, %g: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>) "None" {
  spirv.ImageWrite %g, %u, %w : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>, vector<2xi32>, vector<4xf32>
  spirv.Return
}
spirv.func @f21(%f: f32, %v: vector<2xf32>, %s: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>) "None" {
  %0 = spirv.ImageDrefGather %s, %v, %f : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, f32 -> vector<4xf32>
  spirv.Return
}
spirv.func @f22(%f: f32, %v: vector<2xf32>, %s: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>) "None" {
  %0 = spirv.ImageSampleImplicitLod %s, %v ["Bias"], %f : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, f32 -> vector<4xf32>
  spirv.Return
}
spirv.func @f23(%i: i32) "None" {
  spirv.EXT.SetMeshOutputs %i, %i : i32, i32
  spirv.Return
}
spirv.func @f24(%b: i1) "None" {
  spirv.KHR.AssumeTrue %b
  spirv.Return
}
spirv.func @f25(%i: i32, %f: f32, %c: !spirv.ptr<i8, UniformConstant>) "None" {
  %0 = spirv.CL.printf %c %i, %f : !spirv.ptr<i8, UniformConstant>, i32, f32 -> i32
  spirv.Return
}
spirv.func @f26(%i: i32, %f: f32) "None" {
  %0 = spirv.GroupNonUniformShuffle <Subgroup> %f, %i : f32, i32
  spirv.Return
}
spirv.func @f27(%i: i32) "None" {
  %0 = spirv.GroupIAdd <Workgroup> <Reduce> %i : i32
  spirv.Return
}
spirv.func @f28(%f: f32) "None" {
  %0 = spirv.GroupNonUniformAllEqual <Subgroup> %f : f32, i1
  spirv.Return
}
spirv.func @f29(%b: i1) "None" {
  %0 = spirv.GroupNonUniformBallot <Subgroup> %b : vector<4xi32>
  spirv.Return
}
spirv.func @f30(%q: vector<4xi32>) "None" {
  %0 = spirv.GroupNonUniformBallotBitCount <Subgroup> <Reduce> %q : vector<4xi32> -> i32
  spirv.Return
}
spirv.func @f31(%f: f32) "None" {
  %k = spirv.Constant 4 : i32
  %0 = spirv.GroupNonUniformFAdd <Subgroup> <ClusteredReduce> %f cluster_size(%k) : f32, i32 -> f32
  spirv.Return
}
spirv.func @f32(%i: i32, %f: f32) "None" {
  %k = spirv.Constant 4 : i32
  %0 = spirv.GroupNonUniformRotateKHR <Subgroup> %f, %i, cluster_size(%k) : f32, i32, i32 -> f32
  spirv.Return
}
spirv.func @f33(%f: f32) "None" {
  %k = spirv.Constant 1 : i32
  %0 = spirv.GroupNonUniformQuadSwap <Subgroup> %f %k : f32, i32
  spirv.Return
}
spirv.func @f34() "None" {
  %0 = spirv.GroupNonUniformElect <Subgroup> : i1
  spirv.Return
}
spirv.func @f35() "None" {
  %0 = spirv.KHR.CooperativeMatrixLength : !spirv.coopmatrix<4x4xf32, Subgroup, MatrixA>
  spirv.Return
}
spirv.func @f36(%i: i32, %p: !spirv.ptr<i32, StorageBuffer>) "None" {
  %0 = spirv.KHR.CooperativeMatrixLoad %p, %i, <RowMajor>, <Aligned>, 16 : !spirv.ptr<i32, StorageBuffer>, i32 -> !spirv.coopmatrix<4x4xf32, Subgroup, MatrixA>
  spirv.Return
}
spirv.func @f37(%i: i32, %p: !spirv.ptr<i32, StorageBuffer>, %A: !spirv.coopmatrix<4x4xf32, Subgroup, MatrixA>) "None" {
  spirv.KHR.CooperativeMatrixStore %p, %A, %i, <ColumnMajor> : !spirv.ptr<i32, StorageBuffer>, !spirv.coopmatrix<4x4xf32, Subgroup, MatrixA>, i32
  spirv.Return
}
spirv.func @f38(%A: !spirv.coopmatrix<4x4xf32, Subgroup, MatrixA>, %B: !spirv.coopmatrix<4x4xf32, Subgroup, MatrixB>, %C: !spirv.coopmatrix<4x4xf32, Subgroup, MatrixAcc>) "None" {
  %0 = spirv.KHR.CooperativeMatrixMulAdd %A, %B, %C : !spirv.coopmatrix<4x4xf32, Subgroup, MatrixA>, !spirv.coopmatrix<4x4xf32, Subgroup, MatrixB> -> !spirv.coopmatrix<4x4xf32, Subgroup, MatrixAcc>
  spirv.Return
}
spirv.func @f39() "None" {
  %0 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<2xi32>
  spirv.Return
}
