// RUN: terrace run %s | diff - %S/division-at-edge-values.out
// RUN: terrace run %s -O0 | diff - %S/division-at-edge-values.out
// RUN: terrace run %s --backend cranelift | diff - %S/division-at-edge-values.out

// Signed, unsigned, floor and ceiling division and remainder at the edges of i8, i32 and i64. The
// one overflowing pair is skipped.
memref.global "private" @div_i8_lhs : memref<6xi8> = dense<[-128, -127, -7, 0, 7, 127]>
memref.global "private" @div_i8_rhs : memref<6xi8> = dense<[-128, -2, -1, 1, 7, 127]>
memref.global "private" @div_i32_lhs : memref<6xi32> = dense<[-2147483648, -2147483647, -7, 0, 7, 2147483647]>
memref.global "private" @div_i32_rhs : memref<6xi32> = dense<[-2147483648, -2, -1, 1, 7, 2147483647]>
memref.global "private" @div_i64_lhs : memref<6xi64> = dense<[-9223372036854775808, -9223372036854775807, -7, 0, 7, 9223372036854775807]>
memref.global "private" @div_i64_rhs : memref<6xi64> = dense<[-9223372036854775808, -2, -1, 1, 7, 9223372036854775807]>

func.func private @div_i8(%x: i8, %y: i8) {
  %cm1_i8 = arith.constant -1 : i8
  %min = arith.constant -128 : i8
  %a = arith.cmpi eq, %x, %min : i8
  %b = arith.cmpi eq, %y, %cm1_i8 : i8
  %overflow = arith.andi %a, %b : i1
  cf.cond_br %overflow, ^skip, ^divide
^divide:
  %divsi = arith.divsi %x, %y : i8
  %remsi = arith.remsi %x, %y : i8
  %floordivsi = arith.floordivsi %x, %y : i8
  %ceildivsi = arith.ceildivsi %x, %y : i8
  %divui = arith.divui %x, %y : i8
  %remui = arith.remui %x, %y : i8
  %ceildivui = arith.ceildivui %x, %y : i8
  %v = vector.from_elements %divsi, %remsi, %floordivsi, %ceildivsi, %divui, %remui, %ceildivui : vector<7xi8>
  vector.print %v : vector<7xi8>
  cf.br ^skip
^skip:
  return
}

func.func private @all_div_i8() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %xs = memref.get_global @div_i8_lhs : memref<6xi8>
  %ys = memref.get_global @div_i8_rhs : memref<6xi8>
  scf.for %i = %c0 to %c6 step %c1 {
    scf.for %j = %c0 to %c6 step %c1 {
      %x = memref.load %xs[%i] : memref<6xi8>
      %y = memref.load %ys[%j] : memref<6xi8>
      func.call @div_i8(%x, %y) : (i8, i8) -> ()
    }
  }
  return
}

func.func private @div_i32(%x: i32, %y: i32) {
  %cm1_i32 = arith.constant -1 : i32
  %min = arith.constant -2147483648 : i32
  %a = arith.cmpi eq, %x, %min : i32
  %b = arith.cmpi eq, %y, %cm1_i32 : i32
  %overflow = arith.andi %a, %b : i1
  cf.cond_br %overflow, ^skip, ^divide
^divide:
  %divsi = arith.divsi %x, %y : i32
  %remsi = arith.remsi %x, %y : i32
  %floordivsi = arith.floordivsi %x, %y : i32
  %ceildivsi = arith.ceildivsi %x, %y : i32
  %divui = arith.divui %x, %y : i32
  %remui = arith.remui %x, %y : i32
  %ceildivui = arith.ceildivui %x, %y : i32
  %v = vector.from_elements %divsi, %remsi, %floordivsi, %ceildivsi, %divui, %remui, %ceildivui : vector<7xi32>
  vector.print %v : vector<7xi32>
  cf.br ^skip
^skip:
  return
}

func.func private @all_div_i32() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %xs = memref.get_global @div_i32_lhs : memref<6xi32>
  %ys = memref.get_global @div_i32_rhs : memref<6xi32>
  scf.for %i = %c0 to %c6 step %c1 {
    scf.for %j = %c0 to %c6 step %c1 {
      %x = memref.load %xs[%i] : memref<6xi32>
      %y = memref.load %ys[%j] : memref<6xi32>
      func.call @div_i32(%x, %y) : (i32, i32) -> ()
    }
  }
  return
}

func.func private @div_i64(%x: i64, %y: i64) {
  %cm1_i64 = arith.constant -1 : i64
  %min = arith.constant -9223372036854775808 : i64
  %a = arith.cmpi eq, %x, %min : i64
  %b = arith.cmpi eq, %y, %cm1_i64 : i64
  %overflow = arith.andi %a, %b : i1
  cf.cond_br %overflow, ^skip, ^divide
^divide:
  %divsi = arith.divsi %x, %y : i64
  %remsi = arith.remsi %x, %y : i64
  %floordivsi = arith.floordivsi %x, %y : i64
  %ceildivsi = arith.ceildivsi %x, %y : i64
  %divui = arith.divui %x, %y : i64
  %remui = arith.remui %x, %y : i64
  %ceildivui = arith.ceildivui %x, %y : i64
  %v = vector.from_elements %divsi, %remsi, %floordivsi, %ceildivsi, %divui, %remui, %ceildivui : vector<7xi64>
  vector.print %v : vector<7xi64>
  cf.br ^skip
^skip:
  return
}

func.func private @all_div_i64() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %xs = memref.get_global @div_i64_lhs : memref<6xi64>
  %ys = memref.get_global @div_i64_rhs : memref<6xi64>
  scf.for %i = %c0 to %c6 step %c1 {
    scf.for %j = %c0 to %c6 step %c1 {
      %x = memref.load %xs[%i] : memref<6xi64>
      %y = memref.load %ys[%j] : memref<6xi64>
      func.call @div_i64(%x, %y) : (i64, i64) -> ()
    }
  }
  return
}

func.func @main() {
  func.call @all_div_i8() : () -> ()
  func.call @all_div_i32() : () -> ()
  func.call @all_div_i64() : () -> ()
  return
}
