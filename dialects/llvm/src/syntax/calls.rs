//! Calls, and the operand bundles that they can have: `["tag"(%a : i32), "other"()]`.

use terrace_ir::prelude::*;

use super::directives::parse_typed_list;
use super::symbols::{keyword_unless, slots_at_default};
use crate::{CallIntrinsicOp, CallOp, CallingConvention, FunctionType, TailCall, VoidType};

/// Operand bundles that have been read.
#[derive(Default)]
pub(crate) struct Bundles {
    tags: Vec<Name>,
    lists: Vec<Vec<Unresolved>>,
    types: Vec<Type>,
}

impl Bundles {
    fn read(p: &mut Parser) -> Result<Self> {
        let mut bundles = Self::default();
        if p.at("[") {
            bundles.tags = p.delimited("[", "]", |p| {
                let (tag, (operands, types)) = (p.string()?, parse_typed_list(p)?);
                bundles.lists.push(operands);
                bundles.types.extend(types);
                Ok(tag)
            })?;
        }
        Ok(bundles)
    }

    fn write(p: &mut Printer, tags: Option<Vec<Name>>, lists: Vec<&[Value]>) {
        if !lists.is_empty() {
            p.text(" [").list(tags.into_iter().flatten().zip(lists), |p, (tag, values)| {
                p.string(tag.bytes(p.ctx())).text("(").values(values);
                p.text_if(!values.is_empty(), " : ").types_of(values).text(")")
            });
            p.text("]");
        }
    }
}

impl Directive for Bundles {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let Self { tags, lists, types } = Self::read(p)?;
        args.set_operand_lists(0, lists);
        args.set_types(1, types);
        if !tags.is_empty() {
            args.set::<Vec<Name>>(p, 2, &tags);
        }
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        Self::write(p, args.get::<Vec<Name>>(2), args.value_lists(0));
    }
}

/// Reads what ends a call, from its bundles on, and adds the operands.
fn parse_end(p: &mut Parser, state: &mut OpState, pointer: Option<Unresolved>, arguments: &[Unresolved]) -> Result<()> {
    let bundles = Bundles::read(p)?;
    p.attr_dict(state)?;
    p.expect(":")?;
    if let Some(pointer) = pointer {
        let ty = p.ty()?;
        p.add_operands_of(state, &[pointer], ty)?;
        p.expect(",")?;
    }
    let (loc, signature) = (p.loc(), p.signature()?);
    if signature.results.len() > 1 || signature.results.iter().any(|ty| ty.is::<VoidType>(p)) {
        return Err(p.error_at(loc, "expected one result that is not void, or none"));
    }
    p.add_operands(state, arguments, &signature.inputs())?;
    let inputs = state.operands.len();
    p.add_operands(state, &bundles.lists.concat(), &bundles.types)?;
    state.set_operand_sizes(p, [inputs, bundles.types.len()]);
    state.types.extend_from_slice(&signature.results);

    let sizes: Vec<i32> = bundles.lists.iter().map(|list| list.len() as i32).collect();
    let attrs = [
        ("op_bundle_sizes", Some(Attr::dense_array(p, &sizes))),
        ("op_bundle_tags", (!sizes.is_empty()).then(|| Attr::of::<Vec<Name>>(p, &bundles.tags))),
        ("arg_attrs", signature.argument_attrs(p)),
        ("res_attrs", signature.result_attrs(p)),
    ];
    let entries: Vec<_> = attrs.into_iter().filter_map(|(name, attr)| Some((Name::new(p, name), attr?))).collect();
    state.add_attrs(p, &entries);
    Ok(())
}

/// Writes what follows the bundles of a call.
fn print_end(p: &mut Printer, op: Op, pointer: Option<Value>, arguments: &[Value], written: &[&'static str]) {
    let ir = p.ir();
    let mut elided = slots_at_default(ir, op);
    elided.extend(written.iter().chain(&["op_bundle_sizes", "op_bundle_tags", "arg_attrs", "res_attrs"]));
    p.attr_dict(op, &elided).text(" : ");
    if let Some(pointer) = pointer {
        p.ty(pointer.ty(ir)).text(", ");
    }
    let (inputs, results): (Types, Types) =
        (arguments.iter().map(|it| it.ty(ir)).collect(), op.result_types(ir).collect());
    p.signature(op, &inputs, false, &results).text_if(results.is_empty(), " -> ()");
}

impl Syntax for CallOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let (convention, tail) = (p.optional_enum_case(), p.optional_enum_case());
        state.set(p, Self::CONVENTION, convention.unwrap_or(CallingConvention::C));
        state.set(p, Self::TAIL, tail.unwrap_or(TailCall::None));
        let pointer = p.optional_operand()?;
        if pointer.is_none() {
            let symbol = p.symbol_name()?;
            state.set(p, Self::SYMBOL, symbol);
        }
        let arguments = p.operands_in("(", ")")?;
        if p.eat("vararg") {
            let (loc, ty) = (p.loc(), p.between("(", ")", Parser::ty)?);
            let signature =
                FunctionType::cast(p, ty).ok_or_else(|| p.error_at(loc, "expected an `!llvm.func` type"))?;
            state.set(p, Self::VARIADIC_SIGNATURE, signature);
        }
        parse_end(p, state, pointer, &arguments)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        keyword_unless(p, self.convention(ir), CallingConvention::C);
        keyword_unless(p, self.tail(ir), TailCall::None);
        match self.symbol(ir) {
            Some(symbol) => p.text(" ").symbol(symbol),
            None => p.text(" ").values(self.pointer(ir).as_slice()),
        };
        p.text("(").values(self.arguments(ir)).text(")");
        if let Some(signature) = self.variadic_signature(ir) {
            p.text(" vararg(").ty(signature.into()).text(")");
        }
        Bundles::write(p, self.bundle_tags(ir), self.bundles(ir));
        let written = ["callee", "var_callee_type", "CConv", "TailCallKind"];
        print_end(p, self.op(), self.pointer(ir), self.arguments(ir), &written);
    }
}

impl Syntax for CallIntrinsicOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let (name, arguments) = (p.string()?, p.operands_in("(", ")")?);
        state.set(p, Self::INTRINSIC, name);
        parse_end(p, state, None, &arguments)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        p.text(" ").string(self.intrinsic(ir).bytes(ir)).text("(").values(self.arguments(ir)).text(")");
        Bundles::write(p, self.bundle_tags(ir), self.bundles(ir));
        print_end(p, self.op(), None, self.arguments(ir), &["intrin"]);
    }
}
