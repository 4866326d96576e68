//! Attributes as values.

use terrace_ir::numeric::Int;
use terrace_ir::{Attr, Result, Type};
use terrace_llvm::{PoisonValueAttr, UndefValueAttr, ZeroValueAttr, is_constant_of};

use super::Importer;
use super::aggregate::Item;
use crate::lower::{self, *};
use crate::numbers::Numbers;

impl Importer<'_, '_> {
    /// The constant of type `ty` that `attr` spells.
    pub(super) fn constant(&mut self, attr: Attr, ty: Type) -> Result<Item> {
        let ir = self.ir;
        if attr.cast::<ZeroValueAttr>(ir).is_some() {
            return Ok(Item::Zero);
        } else if attr.cast::<UndefValueAttr>(ir).is_some() || attr.cast::<PoisonValueAttr>(ir).is_some() {
            return Ok(Item::Undef);
        } else if !is_constant_of(ir, attr, ty) {
            return Err(self.op.error(ir, format!("has a value that is no `{}`", ty.display(ir))));
        } else if let Some(bits) = attr.as_bits(ir) {
            return Ok(self.number(&bits, self.leaf_type(ty)?).into());
        }
        self.check_size(ty)?;
        if let Some(items) = attr.as_array(ir) {
            let members = items.iter().zip(self.member_types(ty)?).map(|(&item, ty)| self.constant(item, ty));
            let members = members.collect::<Result<_>>()?;
            return Ok(self.group(members));
        }
        let numbers =
            Numbers::of(ir, attr).ok_or_else(|| self.unsupported("a sparse constant or a missing resource"))?;
        let mut taken = 0;
        self.assemble(ty, &mut |this, ty| {
            let ty = this.leaf_type(ty)?;
            let indices = taken..taken + ty.count();
            taken = indices.end;
            if ty.lanes.is_none() || numbers.is_splat() {
                return Ok(this.number(&numbers.get(indices.start), ty));
            }
            let lanes: Vec<Val> = indices.map(|index| this.number(&numbers.get(index), ty.element())).collect();
            Ok(this.b.gather_lanes(ty, &lanes))
        })
    }

    /// `bits` in every lane of `ty`. An integer attribute may have another width than its op's result.
    pub(super) fn number(&mut self, bits: &Int, ty: lower::Type) -> Val {
        self.b.constant(ty, bits.sext(ty.bits()).words())
    }
}
