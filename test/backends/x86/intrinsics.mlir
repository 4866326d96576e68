// The intrinsics that the random programs of backends/x86/tests leave out.
// RUN: terrace run %s -O0 --target-cpu x86-64-v3 | FileCheck %s
// RUN: terrace run %s -O0 | FileCheck %s

func.func @library(%x: vector<3xf32>, %half: f16, %power: i32) {
  // CHECK: ( 2, 0.5, 5.65685 )
  %exp = llvm.intr.exp2(%x) : (vector<3xf32>) -> vector<3xf32>
  vector.print %exp : vector<3xf32>
  // CHECK-NEXT: ( 1, -1, 15.625 )
  %cubes = llvm.intr.powi(%x, %power) : (vector<3xf32>, i32) -> vector<3xf32>
  vector.print %cubes : vector<3xf32>
  // CHECK-NEXT: ( 1, -1, 3 )
  %rounded = llvm.intr.lround(%x) : (vector<3xf32>) -> vector<3xi64>
  vector.print %rounded : vector<3xi64>
  // CHECK-NEXT: 3
  %log = llvm.intr.log2(%half) : (f16) -> f16
  %wide = arith.extf %log : f16 to f32
  vector.print %wide : f32
  return
}

func.func @classes(%x: vector<10xf32>) {
  // CHECK-NEXT: ( 1, 1, 0, 0, 0, 0, 0, 0, 0, 0 )
  %nan = "llvm.intr.is.fpclass"(%x) <{bit = 3 : i32}> : (vector<10xf32>) -> vector<10xi1>
  vector.print %nan : vector<10xi1>
  // CHECK-NEXT: ( 1, 0, 1, 0, 1, 0, 1, 0, 1, 0 )
  %even = "llvm.intr.is.fpclass"(%x) <{bit = 341 : i32}> : (vector<10xf32>) -> vector<10xi1>
  vector.print %even : vector<10xi1>
  // CHECK-NEXT: ( 0, 0, 0, 1, 1, 1, 1, 1, 1, 0 )
  %finite = "llvm.intr.is.fpclass"(%x) <{bit = 504 : i32}> : (vector<10xf32>) -> vector<10xi1>
  vector.print %finite : vector<10xi1>
  return
}

func.func @lanes(%base: i64, %limit: i64) {
  // CHECK-NEXT: ( 1, 1, 1, 0, 0 )
  %some = llvm.intr.get.active.lane.mask %base, %limit : i64, i64 to vector<5xi1>
  vector.print %some : vector<5xi1>
  // CHECK-NEXT: ( 0, 0, 0, 0, 0 )
  %none = llvm.intr.get.active.lane.mask %limit, %base : i64, i64 to vector<5xi1>
  vector.print %none : vector<5xi1>
  // CHECK-NEXT: 10
  %steps = llvm.intr.stepvector : vector<5xi32>
  %floats = arith.sitofp %steps : vector<5xi32> to vector<5xf32>
  %zero = arith.constant 0.0 : f32
  %sum = "llvm.intr.vector.reduce.fadd"(%zero, %floats) <{fastmathFlags = #llvm.fastmath<reassoc>}>
    : (f32, vector<5xf32>) -> f32
  vector.print %sum : f32
  return
}

// A move of constant length is done in line, and one of variable length by the C library.
func.func @overlapping_moves(%length: i64) {
  %seven = arith.constant 7 : i64
  %bytes = llvm.alloca %seven x i64 : (i64) -> !llvm.ptr
  %next = llvm.getelementptr %bytes[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %steps = llvm.intr.stepvector : vector<9xi8>
  llvm.store %steps, %bytes {alignment = 1} : vector<9xi8>, !llvm.ptr
  "llvm.intr.memmove"(%next, %bytes, %seven) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memmove"(%next, %bytes, %length) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  // CHECK-NEXT: ( 0, 0, 0, 1, 2, 3, 5, 6, 8 )
  %moved = llvm.load %bytes {alignment = 1} : !llvm.ptr -> vector<9xi8>
  vector.print %moved : vector<9xi8>
  return
}

func.func @main() {
  %x = arith.constant dense<[1.0, -1.0, 2.5]> : vector<3xf32>
  %eight = arith.constant 8.0 : f16
  %three = arith.constant 3 : i32
  call @library(%x, %eight, %three) : (vector<3xf32>, f16, i32) -> ()
  %each_class = arith.constant dense<[0x7F800001, 0xFFC00000, 0xFF800000, 0xBF800000, 0x80000001,
                                      0x80000000, 0x00000000, 0x007FFFFF, 0x00800000, 0x7F800000]> : vector<10xf32>
  call @classes(%each_class) : (vector<10xf32>) -> ()
  %two = arith.constant 2 : i64
  %five = arith.constant 5 : i64
  call @lanes(%two, %five) : (i64, i64) -> ()
  call @overlapping_moves(%five) : (i64) -> ()
  return
}
