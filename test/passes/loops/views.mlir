// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace opt %s --fold-memref-alias-ops -o %t
// RUN: FileCheck %s --check-prefix=FOLD < %t
// RUN: terrace run %t -O0 | FileCheck %s
// RUN: terrace opt %s --expand-strided-metadata --memref-expand -o %t
// RUN: FileCheck %s --check-prefix=EXPAND --implicit-check-not=subview --implicit-check-not=_shape \
// RUN:   --implicit-check-not=memref.reshape < %t
// RUN: terrace run %t -O0 | FileCheck %s

memref.global @numbers : memref<4x6xi32> = dense<[[0, 1, 2, 3, 4, 5], [10, 11, 12, 13, 14, 15],
                                                  [20, 21, 22, 23, 24, 25], [30, 31, 32, 33, 34, 35]]>

!any = memref<?x?xi32, strided<[?, ?], offset: ?>>
!line = memref<?xi32, strided<[?], offset: ?>>

// FOLD-LABEL: func.func @slices(
// FOLD-NOT: memref.subview
// FOLD: memref.load %arg0
// FOLD: affine.load %arg0
// EXPAND: memref.extract_strided_metadata
// EXPAND: memref.reinterpret_cast
func.func @slices(%m: !any, %one: index, %two: index) {
  %part = memref.subview %m[%one, 0] [%two, 3] [1, %two] : !any to memref<?x3xi32, strided<[?, ?], offset: ?>>
  %column = memref.subview %part[0, %two] [%two, 1] [1, 1] : memref<?x3xi32, strided<[?, ?], offset: ?>> to !line
  %x = memref.load %column[%one] : !line
  // CHECK: 24
  vector.print %x : i32
  %y = affine.load %column[%one - 1] : !line
  // CHECK-NEXT: 14
  vector.print %y : i32
  return
}

// FOLD-LABEL: func.func @reshapes(
// FOLD-NOT: _shape
// FOLD: memref.load %arg0
func.func @reshapes(%m: memref<?x?xi32>, %one: index, %eight: index) {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xi32> into memref<?xi32>
  %rows = memref.expand_shape %flat [[0, 1]] output_shape [3, %eight] : memref<?xi32> into memref<3x?xi32>
  %x = memref.load %rows[%one, %one] : memref<3x?xi32>
  // CHECK-NEXT: 13
  vector.print %x : i32
  %shape = memref.alloca() : memref<1xindex>
  affine.store %eight, %shape[0] : memref<1xindex>
  %start = memref.reshape %m(%shape) : (memref<?x?xi32>, memref<1xindex>) -> memref<?xi32>
  %y = affine.load %start[7] : memref<?xi32>
  // CHECK-NEXT: 11
  vector.print %y : i32
  return
}

// A read beyond the end of the view has to be padded, so it keeps the view.
// FOLD-LABEL: func.func @vectors(
// FOLD: vector.transfer_read %arg0
// FOLD: vector.transfer_read %subview
func.func @vectors(%m: memref<4x6xi32>, %one: index) {
  %pad = arith.constant -1 : i32
  %column = memref.subview %m[0, 2] [3, 1] [1, 1] : memref<4x6xi32> to memref<3xi32, strided<[6], offset: 2>>
  %inside = vector.transfer_read %column[%one], %pad {in_bounds = [true]} : memref<3xi32, strided<[6], offset: 2>>, vector<2xi32>
  // CHECK-NEXT: ( 12, 22 )
  vector.print %inside : vector<2xi32>
  %beyond = vector.transfer_read %column[%one], %pad : memref<3xi32, strided<[6], offset: 2>>, vector<3xi32>
  // CHECK-NEXT: ( 12, 22, -1 )
  vector.print %beyond : vector<3xi32>
  return
}

// The stride of the last dimension, which has size 1, is not that of the collapsed one.
// FOLD-LABEL: func.func @collapse_a_column(
func.func @collapse_a_column(%m: !any, %one: index) {
  %column = memref.subview %m[0, 3] [4, %one] [1, 1] : !any to memref<4x?xi32, strided<[?, ?], offset: ?>>
  %flat = memref.collapse_shape %column [[0, 1]] : memref<4x?xi32, strided<[?, ?], offset: ?>> into !line
  %x = memref.load %flat[%one] : !line
  // CHECK-NEXT: 13
  vector.print %x : i32
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %m = memref.get_global @numbers : memref<4x6xi32>
  %any = memref.cast %m : memref<4x6xi32> to !any
  %plain = memref.cast %m : memref<4x6xi32> to memref<?x?xi32>
  call @slices(%any, %c1, %c2) : (!any, index, index) -> ()
  call @reshapes(%plain, %c1, %c8) : (memref<?x?xi32>, index, index) -> ()
  call @vectors(%m, %c1) : (memref<4x6xi32>, index) -> ()
  call @collapse_a_column(%any, %c1) : (!any, index) -> ()
  return
}
