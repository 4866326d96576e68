//! Functions and globals, which begin with the keywords that tell the linker about them.

use terrace_ir::prelude::*;

use crate::{
    CallingConvention, FuncOp, FunctionType, GlobalAliasOp, GlobalOp, IFuncOp, Linkage, UnnamedAddress, Visibility,
    VoidType, array_type,
};

/// Writes a space and the keyword of `case`, unless it is the one that goes without saying.
pub(super) fn keyword_unless<E: Enumeration + PartialEq>(p: &mut Printer, case: E, usual: E) {
    if case != usual {
        p.text(" ").text(case.keyword());
    }
}

/// The names of the attributes of `op` that have their defaults.
pub(super) fn slots_at_default(ir: &Ir, op: Op) -> Vec<&'static str> {
    let (def, slots) = (op.def(ir), op.slots(ir));
    let pairs = def.attrs.iter().zip(slots.iter().zip(ir.default_slots(def)));
    pairs.filter(|(_, (value, default))| value.is_some() && value == default).map(|(field, _)| field.name).collect()
}

fn parse_comdat(p: &mut Parser) -> Result<Option<Attr>> {
    p.eat("comdat").then(|| p.between("(", ")", Parser::symbol_ref)).transpose()
}

fn print_comdat(p: &mut Printer, comdat: Option<Attr>) {
    if let Some(comdat) = comdat {
        p.text(" comdat(").attr(comdat).text(")");
    }
}

impl Syntax for FuncOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let (linkage, visibility) = (p.optional_enum_case(), p.optional_enum_case());
        let (unnamed, convention, name) = (p.optional_enum_case(), p.optional_enum_case(), p.symbol_name()?);
        state.set(p, Self::LINKAGE, linkage.unwrap_or(Linkage::External));
        state.set(p, Self::VISIBILITY, visibility.unwrap_or(Visibility::Default));
        state.set(p, Self::UNNAMED_ADDRESS, unnamed.unwrap_or(UnnamedAddress::None));
        state.set(p, Self::CONVENTION, convention.unwrap_or(CallingConvention::C));
        state.set(p, Self::SYM_NAME, name);

        let (loc, signature) = (p.loc(), p.variadic_signature()?);
        if signature.results.len() > 1 {
            return Err(p.error_at(loc, "expected at most one result"));
        }
        let inputs = signature.inputs();
        if let Some(ty) = inputs.iter().chain(&signature.results).find(|ty| !ty.is::<crate::Compatible>(p)) {
            return Err(p.error_at(loc, format!("`{}` is no LLVM type", ty.display(p))));
        }
        let result = signature.results.first().copied().unwrap_or_else(|| VoidType::new(p).into());
        let ty = FunctionType::new(p, result, &inputs, signature.variadic);
        ty.verify(p).map_err(|message| p.error_at(loc, message))?;
        state.set(p, Self::SIGNATURE, ty);
        state.slots[Self::ARG_ATTRS.index()] = signature.argument_attrs(p);
        state.slots[Self::RES_ATTRS.index()] = signature.result_attrs(p);

        if p.eat("vscale_range") {
            let bounds = p.delimited("(", ")", |p| p.attr_of_type(Type::I32))?;
            let [min, max] = bounds[..] else { return Err(p.error("expected the least and the greatest scale")) };
            state.set(p, Self::VSCALE_RANGE, crate::VScaleRangeAttr::new(p, min, max));
        }
        state.slots[Self::COMDAT.index()] = parse_comdat(p)?;
        p.attr_dict_with_keyword(state)?;
        state.regions.push(p.function_body(&signature)?);
        Ok(())
    }

    fn print(self, p: &mut Printer) {
        let (ir, ty) = (p.ir(), self.signature(p.ir()));
        keyword_unless(p, self.linkage(ir), Linkage::External);
        keyword_unless(p, self.visibility(ir), Visibility::Default);
        keyword_unless(p, self.unnamed_address(ir).unwrap_or(UnnamedAddress::None), UnnamedAddress::None);
        keyword_unless(p, self.convention(ir), CallingConvention::C);
        p.text(" ").symbol(self.sym_name(ir));
        p.signature(self.op(), &ty.parameters(ir), ty.variadic(ir), ty.returned(ir).as_slice());
        if let Some(range) = self.vscale_range(ir) {
            p.text(" vscale_range(").list([range.min(ir), range.max(ir)], Printer::attr_without_type).text(")");
        }
        print_comdat(p, self.comdat(ir));
        let written =
            "sym_name function_type arg_attrs res_attrs linkage CConv visibility_ unnamed_addr comdat vscale_range";
        p.attr_dict_with_keyword(self.op(), &written.split(' ').collect::<Vec<_>>()).function_body(self.body(ir));
    }
}

/// Reads the keywords that a global, an alias and an ifunc begin with.
fn parse_linkage(p: &mut Parser, state: &mut OpState) {
    let (linkage, visibility, thread_local) = (p.optional_enum_case(), p.optional_enum_case(), p.eat("thread_local"));
    let unnamed = p.optional_enum_case();
    let attrs = [
        ("linkage", Some(Attr::of::<Linkage>(p, linkage.unwrap_or(Linkage::External)))),
        ("visibility_", Some(Attr::of::<Visibility>(p, visibility.unwrap_or(Visibility::Default)))),
        ("unnamed_addr", Some(Attr::of::<UnnamedAddress>(p, unnamed.unwrap_or(UnnamedAddress::None)))),
        ("thread_local_", thread_local.then_some(Attr::UNIT)),
    ];
    let entries: Vec<_> = attrs.into_iter().filter_map(|(name, attr)| Some((Name::new(p, name), attr?))).collect();
    state.add_attrs(p, &entries);
}

fn print_linkage(
    p: &mut Printer,
    linkage: Linkage,
    visibility: Visibility,
    thread_local: bool,
    unnamed: Option<UnnamedAddress>,
) {
    p.text(" ").text(linkage.keyword());
    keyword_unless(p, visibility, Visibility::Default);
    p.text_if(thread_local, " thread_local");
    keyword_unless(p, unnamed.unwrap_or(UnnamedAddress::None), UnnamedAddress::None);
}

impl Syntax for GlobalOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        parse_linkage(p, state);
        let (constant, name) = (p.eat("constant"), p.symbol_name()?);
        state.set(p, Self::SYM_NAME, name);
        state.slots[Self::CONSTANT.index()] = constant.then_some(Attr::UNIT);
        let value = p.between("(", ")", Parser::optional_attr)?;
        state.slots[Self::VALUE.index()] = value;
        state.slots[Self::COMDAT.index()] = parse_comdat(p)?;
        p.attr_dict(state)?;

        let ty = match value.and_then(|value| value.as_name(p)) {
            Some(text) if !p.at(":") => array_type(p, text.bytes(p).len() as i64, Type::I8),
            _ => p.colon_type()?,
        };
        state.set(p, Self::TY, ty);
        state.regions.push(p.region_or_empty()?);
        Ok(())
    }

    fn print(self, p: &mut Printer) {
        let (ir, value) = (p.ir(), self.value(p.ir()));
        print_linkage(p, self.linkage(ir), self.visibility(ir), self.thread_local(ir), self.unnamed_address(ir));
        p.text_if(self.constant(ir), " constant").text(" ").symbol(self.sym_name(ir));
        p.text("(").list(value, Printer::attr).text(")");
        print_comdat(p, self.comdat(ir));
        let written = "sym_name global_type constant value linkage unnamed_addr thread_local_ visibility_ comdat";
        p.attr_dict(self.op(), &written.split(' ').collect::<Vec<_>>());
        if value.is_none_or(|value| value.as_name(ir).is_none()) {
            p.text(" : ").ty(self.ty(ir)).function_body(self.initializer(ir));
        }
    }
}

impl Syntax for GlobalAliasOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        parse_linkage(p, state);
        let name = p.symbol_name()?;
        state.set(p, Self::SYM_NAME, name);
        p.attr_dict(state)?;
        let ty = p.colon_type()?;
        state.set(p, Self::TY, ty);
        state.regions.push(p.region_or_empty()?);
        Ok(())
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        print_linkage(p, self.linkage(ir), self.visibility(ir), self.thread_local(ir), self.unnamed_address(ir));
        let written = ["sym_name", "alias_type", "linkage", "unnamed_addr", "thread_local_", "visibility_"];
        p.text(" ").symbol(self.sym_name(ir)).attr_dict(self.op(), &written);
        p.text(" : ").ty(self.ty(ir)).function_body(self.initializer(ir));
    }
}

impl Syntax for IFuncOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        parse_linkage(p, state);
        let (name, ty) = (p.symbol_name()?, p.colon_type()?);
        let (resolver_type, resolver) = (p.expect(",").and_then(|()| p.ty())?, p.symbol_name()?);
        state.set(p, Self::SYM_NAME, name);
        state.set(p, Self::TY, ty);
        state.set(p, Self::RESOLVER_TYPE, resolver_type);
        state.set(p, Self::RESOLVER, resolver);
        p.attr_dict(state)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        print_linkage(p, self.linkage(ir), self.visibility(ir), false, Some(self.unnamed_address(ir)));
        p.text(" ").symbol(self.sym_name(ir)).text(" : ").ty(self.ty(ir));
        p.text(", ").ty(self.resolver_type(ir)).text(" ").symbol(self.resolver(ir));
        let mut written = slots_at_default(ir, self.op());
        written.extend("sym_name i_func_type resolver resolver_type linkage unnamed_addr visibility_".split(' '));
        p.attr_dict(self.op(), &written);
    }
}
