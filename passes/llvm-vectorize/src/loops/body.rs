//! One round of a vector loop: the values of the scalar loop, for all lanes or for one, each drafted when first needed.
//!
//! The blocks of the body become one path, on which masks say which lanes run each.

use foldhash::HashMap;
use terrace_ir::prelude::*;
use terrace_llvm_passes::internal::edit::Edge;
use terrace_llvm_passes::internal::{Binary, Cast, Node, Opcode, int_constant};

use super::carried::Role;
use super::narrow::Ranges;
use super::scalar::Scalar;
use super::skeleton::value_at;
use crate::machine::is_lanewise;
use crate::plan::{Draft, Id, Kind};

pub(super) struct Body<'d, 'a, 'c> {
    pub(super) ir: &'a Ir<'c>,
    pub(super) draft: &'d mut Draft<'a, 'c>,
    pub(super) scalar: &'d Scalar<'d>,
    pub(super) width: u32,
    /// The iteration of the first lane.
    pub(super) index: Id,
    /// What the round starts with, for each carried value.
    pub(super) running: HashMap<Value, Id>,
    /// Each value with the type of the lanes that hold it, which may have only its low bits.
    pub(super) vectors: HashMap<(Value, Type), Id>,
    pub(super) lanes: HashMap<(Value, u32), Id>,
    pub(super) masks: HashMap<Block, Id>,
    pub(super) ranges: Ranges,
    /// The address of each stream in the first lane.
    pub(super) addresses: HashMap<usize, Id>,
    /// The wide loads since the last store, by the first member of their group.
    pub(super) groups: HashMap<usize, Id>,
    /// The rank of the last store that has been drafted.
    pub(super) stored: usize,
}

impl<'d, 'a, 'c> Body<'d, 'a, 'c> {
    /// Starts in the block before the loop.
    pub(super) fn new(draft: &'d mut Draft<'a, 'c>, scalar: &'d Scalar<'d>, width: u32) -> Self {
        let (running, vectors, lanes, masks, ranges, addresses, groups) = Default::default();
        let (ir, index) = (draft.ir, draft.int(Type::I64, 0));
        Self { ir, draft, scalar, width, index, running, vectors, lanes, masks, ranges, addresses, groups, stored: 0 }
    }

    pub(super) fn start_round(&mut self, index: Id, running: &[Id]) {
        self.index = index;
        self.running.extend(self.scalar.carried.iter().map(|it| it.value).zip(running.iter().copied()));
    }

    pub(super) fn wide(&self, element: Type) -> Type {
        self.draft.vector_of(self.width, element)
    }

    pub(super) fn splat(&mut self, scalar: Id) -> Id {
        self.draft.splat(scalar, self.width)
    }

    /// `value` in all lanes.
    pub(super) fn vector(&mut self, value: Value) -> Id {
        self.vector_as(value, value.ty(self.ir))
    }

    /// `value` in lanes of `element`, which is its type or a narrower integer.
    pub(super) fn vector_as(&mut self, value: Value, element: Type) -> Id {
        if let Some(&known) = self.vectors.get(&(value, element)) {
            return known;
        }
        let outer = std::mem::replace(&mut self.draft.loc, value.loc(self.ir));
        let made = self.widen(value, element);
        self.draft.loc = outer;
        self.vectors.insert((value, element), made);
        made
    }

    fn widen(&mut self, value: Value, element: Type) -> Id {
        let (ir, scalar) = (self.ir, self.scalar);
        let (ty, node) = (value.ty(ir), Node::of(ir, value));
        if let Some(number) = int_constant(ir, value) {
            return self.draft.int(self.wide(element), number);
        }
        if scalar.of.is_invariant(ir, value) {
            let given = self.draft.given(value);
            let narrow = self.draft.resize(given, element, false);
            return self.splat(narrow);
        }
        let is_counter = value.defining_op(ir).is_none() || matches!(node, Node::Cast(Cast::Trunc, _));
        if let Some(moves) =
            scalar.recurrences.get(&value).filter(|_| is_counter && ty.is_int(ir) && element != Type::I1)
        {
            let first = value_at(self.draft, moves, ty, self.index);
            let (first, step) = (self.draft.resize(first, element, false), self.draft.sum(&moves.step, element));
            return self.counter(first, step);
        }
        if let Some(narrow) = self.in_narrow_lanes(value, node, element) {
            return narrow;
        }
        if ty != element {
            let whole = self.vector(value);
            return self.draft.resize(whole, element, false);
        }
        match (value.def(ir), value.defining_op(ir)) {
            (_, Some(op)) if Opcode::of(ir, op) == Opcode::Load => self.load(op),
            (_, Some(op)) if is_lanewise(ir, op) => self.operation(op, node),
            (_, Some(op)) if op.operands(ir).is_empty() => {
                let constant = self.draft.free(Kind::Like(op), ty);
                self.splat(constant)
            }
            (ValueDef::Arg(block, position), _) if block != scalar.of.header => {
                self.blend(block, position, |body, value| body.vector(value))
            }
            _ => match scalar.carried.iter().find(|it| it.value == value) {
                Some(carried) if carried.role == Role::Previous => {
                    let (next, width) = (self.vector(carried.next), self.width);
                    self.draft.shuffle(self.running[&value], next, width - 1..2 * width - 1)
                }
                Some(_) => self.running[&value],
                None => self.lane_by_lane(value),
            },
        }
    }

    /// `first`, `first + step` and so on.
    pub(super) fn counter(&mut self, first: Id, step: Id) -> Id {
        let (first, ty) = (self.splat(first), self.wide(self.draft.ty(first)));
        let steps = match self.draft.as_int(step) {
            Some(step) => self.draft.free(Kind::Steps(step), ty),
            None => {
                let (numbers, step) = (self.draft.free(Kind::Steps(1), ty), self.splat(step));
                self.draft.binary(Binary::Mul, numbers, step)
            }
        };
        self.draft.binary(Binary::Add, first, steps)
    }

    /// Integer ops lose their poison flags, which do not hold for the partial results of a reduction.
    fn operation(&mut self, op: Op, node: Node) -> Id {
        let ir = self.ir;
        let (mut x, ty) =
            (op.operands(ir).iter().map(|&it| self.vector(it)).collect::<Vec<_>>(), op.result_at(ir, 0).ty(ir));
        match node {
            Node::Binary(kind, ..) => {
                // A lane that does not run the op must not trap in it.
                if let Some(mask) = op.parent_block(ir).filter(|_| !op.is_pure(ir)).and_then(|block| self.mask(block)) {
                    let one = self.draft.int(self.wide(ty), 1);
                    x[1] = self.draft.select(mask, x[1], one);
                }
                self.draft.binary(kind, x[0], x[1])
            }
            Node::Cast(kind, _) => self.draft.resize(x[0], ty, kind == Cast::SExt),
            Node::Compare(predicate, ..) => self.draft.compare(predicate, x[0], x[1]),
            Node::Select(..) => self.draft.select(x[0], x[1], x[2]),
            _ => self.draft.add(Kind::Like(op), &x, self.wide(ty)),
        }
    }

    /// The argument of `block` at `position`, chosen for each lane among what `widen` makes of the values passed to it.
    pub(super) fn blend(&mut self, block: Block, position: usize, mut widen: impl FnMut(&mut Self, Value) -> Id) -> Id {
        let ir = self.ir;
        let mut edges: Vec<Edge> = Edge::into(ir, block).collect();
        // The first needs no mask, and the one that skips a conditional block has the most costly.
        edges.sort_by_key(|edge| {
            (
                !self.scalar.forks(ir, edge.from),
                self.scalar.of.blocks.iter().position(|&it| it == edge.from),
                edge.index,
            )
        });
        let first = widen(self, edges[0].args(ir)[position]);
        edges[1..].iter().fold(first, |others, &edge| {
            let passed = widen(self, edge.args(ir)[position]);
            self.edge_mask(edge).map_or(passed, |mask| self.draft.select(mask, passed, others))
        })
    }

    pub(super) fn lane_by_lane(&mut self, value: Value) -> Id {
        let lanes: Vec<Id> = (0..self.width).map(|lane| self.lane(value, lane)).collect();
        self.draft.pack(&lanes)
    }

    /// `value` in one lane. Addresses, and the simple steps that lead to them, are computed as scalars.
    pub(super) fn lane(&mut self, value: Value, lane: u32) -> Id {
        let (ir, scalar) = (self.ir, self.scalar);
        if scalar.of.is_invariant(ir, value) {
            return self.draft.given(value);
        }
        if let Some(&known) = self.lanes.get(&(value, lane)) {
            return known;
        }
        let is_simple =
            |op: Op| matches!(Opcode::of(ir, op), Opcode::Gep | Opcode::Cast(_)) || op.operands(ir).is_empty();
        let made = match (scalar.recurrences.get(&value), value.defining_op(ir)) {
            (Some(moves), _) => {
                let index = self.draft.with_int(Binary::Add, self.index, lane.into());
                value_at(self.draft, moves, value.ty(ir), index)
            }
            (_, Some(op)) if is_simple(op) => {
                let operands: Vec<Id> = op.operands(ir).iter().map(|&it| self.lane(it, lane)).collect();
                self.draft.add(Kind::Like(op), &operands, value.ty(ir))
            }
            (_, Some(op)) if let Some(loaded) = self.load_lane(op, lane) => loaded,
            _ => {
                let all = self.vector(value);
                self.draft.extract(all, lane)
            }
        };
        self.lanes.insert((value, lane), made);
        made
    }
}
