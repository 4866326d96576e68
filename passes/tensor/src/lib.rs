//! Tiling, packing and vectorization of linalg ops, for terrace.
