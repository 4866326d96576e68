//! Compiles the `llvm` dialect through Cranelift.
