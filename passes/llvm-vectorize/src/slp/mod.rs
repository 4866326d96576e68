//! `llvm-vectorize-slp`: vectors for like ops that stand side by side in one block.
//!
//! A *seed* is a run of stores to neighbouring addresses, or the terms of one sum. From it a [`Tree`] grows towards the
//! operands, and replaces the scalars if that saves instructions.

mod tree;

use foldhash::HashMap;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, FastMath};
use terrace_llvm_passes::internal::Opcode;
use terrace_llvm_passes::internal::analysis::{Access, Aliasing, body_of, may_not_return};

use self::tree::Tree;
use crate::machine::{Machine, lane_bits};
use crate::plan::Combiner;

/// The most ops that an access is moved past.
const MAX_DISTANCE: usize = 400;
/// The most terms of a sum, and the most stores that are searched for neighbours together.
const MAX_SEEDS: usize = 64;

/// Joins stores to neighbouring addresses, and the terms of sums, with the ops that compute them.
#[derive(Pass, Debug)]
#[pass(name = "llvm-vectorize-slp", on = "llvm.func")]
#[non_exhaustive]
pub struct VectorizeSlp {
    /// The width of a vector register.
    #[pass(default = 256)]
    pub vector_bits: u32,
}

impl Run for VectorizeSlp {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let Some(body) = body_of(ir, function) else { return Ok(()) };
        let mut packer = Packer {
            machine: Machine { vector_bits: self.vector_bits },
            aliasing: Aliasing::default(),
            sinking: Vec::new(),
        };
        for block in body.blocks(ir).collect::<Vec<_>>() {
            for run in packer.store_runs(ir, block) {
                packer.pack_run(ir, &run);
            }
            for root in block.ops(ir).filter(|&op| is_sum(ir, op)).collect::<Vec<_>>() {
                if !root.is_erased(ir) {
                    packer.pack_sum(ir, root);
                }
            }
        }
        Ok(())
    }
}

struct Packer {
    machine: Machine,
    aliasing: Aliasing,
    /// The stores of the seed. They go behind all loads of its tree, and so stand in the way of none.
    sinking: Vec<Op>,
}

/// The bytes of a `ty`, if it can be a lane in memory.
fn lane_bytes(ir: &Ir, ty: Type) -> Option<i64> {
    lane_bits(ir, ty).filter(|&bits| bits > 1).map(|bits| i64::from(bits / 8))
}

/// The alignment of a vector access that starts where `op`, which moves a `ty`, does.
fn alignment(ir: &Ir, op: Op, ty: Type) -> Option<i64> {
    op.attr(ir, "alignment").and_then(|it| it.as_i64(ir)).or(lane_bytes(ir, ty))
}

fn last_of(ir: &Ir, ops: &[Op]) -> Op {
    ops.iter().fold(ops[0], |last, &op| if last.is_before(ir, op) { op } else { last })
}

/// How `op` combines its operands, if that may be done in any order.
fn regroupable(ir: &Ir, op: Op) -> Option<Combiner> {
    let is_known = matches!(Opcode::of(ir, op), Opcode::Binary(_) | Opcode::FAdd | Opcode::FMul);
    let combiner = is_known.then(|| Combiner::of(ir, op))??;
    (matches!(combiner, Combiner::Int(_)) || llvm::fastmath_of(ir, op).contains(FastMath::Reassoc)).then_some(combiner)
}

/// The op that makes `value`, if it is a part of the same sum as its one user.
fn inner_sum(ir: &Ir, value: Value) -> Option<Op> {
    let (op, user) = (value.defining_op(ir)?, value.single_use(ir)?.op);
    let is_alike = op.parent_block(ir) == user.parent_block(ir) && regroupable(ir, op)? == regroupable(ir, user)?;
    is_alike.then_some(op)
}

/// Whether `op` ends a scalar sum, product or the like of more than two terms.
fn is_sum(ir: &Ir, op: Op) -> bool {
    regroupable(ir, op).is_some()
        && lane_bytes(ir, op.result_at(ir, 0).ty(ir)).is_some()
        && op.operands(ir).iter().any(|&it| inner_sum(ir, it).is_some())
        && inner_sum(ir, op.result_at(ir, 0)).is_none()
}

impl Packer {
    /// The stores of `block` that fill neighbouring addresses, in the order of those.
    fn store_runs(&mut self, ir: &Ir, block: Block) -> Vec<Vec<Op>> {
        let is_plain = |&op: &Op| {
            Opcode::of(ir, op) == Opcode::Store
                && lane_bytes(ir, op.operand(ir, 0).ty(ir)).is_some()
                && Access::plain(ir, op).is_some()
        };
        let stores: Vec<Op> = block.ops(ir).filter(is_plain).collect();
        if stores.len() < 2 {
            return Vec::new();
        }
        // Stores with one base are a constant apart unless their indices differ, so only the latest groups are tried.
        let (mut groups, mut by_base) = (Vec::<Vec<(i64, Op)>>::new(), HashMap::<_, Vec<usize>>::default());
        for store in stores {
            let (pointer, ty) = (store.operand(ir, 1), store.operand(ir, 0).ty(ir));
            let known = by_base.entry((self.aliasing.address(ir, pointer).sum.base, ty)).or_default();
            let near = known.iter().rev().take(4).find_map(|&at| {
                let distance = self.aliasing.distance(ir, pointer, groups[at][0].1.operand(ir, 1))?;
                (groups[at].len() < MAX_SEEDS && groups[at].iter().all(|it| it.0 != distance)).then_some((at, distance))
            });
            if let Some((at, distance)) = near {
                groups[at].push((distance, store));
            } else {
                known.push(groups.len());
                groups.push(vec![(0, store)]);
            }
        }
        let mut runs = Vec::new();
        for mut group in groups {
            group.sort_by_key(|it| it.0);
            let size = lane_bytes(ir, group[0].1.operand(ir, 0).ty(ir));
            let neighbours = group.chunk_by(|a, b| b.0.checked_sub(a.0) == size).filter(|run| run.len() > 1);
            runs.extend(neighbours.map(|run| run.iter().map(|it| it.1).collect()));
        }
        runs
    }

    /// Takes the widest vectors from the start of `run` that pay.
    fn pack_run(&mut self, ir: &mut Ir, mut run: &[Op]) {
        let bits = lane_bits(ir, run[0].operand(ir, 0).ty(ir)).unwrap_or(64);
        while run.len() > 1 {
            let most = run.len().min((self.machine.vector_bits / bits).max(2) as usize);
            let mut widths = (1..=most.ilog2()).rev().map(|log| 1 << log).filter(|&lanes| lanes as u32 * bits >= 64);
            run = &run[widths.find(|&lanes| self.pack_stores(ir, &run[..lanes])).unwrap_or(1)..];
        }
    }

    fn pack_stores(&mut self, ir: &mut Ir, stores: &[Op]) -> bool {
        let (last, values) = (last_of(ir, stores), stores.iter().map(|it| it.operand(ir, 0)).collect::<Vec<_>>());
        self.sinking = stores.to_vec();
        let tree = Tree::grow(ir, self, last, &values);
        self.sinking.clear();
        let dead = tree.dead(ir, stores, &[]);
        if tree.cost + 1 >= tree::saved(ir, &dead) || !self.can_sink(ir, stores, last) {
            return false;
        }
        let (alignment, address) = (alignment(ir, stores[0], values[0].ty(ir)), stores[0].operand(ir, 1));
        let b = &mut Builder::before(ir, last);
        let vector = tree.emit(b);
        llvm::StoreOp::build(b, vector, address).set_alignment(b, alignment);
        ir.erase_ops(&dead);
        true
    }

    fn pack_sum(&mut self, ir: &mut Ir, root: Op) -> Option<()> {
        let (combiner, mut links, mut terms) = (regroupable(ir, root)?, vec![root], Vec::new());
        let mut pending: Vec<Value> = root.operands(ir).iter().rev().copied().collect();
        while let Some(value) = pending.pop() {
            match inner_sum(ir, value).filter(|_| links.len() < MAX_SEEDS) {
                Some(link) => {
                    links.push(link);
                    pending.extend(link.operands(ir).iter().rev());
                }
                None => terms.push(value),
            }
        }
        let opcode = |value: &Value| Opcode::defining(ir, *value);
        let count = |kind: Opcode| terms.iter().filter(|it| opcode(it) == kind).count();
        let usual = terms.iter().map(opcode).max_by_key(|&kind| count(kind))?;
        let lanes = Some(1 << count(usual).ilog2()).filter(|&lanes: &usize| lanes >= 4)?;
        let (mut packed, mut rest): (Vec<Value>, Vec<Value>) = terms.iter().partition(|it| opcode(it) == usual);
        rest.extend(packed.split_off(lanes));

        let tree = Tree::grow(ir, self, root, &packed);
        let (dead, ty) = (tree.dead(ir, &links, &rest), packed[0].ty(ir));
        let across = 2 * lanes.ilog2() + self.machine.registers(lanes as u32, lane_bits(ir, ty)?) + rest.len() as u32;
        (tree.cost + across < tree::saved(ir, &dead)).then_some(())?;
        let b = &mut Builder::before(ir, root);
        let vector = tree.emit(b);
        let total = combiner.reduce(b, None, vector);
        let total = rest.into_iter().fold(total, |total, term| tree::copy(b, root, &[total, term], ty));
        ir.replace_all_uses(root.result_at(ir, 0), total);
        ir.erase_ops(&dead);
        Some(())
    }

    /// Whether `accesses`, which are all loads or all stores, can wait until `last`, which is the last of them.
    fn can_sink(&mut self, ir: &Ir, accesses: &[Op], last: Op) -> bool {
        let first = accesses.iter().fold(last, |first, &op| if op.is_before(ir, first) { op } else { first });
        let (is_store, mut waiting) = (Opcode::of(ir, last) == Opcode::Store, Vec::new());
        for op in std::iter::successors(Some(first), |op| op.next(ir)).take(MAX_DISTANCE) {
            if op == last {
                return true;
            } else if accesses.contains(&op) {
                waiting.extend(Access::plain(ir, op));
                continue;
            } else if self.sinking.contains(&op) {
                continue;
            }
            let access = Access::of(ir, op);
            let meets = |&location: &_| {
                self.aliasing.may_write(ir, op, access, location)
                    || is_store && self.aliasing.may_read(ir, op, access, location)
            };
            if access != Access::None && waiting.iter().any(meets) || is_store && may_not_return(ir, op) {
                return false;
            }
        }
        false
    }
}
