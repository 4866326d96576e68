//! The core of terrace: IR, text format, verifier, rewriting and the pass manager.
