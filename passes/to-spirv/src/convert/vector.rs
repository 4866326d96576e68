//! `vector`, as `unroll-vectors` leaves it, and without accesses to memory: ops that move, recast and combine lanes.

use foldhash::HashMap;
use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::numeric::Signedness::Unsigned;
use terrace_ir::prelude::*;
use terrace_spirv::spec::Op as Opcode;
use terrace_vector::{self as vector, BitcastOp, ExtractOp, InsertOp, RearrangeOp, ReductionOp};

use super::expand;
use super::types::piece_lanes;
use crate::emit;

pub(super) fn patterns(set: &mut ConversionSet) {
    set.add_fn("Rearrange", |ir, op: RearrangeOp, _| require(op.is_static(ir), "a position is dynamic"), rearrange);
    expand::add::<ExtractOp>(set, |b, op| {
        let source = op.source(b);
        at_each_position(b, source, op.position(b), &|b, position| vector::extract(b, source, position))
    });
    expand::add::<InsertOp>(set, |b, op| {
        let (value, dest) = (op.value(b), op.dest(b));
        at_each_position(b, dest, op.position(b), &|b, position| vector::insert(b, value, dest, position))
    });
    expand::add::<BitcastOp>(set, bitcast);
    expand::add::<ReductionOp>(set, |b, op| {
        let (kind, lanes) = (op.kind(b), lanes_of(b, op.vector(b)));
        op.acc(b).into_iter().chain(lanes).reduce(|all, lane| kind.combine(b, all, lane)).expect("a vector has a lane")
    });
    super::refuse::<vector::PrintOp>(set, "cannot be in a kernel: Vulkan has no way to print");
}

/// The scalars of a vector, in row-major order.
pub(super) fn lanes_of(b: &mut Builder, vector: Value) -> Vec<Value> {
    vector::ToElementsOp::build(b, vector).results(b).to_vec()
}

/// The one of `options` at the converted index `position`.
pub(super) fn choose(b: &mut Builder, position: Value, options: &[Value]) -> Value {
    (1..).zip(&options[1..]).fold(options[0], |chosen, (candidate, &option)| {
        let candidate = emit::number(b, position.ty(b), candidate);
        let is_hit = emit::test(b, Opcode::IEqual, &[position, candidate]);
        emit::select(b, is_hit, option, chosen)
    })
}

/// Builds each piece of the results from the lanes that it takes.
fn rearrange(c: &mut Converter, op: RearrangeOp, (): ()) -> Result<()> {
    let operands: HashMap<Value, Values> =
        op.operands(c).to_vec().into_iter().map(|it| (it, c.converted_parts(it))).collect();
    let mut results = Vec::new();
    for (number, result) in op.results(c).iter().enumerate() {
        let (ty, mut pieces) = (result.ty(c), Values::new());
        // The piece that each lane comes from, and its place there.
        let trace = |position: Vec<i64>| {
            let lane = op.source_of(c, number, &position)?;
            let (from, lanes) = (lane.value.ty(c), piece_lanes(c, lane.value.ty(c)));
            let place =
                from.shape(c).iter().zip(&lane.position).fold(0, |outer, (size, at)| outer * size + at) as usize;
            Some((*operands[&lane.value].get(place / lanes)?, place % lanes))
        };
        let sources: Vec<Option<(Value, usize)>> = vector::positions(ty.shape(c)).map(trace).collect();
        let piece = c.converted_type_parts(ty)?[0];
        for sources in sources.chunks(piece_lanes(c, ty)) {
            let whole = sources[0].map(|it| it.0).filter(|whole| whole.ty(c) == piece);
            let whole = whole.filter(|&whole| sources.iter().enumerate().all(|(at, &it)| it == Some((whole, at))));
            pieces.push(whole.unwrap_or_else(|| gather(c, sources, piece)));
        }
        results.push(pieces);
    }
    c.replace_op_parts(*op, &results.iter().map(|pieces| &pieces[..]).collect::<Vec<_>>());
    Ok(())
}

fn gather(b: &mut Builder, sources: &[Option<(Value, usize)>], ty: Type) -> Value {
    let lane = |source: &Option<(Value, usize)>| match *source {
        Some((piece, place)) => emit::part(b, piece, place),
        None => emit::undefined(b, ty.element(b)),
    };
    let lanes: Vec<Value> = sources.iter().map(lane).collect();
    emit::join(b, &lanes, ty)
}

/// Builds what `build` does for each number that the first dynamic index of `position` can be, and chooses among those.
fn at_each_position(
    b: &mut Builder,
    whole: Value,
    mut position: Vec<IndexValue>,
    build: &dyn Fn(&mut Builder, &[IndexValue]) -> Value,
) -> Value {
    let dynamic = position.iter().enumerate().find_map(|(dim, index)| Some((dim, index.as_value()?)));
    let (dim, index) = dynamic.expect("static positions are traced");
    let mut chosen = None;
    for candidate in 0..whole.ty(b).shape(b)[dim] {
        position[dim] = candidate.into();
        let option = build(b, &position);
        chosen = Some(chosen.map_or(option, |earlier| {
            let is_hit = arith::cmpi(b, IntPredicate::Eq, index, candidate);
            arith::select(b, is_hit, option, earlier)
        }));
    }
    chosen.expect("a vector has a lane")
}

/// Cuts the lanes into integers of the narrower width, and joins those, lowest first.
fn bitcast(b: &mut Builder, op: BitcastOp) -> Value {
    let (source, ty) = (op.source(b), op.result(b).ty(b));
    let [from, to] = [source.ty(b), ty].map(|ty| emit::width(b, ty));
    let (grain, wide) = (from.min(to), Type::int(b, to));
    let (mut grains, mut lanes) = (Vec::new(), Vec::new());
    for lane in lanes_of(b, source) {
        let bits = recast(b, lane, Type::int(b, from));
        for distance in (0..from).step_by(grain as usize) {
            let shifted = if distance == 0 { bits } else { arith::shrui(b, bits, i64::from(distance)) };
            grains.push(arith::cast_int(b, shifted, wide, Unsigned));
        }
    }
    for grains in grains.chunks((to / grain) as usize) {
        let bits = (1..).zip(&grains[1..]).fold(grains[0], |low, (place, &high)| {
            let high = arith::shli(b, high, i64::from(place * grain));
            arith::ori(b, low, high)
        });
        lanes.push(recast(b, bits, ty.element(b)));
    }
    vector::from_elements(b, &lanes, ty)
}

/// The number of type `ty` that has the bits of `value`.
pub(super) fn recast(b: &mut Builder, value: Value, ty: Type) -> Value {
    match value.ty(b) {
        from if from == ty => value,
        from if from == Type::INDEX || ty == Type::INDEX => arith::index_cast(b, value, ty),
        _ => arith::bitcast(b, value, ty),
    }
}
