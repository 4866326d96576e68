//! Writing the text format.

/// Writes text.
pub struct Printer;

/// What a directive prints.
pub struct Arguments;
