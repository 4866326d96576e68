//! The tensor dialect of terrace.
