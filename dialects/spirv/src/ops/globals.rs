//! Global variables, and the ops that make values of what a module defines.

use terrace_ir::prelude::*;

use super::{constant_type, resolve};
use crate::{LinkageAttr, OtherType, PointerType, StructType, agree, spec};

/// A variable outside any function. Its other decorations are attributes such as `non_writable`.
#[derive(Op)]
#[op(name = "spirv.GlobalVariable", traits(Symbol), syntax, verify, no_builder)]
pub struct GlobalVariable {
    /// The type of its address.
    #[attr(name = "type")]
    pointer_type: Type,
    sym_name: SymbolName,
    initializer: Option<SymbolRef>,
    location: Option<i32>,
    binding: Option<i32>,
    descriptor_set: Option<i32>,
    built_in: Option<Name>,
    linkage_attributes: Option<LinkageAttr>,
    /// What it holds, if its address is an untyped pointer.
    data_type: Option<Type>,
}

/// The storage class of a typed or untyped pointer.
pub(crate) fn storage_class(ctx: &Context, pointer: Type) -> Option<u32> {
    match PointerType::cast(ctx, pointer) {
        Some(pointer) => Some(pointer.storage_class(ctx)),
        None => crate::enums::STORAGE_CLASS.value_in(ctx, *OtherType::cast(ctx, pointer)?.operands(ctx).first()?),
    }
}

/// Reads `(set, binding)`.
pub(crate) fn parse_binding(parser: &mut Parser) -> Result<(i64, i64)> {
    let number = |parser: &mut Parser| {
        let (loc, number) = (parser.loc(), parser.integer()?);
        let fits = i32::try_from(number).is_ok() || u32::try_from(number).is_ok();
        if fits { Ok(number) } else { Err(parser.error_at(loc, "expected a 32-bit integer")) }
    };
    let (set, binding) = (parser.between("(", ",", number)?, number(parser)?);
    parser.expect(")").map(|()| (set, binding))
}

impl Syntax for GlobalVariableOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        let name = parser.symbol_name()?;
        state.set(parser, Self::SYM_NAME, name);
        if parser.eat("initializer") {
            let name = parser.between("(", ")", Parser::symbol_name)?;
            state.set(parser, Self::INITIALIZER, name);
        }
        if parser.eat("bind") {
            let (set, binding) = parse_binding(parser)?;
            state.set(parser, Self::DESCRIPTOR_SET, set as i32);
            state.set(parser, Self::BINDING, binding as i32);
        }
        if parser.eat("built_in") {
            let name = parser.between("(", ")", Parser::string)?;
            state.set(parser, Self::BUILT_IN, name);
        }
        parser.attr_dict(state)?;
        let ty = parser.colon_type()?;
        state.set(parser, Self::POINTER_TYPE, ty);
        Ok(())
    }

    fn print(self, printer: &mut Printer) {
        let (ir, mut written) = (printer.ir(), vec!["type", "sym_name", "initializer", "built_in"]);
        printer.text(" ").symbol(self.sym_name(ir));
        if let Some(initializer) = self.initializer(ir) {
            printer.text(" initializer(").symbol(initializer).text(")");
        }
        if let Some((set, binding)) = self.descriptor_set(ir).zip(self.binding(ir)) {
            printer.text(" bind(").int(set.into()).text(", ").int(binding.into()).text(")");
            written.extend(["descriptor_set", "binding"]);
        }
        if let Some(name) = self.built_in(ir) {
            printer.text(" built_in(").string(name.bytes(ir)).text(")");
        }
        printer.attr_dict(*self, &written).text(" : ").ty(self.pointer_type(ir));
    }
}

impl Verify for GlobalVariableOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let Some(class) = storage_class(ir, self.pointer_type(ir)) else {
            return Err(self.error(ir, "must have a pointer type"));
        };
        let is_local = class == spec::StorageClass::Function as u32 || class == spec::StorageClass::Generic as u32;
        ensure!(ir, self, !is_local, "cannot have the storage class Function or Generic");
        if let Some(name) = self.initializer(ir) {
            let source = resolve::<Op>(ir, *self, name, "defined")?;
            let fits = source.is::<Self>(ir) || constant_type(ir, source).is_some();
            ensure!(ir, self, fits, "must be initialized by a constant or a global variable");
        }
        Ok(())
    }
}

/// The address of a global variable.
#[derive(Op)]
#[op(name = "spirv.mlir.addressof", traits(Pure), format = "$variable attr-dict `:` type($pointer)", verify, names)]
#[op(builder = address_of)]
pub struct AddressOf {
    variable: SymbolRef,
    pointer: Output,
}

impl Verify for AddressOfOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let ty = resolve::<GlobalVariableOp>(ir, *self, self.variable(ir), "a global variable")?.pointer_type(ir);
        ensure!(ir, self, agree(ir, ty, self.pointer(ir).ty(ir)), "must have the variable's type '{}'", ty.display(ir));
        Ok(())
    }
}

impl NameValues for AddressOfOp {
    fn name_values(self, ir: &Ir, names: &mut ValueNames) {
        // The printer escapes a character such as `@` as digits, and a name must not start with those.
        let name = self.variable(ir).as_str(ir);
        let starts_well = name.starts_with(|first: char| first.is_ascii_alphanumeric() || "_$.- ".contains(first));
        names.set(self.pointer(ir), [if starts_well { "" } else { "_" }, name, "_addr"].concat());
    }
}

/// The value of a specialization constant, or of another constant that has a name.
#[derive(Op)]
#[op(name = "spirv.mlir.referenceof", traits(Pure), format = "$spec_const attr-dict `:` type($reference)", verify)]
#[op(builder = reference_of)]
pub struct ReferenceOf {
    spec_const: SymbolRef,
    reference: Output,
}

impl Verify for ReferenceOfOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let constant = resolve::<Op>(ir, *self, self.spec_const(ir), "a constant")?;
        let Some(ty) = constant_type(ir, constant) else { return Err(self.error(ir, "must refer to a constant")) };
        ensure!(ir, self, ty == self.reference(ir).ty(ir), "must have the constant's type '{}'", ty.display(ir));
        Ok(())
    }
}

/// Stands for a string, a type or a function where an instruction takes one as an operand.
#[derive(Op)]
#[op(name = "spirv.mlir.id", traits(Pure), format = "`(` $target `)` attr-dict `:` type($id)", no_builder)]
pub struct Id {
    target: Attr,
    id: Output,
}

/// Says which struct a reference such as `!spirv.struct<Node>` stands for.
#[derive(Op)]
#[op(name = "spirv.mlir.struct", parents("spirv.module"), format = "$definition attr-dict", verify, no_builder)]
pub struct StructDefinition {
    definition: Type,
}

impl Verify for StructDefinitionOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let defined = StructType::cast(ir, self.definition(ir));
        let fits = defined.is_some_and(|it| it.identifier(ir).is_some() && it.body(ir).is_some());
        ensure!(ir, self, fits, "takes a struct with an identifier and a body");
        Ok(())
    }
}

/// Puts its attributes on a block argument as decorations, since the argument cannot hold them.
#[derive(Op)]
#[op(name = "spirv.mlir.decorate", format = "$target attr-dict `:` type($target)", no_builder)]
pub struct Decorate {
    target: Operand,
}
