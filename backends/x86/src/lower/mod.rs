//! A builder that takes operations on integers of any width and vectors of any length, and emits nodes that fit
//! registers. It knows the target and no dialect.
//!
//! How a [`Val`] is held:
//! - An integer is one 64-bit word for each 64 bits, least significant first, with the unused bits zero. `f16` and
//!   `bf16` are held as `i16`, and `f80` and `f128` as integers too. `f32` and `f64` are the low lane of a vector register.
//! - A vector with lanes of 8, 16, 32 or 64 bits is *packed* into as many equal registers as it needs. Lanes past its
//!   end hold anything.
//! - A vector of `i1` is packed too, as lanes of all ones or all zeros, at the lane size of whatever made it.
//! - Any other vector is its scalars in a row.
//!
//! Every operation tries the packed form first and falls back to one lane at a time, so all are right for all types.

mod bits;
mod call;
mod cast;
mod control;
mod divide;
mod float;
mod int;
mod interface;
mod lanes;
mod long;
mod mask;
mod memory;
mod shortcut;
mod shuffle;
mod types;
mod word;

use foldhash::HashMap;
use smallvec::SmallVec;
use terrace_ir::Loc;
use terrace_native::internal::Symbol;
use terrace_native::internal::lower::*;

use self::call::Variadic;
use self::lanes::Origin;
use crate::Target;
use crate::simd::{Field, Simd};
use crate::ssa::{Class, Function, Node, Op, Part, Value};

type Parts = SmallVec<[Value; 4]>;

/// Builds one function. Blocks must be filled in an order that puts dominators first.
pub(crate) struct Builder {
    function: Function,
    target: Target,
    status: Status,
    block: Block,
    /// When each block was begun.
    ranks: Vec<u32>,
    epoch: u32,
    epochs: u32,
    parts: Vec<Value>,
    known: HashMap<(Op, Part, Parts, u32), Value>,
    origins: HashMap<Value, Origin>,
    scratch: HashMap<u64, Value>,
    variadic: Option<Variadic>,
}

impl Builder {
    /// Starts a function, in its entry block.
    pub(crate) fn new(target: Target, loc: Loc) -> Builder {
        let (ranks, parts, known, origins, scratch) = Default::default();
        let mut builder = Builder {
            function: Function::new(loc),
            target,
            status: Status { loc, failure: None },
            block: 0,
            ranks,
            epoch: 0,
            epochs: 0,
            parts,
            known,
            origins,
            scratch,
            variadic: None,
        };
        builder.new_block(&[]);
        builder
    }

    pub(crate) fn finish(self) -> Function {
        self.function
    }

    /// The address of a global or a function.
    pub(crate) fn symbol(&mut self, symbol: Symbol) -> Val {
        let entry = self.function.symbols.entry(symbol);
        let index = entry.index() as u32;
        entry.or_insert(self.status.loc);
        let address = self.pure(Op::Symbol(index), Part::WORD, &[]);
        self.scalar(Type::I64, address)
    }

    fn val(&mut self, ty: Type, lane: u8, parts: &[Value]) -> Val {
        let start = self.parts.len() as u32;
        self.parts.extend_from_slice(parts);
        Val { ty, lane, start, len: parts.len() as u32 }
    }

    fn scalar(&mut self, ty: Type, part: Value) -> Val {
        self.val(ty, 0, &[part])
    }

    fn parts(&self, val: Val) -> Parts {
        Parts::from_slice(&self.parts[val.start as usize..][..val.len as usize])
    }

    fn part(&self, val: Val, index: usize) -> Value {
        self.parts[val.start as usize + index]
    }

    /// A node that is in no block's body.
    fn detached(&mut self, op: Op, part: Part, args: &[Value]) -> Value {
        let node = Node {
            op,
            part,
            args: Parts::from_slice(args),
            block: self.block as u32,
            epoch: self.epoch,
            loc: self.status.loc,
        };
        self.function.nodes.push(node);
        Value(self.function.nodes.len() as u32 - 1)
    }

    fn append(&mut self, op: Op, part: Part, args: &[Value]) -> Value {
        let value = self.detached(op, part, args);
        self.function.blocks[self.block].body.push(value);
        if op.is_barrier() {
            self.next_epoch();
        }
        value
    }

    /// A node that depends only on its operands. The block gets one copy of it.
    fn pure(&mut self, op: Op, part: Part, args: &[Value]) -> Value {
        let key = (op, part, Parts::from_slice(args), if op.is_constant() { 0 } else { self.block as u32 });
        if let Some(&value) = self.known.get(&key) {
            return value;
        }
        let value = if op.is_constant() { self.detached(op, part, args) } else { self.append(op, part, args) };
        self.known.insert(key, value);
        value
    }

    fn next_epoch(&mut self) {
        self.epochs += 1;
        self.epoch = self.epochs;
    }

    /// Builds pure nodes in the block that defines `operands`, which keeps them out of any loop entered since.
    fn at_definition<T>(&mut self, operands: &[Value], build: impl FnOnce(&mut Builder) -> T) -> T {
        let variables = operands.iter().map(|&operand| &self.function[operand]).filter(|node| !node.op.is_constant());
        let latest = variables.map(|node| node.block as usize).max_by_key(|&block| self.ranks[block]);
        let Some(block) = latest.filter(|&block| block != self.block) else { return build(self) };
        let saved = (self.block, self.epoch);
        self.block = block;
        self.next_epoch();
        let result = build(self);
        (self.block, self.epoch) = saved;
        result
    }

    fn simd(&mut self, simd: Simd, width: u8, args: &[Value]) -> Value {
        self.simd_with(simd, None, width, args)
    }

    fn simd_with(&mut self, simd: Simd, immediate: Option<u8>, width: u8, args: &[Value]) -> Value {
        let class = match simd.shape().fields[0] {
            Field::Gpr(_) => Class::Int,
            Field::Mask => Class::Mask,
            _ => Class::Vector,
        };
        self.pure(Op::Simd(simd, immediate), Part { class, bytes: width }, args)
    }

    /// Combines corresponding parts of `operands`, which are held alike, into a value held like them. `build` also
    /// gets the width of the registers.
    fn zip<const N: usize>(
        &mut self,
        operands: [Val; N],
        mut build: impl FnMut(&mut Builder, u8, [Value; N]) -> Value,
    ) -> Val {
        let first = operands[0];
        let width = self.width(first);
        let parts = (0..first.len as usize).map(|index| {
            let args = operands.map(|operand| self.part(operand, index));
            build(self, width, args)
        });
        let parts: Parts = parts.collect();
        self.val(first.ty, first.lane, &parts)
    }

    /// Applies one instruction to each register of `operands`.
    fn map<const N: usize>(&mut self, simd: Simd, immediate: Option<u8>, operands: [Val; N]) -> Val {
        self.zip(operands, |b, width, args| b.simd_with(simd, immediate, width, &args))
    }
}
