// An object for a bare machine needs no library and no global offset table, and runs at any address.
// REQUIRES: riscv64-linux-gnu-gcc, qemu-riscv64
// RUN: terrace build %s --target riscv64-unknown-none-elf -o %t.o
// RUN: riscv64-linux-gnu-nm -u %t.o | FileCheck %s --check-prefix=NEEDS
// RUN: riscv64-linux-gnu-gcc -O2 -ffreestanding -nostdlib -static -fno-pic -mcmodel=medany -mno-relax \
// RUN:   -Wl,-Ttext-segment=0x80000000 %S/Inputs/start.c %t.o -o %t && qemu-riscv64 %t
// RUN: riscv64-linux-gnu-readelf -hrS %t.o | FileCheck %s --implicit-check-not=GOT
// CHECK: double-float ABI
// NEEDS: U offset
// NEEDS-NEXT: U report
// NEEDS-NOT: U

// RUN: not terrace build %s --target riscv64-unknown-none-elf --threads 2 -o %t.o 2>&1 | FileCheck %s --check-prefix=BARE
// RUN: not terrace build %s --target riscv64-unknown-none-elf -o %t.so 2>&1 | FileCheck %s --check-prefix=BARE
// BARE: error: `riscv64-none-elf` has no threads and no shared libraries

memref.global "private" constant @weights : memref<4xf32> = dense<[1.0, 2.0, 3.0, 4.0]>
llvm.mlir.global external @offset() : i32
func.func private @report(i32)

func.func @weigh(%in: memref<4xf32>) attributes {llvm.emit_c_interface} {
  %weights = memref.get_global @weights : memref<4xf32>
  %zero = arith.constant 0.0 : f32
  %sum = memref.alloca() : memref<f32>
  memref.store %zero, %sum[] : memref<f32>
  linalg.dot ins(%in, %weights : memref<4xf32>, memref<4xf32>) outs(%sum : memref<f32>)
  %float = memref.load %sum[] : memref<f32>
  %int = arith.fptosi %float : f32 to i32
  %address = llvm.mlir.addressof @offset : !llvm.ptr
  %offset = llvm.load %address : !llvm.ptr -> i32
  %total = arith.addi %int, %offset : i32
  call @report(%total) : (i32) -> ()
  return
}
