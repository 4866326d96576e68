//! The buffers that all views of a function lie in, and accesses to them.

use foldhash::HashSet;
use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;
use terrace_vector as vector;

use super::View;
use crate::convert::types::extent;
use crate::prepare::{flat_view, sum};

/// Each root, as a memref of one dimension.
pub(super) struct Roots {
    flat: Vec<Value>,
    /// Whether a buffer of bytes may be seen as one of other elements.
    has_byte_views: bool,
}

impl Roots {
    /// Moves the roots to the start of `function`, and makes their users see views. Notes the memrefs that may stay.
    pub(super) fn gather(ir: &mut Ir, function: Op, entry: Block, is_whole: &mut HashSet<Value>) -> Result<Self> {
        let is_root =
            |op: &Op| op.is::<memref::AllocOp>(ir) || op.is::<memref::AllocaOp>(ir) || op.is::<memref::GetGlobalOp>(ir);
        let made: Vec<Op> = function.walk(ir).filter(is_root).collect();
        let mut roots: Vec<Value> = entry.args(ir).iter().copied().filter(|arg| arg.ty(ir).is_memref(ir)).collect();
        for &op in made.iter().rev() {
            ensure!(ir, op, op.operands(ir).is_empty(), "must have a static size in a kernel");
            let is_passed_on = op.result_at(ir, 0).users(ir).any(|user| user.has(ir, Trait::Terminator));
            let is_repeated = op.enclosing::<LoopLikeOp>(ir).is_some() && !op.is::<memref::GetGlobalOp>(ir);
            ensure!(ir, op, !(is_passed_on && is_repeated), "cannot outlive an iteration of its loop in a kernel");
            if entry.first_op(ir) != Some(op) {
                let start = Point::start(ir, entry);
                ir.move_op(op, start);
            }
        }
        roots.extend(made.iter().map(|op| op.result_at(ir, 0)));
        let point = made.last().map_or(Point::start(ir, entry), |&last| Point::after(ir, last));
        let mut flat = Vec::new();
        for root in roots {
            let stays = |ir: &Ir, user: Op| {
                user.is::<CallOp>(ir)
                    || user.parent(ir) == Some(function)
                        && user.has(ir, Trait::Terminator)
                        && user.successors(ir).is_empty()
            };
            let uses: Vec<Use> = root.uses(ir).filter(|it| !stays(ir, it.op)).collect();
            let b = &mut Builder::new(ir, point, root.loc(ir));
            let (whole, view) = Self::view_of(b, root, flat.len())?;
            let seen = UnrealizedConversionCastOp::build(b, &view.parts(), &[root.ty(b)]).result_at(b, 0);
            uses.into_iter().for_each(|it| b.set_operand(it.op, it.position, seen));
            is_whole.extend([root, whole]);
            flat.push(whole);
        }
        Ok(Self { flat, has_byte_views: function.walk(ir).any(|op| op.is::<memref::ViewOp>(ir)) })
    }

    /// The root with the position `number` as a memref of one dimension, and as it is.
    fn view_of(b: &mut Builder, root: Value, number: usize) -> Result<(Value, View)> {
        let ty = root.ty(b);
        if ty.element(b).is_memref(b) {
            return Err(Diagnostic::error(b.loc(), "a buffer of SPIR-V cannot hold memrefs"));
        }
        let Some((length, layout)) = extent(b, ty).zip(ty.strides(b)) else {
            let hint =
                "its offset and strides must be static and not negative; `gpu-flatten-kernel-args` makes them so";
            return Err(Diagnostic::error(
                b.loc(),
                format!("'{}' cannot be a buffer of SPIR-V: {hint}", ty.display(b)),
            ));
        };
        let sizes = memref::sizes_of(b, root);
        let (sizes, mut constant) =
            (arith::index_values(b, &sizes), |number: i64| arith::const_index(b, number.max(0)));
        let strides = layout.strides.iter().map(|&stride| constant(stride)).collect();
        let view =
            View { root: constant(number as i64), shift: constant(0), offset: constant(layout.offset), sizes, strides };
        if ty.rank(b) == 1 && ty.layout(b).is_none() {
            return Ok((root, view));
        }
        let length = if length == DYNAMIC { view.position(b, &view.sizes).into() } else { length.into() };
        Ok((flat_view(b, root, length), view))
    }

    /// Replaces the access `op`, whose memref and indices are the fields from `field` on, by one to a root.
    pub(super) fn access(&self, c: &mut Converter, op: Op, field: usize) -> Result<()> {
        let (memref, indices) = (op.operand_group(c, field)[0], op.operand_group(c, field + 1).to_vec());
        let (view, element) = (View::of(c, op, memref)?, memref.ty(c).element(c));
        let (known, position) = (view.root.constant_i64(c), view.position(c, &indices));
        let holds = |ty: Type| ty == element || self.has_byte_views && ty.int_width(c) == Some(8);
        let can_be =
            |&(number, root): &(i64, Value)| known.is_none_or(|it| it == number) && holds(root.ty(c).element(c));
        let candidates: Vec<(i64, Value)> = (0..).zip(self.flat.iter().copied()).filter(can_be).collect();
        let Some((&(_, last), others)) = candidates.split_last() else {
            return Err(op.error(c, "works on a memref that comes from no parameter, allocation or global"));
        };
        let is_plain = (op.is::<memref::LoadOp>(c) || op.is::<memref::StoreOp>(c)) && byte_size(c, element).is_some();
        let fits = is_plain || candidates.iter().all(|it| it.1.ty(c).element(c) == element);
        ensure!(c, op, fits, "cannot work through a 'memref.view' in a kernel");
        let access = |b: &mut Builder, root: Value| {
            if root.ty(b).element(b) != element {
                return access_bytes(b, op, root, view.shift, position);
            }
            let (position, copy) = (sum(b, position, view.shift), b.copy(op, &mut Mapping::default()));
            b.set_operand_group(copy, field, &[root]);
            b.set_operand_group(copy, field + 1, &[position]);
            copy.results(b).get(0)
        };
        let guarded = |b: &mut Builder, is_hit: Value, root: Value, otherwise: Option<Value>| match otherwise {
            Some(_) => Some(scf::if_else(b, is_hit, |b| access(b, root), |_| otherwise).result_at(b, 0)),
            None => scf::if_then(b, is_hit, |b| _ = access(b, root)).results(b).get(0),
        };
        let result = match others {
            [] => access(c, last),
            _ => {
                let blank = op.results(c).get(0).map(|_| terrace_ub::poison(c, element));
                candidates.iter().fold(blank, |earlier, &(number, root)| {
                    let is_hit = arith::cmpi(c, IntPredicate::Eq, view.root, number);
                    guarded(c, is_hit, root, earlier)
                })
            }
        };
        c.replace_op(op, result.as_slice());
        Ok(())
    }
}

/// The bytes of a number or a vector that lies in memory without padding.
fn byte_size(ctx: &Context, ty: Type) -> Option<i64> {
    let bits = Some(ty.element(ctx)).filter(|&it| it != Type::INDEX)?.bit_width(ctx).filter(|bits| bits % 8 == 0)?;
    let lanes = if ty.is_vector(ctx) { ty.element_count(ctx).filter(|_| ty.rank(ctx) == 1)? } else { 1 };
    Some(lanes.checked_mul(i64::from(bits / 8))?).filter(|&size| (size as u64).is_power_of_two() && size <= 256)
}

/// Builds the load or store `op` of the element at `position`, in a buffer of `bytes` from `shift` on.
fn access_bytes(b: &mut Builder, op: Op, bytes: Value, shift: Value, position: Value) -> Option<Value> {
    let stored = op.cast::<memref::StoreOp>(b).map(|store| store.value(b));
    let ty = stored.unwrap_or_else(|| op.result_at(b, 0)).ty(b);
    let size = byte_size(b, ty).expect("the caller has checked it");
    let (row, raw) = (
        if ty.is_vector(b) { ty } else { Type::vector(b, &[1], ty) },
        Type::vector(b, &[size], bytes.ty(b).element(b)),
    );
    let start = arith::muli(b, position, size);
    let start = sum(b, start, shift);
    let places: Vec<Value> = (0..size).map(|byte| arith::addi(b, start, byte)).collect();
    let Some(mut value) = stored else {
        let lanes: Vec<Value> = places.iter().map(|&place| memref::load(b, bytes, &[place])).collect();
        let loaded = vector::from_elements(b, &lanes, raw);
        let loaded = vector::bitcast(b, loaded, row);
        return Some(if row == ty { loaded } else { vector::extract(b, loaded, &[0]) });
    };
    if row != ty {
        value = vector::broadcast(b, value, row);
    }
    let value = vector::bitcast(b, value, raw);
    for (byte, place) in (0_i64..).zip(places) {
        let byte = vector::extract(b, value, &[byte]);
        memref::store(b, byte, bytes, &[place]);
    }
    None
}
