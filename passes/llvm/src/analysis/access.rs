//! What each op does to memory.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, CallOp, FuncOp, Layout, LoadOp, Ordering, StoreOp};

use crate::{Opcode, int_constant};

/// Some bytes of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// Where they start.
    pub pointer: Value,
    /// How many there are. Without a size, they may be anywhere in the object, also before the pointer.
    pub size: Option<u64>,
}

impl Location {
    /// The bytes that a load or store of a `ty` touches.
    pub fn of(ir: &Ir, pointer: Value, ty: Type) -> Self {
        Self { pointer, size: Layout::of(ir, ty).map(|layout| layout.store_size) }
    }

    /// Any bytes of the object that `pointer` points into.
    pub fn around(pointer: Value) -> Self {
        Self { pointer, size: None }
    }
}

/// What an op does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Nothing.
    None,
    /// It touches just these bytes.
    Known {
        /// What it may read.
        reads: Option<Location>,
        /// What it may write.
        writes: Option<Location>,
        /// Whether it is neither volatile nor atomic, so that it may be moved, merged or dropped.
        is_plain: bool,
    },
    /// It may touch what its operands point into, and perhaps all that other code can reach. Calls and ordered atomics
    /// are of this kind.
    Opaque {
        /// What it may do through its operands.
        operands: llvm::Access,
        /// What it may do to other memory.
        elsewhere: llvm::Access,
    },
}

impl Access {
    const ANYTHING: Self = Self::Opaque { operands: llvm::Access::ReadWrite, elsewhere: llvm::Access::ReadWrite };

    /// What `op` does.
    pub fn of(ir: &Ir, op: Op) -> Self {
        if op.has(ir, Trait::NoMemoryEffect) {
            return Self::None;
        }
        let operands = op.operands(ir);
        let known = |reads, writes, is_plain| Self::Known { reads, writes, is_plain };
        let single = |reads, writes, volatile: bool, ordering| match ordering {
            Ordering::NotAtomic => known(reads, writes, !volatile),
            _ => Self::ANYTHING,
        };
        if let Some(load) = op.cast::<LoadOp>(ir) {
            let bytes = Location::of(ir, operands[0], load.result(ir).ty(ir));
            return single(Some(bytes), None, load.volatile(ir), load.ordering(ir));
        }
        if let Some(store) = op.cast::<StoreOp>(ir) {
            let bytes = Location::of(ir, operands[1], operands[0].ty(ir));
            return single(None, Some(bytes), store.volatile(ir), store.ordering(ir));
        }
        match Opcode::of(ir, op) {
            Opcode::Alloca | Opcode::Hint | Opcode::Unreachable => Self::None,
            Opcode::Lifetime => known(None, Some(Location::around(operands[0])), false),
            opcode @ (Opcode::Copy | Opcode::Fill) => {
                let size = int_constant(ir, operands[2]).and_then(|size| u64::try_from(size).ok());
                let source = (opcode == Opcode::Copy).then_some(Location { pointer: operands[1], size });
                let is_plain = op.attr(ir, "isVolatile") != Some(Attr::TRUE);
                known(source, Some(Location { pointer: operands[0], size }), is_plain)
            }
            _ if op.is::<llvm::MaskedLoadOp>(ir) => known(Some(Location::around(operands[0])), None, true),
            _ if op.is::<llvm::MaskedStoreOp>(ir) => known(None, Some(Location::around(operands[1])), true),
            _ => op.cast(ir).and_then(|call| Self::of_call(ir, call)).unwrap_or(Self::ANYTHING),
        }
    }

    fn of_call(ir: &Ir, call: CallOp) -> Option<Self> {
        let effects = call.memory_effects(ir).or_else(|| callee(ir, call)?.memory_effects(ir))?;
        let hidden = [effects.inaccessible(ir), effects.errno(ir)];
        let elsewhere = hidden.into_iter().fold(effects.other(ir), union);
        // The caller copies an argument that is passed by value, whatever the callee does.
        let copies = (0..call.arguments(ir).len()).any(|it| argument_attr(ir, call, it, "llvm.byval").is_some());
        let operands = union(effects.arguments(ir), if copies { llvm::Access::Read } else { llvm::Access::None });
        Some(Self::Opaque { operands, elsewhere })
    }

    /// Whether the op may read anything.
    pub fn reads(self) -> bool {
        match self {
            Self::None => false,
            Self::Known { reads, .. } => reads.is_some(),
            Self::Opaque { operands, elsewhere } => allows(union(operands, elsewhere), llvm::Access::Read),
        }
    }

    /// Whether the op may write anything.
    pub fn writes(self) -> bool {
        match self {
            Self::None => false,
            Self::Known { writes, .. } => writes.is_some(),
            Self::Opaque { operands, elsewhere } => allows(union(operands, elsewhere), llvm::Access::Write),
        }
    }

    /// The bytes that `op` touches, if it is a `llvm.load` or `llvm.store` that is neither volatile nor atomic.
    pub fn plain(ir: &Ir, op: Op) -> Option<Location> {
        if !matches!(Opcode::of(ir, op), Opcode::Load | Opcode::Store) {
            return None;
        }
        let Self::Known { reads, writes, is_plain: true } = Self::of(ir, op) else { return None };
        reads.or(writes)
    }
}

/// The least that allows both `a` and `b`.
pub(crate) fn union(a: llvm::Access, b: llvm::Access) -> llvm::Access {
    match (a, b) {
        (llvm::Access::None, other) | (other, llvm::Access::None) => other,
        _ if a == b => a,
        _ => llvm::Access::ReadWrite,
    }
}

pub(super) fn allows(granted: llvm::Access, wanted: llvm::Access) -> bool {
    granted == wanted || granted == llvm::Access::ReadWrite
}

/// The function that `call` names.
pub(crate) fn callee(ir: &Ir, call: CallOp) -> Option<FuncOp> {
    ir.lookup_symbol(*call, call.symbol(ir)?)?.cast(ir)
}

fn entry_at(ir: &Ir, dictionaries: Option<Attr>, position: usize, name: &str) -> Option<Attr> {
    dictionaries?.as_array(ir)?.get(position)?.entry(ir, name)
}

/// The attribute `name`, such as `llvm.noalias`, of the parameter of `function` at `position`.
pub(crate) fn parameter_attr(ir: &Ir, function: Op, position: usize, name: &str) -> Option<Attr> {
    entry_at(ir, function.attr(ir, "arg_attrs"), position, name)
}

/// The attribute `name` of the argument of `call` at `position`, or of the parameter that receives it.
pub(crate) fn argument_attr(ir: &Ir, call: CallOp, position: usize, name: &str) -> Option<Attr> {
    parameter_attr(ir, *call, position, name).or_else(|| parameter_attr(ir, *callee(ir, call)?, position, name))
}

/// Whether control may fail to get from `op`, which is no terminator, to the next op, in a run that is well defined.
pub fn may_not_return(ir: &Ir, op: Op) -> bool {
    let Some(call) = op.cast::<CallOp>(ir) else {
        return match Access::of(ir, op) {
            Access::None => false,
            Access::Known { is_plain, .. } => !is_plain && Opcode::of(ir, op) != Opcode::Lifetime,
            Access::Opaque { .. } => true,
        };
    };
    let function = callee(ir, call);
    let ends = call.will_return(ir) || function.is_some_and(|it| it.will_return(ir));
    !(ends && (call.no_unwind(ir) || function.is_some_and(|it| it.no_unwind(ir))))
}
