//! Setters for the structs that may gain fields, which other crates cannot write as literals.

/// Defines, inside an `impl`, a method for each field that returns the struct with that field changed. The methods are
/// `const` unless the list starts with `owned:`, as it must for fields that are dropped.
#[doc(hidden)]
#[macro_export]
macro_rules! __setters {
    (owned: $($method:ident($field:ident: $ty:ty)),* $(,)?) => {
        $($crate::__setters!(@one [] $method $field $ty);)*
    };
    (@one [$($qualifier:tt)?] $method:ident $field:ident $ty:ty) => {
        #[doc = concat!("The same, but with this `", stringify!($field), "`.")]
        #[must_use]
        #[inline]
        pub $($qualifier)? fn $method(mut self, $field: $ty) -> Self {
            self.$field = $field;
            self
        }
    };
    ($($method:ident($field:ident: $ty:ty)),* $(,)?) => {
        $($crate::__setters!(@one [const] $method $field $ty);)*
    };
}
