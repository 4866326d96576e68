//! The cf dialect of terrace.
