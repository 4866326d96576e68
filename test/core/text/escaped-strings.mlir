// RUN: terrace opt %s | FileCheck %s --match-full-lines
// RUN: terrace opt %s --mlir-print-op-generic --mlir-print-debuginfo | terrace opt | FileCheck %s --match-full-lines

// Strings hold quotes, backslashes, NUL, bytes that are not UTF-8 and comment markers; an escape
// may end the string.
module attributes {
  demo.quotes = "say \"hi\" \\",
  demo.control = "a\tb\nc\00d\7F\0A",
  demo.bytes = "\FF\fe\C3",
  demo.utf8 = "größe → 大",
  demo.comment = "// not a comment",
  demo.empty = "",
  demo.typed = "text" : i32
} {
  llvm.mlir.global internal constant @message("line\0A\22quoted\22\00")
}

// CHECK: module attributes {demo.bytes = "\FF\FE\C3", demo.comment = "// not a comment", demo.control = "a\09b\0Ac\00d\7F\0A", demo.empty = "", demo.quotes = "say \22hi\22 \\", demo.typed = "text" : i32, demo.utf8 = "gr\C3\B6\C3\9Fe \E2\86\92 \E5\A4\A7"} {
// CHECK-NEXT:   llvm.mlir.global internal constant @message("line\0A\22quoted\22\00") {addr_space = 0 : i32}
// CHECK-NEXT: }
