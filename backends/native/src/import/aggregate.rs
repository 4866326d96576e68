//! Structs and arrays as values. They exist only here, as trees of their members, so inserting and extracting emit
//! nothing, and a member that is never read is dead code.

use terrace_ir::{Result, Type, Value};
use terrace_llvm::{ExtractValueOp, InsertValueOp, SelectOp};

use super::{Importer, types};
use crate::lower::*;

/// What a value of the dialect has become.
#[derive(Clone, Copy, Default)]
pub(super) enum Item {
    Leaf(Val),
    /// An aggregate, whose members start at this position of [`Importer::members`].
    Group(usize),
    /// Anything of any type. This and the next are never spelt out unless they must be, as they can be huge.
    #[default]
    Undef,
    Zero,
}

impl From<Val> for Item {
    fn from(val: Val) -> Item {
        Item::Leaf(val)
    }
}

impl Importer<'_, '_> {
    pub(super) fn leaf(&mut self, item: Item, ty: Type) -> Result<Val> {
        Ok(match item {
            Item::Leaf(val) => val,
            Item::Zero => self.b.zero(self.leaf_type(ty)?),
            Item::Undef | Item::Group(_) => self.b.undef(self.leaf_type(ty)?),
        })
    }

    pub(super) fn member(&self, aggregate: Item, position: usize) -> Item {
        match aggregate {
            Item::Group(start) => self.members[start + position],
            _ => aggregate,
        }
    }

    pub(super) fn group(&mut self, members: Vec<Item>) -> Item {
        let start = self.members.len();
        self.members.extend(members);
        Item::Group(start)
    }

    /// The leaves of `values`, in order.
    pub(super) fn flatten(&mut self, values: &[Value]) -> Result<Vec<Val>> {
        let mut vals = Vec::with_capacity(values.len());
        for &value in values {
            let ty = value.ty(self.ir);
            self.check_size(ty)?;
            self.collect_leaves(self.items.get(value), ty, &mut vals)?;
        }
        Ok(vals)
    }

    /// Refuses an aggregate that is too large to take apart.
    pub(super) fn check_size(&self, ty: Type) -> Result<()> {
        if types::is_aggregate(self.ir, ty) {
            self.leaf_types([ty])?;
        }
        Ok(())
    }

    fn collect_leaves(&mut self, item: Item, ty: Type, vals: &mut Vec<Val>) -> Result<()> {
        if !types::is_aggregate(self.ir, ty) {
            vals.push(self.leaf(item, ty)?);
            return Ok(());
        }
        let mut members = self.member_types(ty)?.into_iter().enumerate();
        members.try_for_each(|(position, ty)| self.collect_leaves(self.member(item, position), ty, vals))
    }

    /// Gives `values` their leaves, in order.
    pub(super) fn define_all(&mut self, values: &[Value], vals: Vec<Val>) -> Result<()> {
        let mut vals = vals.into_iter();
        for &value in values {
            let item =
                self.assemble(value.ty(self.ir), &mut |_, _| Ok(vals.next().expect("there is one for each leaf")))?;
            self.items.set(value, item);
        }
        Ok(())
    }

    pub(super) fn define_leaves(&mut self, vals: impl Into<Vec<Val>>) -> Result<()> {
        self.define_all(&self.op.results(self.ir).to_vec(), vals.into())
    }

    /// The value of type `ty` whose leaves `next` makes.
    pub(super) fn assemble(&mut self, ty: Type, next: &mut dyn FnMut(&mut Self, Type) -> Result<Val>) -> Result<Item> {
        if !types::is_aggregate(self.ir, ty) {
            return next(self, ty).map(Item::Leaf);
        }
        let members = self.member_types(ty)?.into_iter().map(|member| self.assemble(member, next));
        let members = members.collect::<Result<_>>()?;
        Ok(self.group(members))
    }

    pub(super) fn extract_value(&mut self, op: ExtractValueOp) -> Result<()> {
        let container = self.items.get(op.container(self.ir));
        let member =
            op.position(self.ir).iter().fold(container, |item, &position| self.member(item, position as usize));
        self.define(member)
    }

    pub(super) fn insert_value(&mut self, op: InsertValueOp) -> Result<()> {
        let (ir, container, path) = (self.ir, op.container(self.ir), op.position(self.ir));
        let (old, new) = (self.items.get(container), self.items.get(op.value(ir)));
        // Updating a group that nothing else can see keeps a long chain of insertions linear.
        let is_fresh =
            container.defined_by::<InsertValueOp>(ir).is_some_and(|earlier| !earlier.position(ir).is_empty());
        let updated = self.replace(old, container.ty(ir), path, new, is_fresh && container.single_use(ir).is_some())?;
        self.define(updated)
    }

    fn replace(&mut self, item: Item, ty: Type, path: &[i64], new: Item, in_place: bool) -> Result<Item> {
        let Some((&position, rest)) = path.split_first() else { return Ok(new) };
        let member_type = terrace_llvm::member_type(self.ir, ty, position).expect("the op is verified");
        let member = self.replace(self.member(item, position as usize), member_type, rest, new, false)?;
        if let (Item::Group(start), true) = (item, in_place) {
            self.members[start + position as usize] = member;
            return Ok(item);
        }
        let count = self.member_types(ty)?.len();
        let members = (0..count).map(|at| if at as i64 == position { member } else { self.member(item, at) }).collect();
        Ok(self.group(members))
    }

    pub(super) fn select(&mut self, op: SelectOp) -> Result<()> {
        let condition = self.val(op.condition(self.ir))?;
        let (yes, no) = (self.flatten(&[op.if_true(self.ir)])?, self.flatten(&[op.if_false(self.ir)])?);
        let chosen: Vec<Val> = yes.into_iter().zip(no).map(|(yes, no)| self.b.select(condition, yes, no)).collect();
        self.define_leaves(chosen)
    }
}
