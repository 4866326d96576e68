// RUN: signal opt %s --inline --loop-invariant-code-motion --cse --symbol-dce | FileCheck %s

// CHECK-NOT: @halve
func.func private @halve(%x: !sig.wave<8>) -> !sig.wave<8> {
  %0 = sig.damp %x by 1 : <8>
  return %0 : !sig.wave<8>
}

// CHECK-LABEL: func.func @echo(
// CHECK-NEXT: %[[HALF:.*]] = sig.damp %arg0 by 1
// CHECK-NEXT: %[[ECHO:.*]] = sig.repeat 4 from %[[HALF]]
// CHECK-NEXT: ^bb0(%[[WAVE:.*]]: !sig.wave<8>):
// CHECK-NEXT: sig.mix %[[WAVE]], %[[HALF]]
// CHECK-NEXT: sig.yield
// CHECK-NEXT: }
// CHECK-NEXT: return %[[ECHO]]
func.func @echo(%x: !sig.wave<8>) -> !sig.wave<8> {
  %start = sig.damp %x by 1 : <8>
  %echo = sig.repeat 4 from %start : <8> {
  ^bb0(%wave: !sig.wave<8>):
    %half = func.call @halve(%x) : (!sig.wave<8>) -> !sig.wave<8>
    %sum = sig.mix %wave, %half : <8>
    sig.yield %sum : <8>
  }
  %unused = sig.repeat 2 from %x : <8> {
  ^bb0(%wave: !sig.wave<8>):
    sig.yield %wave : <8>
  }
  return %echo : !sig.wave<8>
}
