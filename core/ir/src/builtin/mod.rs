//! The `builtin` dialect, which every context knows.

mod cast;

pub use self::cast::*;
use crate::Name;
use crate::def::{AttrField, Dialect, OpDef, RegionField, Registration, Trait, Traits};
use crate::fields::SymbolName;

/// The `builtin` dialect.
pub static DIALECT: Dialect = Dialect::new("builtin");

/// The definition of `builtin.module`.
pub static MODULE: OpDef = OpDef {
    attrs: &[AttrField::new::<SymbolName>("sym_name").optional(), AttrField::new::<Name>("sym_visibility").optional()],
    regions: &[RegionField { name: "body", variadic: false, blocks: (1, 1) }],
    traits: Traits::of(&[
        Trait::AffineScope,
        Trait::IsolatedFromAbove,
        Trait::NoRegionArguments,
        Trait::SymbolTable,
        Trait::Symbol,
        Trait::NoTerminator,
        Trait::SingleBlock,
        Trait::GraphRegions,
    ]),
    text: crate::def::OpText::Format {
        text: "($sym_name^)? attr-dict-with-keyword $body",
        directives: &[],
        types: &[],
    },
    default_dialect: Some("builtin"),
    ..OpDef::new("builtin.module", &DIALECT)
};

inventory::submit!(Registration::Op(&MODULE));
