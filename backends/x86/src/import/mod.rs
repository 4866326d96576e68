//! Reads the `llvm` dialect. Nothing else in the crate knows it.

mod aggregate;
mod constant;
mod control;
mod global;
mod memory;
mod rules;
mod types;

use terrace_ir::analysis::{Cfg, Graph};
use terrace_ir::{Block, Diagnostic, Ir, Name, Op, Result, SideTable, Type, Value};
use terrace_llvm::{FuncOp, GlobalOp, Linkage};

use self::aggregate::Item;
use crate::lower::{self, Builder, Val};
use crate::{Target, ssa};

/// The definitions of a module, by name.
pub(crate) struct Module<'a, 'c> {
    pub(crate) ir: &'a Ir<'c>,
    pub(crate) target: Target,
    pub(crate) functions: Vec<(&'c str, FuncOp)>,
    pub(crate) globals: Vec<(&'c str, GlobalOp)>,
    op: Op,
}

/// An error for an op that has no rule.
fn unknown_op(ir: &Ir, op: Op) -> Diagnostic {
    match op.name(ir).starts_with("llvm.") {
        true => op.error(ir, "is not supported by the x86 back end"),
        false => op.error(ir, "was not lowered to the llvm dialect, which is all that the x86 back end reads"),
    }
}

/// Whether the function or global `op` is defined outside the module.
fn is_external(ir: &Ir, op: Op) -> bool {
    match op.cast::<GlobalOp>(ir) {
        Some(global) => {
            global.is_declaration(ir) && matches!(global.linkage(ir), Linkage::External | Linkage::ExternWeak)
        }
        None => op.cast::<FuncOp>(ir).is_none_or(|function| function.body(ir).is_empty(ir)),
    }
}

impl<'a, 'c> Module<'a, 'c> {
    pub(crate) fn new(ir: &'a Ir<'c>, module: Op, target: Target) -> Result<Self> {
        let (mut functions, mut globals) = (Vec::new(), Vec::new());
        for op in module.regions(ir).iter().flat_map(|region| region.ops(ir)) {
            let name = || op.symbol_name(ir).map_or("", |name| name.as_str(ir));
            match (op.cast::<FuncOp>(ir), op.cast::<GlobalOp>(ir)) {
                // These only matter when modules are linked with each other.
                (None, None) if op.is::<terrace_llvm::ModuleFlagsOp>(ir) || op.is::<terrace_llvm::ComdatOp>(ir) => {}
                (None, None) => return Err(unknown_op(ir, op)),
                (_, Some(global)) if global.thread_local(ir) => {
                    return Err(op.error(ir, "is thread-local, which the x86 back end does not support"));
                }
                _ if is_external(ir, op) => {}
                (Some(function), _) => functions.push((name(), function)),
                (_, Some(global)) => globals.push((name(), global)),
            }
        }
        Ok(Module { ir, target, functions, globals, op: module })
    }

    pub(crate) fn function(&self, function: FuncOp) -> Result<ssa::Function> {
        let (ir, op) = (self.ir, function.into());
        control::check_convention(ir, op, function.convention(ir), function.arg_attrs(ir))?;
        let blocks = Cfg::new(ir, function.body(ir)).reverse_post_order();
        let params = types::leaves(ir, op, blocks[0].arg_types(ir))?;
        let results = types::leaves(ir, op, function.signature(ir).returned(ir))?;
        let (builder, args) = Builder::new(self.target, function.loc(ir), &params, &results);

        let mut importer = Importer::new(self, builder, op);
        importer.define_all(blocks[0].args(ir), args)?;
        for &block in &blocks[1..] {
            let (number, params) = importer.b.new_block(&types::leaves(ir, op, block.arg_types(ir))?);
            importer.blocks.set(block, number);
            importer.define_all(block.args(ir), params)?;
        }
        for block in blocks {
            importer.b.begin(importer.blocks.get(block));
            block.ops(ir).try_for_each(|op| importer.import(op))?;
        }
        Ok(importer.b.finish())
    }
}

/// Feeds the ops of one function or initializer to a builder.
struct Importer<'a, 'c> {
    module: &'a Module<'a, 'c>,
    ir: &'a Ir<'c>,
    b: Builder,
    /// The op being imported, which errors are about.
    op: Op,
    items: SideTable<Value, Item>,
    /// The members of every [`Item::Group`].
    members: Vec<Item>,
    blocks: SideTable<Block, ssa::Block>,
}

impl<'a, 'c> Importer<'a, 'c> {
    fn new(module: &'a Module<'a, 'c>, b: Builder, op: Op) -> Self {
        let (items, members, blocks) = Default::default();
        Importer { module, ir: module.ir, b, op, items, members, blocks }
    }

    fn import(&mut self, op: Op) -> Result<()> {
        (self.op, self.b.loc) = (op, op.loc(self.ir));
        rules::find(op.def(self.ir)).ok_or_else(|| unknown_op(self.ir, op))?(self, op)?;
        self.b.failure.take().map_or(Ok(()), |what| Err(self.unsupported(&what)))
    }

    fn unsupported(&self, what: &str) -> Diagnostic {
        types::unsupported(self.ir, self.op, what)
    }

    fn leaf_type(&self, ty: Type) -> Result<lower::Type> {
        types::leaf(self.ir, self.op, ty)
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
        build: impl FnOnce(&mut Builder, [Val; N], lower::Type) -> Val,
    ) -> Result<()> {
        let (operands, ty) = (self.operands()?, self.leaf_type(self.result_type())?);
        let result = build(&mut self.b, operands, ty);
        self.define(result)
    }

    /// The address of a function or global, and its op.
    fn symbol(&mut self, name: Name) -> Result<(Val, Op)> {
        let missing =
            || self.op.error(self.ir, format!("refers to '@{}', which is not in the module", name.as_str(self.ir)));
        let op = self.ir.symbol_in(self.module.op, name).ok_or_else(missing)?;
        // A hoisted `addressof` has lost its place.
        if self.b.loc.place(self.ir).is_none() {
            self.b.loc = op.loc(self.ir);
        }
        Ok((self.b.symbol(name.as_str(self.ir), is_external(self.ir, op)), op))
    }
}
