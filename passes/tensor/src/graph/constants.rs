//! Evaluating ops on constant tensors at compile time.
//!
//! Ops that only move elements copy bytes, at any size. Others are interpreted through the folds of their body, if they
//! are small. No result is larger than the largest input, so a broadcast is never spelt out.

use foldhash::HashMap;
use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_ir::{Dense, element_count};
use terrace_linalg::{IndexOp, LinalgOp};
use terrace_tensor::{CollapseShapeOp, ExpandShapeOp, ExtractSliceOp};

use super::nest::{Access, Kind, Nest, moved_input};
use super::{operands, simplify, strength};

/// The most scalar ops that are interpreted for one structured op.
const MAX_STEPS: i64 = 1 << 16;

/// Replaces slices, reshapes, transposes and small structured ops whose operands are constants with their results.
#[derive(Pass, Debug)]
#[pass(name = "linalg-fold-constants")]
#[non_exhaustive]
pub struct FoldConstants;

impl Run for FoldConstants {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        fn declined(found: Option<Attr>) -> Result<Attr, Declined> {
            found.ok_or(Declined("it cannot be evaluated"))
        }
        simplify(ir, scope, |set| {
            operands::add_patterns(set);
            strength::add_patterns(set);
            set.add_fn("slice of a constant", |ir, op: ExtractSliceOp| declined(slice(ir, op)), replace);
            set.add_fn("expansion of a constant", |ir, op: ExpandShapeOp| declined(reshape(ir, *op)), replace);
            set.add_fn("collapse of a constant", |ir, op: CollapseShapeOp| declined(reshape(ir, *op)), replace);
            set.add_fn("structured op on constants", |ir, op: LinalgOp| declined(evaluate(ir, op)), replace);
        })
    }
}

fn replace(b: &mut Builder, op: impl OpView, result: Attr) -> Result<()> {
    let constant = arith::constant(b, result);
    b.replace_op(op.op(), &[constant]);
    Ok(())
}

fn contents<'c>(ir: &Ir<'c>, value: Value) -> Option<Dense<'c>> {
    value.constant(ir)?.as_loaded_dense(ir)
}

fn static_result(ir: &Ir, op: Op) -> Option<Type> {
    op.result_types(ir).next().filter(|ty| ty.element_count(ir).is_some_and(|count| count > 0))
}

/// The distance between neighbours along each dimension, in elements.
fn strides(shape: &[i64]) -> Vec<i64> {
    (1..=shape.len()).map(|inner| shape[inner..].iter().product()).collect()
}

/// Calls `visit` with each point of a box that is not empty, in row-major order, until it gives `None`.
fn each_point(sizes: &[i64], mut visit: impl FnMut(&[i64]) -> Option<()>) -> Option<()> {
    let mut point = vec![0; sizes.len()];
    loop {
        visit(&point)?;
        let Some(dim) = (0..sizes.len()).rfind(|&dim| point[dim] + 1 < sizes[dim]) else { return Some(()) };
        point[dim] += 1;
        point[dim + 1..].fill(0);
    }
}

fn offset(point: &[i64], steps: &[i64]) -> i64 {
    point.iter().zip(steps).map(|(index, step)| index * step).sum()
}

/// A constant of type `ty` with the elements of `source` at `start` plus the multiples of `steps` below `sizes`.
fn gather(ir: &Ir, source: Dense, ty: Type, start: i64, sizes: &[i64], steps: &[i64]) -> Option<Attr> {
    let bytes = Dense::element_size(ir, ty.element(ir)).filter(|&bytes| bytes > 0)?;
    if source.splat {
        return Some(Attr::dense_from_bytes(ir, ty, source.data.to_vec()));
    }
    let (&length, outer) = sizes.split_last().unwrap_or((&1, &[]));
    let (step, mut data) = (*steps.last().unwrap_or(&1), Vec::with_capacity(bytes * element_count(sizes)? as usize));
    let (runs, run) = if step == 1 { (1, length as usize * bytes) } else { (length, bytes) };
    each_point(outer, |point| {
        let first = start + offset(point, steps);
        for index in 0..runs {
            let at = usize::try_from(first + index * step).ok()? * bytes;
            data.extend_from_slice(source.data.get(at..at + run)?);
        }
        Some(())
    })?;
    Some(Attr::dense_from_bytes(ir, ty, data))
}

fn reshape(ir: &Ir, op: Op) -> Option<Attr> {
    let (source, ty) = (contents(ir, op.operand(ir, 0))?, static_result(ir, op)?);
    Some(Attr::dense_from_bytes(ir, ty, source.data.to_vec()))
}

fn slice(ir: &Ir, op: ExtractSliceOp) -> Option<Attr> {
    let (source, ty, slice) = (contents(ir, op.source(ir))?, static_result(ir, *op)?, op.slice(ir));
    let numbers = |list: &[IndexValue]| list.iter().map(|it| it.as_static()).collect::<Option<Vec<_>>>();
    let (offsets, sizes, jumps) = (numbers(&slice.offsets)?, numbers(&slice.sizes)?, numbers(&slice.strides)?);
    if slice.overrun(source.ty.shape(ir)).is_some() || ty.element_count(ir) > source.ty.element_count(ir) {
        return None;
    }
    let strides = strides(source.ty.shape(ir));
    let steps = strides.iter().zip(jumps).map(|(stride, jump)| stride.checked_mul(jump)).collect::<Option<Vec<_>>>()?;
    gather(ir, source, ty, offset(&offsets, &strides), &sizes, &steps)
}

/// How far the element that `access` picks moves with a step of each loop.
fn loop_steps(ir: &Ir, access: Access) -> Vec<i64> {
    let strides = strides(access.value.ty(ir).shape(ir));
    (0..access.map.dims(ir)).map(|dim| access.map.result_of_dim(ir, dim).map_or(0, |it| strides[it])).collect()
}

fn evaluate(ir: &Ir, op: LinalgOp) -> Option<Attr> {
    let inputs = op.inputs(ir).iter().map(|&input| contents(ir, input)).collect::<Option<Vec<_>>>()?;
    let (nest, ty, ranges) = (Nest::of(ir, op).ok()?, static_result(ir, *op)?, op.static_loop_ranges(ir));
    let (kind, &[init]) = (nest.kind(ir), &nest.inits[..]) else { return None };
    let largest = inputs.iter().filter(|it| !it.splat).map(|it| it.count(ir)).max()?;
    let points = element_count(&ranges).filter(|&points| points > 0 && kind != Kind::Windowed)?;
    let count = Some(ty.element_count(ir)? as usize).filter(|&count| count <= largest)?;
    if let Some(input) = moved_input(ir, op).filter(|_| kind == Kind::Elementwise) {
        let steps = init.map.permute(ir, &loop_steps(ir, nest.inputs[input]))?;
        return gather(ir, inputs[input], ty, 0, ty.shape(ir), &steps);
    }
    let body: Vec<Op> = op.body(ir).ops(ir).filter(|it| !it.has(ir, Trait::Terminator)).collect();
    if points.saturating_mul(body.len() as i64 + 1) > MAX_STEPS || !op.has_no_effects(ir) {
        return None;
    }
    let mut elements = vec![None; count];
    if let Some(start) = contents(ir, init.value) {
        elements = (0..count).map(|position| Some(start.element(ir, position))).collect();
    } else if let Some(fill) = init.value.defined_by::<terrace_linalg::FillOp>(ir) {
        elements.fill(fill.value(ir).constant(ir).filter(|_| fill.value(ir).ty(ir) == ty.element(ir)));
    }
    let (steps, args): (Vec<_>, _) = (nest.operands().map(|it| loop_steps(ir, it)).collect(), op.body(ir).args(ir));
    let mut scalars = Scalars::default();
    each_point(&ranges, |point| {
        let at = |operand: usize| offset(point, &steps[operand]) as usize;
        scalars.0.clear();
        scalars.0.extend(inputs.iter().enumerate().map(|(it, input)| (args[it], input.element(ir, at(it)))));
        let element = &mut elements[at(inputs.len())];
        scalars.0.extend(element.map(|old| (args[inputs.len()], old)));
        body.iter().try_for_each(|&inner| scalars.run(ir, inner, point))?;
        *element = Some(scalars.get(ir, op.yielded(ir)[0])?);
        Some(())
    })?;
    Some(Attr::dense(ir, ty, elements.into_iter().collect::<Option<Vec<_>>>()?))
}

/// The values of a body at one point.
#[derive(Default)]
struct Scalars(HashMap<Value, Attr>);

impl Scalars {
    /// The number that `value` holds. Poison is none.
    fn get(&self, ir: &Ir, value: Value) -> Option<Attr> {
        let attr = self.0.get(&value).copied().or_else(|| value.constant(ir));
        attr.filter(|it| it.as_float(ir).is_some() || it.as_int(ir).is_some())
    }

    fn run(&mut self, ir: &Ir, op: Op, point: &[i64]) -> Option<()> {
        let result = op.results(ir).get(0).filter(|_| op.results(ir).len() == 1)?;
        let number = if let Some(index) = op.cast::<IndexOp>(ir) {
            Attr::index(ir, point[index.dim(ir) as usize])
        } else {
            let operands: Vec<_> = op.operands(ir).iter().map(|&it| self.get(ir, it).or(it.constant(ir))).collect();
            match op.fold_with(ir, &operands)? {
                Folded::Attr(attr) => attr,
                Folded::Value(value) => self.get(ir, value)?,
                _ => return None,
            }
        };
        self.0.insert(result, number);
        Some(())
    }
}
