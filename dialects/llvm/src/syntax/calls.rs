//! Calls, and the operand bundles that they can have: `["tag"(%a : i32), "other"()]`.

use terrace_ir::prelude::*;

use super::directives::{parse_edge, parse_typed_list};
use super::symbols::{keyword_unless, slots_at_default};
use crate::{
    ArrayType, CallIntrinsicOp, CallOp, CallingConvention, FunctionType, InvokeOp, LandingPadOp, TailCall, VoidType,
};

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

/// Reads what ends a call, from its bundles on, and adds the operands, with those that its `edges` pass.
fn parse_end(
    p: &mut Parser,
    state: &mut OpState,
    pointer: Option<Unresolved>,
    arguments: &[Unresolved],
    edges: &[(Vec<Unresolved>, Types)],
) -> Result<()> {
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
    let mut groups = vec![state.operands.len()];
    for (operands, types) in edges {
        p.add_operands(state, operands, types)?;
        groups.push(types.len());
    }
    groups.push(bundles.types.len());
    p.add_operands(state, &bundles.lists.concat(), &bundles.types)?;
    state.set_operand_sizes(p, groups);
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

/// Reads `@f(%a)` or `%f(%a)`.
fn parse_callee(p: &mut Parser) -> Result<(Option<Unresolved>, Option<Attr>, Vec<Unresolved>)> {
    let pointer = p.optional_operand()?;
    let symbol = pointer.is_none().then(|| p.symbol_name()).transpose()?;
    Ok((pointer, symbol.map(|name| Attr::symbol_ref(p, name)), p.operands_in("(", ")")?.to_vec()))
}

fn print_callee(p: &mut Printer, symbol: Option<Name>, pointer: Option<Value>, arguments: &[Value]) {
    match symbol {
        Some(symbol) => p.text(" ").symbol(symbol),
        None => p.text(" ").values(pointer.as_slice()),
    };
    p.text("(").values(arguments).text(")");
}

fn parse_variadic(p: &mut Parser) -> Result<Option<Attr>> {
    if !p.eat("vararg") {
        return Ok(None);
    }
    let (loc, ty) = (p.loc(), p.between("(", ")", Parser::ty)?);
    let signature = FunctionType::cast(p, ty).ok_or_else(|| p.error_at(loc, "expected an `!llvm.func` type"))?;
    Ok(Some(Attr::of::<FunctionType>(p, signature)))
}

fn print_variadic(p: &mut Printer, signature: Option<FunctionType>) {
    if let Some(signature) = signature {
        p.text(" vararg(").ty(signature.into()).text(")");
    }
}

impl Syntax for CallOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let (convention, tail) = (p.optional_enum_case(), p.optional_enum_case());
        state.set(p, Self::CONVENTION, convention.unwrap_or(CallingConvention::C));
        state.set(p, Self::TAIL, tail.unwrap_or(TailCall::None));
        let (pointer, symbol, arguments) = parse_callee(p)?;
        state.slots[Self::SYMBOL.index()] = symbol;
        state.slots[Self::VARIADIC_SIGNATURE.index()] = parse_variadic(p)?;
        parse_end(p, state, pointer, &arguments, &[])
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        keyword_unless(p, self.convention(ir), CallingConvention::C);
        keyword_unless(p, self.tail(ir), TailCall::None);
        print_callee(p, self.symbol(ir), self.pointer(ir), self.arguments(ir));
        print_variadic(p, self.variadic_signature(ir));
        Bundles::write(p, self.bundle_tags(ir), self.bundles(ir));
        let written = ["callee", "var_callee_type", "CConv", "TailCallKind"];
        print_end(p, self.op(), self.pointer(ir), self.arguments(ir), &written);
    }
}

impl Syntax for CallIntrinsicOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let (name, arguments) = (p.string()?, p.operands_in("(", ")")?);
        state.set(p, Self::INTRINSIC, name);
        parse_end(p, state, None, &arguments, &[])
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        p.text(" ").string(self.intrinsic(ir).bytes(ir)).text("(").values(self.arguments(ir)).text(")");
        Bundles::write(p, self.bundle_tags(ir), self.bundles(ir));
        print_end(p, self.op(), None, self.arguments(ir), &["intrin"]);
    }
}

impl Syntax for InvokeOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let convention = p.optional_enum_case();
        state.set(p, Self::CONVENTION, convention.unwrap_or(CallingConvention::C));
        let (pointer, symbol, arguments) = parse_callee(p)?;
        state.slots[Self::SYMBOL.index()] = symbol;
        let mut edges = Vec::new();
        for keyword in ["to", "unwind"] {
            let (target, operands, types) = p.expect(keyword).and_then(|()| parse_edge(p))?;
            state.successors.push(target);
            edges.push((operands, types));
        }
        state.slots[Self::VARIADIC_SIGNATURE.index()] = parse_variadic(p)?;
        parse_end(p, state, pointer, &arguments, &edges)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        keyword_unless(p, self.convention(ir), CallingConvention::C);
        print_callee(p, self.symbol(ir), self.pointer(ir), self.arguments(ir));
        p.text(" to ").successor_with(self.normal_target(ir), self.normal_arguments(ir));
        p.text(" unwind ").successor_with(self.unwind_target(ir), self.unwind_arguments(ir));
        print_variadic(p, self.variadic_signature(ir));
        Bundles::write(p, self.bundle_tags(ir), self.bundles(ir));
        print_end(p, self.op(), self.pointer(ir), self.arguments(ir), &["callee", "var_callee_type", "CConv"]);
    }
}

impl Syntax for LandingPadOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        state.slots[Self::CLEANUP.index()] = p.eat("cleanup").then_some(Attr::UNIT);
        while p.eat("(") {
            if !p.eat("catch") && !p.eat("filter") {
                return Err(p.error("expected `catch` or `filter`"));
            }
            let (clause, ty) = (p.operand()?, p.colon_type()?);
            p.add_operands_of(state, &[clause], ty)?;
            p.expect(")")?;
        }
        p.attr_dict(state)?;
        state.types.push(p.colon_type()?);
        Ok(())
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        p.text_if(self.cleanup(ir), " cleanup");
        for &clause in self.clauses(ir) {
            p.text(if clause.ty(ir).is::<ArrayType>(ir) { " (filter " } else { " (catch " });
            p.value(clause).text(" : ").ty(clause.ty(ir)).text(")");
        }
        p.attr_dict(self.op(), &["cleanup"]).text(" : ").ty(self.result(ir).ty(ir));
    }
}
