//! `convert-linalg-to-gpu`: a launch for each structured op on buffers.
//!
//! An op and its element-wise neighbours form a [`Kernel`], which says what to compute for one element of the results.
//! One of three schemes spreads that over threads: [`tiles`], [`teams`] or [`plain`].

mod fusion;
mod kernel;
mod nest;
mod plain;
mod teams;
mod tiles;

use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, IteratorType, LinalgOp};
use terrace_loop_passes::internal::Aliasing;
use terrace_memref as memref;

use self::kernel::Kernel;
use crate::grid::Grid;
use crate::host::outermost_host_ops;

/// Turns each structured op on memrefs and each `memref.copy` of the host into `gpu.launch` ops.
#[derive(Pass, Debug)]
#[pass(name = "convert-linalg-to-gpu", on = "builtin.module")]
#[non_exhaustive]
pub struct LinalgToGpu {
    /// The most threads of a workgroup.
    #[pass(default = 128)]
    pub max_threads: u32,
    /// The most workgroups of a launch in each of three dimensions; 65535 by default.
    pub max_workgroups: Vec<u32>,
    /// The bytes of memory that a workgroup can share.
    #[pass(default = 16384)]
    pub max_shared_bytes: u32,
    /// Ops are not fused into a kernel that would use more buffers.
    #[pass(default = 4)]
    pub max_buffers: u32,
    /// The most steps of a reduction that a thread takes in one launch.
    #[pass(default = 8192)]
    pub max_steps: u32,
    /// Keep the order and the rounding of each reduction of floats.
    pub strict_fp: bool,
    /// Fuse nothing, and give each element of a result to one thread.
    pub plain: bool,
}

/// What kernels are shaped for.
struct Target {
    grid: Grid,
    shared_bytes: i64,
    max_steps: i64,
    strict_fp: bool,
}

impl Run for LinalgToGpu {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let target = Target {
            grid: Grid::new(ir, module, self.max_threads, &self.max_workgroups)?,
            shared_bytes: self.max_shared_bytes.into(),
            max_steps: self.max_steps.into(),
            strict_fp: self.strict_fp,
        };
        for copy in module.find_all::<memref::CopyOp>(ir) {
            copy_as_generic(&mut Builder::before(ir, *copy), *copy);
        }
        let is_structured = |op: Op| op.cast::<LinalgOp>(ir).is_some_and(|op| !op.is_on_tensors(ir));
        let ops: Vec<LinalgOp> =
            outermost_host_ops(ir, module, is_structured).into_iter().filter_map(|op| op.cast(ir)).collect();
        let aliasing = Aliasing::new(ir, module);
        let max_buffers = if self.plain { 0 } else { self.max_buffers as usize };
        for group in fusion::groups(ir, &ops, &aliasing, max_buffers) {
            let last = group.gather(ir);
            let b = &mut Builder::before(ir, last);
            b.use_loc(group.root.loc(b));
            let kernel = Kernel::new(b, &group, &target);
            if self.plain {
                plain::build(b, &kernel, &target);
            } else {
                build(b, &kernel, &target);
            }
            group.ops().for_each(|op| b.erase_op(*op));
        }
        Ok(())
    }
}

fn build(b: &mut Builder, kernel: &Kernel, target: &Target) {
    let teams = teams::Teams::plan(b, kernel, target);
    let tiles = tiles::Tiles::plan(b, kernel, target).filter(|_| teams.is_none() || !teams::is_starved(kernel));
    match (tiles, teams) {
        (Some(tiles), _) => tiles.build(b),
        (None, Some(teams)) => teams.build(b),
        (None, None) => plain::build(b, kernel, target),
    }
}

/// Replaces a copy of numbers between ranked memrefs. One inside a kernel is left as a structured op, to become loops.
fn copy_as_generic(b: &mut Builder, copy: Op) {
    let (source, dest) = (copy.operand(b, 0), copy.operand(b, 1));
    let is_fit = |ty: Type| ty.ranked_shape(b).is_some() && !ty.element(b).is_memref(b);
    if copy.operand_types(b).all(is_fit) {
        let rank = source.ty(b).rank(b);
        let (maps, iterators) = ([AffineMap::identity(b, rank); 2], vec![IteratorType::Parallel; rank]);
        linalg::generic(b, &[source], &[dest], &maps, &iterators, |_, elements| vec![elements[0]]);
        b.erase_op(copy);
    }
}
