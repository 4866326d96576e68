//! `spirv-flatten-memrefs`.
//!
//! A pointer of SPIR-V cannot be computed, chosen or carried round a loop. So each memref becomes a few numbers, one of
//! which says in which *root* it lies: a parameter, an allocation or a global. Where that number is not a constant, an
//! access branches to each root that it can stand for.

mod derived;
mod roots;

use std::sync::Arc;

use foldhash::HashSet;
use terrace_arith as arith;
use terrace_ir::conversion::{Target, convert_partially};
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;

use self::roots::Roots;
use super::{dense_strides, product, sum};

/// Resolves the views of memrefs, so that each load and store has one index into a whole buffer.
///
/// It first turns copies and the accesses of `vector` into loads and stores of single elements.
#[derive(Pass, Debug)]
#[pass(name = "spirv-flatten-memrefs", on = FunctionLikeOp)]
#[non_exhaustive]
pub struct FlattenMemRefs;

impl Run for FlattenMemRefs {
    fn run(&self, ir: &mut Ir, function: Op, cx: &mut PassContext) -> Result<()> {
        let Some(entry) = function.region_at(ir, 0).entry(ir) else { return Ok(()) };
        super::simplify_vectors(ir, function, cx)?;
        let mut is_whole = HashSet::default();
        let roots = Arc::new(Roots::gather(ir, function, entry, &mut is_whole)?);
        let types = TypeConverter::identity().add_parts(|_, ctx, ty| match ty.kind(ctx) {
            TypeKind::MemRef { shape, .. } => Some(Types::from_elem(Type::INDEX, 3 + 2 * shape.len())),
            _ => None,
        });
        let target = Target::new().otherwise_legal_if(|ir, op| {
            let mut values = op.operands(ir).iter().copied().chain(op.results(ir));
            values.all(|value| !value.ty(ir).is_memref(ir) || is_whole.contains(&value))
        });
        convert_partially(ir, function, &target, &types, &patterns(roots))?;
        crate::convert::reconcile_casts_in(ir, function);
        Ok(())
    }
}

/// Where the elements of a memref lie.
struct View {
    /// The position of its root.
    root: Value,
    /// The bytes by which `memref.view` has moved the start.
    shift: Value,
    offset: Value,
    sizes: Vec<Value>,
    strides: Vec<Value>,
}

impl View {
    fn of(c: &mut Converter, op: Op, memref: Value) -> Result<Self> {
        let parts = c.converted_parts(memref);
        let [root, shift, offset, rest @ ..] = &parts[..] else { return Err(op.error(c, UNRANKED)) };
        let (sizes, strides) = rest.split_at(rest.len() / 2);
        Ok(Self { root: *root, shift: *shift, offset: *offset, sizes: sizes.to_vec(), strides: strides.to_vec() })
    }

    fn parts(&self) -> Vec<Value> {
        [&[self.root, self.shift, self.offset], &self.sizes[..], &self.strides].concat()
    }

    /// How many elements from the start the one at `indices` lies.
    fn position(&self, b: &mut Builder, indices: &[Value]) -> Value {
        indices.iter().zip(&self.strides).fold(self.offset, |position, (&index, &stride)| {
            let skipped = product(b, index, stride);
            sum(b, position, skipped)
        })
    }

    /// The same start, with `sizes` and no gaps.
    fn dense(self, b: &mut Builder, sizes: Vec<Value>) -> Self {
        let one = arith::const_index(b, 1);
        Self { strides: dense_strides(b, &sizes, one), sizes, ..self }
    }
}

const UNRANKED: &str = "cannot work on a memref of unknown rank in a kernel";

fn patterns(roots: Arc<Roots>) -> ConversionSet {
    let mut set = ConversionSet::new();
    set.add_fn(
        "Access",
        |ir, op: Op, _| memref_field(ir, op).ok_or("it is no access".into()),
        move |c, op, field| roots.access(c, op, field),
    );
    derived::views(&mut set);
    derived::queries(&mut set);
    set.add_always(|c, op: arith::SelectOp| {
        let (condition, yes, no) = (op.condition(c), op.true_value(c), op.false_value(c));
        let pairs = c.converted_parts(yes).into_iter().zip(c.converted_parts(no));
        let parts: Values =
            pairs.map(|(yes, no)| if yes == no { yes } else { arith::select(c, condition, yes, no) }).collect();
        c.replace_op_parts(*op, &[&parts]);
        Ok(())
    });
    set.add_always(|c, op: memref::DistinctObjectsOp| {
        let parts = c.converted_operands(*op);
        c.replace_op_flat(*op, &parts)
    });
    crate::convert::erase::<memref::DeallocOp>(&mut set);
    crate::convert::erase::<memref::PrefetchOp>(&mut set);
    let carries = |ir: &Ir, op: Op| {
        op.belongs_to(ir, &scf::DIALECT)
            || op.is::<memref::AllocaScopeOp>(ir)
            || op.is::<memref::AllocaScopeReturnOp>(ir)
    };
    set.add_fn(
        "Carry",
        move |ir, op: Op, _| require(carries(ir, op), "it is no structured control flow"),
        |c, op, ()| c.retype(op).map(drop),
    );
    crate::convert::refuse_the_rest(&mut set);
    set
}

/// The field of an access that holds its memref.
fn memref_field(ir: &Ir, op: Op) -> Option<usize> {
    let fields = [
        (memref::LoadOp::DEF, memref::LoadOp::MEMREF),
        (memref::StoreOp::DEF, memref::StoreOp::MEMREF),
        (memref::AtomicRmwOp::DEF, memref::AtomicRmwOp::MEMREF),
        (memref::GenericAtomicRmwOp::DEF, memref::GenericAtomicRmwOp::MEMREF),
    ];
    fields.iter().find(|row| row.0 == op.def(ir)).map(|row| row.1)
}
