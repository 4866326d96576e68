//! What the parameters of debug information may be. The constants of DWARF are kept by name, as nothing computes with them.

use terrace_ir::attr_constraint;
use terrace_ir::prelude::*;

const LOCAL_SCOPES: &[&str] = &["subprogram", "lexical_block", "lexical_block_file"];
const OTHER_SCOPES: &[&str] = &["compile_unit", "file", "module", "namespace", "common_block"];
const TYPES: &[&str] = &["null_type", "basic_type", "derived_type", "composite_type", "subroutine_type", "string_type"];

const NODE_FLAGS: &str = "Zero Bit0 Bit1 Private Protected Public FwdDecl AppleBlock ReservedBit4 Virtual Artificial \
    Explicit Prototyped ObjcClassComplete ObjectPointer Vector StaticMember LValueReference RValueReference \
    ExportSymbols SingleInheritance MultipleInheritance VirtualInheritance IntroducedVirtual BitField NoReturn \
    TypePassByValue TypePassByReference EnumClass Thunk NonTrivial BigEndian LittleEndian AllCallsDescribed";
const SUBPROGRAM_FLAGS: &str =
    "Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive MainSubprogram Deleted ObjCDirect";

/// The name of the attribute's definition after `llvm.di_`.
fn kind(ctx: &Context, attr: Attr) -> Option<&'static str> {
    let AttrKind::Dialect { def, .. } = attr.kind(ctx) else { return None };
    def.name.strip_prefix("llvm.di_")
}

fn is_among(ctx: &Context, attr: Attr, kinds: &[&[&str]]) -> bool {
    kind(ctx, attr).is_some_and(|kind| kinds.iter().any(|kinds| kinds.contains(&kind)))
}

fn are_flags(text: &str, known: &str) -> bool {
    text.split('|').all(|flag| known.split(' ').any(|name| name == flag.trim()))
}

attr_constraint!(/** Any node of debug information. */ pub DebugNode: Attr, "a debug information node", |ctx, attr| {
    kind(ctx, attr).is_some_and(|kind| !kind.contains("expression"))
});
attr_constraint!(/** A type of the source language. */ pub DebugType: Attr, "a debug information type", |ctx, attr| {
    is_among(ctx, attr, &[TYPES])
});
attr_constraint!(/** What names are declared in. */ pub DebugScope: Attr, "a debug information scope", |ctx, attr| {
    is_among(ctx, attr, &[LOCAL_SCOPES, OTHER_SCOPES, TYPES])
});
attr_constraint!(/** A variable, local or global. */ pub DebugVariable: Attr, "a debug information variable", |ctx, attr| {
    is_among(ctx, attr, &[&["local_variable", "global_variable"]])
});
attr_constraint!(/** What tells equal nodes apart. */ pub Identity: Attr, "a distinct attribute", |ctx, attr| {
    matches!(attr.kind(ctx), AttrKind::Distinct { .. })
});
attr_constraint!(/** Such as `"Public|Prototyped"`. */ pub NodeFlags: Keyword, "debug information flags", |ctx, name| {
    are_flags(name.as_str(ctx), NODE_FLAGS)
});
attr_constraint!(/** Such as `"Definition|Optimized"`. */ pub SubprogramFlags: Keyword, "subprogram flags", |ctx, name| {
    are_flags(name.as_str(ctx), SUBPROGRAM_FLAGS)
});
attr_constraint!(/** How much is emitted. */ pub EmissionKind: Keyword, "an emission kind", |ctx, name| {
    ["None", "Full", "LineTablesOnly", "DebugDirectivesOnly"].contains(&name.as_str(ctx))
});
attr_constraint!(/** Which index of names is emitted. */ pub NameTableKind: Keyword, "a name table kind", |ctx, name| {
    ["Default", "GNU", "None", "Apple"].contains(&name.as_str(ctx))
});

macro_rules! dwarf_constants {
    ($($name:ident $prefix:literal $text:literal;)*) => {$(
        attr_constraint!(#[doc = concat!("A `", $prefix, "` constant.")] pub $name: Keyword, $text, |ctx, name| {
            name.as_str(ctx).starts_with($prefix)
        });
    )*};
}

dwarf_constants! {
    DwarfTag "DW_TAG_" "a DW_TAG constant";
    DwarfEncoding "DW_ATE_" "a DW_ATE constant";
    DwarfLanguage "DW_LANG_" "a DW_LANG constant";
    DwarfConvention "DW_CC_" "a DW_CC constant";
    DwarfOperation "DW_OP_" "a DW_OP constant";
}
