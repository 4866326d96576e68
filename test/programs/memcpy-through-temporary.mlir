// RUN: terrace run %s | diff - %S/memcpy-through-temporary.out
// RUN: terrace run %s -O0 | diff - %S/memcpy-through-temporary.out
// RUN: terrace run %s --backend cranelift | diff - %S/memcpy-through-temporary.out

// A copy through a temporary cannot be forwarded when the source changes in between or the callee
// can see the final destination.
memref.global "private" @inputs : memref<2xi32> = dense<[0, 100]>

func.func private @produce(%out: !llvm.ptr, %other: !llvm.ptr) {
  %c7_i32 = arith.constant 7 : i32
  llvm.store %c7_i32, %out : i32, !llvm.ptr
  %seen = llvm.load %other : !llvm.ptr -> i32
  %second = llvm.getelementptr %out[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %seen, %second : i32, !llvm.ptr
  return
}

func.func private @test(%n: i32) {
  %cm1_i32 = arith.constant -1 : i32
  %c4_i64 = arith.constant 4 : i64
  %c8_i64 = arith.constant 8 : i64
  %c12_i64 = arith.constant 12 : i64
  %c16_i64 = arith.constant 16 : i64
  %src = llvm.alloca %c4_i64 x i32 {alignment = 16 : i64} : (i64) -> !llvm.ptr
  %tmp = llvm.alloca %c4_i64 x i32 {alignment = 16 : i64} : (i64) -> !llvm.ptr
  %dst = llvm.alloca %c4_i64 x i32 {alignment = 16 : i64} : (i64) -> !llvm.ptr
  %k = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %nv = vector.broadcast %n : i32 to vector<4xi32>
  %v = arith.addi %k, %nv : vector<4xi32>
  llvm.store %v, %src : vector<4xi32>, !llvm.ptr
  "llvm.intr.memcpy"(%tmp, %src, %c16_i64) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.store %cm1_i32, %src : i32, !llvm.ptr
  "llvm.intr.memcpy"(%dst, %tmp, %c16_i64) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %a = llvm.load %dst : !llvm.ptr -> vector<4xi32>
  vector.print %a : vector<4xi32>
  func.call @produce(%tmp, %dst) : (!llvm.ptr, !llvm.ptr) -> ()
  "llvm.intr.memcpy"(%dst, %tmp, %c8_i64) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %b = llvm.load %dst : !llvm.ptr -> vector<4xi32>
  vector.print %b : vector<4xi32>
  %up = llvm.getelementptr %src[1] : (!llvm.ptr) -> !llvm.ptr, i32
  "llvm.intr.memmove"(%up, %src, %c12_i64) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %d = llvm.load %src : !llvm.ptr -> vector<4xi32>
  vector.print %d : vector<4xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %inputs = memref.get_global @inputs : memref<2xi32>
  scf.for %k = %c0 to %c2 step %c1 {
    %n = memref.load %inputs[%k] : memref<2xi32>
    func.call @test(%n) : (i32) -> ()
  }
  return
}
