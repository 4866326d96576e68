//! Definitions: the static tables that describe dialects, ops, types and attributes.
//!
//! The derive macros emit these tables and thin accessors. The parser, printer and verifier interpret the tables, so
//! a definition can also be built from data.

mod attr_type;
mod constraint;
mod dialect;
#[doc(hidden)]
pub mod enabled;
mod enums;
pub(crate) mod handle_interface;
mod hooks;
mod infer;
pub(crate) mod interface;
mod op;
mod parametric;
mod per_op;
mod traits;

pub use terrace_derive::listed;

pub use self::attr_type::{AttrSpec, AttrSyntax, AttrType, Slot};
pub use self::constraint::{Constraint, TypeConstraint};
pub use self::dialect::{Dialect, DialectError, Registration};
pub use self::enums::{EnumDef, Enumeration, Flags};
pub use self::handle_interface::{AttrOf, HandleView, TypeOf};
pub use self::hooks::{
    Alias, Directive, DirectiveDef, Fold, FoldResult, Folded, InferTypes, NameValues, ParamSyntax, Syntax, Types,
    ValueNames, Verify, VerifyParams,
};
pub use self::infer::{Group, Inference, TypeMap, TypeRule, TypeSource};
pub use self::interface::{Attachment, ConcreteOp, Implementation, InterfaceId, OpView};
pub use self::op::{Arity, AttrField, Effects, OpDef, OpText, RegionField, SuccessorField, UNREGISTERED, ValueField};
pub use self::parametric::{AttrDef, ParamDef, ParamText, Parametric, TypeDef};
pub(crate) use self::per_op::PerOp;
pub use self::traits::{Trait, Traits};
