//! The conversion passes. Each leaves alone what it has no pattern for.

use std::sync::LazyLock;

use terrace_ir::builtin::{ModuleOp, UnrealizedConversionCastOp};
use terrace_ir::conversion::{ConversionSet, Target, convert_fully, convert_partially, reconcile_casts};
use terrace_ir::prelude::*;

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

macro_rules! dialect_passes {
    ($($(#[$doc:meta])* $pass:ident $name:literal $patterns:path;)*) => {$(
        $(#[$doc])*
        #[derive(Pass)]
        #[pass(name = $name)]
        pub struct $pass {}

        impl Run for $pass {
            fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
                static PATTERNS: LazyLock<ConversionSet> = LazyLock::new(|| set_of(&[$patterns]));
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
    /// Lowers to `llvm` what `convert-vector-to-scf` and `unroll-vectors` leave of the `vector` dialect.
    ConvertVectorToLlvm "convert-vector-to-llvm" vector::patterns;
    /// Lowers the `memref` dialect to `llvm`.
    FinalizeMemRefToLlvm "finalize-memref-to-llvm" memref::patterns;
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

/// Lowers every dialect that has patterns to `llvm`, and removes the casts that then cancel.
#[derive(Pass)]
#[pass(name = "convert-to-llvm")]
pub struct ConvertToLlvm {
    /// Makes it an error if an op of another dialect is left.
    #[pass(default = false)]
    complete: bool,
}

impl Run for ConvertToLlvm {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        static PATTERNS: LazyLock<ConversionSet> = LazyLock::new(|| set_of(&[add_patterns]));
        convert(ir, op, &PATTERNS, self.complete)?;
        let casts: Vec<_> = op.walk(ir).filter(|op| op.is::<UnrealizedConversionCastOp>(ir)).collect();
        reconcile_casts(ir, &casts);
        match casts.into_iter().find(|cast| self.complete && !cast.is_erased(ir)) {
            Some(cast) => Err(cast.error(ir, "is left, since no other cast undoes it")),
            None => Ok(()),
        }
    }
}
