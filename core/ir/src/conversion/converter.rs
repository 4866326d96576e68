//! The builder that conversion patterns work through.
//!
//! Invariant: an op that is not converted yet sees the old types. Whenever a value gets a new type, a cast gives the
//! old users the old one, and a pattern that asks for the converted value looks through that cast.

use std::any::TypeId;
use std::ops::{Deref, DerefMut};

use foldhash::HashMap;

use super::{TypeConverter, casts};
use crate::def::Types;
use crate::{
    Block, Builder, Context, Diagnostic, IndexValue, Ir, Loc, Op, Point, Region, Result, Type, Value, ValueDef, Values,
};

/// What lasts through one conversion.
pub(super) struct Session<'t> {
    pub(super) types: &'t TypeConverter,
    known_types: HashMap<Type, Option<Types>>,
    /// The cast that gives a value of an unconverted op its new types.
    forward: HashMap<Value, Op>,
    /// All casts that were made.
    pub(super) casts: Vec<Op>,
    /// The casts that were looked through, some of which earlier conversions have left.
    pub(super) bypassed: Vec<Op>,
    /// What [`Converter::shared`] last gave for each kind of op, type and pair of inputs.
    shared: HashMap<(TypeId, Type, [IndexValue; 2]), Value>,
}

impl<'t> Session<'t> {
    pub(super) fn new(types: &'t TypeConverter) -> Self {
        Self {
            types,
            known_types: HashMap::default(),
            forward: HashMap::default(),
            casts: Vec::new(),
            bypassed: Vec::new(),
            shared: HashMap::default(),
        }
    }

    pub(super) fn parts(&mut self, ctx: &Context, ty: Type) -> Option<&Types> {
        self.known_types.entry(ty).or_insert_with(|| self.types.convert_parts(ctx, ty)).as_ref()
    }
}

/// A [`Builder`], to which it dereferences, that also converts values and bridges old and new types.
pub struct Converter<'a, 't, 'c> {
    builder: Builder<'a, 'c>,
    session: &'a mut Session<'t>,
}

impl<'a, 'c> Deref for Converter<'a, '_, 'c> {
    type Target = Builder<'a, 'c>;

    fn deref(&self) -> &Builder<'a, 'c> {
        &self.builder
    }
}

impl DerefMut for Converter<'_, '_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl<'a, 't, 'c> Converter<'a, 't, 'c> {
    pub(super) fn before(ir: &'a mut Ir<'c>, op: Op, session: &'a mut Session<'t>) -> Self {
        Self { builder: Builder::before(ir, op), session }
    }

    /// The rules for types.
    pub fn types(&self) -> &'t TypeConverter {
        self.session.types
    }

    /// The types that `ty` becomes, or an error at the op that is being converted.
    pub fn converted_type_parts(&mut self, ty: Type) -> Result<Types> {
        let parts = self.session.parts(&self.builder, ty).cloned();
        parts.ok_or_else(|| Diagnostic::error(self.loc(), format!("failed to convert the type '{}'", ty.display(self))))
    }

    /// The one type that `ty` becomes, or an error at the op that is being converted.
    pub fn converted_type(&mut self, ty: Type) -> Result<Type> {
        match self.converted_type_parts(ty)?[..] {
            [converted] => Ok(converted),
            ref parts => {
                let message =
                    format!("the type '{}' converts to {} types, expected one", ty.display(self), parts.len());
                Err(Diagnostic::error(self.loc(), message))
            }
        }
    }

    /// The values that stand for `value` in the new types; the value itself if its type is not convertible.
    pub fn converted_parts(&mut self, value: Value) -> Values {
        let ty = value.ty(self);
        let Some(types) = self.session.parts(&self.builder, ty).cloned() else { return Values::from_elem(value, 1) };
        if types.is_empty() {
            return Values::new();
        }
        if let Some(sources) = casts::source_of_types(self, &[value], &types).map(Values::from) {
            self.session.bypassed.extend(value.defining_op(&self.builder).filter(|_| sources[..] != [value]));
            return sources;
        }
        let known = self.session.forward.get(&value).copied().filter(|cast| !cast.is_erased(self));
        let cast = known.unwrap_or_else(|| {
            let cast = self.bridge(self.point_after(value), value.loc(self), &[value], &types);
            self.session.forward.insert(value, cast);
            cast
        });
        cast.results(self).iter().collect()
    }

    /// The value that stands for `value` in its new type.
    ///
    /// # Panics
    /// If its type converts to several types, or to none.
    pub fn converted(&mut self, value: Value) -> Value {
        let [converted] = self.converted_parts(value)[..] else { panic!("the type does not convert to exactly one") };
        converted
    }

    /// The parts of all of `values`, one after another.
    pub fn converted_all(&mut self, values: impl IntoIterator<Item = Value>) -> Values {
        values.into_iter().flat_map(|value| self.converted_parts(value)).collect()
    }

    /// The parts of all operands of `op`, one after another.
    pub fn converted_operands(&mut self, op: Op) -> Values {
        self.converted_all(Values::from(op.operands(self)))
    }

    /// The result of the pure op of kind `O` that `build` makes of `ty` and `inputs`, unless the block has it already.
    ///
    /// The addresses of an unrolled loop have most ops in common, and making each anew would triple the function.
    #[doc(hidden)]
    pub fn shared<O: 'static>(
        &mut self,
        ty: Type,
        inputs: [IndexValue; 2],
        build: impl FnOnce(&mut Builder) -> Value,
    ) -> Value {
        let (key, ir) = ((TypeId::of::<O>(), ty, inputs), &self.builder);
        let is_usable = |value: &Value| {
            let (false, Point::Before(next)) = (value.is_erased(ir), self.builder.point()) else { return false };
            value
                .defining_op(ir)
                .is_some_and(|op| op.parent_block(ir) == next.parent_block(ir) && op.is_before(ir, next))
        };
        self.session.shared.get(&key).copied().filter(is_usable).unwrap_or_else(|| {
            let value = build(&mut self.builder);
            self.session.shared.insert(key, value);
            value
        })
    }

    /// Replaces each result of `op` by the matching one of `values`, whose type may differ, and erases `op`.
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        let parts: smallvec::SmallVec<[&[Value]; 4]> = values.chunks(1).collect();
        self.replace_op_parts(op, &parts);
    }

    /// Replaces the results of `op` with those of `new`, whose types may differ, and erases `op`.
    pub fn replace_op_with(&mut self, op: Op, new: Op) {
        let values: Values = new.results(self).iter().collect();
        self.replace_op(op, &values);
    }

    /// Replaces each result of `op` by any number of values, and erases `op`.
    ///
    /// # Panics
    /// Unless `parts` has a list for each result.
    pub fn replace_op_parts(&mut self, op: Op, parts: &[&[Value]]) {
        let results = op.results(self);
        assert_eq!(results.len(), parts.len(), "each result of `{}` needs a replacement", op.name(self));
        // In a graph region a result can be a part of another, and so gain a use.
        let feeds_itself = parts.iter().copied().flatten().any(|part| part.defining_op(self) == Some(op));
        let values = results.iter().zip(parts).map(|(result, parts)| {
            let point = self.point_after_all(parts).unwrap_or(Point::Before(op));
            if result.is_unused(self) && !feeds_itself { result } else { self.join(result, parts, point) }
        });
        let values: Values = values.collect();
        self.builder.replace_op(op, &values);
    }

    /// Like [`replace_op_parts`](Self::replace_op_parts), with the parts of all results one after another, as
    /// [`converted_operands`](Self::converted_operands) gives them. Each result takes as many as its type has.
    pub fn replace_op_flat(&mut self, op: Op, mut values: &[Value]) -> Result<()> {
        let types = self.parts_of_each(&op.result_types(self).collect::<Types>())?;
        let (found, expected) = (values.len(), types.iter().map(Types::len).sum::<usize>());
        crate::ensure!(self, op, found == expected, "has results of {expected} parts, but is replaced by {found}");
        let parts: Vec<_> = types.iter().map(|types| values.split_off(..types.len()).unwrap_or_default()).collect();
        self.replace_op_parts(op, &parts);
        Ok(())
    }

    /// Makes the users of `old` read `parts`, through a cast if the types differ.
    pub fn replace_value(&mut self, old: Value, parts: &[Value]) {
        let point = self.point_after_all(parts).unwrap_or(self.point());
        self.substitute(old, parts, point);
    }

    /// Gives the arguments of `block` their new types. The ops that branch to it are left to their own patterns.
    pub fn convert_block(&mut self, block: Block) -> Result<()> {
        let old: Types = block.arg_types(self).collect();
        let new = old.iter().map(|&ty| self.converted_type_parts(ty)).collect::<Result<Vec<_>>>()?;
        self.retype_args(block, &new);
        Ok(())
    }

    /// Does [`convert_block`](Self::convert_block) on each block of `region`.
    pub fn convert_region(&mut self, region: Region) -> Result<()> {
        region.blocks(self).collect::<Vec<_>>().into_iter().try_for_each(|block| self.convert_block(block))
    }

    /// Replaces each argument of `block` by arguments of the matching list of `types`.
    ///
    /// # Panics
    /// Unless `types` has a list for each argument.
    pub fn retype_args(&mut self, block: Block, types: &[Types]) {
        let old = Values::from(block.args(self));
        assert_eq!(old.len(), types.len(), "each argument needs its new types");
        if old.iter().zip(types).all(|(arg, types)| types[..] == [arg.ty(self)]) {
            return;
        }
        let start = Point::start(self, block);
        for (&arg, types) in old.iter().zip(types) {
            let loc = arg.loc(self);
            let parts: Values = types.iter().map(|&ty| self.builder.add_arg(block, ty, loc)).collect();
            self.substitute(arg, &parts, start);
        }
        self.erase_args(block, |position| position < old.len());
    }

    fn substitute(&mut self, old: Value, parts: &[Value], point: Point) {
        if old.is_unused(self) {
            return;
        }
        let new = self.join(old, parts, point);
        let bridge = new.defining_op(self);
        if parts.contains(&old) {
            self.replace_uses_if(old, new, |_, usage| Some(usage.op) != bridge);
        } else {
            self.replace_all_uses(old, new);
        }
    }

    /// `parts` as one value of the type of `old`.
    fn join(&mut self, old: Value, parts: &[Value], point: Point) -> Value {
        let ty = old.ty(self);
        match *parts {
            [value] if value.ty(self) == ty => value,
            _ => self.bridge(point, old.loc(self), parts, &[ty]).result_at(self, 0),
        }
    }

    fn bridge(&mut self, point: Point, loc: Loc, inputs: &[Value], types: &[Type]) -> Op {
        let cast = casts::create(&mut self.builder, point, loc, inputs, types);
        self.session.casts.push(cast);
        cast
    }

    fn point_after(&self, value: Value) -> Point {
        match value.def(self) {
            ValueDef::Result(op, _) => Point::after(self, op),
            ValueDef::Arg(block, _) => Point::start(self, block),
            ValueDef::Placeholder => self.point(),
        }
    }

    /// The place just after the last of `values`, if they are defined in one block.
    fn point_after_all(&self, values: &[Value]) -> Option<Point> {
        let later = |a: Value, &b: &Value| match (a.defining_op(self), b.defining_op(self)) {
            _ if a.parent_block(self) != b.parent_block(self) => None,
            (Some(first), Some(second)) if second.is_before(self, first) => Some(a),
            (_, second) => Some(if second.is_some() { b } else { a }),
        };
        values.iter().try_fold(*values.first()?, later).map(|last| self.point_after(last))
    }
}
