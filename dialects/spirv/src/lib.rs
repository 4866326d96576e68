//! The `spirv` dialect, and its translation from and to SPIR-V binaries.
//!
//! [`deserialize`] reads a binary into a `spirv.module`, with structured control flow as regions, and [`serialize`]
//! writes one out. Ops that shape a module are declared by hand. All other instructions are ops built from the SPIR-V
//! grammar, which [`InstructionOp`] and the narrower views beside it give access to.

#![forbid(unsafe_code)]

mod attrs;
mod decorations;
pub mod enums;
mod instructions;
mod needs;
mod ops;
mod read;
mod target;
mod types;
mod write;

/// The opcodes and enumerations of SPIR-V, as numbers. This is version 0.4 of the crate `spirv`, and stays so in every
/// compatible release.
pub use rspirv::spirv as spec;
use terrace_ir::prelude::*;

pub use crate::attrs::*;
pub use crate::instructions::views::*;
pub use crate::ops::*;
pub use crate::read::{ReadOptions, deserialize, deserialize_with, words_of};
pub use crate::target::*;
pub use crate::types::*;
pub use crate::write::{WriteOptions, serialize, serialize_with};

/// What other crates of terrace need. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::needs::{Need, NeedKind, core_version, implied_capabilities, needs_of_capability, needs_of_module};
}

/// The highest id bound of a binary that is read or written, which is also the least that a driver must take.
pub const MAX_ID_BOUND: u32 = 4_194_303;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    generate_ops: Some(instructions::definitions),
    has_patterns: false,
    materialize: Some(ops::materialize),
    ..Dialect::new("spirv")
};
