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

// -----

spirv.func @f(%f: f32) "None" {
  // expected-error @below {{must have a result}}
  spirv.GL.Trunc(%f) : (f32) -> ()
  spirv.Return
}

// -----

spirv.func @f(%f: f32) "None" {
  // expected-error @below {{takes at most 2 operands}}
  %0 = spirv.FAdd(%f, %f, %f) : (f32, f32, f32) -> f32
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{takes at least 1 operands}}
  %0 = spirv.AccessChain() : () -> f32
  spirv.Return
}

// -----

spirv.func @f(%c: i1, %f: f32, %i: i32) "None" {
  // expected-error @below {{two choices of the result}}
  %0 = spirv.Select(%c, %f, %i) : (i1, f32, i32) -> f32
  spirv.Return
}

// -----

spirv.func @f(%f: f32) "None" {
  // expected-error @below {{an operand for each part}}
  %0 = spirv.CompositeConstruct %f : (f32) -> !spirv.array<2 x f32>
  spirv.Return
}

// -----

spirv.func @f(%f: f32, %v: vector<2xf32>) "None" {
  // expected-error @below {{a result of the composite's type}}
  %0 = spirv.CompositeInsert(%f, %v) {indices = [0 : i32]} : (f32, vector<2xf32>) -> f32
  spirv.Return
}

// -----

spirv.func @f(%v: vector<2xf32>, %w: vector<2xi32>) "None" {
  // expected-error @below {{vectors of one element type}}
  %0 = spirv.VectorShuffle [0 : i32, 1 : i32] %v, %w : vector<2xf32>, vector<2xi32> -> vector<2xf32>
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{an initializer of the type}}
  %0 = spirv.Variable(%i) {storage_class = #spirv.storage_class<Function>} : (i32) -> !spirv.ptr<f32, Function>
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<!spirv.struct<(f32)>, Function>, %i: i32) "None" {
  // expected-error @below {{pointers of one storage class}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(f32)>, Function>, i32 -> !spirv.ptr<f32, Private>
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<!spirv.struct<(f32)>, Function>, %f: f32) "None" {
  // expected-error @below {{indices that are integers}}
  %0 = spirv.AccessChain %p[%f] : !spirv.ptr<!spirv.struct<(f32)>, Function>, f32 -> !spirv.ptr<f32, Function>
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<!spirv.struct<(f32)>, Function>, %i: i32) "None" {
  // expected-error @below {{a constant to index a struct}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(f32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<!spirv.struct<(f32)>, Function>) "None" {
  %i = spirv.Constant 0 : i32
  // expected-error @below {{a result that points to 'f32'}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(f32)>, Function>, i32 -> !spirv.ptr<i32, Function>
  spirv.Return
}

// -----

// expected-note @+1 {{prior use here}}
spirv.func @f(%p: !spirv.ptr<f32, Function, stride=4>) "None" {
  // expected-error @below {{expects different type}}
  %0 = spirv.Load "Function" %p : f32
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{a condition of type}}
  "spirv.BranchConditional"(%i)[^next, ^next] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^next:
  spirv.Return
}

// -----

spirv.func @f(%c: i1) "None" {
  // expected-error @below {{not both zero}}
  spirv.BranchConditional %c [0, 0], ^next, ^next
^next:
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{cases of the selector's type}}
  "spirv.Switch"(%i)[^next, ^next] <{case_operand_segments = array<i32: 0>, literals = dense<1> : vector<1xi8>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^next:
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{a case and a list of operands for each}}
  "spirv.Switch"(%i)[^next, ^next] <{case_operand_segments = array<i32: 0>, literals = dense<[1, 2]> : vector<2xi32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^next:
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{a value that is no part of its type}}
  %0 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<2xf32>
  spirv.Return
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{not negative}}
  spirv.SpecConstant @c spec_id(-1) = 1 : i32
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @c = 1 : i32
  // expected-error @below {{a constituent that is no part}}
  spirv.EXT.SpecConstantCompositeReplicate @v (@c) : vector<2xf32>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{must yield a 'f32'}}
  spirv.GlobalConstant @c : f32 {
    %0 = spirv.Constant 1 : i32
    spirv.mlir.yield %0 : i32
  }
}

// -----

// expected-error @below {{must be in a function}}
spirv.Return

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  // expected-error @below {{initialized by a constant or a global variable}}
  spirv.GlobalVariable @v initializer(@main) : !spirv.ptr<f32, Private>
}

// -----

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @v : !spirv.ptr<f32, Private>
  spirv.func @main() "None" {
    // expected-error @below {{the variable's type}}
    %0 = spirv.mlir.addressof @v : !spirv.ptr<i32, Private>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @c = 1 : i32
  spirv.func @main() "None" {
    // expected-error @below {{the constant's type}}
    %0 = spirv.mlir.referenceof @c : f32
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @c = 1 : i32
  spirv.func @main() "None" {
    // expected-error @below {{a function}}
    spirv.FunctionCall @c() : () -> ()
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{only holds spirv.* ops}}
  func.func private @f()
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  // expected-error @below {{duplicate of a previous entry point}}
  spirv.EntryPoint "GLCompute" @main
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  // expected-error @below {{a global variable}}
  spirv.EntryPoint "GLCompute" @main, @main
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  // expected-error @below {{takes 32-bit integers}}
  "spirv.ExecutionMode"() <{execution_mode = #spirv.execution_mode<LocalSize>, fn = @main, values = [1.0]}> : () -> ()
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{cannot have results without a body}}
  %0 = spirv.mlir.selection -> i32 {
  }
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{outside the merge block}}
  spirv.mlir.selection {
    spirv.mlir.merge
^merge:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{a block before the merge block}}
  spirv.mlir.selection {
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{too few blocks for its continue construct}}
  spirv.mlir.loop attributes {continue_blocks = 2 : i32} {
    spirv.Branch ^header
^header:
    spirv.Branch ^header
^merge:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{only branch to its header from}}
  spirv.mlir.loop {
    spirv.Branch ^header
^header:
    spirv.Branch ^header
^continue:
    spirv.Branch ^header
^merge:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  spirv.mlir.loop {
    spirv.Branch ^header
^header:
    spirv.mlir.selection {
      // expected-error @below {{must pass the arguments}}
      spirv.mlir.break %i : i32
^joined:
      spirv.mlir.merge
    }
    spirv.Branch ^header
^merge:
    spirv.mlir.merge
  }
  spirv.Return
}

// -----

// expected-error @below {{holds an image}}
func.func private @f(!spirv.sampled_image<f32>)
