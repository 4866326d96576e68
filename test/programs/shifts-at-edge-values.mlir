// RUN: terrace run %s | diff - %S/shifts-at-edge-values.out
// RUN: terrace run %s -O0 | diff - %S/shifts-at-edge-values.out
// RUN: terrace run %s --backend cranelift | diff - %S/shifts-at-edge-values.out

// Shifts by 0 up to width - 1 in i8, i16, i32 and i64; bits shifted out of a narrow type do not
// come back.
memref.global "private" @shift_i8_lhs : memref<4xi8> = dense<[-128, -3, 1, 127]>
memref.global "private" @shift_i8_rhs : memref<4xi8> = dense<[0, 1, 4, 7]>
memref.global "private" @shift_i16_lhs : memref<4xi16> = dense<[-32768, -3, 1, 32767]>
memref.global "private" @shift_i16_rhs : memref<4xi16> = dense<[0, 1, 8, 15]>
memref.global "private" @shift_i32_lhs : memref<4xi32> = dense<[-2147483648, -3, 1, 2147483647]>
memref.global "private" @shift_i32_rhs : memref<4xi32> = dense<[0, 1, 16, 31]>
memref.global "private" @shift_i64_lhs : memref<4xi64> = dense<[-9223372036854775808, -3, 1, 9223372036854775807]>
memref.global "private" @shift_i64_rhs : memref<4xi64> = dense<[0, 1, 32, 63]>

func.func private @shift_i8(%x: i8, %y: i8) {
  %l = arith.shli %x, %y : i8
  %s = arith.shrsi %x, %y : i8
  %u = arith.shrui %x, %y : i8
  %ls = arith.shrsi %l, %y : i8
  %lu = arith.shrui %l, %y : i8
  %v = vector.from_elements %l, %s, %u, %ls, %lu : vector<5xi8>
  vector.print %v : vector<5xi8>
  return
}

func.func private @all_shift_i8() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %xs = memref.get_global @shift_i8_lhs : memref<4xi8>
  %ys = memref.get_global @shift_i8_rhs : memref<4xi8>
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      %x = memref.load %xs[%i] : memref<4xi8>
      %y = memref.load %ys[%j] : memref<4xi8>
      func.call @shift_i8(%x, %y) : (i8, i8) -> ()
    }
  }
  return
}

func.func private @shift_i16(%x: i16, %y: i16) {
  %l = arith.shli %x, %y : i16
  %s = arith.shrsi %x, %y : i16
  %u = arith.shrui %x, %y : i16
  %ls = arith.shrsi %l, %y : i16
  %lu = arith.shrui %l, %y : i16
  %v = vector.from_elements %l, %s, %u, %ls, %lu : vector<5xi16>
  vector.print %v : vector<5xi16>
  return
}

func.func private @all_shift_i16() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %xs = memref.get_global @shift_i16_lhs : memref<4xi16>
  %ys = memref.get_global @shift_i16_rhs : memref<4xi16>
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      %x = memref.load %xs[%i] : memref<4xi16>
      %y = memref.load %ys[%j] : memref<4xi16>
      func.call @shift_i16(%x, %y) : (i16, i16) -> ()
    }
  }
  return
}

func.func private @shift_i32(%x: i32, %y: i32) {
  %l = arith.shli %x, %y : i32
  %s = arith.shrsi %x, %y : i32
  %u = arith.shrui %x, %y : i32
  %ls = arith.shrsi %l, %y : i32
  %lu = arith.shrui %l, %y : i32
  %v = vector.from_elements %l, %s, %u, %ls, %lu : vector<5xi32>
  vector.print %v : vector<5xi32>
  return
}

func.func private @all_shift_i32() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %xs = memref.get_global @shift_i32_lhs : memref<4xi32>
  %ys = memref.get_global @shift_i32_rhs : memref<4xi32>
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      %x = memref.load %xs[%i] : memref<4xi32>
      %y = memref.load %ys[%j] : memref<4xi32>
      func.call @shift_i32(%x, %y) : (i32, i32) -> ()
    }
  }
  return
}

func.func private @shift_i64(%x: i64, %y: i64) {
  %l = arith.shli %x, %y : i64
  %s = arith.shrsi %x, %y : i64
  %u = arith.shrui %x, %y : i64
  %ls = arith.shrsi %l, %y : i64
  %lu = arith.shrui %l, %y : i64
  %v = vector.from_elements %l, %s, %u, %ls, %lu : vector<5xi64>
  vector.print %v : vector<5xi64>
  return
}

func.func private @all_shift_i64() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %xs = memref.get_global @shift_i64_lhs : memref<4xi64>
  %ys = memref.get_global @shift_i64_rhs : memref<4xi64>
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      %x = memref.load %xs[%i] : memref<4xi64>
      %y = memref.load %ys[%j] : memref<4xi64>
      func.call @shift_i64(%x, %y) : (i64, i64) -> ()
    }
  }
  return
}

func.func @main() {
  func.call @all_shift_i8() : () -> ()
  func.call @all_shift_i16() : () -> ()
  func.call @all_shift_i32() : () -> ()
  func.call @all_shift_i64() : () -> ()
  return
}
