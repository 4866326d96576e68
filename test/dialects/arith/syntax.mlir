// RUN: terrace opt %s --mlir-print-local-scope | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @constants_are_named_for_their_values(
// CHECK-NEXT: %c-1 = arith.constant -1 : index
// CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %c18446744073709551616_i128 = arith.constant 18446744073709551616 : i128
// CHECK-NEXT: %cst = arith.constant {note} 1.000000e-01 : f32
// CHECK-NEXT: %cst_0 = arith.constant dense<1> : vector<[2]xi8>
// CHECK-NEXT: return
func.func @constants_are_named_for_their_values() {
  %0 = arith.constant -1 : index
  %1 = arith.constant 255 : i8
  %2 = arith.constant true
  %3 = arith.constant 18446744073709551616 : i128
  %4 = arith.constant {note} 0.1 : f32
  %5 = arith.constant dense<1> : vector<[2]xi8>
  return
}

// CHECK-LABEL: func.func @integers(
// CHECK-NEXT: %0 = arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
// CHECK-NEXT: %1 = arith.muli %arg1, %arg1 : vector<4xindex>
// CHECK-NEXT: %2 = arith.divsi %arg0, %arg0 exact : i32
// CHECK-NEXT: %3 = arith.floordivsi %arg0, %arg0 : i32
// CHECK-NEXT: %sum, %overflow = arith.addui_extended %arg1, %arg1 : vector<4xindex>, vector<4xi1>
// CHECK-NEXT: %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
// CHECK-NEXT: %4 = arith.cmpi ult, %arg1, %arg1 : vector<4xindex>
// CHECK-NEXT: %5 = arith.select %4, %arg1, %1 : vector<4xi1>, vector<4xindex>
// CHECK-NEXT: return
func.func @integers(%a: i32, %v: vector<4xindex>) {
  %0 = arith.addi %a, %a overflow<nuw, nsw> : i32
  %1 = arith.muli %v, %v : vector<4xindex>
  %2 = arith.divsi %a, %a exact : i32
  %3 = arith.floordivsi %a, %a : i32
  %4:2 = arith.addui_extended %v, %v : vector<4xindex>, vector<4xi1>
  %5:2 = arith.mulsi_extended %a, %a : i32
  %6 = arith.cmpi ult, %v, %v : vector<4xindex>
  %7 = arith.select %6, %v, %1 : vector<4xi1>, vector<4xindex>
  return
}

// CHECK-LABEL: func.func @floats(
// CHECK-NEXT: %0 = arith.negf %arg0 fastmath<fast> : f32
// CHECK-NEXT: %1 = arith.maxnumf %arg1, %arg1 fastmath<nnan,ninf> : tensor<?xf16>
// CHECK-NEXT: %2 = arith.cmpf true, %arg0, %arg0 : f32
// CHECK-NEXT: %3 = arith.select %2, %arg1, %1 : tensor<?xf16>
// CHECK-NEXT: return
func.func @floats(%a: f32, %t: tensor<?xf16>) {
  %0 = arith.negf %a fastmath<fast> : f32
  %1 = arith.maxnumf %t, %t fastmath<ninf,nnan> : tensor<?xf16>
  %2 = arith.cmpf true, %a, %a : f32
  %3 = arith.select %2, %t, %1 : tensor<?xf16>
  return
}

// CHECK-LABEL: func.func @casts(
// CHECK-NEXT: %0 = arith.trunci %arg0 overflow<nsw> : i32 to i8
// CHECK-NEXT: %1 = arith.truncf %arg1 upward fastmath<contract> : f32 to f16
// CHECK-NEXT: %2 = arith.extf %arg1 fastmath<none> : f32 to f64
// CHECK-NEXT: %3 = arith.scaling_extf %arg2, %arg3 : f4E2M1FN, f8E8M0FNU to f32
// CHECK-NEXT: %4 = arith.scaling_truncf %arg1, %arg3 toward_zero : f32, f8E8M0FNU to f4E2M1FN
// CHECK-NEXT: %5 = arith.index_cast %arg4 : memref<2xi32> to memref<2xindex>
// CHECK-NEXT: %6 = arith.bitcast %arg1 : f32 to i32
// CHECK-NEXT: return
func.func @casts(%i: i32, %f: f32, %small: f4E2M1FN, %scale: f8E8M0FNU, %m: memref<2xi32>) {
  %0 = arith.trunci %i overflow<nsw> : i32 to i8
  %1 = arith.truncf %f upward fastmath<contract> : f32 to f16
  %2 = arith.extf %f fastmath<none> : f32 to f64
  %3 = arith.scaling_extf %small, %scale : f4E2M1FN, f8E8M0FNU to f32
  %4 = arith.scaling_truncf %f, %scale toward_zero : f32, f8E8M0FNU to f4E2M1FN
  %5 = arith.index_cast %m : memref<2xi32> to memref<2xindex>
  %6 = arith.bitcast %f : f32 to i32
  return
}
