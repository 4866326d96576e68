//! Passes of terrace that lower vector ops to simpler ones.
