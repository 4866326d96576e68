//! Blocks and branches.

use super::*;

/// A branch rarely goes a way that has less than one of this many parts of its weight.
const RARE: u64 = 1000;
const UNREACHABLE: ir::TrapCode = ir::TrapCode::unwrap_user(1);

impl Builder<'_> {
    /// The block and the arguments of an edge that is about to leave the current block.
    fn leave_by(&mut self, edge: &Edge, is_rare: bool) -> (ir::Block, Vec<ir::BlockArg>) {
        self.is_warm[edge.block] |= self.is_warm[self.block] && !is_rare;
        let args = edge.args.iter().flat_map(|&arg| self.usual_parts(arg)).map(ir::BlockArg::Value).collect();
        (self.blocks[edge.block], args)
    }

    /// Ends with a trap each block that has no end.
    pub(super) fn finish_blocks(&mut self) {
        for block in 0..self.blocks.len() {
            let last = self.func.layout.last_inst(self.blocks[block]);
            if last.is_none_or(|last| !self.func.dfg.insts[last].opcode().is_terminator()) {
                self.begin(block);
                self.ins().trap(UNREACHABLE);
            }
        }
    }
}

impl Control for Builder<'_> {
    fn new_block(&mut self, types: &[Type]) -> (Block, Vec<Val>) {
        let block = self.func.dfg.make_block();
        self.blocks.push(block);
        self.is_warm.push(false);
        let param = |&ty: &Type| {
            let registers = self.layout(ty).into_iter();
            let parts: Parts = registers.map(|register| self.func.dfg.append_block_param(block, register)).collect();
            self.of_parts(ty, &parts)
        };
        let params = types.iter().map(param).collect();
        (self.blocks.len() - 1, params)
    }

    fn begin(&mut self, block: Block) {
        self.block = block;
        let (current, layout) = (self.current(), &mut self.func.layout);
        if !layout.is_block_inserted(current) {
            layout.append_block(current);
            if !self.is_warm[block] {
                layout.set_cold(current);
            }
        }
    }

    fn jump(&mut self, edge: &Edge) {
        let (block, args) = self.leave_by(edge, false);
        self.ins().jump(block, &args);
    }

    fn branch(&mut self, condition: Val, edges: [&Edge; 2], weights: &[u32; 2]) {
        let is_rare = |way: usize| RARE * u64::from(weights[way]) < u64::from(weights[1 - way]);
        let [yes, no] = [0, 1].map(|way| self.leave_by(edges[way], is_rare(way)));
        let condition = self.part(condition, 0);
        self.ins().brif(condition, yes.0, &yes.1, no.0, &no.1);
    }

    fn fork(&mut self, condition: Val, weights: &[u32; 2]) -> [Block; 2] {
        let [yes, no] = [(); 2].map(|()| Edge { block: self.new_block(&[]).0, args: Vec::new() });
        self.branch(condition, [&yes, &no], weights);
        [yes.block, no.block]
    }

    fn jump_to_entry(&mut self, index: Val, targets: &[Block], entries: Vec<u32>, _: &[u32]) {
        let call = |&entry: &u32| {
            let (block, args) = self.leave_by(&Edge { block: targets[entry as usize], args: Vec::new() }, false);
            self.func.dfg.block_call(block, &args)
        };
        // The first is for an index outside the table, which there is not.
        let calls: Vec<ir::BlockCall> = entries[..1].iter().chain(&entries).map(call).collect();
        let table = self.func.create_jump_table(ir::JumpTableData::new(calls[0], &calls[1..]));
        let index = self.resize_register(self.part(index, 0), types::I32, false);
        self.ins().br_table(index, table);
    }

    fn trap(&mut self) {
        self.ins().trap(UNREACHABLE);
        let (rest, _) = self.new_block(&[]);
        self.begin(rest);
    }

    fn breakpoint(&mut self) {
        self.ins().debugtrap();
    }
}
