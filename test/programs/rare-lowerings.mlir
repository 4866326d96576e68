// RUN: terrace run %s | FileCheck %s
// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace run %s --backend cranelift | FileCheck %s

func.func @layouts(%one: index) {
  %seven = arith.constant 7 : i32
  %nine = arith.constant 9 : i32
  %tiled = memref.alloc() : memref<6xi32, affine_map<(i) -> (i mod 4, i floordiv 4)>>
  affine.store %seven, %tiled[1] : memref<6xi32, affine_map<(i) -> (i mod 4, i floordiv 4)>>
  affine.store %nine, %tiled[5] : memref<6xi32, affine_map<(i) -> (i mod 4, i floordiv 4)>>
  %x = memref.load %tiled[%one] : memref<6xi32, affine_map<(i) -> (i mod 4, i floordiv 4)>>
  // CHECK: 7
  vector.print %x : i32
  memref.dealloc %tiled : memref<6xi32, affine_map<(i) -> (i mod 4, i floordiv 4)>>

  %gaps = memref.alloc() : memref<2x2xi32, strided<[16, 1], offset: 3>>
  memref.store %seven, %gaps[%one, %one] : memref<2x2xi32, strided<[16, 1], offset: 3>>
  %old = memref.atomic_rmw muli %nine, %gaps[%one, %one] : (i32, memref<2x2xi32, strided<[16, 1], offset: 3>>) -> i32
  %new = memref.load %gaps[%one, %one] : memref<2x2xi32, strided<[16, 1], offset: 3>>
  %both = vector.from_elements %old, %new : vector<2xi32>
  // CHECK-NEXT: ( 7, 63 )
  vector.print %both : vector<2xi32>
  memref.dealloc %gaps : memref<2x2xi32, strided<[16, 1], offset: 3>>
  return
}

memref.global @numbers : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>
memref.global @shape : memref<2xindex> = dense<[2, 6]>

func.func @transfers(%one: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %slow = memref.get_global @numbers : memref<3x4xi32>
  %fast = memref.alloca() : memref<4xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  memref.dma_start %slow[%one, %one], %fast[%c0], %c4, %tag[%c0], %c4, %c2 : memref<3x4xi32>, memref<4xi32, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  %v = vector.load %fast[%c0] : memref<4xi32, 1>, vector<4xi32>
  // CHECK-NEXT: ( 11, 12, 21, 22 )
  vector.print %v : vector<4xi32>
  return
}

func.func @unranked(%shape: memref<?xindex>, %one: index) {
  %m = memref.get_global @numbers : memref<3x4xi32>
  %any = memref.reshape %m(%shape) : (memref<3x4xi32>, memref<?xindex>) -> memref<*xi32>
  %moved = memref.memory_space_cast %any : memref<*xi32> to memref<*xi32, 1>
  %ranked = memref.cast %moved : memref<*xi32, 1> to memref<?x?xi32, 1>
  %x = memref.load %ranked[%one, %one] : memref<?x?xi32, 1>
  // CHECK-NEXT: 13
  vector.print %x : i32
  return
}

func.func @scalable(%one: index) -> vector<[4]xi32> {
  %scale = vector.vscale
  %count = arith.addi %scale, %one : index
  %mask = vector.create_mask %count : vector<[4]xi1>
  %ones = arith.constant dense<1> : vector<[4]xi32>
  %fives = arith.constant dense<5> : vector<[4]xi32>
  %chosen = arith.select %mask, %ones, %fives : vector<[4]xi1>, vector<[4]xi32>
  %part = arith.constant dense<9> : vector<1xi32>
  %all = vector.scalable.insert %part, %chosen[3] : vector<1xi32> into vector<[4]xi32>
  return %all : vector<[4]xi32>
}

// Between 2048 and 4096, the values of `f16` are the even numbers.
func.func @rounding(%x: vector<6xf32>) {
  %0 = arith.truncf %x downward : vector<6xf32> to vector<6xf16>
  %1 = arith.truncf %x upward : vector<6xf32> to vector<6xf16>
  %2 = arith.truncf %x toward_zero : vector<6xf32> to vector<6xf16>
  %3 = arith.truncf %x to_nearest_away : vector<6xf32> to vector<6xf16>
  // CHECK-NEXT: ( 2048, -2050, 2050, 2052, 65504, 0 )
  vector.print %0 : vector<6xf16>
  // CHECK-NEXT: ( 2050, -2048, 2052, 2052, inf, 5.96046e-08 )
  vector.print %1 : vector<6xf16>
  // CHECK-NEXT: ( 2048, -2048, 2050, 2052, 65504, 0 )
  vector.print %2 : vector<6xf16>
  // CHECK-NEXT: ( 2050, -2050, 2052, 2052, inf, 0 )
  vector.print %3 : vector<6xf16>
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  call @layouts(%c1) : (index) -> ()
  call @transfers(%c1) : (index) -> ()
  %shape = memref.get_global @shape : memref<2xindex>
  %some = memref.cast %shape : memref<2xindex> to memref<?xindex>
  call @unranked(%some, %c1) : (memref<?xindex>, index) -> ()
  %inputs = arith.constant dense<[2049.0, -2049.0, 2051.5, 2052.0, 1.0e6, 1.0e-20]> : vector<6xf32>
  call @rounding(%inputs) : (vector<6xf32>) -> ()
  %v = call @scalable(%c1) : (index) -> vector<[4]xi32>
  %end = vector.scalable.extract %v[2] : vector<2xi32> from vector<[4]xi32>
  // CHECK-NEXT: ( 5, 9 )
  vector.print %end : vector<2xi32>
  %poison = ub.poison : tensor<2xindex>
  %set = tensor.insert %c1 into %poison[%c1] : tensor<2xindex>
  %got = tensor.extract %set[%c1] : tensor<2xindex>
  // CHECK-NEXT: 1
  vector.print %got : index
  return
}
