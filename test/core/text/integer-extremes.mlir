// RUN: terrace opt %s | FileCheck %s --match-full-lines
// RUN: terrace opt %s --mlir-print-op-generic --mlir-print-debuginfo | terrace opt | FileCheck %s --match-full-lines

// Integer attributes at the limits of signless, signed, unsigned and very wide types.
module attributes {
  demo.i8 = [255 : i8, -128 : i8, 0x80 : i8, 255 : ui8, -128 : si8],
  demo.i1 = [true, 1 : i1, -1 : i1, 1 : ui1, -1 : si1],
  demo.i64 = [-9223372036854775808, 18446744073709551615 : ui64, 0xFFFFFFFFFFFFFFFF : i64, -1 : index],
  demo.wide = [-170141183460469231731687303715884105728 : i128, 0x1FFFFFFFFFFFFFFFF : ui65]
} {
}

// CHECK: module attributes {demo.i1 = [true, true, true, 1 : ui1, -1 : si1], demo.i64 = [-9223372036854775808, 18446744073709551615 : ui64, -1, -1 : index], demo.i8 = [-1 : i8, -128 : i8, -128 : i8, 255 : ui8, -128 : si8], demo.wide = [-170141183460469231731687303715884105728 : i128, 36893488147419103231 : ui65]} {
// CHECK-NEXT: }
