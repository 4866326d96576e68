//! `scf.execute_region`.

use terrace_cf as cf;
use terrace_ir::prelude::*;

use crate::YieldOp;
use crate::canonicalize::Edges;
use crate::yielding::replace_with_region;

/// Runs its region once. The region may have several blocks, even where the op stands in one that may not.
#[derive(Op)]
#[op(
    name = "scf.execute_region",
    traits(RecursiveMemoryEffects),
    interfaces(RegionBranch),
    syntax,
    verify,
    canonicalize = patterns
)]
pub struct ExecuteRegion {
    results: Vec<Output>,
    /// Whether canonicalization has to keep the op.
    no_inline: Flag,
    body: Region,
}

fn patterns(set: &mut PatternSet) {
    set.add(InlineBody);
    Edges::<ExecuteRegionOp>::add_to(set);
}

impl ExecuteRegionOp {
    /// Replaces the op with its blocks, joined by branches. The region around it must allow several blocks.
    pub fn inline_blocks(self, ir: &mut Ir) {
        let (body, loc) = (self.body(ir), self.loc(ir));
        let (before, outer) = (Point::Before(*self).block(ir), self.parent_region(ir).expect("the op is in a region"));
        let after = ir.split_block(Point::Before(*self));
        let results: Values = self.results(ir).iter().map(|result| ir.add_arg(after, result.ty(ir), loc)).collect();
        let entry = body.block(ir);
        cf::br(&mut Builder::new(ir, Point::End(before), loc), entry, &[]);
        let exits: Vec<YieldOp> = body.blocks(ir).filter_map(|block| block.last_op(ir)?.cast(ir)).collect();
        for exit in exits {
            let values = Values::from(exit.values(ir));
            cf::br(&mut Builder::before(ir, *exit), after, &values);
            ir.erase_op(*exit);
        }
        ir.move_blocks(body, outer, Some(after));
        ir.replace_op(*self, &results);
    }
}

impl Verify for ExecuteRegionOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        ensure!(ir, self, !self.body(ir).is_empty(ir), "region needs to have at least one block");
        ensure!(ir, self, self.body(ir).args(ir).is_empty(), "region cannot have any arguments");
        Ok(())
    }
}

impl RegionBranch for ExecuteRegionOp {
    fn next_places(self, ir: &Ir, from: Place, _: &[Option<Attr>]) -> Places {
        [if from == Place::Parent { Place::Region(self.body(ir)) } else { Place::Parent }][..].into()
    }
}

/// Replaces the op with its body: anywhere if that is one block, and else in a function or in another such op.
struct InlineBody;

impl Pattern for InlineBody {
    type Root = ExecuteRegionOp;
    /// Whether the body is one block that yields.
    type Match = bool;

    fn find(&self, ir: &Ir, op: ExecuteRegionOp) -> Result<bool, Declined> {
        require(!op.no_inline(ir), "it is marked `no_inline`")?;
        let last = op.body(ir).single_block(ir).and_then(|block| block.last_op(ir));
        let is_plain = last.is_some_and(|last| last.is::<YieldOp>(ir));
        let takes_blocks = |parent: Op| parent.is::<FunctionLikeOp>(ir) || parent.is::<ExecuteRegionOp>(ir);
        require(is_plain || op.parent(ir).is_some_and(takes_blocks), "the region around it has to stay one block")?;
        Ok(is_plain)
    }

    fn apply(&self, b: &mut Builder, op: ExecuteRegionOp, is_plain: bool) -> Result<()> {
        if is_plain {
            return replace_with_region(b, *op, op.body(b), &[]);
        }
        op.inline_blocks(b);
        Ok(())
    }
}
