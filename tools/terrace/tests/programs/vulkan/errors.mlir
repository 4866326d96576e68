// Each error stops the program where it happens, with a location.
// RUN: not terrace run %s --backend vulkan -e grid 2>&1 | FileCheck %s --check-prefix=GRID --implicit-check-not=222
// RUN: not terrace run %s --backend vulkan -e block 2>&1 | FileCheck %s --check-prefix=BLOCK
// RUN: not terrace run %s --backend vulkan -e negative 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: not terrace run %s --backend vulkan -e wide_index 2>&1 | FileCheck %s --check-prefix=INDEX
// RUN: not terrace run %s --backend vulkan -e range --device llvmpipe 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not terrace run %s --backend vulkan -e grid --device abacus 2>&1 | FileCheck %s --check-prefix=DEVICE
// RUN: not terrace run %s --backend vulkan -e grid --checked 2>&1 | FileCheck %s --check-prefix=CHECKED
// RUN: not terrace run %s -e grid --validate 2>&1 | FileCheck %s --check-prefix=FLAG
// RUN: not terrace run %s -e grid 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not terrace build %s -o %t.o 2>&1 | FileCheck %s --check-prefix=CPU

// CPU: note: a program that launches kernels needs `--backend vulkan`
// DEVICE: error: no Vulkan device is available: no device goes by `abacus`; there is 0: `
// CHECKED: error: kernels cannot be checked
// FLAG: error: `--validate` needs `--backend vulkan`

func.func @launch(%blocks: index, %threads: index, %size: index, %at: index) {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %data = memref.alloc(%size) : memref<?xi32>
  // GRID: 111
  // GRID: errors.mlir:[[@LINE+5]]:3: error: the number of workgroups along y is 5000000000, over the device's limit of
  // BLOCK: errors.mlir:[[@LINE+4]]:3: error: the workgroup size along x is 100000, over the device's limit of
  // NEGATIVE: errors.mlir:[[@LINE+3]]:3: error: a launch has [1, -1, 1] workgroups of [1, 1, 1]
  // INDEX: errors.mlir:[[@LINE+2]]:3: error: a kernel is passed the index 4294967296, and its indices have 32 bits
  // RANGE: errors.mlir:[[@LINE+1]]:3: error: the size of buffer 0 is 400000000, over the device's limit of
  gpu.launch blocks(%i, %j, %k) in (%x = %c1, %y = %blocks, %z = %c1)
             threads(%l, %m, %n) in (%u = %threads, %v = %c1, %w = %c1) {
    memref.store %one, %data[%at] : memref<?xi32>
    gpu.terminator
  }
  %stored = memref.load %data[%at] : memref<?xi32>
  vector.print %stored : i32
  return
}

func.func @grid() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %many = arith.constant 5000000000 : index
  %before = arith.constant 111 : i32
  %after = arith.constant 222 : i32
  vector.print %before : i32
  call @launch(%many, %c1, %c1, %c0) : (index, index, index, index) -> ()
  vector.print %after : i32
  return
}

func.func @block() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %many = arith.constant 100000 : index
  call @launch(%c1, %many, %c1, %c0) : (index, index, index, index) -> ()
  return
}

func.func @negative() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %less = arith.constant -1 : index
  call @launch(%less, %c1, %c1, %c0) : (index, index, index, index) -> ()
  return
}

func.func @wide_index() {
  %c1 = arith.constant 1 : index
  %far = arith.constant 4294967296 : index
  call @launch(%c1, %c1, %c1, %far) : (index, index, index, index) -> ()
  return
}

func.func @range() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %many = arith.constant 100000000 : index
  call @launch(%c1, %c1, %many, %c0) : (index, index, index, index) -> ()
  return
}
