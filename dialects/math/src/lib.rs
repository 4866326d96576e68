//! The math dialect of terrace.
