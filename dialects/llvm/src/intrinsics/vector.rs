//! Reductions, and other intrinsics that work across the lanes of a vector.

use terrace_ir::prelude::*;

use super::{generic_intrinsics, intrinsics};
use crate::{FastMath, Float, Lanes};

generic_intrinsics! {
    [] {
        input: Operand<Lanes<SignlessInteger>>,
        #[type_of(input, via = element_type)] result: Output,
    }
    /// The sum of the lanes.
    ReduceAdd "llvm.intr.vector.reduce.add" reduce_add;
    /// The product of the lanes.
    ReduceMul "llvm.intr.vector.reduce.mul" reduce_mul;
    /// The bitwise and of the lanes.
    ReduceAnd "llvm.intr.vector.reduce.and" reduce_and;
    /// The bitwise or of the lanes.
    ReduceOr "llvm.intr.vector.reduce.or" reduce_or;
    /// The bitwise exclusive or of the lanes.
    ReduceXor "llvm.intr.vector.reduce.xor" reduce_xor;
    /// The least lane, as a signed integer.
    ReduceSMin "llvm.intr.vector.reduce.smin" reduce_smin;
    /// The greatest lane, as a signed integer.
    ReduceSMax "llvm.intr.vector.reduce.smax" reduce_smax;
    /// The least lane, as an unsigned integer.
    ReduceUMin "llvm.intr.vector.reduce.umin" reduce_umin;
    /// The greatest lane, as an unsigned integer.
    ReduceUMax "llvm.intr.vector.reduce.umax" reduce_umax;
}

generic_intrinsics! {
    [] {
        #[type_of(input, via = element_type)] start: Operand,
        input: Operand<Lanes<Float>>,
        #[type_of(input, via = element_type)] result: Output,
        #[attr(name = "fastmathFlags", default)] fast_math: Flags<FastMath>,
    }
    /// Adds the lanes to `start`, in order unless the flags allow `reassoc`.
    ReduceFAdd "llvm.intr.vector.reduce.fadd" reduce_fadd;
    /// Multiplies `start` by the lanes, in order unless the flags allow `reassoc`.
    ReduceFMul "llvm.intr.vector.reduce.fmul" reduce_fmul;
}

intrinsics! {
    [] {
        input: Operand<Lanes<Float>>,
        #[type_of(input, via = element_type)] result: Output,
        #[attr(name = "fastmathFlags", default)] fast_math: Flags<FastMath>,
    }
    /// The least lane, ignoring NaNs.
    ReduceFMin "llvm.intr.vector.reduce.fmin" reduce_fmin;
    /// The greatest lane, ignoring NaNs.
    ReduceFMax "llvm.intr.vector.reduce.fmax" reduce_fmax;
    /// The least lane, or NaN if any is.
    ReduceFMinimum "llvm.intr.vector.reduce.fminimum" reduce_fminimum;
    /// The greatest lane, or NaN if any is.
    ReduceFMaximum "llvm.intr.vector.reduce.fmaximum" reduce_fmaximum;
}

/// The vector 0, 1, 2 and so on.
#[derive(Op)]
#[op(name = "llvm.intr.stepvector", traits(Pure), format = "attr-dict `:` type($result)", builder = stepvector)]
pub struct StepVector {
    result: Output<Lanes<SignlessInteger>>,
}

/// The mask of the lanes `i` for which `base + i` is less than `limit`.
#[derive(Op)]
#[op(name = "llvm.intr.get.active.lane.mask", traits(Pure), builder = active_lane_mask)]
#[op(format = "$base `,` $limit attr-dict `:` type($base) `,` type($limit) `to` type($result)")]
pub struct ActiveLaneMask {
    base: Operand<SignlessInteger>,
    limit: Operand<SignlessInteger>,
    result: Output<Lanes<I1>>,
}

/// The factor by which scalable vectors are longer than their types say.
#[derive(Op)]
#[op(name = "llvm.intr.vscale", builder = vscale)]
pub struct VScale {
    result: Output<SignlessInteger>,
}

/// The lanes of `source` from `position` on.
#[derive(Op)]
#[op(name = "llvm.intr.vector.extract", traits(Pure, SameOperandsAndResultElementType), builder = vector_extract)]
#[op(format = "$source `[` $position `]` attr-dict `:` type($result) `from` type($source)")]
pub struct VectorExtract {
    source: Operand<Lanes>,
    #[attr(name = "pos")]
    position: i64,
    result: Output<Lanes>,
}

/// `target` with its lanes from `position` on replaced by those of `source`.
#[derive(Op)]
#[op(name = "llvm.intr.vector.insert", traits(Pure, SameOperandsAndResultElementType), builder = vector_insert)]
#[op(format = "$source `,` $target `[` $position `]` attr-dict `:` type($source) `into` type($result)")]
pub struct VectorInsert {
    target: Operand<Lanes>,
    source: Operand<Lanes>,
    #[attr(name = "pos")]
    position: i64,
    #[type_of(target)]
    result: Output<Lanes>,
}
