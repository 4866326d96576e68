//! What accesses say about the memory that they may share: by the types of the source language, or by scopes.

use terrace_ir::prelude::*;

use super::named_for_kind;

/// A set of accesses that a loop annotation can name.
#[derive(Attr)]
#[attribute(name = "llvm.access_group", format = "`<` struct(params) `>`", alias)]
pub struct AccessGroup {
    id: Attr,
}

/// A set of scopes that can be compared.
#[derive(Attr)]
#[attribute(name = "llvm.alias_scope_domain", format = "`<` struct(params) `>`", alias)]
pub struct AliasScopeDomain {
    id: Attr,
    description: Option<Name>,
}

/// A set of accesses that others can promise not to alias.
#[derive(Attr)]
#[attribute(name = "llvm.alias_scope", format = "`<` struct(params) `>`", alias)]
pub struct AliasScope {
    id: Attr,
    domain: AliasScopeDomainAttr,
    description: Option<Name>,
}

/// The root of a tree of types. Types of different trees may alias.
#[derive(Attr)]
#[attribute(name = "llvm.tbaa_root", format = "(`<` struct(params)^ `>`)?", alias)]
pub struct TbaaRoot {
    id: Option<Name>,
}

/// The parent of a scalar type or a field of a struct, with its offset.
#[derive(Attr)]
#[attribute(name = "llvm.tbaa_member", format = "`<` params `>`")]
pub struct TbaaMember {
    node: Attr,
    offset: i64,
}

/// A type of the source language.
#[derive(Attr)]
#[attribute(name = "llvm.tbaa_type_desc", format = "`<` struct($id, custom<Members>($members)) `>`", alias)]
pub struct TbaaType {
    id: Name,
    members: Vec<TbaaMemberAttr>,
}

/// An access of `access_type` at `offset` in an object of `base_type`.
#[derive(Attr)]
#[attribute(name = "llvm.tbaa_tag", format = "`<` struct(params) `>`", alias)]
pub struct TbaaTag {
    base_type: TbaaTypeAttr,
    access_type: TbaaTypeAttr,
    offset: i64,
    #[attr(default = false)]
    constant: bool,
}

named_for_kind!(AccessGroupAttr, AliasScopeDomainAttr, AliasScopeAttr, TbaaRootAttr, TbaaTypeAttr, TbaaTagAttr);

/// `{<#root, 0>, <#int, 4>}`.
struct Members;

impl Directive for Members {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let members = p.delimited("{", "}", Parser::field::<TbaaMemberAttr>)?;
        args.set::<Vec<TbaaMemberAttr>>(p, 0, &members);
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        p.text("{").list(args.get::<ArrayAttr>(0).unwrap_or_default(), |p, &member| p.stripped_attr(member)).text("}");
    }
}
