//! Constants, and specialization constants.
//!
//! The value of a constant is an attribute that is read against a type: a number, dense elements, a list with a value
//! for each part, `#spirv.null`, `#spirv.undef`, or a reference to a constant of the module.

use terrace_ir::prelude::*;

use crate::{CooperativeMatrixType, NullAttr, UndefinedAttr, part_count, part_type};

/// A constant.
#[derive(Op)]
#[op(name = "spirv.Constant", traits(Pure, ConstantLike), syntax, verify, names, builder = constant)]
pub struct Constant {
    value: Attr,
    constant: Output,
}

pub(crate) fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    fits(b, None, value, ty).then(|| constant(b, value, ty))
}

/// The type of the constant that `symbol` defines, if it defines one.
pub(crate) fn constant_type(ir: &Ir, symbol: Op) -> Option<Type> {
    if let Some(scalar) = symbol.cast::<SpecConstantOp>(ir) {
        return scalar.default_value(ir).ty(ir);
    }
    let is_constant = symbol.is::<SpecConstantCompositeOp>(ir)
        || symbol.is::<SpecConstantReplicateOp>(ir)
        || symbol.is::<GlobalConstantOp>(ir);
    symbol.attr(ir, "type").filter(|_| is_constant)?.as_type(ir)
}

/// The scalar type in a nest of arrays, matrices and vectors, and how often it occurs.
fn flattened(ctx: &Context, mut ty: Type) -> Option<(Type, usize)> {
    let mut count = 1usize;
    while let Some(part) = part_type(ctx, ty, 0) {
        if ty.is::<crate::StructType>(ctx) {
            return None;
        }
        (count, ty) = (count.checked_mul(part_count(ctx, ty)?)?, part);
    }
    Some((ty, count))
}

/// Whether `value` can be a constant of type `ty`. References are looked up from `user`.
fn fits(ir: &Ir, user: Option<Op>, value: Attr, ty: Type) -> bool {
    match value.kind(ir) {
        AttrKind::Int { ty: own, .. } | AttrKind::WideInt { ty: own, .. } | AttrKind::Float { ty: own, .. } => {
            own == ty && ty != Type::INDEX
        }
        AttrKind::Dense { ty: own, splat, .. } => match CooperativeMatrixType::cast(ir, ty) {
            Some(matrix) => splat && matrix.element(ir) == own.element(ir),
            None => {
                let count = own.element_count(ir).map(|count| (own.element(ir), count as usize));
                part_count(ir, ty).is_some() && flattened(ir, ty) == count
            }
        },
        AttrKind::Array(parts) => all_fit(ir, user, parts, ty),
        AttrKind::SymbolRef { root, .. } => {
            let symbol = user.and_then(|user| ir.lookup_symbol(user, root));
            let own =
                |op: Op| constant_type(ir, op).or(op.cast::<super::GlobalVariableOp>(ir).map(|it| it.pointer_type(ir)));
            symbol.and_then(own) == Some(ty)
        }
        _ => NullAttr::cast(ir, value).is_some() || UndefinedAttr::cast(ir, value).is_some(),
    }
}

fn all_fit(ir: &Ir, user: Option<Op>, parts: &[Attr], ty: Type) -> bool {
    let part_fits = |(index, &part)| part_type(ir, ty, index).is_some_and(|ty| fits(ir, user, part, ty));
    part_count(ir, ty).map_or(!parts.is_empty(), |count| count == parts.len())
        && parts.iter().enumerate().all(part_fits)
}

/// The type that `value` tells by itself.
fn evident_type(ctx: &Context, value: Attr) -> Option<Type> {
    value.ty(ctx).filter(|&ty| ty != Type::NONE && !ty.is_tensor(ctx))
}

impl Syntax for ConstantOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        // Else the type after `#spirv.null` would be taken for the attribute's own.
        let value = if parser.at("#spirv") { parser.attr_of_type(Type::NONE)? } else { parser.attr()? };
        state.set(parser, Self::VALUE, value);
        let evident = evident_type(parser, value).filter(|_| !parser.at(":"));
        state.types.push(evident.map_or_else(|| parser.colon_type(), Ok)?);
        parser.attr_dict(state)
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        let (value, ty) = (self.value(ir), self.constant(ir).ty(ir));
        printer.text(" ").attr(value);
        if evident_type(ir, value) != Some(ty) {
            printer.text(" : ").ty(ty);
        }
        printer.attr_dict(*self, &["value"]);
    }
}

impl Verify for ConstantOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let ty = self.constant(ir).ty(ir);
        ensure!(ir, self, fits(ir, Some(*self), self.value(ir), ty), "has a value that is no '{}'", ty.display(ir));
        Ok(())
    }
}

impl NameValues for ConstantOp {
    fn name_values(self, ir: &Ir, names: &mut ValueNames) {
        let (result, value) = (self.constant(ir), self.value(ir));
        let ty = result.ty(ir);
        let name = match (value.as_bool(), value.as_i64(ir)) {
            (Some(truth), _) => truth.to_string(),
            // This is most of them, and displaying a type is slow.
            (_, Some(number)) if ty == Type::I32 => ["cst", &number.to_string(), "_i32"].concat(),
            (_, Some(number)) if ty.is_unsigned_int(ir) => format!("cst{}_{}", number as u64, ty.display(ir)),
            (_, Some(number)) => format!("cst{number}_{}", ty.display(ir)),
            _ if ty.is_int(ir) || ty.is_float(ir) => format!("cst_{}", ty.display(ir)),
            _ if ty.is_vector(ir) && ty.rank(ir) == 1 => {
                format!("cst_vec_{}x{}", ty.shape(ir)[0], ty.element(ir).display(ir))
            }
            _ => "cst".into(),
        };
        names.set(result, name);
    }
}

/// A composite constant in which each part has one value.
#[derive(Op)]
#[op(name = "spirv.EXT.ConstantCompositeReplicate", traits(Pure), verify, no_builder)]
#[op(format = "` ` `[` $value `]` `:` type($replicated_constant) attr-dict")]
pub struct ConstantReplicate {
    value: Attr,
    replicated_constant: Output,
}

/// How many composites, one in the other, repeat `value` to make a `ty`.
pub(crate) fn replication_depth(ir: &Ir, user: Op, value: Attr, ty: Type) -> Option<usize> {
    let parts = std::iter::successors(part_type(ir, ty, 0), |&ty| part_type(ir, ty, 0));
    parts.into_iter().position(|part| fits(ir, Some(user), value, part)).map(|position| position + 1)
}

impl Verify for ConstantReplicateOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let depth = replication_depth(ir, *self, self.value(ir), self.replicated_constant(ir).ty(ir));
        ensure!(ir, self, depth.is_some(), "has a value that is no part of its type");
        Ok(())
    }
}

/// A scalar that the client may set when it creates a pipeline.
#[derive(Op)]
#[op(name = "spirv.SpecConstant", traits(Symbol), syntax, verify, no_builder)]
pub struct SpecConstant {
    sym_name: SymbolName,
    default_value: TypedAttr,
}

impl Syntax for SpecConstantOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        let name = parser.symbol_name()?;
        state.set(parser, Self::SYM_NAME, name);
        if parser.eat("spec_id") {
            let id = parser.between("(", ")", Parser::attr)?;
            state.add_attrs(parser, &[(Name::new(parser, "spec_id"), id)]);
        }
        parser.expect("=")?;
        state.slots[Self::DEFAULT_VALUE.index()] = Some(parser.attr()?);
        parser.attr_dict(state)
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        printer.text(" ").symbol(self.sym_name(ir));
        if let Some(id) = self.attr(ir, "spec_id") {
            printer.text(" spec_id(").attr_without_type(id).text(")");
        }
        printer.text(" = ").attr(self.default_value(ir)).attr_dict(*self, &["sym_name", "default_value", "spec_id"]);
    }
}

impl Verify for SpecConstantOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let is_scalar = self.default_value(ir).ty(ir).is_some_and(|ty| ty.is_int(ir) || ty.is_float(ir));
        ensure!(ir, self, is_scalar, "default value can only be a bool, integer, or float scalar");
        let id_fits = self.attr(ir, "spec_id").is_none_or(|id| id.as_i64(ir).is_some_and(|id| id >= 0));
        ensure!(ir, self, id_fits, "must have a `spec_id` that is a number, and not negative");
        Ok(())
    }
}

/// A composite of specialization constants and plain values.
#[derive(Op)]
#[op(name = "spirv.SpecConstantComposite", traits(Symbol), syntax(parse_composite, print_composite), verify)]
#[op(no_builder)]
pub struct SpecConstantComposite {
    #[attr(name = "type")]
    composite_type: Type,
    sym_name: SymbolName,
    constituents: ArrayAttr,
}

/// A composite in which each part is one specialization constant.
#[derive(Op)]
#[op(name = "spirv.EXT.SpecConstantCompositeReplicate", traits(Symbol), syntax(parse_composite, print_composite))]
#[op(verify, no_builder)]
pub struct SpecConstantReplicate {
    #[attr(name = "type")]
    composite_type: Type,
    sym_name: SymbolName,
    constituent: Attr,
}

fn parse_composite(parser: &mut Parser, state: &mut OpState) -> Result<()> {
    let name = parser.symbol_name()?;
    let parts = match state.def == SpecConstantCompositeOp::DEF {
        true => parser.delimited("(", ")", Parser::attr).map(|parts| Attr::array(parser, &parts))?,
        false => parser.between("(", ")", Parser::attr)?,
    };
    parser.attr_dict(state)?;
    let ty = parser.colon_type()?;
    state.slots.copy_from_slice(&[Attr::of_type(parser, ty), name.attr(), parts].map(Some));
    Ok(())
}

fn print_composite(printer: &mut Printer, op: Op) {
    let ir = printer.ir();
    let &[Some(ty), Some(name), Some(parts)] = op.slots(ir) else { return };
    printer.text(" ").symbol(name.as_name(ir).expect("the op has been verified"));
    let list = parts.as_array(ir).filter(|_| op.is::<SpecConstantCompositeOp>(ir));
    printer.text(" (").list(list.unwrap_or(&[parts]), |p, &part| p.attr(part)).text(")");
    printer.attr_dict(op, &["type", "sym_name", "constituents", "constituent"]).text(" : ").attr(ty);
}

impl Verify for SpecConstantCompositeOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let ty = self.composite_type(ir);
        let fit = all_fit(ir, Some(*self), self.constituents(ir), ty);
        ensure!(ir, self, fit, "has constituents that make no '{}'", ty.display(ir));
        Ok(())
    }
}

impl Verify for SpecConstantReplicateOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let depth = replication_depth(ir, *self, self.constituent(ir), self.composite_type(ir));
        ensure!(ir, self, depth == Some(1), "has a constituent that is no part of its type");
        Ok(())
    }
}

/// A constant of the module that its region computes: an operation on specialization constants, or a value that has
/// decorations or initializes a variable.
#[derive(Op)]
#[op(name = "spirv.GlobalConstant", traits(IsolatedFromAbove, NoRegionArguments, Symbol), verify, no_builder)]
#[op(format = "$sym_name `:` $constant_type attr-dict-with-keyword $body")]
pub struct GlobalConstant {
    #[attr(name = "type")]
    constant_type: Type,
    sym_name: SymbolName,
    body: SingleBlock,
}

fn verify_yield(ir: &Ir, op: Op, ty: Type) -> Result<()> {
    let last = op.region_at(ir, 0).block(ir).last_op(ir).and_then(|last| last.cast::<YieldOp>(ir));
    ensure!(ir, op, last.is_some_and(|last| last.yielded(ir).ty(ir) == ty), "must yield a '{}'", ty.display(ir));
    Ok(())
}

impl Verify for GlobalConstantOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_yield(ir, *self, self.constant_type(ir))
    }
}

/// An operation on specialization constants, written where it is used.
#[derive(Op)]
#[op(name = "spirv.SpecConstantOperation", traits(Pure, NoRegionArguments), syntax, verify, no_builder)]
pub struct SpecConstantOperation {
    result: Output,
    body: SingleBlock,
}

impl Syntax for SpecConstantOperationOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        if !parser.eat("wraps") {
            state.regions.push(parser.region()?);
            state.types.push(parser.colon_type()?);
            return parser.attr_dict(state);
        }
        let (loc, name) = (parser.loc(), parser.string()?);
        let def = crate::DIALECT.find_op(name.as_str(parser));
        let mut inner = OpState::new(def.ok_or_else(|| parser.error_at(loc, "expected an op of SPIR-V"))?, loc);
        let operands = parser.operands_in("(", ")")?;
        parser.properties(&mut inner)?;
        parser.attr_dict(&mut inner)?;
        parser.expect(":")?;
        let (inputs, results) = parser.function_type()?;
        if results.len() != 1 {
            return Err(parser.error_at(loc, "expected an op with one result"));
        }
        parser.add_operands(&mut inner, &operands, &inputs)?;
        (inner.types, state.types) = (results.clone(), results);
        let body = parser.empty_region();
        let block = parser.new_block(body, &[], loc);
        if !inner.operands.iter().all(|value| value.can_be_used_in(block)) {
            return Err(parser.error_at(loc, "uses a value from outside the function"));
        }
        let result = parser.create_op(&inner, Point::End(block)).result_at(parser, 0);
        yield_(&mut Builder::new(parser, Point::End(block), loc), result);
        state.regions.push(body);
        parser.attr_dict(state)
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        match self.body(ir).ops(ir).collect::<Vec<_>>()[..] {
            [inner, last] if inner.results(ir).get(0) == Some(last.operand(ir, 0)) && inner.regions(ir).is_empty() => {
                printer.text(" wraps ").generic_op(inner);
            }
            _ => _ = printer.text(" ").region(self.body(ir)).text(" : ").ty(self.result(ir).ty(ir)),
        }
        printer.attr_dict(*self, &[]);
    }
}

impl Verify for SpecConstantOperationOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_yield(ir, *self, self.result(ir).ty(ir))
    }
}

/// Gives the value of the constant around it.
#[derive(Op)]
#[op(name = "spirv.mlir.yield", traits(Pure, Terminator), format = "attr-dict $yielded `:` type($yielded)")]
#[op(parents("spirv.SpecConstantOperation", "spirv.GlobalConstant"), builder = yield_)]
pub struct Yield {
    yielded: Operand,
}
