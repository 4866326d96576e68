//! Passes that lower the `vector` dialect to the few ops on 1-D vectors that machines have.
//!
//! `convert-vector-to-scf` turns accesses to memory into loads and stores of rows, and `unroll-vectors` does the same
//! for computations. Vectors of higher rank remain only as bundles of rows.

#![forbid(unsafe_code)]

mod contraction;
mod masks;
mod memory;
mod movement;
mod print;
mod rows;
mod scalable;
mod transfer;
mod transpose;

use std::sync::LazyLock;

use terrace_ir::prelude::*;
use terrace_ir::rewrite::apply_greedily;

pub use crate::scalable::FixVectorScale;

fn patterns(parts: &[fn(&mut PatternSet)]) -> PatternSet {
    let mut set = PatternSet::new();
    parts.iter().for_each(|add| add(&mut set));
    set.add(terrace_vector::internal::SkipInserts);
    set
}

/// Applies `patterns` greedily, unless nothing in `scope` has to do with vectors.
fn lower(ir: &mut Ir, scope: Op, patterns: &LazyLock<PatternSet>) -> Result<()> {
    let matters =
        |op: Op| op.belongs_to(ir, &terrace_vector::DIALECT) || op.result_types(ir).any(|ty| ty.is_vector(ir));
    if scope.walk(ir).any(matters) { apply_greedily(ir, scope, patterns).map(drop) } else { Ok(()) }
}

/// Removes each `vector.mask`, by giving the mask to the op under it or by spelling that op out.
#[derive(Pass, Debug)]
#[pass(name = "lower-vector-mask")]
#[non_exhaustive]
pub struct LowerVectorMask;

impl Run for LowerVectorMask {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        static PATTERNS: LazyLock<PatternSet> = LazyLock::new(|| patterns(&[masks::add_unmasking]));
        lower(ir, op, &PATTERNS)
    }
}

/// Spells out each `vector.multi_reduction` row by row.
#[derive(Pass, Debug)]
#[pass(name = "lower-vector-multi-reduction")]
#[non_exhaustive]
pub struct LowerVectorMultiReduction {
    /// Accepted for mlir-opt's sake: the last dimension of the result stays in the lanes.
    pub lowering_strategy: Option<String>,
}

impl Run for LowerVectorMultiReduction {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.find_all::<terrace_vector::MultiReductionOp>(ir) {
            let mask = terrace_vector::masking_op(ir, *op);
            let (whole, mask) = mask.map_or((*op, None), |it| (*it, Some(it.mask(ir))));
            let Some(accumulation) = op.cast(ir).and_then(|op| contraction::Accumulation::of(ir, op)) else { continue };
            let result = accumulation.unroll(&mut Builder::before(ir, whole), *op, mask)?;
            ir.replace_op(whole, &[result]);
        }
        Ok(())
    }
}

/// Turns transfers, loads and stores of any rank into those of single rows, and prints of vectors into loops.
#[derive(Pass, Debug)]
#[pass(name = "convert-vector-to-scf")]
#[non_exhaustive]
pub struct ConvertVectorToScf {
    /// Accepted for mlir-opt's sake: rows are always unrolled.
    pub full_unroll: bool,
    /// Accepted for mlir-opt's sake: transfers always end as single rows.
    #[pass(default = 1)]
    pub target_rank: u32,
}

impl Run for ConvertVectorToScf {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        static PATTERNS: LazyLock<PatternSet> = LazyLock::new(|| {
            patterns(&[masks::add_unmasking, memory::add_patterns, transfer::add_patterns, print::add_patterns])
        });
        lower(ir, op, &PATTERNS)
    }
}

/// Spells out computations on vectors row by row: element-wise ops, contractions, reductions, masks and reshuffles.
#[derive(Pass, Debug)]
#[pass(name = "unroll-vectors")]
#[non_exhaustive]
pub struct UnrollVectors;

impl Run for UnrollVectors {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        static PATTERNS: LazyLock<PatternSet> = LazyLock::new(|| {
            patterns(&[masks::add_unmasking, masks::add_patterns, contraction::add_patterns, movement::add_patterns])
        });
        lower(ir, op, &PATTERNS)
    }
}
