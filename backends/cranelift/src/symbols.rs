//! What the code of one function refers to outside itself.
//!
//! Cranelift is told that everything is near. So that the code is position-independent all the same, the address of a
//! symbol that may be elsewhere is read from a word of our own among the relocated constants. That needs no global offset
//! table, for which Cranelift has no code on s390x and a bare machine has no use.

use std::fmt;

use cranelift_codegen::ir::{self, ExternalName, LibCall, UserExternalName};
use indexmap::IndexMap;
use terrace_ir::Loc;
use terrace_native::Symbol;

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
    /// The [stand-in](crate::thunks::shuffle_bytes) for `pshufb`.
    ShuffleBytes,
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

impl Reference {
    /// What stands for a function that Cranelift calls of its own accord.
    pub(crate) fn of_libcall(call: LibCall) -> Option<Reference> {
        let name = match call {
            LibCall::CeilF32 => "ceilf",
            LibCall::CeilF64 => "ceil",
            LibCall::FloorF32 => "floorf",
            LibCall::FloorF64 => "floor",
            LibCall::TruncF32 => "truncf",
            LibCall::TruncF64 => "trunc",
            LibCall::NearestF32 => "nearbyintf",
            LibCall::NearestF64 => "nearbyint",
            LibCall::FmaF32 => "fmaf",
            LibCall::FmaF64 => "fma",
            LibCall::Memcpy => "memcpy",
            LibCall::Memset => "memset",
            LibCall::Memmove => "memmove",
            LibCall::Memcmp => "memcmp",
            LibCall::X86Pshufb => return Some(Reference::ShuffleBytes),
            LibCall::Probestack | LibCall::ElfTlsGetAddr | LibCall::ElfTlsGetOffset => return None,
        };
        Some(Reference::Callee(Symbol::library(name)))
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reference::Callee(symbol) | Reference::Address(symbol) => f.write_str(&symbol.name),
            Reference::Word(symbol) => write!(f, "{}@word", symbol.name),
            Reference::VariadicCall(offset) => write!(f, "<variadic call of stack+{offset}>"),
            Reference::ShuffleBytes => f.write_str("<pshufb>"),
        }
    }
}
