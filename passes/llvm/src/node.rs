//! Ops and values in a form that `match` can take apart.
//!
//! Integers of up to 64 bits are held in an `i64`, extended with their sign, so `true` is -1.

use std::sync::LazyLock;

use terrace_ir::def::OpDef;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, IntPredicate, Overflow};

macro_rules! kinds {
    ($(#[$doc:meta])* $name:ident { $($case:ident $op:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "each case is named after its op")]
        pub enum $name { $($case,)* }

        impl $name {
            const ALL: &[Self] = &[$(Self::$case,)*];

            /// The definition of the op.
            pub fn definition(self) -> &'static OpDef {
                match self { $(Self::$case => llvm::$op::definition(),)* }
            }
        }
    };
}

kinds! {
    /// An op on two integers of one type that gives a third.
    Binary {
        Add AddOp, Sub SubOp, Mul MulOp, Shl ShlOp, LShr LShrOp, AShr AShrOp, SDiv SDivOp, UDiv UDivOp, SRem SRemOp,
        URem URemOp, And BitAndOp, Or BitOrOp, Xor BitXorOp, SMin SMinOp, SMax SMaxOp, UMin UMinOp, UMax UMaxOp,
    }
}

kinds! {
    /// A change of an integer's width.
    Cast { SExt SExtOp, ZExt ZExtOp, Trunc TruncOp, }
}

macro_rules! opcodes {
    ($($case:ident $($op:ident)|+,)*) => {
        /// What an op is, as far as the optimizer tells ops apart.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "each case is named after its ops")]
        pub enum Opcode { Binary(Binary), Cast(Cast), $($case,)* Other }

        fn all_opcodes() -> Vec<(&'static OpDef, Opcode)> {
            let mut all = vec![$($((llvm::$op::definition(), Opcode::$case),)+)*];
            all.extend(Binary::ALL.iter().map(|&kind| (kind.definition(), Opcode::Binary(kind))));
            all.extend(Cast::ALL.iter().map(|&kind| (kind.definition(), Opcode::Cast(kind))));
            all
        }
    };
}

opcodes! {
    Constant ConstantOp, Zero ZeroOp, Undefined UndefOp | PoisonOp, AddressOf AddressOfOp,
    ICmp ICmpOp, FCmp FCmpOp, Select SelectOp, Gep GepOp,
    FAdd FAddOp, FSub FSubOp, FMul FMulOp, FDiv FDivOp, FNeg FNegOp,
    Alloca AllocaOp, Load LoadOp, Store StoreOp, Copy MemcpyOp | MemmoveOp, Fill MemsetOp,
    Lifetime LifetimeStartOp | LifetimeEndOp, Hint AssumeOp | NoAliasScopeOp, Call CallOp,
    Br BrOp, CondBr CondBrOp, Switch SwitchOp, Return ReturnOp, Unreachable UnreachableOp,
}

static OPCODES: LazyLock<Vec<Opcode>> = LazyLock::new(|| {
    let all = all_opcodes();
    let mut table = vec![Opcode::Other; all.iter().map(|(def, _)| def.number() + 1).max().unwrap_or(0)];
    all.into_iter().for_each(|(def, opcode)| table[def.number()] = opcode);
    table
});

impl Opcode {
    /// The opcode of `op`, by one look-up.
    #[inline]
    pub fn of(ir: &Ir, op: Op) -> Self {
        OPCODES.get(op.def(ir).number()).copied().unwrap_or(Self::Other)
    }

    /// The opcode of the op that defines `value`; `Other` for a block argument.
    #[inline]
    pub fn defining(ir: &Ir, value: Value) -> Self {
        value.defining_op(ir).map_or(Self::Other, |op| Self::of(ir, op))
    }

    /// Whether the op has no operands and always gives the same.
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Constant | Self::Zero | Self::Undefined | Self::AddressOf)
    }
}

/// How a value is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// A scalar integer constant of up to 64 bits.
    Int(i64),
    /// An op on two integers.
    Binary(Binary, Value, Value),
    /// An integer of another width.
    Cast(Cast, Value),
    /// `llvm.icmp`.
    Compare(IntPredicate, Value, Value),
    /// `llvm.select`: the condition, and the values for true and false.
    Select(Value, Value, Value),
    /// Anything else.
    Other,
}

impl Node {
    /// How `value` is computed.
    pub fn of(ir: &Ir, value: Value) -> Self {
        let Some(op) = value.defining_op(ir) else { return Self::Other };
        match (Opcode::of(ir, op), op.operands(ir)) {
            (Opcode::Constant | Opcode::Zero, _) => int_constant(ir, value).map_or(Self::Other, Self::Int),
            (Opcode::Binary(kind), &[lhs, rhs]) => Self::Binary(kind, lhs, rhs),
            (Opcode::Cast(kind), &[input]) => Self::Cast(kind, input),
            (Opcode::ICmp, &[lhs, rhs]) => {
                op.cast::<llvm::ICmpOp>(ir).map_or(Self::Other, |it| Self::Compare(it.predicate(ir), lhs, rhs))
            }
            (Opcode::Select, &[condition, if_true, if_false]) => Self::Select(condition, if_true, if_false),
            _ => Self::Other,
        }
    }
}

/// The scalar integer constant of up to 64 bits that `value` is.
pub fn int_constant(ir: &Ir, value: Value) -> Option<i64> {
    let op = value.defining_op(ir)?;
    let Some(constant) = op.cast::<llvm::ConstantOp>(ir) else {
        return (op.is::<llvm::ZeroOp>(ir) && small_width(ir, value).is_some()).then_some(0);
    };
    match constant.value(ir).kind(ir) {
        AttrKind::Int { ty, value: number } if ty == value.ty(ir) => Some(number),
        _ => {
            let width = small_width(ir, value)?;
            Some(wrap(value.constant_i64(ir)?, width))
        }
    }
}

/// The width of `value`, if it is a scalar integer of 1 to 64 bits.
pub fn small_width(ir: &Ir, value: Value) -> Option<u32> {
    value.ty(ir).int_width(ir).filter(|width| (1..=64).contains(width))
}

/// The low `width` bits of `number`, extended with their sign.
pub fn wrap(number: i64, width: u32) -> i64 {
    number << (64 - width) >> (64 - width)
}

/// The low `width` bits of `number`, extended with zeros.
pub(crate) fn unsigned(number: i64, width: u32) -> u64 {
    number as u64 & (u64::MAX >> (64 - width))
}

impl Binary {
    /// Whether the operands may be swapped.
    pub fn commutes(self) -> bool {
        use Binary::*;
        matches!(self, Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax)
    }

    /// Whether it is a division or a remainder, which is slow and may trap.
    pub fn divides(self) -> bool {
        matches!(self, Self::SDiv | Self::UDiv | Self::SRem | Self::URem)
    }

    /// The result for two constants of `width` bits, unless it is undefined.
    pub fn evaluate(self, a: i64, b: i64, width: u32) -> Option<i64> {
        let (left, right) = (unsigned(a, width), unsigned(b, width));
        let shift = (right < width.into()).then_some(right as u32);
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Shl => a << shift?,
            Self::LShr => (left >> shift?) as i64,
            Self::AShr => a >> shift?,
            Self::SDiv => a.checked_div(b)?,
            Self::UDiv => left.checked_div(right)? as i64,
            Self::SRem => a.checked_rem(b)?,
            Self::URem => left.checked_rem(right)? as i64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::SMin => a.min(b),
            Self::SMax => a.max(b),
            Self::UMin => left.min(right) as i64,
            Self::UMax => left.max(right) as i64,
        };
        Some(wrap(result, width))
    }

    /// Creates the op. `flags` are left out if it cannot have them.
    pub fn build(self, b: &mut Builder, lhs: Value, rhs: Value, flags: Flags<Overflow>) -> Value {
        build(b, self.definition(), &[lhs, rhs], lhs.ty(b), flags)
    }
}

impl Cast {
    /// Creates the op. `flags` are left out if it cannot have them.
    pub fn build(self, b: &mut Builder, input: Value, to: Type, flags: Flags<Overflow>) -> Value {
        build(b, self.definition(), &[input], to, flags)
    }
}

fn build(b: &mut Builder, def: &'static OpDef, operands: &[Value], ty: Type, flags: Flags<Overflow>) -> Value {
    let mut state = OpState::new(def, b.loc());
    state.operands.extend_from_slice(operands);
    state.types.push(ty);
    let op = b.create(state);
    if !flags.is_empty() {
        set_overflow(b, op, flags);
    }
    op.result_at(b, 0)
}

macro_rules! with_overflow {
    ($ir:ident, $op:expr, |$it:ident| $body:expr, $otherwise:expr) => {
        with_overflow!(@each $ir, $op, $it, $body, $otherwise, AddOp SubOp MulOp ShlOp TruncOp)
    };
    (@each $ir:ident, $op:expr, $it:ident, $body:expr, $otherwise:expr, $($kind:ident)*) => {
        $(if let Some($it) = $op.cast::<llvm::$kind>($ir) { $body } else)* { $otherwise }
    };
}

/// The ways in which the computation of `value` promises not to wrap. `or disjoint` is an addition that has both.
pub(crate) fn overflow(ir: &Ir, value: Value) -> Flags<Overflow> {
    let Some(op) = value.defining_op(ir) else { return Flags::NONE };
    let is_disjoint = || op.cast::<llvm::BitOrOp>(ir).is_some_and(|it| it.disjoint(ir));
    with_overflow!(ir, op, |it| it.overflow(ir), if is_disjoint() { both_flags() } else { Flags::NONE })
}

/// Sets the `overflow` flags of `op`, if it can have them.
pub(crate) fn set_overflow(ir: &mut Ir, op: Op, flags: Flags<Overflow>) {
    with_overflow!(ir, op, |it| it.set_overflow(ir, flags), ());
}

/// `nsw` and `nuw`.
pub(crate) fn both_flags() -> Flags<Overflow> {
    Flags::from(Overflow::Nsw) | Overflow::Nuw
}

/// Whether `value` is a `zext nneg`, which is also a `sext`.
pub(crate) fn extends_non_negative(ir: &Ir, value: Value) -> bool {
    value.defined_by::<llvm::ZExtOp>(ir).is_some_and(|it| it.non_negative(ir))
}
