//! What a `custom<...>` directive is given to print.

use terrace_format::{Argument, Field};

use super::format::Subject;
use crate::def::{AttrType, Types};
use crate::{Attr, Block, Context, Op, Region, Type, Value};

/// The arguments of a [`Directive`](crate::def::Directive), by their position in the format.
///
/// `ref(...)` reads like what it refers to. Asking for another kind than the format passes is a bug, and panics.
pub struct Arguments<'a> {
    pub(super) ctx: &'a Context<'a>,
    pub(super) list: &'a [Argument],
    pub(super) source: Source<'a>,
}

pub(super) enum Source<'a> {
    Op(&'a Subject<'a>),
    Params(&'a [Option<Attr>]),
}

impl<'a> Arguments<'a> {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// The op being printed.
    pub fn op(&self) -> Op {
        self.subject().op
    }

    /// The operands of a field.
    pub fn values(&self, position: usize) -> &'a [Value] {
        match *self.at(position) {
            Argument::Field(Field::Operand(group)) => self.subject().operands(group),
            _ => self.mismatch(position, "an operand"),
        }
    }

    /// The operand of a single or optional field.
    pub fn value(&self, position: usize) -> Option<Value> {
        self.values(position).first().copied()
    }

    /// The operands of a field that is a list of lists.
    pub fn value_lists(&self, position: usize) -> Vec<&'a [Value]> {
        match *self.at(position) {
            Argument::Field(Field::Operand(group)) => self.op().operand_lists(self.subject().ir, group),
            _ => self.mismatch(position, "an operand"),
        }
    }

    /// The types that `type(...)` stands for.
    pub fn types(&self, position: usize) -> Types {
        match *self.at(position) {
            Argument::Type(of) => self.subject().typed(of).iter().map(|value| value.ty(self.subject().ir)).collect(),
            _ => self.mismatch(position, "`type(...)`"),
        }
    }

    /// The type of a single or optional field.
    pub fn ty(&self, position: usize) -> Option<Type> {
        self.types(position).first().copied()
    }

    /// An attribute or a parameter, if it is set.
    pub fn attr(&self, position: usize) -> Option<Attr> {
        match (self.at(position), &self.source) {
            (&Argument::Field(Field::Attribute(slot)), Source::Op(subject)) => subject.slots[slot],
            (&Argument::Field(Field::Parameter(index)), Source::Params(params)) => params[index],
            _ => self.mismatch(position, "an attribute or a parameter"),
        }
    }

    /// The value of an attribute or a parameter, if it is set and is a `T`.
    pub fn get<T: AttrType>(&self, position: usize) -> Option<T::Value<'a>> {
        self.attr(position)?.cast::<T>(self.ctx)
    }

    /// The regions of a field.
    pub fn regions(&self, position: usize) -> &'a [Region] {
        match *self.at(position) {
            Argument::Field(Field::Region(group)) => self.subject().regions(group),
            _ => self.mismatch(position, "a region"),
        }
    }

    /// The successors of a field.
    pub fn successors(&self, position: usize) -> &'a [Block] {
        match *self.at(position) {
            Argument::Field(Field::Successor(group)) => self.subject().successors(group),
            _ => self.mismatch(position, "a successor"),
        }
    }

    /// A quoted string of the format.
    pub fn text(&self, position: usize) -> &'a str {
        match self.at(position) {
            Argument::Text(text) => text,
            _ => self.mismatch(position, "a string"),
        }
    }

    fn at(&self, position: usize) -> &'a Argument {
        match &self.list[position] {
            Argument::Ref(target) => target,
            argument => argument,
        }
    }

    fn subject(&self) -> &'a Subject<'a> {
        match self.source {
            Source::Op(subject) => subject,
            Source::Params(_) => panic!("a directive in the format of a type or attribute has no op"),
        }
    }

    #[cold]
    fn mismatch(&self, position: usize, expected: &str) -> ! {
        panic!("argument {position} of the directive is {:?}, not {expected}", self.list[position])
    }
}
