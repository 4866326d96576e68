//! Passes that lower the `vector` dialect to the few ops on 1-D vectors that machines have.
//!
//! `convert-vector-to-scf` turns accesses to memory into loads and stores of rows, and `unroll-vectors` does the same
//! for computations. Vectors of higher rank remain only as bundles of rows.

mod contraction;
mod masks;
mod memory;
mod movement;
mod print;
mod rows;
mod transfer;

use std::sync::LazyLock;

use terrace_ir::prelude::*;
use terrace_ir::rewrite::apply_greedily;

fn patterns(parts: &[fn(&mut PatternSet)]) -> PatternSet {
    let mut set = PatternSet::new();
    parts.iter().for_each(|add| add(&mut set));
    set
}

/// Removes each `vector.mask`, by giving the mask to the op under it or by spelling that op out.
#[derive(Pass)]
#[pass(name = "lower-vector-mask")]
pub struct LowerVectorMask;

impl Run for LowerVectorMask {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        static PATTERNS: LazyLock<PatternSet> = LazyLock::new(|| patterns(&[masks::add_unmasking]));
        apply_greedily(ir, op, &PATTERNS).map(drop)
    }
}

/// Turns transfers, loads and stores of any rank into those of single rows, and prints of vectors into loops.
#[derive(Pass)]
#[pass(name = "convert-vector-to-scf")]
pub struct ConvertVectorToScf;

impl Run for ConvertVectorToScf {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        static PATTERNS: LazyLock<PatternSet> = LazyLock::new(|| {
            patterns(&[masks::add_unmasking, memory::add_patterns, transfer::add_patterns, print::add_patterns])
        });
        apply_greedily(ir, op, &PATTERNS).map(drop)
    }
}

/// Spells out computations on vectors row by row: element-wise ops, contractions, reductions, masks and reshuffles.
#[derive(Pass)]
#[pass(name = "unroll-vectors")]
pub struct UnrollVectors;

impl Run for UnrollVectors {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        static PATTERNS: LazyLock<PatternSet> = LazyLock::new(|| {
            patterns(&[masks::add_unmasking, masks::add_patterns, contraction::add_patterns, movement::add_patterns])
        });
        apply_greedily(ir, op, &PATTERNS).map(drop)
    }
}
