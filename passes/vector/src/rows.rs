//! Vectors as bundles of rows, a row being the lanes along the last dimension.

use terrace_ir::prelude::*;
use terrace_ub as ub;
use terrace_vector::{self as vector, Lane, positions};

/// The most lanes that one op is spelt out for. The code would be too large beyond that.
const MAX_LANES: i64 = 1 << 18;

/// A row that draws on more rows than this is put together lane by lane, not by shuffles.
const MAX_SHUFFLED_ROWS: usize = 4;

/// Refuses an op on vectors that cannot be spelt out.
pub(crate) fn check_size(ir: &Ir, op: Op) -> Result<()> {
    for ty in op.operand_types(ir).chain(op.result_types(ir)).filter(|ty| ty.is_vector(ir)) {
        ensure!(ir, op, ty.scalable_dims(ir).is_empty(), "cannot be lowered: scalable vectors are not supported");
        check_lanes(ir, op, ty.shape(ir))?;
    }
    Ok(())
}

pub(crate) fn check_lanes(ir: &Ir, op: Op, shape: &[i64]) -> Result<()> {
    let small = terrace_ir::element_count(shape).is_some_and(|count| count <= MAX_LANES);
    ensure!(ir, op, small, "cannot be lowered: it works on more than {MAX_LANES} lanes");
    Ok(())
}

/// The sizes of all dimensions but the last.
pub(crate) fn outer_shape<'c>(ctx: &Context<'c>, ty: Type) -> &'c [i64] {
    ty.shape(ctx).split_last().map_or(&[], |(_, outer)| outer)
}

/// The type of a row. A scalar or a vector of rank 0 or 1 is its own only row.
pub(crate) fn row_type(ctx: &Context, ty: Type) -> Type {
    if ty.rank(ctx) < 2 { ty } else { ty.with_shape(ctx, &ty.shape(ctx)[ty.rank(ctx) - 1..]) }
}

/// The row of `value` at `outer`.
pub(crate) fn row_of(b: &mut Builder, value: Value, outer: &[i64]) -> Value {
    if outer.is_empty() { value } else { part_of(b, value, outer) }
}

fn part_of(b: &mut Builder, value: Value, position: &[i64]) -> Value {
    let part = vector::extract(b, value, position);
    b.folded(part)
}

/// The scalar in a lane.
pub(crate) fn scalar_of(b: &mut Builder, lane: &Lane) -> Value {
    if lane.value.ty(b).is_vector(b) { part_of(b, lane.value, &lane.position) } else { lane.value }
}

/// A vector of type `ty` with the part that `part` makes at each position of its `outer` dimensions.
pub(crate) fn from_parts(
    b: &mut Builder,
    ty: Type,
    outer: &[i64],
    mut part: impl FnMut(&mut Builder, &[i64]) -> Value,
) -> Value {
    if outer.is_empty() {
        return part(b, &[]);
    }
    let mut whole = ub::poison(b, ty);
    for position in positions(outer) {
        let value = part(b, &position);
        whole = vector::insert(b, value, whole, &position);
    }
    whole
}

/// A scalar or vector of type `ty` with the row that `row` makes at each position.
pub(crate) fn from_rows(b: &mut Builder, ty: Type, row: impl FnMut(&mut Builder, &[i64]) -> Value) -> Value {
    from_parts(b, ty, outer_shape(b, ty), row)
}

/// A row of type `ty` whose lane at each index is the one that `source` names, or poison.
pub(crate) fn pick_row(b: &mut Builder, ty: Type, source: impl Fn(&Ir, i64) -> Option<Lane>) -> Value {
    let lanes: Vec<Option<Lane>> = (0..*ty.shape(b).first().unwrap_or(&1)).map(|index| source(b, index)).collect();
    let Some(first) = lanes.iter().flatten().next() else { return ub::poison(b, ty) };
    if lanes.iter().flatten().all(|lane| lane == first) {
        let scalar = scalar_of(b, first);
        return if ty.is_vector(b) { vector::broadcast(b, scalar, ty) } else { scalar };
    }
    match source_rows(&lanes) {
        Some(rows) => shuffle_rows(b, &rows, &lanes),
        None => (0..).zip(&lanes).fold(ub::poison(b, ty), |row, (index, lane)| match lane {
            Some(lane) => {
                let scalar = scalar_of(b, lane);
                vector::insert(b, scalar, row, &[index])
            }
            None => row,
        }),
    }
}

type Row<'a> = (Value, &'a [i64]);

/// The row that a lane is in, and its index there.
fn place(lane: &Lane) -> Option<(Row<'_>, i64)> {
    lane.position.split_last().map(|(&index, outer)| ((lane.value, outer), index))
}

/// The rows that `lanes` come from, if they are few.
fn source_rows(lanes: &[Option<Lane>]) -> Option<Vec<Row<'_>>> {
    let mut rows = Vec::new();
    for lane in lanes.iter().flatten() {
        let (row, _) = place(lane).filter(|_| rows.len() <= MAX_SHUFFLED_ROWS)?;
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    Some(rows)
}

fn shuffle_rows(b: &mut Builder, rows: &[Row], lanes: &[Option<Lane>]) -> Value {
    let mut result = None;
    for &row in rows {
        let index_in_row = |lane: &Option<Lane>| lane.as_ref().and_then(place).filter(|it| it.0 == row).map(|it| it.1);
        let mask: Vec<i64> = lanes.iter().map(|lane| index_in_row(lane).unwrap_or(-1)).collect();
        let source = row_of(b, row.0, row.1);
        let placed = vector::shuffle(b, source, source, &mask);
        let placed = b.folded(placed);
        let count = mask.len() as i64;
        let blend: Vec<i64> = (0..).zip(mask).map(|(lane, from)| if from < 0 { lane } else { count + lane }).collect();
        result = Some(result.map_or(placed, |earlier| vector::shuffle(b, earlier, placed, &blend)));
    }
    result.expect("some lane has a source")
}
