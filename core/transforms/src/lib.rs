//! Passes of terrace that work on any dialect.
