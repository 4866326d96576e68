//! Marks that the derives leave for each hook that a definition turns on, and each interface that it lists.
//!
//! Each such trait needs its mark, so an implementation that nothing would call does not compile.

macro_rules! marks {
    ($($name:ident $message:literal $label:literal,)*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = $label)]
        pub trait $name {}
    )*};
}

marks! {
    Verify "the definition of `{Self}` lacks the option `verify`" "so this would never be called",
    Fold "the definition of `{Self}` lacks the option `fold`" "so this would never be called",
    Infer "the definition of `{Self}` lacks the option `infer`" "so this would never be called",
    Names "the definition of `{Self}` lacks the option `names`" "so this would never be called",
    Syntax "the definition of `{Self}` lacks the option `syntax`" "so this would never be called",
    Alias "the definition of `{Self}` lacks the option `alias`" "so this would never be called",
}

/// `Key` lets the crate of an interface mark the ops of another. It is named through an associated type, which the check
/// for overlapping implementations does not see through across crates, so `ID` tells interfaces apart.
#[diagnostic::on_unimplemented(
    message = "neither `interfaces(...)` in the definition of `{Self}` nor `attach!` gives it this interface",
    label = "so this would never be called"
)]
pub trait Listed<Key, const ID: u64> {}

/// The `ID` of the interface at `path`: its FNV-1a hash.
pub const fn id(path: &str) -> u64 {
    let (mut hash, mut rest) = (0xcbf2_9ce4_8422_2325_u64, path.as_bytes());
    while let [byte, others @ ..] = rest {
        (hash, rest) = ((hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3), others);
    }
    hash
}
