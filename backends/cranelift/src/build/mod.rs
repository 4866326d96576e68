//! A builder that takes operations on integers of any width and vectors of any length, and emits only such
//! instructions as Cranelift can lower for the target without calling a library.
//!
//! How a [`Val`] is held:
//! - An integer of up to 64 bits is in the least of `i8` to `i64` that has room, and a wider one in `i64`s, least
//!   significant first. The unused bits are zero. `f16` and `bf16` are held as `i16`, and `f128` as `i128`.
//! - If the target has vector registers, a vector with lanes of 8, 16, 32 or 64 bits is *packed* into as many of 128
//!   bits as it needs. Lanes past its end hold anything.
//! - A vector of `i1` is then packed too, as lanes of all ones or all zeros, at the lane size of whatever made it.
//! - Any other vector is its scalars in a row.
//!
//! Every operation tries the packed form first and falls back to one lane at a time, so all are right for all types.

mod arguments;
mod arithmetic;
mod bits;
mod call;
mod cast;
mod control;
mod float;
mod int;
mod memory;
mod quad;
mod shuffle;
mod stack;
mod values;
mod variadic;

use cranelift_codegen::ir::{self, InstBuilder, Value, types};
use cranelift_codegen::isa::TargetIsa;
use smallvec::{SmallVec, smallvec};
use terrace_ir::Loc;
use terrace_native::internal::lower::*;

use self::call::Abi;
use self::stack::Stack;
use crate::Target;
use crate::code::Translated;

/// The width of a vector register.
const REGISTER_BYTES: usize = 16;

type Parts = SmallVec<[Value; 4]>;

/// Builds one function.
pub(crate) struct Builder<'a> {
    func: ir::Function,
    isa: &'a dyn TargetIsa,
    /// x86-64 lacks some vector instructions that the others have.
    is_x86: bool,
    has_vectors: bool,
    status: Status,
    locs: Vec<Loc>,
    blocks: Vec<ir::Block>,
    /// Whether each block is reached without taking a branch the way that it rarely goes.
    is_warm: Vec<bool>,
    block: Block,
    parts: Vec<Value>,
    stack: Stack,
    abi: Abi,
}

impl<'a> Builder<'a> {
    /// Starts a function, in its entry block.
    pub(crate) fn new(target: &'a Target, loc: Loc) -> Self {
        let isa = target.isa();
        let mut builder = Builder {
            func: ir::Function::new(),
            isa,
            is_x86: isa.name() == "x64",
            has_vectors: target.has_vectors(),
            status: Status { loc, failure: None },
            locs: vec![loc],
            blocks: Vec::new(),
            is_warm: Vec::new(),
            block: 0,
            parts: Vec::new(),
            stack: Stack::default(),
            abi: Abi::new(target),
        };
        let (entry, _) = builder.new_block(&[]);
        builder.is_warm[entry] = true;
        builder.begin(entry);
        builder
    }

    pub(crate) fn finish(mut self) -> Translated {
        self.finish_stack();
        self.finish_blocks();
        let Abi { references, has_variadic_entry, is_reentered, .. } = self.abi;
        Translated { func: self.func, locs: self.locs, references, has_variadic_entry, is_reentered }
    }

    /// Appends an instruction to the current block.
    fn ins(&mut self) -> ir::InsertBuilder<'_, &mut Self> {
        ir::InsertBuilder::new(self)
    }

    fn current(&self) -> ir::Block {
        self.blocks[self.block]
    }

    fn is_big_endian(&self) -> bool {
        self.isa.endianness() == ir::Endianness::Big
    }

    fn is_s390x(&self) -> bool {
        self.abi.architecture == crate::target::Architecture::S390x
    }

    fn type_of(&self, value: Value) -> ir::Type {
        self.func.dfg.value_type(value)
    }

    /// The instruction that computes `value`.
    fn definition(&self, value: Value) -> Option<ir::InstructionData> {
        Some(self.func.dfg.insts[self.func.dfg.value_def(value).inst()?])
    }

    /// The lane size of `ty` if it is packed, else 0. Masks have this one between blocks and between functions.
    fn usual_lane(&self, ty: Type) -> u8 {
        match (self.has_vectors && ty.lanes.is_some(), ty.bits()) {
            (true, 1) => (REGISTER_BYTES / ty.count().next_power_of_two()).clamp(1, 8) as u8,
            (true, bits @ (8 | 16 | 32 | 64)) => (bits / 8) as u8,
            _ => 0,
        }
    }

    /// The registers that hold `ty` at its usual lane size.
    fn layout(&self, ty: Type) -> SmallVec<[ir::Type; 4]> {
        match self.usual_lane(ty) {
            0 => smallvec![scalar_type(ty); ty.count() * ty.bits().div_ceil(64) as usize],
            lane => smallvec![register_type(ty, lane); ty.count().div_ceil(lanes_per_register(lane))],
        }
    }

    fn val(&mut self, ty: Type, lane: u8, parts: &[Value]) -> Val {
        let start = self.parts.len() as u32;
        self.parts.extend_from_slice(parts);
        Val { ty, lane, start, len: parts.len() as u32 }
    }

    /// The value whose registers, laid out as usual, are `parts`.
    fn of_parts(&mut self, ty: Type, parts: &[Value]) -> Val {
        self.val(ty, self.usual_lane(ty), parts)
    }

    fn parts(&self, val: Val) -> Parts {
        Parts::from_slice(&self.parts[val.start as usize..][..val.len as usize])
    }

    fn part(&self, val: Val, index: usize) -> Value {
        self.parts[val.start as usize + index]
    }

    /// The registers of `val`, laid out as usual.
    fn usual_parts(&mut self, val: Val) -> Parts {
        let val = self.mask_as(val, self.usual_lane(val.ty));
        self.parts(val)
    }

    /// Combines corresponding parts of `operands`, which are held alike, into a value held like them.
    fn zip<const N: usize>(
        &mut self,
        operands: [Val; N],
        mut build: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) -> Val {
        let first = operands[0];
        let parts = (0..first.len as usize).map(|index| {
            let args = operands.map(|operand| self.part(operand, index));
            build(self, args)
        });
        let parts: Parts = parts.collect();
        self.val(first.ty, first.lane, &parts)
    }

    /// Applies one instruction to each register of `operands`.
    fn map<const N: usize>(&mut self, opcode: ir::Opcode, operands: [Val; N]) -> Val {
        self.zip(operands, |b, args| {
            let ty = b.type_of(args[0]);
            let (inst, dfg) = match args[..] {
                [x] => b.ins().Unary(opcode, ty, x),
                [x, y] => b.ins().Binary(opcode, ty, x, y),
                _ => b.ins().Ternary(opcode, ty, args[0], args[1], args[2]),
            };
            dfg.first_result(inst)
        })
    }
}

fn lanes_per_register(lane: u8) -> usize {
    REGISTER_BYTES / usize::from(lane)
}

/// The type of each register of a scalar, or of a lane that is not packed.
fn scalar_type(ty: Type) -> ir::Type {
    match ty.scalar {
        Scalar::F32 => types::F32,
        Scalar::F64 => types::F64,
        _ => int_type(ty.bits().next_power_of_two().clamp(8, 64) as u8 / 8),
    }
}

fn int_type(bytes: u8) -> ir::Type {
    ir::Type::int_with_byte_size(bytes.into()).expect("the size is a small power of two")
}

/// The register that is full of `lane`s.
fn filled_with(lane: ir::Type) -> ir::Type {
    lane.by(REGISTER_BYTES as u32 / lane.bytes()).expect("a lane has up to 8 bytes")
}

/// The type of each register of a vector that is packed at `lane` bytes.
fn register_type(ty: Type, lane: u8) -> ir::Type {
    filled_with(if ty.is_mask() { int_type(lane) } else { scalar_type(ty) })
}

impl<'f> ir::InstInserterBase<'f> for &'f mut Builder<'_> {
    fn data_flow_graph(&self) -> &ir::DataFlowGraph {
        &self.func.dfg
    }

    fn data_flow_graph_mut(&mut self) -> &mut ir::DataFlowGraph {
        &mut self.func.dfg
    }

    fn insert_aux_inst(&mut self, inst: ir::Inst) {
        if self.locs.last() != Some(&self.status.loc) {
            self.locs.push(self.status.loc);
        }
        let block = self.current();
        self.func.layout.append_inst(inst, block);
        self.func.set_srcloc(inst, ir::SourceLoc::new(self.locs.len() as u32 - 1));
    }

    fn insert_built_inst(mut self, inst: ir::Inst) -> &'f mut ir::DataFlowGraph {
        self.insert_aux_inst(inst);
        &mut self.func.dfg
    }
}

impl Build for Builder<'_> {
    fn name(&self) -> &'static str {
        "Cranelift"
    }

    fn status(&mut self) -> &mut Status {
        &mut self.status
    }

    fn shortcut(&mut self, shortcut: Shortcut) -> Option<Val> {
        use ir::Opcode::*;
        let is_register = |val: Val| val.ty.lanes.is_none() && matches!(val.ty.bits(), 16 | 32 | 64);
        Some(match shortcut {
            Shortcut::Abs(val) if val.is_packed() && !val.ty.is_mask() => self.map(Iabs, [val]),
            Shortcut::ByteSwap(val) if is_register(val) => self.map(Bswap, [val]),
            Shortcut::FunnelShift { left, high, low, count }
                if is_register(high) && self.parts(high) == self.parts(low) =>
            {
                self.map(if left { Rotl } else { Rotr }, [high, count])
            }
            Shortcut::Saturating { op, signed, a, b } if matches!(a.lane, 1 | 2) && !a.ty.is_mask() => {
                let forms = if op == IntOp::Add { [UaddSat, SaddSat] } else { [UsubSat, SsubSat] };
                self.map(forms[usize::from(signed)], [a, b])
            }
            Shortcut::PairSums(a, b) if a.is_packed() => self.pair_sums(a, b),
            Shortcut::TestMask { all, mask } => self.test_mask(all, mask)?,
            _ => return None,
        })
    }
}
