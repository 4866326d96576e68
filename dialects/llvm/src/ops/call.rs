//! Calls of functions, of intrinsics that have no op, and of inline assembly.

use std::ops::Range;

use terrace_ir::interfaces::{self, Call as _};
use terrace_ir::prelude::*;

use crate::{
    AsmSyntax, CallingConvention, Compatible, FastMath, FuncOp, FunctionType, MemoryAccessAttr, PointerType, TailCall,
};

/// Calls the function `symbol`, or without one the function that the first operand points to.
#[derive(Op)]
#[op(name = "llvm.call", interfaces(interfaces::Call), syntax, verify, no_builder)]
pub struct Call {
    #[attr(name = "callee", build)]
    symbol: Option<SymbolRef>,
    /// The pointer to the function if the call is indirect, and then the arguments.
    inputs: Vec<Operand<Compatible>>,
    #[sizes("op_bundle_sizes")]
    bundles: Vec<Vec<Operand<Compatible>>>,
    result: Option<Output<Compatible>>,
    /// The signature of the function, if it is variadic.
    #[attr(name = "var_callee_type")]
    variadic_signature: Option<FunctionType>,
    #[attr(name = "op_bundle_tags")]
    bundle_tags: Option<Vec<Name>>,
    #[attr(name = "fastmathFlags", default)]
    fast_math: Flags<FastMath>,
    #[attr(name = "CConv", default = CallingConvention::C)]
    convention: CallingConvention,
    #[attr(name = "TailCallKind", default = TailCall::None)]
    tail: TailCall,
    arg_attrs: Option<Vec<DictAttr>>,
    res_attrs: Option<Vec<DictAttr>>,
    memory_effects: Option<MemoryAccessAttr>,
    convergent: Flag,
    no_unwind: Flag,
    will_return: Flag,
    no_inline: Flag,
    always_inline: Flag,
    inline_hint: Flag,
    access_groups: Option<Vec<crate::AccessGroupAttr>>,
    alias_scopes: Option<Vec<crate::AliasScopeAttr>>,
    noalias_scopes: Option<Vec<crate::AliasScopeAttr>>,
    tbaa: Option<Vec<crate::TbaaTagAttr>>,
}

/// Calls the function `name`, which has `signature`.
pub fn call(b: &mut Builder, name: Name, signature: FunctionType, arguments: &[Value]) -> CallOp {
    CallOp::with_signature(b, Some(name), signature, arguments)
}

/// Calls the function that `pointer` points to, which has `signature`.
pub fn call_indirect(b: &mut Builder, pointer: Value, signature: FunctionType, arguments: &[Value]) -> CallOp {
    CallOp::with_signature(b, None, signature, &[&[pointer], arguments].concat())
}

impl CallOp {
    fn with_signature(b: &mut Builder, symbol: Option<Name>, signature: FunctionType, inputs: &[Value]) -> Self {
        let (result, variadic) = (signature.returned(b), signature.variadic(b).then_some(signature));
        let call = Self::build(b, symbol, inputs, &[], result);
        call.set_variadic_signature(b, variadic);
        call
    }

    /// The pointer to the function, if the call is indirect.
    pub fn pointer(self, ir: &Ir) -> Option<Value> {
        self.inputs(ir).first().copied().filter(|_| self.symbol(ir).is_none())
    }

    /// What the function is given.
    pub fn arguments<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &self.operands(ir)[self.argument_operands(ir)]
    }
}

impl interfaces::Call for CallOp {
    fn callee(self, ir: &Ir) -> Callee {
        match self.symbol(ir) {
            Some(name) => Callee::Symbol(Attr::symbol_ref(ir, name)),
            None => Callee::Value(self.operand(ir, 0)),
        }
    }

    fn argument_operands(self, ir: &Ir) -> Range<usize> {
        usize::from(self.pointer(ir).is_some())..self.inputs(ir).len()
    }
}

impl Verify for CallOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_bundles(ir, self.op(), self.bundles(ir).len(), self.bundle_tags(ir))?;
        verify_callee(ir, self.op(), self.symbol(ir), self.inputs(ir), self.variadic_signature(ir))
    }
}

/// Whether `call`, which passes `arguments`, suits a function of `signature`.
pub(super) fn fits(ir: &Ir, call: Op, arguments: &[Value], signature: FunctionType) -> bool {
    let parameters = signature.parameters(ir);
    let named = if signature.variadic(ir) { parameters.len() } else { usize::MAX };
    signature.returned(ir) == call.result_types(ir).next()
        && arguments.iter().map(|value| value.ty(ir)).take(named).eq(parameters)
}

pub(super) fn verify_callee(
    ir: &Ir,
    call: Op,
    symbol: Option<Name>,
    inputs: &[Value],
    variadic: Option<FunctionType>,
) -> Result<()> {
    if let Some(signature) = variadic {
        let arguments = inputs.get(usize::from(symbol.is_none())..).unwrap_or_default();
        let fits = signature.variadic(ir) && fits(ir, call, arguments, signature);
        ensure!(ir, call, fits, "is no call of a variadic `{}`", Type::from(signature).display(ir));
    }
    let Some(name) = symbol else {
        let has_pointer = inputs.first().is_some_and(|value| value.ty(ir).is::<PointerType>(ir));
        ensure!(ir, call, has_pointer, "needs a callee: a symbol, or a pointer as its first operand");
        return Ok(());
    };
    let Some(target) = ir.lookup_symbol(call, name) else { return Ok(()) };
    let Some(function) = target.cast::<FuncOp>(ir) else {
        let stands_in = target.is::<crate::GlobalAliasOp>(ir) || target.is::<crate::IFuncOp>(ir);
        ensure!(ir, call, stands_in, "`@{}` is no `llvm.func`", name.as_str(ir));
        return Ok(());
    };
    let is_variadic = function.signature(ir).variadic(ir);
    ensure!(ir, call, !is_variadic || variadic.is_some(), "needs `vararg(...)` to call a variadic function");
    Ok(())
}

pub(crate) fn verify_bundles(ir: &Ir, op: Op, bundles: usize, tags: Option<Vec<Name>>) -> Result<()> {
    let tags = tags.map_or(0, |tags| tags.len());
    ensure!(ir, op, tags == bundles, "has {tags} tags for {bundles} operand bundles");
    Ok(())
}

/// Calls an intrinsic by its name in LLVM.
#[derive(Op)]
#[op(name = "llvm.call_intrinsic", syntax, verify)]
pub struct CallIntrinsic {
    #[attr(name = "intrin")]
    intrinsic: Name,
    arguments: Vec<Operand<Compatible>>,
    #[sizes("op_bundle_sizes")]
    bundles: Vec<Vec<Operand<Compatible>>>,
    result: Option<Output<Compatible>>,
    #[attr(name = "op_bundle_tags")]
    bundle_tags: Option<Vec<Name>>,
    #[attr(name = "fastmathFlags", default)]
    fast_math: Flags<FastMath>,
    arg_attrs: Option<Vec<DictAttr>>,
    res_attrs: Option<Vec<DictAttr>>,
}

impl Verify for CallIntrinsicOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        ensure!(ir, self, self.intrinsic(ir).bytes(ir).starts_with(b"llvm."), "needs a name that starts with `llvm.`");
        verify_bundles(ir, self.op(), self.bundles(ir).len(), self.bundle_tags(ir))
    }
}

/// Assembly text, with constraints that tie it to the operands and the result.
#[derive(Op)]
#[op(name = "llvm.inline_asm", interfaces(MemoryEffects))]
#[op(format = "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)? \
               (`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)? \
               (`operand_attrs` `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints \
               operands `:` functional-type(operands, results)")]
pub struct InlineAsm {
    asm_string: Name,
    constraints: Name,
    arguments: Vec<Operand<Compatible>>,
    result: Option<Output<Compatible>>,
    has_side_effects: Flag,
    is_align_stack: Flag,
    #[attr(default = TailCall::None)]
    tail_call_kind: TailCall,
    asm_dialect: Option<AsmSyntax>,
    operand_attrs: Option<ArrayAttr>,
}

impl MemoryEffects for InlineAsmOp {
    fn effects(self, ir: &Ir, effects: &mut Vec<Effect>) {
        super::memory::add_barrier(self.has_side_effects(ir), effects);
    }
}
