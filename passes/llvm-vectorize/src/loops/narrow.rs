//! Computing in narrower lanes than the scalar loop does, since C widens all that is below `int`.
//!
//! The low bits of sums, products and bitwise ops need only the low bits of their operands. Ops that look at all bits can
//! be narrowed as far as the ranges of their operands allow.

use foldhash::HashMap;
use terrace_ir::prelude::*;
use terrace_llvm::AbsOp;
use terrace_llvm_passes::internal::analysis::KnownBits;
use terrace_llvm_passes::internal::{Binary, Cast, Node, Predicate, int_constant, small_width};

use super::body::Body;
use crate::plan::{Id, Kind};

const MAX_DEPTH: u32 = 12;

/// The least and the greatest value of integers, as signed numbers.
#[derive(Default)]
pub(super) struct Ranges {
    known: HashMap<Value, (i128, i128)>,
    bits: KnownBits,
}

impl Ranges {
    fn of(&mut self, ir: &Ir, value: Value, depth: u32) -> (i128, i128) {
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let half = 1_i128 << (small_width(ir, value).unwrap_or(64) - 1);
        let by_bits = self.bits.of(ir, value).map(|bits| bits.range(true));
        let (low, high) = by_bits.map_or((-half, half - 1), |(low, high)| (low.into(), high.into()));
        let computed = (depth < MAX_DEPTH).then(|| self.compute(ir, value, depth + 1)).flatten();
        let range = computed
            .filter(|it| it.0 >= -half && it.1 < half)
            .map_or((low, high), |it| (it.0.max(low), it.1.min(high)));
        *self.known.entry(value).or_insert(range)
    }

    /// The range if nothing wraps.
    fn compute(&mut self, ir: &Ir, value: Value, depth: u32) -> Option<(i128, i128)> {
        let mut of = |value| self.of(ir, value, depth);
        match Node::of(ir, value) {
            Node::Cast(Cast::SExt | Cast::Trunc, input) => small_width(ir, input).map(|_| of(input)),
            Node::Select(_, a, b) => Some((of(a).0.min(of(b).0), of(a).1.max(of(b).1))),
            Node::Binary(kind, lhs, rhs) => {
                let (a, b) = (of(lhs), of(rhs));
                let count = int_constant(ir, rhs).filter(|count| (0..63).contains(count));
                let corners = [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1];
                match kind {
                    Binary::Add => Some((a.0 + b.0, a.1 + b.1)),
                    Binary::Sub => Some((a.0 - b.1, a.1 - b.0)),
                    Binary::Mul => corners.into_iter().min().zip(corners.into_iter().max()),
                    Binary::Shl => Some((a.0 << count?, a.1 << count?)),
                    Binary::AShr => Some((a.0 >> count?, a.1 >> count?)),
                    Binary::SMin => Some((a.0.min(b.0), a.1.min(b.1))),
                    Binary::SMax => Some((a.0.max(b.0), a.1.max(b.1))),
                    _ => None,
                }
            }
            _ => {
                let (low, high) = of(value.defined_by::<AbsOp>(ir)?.input(ir));
                Some((0, high.max(-low)))
            }
        }
    }

    /// The bits that hold `value` with its sign.
    pub(super) fn signed_bits(&mut self, ir: &Ir, value: Value) -> u32 {
        let (low, high) = self.of(ir, value, 0);
        129 - high.max(!low).max(0).leading_zeros()
    }

    /// The narrowest lanes that hold all of `values`, and whether they need a sign for that.
    fn lanes_for(&mut self, ir: &Ir, values: &[Value]) -> (u32, bool) {
        let is_signed = values.iter().any(|&value| self.of(ir, value, 0).0 < 0);
        let bits = values.iter().map(|&value| self.signed_bits(ir, value)).max().unwrap_or(64);
        ((bits - u32::from(!is_signed)).max(8).next_power_of_two(), is_signed)
    }
}

impl Body<'_, '_, '_> {
    /// `value` in lanes of `element`, if it can be computed in lanes that are narrower than its own type or its operands'.
    pub(super) fn in_narrow_lanes(&mut self, value: Value, node: Node, element: Type) -> Option<Id> {
        let ir = self.ir;
        let (own, wanted) = (small_width(ir, value)?, element.int_width(ir)?);
        // The lanes of a reduction hold partial results, for which the ranges do not hold.
        if self.scalar.carried.iter().any(|it| it.chain.contains(&value)) {
            return None;
        }
        let is_cut = (8..own).contains(&wanted);
        match node {
            Node::Compare(predicate, lhs, rhs) => {
                let (bits, is_signed) = self.narrower(&[lhs, rhs], 8)?;
                let [lhs, rhs] = [lhs, rhs].map(|it| self.vector_as(it, Type::int(ir, bits)));
                Some(self.draft.compare(if is_signed { predicate } else { predicate.to_unsigned() }, lhs, rhs))
            }
            Node::Cast(_, input) if wanted >= 8 && small_width(ir, input)? >= wanted => {
                Some(self.vector_as(input, element))
            }
            Node::Cast(kind, input) if is_cut => {
                let narrow = self.vector(input);
                Some(self.draft.resize(narrow, element, kind == Cast::SExt))
            }
            _ if !is_cut => None,
            Node::Select(condition, if_true, if_false) => {
                let [if_true, if_false] = [if_true, if_false].map(|it| self.vector_as(it, element));
                let mask = self.vector(condition);
                Some(self.draft.select(mask, if_true, if_false))
            }
            _ if let Some(mean) = self.mean(node, element) => Some(mean),
            Node::Binary(kind, lhs, rhs) => {
                let (kind, bits) = self.narrow_binary(kind, lhs, rhs, wanted)?;
                let [lhs, rhs] = [lhs, rhs].map(|it| self.vector_as(it, Type::int(ir, bits)));
                let result = self.draft.binary(kind, lhs, rhs);
                Some(self.draft.resize(result, element, false))
            }
            _ if let ValueDef::Arg(block, position) = value.def(ir) => {
                let is_merge = block != self.scalar.of.header;
                is_merge.then(|| self.blend(block, position, |body, passed| body.vector_as(passed, element)))
            }
            _ => {
                let input = value.defined_by::<AbsOp>(ir)?.input(ir);
                let bits =
                    Some(self.ranges.signed_bits(ir, input).next_power_of_two().max(wanted)).filter(|&it| it < own)?;
                let input = self.vector_as(input, Type::int(ir, bits));
                let magnitude = self.draft.add(Kind::Abs, &[input], self.draft.ty(input));
                Some(self.draft.resize(magnitude, element, false))
            }
        }
    }

    /// `(a + b) >> 1` or `(a + b + 1) >> 1` without the wider sum, if `a` and `b` fit `element` without a sign.
    fn mean(&mut self, node: Node, element: Type) -> Option<Id> {
        let ir = self.ir;
        let Node::Binary(Binary::LShr | Binary::AShr, sum, count) = node else { return None };
        let Node::Binary(Binary::Add, mut a, mut b) = Node::of(ir, sum) else { return None };
        let rounds_up = int_constant(ir, b) == Some(1);
        if rounds_up {
            let Node::Binary(Binary::Add, lhs, rhs) = Node::of(ir, a) else { return None };
            (a, b) = (lhs, rhs);
        }
        let fits = self.narrower(&[a, b], 8) == Some((element.int_width(ir)?, false));
        (fits && int_constant(ir, count) == Some(1)).then_some(())?;
        let [a, b] = [a, b].map(|it| self.vector_as(it, element));
        let (common, apply) = if rounds_up { (Binary::Or, Binary::Sub) } else { (Binary::And, Binary::Add) };
        let (common, differing) = (self.draft.binary(common, a, b), self.draft.binary(Binary::Xor, a, b));
        let half = self.draft.with_int(Binary::LShr, differing, 1);
        Some(self.draft.binary(apply, common, half))
    }

    /// Lanes of at least `least` bits that hold all of the integers `values`, if those are narrower than their type.
    fn narrower(&mut self, values: &[Value], least: u32) -> Option<(u32, bool)> {
        let own = small_width(self.ir, values[0])?;
        let (bits, is_signed) = self.ranges.lanes_for(self.ir, values);
        Some((bits.max(least), is_signed)).filter(|it| it.0 < own)
    }

    /// An op and a width that give the low `wanted` bits of `lhs kind rhs`.
    fn narrow_binary(&mut self, kind: Binary, lhs: Value, rhs: Value, wanted: u32) -> Option<(Binary, u32)> {
        use Binary::*;
        let constant = int_constant(self.ir, rhs).and_then(|it| u32::try_from(it).ok());
        match kind {
            Add | Sub | Mul | And | Or | Xor => Some((kind, wanted)),
            Shl => (constant? < wanted).then_some((kind, wanted)),
            LShr | AShr => {
                let count = constant.filter(|&count| count < 64)?;
                let whole = self.narrower(&[lhs], wanted).filter(|it| count < it.0 && (kind == AShr || !it.1));
                let whole = whole.map(|(bits, is_signed)| (if is_signed { AShr } else { LShr }, bits));
                let enough = Some((LShr, (wanted + count).next_power_of_two()))
                    .filter(|it| Some(it.1) < small_width(self.ir, lhs));
                whole.into_iter().chain(enough).min_by_key(|it| it.1)
            }
            SMin | SMax | UMin | UMax => match (kind, self.narrower(&[lhs, rhs], wanted)?) {
                (SMin, (bits, false)) => Some((UMin, bits)),
                (SMax, (bits, false)) => Some((UMax, bits)),
                (_, (bits, _)) => Some((kind, bits)),
            },
            SDiv | UDiv | SRem | URem => {
                let (bits, _) = self.narrower(&[lhs, rhs], wanted).filter(|it| !it.1 && constant > Some(0))?;
                Some((if matches!(kind, SDiv | UDiv) { UDiv } else { URem }, bits))
            }
        }
    }
}
