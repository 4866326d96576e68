//! Types that follow from other parts of an op.

use super::{Arity, OpDef, Types, ValueField};
use crate::{Attr, Context, Ir, Op, Result, Type};

/// An operand or result field of a definition, by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// An operand field.
    Operand(usize),
    /// A result field.
    Result(usize),
}

/// Derives one type from another, such as the element type from a memref; `None` if the type does not suit.
pub type TypeMap = fn(&Context, Type) -> Option<Type>;

/// Where the types of a field come from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum TypeSource {
    /// Its constraint allows only one type.
    Fixed,
    /// Another field. If both are lists they pair up; if only the target is, all of it has the one type.
    Group(Group),
    /// The attribute in a slot: its type, or the type that it holds.
    Attr(usize),
}

/// Says what the types of one field are.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TypeRule {
    /// The field whose types follow.
    pub target: Group,
    /// What they follow from.
    pub source: TypeSource,
    /// What is applied to each type on the way.
    pub map: Option<TypeMap>,
}

/// How an op's result types follow from the rest of it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Inference {
    /// They do not, and must be given.
    None,
    /// By a rule for each result field, in their order. No rule reads a result.
    Rules(&'static [TypeRule]),
    /// By hand; see [`InferTypes`](super::InferTypes).
    Hook(fn(&Ir, Op) -> Result<Types>),
}

impl OpDef {
    /// The operand or result field `group`.
    pub fn field(&self, group: Group) -> &'static ValueField {
        match group {
            Group::Operand(position) => &self.operands[position],
            Group::Result(position) => &self.results[position],
        }
    }
}

impl TypeRule {
    /// Gives `target` the types of `source` as they are.
    pub const fn new(target: Group, source: TypeSource) -> Self {
        Self { target, source, map: None }
    }

    __setters! {
        with_map(map: Option<TypeMap>),
    }

    /// The types that the rule gives, with `types_of` supplying those of other fields; `None` if the source is unfit.
    ///
    /// Unless [`pairs_up`](Self::pairs_up), it is one type, which holds for each value of the target.
    #[inline]
    pub(crate) fn apply(
        &self,
        ctx: &Context,
        def: &OpDef,
        slots: &[Option<Attr>],
        types_of: impl FnOnce(Group) -> Types,
    ) -> Option<Types> {
        let mut types = match self.source {
            TypeSource::Fixed => Types::from_elem(def.field(self.target).constraint.fixed?(ctx), 1),
            TypeSource::Group(group) => types_of(group),
            TypeSource::Attr(slot) => Types::from_elem(slots[slot].and_then(|a| a.ty(ctx).or(a.as_type(ctx)))?, 1),
        };
        if let Some(map) = self.map {
            for ty in &mut types {
                *ty = map(ctx, *ty)?;
            }
        }
        Some(types)
    }

    /// Whether the source is an optional or variadic field, so that the rule gives a type per value of it.
    pub(crate) fn pairs_up(&self, def: &OpDef) -> bool {
        matches!(self.source, TypeSource::Group(group) if def.field(group).arity != Arity::Single)
    }
}

impl Op {
    /// The types of an operand or result field.
    pub(crate) fn group_types(self, ir: &Ir, group: Group) -> Types {
        match group {
            Group::Operand(group) => self.operand_group(ir, group).iter().map(|value| value.ty(ir)).collect(),
            Group::Result(group) => self.result_group(ir, group).iter().map(|value| value.ty(ir)).collect(),
        }
    }

    /// The result types that the definition infers, or `None` if it infers none. The results are not looked at.
    ///
    /// The operands, attributes and regions must fit the definition's table.
    pub fn inferred_types(self, ir: &Ir) -> Result<Option<Types>> {
        let def = self.def(ir);
        match def.inference {
            Inference::None => Ok(None),
            Inference::Hook(infer) => infer(ir, self).map(Some),
            Inference::Rules(rules) => {
                let mut types = Types::new();
                for rule in rules {
                    let Some(found) = rule.apply(ir, def, self.slots(ir), |group| self.group_types(ir, group)) else {
                        let name = def.field(rule.target).name;
                        return Err(self.error(ir, format!("cannot infer the type of `{name}`")));
                    };
                    types.extend(found);
                }
                Ok(Some(types))
            }
        }
    }
}

impl Ir<'_> {
    /// Gives an op that was created without results the results that its definition infers.
    pub(crate) fn infer_results(&mut self, op: Op) -> Result<()> {
        if let Some(types) = op.inferred_types(self)? {
            self.add_results(op, &types);
        }
        Ok(())
    }
}
