//! Patterns and folds, and the drivers that apply them.
//!
//! A [`Pattern`] decides on `&Ir` and only then changes it, so one that declines has changed nothing and no driver
//! needs to roll back. Drivers learn what a pattern did from the IR's own record of changes.

mod constants;
mod fold;
mod greedy;
mod merge;
mod pattern;
mod regions;
pub(crate) mod rule;
mod set;
mod watch;

pub use self::constants::ConstantPool;
pub use self::fold::fold_op;
pub use self::greedy::{Greedy, Progress, apply_greedily, apply_once};
use self::merge::merge_identical_blocks;
pub use self::pattern::{Declined, Pattern, PatternSet, require};
pub use self::regions::{erase_dead_values, erase_unreachable_blocks, stop_passing};
pub use self::rule::{FromConstant, Replacement};
pub(crate) use self::set::{Indexed, short_type_name};
pub use self::watch::{Rewrite, Watcher};
