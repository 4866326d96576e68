//! MLIR's assembly-format language, compiled to a tree that a parser or printer can interpret.
//!
//! The caller describes the fields of an op in a [`Schema`], or those of a type or attribute as a
//! list of [`Parameter`]s. [`compile`] and [`compile_parameters`] check that a format reads back
//! everything it must, and resolve its variables to indices. Spacing is decided here too: each
//! [`Item`] says whether a space precedes it. This crate knows nothing of the IR.
//!
//! It serves `terrace-ir` and `terrace-derive`, which ask for its exact version. Apart from [`Arity`], which
//! `terrace-ir` exports, any release may change it.
//!
//! ```
//! use terrace_format::{Arity, Element, Schema, ValueField, compile};
//!
//! let schema = Schema {
//!     operands: vec![ValueField { name: "input", arity: Arity::Single, type_known: false }],
//!     ..Schema::default()
//! };
//! let format = compile("$input attr-dict `:` type($input)", &schema).unwrap();
//! assert_eq!(format.items[0].element, Element::Operand(0));
//! assert!(compile("$input attr-dict", &schema).is_err());
//! ```

#![forbid(unsafe_code)]

mod ambiguity;
mod error;
mod op;
mod parameters;
mod schema;
mod spacing;
mod syntax;
mod tree;

pub use error::Error;
pub use op::compile;
pub use parameters::compile_parameters;
pub use schema::{Arity, AttributeField, ListField, Parameter, Schema, ValueField};
pub use tree::{
    Argument, Clause, Custom, Element, Field, Format, Group, Item, ParameterElement, ParameterFormat, Values,
};
