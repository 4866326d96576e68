//! What is known before any decision: the order of the ops, how long each use lasts, and whose elements are needed.

use foldhash::{HashMap, HashSet};
use terrace_ir::analysis::{Cfg, Graph};
use terrace_ir::prelude::*;
use terrace_tensor::ParallelInsertSliceOp;

use crate::functions::Boundaries;
use crate::role::{Role, control_role, repeats, tensor_operands};
use crate::{Access, Change, Needs, Part};

/// A place in the order of the ops. An op has one at its start, and one after those of its regions.
pub(super) type Time = u32;

#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) start: Time,
    pub(super) end: Time,
}

pub(super) struct Program<'a, 'c> {
    ir: &'a Ir<'c>,
    boundaries: &'a Boundaries,
    spans: HashMap<Op, Span>,
    /// The tensors with an element that may be read, through any chain of ops that pass it on.
    needed: HashSet<Value>,
}

/// The blocks of `region`, each after those that dominate it.
pub(crate) fn blocks_in_order(ir: &Ir, region: Region) -> Vec<Block> {
    region.single_block(ir).map_or_else(|| Cfg::new(ir, region).reverse_post_order(), |block| vec![block])
}

/// The regions of `op` that are part of the function around it.
pub(crate) fn open_regions<'a>(ir: &'a Ir, op: Op) -> &'a [Region] {
    if op.has(ir, Trait::IsolatedFromAbove) { &[] } else { op.regions(ir) }
}

impl<'a, 'c> Program<'a, 'c> {
    pub(super) fn new(ir: &'a Ir<'c>, function: Op, boundaries: &'a Boundaries) -> Self {
        let mut program = Self { ir, boundaries, spans: HashMap::default(), needed: HashSet::default() };
        let mut ops = Vec::new();
        let end = function.regions(ir).iter().fold(1, |time, &region| program.number(region, time, &mut ops));
        program.spans.insert(function, Span { start: 0, end });
        program.find_needed(&ops);
        program
    }

    fn number(&mut self, region: Region, mut time: Time, ops: &mut Vec<Op>) -> Time {
        let ir = self.ir;
        for op in blocks_in_order(ir, region).into_iter().flat_map(|block| block.ops(ir)) {
            let end = open_regions(ir, op).iter().fold(time + 1, |time, &inner| self.number(inner, time, ops));
            self.spans.insert(op, Span { start: time, end });
            ops.push(op);
            time = end + 1;
        }
        time
    }

    fn find_needed(&mut self, ops: &[Op]) {
        let (ir, mut sources, mut pending) = (self.ir, HashMap::<Value, Vec<Value>>::default(), Vec::new());
        for &op in ops {
            for (position, value) in tensor_operands(ir, op) {
                let (operand, access) = (Use { op, position }, self.access(Use { op, position }));
                pending.extend((access.needs == Needs::Elements).then_some(value));
                for receiver in self.receivers(operand, &access) {
                    sources.entry(receiver).or_default().push(value);
                }
            }
        }
        while let Some(value) = pending.pop() {
            self.needed.insert(value);
            pending.extend(sources.remove(&value).into_iter().flatten());
        }
    }

    pub(super) fn span(&self, op: Op) -> Span {
        self.spans[&op]
    }

    pub(super) fn role(&self, op: Op) -> Role {
        Role::of(self.ir, op, self.boundaries.are_bufferized())
    }

    /// How a tensor operand is used. What loops carry counts as passed on; their analysis decides the rest.
    pub(super) fn access(&self, Use { op, position }: Use) -> Access {
        let (ir, passed_on) = (self.ir, Access { needs: Needs::ForResult, ..Access::READ });
        match self.role(op) {
            Role::Own(op) => op.access(ir, position),
            Role::Call(call) => self.boundaries.access(ir, call, position),
            Role::Elementwise | Role::Choice => Access::READ,
            Role::Carrying(_) => passed_on,
            Role::Exit if !matches!(self.parent_role(op), Role::Passing) => passed_on,
            Role::Exit | Role::Passing | Role::Return => Access::TAKE,
            Role::Foreign => Access::EXPOSE,
        }
    }

    fn parent_role(&self, exit: Op) -> Role {
        exit.parent(self.ir).and_then(|parent| control_role(self.ir, parent)).expect("an exit leaves a known region")
    }

    /// The values that get the elements of an operand which is only passed on.
    fn receivers(&self, Use { op, position }: Use, access: &Access) -> Values {
        let ir = self.ir;
        if !matches!(access.needs, Needs::ForResult | Needs::OutsidePart) {
            return Values::new();
        }
        let carried = |op: LoopLikeOp, index: usize| [op.iter_args(ir)[index], op.result_at(ir, index)][..].into();
        match self.role(op) {
            Role::Carrying(op) => carried(op, position - op.init_operands(ir).start),
            Role::Exit => {
                let index = position - op.returned_range(ir).map_or(0, |range| range.start);
                match self.parent_role(op) {
                    Role::Carrying(parent) => carried(parent, index),
                    _ => op.parent(ir).map(|parent| parent.result_at(ir, index)).into_iter().collect(),
                }
            }
            _ if op.is::<ParallelInsertSliceOp>(ir) => {
                let carrier = op.enclosing::<LoopLikeOp>(ir).expect("the op ends a parallel loop");
                let index = carrier.iter_args(ir).iter().position(|&arg| arg == op.operand(ir, position));
                index.map(|index| carrier.result_at(ir, index)).into_iter().collect()
            }
            _ => access.result.map(|result| op.result_at(ir, result)).into_iter().collect(),
        }
    }

    pub(super) fn is_needed(&self, value: Value) -> bool {
        self.needed.contains(&value)
    }

    /// Whether any element of an operand is needed through it.
    pub(super) fn reads(&self, operand: Use, access: &Access) -> bool {
        access.needs == Needs::Elements || self.receivers(operand, access).into_iter().any(|it| self.is_needed(it))
    }

    /// The time until which `user` may run again with the same `value`, if it can.
    pub(super) fn repeated_until(&self, value: Value, mut user: Op) -> Option<Time> {
        let (ir, mut until) = (self.ir, None);
        let home = value.parent_block(ir)?;
        loop {
            let (block, parent) = (user.parent_block(ir)?, user.parent(ir)?);
            if block == home {
                return until;
            }
            let region = block.parent_region(ir)?;
            if region.single_block(ir).is_none() || repeats(ir, parent) {
                until = Some(self.span(parent).end);
            }
            if Some(region) == home.parent_region(ir) {
                return until;
            }
            user = parent;
        }
    }
}

impl Access {
    /// Whether the buffer's elements play no part.
    pub(super) fn is_shape_only(&self) -> bool {
        self.needs == Needs::Nothing && self.change == Change::None && self.result.is_none()
    }

    pub(super) fn slice(&self) -> Option<&Slice> {
        if let Part::Slice(slice) = &self.part { Some(slice) } else { None }
    }
}
