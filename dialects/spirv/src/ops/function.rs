//! Functions, calls and returns.

use terrace_ir::prelude::*;

use super::{LoopOp, resolve};
use crate::enums::{self, FUNCTION_CONTROL};
use crate::{LinkageAttr, agree, spec};

type_constraint!(/** The type of a function. */ pub Signature, "function type", |ctx, ty| ty.as_function(ctx).is_some());

/// A function. One that is imported has no body.
#[derive(Op)]
#[op(name = "spirv.func", traits(AutomaticAllocationScope, IsolatedFromAbove, Symbol), syntax, verify, no_builder)]
#[op(interfaces(FunctionLike, Inlining))]
pub struct Func {
    function_type: TypeAttr<Signature>,
    arg_attrs: Option<ArrayAttr>,
    res_attrs: Option<ArrayAttr>,
    sym_name: SymbolName,
    function_control: enums::FunctionControl,
    linkage_attributes: Option<LinkageAttr>,
    body: Region,
}

impl FuncOp {
    /// The types of the parameters, and of the result if there is one.
    pub fn signature<'c>(self, ir: &Ir<'c>) -> (&'c [Type], &'c [Type]) {
        self.function_type(ir).as_function(ir).unwrap_or_default()
    }
}

impl FunctionLike for FuncOp {}

impl Inlining for FuncOp {
    /// More blocks would put unstructured branches into the caller.
    fn can_inline(self, ir: &Ir, call: Op) -> bool {
        let last = self.body(ir).single_block(ir).and_then(|block| block.last_op(ir));
        let has_regions = || self.body(ir).ops(ir).any(|op| !op.regions(ir).is_empty());
        let aborts = || self.walk(ir).any(|op| op.is::<crate::InstructionOp>(ir) && op.has(ir, Trait::Terminator));
        self.function_control(ir) & spec::FunctionControl::DONT_INLINE.bits() == 0
            && last.is_some_and(|op| op.has(ir, Trait::ReturnLike))
            && !(LoopOp::must_stay_whole(ir, call) && has_regions())
            && !(LoopOp::is_in_continue_construct(ir, call) && aborts())
    }
}

impl Syntax for FuncOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        let signature = parser.function_head(state)?;
        state.slots[Self::FUNCTION_CONTROL.index()] = Some(FUNCTION_CONTROL.parse_quoted_attr(parser)?);
        parser.attr_dict_with_keyword(state)?;
        state.regions.push(parser.function_body(&signature)?);
        Ok(())
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        FUNCTION_CONTROL.print(printer.function_head(*self).text(" \""), self.function_control(ir));
        let written = ["function_type", "arg_attrs", "res_attrs", "sym_name", "function_control"];
        printer.text("\"").attr_dict_with_keyword(*self, &written).function_body(self.body(ir));
    }
}

impl Verify for FuncOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        ensure!(ir, self, self.signature(ir).1.len() <= 1, "cannot have more than one result");
        Ok(())
    }
}

/// Calls a function of the module.
#[derive(Op)]
#[op(name = "spirv.FunctionCall", interfaces(Call), verify, builder = function_call)]
#[op(format = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)")]
pub struct FunctionCall {
    callee: SymbolRef,
    arguments: Vec<Operand>,
    arg_attrs: Option<ArrayAttr>,
    res_attrs: Option<ArrayAttr>,
    return_value: Option<Output>,
}

impl Call for FunctionCallOp {
    fn callee(self, ir: &Ir) -> Callee {
        Callee::Symbol(Attr::symbol_ref(ir, FunctionCallOp::callee(self, ir)))
    }
}

fn all_agree(ir: &Ir, found: impl ExactSizeIterator<Item = Type>, expected: &[Type]) -> bool {
    found.len() == expected.len() && found.zip(expected).all(|(found, &expected)| agree(ir, found, expected))
}

impl Verify for FunctionCallOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let callee = resolve::<FuncOp>(ir, *self, self.callee(ir), "a function")?;
        let (inputs, results) = callee.signature(ir);
        let fits = all_agree(ir, self.operand_types(ir), inputs) && all_agree(ir, self.result_types(ir), results);
        ensure!(ir, self, fits, "does not match the callee's type '{}'", callee.function_type(ir).display(ir));
        Ok(())
    }
}

/// Returns from the function, from any depth.
#[derive(Op)]
#[op(name = "spirv.Return", traits(Terminator, ReturnLike), interfaces(Inlining), format = "attr-dict")]
#[op(verify = verify_return, builder = return_)]
#[non_exhaustive]
pub struct Return {}

/// Returns a value from the function, from any depth.
#[derive(Op)]
#[op(name = "spirv.ReturnValue", traits(Terminator, ReturnLike), interfaces(Inlining), verify = verify_return)]
#[op(format = "$value attr-dict `:` type($value)", builder = return_value)]
pub struct ReturnValue {
    value: Operand,
}

fn verify_return(ir: &Ir, op: Op) -> Result<()> {
    let Some(function) = op.enclosing::<FunctionLikeOp>(ir) else { return Err(op.error(ir, "must be in a function")) };
    let results = function.return_types(ir);
    let expected = Type::display_list(ir, results.iter().copied());
    ensure!(ir, op, all_agree(ir, op.operand_types(ir), &results), "must return what its function does: ({expected})");
    Ok(())
}

/// A return from inside a construct has no equal in the caller.
fn is_outermost(ir: &Ir, op: Op) -> bool {
    op.parent(ir).is_some_and(|parent| parent.is::<FunctionLikeOp>(ir))
}

impl Inlining for ReturnOp {
    fn can_inline(self, ir: &Ir, _: Op) -> bool {
        is_outermost(ir, *self)
    }
}

impl Inlining for ReturnValueOp {
    fn can_inline(self, ir: &Ir, _: Op) -> bool {
        is_outermost(ir, *self)
    }
}
