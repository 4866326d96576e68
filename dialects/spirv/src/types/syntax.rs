//! How the types are written.

use terrace_ir::prelude::*;

use super::*;
use crate::enums::{ACCESS_QUALIFIER, DECORATION, DIM, IMAGE_FORMAT, MATRIX_USE, SCOPE, STORAGE_CLASS};

/// Reads `, decoration` as often as it is there, and `>`.
fn parse_tail(parser: &mut Parser) -> Result<Vec<Attr>> {
    let mut decorations = Vec::new();
    while parser.eat(",") {
        decorations.push(TypeDecoration::parse(parser)?);
    }
    parser.expect(">")?;
    Ok(decorations)
}

fn print_tail(printer: &mut Printer, decorations: &[Attr]) {
    for &decoration in decorations {
        TypeDecoration::of(printer.ctx(), decoration).print(printer.text(", "));
    }
    printer.text(">");
}

/// Reads a type that SPIR-V can express.
fn parse_element(parser: &mut Parser) -> Result<Type> {
    let (loc, ty) = (parser.loc(), parser.ty()?);
    let fits = match ty.kind(parser) {
        TypeKind::Integer { .. } | TypeKind::Float(_) | TypeKind::None | TypeKind::Function { .. } => true,
        TypeKind::Vector { shape, .. } => shape.len() == 1,
        TypeKind::Dialect { def, .. } => std::ptr::eq(def.dialect, &crate::DIALECT),
        _ => false,
    };
    match fits {
        true => Ok(ty),
        false => Err(parser.error_at(loc, format!("cannot use '{}' to compose SPIR-V types", ty.display(parser)))),
    }
}

/// Reads `count` sizes, each with the `x` after it.
fn parse_sizes(parser: &mut Parser, count: usize) -> Result<Vec<i64>> {
    let (loc, sizes) = (parser.loc(), parser.dimensions()?);
    match sizes.len() == count && sizes.iter().all(|&size| size > 0) {
        true => Ok(sizes),
        false => Err(parser.error_at(loc, format!("expected {count} size(s) greater than 0"))),
    }
}

impl ParamSyntax for PointerType {
    fn parse(parser: &mut Parser) -> Result<Self> {
        let pointee = parser.between("<", ",", parse_element)?;
        let (class, decorations) = (STORAGE_CLASS.parse(parser)?, parse_tail(parser)?);
        Ok(Self::new(parser, pointee, class, &decorations))
    }

    fn print(self, printer: &mut Printer) {
        let ctx = printer.ctx();
        STORAGE_CLASS.print(printer.text("<").ty(self.pointee(ctx)).text(", "), self.storage_class(ctx));
        print_tail(printer, self.decorations(ctx));
    }
}

impl ParamSyntax for FixedArrayType {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.expect("<")?;
        let length = match parser.optional_symbol_name()? {
            Some(name) => parser.expect("x").map(|()| Attr::symbol_ref(parser, name))?,
            None => parse_sizes(parser, 1).map(|sizes| Attr::int(parser, Type::I64, sizes[0]))?,
        };
        let (element, decorations) = (parse_element(parser)?, parse_tail(parser)?);
        Ok(Self::new(parser, length, element, &decorations))
    }

    fn print(self, printer: &mut Printer) {
        let ctx = printer.ctx();
        printer.text("<").attr_without_type(self.length(ctx)).text(" x ").ty(self.element(ctx));
        print_tail(printer, self.decorations(ctx));
    }
}

impl ParamSyntax for RuntimeArrayType {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.expect("<")?;
        let (element, decorations) = (parse_element(parser)?, parse_tail(parser)?);
        Ok(Self::new(parser, element, &decorations))
    }

    fn print(self, printer: &mut Printer) {
        let ctx = printer.ctx();
        print_tail(printer.text("<").ty(self.element(ctx)), self.decorations(ctx));
    }
}

/// Reads a decoration of a member, where a bare number is the offset.
fn parse_member_decoration(parser: &mut Parser) -> Result<Attr> {
    match parser.optional_integer()? {
        Some(offset) => Ok(TypeDecoration::attr(parser, "Offset", &[Attr::int(parser, Type::I64, offset)])),
        None => TypeDecoration::parse(parser),
    }
}

/// Puts the offset first. MLIR sorts the other decorations only in a struct without an identifier.
pub(crate) fn order_decorations(ctx: &Context, decorations: &mut [Attr], sorted: bool) {
    decorations.sort_by_key(|&attr| match TypeDecoration::of(ctx, attr).name {
        "Offset" => None,
        name if sorted => Some(DECORATION.value_of(name).unwrap_or(u32::MAX)),
        _ => Some(0),
    });
}

impl ParamSyntax for StructType {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.expect("<")?;
        let identifier = (!parser.at("(")).then(|| parser.keyword_or_string()).transpose()?;
        if identifier.is_some() {
            if parser.eat(">") {
                return Ok(Self::new(parser, identifier, None, &[], &[]));
            }
            parser.expect(",")?;
        }
        let members = parser.delimited("(", ")", |parser| {
            let (ty, mut list) = (parse_element(parser)?, Vec::new());
            if parser.at("[") {
                list = parser.delimited("[", "]", parse_member_decoration)?;
            }
            order_decorations(parser, &mut list, identifier.is_none());
            Ok((ty, Attr::array(parser, &list)))
        })?;
        let (members, lists): (Vec<Type>, Vec<Attr>) = members.into_iter().unzip();
        let decorations = parse_tail(parser)?;
        Ok(Self::new(parser, identifier, Some(Type::new(parser, TypeKind::Tuple(&members))), &lists, &decorations))
    }

    fn print(self, printer: &mut Printer) {
        let ctx = printer.ctx();
        printer.text("<");
        if let Some(identifier) = self.identifier(ctx) {
            printer.name(identifier).text_if(self.body(ctx).is_some(), ", ");
        }
        if self.body(ctx).is_some() {
            printer.text("(").list(self.members(ctx).iter().enumerate(), |printer, (member, &ty)| {
                let list = self.decorations_of(ctx, member);
                printer.ty(ty).text_if(!list.is_empty(), " [").list(list, |printer, &attr| {
                    match TypeDecoration::of(ctx, attr) {
                        TypeDecoration { name: "Offset", parameters: &[offset] } if offset.as_i64(ctx).is_some() => {
                            _ = printer.attr_without_type(offset)
                        }
                        other => other.print(printer),
                    }
                    printer
                });
                printer.text_if(!list.is_empty(), "]")
            });
            printer.text(")");
        }
        print_tail(printer, self.decorations(ctx));
    }
}

impl ParamSyntax for MatrixType {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.expect("<")?;
        let (sizes, column) = (parse_sizes(parser, 1)?, parse_element(parser)?);
        parser.expect(">")?;
        Ok(Self::new(parser, sizes[0], column))
    }

    fn print(self, printer: &mut Printer) {
        let ctx = printer.ctx();
        printer.text("<").int(self.columns(ctx)).text(" x ").ty(self.column(ctx)).text(">");
    }
}

impl ParamSyntax for CooperativeMatrixType {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.expect("<")?;
        let (sizes, element) = (parse_sizes(parser, 2)?, parse_element(parser)?);
        let scope = parser.between(",", ",", |parser| SCOPE.parse(parser))?;
        let usage = MATRIX_USE.parse(parser)?;
        let (Ok(rows), Ok(columns)) = (i32::try_from(sizes[0]), i32::try_from(sizes[1])) else {
            return Err(parser.error("the matrix is too large"));
        };
        parser.expect(">")?;
        Ok(Self::new(parser, element, &[scope as i32, rows, columns, usage as i32]))
    }

    fn print(self, printer: &mut Printer) {
        let ctx = printer.ctx();
        let &[scope, rows, columns, usage] = self.parameters(ctx) else { return };
        printer.text("<").shape_prefix(&[rows.into(), columns.into()]).ty(self.element(ctx));
        SCOPE.print(printer.text(", "), scope as u32);
        MATRIX_USE.print(printer.text(", "), usage as u32);
        printer.text(">");
    }
}

/// The words for the four literals of an image type that follow its dimensions.
pub(crate) const IMAGE_PROPERTIES: [&[&str]; 4] = [
    &["NoDepth", "IsDepth", "DepthUnknown"],
    &["NonArrayed", "Arrayed"],
    &["SingleSampled", "MultiSampled"],
    &["SamplerUnknown", "NeedSampler", "NoSampler"],
];

impl ParamSyntax for ImageType {
    fn parse(parser: &mut Parser) -> Result<Self> {
        let element = parser.between("<", ",", parse_element)?;
        let mut parameters = vec![DIM.parse(parser)? as i32];
        for words in IMAGE_PROPERTIES {
            parser.expect(",")?;
            let found = words.iter().position(|word| parser.eat(word));
            parameters.push(found.ok_or_else(|| parser.expected(words.join(" or ")))? as i32);
        }
        parser.expect(",")?;
        parameters.push(IMAGE_FORMAT.parse(parser)? as i32);
        if parser.eat(",") {
            parameters.push(ACCESS_QUALIFIER.parse(parser)? as i32);
        }
        parser.expect(">")?;
        Ok(Self::new(parser, element, &parameters))
    }

    fn print(self, printer: &mut Printer) {
        let ctx = printer.ctx();
        printer.text("<").ty(self.element(ctx));
        for (position, &value) in self.parameters(ctx).iter().enumerate() {
            printer.text(", ");
            match position {
                0 => DIM.print(printer, value as u32),
                1..=4 => _ = printer.text(IMAGE_PROPERTIES[position - 1].get(value as usize).unwrap_or(&"?")),
                5 => IMAGE_FORMAT.print(printer, value as u32),
                _ => ACCESS_QUALIFIER.print(printer, value as u32),
            }
        }
        printer.text(">");
    }
}

impl ParamSyntax for OtherType {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.expect("<")?;
        let (loc, name, mut operands) = (parser.loc(), parser.keyword()?, Vec::new());
        if crate::instructions::type_instruction(name).is_none() {
            return Err(parser.error_at(loc, format!("there is no instruction 'OpType{name}'")));
        }
        while parser.eat(",") {
            operands.push(parser.attr()?);
        }
        parser.expect(">")?;
        Ok(Self::new(parser, Name::new(parser, name), &operands))
    }

    fn print(self, printer: &mut Printer) {
        let ctx = printer.ctx();
        printer.text("<").name(self.instruction(ctx));
        self.operands(ctx).iter().for_each(|&operand| _ = printer.text(", ").attr(operand));
        printer.text(">");
    }
}
