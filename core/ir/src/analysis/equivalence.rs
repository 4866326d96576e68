//! Telling whether two ops compute the same thing from the same values. Locations do not count.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::def::Trait;
use crate::{Block, Ir, Op, Value};

impl Op {
    /// Whether `other` has the same kind, attributes, operands and result types, and regions that differ only in which
    /// values they define. The two operands of a commutative op may be swapped.
    pub fn is_equivalent(self, ir: &Ir, other: Op) -> bool {
        let mut pairing = Pairing::default();
        let alike = self.walk(ir).zip(other.walk(ir)).all(|(a, b)| pairing.pair(ir, a, b, a != self));
        alike && self.walk(ir).zip(other.walk(ir)).all(|(a, b)| pairing.wired_alike(ir, a, b))
    }

    /// A hash that is equal for [equivalent](Self::is_equivalent) ops.
    pub fn equivalence_hash(self, ir: &Ir) -> u64 {
        let state = FixedState::default();
        let mut hasher = state.build_hasher();
        // Values that are defined inside go by the order of their definitions.
        let mut inner: HashMap<Value, usize> = HashMap::default();
        if !self.regions(ir).is_empty() {
            let defined = self
                .walk(ir)
                .flat_map(|op| blocks(ir, op).flat_map(|block| block.args(ir).iter().copied()).chain(op.results(ir)));
            inner.extend(defined.zip(0..));
        }
        for op in self.walk(ir) {
            (op.def(ir), op.slots(ir), op.extra_attrs(ir)).hash(&mut hasher);
            op.result_types(ir).for_each(|ty| ty.hash(&mut hasher));
            let operands = op.operands(ir).iter().map(|value| state.hash_one(inner.get(value).ok_or(value)));
            if op.has(ir, Trait::Commutative) {
                hasher.write_u64(operands.fold(0, u64::wrapping_add));
            } else {
                operands.for_each(|operand| hasher.write_u64(operand));
            }
        }
        hasher.finish()
    }
}

fn blocks(ir: &Ir, op: Op) -> impl Iterator<Item = Block> {
    op.regions(ir).iter().flat_map(|region| region.blocks(ir))
}

/// For what is defined in the one op, its counterpart in the other.
#[derive(Default)]
struct Pairing {
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
}

impl Pairing {
    /// Compares all but operands and successors. If it holds for each pair so far, the two walks are in step.
    fn pair(&mut self, ir: &Ir, a: Op, b: Op, nested: bool) -> bool {
        let sizes = |op: Op| op.regions(ir).iter().map(|region| region.blocks(ir).count());
        let alike = a.def(ir) == b.def(ir)
            && a.slots(ir) == b.slots(ir)
            && a.extra_attrs(ir) == b.extra_attrs(ir)
            && a.result_types(ir).eq(b.result_types(ir))
            && sizes(a).eq(sizes(b));
        if nested {
            self.values.extend(a.results(ir).iter().zip(b.results(ir)));
        }
        alike
            && blocks(ir, a).zip(blocks(ir, b)).all(|(a, b)| {
                self.blocks.insert(a, b);
                self.values.extend(a.args(ir).iter().copied().zip(b.args(ir).iter().copied()));
                a.arg_types(ir).eq(b.arg_types(ir)) && a.ops(ir).count() == b.ops(ir).count()
            })
    }

    fn wired_alike(&self, ir: &Ir, a: Op, b: Op) -> bool {
        let operands = || a.operands(ir).iter().map(|value| self.values.get(value).unwrap_or(value));
        let swapped = || a.has(ir, Trait::Commutative) && operands().len() == 2 && operands().rev().eq(b.operands(ir));
        (operands().eq(b.operands(ir)) || swapped())
            && a.successors(ir).iter().map(|block| self.blocks.get(block).unwrap_or(block)).eq(b.successors(ir))
    }
}
