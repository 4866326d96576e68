// RUN: terrace opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics
// Builtin types that are malformed, or that break a rule or a limit.

// expected-error @below {{integer bitwidth is limited to 65536 bits}}
!t = i65537

// -----

// expected-error @below {{expected non-function type, found 'f33'}}
!t = f33

// -----

// expected-error @below {{expected '->' in function type}}
!t = (i32) i32

// -----

// expected-error @below {{invalid element type for complex}}
!t = complex<index>

// -----

// expected-error @below {{expected '>' in tuple type}}
!t = tuple<i1 i1>

// -----

// expected-error @below {{expected 'x' in dimension list}}
!t = tensor<2x3>

// -----

// expected-error @below {{invalid tensor element type}}
!t = tensor<2xtensor<2xf32>>

// -----

// expected-error @below {{cannot apply encoding to unranked tensor}}
!t = tensor<*xf32, 1>

// -----

// expected-error @below {{invalid dimension}}
!t = tensor<9223372036854775808xf32>

// -----

// expected-error @below {{a shape is limited to 2^63 - 1 elements}}
!t = tensor<4294967296x4294967296xi8>

// -----

// expected-error @below {{vector types must have positive constant sizes}}
!t = vector<0xf32>

// -----

// expected-error @below {{expected non-function type, found '?'}}
!t = vector<?xf32>

// -----

// expected-error @below {{missing ']' closing scalable dimension}}
!t = vector<[2x3]xf32>

// -----

// expected-error @below {{vector elements must be integers, floats}}
!t = vector<2xcomplex<f32>>

// -----

// expected-error @below {{invalid memref element type}}
!t = memref<2xtensor<2xf32>>

// -----

// expected-error @below {{unsupported memory space}}
!t = memref<2xf32, 1.0>

// -----

// expected-error @below {{multiple memory spaces}}
!t = memref<2xf32, 1, 2>

// -----

// expected-error @below {{expected memory space to be last}}
!t = memref<2xf32, 1, strided<[1]>>

// -----

// expected-error @below {{expected the number of strides to match the rank}}
!t = memref<2xf32, strided<[1, 1]>>

// -----

// expected-error @below {{memref layout mismatch between rank and affine map: 1 != 2}}
!t = memref<2xf32, affine_map<(i, j) -> (i)>>

// -----

// expected-error @below {{cannot have affine map for unranked memref type}}
!t = memref<*xf32, strided<[1]>>

// -----

// expected-error @below {{undefined symbol alias id 'missing'}}
!t = !missing

// -----

// expected-error @below {{unknown type `number` in dialect `arith`}}
!t = !arith.number

// -----

// expected-error @below {{unbalanced '(' character}}
!t = !demo.open<(]>
