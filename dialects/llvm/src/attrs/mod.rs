//! The dialect's attributes. Here are those that stand for special constants, or describe a function or a module.

mod aliasing;
mod loops;

use terrace_ir::numeric::Signedness;
use terrace_ir::prelude::*;

pub use self::aliasing::*;
pub use self::loops::*;
use crate::{Access, FlagBehavior};

/// Has each of these attributes printed as an alias that is named for its kind: `#loop_unroll`.
macro_rules! named_for_kind {
    ($($attr:ty),*) => {$(
        impl Alias for $attr {
            fn alias(self, ctx: &Context) -> Option<String> {
                let AttrKind::Dialect { def, .. } = Attr::from(self).kind(ctx) else { return None };
                def.name.strip_prefix("llvm.").map(str::to_owned)
            }
        }
    )*};
}
pub(crate) use named_for_kind;

/// What `llvm.mlir.undef` folds to.
#[derive(Attr)]
#[attribute(name = "llvm.undef")]
#[non_exhaustive]
pub struct UndefValue;

/// What `llvm.mlir.poison` folds to.
#[derive(Attr)]
#[attribute(name = "llvm.poison")]
#[non_exhaustive]
pub struct PoisonValue;

/// What `llvm.mlir.zero` folds to.
#[derive(Attr)]
#[attribute(name = "llvm.zero")]
#[non_exhaustive]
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

/// The integers from `lower` up to but not including `upper`, wrapping around: `#llvm.constant_range<i32, 0, 8>`.
#[derive(Attr)]
#[attribute(name = "llvm.constant_range", syntax)]
pub struct ConstantRange {
    lower: IntAttr,
    upper: IntAttr,
}

impl ParamSyntax for ConstantRangeAttr {
    fn parse(p: &mut Parser) -> Result<Self> {
        p.between("<", ">", |p| {
            let ty = p.ty()?;
            let mut bound = || {
                p.expect(",")?;
                let (loc, bound) = (p.loc(), p.attr_of_type(ty)?);
                let fits = bound.as_int(p).is_some() && bound.ty(p) == Some(ty);
                fits.then_some(bound).ok_or_else(|| p.error_at(loc, "expected an integer of the range's type"))
            };
            let (lower, upper) = (bound()?, bound()?);
            Ok(Self::new(p, lower, upper))
        })
    }

    fn print(self, p: &mut Printer) {
        let ctx = p.ctx();
        p.text("<").types(self.lower(ctx).ty(ctx));
        for bound in [self.lower(ctx), self.upper(ctx)].into_iter().filter_map(|bound| bound.as_int(ctx)) {
            p.text(", ").text(&bound.to_decimal(Signedness::Signed));
        }
        p.text(">");
    }
}

/// A fact about a module, and what the linker does if another module states it too.
#[derive(Attr)]
#[attribute(name = "llvm.mlir.module_flag")]
pub struct ModuleFlag {
    behavior: FlagBehavior,
    key: Name,
    value: Attr,
}

/// The machine that a module is for.
#[derive(Attr)]
#[attribute(name = "llvm.target", format = "`<` struct(params) `>`")]
pub struct TargetMachine {
    triple: Name,
    chip: Name,
    features: Option<TargetFeaturesAttr>,
}
