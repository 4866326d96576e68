// Memory of the host, of every kind, passed straight to a launch and then used on the host.
// RUN: terrace run %s --backend vulkan --validate | FileCheck %s
// RUN: terrace run %s --backend vulkan --validate --staging -O0 | FileCheck %s

!Any = memref<?xi32, strided<[?], offset: ?>>

memref.global "private" @counts : memref<4xi32> = dense<[10, 20, 30, 40]>

// Adds its position and one to each element.
func.func @bump(%data: !Any) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = memref.dim %data, %c0 : !Any
  gpu.launch blocks(%i, %j, %k) in (%x = %count, %y = %c1, %z = %c1)
             threads(%l, %m, %n) in (%u = %c1, %v = %c1, %w = %c1) {
    %old = memref.load %data[%i] : !Any
    %next = arith.addi %i, %c1 : index
    %step = arith.index_cast %next : index to i32
    %new = arith.addi %old, %step : i32
    memref.store %new, %data[%i] : !Any
    gpu.terminator
  }
  return
}

func.func @bump_four(%data: memref<4xi32>) {
  %any = memref.cast %data : memref<4xi32> to !Any
  call @bump(%any) : (!Any) -> ()
  return
}

func.func @show(%data: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %all = vector.load %data[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %hundred = arith.constant 100 : i32
  %zeros = arith.constant dense<0> : vector<4xi32>

  // CHECK: ( 101, 102, 103, 104 )
  %heap = memref.alloc() : memref<4xi32>
  %unranked = memref.cast %heap : memref<4xi32> to memref<*xi32>
  gpu.host_register %unranked : memref<*xi32>
  %dynamic = memref.cast %heap : memref<4xi32> to memref<?xi32>
  call @fillResource1DInt(%dynamic, %hundred) : (memref<?xi32>, i32) -> ()
  call @bump_four(%heap) : (memref<4xi32>) -> ()
  call @show(%heap) : (memref<4xi32>) -> ()

  // The host and the device take turns.
  // CHECK-NEXT: ( 101, 104, 106, 116 )
  scf.for %i = %c0 to %c3 step %c1 {
    memref.store %hundred, %heap[%i] : memref<4xi32>
    memref.store %hundred, %heap[%c0] : memref<4xi32>
    func.call @bump_four(%heap) : (memref<4xi32>) -> ()
  }
  %first = memref.load %heap[%c0] : memref<4xi32>
  %three = arith.constant 3 : i32
  %c2 = arith.constant 2 : index
  %third = memref.load %heap[%c2] : memref<4xi32>
  %more = arith.addi %third, %three : i32
  memref.store %more, %heap[%c2] : memref<4xi32>
  call @show(%heap) : (memref<4xi32>) -> ()

  // CHECK-NEXT: ( 0, 1, 0, 2 )
  %stack = memref.alloca() : memref<4xi32>
  vector.store %zeros, %stack[%c0] : memref<4xi32>, vector<4xi32>
  %odd = memref.subview %stack[1] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2], offset: 1>>
  %any = memref.cast %odd : memref<2xi32, strided<[2], offset: 1>> to !Any
  call @bump(%any) : (!Any) -> ()
  call @show(%stack) : (memref<4xi32>) -> ()

  // CHECK-NEXT: ( 12, 24, 36, 48 )
  %global = memref.get_global @counts : memref<4xi32>
  call @bump_four(%global) : (memref<4xi32>) -> ()
  %function = func.constant @bump_four : (memref<4xi32>) -> ()
  %again = memref.get_global @counts : memref<4xi32>
  func.call_indirect %function(%again) : (memref<4xi32>) -> ()
  call @show(%global) : (memref<4xi32>) -> ()

  // A view that starts where Vulkan cannot bind a buffer.
  // CHECK-NEXT: ( 1, 2, 3, 4 )
  %bytes = memref.alloc() : memref<20xi8>
  %view = memref.view %bytes[%c4][] : memref<20xi8> to memref<4xi32>
  vector.store %zeros, %view[%c0] : memref<4xi32>, vector<4xi32>
  call @bump_four(%view) : (memref<4xi32>) -> ()
  call @show(%view) : (memref<4xi32>) -> ()

  // A raw pointer sees later launches.
  // CHECK-NEXT: 102
  %address = memref.extract_aligned_pointer_as_index %heap : memref<4xi32> -> index
  %integer = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %integer : i64 to !llvm.ptr
  call @bump_four(%heap) : (memref<4xi32>) -> ()
  %seen = llvm.load %pointer : !llvm.ptr -> i32
  vector.print %seen : i32

  // CHECK-NEXT: ( 3, 6, 3, 4 )
  %short = memref.alloc() : memref<4xi32>
  vector.store %zeros, %short[%c0] : memref<4xi32>, vector<4xi32>
  call @bump_four(%short) : (memref<4xi32>) -> ()
  %long = memref.realloc %short : memref<4xi32> to memref<8xi32>
  %two = memref.subview %long[0] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1]>>
  %some = memref.cast %two : memref<2xi32, strided<[1]>> to !Any
  call @bump(%some) : (!Any) -> ()
  call @bump(%some) : (!Any) -> ()
  %result = vector.load %long[%c0] : memref<8xi32>, vector<4xi32>
  vector.print %result : vector<4xi32>

  // A launch of no workgroups does nothing.
  %empty = memref.alloc(%c0) : memref<?xi32>
  %none = memref.cast %empty : memref<?xi32> to !Any
  call @bump(%none) : (!Any) -> ()
  return
}

func.func private @fillResource1DInt(memref<?xi32>, i32)
