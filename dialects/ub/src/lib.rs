//! The ub dialect of terrace.
