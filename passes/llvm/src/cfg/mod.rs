//! `llvm-simplify-cfg`: fewer blocks and branches.
//!
//! Each round goes through the blocks once in each direction. A change may cut blocks off; they stay until the next
//! round, and no rule may loop on them.

mod branches;
mod conditions;
mod if_convert;
mod switch_tables;
mod thread;

use terrace_ir::SideTable;
use terrace_ir::prelude::*;

pub(crate) use self::branches::taken_edge;
pub use self::switch_tables::SwitchTables;
use crate::analysis::{Order, body_of};
use crate::edit::{Variables, absorb_successor};

const MAX_ROUNDS: usize = 8;

/// The most ops of a block that is merged on the way back. In a long row of branches, all that follows would otherwise move
/// once for each of them. The next round merges the rest from the front.
const MAX_MERGED_BACKWARDS: usize = 128;

/// Folds branches, merges and bypasses blocks, threads jumps, and turns short conditional code into selects.
#[derive(Pass, Debug)]
#[pass(name = "llvm-simplify-cfg", on = "llvm.func")]
#[non_exhaustive]
pub struct SimplifyCfg {
    /// The most cheap ops and selects that may take the place of a branch; 0 keeps all branches.
    #[pass(default = 6)]
    pub select_limit: u32,
}

impl Run for SimplifyCfg {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        if let Some(body) = body_of(ir, function) {
            self.simplify(ir, body);
        }
        Ok(())
    }
}

impl SimplifyCfg {
    pub(crate) fn simplify(&self, ir: &mut Ir, body: Region) {
        if body.single_block(ir).is_some() {
            return;
        }
        for round in 0.. {
            let order = Order::new(ir, body);
            if round == MAX_ROUNDS || !self.round(ir, body, &order) {
                break;
            }
        }
    }

    fn remove_branch(&self, ir: &mut Ir, block: Block) -> bool {
        self.select_limit > 0
            && (conditions::join_tests(ir, block) || if_convert::convert(ir, block, self.select_limit))
    }

    fn round(&self, ir: &mut Ir, body: Region, order: &Order) -> bool {
        let mut is_header = SideTable::<Block, bool>::default();
        order.order.iter().for_each(|&block| is_header.set(block, order.starts_cycle(ir, block)));
        let is_live =
            |ir: &Ir, block: Block| !block.is_erased(ir) && (block.is_entry(ir) || block.incoming_edges(ir).len() > 0);
        let (mut variables, mut changed) = (Variables::new(body), false);
        for &block in &order.order {
            if is_live(ir, block) {
                changed |= branches::drop_redundant_args(ir, block) | tidy(ir, &is_header, block, None);
                changed |= !is_header.get(block) && thread::thread_jumps(ir, &mut variables, block);
            }
        }
        // Inner branches first, so that nested conditions collapse in one round.
        for &block in order.order.iter().rev() {
            while is_live(ir, block) && self.remove_branch(ir, block) {
                tidy(ir, &is_header, block, Some(MAX_MERGED_BACKWARDS));
                changed = true;
            }
        }
        variables.finish(ir);
        changed
    }
}

/// Simplifies the end of `block`, and takes in the blocks that only it leads to, unless they have over `most_ops`.
fn tidy(ir: &mut Ir, is_header: &SideTable<Block, bool>, block: Block, most_ops: Option<usize>) -> bool {
    let mut changed = false;
    loop {
        changed |= branches::bypass_empty_blocks(ir, is_header, block) | branches::fold_branch(ir, block);
        let is_long = |next: &Block| most_ops.is_some_and(|most| next.ops(ir).nth(most).is_some());
        if block.successors(ir).first().is_some_and(is_long) || !absorb_successor(ir, block) {
            return changed;
        }
        changed = true;
    }
}
