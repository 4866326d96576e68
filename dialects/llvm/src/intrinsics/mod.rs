//! The ops that stand for LLVM's intrinsic functions. Their builders go without the `intr.` of their names.

mod annotations;
mod float;
mod integer;
mod memory;
mod system;
mod vector;

pub use self::annotations::*;
pub use self::float::*;
pub use self::integer::*;
pub use self::memory::*;
pub use self::system::*;
pub use self::vector::*;

/// Defines pure intrinsics that have the same fields, and are written like calls.
macro_rules! intrinsics {
    ($traits:tt $fields:tt $($(#[$meta:meta])* $schema:ident $name:literal $builder:ident;)*) => {
        $(intrinsics!(@one $traits $fields $(#[$meta])* $schema $name $builder);)*
    };
    (@one [$($traits:ident),*] $fields:tt $(#[$meta:meta])* $schema:ident $name:literal $builder:ident) => {
        #[derive(Op)]
        $(#[$meta])*
        #[op(name = $name, traits(Pure $(, $traits)*), builder = $builder)]
        #[op(format = "`(` operands `)` attr-dict `:` functional-type(operands, results)")]
        pub struct $schema $fields
    };
}

/// Like `intrinsics!`, for those that only have the generic form.
macro_rules! generic_intrinsics {
    ($traits:tt $fields:tt $($(#[$meta:meta])* $schema:ident $name:literal $builder:ident;)*) => {
        $(generic_intrinsics!(@one $traits $fields $(#[$meta])* $schema $name $builder);)*
    };
    (@one [$($traits:ident),*] $fields:tt $(#[$meta:meta])* $schema:ident $name:literal $builder:ident) => {
        #[derive(Op)]
        $(#[$meta])*
        #[op(name = $name, traits(Pure $(, $traits)*), builder = $builder)]
        pub struct $schema $fields
    };
}

use {generic_intrinsics, intrinsics};
