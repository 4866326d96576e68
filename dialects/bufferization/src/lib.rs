//! The bufferization dialect of terrace.
