//! Multiplying and accumulating: lane by lane, as an outer product, or as any contraction.

use terrace_ir::prelude::*;

use crate::shape::{Dim, NonZeroRank, dims, has_type, lane_type, same_lanes, vector_of, vector_or_scalar};
use crate::{CombiningKind, IteratorType, Maskable};

/// `lhs * rhs + acc` in each lane, rounded once.
#[derive(Op)]
#[op(name = "vector.fma", traits(Pure, Elementwise, SameOperandsAndResultType))]
#[op(format = "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)")]
pub struct Fma {
    lhs: Operand<VectorOf<AnyFloat>>,
    rhs: Operand<VectorOf<AnyFloat>>,
    acc: Operand<VectorOf<AnyFloat>>,
    result: Output<VectorOf<AnyFloat>>,
}

/// Each lane of `lhs` times `rhs`, which is a vector or a scalar, combined with `acc` if there is one.
#[derive(Op)]
#[op(name = "vector.outerproduct", traits(Pure), interfaces(Maskable), syntax, infer, verify)]
pub struct OuterProduct {
    lhs: Operand<And<AnyVector, Rank<1>>>,
    rhs: Operand,
    #[type_of(result)]
    acc: Option<Operand<AnyVector>>,
    #[attr(default)]
    kind: CombiningKind,
    result: Output<NonZeroRank>,
}

fn outer_type(ctx: &Context, lhs: Type, rhs: Type) -> Type {
    vector_of(ctx, &[dims(ctx, lhs), dims(ctx, rhs)].concat(), lhs.element(ctx))
}

impl InferTypes for OuterProductOp {
    fn infer_types(self, ir: &Ir) -> Result<Types> {
        same_lanes(ir, *self, &[self.lhs(ir), self.rhs(ir)])?;
        Ok(Types::from_elem(outer_type(ir, self.lhs(ir).ty(ir), self.rhs(ir).ty(ir)), 1))
    }
}

impl Verify for OuterProductOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let rhs = self.rhs(ir).ty(ir);
        ensure!(ir, self, !rhs.is_vector(ir) || rhs.rank(ir) == 1, "expected 1-d vector for operand #2");
        self.kind(ir).check(ir, *self, rhs.element(ir))
    }
}

impl Maskable for OuterProductOp {
    fn mask_type(self, ir: &Ir) -> Type {
        self.result(ir).ty(ir).with_element(ir, Type::I1)
    }
}

impl Syntax for OuterProductOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let operands = p.operands()?;
        p.attr_dict(state)?;
        let lhs = p.colon_type()?;
        p.expect(",")?;
        let rhs = p.ty()?;
        if !(2..=3).contains(&operands.len()) || !lhs.is_vector(p) {
            return Err(p.error_at(state.loc, "expected 2 or 3 operands, of which the first is a vector"));
        }
        let types = [lhs, rhs, outer_type(p, lhs, rhs)];
        state.types.push(types[2]);
        p.add_operands(state, &operands, &types[..operands.len()])
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        // mlir-opt drops all attributes when there is no accumulator. Only the one that says nothing is dropped here.
        let silent = self.acc(ir).is_none() && self.kind(ir) == CombiningKind::Add;
        p.text(" ").values(self.operands(ir)).attr_dict(*self, if silent { &["kind"] } else { &[] });
        p.text(" : ").types_of(&self.operands(ir)[..2]);
    }
}

/// Multiplies `lhs` and `rhs` over an iteration space, and combines the products with `acc` along its reductions.
#[derive(Op)]
#[op(name = "vector.contract", traits(Pure), interfaces(Maskable), syntax, verify)]
pub struct Contract {
    lhs: Operand<NonZeroRank>,
    rhs: Operand<NonZeroRank>,
    acc: Operand,
    /// For `lhs`, `rhs` and `acc`, the dimensions of the iteration space that it has.
    indexing_maps: Vec<AffineMap>,
    iterator_types: Vec<IteratorType>,
    #[attr(default)]
    kind: CombiningKind,
    #[type_of(acc)]
    result: Output,
}

impl ContractOp {
    /// The iteration space, as far as `lhs` and `rhs` span it.
    fn space(self, ir: &Ir) -> Option<Vec<Dim>> {
        let mut space = vec![None; self.iterator_types(ir).len()];
        for (map, operand) in self.indexing_maps(ir).into_iter().zip([self.lhs(ir), self.rhs(ir)]) {
            for (position, dim) in map.dim_positions(ir)?.into_iter().zip(dims(ir, operand.ty(ir))) {
                space[position].get_or_insert(dim);
            }
        }
        space.into_iter().collect()
    }
}

impl Verify for ContractOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (maps, iterators) = (self.indexing_maps(ir), self.iterator_types(ir));
        ensure!(ir, self, maps.len() == 3, "expected an indexing map for each vector operand");
        for (number, map) in maps.iter().enumerate() {
            let (count, rank) = (iterators.len(), self.operand(ir, number).ty(ir).rank(ir));
            ensure!(ir, self, map.dims(ir) == count, "expected indexing map {number} to have {count} inputs");
            ensure!(ir, self, map.results(ir).len() == rank, "expected indexing map {number} to have {rank} outputs");
            let projects = map.is_projected_permutation(ir);
            ensure!(ir, self, projects, "expected indexing map {number} to be a projected permutation of its inputs");
        }
        same_lanes(ir, *self, &[self.lhs(ir), self.rhs(ir)])?;
        let space = self.space(ir).ok_or_else(|| self.error(ir, "expected all dimensions to be in lhs or rhs"))?;
        let reduces = |dim: usize| iterators[dim] == IteratorType::Reduction;
        let contracts = (0..space.len()).any(|dim| reduces(dim) && maps[..2].iter().all(|map| map.uses_dim(ir, dim)));
        ensure!(ir, self, contracts, "expected at least one contracting dimension pair");
        let kept = (0..space.len()).all(|dim| maps[2].uses_dim(ir, dim) != reduces(dim));
        ensure!(ir, self, kept, "expected the accumulator to have exactly the parallel dimensions");
        for (map, &operand) in maps.iter().zip(self.operands(ir)) {
            let (shape, element) = (map.permute(ir, &space).unwrap_or_default(), lane_type(ir, operand.ty(ir)));
            has_type(ir, *self, "an operand", operand, vector_or_scalar(ir, &shape, element))?;
        }
        self.kind(ir).check(ir, *self, self.result(ir).ty(ir).element(ir))
    }
}

impl Maskable for ContractOp {
    fn mask_type(self, ir: &Ir) -> Type {
        vector_of(ir, &self.space(ir).unwrap_or_default(), Type::I1)
    }
}

impl Syntax for ContractOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let loc = p.loc();
        let entries = p.attr()?.as_dictionary(p).ok_or_else(|| p.error_at(loc, "expected a dictionary"))?;
        state.add_attrs(p, entries);
        let operands = p.operands()?;
        p.attr_dict(state)?;
        // The text has the iterator types as strings.
        let written = state.slots[Self::ITERATOR_TYPES.index()].and_then(|list| list.as_array(p));
        let read = |item: &Attr| item.cast::<IteratorType>(p).or_else(|| IteratorType::from_keyword(item.as_str(p)?));
        let iterators = written.and_then(|list| list.iter().map(read).collect::<Option<Vec<_>>>());
        let expected = || p.error_at(loc, "expected iterator_types, a list of \"parallel\" and \"reduction\"");
        state.set(p, Self::ITERATOR_TYPES, &iterators.ok_or_else(expected)?);
        p.expect(":")?;
        let mut types = p.types()?;
        p.expect("into")?;
        types.push(p.ty()?);
        p.add_operands(state, &operands, &types)
    }

    fn print(self, p: &mut Printer) {
        const LEADING: [&str; 3] = ["indexing_maps", "iterator_types", "kind"];
        let ir = p.ir();
        p.text(" {indexing_maps = [").list(self.indexing_maps(ir), |p, map| p.attr(map.attr()));
        p.text("], iterator_types = [").list(self.iterator_types(ir), |p, iterator| p.string(iterator.keyword()));
        p.text("], kind = ").attr(Attr::of::<CombiningKind>(ir, self.kind(ir)));
        p.text("} ").values(self.operands(ir)).attr_dict(*self, &LEADING);
        p.text(" : ").types_of(&self.operands(ir)[..2]).text(" into ").ty(self.result(ir).ty(ir));
    }
}
