//! The ops by which a thread learns where it is in the launch.

use terrace_ir::prelude::*;

use crate::Dimension;

/// Names the result for the op and its dimension: `%thread_id_x`.
fn name_by_dimension(ir: &Ir, op: Op, names: &mut ValueNames) {
    let dimension = op.get(ir, ThreadIdOp::DIMENSION).map_or("", Dimension::keyword);
    names.set(op.result_at(ir, 0), format!("{}_{dimension}", op.name(ir).trim_start_matches("gpu.")));
}

macro_rules! by_dimension {
    ($($op:ident $name:literal $what:literal,)*) => {$(
        #[doc = concat!($what, ", in one dimension.")]
        #[derive(Op)]
        #[op(name = $name, traits(Pure), names = name_by_dimension)]
        #[op(format = "$dimension (`upper_bound` $upper_bound^)? attr-dict")]
        pub struct $op {
            dimension: Dimension,
            /// What the size in this dimension is known not to exceed.
            upper_bound: Option<IndexAttr>,
            result: Output<Index>,
        }
    )*};
}

by_dimension! {
    ThreadId "gpu.thread_id" "The position of the thread in its block",
    BlockId "gpu.block_id" "The position of the block in the grid",
    GlobalId "gpu.global_id" "The position of the thread in the grid",
    BlockDim "gpu.block_dim" "The number of threads in a block",
    GridDim "gpu.grid_dim" "The number of blocks in the grid",
    ClusterId "gpu.cluster_id" "The position of the cluster in the grid",
    ClusterDim "gpu.cluster_dim" "The number of clusters in the grid",
    ClusterBlockId "gpu.cluster_block_id" "The position of the block in its cluster",
    ClusterDimBlocks "gpu.cluster_dim_blocks" "The number of blocks in a cluster",
}

macro_rules! linear {
    ($($op:ident $name:literal $format:literal $what:literal,)*) => {$(
        #[doc = $what]
        #[derive(Op)]
        #[op(name = $name, traits(Pure), format = $format)]
        pub struct $op {
            /// What the size is known not to exceed.
            upper_bound: Option<IndexAttr>,
            result: Output<Index>,
        }
    )*};
}

linear! {
    LaneId "gpu.lane_id" "(`upper_bound` $upper_bound^)? attr-dict"
        "The position of the thread in its subgroup.",
    SubgroupId "gpu.subgroup_id" "(`upper_bound` $upper_bound^)? attr-dict `:` type($result)"
        "The position of the subgroup in its block.",
    NumSubgroups "gpu.num_subgroups" "(`upper_bound` $upper_bound^)? attr-dict `:` type($result)"
        "The number of subgroups in a block.",
    SubgroupSize "gpu.subgroup_size" "(`upper_bound` $upper_bound^)? attr-dict `:` type($result)"
        "The number of threads in a subgroup.",
}
