//! `sccp`: sparse conditional constant propagation.

use terrace_ir::analysis::dataflow::{Forward, Lattice};
use terrace_ir::prelude::*;
use terrace_ir::rewrite::ConstantPool;

/// Replaces values by constants, following them along the branches that can be taken, and through private functions.
#[derive(Debug, Pass)]
#[pass(name = "sccp")]
#[non_exhaustive]
pub struct Sccp;

#[derive(Clone, Copy)]
enum Fact {
    /// The dialect is one that can make the constant.
    Constant(Attr, &'static Dialect),
    Varying,
}

impl Fact {
    fn constant(self) -> Option<Attr> {
        if let Self::Constant(attr, _) = self { Some(attr) } else { None }
    }
}

impl PartialEq for Fact {
    fn eq(&self, other: &Self) -> bool {
        self.constant() == other.constant()
    }
}

impl Lattice for Fact {
    fn unknown() -> Self {
        Self::Varying
    }

    fn join(&self, other: &Self) -> Self {
        if self == other { *self } else { Self::Varying }
    }
}

struct Constants;

impl Forward for Constants {
    type Fact = Fact;

    fn transfer(&self, ir: &Ir, op: Op, operands: &[Fact]) -> Option<Vec<Fact>> {
        let constants: Vec<_> = operands.iter().map(|fact| fact.constant()).collect();
        let fact = |folded| match folded {
            FoldResult::Attr(attr) => Fact::Constant(attr, op.def(ir).dialect),
            FoldResult::Value(value) => match op.operands(ir).iter().position(|&operand| operand == value) {
                Some(position) => operands[position],
                None => value
                    .constant(ir)
                    .zip(value.defining_op(ir))
                    .map_or(Fact::Varying, |(attr, op)| Fact::Constant(attr, op.def(ir).dialect)),
            },
        };
        match op.fold_with(ir, &constants)? {
            Folded::Attr(attr) => Some(vec![fact(FoldResult::Attr(attr))]),
            Folded::Value(value) => Some(vec![fact(FoldResult::Value(value))]),
            Folded::Results(results) => Some(results.into_iter().map(fact).collect()),
            _ => None,
        }
    }

    fn constant(&self, fact: &Fact) -> Option<Attr> {
        fact.constant()
    }
}

impl Run for Sccp {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let (facts, mut pool) = (Constants.solve(ir, scope), ConstantPool::new(scope));
        let mut replace = |ir: &mut Ir, block: Block, value: Value| {
            let Some(Fact::Constant(attr, dialect)) = facts.get(value) else { return false };
            let ty = value.ty(ir);
            pool.get(ir, block, dialect, attr, ty).map(|constant| ir.replace_all_uses(value, constant)).is_some()
        };
        let blocks = |ir: &Ir, op: Op| op.regions(ir).iter().flat_map(|it| it.blocks(ir).rev()).collect::<Vec<_>>();
        let mut pending = blocks(ir, scope);
        while let Some(block) = pending.pop() {
            for op in block.ops(ir).collect::<Vec<_>>() {
                let results = op.results(ir);
                let replaced = results.iter().filter(|&result| replace(ir, block, result)).count();
                if replaced > 0 && replaced == results.len() && op.is_removable(ir) {
                    ir.erase_op(op);
                } else {
                    pending.extend(blocks(ir, op));
                }
            }
            for arg in Values::from(block.args(ir)) {
                replace(ir, block, arg);
            }
        }
        Ok(())
    }
}
