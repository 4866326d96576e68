//! Merging blocks that do the same, and dropping block arguments that are always the same.

use foldhash::HashMap;

use super::regions::stop_passing;
use crate::def::Types;
use crate::interfaces::{BranchOp, Forwarded};
use crate::{Attr, Block, Ir, Op, Region, Use, Value, ValueDef, Values};

/// Merges the blocks of `region` whose ops differ only in the outside values that they use, which become arguments.
/// Then drops the arguments that get the same value on each edge. Tells whether anything changed.
pub(super) fn merge_identical_blocks(ir: &mut Ir, region: Region) -> bool {
    if region.has_fixed_blocks(ir) {
        return false;
    }
    let (mut groups, mut numbers) = (Vec::<Vec<Block>>::new(), HashMap::default());
    for block in region.blocks(ir).skip(1) {
        if let Some(outline) = Outline::of(ir, block) {
            let number = *numbers.entry(outline).or_insert(groups.len());
            groups.resize(groups.len().max(number + 1), Vec::new());
            groups[number].push(block);
        }
    }
    let mut changed = false;
    for group in groups {
        // An earlier merge may have changed what a terminator passes on, or where to.
        let outline = Outline::of(ir, group[0]);
        if group.len() > 1 && group.iter().all(|&block| Outline::of(ir, block) == outline) {
            merge(ir, &group);
            changed = true;
        }
    }
    let blocks: Vec<Block> = region.blocks(ir).skip(1).collect();
    blocks.into_iter().fold(changed, |changed, block| drop_uniform_args(ir, block) || changed)
}

/// All about a block but which outside values it uses.
#[derive(PartialEq, Eq, Hash)]
struct Outline {
    args: Types,
    ops: Vec<OpOutline>,
}

#[derive(PartialEq, Eq, Hash)]
struct OpOutline {
    def: &'static crate::def::OpDef,
    attrs: (Vec<Option<Attr>>, Attr),
    /// The number of a value of the block, or else its type.
    operands: Vec<Result<usize, crate::Type>>,
    results: Types,
    successors: Vec<Block>,
}

impl Outline {
    /// `None` for a block that cannot be merged.
    fn of(ir: &Ir, block: Block) -> Option<Self> {
        let defined = block.args(ir).iter().copied().chain(block.ops(ir).flat_map(|op| op.results(ir)));
        let numbers: HashMap<Value, usize> = defined.zip(0..).collect();
        let escapes = |value: &Value| value.users(ir).any(|user| user.parent_block(ir) != Some(block));
        let can_pass = |(op, edge): (Op, usize)| {
            let own_loop = op.parent_block(ir) == Some(block);
            !own_loop && op.cast::<BranchOp>(ir).is_some_and(|it| it.forwarded(ir, edge) != Forwarded::Nothing)
        };
        let plain = block.ops(ir).all(|op| op.regions(ir).is_empty());
        let op_outline = |op: Op| OpOutline {
            def: op.def(ir),
            attrs: (op.slots(ir).to_vec(), op.extra_attrs(ir)),
            operands: op.operands(ir).iter().map(|it| numbers.get(it).copied().ok_or(it.ty(ir))).collect(),
            results: op.result_types(ir).collect(),
            successors: op.successors(ir).to_vec(),
        };
        (plain && block.incoming_edges(ir).all(can_pass) && !numbers.keys().any(escapes))
            .then(|| Self { args: block.arg_types(ir).collect(), ops: block.ops(ir).map(op_outline).collect() })
    }
}

/// Sends the edges of all of `group` to its first block, and erases the others.
fn merge(ir: &mut Ir, group: &[Block]) {
    let uses = |block: Block| {
        block.ops(ir).flat_map(|op| (0..op.operands(ir).len()).map(move |position| Use { op, position }))
    };
    let operands: Vec<Vec<Value>> =
        group.iter().map(|&it| uses(it).map(|it| it.op.operand(ir, it.position)).collect()).collect();
    let differs = |&(at, _): &(usize, Use)| {
        operands[0][at].parent_block(ir) != Some(group[0]) && operands.iter().any(|other| other[at] != operands[0][at])
    };
    let differing: Vec<(usize, Use)> = uses(group[0]).enumerate().filter(differs).collect();
    let edges: Vec<Vec<_>> = group.iter().map(|block| block.incoming_edges(ir).collect()).collect();
    for &(at, usage) in &differing {
        let arg = ir.add_arg(group[0], operands[0][at].ty(ir), operands[0][at].loc(ir));
        ir.set_operand(usage.op, usage.position, arg);
    }
    for (edges, operands) in edges.into_iter().zip(&operands) {
        for (op, edge) in edges {
            let branch = op.cast::<BranchOp>(ir).expect("only branches lead to merged blocks");
            let mut passed = Values::from(branch.successor_operands(ir, edge));
            passed.extend(differing.iter().map(|&(at, _)| operands[at]));
            branch.set_successor_operands(ir, edge, &passed);
            ir.set_successor(op, edge, group[0]);
        }
    }
    ir.erase_blocks(&group[1..]);
}

fn drop_uniform_args(ir: &mut Ir, block: Block) -> bool {
    let uniform = |position: usize| {
        let passed = |(op, edge): (Op, usize)| Some(op.cast::<BranchOp>(ir)?.successor_operands(ir, edge)[position]);
        let mut all = block.incoming_edges(ir).map(passed);
        let first = all.next()??;
        let own = matches!(first.def(ir), ValueDef::Arg(owner, _) if owner == block);
        (!own && all.all(|other| other == Some(first))).then_some(first)
    };
    let values: Vec<Option<Value>> = (0..block.args(ir).len()).map(uniform).collect();
    if values.iter().all(Option::is_none) {
        return false;
    }
    for (position, value) in values.iter().enumerate().filter_map(|(position, &value)| Some((position, value?))) {
        ir.replace_all_uses(block.arg(ir, position), value);
    }
    let dropped: foldhash::HashSet<Value> =
        block.args(ir).iter().zip(&values).filter_map(|(&arg, it)| it.and(Some(arg))).collect();
    stop_passing(ir, &[block], |arg| dropped.contains(&arg));
    ir.erase_args(block, |position| values[position].is_some());
    true
}
