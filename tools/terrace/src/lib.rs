//! A multi-level compiler framework: MLIR's model and text format, down to machine code.
