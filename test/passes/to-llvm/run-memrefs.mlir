// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace run %s | FileCheck %s

func.func private @printMemrefI32(memref<*xi32>)
func.func private @printMemrefF32(memref<*xf32>) attributes {llvm.emit_c_interface}

memref.global "private" constant @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>
memref.global "private" @scalar : memref<f32> = dense<2.5>
memref.global "private" @scratch : memref<16xi8> {alignment = 4}

!any = memref<?x?xi32, strided<[?, ?], offset: ?>>

func.func @show(%m: !any) {
  %unranked = memref.cast %m : !any to memref<*xi32>
  call @printMemrefI32(%unranked) : (memref<*xi32>) -> ()
  return
}

// The descriptor must outlive this frame.
func.func @erase_rank(%m: memref<?x?xi32>) -> (memref<*xi32>, index) {
  %unranked = memref.cast %m : memref<?x?xi32> to memref<*xi32>
  %rank = memref.rank %unranked : memref<*xi32>
  return %unranked, %rank : memref<*xi32>, index
}

func.func @views(%m: memref<?x?xi32>, %one: index) {
  // CHECK: rank = 2 offset = 5 sizes = [2, 2] strides = [4, 2] data =
  // CHECK-NEXT{LITERAL}: [[5, 7],
  // CHECK-NEXT: [9, 11]]
  %window = memref.subview %m[%one, 1] [2, 2] [1, 2] : memref<?x?xi32> to memref<2x2xi32, strided<[?, 2], offset: ?>>
  %0 = memref.cast %window : memref<2x2xi32, strided<[?, 2], offset: ?>> to !any
  call @show(%0) : (!any) -> ()

  // CHECK: offset = 0 sizes = [2, 2] strides = [2, 1] data =
  // CHECK-NEXT{LITERAL}: [[5, 9],
  // CHECK-NEXT: [7, 11]]
  %flipped = memref.transpose %0 (i, j) -> (j, i) : !any to !any
  %copy = memref.alloc() {alignment = 64} : memref<2x2xi32>
  memref.copy %flipped, %copy : !any to memref<2x2xi32>
  %1 = memref.cast %copy : memref<2x2xi32> to !any
  call @show(%1) : (!any) -> ()
  memref.dealloc %copy : memref<2x2xi32>

  // CHECK: sizes = [2, 3, 2] strides = [6, 2, 1] data =
  // CHECK-NEXT{LITERAL}: [[[0, 1],
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xi32> into memref<?xi32>
  %two = arith.addi %one, %one : index
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [%two, 3, 2] : memref<?xi32> into memref<?x3x2xi32>
  %2 = memref.cast %cube : memref<?x3x2xi32> to memref<*xi32>
  call @printMemrefI32(%2) : (memref<*xi32>) -> ()

  // A column has the stride of the rows once its dimension of size 1 is gone.
  // CHECK: offset = 1 sizes = [3] strides = [4] data =
  // CHECK-NEXT: [1, 5, 9]
  %column = memref.subview %m[0, 1] [3, %one] [1, 1] : memref<?x?xi32> to memref<3x?xi32, strided<[?, 1], offset: 1>>
  %line = memref.collapse_shape %column [[0, 1]]
    : memref<3x?xi32, strided<[?, 1], offset: 1>> into memref<?xi32, strided<[?], offset: 1>>
  %3 = memref.cast %line : memref<?xi32, strided<[?], offset: 1>> to memref<*xi32>
  call @printMemrefI32(%3) : (memref<*xi32>) -> ()

  // CHECK-NEXT: {{^}}2
  // CHECK-NEXT: {{^}}4
  // CHECK-NEXT: {{^}}4
  // CHECK-NEXT: {{^}}6
  %unranked, %rank = call @erase_rank(%m) : (memref<?x?xi32>) -> (memref<*xi32>, index)
  %columns = memref.dim %unranked, %one : memref<*xi32>
  %ranked = memref.cast %unranked : memref<*xi32> to memref<?x?xi32>
  %again = memref.dim %ranked, %one : memref<?x?xi32>
  %element = memref.load %ranked[%one, %two] : memref<?x?xi32>
  vector.print %rank : index
  vector.print %columns : index
  vector.print %again : index
  vector.print %element : i32
  return
}

func.func @bytes(%one: index) {
  // CHECK: sizes = [2] strides = [1] data =
  // CHECK-NEXT: [0, 7]
  %zero = arith.constant 0 : index
  %four = arith.constant 4 : index
  %seven = arith.constant 7 : i32
  %bytes = memref.get_global @scratch : memref<16xi8>
  %tail = memref.view %bytes[%four][%one] : memref<16xi8> to memref<?xi32>
  memref.store %seven, %tail[%zero] : memref<?xi32>
  %words = memref.view %bytes[%zero][] : memref<16xi8> to memref<2xi32>
  %unranked = memref.cast %words : memref<2xi32> to memref<*xi32>
  call @printMemrefI32(%unranked) : (memref<*xi32>) -> ()

  // CHECK-NEXT: {{^}}7
  // CHECK-NEXT: {{^}}14
  // CHECK-NEXT: {{^}}196
  %old = memref.atomic_rmw addi %seven, %words[%one] : (i32, memref<2xi32>) -> i32
  %sum = memref.generic_atomic_rmw %words[%one] : memref<2xi32> {
  ^bb0(%current: i32):
    %square = arith.muli %current, %current : i32
    memref.atomic_yield %square : i32
  }
  %new = memref.load %words[%one] : memref<2xi32>
  vector.print %old : i32
  vector.print %sum : i32
  vector.print %new : i32
  return
}

func.func @main() {
  %one = arith.constant 1 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %m = memref.cast %table : memref<3x4xi32> to memref<?x?xi32>
  call @views(%m, %one) : (memref<?x?xi32>, index) -> ()
  call @bytes(%one) : (index) -> ()

  // CHECK-NEXT: Unranked Memref base@ = 0x{{[0-9a-f]+}} rank = 0 offset = 0 sizes = [] strides = [] data =
  // CHECK-NEXT: [2.5]
  %scalar = memref.get_global @scalar : memref<f32>
  %unranked = memref.cast %scalar : memref<f32> to memref<*xf32>
  call @printMemrefF32(%unranked) : (memref<*xf32>) -> ()
  return
}
