//! The affine dialect of terrace.
