//! Intrinsics for the stack, variadic arguments, traps, and hints to the optimizer.

use terrace_ir::prelude::*;

use crate::ops::verify_bundles;
use crate::syntax::Bundles;
use crate::{Compatible, PointerType};

/// The top of the stack, for `llvm.intr.stackrestore`.
#[derive(Op)]
#[op(name = "llvm.intr.stacksave", format = "attr-dict `:` qualified(type($result))", builder = stacksave)]
pub struct StackSave {
    result: Output<PointerType>,
}

macro_rules! pointer_intrinsics {
    ($($(#[$meta:meta])* $schema:ident $name:literal $builder:ident;)*) => {$(
        #[derive(Op)]
        $(#[$meta])*
        #[op(name = $name, format = "$address attr-dict `:` qualified(type($address))", builder = $builder)]
        pub struct $schema {
            address: Operand<PointerType>,
        }
    )*};
}

pointer_intrinsics! {
    /// Frees the stack slots allocated since the `llvm.intr.stacksave` that gave `address`.
    StackRestore "llvm.intr.stackrestore" stackrestore;
    /// Says that a stack slot is unused before here.
    LifetimeStart "llvm.intr.lifetime.start" lifetime_start;
    /// Says that a stack slot is unused after here.
    LifetimeEnd "llvm.intr.lifetime.end" lifetime_end;
    /// Sets the list at `address` to the variadic arguments of the function.
    VaStart "llvm.intr.vastart" vastart;
    /// Ends the use of a list of variadic arguments.
    VaEnd "llvm.intr.vaend" vaend;
}

/// Copies a list of variadic arguments.
#[derive(Op)]
#[op(name = "llvm.intr.vacopy", format = "$source `to` $target attr-dict `:` type(operands)", builder = vacopy)]
pub struct VaCopy {
    target: Operand<PointerType>,
    source: Operand<PointerType>,
}

/// Stops the program.
#[derive(Op)]
#[op(name = "llvm.intr.trap", format = "attr-dict", builder = trap)]
pub struct Trap;

/// Stops in the debugger.
#[derive(Op)]
#[op(name = "llvm.intr.debugtrap", format = "attr-dict", builder = debugtrap)]
pub struct DebugTrap;

/// Promises that `condition` holds, and what the bundles say, such as `["align"(%pointer, %bytes)]`.
#[derive(Op)]
#[op(name = "llvm.intr.assume", verify, builder = assume)]
#[op(format = "$condition `` custom<Bundles>($bundles, type($bundles), $bundle_tags) `:` type($condition) attr-dict")]
pub struct Assume {
    condition: Operand<I1>,
    #[sizes("op_bundle_sizes")]
    bundles: Vec<Vec<Operand<Compatible>>>,
    #[attr(name = "op_bundle_tags")]
    bundle_tags: Option<Vec<Name>>,
}

impl Verify for AssumeOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_bundles(ir, self.op(), self.bundles(ir).len(), self.bundle_tags(ir))
    }
}

/// `value`, which is likely to be `expected`.
#[derive(Op)]
#[op(name = "llvm.intr.expect", traits(Pure, SameOperandsAndResultType), builder = expect)]
#[op(format = "$value `,` $expected attr-dict `:` type($value)")]
pub struct Expect {
    value: Operand<SignlessInteger>,
    expected: Operand<SignlessInteger>,
    result: Output<SignlessInteger>,
}
