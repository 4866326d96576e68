// RUN: terrace opt %s --canonicalize --trace-rewrites 2>&1 | FileCheck %s --implicit-check-not=declined
// RUN: terrace opt %s --canonicalize --trace-rewrites=all 2>&1 | FileCheck %s --check-prefix=ALL
// RUN: terrace opt %s --canonicalize --rewrite-limit=1 2>&1 | FileCheck %s --check-prefix=ONE
// RUN: terrace opt %s --canonicalize --rewrite-limit=0 --rewrites-in=cse 2>&1 | FileCheck %s --check-prefix=ELSEWHERE
// RUN: terrace opt %s --convert-to-llvm --rewrite-limit=0 --trace-rewrites 2>&1 | FileCheck %s --check-prefix=LOWER
// RUN: not terrace opt %s --trace-rewrites=some 2>&1 | FileCheck %s --check-prefix=BAD

// ALL: declined in canonicalize: AddOfNegation on 'arith.addi' {{.*}}: an operand of `AddIOp` comes from no `MulIOp`

// ONE: rewrite 1 in canonicalize: fold
// ONE-NOT: rewrite 2
// ONE: arith.muli
// ONE-NEXT: arith.addi
// ONE-NEXT: arith.addi

// ELSEWHERE: arith.subi

// LOWER: converted in convert-to-llvm: {{.*}} on 'arith.muli'
// LOWER: llvm.mul

// BAD: error: `--trace-rewrites` expects all, found `some`
func.func @f(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %minus_one = arith.constant -1 : i32
  // CHECK: rewrite 1 in canonicalize: fold on 'arith.addi' : (i32, i32) -> i32 at {{.*}}.mlir:[[@LINE+1]]:8
  %0 = arith.addi %x, %zero : i32
  %1 = arith.muli %y, %minus_one : i32
  // CHECK-NEXT: rewrite 2 in canonicalize: AddOfNegation on 'arith.addi' {{.*}}.mlir:[[@LINE+1]]:8
  %2 = arith.addi %0, %1 : i32
  %3 = arith.addi %2, %x : i32
  return %3 : i32
}
