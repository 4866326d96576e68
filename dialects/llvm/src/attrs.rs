//! The attributes that stand for special constants, and those that describe a function.

use terrace_ir::prelude::*;

use crate::Access;

/// What `llvm.mlir.undef` folds to.
#[derive(Attr)]
#[attribute(name = "llvm.undef")]
pub struct UndefValue;

/// What `llvm.mlir.poison` folds to.
#[derive(Attr)]
#[attribute(name = "llvm.poison")]
pub struct PoisonValue;

/// What `llvm.mlir.zero` folds to.
#[derive(Attr)]
#[attribute(name = "llvm.zero")]
pub struct ZeroValue;

/// What a function may do to each kind of memory.
#[derive(Attr)]
#[attribute(name = "llvm.memory_effects", format = "`<` struct(params) `>`")]
pub struct MemoryAccess {
    other: Access,
    #[attr(name = "argMem")]
    arguments: Access,
    #[attr(name = "inaccessibleMem")]
    inaccessible: Access,
    #[attr(name = "errnoMem")]
    errno: Access,
    #[attr(name = "targetMem0")]
    target0: Access,
    #[attr(name = "targetMem1")]
    target1: Access,
}

/// The features of the processor that a function may use, or with a `-` may not: `["+avx2", "-sse4a"]`.
#[derive(Attr)]
#[attribute(name = "llvm.target_features", format = "`<` `[` (`]`) : (`` $features^ `]`)? `>`", verify)]
pub struct TargetFeatures {
    #[attr(build)]
    features: Option<Vec<Name>>,
}

impl VerifyParams for TargetFeaturesAttr {
    fn verify(self, ctx: &Context) -> Result<(), String> {
        let mut features = self.features(ctx).into_iter().flatten().map(|name| name.as_str(ctx));
        match features.find(|name| !name.starts_with(['+', '-']) || name.contains(',')) {
            Some(name) => Err(format!("the feature \"{name}\" must start with `+` or `-`, and have no comma")),
            None => Ok(()),
        }
    }
}

/// The bounds on the scale of scalable vectors in a function.
#[derive(Attr)]
#[attribute(name = "llvm.vscale_range", format = "`<` struct(params) `>`")]
pub struct VScaleRange {
    #[attr(name = "minRange")]
    min: IntAttr,
    #[attr(name = "maxRange")]
    max: IntAttr,
}

/// How many bytes can be read through a pointer.
#[derive(Attr)]
#[attribute(name = "llvm.dereferenceable", format = "`<` struct(params) `>`")]
pub struct Dereferenceable {
    bytes: i64,
    #[attr(name = "mayBeNull", default = false)]
    may_be_null: bool,
}
