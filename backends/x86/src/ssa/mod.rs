//! The form between lowering and selection: SSA in which every value fits one register.
//!
//! Values have a register class but no type. An integer is always zero-extended to 64 bits. A vector register may be
//! read at any width, and the bytes that its definition did not write are unspecified. Constants belong to no block:
//! the selector makes them again at each use. Conditional branches pass no arguments, and their targets have no other
//! predecessor, so there is no critical edge.

mod order;
mod prune;
mod schedule;

use std::ops::Index;

use indexmap::{IndexMap, IndexSet};
use smallvec::{SmallVec, smallvec};
use terrace_ir::Loc;
use terrace_native::internal::Symbol;
pub(crate) use terrace_native::internal::lower::{Block, CallStyle, Count, FloatCond, IntCond, Slot};

pub(crate) use self::order::{Loop, Order};
pub(crate) use self::prune::prune;
pub(crate) use self::schedule::schedule;
use crate::machine::abi::Location;
use crate::simd::Simd;

/// A node, and the value it computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Value(pub(crate) u32);

impl Value {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The kinds of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Int,
    Vector,
    Mask,
}

/// A register's worth of data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Part {
    pub(crate) class: Class,
    pub(crate) bytes: u8,
}

impl Part {
    pub(crate) const WORD: Part = Part::int(8);

    pub(crate) const fn int(bytes: u8) -> Part {
        Part { class: Class::Int, bytes }
    }

    pub(crate) const fn vector(bytes: u8) -> Part {
        Part { class: Class::Vector, bytes }
    }
}

/// Integer operations on 4 or 8 bytes. Shift counts wrap at the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Alu {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Sar,
    Rol,
    SDiv,
    UDiv,
    SRem,
    URem,
    SMulHigh,
    UMulHigh,
}

/// What a node does. Operands are listed in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// A parameter of a block, or a result of a call.
    Param,
    /// An integer constant.
    Int(u64),
    /// An entry of [`Function::constants`].
    Bytes(u32),
    /// A vector whose contents do not matter.
    Undef,
    /// The address of an entry of [`Function::symbols`].
    Symbol(u32),
    /// The address of an entry of [`Function::slots`].
    Slot(u32),
    /// The address of the arguments that the caller has put on the stack.
    Incoming,
    /// The address at which the next call gets its arguments on the stack.
    Outgoing,
    Alu(Alu),
    ByteSwap,
    Count(Count),
    /// Copies the sign of this many low bytes through the node's width.
    SignExtend(u8),
    /// 1 if the comparison holds, else 0.
    Compare(IntCond),
    FloatCompare(FloatCond),
    /// Condition, value if it is not zero, value if it is. Integers only.
    Select,
    /// A vector instruction with its immediate.
    Simd(Simd, Option<u8>),
    /// `a * b + c`, with the encodings that overwrite `c` and `a`.
    Fma([Simd; 2]),
    /// Address.
    Load {
        volatile: bool,
    },
    /// Address, value.
    Store,
    /// Address, mask; with the lane size. Lanes that are off read as zero.
    MaskedLoad(u8),
    /// Address, mask, value; with the lane size.
    MaskedStore(u8),
    /// Address; with the locality, from 0 (none) to 3.
    Prefetch(u8),
    /// Address, expected value, new value. Gives the old value.
    CompareExchange,
    /// Address, value; atomically adds the value, or stores it. Gives the old value.
    Exchange {
        add: bool,
    },
    Fence {
        in_processor: bool,
    },
    Breakpoint,
    /// An instruction of the x87. Address, if it takes one.
    X87(iced_x86::Code),
    /// An entry of [`Function::calls`].
    Call(u32),
    /// Size; with the alignment.
    Alloca(u32),
    StackSave,
    StackRestore,
}

impl Op {
    /// Whether the node is made anew at each use.
    pub(crate) fn is_constant(self) -> bool {
        matches!(
            self,
            Op::Int(_) | Op::Bytes(_) | Op::Undef | Op::Symbol(_) | Op::Slot(_) | Op::Incoming | Op::Outgoing
        )
    }

    /// Whether the node must run even if nothing reads it, and no load may move across it.
    pub(crate) fn has_effect(self) -> bool {
        use Op::*;
        matches!(
            self,
            Load { volatile: true }
                | Store
                | MaskedStore(_)
                | Prefetch(_)
                | CompareExchange
                | Exchange { .. }
                | Fence { .. }
                | Breakpoint
                | X87(_)
                | Call(_)
                | Alloca(_)
                | StackRestore
        )
    }

    /// Whether the node ends its epoch.
    pub(crate) fn is_barrier(self) -> bool {
        self.has_effect() && !matches!(self, Op::Prefetch(_))
    }
}

/// One operation.
#[derive(Clone)]
pub(crate) struct Node {
    pub(crate) op: Op,
    /// The class of the result (of the value, for a store) and the width that the operation works at.
    pub(crate) part: Part,
    pub(crate) args: SmallVec<[Value; 4]>,
    pub(crate) block: u32,
    /// Nodes of one epoch are in one block, with no effect between them.
    pub(crate) epoch: u32,
    pub(crate) loc: Loc,
}

/// A call. Its node's operands are the callee, then the arguments.
pub(crate) struct Call {
    pub(crate) params: Vec<(Part, Location)>,
    pub(crate) results: Vec<Value>,
    /// The room for arguments on the stack, a multiple of 16.
    pub(crate) stack_bytes: i32,
    pub(crate) style: CallStyle,
}

/// How a block ends.
#[derive(Clone, Default)]
pub(crate) enum End {
    Jump(Block, Vec<Value>),
    /// To the first block if the value is not zero.
    Branch(Value, [Block; 2]),
    /// To the block whose position among the targets is the entry that the value selects.
    Table {
        index: Value,
        targets: Vec<Block>,
        entries: Vec<u32>,
    },
    Return(Vec<Value>),
    /// The callee and then its arguments, with the register of each argument.
    TailCall(Vec<Value>, Vec<(Part, Location)>),
    #[default]
    Trap,
}

impl End {
    pub(crate) fn successors(&self) -> SmallVec<[Block; 2]> {
        match self {
            End::Jump(target, _) => smallvec![*target],
            End::Branch(_, targets) => SmallVec::from_buf(*targets),
            End::Table { targets, .. } => SmallVec::from_slice(targets),
            End::Return(_) | End::TailCall(..) | End::Trap => SmallVec::new(),
        }
    }

    fn args_mut(&mut self) -> &mut [Value] {
        match self {
            End::Jump(_, values) | End::Return(values) | End::TailCall(values, _) => values,
            End::Branch(value, _) | End::Table { index: value, .. } => std::slice::from_mut(value),
            End::Trap => &mut [],
        }
    }
}

#[derive(Default)]
pub(crate) struct BlockData {
    pub(crate) params: Vec<Value>,
    pub(crate) body: Vec<Value>,
    pub(crate) end: End,
    /// The source of the end, and its epoch.
    pub(crate) loc: Option<Loc>,
    pub(crate) epoch: u32,
    /// How often each successor is taken, if that is known.
    pub(crate) weights: Vec<u32>,
}

/// A function. Its arguments are the parameters of block 0.
pub(crate) struct Function {
    pub(crate) loc: Loc,
    /// Where each argument arrives.
    pub(crate) arguments: Vec<Location>,
    /// The greatest alignment of an argument that a call copies to the stack.
    pub(crate) outgoing_align: u32,
    pub(crate) nodes: Vec<Node>,
    pub(crate) blocks: Vec<BlockData>,
    pub(crate) calls: Vec<Call>,
    pub(crate) slots: Vec<Slot>,
    pub(crate) constants: IndexSet<SmallVec<[u8; 64]>, foldhash::fast::RandomState>,
    /// Each symbol with the place that first names it.
    pub(crate) symbols: IndexMap<Symbol, Loc>,
    /// What a return leaves in registers.
    pub(crate) results: Vec<Part>,
}

impl Function {
    pub(crate) fn new(loc: Loc) -> Function {
        let (arguments, nodes, blocks, calls, slots, constants, symbols, results) = Default::default();
        Function { loc, arguments, outgoing_align: 16, nodes, blocks, calls, slots, constants, symbols, results }
    }

    /// The value of an integer constant.
    pub(crate) fn as_int(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Int(bits) => Some(bits),
            _ => None,
        }
    }

    /// The contents of a vector or floating-point constant.
    pub(crate) fn as_bytes(&self, value: Value) -> Option<&[u8]> {
        match self[value].op {
            Op::Bytes(index) => Some(&self.constants[index as usize]),
            _ => None,
        }
    }

    /// Splits a 64-bit sum into its variable and its constant term.
    pub(crate) fn split_offset(&self, value: Value) -> (Value, u64) {
        let node = &self[value];
        if node.op == Op::Alu(Alu::Add)
            && node.part.bytes == 8
            && let Some(offset) = self.as_int(node.args[1])
        {
            return (node.args[0], offset);
        }
        (value, 0)
    }
}

impl Index<Value> for Function {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}
