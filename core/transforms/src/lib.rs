//! Passes of terrace that work on any dialect. They know ops only through traits and interfaces.

mod canonicalize;
mod cse;
mod inline;
mod licm;
mod op_stats;
mod reconcile_casts;
mod strip_debug_info;
mod symbol_dce;

pub use crate::canonicalize::{Canonicalizer, RegionSimplification};
pub use crate::cse::{Cse, eliminate_common_subexpressions};
pub use crate::inline::{Inliner, can_inline, inline_call};
pub use crate::licm::{LoopInvariantCodeMotion, hoist_invariants};
pub use crate::op_stats::PrintOpStats;
pub use crate::reconcile_casts::ReconcileUnrealizedCasts;
pub use crate::strip_debug_info::StripDebugInfo;
pub use crate::symbol_dce::SymbolDce;
