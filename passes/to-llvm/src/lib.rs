//! Conversions to terrace's llvm dialect, and the run-time support.
