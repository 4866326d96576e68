//! The func dialect of terrace.
