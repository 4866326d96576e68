//! `vector-fix-scale`.

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_vector as vector;

/// Takes `vector.vscale` to be 1, as a machine without scalable registers may: `vector<[4]xf32>` becomes `vector<4xf32>`.
#[derive(Pass, Debug)]
#[pass(name = "vector-fix-scale")]
#[non_exhaustive]
pub struct FixVectorScale;

impl Run for FixVectorScale {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.walk(ir).collect::<Vec<_>>() {
            let values = op.results(ir).iter().chain(op.block_args(ir));
            for (value, ty) in values.filter_map(|value| Some((value, fixed(ir, value.ty(ir))?))).collect::<Vec<_>>() {
                ir.set_type(value, ty);
                if let Some(splat) = value.constant(ir).and_then(|attr| attr.as_splat(ir)?.broadcast(ir, ty)) {
                    ir.set_attr(op, "value", Some(splat));
                }
            }
            if let Some(function) = op.cast::<FunctionLikeOp>(ir) {
                let ty = Type::function(ir, &function.parameter_types(ir), &function.return_types(ir));
                if let Some((parameters, results)) = fixed(ir, ty).and_then(|ty| ty.as_function(ir)) {
                    function.set_signature(ir, parameters, results);
                }
            } else if op != root {
                replace_scalable_op(&mut Builder::before(ir, op), op);
            }
        }
        Ok(())
    }
}

/// `ty` without scalable dimensions, if it has any.
fn fixed(ctx: &Context, ty: Type) -> Option<Type> {
    match ty.kind(ctx) {
        TypeKind::Vector { shape, scalable, element } => {
            (!scalable.is_empty()).then(|| Type::vector(ctx, shape, element))
        }
        _ if ty.is_shaped(ctx) => Some(ty.with_element(ctx, fixed(ctx, ty.element(ctx))?)),
        _ => {
            let (parameters, results) = ty.as_function(ctx)?;
            let all = |types: &[Type]| types.iter().map(|&ty| fixed(ctx, ty).unwrap_or(ty)).collect::<Types>();
            Some(Type::function(ctx, &all(parameters), &all(results))).filter(|&new| new != ty)
        }
    }
}

/// Lanes beyond the end of the scalable vector are undefined, so an op that names some is left out.
fn replace_scalable_op(b: &mut Builder, op: Op) {
    let lanes = |b: &Builder, value: Value| value.ty(b).shape(b)[0];
    let value = if op.is::<vector::VscaleOp>(b) {
        arith::const_index(b, 1)
    } else if let Some(op) = op.cast::<vector::ScalableExtractOp>(b) {
        let (source, start, ty) = (op.source(b), op.pos(b), op.result(b).ty(b));
        let last = lanes(b, source) - 1;
        let mask: Vec<i64> = (0..ty.shape(b)[0]).map(|lane| lane.saturating_add(start).clamp(0, last)).collect();
        vector::shuffle(b, source, source, &mask)
    } else if let Some(op) = op.cast::<vector::ScalableInsertOp>(b) {
        let (part, dest, start) = (op.value(b), op.dest(b), op.pos(b));
        if (0..=lanes(b, dest) - lanes(b, part)).contains(&start) {
            vector::InsertStridedSliceOp::build(b, part, dest, &[start], &[1]).result(b)
        } else {
            dest
        }
    } else {
        return;
    };
    b.replace_op(op, &[value]);
}
