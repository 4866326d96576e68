//! Marks that the derives leave for each hook that a definition turns on.
//!
//! Each hook's trait needs its mark, so an implementation that nothing would call does not compile.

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
