//! The variables, labels and imports of the source program.

use terrace_ir::prelude::*;

use super::{DebugNode, DebugScope, DebugType, DiExpressionAttr, DiFileAttr, DwarfTag, NodeFlags};
use crate::attrs::named_for_kind;

/// A variable of a function, or its argument number `arg`, from 1.
#[derive(Attr)]
#[attribute(name = "llvm.di_local_variable", format = "`<` struct(params) `>`", alias)]
pub struct DiLocalVariable {
    scope: DebugScope,
    name: Option<Name>,
    file: Option<DiFileAttr>,
    #[attr(default = 0)]
    line: i64,
    #[attr(default = 0)]
    arg: i64,
    #[attr(name = "alignInBits", default = 0)]
    align_in_bits: i64,
    #[attr(name = "type")]
    ty: Option<DebugType>,
    flags: Option<NodeFlags>,
}

/// A variable outside any call.
#[derive(Attr)]
#[attribute(name = "llvm.di_global_variable", format = "`<` struct(params) `>`", alias)]
pub struct DiGlobalVariable {
    scope: Option<DebugScope>,
    name: Option<Name>,
    #[attr(name = "linkageName")]
    linkage_name: Option<Name>,
    file: DiFileAttr,
    line: i64,
    #[attr(name = "type")]
    ty: DebugType,
    #[attr(name = "isLocalToUnit", default = false)]
    is_local_to_unit: bool,
    #[attr(name = "isDefined", default = false)]
    is_defined: bool,
    #[attr(name = "alignInBits", default = 0)]
    align_in_bits: i64,
}

/// A global variable, and how it is found from the address of an `llvm.mlir.global`.
#[derive(Attr)]
#[attribute(name = "llvm.di_global_variable_expression", format = "`<` struct(params) `>`", alias)]
pub struct DiGlobalVariableExpression {
    var: DiGlobalVariableAttr,
    expr: Option<DiExpressionAttr>,
}

/// A label.
#[derive(Attr)]
#[attribute(name = "llvm.di_label", format = "`<` struct(params) `>`", alias)]
pub struct DiLabel {
    scope: DebugScope,
    name: Option<Name>,
    file: Option<DiFileAttr>,
    #[attr(default = 0)]
    line: i64,
}

/// What a `using` or `use` brings into a scope.
#[derive(Attr)]
#[attribute(name = "llvm.di_imported_entity", format = "`<` struct(params) `>`", alias)]
pub struct DiImportedEntity {
    tag: Option<DwarfTag>,
    scope: DebugScope,
    entity: DebugNode,
    file: Option<DiFileAttr>,
    #[attr(default = 0)]
    line: i64,
    name: Option<Name>,
    elements: Option<Vec<DebugNode>>,
}

/// A note on a function.
#[derive(Attr)]
#[attribute(name = "llvm.di_annotation", format = "`<` struct(params) `>`")]
pub struct DiAnnotation {
    name: Name,
    value: Name,
}

named_for_kind!(
    DiLocalVariableAttr,
    DiGlobalVariableAttr,
    DiGlobalVariableExpressionAttr,
    DiLabelAttr,
    DiImportedEntityAttr
);
