// RUN: terrace opt %s --split-input-file --verify-diagnostics

spirv.func @f(%f: f32) "None" {
  // expected-error @below {{integers of one size}}
  %0 = spirv.IAdd %f, %f : f32
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{a boolean result for each}}
  %0 = spirv.IEqual(%i, %i) : (i32, i32) -> i32
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{floats as operands}}
  %0 = spirv.ConvertFToS %i : i32 to i32
  spirv.Return
}

// -----

spirv.func @f(%v: vector<2xf32>) "None" {
  // expected-error @below {{a scalar result}}
  %0 = spirv.Dot %v, %v : vector<2xf32> -> vector<2xf32>
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{types of the same size}}
  %0 = spirv.Bitcast %i : i32 to f64
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{a result of its operand's type}}
  %0 = spirv.CopyObject(%i) : (i32) -> f32
  spirv.Return
}

// -----

spirv.func @f(%f: f32, %i: i32) "None" {
  // expected-error @below {{a boolean, or one per element}}
  %0 = spirv.Select %i, %f, %f : i32, f32
  spirv.Return
}

// -----

spirv.func @f(%i: i32, %v: vector<2xf32>) "None" {
  // expected-error @below {{a factor of the element type}}
  %0 = spirv.VectorTimesScalar %v, %i : (vector<2xf32>, i32) -> vector<2xf32>
  spirv.Return
}

// -----

spirv.func @f(%v: vector<2xf32>, %m: !spirv.matrix<3 x vector<2xf32>>) "None" {
  // expected-error @below {{sizes that can be multiplied}}
  %0 = spirv.MatrixTimesVector %m, %v : !spirv.matrix<3 x vector<2xf32>>, vector<2xf32> -> vector<2xf32>
  spirv.Return
}

// -----

spirv.func @f(%m: !spirv.matrix<3 x vector<2xf32>>) "None" {
  // expected-error @below {{rows and columns swapped}}
  %0 = spirv.Transpose %m : !spirv.matrix<3 x vector<2xf32>> -> !spirv.matrix<3 x vector<2xf32>>
  spirv.Return
}

// -----

spirv.func @f(%f: f32) "None" {
  // expected-error @below {{each element of the result}}
  %0 = spirv.CompositeConstruct %f : (f32) -> vector<2xf32>
  spirv.Return
}

// -----

spirv.func @f(%v: vector<2xf32>) "None" {
  // expected-error @below {{indices that lead to a part}}
  %0 = spirv.CompositeExtract(%v) {indices = [2 : i32]} : (vector<2xf32>) -> f32
  spirv.Return
}

// -----

spirv.func @f(%v: vector<2xf32>) "None" {
  // expected-error @below {{a component in range}}
  %0 = spirv.VectorShuffle [0 : i32, 4 : i32] %v, %v : vector<2xf32>, vector<2xf32> -> vector<2xf32>
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{the storage class Function}}
  %0 = spirv.Variable : !spirv.ptr<f32, Private>
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<f32, Function>) "None" {
  // expected-error @below {{a pointer to the type of its result}}
  %0 = spirv.Load(%p) : (!spirv.ptr<f32, Function>) -> i32
  spirv.Return
}

// -----

spirv.func @f(%i: i32, %p: !spirv.ptr<f32, Function>) "None" {
  // expected-error @below {{a pointer to the type of the value}}
  spirv.Store(%p, %i) : (!spirv.ptr<f32, Function>, i32) -> ()
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<f32, Function>) "None" {
  // expected-error @below {{must have an alignment}}
  %0 = spirv.Load "Function" %p ["Aligned"] : f32
  spirv.Return
}

// -----

spirv.func @f(%i: i32, %p: !spirv.ptr<f32, Function>) "None" {
  // expected-error @below {{indices that lead to a part of the base}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<f32, Function>, i32 -> !spirv.ptr<f32, Function>
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{takes 1 operands, but has 0}}
  %0 = spirv.DPdx() : () -> f32
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{has a value that is no '!spirv.array<2 x f32>'}}
  %0 = spirv.Constant [1.0 : f32] : !spirv.array<2 x f32>
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{expected '@g' to be a global variable}}
  %0 = spirv.mlir.addressof @g : !spirv.ptr<f32, Function>
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{must refer to a constant}}
  %0 = spirv.mlir.referenceof @f : f32
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{does not match the callee's type}}
  spirv.FunctionCall @f() : () -> ()
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{must return what its function does}}
  spirv.ReturnValue %i : i32
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{has no construct to leave}}
  spirv.mlir.break
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{last block must be the merge block}}
  spirv.mlir.selection {
    spirv.Return
  }
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{must have the types that its}}
  %0 = spirv.mlir.selection -> i32 {
    spirv.Branch ^m
  ^m:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{must have a continue block}}
  spirv.mlir.loop {
    spirv.Branch ^h
  ^h:
    spirv.Branch ^m
  ^m:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{entry block must branch to the second block}}
  spirv.mlir.loop {
    spirv.Branch ^m
  ^h:
    spirv.Branch ^h
  ^m:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{needs 1 `control_parameters`}}
  spirv.mlir.loop control(DependencyLength) {
  }
  spirv.Return
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{must have a pointer type}}
  spirv.GlobalVariable @g : f32
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{cannot have the storage class}}
  spirv.GlobalVariable @g : !spirv.ptr<f32, Function>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{expected '@f' to be a function}}
  spirv.EntryPoint "Vertex" @f
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{expected '@f' to be a function}}
  spirv.ExecutionMode @f "OriginUpperLeft"
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{can only be a bool, integer, or float scalar}}
  spirv.SpecConstant @s = dense<1.0> : vector<2xf32>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{has constituents that make no}}
  spirv.SpecConstantComposite @s (1.0 : f32) : vector<2xf32>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{takes a struct with an identifier}}
  spirv.mlir.struct !spirv.struct<(f32)>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{cannot have more than one result}}
  spirv.func @f() -> (f32, f32) "None"
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{a matrix has 2, 3 or 4 columns}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.matrix<5 x vector<2xf32>>, Private>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{'Nowhere' is no case of StorageClass}}
  spirv.GlobalVariable @g : !spirv.ptr<f32, Nowhere>
}
