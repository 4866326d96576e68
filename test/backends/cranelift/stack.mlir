// REQUIRES: cc
// RUN: terrace build %s -O0 --backend cranelift -o %t.exe && %t.exe | FileCheck %s
// RUN: terrace build %s -O0 --target aarch64-linux-gnu --emit=asm | FileCheck %s --check-prefix=ASM

// These stand in for the C library's, and count the blocks that are in use.
llvm.mlir.global internal @live(0 : i64) : i64
llvm.func @__libc_malloc(i64) -> !llvm.ptr
llvm.func @__libc_free(!llvm.ptr)

llvm.func internal @count(%change: i64) {
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %old = llvm.atomicrmw add %live, %change monotonic : !llvm.ptr, i64
  llvm.return
}

llvm.func @malloc(%size: i64) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.call @count(%one) : (i64) -> ()
  %block = llvm.call @__libc_malloc(%size) : (i64) -> !llvm.ptr
  llvm.return %block : !llvm.ptr
}

llvm.func @free(%block: !llvm.ptr) {
  %minus_one = llvm.mlir.constant(-1 : i64) : i64
  llvm.call @count(%minus_one) : (i64) -> ()
  llvm.call @__libc_free(%block) : (!llvm.ptr) -> ()
  llvm.return
}

func.func @print_live() {
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %count = llvm.load %live : !llvm.ptr -> i64
  vector.print %count : i64
  return
}

// Each turn adds a node to a list, and the return is in a block before the one that allocates.
// ASM-LABEL: list:
// ASM-DAG: malloc
// ASM-DAG: free
func.func @list(%length: i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  cf.br ^grow(%length, %null : i64, !llvm.ptr)
^grow(%left: i64, %head: !llvm.ptr):
  %is_done = arith.cmpi eq, %left, %zero : i64
  cf.cond_br %is_done, ^walk(%zero, %head : i64, !llvm.ptr), ^add
^walk(%sum: i64, %at: !llvm.ptr):
  %is_end = llvm.icmp "eq" %at, %null : !llvm.ptr
  cf.cond_br %is_end, ^done, ^step
^step:
  %fields = llvm.load %at : !llvm.ptr -> !llvm.struct<(i64, ptr)>
  %number = llvm.extractvalue %fields[0] : !llvm.struct<(i64, ptr)>
  %next = llvm.extractvalue %fields[1] : !llvm.struct<(i64, ptr)>
  %more = arith.addi %sum, %number : i64
  cf.br ^walk(%more, %next : i64, !llvm.ptr)
^done:
  vector.print %sum : i64
  call @print_live() : () -> ()
  return
^add:
  %node = llvm.alloca %one x !llvm.struct<(i64, ptr)> : (i64) -> !llvm.ptr
  %link = llvm.getelementptr %node[1] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %left, %node : i64, !llvm.ptr
  llvm.store %head, %link : !llvm.ptr, !llvm.ptr
  %fewer = arith.subi %left, %one : i64
  cf.br ^grow(%fewer, %node : i64, !llvm.ptr)
}

// ASM-LABEL: nested:
func.func @nested(%size: i64) {
  %byte = arith.constant 7 : i8
  %other = arith.constant 9 : i8
  %kept = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  "llvm.intr.memset"(%kept, %byte, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %saved = llvm.intr.stacksave : !llvm.ptr
  %aligned = llvm.alloca %size x i8 {alignment = 256} : (i64) -> !llvm.ptr
  "llvm.intr.memset"(%aligned, %other, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %low_bits = llvm.ptrtoint %aligned : !llvm.ptr to i8
  vector.print %low_bits : i8
  call @print_live() : () -> ()
  llvm.intr.stackrestore %saved : !llvm.ptr
  call @print_live() : () -> ()
  %first = llvm.load %kept : !llvm.ptr -> i8
  vector.print %first : i8
  return
}

// Without such an alloca, nothing is needed of the C library.
// ASM-LABEL: only_restores:
// ASM-NOT: free
// ASM-LABEL: main:
func.func @only_restores() {
  %saved = llvm.intr.stacksave : !llvm.ptr
  llvm.intr.stackrestore %saved : !llvm.ptr
  return
}

func.func @main() {
  %few = arith.constant 10 : i64
  %many = arith.constant 2000 : i64
  // The first output allocates a buffer, which is not counted.
  %zero = arith.constant 0 : i64
  %live = llvm.mlir.addressof @live : !llvm.ptr
  vector.print %few : i64
  llvm.store %zero, %live : i64, !llvm.ptr
  // These fit the frame.
  // CHECK:      {{^}}55
  // CHECK-NEXT: {{^}}0
  call @list(%few) : (i64) -> ()
  // CHECK-NEXT: 2001000
  // CHECK-NEXT: {{^}}19{{..}}
  call @list(%many) : (i64) -> ()
  // CHECK-NEXT: {{^}}0
  call @print_live() : () -> ()
  // CHECK-COUNT-3: {{^}}0
  // CHECK-NEXT: {{^}}7
  call @nested(%few) : (i64) -> ()
  // CHECK-NEXT: {{^}}0
  // CHECK-NEXT: {{^}}2
  // CHECK-NEXT: {{^}}1
  // CHECK-NEXT: {{^}}7
  call @nested(%many) : (i64) -> ()
  // CHECK-NEXT: {{^}}0
  call @print_live() : () -> ()
  return
}
