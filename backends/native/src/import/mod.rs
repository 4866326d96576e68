//! Reads a function in the `llvm` dialect, takes its structs and arrays apart, and feeds a back end's [builder](Build).

mod aggregate;
mod call;
mod compute;
mod constant;
mod control;
mod fuse;
mod memory;
mod named;
mod rules;
mod types;

use terrace_ir::analysis::{Cfg, Graph};
use terrace_ir::{Block, Ir, Name, Op, Result, SideTable, Type, Value};
use terrace_llvm::{FuncOp, Layout};

use self::aggregate::Item;
use self::call::Returning;
use crate::lower::{self, *};
use crate::module::{Module, THREAD_LOCAL_LOOKUP};

/// Feeds a function that has a body to a new builder.
pub fn function(module: &Module, function: FuncOp, builder: &mut dyn Build) -> Result<()> {
    let (ir, op) = (module.ir, function.into());
    let blocks = Cfg::new(ir, function.body(ir)).reverse_post_order();
    let mut importer = Importer::new(module, builder, op);
    importer.enter(function, blocks[0].args(ir))?;
    for &block in &blocks[1..] {
        let (number, params) = importer.b.new_block(&importer.leaf_types(block.arg_types(ir))?);
        importer.blocks.set(block, number);
        importer.define_all(block.args(ir), params)?;
    }
    for block in blocks {
        importer.b.begin(importer.blocks.get(block));
        block.ops(ir).try_for_each(|op| importer.import(op))?;
    }
    Ok(())
}

/// Feeds the ops of one function to a builder.
struct Importer<'a, 'c> {
    module: &'a Module<'a, 'c>,
    ir: &'a Ir<'c>,
    b: &'a mut dyn Build,
    /// The op being imported, which errors are about.
    op: Op,
    items: SideTable<Value, Item>,
    /// The members of every [`Item::Group`].
    members: Vec<Item>,
    blocks: SideTable<Block, lower::Block>,
    returning: Returning,
}

impl<'a, 'c> Importer<'a, 'c> {
    fn new(module: &'a Module<'a, 'c>, b: &'a mut dyn Build, op: Op) -> Self {
        let (items, members, blocks, returning) = Default::default();
        Importer { module, ir: module.ir, b, op, items, members, blocks, returning }
    }

    fn import(&mut self, op: Op) -> Result<()> {
        (self.op, self.b.status().loc) = (op, op.loc(self.ir));
        rules::find(op.def(self.ir)).ok_or_else(|| self.module.unknown_op(op))?(self, op)?;
        self.check_builder()
    }

    fn check_builder(&mut self) -> Result<()> {
        self.b.status().failure.take().map_or(Ok(()), |what| Err(self.unsupported(&what)))
    }

    fn layout(&self, ty: Type) -> Result<Layout> {
        self.module.layout_of(self.op, ty)
    }

    fn result_type(&self) -> Type {
        self.op.result_at(self.ir, 0).ty(self.ir)
    }

    /// An operand that is a scalar or a vector.
    fn val(&mut self, value: Value) -> Result<Val> {
        self.leaf(self.items.get(value), value.ty(self.ir))
    }

    fn operands<const N: usize>(&mut self) -> Result<[Val; N]> {
        let values = &self.op.operands(self.ir)[..N];
        let vals: smallvec::SmallVec<[Val; 4]> = values.iter().map(|&value| self.val(value)).collect::<Result<_>>()?;
        Ok(std::array::from_fn(|position| vals[position]))
    }

    fn define(&mut self, item: impl Into<Item>) -> Result<()> {
        self.items.set(self.op.result_at(self.ir, 0), item.into());
        Ok(())
    }

    /// Imports an op that computes one scalar or vector from its first `N` operands. `build` gets the result's type.
    fn compute<const N: usize>(
        &mut self,
        build: impl FnOnce(&mut dyn Build, [Val; N], lower::Type) -> Val,
    ) -> Result<()> {
        let (operands, ty) = (self.operands()?, self.leaf_type(self.result_type())?);
        let result = build(self.b, operands, ty);
        self.define(result)
    }

    /// The address of a function or global, and its op.
    fn symbol(&mut self, name: Name) -> Result<(Val, Op)> {
        let (symbol, op) = self.module.symbol(self.op, name)?;
        // A hoisted `addressof` has lost its place.
        if self.b.status().loc.place(self.ir).is_none() {
            self.b.status().loc = op.loc(self.ir);
        }
        let mut address = self.b.symbol(symbol);
        if self.module.is_thread_local(op) {
            address = self.b.call_library(THREAD_LOCAL_LOOKUP, &[address], address.ty);
        }
        Ok((address, op))
    }
}
