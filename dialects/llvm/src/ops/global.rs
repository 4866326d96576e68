//! Global variables and constants.

use terrace_ir::prelude::*;

use super::module::{verify_comdat, verify_in_module};
use crate::{ArrayType, Linkage, Primitive, ReturnOp, UnnamedAddress, Visibility, array_type, is_constant_of};

/// Memory that lasts as long as the program. Its contents are `value`, or what `initializer` returns.
#[derive(Op)]
#[op(name = "llvm.mlir.global", traits(Symbol, IsolatedFromAbove), terminator = "llvm.return")]
#[op(syntax, verify, no_builder)]
pub struct Global {
    sym_name: SymbolName,
    #[attr(name = "global_type")]
    ty: Type,
    linkage: Linkage,
    #[attr(build)]
    value: Option<Attr>,
    initializer: AtMostOneBlock,
    /// Whether it is never written.
    constant: Flag,
    alignment: Option<i64>,
    #[attr(name = "addr_space", default = 0)]
    address_space: i32,
    #[attr(name = "visibility_", default = Visibility::Default)]
    visibility: Visibility,
    #[attr(name = "unnamed_addr")]
    unnamed_address: Option<UnnamedAddress>,
    dso_local: Flag,
    #[attr(name = "thread_local_")]
    thread_local: Flag,
    externally_initialized: Flag,
    section: Option<Name>,
    comdat: Option<SymbolPath>,
    dbg_exprs: Option<ArrayAttr>,
    target_specific_attrs: Option<ArrayAttr>,
}

/// Creates a global variable whose contents are `value`, if there is one.
pub fn global(b: &mut Builder, name: Name, ty: Type, linkage: Linkage, value: Option<Attr>) -> GlobalOp {
    let initializer = b.new_isolated_region();
    GlobalOp::build(b, name, ty, linkage, value, initializer)
}

/// Creates a private constant that holds exactly `bytes`.
pub fn global_string(b: &mut Builder, name: Name, bytes: &[u8]) -> GlobalOp {
    let (ty, value) = (array_type(b, bytes.len() as i64, Type::I8), Name::from_bytes(b, bytes).attr());
    let global = global(b, name, ty, Linkage::Private, Some(value));
    global.set_constant(b, true);
    global
}

impl GlobalOp {
    /// The value that the initializer region returns, if there is one.
    pub fn initial_value(self, ir: &Ir) -> Option<Value> {
        self.initializer(ir).entry(ir)?.last_op(ir)?.cast::<ReturnOp>(ir)?.value(ir)
    }

    /// Whether its contents come from elsewhere, or are undefined.
    pub fn is_declaration(self, ir: &Ir) -> bool {
        self.value(ir).is_none() && self.initializer(ir).is_empty(ir)
    }
}

impl Verify for GlobalOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (ty, value, linkage) = (self.ty(ir), self.value(ir), self.linkage(ir));
        ensure!(ir, self, ty.is::<Primitive>(ir), "cannot hold `{}`", ty.display(ir));
        verify_in_module(ir, self.op())?;
        verify_comdat(ir, self.op(), self.comdat(ir))?;
        let string = value.filter(|value| value.as_name(ir).is_some());
        ensure!(
            ir,
            self,
            string.is_none_or(|it| is_constant_of(ir, it, ty)),
            "needs an i8 array as long as its string"
        );
        let is_zero = value.is_none_or(|value| value.unsplat(ir).is_zero(ir));
        ensure!(ir, self, linkage != Linkage::Common || is_zero, "must be zero to have `common` linkage");
        let is_array = ty.is::<ArrayType>(ir);
        ensure!(ir, self, linkage != Linkage::Appending || is_array, "must be an array to have `appending` linkage");
        let is_aligned = self.alignment(ir).is_none_or(|bytes| (bytes as u64).is_power_of_two());
        ensure!(ir, self, is_aligned, "needs an alignment that is a power of two");
        let Some(block) = self.initializer(ir).entry(ir) else { return Ok(()) };
        ensure!(ir, self, value.is_none(), "has both a value and an initializer");
        let returned = self.initial_value(ir).map(|value| value.ty(ir));
        ensure!(ir, self, returned == Some(ty), "needs an initializer that returns `{}`", ty.display(ir));
        match block.ops(ir).find(|op| !op.has_no_effects(ir)) {
            Some(op) => Err(op.error(ir, "has effects, so it cannot be in the initializer of a global")),
            None => Ok(()),
        }
    }
}
