//! Constraints on the types of operands and results.

use super::TypeDef;
use crate::{Context, Type};

/// A [`Constraint`] in a table.
#[derive(Debug)]
#[non_exhaustive]
pub struct TypeConstraint {
    /// Says what is expected, such as "a vector of floats".
    pub describe: fn() -> String,
    /// Whether a type fits.
    pub accepts: fn(&Context, Type) -> bool,
    /// Makes the only type that fits, if there is just one.
    pub fixed: Option<fn(&Context) -> Type>,
    /// The definition of all types that fit, if they share one. A format then writes the type without its name.
    pub dialect_type: Option<&'static TypeDef>,
}

/// A set of types, named by a Rust type so that sets compose: `Or<Index, VectorOf<AnyFloat>>`.
///
/// [`fields`](crate::fields) lists those built in, and [`type_constraint!`](crate::type_constraint) defines more.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no constraint on types",
    note = "a constraint is a name such as `I32` or `AnyFloat`, or the wrapper of a dialect's type, which ends in `Type`"
)]
pub trait Constraint: 'static {
    /// See [`TypeConstraint::fixed`].
    const FIXED: Option<fn(&Context) -> Type> = None;
    /// See [`TypeConstraint::dialect_type`].
    const DIALECT_TYPE: Option<&'static TypeDef> = None;
    /// The constraint as a table entry.
    const DEF: &'static TypeConstraint = &TypeConstraint {
        describe: Self::describe,
        accepts: Self::accepts,
        fixed: Self::FIXED,
        dialect_type: Self::DIALECT_TYPE,
    };

    /// Whether `ty` is in the set.
    fn accepts(ctx: &Context, ty: Type) -> bool;

    /// Names the set for a message, without an article: "signless integer".
    fn describe() -> String;
}

impl Type {
    /// Whether the type meets a constraint, or is of a dialect's type: `ty.is::<Like<AnyFloat>>(ctx)`.
    #[inline]
    pub fn is<C: Constraint>(self, ctx: &Context) -> bool {
        C::accepts(ctx, self)
    }
}

/// Defines a [`Constraint`] from a test, or from the one type that it allows.
///
/// `type_constraint!(/** Docs. */ pub Matrix, "matrix", |ctx, ty| ty.rank(ctx) == 2);`
/// `type_constraint!(/** Docs. */ pub Pair, "vector<2xf32>", = |ctx| Type::vector(ctx, &[2], Type::F32));`
#[macro_export]
macro_rules! type_constraint {
    ($(#[$doc:meta])* $vis:vis $name:ident, $text:literal, = |$ctx:pat_param| $make:expr) => {
        $crate::type_constraint!(@define $(#[$doc])* $vis $name, $text, Some(|$ctx| $make),
            |ctx, ty| { let $ctx = ctx; ty == $make });
    };
    ($(#[$doc:meta])* $vis:vis $name:ident, $text:literal, |$ctx:pat_param, $ty:pat_param| $test:expr) => {
        $crate::type_constraint!(@define $(#[$doc])* $vis $name, $text, None, |$ctx, $ty| $test);
    };
    (@define $(#[$doc:meta])* $vis:vis $name:ident, $text:literal, $fixed:expr,
        |$ctx:pat_param, $ty:pat_param| $test:expr) => {
        $(#[$doc])*
        #[derive(Debug)]
        $vis struct $name;

        impl $crate::def::Constraint for $name {
            const FIXED: Option<fn(&$crate::Context) -> $crate::Type> = $fixed;

            #[inline]
            fn accepts($ctx: &$crate::Context, $ty: $crate::Type) -> bool {
                $test
            }

            fn describe() -> String {
                $text.into()
            }
        }
    };
}
