//! `spirv-flatten-memrefs`.
//!
//! A pointer of SPIR-V cannot be computed, chosen or carried round a loop. So each memref becomes a few numbers, one of
//! which says in which *root* it lies: a parameter, an allocation or a global. Where that number is not a constant, an
//! access branches to each root that it can stand for.

use std::sync::Arc;

use foldhash::HashSet;
use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::conversion::{Target, convert_partially, reconcile_casts};
use terrace_ir::indexing::kept;
use terrace_ir::numeric::Signedness;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;
use terrace_vector as vector;

use super::{dense_strides, flat_view, product, sum};
use crate::convert::types::extent;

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
        let casts: Vec<Op> = function.walk(ir).filter(|op| op.is::<UnrealizedConversionCastOp>(ir)).collect();
        reconcile_casts(ir, &casts);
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

/// Each root, as a memref of one dimension.
struct Roots {
    flat: Vec<Value>,
    /// Whether a buffer of bytes may be seen as one of other elements.
    has_byte_views: bool,
}

impl Roots {
    /// Moves the roots to the start of `function`, and makes their users see views. Notes the memrefs that may stay.
    fn gather(ir: &mut Ir, function: Op, entry: Block, is_whole: &mut HashSet<Value>) -> Result<Self> {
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
    fn access(&self, c: &mut Converter, op: Op, field: usize) -> Result<()> {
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

/// Adds the pattern for an op that gives another view of its first operand.
fn add_view<Root: OpView + Copy + 'static>(set: &mut ConversionSet, derive: fn(&mut Builder, Root, View) -> View) {
    set.add_always(move |c, root: Root| {
        let op = root.op();
        ensure!(c, op, op.result_at(c, 0).ty(c).ranked_shape(c).is_some(), "{UNRANKED}");
        let source = op.operand(c, 0);
        let source = View::of(c, op, source)?;
        let parts = derive(c, root, source).parts();
        c.replace_op_parts(op, &[&parts]);
        Ok(())
    });
}

fn patterns(roots: Arc<Roots>) -> ConversionSet {
    let mut set = ConversionSet::new();
    set.add_fn(
        "Access",
        |ir, op: Op, _| memref_field(ir, op).ok_or("it is no access".into()),
        move |c, op, field| roots.access(c, op, field),
    );
    views(&mut set);
    queries(&mut set);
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

fn views(set: &mut ConversionSet) {
    add_view::<memref::CastOp>(set, |_, _, source| source);
    add_view::<memref::MemorySpaceCastOp>(set, |_, _, source| source);
    add_view::<memref::AssumeAlignmentOp>(set, |_, _, source| source);
    add_view::<memref::ReinterpretCastOp>(set, |b, op, source| {
        let slice = op.slice(b);
        let [offsets, sizes, strides] =
            [slice.offsets, slice.sizes, slice.strides].map(|it| arith::index_values(b, &it));
        View { offset: offsets[0], sizes, strides, ..source }
    });
    add_view::<memref::SubViewOp>(set, |b, op, source| {
        let (slice, dropped) = (op.slice(b), op.dropped_dims(b));
        let [offsets, sizes, steps] = [slice.offsets, slice.sizes, slice.strides].map(|it| arith::index_values(b, &it));
        let strides: Vec<Value> =
            steps.iter().zip(&source.strides).map(|(&step, &stride)| product(b, step, stride)).collect();
        View {
            offset: source.position(b, &offsets),
            sizes: kept(&sizes, &dropped),
            strides: kept(&strides, &dropped),
            ..source
        }
    });
    add_view::<memref::TransposeOp>(set, |b, op, source| {
        let order = op.permutation(b).results(b).iter().filter_map(|it| it.as_dim(b));
        let (sizes, strides) = order.map(|dim| (source.sizes[dim], source.strides[dim])).unzip();
        View { sizes, strides, ..source }
    });
    add_view::<memref::ExpandShapeOp>(set, |b, op, source| {
        let (sizes, groups, one) = (op.output_sizes(b), op.groups(b), arith::const_index(b, 1));
        let sizes = arith::index_values(b, &sizes);
        let split = groups.iter().zip(&source.strides);
        let mut strides: Vec<Value> =
            split.flat_map(|(group, &stride)| dense_strides(b, &sizes[group.clone()], stride)).collect();
        strides.resize(sizes.len(), one);
        View { sizes, strides, ..source }
    });
    // The stride of a dimension of size 1 says nothing, so a group takes that of the last one that is longer.
    add_view::<memref::CollapseShapeOp>(set, |b, op, source| {
        let groups = op.groups(b);
        let merged = groups.iter().map(|group| {
            group.clone().skip(1).fold(
                (source.sizes[group.start], source.strides[group.start]),
                |(size, outer), dim| {
                    let is_unit = arith::cmpi(b, IntPredicate::Eq, source.sizes[dim], 1);
                    (product(b, size, source.sizes[dim]), arith::select(b, is_unit, outer, source.strides[dim]))
                },
            )
        });
        let (sizes, strides) = merged.unzip();
        View { sizes, strides, ..source }
    });
    add_view::<memref::ReshapeOp>(set, |b, op, source| {
        let (shape, rank) = (op.shape(b), op.result(b).ty(b).rank(b));
        let size = |dim: usize| {
            let dim = arith::const_index(b, dim as i64);
            let size = memref::load(b, shape, &[dim]);
            arith::cast_int(b, size, Type::INDEX, Signedness::Unsigned)
        };
        let sizes = (0..rank).map(size).collect();
        source.dense(b, sizes)
    });
    add_view::<memref::ViewOp>(set, |b, op, source| {
        let (sizes, bytes) = (IndexValue::merge(op.result(b).ty(b).shape(b), op.sizes(b)), op.byte_shift(b));
        let (sizes, shift) = (arith::index_values(b, &sizes), sum(b, source.shift, bytes));
        View { shift, ..source.dense(b, sizes) }
    });
}

fn queries(set: &mut ConversionSet) {
    set.add_always(|c, op: memref::DimOp| {
        let (source, dim) = (op.source(c), op.index(c));
        let sizes = View::of(c, *op, source)?.sizes;
        let size = (1_i64..).zip(&sizes[1..]).fold(sizes[0], |size, (candidate, &other)| match dim.constant_i64(c) {
            Some(known) => {
                if known == candidate {
                    other
                } else {
                    size
                }
            }
            None => nested!(arith::select(c, arith::cmpi(c, IntPredicate::Eq, dim, candidate), other, size)),
        });
        c.replace_op(*op, &[size]);
        Ok(())
    });
    set.add_always(|c, op: memref::RankOp| {
        let source = op.memref(c);
        let rank = View::of(c, *op, source)?.sizes.len();
        let rank = arith::const_index(c, rank as i64);
        c.replace_op(*op, &[rank]);
        Ok(())
    });
    set.add_always(|c, op: memref::ExtractStridedMetadataOp| {
        let source = op.source(c);
        let mut parts = View::of(c, *op, source)?.parts();
        // The base is a memref of rank 0 at the start.
        parts.insert(2, arith::const_index(c, 0));
        c.replace_op_flat(*op, &parts)
    });
}
