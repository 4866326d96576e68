//! The passes on graphs of structured ops, which the CPU's pipeline and the GPU's share.

/// The passes that reduce a graph of structured ops to few, large ones.
///
/// `fusion` and `argmax` are `linalg-fuse-elementwise-ops` and `linalg-split-argmax`, with the options that suit the target.
pub(crate) fn graph_passes<'a>(fusion: &'a str, argmax: &'a str) -> Vec<&'a str> {
    vec![
        "convert-elementwise-to-linalg",
        "linalg-hoist-invariants",
        "linalg-fold-constants",
        "linalg-fold-unit-extent-dims{named-ops}",
        "cse",
        "linalg-propagate-reshapes",
        "linalg-fold-moves",
        // With their broadcasts folded, contractions may have loops to merge, and so new reshapes after them.
        "linalg-collapse-dims{contractions}",
        "linalg-propagate-reshapes",
        fusion,
        "linalg-factor-invariants",
        argmax,
        "cse",
        "linalg-unshare-destinations",
    ]
}
