//! Integers of any width and floats of every format, for terrace.
