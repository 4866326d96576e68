// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @cast_without_index(%a: i32) {
  // expected-error @below {{exactly one side}}
  %0 = index.casts %a : i32 to i64
  return
}
