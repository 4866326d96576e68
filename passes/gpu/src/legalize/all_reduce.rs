//! `gpu-lower-all-reduce`.

use foldhash::HashMap;
use terrace_gpu::{self as gpu, AddressSpace, AllReduceOp, Dimension};
use terrace_ir::IndexValue::Static;
use terrace_ir::prelude::*;

use crate::grid::power_of_two_above;
use crate::index;
use crate::tree::{Team, load_all};

/// Turns each `gpu.all_reduce` in a kernel into a tree in workgroup memory.
#[derive(Pass, Debug)]
#[pass(name = "gpu-lower-all-reduce")]
#[non_exhaustive]
pub struct LowerAllReduce {
    /// The most threads of a workgroup, for kernels without a `known_block_size`.
    #[pass(default = 1024)]
    pub max_threads: u32,
}

impl Run for LowerAllReduce {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for kernel in root.find_all::<gpu::FuncOp>(ir) {
            let known = kernel.known_block_size(ir).map(|sizes| [0, 1, 2].map(|dim| i64::from(sizes[dim]).max(1)));
            let most = known.map_or(self.max_threads.into(), |[x, y, z]| (x * y).saturating_mul(z)).clamp(1, 1 << 32);
            let mut buffers = HashMap::default();
            for op in kernel.find_all::<AllReduceOp>(ir) {
                ensure!(
                    ir,
                    op,
                    kernel.is_kernel(ir),
                    "can only be lowered in a kernel, not in a function that it calls"
                );
                let is_straight = op.body(ir).is_empty(ir) || op.body(ir).single_block(ir).is_some();
                ensure!(ir, op, is_straight, "can only be lowered if its body is one block");
                let ty = AddressSpace::Workgroup.memref(ir, &[most], op.result(ir).ty(ir));
                let buffer = *buffers.entry(ty).or_insert_with(|| kernel.add_buffer(ir, ty));
                lower(&mut Builder::before(ir, *op), op, buffer, known, power_of_two_above(most));
            }
        }
        Ok(())
    }
}

fn lower(b: &mut Builder, op: AllReduceOp, buffer: Value, known: Option<[i64; 3]>, capacity: i64) {
    let (mut thread, mut size) = (Static(0), Static(1));
    for (at, dim) in [Dimension::X, Dimension::Y, Dimension::Z].into_iter().enumerate() {
        let length = known.map_or_else(|| gpu::block_dim(b, dim).into(), |sizes| Static(sizes[at]));
        if length != Static(1) {
            let position = gpu::thread_id(b, dim);
            thread = index::mul_add(b, position.into(), size, thread);
            size = index::mul(b, size, length);
        }
    }
    let (team, value) = (Team { slot: thread, lane: thread, stride: 1, size, capacity }, op.value(b));
    team.reduce(b, &[buffer], &[value], &|b, lhs, rhs| match op.reduction(b) {
        Some(reduction) => Values::from_elem(reduction.for_type(b, value.ty(b)).combine(b, lhs[0], rhs[0]), 1),
        None => b.copy_body(op.body(b).block(b), &[lhs[0], rhs[0]]).into(),
    });
    let total = load_all(b, &[buffer], Static(0));
    // The buffer may be written again at once, by the next reduction or by this one in a loop.
    gpu::barrier(b);
    b.replace_op(*op, &total);
}
