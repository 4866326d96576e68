//! `canonicalize`: the folds and canonicalization patterns of all dialects, applied greedily.

use std::sync::OnceLock;

use terrace_ir::pass::for_each_part;
use terrace_ir::prelude::*;
use terrace_ir::rewrite::Greedy;

/// How far the blocks of regions are simplified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Enum)]
#[non_exhaustive]
pub enum RegionSimplification {
    /// Not at all.
    Disabled,
    /// Unreachable blocks and dead block arguments are erased.
    Normal,
    /// Identical blocks are merged too, and arguments that always get the same value are dropped.
    Aggressive,
}

/// Brings ops into their canonical forms: folds them, applies their patterns, and erases dead ones.
#[derive(Debug, Pass)]
#[pass(name = "canonicalize")]
#[non_exhaustive]
pub struct Canonicalizer {
    /// Starts with the first op and goes outside in, rather than with the last.
    #[pass(default = true)]
    pub top_down: bool,
    /// How far to simplify regions: disabled, normal or aggressive.
    #[pass(default = RegionSimplification::Normal)]
    pub region_simplify: RegionSimplification,
    /// The most sweeps over the IR, or -1 for no limit.
    #[pass(default = 10)]
    pub max_iterations: i64,
    /// The most rewrites in one sweep, or -1 for no limit.
    #[pass(default = -1)]
    pub max_num_rewrites: i64,
    /// Fails if the last sweep still changed something.
    pub test_convergence: bool,
    /// The names of patterns to leave out.
    pub disable_patterns: Option<Vec<String>>,
    /// The names of the only patterns to use.
    pub enable_patterns: Option<Vec<String>>,
    /// Gathered from the dialects of the first context that the pass meets.
    #[pass(skip)]
    patterns: OnceLock<PatternSet>,
}

impl Canonicalizer {
    fn gather_patterns(&self, ctx: &Context) -> PatternSet {
        let mut patterns = PatternSet::canonicalization(ctx);
        let lists = |names: &Option<Vec<String>>, name: &str| Some(names.as_ref()?.iter().any(|it| it == name));
        patterns.retain(|name| {
            lists(&self.disable_patterns, name) != Some(true) && lists(&self.enable_patterns, name) != Some(false)
        });
        patterns
    }
}

impl Run for Canonicalizer {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        let limit = |number: i64| usize::try_from(number).unwrap_or(usize::MAX);
        let mut driver = Greedy::default()
            .with_top_down(self.top_down)
            .with_simplify_regions(self.region_simplify != RegionSimplification::Disabled)
            .with_merge_blocks(self.region_simplify == RegionSimplification::Aggressive)
            .with_max_sweeps(limit(self.max_iterations))
            .with_max_rewrites(limit(self.max_num_rewrites));
        let patterns = self.patterns.get_or_init(|| self.gather_patterns(ir));
        // A function on its own stays in the cache, and is swept again only if it has changed itself.
        let functions = for_each_part(ir, op, |ir, function| driver.run(ir, function, patterns))?;
        driver.skip_functions = functions.is_some();
        let rest = driver.run(ir, op, patterns)?;
        let converged = functions.into_iter().flatten().chain([rest]).all(|progress| progress.converged);
        ensure!(ir, op, converged || !self.test_convergence, "is not canonical after {} sweeps", self.max_iterations);
        Ok(())
    }
}
