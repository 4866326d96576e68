// RUN: signal opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @damps(
// CHECK-NEXT: %[[ALL:.*]] = sig.damp %arg0 by 31
// CHECK-NEXT: return %[[ALL]], %arg0
func.func @damps(%x: !sig.wave<8>) -> (!sig.wave<8>, !sig.wave<8>) {
  %0 = sig.damp %x by 20 : <8>
  %1 = sig.damp %0 by 20 : <8>
  %2 = sig.damp %x by 0 : <8>
  return %1, %2 : !sig.wave<8>, !sig.wave<8>
}

// CHECK-LABEL: func.func @constants_gather(
// CHECK-NEXT: %[[SUM:.*]] = sig.constant <start = 2, step = 4>
// CHECK-NEXT: sig.mix %arg0, %[[SUM]]
// CHECK-NEXT: return
func.func @constants_gather(%x: !sig.wave<8>) -> !sig.wave<8> {
  %ramp = sig.constant <start = 1, step = 2> : <8>
  %0 = sig.mix %ramp, %x : <8>
  %1 = sig.mix %ramp, %0 : <8>
  return %1 : !sig.wave<8>
}

// CHECK-LABEL: func.func @only_silence_goes(
// CHECK-NEXT: %[[RISE:.*]] = sig.constant <start = 0, step = 1>
// CHECK-NEXT: %[[MIX:.*]] = sig.mix %arg0, %[[RISE]]
// CHECK-NEXT: return %arg0, %[[MIX]]
func.func @only_silence_goes(%x: !sig.wave<8>) -> (!sig.wave<8>, !sig.wave<8>) {
  %silence = sig.constant <start = 0, step = 0> : <8>
  %rise = sig.constant <start = 0, step = 1> : <8>
  %0 = sig.mix %silence, %x : <8>
  %1 = sig.mix %x, %rise : <8>
  return %0, %1 : !sig.wave<8>, !sig.wave<8>
}
