//! Changing what ops read and where they branch, and the types of values.

use smallvec::SmallVec;

use super::body::NONE;
use super::{Block, Change, Ir, Op, OpState, Use, Value};
use crate::{Attr, Type};

impl Ir<'_> {
    /// Makes the operand of `op` at `position` read `value`.
    pub fn set_operand(&mut self, op: Op, position: usize, value: Value) {
        if op.operand(self, position) == value {
            return;
        }
        let body = self.body_mut(op.body);
        let slot = body.op(op.index).operands.start + position as u32;
        let old = body.unlink_use(slot);
        body.link_use(op.body, slot, value);
        self.record(Change::LostUse(old));
        self.record(Change::Modified(op));
    }

    /// Replaces all operands of `op`. Attributes that hold the sizes of operand groups are left as they are.
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        let run = self.unlink_operands(op);
        let body = self.body_mut(op.body);
        if values.len() <= run.len as usize {
            run.indices().zip(values).for_each(|(slot, &value)| body.link_use(op.body, slot, value));
            body.op_mut(op.index).operands.len = values.len() as u32;
        } else {
            if run.range().end == body.operands.len() {
                body.operands.truncate(run.start as usize);
                body.links.truncate(run.start as usize);
            }
            body.op_mut(op.index).operands = body.push_operands(op.body, op.index, values);
        }
        self.record(Change::Modified(op));
    }

    /// Takes the operands of `op` out of their use lists, and gives their run.
    pub(super) fn unlink_operands(&mut self, op: Op) -> super::body::Run {
        let run = op.data(self).operands;
        for slot in run.indices() {
            let old = self.body_mut(op.body).unlink_use(slot);
            self.record(Change::LostUse(old));
        }
        run
    }

    /// Replaces the operands of the definition's `group`th field, and keeps `operandSegmentSizes` right.
    pub fn set_operand_group(&mut self, op: Op, group: usize, values: &[Value]) {
        let mut operands = op.operands(self).to_vec();
        operands.splice(op.operand_range(self, group), values.iter().copied());
        let def = op.def(self);
        if let Some(slot) = def.operand_segments {
            let size = |other| if other == group { values.len() } else { op.operand_range(self, other).len() } as i32;
            let sizes: SmallVec<[i32; 8]> = (0..def.operands.len()).map(size).collect();
            self.set_slot(op, slot, Some(Attr::dense_array(self, &sizes)));
        }
        self.set_operands(op, &operands);
    }

    /// Drops the operands of `op` whose positions `keep` refuses, and keeps the sizes of operand groups right.
    pub fn retain_operands(&mut self, op: Op, keep: impl Fn(usize) -> bool) {
        let mut state = OpState::of(self, op);
        state.resize_operands(self, |position| keep(position).into());
        let kept = state.operands.iter().enumerate().filter_map(|(position, &value)| keep(position).then_some(value));
        state.operands = kept.collect();
        self.set_operands_from(op, &state);
    }

    /// Gives `op` the operands of `state`, and its inherent attributes, among which are the sizes of operand groups.
    pub(crate) fn set_operands_from(&mut self, op: Op, state: &OpState) {
        self.set_operands(op, &state.operands);
        self.edit_attrs(op, |slots, _| slots.copy_from_slice(&state.slots));
    }

    /// Makes everything that reads `old` read `new`.
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        if old == new || old.is_unused(self) {
            return;
        }
        loop {
            let body = self.body_mut(old.body);
            let slot = body.value(old.index).first_use;
            if slot == NONE {
                break;
            }
            body.unlink_use(slot);
            body.link_use(old.body, slot, new);
            let user = Op { body: old.body, index: body.links[slot as usize].user };
            self.record(Change::Modified(user));
        }
        self.record(Change::LostUse(old));
    }

    /// Makes those uses of `old` that `select` picks read `new`.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut select: impl FnMut(&Ir, Use) -> bool) {
        let uses: SmallVec<[Use; 8]> = old.uses(self).filter(|&usage| select(self, usage)).collect();
        for usage in uses {
            self.set_operand(usage.op, usage.position, new);
        }
    }

    /// Makes `block` the successor of `op` at `position`.
    pub fn set_successor(&mut self, op: Op, position: usize, block: Block) {
        let body = self.body_mut(op.body);
        body.unlink_edge(op.index, position);
        body.link_edge(op.body, op.index, position, block);
        self.record(Change::Modified(op));
    }

    /// Changes the type of `value`. Its users must be right for the new type.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.body_mut(value.body).value_mut(value.index).ty = ty;
        if self.journal.is_some() {
            let affected: Vec<Op> = value.defining_op(self).into_iter().chain(value.users(self)).collect();
            affected.into_iter().for_each(|op| self.record(Change::Modified(op)));
        }
    }
}
