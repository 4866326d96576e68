//! The core of terrace: the IR, its text format, the verifier, rewriting and the pass manager.
//!
//! It names no dialect but `builtin`. A [`Store`] owns uniqued [`Type`](struct@crate::Type)s and [`Attr`](struct@crate::Attr)s, and an [`Ir`] owns a tree of
//! [`Op`](struct@crate::Op)s. Everything is a `Copy` handle whose methods take the store that it belongs to.

extern crate self as terrace_ir;

#[macro_use]
mod setters;

mod affine;
pub mod analysis;
mod attrs;
mod builder;
pub mod builtin;
mod context;
pub mod conversion;
mod debug;
pub mod def;
mod diagnostic;
pub mod fields;
pub mod indexing;
pub mod interfaces;
mod ir;
pub mod parse;
pub mod pass;
pub mod print;
pub mod rewrite;
mod shortcuts;
mod types;
mod verify;

/// The crate of the short lists in this API, such as [`Values`].
pub use smallvec;
pub use terrace_derive::{Attr, Enum, Op, Pass, Type, interface, nested, rewrite};
pub use terrace_numeric as numeric;

pub use crate::affine::{
    AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet, IntoAffine, LinearForm, Strides, dynamic_add, dynamic_mul,
};
pub use crate::attrs::{ArrayElement, Attr, AttrKind, Dense, Loc, LocKind, Name};
pub use crate::builder::{Arg, Builder, IndexValue};
pub use crate::context::{Context, Store};
pub use crate::diagnostic::{Diagnostic, Report, Result, Severity, did_you_mean};
pub(crate) use crate::ir::Change;
pub use crate::ir::{
    Block, ExternalResource, Handle, Ir, Mapping, Op, OpState, Point, Region, ResultIter, Results, SideTable, Use,
    Value, ValueDef, Values, Walk,
};
pub use crate::types::{DYNAMIC, Signedness, Type, TypeKind, element_count, shapes_compatible};
pub use crate::verify::verify;

/// What defining a dialect or writing a pass usually needs: `use terrace_ir::prelude::*`.
pub mod prelude {
    /// The derives name this crate, which a user of the `terrace` crate does not depend on directly.
    #[doc(hidden)]
    pub use crate::__private::terrace_ir;
    pub use terrace_derive::{nested, rewrite};

    pub use crate::conversion::{Conversion, ConversionSet, Converter, TypeConverter};
    pub use crate::def::{
        Alias, AttrOf, AttrType, ConcreteOp, Constraint, Dialect, Directive, Enumeration, Flags, Fold, FoldResult,
        Folded, InferTypes, NameValues, OpView, ParamSyntax, Syntax, Trait, TypeOf, Types, ValueNames, Verify,
        VerifyParams,
    };
    pub use crate::fields::*;
    pub use crate::indexing::{ResultSizes, Size, Slice, Slicing};
    pub use crate::interfaces::*;
    pub use crate::parse::{Argument, Bindings, Parser, Unresolved};
    pub use crate::pass::{PassContext, Run};
    pub use crate::print::{Arguments, Printer};
    pub use crate::rewrite::{Declined, Pattern, PatternSet, require};
    pub use crate::{
        AffineExpr, AffineMap, Arg, Attr, AttrKind, Block, Builder, Context, DYNAMIC, Diagnostic, Enum, IndexValue,
        IntegerSet, Ir, Loc, Mapping, Name, Op, OpState, Pass, Point, Region, Result, Results, Type, TypeKind, Use,
        Value, ValueDef, Values, attach, attr_constraint, ensure, interface, type_constraint,
    };
}

/// What generated code calls.
#[doc(hidden)]
pub mod __private {
    pub use inventory;

    pub use crate as terrace_ir;
    pub use crate::builder::Operands;
    pub use crate::def::enabled;
    pub use crate::def::handle_interface::{HandleAttachment, Implementors};
    pub use crate::def::interface::Receiver;
    pub use crate::rewrite::rule::{Stage, can_have_operands, is_float, is_integer, orders, replace};
}
