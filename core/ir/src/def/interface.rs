//! Typed views of ops, and the look-up of interfaces.

use std::any::Any;

use super::OpDef;
use crate::Op;

/// A typed view of an op: the wrapper of one definition, that of an interface, or [`Op`](struct@crate::Op) itself.
pub trait OpView: Copy + 'static {
    /// The definition, if the view is the wrapper of just one.
    const ONLY: Option<&'static OpDef> = None;

    /// The view of `op`, whose definition is `def`, if it has one. [`Op::cast`] is the usual way to call this.
    fn view(op: Op, def: &'static OpDef) -> Option<Self>;

    /// The op that is viewed.
    fn op(self) -> Op;

    /// Whether the ops of `def` have this view.
    fn covers(def: &'static OpDef) -> bool {
        Self::view(Op::DANGLING, def).is_some()
    }

    /// Like [`covers`](Self::covers), but blind to attached interfaces, so that attaching cannot go round in circles.
    #[doc(hidden)]
    fn covers_directly(def: &'static OpDef) -> bool {
        Self::covers(def)
    }
}

impl OpView for Op {
    #[inline]
    fn view(op: Op, _: &'static OpDef) -> Option<Self> {
        Some(op)
    }

    #[inline]
    fn op(self) -> Op {
        self
    }
}

/// The wrapper of exactly one definition.
pub trait ConcreteOp: OpView {
    /// The definition.
    fn definition() -> &'static OpDef;
}

/// Identifies an interface by its address.
#[doc(hidden)]
pub struct InterfaceId {
    /// The name of the trait.
    pub name: &'static str,
}

/// The methods with which some ops implement an interface. `<FooOp as Bar>::IMPLEMENTATION` is one.
#[derive(Clone, Copy)]
pub struct Implementation {
    #[doc(hidden)]
    pub interface: &'static InterfaceId,
    #[doc(hidden)]
    pub methods: &'static (dyn Any + Send + Sync),
}

/// The op that a method of an interface is called on.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Receiver {
    pub op: Op,
    pub def: &'static OpDef,
}

impl Receiver {
    /// The op as the type that implements the interface.
    #[inline]
    pub fn view<T: OpView>(self) -> T {
        T::view(self.op, self.def).expect("the implementation is listed for an op that it is not written for")
    }
}

/// An implementation that [`attach!`](crate::attach) adds to ops from outside.
#[doc(hidden)]
pub struct Attachment {
    pub covers: fn(&'static OpDef) -> bool,
    pub implementation: Implementation,
}

inventory::collect!(Attachment);

/// Gives an interface to ops, types or attributes of another crate: `attach!(scf::ForOp: Costed)`, beside the `impl`.
///
/// The left side may be the wrapper of an op interface. That covers each op whose own definition lists that interface.
/// For builtin types and attributes it is a [`TypeOf`](super::TypeOf) or an [`AttrOf`](super::AttrOf).
#[macro_export]
macro_rules! attach {
    ($($view:ty: $interface:path),+ $(,)?) => {
        const _: () = {
            use $crate::__private::terrace_ir;
            $($crate::def::listed!($view: $interface);)+
        };
        $($crate::__private::inventory::submit!(<$view as $interface>::ATTACHMENT);)+
    };
}

impl OpDef {
    /// The method table of an interface, if the op has it.
    #[doc(hidden)]
    #[inline]
    pub fn methods<T: Any>(&'static self, interface: &'static InterfaceId) -> Option<&'static T> {
        let find = |list: &[Implementation]| list.iter().find(|it| std::ptr::eq(it.interface, interface)).copied();
        let methods: &dyn Any = find(self.interfaces).or_else(|| find(self.attached()))?.methods;
        methods.downcast_ref()
    }

    /// Whether the definition itself lists an interface.
    #[doc(hidden)]
    pub fn lists(&self, interface: &'static InterfaceId) -> bool {
        self.interfaces.iter().any(|it| std::ptr::eq(it.interface, interface))
    }

    /// The names of its interfaces, attached ones included, sorted.
    pub fn interface_names(&'static self) -> Vec<&'static str> {
        let mut names: Vec<_> = self.interfaces.iter().chain(self.attached()).map(|it| it.interface.name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    #[inline]
    fn attached(&'static self) -> &'static [Implementation] {
        self.cache.attached.get_or_init(|| {
            let attachments = inventory::iter::<Attachment>.into_iter();
            attachments.filter(|attachment| (attachment.covers)(self)).map(|it| it.implementation).collect()
        })
    }
}
