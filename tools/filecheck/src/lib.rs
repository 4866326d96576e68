//! Matches text against CHECK lines.
