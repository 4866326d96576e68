//! Instruction selection.
//!
//! Blocks and nodes are visited backwards, so every use of a value is seen before its definition. A node gets
//! instructions only if some user asked for it in a register: one that was folded into all its users, as an address,
//! a memory operand or a condition, costs nothing.

mod call;
mod memory;
mod scalar;
mod vector;

use std::ops::Range;

use iced_x86::{Code, OpKind};
use regalloc2::VReg;
use terrace_native::internal::Symbol;

use crate::Target;
use crate::machine::{Address, Anchor, Arg, Machine, MachineBlock, Role, load_code, vector_code};
use crate::ssa::{Block, Class, End, Function, Op, Order, Value};

/// Selects instructions for a pruned function. `uses` counts the uses of each value.
pub(crate) fn select(function: &Function, uses: &[u32], target: Target) -> Machine {
    let order = Order::new(function, function.blocks.len());
    let mut selector = Selector {
        function,
        uses,
        target,
        machine: Machine::new(target),
        vregs: vec![None; function.nodes.len()],
        slots: vec![None; function.slots.len()],
        block: 0,
        epoch: 0,
    };
    selector.measure(&order.nested);
    let mut selected: Vec<Selected> = function.blocks.iter().map(|_| Selected::default()).collect();
    for &block in order.reverse_post_order.iter().rev() {
        selected[block] = selector.select_block(block);
    }
    selector.assemble(order, selected)
}

struct Selector<'a> {
    function: &'a Function,
    uses: &'a [u32],
    target: Target,
    machine: Machine,
    /// The register of each value that some user wants in one.
    vregs: Vec<Option<VReg>>,
    /// The machine's number for each slot that is used.
    slots: Vec<Option<u32>>,
    block: Block,
    /// The epoch of the node or the end that is being selected.
    epoch: u32,
}

#[derive(Default)]
struct Selected {
    /// The instructions of each node, last node first.
    groups: Vec<Range<usize>>,
    args: Vec<VReg>,
}

fn byte(value: u8) -> Arg {
    Arg::Immediate(OpKind::Immediate8, value.into())
}

impl Selector<'_> {
    /// Finds what the frame needs, as far as selection must know it in advance.
    fn measure(&mut self, blocks: &[Block]) {
        let (function, machine) = (self.function, &mut self.machine);
        let mut widths = function.results.iter().map(|part| part.bytes).fold(16, u8::max);
        for data in blocks.iter().map(|&block| &function.blocks[block]) {
            for &value in data.params.iter().chain(&data.body) {
                let node = &function[value];
                widths = widths.max(node.part.bytes);
                machine.dynamic_stack |= matches!(node.op, Op::Alloca(_) | Op::StackRestore);
                if let Op::Call(call) = node.op {
                    let call = &function.calls[call as usize];
                    let parts = call.params.iter().map(|&(part, _)| part);
                    machine.outgoing_bytes = machine.outgoing_bytes.max(call.stack_bytes);
                    let results = call.results.iter().map(|&result| function[result].part);
                    widths = parts.chain(results).map(|part| part.bytes).fold(widths, u8::max);
                }
            }
        }
        (machine.vector_bytes, machine.outgoing_align) = (widths, function.outgoing_align);
        machine.outgoing_bytes = (machine.outgoing_bytes as u32).next_multiple_of(function.outgoing_align) as i32;
    }

    fn select_block(&mut self, block: Block) -> Selected {
        self.block = block;
        let data = &self.function.blocks[block];
        (self.epoch, self.machine.loc) = (data.epoch, data.loc);
        let mut selected = Selected::default();
        let mut start = self.machine.insts.len();
        match &data.end {
            End::Jump(_, args) => {
                selected.args = args.iter().map(|&arg| self.reg(arg)).collect();
                self.machine.push(Role::Jump, Code::INVALID, &[]);
            }
            End::Branch(condition, _) => {
                let flags = self.condition(*condition);
                self.machine.push(Role::Branch(flags), Code::INVALID, &[]);
            }
            End::Table { index, entries, .. } => self.select_table(*index, entries),
            End::Return(values) => self.select_return(values),
            End::TailCall(operands, params) => self.select_tail_call(operands, params),
            End::Trap => self.machine.push(Role::Trap, Code::Ud2, &[]),
        }
        let mut close_group = |machine: &Machine| {
            selected.groups.push(start..machine.insts.len());
            start = machine.insts.len();
        };
        close_group(&self.machine);
        for &value in data.body.iter().rev() {
            if self.vregs[value.index()].is_some() || self.function[value].op.has_effect() {
                (self.epoch, self.machine.loc) = (self.function[value].epoch, Some(self.function[value].loc));
                self.select_node(value);
                close_group(&self.machine);
            }
        }
        if block == 0 {
            self.machine.loc = Some(self.function.loc);
            self.select_entry(&data.params);
            close_group(&self.machine);
        }
        selected
    }

    fn select_node(&mut self, value: Value) {
        match self.function[value].op {
            Op::Alu(alu) => self.select_alu(value, alu),
            Op::ByteSwap => self.select_byte_swap(value),
            Op::Count(count) => self.select_count(value, count),
            Op::SignExtend(bytes) => self.select_sign_extend(value, bytes),
            Op::Compare(_) | Op::FloatCompare(_) => self.select_comparison(value),
            Op::Select => self.select_choice(value),
            Op::Simd(simd, immediate) => self.select_simd(value, simd, immediate),
            Op::Fma(forms) => self.select_fma(value, forms),
            Op::Load { .. } => self.select_load(value),
            Op::Store => self.select_store(value),
            Op::MaskedLoad(lane) => self.select_masked_load(value, lane),
            Op::MaskedStore(lane) => self.select_masked_store(value, lane),
            Op::Prefetch(locality) => self.select_prefetch(value, locality),
            Op::CompareExchange => self.select_compare_exchange(value),
            Op::Exchange { add } => self.select_exchange(value, add),
            Op::X87(code) => self.select_x87(value, code),
            Op::Breakpoint => self.emit(Code::Int3, &[]),
            Op::Fence { in_processor: true } => self.emit(Code::Mfence, &[]),
            Op::Fence { .. } => {}
            Op::Call(call) => self.select_call(value, call),
            Op::Alloca(align) => self.select_alloca(value, align),
            Op::StackSave | Op::StackRestore => self.select_stack_pointer(value),
            Op::Param
            | Op::Int(_)
            | Op::Bytes(_)
            | Op::Undef
            | Op::Symbol(_)
            | Op::Slot(_)
            | Op::Incoming
            | Op::Outgoing => {
                unreachable!("parameters and constants are in no block's body")
            }
        }
    }

    /// Jumps through a table of distances from its own start.
    fn select_table(&mut self, index: Value, entries: &[u32]) {
        let (number, index) = (self.machine.tables.len() as u32, self.reg(index));
        self.machine.tables.push(entries.to_vec());
        let (table, distance, target) = (self.temporary(), self.temporary(), self.temporary());
        self.make(Code::Lea_r64_m, &[Arg::Def(table, 8), Arg::Memory(Address::at(Anchor::Table(number), 0))]);
        let entry = Address { base: Some(table), index: Some((index, 4)), ..Address::default() };
        self.emit(Code::Movsxd_r64_rm32, &[Arg::Def(distance, 8), Arg::Memory(entry)]);
        self.emit(Code::Add_r64_rm64, &[Arg::Modify(target, distance, 8), Arg::Use(table, 8)]);
        self.machine.push(Role::Table(number), Code::Jmp_rm64, &[Arg::Use(target, 8)]);
    }

    /// Puts the instructions in their final order.
    fn assemble(mut self, order: Order, mut selected: Vec<Selected>) -> Machine {
        let mut numbers = vec![regalloc2::Block::invalid(); selected.len()];
        for (position, &block) in order.nested.iter().enumerate() {
            numbers[block] = regalloc2::Block::new(position);
        }
        let unordered = std::mem::take(&mut self.machine.insts);
        let mut blocks: Vec<MachineBlock> = order.nested.iter().map(|_| MachineBlock::default()).collect();
        for (position, &block) in order.nested.iter().enumerate() {
            let (data, Selected { groups, args }) =
                (&self.function.blocks[block], std::mem::take(&mut selected[block]));
            let start = self.machine.insts.len();
            for group in groups.into_iter().rev() {
                self.machine.insts.extend_from_slice(&unordered[group]);
            }
            blocks[position].insts = start..self.machine.insts.len();
            (blocks[position].args, blocks[position].weights) = (args, data.weights.clone());
            if block != 0 {
                blocks[position].params = data.params.iter().map(|&param| self.def(param)).collect();
            }
            for next in data.end.successors() {
                blocks[position].successors.push(numbers[next]);
                blocks[numbers[next].index()].predecessors.push(numbers[block]);
            }
        }
        self.machine.blocks = blocks;
        self.machine.loops = order.loops;
        self.machine
    }

    fn emit(&mut self, code: Code, args: &[Arg]) {
        self.machine.push(Role::Plain, code, args);
    }

    /// Emits an instruction that makes a constant.
    fn make(&mut self, code: Code, args: &[Arg]) {
        self.machine.push(Role::Constant, code, args);
    }

    fn temporary(&mut self) -> VReg {
        self.machine.new_vreg(Class::Int)
    }

    /// The register that the definition of `value` writes.
    fn def(&mut self, value: Value) -> VReg {
        let class = self.function[value].part.class;
        *self.vregs[value.index()].get_or_insert_with(|| self.machine.new_vreg(class))
    }

    /// A register that holds `value`. A constant is made here, which may change the flags.
    fn reg(&mut self, value: Value) -> VReg {
        let node = &self.function[value];
        if !node.op.is_constant() {
            return self.def(value);
        }
        if let Op::Int(bits) = node.op {
            return self.constant(bits);
        }
        let vreg = self.machine.new_vreg(node.part.class);
        let def = Arg::Def(vreg, node.part.bytes);
        match node.op {
            Op::Bytes(constant) if !self.is_zero(value) => {
                let address = Address::at(Anchor::Constant(constant), 0);
                self.make(load_code(self.target, node.part), &[def, Arg::Memory(address)]);
            }
            Op::Symbol(symbol) if self.is_indirect(symbol) => {
                self.make(Code::Mov_r64_rm64, &[def, Arg::Memory(Address::at(Anchor::Symbol(symbol), 0))]);
            }
            Op::Symbol(symbol) => {
                self.make(Code::Lea_r64_m, &[def, Arg::Memory(Address::at(Anchor::Symbol(symbol), 0))])
            }
            Op::Slot(_) | Op::Incoming | Op::Outgoing => {
                let address = self.address(value);
                self.emit(Code::Lea_r64_m, &[def, Arg::Memory(address)]);
            }
            _ => {
                let codes = [Code::VEX_Vpxor_xmm_xmm_xmmm128, Code::EVEX_Vpxord_xmm_k1z_xmm_xmmm128b32];
                self.make(vector_code(self.target, codes, 16), &[Arg::Def(vreg, 16), Arg::Again, Arg::Again]);
            }
        }
        vreg
    }

    fn constant(&mut self, bits: u64) -> VReg {
        let vreg = self.temporary();
        if bits == 0 {
            self.make(Code::Xor_r32_rm32, &[Arg::Def(vreg, 4), Arg::Again]);
            return vreg;
        }
        let (code, bytes, kind) = if u32::try_from(bits).is_ok() {
            (Code::Mov_r32_imm32, 4, OpKind::Immediate32)
        } else if i32::try_from(bits as i64).is_ok() {
            (Code::Mov_rm64_imm32, 8, OpKind::Immediate32to64)
        } else {
            (Code::Mov_r64_imm64, 8, OpKind::Immediate64)
        };
        self.make(code, &[Arg::Def(vreg, bytes), Arg::Immediate(kind, bits as i64)]);
        vreg
    }

    fn is_zero(&self, value: Value) -> bool {
        self.function.as_bytes(value).is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0))
    }

    fn symbol(&self, index: u32) -> &Symbol {
        self.function.symbols.get_index(index as usize).expect("the function names it").0
    }

    fn is_indirect(&self, symbol: u32) -> bool {
        self.symbol(symbol).indirect
    }

    /// Whether `value` is computed in the block being selected. Folding a node of another block into this one could
    /// move its work into a loop, and keep two registers live for one.
    fn is_local(&self, value: Value) -> bool {
        let node = &self.function[value];
        node.block as usize == self.block && !node.op.is_constant()
    }

    fn has_one_use(&self, value: Value) -> bool {
        self.uses[value.index()] == 1
    }

    /// Whether the one use of `value` is in this block, so that its register may be overwritten or spared.
    fn dies_here(&self, value: Value) -> bool {
        self.has_one_use(value) && self.is_local(value)
    }
}
