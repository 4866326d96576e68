//! Device memory as the host manages it, and output from a kernel.

use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_memref::skip_casts;

use crate::asynchronous::Async;
use crate::{AddressSpace, TokenType};

/// Allocates memory on the device.
#[derive(Op)]
#[op(name = "gpu.alloc", interfaces(ResultSizes), verify, names)]
#[op(format = "custom<Async>(type($token), $dependencies) (` ` `host_shared` $host_shared^)? ` `
    `(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($memref)")]
pub struct Alloc {
    dependencies: Vec<Operand<TokenType>>,
    dynamic_sizes: Vec<Operand<Index>>,
    /// The values of the symbols in the layout.
    symbols: Vec<Operand<Index>>,
    /// Whether the host can reach the memory too.
    #[attr(name = "hostShared")]
    host_shared: Flag,
    #[effects(allocate)]
    memref: Output<AnyMemRef>,
    token: Option<Output<TokenType>>,
}

impl Verify for AllocOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        memref::verify_allocated_type(ir, *self, self.dynamic_sizes(ir), self.symbols(ir))
    }
}

impl NameValues for AllocOp {
    fn name_values(self, ir: &Ir, names: &mut ValueNames) {
        self.results(ir).iter().zip(["memref", "asyncToken"]).for_each(|(result, name)| names.set(result, name));
    }
}

impl ResultSizes for AllocOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        Size::among(ir, self.memref(ir).ty(ir), self.dynamic_sizes(ir), dim)
    }
}

/// Frees what `gpu.alloc` allocated.
#[derive(Op)]
#[op(name = "gpu.dealloc", format = "custom<Async>(type($token), $dependencies) $memref attr-dict `:` type($memref)")]
pub struct Dealloc {
    dependencies: Vec<Operand<TokenType>>,
    #[effects(free)]
    memref: Operand<AnyMemRef>,
    token: Option<Output<TokenType>>,
}

/// Copies between buffers, each of which may be on the host or on the device.
#[derive(Op)]
#[op(name = "gpu.memcpy", verify, fold = skip_casts, canonicalize(RemoveUnreadCopy))]
#[op(
    format = "custom<Async>(type($token), $dependencies) $dest `,` $source `:` type($dest) `,` type($source) attr-dict"
)]
pub struct Memcpy {
    dependencies: Vec<Operand<TokenType>>,
    #[effects(write)]
    dest: Operand<AnyMemRef>,
    #[effects(read)]
    source: Operand<AnyMemRef>,
    token: Option<Output<TokenType>>,
}

impl Verify for MemcpyOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (dest, source) = (self.dest(ir).ty(ir), self.source(ir).ty(ir));
        ensure!(ir, self, dest.element(ir) == source.element(ir), "arguments have incompatible element type");
        let fit = terrace_ir::shapes_compatible(dest.shape(ir), source.shape(ir));
        ensure!(ir, self, fit, "arguments have incompatible shape");
        Ok(())
    }
}

/// Removes a copy into a new buffer that is then only freed.
struct RemoveUnreadCopy;

impl Pattern for RemoveUnreadCopy {
    type Root = MemcpyOp;
    type Match = ();

    fn find(&self, ir: &Ir, copy: MemcpyOp) -> Result<(), Declined> {
        let dest = copy.dest(ir);
        let only = |op: Op, effect: Effect| op.all_effects(ir).is_some_and(|effects| effects == [effect]);
        require(dest.defining_op(ir).is_some_and(|op| only(op, Effect::allocate(dest))), "the buffer is not new")?;
        require(dest.users(ir).all(|user| user == *copy || only(user, Effect::free(dest))), "the buffer is used")?;
        require(copy.dependencies(ir).len() == copy.results(ir).len(), "it also orders other work")
    }

    fn apply(&self, b: &mut Builder, copy: MemcpyOp, (): ()) -> Result<()> {
        let dependency = Values::from(copy.dependencies(b));
        b.replace_op(*copy, &dependency);
        Ok(())
    }
}

/// Sets each element of a buffer.
#[derive(Op)]
#[op(name = "gpu.memset", fold = skip_casts)]
#[op(format = "custom<Async>(type($token), $dependencies) $dest `,` $value `:` type($dest) `,` type($value) attr-dict")]
pub struct Memset {
    dependencies: Vec<Operand<TokenType>>,
    #[effects(write)]
    dest: Operand<AnyMemRef>,
    #[type_of(dest, via = element_type)]
    value: Operand,
    token: Option<Output<TokenType>>,
}

/// Lets the device reach a buffer of the host.
#[derive(Op)]
#[op(name = "gpu.host_register", format = "$memref attr-dict `:` type($memref)")]
pub struct HostRegister {
    memref: Operand<AnyUnrankedMemRef>,
}

/// Undoes `gpu.host_register`.
#[derive(Op)]
#[op(name = "gpu.host_unregister", format = "$memref attr-dict `:` type($memref)")]
pub struct HostUnregister {
    memref: Operand<AnyUnrankedMemRef>,
}

/// Picks the device that later ops of this host thread use.
#[derive(Op)]
#[op(name = "gpu.set_default_device", interfaces(MemoryEffects), format = "attr-dict $device")]
pub struct SetDefaultDevice {
    device: Operand<I32>,
}

impl MemoryEffects for SetDefaultDeviceOp {
    fn effects(self, _: &Ir, effects: &mut Vec<Effect>) {
        effects.push(Effect::anywhere(EffectKind::Write));
    }
}

/// The workgroup memory whose size the launch gave, as bytes.
#[derive(Op)]
#[op(name = "gpu.dynamic_shared_memory", traits(Pure), format = "attr-dict `:` type($memref)", verify)]
pub struct DynamicSharedMemory {
    memref: Output<And<MemRefOf<I8>, Rank<1>>>,
}

impl Verify for DynamicSharedMemoryOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let ty = self.memref(ir).ty(ir);
        let is_shared = AddressSpace::of(ir, ty) == Some(AddressSpace::Workgroup);
        ensure!(ir, self, is_shared, "address space must be address_space<workgroup>");
        ensure!(ir, self, !ty.has_static_shape(ir), "result memref type must have a dynamic size");
        Ok(())
    }
}

/// Prints from a kernel, as C's `printf` does.
#[derive(Op)]
#[op(name = "gpu.printf", interfaces(MemoryEffects), format = "$format attr-dict (`,` $args^ `:` type($args))?")]
pub struct Printf {
    format: Name,
    args: Vec<Operand<Or<Or<AnyInteger, Index>, AnyFloat>>>,
}

impl MemoryEffects for PrintfOp {
    fn effects(self, _: &Ir, effects: &mut Vec<Effect>) {
        effects.push(Effect::anywhere(EffectKind::Write));
    }
}
