//! Transfers: reads and writes of a box of a memref or tensor, permuted, padded and masked.

use std::ops::Range;

use terrace_ir::prelude::*;

use crate::mask::mask_is;
use crate::shape::{Dim, dims, has_type, lane_type, vector_of};
use crate::{Maskable, masking_op, transfer_syntax as syntax};

/// Reads a vector from a memref or tensor. Lanes that are out of bounds or masked off get `padding`.
#[derive(Op)]
#[op(name = "vector.transfer_read", verify, fold, syntax(syntax::parse_read, syntax::print))]
#[op(interfaces(Transfer, Maskable, MemoryEffects, ConditionallySpeculatable))]
pub struct TransferRead {
    base: Operand<Or<AnyMemRef, AnyRankedTensor>>,
    indices: Vec<Operand<Index>>,
    /// For each dimension of the vector, the dimension of `base` that it runs along, or 0 to broadcast.
    permutation_map: AffineMap,
    padding: Operand,
    /// Its dimensions are in the order of those of `base`.
    mask: Option<Operand<VectorOf<I1>>>,
    /// For each dimension of the vector, whether it is known to stay inside `base`.
    in_bounds: Vec<bool>,
    vector: Output<AnyVector>,
}

/// Writes a vector to a memref, or to a copy of a tensor. Lanes that are out of bounds or masked off are left out.
#[derive(Op)]
#[op(name = "vector.transfer_write", verify, fold, infer, syntax(syntax::parse_write, syntax::print))]
#[op(interfaces(Transfer, Maskable, MemoryEffects, ConditionallySpeculatable, DestinationStyle))]
pub struct TransferWrite {
    value: Operand<AnyVector>,
    base: Operand<Or<AnyMemRef, AnyRankedTensor>>,
    indices: Vec<Operand<Index>>,
    /// For each dimension of the vector, the dimension of `base` that it runs along.
    permutation_map: AffineMap,
    /// Its dimensions are in the order of those of `base`.
    mask: Option<Operand<VectorOf<I1>>>,
    /// For each dimension of the vector, whether it is known to stay inside `base`.
    in_bounds: Vec<bool>,
    result: Option<Output<AnyRankedTensor>>,
}

/// What a transfer moves, and where.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Access {
    /// The memref or tensor.
    pub base: Value,
    /// The corner of the box.
    pub indices: Vec<Value>,
    /// The type of the vector.
    pub ty: Type,
    /// The permutation map.
    pub map: AffineMap,
    /// For each result of the map, whether it stays inside `base`.
    pub in_bounds: Vec<bool>,
    /// The mask operand.
    pub mask: Option<Value>,
}

/// A `vector.transfer_read` or `vector.transfer_write`.
#[interface]
pub trait Transfer {
    /// What the op moves, and where.
    fn access(self, ir: &Ir) -> Access;
}

impl Transfer for TransferReadOp {
    fn access(self, ir: &Ir) -> Access {
        let (base, indices, ty) = (self.base(ir), self.indices(ir).to_vec(), self.vector(ir).ty(ir));
        Access { base, indices, ty, map: self.permutation_map(ir), in_bounds: self.in_bounds(ir), mask: self.mask(ir) }
    }
}

impl Transfer for TransferWriteOp {
    fn access(self, ir: &Ir) -> Access {
        let (base, indices, ty) = (self.base(ir), self.indices(ir).to_vec(), self.value(ir).ty(ir));
        Access { base, indices, ty, map: self.permutation_map(ir), in_bounds: self.in_bounds(ir), mask: self.mask(ir) }
    }
}

/// The type of the mask of a transfer: the dimensions that are no broadcast, in the order of those of the base.
pub(crate) fn mask_type(ctx: &Context, ty: Type, map: AffineMap) -> Type {
    let along = map.results(ctx).iter().zip(dims(ctx, ty));
    let mut masked: Vec<(usize, Dim)> = along.filter_map(|(result, dim)| Some((result.as_dim(ctx)?, dim))).collect();
    masked.sort_unstable();
    let masked: Vec<Dim> = masked.into_iter().map(|(_, dim)| dim).collect();
    vector_of(ctx, if masked.is_empty() { &[(1, false)] } else { &masked }, Type::I1)
}

impl Access {
    /// For each result of the map, the dimension of the base that it runs along; `None` for a broadcast.
    pub fn base_dims(&self, ctx: &Context) -> Vec<Option<usize>> {
        self.map.results(ctx).iter().map(|result| result.as_dim(ctx)).collect()
    }

    /// Whether every lane is moved: none is masked or may be out of bounds.
    pub fn is_whole(&self) -> bool {
        self.mask.is_none() && !self.in_bounds.contains(&false)
    }

    fn check(&self, ir: &Ir, op: Op) -> Result<()> {
        let (base, results) = (self.base.ty(ir), self.map.results(ir).len());
        let (rank, element) = (base.rank(ir), base.element(ir));
        ensure!(ir, op, self.indices.len() == rank, "requires {rank} indices, found {}", self.indices.len());
        ensure!(ir, op, self.map.symbols(ir) == 0, "requires permutation_map without symbols");
        ensure!(ir, op, self.map.dims(ir) == rank, "requires a permutation_map with a dimension per index");
        let outer = self.ty.rank(ir).checked_sub(element.rank(ir));
        ensure!(ir, op, outer == Some(results), "requires a permutation_map with a result per dimension of the vector");
        let zeros = self.map.is_projected_permutation_with_zeros(ir);
        ensure!(ir, op, zeros, "requires a projected permutation_map: each result is a distinct dimension or 0");
        let row_bits = |ty: Type, lanes| Some(i128::from(lane_type(ir, ty).bit_width(ir)?) * i128::from(lanes));
        let last = |ty: Type| ty.shape(ir).last().copied().unwrap_or(1);
        let fits = row_bits(self.ty, last(self.ty)).zip(row_bits(element, last(element)));
        let fits = fits.map_or(self.ty.element(ir) == element, |(row, element)| row % element.max(1) == 0);
        ensure!(ir, op, fits, "requires the bits of a row of the vector to be a multiple of those of an element");
        ensure!(ir, op, self.in_bounds.len() == results, "expects an in_bounds flag per result of permutation_map");
        let Some(mask) = self.mask else { return Ok(()) };
        ensure!(ir, op, !element.is_vector(ir), "does not support masks with vector element type");
        has_type(ir, op, "a mask", mask, mask_type(ir, self.ty, self.map))
    }

    /// `in_bounds` with all that static sizes and constant indices prove, if that is more.
    fn proven_bounds(&self, ir: &Ir) -> Option<Vec<bool>> {
        let shape = self.base.ty(ir).shape(ir);
        let inside = |(dim, (size, scalable)): (Option<usize>, Dim)| {
            let fits =
                |dim: usize| self.indices[dim].constant_i64(ir).is_some_and(|at| (0..=shape[dim] - size).contains(&at));
            dim.is_none_or(|dim| !scalable && shape[dim] != DYNAMIC && fits(dim))
        };
        let proven = self.base_dims(ir).into_iter().zip(dims(ir, self.ty)).map(inside);
        let flags: Vec<bool> = proven.zip(&self.in_bounds).map(|(proven, &known)| proven || known).collect();
        (flags != self.in_bounds).then_some(flags)
    }

    /// Whether `other` moves the same lanes to or from the same places of its own base.
    fn same_box(&self, other: &Access) -> bool {
        (&self.indices, self.ty, self.map) == (&other.indices, other.ty, other.map)
    }

    /// Looks through a cast of a memref, drops a mask that is all on, or sets the flags that can be proven.
    fn simplify(&self, ir: &Ir, op: Op, mask_field: usize) -> Option<Folded> {
        if let Some(uncast) = terrace_memref::fold_casts(ir, op) {
            return Some(uncast);
        }
        if self.mask.is_some_and(|mask| mask_is(ir, mask) == Some(true)) {
            return Some(Folded::InPlace(Box::new(move |ir| ir.set_operand_group(op, mask_field, &[]))));
        }
        let flags = Attr::of::<Vec<bool>>(ir, &self.proven_bounds(ir)?);
        Some(Folded::InPlace(Box::new(move |ir| ir.set_attr(op, "in_bounds", Some(flags)))))
    }
}

impl Verify for TransferReadOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        self.access(ir).check(ir, *self)?;
        has_type(ir, *self, "padding", self.padding(ir), self.base(ir).ty(ir).element(ir))
    }
}

impl Verify for TransferWriteOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let access = self.access(ir);
        access.check(ir, *self)?;
        ensure!(ir, self, !access.base_dims(ir).contains(&None), "should not have broadcast dimensions");
        Ok(())
    }
}

impl InferTypes for TransferWriteOp {
    fn infer_types(self, ir: &Ir) -> Result<Types> {
        Ok(Some(self.base(ir).ty(ir)).filter(|ty| ty.is_tensor(ir)).into_iter().collect())
    }
}

/// The access of a transfer that moves every lane, and is under no `vector.mask`.
fn whole_access(ir: &Ir, op: impl Transfer) -> Option<Access> {
    Some(op.access(ir)).filter(|access| access.is_whole() && masking_op(ir, *op).is_none())
}

impl Fold for TransferReadOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let just_written = || {
            let write = self.base(ir).defined_by::<TransferWriteOp>(ir)?;
            whole_access(ir, self)?.same_box(&whole_access(ir, write)?).then(|| write.value(ir).into())
        };
        let uncast = || terrace_tensor::fold_casts(ir, *self);
        just_written().or_else(uncast).or_else(|| self.access(ir).simplify(ir, *self, Self::MASK))
    }
}

impl Fold for TransferWriteOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let base = self.base(ir);
        let just_read = || {
            let read = whole_access(ir, self.value(ir).defined_by::<TransferReadOp>(ir)?)?;
            let at_origin = read.indices.iter().all(|index| index.constant_i64(ir) == Some(0));
            let everything = at_origin
                && read.map.is_minor_identity(ir)
                && read.base.ty(ir) == base.ty(ir)
                && read.ty.scalable_dims(ir).is_empty()
                && read.ty.shape(ir) == base.ty(ir).shape(ir)
                && read.ty.element(ir) == base.ty(ir).element(ir);
            ((read.base == base || everything) && whole_access(ir, self)?.same_box(&read)).then(|| read.base.into())
        };
        let overwrites = || {
            let earlier = base.defined_by::<TransferWriteOp>(ir)?.access(ir);
            // Both skip the lanes that are out of bounds.
            let hidden =
                self.mask(ir).is_none() && masking_op(ir, *self).is_none() && self.access(ir).same_box(&earlier);
            hidden.then(|| Folded::InPlace(Box::new(move |ir| self.set_base(ir, earlier.base))))
        };
        let on_tensors = || self.result(ir).and_then(|_| just_read().or_else(overwrites));
        on_tensors().or_else(|| self.access(ir).simplify(ir, *self, Self::MASK))
    }
}

/// Adds `effect` on `base` if that is a memref. Tensors are values, and have none.
pub(crate) fn effects_on(ir: &Ir, base: Value, effect: fn(Value) -> Effect, effects: &mut Vec<Effect>) {
    effects.extend(base.ty(ir).is_memref(ir).then(|| effect(base)));
}

/// Checks that an op that writes to `base` gives the new tensor, or nothing for a memref.
pub(crate) fn check_written(ir: &Ir, op: Op, base: Value) -> Result<()> {
    let expected = Some(base.ty(ir)).filter(|ty| ty.is_tensor(ir));
    ensure!(ir, op, op.result_types(ir).eq(expected), "expected a result of the base's type for a tensor, else none");
    Ok(())
}

impl MemoryEffects for TransferReadOp {
    fn effects(self, ir: &Ir, effects: &mut Vec<Effect>) {
        effects_on(ir, self.base(ir), Effect::read, effects);
    }
}

impl MemoryEffects for TransferWriteOp {
    fn effects(self, ir: &Ir, effects: &mut Vec<Effect>) {
        effects_on(ir, self.base(ir), Effect::write, effects);
    }
}

/// Whether a transfer on tensors is known to stay inside them wherever it runs. A flag in `in_bounds` is only a
/// promise for the places where the op stands now.
fn is_safe_anywhere(ir: &Ir, access: Access) -> bool {
    let ty = access.base.ty(ir);
    let inside = |(index, &size): (&Value, &i64)| index.constant_i64(ir).is_some_and(|at| (0..size).contains(&at));
    let corner_inside = access.indices.iter().zip(ty.shape(ir)).all(inside);
    let unproven = Access { in_bounds: vec![false; access.in_bounds.len()], ..access.clone() };
    let proven = unproven.proven_bounds(ir).unwrap_or(unproven.in_bounds);
    ty.is_tensor(ir)
        && corner_inside
        && access.in_bounds.iter().zip(proven).all(|(&claimed, proven)| proven || !claimed)
}

impl ConditionallySpeculatable for TransferReadOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        is_safe_anywhere(ir, self.access(ir))
    }
}

impl ConditionallySpeculatable for TransferWriteOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        is_safe_anywhere(ir, self.access(ir))
    }
}

impl Maskable for TransferReadOp {
    fn mask_type(self, ir: &Ir) -> Type {
        mask_type(ir, self.vector(ir).ty(ir), self.permutation_map(ir))
    }

    fn takes_pass_thru(self) -> bool {
        true
    }
}

impl Maskable for TransferWriteOp {
    fn mask_type(self, ir: &Ir) -> Type {
        mask_type(ir, self.value(ir).ty(ir), self.permutation_map(ir))
    }
}

impl DestinationStyle for TransferWriteOp {
    fn init_operands(self, ir: &Ir) -> Range<usize> {
        self.operand_range(ir, Self::BASE)
    }
}
