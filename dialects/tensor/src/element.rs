//! Reading and replacing single elements.

use terrace_ir::indexing::{element_position, verify_indices};
use terrace_ir::prelude::*;

use crate::{CastOp, FromElementsOp, GenerateOp, SplatOp, absorb_casts, relaxed_source};

/// Gives one element.
#[derive(Op)]
#[op(name = "tensor.extract", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable), verify, fold)]
#[op(canonicalize = extract_patterns, result_name = "extracted")]
#[op(format = "$tensor `[` $indices `]` attr-dict `:` type($tensor)")]
pub struct Extract {
    tensor: Operand<AnyRankedTensor>,
    indices: Vec<Operand<Index>>,
    #[type_of(tensor, via = element_type)]
    result: Output,
}

impl Verify for ExtractOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_indices(ir, *self, self.tensor(ir), self.indices(ir))
    }
}

/// The row-major position of an element, if its indices are constants within `shape`.
fn position(ctx: &Context, shape: &[i64], indices: &[Option<Attr>]) -> Option<usize> {
    element_position(shape, indices.iter().map(|index| (*index)?.as_i64(ctx)))
}

impl ConditionallySpeculatable for ExtractOp {
    /// It becomes a load, which must not be moved past the test that keeps it in bounds.
    fn can_speculate(self, ir: &Ir) -> bool {
        position(ir, self.tensor(ir).ty(ir).shape(ir), &self.operand_constants(ir)[1..]).is_some()
    }
}

impl Fold for ExtractOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let tensor = self.tensor(ir);
        let position = position(ir, tensor.ty(ir).shape(ir), &constants[1..]);
        if let Some(constant) = constants[0] {
            let element = constant.as_splat(ir).or_else(|| Some(constant.as_dense(ir)?.element(ir, position?)));
            return element.map(Folded::from);
        }
        let producer = tensor.defining_op(ir)?;
        if let Some(list) = producer.cast::<FromElementsOp>(ir) {
            return Some(list.elements(ir)[position?].into());
        }
        if let Some(insert) = producer.cast::<InsertOp>(ir) {
            return (insert.indices(ir) == self.indices(ir)).then(|| insert.scalar(ir).into());
        }
        if let Some(splat) = producer.cast::<SplatOp>(ir) {
            return Some(splat.input(ir).into());
        }
        let source =
            producer.cast::<CastOp>(ir).map(|cast| cast.source(ir)).filter(|it| it.ty(ir).is::<AnyRankedTensor>(ir))?;
        Some(Folded::InPlace(Box::new(move |ir| self.set_tensor(ir, source))))
    }
}

fn extract_patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, op: ExtractOp| {
        let generate = op.tensor(ir).defined_by::<GenerateOp>(ir).ok_or("the tensor is not generated")?;
        require(generate.has_no_effects(ir), "the body has effects").map(|()| generate.body(ir).block(ir))
    };
    set.add_fn("element of a generated tensor", find, |b, op: ExtractOp, body| {
        let indices = op.indices(b).to_vec();
        let element = b.copy_body(body, &indices);
        b.replace_op(*op, &element);
        Ok(())
    });
}

/// Gives `dest` with one element replaced.
#[derive(Op)]
#[op(name = "tensor.insert", traits(NoMemoryEffect), interfaces(DestinationStyle), verify, fold)]
#[op(canonicalize = insert_patterns, result_name = "inserted")]
#[op(format = "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)")]
pub struct Insert {
    #[type_of(dest, via = element_type)]
    scalar: Operand,
    dest: Operand<AnyRankedTensor>,
    indices: Vec<Operand<Index>>,
    #[type_of(dest)]
    result: Output<AnyRankedTensor>,
}

impl DestinationStyle for InsertOp {
    fn init_operands(self, _: &Ir) -> std::ops::Range<usize> {
        1..2
    }
}

impl Verify for InsertOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_indices(ir, *self, self.dest(ir), self.indices(ir))
    }
}

impl Fold for InsertOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        (constants[1]?.as_splat(ir)? == constants[0]?).then(|| self.dest(ir).into())
    }
}

fn insert_patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, op: InsertOp| {
        relaxed_source(ir, op.dest(ir)).and_then(|_| op.cast(ir)).ok_or(Declined("its destination is not a cast"))
    };
    set.add_fn("insertion into a cast", find, |b, _, op| {
        absorb_casts(b, op);
        Ok(())
    });
}
