//! What the code of one function refers to outside itself.
//!
//! Cranelift is told that everything is near. So that the code is position-independent all the same, the address of a
//! symbol that may be elsewhere is read from a word of our own among the relocated constants. That needs no global offset
//! table, for which Cranelift has no code on s390x and a bare machine has no use.

use std::fmt;

use cranelift_codegen::ir::{self, ExternalName, UserExternalName};
use indexmap::IndexMap;
use terrace_ir::Loc;
use terrace_native::internal::Symbol;

/// One thing that code refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reference {
    /// A function that is called.
    Callee(Symbol),
    /// A symbol of the module, whose address is taken.
    Address(Symbol),
    /// The word that holds the address of a symbol.
    Word(Symbol),
    /// The [way into](crate::thunks::variadic_call) a variadic function on x86-64, for a callee at this offset.
    VariadicCall(u32),
}

/// The references of a function, in the order of their names in Cranelift, each with a place that makes it.
#[derive(Default)]
pub(crate) struct References(IndexMap<Reference, Loc>);

impl References {
    /// The name of `reference` within `func`, whose names must all come from here.
    pub(crate) fn name(&mut self, func: &mut ir::Function, reference: Reference, loc: Loc) -> ExternalName {
        let entry = self.0.entry(reference);
        let name = UserExternalName::new(0, entry.index() as u32);
        entry.or_insert(loc);
        ExternalName::user(func.declare_imported_user_function(name))
    }

    /// The reference that Cranelift numbers `index`.
    pub(crate) fn get(&self, index: usize) -> Option<(&Reference, Loc)> {
        self.0.get_index(index).map(|(reference, &loc)| (reference, loc))
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reference::Callee(symbol) | Reference::Address(symbol) => f.write_str(&symbol.name),
            Reference::Word(symbol) => write!(f, "{}@word", symbol.name),
            Reference::VariadicCall(offset) => write!(f, "<variadic call of stack+{offset}>"),
        }
    }
}
