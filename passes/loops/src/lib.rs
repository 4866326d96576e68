//! Passes of terrace on loops and memrefs.
