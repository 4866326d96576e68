// RUN: terrace run %s | diff - %S/call-with-stack-arguments.out
// RUN: terrace run %s -O0 | diff - %S/call-with-stack-arguments.out
// RUN: terrace run %s --backend cranelift | diff - %S/call-with-stack-arguments.out

// A recursive call passes eleven integers and eleven floats, interleaved, rotating them between
// registers and stack slots.
memref.global "private" @inputs : memref<7xindex> = dense<[0, 1, 7, 8, 17, 33, 1000]>

func.func private @spin(%n: index, %a0: i64, %x0: f64, %a1: i64, %x1: f64, %a2: i64, %x2: f64, %a3: i64, %x3: f64, %a4: i64, %x4: f64, %a5: i64, %x5: f64, %a6: i64, %x6: f64, %a7: i64, %x7: f64, %a8: i64, %x8: f64, %a9: i64, %x9: f64, %a10: i64, %x10: f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %stop = arith.cmpi eq, %n, %c0 : index
  scf.if %stop {
    %v = vector.from_elements %a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7, %a8, %a9, %a10 : vector<11xi64>
    %w = vector.from_elements %x0, %x1, %x2, %x3, %x4, %x5, %x6, %x7, %x8, %x9, %x10 : vector<11xf64>
    vector.print %v : vector<11xi64>
    vector.print %w : vector<11xf64>
  } else {
    %m = arith.subi %n, %c1 : index
    func.call @spin(%m, %a1, %x10, %a2, %x0, %a3, %x1, %a4, %x2, %a5, %x3, %a6, %x4, %a7, %x5, %a8, %x6, %a9, %x7, %a10, %x8, %a0, %x9) : (index, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64) -> ()
  }
  return
}

func.func private @test(%n: index) {
  %c0p5_f64 = arith.constant 0.5 : f64
  %c1p5_f64 = arith.constant 1.5 : f64
  %c2p5_f64 = arith.constant 2.5 : f64
  %c3p5_f64 = arith.constant 3.5 : f64
  %c4p5_f64 = arith.constant 4.5 : f64
  %c5p5_f64 = arith.constant 5.5 : f64
  %c6p5_f64 = arith.constant 6.5 : f64
  %c7p5_f64 = arith.constant 7.5 : f64
  %c8p5_f64 = arith.constant 8.5 : f64
  %c9p5_f64 = arith.constant 9.5 : f64
  %c10p5_f64 = arith.constant 10.5 : f64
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
  func.call @spin(%n, %c1_i64, %c0p5_f64, %c2_i64, %c1p5_f64, %c3_i64, %c2p5_f64, %c4_i64, %c3p5_f64, %c5_i64, %c4p5_f64, %c6_i64, %c5p5_f64, %c7_i64, %c6p5_f64, %c8_i64, %c7p5_f64, %c9_i64, %c8p5_f64, %c10_i64, %c9p5_f64, %c11_i64, %c10p5_f64) : (index, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64) -> ()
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
