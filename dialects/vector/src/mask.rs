//! Making masks, and putting an op under one.

use terrace_ir::prelude::*;

use crate::shape::{dims, has_type};

/// A mask that is on in the corner of the given static size.
#[derive(Op)]
#[op(name = "vector.constant_mask", traits(Pure), verify, fold)]
#[op(format = "$mask_dim_sizes attr-dict `:` type($result)")]
pub struct ConstantMask {
    /// A size per dimension; for a 0-D vector, 0 or 1.
    mask_dim_sizes: Array<i64>,
    result: Output<VectorOf<I1>>,
}

/// The dimensions that a mask has a size for: a 0-D vector counts as one lane.
fn sized_dims(ir: &Ir, mask: Op) -> Vec<(i64, bool)> {
    Some(dims(ir, mask.result_at(ir, 0).ty(ir))).filter(|all| !all.is_empty()).unwrap_or(vec![(1, false)])
}

impl Verify for ConstantMaskOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (sizes, all) = (self.mask_dim_sizes(ir), sized_dims(ir, *self));
        ensure!(ir, self, sizes.len() == all.len(), "expected {} sizes, found {}", all.len(), sizes.len());
        for (size, (limit, scalable)) in sizes.iter().zip(all) {
            ensure!(ir, self, (0..=limit).contains(size), "size {size} is out of bounds for a dimension of {limit}");
            ensure!(ir, self, !scalable || [0, limit].contains(size), "a scalable dimension must be all on or all off");
        }
        let consistent = !sizes.contains(&0) || sizes.iter().all(|&size| size == 0);
        ensure!(ir, self, consistent, "expected all sizes to be zero if one is");
        Ok(())
    }
}

impl Fold for ConstantMaskOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let mask = self.result(ir);
        Attr::bool(mask_is(ir, mask)?).broadcast(ir, mask.ty(ir)).map(Folded::Attr)
    }
}

/// A mask that is on in the corner of the given size. Sizes are clamped to the vector.
#[derive(Op)]
#[op(name = "vector.create_mask", traits(Pure), verify, canonicalize(KnownSizes))]
#[op(format = "$sizes attr-dict `:` type($result)")]
pub struct CreateMask {
    /// A size per dimension; exactly one for a 0-D vector.
    sizes: Vec<Operand<Index>>,
    result: Output<VectorOf<I1>>,
}

impl Verify for CreateMaskOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (found, rank) = (self.sizes(ir).len(), self.result(ir).ty(ir).rank(ir));
        ensure!(ir, self, rank > 0 || found == 1, "must specify exactly one operand for 0-D create_mask");
        ensure!(ir, self, rank == 0 || found == rank, "must specify an operand for each result vector dimension");
        Ok(())
    }
}

/// Turns a mask whose sizes are constants into a `constant_mask`.
struct KnownSizes;

impl Pattern for KnownSizes {
    type Root = CreateMaskOp;
    type Match = Vec<i64>;

    fn find(&self, ir: &Ir, op: CreateMaskOp) -> Result<Vec<i64>, Declined> {
        let sizes = op.sizes(ir).iter().map(|size| size.constant_i64(ir));
        if sizes.clone().flatten().any(|size| size <= 0) {
            return Ok(vec![0; sizes.len()]);
        }
        let clamp =
            |(size, (limit, scalable)): (Option<i64>, (i64, bool))| Some(size?.min(limit)).filter(|_| !scalable);
        Ok(sizes.zip(sized_dims(ir, *op)).map(clamp).collect::<Option<_>>().ok_or("a size is not known")?)
    }

    fn apply(&self, b: &mut Builder, op: CreateMaskOp, sizes: Vec<i64>) -> Result<()> {
        let mask = constant_mask(b, &sizes, op.result(b).ty(b));
        b.replace_op(*op, &[mask]);
        Ok(())
    }
}

/// Whether `mask` is known to be all on, or all off.
pub(crate) fn mask_is(ir: &Ir, mask: Value) -> Option<bool> {
    let Some(op) = mask.defined_by::<ConstantMaskOp>(ir) else { return mask.constant(ir)?.unsplat(ir).as_bool() };
    let sizes = op.mask_dim_sizes(ir);
    let all_on = sizes.iter().zip(sized_dims(ir, *op)).all(|(&size, (limit, _))| size == limit);
    (all_on || sizes.contains(&0)).then_some(all_on)
}

/// An op that `vector.mask` can hold.
#[interface]
pub trait Maskable {
    /// The type that the mask must have.
    fn mask_type(self, ir: &Ir) -> Type;

    /// Whether the lanes of its result that are off can be given.
    fn takes_pass_thru(self) -> bool {
        false
    }
}

/// Runs the one op in its region on only the lanes that are on.
#[derive(Op)]
#[op(name = "vector.mask", traits(SingleBlock, RecursiveMemoryEffects, NoRegionArguments, AltersNestedOps))]
#[op(terminator = "vector.yield", syntax, verify, canonicalize(NeedlessMask))]
pub struct Mask {
    mask: Operand<VectorOf<I1>>,
    /// Supplies the lanes of the result that are off.
    passthru: Option<Operand>,
    body: SingleBlock,
    results: Vec<Output>,
}

/// Gives the results of a `vector.mask`.
#[derive(Op)]
#[op(name = "vector.yield", traits(Pure, ReturnLike, Terminator))]
#[op(format = "attr-dict ($values^ `:` type($values))?")]
pub struct Yield {
    values: Vec<Operand>,
}

/// The `vector.mask` that `op` is directly in.
pub fn masking_op(ir: &Ir, op: Op) -> Option<MaskOp> {
    op.parent(ir)?.cast(ir)
}

impl MaskOp {
    /// The op under the mask, if there is one.
    pub fn masked_op(self, ir: &Ir) -> Option<Op> {
        self.body(ir).ops(ir).next().filter(|op| !op.is::<YieldOp>(ir))
    }

    /// The values that the region gives.
    pub fn yielded<'a>(self, ir: &'a Ir) -> &'a [Value] {
        self.body(ir).ops(ir).next_back().map_or(&[], |terminator| terminator.operands(ir))
    }
}

impl Verify for MaskOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        ensure!(ir, self, self.body(ir).ops(ir).count() <= 2, "expects only one operation to mask");
        let yielded = self.yielded(ir).iter().map(|value| value.ty(ir));
        ensure!(ir, self, yielded.eq(self.result_types(ir)), "expects the region to yield values of the result types");
        if let Some(passthru) = self.passthru(ir) {
            let fits = self.result_types(ir).eq([passthru.ty(ir)]);
            ensure!(ir, self, fits, "expects one result, of the type of the passthru value");
        }
        let Some(op) = self.masked_op(ir) else { return Ok(()) };
        let op = op.cast::<MaskableOp>(ir).ok_or_else(|| self.error(ir, "expects a maskable op in its region"))?;
        let forwards = op.results(ir).iter().eq(self.yielded(ir).iter().copied());
        ensure!(ir, self, forwards, "expects the region to yield exactly the results of the masked op");
        ensure!(ir, self, self.passthru(ir).is_none() || op.takes_pass_thru(), "doesn't expect a passthru for this op");
        // The mask's type is asked of an op that has not met its own rules yet.
        op.def(ir).verify.map_or(Ok(()), |verify| verify(ir, *op))?;
        has_type(ir, *self, "a mask", self.mask(ir), op.mask_type(ir))
    }
}

impl Syntax for MaskOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let mask = p.operand()?;
        let passthru = if p.eat(",") { Some(p.operand()?) } else { None };
        let region = p.region()?;
        let block = region.entry(p).unwrap_or_else(|| p.new_block(region, &[], state.loc));
        if !block.last_op(p).is_some_and(|op| op.is::<YieldOp>(p)) {
            let values = block.last_op(p).map_or(Vec::new(), |op| op.results(p).to_vec());
            yield_(&mut Builder::new(p, Point::End(block), state.loc), &values);
        }
        state.regions.push(region);
        p.attr_dict(state)?;
        let mask_type = p.colon_type()?;
        state.types.extend(p.optional_arrow_types()?);
        p.add_operands_of(state, &[mask], mask_type)?;
        match (passthru, state.types.first()) {
            (Some(passthru), Some(&ty)) => p.add_operands_of(state, &[passthru], ty),
            (Some(_), None) => Err(p.error_at(state.loc, "expects a result if passthru operand is provided")),
            (None, _) => Ok(()),
        }
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        p.text(" ").values(self.operands(ir)).text(" { ");
        if let Some(first) = self.body(ir).ops(ir).next() {
            p.op_without_results(first);
        }
        p.text(" }").attr_dict(*self, &[]).text(" : ").ty(self.mask(ir).ty(ir));
        if !self.results(ir).is_empty() {
            p.text(" -> ").types(self.result_types(ir));
        }
    }
}

/// Removes a mask that is all on or has no op under it.
struct NeedlessMask;

impl Pattern for NeedlessMask {
    type Root = MaskOp;
    type Match = ();

    fn find(&self, ir: &Ir, op: MaskOp) -> Result<(), Declined> {
        require(op.masked_op(ir).is_none() || mask_is(ir, op.mask(ir)) == Some(true), "the mask may turn lanes off")
    }

    fn apply(&self, b: &mut Builder, op: MaskOp, (): ()) -> Result<()> {
        let mut values = op.yielded(b).to_vec();
        if let Some(masked) = op.masked_op(b) {
            b.move_op(masked, Point::Before(*op));
        } else if let Some(passthru) = op.passthru(b) {
            values[0] = terrace_arith::select(b, op.mask(b), values[0], passthru);
        }
        b.replace_op(*op, &values);
        Ok(())
    }
}
