//! Values across the lanes of a vector, and the straight-line code in which they are built.

use foldhash::HashMap;
use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_vector as vector;

use super::pieces::{Coordinate, Live};

/// What a scalar of the body is in each lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Wide {
    /// This scalar in all.
    Same(Value),
    /// This integer plus the number of the lane.
    Ramp(Value),
    /// The elements of this vector.
    Lanes(Value),
}

/// The iterations of a kernel that one vector stands for.
#[derive(Clone)]
pub(super) struct Position {
    /// Where each loop is.
    pub(super) at: Vec<Coordinate>,
    pub(super) live: Live,
}

/// What is built only once in a run of code.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Sum(Vec<(Value, i64)>, i64),
    Quotient(Value, i64),
    Remainder(Value, i64),
    Spread(Wide),
    Mask(Live, i64),
    Element(Value, Vec<Value>),
    /// With the step between the lanes.
    Row(Value, Vec<Value>, i64, Live),
    Square(Value, Vec<Value>),
}

/// A run of straight-line code. The vectors of a tile share in it whatever does not differ between them.
pub(super) struct Run {
    /// The loop that the lanes run along.
    pub(super) lane: usize,
    pub(super) width: i64,
    built: HashMap<Key, Value>,
    /// The results of the ops of a body, by their operands.
    pub(super) results: HashMap<(Op, Vec<Wide>), Vec<Wide>>,
}

impl Run {
    pub(super) fn new(lane: usize, width: i64) -> Self {
        Self { lane, width, built: HashMap::default(), results: HashMap::default() }
    }

    pub(super) fn once(&mut self, key: Key, build: impl FnOnce(&mut Self) -> Value) -> Value {
        if let Some(&value) = self.built.get(&key) {
            return value;
        }
        let value = build(self);
        self.built.insert(key, value);
        value
    }

    pub(super) fn vector_of(&self, ctx: &Context, element: Type) -> Type {
        Type::vector(ctx, &[self.width], element)
    }

    /// The index `constant + factor * value + ...`. The constant is added last, where it can become part of an address.
    pub(super) fn sum(&mut self, b: &mut Builder, terms: &[(Value, i64)], constant: i64) -> Value {
        self.once(Key::Sum(terms.to_vec(), constant), |run| match (terms, constant) {
            ([], _) => arith::const_index(b, constant),
            (&[(value, 1)], 0) => value,
            (&[(value, factor)], 0) => arith::muli(b, value, factor),
            ([most @ .., last], 0) => {
                let (most, last) = (run.sum(b, most, 0), run.sum(b, &[*last], 0));
                arith::addi(b, most, last)
            }
            _ => {
                let (variable, constant) = (run.sum(b, terms, 0), run.sum(b, &[], constant));
                arith::addi(b, variable, constant)
            }
        })
    }

    pub(super) fn index(&mut self, b: &mut Builder, at: Coordinate) -> Value {
        self.sum(b, at.base.map(|(base, _)| (base, 1)).as_slice(), at.offset)
    }

    /// `value` as a vector.
    pub(super) fn spread(&mut self, b: &mut Builder, value: Wide) -> Value {
        match value {
            Wide::Lanes(vector) => vector,
            Wide::Same(scalar) => self.once(Key::Spread(value), |run| {
                let ty = run.vector_of(b, scalar.ty(b));
                vector::broadcast(b, scalar, ty)
            }),
            Wide::Ramp(first) => self.once(Key::Spread(value), |run| {
                let (element, firsts) = (first.ty(b), run.spread(b, Wide::Same(first)));
                let numbers = Attr::dense(b, firsts.ty(b), (0..run.width).map(|lane| Attr::int(b, element, lane)));
                let numbers = arith::constant(b, numbers);
                arith::addi(b, firsts, numbers)
            }),
        }
    }

    /// The mask for a row with `step` elements per lane, which ends with the element of the last live lane.
    pub(super) fn mask(&mut self, b: &mut Builder, live: Live, step: i64) -> Option<Value> {
        let (ty, width) = (Type::vector(b, &[self.width * step], Type::I1), self.width);
        let build = |run: &mut Self| match live {
            Live::All => vector::constant_mask(b, &[(width - 1) * step + 1], ty),
            Live::Static(count) => vector::constant_mask(b, &[(count - 1) * step + 1], ty),
            Live::Dynamic(count) => {
                let count = if step > 1 { arith::minsi(b, count, width) } else { count };
                let count = run.sum(b, &[(count, step)], 1 - step);
                vector::create_mask(b, &[count], ty)
            }
        };
        (live != Live::All || step > 1).then(|| self.once(Key::Mask(live, step), build))
    }

    /// A vector of what `element` gives for the number of each lane. A lane that is not live repeats one that is.
    pub(super) fn lane_by_lane(
        &mut self,
        b: &mut Builder,
        live: Live,
        mut element: impl FnMut(&mut Self, &mut Builder, IndexValue) -> Value,
    ) -> Value {
        let mut elements = Vec::new();
        for lane in 0..self.width {
            let number: IndexValue = match live {
                Live::Static(count) if lane >= count => {
                    elements.push(elements[0]);
                    continue;
                }
                Live::Dynamic(count) if lane > 0 => {
                    let last = self.sum(b, &[(count, 1)], -1);
                    arith::minsi(b, last, lane).into()
                }
                _ => lane.into(),
            };
            elements.push(element(self, b, number));
        }
        let ty = self.vector_of(b, elements[0].ty(b));
        vector::from_elements(b, &elements, ty)
    }
}
