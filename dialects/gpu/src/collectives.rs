//! What the threads of a block or a subgroup do together.

use terrace_arith::AtomicRmwKind;
use terrace_ir::prelude::*;

use crate::LaunchOp;

/// An integer or a float.
pub type Number = Or<AnyInteger, AnyFloat>;
/// An integer or a float, or a vector of them with one dimension.
pub(crate) type NumberOrRow = Or<Number, And<VectorOf<Number>, Rank<1>>>;

/// Waits until all threads of the block have come here, and makes their writes visible to each other.
#[derive(Op)]
#[op(name = "gpu.barrier", format = "attr-dict", canonicalize(MergeBarriers))]
#[non_exhaustive]
pub struct Barrier {}

/// Erases a barrier that another follows at once.
struct MergeBarriers;

impl Pattern for MergeBarriers {
    type Root = BarrierOp;
    type Match = ();

    fn find(&self, ir: &Ir, barrier: BarrierOp) -> Result<(), Declined> {
        require(barrier.next(ir).is_some_and(|next| next.is::<BarrierOp>(ir)), "no barrier follows")
    }

    fn apply(&self, b: &mut Builder, barrier: BarrierOp, (): ()) -> Result<()> {
        b.erase_op(*barrier);
        Ok(())
    }
}

/// Ends a region of a `gpu` op, and hands its operands to that op.
#[derive(Op)]
#[op(name = "gpu.yield", traits(Pure, Terminator, ReturnLike), builder = yield_)]
#[op(format = "attr-dict ($values^ `:` type($values))?")]
pub struct Yield {
    values: Vec<Operand>,
}

/// How the values of several threads are combined. Most are named for their `arith` op.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "gpu.all_reduce_op", storage = i32, format = "$value")]
#[allow(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum Reduction {
    Add,
    Mul,
    Minui,
    Minsi,
    Minnumf,
    Maxui,
    Maxsi,
    Maxnumf,
    And,
    Or,
    Xor,
    Minimumf,
    Maximumf,
}

impl Reduction {
    /// The same operation on values of type `ty`, as `arith` names it.
    pub fn for_type(self, ctx: &Context, ty: Type) -> AtomicRmwKind {
        let is_float = ty.element(ctx).is_float(ctx);
        match self {
            Self::Add if is_float => AtomicRmwKind::Addf,
            Self::Add => AtomicRmwKind::Addi,
            Self::Mul if is_float => AtomicRmwKind::Mulf,
            Self::Mul => AtomicRmwKind::Muli,
            Self::Minui => AtomicRmwKind::Minu,
            Self::Minsi => AtomicRmwKind::Mins,
            Self::Minnumf => AtomicRmwKind::Minnumf,
            Self::Maxui => AtomicRmwKind::Maxu,
            Self::Maxsi => AtomicRmwKind::Maxs,
            Self::Maxnumf => AtomicRmwKind::Maxnumf,
            Self::And => AtomicRmwKind::Andi,
            Self::Or => AtomicRmwKind::Ori,
            Self::Xor => AtomicRmwKind::Xori,
            Self::Minimumf => AtomicRmwKind::Minimumf,
            Self::Maximumf => AtomicRmwKind::Maximumf,
        }
    }

    fn verify(self, ir: &Ir, op: Op, ty: Type) -> Result<()> {
        let suits = self.for_type(ir, ty).suits(ir, ty.element(ir));
        ensure!(
            ir,
            op,
            suits,
            "`{}` reduction operation is not compatible with type '{}'",
            self.keyword(),
            ty.display(ir)
        );
        Ok(())
    }
}

/// The keyword of a [`Reduction`], if there is one.
struct OptionalReduction;

impl Directive for OptionalReduction {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        if p.peek_keyword().is_some() {
            let reduction = p.enum_case::<Reduction>()?;
            args.set::<Reduction>(p, 0, reduction);
        }
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        if let Some(reduction) = args.get::<Reduction>(0) {
            p.text(" ").enum_case(reduction);
        }
    }
}

/// Marks `op` as reached by all threads, if it stands in the first block of a launch.
fn mark_uniform(ir: &Ir, op: Op, uniform: terrace_ir::def::Slot<Flag>) -> Option<Folded> {
    let is_reached_by_all = op.parent(ir)?.is::<LaunchOp>(ir) && op.parent_block(ir)?.is_entry(ir);
    let mark = move |ir: &mut Ir| ir.set_slot(op, uniform.index(), Some(Attr::UNIT));
    let is_new = is_reached_by_all && op.attr(ir, "uniform").is_none();
    is_new.then(|| Folded::InPlace(Box::new(mark)))
}

/// Combines a value of each thread of the block, by a known operation or by its region, and gives all the result.
#[derive(Op)]
#[op(name = "gpu.all_reduce", traits(SameOperandsAndResultType, IsolatedFromAbove), verify, fold)]
#[op(format = "custom<OptionalReduction>($reduction) $value (`uniform` $uniform^)? $body attr-dict `:`
    functional-type(operands, results)")]
pub struct AllReduce {
    value: Operand<Number>,
    #[attr(name = "op", build)]
    reduction: Option<Reduction>,
    /// Whether all threads reach it together, or none does.
    uniform: Flag,
    result: Output<Number>,
    body: Region,
}

impl Verify for AllReduceOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (body, ty) = (self.body(ir), self.result(ir).ty(ir));
        let has_one_way = body.is_empty(ir) == self.reduction(ir).is_some();
        ensure!(ir, self, has_one_way, "expected either an op attribute or a non-empty body");
        if let Some(reduction) = self.reduction(ir) {
            return reduction.verify(ir, *self, ty);
        }
        ensure!(
            ir,
            self,
            body.block(ir).arg_types(ir).eq([ty, ty]),
            "expected two region arguments of the result type"
        );
        let mut exits = body.blocks(ir).filter_map(|block| block.last_op(ir)?.cast::<YieldOp>(ir)).peekable();
        ensure!(ir, self, exits.peek().is_some(), "expected gpu.yield op in region");
        ensure!(
            ir,
            self,
            exits.all(|exit| exit.operand_types(ir).eq([ty])),
            "expected one gpu.yield operand of the result type"
        );
        Ok(())
    }
}

impl Fold for AllReduceOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        mark_uniform(ir, *self, Self::UNIFORM)
    }
}

/// Combines a value of each thread of the subgroup, or of each cluster of its threads.
#[derive(Op)]
#[op(name = "gpu.subgroup_reduce", traits(SameOperandsAndResultType), verify, fold)]
#[op(format = "custom<OptionalReduction>($reduction) $value (`uniform` $uniform^)?
    (`cluster` `(` `size` `=` $cluster_size^ (`,` `stride` `=` $cluster_stride^)? `)`)?
    attr-dict `:` functional-type(operands, results)")]
pub struct SubgroupReduce {
    value: Operand<NumberOrRow>,
    #[attr(name = "op")]
    reduction: Reduction,
    /// Whether all threads reach it together, or none does.
    uniform: Flag,
    /// How many threads a cluster has.
    cluster_size: Option<i32>,
    /// How far apart the threads of a cluster are.
    #[attr(default = 1)]
    cluster_stride: i32,
    result: Output<NumberOrRow>,
}

impl Verify for SubgroupReduceOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (ty, size, stride) = (self.result(ir).ty(ir), self.cluster_size(ir), self.cluster_stride(ir));
        ensure!(ir, self, ty.scalable_dims(ir).is_empty(), "is not compatible with scalable vector types");
        self.reduction(ir).verify(ir, *self, ty)?;
        ensure!(
            ir,
            self,
            size.is_some() || stride == 1,
            "cluster stride can only be specified if cluster size is specified"
        );
        for (name, number) in [("size", size.unwrap_or(1)), ("stride", stride)] {
            ensure!(ir, self, (number as u32).is_power_of_two(), "cluster {name} {number} is not a power of two");
        }
        Ok(())
    }
}

impl Fold for SubgroupReduceOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        if self.cluster_size(ir) == Some(1) {
            Some(self.value(ir).into())
        } else {
            mark_uniform(ir, *self, Self::UNIFORM)
        }
    }
}

/// Which lane a shuffle reads, given the thread's own lane and an offset.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "gpu.shuffle_mode", storage = i32, format = "$value")]
pub enum ShuffleMode {
    /// Their exclusive or.
    Xor,
    /// Their sum.
    Down,
    /// Their difference.
    Up,
    /// The offset itself.
    Idx,
}

/// Names the results of `gpu.shuffle` and `gpu.rotate`: `%shuffleResult, %valid`.
fn name_exchanged(ir: &Ir, op: Op, names: &mut ValueNames) {
    names.set(op.result_at(ir, 0), format!("{}Result", op.name(ir).trim_start_matches("gpu.")));
    names.set(op.result_at(ir, 1), "valid");
}

/// Reads the value of another lane among the first `width`, and says whether there is such a lane.
#[derive(Op)]
#[op(name = "gpu.shuffle", traits(Pure), names = name_exchanged)]
#[op(format = "$mode $value `,` $offset `,` $width attr-dict `:` type($value)")]
pub struct Shuffle {
    value: Operand<NumberOrRow>,
    offset: Operand<I32>,
    width: Operand<I32>,
    mode: ShuffleMode,
    #[type_of(value)]
    result: Output<NumberOrRow>,
    valid: Output<I1>,
}

/// Reads the value of the lane `offset` further on, going round within `width` lanes.
#[derive(Op)]
#[op(name = "gpu.rotate", traits(Pure), names = name_exchanged, verify)]
#[op(format = "$value `,` $offset `,` $width attr-dict `:` type($value)")]
pub struct Rotate {
    value: Operand<NumberOrRow>,
    offset: i32,
    width: i32,
    #[type_of(value)]
    result: Output<NumberOrRow>,
    valid: Output<I1>,
}

impl Verify for RotateOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let width = self.width(ir);
        ensure!(ir, self, width > 0 && (width as u32).is_power_of_two(), "width must be a power of two");
        ensure!(ir, self, (0..width).contains(&self.offset(ir)), "offset must be in the range [0, {width})");
        Ok(())
    }
}

/// The lane that a broadcast reads.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "gpu.broadcast", storage = i32, format = "$value")]
#[non_exhaustive]
pub enum BroadcastFrom {
    /// The first of those that reach the op.
    FirstActiveLane,
    /// The one that an operand names.
    SpecificLane,
}

/// Gives each thread of the subgroup the value of one of them.
#[derive(Op)]
#[op(name = "gpu.subgroup_broadcast", traits(NoMemoryEffect), verify, fold)]
#[op(format = "$source `,` $broadcast_type ($lane^)? attr-dict `:` type($result)")]
pub struct SubgroupBroadcast {
    #[type_of(result)]
    source: Operand,
    lane: Option<Operand<I32>>,
    broadcast_type: BroadcastFrom,
    result: Output,
}

impl Verify for SubgroupBroadcastOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let needs_lane = self.broadcast_type(ir) == BroadcastFrom::SpecificLane;
        ensure!(ir, self, self.lane(ir).is_some() == needs_lane, "expects a lane exactly for `specific_lane`");
        Ok(())
    }
}

/// A value that was broadcast is the same in all lanes already.
impl Fold for SubgroupBroadcastOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        Some(self.source(ir).defined_by::<Self>(ir).filter(|&before| before != self)?.result(ir).into())
    }
}
