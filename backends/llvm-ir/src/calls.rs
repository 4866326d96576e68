//! Calls of functions, of intrinsics and of inline assembly.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, TailCall};

use crate::attributes::{convention, function_attributes};
use crate::function::Body;
use crate::instructions::flags;
use crate::text::{list, optional, quoted, when};

/// The attributes of intrinsic ops that LLVM takes as arguments after the operands, in this order.
const IMMEDIATES: [&str; 11] = [
    "is_zero_poison",
    "is_int_min_poison",
    "len",
    "prob",
    "isVolatile",
    "bit",
    "rw",
    "hint",
    "cache",
    "failureKind",
    "pos",
];

/// What stands before `call`.
fn tail_kind(kind: TailCall) -> String {
    if kind == TailCall::None { String::new() } else { format!("{} ", kind.keyword()) }
}

impl Body<'_, '_, '_> {
    pub(crate) fn call(&mut self, op: Op) -> Result<String> {
        let ir = self.ir;
        if let Some(call) = op.cast::<llvm::CallOp>(ir) {
            let callee = self.callee(call.symbol(ir), call.pointer(ir))?;
            let start = format!("{}call{}{}", tail_kind(call.tail(ir)), flags(ir, op), convention(call.convention(ir)));
            let (ty, arguments) =
                (self.callee_type(op, call.variadic_signature(ir))?, self.arguments(op, call.arguments(ir))?);
            let end = function_attributes(ir, op) + &self.bundles(call.bundle_tags(ir), call.bundles(ir))?;
            return Ok(format!("{start}{ty} {callee}({}){end}", arguments.join(", ")));
        }
        if let Some(call) = op.cast::<llvm::CallIntrinsicOp>(ir) {
            let (name, arguments) = (self.name('@', call.intrinsic(ir))?, self.arguments(op, call.arguments(ir))?);
            return Ok(self.plain_call(op, &name, &arguments)? + &self.bundles(call.bundle_tags(ir), call.bundles(ir))?);
        }
        let asm = op.cast::<llvm::InlineAsmOp>(ir).ok_or_else(|| self.unsupported())?;
        let callee = [
            "asm",
            when(asm.has_side_effects(ir), " sideeffect"),
            when(asm.is_align_stack(ir), " alignstack"),
            when(asm.asm_dialect(ir) == Some(llvm::AsmSyntax::Intel), " inteldialect"),
            &format!(" {}, {}", quoted(asm.asm_string(ir).bytes(ir)), quoted(asm.constraints(ir).bytes(ir))),
        ];
        let mut arguments = Vec::new();
        for (position, &value) in asm.arguments(ir).iter().enumerate() {
            let element =
                asm.operand_attrs(ir).and_then(|all| all.get(position)?.entry(ir, "elementtype")?.as_type(ir));
            let element = element.map(|ty| self.ty(ty)).transpose()?.map(|ty| format!("elementtype({ty})"));
            arguments.push(self.argument(value, &optional(" ", element))?);
        }
        Ok(tail_kind(asm.tail_call_kind(ir)) + &self.plain_call(op, &callee.concat(), &arguments)?)
    }

    /// An `invoke` up to its labels.
    pub(crate) fn invoke(&mut self, call: llvm::InvokeOp) -> Result<String> {
        let (ir, op) = (self.ir, call.op());
        let (ty, callee) =
            (self.callee_type(op, call.variadic_signature(ir))?, self.callee(call.symbol(ir), call.pointer(ir))?);
        let (arguments, bundles) =
            (self.arguments(op, call.arguments(ir))?, self.bundles(call.bundle_tags(ir), call.bundles(ir))?);
        Ok(format!("invoke{}{ty} {callee}({}){bundles}", convention(call.convention(ir)), arguments.join(", ")))
    }

    fn callee(&mut self, symbol: Option<Name>, pointer: Option<Value>) -> Result<String> {
        match symbol {
            Some(name) => self.name('@', name),
            None => self.value(pointer.expect("the call is verified")),
        }
    }

    /// The call for the op `llvm.intr.NAME`.
    pub(crate) fn intrinsic(&mut self, op: Op, name: &str) -> Result<String> {
        let (ir, mut end) = (self.ir, String::new());
        let mut arguments = self.arguments(op, op.operands(ir))?;
        if let Some(alignment) = op.attr(ir, "alignment").and_then(|it| it.as_i64(ir)).filter(|&it| it != 0) {
            let position = usize::from(op.results(ir).is_empty());
            arguments[position] = self.argument(op.operand(ir, position), &format!(" align {alignment}"))?;
        }
        if matches!(name, "masked.load" | "masked.gather") && arguments.len() == 2 {
            arguments.push(self.ty(op.result_at(ir, 0).ty(ir))? + " poison");
        }
        if let Some(declaration) = op.cast::<llvm::NoAliasScopeOp>(ir) {
            arguments.push(format!("metadata {}", self.describe_all(&[declaration.scope(ir).into()])?));
        }
        if let Some(assume) = op.cast::<llvm::AssumeOp>(ir) {
            arguments.truncate(1);
            end = self.bundles(assume.bundle_tags(ir), assume.bundles(ir))?;
        }
        if let Some(size) = op.attr(ir, "size").and_then(|it| it.as_i64(ir)).filter(|_| name.starts_with("invariant."))
        {
            arguments.insert(arguments.len() - 1, format!("i64 {size}"));
        }
        // LLVM has no such intrinsic any more.
        if name == "ssa.copy" {
            return Ok(format!("select i1 true, {0}, {0}", arguments[0]));
        }
        let fields = op.def(ir).attrs.iter().zip(op.slots(ir)).filter(|(field, _)| IMMEDIATES.contains(&field.name));
        for (attr, ty) in fields.filter_map(|(_, &attr)| Some((attr?, attr?.ty(ir)?))) {
            arguments.push(format!("{} {}", self.ty(ty)?, self.constant(attr, ty)?));
        }
        let name =
            name.strip_prefix("va").filter(|rest| !rest.contains('.')).map_or(name.into(), |rest| format!("va_{rest}"));
        Ok(self.plain_call(op, &format!("@llvm.{name}"), &arguments)? + &end)
    }

    fn plain_call(&mut self, op: Op, callee: &str, arguments: &[String]) -> Result<String> {
        Ok(format!("call{}{} {callee}({})", flags(self.ir, op), self.callee_type(op, None)?, arguments.join(", ")))
    }

    /// The attributes and the type of the result, or the whole signature if that is variadic.
    fn callee_type(&mut self, op: Op, variadic: Option<llvm::FunctionType>) -> Result<String> {
        let ty = variadic.map(Type::from).or(op.result_types(self.ir).next());
        let ty = ty.map_or(Ok("void".into()), |ty| self.ty(ty))?;
        Ok(format!("{} {ty}", self.parameter_attributes(op, "res_attrs", 0)?))
    }

    fn arguments(&mut self, op: Op, values: &[Value]) -> Result<Vec<String>> {
        let argument = |(position, &value)| {
            let attributes = self.parameter_attributes(op, "arg_attrs", position)?;
            self.argument(value, &attributes)
        };
        values.iter().enumerate().map(argument).collect()
    }

    fn argument(&mut self, value: Value, attributes: &str) -> Result<String> {
        let ty = value.ty(self.ir);
        Ok(format!("{}{attributes} {}", self.ty(ty)?, self.value(value)?))
    }

    fn bundles(&mut self, tags: Option<Vec<Name>>, lists: Vec<&[Value]>) -> Result<String> {
        let ir = self.ir;
        let bundles = list(tags.into_iter().flatten().zip(lists), |(tag, values)| {
            Ok(format!("{}({})", quoted(tag.bytes(ir)), list(values, |&value| self.typed(value))?))
        })?;
        Ok(if bundles.is_empty() { bundles } else { format!(" [ {bundles} ]") })
    }
}
