//! The addresses of blocks, and jumps to them: C's computed `goto`.

use terrace_ir::prelude::*;

use crate::syntax::IndirectTargets;
use crate::{FuncOp, PointerType};

/// The number of a block within its function.
#[derive(Attr)]
#[attribute(name = "llvm.blocktag", format = "`<` struct(params) `>`")]
pub struct BlockNumber {
    id: i64,
}

/// A block, by its function and its number.
#[derive(Attr)]
#[attribute(name = "llvm.blockaddress", format = "`<` `function` `=` $function `,` `tag` `=` $tag `>`")]
pub struct TaggedBlock {
    function: SymbolRef,
    tag: BlockNumberAttr,
}

/// Numbers the block that it is in.
#[derive(Op)]
#[op(name = "llvm.blocktag", format = "$tag attr-dict")]
pub struct BlockTag {
    tag: BlockNumberAttr,
}

/// The address of a block, which only `llvm.indirectbr` can use.
#[derive(Op)]
#[op(name = "llvm.blockaddress", traits(Pure), verify)]
#[op(format = "$block_addr attr-dict `:` qualified(type($result))")]
pub struct BlockAddress {
    block_addr: TaggedBlockAttr,
    result: Output<PointerType>,
}

impl Verify for BlockAddressOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let name = self.block_addr(ir).function(ir);
        let is_function = ir.lookup_symbol(self.op(), name).is_some_and(|target| target.is::<FuncOp>(ir));
        ensure!(ir, self, is_function, "`@{}` is no `llvm.func`", name.as_str(ir));
        Ok(())
    }
}

/// Goes to the block at `address`, which is one of `targets`.
#[derive(Op)]
#[op(name = "llvm.indirectbr", traits(Terminator), interfaces(Branch), verify, no_builder)]
#[op(format = "$address `:` qualified(type($address)) `,` \
               custom<IndirectTargets>($targets, $arguments, type($arguments)) attr-dict")]
pub struct IndirectBr {
    address: Operand<PointerType>,
    targets: Vec<Successor>,
    #[sizes("indbr_operand_segments")]
    arguments: Vec<Vec<Operand>>,
}

impl Branch for IndirectBrOp {
    fn forwarded(self, _: &Ir, successor: usize) -> Forwarded {
        Forwarded::List(Self::ARGUMENTS, successor)
    }

    fn taken_successor(self, _: &Ir, _: &[Option<Attr>]) -> Option<usize> {
        None
    }
}

impl Verify for IndirectBrOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (lists, targets) = (self.arguments(ir).len(), self.targets(ir).len());
        ensure!(ir, self, lists == targets, "has {lists} argument lists for {targets} blocks");
        Ok(())
    }
}
