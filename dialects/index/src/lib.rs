//! The index dialect of terrace.
