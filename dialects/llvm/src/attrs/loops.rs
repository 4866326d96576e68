//! Hints about the loop that a branch closes. A `followup` hint applies to a loop that the transformation leaves.

use terrace_ir::prelude::*;

use super::{AccessGroupAttr, named_for_kind};

/// All hints about one loop.
#[derive(Attr)]
#[attribute(name = "llvm.loop_annotation", format = "`<` struct(params) `>`", alias)]
pub struct LoopAnnotation {
    #[attr(name = "disableNonforced")]
    disable_nonforced: Option<bool>,
    vectorize: Option<LoopVectorizeAttr>,
    interleave: Option<LoopInterleaveAttr>,
    unroll: Option<LoopUnrollAttr>,
    #[attr(name = "unrollAndJam")]
    unroll_and_jam: Option<LoopUnrollAndJamAttr>,
    licm: Option<LoopLicmAttr>,
    distribute: Option<LoopDistributeAttr>,
    pipeline: Option<LoopPipelineAttr>,
    peeled: Option<LoopPeeledAttr>,
    unswitch: Option<LoopUnswitchAttr>,
    #[attr(name = "mustProgress")]
    must_progress: Option<bool>,
    #[attr(name = "isVectorized")]
    is_vectorized: Option<bool>,
    #[attr(name = "startLoc")]
    start_loc: Option<Loc>,
    #[attr(name = "endLoc")]
    end_loc: Option<Loc>,
    #[attr(name = "parallelAccesses")]
    parallel_accesses: Option<Vec<AccessGroupAttr>>,
}

/// How a loop is vectorized.
#[derive(Attr)]
#[attribute(name = "llvm.loop_vectorize", format = "`<` struct(params) `>`", alias)]
pub struct LoopVectorize {
    disable: Option<bool>,
    #[attr(name = "predicateEnable")]
    predicate_enable: Option<bool>,
    #[attr(name = "scalableEnable")]
    scalable_enable: Option<bool>,
    width: Option<IntAttr>,
    #[attr(name = "followupVectorized")]
    followup_vectorized: Option<LoopAnnotationAttr>,
    #[attr(name = "followupEpilogue")]
    followup_epilogue: Option<LoopAnnotationAttr>,
    #[attr(name = "followupAll")]
    followup_all: Option<LoopAnnotationAttr>,
}

/// How a loop is interleaved.
#[derive(Attr)]
#[attribute(name = "llvm.loop_interleave", format = "`<` struct(params) `>`", alias)]
pub struct LoopInterleave {
    count: IntAttr,
}

/// How a loop is unrolled.
#[derive(Attr)]
#[attribute(name = "llvm.loop_unroll", format = "`<` struct(params) `>`", alias)]
pub struct LoopUnroll {
    disable: Option<bool>,
    count: Option<IntAttr>,
    #[attr(name = "runtimeDisable")]
    runtime_disable: Option<bool>,
    full: Option<bool>,
    #[attr(name = "followupUnrolled")]
    followup_unrolled: Option<LoopAnnotationAttr>,
    #[attr(name = "followupRemainder")]
    followup_remainder: Option<LoopAnnotationAttr>,
    #[attr(name = "followupAll")]
    followup_all: Option<LoopAnnotationAttr>,
}

/// How a loop is unrolled and jammed.
#[derive(Attr)]
#[attribute(name = "llvm.loop_unroll_and_jam", format = "`<` struct(params) `>`", alias)]
pub struct LoopUnrollAndJam {
    disable: Option<bool>,
    count: Option<IntAttr>,
    #[attr(name = "followupOuter")]
    followup_outer: Option<LoopAnnotationAttr>,
    #[attr(name = "followupInner")]
    followup_inner: Option<LoopAnnotationAttr>,
    #[attr(name = "followupRemainderOuter")]
    followup_remainder_outer: Option<LoopAnnotationAttr>,
    #[attr(name = "followupRemainderInner")]
    followup_remainder_inner: Option<LoopAnnotationAttr>,
    #[attr(name = "followupAll")]
    followup_all: Option<LoopAnnotationAttr>,
}

/// How a loop is rid of invariant code.
#[derive(Attr)]
#[attribute(name = "llvm.loop_licm", format = "`<` struct(params) `>`", alias)]
pub struct LoopLicm {
    disable: Option<bool>,
    #[attr(name = "versioningDisable")]
    versioning_disable: Option<bool>,
}

/// How a loop is split into several.
#[derive(Attr)]
#[attribute(name = "llvm.loop_distribute", format = "`<` struct(params) `>`", alias)]
pub struct LoopDistribute {
    disable: Option<bool>,
    #[attr(name = "followupCoincident")]
    followup_coincident: Option<LoopAnnotationAttr>,
    #[attr(name = "followupSequential")]
    followup_sequential: Option<LoopAnnotationAttr>,
    #[attr(name = "followupFallback")]
    followup_fallback: Option<LoopAnnotationAttr>,
    #[attr(name = "followupAll")]
    followup_all: Option<LoopAnnotationAttr>,
}

/// How a loop is pipelined.
#[derive(Attr)]
#[attribute(name = "llvm.loop_pipeline", format = "`<` struct(params) `>`", alias)]
pub struct LoopPipeline {
    disable: Option<bool>,
    #[attr(name = "initiationinterval")]
    initiation_interval: Option<IntAttr>,
}

/// How a loop is peeled.
#[derive(Attr)]
#[attribute(name = "llvm.loop_peeled", format = "`<` struct(params) `>`", alias)]
pub struct LoopPeeled {
    count: Option<IntAttr>,
}

/// How a loop is unswitched.
#[derive(Attr)]
#[attribute(name = "llvm.loop_unswitch", format = "`<` struct(params) `>`", alias)]
pub struct LoopUnswitch {
    #[attr(name = "partialDisable")]
    partial_disable: Option<bool>,
}

named_for_kind!(
    LoopAnnotationAttr,
    LoopVectorizeAttr,
    LoopInterleaveAttr,
    LoopUnrollAttr,
    LoopUnrollAndJamAttr,
    LoopLicmAttr,
    LoopDistributeAttr,
    LoopPipelineAttr,
    LoopPeeledAttr,
    LoopUnswitchAttr
);
