//! The linalg dialect of terrace.
