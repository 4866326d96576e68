// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace run %s -O0 --backend cranelift | FileCheck %s

llvm.func @first() {
  llvm.return
}

llvm.func @aligned() attributes {alignment = 1024} {
  llvm.return
}

func.func @main() {
  %pointer = llvm.mlir.addressof @aligned : !llvm.ptr
  %address = llvm.ptrtoint %pointer : !llvm.ptr to i10
  // CHECK: {{^0$}}
  vector.print %address : i10
  return
}
