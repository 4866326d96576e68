//! The passes that convert one dialect each, and bridge to the others with casts.

use foldhash::HashSet;
use terrace_ir::prelude::*;

use crate::{convert, prepare};

/// The type of `index` for the option `use-64bit-index`.
pub(crate) fn index_type(is_wide: bool) -> Type {
    if is_wide { Type::I64 } else { Type::I32 }
}

/// Converts the ops of `dialect` in `root`, and whatever ops they are spelt out in.
fn convert_dialect(ir: &mut Ir, root: Op, cx: &mut PassContext, dialect: &Dialect, is_wide: bool) -> Result<()> {
    ensure!(ir, root, root.symbol_table(ir).is_some(), "cannot be converted outside a module, which variables go to");
    let stays = |op: &Op| !op.belongs_to(ir, dialect) || op.is::<terrace_memref::GlobalOp>(ir);
    let kept: HashSet<Op> = root.walk(ir).filter(stays).collect();
    if std::ptr::eq(dialect, &terrace_vector::DIALECT) {
        prepare::simplify_vectors(ir, root, cx)?;
    }
    convert::convert(ir, root, &convert::patterns(), index_type(is_wide), &kept)
}

macro_rules! dialect_passes {
    ($($(#[$doc:meta])* $pass:ident $name:literal $dialect:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Pass, Debug)]
        #[pass(name = $name)]
        #[non_exhaustive]
        pub struct $pass {
            /// Gives `index` 64 bits rather than 32.
            pub use_64bit_index: bool,
            /// Accepted for mlir-opt's sake: narrow types stay, and `spirv-update-vce` says if the target lacks one.
            #[pass(default = true)]
            pub emulate_lt_32_bit_scalar_types: bool,
        }

        impl Run for $pass {
            fn run(&self, ir: &mut Ir, root: Op, cx: &mut PassContext) -> Result<()> {
                convert_dialect(ir, root, cx, &$dialect::DIALECT, self.use_64bit_index)
            }
        }
    )*};
}

dialect_passes! {
    /// Lowers the `arith` dialect to `spirv`.
    ConvertArithToSpirv "convert-arith-to-spirv" terrace_arith;
    /// Lowers the branches of the `cf` dialect to those of `spirv`.
    ConvertCfToSpirv "convert-cf-to-spirv" terrace_cf;
    /// Lowers the `func` dialect to `spirv`.
    ConvertFuncToSpirv "convert-func-to-spirv" terrace_func;
    /// Lowers the `index` dialect to `spirv`.
    ConvertIndexToSpirv "convert-index-to-spirv" terrace_index;
    /// Lowers the `math` dialect to instructions of GLSL.std.450, and to arithmetic.
    ConvertMathToSpirv "convert-math-to-spirv" terrace_math;
    /// Lowers allocations, and accesses to memrefs with static strides, to `spirv`.
    ConvertMemRefToSpirv "convert-memref-to-spirv" terrace_memref;
    /// Lowers the `scf` dialect to the selections and loops of `spirv`.
    ConvertScfToSpirv "convert-scf-to-spirv" terrace_scf;
    /// Lowers the `ub` dialect to `spirv`.
    ConvertUbToSpirv "convert-ub-to-spirv" terrace_ub;
    /// Lowers the `vector` dialect to `spirv`.
    ConvertVectorToSpirv "convert-vector-to-spirv" terrace_vector;
}
