// RUN: terrace run %s | diff - %S/fma-reduction-under-condition.out
// RUN: terrace run %s -O0 | diff - %S/fma-reduction-under-condition.out
// RUN: terrace run %s --backend cranelift | diff - %S/fma-reduction-under-condition.out

// A fused multiply-add joins the sum only in iterations where a condition holds. All values are
// small integers, so the sum is exact.
memref.global "private" @inputs : memref<7xindex> = dense<[0, 1, 7, 8, 17, 33, 1000]>

func.func private @random_f32(%n: index, %key: i32) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c28_i32 = arith.constant 28 : i32
  %c12345_i32 = arith.constant 12345 : i32
  %c1103515245_i32 = arith.constant 1103515245 : i32
  %m = memref.alloc(%n) : memref<?xf32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%s = %key) -> (i32) {
    %p = arith.muli %s, %c1103515245_i32 : i32
    %x = arith.addi %p, %c12345_i32 : i32
    %v = arith.shrsi %x, %c28_i32 : i32
    %e = arith.sitofp %v : i32 to f32
    memref.store %e, %m[%i] : memref<?xf32>
    scf.yield %x : i32
  }
  return %m : memref<?xf32>
}

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0p5_f32 = arith.constant 0.5 : f32
  %c1_i32 = arith.constant 1 : i32
  %c77_i32 = arith.constant 77 : i32
  %a = func.call @random_f32(%n, %c1_i32) : (index, i32) -> memref<?xf32>
  %b = func.call @random_f32(%n, %c77_i32) : (index, i32) -> memref<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0p5_f32) -> (f32) {
    %x = memref.load %a[%i] : memref<?xf32>
    %y = memref.load %b[%i] : memref<?xf32>
    %take = arith.cmpf ogt, %x, %y : f32
    %t = scf.if %take -> (f32) {
      %u = math.fma %x, %y, %s : f32
      scf.yield %u : f32
    } else {
      scf.yield %s : f32
    }
    scf.yield %t : f32
  }
  vector.print %r : f32
  memref.dealloc %a : memref<?xf32>
  memref.dealloc %b : memref<?xf32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %inputs = memref.get_global @inputs : memref<7xindex>
  scf.for %k = %c0 to %c7 step %c1 {
    %n = memref.load %inputs[%k] : memref<7xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
