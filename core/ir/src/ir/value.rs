//! Reading values: their types, definitions and uses.

use std::ops::Range;

use super::body::{BodyId, NONE, Owner, Run, ValueData};
use super::side_table::handle;
use super::{Block, Ir, Op, Region};
use crate::def::{Folded, OpView, Trait};
use crate::{Attr, Loc, Type};

handle! {
    /// The result of an op, or the argument of a block.
    Value
}

/// A short list of values.
pub type Values = smallvec::SmallVec<[Value; 4]>;

/// Where a value is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueDef {
    /// The result of an op at a position.
    Result(Op, usize),
    /// The argument of a block at a position.
    Arg(Block, usize),
    /// Nowhere yet: the value stands in for one that the parser has still to meet.
    Placeholder,
}

/// An operand, seen from the value that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    /// The op that reads the value.
    pub op: Op,
    /// The position among that op's operands.
    pub position: usize,
}

impl Value {
    #[inline(always)]
    fn data<'a>(self, ir: &'a Ir) -> &'a ValueData {
        ir.body(self.body).value(self.index)
    }

    /// Whether the op or block that defined the value has been erased.
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.live_body(self.body).is_none_or(|body| matches!(body.values[self.index as usize].owner, Owner::Erased))
    }

    /// Whether `block` is in the isolated region that defines the value, so that its ops can name it.
    #[inline]
    pub fn can_be_used_in(self, block: Block) -> bool {
        self.body == block.body
    }

    /// The type.
    #[inline(always)]
    pub fn ty(self, ir: &Ir) -> Type {
        self.data(ir).ty
    }

    /// Where the value is defined.
    #[inline(always)]
    pub fn def(self, ir: &Ir) -> ValueDef {
        match self.data(ir).owner {
            Owner::Op(index) => {
                let op = Op { body: self.body, index };
                ValueDef::Result(op, (self.index - op.data(ir).results.start) as usize)
            }
            Owner::Block { block, position } => {
                ValueDef::Arg(Block { body: self.body, index: block }, position as usize)
            }
            Owner::Placeholder | Owner::Erased => ValueDef::Placeholder,
        }
    }

    /// The op whose result this is.
    #[inline]
    pub fn defining_op(self, ir: &Ir) -> Option<Op> {
        match self.data(ir).owner {
            Owner::Op(index) => Some(Op { body: self.body, index }),
            _ => None,
        }
    }

    /// The op whose result this is, if it is a `T`.
    #[inline]
    pub fn defined_by<T: OpView>(self, ir: &Ir) -> Option<T> {
        self.defining_op(ir)?.cast(ir)
    }

    /// The block in which the value is defined.
    #[inline]
    pub fn parent_block(self, ir: &Ir) -> Option<Block> {
        match self.def(ir) {
            ValueDef::Result(op, _) => op.parent_block(ir),
            ValueDef::Arg(block, _) => Some(block),
            ValueDef::Placeholder => None,
        }
    }

    /// The region in which the value is defined.
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_block(ir)?.parent_region(ir)
    }

    /// Whether the value is defined in a region of `op`, at any depth.
    pub fn is_defined_inside(self, ir: &Ir, op: Op) -> bool {
        self.parent_block(ir).and_then(|block| block.parent(ir)).is_some_and(|parent| op.contains(ir, parent))
    }

    /// Where the value came from.
    pub fn loc(self, ir: &Ir) -> Loc {
        match self.def(ir) {
            ValueDef::Result(op, _) => op.loc(ir),
            ValueDef::Arg(block, position) => block.data(ir).arg_locs[position],
            ValueDef::Placeholder => Loc::UNKNOWN,
        }
    }

    /// The operands that read the value, the latest first.
    #[inline]
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> + Clone {
        let body = ir.body(self.body);
        let mut next = body.value(self.index).first_use;
        std::iter::from_fn(move || {
            let link = body.links.get(next as usize)?;
            let position = (next - body.op(link.user).operands.start) as usize;
            next = link.next;
            Some(Use { op: Op { body: self.body, index: link.user }, position })
        })
    }

    /// The ops that read the value, once per use.
    #[inline]
    pub fn users(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.uses(ir).map(|usage| usage.op)
    }

    /// Whether nothing reads the value.
    #[inline]
    pub fn is_unused(self, ir: &Ir) -> bool {
        self.data(ir).first_use == NONE
    }

    /// The use, if there is exactly one.
    pub fn single_use(self, ir: &Ir) -> Option<Use> {
        let mut uses = self.uses(ir);
        uses.next().filter(|_| uses.next().is_none())
    }

    /// The constant that the value holds, if a constant op defines it.
    #[inline]
    pub fn constant(self, ir: &Ir) -> Option<Attr> {
        let op = self.defining_op(ir)?;
        let def = op.def(ir);
        match def.fold.filter(|_| def.traits.has(Trait::ConstantLike))?(ir, op, &[])? {
            Folded::Attr(attr) => Some(attr),
            _ => None,
        }
    }

    /// The scalar integer constant that the value holds.
    pub fn constant_i64(self, ir: &Ir) -> Option<i64> {
        self.constant(ir)?.as_i64(ir)
    }
}

/// Some results of one op. It borrows nothing, so the IR can change while one goes through it.
#[derive(Clone, Copy)]
pub struct Results {
    body: BodyId,
    run: Run,
}

impl Results {
    pub(super) fn new(body: BodyId, run: Run) -> Self {
        Self { body, run }
    }

    /// How many there are.
    #[inline]
    pub fn len(self) -> usize {
        self.run.len as usize
    }

    /// Whether there is none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.run.len == 0
    }

    /// The result at `position`, if there is one.
    #[inline]
    pub fn get(self, position: usize) -> Option<Value> {
        (position < self.len()).then(|| Value { body: self.body, index: self.run.start + position as u32 })
    }

    /// The result at `position`.
    ///
    /// # Panics
    /// If there are not that many results.
    #[inline]
    pub fn at(self, position: usize) -> Value {
        self.get(position).expect("the op has a result at this position")
    }

    /// The results at `positions`.
    ///
    /// # Panics
    /// If there are not that many results.
    pub fn slice(self, positions: Range<usize>) -> Self {
        assert!(positions.end <= self.len(), "the op has results at these positions");
        Self::new(self.body, Run { start: self.run.start + positions.start as u32, len: positions.len() as u32 })
    }

    /// The results one by one.
    #[inline]
    pub fn iter(self) -> ResultIter {
        ResultIter { body: self.body, indices: self.run.indices() }
    }

    /// The results as a list.
    pub fn to_vec(self) -> Vec<Value> {
        self.iter().collect()
    }
}

impl IntoIterator for Results {
    type Item = Value;
    type IntoIter = ResultIter;

    #[inline]
    fn into_iter(self) -> ResultIter {
        self.iter()
    }
}

/// Goes through [`Results`].
#[derive(Clone)]
pub struct ResultIter {
    body: BodyId,
    indices: Range<u32>,
}

impl Iterator for ResultIter {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        Some(Value { body: self.body, index: self.indices.next()? })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl DoubleEndedIterator for ResultIter {
    fn next_back(&mut self) -> Option<Value> {
        Some(Value { body: self.body, index: self.indices.next_back()? })
    }
}

impl ExactSizeIterator for ResultIter {}
