// RUN: signal opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{a wave needs a sample}}
func.func private @empty(!sig.wave<0>)

// -----

func.func @too_far(%x: !sig.wave<8>) {
  // expected-error @+1 {{'sig.damp' op needs 0 to 31 bits}}
  %0 = sig.damp %x by 32 : <8>
  return
}

// -----

func.func @no_argument(%x: !sig.wave<8>) {
  // expected-error @+1 {{needs a body that takes one `!sig.wave<8>`}}
  %0 = sig.repeat 2 from %x : <8> {
    sig.yield %x : <8>
  }
  return
}
