//! Replacing one call by a copy of its callee's body.

use terrace_ir::LocKind;
use terrace_ir::prelude::*;

/// How many locations one made of call sites may hold. Past that, an inlined op keeps the location that it had.
const MAX_CALL_SITES: usize = 64;

/// Whether [`inline_call`] may replace `call` by the body of `callee`.
pub fn can_inline(ir: &Ir, call: CallOp, callee: FunctionLikeOp) -> bool {
    let Some(body) = callee.definition(ir) else { return false };
    let allows =
        |op: Op| op.def(ir).is_registered() && op.cast::<InliningOp>(ir).is_none_or(|it| it.can_inline(ir, *call));
    let returns = |op: Op| op.has(ir, Trait::ReturnLike);
    let control_fits = if straight_body(ir, body).is_some() {
        true
    } else {
        let mut exits = body.blocks(ir).filter_map(|block| block.last_op(ir)).filter(|&op| returns(op));
        exits.all(|op| op.is::<InlinableReturnOp>(ir)) && call.parent_region(ir).is_some_and(|it| may_branch(ir, it))
    };
    control_fits
        && !call.has(ir, Trait::Terminator)
        && !callee.contains(ir, *call)
        && !callee.is_variadic(ir)
        && body.args(ir).len() == call.arguments(ir).len()
        // Symbol references in the body must go on meaning the same.
        && callee.symbol_table(ir) == call.symbol_table(ir)
        && fits_dataflow(ir, call, body)
        && allows(*call)
        && callee.walk(ir).all(allows)
}

/// A graph fits only into a graph. There a call may read its own result, and nothing defines that if `body` returns it.
fn fits_dataflow(ir: &Ir, call: CallOp, body: Region) -> bool {
    if body.is_graph(ir) && !call.parent_region(ir).is_some_and(|region| region.is_graph(ir)) {
        return false;
    }
    let passed = |&value: &Value| match value.def(ir) {
        ValueDef::Arg(_, position) => call.arguments(ir)[position],
        _ => value,
    };
    let Some(exit) = straight_body(ir, body) else { return true };
    let returned: Values = exit.operands(ir).iter().map(passed).collect();
    returned.len() == call.results(ir).len() && ir.can_replace_op(*call, &returned)
}

/// The return that ends `body`, if that is one block.
fn straight_body(ir: &Ir, body: Region) -> Option<Op> {
    body.single_block(ir)?.last_op(ir).filter(|op| op.has(ir, Trait::ReturnLike))
}

/// Whether `region` may have several blocks.
fn may_branch(ir: &Ir, region: Region) -> bool {
    region.parent(ir).is_some_and(|parent| {
        let def = parent.def(ir);
        let field = def.regions.get(region.position(ir)).or(def.regions.last());
        let single =
            [Trait::SingleBlock, Trait::GraphRegions, Trait::NoTerminator].iter().any(|&it| def.traits.has(it));
        !single && def.implicit_terminator.is_none() && field.is_some_and(|field| field.blocks.1 > 1)
    })
}

/// Replaces `call` by a copy of the body of `callee`, which [`can_inline`] allows. Gives the calls in the copy.
pub fn inline_call(ir: &mut Ir, call: CallOp, callee: FunctionLikeOp) -> Vec<CallOp> {
    let body = callee.definition(ir).expect("the callee has a body");
    let home = Point::Before(*call).block(ir);
    let region = home.parent_region(ir).expect("the call is in a region");
    let mut mapping = Mapping::default();
    mapping.insert_all(body.args(ir).iter().copied(), call.arguments(ir).iter().copied());
    let straight = straight_body(ir, body);
    let rest = straight.is_none().then(|| ir.split_block(Point::after(ir, *call)));
    ir.clone_blocks(body, region, home.next(ir), &mut mapping);

    let copies: Vec<Block> = body.blocks(ir).map(|block| mapping.block(block)).collect();
    let ops: Vec<Op> = copies.iter().flat_map(|block| block.walk(ir)).collect();
    let caller = call.loc(ir);
    for &op in &ops {
        ir.set_loc(op, call_site(ir, op.loc(ir), caller));
    }
    let calls = ops.iter().filter_map(|op| op.cast(ir)).collect();

    let exits: Vec<Op> =
        copies.iter().filter_map(|it| it.last_op(ir)).filter(|op| op.has(ir, Trait::ReturnLike)).collect();
    let results: Values = match rest {
        None => {
            let returned = exits[0].operands(ir).into();
            ir.erase_op(exits[0]);
            returned
        }
        Some(rest) => {
            for exit in exits {
                let branchable = exit.cast::<InlinableReturnOp>(ir).expect("each return can become a branch");
                branchable.build_branch(&mut Builder::before(ir, exit), rest);
                ir.erase_op(exit);
            }
            call.results(ir).iter().map(|result| ir.add_arg(rest, result.ty(ir), caller)).collect()
        }
    };
    ir.inline_block(copies[0], Point::Before(*call), &[]);
    ir.replace_op(*call, &results);
    calls
}

fn call_site(ctx: &Context, callee: Loc, caller: Loc) -> Loc {
    let (mut pending, mut count) = (vec![callee, caller], 0);
    while let Some(loc) = pending.pop() {
        if let LocKind::CallSite { callee, caller } = loc.kind(ctx) {
            pending.extend([callee, caller]);
        }
        count += 1;
        if count > MAX_CALL_SITES {
            return callee;
        }
    }
    Loc::new(ctx, LocKind::CallSite { callee, caller })
}
