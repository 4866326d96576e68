//! Which memrefs of a function may view the same buffer.

use foldhash::{HashMap, HashSet};
use terrace_ir::prelude::*;

use crate::OWNED;
use crate::analysis::open_regions;

/// Memrefs of which any two may view the same buffer, named by one of them.
pub(super) type Class = Value;

pub(super) struct Aliases {
    /// The class of each memref that may view a buffer which is to be freed.
    classes: HashMap<Value, Class>,
}

/// Whether the result of `function` at a position is a buffer that its caller owns.
pub(crate) fn returns_owned(ir: &Ir, function: Op, position: usize) -> bool {
    let attrs = function.attr(ir, "res_attrs").and_then(|attrs| attrs.as_array(ir)?.get(position).copied());
    attrs.is_some_and(|attrs| attrs.entry(ir, OWNED).is_some())
}

pub(super) fn forget_owned_results(ir: &mut Ir, function: Op) {
    let Some(attrs) = function.attr(ir, "res_attrs").and_then(|attrs| attrs.as_array(ir)) else { return };
    let rest: Vec<_> = attrs.iter().map(|attrs| attrs.with_entry(ir, Name::new(ir, OWNED), None)).collect();
    if rest != attrs {
        let any = rest.iter().any(|&attrs| attrs != Attr::EMPTY_DICTIONARY);
        ir.set_attr(function, "res_attrs", any.then(|| Attr::array(ir, &rest)));
    }
}

/// The results of `op` that are new buffers, which are to be freed.
pub(super) fn owned_results(ir: &Ir, op: Op) -> impl Iterator<Item = Value> {
    let is_owned = move |position| match op.cast::<CallOp>(ir) {
        Some(call) => call.resolve(ir).is_some_and(|callee| returns_owned(ir, *callee, position)),
        None => op.attr(ir, OWNED).is_some(),
    };
    let results = op.results(ir).iter().enumerate();
    results.filter(move |&(position, result)| result.ty(ir).is_memref(ir) && is_owned(position)).map(|it| it.1)
}

/// The memref that `value` is certain to be a view of, and that is no view itself.
pub(super) fn root(ir: &Ir, mut value: Value) -> Value {
    while let Some(view) = value.defined_by::<ViewLikeOp>(ir).filter(|view| view.result_at(ir, 0) == value) {
        value = view.view_source(ir);
    }
    value
}

/// The edges along which the terminator or the op with regions `op` passes values: from operands to receivers.
fn region_edges(ir: &Ir, op: Op) -> Option<Vec<(Values, Values)>> {
    let (owner, from) = match op.returned_range(ir) {
        Some(_) => (op.parent(ir)?.cast::<RegionBranchOp>(ir)?, Place::Region(op.parent_region(ir)?)),
        None => (op.cast(ir)?, Place::Parent),
    };
    let edge = |to| {
        let passed = op.returned_range(ir).unwrap_or_else(|| owner.entry_operands(ir, to));
        (op.operands(ir)[passed].into(), owner.inputs_at(ir, to))
    };
    Some(owner.next_places(ir, from, &[]).into_iter().map(edge).collect())
}

/// A tensor that is left may come to live in the buffer that it was made from.
fn may_view(ir: &Ir, value: Value) -> bool {
    value.ty(ir).is_memref(ir) || value.ty(ir).is_tensor(ir)
}

#[derive(Default)]
struct Sets(HashMap<Value, Value>);

impl Sets {
    fn find(&mut self, mut value: Value) -> Value {
        while let Some(&parent) = self.0.get(&value) {
            let next = self.0.get(&parent).copied().unwrap_or(parent);
            self.0.insert(value, next);
            value = next;
        }
        value
    }

    fn join(&mut self, ir: &Ir, a: Value, b: Value) {
        let (a, b) = (self.find(a), self.find(b));
        if a != b && may_view(ir, a) && may_view(ir, b) {
            self.0.insert(b, a);
        }
    }
}

impl Aliases {
    pub(super) fn new(ir: &Ir, body: Region) -> Self {
        let (mut sets, mut owned, mut escaped) = (Sets::default(), Vec::new(), Vec::new());
        let mut walk = body.walk(ir);
        while let Some(op) = walk.next() {
            if open_regions(ir, op).is_empty() {
                walk.skip_nested();
            }
            owned.extend(owned_results(ir, op));
            let memrefs = op.operands(ir).iter().copied().filter(|&operand| may_view(ir, operand));
            if memrefs.clone().next().is_none() {
                continue;
            }
            // No flag can go with a tensor, to say who frees its buffer.
            if op.has(ir, Trait::Terminator) || op.is::<RegionBranchOp>(ir) {
                escaped.extend(memrefs.clone().filter(|operand| operand.ty(ir).is_tensor(ir)));
            }
            if let Some(branch) = op.cast::<BranchOp>(ir) {
                for (range, successor) in branch.forwarded_ranges(ir).into_iter().zip(op.successors(ir)) {
                    op.operands(ir)[range].iter().zip(successor.args(ir)).for_each(|(&a, &b)| sets.join(ir, a, b));
                }
            } else if let Some(edges) = region_edges(ir, op) {
                edges
                    .into_iter()
                    .flat_map(|(from, to)| from.into_iter().zip(to))
                    .for_each(|(a, b)| sets.join(ir, a, b));
            } else if op.has(ir, Trait::Terminator) && op.parent_region(ir) != Some(body) {
                escaped.extend(memrefs);
            } else if let Some(view) = op.cast::<ViewLikeOp>(ir) {
                sets.join(ir, view.view_source(ir), op.result_at(ir, 0));
            } else {
                let args = op.regions(ir).iter().flat_map(|region| region.args(ir).iter().copied());
                let others = op.results(ir).iter().filter(|result| !owned_results(ir, op).any(|new| new == *result));
                others.chain(args).for_each(|value| memrefs.clone().for_each(|operand| sets.join(ir, operand, value)));
            }
        }
        let mut managed: HashSet<Class> = owned.iter().map(|&value| sets.find(value)).collect();
        for value in escaped {
            managed.remove(&sets.find(value));
        }
        let members: Vec<_> = sets.0.keys().chain(sets.0.values()).copied().chain(owned).collect();
        let classes = members.into_iter().map(|value| (value, sets.find(value)));
        Self { classes: classes.filter(|(_, class)| managed.contains(class)).collect() }
    }

    /// The class of `value`, if it may view a buffer that is to be freed.
    pub(super) fn class(&self, value: Value) -> Option<Class> {
        self.classes.get(&value).copied()
    }

    /// Has `new` stand for `old`.
    pub(super) fn rename(&mut self, old: Value, new: Value) {
        self.classes.extend(self.class(old).map(|class| (new, class)));
    }
}
