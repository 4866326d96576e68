//! Runs the RUN lines of test files.
