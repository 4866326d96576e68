//! The text of transfers. The map and the flags are left out when they are the usual ones.

use terrace_ir::parse::Unresolved;
use terrace_ir::prelude::*;

use crate::transfer::mask_type;
use crate::{TransferOp, TransferReadOp};

/// The map from the last dimensions of `base` to those of `vector` that its element type does not cover.
fn usual_map(ctx: &Context, base: Type, vector: Type) -> Option<AffineMap> {
    let outer = vector.rank(ctx).checked_sub(base.element(ctx).rank(ctx)).filter(|&outer| outer <= base.rank(ctx))?;
    Some(AffineMap::minor_identity(ctx, base.rank(ctx), outer))
}

/// What both ops write alike, read but not resolved.
struct Place {
    base: Unresolved,
    indices: Vec<Unresolved>,
}

impl Place {
    fn parse(p: &mut Parser) -> Result<Self> {
        Ok(Self { base: p.operand()?, indices: p.operands_in("[", "]")? })
    }

    fn resolve(self, p: &mut Parser, state: &mut OpState, ty: Type) -> Result<usize> {
        p.add_operands_of(state, &[self.base], ty)?;
        p.add_operands_of(state, &self.indices, Type::INDEX)?;
        Ok(self.indices.len())
    }
}

/// Reads the mask, the attributes and the two types, and fills in the attributes that were left out.
fn parse_tail(p: &mut Parser, state: &mut OpState, reads: bool) -> Result<(Type, Type, Option<Value>)> {
    let mask = if p.eat(",") { Some(p.operand()?) } else { None };
    p.attr_dict(state)?;
    let loc = p.loc();
    let first = p.colon_type()?;
    p.expect(",")?;
    let (base, vector) = if reads { (first, p.ty()?) } else { (p.ty()?, first) };
    if !base.is::<Or<AnyMemRef, AnyRankedTensor>>(p) || !vector.is_vector(p) {
        return Err(p.error_at(loc, "requires a memref or ranked tensor type, and a vector type"));
    }
    // Both ops have these two attributes in the same slots.
    let (map_slot, flags_slot) = (TransferReadOp::PERMUTATION_MAP.index(), TransferReadOp::IN_BOUNDS.index());
    let map = match state.slots[map_slot] {
        Some(given) => given.as_affine_map(p),
        None => usual_map(p, base, vector),
    };
    let map =
        map.ok_or_else(|| p.error_at(loc, "expected a permutation_map that leads from the base to the vector"))?;
    state.slots[map_slot] = Some(map.attr());
    state.slots[flags_slot].get_or_insert_with(|| Attr::array(p, &vec![Attr::FALSE; map.results(p).len()]));
    let mask_type = mask_type(p, vector, map);
    Ok((base, vector, mask.map(|mask| p.resolve(mask, mask_type)).transpose()?))
}

pub(crate) fn parse_read(p: &mut Parser, state: &mut OpState) -> Result<()> {
    let place = Place::parse(p)?;
    p.expect(",")?;
    let padding = p.operand()?;
    let (base, vector, mask) = parse_tail(p, state, true)?;
    let (count, element) = (place.resolve(p, state, base)?, base.element(p));
    p.add_operands_of(state, &[padding], element)?;
    state.operands.extend(mask);
    state.set_operand_sizes(p, [1, count, 1, mask.iter().len()]);
    state.types.push(vector);
    Ok(())
}

pub(crate) fn parse_write(p: &mut Parser, state: &mut OpState) -> Result<()> {
    let value = p.operand()?;
    p.expect(",")?;
    let place = Place::parse(p)?;
    let (base, vector, mask) = parse_tail(p, state, false)?;
    p.add_operands_of(state, &[value], vector)?;
    let count = place.resolve(p, state, base)?;
    state.operands.extend(mask);
    state.set_operand_sizes(p, [1, 1, count, mask.iter().len()]);
    Ok(())
}

pub(crate) fn print(p: &mut Printer, op: Op) {
    let ir = p.ir();
    let access = op.cast::<TransferOp>(ir).expect("only transfers have this syntax").access(ir);
    let (read, base) = (op.cast::<TransferReadOp>(ir), access.base.ty(ir));
    if read.is_none() {
        p.text(" ").value(op.operand(ir, 0)).text(",");
    }
    p.text(" ").value(access.base).text("[").values(&access.indices).text("]");
    for value in read.map(|read| read.padding(ir)).into_iter().chain(access.mask) {
        p.text(", ").value(value);
    }
    let map = if usual_map(ir, base, access.ty) == Some(access.map) { "permutation_map" } else { "" };
    let flags = if access.in_bounds.contains(&true) { "" } else { "in_bounds" };
    p.attr_dict(op, &["operandSegmentSizes", map, flags]).text(" : ");
    p.types(if read.is_some() { [base, access.ty] } else { [access.ty, base] });
}
