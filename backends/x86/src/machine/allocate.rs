//! Register allocation, by regalloc2's Ion allocator.

use regalloc2::checker::Checker;
use regalloc2::{
    Algorithm, Block, Inst, InstRange, MachineEnv, Operand, Output, PRegSet, RegClass, RegallocOptions, VReg,
};

use super::{Machine, Role, abi};
use crate::Target;

/// Assigns registers. With debug assertions on, as in tests, regalloc2's checker then proves the assignment right.
pub(crate) fn allocate(machine: &Machine, target: Target) -> Output {
    // With a moving stack pointer, `rbx` holds the address of the frame.
    let saved = abi::CALLEE_SAVED.into_iter().filter(|&register| !(machine.dynamic_stack && register == abi::RBX));
    let environment = MachineEnv {
        preferred_regs_by_class: [
            abi::CALLER_SAVED.into_iter().collect(),
            abi::vector_registers(target.vector_registers()).collect(),
            abi::mask_registers().collect(),
        ],
        non_preferred_regs_by_class: [saved.collect(), PRegSet::empty(), PRegSet::empty()],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    };
    let check = cfg!(debug_assertions);
    let options = RegallocOptions { verbose_log: false, validate_ssa: check, algorithm: Algorithm::Ion };
    let output = regalloc2::run(machine, &environment, &options).expect("the selector's code can be allocated");
    if check {
        let mut checker = Checker::new(machine, &environment);
        checker.prepare(&output);
        checker.run().expect("the allocation is right");
    }
    output
}

impl regalloc2::Function for Machine {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let insts = &self.blocks[block.index()].insts;
        InstRange::new(Inst::new(insts.start), Inst::new(insts.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].params
    }

    fn is_ret(&self, inst: Inst) -> bool {
        matches!(self.insts[inst.index()].role, Role::Return { .. } | Role::Trap)
    }

    fn is_branch(&self, inst: Inst) -> bool {
        matches!(self.insts[inst.index()].role, Role::Jump | Role::Branch(_) | Role::Table(_))
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].args
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.insts[inst.index()].operands.clone()]
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        if !matches!(self.insts[inst.index()].role, Role::Call { .. }) {
            return PRegSet::empty();
        }
        let mut clobbers = self.clobbered_by_calls;
        for operand in self.inst_operands(inst).iter().filter(|operand| operand.kind() == regalloc2::OperandKind::Def) {
            if let regalloc2::OperandConstraint::FixedReg(result) = operand.constraint() {
                clobbers.remove(result);
            }
        }
        clobbers
    }

    fn num_vregs(&self) -> usize {
        self.vregs
    }

    /// In units of 8 bytes.
    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == RegClass::Float { usize::from(self.vector_bytes / 8) } else { 1 }
    }
}
