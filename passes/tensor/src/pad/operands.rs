//! `linalg-pad`.
//!
//! Further iterations of a parallel loop make elements that are cut off again, so they only have to be harmless. Those of a
//! reduction add terms to the real results, so the operands are padded with what makes these terms neutral.

use terrace_affine as affine;
use terrace_arith::{self as arith, AtomicRmwKind};
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, IteratorType, LinalgOp};
use terrace_tensor::{self as tensor, PadOp};

use crate::bounds::size_bound;

/// Pads the tensors of structured ops, so that loops get static sizes or multiples of a number, and slices the results.
///
/// A dynamic size with a known bound, as that of a tile, grows to the bound. A loop that cannot be padded safely stays.
#[derive(Pass, Debug)]
#[pass(name = "linalg-pad")]
#[non_exhaustive]
pub struct Pad {
    /// The loops to pad; all if none is given.
    pub padding_dimensions: Vec<usize>,
    /// For each of those loops, a number that its size becomes a multiple of. Further loops get 1.
    pub pad_to_multiple_of: Vec<i64>,
    /// What each operand is padded with. If any is given, they are trusted to leave reductions as they are.
    pub padding_values: Vec<f64>,
    /// For each operand, whether its pad stays, as a copy, even if it adds nothing.
    pub nofold_flags: Vec<bool>,
}

impl Run for Pad {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let are_positive = self.pad_to_multiple_of.iter().all(|&multiple| multiple > 0);
        ensure!(ir, root, are_positive, "cannot be padded to a multiple of a number that is not positive");
        for op in root.post_order(ir) {
            if let Some(op) = op.cast::<LinalgOp>(ir).filter(|&op| can_run_further(ir, op)) {
                self.pad(&mut Builder::before(ir, *op), op);
            }
        }
        Ok(())
    }
}

fn can_run_further(ir: &Ir, op: LinalgOp) -> bool {
    let is_number = |ty: Type| ty.is_int_or_index(ir) || ty.is_float(ir);
    let can_pad = |ty: Type| match ty.kind(ir) {
        TypeKind::Tensor { element, encoding, .. } => encoding.is_none() && is_number(element),
        _ => !ty.is_shaped(ir),
    };
    op.is_on_tensors(ir)
        && op.operand_types(ir).all(can_pad)
        && op.body(ir).ops(ir).all(|inner| inner.is_pure(ir) || inner.has(ir, Trait::Terminator))
}

/// For each operand, the element that adds nothing to the result, if the body is `acc + x * y` or combines `acc` with `x`.
fn neutral_elements(ir: &Ir, op: LinalgOp) -> Option<Vec<(usize, Attr)>> {
    let (args, &[yielded]) = (op.body(ir).args(ir), op.yielded(ir)) else { return None };
    let (combiner, accumulator) = (yielded.defining_op(ir)?, args.last()?.single_use(ir)?);
    let kind = AtomicRmwKind::of_op(ir, combiner).filter(|_| accumulator.op == combiner)?;
    let term = combiner.operand(ir, 1 - accumulator.position);
    let neutral = |value: Value| {
        let widens = |op: &Op| op.is::<arith::ExtFOp>(ir) || op.is::<arith::ExtSIOp>(ir) || op.is::<arith::ExtUIOp>(ir);
        let is_sum = matches!(kind, AtomicRmwKind::Addf | AtomicRmwKind::Addi);
        let element = value.defining_op(ir).filter(|op| is_sum && widens(op)).map_or(value, |op| op.operand(ir, 0));
        Some((args.iter().position(|&arg| arg == element)?, kind.identity(ir, element.ty(ir))?))
    };
    match (kind, term.defining_op(ir).and_then(|product| Some((AtomicRmwKind::of_op(ir, product)?, product)))) {
        (AtomicRmwKind::Addf, Some((AtomicRmwKind::Mulf, product)))
        | (AtomicRmwKind::Addi, Some((AtomicRmwKind::Muli, product))) => {
            product.operands(ir).iter().map(|&factor| neutral(factor)).collect()
        }
        _ => Some(vec![neutral(term)?]),
    }
}

impl Pad {
    /// What the size of a loop becomes a multiple of, if it is to be padded.
    fn multiple(&self, dim: usize) -> Option<i64> {
        let chosen = &self.padding_dimensions;
        let position = if chosen.is_empty() { dim } else { chosen.iter().position(|&it| it == dim)? };
        Some(self.pad_to_multiple_of.get(position).copied().unwrap_or(1))
    }

    /// The size that a loop gets, unless it keeps its own.
    fn padded_size(&self, b: &mut Builder, op: LinalgOp, dim: usize, neutral: &[(usize, Attr)]) -> Option<IndexValue> {
        let (maps, multiple) = (op.indexing_maps(b), self.multiple(dim)?);
        let is_plain = |result: &AffineExpr| result.as_dim(b).is_some() || !result.uses_dim(b, dim);
        let is_cut_off = op.iterator_types(b)[dim] == IteratorType::Parallel
            && maps[op.input_count(b)..].iter().all(|map| map.uses_dim(b, dim));
        let is_neutral = !neutral.is_empty() && neutral.iter().all(|&(operand, _)| maps[operand].uses_dim(b, dim));
        let is_harmless = is_cut_off || is_neutral || !self.padding_values.is_empty();
        (is_harmless && maps.iter().all(|map| map.results(b).iter().all(is_plain))).then_some(())?;
        let bound = |(map, &operand): (&AffineMap, &Value)| size_bound(b, operand, map.result_of_dim(b, dim)?);
        let own = Some(op.static_loop_ranges(b)[dim]).filter(|&size| size != DYNAMIC);
        match own.or_else(|| maps.iter().zip(op.operands(b)).filter_map(bound).min()) {
            Some(bound) => {
                let size = (bound.max(0).checked_add(multiple - 1)? / multiple) * multiple;
                (Some(size) != own).then_some(size.into())
            }
            None if multiple > 1 => {
                let size = op.loop_range(b, dim);
                let count = affine::ceil_div(b, size, multiple);
                Some(affine::mul(b, count, multiple))
            }
            None => None,
        }
    }

    fn border(&self, b: &mut Builder, operand: usize, element: Type, neutral: &[(usize, Attr)]) -> Value {
        let own = neutral.iter().find(|it| it.0 == operand).map(|it| it.1);
        match (self.padding_values.get(operand).copied(), own) {
            (None, Some(attr)) => arith::constant(b, attr),
            (number, _) if element.is_float(b) => arith::const_float(b, element, number.unwrap_or(0.0)),
            (number, _) => arith::const_int(b, element, number.unwrap_or(0.0) as i64),
        }
    }

    fn pad(&self, b: &mut Builder, op: LinalgOp) {
        let (neutral, maps) = (neutral_elements(b, op).unwrap_or_default(), op.indexing_maps(b));
        let loops: Vec<_> = (0..op.loop_count(b)).map(|dim| self.padded_size(b, op, dim, &neutral)).collect();
        let targets = |b: &Builder, map: AffineMap| -> Vec<Option<IndexValue>> {
            map.results(b).iter().map(|result| loops[result.as_dim(b)?]).collect()
        };
        let is_too_large = |(&map, ty): (&AffineMap, Type)| {
            let sizes = targets(b, map).into_iter().zip(linalg::looped_shape(b, ty));
            let shape = sizes.map(|(new, &old)| new.map_or(old, IndexValue::or_dynamic).max(1));
            terrace_ir::element_count(&shape.collect::<Vec<_>>()).is_none()
        };
        if maps.iter().zip(op.operand_types(b)).any(is_too_large) {
            return;
        }
        let inputs = op.input_count(b);
        for (position, operand) in op.operands(b).to_vec().into_iter().enumerate() {
            let (ty, targets) = (operand.ty(b), targets(b, maps[position]));
            let nofold = self.nofold_flags.get(position) == Some(&true);
            if !ty.is_tensor(b) || !nofold && targets.iter().all(Option::is_none) {
                continue;
            }
            let (sizes, mut shape, mut high) = (tensor::sizes_of(b, operand), ty.shape(b).to_vec(), Vec::new());
            for (dim, target) in targets.into_iter().enumerate() {
                shape[dim] = target.map_or(shape[dim], IndexValue::or_dynamic);
                high.push(target.map_or(0.into(), |target| affine::sub(b, target, sizes[dim])));
            }
            let (border, padded_ty) = (self.border(b, position, ty.element(b), &neutral), ty.with_shape(b, &shape));
            let padded = tensor::pad_as(b, operand, &vec![0.into(); shape.len()], &high, border, padded_ty);
            padded.defined_by::<PadOp>(b).expect("it was just built").set_nofold(b, nofold);
            b.set_operand(*op, position, padded);
            if let Some(result) = position.checked_sub(inputs).map(|at| op.result_at(b, at)) {
                let own = ty.shape(b);
                let fit = |(size, &known): (IndexValue, &i64)| {
                    if known == DYNAMIC { arith::index_value(b, size).into() } else { size }
                };
                let slice = Slice::from_origin(&sizes.into_iter().zip(own).map(fit).collect::<Vec<_>>());
                let (users, after) = (result.uses(b).collect::<Vec<_>>(), Point::after(b, *op));
                b.set_type(result, padded_ty);
                let cut = b.at(after, |b| tensor::extract_slice_as(b, result, &slice, ty));
                users.into_iter().for_each(|it| b.set_operand(it.op, it.position, cut));
            }
        }
    }
}
