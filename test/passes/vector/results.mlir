// RUN: terrace run %s | FileCheck %s --match-full-lines
// RUN: terrace run %s -O0 | FileCheck %s --match-full-lines

// The operands arrive as arguments, so that the lowerings run and not the folds.
func.func @moves(%m: vector<2x3xi32>, %one: index) {
  // CHECK: ( ( 1, 4 ), ( 2, 5 ), ( 3, 6 ) )
  %0 = vector.transpose %m, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  vector.print %0 : vector<3x2xi32>
  // CHECK-NEXT: ( ( 1, 2 ), ( 3, 4 ), ( 5, 6 ) )
  %1 = vector.shape_cast %m : vector<2x3xi32> to vector<3x2xi32>
  vector.print %1 : vector<3x2xi32>
  // CHECK-NEXT: ( ( 1, 1, 4, 2 ), ( 2, 3, 5, 4 ), ( 3, 5, 6, 6 ) )
  %2 = vector.interleave %0, %1 : vector<3x2xi32> -> vector<3x4xi32>
  vector.print %2 : vector<3x4xi32>
  // CHECK-NEXT: ( ( 1, 2 ), ( 3, 4 ), ( 5, 6 ) )
  %even, %odd = vector.deinterleave %2 : vector<3x4xi32> -> vector<3x2xi32>
  vector.print %odd : vector<3x2xi32>
  // CHECK-NEXT: ( ( 1, 1, 4, 2 ), ( 2, 1, 2, 3 ), ( 3, 4, 5, 6 ) )
  %3 = vector.insert_strided_slice %m, %2 {offsets = [1, 1], strides = [1, 1]} : vector<2x3xi32> into vector<3x4xi32>
  vector.print %3 : vector<3x4xi32>
  // CHECK-NEXT: 5
  %4 = vector.extract %m[%one, %one] : i32 from vector<2x3xi32>
  vector.print %4 : i32
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 4, 5, 5 ) )
  %5 = vector.insert %4, %m[%one, 2] : i32 into vector<2x3xi32>
  vector.print %5 : vector<2x3xi32>
  return
}

func.func @sums(%m: vector<2x3xi32>, %acc: vector<2xi32>, %two: index) {
  // CHECK-NEXT: ( 16, 35 )
  %0 = vector.multi_reduction <add>, %m, %acc [1] : vector<2x3xi32> to vector<2xi32>
  vector.print %0 : vector<2xi32>
  // CHECK-NEXT: ( 13, 29 )
  %on = vector.create_mask %two, %two : vector<2x3xi1>
  %1 = vector.mask %on { vector.multi_reduction <add>, %m, %acc [1] : vector<2x3xi32> to vector<2xi32> }
    : vector<2x3xi1> -> vector<2xi32>
  vector.print %1 : vector<2xi32>
  // CHECK-NEXT: 20
  %row = vector.extract %m[1] : vector<3xi32> from vector<2x3xi32>
  %first = vector.create_mask %two : vector<3xi1>
  %2 = vector.mask %first { vector.reduction <mul>, %row : vector<3xi32> into i32 } : vector<3xi1> -> i32
  vector.print %2 : i32
  // CHECK-NEXT: ( 42, 97 )
  %3 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
                        iterator_types = ["parallel", "reduction"]} %m, %row, %acc
    : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  vector.print %3 : vector<2xi32>
  // CHECK-NEXT: ( ( 41, 52, 63 ), ( 84, 105, 126 ) )
  %4 = vector.outerproduct %acc, %row, %m : vector<2xi32>, vector<3xi32>
  vector.print %4 : vector<2x3xi32>
  // CHECK-NEXT: ( ( 10, 11, 13 ), ( 20, 24, 29 ) )
  // CHECK-NEXT: ( 13, 29 )
  %5:2 = vector.scan <add>, %m, %acc {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  vector.print %5#0 : vector<2x3xi32>
  vector.print %5#1 : vector<2xi32>
  return
}

func.func @transfers(%m: vector<2x3xi32>, %one: index) {
  %zero = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %buffer = memref.alloca() : memref<2x3xi32>
  vector.store %m, %buffer[%zero, %zero] : memref<2x3xi32>, vector<2x3xi32>
  // CHECK-NEXT: ( ( 5, -1 ), ( 6, -1 ), ( -1, -1 ) )
  %0 = vector.transfer_read %buffer[%one, %one], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<2x3xi32>, vector<3x2xi32>
  vector.print %0 : vector<3x2xi32>
  // CHECK-NEXT: ( ( 1, 1, 4 ), ( 4, 2, 5 ) )
  vector.transfer_write %m, %buffer[%zero, %one] {permutation_map = affine_map<(i, j) -> (j, i)>}
    : vector<2x3xi32>, memref<2x3xi32>
  %1 = vector.load %buffer[%zero, %zero] : memref<2x3xi32>, vector<2x3xi32>
  vector.print %1 : vector<2x3xi32>
  return
}

func.func @main() {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %acc = arith.constant dense<[10, 20]> : vector<2xi32>
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  call @moves(%m, %one) : (vector<2x3xi32>, index) -> ()
  call @sums(%m, %acc, %two) : (vector<2x3xi32>, vector<2xi32>, index) -> ()
  call @transfers(%m, %one) : (vector<2x3xi32>, index) -> ()
  return
}
