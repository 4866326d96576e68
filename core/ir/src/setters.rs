//! Setters for the structs that may gain fields, which other crates cannot write as literals.

/// Defines, inside an `impl`, a method for each field that returns the struct with that field changed.
macro_rules! setters {
    ($($method:ident($field:ident: $ty:ty)),* $(,)?) => {$(
        #[doc = concat!("The same, but with this `", stringify!($field), "`.")]
        #[must_use]
        pub const fn $method(mut self, $field: $ty) -> Self {
            self.$field = $field;
            self
        }
    )*};
}
