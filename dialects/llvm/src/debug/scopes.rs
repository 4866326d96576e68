//! What the names of the source program are declared in.

use terrace_ir::prelude::*;

use super::{
    DebugNode, DebugScope, DiGlobalVariableAttr, DiSubroutineTypeAttr, DwarfLanguage, EmissionKind, Identity,
    NameTableKind, SubprogramFlags,
};
use crate::attrs::named_for_kind;

/// A source file: `#llvm.di_file<"main.c" in "/src">`.
#[derive(Attr)]
#[attribute(name = "llvm.di_file", format = "`<` $name `in` $directory `>`", alias)]
pub struct DiFile {
    name: Name,
    directory: Name,
}

/// One run of a front end.
#[derive(Attr)]
#[attribute(name = "llvm.di_compile_unit", format = "`<` struct(params) `>`", alias)]
pub struct DiCompileUnit {
    id: Identity,
    #[attr(name = "sourceLanguage")]
    source_language: DwarfLanguage,
    file: DiFileAttr,
    producer: Option<Name>,
    #[attr(name = "isOptimized")]
    is_optimized: bool,
    #[attr(name = "emissionKind")]
    emission_kind: EmissionKind,
    #[attr(name = "nameTableKind")]
    name_table_kind: Option<NameTableKind>,
    #[attr(name = "splitDebugFilename")]
    split_debug_filename: Option<Name>,
}

/// A function. Inside itself, it is a node with only `recId` and `isRecSelf`.
#[derive(Attr)]
#[attribute(name = "llvm.di_subprogram", format = "`<` struct(params) `>`", alias)]
pub struct DiSubprogram {
    #[attr(name = "recId")]
    rec_id: Option<Identity>,
    #[attr(name = "isRecSelf", default = false)]
    is_rec_self: bool,
    id: Option<Identity>,
    #[attr(name = "compileUnit")]
    compile_unit: Option<DiCompileUnitAttr>,
    scope: Option<DebugScope>,
    name: Option<Name>,
    #[attr(name = "linkageName")]
    linkage_name: Option<Name>,
    file: Option<DiFileAttr>,
    #[attr(default = 0)]
    line: i64,
    #[attr(name = "scopeLine", default = 0)]
    scope_line: i64,
    #[attr(name = "subprogramFlags")]
    subprogram_flags: Option<SubprogramFlags>,
    #[attr(name = "type")]
    ty: Option<DiSubroutineTypeAttr>,
    #[attr(name = "retainedNodes")]
    retained_nodes: Option<Vec<DebugNode>>,
    annotations: Option<Vec<DebugNode>>,
}

/// A block of statements.
#[derive(Attr)]
#[attribute(name = "llvm.di_lexical_block", format = "`<` struct(params) `>`", alias)]
pub struct DiLexicalBlock {
    scope: DebugScope,
    file: Option<DiFileAttr>,
    #[attr(default = 0)]
    line: i64,
    #[attr(default = 0)]
    column: i64,
}

/// A part of a block that is in another file, or is one of several on a line.
#[derive(Attr)]
#[attribute(name = "llvm.di_lexical_block_file", format = "`<` struct(params) `>`", alias)]
pub struct DiLexicalBlockFile {
    scope: DebugScope,
    file: Option<DiFileAttr>,
    discriminator: i64,
}

/// A namespace of C++ or a module of Rust.
#[derive(Attr)]
#[attribute(name = "llvm.di_namespace", format = "`<` struct(params) `>`", alias)]
pub struct DiNamespace {
    name: Option<Name>,
    scope: Option<DebugScope>,
    #[attr(name = "exportSymbols")]
    export_symbols: bool,
}

/// A module of Fortran, Swift or Clang.
#[derive(Attr)]
#[attribute(name = "llvm.di_module", format = "`<` struct(params) `>`", alias)]
pub struct DiModule {
    file: Option<DiFileAttr>,
    scope: Option<DebugScope>,
    name: Option<Name>,
    #[attr(name = "configMacros")]
    config_macros: Option<Name>,
    #[attr(name = "includePath")]
    include_path: Option<Name>,
    #[attr(name = "apinotes")]
    api_notes: Option<Name>,
    #[attr(default = 0)]
    line: i64,
    #[attr(name = "isDecl", default = false)]
    is_decl: bool,
}

/// A common block of Fortran.
#[derive(Attr)]
#[attribute(name = "llvm.di_common_block", format = "`<` struct(params) `>`", alias)]
pub struct DiCommonBlock {
    scope: DebugScope,
    decl: Option<DiGlobalVariableAttr>,
    name: Name,
    file: Option<DiFileAttr>,
    #[attr(default = 0)]
    line: i64,
}

named_for_kind!(
    DiFileAttr,
    DiCompileUnitAttr,
    DiSubprogramAttr,
    DiLexicalBlockAttr,
    DiLexicalBlockFileAttr,
    DiNamespaceAttr,
    DiModuleAttr,
    DiCommonBlockAttr
);
