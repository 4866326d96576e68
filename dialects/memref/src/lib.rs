//! The memref dialect of terrace.
