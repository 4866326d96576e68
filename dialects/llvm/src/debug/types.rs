//! The types of the source language.

use terrace_ir::prelude::*;

use super::{
    DebugNode, DebugScope, DebugType, DebugVariable, DiExpressionAttr, DiFileAttr, DwarfConvention, DwarfEncoding,
    DwarfTag, Identity, NodeFlags,
};
use crate::attrs::named_for_kind;

/// No type: the result of a procedure, or the variadic part of a signature.
#[derive(Attr)]
#[attribute(name = "llvm.di_null_type", alias)]
#[non_exhaustive]
pub struct DiNullType;

/// A number or a character.
#[derive(Attr)]
#[attribute(name = "llvm.di_basic_type", format = "`<` struct(params) `>`", alias)]
pub struct DiBasicType {
    tag: Option<DwarfTag>,
    name: Name,
    #[attr(name = "sizeInBits", default = 0)]
    size_in_bits: i64,
    encoding: Option<DwarfEncoding>,
}

/// A pointer, qualifier, type alias or member.
#[derive(Attr)]
#[attribute(name = "llvm.di_derived_type", format = "`<` struct(params) `>`", alias)]
pub struct DiDerivedType {
    tag: Option<DwarfTag>,
    name: Option<Name>,
    #[attr(name = "baseType")]
    base_type: Option<DebugType>,
    #[attr(name = "sizeInBits", default = 0)]
    size_in_bits: i64,
    #[attr(name = "alignInBits", default = 0)]
    align_in_bits: i64,
    #[attr(name = "offsetInBits", default = 0)]
    offset_in_bits: i64,
    #[attr(name = "dwarfAddressSpace")]
    dwarf_address_space: Option<i64>,
    #[attr(name = "extraData")]
    extra_data: Option<DebugNode>,
}

/// A struct, union, array or enumeration. Inside itself, it is a node with only `recId` and `isRecSelf`.
#[derive(Attr)]
#[attribute(name = "llvm.di_composite_type", format = "`<` struct(params) `>`", alias)]
pub struct DiCompositeType {
    #[attr(name = "recId")]
    rec_id: Option<Identity>,
    #[attr(name = "isRecSelf", default = false)]
    is_rec_self: bool,
    tag: Option<DwarfTag>,
    name: Option<Name>,
    file: Option<DiFileAttr>,
    #[attr(default = 0)]
    line: i64,
    scope: Option<DebugScope>,
    #[attr(name = "baseType")]
    base_type: Option<DebugType>,
    flags: Option<NodeFlags>,
    #[attr(name = "sizeInBits", default = 0)]
    size_in_bits: i64,
    #[attr(name = "alignInBits", default = 0)]
    align_in_bits: i64,
    #[attr(name = "dataLocation")]
    data_location: Option<DiExpressionAttr>,
    rank: Option<DiExpressionAttr>,
    allocated: Option<DiExpressionAttr>,
    associated: Option<DiExpressionAttr>,
    elements: Option<Vec<DebugNode>>,
}

/// A signature, with the result first.
#[derive(Attr)]
#[attribute(name = "llvm.di_subroutine_type", format = "`<` struct(params) `>`", alias)]
pub struct DiSubroutineType {
    #[attr(name = "callingConvention")]
    calling_convention: Option<DwarfConvention>,
    types: Option<Vec<DebugType>>,
}

/// A string of Fortran.
#[derive(Attr)]
#[attribute(name = "llvm.di_string_type", format = "`<` struct(params) `>`", alias)]
pub struct DiStringType {
    tag: Option<DwarfTag>,
    name: Name,
    #[attr(name = "sizeInBits", default = 0)]
    size_in_bits: i64,
    #[attr(name = "alignInBits", default = 0)]
    align_in_bits: i64,
    #[attr(name = "stringLength")]
    string_length: Option<DebugVariable>,
    #[attr(name = "stringLengthExp")]
    string_length_exp: Option<DiExpressionAttr>,
    #[attr(name = "stringLocationExp")]
    string_location_exp: Option<DiExpressionAttr>,
    encoding: Option<DwarfEncoding>,
}

/// One dimension of an array.
#[derive(Attr)]
#[attribute(name = "llvm.di_subrange", format = "`<` struct(params) `>`")]
pub struct DiSubrange {
    count: Option<Attr>,
    #[attr(name = "lowerBound")]
    lower_bound: Option<Attr>,
    #[attr(name = "upperBound")]
    upper_bound: Option<Attr>,
    stride: Option<Attr>,
}

/// All dimensions of an array whose rank is not known.
#[derive(Attr)]
#[attribute(name = "llvm.di_generic_subrange", format = "`<` struct(params) `>`")]
pub struct DiGenericSubrange {
    count: Option<Attr>,
    #[attr(name = "lowerBound")]
    lower_bound: Attr,
    #[attr(name = "upperBound")]
    upper_bound: Option<Attr>,
    stride: Attr,
}

named_for_kind!(
    DiNullTypeAttr,
    DiBasicTypeAttr,
    DiDerivedTypeAttr,
    DiCompositeTypeAttr,
    DiSubroutineTypeAttr,
    DiStringTypeAttr
);
