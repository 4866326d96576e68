//! The attributes of an op: inherent ones in slots, and the others in a dictionary.

use super::body::Owner;
use super::{Change, Ir, Op, Value};
use crate::def::{AttrType, OpDef, Slot, UNREGISTERED};
use crate::{Attr, Loc, Name};

impl Op {
    /// The inherent attributes, in the order of the definition.
    #[inline(always)]
    pub fn slots<'a>(self, ir: &'a Ir) -> &'a [Option<Attr>] {
        let Some(body) = ir.own_body(self.body) else { return ir.outer_attrs(self).0 };
        let data = body.op(self.index);
        &body.slots[data.slots as usize..][..data.def.attrs.len()]
    }

    /// The dictionary of the attributes that the definition does not name.
    #[inline(always)]
    pub fn extra_attrs(self, ir: &Ir) -> Attr {
        ir.own_body(self.body).map_or_else(|| ir.outer_attrs(self).1, |body| body.op(self.index).attrs)
    }

    /// The attribute `name`, inherent or not.
    pub fn attr(self, ir: &Ir, name: &str) -> Option<Attr> {
        match self.def(ir).slot_named(name) {
            Some(slot) => self.slots(ir)[slot],
            None => self.extra_attrs(ir).entry(ir, name),
        }
    }

    /// The attribute in `slot`, or its default.
    #[inline]
    pub fn slot_or_default(self, ir: &Ir, slot: usize) -> Option<Attr> {
        self.slots(ir)[slot].or_else(|| ir.default_slots(self.def(ir))[slot])
    }

    /// The value of an inherent attribute, if it is there or has a default.
    #[inline]
    pub fn get<'c, T: AttrType>(self, ir: &Ir<'c>, slot: Slot<T>) -> Option<T::Value<'c>> {
        self.slot_or_default(ir, slot.index()).map(|attr| T::decode(ir, attr))
    }

    /// The name of an op that no dialect defines.
    pub fn unregistered_name(self, ir: &Ir) -> Option<Name> {
        self.slots(ir).first().filter(|_| !self.def(ir).is_registered())?.and_then(|name| name.as_name(ir))
    }

    /// The properties, `<{...}>`, of an op that no dialect defines.
    pub fn unregistered_properties(self, ir: &Ir) -> Option<Attr> {
        *self.slots(ir).get(1).filter(|_| !self.def(ir).is_registered())?
    }
}

impl OpDef {
    /// Whether this is a real definition, and not the stand-in for ops of unknown dialects.
    #[inline]
    pub fn is_registered(&self) -> bool {
        !std::ptr::eq(self, &UNREGISTERED)
    }
}

impl Ir<'_> {
    /// Sets or clears the inherent attribute in `slot`.
    pub fn set_slot(&mut self, op: Op, slot: usize, attr: Option<Attr>) {
        self.edit_attrs(op, |slots, _| slots[slot] = attr);
    }

    /// Replaces the dictionary of the attributes that the definition does not name.
    pub fn set_extra_attrs(&mut self, op: Op, dictionary: Attr) {
        self.edit_attrs(op, |_, extra| *extra = dictionary);
    }

    /// Sets or removes the attribute `name`, inherent or not.
    pub fn set_attr(&mut self, op: Op, name: &str, attr: Option<Attr>) {
        match op.def(self).slot_named(name) {
            Some(slot) => self.set_slot(op, slot, attr),
            None => self.set_extra_attrs(op, op.extra_attrs(self).with_entry(self, Name::new(self, name), attr)),
        }
    }

    pub(super) fn edit_attrs(&mut self, op: Op, edit: impl FnOnce(&mut [Option<Attr>], &mut Attr)) {
        if self.own_body(op.body).is_none() {
            let (slots, extra) = self.anchor_attrs_mut(op);
            edit(slots, extra);
        } else {
            self.forget_symbol(op);
            let body = self.body_mut(op.body);
            let (start, count) = (body.op(op.index).slots as usize, body.op(op.index).def.attrs.len());
            edit(&mut body.slots[start..][..count], &mut body.ops[op.index as usize].attrs);
            self.note_symbol(op);
        }
        self.record(Change::Modified(op));
    }

    /// Sets the location of `op`.
    pub fn set_loc(&mut self, op: Op, loc: Loc) {
        if self.own_body(op.body).is_none() {
            return self.set_anchor_loc(op, loc);
        }
        self.body_mut(op.body).op_mut(op.index).loc = loc;
    }

    /// Sets the location of the block argument `arg`.
    ///
    /// # Panics
    /// If `arg` is no block argument.
    pub fn set_arg_loc(&mut self, arg: Value, loc: Loc) {
        let body = self.body_mut(arg.body);
        let Owner::Block { block, position } = body.value(arg.index).owner else { panic!("not a block argument") };
        body.block_mut(block).arg_locs[position as usize] = loc;
    }
}
