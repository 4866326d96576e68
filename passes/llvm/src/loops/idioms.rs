//! Loops without a counted exit whose length one op or call gives: those that use up the bits of a number, and those that
//! look for the end of a string.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, CondBrOp, FuncOp, IntPredicate, Linkage};

use crate::analysis::{Access, Affine, Evolution};
use crate::calls::has_passthrough;
use crate::edit::Edge;
use crate::{Binary, Cast, Node, Opcode, int_constant, small_width};

/// How a loop comes to the zero at which it ends.
pub(super) enum Idiom {
    /// Each iteration clears the lowest bit that is set in a number, which starts as this.
    ClearsBits(Value),
    /// Each iteration halves a number, which starts as this.
    Halves(Value),
    /// Each iteration reads the next byte, from this address on.
    Scans(Affine),
}

impl Idiom {
    /// What leads to `exit`, which is at the latch.
    pub(super) fn find(ir: &Ir, evolution: &mut Evolution, exit: Edge) -> Option<Self> {
        let (it, condition) = (evolution.of, exit.branch(ir).cast::<CondBrOp>(ir)?.condition(ir));
        let Node::Compare(predicate, mut tested, zero) = Node::of(ir, condition) else { return None };
        let leaves_at_zero = predicate == if exit.index == 0 { IntPredicate::Eq } else { IntPredicate::Ne };
        (leaves_at_zero && int_constant(ir, zero) == Some(0)).then_some(())?;
        if let Node::Cast(Cast::SExt | Cast::ZExt, input) = Node::of(ir, tested) {
            tested = input;
        }
        small_width(ir, tested).filter(|&width| width > 1)?;
        let initial = |variable: Value| match variable.def(ir) {
            ValueDef::Arg(block, position) if block == it.header && it.back_edge?.args(ir)[position] == tested => {
                Some(it.entry()?.args(ir)[position])
            }
            _ => None,
        };
        let is_one_less = |a: Value, b: Value| matches!(Node::of(ir, a), Node::Binary(Binary::Add, x, step) if x == b && int_constant(ir, step) == Some(-1));
        match Node::of(ir, tested) {
            Node::Binary(Binary::And, a, b) if is_one_less(a, b) => initial(b).map(Self::ClearsBits),
            Node::Binary(Binary::And, a, b) if is_one_less(b, a) => initial(a).map(Self::ClearsBits),
            Node::Binary(Binary::LShr, a, by) if int_constant(ir, by) == Some(1) => initial(a).map(Self::Halves),
            _ => {
                let load = tested.defining_op(ir).filter(|&op| Opcode::of(ir, op) == Opcode::Load)?;
                let pointer = Access::plain(ir, load).filter(|_| tested.ty(ir) == Type::I8)?.pointer;
                let moves = evolution.recurrence(ir, pointer).filter(|it| it.step.as_constant() == Some(1))?;
                let fits = moves.start.base.is_some() && pointer.ty(ir) == llvm::ptr_type(ir);
                (fits && may_call_strlen(ir, it.header.parent(ir)?.cast(ir)?)).then_some(Self::Scans(moves.start))
            }
        }
    }

    /// Creates ops that compute how often the back edge is taken, as an `i64`.
    pub(super) fn build_back_edges(&self, b: &mut Builder, function: Op) -> Value {
        let apply = |b: &mut Builder, kind: Binary, lhs: Value, rhs: i64| {
            let rhs = llvm::number(b, lhs.ty(b), rhs);
            kind.build(b, lhs, rhs, Flags::NONE)
        };
        let count = match *self {
            Self::ClearsBits(number) => {
                let less = apply(b, Binary::Add, number, -1);
                let rest = Binary::And.build(b, number, less, Flags::NONE);
                llvm::ctpop(b, rest)
            }
            Self::Halves(number) => {
                let (odd, ty) = (apply(b, Binary::Or, number, 1), number.ty(b));
                let (zeros, top) = (llvm::ctlz(b, odd, true), i64::from(ty.int_width(b).unwrap_or(64)) - 1);
                let top = llvm::number(b, ty, top);
                Binary::Sub.build(b, top, zeros, Flags::NONE)
            }
            Self::Scans(ref start) => {
                let (name, signature) = (Name::new(b, "strlen"), strlen_signature(b));
                b.declare_symbol(function, name, move |b| _ = llvm::declare(b, name, signature));
                let start = start.build(b, Type::I64);
                let (call, no) = (llvm::call(b, name, signature, &[start]), llvm::Access::None);
                let effects = llvm::MemoryAccessAttr::new(b, no, llvm::Access::Read, no, no, no, no);
                call.set_memory_effects(b, Some(effects));
                call.set_will_return(b, true);
                call.set_no_unwind(b, true);
                call.result_at(b, 0)
            }
        };
        llvm::resize(b, count, Type::I64, false)
    }
}

fn strlen_signature(ir: &Ir) -> llvm::FunctionType {
    llvm::FunctionType::of(ir, &[llvm::ptr_type(ir)], Some(Type::I64))
}

/// Whether the module says that it is for Linux, whose C library has `strlen`, and leaves that name to the library.
fn may_call_strlen(ir: &Ir, function: FuncOp) -> bool {
    let triple = function.parent(ir).and_then(|module| module.attr(ir, "llvm.target_triple")?.as_str(ir));
    let is_declaration = |it: FuncOp| {
        it.linkage(ir) == Linkage::External && it.body(ir).is_empty(ir) && it.signature(ir) == strlen_signature(ir)
    };
    triple.is_some_and(|triple| triple.contains("-linux"))
        && !["no-builtins", "no-builtin-strlen"].iter().any(|name| has_passthrough(ir, function, name))
        && ir.lookup_symbol(*function, Name::new(ir, "strlen")).is_none_or(|it| it.cast(ir).is_some_and(is_declaration))
}
