//! The llvm dialect of terrace.
