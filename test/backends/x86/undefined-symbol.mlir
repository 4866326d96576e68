// RUN: not terrace run %s 2>&1 | FileCheck %s

func.func private @declared_but_unused()
func.func private @defined_nowhere()

func.func @main() {
  // CHECK: undefined-symbol.mlir:[[@LINE+1]]:3: error: undefined symbol 'defined_nowhere'
  call @defined_nowhere() : () -> ()
  return
}
