//! The arith dialect of terrace.
