//! The places in memory that ops read and write.

use terrace_affine::{self as affine, AccessOp, Applied, Scope};
use terrace_ir::prelude::*;
use terrace_memref as memref;

use super::Aliasing;
use super::aliasing::Origin;

/// The most references that are gathered from one op. Pairs of them are compared.
const MAX_REFERENCES: usize = 512;

/// One op's use of one memref.
#[derive(Clone)]
pub(crate) struct Reference {
    /// The op.
    pub op: Op,
    /// The memref.
    pub memref: Value,
    /// Whether it changes or frees the memory.
    pub writes: bool,
    /// The element, or the corner of a vector. Without them any element may be meant.
    pub subscripts: Option<Applied>,
    /// The shape of the vector, which lies along the last dimensions.
    pub extent: Vec<i64>,
}

impl Reference {
    /// The references in `root` to memory that is not allocated there. `None` if some op has other effects, or unknown
    /// ones, or if there are very many.
    pub(crate) fn all_in(ir: &Ir, root: Op) -> Option<Vec<Self>> {
        let (mut all, mut effects, mut walk) = (Vec::new(), Vec::new(), root.walk(ir));
        while let Some(op) = walk.next() {
            effects.clear();
            let is_known = op.own_effects(ir, &mut effects) || op.is::<affine::PrefetchOp>(ir);
            if !is_known || op.has(ir, Trait::EarlyExit) || all.len() > MAX_REFERENCES {
                return None;
            }
            for effect in effects.iter().filter(|effect| effect.kind != EffectKind::Allocate) {
                let memref = effect.on?;
                let is_inner = |buffer: Value| buffer.is_defined_inside(ir, root);
                if !matches!(Origin::of(ir, memref), Origin::Allocation(buffer) if is_inner(buffer)) {
                    all.push(Self::new(ir, op, memref, effect.kind != EffectKind::Read));
                }
            }
            if !op.has(ir, Trait::RecursiveMemoryEffects) {
                walk.skip_nested();
            }
        }
        Some(all)
    }

    fn new(ir: &Ir, op: Op, memref: Value, writes: bool) -> Self {
        let plain = |indices: &[Value]| Applied::new(AffineMap::identity(ir, indices.len()), indices);
        let subscripts = (op.cast::<AccessOp>(ir).map(|access| access.subscripts(ir)))
            .or_else(|| Some(plain(op.cast::<memref::LoadOp>(ir)?.indices(ir))))
            .or_else(|| Some(plain(op.cast::<memref::StoreOp>(ir)?.indices(ir))));
        let vector = (op.cast::<affine::VectorLoadOp>(ir).map(|load| load.result(ir)))
            .or_else(|| Some(op.cast::<affine::VectorStoreOp>(ir)?.value(ir)))
            .map(|vector| vector.ty(ir));
        let extent = vector.map_or(Vec::new(), |ty| ty.shape(ir).to_vec());
        let is_fixed = vector.is_none_or(|ty| !ty.scalable_dims(ir).contains(&true));
        let subscripts = subscripts
            .filter(|it| is_fixed && extent.len() <= it.map.results(ir).len() && is_one_to_one(ir, memref.ty(ir)))
            .map(|it| it.canonical(ir, Scope::of(ir, op)));
        Self { op, memref, writes, subscripts, extent }
    }

    /// Whether one of the two writes a memref that the other may use, whatever the subscripts.
    pub(crate) fn may_clash(&self, ir: &Ir, aliasing: &Aliasing, other: &Reference) -> bool {
        (self.writes || other.writes) && aliasing.may_overlap(ir, self.memref, other.memref)
    }
}

/// Whether two references are to the same element, if that is plain from subscripts over the same operands.
pub(crate) fn have_same_place(ir: &Ir, a: &Reference, b: &Reference) -> Option<bool> {
    let (left, right) = a.subscripts.as_ref().zip(b.subscripts.as_ref())?;
    let are_scalars = a.extent.is_empty() && b.extent.is_empty();
    if a.memref != b.memref || left.dims_and_symbols(ir) != right.dims_and_symbols(ir) || !are_scalars {
        return None;
    }
    let differs =
        |(x, y): (&AffineExpr, &AffineExpr)| x.sub(ir, *y).simplify(ir).as_constant(ir).is_some_and(|it| it != 0);
    let are_apart = left.map.results(ir).iter().zip(right.map.results(ir)).any(differs);
    (left == right || are_apart).then_some(!are_apart)
}

/// Whether different subscripts name different elements. Dynamic strides and sizes are trusted not to make rows overlap.
fn is_one_to_one(ctx: &Context, ty: Type) -> bool {
    let Some(layout) = ty.strides(ctx) else { return false };
    let dims = layout.strides.iter().zip(ty.shape(ctx)).filter(|&(&stride, &size)| stride != DYNAMIC && size != 1);
    let mut dims: Vec<(u64, u64)> = dims.map(|(stride, &size)| (stride.unsigned_abs(), size.max(2) as u64)).collect();
    dims.sort_unstable();
    let widen = |reach: u64, &(stride, size): &(u64, u64)| {
        (stride > reach).then(|| reach.saturating_add(stride.saturating_mul(size - 1)))
    };
    dims.iter().try_fold(0, widen).is_some()
}
