//! Decides, in one pass over a function, which operands need a buffer of their own.
//!
//! When a tensor is defined, each use that will need its elements leaves a *demand* on its buffer, which lasts until
//! that use, or to the end of any loop that repeats it. A write stays in place unless it may touch elements on which a
//! demand is still open. Tensors that are defined later need no look: each comes from a use that has left a demand.
//!
//! The body of a loop is analysed first, as if each carried tensor had a buffer to itself. If it yields that same
//! buffer, the loop is then one write to its init. Otherwise it takes the init away, and each iteration what it yields.

mod conflicts;
mod memory;
mod program;

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use terrace_ir::prelude::*;
use terrace_scf as scf;
use terrace_tensor::ParallelInsertSliceOp;

use self::memory::{Demand, Memory, View};
use self::program::{Program, Time};
pub(crate) use self::program::{blocks_in_order, open_regions};
use crate::functions::{Boundaries, Parameter};
use crate::role::{Role, is_parallel, tensor_operands};
use crate::{Access, Change, Needs, Origin, Part};

/// How an operand gets a buffer of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Replacement {
    Copy,
    Uninitialized,
    /// The buffer of the operand at this position, which the op is the last to read.
    Operand(usize),
}

/// What is to be done with one op that has tensors.
pub(crate) struct Step {
    pub(crate) role: Role,
    /// The positions and types of its tensor operands.
    pub(crate) tensors: Vec<(usize, Type)>,
    pub(crate) replaced: Vec<(usize, Replacement)>,
    /// For a loop, the indices of the carried tensors that stay in the buffers of their inits.
    pub(crate) tied: Vec<usize>,
    /// The operand that its result is, if all that the op would do is to copy something onto itself.
    pub(crate) redundant: Option<usize>,
}

/// The decisions for one function.
pub(crate) struct Plan {
    pub(crate) steps: HashMap<Op, Step>,
    /// What it does with each parameter.
    pub(crate) parameters: Vec<Parameter>,
}

struct Analysis<'a, 'c> {
    ir: &'a Ir<'c>,
    program: Program<'a, 'c>,
    copy_before_write: bool,
    memory: Memory,
    views: HashMap<Value, View>,
    /// The tensors whose elements are unspecified. Nothing is demanded of them.
    undefined: HashSet<Value>,
    /// The times of the other regions of each enclosing choice, which do not run if this one does. Innermost last.
    not_taken: Vec<Range<Time>>,
    /// The start of the innermost enclosing op whose regions run in parallel.
    parallel_since: Time,
    /// The function's only return, if a result that is a parameter's buffer need not be returned.
    tying_return: Option<Op>,
    steps: HashMap<Op, Step>,
}

pub(crate) fn analyze(ir: &Ir, function: FunctionLikeOp, boundaries: &Boundaries, copy_before_write: bool) -> Plan {
    let body = function.region_at(ir, 0);
    let mut analysis = Analysis {
        ir,
        program: Program::new(ir, *function, boundaries),
        copy_before_write,
        memory: Memory::default(),
        views: HashMap::default(),
        undefined: HashSet::default(),
        not_taken: Vec::new(),
        parallel_since: 0,
        tying_return: boundaries.tying_return(ir, function),
        steps: HashMap::default(),
    };
    for (position, &arg) in body.args(ir).iter().enumerate() {
        let origin = if boundaries.is_writable(ir, function, position) { Origin::Borrowed } else { Origin::ReadOnly };
        analysis.define_new(arg, origin, 0);
    }
    analysis.region(body);
    let parameters = body.args(ir).iter().map(|&arg| analysis.parameter(arg)).collect();
    Plan { steps: analysis.steps, parameters }
}

impl Analysis<'_, '_> {
    fn parameter(&self, arg: Value) -> Parameter {
        let Some(&view) = self.views.get(&arg) else { return Parameter::default() };
        let returned = self.tying_return.map_or(&[][..], |end| end.operands(self.ir));
        Parameter {
            read: self.program.is_needed(arg),
            written: self.memory.class(view).last_write.is_some(),
            result: returned.iter().position(|value| self.views.get(value) == Some(&view)),
        }
    }

    fn define_new(&mut self, value: Value, origin: Origin, born: Time) {
        if value.ty(self.ir).is_tensor(self.ir) && !self.views.contains_key(&value) {
            let view = self.memory.buffer(origin, born);
            self.define(value, view, origin == Origin::Undefined);
        }
    }

    /// Puts `value` into `view`, and leaves the demands of its uses.
    fn define(&mut self, value: Value, view: View, undefined: bool) {
        self.views.insert(value, view);
        self.undefined.extend(undefined.then_some(value));
        for operand in value.uses(self.ir) {
            let access = self.program.access(operand);
            if access.is_shape_only() {
                continue;
            }
            let (span, repeated) = (self.program.span(operand.op), self.program.repeated_until(value, operand.op));
            self.note_use(view, repeated.unwrap_or(span.start));
            if undefined || !self.program.reads(operand, &access) {
                continue;
            }
            // A slice may be another one in each iteration.
            let (slice, by) = (access.slice().filter(|_| repeated.is_none()), repeated.is_none().then_some(operand));
            let demand = match slice {
                Some(_) if access.needs == Needs::OutsidePart => Demand { view, except: slice.cloned(), by },
                Some(_) if access.change == Change::None => {
                    Demand { view: self.memory.part(view, slice.cloned()), except: None, by }
                }
                _ => Demand { view, except: None, by },
            };
            self.memory.demand(repeated.unwrap_or(span.end), demand);
        }
    }

    fn note_use(&mut self, view: View, time: Time) {
        let class = self.memory.class_mut(view);
        class.last_use = class.last_use.max(time);
    }

    fn view_of(&self, Use { op, position }: Use) -> View {
        self.views[&op.operand(self.ir, position)]
    }

    fn step(&mut self, op: Op) -> &mut Step {
        self.steps.get_mut(&op).expect("an op with tensors has a step")
    }

    fn region(&mut self, region: Region) {
        let ir = self.ir;
        for block in blocks_in_order(ir, region) {
            let start = block.first_op(ir).map_or(0, |op| self.program.span(op).start);
            block.args(ir).iter().for_each(|&arg| self.define_new(arg, Origin::Fresh, start));
            block.ops(ir).for_each(|op| self.op(op));
        }
    }

    fn op(&mut self, op: Op) {
        let (ir, regions) = (self.ir, open_regions(self.ir, op));
        let tensors: Vec<_> = tensor_operands(ir, op).map(|(position, value)| (position, value.ty(ir))).collect();
        let mut defined = op.results(ir).iter().chain(regions.iter().flat_map(|it| it.args(ir).iter().copied()));
        let has_tensors = !tensors.is_empty() || defined.any(|value| value.ty(ir).is_tensor(ir));
        if !has_tensors && regions.is_empty() {
            return;
        }
        let role = self.program.role(op);
        if has_tensors {
            self.steps.insert(op, Step { role, tensors, replaced: Vec::new(), tied: Vec::new(), redundant: None });
        }
        self.regions(op, role);
        let accesses = match role {
            Role::Carrying(carrier) => self.carried_accesses(carrier),
            _ => tensor_operands(ir, op).map(|(position, _)| (position, self.access(op, role, position))).collect(),
        };
        let mut shared: Vec<_> = self.operands(op, accesses);
        if let Role::Choice = role {
            self.add_yielded(op, &mut shared);
        }
        self.results(op, role, shared);
    }

    fn regions(&mut self, op: Op, role: Role) {
        let (ir, span, outer) = (self.ir, self.program.span(op), self.parallel_since);
        let regions = open_regions(ir, op);
        if !regions.is_empty() && is_parallel(ir, op) {
            self.parallel_since = span.start;
        }
        for &region in regions {
            for &arg in region.args(ir) {
                // What the iterations of a parallel loop share is its result as it is, but for their insertions.
                let is_updated = || arg.uses(ir).any(|it| it.op.is::<ParallelInsertSliceOp>(ir) && it.position == 1);
                let origin = match role {
                    Role::Carrying(_) if op.is::<scf::ForallOp>(ir) && is_updated() => Origin::Borrowed,
                    Role::Carrying(_) | Role::Passing if !op.is::<scf::ForallOp>(ir) => Origin::Fresh,
                    _ => Origin::ReadOnly,
                };
                self.define_new(arg, origin, span.start);
            }
            let (depth, ends) = (self.not_taken.len(), region.blocks(ir).filter_map(|block| block.last_op(ir)));
            let last = ends.map(|end| self.program.span(end).end).max().filter(|_| matches!(role, Role::Choice));
            self.not_taken.extend(last.map(|last| last + 1..span.end));
            self.region(region);
            self.not_taken.truncate(depth);
        }
        self.parallel_since = outer;
    }

    /// The access of an operand, where a buffer that goes back to where it came from is not taken away.
    fn access(&mut self, op: Op, role: Role, position: usize) -> Access {
        let (ir, operand) = (self.ir, Use { op, position });
        let (access, view) = (self.program.access(operand), self.view_of(operand));
        let parent = op.parent(ir).expect("the op is in a function");
        match (role, self.steps.get(&parent).map(|step| step.role)) {
            (Role::Exit, Some(Role::Carrying(carrier))) => {
                let index = position - op.returned_range(ir).map_or(0, |range| range.start);
                if self.views[&carrier.iter_args(ir)[index]] != view {
                    return Access { change: Change::Take, ..access };
                }
                self.step(parent).tied.push(index);
                access
            }
            (Role::Return, _) if self.tying_return == Some(op) => {
                let is_tied = |&arg: &Value| self.parameter(arg).result == Some(position);
                if parent.region_at(ir, 0).args(ir).iter().any(is_tied) { Access::READ } else { access }
            }
            _ => access,
        }
    }

    /// The accesses of a loop whose body has been analysed.
    fn carried_accesses(&mut self, op: LoopLikeOp) -> Vec<(usize, Access)> {
        let (ir, args, first) = (self.ir, op.iter_args(self.ir), op.init_operands(self.ir).start);
        let access = |(position, _)| {
            let index = position - first;
            if op.is::<scf::ForallOp>(ir) {
                self.step(*op).tied.push(index);
            }
            let passed_on = self.program.access(Use { op: *op, position });
            if self.step(*op).tied.binary_search(&index).is_err() {
                return (position, Access { change: Change::Take, ..passed_on });
            }
            let is_written =
                self.memory.class(self.views[&args[index]]).last_write >= Some(self.program.span(*op).start);
            let change = if is_written { Change::Write } else { Change::None };
            (position, Access { change, result: Some(index), ..passed_on })
        };
        tensor_operands(ir, *op).map(access).collect()
    }

    /// Decides on each operand. Gives the results that live in their buffers, with views, and whether undefined.
    fn operands(&mut self, op: Op, mut accesses: Vec<(usize, Access)>) -> Vec<(usize, View, bool)> {
        // A buffer can only be taken once it is known that no other operand keeps it.
        accesses.sort_by_key(|(_, access)| access.change == Change::Take);
        let mut shared = Vec::new();
        for (position, access) in accesses.iter().filter(|(_, access)| !access.is_shape_only()) {
            let operand = Use { op, position: *position };
            let mut view = self.view_of(operand);
            self.note_use(view, self.program.span(op).start);
            match access.change {
                Change::None => {}
                Change::Expose => self.memory.class_mut(view).read_only = true,
                Change::Write => view = self.write(operand, access),
                Change::Take => self.take(operand, access),
            }
            self.note_use(view, self.program.span(op).end);
            let Some(result) = access.result else { continue };
            let is_view = access.change == Change::None;
            if is_view && !matches!(access.part, Part::Whole) {
                view = self.memory.part(view, access.slice().cloned());
            }
            shared.push((result, view, is_view && self.undefined.contains(&op.operand(self.ir, *position))));
        }
        shared
    }

    fn add_yielded(&self, op: Op, shared: &mut Vec<(usize, View, bool)>) {
        let ir = self.ir;
        for end in op.regions(ir).iter().flat_map(|region| region.blocks(ir)).filter_map(|block| block.last_op(ir)) {
            let yielded = end.returned_range(ir).map_or(&[][..], |range| &end.operands(ir)[range]);
            let entry = |(result, value)| Some((result, *self.views.get(value)?, self.undefined.contains(value)));
            shared.extend(yielded.iter().enumerate().filter_map(entry));
        }
    }

    fn results(&mut self, op: Op, role: Role, mut shared: Vec<(usize, View, bool)>) {
        let ir = self.ir;
        shared.sort_by_key(|&(result, ..)| result);
        for sources in shared.chunk_by(|a, b| a.0 == b.0) {
            let view = sources.iter().fold(sources[0].1, |view, source| self.memory.either(view, source.1));
            self.define(op.result_at(ir, sources[0].0), view, sources.iter().all(|source| source.2));
        }
        for (position, result) in op.results(ir).iter().enumerate().filter(|(_, it)| it.ty(ir).is_tensor(ir)) {
            let origin = match role {
                Role::Own(op) => op.origin(ir, position),
                Role::Foreign => Origin::ReadOnly,
                _ => Origin::Fresh,
            };
            self.define_new(result, origin, self.program.span(op).end);
        }
    }
}
