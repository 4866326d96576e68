//! The bits of an integer that are the same in every run in which it is not poison.

use terrace_ir::SideTable;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, Overflow};

use crate::edit::Edge;
use crate::{Binary, Cast, Node, int_constant, overflow, small_width, unsigned, wrap};

const MAX_DEPTH: u32 = 8;
const MAX_EDGES: usize = 4;

/// What is known of an integer of 1 to 64 bits. Bits above its width are in neither mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    /// The bits that are 0.
    pub zeros: u64,
    /// The bits that are 1.
    pub ones: u64,
    /// The width.
    pub width: u32,
}

impl Bits {
    fn new(zeros: u64, ones: u64, width: u32) -> Self {
        Self { zeros: unsigned(zeros as i64, width), ones: unsigned(ones as i64, width), width }
    }

    fn unknown(width: u32) -> Self {
        Self::new(0, 0, width)
    }

    fn at_most(highest: u64, width: u32) -> Self {
        Self::new(!u64::MAX.checked_shr(highest.leading_zeros()).unwrap_or(0), 0, width)
    }

    fn with_zeros(self, zeros: u64) -> Self {
        Self::new(self.zeros | zeros & !self.ones, self.ones, self.width)
    }

    fn common(self, other: Self) -> Self {
        Self::new(self.zeros & other.zeros, self.ones & other.ones, self.width)
    }

    fn sign(self) -> u64 {
        1 << (self.width - 1)
    }

    /// The bits that may be 1, which is also the greatest unsigned value.
    pub fn possible(self) -> u64 {
        unsigned(!self.zeros as i64, self.width)
    }

    /// The value, if all bits are known.
    pub fn as_constant(self) -> Option<i64> {
        (self.possible() == self.ones).then(|| wrap(self.ones as i64, self.width))
    }

    /// Whether the sign is 0.
    pub fn is_non_negative(self) -> bool {
        self.zeros & self.sign() != 0
    }

    /// The least and the greatest value in the signed or the unsigned order, both extended with their sign.
    pub fn range(self, is_signed: bool) -> (i64, i64) {
        let open_sign = if is_signed { self.sign() & self.possible() & !self.ones } else { 0 };
        (wrap((self.ones | open_sign) as i64, self.width), wrap((self.possible() & !open_sign) as i64, self.width))
    }

    /// The bits of `self + other + carry`: a bit is known if those of the operands and the carry into it are.
    fn sum(self, other: Self, carry: u64) -> Self {
        let highest = self.possible().wrapping_add(other.possible()).wrapping_add(carry);
        let lowest = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let carries = !(highest ^ self.possible() ^ other.possible()) | (lowest ^ self.ones ^ other.ones);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & carries;
        Self::new(!highest & known, lowest & known, self.width)
    }

    fn apply(self, kind: Binary, other: Self) -> Self {
        let (a, b, width) = (self, other, self.width);
        let count = b.as_constant().filter(|&count| (0..width.into()).contains(&count));
        let low = |count: u32| !u64::MAX.checked_shl(count).unwrap_or(0);
        let signed = |mask: u64| wrap(mask as i64, width);
        match (kind, count) {
            (Binary::And, _) => Self::new(a.zeros | b.zeros, a.ones & b.ones, width),
            (Binary::Or, _) => Self::new(a.zeros & b.zeros, a.ones | b.ones, width),
            (Binary::Xor, _) => {
                Self::new(a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros, width)
            }
            (Binary::Add, _) => a.sum(b, 0),
            (Binary::Sub, _) => a.sum(Self::new(b.ones, b.zeros, width), 1),
            (Binary::Mul, _) => Self::at_most(a.possible().saturating_mul(b.possible()), width)
                .with_zeros(low(a.zeros.trailing_ones() + b.zeros.trailing_ones())),
            (Binary::Shl, Some(by)) => Self::new(a.zeros << by | low(by as u32), a.ones << by, width),
            (Binary::Shl, None) => Self::new(low(a.zeros.trailing_ones()), 0, width),
            (Binary::LShr, Some(by)) => Self::new(!(a.possible() >> by), a.ones >> by, width),
            (Binary::AShr, Some(by)) => Self::new((signed(a.zeros) >> by) as u64, (signed(a.ones) >> by) as u64, width),
            (Binary::LShr, None) => Self::at_most(a.possible(), width),
            (Binary::UDiv, _) => Self::at_most(a.possible() / b.ones.max(1), width),
            (Binary::URem, _) => Self::at_most(a.possible().min(b.possible().saturating_sub(1)), width),
            (Binary::UMin, _) => Self::at_most(a.possible().min(b.possible()), width),
            (Binary::SMax, _) if a.is_non_negative() || b.is_non_negative() => a.common(b).with_zeros(a.sign()),
            (Binary::SMin | Binary::SMax | Binary::UMax, _) => a.common(b),
            (Binary::AShr | Binary::SRem, _) if a.is_non_negative() => Self::at_most(a.possible(), width),
            _ => Self::unknown(width),
        }
    }
}

/// Works out the known bits of values on demand, and keeps them.
#[derive(Default)]
pub struct KnownBits(SideTable<Value, Option<Bits>>);

impl KnownBits {
    /// What is known of `value`; `None` unless it is a scalar integer of 1 to 64 bits.
    pub fn of(&mut self, ir: &Ir, value: Value) -> Option<Bits> {
        self.find(ir, value, 0)
    }

    /// Whether `value` is known not to be negative.
    pub fn is_non_negative(&mut self, ir: &Ir, value: Value) -> bool {
        self.of(ir, value).is_some_and(Bits::is_non_negative)
    }

    fn find(&mut self, ir: &Ir, value: Value, depth: u32) -> Option<Bits> {
        if let Some(bits) = self.0.get(value) {
            return Some(bits);
        }
        let unknown = Bits::unknown(small_width(ir, value)?);
        if depth > MAX_DEPTH {
            return Some(unknown);
        }
        let bits = self.compute(ir, value, unknown.width, depth + 1).unwrap_or(unknown);
        // Close to the limit, less is found than a later question about this value would find.
        if depth < MAX_DEPTH - 2 {
            self.0.set(value, Some(bits));
        }
        Some(bits)
    }

    fn compute(&mut self, ir: &Ir, value: Value, width: u32, depth: u32) -> Option<Bits> {
        Some(match Node::of(ir, value) {
            Node::Int(number) => Bits::new(!number as u64, number as u64, width),
            Node::Binary(kind, lhs, rhs) => {
                let (a, b) = (self.find(ir, lhs, depth)?, self.find(ir, rhs, depth)?);
                let stays_positive = matches!(kind, Binary::Add | Binary::Mul | Binary::Shl)
                    && a.is_non_negative()
                    && b.is_non_negative()
                    && overflow(ir, value).contains(Overflow::Nsw);
                a.apply(kind, b).with_zeros(if stays_positive { a.sign() } else { 0 })
            }
            Node::Cast(kind, input) => {
                let bits = self.find(ir, input, depth)?;
                let signed = |mask: u64| wrap(mask as i64, bits.width) as u64;
                match kind {
                    Cast::SExt => Bits::new(signed(bits.zeros), signed(bits.ones), width),
                    Cast::ZExt | Cast::Trunc => Bits::new(!bits.possible(), bits.ones, width),
                }
            }
            Node::Select(_, a, b) => self.find(ir, a, depth)?.common(self.find(ir, b, depth)?),
            Node::Compare(..) => return None,
            Node::Other => match value.def(ir) {
                ValueDef::Arg(block, position) => self.argument(ir, block, position, depth)?,
                ValueDef::Result(op, _) if counts_bits(ir, op) => Bits::at_most(width.into(), width),
                _ => return None,
            },
        })
    }

    /// What all edges agree on. A counter keeps the low zeros that its step has, and its sign if it cannot wrap.
    fn argument(&mut self, ir: &Ir, block: Block, position: usize, depth: u32) -> Option<Bits> {
        if block.incoming_edges(ir).len() > MAX_EDGES {
            return None;
        }
        let variable = block.arg(ir, position);
        let width = small_width(ir, variable)?;
        let mut all: Option<Bits> = None;
        for passed in Edge::into(ir, block).map(|edge| edge.args(ir)[position]) {
            let bits = match Node::of(ir, passed) {
                Node::Binary(Binary::Add, lhs, rhs) if lhs == variable => {
                    let step = int_constant(ir, rhs)?;
                    let grows = step >= 0 && overflow(ir, passed).contains(Overflow::Nsw);
                    Bits::new(step.wrapping_sub(1) as u64 & !step as u64 | u64::from(grows) << (width - 1), 0, width)
                }
                _ => self.find(ir, passed, depth.max(MAX_DEPTH - 2))?,
            };
            all = Some(all.map_or(bits, |all| all.common(bits)));
        }
        all
    }
}

fn counts_bits(ir: &Ir, op: Op) -> bool {
    op.is::<llvm::CtPopOp>(ir) || op.is::<llvm::CtlzOp>(ir) || op.is::<llvm::CttzOp>(ir)
}
