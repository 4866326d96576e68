//! Vector and floating-point instructions.

use smallvec::SmallVec;

use super::{Selector, byte};
use crate::machine::Arg;
use crate::simd::{Field, Simd};
use crate::ssa::{Op, Value};

impl Selector<'_> {
    pub(super) fn select_simd(&mut self, value: Value, simd: Simd, immediate: Option<u8>) {
        let node = &self.function[value];
        let (shape, width) = (simd.shape(), node.part.bytes);
        let (result, fields) = (shape.fields[0], &shape.fields[1..]);
        let last = fields.len() - 1;
        let mut sources = node.args.clone();
        // Of a load and a constant, the constant can wait in a register outside the loop.
        let in_memory = |source: Value| {
            self.is_in_memory(source, fields[last].bytes(width)).then(|| !self.function[source].op.is_constant())
        };
        if shape.commutes && in_memory(sources[0]) > in_memory(sources[1]) {
            sources.swap(0, 1);
        }
        let mut args = SmallVec::<[Arg; 5]>::new();
        args.push(Arg::Def(self.def(value), result.bytes(width)));
        for (position, (&field, source)) in fields.iter().zip(sources).enumerate() {
            args.push(match field {
                Field::WriteMask => Arg::WriteMask(self.reg(source)),
                _ if position == last && shape.reads_memory => self.reg_or_memory(source, field.bytes(width)),
                _ => Arg::Use(self.reg(source), field.bytes(width)),
            });
        }
        let code = simd.code(self.target, width, matches!(args.last(), Some(Arg::Memory(_))));
        args.extend(immediate.map(byte));
        self.emit(code, &args);
    }

    /// An FMA overwrites one of its operands. That is the addend, unless the addend lives on and a factor does not, as
    /// in the evaluation of a polynomial.
    pub(super) fn select_fma(&mut self, value: Value, [into_addend, into_factor]: [Simd; 2]) {
        let node = &self.function[value];
        let (mut a, mut b, c, width) = (node.args[0], node.args[1], node.args[2], node.part.bytes);
        let bytes = into_addend.shape().fields[2].bytes(width);
        let dies_here = |operand: Value| self.dies_here(operand);
        // An accumulator has a second use, after its loop.
        let addend_lives_on = self.function[c].op != Op::Param && !dies_here(c);
        let (simd, [overwritten, second, last]) = if addend_lives_on && (dies_here(a) || dies_here(b)) {
            (into_factor, if dies_here(a) { [a, b, c] } else { [b, a, c] })
        } else {
            if self.is_in_memory(a, bytes) {
                std::mem::swap(&mut a, &mut b);
            }
            (into_addend, [c, a, b])
        };
        let args = [
            Arg::Modify(self.def(value), self.reg(overwritten), width),
            Arg::Use(self.reg(second), width),
            self.reg_or_memory(last, bytes),
        ];
        self.emit(simd.code(self.target, width, false), &args);
    }
}
