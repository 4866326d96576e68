// RUN: signal run %s | FileCheck %s
// CHECK: [5, 14, 23, 32]
func.func @main() -> !sig.wave<4> {
  %start = sig.constant <start = 0, step = 16> : <4>
  %echoed = sig.repeat 3 from %start : <4> {
  ^bb0(%wave: !sig.wave<4>):
    %drone = sig.constant <start = 3, step = 4> : <4>
    %quiet = sig.damp %wave by 1 : <4>
    %sum = sig.mix %quiet, %drone : <4>
    sig.yield %sum : <4>
  }
  return %echoed : !sig.wave<4>
}
