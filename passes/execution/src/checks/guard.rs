//! Builds conditions, folding what is known, and what happens if one fails.

use std::ops::{Deref, DerefMut};

use terrace_arith::{self as arith, IntPredicate};
use terrace_cf as cf;
use terrace_ir::prelude::*;
use terrace_scf as scf;
use terrace_tensor as tensor;
use terrace_to_llvm::{call_library, string_constant};
use terrace_vector::{self as vector, CombiningKind};

/// How many numbers `terrace.fail` takes after its format.
const REPORTED_NUMBERS: usize = 4;
/// How many reshapes and pads a size is computed through.
const MOST_STEPS: usize = 4;

/// A builder in front of an op that is being checked.
pub(super) struct Guard<'a, 'c> {
    b: Builder<'a, 'c>,
    op: Op,
    report: bool,
}

impl<'a, 'c> Deref for Guard<'a, 'c> {
    type Target = Builder<'a, 'c>;

    fn deref(&self) -> &Self::Target {
        &self.b
    }
}

impl DerefMut for Guard<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.b
    }
}

impl<'a, 'c> Guard<'a, 'c> {
    pub(super) fn new(ir: &'a mut Ir<'c>, op: Op, report: bool) -> Self {
        let place =
            op.parent(ir).filter(|it| it.is::<scf::InParallelOp>(ir) || it.is::<vector::MaskOp>(ir)).unwrap_or(op);
        let loc = op.loc(ir);
        Self { b: Builder::new(ir, Point::Before(place), loc), op, report }
    }

    /// Stops the program unless `condition` holds. `problem` goes on from the op's name.
    pub(super) fn require(&mut self, condition: Value, problem: &str, numbers: &[(&str, IndexValue)]) {
        if condition.constant_i64(self).is_some_and(|truth| truth != 0) {
            return;
        }
        let place =
            self.loc().place(self).map(|(file, line, column)| format!("{}:{line}:{column}: ", file.as_str(self)));
        let message = format!("{}error: '{}' op {problem}", place.unwrap_or_default(), self.op.name(self));
        if !self.report {
            let message = Name::new(self, &message);
            cf::AssertOp::build(self, condition, message);
            return;
        }
        let listed: Vec<_> = numbers.iter().map(|(name, _)| format!("{name} %lld")).collect();
        let colon = if listed.is_empty() { "" } else { ": " };
        let format = format!("{}{colon}{}\n", message.replace('%', "%%"), listed.join(", "));
        let fails = arith::xori(self, condition, true);
        scf::if_then(self, fails, |b| {
            let mut arguments = vec![string_constant(b, format.as_bytes())];
            for position in 0..REPORTED_NUMBERS {
                let number = arith::index_value(b, numbers.get(position).map_or(0.into(), |it| it.1));
                arguments.push(arith::index_cast(b, number, Type::I64));
            }
            call_library(b, "terrace.fail", &arguments, None);
        });
    }

    /// Requires that two sizes are the same, and builds nothing if they are sure to be.
    pub(super) fn require_equal(&mut self, [found, expected]: [Size; 2], problem: &str) {
        if found != expected {
            let (found, expected) = (self.value_of(found), self.value_of(expected));
            let is_equal = self.compare(IntPredicate::Eq, found, expected);
            self.require(is_equal, problem, &[("found", found), ("expected", expected)]);
        }
    }

    /// The size of a dimension, traced back as far as can be, so that checking it keeps no tensor alive.
    pub(super) fn traced(&self, shaped: Value, dim: usize) -> Size {
        self.traced_index(Size::of(self, shaped, dim))
    }

    pub(super) fn traced_index(&self, mut size: Size) -> Size {
        while let Size::Known(index) = size {
            match Size::of_index(self, index) {
                earlier if earlier != size => size = earlier,
                _ => break,
            }
        }
        size
    }

    pub(super) fn size(&mut self, shaped: Value, dim: usize) -> IndexValue {
        let size = self.traced(shaped, dim);
        self.value_of(size)
    }

    pub(super) fn value_of(&mut self, size: Size) -> IndexValue {
        self.computed(size, MOST_STEPS)
    }

    /// Computes the size of a reshaped or padded tensor from that of its source. Asking the tensor itself would give it
    /// one more use, which stands in the way of fusion.
    fn computed(&mut self, size: Size, steps: usize) -> IndexValue {
        let (shaped, dim) = match size {
            Size::Known(known) => return known,
            Size::Of(shaped, dim) => (shaped, dim),
        };
        let definer = shaped.defining_op(self).filter(|_| steps > 0);
        let of_source = |g: &mut Self, op: Op, dim| g.computed(g.traced(op.operand(g, 0), dim), steps - 1);
        if let Some(op) = definer.and_then(|op| op.cast::<tensor::CollapseShapeOp>(self)) {
            op.groups(self)[dim].clone().fold(1.into(), |product: IndexValue, dim| {
                let factor = of_source(self, *op, dim);
                self.mul(factor, product)
            })
        } else if let Some(op) = definer.and_then(|op| op.cast::<tensor::PadOp>(self)) {
            let borders = [op.low_sizes(self)[dim], op.high_sizes(self)[dim]];
            borders.into_iter().fold(of_source(self, *op, dim), |sum, border| self.add(sum, border))
        } else if shaped.ty(self).is_tensor(self) {
            tensor::dim(self, shaped, dim).into()
        } else {
            terrace_memref::dim(self, shaped, dim).into()
        }
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, lhs: impl Into<Arg>, rhs: impl Into<Arg>) -> Value {
        let holds = arith::cmpi(self, predicate, lhs, rhs);
        self.folded(holds)
    }

    pub(super) fn and(&mut self, lhs: Value, rhs: Value) -> Value {
        let both = arith::andi(self, lhs, rhs);
        self.folded(both)
    }

    pub(super) fn or(&mut self, lhs: Value, rhs: Value) -> Value {
        let either = arith::ori(self, lhs, rhs);
        self.folded(either)
    }

    pub(super) fn add(&mut self, lhs: impl Into<Arg>, rhs: impl Into<Arg>) -> IndexValue {
        let sum = arith::addi(self, lhs, rhs);
        IndexValue::from(self.folded(sum)).folded(self)
    }

    pub(super) fn mul(&mut self, lhs: impl Into<Arg>, rhs: impl Into<Arg>) -> IndexValue {
        let product = arith::muli(self, lhs, rhs);
        IndexValue::from(self.folded(product)).folded(self)
    }

    /// Combines the lanes of `value`, if it is a vector.
    pub(super) fn reduce(&mut self, kind: CombiningKind, value: Value) -> Value {
        let ty = value.ty(self);
        if !ty.is_vector(self) {
            return value;
        }
        let row = ty.with_shape(self, &[ty.element_count(self).expect("a vector has a static shape")]);
        let row = if row == ty { value } else { vector::shape_cast(self, value, row) };
        vector::reduction(self, kind, row, None)
    }
}
