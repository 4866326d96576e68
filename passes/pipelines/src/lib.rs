//! The default pipelines of terrace.
