// What the random loops of vector_loops.rs run in. `@try` prints a hash of what a case gives and leaves in memory, for
// several trip counts and several distances between its arrays.

llvm.mlir.global @memory(dense<0> : tensor<8192xi8>) : !llvm.array<8192 x i8>
llvm.mlir.global @table(dense<0> : tensor<1024xi8>) : !llvm.array<1024 x i8>
llvm.mlir.global constant @format("%lld\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

// Gives a hash of `size` bytes, and fills them anew.
llvm.func @renew(%p: !llvm.ptr, %size: i64, %seed: i64) -> i64 attributes {no_inline} {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %eight = llvm.mlir.constant(8 : i64) : i64
  %factor = llvm.mlir.constant(6364136223846793005 : i64) : i64
  llvm.br ^loop(%zero, %zero, %seed : i64, i64, i64)
^loop(%at: i64, %hash: i64, %state: i64):
  %word = llvm.getelementptr %p[%at] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %old = llvm.load %word {alignment = 1} : !llvm.ptr -> i64
  %scaled = llvm.mul %hash, %factor : i64
  %turned = llvm.intr.bswap(%scaled) : (i64) -> i64
  %mixed = llvm.add %turned, %old : i64
  %product = llvm.mul %state, %factor : i64
  %swapped = llvm.intr.bswap(%product) : (i64) -> i64
  %new = llvm.add %swapped, %factor : i64
  llvm.store %new, %word {alignment = 1} : i64, !llvm.ptr
  %next = llvm.add %at, %eight : i64
  %again = llvm.icmp "ult" %next, %size : i64
  llvm.cond_br %again, ^loop(%next, %mixed, %new : i64, i64, i64), ^end
^end:
  llvm.return %mixed : i64
}

llvm.func @try(%case: !llvm.ptr) attributes {no_inline} {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %memory = llvm.mlir.addressof @memory : !llvm.ptr
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %memory_size = llvm.mlir.constant(8192 : i64) : i64
  %table_size = llvm.mlir.constant(1024 : i64) : i64
  %counts = llvm.mlir.constant(dense<[0, 1, 3, 4, 8, 17, 32, 45, 64, 96, 101]> : vector<11xi64>) : vector<11xi64>
  %gaps = llvm.mlir.constant(dense<[3500, 0, 1, 4, 12, 28, 32, 124, 128, 512]> : vector<10xi64>) : vector<10xi64>
  %ten = llvm.mlir.constant(10 : i64) : i64
  %eleven = llvm.mlir.constant(11 : i64) : i64
  %runs = llvm.mlir.constant(220 : i64) : i64
  llvm.br ^loop(%zero, %zero : i64, i64)
^loop(%run: i64, %hash: i64):
  %first = llvm.call @renew(%memory, %memory_size, %run) : (!llvm.ptr, i64, i64) -> i64
  %second = llvm.call @renew(%table, %table_size, %hash) : (!llvm.ptr, i64, i64) -> i64
  %count = llvm.urem %run, %eleven : i64
  %n = llvm.extractelement %counts[%count : i64] : vector<11xi64>
  %choice = llvm.urem %run, %ten : i64
  %gap = llvm.extractelement %gaps[%choice : i64] : vector<10xi64>
  %other = llvm.getelementptr %memory[%gap] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %half = llvm.lshr %runs, %one : i64
  %in_order = llvm.icmp "ult" %run, %half : i64
  %a = llvm.select %in_order, %memory, %other : i1, !llvm.ptr
  %b = llvm.select %in_order, %other, %memory : i1, !llvm.ptr
  %result = llvm.call %case(%a, %b, %n) : !llvm.ptr, (!llvm.ptr, !llvm.ptr, i64) -> i64
  // The first run finds what the case before has left.
  %is_first = llvm.icmp "eq" %run, %zero : i64
  %left = llvm.select %is_first, %zero, %first : i1, i64
  %scaled = llvm.mul %hash, %eleven : i64
  %both = llvm.add %left, %result : i64
  %mixed = llvm.add %scaled, %both : i64
  %next = llvm.add %run, %one : i64
  %again = llvm.icmp "ult" %run, %runs : i64
  llvm.cond_br %again, ^loop(%next, %mixed : i64, i64), ^end
^end:
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %written = llvm.call @printf(%format, %mixed) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}
