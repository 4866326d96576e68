// Stands in for the C library's allocator, to count the blocks that are live. New blocks hold no numbers but NaNs.
llvm.mlir.global internal @live_blocks(0 : i64) : i64
llvm.func @realloc(!llvm.ptr, i64) -> !llvm.ptr
llvm.func @reallocarray(!llvm.ptr, i64, i64) -> !llvm.ptr

llvm.func @count_blocks(%change: i64) -> i64 {
  %counter = llvm.mlir.addressof @live_blocks : !llvm.ptr
  %before = llvm.atomicrmw add %counter, %change seq_cst : !llvm.ptr, i64
  llvm.return %before : i64
}

llvm.func @malloc(%bytes: i64) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i64) : i64
  %ones = llvm.mlir.constant(-1 : i8) : i8
  %null = llvm.mlir.zero : !llvm.ptr
  %before = llvm.call @count_blocks(%one) : (i64) -> i64
  %block = llvm.call @reallocarray(%null, %one, %bytes) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  "llvm.intr.memset"(%block, %ones, %bytes) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  llvm.return %block : !llvm.ptr
}

llvm.func @free(%block: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %is_null = llvm.icmp "eq" %block, %null : !llvm.ptr
  llvm.cond_br %is_null, ^done, ^release
^release:
  %less = llvm.mlir.constant(-1 : i64) : i64
  %before = llvm.call @count_blocks(%less) : (i64) -> i64
  %gone = llvm.call @realloc(%block, %zero) : (!llvm.ptr, i64) -> !llvm.ptr
  llvm.br ^done
^done:
  llvm.return
}
