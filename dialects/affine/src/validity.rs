//! Which values may be the dimensions and symbols of an affine op.
//!
//! A *symbol* is fixed throughout the nearest affine scope, such as a function. A *dimension* is a symbol, the induction
//! variable of an affine loop, or an affine function of dimensions.

use std::collections::HashSet;

use terrace_ir::indexing::SizeQueryOp;
use terrace_ir::prelude::*;

use crate::{ApplyOp, DelinearizeIndexOp, ForOp, LinearizeIndexOp, ParallelOp};

/// The use that a value is put to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Dim,
    Symbol,
}

/// The place from which values are judged.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    /// The region of the nearest affine scope, unless the IR around is still being built.
    region: Option<Region>,
    /// Whether values at the top of a scope count as symbols. They stop being so when a call in a loop is inlined.
    trusts_top_level: bool,
}

fn is_scope(ir: &Ir, region: Region) -> bool {
    region.parent(ir).is_some_and(|op| op.has(ir, Trait::AffineScope))
}

impl Scope {
    /// The scope of the ops in `block`.
    pub fn of_block(ir: &Ir, block: Block) -> Self {
        let region = block.parent_region(ir).and_then(|inner| inner.ancestors(ir).find(|&region| is_scope(ir, region)));
        Self { region, trusts_top_level: true }
    }

    /// The scope of the operands of `op`.
    pub fn of(ir: &Ir, op: Op) -> Self {
        op.parent_block(ir).map_or(Self { region: None, trusts_top_level: true }, |block| Self::of_block(ir, block))
    }

    /// Whether `value` may be a symbol here.
    pub fn is_symbol(self, ir: &Ir, value: Value) -> bool {
        self.admits(ir, value, Role::Symbol)
    }

    /// Whether `value` may be a dimension here.
    pub fn is_dim(self, ir: &Ir, value: Value) -> bool {
        self.admits(ir, value, Role::Dim)
    }

    fn admits(self, ir: &Ir, value: Value, role: Role) -> bool {
        let (mut next, mut pending, mut seen) = (Some((value, role)), Vec::new(), HashSet::new());
        while let Some((value, role)) = next {
            let mut require = |operand, role| pending.extend(seen.insert((operand, role)).then_some((operand, role)));
            if !self.admits_given(ir, value, role, &mut require) {
                return false;
            }
            next = pending.pop();
        }
        true
    }

    /// Whether `value` may have `role`, provided that the values handed to `require` may have theirs.
    fn admits_given(self, ir: &Ir, value: Value, role: Role, require: &mut dyn FnMut(Value, Role)) -> bool {
        if value.ty(ir) != Type::INDEX {
            return false;
        }
        if self.is_top_level(ir, value) {
            return true;
        }
        let Some(op) = value.defining_op(ir) else { return role == Role::Dim && is_induction_var(ir, value) };
        if let Some(query) = op.cast::<SizeQueryOp>(ir) {
            return self.has_fixed_size(ir, query, require);
        }
        let is_affine = op.is::<ApplyOp>(ir) || op.is::<DelinearizeIndexOp>(ir) || op.is::<LinearizeIndexOp>(ir);
        op.operands(ir).iter().for_each(|&operand| require(operand, if is_affine { role } else { Role::Symbol }));
        op.regions(ir).is_empty() && op.has_no_effects(ir)
    }

    /// Whether the size that `query` asks for is that of a top-level value, or is given by a symbol.
    fn has_fixed_size(self, ir: &Ir, query: SizeQueryOp, require: &mut dyn FnMut(Value, Role)) -> bool {
        require(query.operand(ir, 1), Role::Symbol);
        self.is_top_level(ir, query.operand(ir, 0))
            || query.queried(ir).is_some_and(|(shaped, dim)| match Size::of(ir, shaped, dim) {
                Size::Known(size) => {
                    size.as_value().into_iter().for_each(|size| require(size, Role::Symbol));
                    true
                }
                Size::Of(origin, _) => self.is_top_level(ir, origin),
            })
    }

    fn is_top_level(self, ir: &Ir, value: Value) -> bool {
        let encloses_scope = |region: Region| self.region.is_some_and(|scope| region.contains(ir, scope));
        self.trusts_top_level && value.parent_region(ir).is_some_and(|it| is_scope(ir, it) || encloses_scope(it))
    }
}

fn is_induction_var(ir: &Ir, arg: Value) -> bool {
    let Some(owner) = arg.parent_block(ir).and_then(|block| block.parent(ir)) else { return false };
    owner.is::<ParallelOp>(ir) || owner.cast::<ForOp>(ir).is_some_and(|op| op.induction_var(ir) == arg)
}

/// Checks that `op` has an operand for each input of `map`, which `what` names.
pub(crate) fn verify_count(ir: &Ir, op: Op, what: &str, map: AffineMap, operands: &[Value]) -> Result<()> {
    let (expected, found) = (map.inputs(ir), operands.len());
    ensure!(ir, op, expected == found, "has {found} operands for the {expected} dimensions and symbols of its {what}");
    Ok(())
}

/// Checks that the `operands` of `map` are as many as it takes, and that they are dimensions and then symbols.
pub(crate) fn verify_operands(ir: &Ir, op: Op, what: &str, map: AffineMap, operands: &[Value]) -> Result<()> {
    verify_count(ir, op, what, map, operands)?;
    let scope = Scope::of(ir, op);
    for (position, &operand) in operands.iter().enumerate() {
        let (role, name) = if position < map.dims(ir) { (Role::Dim, "dimension") } else { (Role::Symbol, "symbol") };
        if !scope.admits(ir, operand, role) {
            let error = op.error(ir, format!("operand {position} of its {what} cannot be used as a {name}"));
            return Err(error.with_note(operand.loc(ir), "it is defined here"));
        }
    }
    Ok(())
}

/// Whether dimensions and symbols of a callee stay valid once its body has replaced `call`.
pub(crate) fn survive_inlining(ir: &Ir, call: Op, operands: &[Value]) -> bool {
    let anywhere = Scope { region: None, trusts_top_level: false };
    call.parent_region(ir).is_some_and(|region| is_scope(ir, region))
        || operands.iter().all(|&operand| anywhere.is_dim(ir, operand))
}
