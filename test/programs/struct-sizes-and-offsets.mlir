// RUN: terrace run %s | diff - %S/struct-sizes-and-offsets.out
// RUN: terrace run %s -O0 | diff - %S/struct-sizes-and-offsets.out
// RUN: terrace run %s --backend cranelift | diff - %S/struct-sizes-and-offsets.out

// Sizes and field offsets of plain, packed, nested and empty structs, and a store to a misaligned
// packed field.
!plain = !llvm.struct<(i8, i32, i16)>
!packed = !llvm.struct<packed (i8, i32, i16)>
!nested = !llvm.struct<(i8, !packed, f64, array<3 x !plain>, i8)>

func.func @main() {
  %c67305985_i32 = arith.constant 67305985 : i32
  %c1_i64 = arith.constant 1 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %plain_end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !plain
  %plain = llvm.ptrtoint %plain_end : !llvm.ptr to i64
  vector.print %plain : i64
  %packed_end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !packed
  %packed = llvm.ptrtoint %packed_end : !llvm.ptr to i64
  vector.print %packed : i64
  %nested_end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !nested
  %nested = llvm.ptrtoint %nested_end : !llvm.ptr to i64
  vector.print %nested : i64
  %empty_end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<()>
  %empty = llvm.ptrtoint %empty_end : !llvm.ptr to i64
  vector.print %empty : i64
  %wide_end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, vector<4xf32>)>
  %wide = llvm.ptrtoint %wide_end : !llvm.ptr to i64
  vector.print %wide : i64
  %a_at = llvm.getelementptr %null[0, 2] : (!llvm.ptr) -> !llvm.ptr, !plain
  %a = llvm.ptrtoint %a_at : !llvm.ptr to i64
  vector.print %a : i64
  %b_at = llvm.getelementptr %null[0, 2] : (!llvm.ptr) -> !llvm.ptr, !packed
  %b = llvm.ptrtoint %b_at : !llvm.ptr to i64
  vector.print %b : i64
  %d_at = llvm.getelementptr %null[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !nested
  %d = llvm.ptrtoint %d_at : !llvm.ptr to i64
  vector.print %d : i64
  %e_at = llvm.getelementptr %null[0, 2] : (!llvm.ptr) -> !llvm.ptr, !nested
  %e = llvm.ptrtoint %e_at : !llvm.ptr to i64
  vector.print %e : i64
  %f_at = llvm.getelementptr %null[0, 3, 2, 1] : (!llvm.ptr) -> !llvm.ptr, !nested
  %f = llvm.ptrtoint %f_at : !llvm.ptr to i64
  vector.print %f : i64
  %m = llvm.alloca %c1_i64 x !packed : (i64) -> !llvm.ptr
  %zero = llvm.mlir.zero : !packed
  llvm.store %zero, %m {alignment = 1 : i64} : !packed, !llvm.ptr
  %field = llvm.getelementptr %m[0, 1] : (!llvm.ptr) -> !llvm.ptr, !packed
  llvm.store %c67305985_i32, %field {alignment = 1 : i64} : i32, !llvm.ptr
  %bytes = llvm.load %m {alignment = 1 : i64} : !llvm.ptr -> vector<7xi8>
  vector.print %bytes : vector<7xi8>
  return
}
