//! Dropping loops of one iteration, and dimensions of one element.

use terrace_ir::indexing::{Groups, kept};
use terrace_ir::prelude::*;
use terrace_linalg::{FillOp, GenericOp, LinalgOp, looped_shape};
use terrace_tensor as tensor;

use super::nest::{Kind, Nest, index_of, replace};
use super::simplify;

/// Removes the loops and dimensions of size one from each `linalg.generic` on tensors, with reshapes around it.
#[derive(Pass, Debug)]
#[pass(name = "linalg-fold-unit-extent-dims")]
#[non_exhaustive]
pub struct FoldUnitDims {
    /// Drops dimensions by slices rather than by reshapes.
    use_rank_reducing_slices: bool,
    /// Also rewrites named ops, but for convolutions, poolings and the ops that give their inits.
    named_ops: bool,
}

impl Run for FoldUnitDims {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let (slices, named_ops) = (self.use_rank_reducing_slices, self.named_ops);
        simplify(ir, scope, |set| {
            let apply = move |b: &mut Builder, op, found| {
                drop_units(b, op, found, slices);
                Ok(())
            };
            set.add_fn("drop unit dimensions", move |ir, op| find_units(ir, op, named_ops), apply);
        })
    }
}

struct Units {
    /// The op without its unit loops, and with its operands as they were.
    nest: Nest,
    /// The old loops in terms of the new ones.
    loops: AffineMap,
    /// For each dimension of each operand, whether it goes.
    dims: Vec<Vec<bool>>,
}

fn find_units(ir: &Ir, op: LinalgOp, named_ops: bool) -> Result<Units, Declined> {
    require(op.operand_types(ir).any(|ty| looped_shape(ir, ty).contains(&1)), "no dimension has size one")?;
    let mut nest = Nest::of(ir, op)?;
    let may_rename = named_ops && !op.is::<FillOp>(ir) && nest.kind(ir) != Kind::Windowed;
    require(op.is::<GenericOp>(ir) || may_rename, "the name is kept")?;
    let starts_window = |it: Use| {
        let user = it.op.cast::<LinalgOp>(ir).filter(|user| it.position >= user.input_count(ir));
        user.is_some_and(|user| Nest::of(ir, user).is_ok_and(|nest| nest.kind(ir) == Kind::Windowed))
    };
    require(!named_ops || !op.result_at(ir, 0).uses(ir).any(starts_window), "a convolution starts from the result")?;
    let units: Vec<bool> = op.static_loop_ranges(ir).iter().map(|&size| size == 1).collect();
    nest.iterators = kept(&nest.iterators, &units);
    let mut dims = Vec::new();
    for access in nest.operands_mut() {
        access.map = access.map.drop_dims(ir, &units);
        let sizes = access.map.results(ir).iter().zip(looped_shape(ir, access.value.ty(ir)));
        dims.push(sizes.map(|(expr, &size)| size == 1 && expr.as_constant(ir) == Some(0)).collect::<Vec<_>>());
    }
    require(dims.iter().flatten().any(|&goes| goes), "no dimension can go")?;
    require(nest.sizes_its_loops(ir), "the sizes disagree")?;
    Ok(Units { nest, loops: AffineMap::identity(ir, units.len()).drop_dims(ir, &units), dims })
}

/// The groups that merge each dropped dimension into the next one that stays, or else into the last.
fn merging(dropped: &[bool]) -> Groups {
    let mut lengths: Vec<usize> = dropped.split_inclusive(|&goes| !goes).map(<[bool]>::len).collect();
    if let Some(trailing) = lengths.pop_if(|_| dropped.last() == Some(&true))
        && let Some(last) = lengths.last_mut()
    {
        *last += trailing;
    }
    Groups::of_lengths(lengths)
}

fn drop_units(b: &mut Builder, op: LinalgOp, Units { mut nest, loops, dims }: Units, slices: bool) {
    for (access, dropped) in nest.operands_mut().zip(&dims).filter(|(_, dropped)| dropped.contains(&true)) {
        access.map = access.map.with_results(b, &kept(access.map.results(b), dropped));
        access.value = if slices {
            let whole = Slice::from_origin(&tensor::sizes_of(b, access.value));
            tensor::extract_slice_dropping(b, access.value, &whole, dropped)
        } else {
            tensor::collapse_shape(b, access.value, &merging(dropped))
        };
    }
    let index = |b: &mut Builder, dim: usize| index_of(b, loops.results(b)[dim]);
    let mut results = nest.build(b, |b, elements| op.copy_body(b, elements, index));
    let inits = op.inits(b).to_vec().into_iter().zip(&dims[nest.inputs.len()..]);
    for (result, (init, dropped)) in results.iter_mut().zip(inits).filter(|(_, it)| it.1.contains(&true)) {
        let sizes = tensor::sizes_of(b, init);
        *result = match slices {
            true => tensor::insert_slice(b, *result, init, &Slice::from_origin(&sizes)),
            false => tensor::expand_shape(b, *result, &merging(dropped), &sizes),
        };
    }
    replace(b, *op, &results);
}
