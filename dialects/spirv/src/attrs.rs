//! The attributes that a module's contents use, other than enumerations.

use terrace_ir::prelude::*;

use crate::enums::{CAPABILITY, LINKAGE_TYPE, LinkageType};

/// `#spirv.vce<v1.3, [Shader], [SPV_KHR_8bit_storage]>`: the version, capabilities and extensions of a module.
#[derive(Attr)]
#[attribute(name = "spirv.vce", syntax)]
pub struct Requirements {
    /// The number after `1.`.
    minor_version: i32,
    capabilities: Vec<Name>,
    extensions: Vec<Name>,
}

/// The newest version is 1.6.
pub(crate) const NEWEST_MINOR_VERSION: i32 = 6;

impl ParamSyntax for RequirementsAttr {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.expect("<")?;
        let (loc, version) = (parser.loc(), parser.keyword()?);
        let minor = version.strip_prefix("v1.").and_then(|minor| minor.parse().ok());
        let minor = minor.filter(|minor| (0..=NEWEST_MINOR_VERSION).contains(minor));
        let minor = minor.ok_or_else(|| parser.error_at(loc, format!("unknown version: {version}")))?;
        parser.expect(",")?;
        let capabilities = parser.delimited("[", "]", |parser| {
            let (loc, name) = (parser.loc(), parser.keyword()?);
            let known = CAPABILITY.value_of(name).map(|_| Name::new(parser, name));
            known.ok_or_else(|| parser.error_at(loc, format!("unknown capability: {name}")))
        })?;
        parser.expect(",")?;
        let extensions = parser.delimited("[", "]", Parser::keyword_or_string)?;
        parser.expect(">")?;
        Ok(Self::new(parser, minor, &capabilities, &extensions))
    }

    fn print(self, printer: &mut Printer) {
        let ctx = printer.ctx();
        printer.text("<v1.").int(self.minor_version(ctx).into());
        printer.text(", [").list(self.capabilities(ctx), |p, name| p.name(name));
        printer.text("], [").list(self.extensions(ctx), |p, name| p.name(name)).text("]>");
    }
}

/// `#spirv.linkage_attributes<linkage_name = "f", linkage_type = <Export>>`: how a linker sees a symbol.
#[derive(Attr)]
#[attribute(name = "spirv.linkage_attributes", syntax)]
pub struct Linkage {
    linkage_name: Name,
    linkage_type: LinkageType,
}

impl ParamSyntax for LinkageAttr {
    fn parse(parser: &mut Parser) -> Result<Self> {
        let (loc, mut name, mut kind) = (parser.loc(), None, None);
        parser.delimited("<", ">", |parser| {
            if parser.eat("linkage_name") {
                parser.expect("=")?;
                name = Some(parser.string()?);
            } else {
                parser.expect("linkage_type")?;
                parser.expect("=")?;
                let attr = LINKAGE_TYPE.parse_stripped(parser)?;
                kind = LINKAGE_TYPE.value_in(parser, attr);
            }
            Ok(())
        })?;
        let both = name.zip(kind).map(|(name, kind)| Self::new(parser, name, kind));
        both.ok_or_else(|| parser.error_at(loc, "expected both `linkage_name` and `linkage_type`"))
    }

    fn print(self, printer: &mut Printer) {
        let ctx = printer.ctx();
        printer.text("<linkage_name = ").string(self.linkage_name(ctx).bytes(ctx)).text(", linkage_type = <");
        LINKAGE_TYPE.print(printer, self.linkage_type(ctx));
        printer.text(">>");
    }
}

/// `#spirv.null`: the constant of any type in which all is zero.
#[derive(Attr)]
#[attribute(name = "spirv.null")]
#[non_exhaustive]
pub struct Null {}

/// `#spirv.undef`: a part of a composite constant that may have any value.
#[derive(Attr)]
#[attribute(name = "spirv.undef")]
#[non_exhaustive]
pub struct Undefined {}

/// An `i32` attribute with the bits of a literal word.
pub(crate) fn word_attr(ctx: &Context, word: u32) -> Attr {
    Attr::int(ctx, Type::I32, word.into())
}

/// The literal word in an integer attribute, if it fits one as a signed or an unsigned number.
pub(crate) fn attr_word(ctx: &Context, attr: Attr) -> Option<u32> {
    let value = attr.as_i64(ctx)?;
    (i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&value).then_some(value as u32)
}
