//! The scf dialect of terrace.
