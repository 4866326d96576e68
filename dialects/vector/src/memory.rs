//! Loads and stores of vectors that lie along the last dimension of a memref, or at offsets from a place in it.

use std::marker::PhantomData;

use terrace_ir::prelude::*;
use terrace_memref::skip_casts;

use crate::mask::mask_is;
use crate::shape::{Fixed, NonZeroRank, dims, has_type, lane_type};
use crate::{Maskable, effects_on};

type Mask = VectorOf<I1>;
type Base = Or<AnyMemRef, AnyRankedTensor>;

attr_constraint!(/** An alignment in bytes. */ pub Alignment: i64, "a positive power of two", |_, bytes| {
    bytes > 0 && bytes.count_ones() == 1
});

/// Checks that `indices` name a place in `base`, whose elements are those of `vector`.
fn check_place(ir: &Ir, op: Op, base: Value, indices: &[Value], vector: Value) -> Result<()> {
    let (base, ty) = (base.ty(ir), vector.ty(ir));
    ensure!(ir, op, indices.len() == base.rank(ir), "requires {} indices, found {}", base.rank(ir), indices.len());
    ensure!(ir, op, lane_type(ir, base.element(ir)) == ty.element(ir), "base and vector element types should match");
    Ok(())
}

fn check_mask(ir: &Ir, op: Op, mask: Value, vector: Value) -> Result<()> {
    has_type(ir, op, "a mask", mask, vector.ty(ir).with_element(ir, Type::I1))
}

fn check_plain(ir: &Ir, op: Op, base: Value, indices: &[Value], vector: Value) -> Result<()> {
    let (memref, ty) = (base.ty(ir), vector.ty(ir));
    let one_lane = dims(ir, ty).iter().all(|&dim| dim == (1, false));
    ensure!(ir, op, one_lane || memref.has_unit_last_stride(ir), "most minor memref dim must have unit stride");
    if memref.element(ir).is_vector(ir) {
        has_type(ir, op, "a vector", vector, memref.element(ir))?;
    } else {
        ensure!(ir, op, memref.rank(ir) >= ty.rank(ir), "base memref has lower rank than the vector");
    }
    check_place(ir, op, base, indices, vector)
}

/// Reads a vector that starts at a place in a memref.
#[derive(Op)]
#[op(name = "vector.load", verify, fold = skip_casts)]
#[op(format = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)")]
pub struct Load {
    #[effects(read)]
    base: Operand<AnyMemRef>,
    indices: Vec<Operand<Index>>,
    #[attr(default, optional)]
    nontemporal: bool,
    alignment: Option<Alignment>,
    result: Output<AnyVector>,
}

impl Verify for LoadOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        check_plain(ir, *self, self.base(ir), self.indices(ir), self.result(ir))
    }
}

/// Writes a vector, starting at a place in a memref.
#[derive(Op)]
#[op(name = "vector.store", verify, fold = skip_casts)]
#[op(format = "$value `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value)")]
pub struct Store {
    value: Operand<AnyVector>,
    #[effects(write)]
    base: Operand<AnyMemRef>,
    indices: Vec<Operand<Index>>,
    #[attr(default, optional)]
    nontemporal: bool,
    alignment: Option<Alignment>,
}

impl Verify for StoreOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        check_plain(ir, *self, self.base(ir), self.indices(ir), self.value(ir))
    }
}

/// Defines a load and a store under a mask. The pairs differ only in which places the lanes that are on go with.
macro_rules! masked_pair {
    ($mask:ty, $(#[$load_doc:meta])* $load:ident $load_op:ident $load_name:literal,
     $(#[$store_doc:meta])* $store:ident $store_op:ident $store_name:literal) => {
        $(#[$load_doc])*
        #[derive(Op)]
        #[op(name = $load_name, verify, fold = skip_casts, canonicalize(UniformMask::<$load_op>(PhantomData)))]
        #[op(format = "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($mask) `,` \
                       type($pass_thru) `into` type($result)")]
        pub struct $load {
            #[effects(read)]
            base: Operand<AnyMemRef>,
            indices: Vec<Operand<Index>>,
            mask: Operand<$mask>,
            /// Supplies the lanes that are off.
            pass_thru: Operand<NonZeroRank>,
            alignment: Option<Alignment>,
            #[type_of(pass_thru)]
            result: Output<NonZeroRank>,
        }

        impl Verify for $load_op {
            fn verify(self, ir: &Ir) -> Result<()> {
                check_place(ir, *self, self.base(ir), self.indices(ir), self.result(ir))?;
                check_mask(ir, *self, self.mask(ir), self.result(ir))
            }
        }

        $(#[$store_doc])*
        #[derive(Op)]
        #[op(name = $store_name, verify, fold = skip_casts, canonicalize(UniformMask::<$store_op>(PhantomData)))]
        #[op(format = "$base `[` $indices `]` `,` $mask `,` $value attr-dict `:` type($base) `,` type($mask) `,` \
                       type($value)")]
        pub struct $store {
            #[effects(write)]
            base: Operand<AnyMemRef>,
            indices: Vec<Operand<Index>>,
            mask: Operand<$mask>,
            value: Operand<NonZeroRank>,
            alignment: Option<Alignment>,
        }

        impl Verify for $store_op {
            fn verify(self, ir: &Ir) -> Result<()> {
                check_place(ir, *self, self.base(ir), self.indices(ir), self.value(ir))?;
                check_mask(ir, *self, self.mask(ir), self.value(ir))
            }
        }
    };
}

masked_pair! {
    Mask,
    /// Reads the lanes that are on, each from its own place.
    MaskedLoad MaskedLoadOp "vector.maskedload",
    /// Writes the lanes that are on, each to its own place.
    MaskedStore MaskedStoreOp "vector.maskedstore"
}

masked_pair! {
    And<Mask, Fixed>,
    /// Reads consecutive elements into the lanes that are on.
    ExpandLoad ExpandLoadOp "vector.expandload",
    /// Writes the lanes that are on to consecutive places.
    CompressStore CompressStoreOp "vector.compressstore"
}

/// Drops a mask that is all on, and the whole access if it is all off. The operands are: base, indices, mask, vector.
struct UniformMask<T>(PhantomData<fn() -> T>);

impl<T: OpView> Pattern for UniformMask<T> {
    type Root = T;
    type Match = bool;

    fn find(&self, ir: &Ir, root: T) -> Result<bool, Declined> {
        let (base, mask) = (root.op().operand(ir, 0).ty(ir), root.op().operand_group(ir, 2)[0]);
        let all_on = mask_is(ir, mask).ok_or("the mask is not known to be uniform")?;
        let plain = base.has_unit_last_stride(ir) && base.rank(ir) >= mask.ty(ir).rank(ir);
        require(!all_on || (plain && !base.element(ir).is_vector(ir)), "a plain access cannot use this memref")?;
        Ok(all_on)
    }

    fn apply(&self, b: &mut Builder, root: T, all_on: bool) -> Result<()> {
        let op = root.op();
        let (base, indices, vector) = (op.operand(b, 0), op.operand_group(b, 1).to_vec(), op.operand_group(b, 3)[0]);
        match (all_on, op.results(b).is_empty()) {
            (false, true) => b.erase_op(op),
            (false, false) => b.replace_op(op, &[vector]),
            (true, true) => {
                store(b, vector, base, &indices);
                b.erase_op(op);
            }
            (true, false) => {
                let loaded = load(b, base, &indices, vector.ty(b));
                b.replace_op(op, &[loaded]);
            }
        }
        Ok(())
    }
}

/// Reads the lanes that are on from offsets, counted in elements, from a place in a memref or tensor.
#[derive(Op)]
#[op(name = "vector.gather", interfaces(Maskable, MemoryEffects), verify, fold)]
#[op(format = "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` \
               type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)")]
pub struct Gather {
    base: Operand<Base>,
    /// The place that `indices` count from.
    offsets: Vec<Operand<Index>>,
    indices: Operand<VectorOf<Or<AnyInteger, Index>>>,
    mask: Operand<Mask>,
    pass_thru: Operand<NonZeroRank>,
    alignment: Option<Alignment>,
    #[type_of(pass_thru)]
    result: Output<NonZeroRank>,
}

fn check_scattered(ir: &Ir, op: Op, indices: Value, mask: Value, vector: Value) -> Result<()> {
    check_place(ir, op, op.operand(ir, 0), op.operand_group(ir, 1), vector)?;
    ensure!(ir, op, dims(ir, indices.ty(ir)) == dims(ir, vector.ty(ir)), "expected an index for each lane");
    check_mask(ir, op, mask, vector)
}

impl Verify for GatherOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        check_scattered(ir, *self, self.indices(ir), self.mask(ir), self.result(ir))
    }
}

impl Fold for GatherOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let all_off = mask_is(ir, self.mask(ir)) == Some(false) && crate::masking_op(ir, *self).is_none();
        all_off.then(|| self.pass_thru(ir).into())
    }
}

impl Maskable for GatherOp {
    fn mask_type(self, ir: &Ir) -> Type {
        self.mask(ir).ty(ir)
    }

    fn takes_pass_thru(self) -> bool {
        true
    }
}

impl MemoryEffects for GatherOp {
    fn effects(self, ir: &Ir, effects: &mut Vec<Effect>) {
        effects_on(ir, self.base(ir), Effect::read, effects);
    }
}

/// Writes the lanes that are on to offsets from a place in a memref, or in a copy of a tensor.
#[derive(Op)]
#[op(name = "vector.scatter", interfaces(MemoryEffects), verify)]
#[op(format = "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $value attr-dict `:` type($base) `,` \
               type($indices) `,` type($mask) `,` type($value) (`->` type($result)^)?")]
pub struct Scatter {
    base: Operand<Base>,
    /// The place that `indices` count from.
    offsets: Vec<Operand<Index>>,
    indices: Operand<VectorOf<Or<AnyInteger, Index>>>,
    mask: Operand<Mask>,
    value: Operand<NonZeroRank>,
    alignment: Option<Alignment>,
    result: Option<Output<AnyRankedTensor>>,
}

impl Verify for ScatterOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        check_scattered(ir, *self, self.indices(ir), self.mask(ir), self.value(ir))?;
        crate::check_written(ir, *self, self.base(ir))
    }
}

impl MemoryEffects for ScatterOp {
    fn effects(self, ir: &Ir, effects: &mut Vec<Effect>) {
        effects_on(ir, self.base(ir), Effect::write, effects);
    }
}
