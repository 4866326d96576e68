//! Operands as builders take them: values, or plain numbers that become constants.

use super::{Builder, IndexValue};
use crate::def::{Arity, Group, OpDef, Trait, TypeSource};
use crate::{Attr, Op, OpState, Type, Value};

/// One operand for a builder. A number becomes a constant of the type that the op needs there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Arg {
    /// A value.
    Value(Value),
    /// An integer, which also serves as a float.
    Int(i64),
    /// A float.
    Float(f64),
}

macro_rules! conversions {
    ($($from:ty => |$it:ident| $arg:expr,)*) => {
        $(impl From<$from> for Arg {
            #[inline]
            fn from($it: $from) -> Self {
                $arg
            }
        })*
    };
}

conversions! {
    Value => |value| Arg::Value(value),
    i32 => |number| Arg::Int(number.into()),
    i64 => |number| Arg::Int(number),
    usize => |number| Arg::Int(number as i64),
    bool => |truth| Arg::Int(truth.into()),
    f64 => |number| Arg::Float(number),
    IndexValue => |index| match index {
        IndexValue::Static(number) => Arg::Int(number),
        IndexValue::Dynamic(value) => Arg::Value(value),
    },
}

/// The operands of one field, as a generated builder passes them on.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Operands<'a> {
    One(Arg),
    List(&'a [Value]),
    Lists(&'a [&'a [Value]]),
}

impl Builder<'_, '_> {
    /// Creates an op from the rest of its state and the operands of each field. Generated builders end here.
    #[doc(hidden)]
    pub fn create_with(&mut self, mut state: OpState, groups: &[Operands]) -> Op {
        for (group, operands) in groups.iter().enumerate() {
            match *operands {
                Operands::One(Arg::Value(value)) => state.operands.push(value),
                Operands::One(number) => {
                    let value = self.constant_for(&state, groups, group, number);
                    state.operands.push(value);
                }
                Operands::List(values) => state.operands.extend_from_slice(values),
                Operands::Lists(lists) => {
                    lists.iter().for_each(|list| state.operands.extend_from_slice(list));
                    state.set_sizes(self, state.def.operands[group].sizes, lists.iter().map(|list| list.len()));
                }
            }
        }
        let size = |operands: &Operands| match operands {
            Operands::One(_) => 1,
            Operands::List(values) => values.len(),
            Operands::Lists(lists) => lists.iter().map(|list| list.len()).sum(),
        };
        state.set_operand_sizes(self, groups.iter().map(size));
        self.create(state)
    }

    fn constant_for(&mut self, state: &OpState, groups: &[Operands], group: usize, number: Arg) -> Value {
        let (def, ty) = (state.def, self.operand_type(state, groups, group));
        let attr = match number {
            Arg::Int(number) => Attr::number_like(self, ty, number),
            Arg::Float(number) if ty.element(self).is_float(self) => {
                Attr::float(self, ty.element(self), number).broadcast(self, ty)
            }
            _ => None,
        };
        attr.and_then(|attr| self.materialize(def.dialect, attr, ty)).unwrap_or_else(|| {
            panic!("{number:?} cannot become the operand `{}` of `{}`", def.operands[group].name, def.name)
        })
    }

    /// The type for a number given as the operand `group`: its only one, one that it is tied to, or else `index`.
    fn operand_type(&self, state: &OpState, groups: &[Operands], group: usize) -> Type {
        let def = state.def;
        let given = |group: Group| match group {
            Group::Operand(position) => match groups[position] {
                Operands::One(Arg::Value(value)) | Operands::List(&[value, ..]) => Some(value.ty(self)),
                _ => None,
            },
            Group::Result(position) => {
                state.types.get(position).copied().filter(|_| def.results[position].arity == Arity::Single)
            }
        };
        let tied = tied_groups(def, Group::Operand(group));
        let derived = || {
            let mut rules = def.type_rules.iter().filter(|rule| tied.contains(&rule.target));
            rules.find_map(|rule| rule.apply(self, def, &state.slots, |it| given(it).into_iter().collect())?.pop())
        };
        let fixed = def.operands[group].constraint.fixed.map(|make| make(self));
        fixed.or_else(|| tied.iter().find_map(|&group| given(group))).or_else(derived).unwrap_or(Type::INDEX)
    }
}

/// The fields whose type is that of the operand field `group`, itself included.
fn tied_groups(def: &OpDef, group: Group) -> Vec<Group> {
    let mut tied = vec![group];
    let with_results = def.traits.has(Trait::SameOperandsAndResultType);
    if with_results || def.traits.has(Trait::SameTypeOperands) {
        tied.extend((0..def.operands.len()).map(Group::Operand));
        tied.extend((0..def.results.len()).filter(|_| with_results).map(Group::Result));
    }
    let equal = |rule: &crate::def::TypeRule| match rule.source {
        TypeSource::Group(source) if rule.map.is_none() => Some((source, rule.target)),
        _ => None,
    };
    let crossing =
        |tied: &[Group]| def.type_rules.iter().filter_map(equal).find(|(a, b)| tied.contains(a) != tied.contains(b));
    while let Some((a, b)) = crossing(&tied) {
        tied.extend([a, b]);
    }
    tied
}
