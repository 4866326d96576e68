//! Prints terrace's llvm dialect as LLVM IR.
