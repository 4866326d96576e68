//! Facts about the IR that take work to find: orders of graphs, dominance, equivalence, and the uses of symbols.

pub mod dataflow;
mod dominance;
mod dominators;
mod equivalence;
mod graph;
mod numbering;
mod symbol_uses;

pub use self::dominance::Dominance;
pub use self::dominators::Dominators;
pub use self::graph::{Cfg, Graph, Reversed, graph_of};
pub use self::symbol_uses::{SymbolUse, Visibility};
