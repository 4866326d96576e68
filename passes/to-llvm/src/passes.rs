//! The conversion passes. Each leaves alone what it has no pattern for.

use std::sync::LazyLock;

use terrace_ir::builtin::{ModuleOp, UnrealizedConversionCastOp};
use terrace_ir::conversion::{ConversionSet, Target, convert_fully, convert_partially, reconcile_casts};
use terrace_ir::prelude::*;
use terrace_vector::ReductionOp;
use terrace_vector_passes::{ConvertVectorToScf, UnrollVectors};

use crate::{arith, cf, func, index, math, memref, type_converter, vector};

fn set_of(parts: &[fn(&mut ConversionSet)]) -> ConversionSet {
    let mut set = ConversionSet::new();
    parts.iter().for_each(|add| add(&mut set));
    set
}

fn convert(ir: &mut Ir, op: Op, patterns: &ConversionSet, complete: bool) -> Result<()> {
    ensure!(ir, op, op.symbol_table(ir).is_some(), "cannot be lowered outside a module, which declarations go to");
    let target = Target::new().legal_dialect(&terrace_llvm::DIALECT).legal::<ModuleOp>();
    (if complete { convert_fully } else { convert_partially })(ir, op, &target, &type_converter(), patterns)
}

fn check_index_width(ir: &Ir, op: Op, bits: u32) -> Result<()> {
    ensure!(ir, op, [0, 64].contains(&bits), "cannot be lowered with an `index` of {bits} bits: it has 64");
    Ok(())
}

macro_rules! dialect_passes {
    ($($(#[$doc:meta])* $pass:ident $name:literal $patterns:path;)*) => {$(
        $(#[$doc])*
        #[derive(Pass, Debug)]
        #[pass(name = $name)]
        #[non_exhaustive]
        pub struct $pass {
            /// The width of `index`. It must be 64, or 0 for the same.
            pub index_bitwidth: u32,
        }

        impl Run for $pass {
            fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
                static PATTERNS: LazyLock<ConversionSet> = LazyLock::new(|| set_of(&[$patterns]));
                check_index_width(ir, op, self.index_bitwidth)?;
                convert(ir, op, &PATTERNS, false)
            }
        }
    )*};
}

dialect_passes! {
    /// Lowers the `arith` dialect to `llvm`.
    ConvertArithToLlvm "convert-arith-to-llvm" arith::patterns;
    /// Lowers the `cf` dialect to `llvm`.
    ConvertCfToLlvm "convert-cf-to-llvm" cf::patterns;
    /// Lowers the `func` dialect to `llvm`.
    ConvertFuncToLlvm "convert-func-to-llvm" func::patterns;
    /// Lowers the `index` dialect to `llvm`.
    ConvertIndexToLlvm "convert-index-to-llvm" index::patterns;
    /// Lowers the `math` dialect to intrinsics, and to calls of the C library.
    ConvertMathToLlvm "convert-math-to-llvm" math::patterns;
    /// Lowers the `ub` dialect to `llvm`.
    ConvertUbToLlvm "convert-ub-to-llvm" arith::ub_patterns;
    /// Lowers what upstream's pass lowers beside the `omp` dialect, which terrace does not use: `arith`, `cf`, `func`, `memref`.
    ConvertOpenMpToLlvm "convert-openmp-to-llvm" host_patterns;
}

fn host_patterns(set: &mut ConversionSet) {
    [arith::patterns, cf::patterns, func::patterns, memref::patterns].iter().for_each(|add| add(set));
}

/// Lowers the `vector` dialect to `llvm`, after doing what `convert-vector-to-scf` and `unroll-vectors` have not yet done.
#[derive(Pass, Debug)]
#[pass(name = "convert-vector-to-llvm")]
#[non_exhaustive]
pub struct ConvertVectorToLlvm {
    /// Lets each floating-point reduction take its terms in any order.
    pub reassociate_fp_reductions: bool,
    /// Accepted for mlir-opt's sake: masks are always compared in 32 bits, and are right for any size.
    #[pass(name = "force-32bit-vector-indices", default = true)]
    pub narrow_indices: bool,
    /// Accepted for mlir-opt's sake: the back end chooses the instructions.
    pub enable_x86vector: bool,
    /// Accepted for mlir-opt's sake: contractions become multiplications of rows.
    pub vector_contract_lowering: Option<String>,
    /// Accepted for mlir-opt's sake: transposes become shuffles.
    pub vector_transpose_lowering: Option<String>,
}

impl Run for ConvertVectorToLlvm {
    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()> {
        static PATTERNS: LazyLock<ConversionSet> = LazyLock::new(|| set_of(&[vector::patterns]));
        ConvertVectorToScf::default().run(ir, op, cx)?;
        UnrollVectors::default().run(ir, op, cx)?;
        for reduction in op.find_all::<ReductionOp>(ir).into_iter().filter(|_| self.reassociate_fp_reductions) {
            let flags = reduction.fastmath(ir) | terrace_arith::FastMath::Reassoc;
            reduction.set_fastmath(ir, flags);
        }
        convert(ir, op, &PATTERNS, false)
    }
}

/// Lowers the `memref` dialect to `llvm`.
#[derive(Pass, Debug)]
#[pass(name = "finalize-memref-to-llvm")]
#[non_exhaustive]
pub struct FinalizeMemRefToLlvm {
    /// The width of `index`. It must be 64, or 0 for the same.
    pub index_bitwidth: u32,
    /// Takes memory from `aligned_alloc` rather than from `malloc`.
    pub use_aligned_alloc: bool,
}

impl Run for FinalizeMemRefToLlvm {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        static PLAIN: LazyLock<ConversionSet> = LazyLock::new(|| set_of(&[memref::patterns]));
        static ALIGNED: LazyLock<ConversionSet> =
            LazyLock::new(|| set_of(&[memref::aligned_patterns, memref::patterns]));
        check_index_width(ir, op, self.index_bitwidth)?;
        convert(ir, op, if self.use_aligned_alloc { &ALIGNED } else { &PLAIN }, false)
    }
}

/// Adds the patterns of `convert-to-llvm`, for a pass that lowers further dialects along with those.
pub fn add_patterns(set: &mut ConversionSet) {
    arith::patterns(set);
    arith::ub_patterns(set);
    cf::patterns(set);
    func::patterns(set);
    index::patterns(set);
    math::patterns(set);
    memref::patterns(set);
    vector::patterns(set);
}

pub(crate) static ALL_PATTERNS: LazyLock<ConversionSet> = LazyLock::new(|| set_of(&[add_patterns]));

/// Lowers every dialect that has patterns to `llvm`, and removes the casts that then cancel.
#[derive(Pass, Debug)]
#[pass(name = "convert-to-llvm")]
#[non_exhaustive]
pub struct ConvertToLlvm {
    /// Makes it an error if an op of another dialect is left.
    #[pass(default = false)]
    complete: bool,
}

impl Run for ConvertToLlvm {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        convert(ir, op, &ALL_PATTERNS, self.complete)?;
        let casts: Vec<_> = op.walk(ir).filter(|op| op.is::<UnrealizedConversionCastOp>(ir)).collect();
        reconcile_casts(ir, &casts);
        match casts.into_iter().find(|cast| self.complete && !cast.is_erased(ir)) {
            Some(cast) => Err(cast.error(ir, "is left, since no other cast undoes it")),
            None => Ok(()),
        }
    }
}
