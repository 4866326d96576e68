//! The vector dialect of terrace.
