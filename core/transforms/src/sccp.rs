//! `sccp`: sparse conditional constant propagation.

use terrace_ir::analysis::dataflow::{Forward, Lattice};
use terrace_ir::prelude::*;
use terrace_ir::rewrite::ConstantPool;

/// Replaces values by constants, following them along the branches that can be taken, and through private functions.
#[derive(Pass)]
#[pass(name = "sccp")]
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
            FoldResult::Value(value) => {
                op.operands(ir).iter().position(|&operand| operand == value).map_or(Fact::Varying, |at| operands[at])
            }
        };
        match op.fold_with(ir, &constants)? {
            Folded::Attr(attr) => Some(vec![fact(FoldResult::Attr(attr))]),
            Folded::Value(value) => Some(vec![fact(FoldResult::Value(value))]),
            Folded::Results(results) => Some(results.into_iter().map(fact).collect()),
            Folded::InPlace(_) => None,
        }
    }

    fn constant(&self, fact: &Fact) -> Option<Attr> {
        fact.constant()
    }
}

impl Run for Sccp {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let (facts, mut pool) = (Constants.solve(ir, scope), ConstantPool::new(scope));
        let mut replace = |ir: &mut Ir, value: Value, point: Point| {
            let Some(Fact::Constant(attr, dialect)) = facts.get(value) else { return false };
            if !value.is_unused(ir) {
                let (ty, loc) = (value.ty(ir), value.loc(ir));
                let Some(constant) = Builder::new(ir, point, loc).materialize(dialect, attr, ty) else { return false };
                ir.replace_all_uses(value, constant);
                constant.defining_op(ir).map(|op| pool.unique(ir, op));
            }
            true
        };
        for op in scope.walk(ir).collect::<Vec<_>>() {
            if op.is_erased(ir) {
                continue;
            }
            for block in op.regions(ir).iter().flat_map(|region| region.blocks(ir)).collect::<Vec<_>>() {
                for arg in Values::from(block.args(ir)) {
                    replace(ir, arg, Point::start(ir, block));
                }
            }
            if op != scope && !op.results(ir).is_empty() {
                let all = op.results(ir).iter().fold(true, |all, result| replace(ir, result, Point::Before(op)) && all);
                if all && op.is_removable(ir) {
                    ir.erase_op(op);
                }
            }
        }
        Ok(())
    }
}
