//! The assembly-format language of terrace.
