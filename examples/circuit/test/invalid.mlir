// RUN: circuit %s --ckt-flatten --split-input-file --verify-diagnostics

ckt.module @own_input() -> i1 {
  // expected-error @+1 {{is in a loop without a register}}
  %a = ckt.not %a : i1
  ckt.output %a : i1
}

// -----

ckt.module @latch(%x: i1) -> i1 {
  // expected-error @+1 {{is in a loop without a register}}
  %a = ckt.and %x, %b : i1
  // expected-note @+1 {{so is this}}
  %b = ckt.not %a : i1
  ckt.output %a : i1
}

// -----

ckt.module @invert(%x: i1) -> i1 {
  // expected-note @+2 {{became invalid in the pass 'ckt-flatten'}}
  // expected-error @+1 {{is in a loop without a register}}
  %not = ckt.not %x : i1
  ckt.output %not : i1
}

ckt.module @ring() -> i1 {
  %a = ckt.instance @invert(%a) : (i1) -> i1
  ckt.output %a : i1
}

// -----

ckt.module @cross(%x: i1, %y: i1) -> (i1, i1) {
  ckt.output %y, %x : i1, i1
}

ckt.module @undriven() -> i1 {
  // expected-error @+1 {{nothing drives}}
  %a, %b = ckt.instance @cross(%a, %b) : (i1, i1) -> (i1, i1)
  ckt.output %a : i1
}

// -----

ckt.module @endless() {
  // expected-error @+1 {{makes a module hold itself}}
  ckt.instance @endless() : () -> ()
  ckt.output
}

// -----

ckt.module @lost() {
  // expected-error @+1 {{'nowhere' does not reference}}
  ckt.instance @nowhere() : () -> ()
  ckt.output
}

// -----

// expected-error @+1 {{integer}}
ckt.module private @floats(!ckt.bundle<f32>)
