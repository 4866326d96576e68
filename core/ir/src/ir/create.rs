//! Creating ops, regions and placeholder values.

use smallvec::SmallVec;

use super::body::{BodyId, Extra, NONE, OpData, Owner, RegionData, Run, append, next_index};
use super::{Handle, Ir, Op, OpState, Point, ROOT_BODY, Region, Value};
use crate::Type;
use crate::def::Trait;

impl Ir<'_> {
    /// Creates an op at `point`, with exactly the result types and regions of `state`.
    #[inline]
    pub fn create_op(&mut self, state: &OpState, point: Point) -> Op {
        let op = self.create_in(point.body(), state);
        self.link_op(op, point);
        op
    }

    /// Creates an op that is in no block yet. It can be placed anywhere in the isolated region around `near`.
    pub fn create_detached_op(&mut self, state: &OpState, near: impl Handle) -> Op {
        self.create_in(near.parts().0, state)
    }

    /// Creates the outermost op, whose regions must be isolated.
    pub fn create_root(&mut self, state: &OpState) -> Op {
        let root = self.create_in(ROOT_BODY, state);
        self.set_root(root);
        root
    }

    /// Makes `op` the outermost op, taking it out of its block if it is in one.
    pub fn set_root(&mut self, op: Op) {
        self.detach_op(op);
        self.root = Some(op);
    }

    pub(super) fn create_in(&mut self, id: BodyId, state: &OpState) -> Op {
        let (def, ctx) = (state.def, self.ctx);
        assert_eq!(state.slots.len(), def.attrs.len(), "an op has a slot per attribute of its definition");
        let body = self.body_mut(id);
        let op = Op { body: id, index: next_index(&body.ops) };
        let slots = next_index(&body.slots);
        for (slot, (field, attr)) in def.attrs.iter().zip(&state.slots).enumerate() {
            let fills = attr.is_none() && field.default.is_some() && !field.optional;
            append(&mut body.slots, if fills { ctx.default_slots(def)[slot] } else { *attr });
        }
        let operands = body.push_operands(id, op.index, &state.operands);
        let results = Run { start: next_index(&body.values), len: state.types.len() as u32 };
        for &ty in &state.types {
            body.new_value(ty, Owner::Op(op.index));
        }
        append(
            &mut body.ops,
            OpData {
                def,
                loc: state.loc,
                order: 0,
                block: NONE,
                prev: NONE,
                next: NONE,
                operands,
                results,
                slots,
                attrs: state.extra_attrs,
                extra: NONE,
            },
        );
        if !state.regions.is_empty() || !state.successors.is_empty() {
            self.add_extra(op, state);
        }
        if def.traits.has(Trait::Symbol) || !def.is_registered() {
            self.note_symbol(op);
        }
        op
    }

    /// Gives an op that was created without results its results. This is how they are added once inferred.
    #[inline]
    pub(crate) fn add_results(&mut self, op: Op, types: &[Type]) {
        let body = self.body_mut(op.body);
        assert_eq!(body.op(op.index).results.len, 0, "the op has results already");
        body.op_mut(op.index).results = Run { start: next_index(&body.values), len: types.len() as u32 };
        for &ty in types {
            body.new_value(ty, Owner::Op(op.index));
        }
    }

    fn add_extra(&mut self, op: Op, state: &OpState) {
        let body = self.body_mut(op.body);
        body.op_mut(op.index).extra = next_index(&body.extras);
        let positions = SmallVec::from_elem(0, state.successors.len());
        let (regions, successors) = (SmallVec::from_slice(&state.regions), SmallVec::from_slice(&state.successors));
        append(&mut body.extras, Extra { regions, successors, positions });
        for (position, &block) in state.successors.iter().enumerate() {
            body.link_edge(op.body, op.index, position, block);
        }
        for (position, &region) in state.regions.iter().enumerate() {
            self.adopt(op, position, region);
        }
    }

    fn adopt(&mut self, op: Op, position: usize, region: Region) {
        let parent = &mut self.body_mut(region.body).region_mut(region.index).parent;
        assert!(parent.replace((op, position as u32)).is_none(), "the region belongs to another op");
        if region.body != op.body {
            assert!(region.is_isolated(), "an op takes a region from another isolated region; clone it instead");
            self.nest_body(op.body, region.body);
        }
    }

    /// Takes `region` from its op, which gets an empty one in its place. It can then be given to a new op.
    pub fn take_region(&mut self, region: Region) -> Region {
        if let Some((op, position)) = self.body_mut(region.body).region_mut(region.index).parent.take() {
            let empty = if region.body == op.body { self.new_region(op) } else { self.new_isolated_region() };
            if region.body != op.body {
                self.unnest_body(op.body, region.body);
            }
            let body = self.body_mut(op.body);
            let extra = body.op(op.index).extra as usize;
            body.extras[extra].regions[position as usize] = empty;
            self.adopt(op, position as usize, empty);
        }
        region
    }

    /// Makes an empty region that can use the values of the isolated region around `near`.
    pub fn new_region(&mut self, near: impl Handle) -> Region {
        self.new_region_in(near.parts().0)
    }

    /// Makes an empty region that can use no outside value, for an op such as a function.
    pub fn new_isolated_region(&mut self) -> Region {
        let id = self.new_body();
        self.new_region_in(id)
    }

    pub(super) fn new_region_in(&mut self, id: BodyId) -> Region {
        let regions = &mut self.body_mut(id).regions;
        let index = next_index(regions);
        // Many isolated regions have no other region in them.
        regions.reserve_exact(usize::from(index == 0));
        regions.push(RegionData { parent: None, first: NONE, last: NONE, erased: false });
        Region { body: id, index }
    }

    /// Makes a value with no definition, to be used until [`replace_all_uses`](Self::replace_all_uses) replaces it.
    pub fn new_placeholder(&mut self, near: impl Handle, ty: Type) -> Value {
        let body = near.parts().0;
        Value { body, index: self.body_mut(body).new_value(ty, Owner::Placeholder) }
    }
}
