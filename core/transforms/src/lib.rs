//! Passes of terrace that work on any dialect. They know ops only through traits and interfaces.

#![forbid(unsafe_code)]

mod canonicalize;
mod cse;
mod inline;
mod licm;
mod mem2reg;
mod op_graph;
mod op_stats;
mod reconcile_casts;
mod remove_dead_values;
mod sccp;
mod sroa;
mod strip_debug_info;
mod symbol_dce;

pub use crate::canonicalize::{Canonicalizer, RegionSimplification};
pub use crate::cse::Cse;
pub use crate::inline::{CallGraph, Inliner, can_inline, inline_call};
pub use crate::licm::{LoopInvariantCodeMotion, hoist_invariants, hoist_invariants_if};
pub use crate::mem2reg::{Mem2Reg, promote_slots};
pub use crate::op_graph::ViewOpGraph;
pub use crate::op_stats::PrintOpStats;
pub use crate::reconcile_casts::ReconcileUnrealizedCasts;
pub use crate::remove_dead_values::RemoveDeadValues;
pub use crate::sccp::Sccp;
pub use crate::sroa::Sroa;
pub use crate::strip_debug_info::StripDebugInfo;
pub use crate::symbol_dce::SymbolDce;
