//! The passes that look at several functions, and what linkage lets them assume.

mod attributes;
mod globals;
mod inline;
mod tail;

use terrace_ir::prelude::*;
use terrace_llvm::{FuncOp, GlobalOp, Linkage};

pub use self::attributes::InferAttributes;
pub use self::globals::OptimizeGlobals;
pub use self::inline::Inline;
pub(crate) use self::inline::has_passthrough;
pub use self::tail::TailRecursion;

/// The linkage of a function or a global.
pub(crate) fn linkage(ir: &Ir, symbol: Op) -> Option<Linkage> {
    symbol.cast::<FuncOp>(ir).map(|it| it.linkage(ir)).or_else(|| Some(symbol.cast::<GlobalOp>(ir)?.linkage(ir)))
}

/// Whether no other module can name `symbol`.
pub(crate) fn is_internal(ir: &Ir, symbol: Op) -> bool {
    matches!(linkage(ir, symbol), Some(Linkage::Internal | Linkage::Private))
}

/// Whether the linker cannot replace a definition with this linkage by one that means something else.
pub(crate) fn is_final(linkage: Linkage) -> bool {
    use Linkage::*;
    matches!(linkage, External | Internal | Private | LinkonceOdr | WeakOdr | AvailableExternally)
}

/// The ops directly in `module`.
fn members(ir: &Ir, module: Op) -> Vec<Op> {
    module.regions(ir).iter().flat_map(|region| region.ops(ir)).collect()
}

/// Appends the symbols of its own table that `member` and the ops in it refer to, once for each op that does.
fn references(ir: &Ir, member: Op, names: &mut Vec<Name>) {
    let mut uses = Vec::new();
    for op in member.walk(ir) {
        let is_plain = op.extra_attrs(ir) == Attr::EMPTY_DICTIONARY;
        match crate::Opcode::of(ir, op) {
            crate::Opcode::Call if is_plain => {
                names.extend(op.cast::<terrace_llvm::CallOp>(ir).and_then(|it| it.symbol(ir)))
            }
            crate::Opcode::AddressOf | crate::Opcode::Other => op.own_symbol_uses(ir, &mut uses),
            _ if is_plain => {}
            _ => op.own_symbol_uses(ir, &mut uses),
        }
    }
    names.extend(uses.iter().filter_map(|usage| match usage.reference.kind(ir) {
        AttrKind::SymbolRef { root, .. } => Some(root),
        _ => None,
    }));
}
