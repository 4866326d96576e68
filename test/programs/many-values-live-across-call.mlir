// RUN: terrace run %s | diff - %S/many-values-live-across-call.out
// RUN: terrace run %s -O0 | diff - %S/many-values-live-across-call.out
// RUN: terrace run %s --backend cranelift | diff - %S/many-values-live-across-call.out

// Twenty integers and eighteen floats stay live around a loop and across a call in it, more than
// there are registers.
memref.global "private" @inputs : memref<7xindex> = dense<[0, 1, 7, 8, 17, 33, 1000]>

func.func private @mix(%x: i64, %i: index) -> i64 {
  %c5_i64 = arith.constant 5 : i64
  %w = arith.index_cast %i : index to i64
  %p = arith.muli %x, %c5_i64 : i64
  %s = arith.addi %p, %w : i64
  return %s : i64
}

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_f64 = arith.constant 0.0 : f64
  %c1_f64 = arith.constant 1.0 : f64
  %c2_f64 = arith.constant 2.0 : f64
  %c3_f64 = arith.constant 3.0 : f64
  %c4_f64 = arith.constant 4.0 : f64
  %c5_f64 = arith.constant 5.0 : f64
  %c6_f64 = arith.constant 6.0 : f64
  %c7_f64 = arith.constant 7.0 : f64
  %c8_f64 = arith.constant 8.0 : f64
  %c9_f64 = arith.constant 9.0 : f64
  %c10_f64 = arith.constant 10.0 : f64
  %c11_f64 = arith.constant 11.0 : f64
  %c12_f64 = arith.constant 12.0 : f64
  %c13_f64 = arith.constant 13.0 : f64
  %c14_f64 = arith.constant 14.0 : f64
  %c15_f64 = arith.constant 15.0 : f64
  %c16_f64 = arith.constant 16.0 : f64
  %c17_f64 = arith.constant 17.0 : f64
  %c1_i64 = arith.constant 1 : i64
  %c2_i64 = arith.constant 2 : i64
  %c3_i64 = arith.constant 3 : i64
  %c4_i64 = arith.constant 4 : i64
  %c5_i64 = arith.constant 5 : i64
  %c6_i64 = arith.constant 6 : i64
  %c7_i64 = arith.constant 7 : i64
  %c8_i64 = arith.constant 8 : i64
  %c9_i64 = arith.constant 9 : i64
  %c10_i64 = arith.constant 10 : i64
  %c11_i64 = arith.constant 11 : i64
  %c12_i64 = arith.constant 12 : i64
  %c13_i64 = arith.constant 13 : i64
  %c14_i64 = arith.constant 14 : i64
  %c15_i64 = arith.constant 15 : i64
  %c16_i64 = arith.constant 16 : i64
  %c17_i64 = arith.constant 17 : i64
  %c18_i64 = arith.constant 18 : i64
  %c19_i64 = arith.constant 19 : i64
  %c20_i64 = arith.constant 20 : i64
  %r:38 = scf.for %i = %c0 to %n step %c1 iter_args(%a0 = %c1_i64, %a1 = %c2_i64, %a2 = %c3_i64, %a3 = %c4_i64, %a4 = %c5_i64, %a5 = %c6_i64, %a6 = %c7_i64, %a7 = %c8_i64, %a8 = %c9_i64, %a9 = %c10_i64, %a10 = %c11_i64, %a11 = %c12_i64, %a12 = %c13_i64, %a13 = %c14_i64, %a14 = %c15_i64, %a15 = %c16_i64, %a16 = %c17_i64, %a17 = %c18_i64, %a18 = %c19_i64, %a19 = %c20_i64, %x0 = %c0_f64, %x1 = %c1_f64, %x2 = %c2_f64, %x3 = %c3_f64, %x4 = %c4_f64, %x5 = %c5_f64, %x6 = %c6_f64, %x7 = %c7_f64, %x8 = %c8_f64, %x9 = %c9_f64, %x10 = %c10_f64, %x11 = %c11_f64, %x12 = %c12_f64, %x13 = %c13_f64, %x14 = %c14_f64, %x15 = %c15_f64, %x16 = %c16_f64, %x17 = %c17_f64) -> (i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64) {
    %t = func.call @mix(%a0, %i) {no_inline} : (i64, index) -> i64
    %b0 = arith.xori %t, %a1 : i64
    %b1 = arith.addi %a1, %a2 : i64
    %b2 = arith.addi %a2, %a3 : i64
    %b3 = arith.addi %a3, %a4 : i64
    %b4 = arith.addi %a4, %a5 : i64
    %b5 = arith.addi %a5, %a6 : i64
    %b6 = arith.addi %a6, %a7 : i64
    %b7 = arith.addi %a7, %a8 : i64
    %b8 = arith.addi %a8, %a9 : i64
    %b9 = arith.addi %a9, %a10 : i64
    %b10 = arith.addi %a10, %a11 : i64
    %b11 = arith.addi %a11, %a12 : i64
    %b12 = arith.addi %a12, %a13 : i64
    %b13 = arith.addi %a13, %a14 : i64
    %b14 = arith.addi %a14, %a15 : i64
    %b15 = arith.addi %a15, %a16 : i64
    %b16 = arith.addi %a16, %a17 : i64
    %b17 = arith.addi %a17, %a18 : i64
    %b18 = arith.addi %a18, %a19 : i64
    %b19 = arith.addi %a19, %a0 : i64
    %y0 = arith.addf %x1, %c1_f64 : f64
    %y1 = arith.addf %x2, %c1_f64 : f64
    %y2 = arith.addf %x3, %c1_f64 : f64
    %y3 = arith.addf %x4, %c1_f64 : f64
    %y4 = arith.addf %x5, %c1_f64 : f64
    %y5 = arith.addf %x6, %c1_f64 : f64
    %y6 = arith.addf %x7, %c1_f64 : f64
    %y7 = arith.addf %x8, %c1_f64 : f64
    %y8 = arith.addf %x9, %c1_f64 : f64
    %y9 = arith.addf %x10, %c1_f64 : f64
    %y10 = arith.addf %x11, %c1_f64 : f64
    %y11 = arith.addf %x12, %c1_f64 : f64
    %y12 = arith.addf %x13, %c1_f64 : f64
    %y13 = arith.addf %x14, %c1_f64 : f64
    %y14 = arith.addf %x15, %c1_f64 : f64
    %y15 = arith.addf %x16, %c1_f64 : f64
    %y16 = arith.addf %x17, %c1_f64 : f64
    %y17 = arith.addf %x0, %c1_f64 : f64
    scf.yield %b0, %b1, %b2, %b3, %b4, %b5, %b6, %b7, %b8, %b9, %b10, %b11, %b12, %b13, %b14, %b15, %b16, %b17, %b18, %b19, %y0, %y1, %y2, %y3, %y4, %y5, %y6, %y7, %y8, %y9, %y10, %y11, %y12, %y13, %y14, %y15, %y16, %y17 : i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64
  }
  %v = vector.from_elements %r#0, %r#1, %r#2, %r#3, %r#4, %r#5, %r#6, %r#7, %r#8, %r#9, %r#10, %r#11, %r#12, %r#13, %r#14, %r#15, %r#16, %r#17, %r#18, %r#19 : vector<20xi64>
  %w = vector.from_elements %r#20, %r#21, %r#22, %r#23, %r#24, %r#25, %r#26, %r#27, %r#28, %r#29, %r#30, %r#31, %r#32, %r#33, %r#34, %r#35, %r#36, %r#37 : vector<18xf64>
  vector.print %v : vector<20xi64>
  vector.print %w : vector<18xf64>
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
