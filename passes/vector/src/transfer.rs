//! Turns transfers on memrefs into loads and stores of single rows.
//!
//! A row that lies along memory is one access, masked if need be. Any other row is moved element by element.

use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;
use terrace_vector::{
    self as vector, Access, Lane, TransferOp, TransferReadOp, TransferWriteOp, masking_op, positions,
};

use crate::rows::{check_size, from_parts, from_rows, pick_row, row_of, row_type};

/// A longer row that is moved element by element gets a loop.
const MAX_UNROLLED_LANES: i64 = 32;

pub(crate) fn add_patterns(set: &mut PatternSet) {
    set.add(LowerTransfer);
}

/// Whether a vector of `element` has the layout of an array of them. Vectors pack odd widths tighter.
pub(crate) fn packs_like_memory(ctx: &Context, element: Type) -> bool {
    element.bit_width(ctx).is_none_or(|bits| bits >= 8 && bits.is_power_of_two())
}

struct LowerTransfer;

impl Pattern for LowerTransfer {
    type Root = TransferOp;
    type Match = Access;

    fn find(&self, ir: &Ir, op: TransferOp) -> Result<Access, Declined> {
        require(masking_op(ir, *op).is_none(), "the op has yet to get its mask")?;
        Ok(Some(op.access(ir)).filter(|access| access.base.ty(ir).is_memref(ir)).ok_or("it works on a tensor")?)
    }

    fn apply(&self, b: &mut Builder, op: TransferOp, access: Access) -> Result<()> {
        check_size(b, *op)?;
        let (ty, element) = (access.ty, access.base.ty(b).element(b));
        let same = ty.element(b) == element.element(b) && ty.shape(b).ends_with(element.shape(b));
        ensure!(b, op, same, "cannot be lowered: it reinterprets {} as {}", element.display(b), ty.display(b));
        let access = without_trailing_units(b, access);
        let transfer = Rows::new(b, access);
        let outer = &ty.shape(b)[..transfer.outer_rank];
        if let Some(read) = op.cast::<TransferReadOp>(b) {
            let padding = read.padding(b);
            let value = from_parts(b, ty, outer, |b, outer| transfer.read(b, outer, padding));
            b.replace_op(*op, &[value]);
        } else if let Some(write) = op.cast::<TransferWriteOp>(b) {
            for outer in positions(outer) {
                let row = row_of(b, write.value(b), &outer);
                transfer.write(b, &outer, row);
            }
            b.erase_op(*op);
        }
        Ok(())
    }
}

/// The same access to a view that ends with the dimension of the rows, if only dimensions of size one follow that.
fn without_trailing_units(b: &mut Builder, mut access: Access) -> Access {
    let (ty, dims) = (access.base.ty(b), access.base_dims(b));
    let Some(along) = dims.last().copied().flatten() else { return access };
    let dropped: Vec<bool> = (0..ty.rank(b)).map(|dim| dim > along).collect();
    let is_idle = |dim: usize| ty.shape(b)[dim] == 1 && !dims.contains(&Some(dim));
    let is_adjacent = ty.strides(b).is_some_and(|it| it.strides[along] == 1);
    if is_adjacent && dropped.contains(&true) && (along + 1..ty.rank(b)).all(is_idle) {
        let whole = Slice::from_origin(&memref::sizes_of(b, access.base));
        access.base = memref::subview_dropping(b, access.base, &whole, &dropped);
        access.indices.truncate(along + 1);
        access.map = access.map.drop_dims(b, &dropped);
    }
    access
}

/// The row at `outer` of a transfer's mask, in the order of the transfer's vector.
fn mask_row(b: &mut Builder, access: &Access, mask: Value, outer: &[i64]) -> Value {
    let mut order: Vec<(usize, usize)> =
        access.base_dims(b).into_iter().enumerate().filter_map(|(dim, base)| Some((base?, dim))).collect();
    order.sort_unstable();
    pick_row(b, row_type(b, access.ty).with_element(b, Type::I1), |_, lane| {
        let position = order.iter().map(|&(_, dim)| outer.get(dim).copied().unwrap_or(lane));
        Some(Lane::new(mask, if order.is_empty() { vec![0] } else { position.collect() }))
    })
}

/// A mask of `read` with a lane for each lane of its vector.
pub(crate) fn lane_mask(b: &mut Builder, read: TransferOp, mask: Value) -> Value {
    let access = read.access(b);
    from_rows(b, access.ty.with_element(b, Type::I1), |b, outer| mask_row(b, &access, mask, outer))
}

/// How the lanes of a row lie in memory.
#[derive(Clone, Copy)]
enum Layout {
    /// The row is one element of the memref: a vector, or a scalar that all lanes get.
    Element,
    /// Next to each other, along this dimension.
    Contiguous(usize),
    /// Apart, along this dimension.
    Strided(usize),
}

struct Rows {
    access: Access,
    /// How many dimensions of the vector are unrolled.
    outer_rank: usize,
    layout: Layout,
}

/// Where one row starts, and whether it is inside the memref in the unrolled dimensions.
struct Start {
    indices: Vec<Value>,
    inside: Option<Value>,
}

fn both(b: &mut Builder, first: Option<Value>, second: Option<Value>) -> Option<Value> {
    first.zip(second).map(|(first, second)| arith::andi(b, first, second)).or(first).or(second)
}

impl Rows {
    fn new(ir: &Ir, access: Access) -> Self {
        let (base, dims) = (access.base.ty(ir), access.base_dims(ir));
        if base.element(ir).is_vector(ir) {
            return Self { outer_rank: dims.len(), layout: Layout::Element, access };
        }
        let along_memory = base.has_unit_last_stride(ir) && packs_like_memory(ir, base.element(ir));
        let layout = match dims.last().copied().flatten() {
            None => Layout::Element,
            Some(dim) if along_memory && dim + 1 == base.rank(ir) => Layout::Contiguous(dim),
            Some(dim) => Layout::Strided(dim),
        };
        Self { outer_rank: dims.len().saturating_sub(1), layout, access }
    }

    fn size(&self, b: &mut Builder, dim: usize) -> Value {
        let size = memref::size_of(b, self.access.base, dim);
        arith::index_value(b, size)
    }

    fn start(&self, b: &mut Builder, outer: &[i64]) -> Start {
        let (mut indices, mut inside) = (self.access.indices.clone(), None);
        for ((&offset, dim), &known) in outer.iter().zip(self.access.base_dims(b)).zip(&self.access.in_bounds) {
            let Some(dim) = dim else { continue };
            indices[dim] = arith::addi(b, indices[dim], offset);
            if !known {
                let size = self.size(b, dim);
                let below = arith::cmpi(b, IntPredicate::Slt, indices[dim], size);
                inside = both(b, inside, Some(below));
            }
        }
        Start { indices, inside }
    }

    /// The lanes of a row along `dim` that are moved, unless all are.
    fn live_lanes(&self, b: &mut Builder, outer: &[i64], start: &Start, dim: usize) -> Option<Value> {
        let ty = row_type(b, self.access.ty).with_element(b, Type::I1);
        let count = (!self.access.in_bounds[self.outer_rank]).then(|| {
            let size = self.size(b, dim);
            arith::subi(b, size, start.indices[dim])
        });
        let count = match (start.inside, count) {
            (Some(inside), Some(count)) => Some(arith::select(b, inside, count, 0)),
            (Some(inside), None) => Some(arith::select(b, inside, ty.shape(b)[0], 0)),
            (None, count) => count,
        };
        let bounded = count.map(|count| vector::create_mask(b, &[count], ty));
        let masked = self.access.mask.map(|mask| mask_row(b, &self.access, mask, outer));
        both(b, bounded, masked)
    }

    /// Whether the one element of a row is moved, unless it always is.
    fn live_element(&self, b: &mut Builder, outer: &[i64], start: &Start) -> Option<Value> {
        let masked = self.access.mask.map(|mask| {
            let row = mask_row(b, &self.access, mask, outer);
            vector::extract(b, row, &vec![0; row.ty(b).rank(b)])
        });
        both(b, start.inside, masked)
    }

    fn load_if(&self, b: &mut Builder, live: Option<Value>, indices: &[Value], padding: Value) -> Value {
        let load = |b: &mut Builder| memref::load(b, self.access.base, indices);
        let Some(live) = live else { return load(b) };
        scf::if_else(b, live, |b| vec![load(b)], |_| vec![padding]).result_at(b, 0)
    }

    fn store_if(&self, b: &mut Builder, live: Option<Value>, indices: &[Value], value: Value) {
        let store = |b: &mut Builder| {
            memref::store(b, value, self.access.base, indices);
        };
        match live {
            Some(live) => _ = scf::if_then(b, live, store),
            None => store(b),
        }
    }

    /// Calls `visit` for each lane of a row along `dim`, with its index, its place, and whether it is live.
    fn each_lane(
        &self,
        b: &mut Builder,
        (outer, start, dim): (&[i64], &Start, usize),
        carried: Vec<Value>,
        visit: impl Fn(&mut Builder, IndexValue, &[Value], Option<Value>, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let (live, length) = (self.live_lanes(b, outer, start, dim), self.access.ty.shape(b)[self.outer_rank]);
        let step = |b: &mut Builder, lane: IndexValue, carried: &[Value]| {
            let mut indices = start.indices.clone();
            indices[dim] = arith::addi(b, indices[dim], lane);
            let live = live.map(|live| vector::extract(b, live, &[lane]));
            visit(b, lane, &indices, live, carried)
        };
        if live.is_none() && length <= MAX_UNROLLED_LANES {
            return (0..length).fold(carried, |carried, lane| step(b, lane.into(), &carried));
        }
        scf::for_(b, 0, length, 1, &carried, |b, lane, carried| step(b, lane.into(), carried)).results(b).to_vec()
    }

    fn read(&self, b: &mut Builder, outer: &[i64], padding: Value) -> Value {
        let (start, base, ty) = (self.start(b, outer), self.access.base, row_type(b, self.access.ty));
        match self.layout {
            Layout::Element => {
                let live = self.live_element(b, outer, &start);
                let element = self.load_if(b, live, &start.indices, padding);
                if element.ty(b).is_vector(b) { element } else { vector::broadcast(b, element, ty) }
            }
            Layout::Contiguous(dim) => match self.live_lanes(b, outer, &start, dim) {
                None => vector::load(b, base, &start.indices, ty),
                Some(live) => {
                    let padding = vector::broadcast(b, padding, ty);
                    vector::maskedload(b, base, &start.indices, live, padding)
                }
            },
            Layout::Strided(dim) => {
                let row = vec![terrace_ub::poison(b, ty)];
                self.each_lane(b, (outer, &start, dim), row, |b, lane, indices, live, row| {
                    let element = self.load_if(b, live, indices, padding);
                    vec![vector::insert(b, element, row[0], &[lane])]
                })[0]
            }
        }
    }

    fn write(&self, b: &mut Builder, outer: &[i64], row: Value) {
        let (start, base) = (self.start(b, outer), self.access.base);
        match self.layout {
            Layout::Element => {
                let whole = base.ty(b).element(b).is_vector(b);
                let element = if whole { row } else { vector::extract::<i64>(b, row, &[]) };
                let live = self.live_element(b, outer, &start);
                self.store_if(b, live, &start.indices, element);
            }
            Layout::Contiguous(dim) => match self.live_lanes(b, outer, &start, dim) {
                None => _ = vector::store(b, row, base, &start.indices),
                Some(live) => _ = vector::maskedstore(b, base, &start.indices, live, row),
            },
            Layout::Strided(dim) => {
                self.each_lane(b, (outer, &start, dim), Vec::new(), |b, lane, indices, live, _| {
                    let element = vector::extract(b, row, &[lane]);
                    self.store_if(b, live, indices, element);
                    Vec::new()
                });
            }
        }
    }
}
