//! Derive macros for terrace's ops, types, attributes and passes.
