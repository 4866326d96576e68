//! Calls, and functions as values.

use std::ops::Range;

use terrace_ir::interfaces;
use terrace_ir::prelude::*;

use crate::FuncOp;

/// Calls a function of the nearest symbol table.
#[derive(Op)]
#[op(
    name = "func.call",
    interfaces(interfaces::Call, Inlining),
    format = "$callee `(` $operands `)` attr-dict `:` functional-type($operands, $results)",
    verify
)]
pub struct Call {
    callee: SymbolRef,
    operands: Vec<Operand>,
    results: Vec<Output>,
    /// A dictionary of attributes for each operand.
    arg_attrs: Option<Vec<DictAttr>>,
    /// A dictionary of attributes for each result.
    res_attrs: Option<Vec<DictAttr>>,
    no_inline: Flag,
}

impl CallOp {
    /// The function that is called.
    pub fn function(self, ir: &Ir) -> Option<FuncOp> {
        ir.lookup_symbol(*self, self.callee(ir))?.cast(ir)
    }
}

impl Verify for CallOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let found = self.function(ir).is_some();
        ensure!(ir, self, found, "'{}' does not reference a valid function", self.callee(ir).as_str(ir));
        Ok(())
    }
}

impl interfaces::Call for CallOp {
    fn callee(self, ir: &Ir) -> Callee {
        Callee::Symbol(self.slots(ir)[Self::CALLEE.index()].expect("a call has a callee"))
    }
}

impl Inlining for CallOp {
    fn can_inline(self, ir: &Ir, _: Op) -> bool {
        !self.no_inline(ir)
    }
}

/// Calls a value of function type.
#[derive(Op)]
#[op(
    name = "func.call_indirect",
    interfaces(interfaces::Call),
    format = "$callee `(` $arguments `)` attr-dict `:` \
        custom<CalleeType>(type($callee), type($arguments), type($results))",
    verify,
    canonicalize(CallConstantDirectly)
)]
pub struct CallIndirect {
    callee: Operand<AnyFunction>,
    arguments: Vec<Operand>,
    results: Vec<Output>,
    /// A dictionary of attributes for each argument.
    arg_attrs: Option<Vec<DictAttr>>,
    /// A dictionary of attributes for each result.
    res_attrs: Option<Vec<DictAttr>>,
}

/// A function type, which also gives the types of the arguments and the results.
struct CalleeType;

impl Directive for CalleeType {
    fn parse(parser: &mut Parser, args: &mut Bindings) -> Result<()> {
        let (inputs, results) = parser.function_type()?;
        args.set_types(0, [Type::function(parser, &inputs, &results)]);
        args.set_types(1, inputs);
        args.set_types(2, results);
        Ok(())
    }

    fn print(printer: &mut Printer, args: &Arguments) {
        printer.types(args.types(0));
    }
}

impl Verify for CallIndirectOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (inputs, results) = self.callee(ir).ty(ir).as_function(ir).unwrap_or_default();
        let inputs_match = self.arguments(ir).iter().map(|value| value.ty(ir)).eq(inputs.iter().copied());
        ensure!(ir, self, inputs_match, "failed to verify that callee input types match argument types");
        let results_match = self.result_types(ir).eq(results.iter().copied());
        ensure!(ir, self, results_match, "failed to verify that callee result types match result types");
        Ok(())
    }
}

impl interfaces::Call for CallIndirectOp {
    fn callee(self, ir: &Ir) -> Callee {
        Callee::Value(self.operand(ir, Self::CALLEE))
    }

    fn argument_operands(self, ir: &Ir) -> Range<usize> {
        self.operand_range(ir, Self::ARGUMENTS)
    }
}

/// Turns an indirect call of a known function into a direct one.
struct CallConstantDirectly;

impl Pattern for CallConstantDirectly {
    type Root = CallIndirectOp;
    type Match = Name;

    fn find(&self, ir: &Ir, call: CallIndirectOp) -> Result<Name, Declined> {
        Ok(call.callee(ir).defined_by::<ConstantOp>(ir).ok_or("the callee is no constant")?.value(ir))
    }

    fn apply(&self, b: &mut Builder, indirect: CallIndirectOp, callee: Name) -> Result<()> {
        let (arguments, results) = (Values::from(indirect.arguments(b)), indirect.result_types(b).collect::<Types>());
        let direct = call(b, callee, &arguments, &results);
        for name in ["arg_attrs", "res_attrs"] {
            let attrs = indirect.attr(b, name);
            b.set_attr(*direct, name, attrs);
        }
        b.replace_op_with(*indirect, *direct);
        Ok(())
    }
}

/// A function of the nearest symbol table, as a value.
#[derive(Op)]
#[op(
    name = "func.constant",
    traits(ConstantLike, Pure),
    format = "attr-dict $value `:` type($result)",
    result_name = "f",
    verify
)]
pub struct Constant {
    value: SymbolRef,
    result: Output,
}

impl Verify for ConstantOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let name = self.value(ir);
        let Some(function) = ir.lookup_symbol(*self, name).and_then(|symbol| symbol.cast::<FuncOp>(ir)) else {
            return Err(self.error(ir, format!("reference to undefined function '{}'", name.as_str(ir))));
        };
        let matches = function.function_type(ir) == self.result(ir).ty(ir);
        ensure!(ir, self, matches, "reference to function with mismatched type");
        Ok(())
    }
}

pub(crate) fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    let name = value.as_symbol_ref(b).filter(|_| ty.as_function(b).is_some())?;
    Some(constant(b, name, ty))
}
