//! The parts of an op that is yet to be created.

use smallvec::SmallVec;

use super::{Block, Ir, Op, Region, Value};
use crate::def::{AttrType, OpDef, Slot, UNREGISTERED};
use crate::{Attr, Context, Loc, Name, Type};

/// Everything that an op is created from. An ordinary op's state needs no heap allocation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpState {
    /// The definition.
    pub def: &'static OpDef,
    /// Where the op comes from.
    pub loc: Loc,
    /// All operands.
    pub operands: SmallVec<[Value; 6]>,
    /// The types of the results.
    pub types: SmallVec<[Type; 4]>,
    /// The inherent attributes, in the order of the definition. Empty slots get their defaults.
    pub slots: SmallVec<[Option<Attr>; 8]>,
    /// The dictionary of the other attributes.
    pub extra_attrs: Attr,
    /// Regions that no op owns yet.
    pub regions: SmallVec<[Region; 2]>,
    /// The blocks that the op may branch to.
    pub successors: SmallVec<[Block; 2]>,
}

impl OpState {
    /// The state of an op with nothing in it.
    #[inline]
    pub fn new(def: &'static OpDef, loc: Loc) -> Self {
        Self {
            def,
            loc,
            operands: SmallVec::new(),
            types: SmallVec::new(),
            slots: SmallVec::from_elem(None, def.attrs.len()),
            extra_attrs: Attr::EMPTY_DICTIONARY,
            regions: SmallVec::new(),
            successors: SmallVec::new(),
        }
    }

    /// The state of an op that no dialect defines.
    pub fn unregistered(name: Name, properties: Option<Attr>, loc: Loc) -> Self {
        Self { slots: SmallVec::from_slice(&[Some(name.attr()), properties]), ..Self::new(&UNREGISTERED, loc) }
    }

    /// The state of a copy of `op`, without its regions.
    pub fn of(ir: &Ir, op: Op) -> Self {
        Self {
            def: op.def(ir),
            loc: op.loc(ir),
            operands: op.operands(ir).into(),
            types: op.result_types(ir).collect(),
            slots: op.slots(ir).into(),
            extra_attrs: op.extra_attrs(ir),
            regions: SmallVec::new(),
            successors: op.successors(ir).into(),
        }
    }

    /// Sets an inherent attribute: `state.set(ctx, ConstantOp::VALUE, value)`.
    pub fn set<T: AttrType>(&mut self, ctx: &Context, slot: Slot<T>, value: T::Arg<'_>) {
        self.slots[slot.index()] = Some(T::encode(ctx, value));
    }

    /// The value of an inherent attribute, if it has been set to one of the right kind.
    pub fn get<'c, T: AttrType>(&self, ctx: &Context<'c>, slot: Slot<T>) -> Option<T::Value<'c>> {
        self.slots[slot.index()].filter(|&attr| (T::SPEC.accepts)(ctx, attr)).map(|attr| T::decode(ctx, attr))
    }

    /// Adds named attributes. Those that the definition names go to their slots.
    pub fn add_attrs(&mut self, ctx: &Context, entries: &[(Name, Attr)]) {
        let mut extra: SmallVec<[_; 8]> = self.extra_attrs.as_dictionary(ctx).unwrap_or_default().into();
        for &(name, attr) in entries {
            match self.def.slot_named(name.as_str(ctx)).filter(|&slot| !self.def.attrs[slot].is_namesake(ctx, attr)) {
                Some(slot) => self.slots[slot] = Some(attr),
                None => extra.push((name, attr)),
            }
        }
        self.extra_attrs = Attr::dictionary(ctx, &extra);
    }

    /// Sets all operands from a list per field of the definition, and `operandSegmentSizes` if the op has it.
    pub fn set_operand_groups(&mut self, ctx: &Context, groups: &[&[Value]]) {
        self.operands = groups.iter().flat_map(|group| group.iter().copied()).collect();
        self.set_operand_sizes(ctx, groups.iter().map(|group| group.len()));
    }

    /// Sets `operandSegmentSizes`, if the op has it, from the size of each field of the definition.
    pub fn set_operand_sizes(&mut self, ctx: &Context, sizes: impl IntoIterator<Item = usize>) {
        self.set_sizes(ctx, self.def.operand_segments, sizes);
    }

    /// Sets `resultSegmentSizes`, if the op has it, from the size of each result field of the definition.
    pub fn set_result_sizes(&mut self, ctx: &Context, sizes: impl IntoIterator<Item = usize>) {
        self.set_sizes(ctx, self.def.result_segments, sizes);
    }

    /// Updates the sizes of operand groups for when each of the present operands has become `count` many.
    pub(crate) fn resize_operands(&mut self, ctx: &Context, count: impl Fn(usize) -> usize) {
        let (def, slots, total) = (self.def, self.slots.clone(), self.operands.len());
        let range = |group| def.operand_range(ctx, &slots, total, group);
        self.set_operand_sizes(ctx, (0..def.operands.len()).map(|group| range(group).map(&count).sum()));
        for (group, field) in def.operands.iter().enumerate() {
            let mut positions = range(group);
            let lists = field.list_sizes(ctx, &slots).iter();
            self.set_sizes(
                ctx,
                field.sizes,
                lists.map(|&size| positions.by_ref().take(size as usize).map(&count).sum()),
            );
        }
    }

    pub(crate) fn set_sizes(&mut self, ctx: &Context, slot: Option<usize>, sizes: impl IntoIterator<Item = usize>) {
        if let Some(slot) = slot {
            let sizes: SmallVec<[i32; 8]> = sizes.into_iter().map(|size| size as i32).collect();
            self.slots[slot] = Some(Attr::dense_array(ctx, &sizes));
        }
    }
}
