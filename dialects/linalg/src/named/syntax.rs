//! `linalg.NAME kind=... indexing_maps = [...] {attributes} ins(...) outs(...) -> types`.

use terrace_ir::prelude::*;

use super::{MAPS, MEMOIZED_MAPS, Named};
use crate::ElementwiseKind;
use crate::syntax::{parse_operands, print_operands};

pub(crate) fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
    if let Some(slot) = state.def.slot_named("kind") {
        p.expect("kind")?;
        p.expect("=")?;
        let (loc, kind) = (p.loc(), p.attr()?);
        kind.cast::<ElementwiseKind>(p).ok_or_else(|| Diagnostic::error(loc, "expected `#linalg.elementwise_kind`"))?;
        state.slots[slot] = Some(kind);
    }
    if let Some(slot) = state.def.slot_named(MAPS)
        && p.eat(MAPS)
    {
        p.expect("=")?;
        state.slots[slot] = Some(p.attr()?);
    }
    parse_operands(p, state)?;
    p.attr_dict(state)?;
    state.types = p.optional_arrow_types()?.into_iter().collect();
    let region = p.empty_region();
    super::complete(p, state, region)
}

pub(crate) fn print(p: &mut Printer, op: Op) {
    let ir = p.ir();
    let named = Named::of(ir, op);
    let mut elided = [MEMOIZED_MAPS; 3];
    if let Some(kind) = named.attr("kind") {
        p.text(" kind=").attr(kind);
        elided[1] = "kind";
    }
    if let Some(maps) = named.attr(MAPS) {
        if named.maps(ir) != named.implied_maps(ir) {
            p.text(" indexing_maps = ").attr(maps);
        }
        elided[2] = MAPS;
    }
    p.attr_dict(op, &elided);
    print_operands(p, op);
    p.optional_arrow_types(op.result_types(ir));
}
