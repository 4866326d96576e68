//! Intrinsics for the stack, variadic arguments, traps, and hints to the optimizer.

use terrace_ir::prelude::*;

use crate::ops::verify_bundles;
use crate::syntax::Bundles;
use crate::{AliasScopeAttr, Compatible, Ints, PointerType, Pointers};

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
#[non_exhaustive]
pub struct Trap;

/// Stops in the debugger.
#[derive(Op)]
#[op(name = "llvm.intr.debugtrap", format = "attr-dict", builder = debugtrap)]
#[non_exhaustive]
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

/// `value`, which is `expected` with some `probability`.
#[derive(Op)]
#[op(name = "llvm.intr.expect.with.probability", traits(Pure, SameOperandsAndResultType))]
#[op(format = "$value `,` $expected `,` $probability attr-dict `:` type($value)", builder = expect_with_probability)]
pub struct ExpectWithProbability {
    value: Operand<SignlessInteger>,
    expected: Operand<SignlessInteger>,
    #[attr(name = "prob")]
    probability: f64,
    result: Output<SignlessInteger>,
}

/// Stops the program, with a number that tells which check of a sanitizer has failed.
#[derive(Op)]
#[op(name = "llvm.intr.ubsantrap", format = "prop-dict attr-dict", builder = ubsantrap)]
pub struct UbsanTrap {
    #[attr(name = "failureKind")]
    kind: i8,
}

/// Whether the optimizer has found `value` to be a constant.
#[derive(Op)]
#[op(name = "llvm.intr.is.constant", traits(Pure), builder = is_constant)]
pub struct IsConstant {
    value: Operand<Compatible>,
    result: Output<I1>,
}

/// The address of this thread's copy of a thread-local global.
#[derive(Op)]
#[op(name = "llvm.intr.threadlocal.address", traits(Pure, SameOperandsAndResultType), builder = threadlocal_address)]
pub struct ThreadLocalAddress {
    global: Operand<PointerType>,
    result: Output<PointerType>,
}

/// A pointer into the same object, whose address has only the bits of `mask`.
#[derive(Op)]
#[op(name = "llvm.intr.ptrmask", traits(Pure), builder = ptrmask)]
#[op(format = "$pointer `,` $mask attr-dict `:` functional-type(operands, results)")]
pub struct PtrMask {
    pointer: Operand<Pointers>,
    mask: Operand<Ints>,
    #[type_of(pointer)]
    result: Output<Pointers>,
}

/// Marks where the promises about an alias scope begin to hold.
#[derive(Op)]
#[op(name = "llvm.intr.experimental.noalias.scope.decl", format = "$scope attr-dict", builder = noalias_scope)]
pub struct NoAliasScope {
    scope: AliasScopeAttr,
}
