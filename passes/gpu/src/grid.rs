//! Launches of any number of workgroups, each a row of threads, within a device's limits.

use terrace_arith as arith;
use terrace_gpu::{self as gpu, LaunchOp};
use terrace_ir::IndexValue::Static;
use terrace_ir::prelude::*;

use crate::index;

/// Larger workgroups leave a processor too few to choose from while one waits at a barrier.
const MOST_THREADS: i64 = 256;
/// Small workgroups are rounded up to this, the usual width of a subgroup.
const SUBGROUP: i64 = 32;

/// The limits on a launch.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    /// The threads of a workgroup, a power of two.
    pub(crate) threads: i64,
    counts: [i64; 3],
}

/// Where a thread is.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) launch: LaunchOp,
    pub(crate) workgroup: IndexValue,
    pub(crate) thread: IndexValue,
}

impl Grid {
    /// Checks the options `max-threads` and `max-workgroups` of a pass on `root`.
    pub(crate) fn new(ir: &Ir, root: Op, max_threads: u32, max_workgroups: &[u32]) -> Result<Self> {
        if max_threads == 0 || max_workgroups.contains(&0) || !matches!(max_workgroups.len(), 0 | 3) {
            let message = "`max-threads` must be positive, and `max-workgroups` three positive numbers";
            return Err(Diagnostic::error(root.loc(ir), message));
        }
        let counts = [0, 1, 2].map(|dim| max_workgroups.get(dim).map_or(65535, |&count| i64::from(count)));
        Ok(Self { threads: MOST_THREADS.min(1 << max_threads.ilog2()), counts })
    }

    /// Launches `workgroups` of `threads`. All threads of a workgroup run `body`, so it may hold barriers.
    pub(crate) fn launch(
        &self,
        b: &mut Builder,
        workgroups: IndexValue,
        threads: i64,
        body: impl FnOnce(&mut Builder, Place),
    ) {
        if workgroups == Static(0) {
            return;
        }
        let sizes = self.fold(b, workgroups);
        let is_exact = sizes[1..] == [Static(1); 2];
        let grid = sizes.map(|size| arith::index_value(b, size));
        let block = [threads, 1, 1].map(|size| arith::const_index(b, size));
        gpu::launch(b, grid, block, |b, args| {
            let mut workgroup = Static(0);
            for dim in (0..3).rev().filter(|&dim| sizes[dim] != Static(1)) {
                workgroup = index::mul_add(b, workgroup, args[6 + dim].into(), args[dim].into());
            }
            let launch = b.block().parent(b).and_then(|op| op.cast(b)).expect("the cursor is in the launch");
            let exists = index::test_below(b, workgroup, workgroups, is_exact);
            index::guarded(b, &[exists], |b| body(b, Place { launch, workgroup, thread: args[3].into() }));
        });
    }

    /// Launches a thread for each number below `count`.
    pub(crate) fn for_each(&self, b: &mut Builder, count: IndexValue, body: impl FnOnce(&mut Builder, IndexValue)) {
        let needed = count.as_static().map_or(self.threads, |count| power_of_two_above(count.min(self.threads)));
        let threads = needed.max(SUBGROUP).min(self.threads);
        let workgroups = index::ceil_div(b, count, Static(threads));
        self.launch(b, workgroups, threads, |b, place| {
            let number = index::mul_add(b, place.workgroup, Static(threads), place.thread);
            let exists = index::test_below(b, number, count, index::is_multiple(count, threads));
            index::guarded(b, &[exists], |b| body(b, number));
        });
    }

    /// The sizes of a grid that has at least `count` workgroups, and few more. They are equal if it is one row.
    fn fold(&self, b: &mut Builder, count: IndexValue) -> [IndexValue; 3] {
        let mut sizes = [count, Static(1), Static(1)];
        for dim in [2, 1] {
            // Kernels count in 32 bits, so no more workgroups than that can be of use.
            let within = self.counts[..dim].iter().fold(1, |all, &it| it.saturating_mul(all));
            if within < i32::MAX.into() {
                let layers = index::ceil_div(b, sizes[0], Static(within));
                sizes[dim] = index::at_least_one(b, layers);
                sizes[0] = index::ceil_div(b, sizes[0], sizes[dim]);
            }
        }
        sizes
    }
}

/// The least power of two that is not below `count`, which is small.
pub(crate) fn power_of_two_above(count: i64) -> i64 {
    (count as u64).next_power_of_two() as i64
}
