//! The vectors that would compute some scalars, each a *bundle* with one scalar for each lane.
//!
//! Loads happen at the last load of their bundle, and all else at the seed. A scalar that something else uses stays, and
//! so saves nothing.

use foldhash::{HashMap, HashSet};
use terrace_ir::prelude::*;
use terrace_llvm as llvm;
use terrace_llvm_passes::internal::analysis::Access;
use terrace_llvm_passes::internal::{Binary, Cast, Node, Opcode, int_constant};

use super::{Packer, alignment, lane_bytes, last_of};
use crate::machine::{is_lanewise, lane_bits, scalar_cost};
use crate::plan::like;

const MAX_DEPTH: u32 = 16;
const MAX_BUNDLES: usize = 128;

enum Recipe {
    /// The scalars are put into lanes one by one, or all at once if they are the same or constants.
    Pack,
    /// One load that starts where this one does, and for each lane the element that it takes.
    Load(Op, Vec<i32>),
    /// The first lane's op on these bundles. If some lanes have another op, both run and a shuffle chooses.
    Compute(Vec<usize>, Option<Op>),
}

struct Bundle {
    values: Vec<Value>,
    recipe: Recipe,
}

/// Bundles, each after its operands.
#[derive(Default)]
pub(super) struct Tree {
    bundles: Vec<Bundle>,
    known: HashMap<Vec<Value>, usize>,
    /// In simple instructions.
    pub(super) cost: u32,
}

fn ops_of(ir: &Ir, values: &[Value]) -> Option<Vec<Op>> {
    values.iter().map(|value| value.defining_op(ir)).collect()
}

fn number_of(ir: &Ir, value: Value) -> Option<Attr> {
    let int = int_constant(ir, value).map(|number| Attr::int(ir, value.ty(ir), number));
    int.or_else(|| value.constant(ir).filter(|it| it.as_float(ir).is_some() && it.ty(ir) == Some(value.ty(ir))))
}

/// Whether one vector op can stand for both.
fn are_alike(ir: &Ir, a: Op, b: Op) -> bool {
    let drops_flags = matches!(Opcode::of(ir, a), Opcode::Binary(_) | Opcode::Cast(_));
    a.def(ir) == b.def(ir) && a.operand_types(ir).eq(b.operand_types(ir)) && (drops_flags || a.slots(ir) == b.slots(ir))
}

/// Creates an op that does what `op` does to `operands`. One on integers gets no poison flags.
pub(super) fn copy(b: &mut Builder, op: Op, operands: &[Value], ty: Type) -> Value {
    match Opcode::of(b, op) {
        Opcode::Binary(kind) => kind.build(b, operands[0], operands[1], Flags::NONE),
        Opcode::Cast(kind) => kind.build(b, operands[0], ty, Flags::NONE),
        _ => like(b, op, operands, ty),
    }
}

/// What `ops` cost.
pub(super) fn saved(ir: &Ir, ops: &[Op]) -> u32 {
    ops.iter().map(|&op| scalar_cost(ir, op)).sum()
}

impl Tree {
    /// The tree for `values`, which `seed` or ops before it use.
    pub(super) fn grow(ir: &Ir, packer: &mut Packer, seed: Op, values: &[Value]) -> Self {
        let mut tree = Self::default();
        tree.bundle(ir, packer, seed.parent_block(ir), values, 0);
        tree
    }

    fn bundle(&mut self, ir: &Ir, packer: &mut Packer, block: Option<Block>, values: &[Value], depth: u32) -> usize {
        if let Some(&known) = self.known.get(values) {
            return known;
        }
        let is_splat = values.iter().all(|&value| value == values[0]);
        let may_grow = !is_splat && depth < MAX_DEPTH && self.bundles.len() < MAX_BUNDLES;
        let ops = ops_of(ir, values).filter(|ops| may_grow && ops.iter().all(|op| op.parent_block(ir) == block));
        let found = ops.and_then(|ops| match Opcode::of(ir, ops[0]) {
            Opcode::Load => load(ir, packer, &ops),
            _ => self.compute(ir, packer, &ops, depth),
        });
        let (recipe, cost) = found.unwrap_or_else(|| {
            let unknown = values.iter().filter(|&&value| number_of(ir, value).is_none()).count() as u32;
            // Each lane of an integer has to cross over from its own kind of register.
            let each = 1 + u32::from(!values[0].ty(ir).is_float(ir));
            (Recipe::Pack, if is_splat || unknown == 0 { 1 } else { each * unknown + 1 })
        });
        self.cost += cost;
        self.bundles.push(Bundle { values: values.to_vec(), recipe });
        *self.known.entry(values.to_vec()).or_insert(self.bundles.len() - 1)
    }

    fn compute(&mut self, ir: &Ir, packer: &mut Packer, ops: &[Op], depth: u32) -> Option<(Recipe, u32)> {
        let (first, lanes, machine) = (ops[0], ops.len() as u32, packer.machine);
        let other = ops.iter().copied().find(|&op| !are_alike(ir, first, op));
        let adds = |op: Op| {
            matches!(Opcode::of(ir, op), Opcode::FAdd | Opcode::FSub | Opcode::Binary(Binary::Add | Binary::Sub))
        };
        let alternates = |other: Op| {
            adds(first) && adds(other) && ops.iter().all(|&op| are_alike(ir, first, op) || are_alike(ir, other, op))
        };
        (is_lanewise(ir, first) && other.is_none_or(alternates)).then_some(())?;
        let bits = first
            .operand_types(ir)
            .chain(first.result_types(ir))
            .try_fold(0, |most, ty| Some(lane_bits(ir, ty)?.max(most)))?;

        let mut rows: Vec<Vec<Value>> = ops.iter().map(|op| op.operands(ir).to_vec()).collect();
        for lane in (1..ops.len()).filter(|&lane| commutes(ir, ops[lane])) {
            let mut fit = |a: usize, b: usize| likeness(ir, packer, rows[lane - 1][a], rows[lane][b], 2);
            if fit(0, 1) + fit(1, 0) > fit(0, 0) + fit(1, 1) {
                rows[lane].swap(0, 1);
            }
        }
        let column = |at: usize| rows.iter().map(|row| row[at]).collect::<Vec<_>>();
        let operands = (0..rows[0].len())
            .map(|at| self.bundle(ir, packer, first.parent_block(ir), &column(at), depth + 1))
            .collect();
        let cost = match Node::of(ir, first.result_at(ir, 0)) {
            Node::Binary(kind, _, rhs) => {
                let is_even = int_constant(ir, rhs).is_some()
                    && rows.iter().all(|row| int_constant(ir, row[1]) == int_constant(ir, rhs));
                machine.binary(kind, lanes, bits, is_even)
            }
            Node::Cast(Cast::SExt | Cast::ZExt, input) if Opcode::defining(ir, input) == Opcode::Load => {
                machine.registers(lanes, bits) - 1
            }
            _ => machine.widened(ir, first, lanes, bits),
        };
        Some((Recipe::Compute(operands, other), if other.is_some() { 3 * cost } else { cost }))
    }

    /// `seeds` and the ops of the tree that nothing needs once those are gone, users first. `kept` stay in use.
    pub(super) fn dead(&self, ir: &Ir, seeds: &[Op], kept: &[Value]) -> Vec<Op> {
        let (packed, computed): (Vec<&Bundle>, Vec<&Bundle>) =
            self.bundles.iter().partition(|it| matches!(it.recipe, Recipe::Pack));
        let needed: HashSet<Value> = packed.iter().flat_map(|it| &it.values).chain(kept).copied().collect();
        let (mut dead, mut is_dead) = (seeds.to_vec(), HashSet::from_iter(seeds.iter().copied()));
        for value in computed.iter().rev().flat_map(|it| &it.values).filter(|value| !needed.contains(value)) {
            let op = value.defining_op(ir).filter(|_| value.users(ir).all(|user| is_dead.contains(&user)));
            dead.extend(op.filter(|&op| is_dead.insert(op)));
        }
        dead
    }

    /// Creates the ops, and gives the vector of the values that the tree has grown from.
    pub(super) fn emit(&self, b: &mut Builder) -> Value {
        let mut vectors: Vec<Value> = Vec::new();
        for Bundle { values, recipe } in &self.bundles {
            let (element, lanes) = (values[0].ty(b), values.len() as i32);
            let (ty, ops) = (Type::vector(b, &[lanes.into()], element), ops_of(b, values).unwrap_or_default());
            b.use_loc(values[0].loc(b));
            vectors.push(match recipe {
                Recipe::Pack => pack(b, values, ty),
                Recipe::Load(lowest, picks) => {
                    let (address, alignment) = (lowest.operand(b, 0), alignment(b, *lowest, element));
                    let load = b.at(Point::Before(last_of(b, &ops)), |b| llvm::LoadOp::build(b, address, ty));
                    load.set_alignment(b, alignment);
                    let loaded = load.result(b);
                    if picks.is_sorted() { loaded } else { llvm::shufflevector(b, loaded, loaded, picks) }
                }
                Recipe::Compute(operands, other) => {
                    let operands: Values = operands.iter().map(|&at| vectors[at]).collect();
                    let first = copy(b, ops[0], &operands, ty);
                    other.map_or(first, |other| {
                        let pick = |(lane, &op): (i32, &Op)| if are_alike(b, ops[0], op) { lane } else { lanes + lane };
                        let (picks, second) =
                            ((0..).zip(&ops).map(pick).collect::<Vec<_>>(), copy(b, other, &operands, ty));
                        llvm::shufflevector(b, first, second, &picks)
                    })
                }
            });
        }
        vectors[vectors.len() - 1]
    }
}

/// The recipe for `ops`, if they load neighbouring elements in some order, and can wait for the last of them.
fn load(ir: &Ir, packer: &mut Packer, ops: &[Op]) -> Option<(Recipe, u32)> {
    let size = lane_bytes(ir, ops[0].result_at(ir, 0).ty(ir))?;
    let distance = |&op: &Op| packer.aliasing.distance(ir, Access::plain(ir, op)?.pointer, ops[0].operand(ir, 0));
    let distances: Vec<i64> = ops.iter().map(distance).collect::<Option<_>>()?;
    let mut order: Vec<usize> = (0..ops.len()).collect();
    order.sort_by_key(|&lane| distances[lane]);
    let is_run = order.windows(2).all(|pair| distances[pair[1]].checked_sub(distances[pair[0]]) == Some(size));
    (is_run && packer.can_sink(ir, ops, last_of(ir, ops))).then_some(())?;
    let picks: Vec<i32> = distances.iter().map(|it| ((it - distances[order[0]]) / size) as i32).collect();
    let cost = packer.machine.registers(ops.len() as u32, 8 * size as u32) * if picks.is_sorted() { 1 } else { 3 };
    Some((Recipe::Load(ops[order[0]], picks), cost))
}

fn commutes(ir: &Ir, op: Op) -> bool {
    match Opcode::of(ir, op) {
        Opcode::Binary(kind) => kind.commutes(),
        opcode => {
            matches!(opcode, Opcode::FAdd | Opcode::FMul) || op.is::<llvm::FMulAddOp>(ir) || op.is::<llvm::FmaOp>(ir)
        }
    }
}

/// How well `b` fits in the lane after `a`, looking `depth` ops deep.
fn likeness(ir: &Ir, packer: &mut Packer, a: Value, b: Value, depth: u32) -> u32 {
    let (Some(first), Some(second), false) = (a.defining_op(ir), b.defining_op(ir), a == b) else {
        return 3 * u32::from(a == b);
    };
    match (Opcode::of(ir, first), first.operands(ir), second.operands(ir)) {
        _ if first.def(ir) != second.def(ir) => 0,
        (Opcode::Load, &[from], &[to]) => match packer.aliasing.distance(ir, to, from) {
            Some(distance) if Some(distance) == lane_bytes(ir, a.ty(ir)) => 4,
            distance => 1 + u32::from(distance.is_some()),
        },
        (_, &[x, ..], &[y, ..]) if depth > 0 => 1 + likeness(ir, packer, x, y, depth - 1),
        _ => 2,
    }
}

fn pack(b: &mut Builder, values: &[Value], ty: Type) -> Value {
    let numbers: Vec<Option<Attr>> = values.iter().map(|&value| number_of(b, value)).collect();
    let start = match numbers.iter().flatten().next() {
        Some(&filler) => {
            let attr = Attr::dense(b, ty, numbers.iter().map(|number| number.unwrap_or(filler)));
            llvm::constant(b, attr, ty)
        }
        None if values.iter().all(|&value| value == values[0]) => return llvm::splat(b, values[0], ty),
        None => llvm::poison(b, ty),
    };
    (0..values.len()).filter(|&lane| numbers[lane].is_none()).fold(start, |vector, lane| {
        let position = llvm::number(b, Type::I32, lane as i64);
        llvm::insertelement(b, vector, values[lane], position)
    })
}
