//! Reading the text format.

/// Reads text.
pub struct Parser;

/// What a directive binds.
pub struct Bindings;
