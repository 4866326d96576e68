//! `gpu-map-parallel-loops`.

use terrace_gpu::{LoopDimMappingAttr, Processor};
use terrace_ir::prelude::*;
use terrace_scf::ParallelOp;

/// The attribute of a loop that says what each of its dimensions is spread over.
pub(super) const MAPPING: &str = "mapping";

/// Which of the first three dimensions of a loop gets the dimension `x` of the processors.
#[derive(Enum, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MappingPolicy {
    /// The first.
    #[default]
    #[keyword("outermost-first")]
    OutermostFirst,
    /// The last.
    #[keyword("innermost-first")]
    InnermostFirst,
}

/// Maps each outermost `scf.parallel` to blocks, the loops directly in it to threads, and deeper ones to neither.
#[derive(Pass, Debug)]
#[pass(name = "gpu-map-parallel-loops")]
#[non_exhaustive]
pub struct MapParallelLoops {
    /// Which dimension of a loop gets `x`.
    pub mapping_policy: MappingPolicy,
}

impl Run for MapParallelLoops {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        use Processor::*;
        let mut pending: Vec<_> = outermost_loops(ir, root).into_iter().map(|op| (op, 0)).collect();
        while let Some((op, level)) = pending.pop() {
            if op.attr(ir, MAPPING).is_some() {
                continue;
            }
            let (rank, identity) = (op.steps(ir).len(), AffineMap::identity(ir, 1));
            let mut processors =
                [[BlockX, BlockY, BlockZ], [ThreadX, ThreadY, ThreadZ], [Sequential; 3]][level].to_vec();
            processors.resize(rank, Sequential);
            if self.mapping_policy == MappingPolicy::InnermostFirst {
                processors[..rank.min(3)].reverse();
            }
            let entry = |processor| LoopDimMappingAttr::new(ir, processor, identity, identity).into();
            let entries: Vec<Attr> = processors.into_iter().map(entry).collect();
            ir.set_attr(*op, MAPPING, Some(Attr::array(ir, &entries)));
            pending.extend(op.body(ir).ops(ir).filter_map(|it| it.cast(ir)).map(|inner| (inner, 2.min(level + 1))));
        }
        Ok(())
    }
}

/// The parallel loops of the host that lie in no other.
pub(super) fn outermost_loops(ir: &Ir, root: Op) -> Vec<ParallelOp> {
    let loops = crate::host::outermost_host_ops(ir, root, |op| op.is::<ParallelOp>(ir));
    loops.into_iter().filter_map(|op| op.cast(ir)).collect()
}
