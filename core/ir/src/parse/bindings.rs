//! The parts of an op that its format has read so far, and a directive's view of them.

use std::ops::Range;

use terrace_format::{Argument, Field, Values};

use super::Unresolved;
use crate::def::{AttrType, OpDef};
use crate::{Attr, Block, Context, Region, Type};

/// Consecutive entries of a [`Draft`]'s operands or types.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    pub(super) fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    #[inline]
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// What has been read for a field of operands or results, or for all of either at once.
#[derive(Clone, Copy, Default)]
pub(super) struct Read {
    pub(super) operands: Span,
    pub(super) types: Span,
    pub(super) has_operands: bool,
    pub(super) has_types: bool,
}

/// The parts of an op in the order of the text, which need not be that of its fields.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) operands: Vec<Unresolved>,
    pub(super) types: Vec<Type>,
    /// An entry for all operands, one for all results, then one for each operand field and each result field.
    reads: Vec<Read>,
    operand_fields: usize,
    /// Each with the position of its field.
    pub(super) regions: Vec<(usize, Region)>,
    pub(super) successors: Vec<(usize, Block)>,
    /// The sizes of the lists in each field that is a list of lists.
    pub(super) list_sizes: Vec<(usize, Vec<usize>)>,
    /// What a directive has read for `attr-dict` or `prop-dict`.
    pub(super) dictionaries: Vec<Attr>,
}

impl Draft {
    #[inline]
    pub(super) fn reset(&mut self, def: &OpDef) {
        self.operands.clear();
        self.types.clear();
        let fields = 2 + def.operands.len() + def.results.len();
        if self.reads.len() < fields {
            self.reads.resize(fields, Read::default());
        }
        self.reads[..fields].fill(Read::default());
        self.operand_fields = def.operands.len();
    }

    #[inline]
    fn position(&self, of: Values) -> usize {
        match of {
            Values::Operands => 0,
            Values::Results => 1,
            Values::Operand(field) => 2 + field,
            Values::Result(field) => 2 + self.operand_fields + field,
        }
    }

    #[inline]
    pub(super) fn read(&self, of: Values) -> Read {
        self.reads[self.position(of)]
    }

    #[inline]
    pub(super) fn operands_of(&self, of: Values) -> &[Unresolved] {
        &self.operands[self.read(of).operands.range()]
    }

    #[inline]
    pub(super) fn types_of(&self, of: Values) -> &[Type] {
        &self.types[self.read(of).types.range()]
    }

    #[inline]
    pub(super) fn bind_operands(&mut self, of: Values, range: Range<usize>) {
        let position = self.position(of);
        let read = &mut self.reads[position];
        (read.operands, read.has_operands) = (Span::new(range), true);
    }

    #[inline]
    pub(super) fn bind_types(&mut self, of: Values, range: Range<usize>) {
        let position = self.position(of);
        let read = &mut self.reads[position];
        (read.types, read.has_types) = (Span::new(range), true);
    }

    #[inline]
    pub(super) fn set_types(&mut self, of: Values, types: impl IntoIterator<Item = Type>) {
        let start = self.types.len();
        self.types.extend(types);
        self.bind_types(of, start..self.types.len());
    }

    fn set_operands(&mut self, field: usize, operands: impl IntoIterator<Item = Unresolved>) {
        let start = self.operands.len();
        self.operands.extend(operands);
        self.bind_operands(Values::Operand(field), start..self.operands.len());
    }

    pub(super) fn set_operand_lists(&mut self, field: usize, lists: Vec<Vec<Unresolved>>) {
        self.list_sizes.push((field, lists.iter().map(Vec::len).collect()));
        self.set_operands(field, lists.into_iter().flatten());
    }
}

/// The arguments of a [`Directive`](crate::def::Directive), by their position in the format.
///
/// What the directive does not set stays empty. Only `ref(...)` arguments have anything to read. Using an argument as
/// another kind than the format passes is a bug, and panics.
pub struct Bindings<'a> {
    list: &'a [Argument],
    slots: &'a mut [Option<Attr>],
    draft: Option<&'a mut Draft>,
}

impl<'a> Bindings<'a> {
    pub(super) fn of_op(list: &'a [Argument], slots: &'a mut [Option<Attr>], draft: &'a mut Draft) -> Self {
        Self { list, slots, draft: Some(draft) }
    }

    pub(super) fn of_parameters(list: &'a [Argument], slots: &'a mut [Option<Attr>]) -> Self {
        Self { list, slots, draft: None }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// Sets the operands of a field: a list, an `Option`, or `[operand]`.
    pub fn set_operands(&mut self, position: usize, operands: impl IntoIterator<Item = Unresolved>) {
        let field = self.operand_field(position);
        self.draft().set_operands(field, operands);
    }

    /// Sets the operands of a field that is a list of lists.
    pub fn set_operand_lists(&mut self, position: usize, lists: Vec<Vec<Unresolved>>) {
        let field = self.operand_field(position);
        self.draft().set_operand_lists(field, lists);
    }

    /// Sets the types that `type(...)` stands for. Those of a list of lists are given as one list.
    pub fn set_types(&mut self, position: usize, types: impl IntoIterator<Item = Type>) {
        let of = self.typed(position);
        self.draft().set_types(of, types);
    }

    /// Sets an attribute or a parameter. For `attr-dict` and `prop-dict`, it adds the entries of a dictionary.
    pub fn set_attr(&mut self, position: usize, attr: Attr) {
        match self.at(position) {
            Argument::AttrDict | Argument::PropDict => self.draft().dictionaries.push(attr),
            _ => self.slots[self.slot(position)] = Some(attr),
        }
    }

    /// Sets an attribute or a parameter to a `T`.
    pub fn set<T: AttrType>(&mut self, ctx: &Context, position: usize, value: T::Arg<'_>) {
        self.set_attr(position, T::encode(ctx, value));
    }

    /// Sets the regions of a field.
    pub fn set_regions(&mut self, position: usize, regions: impl IntoIterator<Item = Region>) {
        let Argument::Field(Field::Region(field)) = *self.at(position) else { self.mismatch(position, "a region") };
        self.draft().regions.extend(regions.into_iter().map(|region| (field, region)));
    }

    /// Sets the successors of a field.
    pub fn set_successors(&mut self, position: usize, blocks: impl IntoIterator<Item = Block>) {
        let Argument::Field(Field::Successor(field)) = *self.at(position) else {
            self.mismatch(position, "a successor")
        };
        self.draft().successors.extend(blocks.into_iter().map(|block| (field, block)));
    }

    /// The operands of a field that was read earlier.
    pub fn operands(&self, position: usize) -> &[Unresolved] {
        let of = Values::Operand(self.operand_field(position));
        self.draft.as_ref().map_or(&[], |draft| draft.operands_of(of))
    }

    /// The types of a `type(...)` that was read earlier.
    pub fn types(&self, position: usize) -> &[Type] {
        let of = self.typed(position);
        self.draft.as_ref().map_or(&[], |draft| draft.types_of(of))
    }

    /// An attribute or a parameter that was read earlier, if it was written.
    pub fn attr(&self, position: usize) -> Option<Attr> {
        self.slots[self.slot(position)]
    }

    /// A quoted string of the format.
    pub fn text(&self, position: usize) -> &'a str {
        let Argument::Text(text) = self.at(position) else { self.mismatch(position, "a string") };
        text
    }

    fn at(&self, position: usize) -> &'a Argument {
        match &self.list[position] {
            Argument::Ref(target) => target,
            argument => argument,
        }
    }

    fn operand_field(&self, position: usize) -> usize {
        let Argument::Field(Field::Operand(field)) = *self.at(position) else { self.mismatch(position, "an operand") };
        field
    }

    fn typed(&self, position: usize) -> Values {
        let Argument::Type(of) = *self.at(position) else { self.mismatch(position, "`type(...)`") };
        of
    }

    fn slot(&self, position: usize) -> usize {
        match *self.at(position) {
            Argument::Field(Field::Attribute(slot) | Field::Parameter(slot)) => slot,
            _ => self.mismatch(position, "an attribute or a parameter"),
        }
    }

    fn draft(&mut self) -> &mut Draft {
        self.draft.as_mut().expect("only the format of an op passes more than parameters")
    }

    #[cold]
    fn mismatch(&self, position: usize, expected: &str) -> ! {
        panic!("argument {position} of the directive is {:?}, not {expected}", self.list[position])
    }
}
