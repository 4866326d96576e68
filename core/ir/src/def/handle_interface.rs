//! Interfaces of types and of attributes. `H` is [`Type`](struct@crate::Type) or [`Attr`](struct@crate::Attr).
//!
//! Every implementation is attached from outside, so builtin types can have interfaces as a dialect's types do.

use std::any::Any;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::OnceLock;

use super::{AttrType, Constraint, Implementation, InterfaceId, ParamDef};
use crate::{Attr, Context, Type};

/// A typed view of some types or attributes, which can implement an interface.
pub trait HandleView<H: 'static>: Copy + Deref<Target = H> + 'static {
    /// The definition, if the view is the wrapper of one.
    const DEFINITION: Option<&'static ParamDef<H>> = None;

    /// Whether `handle` has this view.
    fn covers(ctx: &Context, handle: H) -> bool;

    /// The view of a handle that has it.
    #[doc(hidden)]
    fn wrap(handle: H) -> Self;
}

macro_rules! matching {
    ($(#[$doc:meta])* $name:ident<$bound:ident>($handle:ty), $accepts:expr) => {
        $(#[$doc])*
        pub struct $name<C>($handle, PhantomData<C>);

        impl<C> Clone for $name<C> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<C> Copy for $name<C> {}

        impl<C> Deref for $name<C> {
            type Target = $handle;

            fn deref(&self) -> &$handle {
                &self.0
            }
        }

        impl<C: $bound> HandleView<$handle> for $name<C> {
            fn covers(ctx: &Context, handle: $handle) -> bool {
                ($accepts)(ctx, handle)
            }

            fn wrap(handle: $handle) -> Self {
                Self(handle, PhantomData)
            }
        }
    };
}

matching! {
    /// Any type that meets `C`, to give builtin types an interface: `impl Priced for TypeOf<AnyInteger>`.
    TypeOf<Constraint>(Type), C::accepts
}

matching! {
    /// Any attribute that can fill a field of type `C`, to give builtin attributes an interface: `AttrOf<IntAttr>`.
    AttrOf<AttrType>(Attr), C::SPEC.accepts
}

/// The methods with which some types or attributes implement an interface.
#[doc(hidden)]
pub struct HandleAttachment<H: 'static> {
    pub covers: fn(&Context, H) -> bool,
    pub def: Option<&'static ParamDef<H>>,
    pub implementation: Implementation,
}

inventory::collect!(HandleAttachment<Type>);
inventory::collect!(HandleAttachment<Attr>);

/// The implementations of one interface, gathered when they are first needed.
#[doc(hidden)]
pub struct Implementors<H: 'static>(OnceLock<Vec<&'static HandleAttachment<H>>>);

impl<H: Copy> Implementors<H>
where
    HandleAttachment<H>: inventory::Collect,
{
    #[allow(clippy::new_without_default, reason = "it is only ever a static")]
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// The method table of `interface` for `handle`. That of its own definition goes before that of a constraint.
    pub fn methods<T: Any>(&self, interface: &'static InterfaceId, ctx: &Context, handle: H) -> Option<&'static T> {
        let all = self.0.get_or_init(|| {
            let all = inventory::iter::<HandleAttachment<H>>.into_iter();
            let mut found: Vec<_> = all.filter(|it| std::ptr::eq(it.implementation.interface, interface)).collect();
            found.sort_by_key(|it| it.def.is_none());
            found
        });
        let methods: &dyn Any = all.iter().find(|it| (it.covers)(ctx, handle))?.implementation.methods;
        methods.downcast_ref()
    }
}

impl<H> ParamDef<H>
where
    HandleAttachment<H>: inventory::Collect,
{
    /// The names of the interfaces that its wrapper has, sorted.
    pub fn interface_names(&self) -> Vec<&'static str> {
        let own = inventory::iter::<HandleAttachment<H>>.into_iter().filter(|it| it.def == Some(self));
        let mut names: Vec<_> = own.map(|it| it.implementation.interface.name).collect();
        names.sort_unstable();
        names
    }
}
