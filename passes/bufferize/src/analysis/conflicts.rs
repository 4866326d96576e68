//! Whether an op may write to, or take away, the buffer that an operand is in.

use terrace_ir::prelude::*;
use terrace_tensor::ParallelInsertSliceOp;

use super::memory::{Demand, View};
use super::program::Time;
use super::{Analysis, Replacement};
use crate::role::{Role, tensor_operands};
use crate::{Access, Change, Needs, Origin, Part};

/// With more open demands than this on a buffer, a write to it is given a copy without looking at them all.
const MAX_DEMANDS: usize = 256;

impl Analysis<'_, '_> {
    /// Decides on an operand that is written, and gives the view that holds it afterwards.
    pub(super) fn write(&mut self, operand: Use, access: &Access) -> View {
        let (ir, op, mut view) = (self.ir, operand.op, self.view_of(operand));
        let written = access.slice().map_or(view, |slice| self.memory.part(view, Some(slice.clone())));
        let copied = if let Role::Own(op) = self.step(op).role { op.copied_operand(ir) } else { None };
        let copied = copied.map(|position| Use { op, position });
        if copied.is_some_and(|source| self.memory.are_same(ir, self.view_of(source), written)) {
            self.step(op).redundant = Some(operand.position);
            return view;
        }
        if access.result.is_none() && op.is::<ParallelInsertSliceOp>(ir) {
            // Only the shared buffer itself will do, so the source has to give way.
            if let Some(source) = copied.filter(|&source| self.memory.may_share_buffer(self.view_of(source), view)) {
                self.replace(source, &Access::READ);
            }
        } else if self.copy_before_write || !self.may_write(operand, view, written) {
            let Some(input) = self.dying_input(operand, access) else {
                self.replace(operand, access);
                return self.memory.buffer(Origin::Fresh, self.program.span(op).start);
            };
            self.step(op).replaced.push((operand.position, Replacement::Operand(input.position)));
            view = self.view_of(input);
        }
        self.memory.class_mut(view).last_write = Some(self.program.span(op).start);
        view
    }

    /// An input that an op which overwrites all of `operand` can overwrite instead, element by element.
    fn dying_input(&self, operand: Use, access: &Access) -> Option<Use> {
        let (ir, op) = (self.ir, operand.op);
        let is_overwritten = access.needs == Needs::Nothing && matches!(access.part, Part::Whole);
        let serves = |&input: &Use| {
            let (view, access) = (self.view_of(input), self.program.access(input));
            (access.needs, access.change) == (Needs::Elements, Change::None)
                && op.operand(ir, input.position).ty(ir) == op.operand(ir, operand.position).ty(ir)
                && self.memory.is_own_buffer(view)
                && self.is_elementwise(input, operand)
                && self.may_write(operand, view, view)
        };
        let inputs = tensor_operands(ir, op).map(|(position, _)| Use { op, position });
        inputs.filter(|_| is_overwritten && !self.copy_before_write).find(serves)
    }

    fn is_elementwise(&self, read: Use, written: Use) -> bool {
        let Role::Own(op) = self.steps[&written.op].role else { return false };
        read.op == written.op && op.is_elementwise(self.ir, read.position, written.position)
    }

    /// Whether `operand` may be `view`, of which its op writes the part `written`.
    fn may_write(&self, operand: Use, view: View, written: View) -> bool {
        let (ir, class, start) = (self.ir, self.memory.class(written), self.program.span(operand.op).start);
        // Another operand of this op, or an op in its regions, may have been allowed to write already.
        if class.read_only || class.born < self.parallel_since || class.last_write >= Some(start) {
            return false;
        }
        let is_elementwise = |by: Use| self.is_elementwise(by, operand) && self.view_of(by) == view;
        let is_met = |demand: &Demand| {
            demand.by.is_some_and(|by| by == operand || is_elementwise(by)) || self.memory.spares(ir, written, demand)
        };
        let skipped = self.not_taken.iter().rev();
        let starts = [start].into_iter().chain(skipped.clone().map(|times| times.end));
        let ends = skipped.map(|times| times.start).chain([Time::MAX]);
        let mut open = starts.zip(ends).flat_map(|(start, end)| self.memory.demands(written, start..end));
        open.by_ref().take(MAX_DEMANDS).all(is_met) && open.next().is_none()
    }

    /// Decides on an operand whose buffer the op takes away.
    pub(super) fn take(&mut self, operand: Use, access: &Access) {
        let (view, start) = (self.view_of(operand), self.program.span(operand.op).start);
        let class = self.memory.class_mut(view);
        if class.borrowed || class.read_only || class.last_use > start {
            self.replace(operand, access);
        } else {
            class.last_write = Some(start);
        }
    }

    fn replace(&mut self, operand: Use, access: &Access) {
        let is_defined = !self.undefined.contains(&operand.op.operand(self.ir, operand.position));
        let how = if is_defined && self.program.reads(operand, access) {
            Replacement::Copy
        } else {
            Replacement::Uninitialized
        };
        self.step(operand.op).replaced.push((operand.position, how));
    }
}
