//! What named ops must obey beyond the rules of all structured ops.

use terrace_ir::prelude::*;

use super::{Body, Indexing, MEMOIZED_MAPS, Named};
use crate::scalar_type;

pub(crate) fn verify(ir: &Ir, op: Op) -> Result<()> {
    let named = Named::of(ir, op);
    named.check_counts(ir).map_err(|cause| op.error(ir, cause))?;
    let (maps, operands) = (named.maps(ir), named.operands.len());
    ensure!(ir, op, maps.len() == operands, "has {} indexing maps for {operands} operands", maps.len());
    match &named.spec.indexing {
        Indexing::Strided(formula) => steps(ir, op, formula.window_count())?,
        Indexing::Usually(_) => overridden_maps(ir, op, &maps, &named.implied_maps(ir))?,
        Indexing::Given => contraction_maps(ir, op, &maps)?,
        _ => {}
    }
    if named.spec.body == Body::Forward {
        let (found, expected) = (op.operand(ir, 0).ty(ir), scalar_type(ir, op.operand(ir, 1).ty(ir)));
        let (shown, wanted) = (found.display(ir), expected.display(ir));
        ensure!(ir, op, found == expected, "fills with `{shown}`, expected the element type `{wanted}`");
    }
    crate::verify::structured(ir, op)
}

fn steps(ir: &Ir, op: Op, windows: usize) -> Result<()> {
    for name in ["strides", "dilations"] {
        let fits = |ty: Type| ty.element(ir) == Type::I64 && ty.ranked_shape(ir) == Some(&[windows as i64]);
        let valid = op.attr(ir, name).is_none_or(|it| it.as_dense(ir).is_some() && it.ty(ir).is_some_and(fits));
        ensure!(ir, op, valid, "needs `{name}` to be a dense `tensor<{windows}xi64>`");
    }
    Ok(())
}

/// The loops that each map uses, if all maps are projected permutations of `loops` loops.
fn used_loops(ir: &Ir, op: Op, maps: &[AffineMap], loops: usize) -> Result<Vec<Vec<usize>>> {
    let used = |(position, map): (usize, &AffineMap)| {
        let used = map.dim_positions(ir).filter(|_| map.is_projected_permutation(ir) && map.dims(ir) == loops);
        used.ok_or_else(|| {
            op.error(ir, format!("needs indexing map #{position} to pick distinct loops out of {loops}"))
        })
    };
    maps.iter().enumerate().map(used).collect()
}

/// The matmul family: an input's matrix may be transposed, and it may lack loops other than the innermost.
fn overridden_maps(ir: &Ir, op: Op, maps: &[AffineMap], usual: &[AffineMap]) -> Result<()> {
    let loops = usual[0].dims(ir);
    let is_batched = loops > 3;
    let pairs = used_loops(ir, op, maps, loops)?.into_iter().zip(used_loops(ir, op, usual, loops)?);
    for (position, (found, mut expected)) in pairs.enumerate() {
        let is_input = position < 2;
        let matrix = expected.len() - 2;
        let transposed = found.len() == expected.len()
            && found[..matrix] == expected[..matrix]
            && found[matrix..].iter().rev().eq(&expected[matrix..]);
        if is_input {
            expected.retain(|dim| found.contains(dim) || *dim == loops - 1);
        }
        let (map, usual) = (maps[position].display(ir), usual[position].display(ir));
        let valid = found == expected || transposed && (is_input || !is_batched);
        ensure!(ir, op, valid, "has `{map}` as indexing map #{position}, which is no allowed variant of `{usual}`");
    }
    Ok(())
}

fn contraction_maps(ir: &Ir, op: Op, maps: &[AffineMap]) -> Result<()> {
    let loops = maps[0].dims(ir);
    let used = used_loops(ir, op, maps, loops)?;
    for dim in 0..loops {
        let users = used.iter().filter(|operand| operand.contains(&dim)).count();
        ensure!(ir, op, users >= 2, "needs at least two operands to use loop d{dim}");
    }
    ensure!(ir, op, used[2].len() < loops, "contracts nothing: the output uses every loop");
    Ok(())
}

pub(crate) fn verify_dialect_attr(ir: &Ir, op: Op, name: Name, _: Attr) -> Result<()> {
    let name = name.as_str(ir);
    ensure!(ir, op, name == MEMOIZED_MAPS, "has the attribute `{name}`, which the linalg dialect does not define");
    Ok(())
}
