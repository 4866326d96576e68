//! Bufferization and deallocation, for terrace.
