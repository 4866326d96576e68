//! Functions.

use terrace_ir::prelude::*;

use crate::{
    CallingConvention, FramePointer, FunctionType, Linkage, MemoryAccessAttr, TargetFeaturesAttr, UnnamedAddress,
    UnwindTable, VScaleRangeAttr, Visibility,
};

/// A function, or without a body the declaration of one. It has at most one result.
#[derive(Op)]
#[op(name = "llvm.func", traits(Symbol, IsolatedFromAbove, AffineScope, AutomaticAllocationScope))]
#[op(interfaces(FunctionLike, Inlining), syntax, verify, no_builder)]
pub struct Func {
    sym_name: SymbolName,
    #[attr(name = "function_type")]
    signature: FunctionType,
    body: Region,
    sym_visibility: Option<Name>,
    arg_attrs: Option<Vec<DictAttr>>,
    res_attrs: Option<Vec<DictAttr>>,
    #[attr(default = Linkage::External)]
    linkage: Linkage,
    #[attr(name = "CConv", default = CallingConvention::C)]
    convention: CallingConvention,
    #[attr(name = "visibility_", default = Visibility::Default)]
    visibility: Visibility,
    #[attr(name = "unnamed_addr")]
    unnamed_address: Option<UnnamedAddress>,
    dso_local: Flag,
    alignment: Option<i64>,
    comdat: Option<SymbolPath>,
    personality: Option<SymbolRef>,
    #[attr(name = "garbageCollector")]
    garbage_collector: Option<Name>,
    /// Attributes for LLVM to interpret: strings, and pairs of a key and a value.
    passthrough: Option<ArrayAttr>,
    function_entry_count: Option<i64>,
    memory_effects: Option<MemoryAccessAttr>,
    vscale_range: Option<VScaleRangeAttr>,
    frame_pointer: Option<FramePointer>,
    uwtable_kind: Option<UnwindTable>,
    target_features: Option<TargetFeaturesAttr>,
    convergent: Flag,
    no_inline: Flag,
    always_inline: Flag,
    inline_hint: Flag,
    no_unwind: Flag,
    will_return: Flag,
    optimize_none: Flag,
    arm_streaming: Flag,
    arm_locally_streaming: Flag,
    arm_streaming_compatible: Flag,
    arm_new_za: Flag,
    arm_in_za: Flag,
    arm_out_za: Flag,
    arm_inout_za: Flag,
    arm_preserves_za: Flag,
    section: Option<Name>,
    target_cpu: Option<Name>,
    tune_cpu: Option<Name>,
    reciprocal_estimates: Option<Name>,
    prefer_vector_width: Option<Name>,
    denormal_fp_math: Option<Name>,
    denormal_fp_math_f32: Option<Name>,
    fp_contract: Option<Name>,
    instrument_function_entry: Option<Name>,
    instrument_function_exit: Option<Name>,
    no_infs_fp_math: Option<bool>,
    no_nans_fp_math: Option<bool>,
    no_signed_zeros_fp_math: Option<bool>,
    vec_type_hint: Option<Attr>,
    work_group_size_hint: Option<Array<i32>>,
    reqd_work_group_size: Option<Array<i32>>,
    intel_reqd_sub_group_size: Option<i32>,
}

/// Declares the function `name`.
pub fn declare(b: &mut Builder, name: Name, signature: FunctionType) -> FuncOp {
    let body = b.new_isolated_region();
    FuncOp::build(b, name, signature, body)
}

/// Defines the function `name`, whose first block `build` fills.
pub fn func(
    b: &mut Builder,
    name: Name,
    signature: FunctionType,
    build: impl FnOnce(&mut Builder, &[Value]),
) -> FuncOp {
    let parameters = signature.parameters(b);
    let body = b.isolated_region(&parameters, build);
    FuncOp::build(b, name, signature, body)
}

impl FunctionLike for FuncOp {
    fn parameter_types(self, ir: &Ir) -> Types {
        self.signature(ir).parameters(ir).into()
    }

    fn return_types(self, ir: &Ir) -> Types {
        self.signature(ir).returned(ir).into_iter().collect()
    }

    fn set_signature(self, ir: &mut Ir, parameters: &[Type], results: &[Type]) {
        let signature = FunctionType::of(ir, parameters, results.first().copied());
        self.set_signature(ir, signature.with_variadic(ir, self.is_variadic(ir)));
    }

    fn is_variadic(self, ir: &Ir) -> bool {
        self.signature(ir).variadic(ir)
    }
}

impl Inlining for FuncOp {
    /// A body with stack slots would grow the frame each time that a loop around the call ran it.
    fn can_inline(self, ir: &Ir, _: Op) -> bool {
        let copies_argument = |attrs: Attr| attrs.entry(ir, "llvm.byval").is_some();
        !(self.no_inline(ir)
            || self.is_variadic(ir)
            || self.arg_attrs(ir).into_iter().flatten().any(copies_argument)
            || self.body(ir).walk(ir).any(|op| op.is::<crate::AllocaOp>(ir)))
    }
}

impl Verify for FuncOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        super::module::verify_comdat(ir, self.op(), self.comdat(ir))?;
        let (linkage, is_defined) = (self.linkage(ir), !self.body(ir).is_empty(ir));
        ensure!(ir, self, linkage != Linkage::Common, "cannot have `common` linkage");
        let is_external = matches!(linkage, Linkage::External | Linkage::ExternWeak);
        ensure!(ir, self, is_defined || is_external, "needs a body to have `{}` linkage", linkage.keyword());
        ensure!(ir, self, !(self.no_inline(ir) && self.always_inline(ir)), "is both `no_inline` and `always_inline`");
        ensure!(ir, self, !self.optimize_none(ir) || self.no_inline(ir), "needs `no_inline` to be `optimize_none`");
        match self.signature(ir).parameters(ir).into_iter().find(|ty| is_defined && !ty.is::<crate::Compatible>(ir)) {
            Some(ty) => Err(self.error(ir, format!("takes `{}`, which is no LLVM type", ty.display(ir)))),
            None => Ok(()),
        }
    }
}
