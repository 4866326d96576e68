// REQUIRES: cc
// RUN: terrace build %s -o %t && %t | FileCheck %s
// RUN: terrace build %s -e fails -o %t && not %t

// A failed link leaves the old file.
// RUN: not terrace build %s -l no-such-library -o %t 2>&1 | FileCheck %s --check-prefix=LINK
// RUN: not %t
// LINK: error: the linker `cc` has failed:
// LINK: no-such-library

// RUN: not terrace build %s -e twice -o %t 2>&1 | FileCheck %s --check-prefix=SIGNATURE
// RUN: not terrace build %s --linker ./missing -o %t 2>&1 | FileCheck %s --check-prefix=LINKER
// RUN: not terrace build %s --target mips-linux-gnu -o %t.o 2>&1 | FileCheck %s --check-prefix=TARGET
// RUN: not terrace build %s 2>&1 | FileCheck %s --check-prefix=OUTPUT
// LINKER: error: cannot run the linker `./missing`
// TARGET: error: there is no back end for `mips-linux-gnu`
// OUTPUT: error: expected `-o FILE`

// SIGNATURE: executable.mlir:[[@LINE+1]]:1: error: {{.*}} to start a program
func.func @twice(%x: f32) -> f32 {
  %y = arith.addf %x, %x : f32
  return %y : f32
}

func.func @fails() -> i32 {
  call @main() : () -> ()
  %status = arith.constant 1 : i32
  return %status : i32
}

func.func @main() {
  %x = arith.constant 1.25 : f32
  %y = call @twice(%x) : (f32) -> f32
  // CHECK: 2.5
  vector.print %y : f32
  return
}
