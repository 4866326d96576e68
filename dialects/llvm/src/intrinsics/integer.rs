//! Functions of integers, which work lane by lane on vectors.

use terrace_ir::prelude::*;

use super::{generic_intrinsics, intrinsics};
use crate::ops::with_flag;
use crate::{Ints, StructType};

intrinsics! {
    [SameOperandsAndResultType] {
        input: Operand<Ints>,
        result: Output<Ints>,
    }
    /// The number of bits that are set.
    CtPop "llvm.intr.ctpop" ctpop;
    /// The bits in reverse order.
    BitReverse "llvm.intr.bitreverse" bitreverse;
    /// The bytes in reverse order.
    ByteSwap "llvm.intr.bswap" bswap;
}

generic_intrinsics! {
    [SameOperandsAndResultType] {
        input: Operand<Ints>,
        is_zero_poison: bool,
        result: Output<Ints>,
    }
    /// The number of zeros above the highest bit that is set.
    Ctlz "llvm.intr.ctlz" ctlz;
    /// The number of zeros below the lowest bit that is set.
    Cttz "llvm.intr.cttz" cttz;
}

generic_intrinsics! {
    [SameOperandsAndResultType] {
        input: Operand<Ints>,
        is_int_min_poison: bool,
        result: Output<Ints>,
    }
    /// The magnitude of a signed integer.
    Abs "llvm.intr.abs" abs;
}

intrinsics! {
    [SameOperandsAndResultType] {
        lhs: Operand<Ints>,
        rhs: Operand<Ints>,
        result: Output<Ints>,
    }
    /// The lesser of signed integers.
    SMin "llvm.intr.smin" smin;
    /// The greater of signed integers.
    SMax "llvm.intr.smax" smax;
    /// The lesser of unsigned integers.
    UMin "llvm.intr.umin" umin;
    /// The greater of unsigned integers.
    UMax "llvm.intr.umax" umax;
    /// Adds signed integers, stopping at the ends of their range.
    SAddSat "llvm.intr.sadd.sat" sadd_sat;
    /// Adds unsigned integers, stopping at the end of their range.
    UAddSat "llvm.intr.uadd.sat" uadd_sat;
    /// Subtracts signed integers, stopping at the ends of their range.
    SSubSat "llvm.intr.ssub.sat" ssub_sat;
    /// Subtracts unsigned integers, stopping at zero.
    USubSat "llvm.intr.usub.sat" usub_sat;
    /// Shifts a signed integer left, stopping at the ends of its range.
    SShlSat "llvm.intr.sshl.sat" sshl_sat;
    /// Shifts an unsigned integer left, stopping at the end of its range.
    UShlSat "llvm.intr.ushl.sat" ushl_sat;
}

intrinsics! {
    [SameTypeOperands] {
        lhs: Operand<Ints>,
        rhs: Operand<Ints>,
        result: Output<Ints>,
    }
    /// -1, 0 or 1, as the signed `lhs` is less than, equal to or greater than `rhs`.
    SCmp "llvm.intr.scmp" scmp;
    /// -1, 0 or 1, as the unsigned `lhs` is less than, equal to or greater than `rhs`.
    UCmp "llvm.intr.ucmp" ucmp;
}

intrinsics! {
    [SameOperandsAndResultType] {
        high: Operand<Ints>,
        low: Operand<Ints>,
        amount: Operand<Ints>,
        result: Output<Ints>,
    }
    /// The high half of two joined integers, shifted left modulo their width.
    FunnelShl "llvm.intr.fshl" fshl;
    /// The low half of two joined integers, shifted right modulo their width.
    FunnelShr "llvm.intr.fshr" fshr;
}

generic_intrinsics! {
    [SameTypeOperands] {
        lhs: Operand<Ints>,
        rhs: Operand<Ints>,
        #[type_of(lhs, via = with_flag)] result: Output<StructType>,
    }
    /// The sum, and whether it wrapped as a signed integer.
    SAddWithOverflow "llvm.intr.sadd.with.overflow" sadd_with_overflow;
    /// The sum, and whether it wrapped as an unsigned integer.
    UAddWithOverflow "llvm.intr.uadd.with.overflow" uadd_with_overflow;
    /// The difference, and whether it wrapped as a signed integer.
    SSubWithOverflow "llvm.intr.ssub.with.overflow" ssub_with_overflow;
    /// The difference, and whether it wrapped as an unsigned integer.
    USubWithOverflow "llvm.intr.usub.with.overflow" usub_with_overflow;
    /// The product, and whether it wrapped as a signed integer.
    SMulWithOverflow "llvm.intr.smul.with.overflow" smul_with_overflow;
    /// The product, and whether it wrapped as an unsigned integer.
    UMulWithOverflow "llvm.intr.umul.with.overflow" umul_with_overflow;
}
