//! Patterns, and the drivers that apply them.

/// A set of patterns.
pub struct PatternSet;
