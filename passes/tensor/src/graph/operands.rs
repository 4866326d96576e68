//! Fewer operands: scalars are used from above, and inputs and results that nothing needs are dropped.

use foldhash::HashSet;
use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_ir::rewrite::apply_greedily;
use terrace_linalg::{self as linalg, FillOp, GenericOp, LinalgOp};
use terrace_tensor::{self as tensor, SplatOp};

use super::nest::{Access, Kind, Nest};

/// Has the body of each `linalg.generic` use a scalar in place of an input that is the same at every point.
#[derive(Pass, Debug)]
#[pass(name = "linalg-inline-scalar-operands")]
#[non_exhaustive]
pub struct InlineScalarOperands;

impl Run for InlineScalarOperands {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let mut set = PatternSet::new();
        let find = |ir: &Ir, op: LinalgOp| {
            require(op.is::<GenericOp>(ir), "the op has a name")?;
            find_fewer_inputs(ir, op)
        };
        set.add_fn("fewer inputs", find, drop_inputs);
        apply_greedily(ir, scope, &set).map(drop)
    }
}

pub(super) fn add_patterns(set: &mut PatternSet) {
    super::lookups::add_patterns(set);
    set.add_fn("fewer results", find_dead_results, drop_results);
    set.add_fn("fewer inputs", find_fewer_inputs, drop_inputs);
    set.add_fn("generic that fills", find_filling, |b, op, value| {
        let init = op.inits(b)[0];
        let fill = linalg::fill(b, value, init);
        b.replace_op_with(*op, *fill);
        Ok(())
    });
}

/// Where the body gets the elements of an input from.
#[derive(Clone, Copy)]
enum Source {
    /// The input at this position among those that stay.
    Input(usize),
    Scalar(Value),
    Constant(Attr),
    /// The one element of this tensor that is read.
    Element(Access),
    Unused,
}

fn uniform_source(ir: &Ir, access: Access) -> Option<Source> {
    let (value, ty) = (access.value, access.value.ty(ir));
    if !ty.is_tensor(ir) {
        return Some(Source::Scalar(value));
    }
    let is_number = ty.element(ir).is_signless_int(ir) || ty.element(ir).is_float(ir) || ty.element(ir) == Type::INDEX;
    if let Some(element) = value.constant(ir).and_then(|it| it.as_splat(ir)).filter(|_| is_number) {
        return Some(Source::Constant(element));
    }
    let filled = value.defined_by::<FillOp>(ir).map(|fill| fill.value(ir));
    let scalar = filled.or(value.defined_by::<SplatOp>(ir).map(|splat| splat.input(ir)));
    // The element is read even if the loops are empty, so it has to exist.
    let exists = |(expr, &size): (&AffineExpr, &i64)| expr.as_constant(ir).is_some_and(|it| (0..size).contains(&it));
    let is_fixed = access.map.results(ir).iter().zip(ty.shape(ir)).all(exists);
    scalar.filter(|it| it.ty(ir) == ty.element(ir)).map(Source::Scalar).or(is_fixed.then_some(Source::Element(access)))
}

fn find_fewer_inputs(ir: &Ir, op: LinalgOp) -> Result<(Nest, Vec<Source>), Declined> {
    let old = Nest::of(ir, op)?;
    require(!op.is::<FillOp>(ir) && (op.is::<GenericOp>(ir) || old.kind(ir) != Kind::Windowed), "the name is kept")?;
    let (mut nest, mut sources, mut kept) = (old.clone(), Vec::new(), 0);
    for (position, &access) in old.inputs.iter().enumerate() {
        let earlier = nest.inputs[..kept].iter().position(|&it| it == access).map(Source::Input);
        let other = if op.reads_operand(ir, position) { uniform_source(ir, access) } else { Some(Source::Unused) };
        if let Some(source) = earlier.or(other) {
            nest.inputs.remove(kept);
            if nest.sizes_its_loops(ir) {
                sources.push(source);
                continue;
            }
            nest.inputs.insert(kept, access);
        }
        sources.push(Source::Input(kept));
        kept += 1;
    }
    require(kept < old.inputs.len(), "all inputs are needed")?;
    Ok((nest, sources))
}

fn drop_inputs(b: &mut Builder, op: LinalgOp, (nest, mut sources): (Nest, Vec<Source>)) -> Result<()> {
    for source in &mut sources {
        match *source {
            Source::Constant(element) => *source = Source::Scalar(arith::constant(b, element)),
            Source::Element(Access { value, map }) => {
                let point: Vec<_> = map.results(b).iter().filter_map(|it| it.as_constant(b)).map(Into::into).collect();
                let indices = arith::index_values(b, &point);
                *source = Source::Scalar(tensor::extract(b, value, &indices));
            }
            _ => {}
        }
    }
    let results = nest.build(b, |b, elements| {
        let arg = |(source, &old): (&Source, &Value)| match *source {
            Source::Input(position) => elements[position],
            Source::Scalar(value) => value,
            _ => old,
        };
        let mut args: Vec<_> = sources.iter().zip(op.body(b).args(b)).map(arg).collect();
        args.extend(&elements[nest.inputs.len()..]);
        op.copy_body(b, &args, |b, dim| linalg::index(b, dim as i64))
    });
    b.replace_op(*op, &results);
    Ok(())
}

/// The positions of the results that are used, or that a used one or an effect of the body depends on.
fn live_results(ir: &Ir, op: LinalgOp) -> Vec<usize> {
    let (body, yielded) = (op.body(ir), op.yielded(ir));
    let (inits, mut needed) = (&body.args(ir)[op.input_count(ir)..], HashSet::default());
    let read_by = |inner: Op| inner.walk(ir).flat_map(|it| it.operands(ir).iter().copied());
    let used = op.results(ir).iter().zip(inits).filter(|(result, _)| !result.is_unused(ir));
    let mut pending: Vec<Value> = used.map(|(_, &arg)| arg).collect();
    pending.extend(body.ops(ir).rev().skip(1).filter(|it| !it.is_removable(ir)).flat_map(read_by));
    while let Some(value) = pending.pop() {
        if value.parent_block(ir) == Some(body) && needed.insert(value) {
            pending.extend(value.defining_op(ir).into_iter().flat_map(read_by));
            pending.extend(inits.iter().position(|&arg| arg == value).map(|position| yielded[position]));
        }
    }
    (0..inits.len()).filter(|&position| needed.contains(&inits[position])).collect()
}

fn find_dead_results(ir: &Ir, op: LinalgOp) -> Result<(Nest, Vec<usize>), Declined> {
    require(op.results(ir).iter().any(|result| result.is_unused(ir)), "all results are used")?;
    let (mut nest, live) = (Nest::of(ir, op)?, live_results(ir, op));
    require((1..nest.inits.len()).contains(&live.len()), "all results are needed, or none")?;
    nest.inits = live.iter().map(|&position| nest.inits[position]).collect();
    require(nest.sizes_its_loops(ir), "a dead result gives a loop its size")?;
    Ok((nest, live))
}

fn drop_results(b: &mut Builder, op: LinalgOp, (nest, live): (Nest, Vec<usize>)) -> Result<()> {
    let inputs = nest.inputs.len();
    let results = nest.build(b, |b, elements| {
        // Only dead ops use the arguments that are left as they were.
        let mut args = op.body(b).args(b).to_vec();
        args[..inputs].copy_from_slice(&elements[..inputs]);
        live.iter().zip(&elements[inputs..]).for_each(|(&position, &element)| args[inputs + position] = element);
        let yielded = op.copy_body(b, &args, |b, dim| linalg::index(b, dim as i64));
        live.iter().map(|&position| yielded[position]).collect()
    });
    for (position, new) in live.into_iter().zip(results) {
        let old = op.result_at(b, position);
        b.replace_all_uses(old, new);
    }
    b.erase_op(*op);
    Ok(())
}

fn find_filling(ir: &Ir, op: LinalgOp) -> Result<Value, Declined> {
    let (body, &[value]) = (op.body(ir), op.yielded(ir)) else { return Err(Declined("there are several results")) };
    require(body.first_op(ir) == body.last_op(ir) && value.parent_block(ir) != Some(body), "the elements differ")?;
    require(Nest::of(ir, op)?.kind(ir) == Kind::Elementwise, "some elements may stay")?;
    require(value.ty(ir).bit_width(ir).is_some(), "the value is no number").map(|()| value)
}
