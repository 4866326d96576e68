//! Structured control flow.
//!
//! The order of the blocks in a construct has a meaning. A selection has its header first and its merge block last.
//! A loop has an entry block, the header, the body, the continue construct, and the merge block. The merge block holds
//! only a `spirv.mlir.merge`, and what follows it in a binary follows the op here.

use smallvec::SmallVec;
use terrace_ir::prelude::*;

use super::{JumpOp, SwitchOp};
use crate::agree;
use crate::enums::{self, Kind, LOOP_CONTROL, SELECTION_CONTROL};

/// An `if` or a `switch`.
#[derive(Op)]
#[op(name = "spirv.mlir.selection", traits(RecursiveMemoryEffects, NoRegionArguments, FixedBlocks), syntax, verify)]
#[op(no_builder)]
pub struct Selection {
    selection_control: enums::SelectionControl,
    outputs: Vec<Output>,
    body: Region,
}

/// A loop.
#[derive(Op)]
#[op(name = "spirv.mlir.loop", traits(NoRegionArguments, FixedBlocks), syntax, verify, no_builder)]
pub struct Loop {
    loop_control: enums::LoopControl,
    /// The literals that the control takes, such as the length for `DependencyLength`.
    control_parameters: Option<Vec<i32>>,
    /// How many blocks the continue construct has, if not one.
    continue_blocks: Option<i32>,
    /// Whether, in a binary, the branches to the block that starts with this op go straight to the header.
    direct_entry: Flag,
    outputs: Vec<Output>,
    body: Region,
}

fn parse_construct(parser: &mut Parser, state: &mut OpState, control: &'static Kind) -> Result<()> {
    let value = if parser.eat("control") { parser.between("(", ")", |parser| control.parse(parser))? } else { 0 };
    state.slots[0] = Some(control.attr(parser, value));
    if parser.eat("->") {
        state.types = parser.types()?;
    }
    parser.attr_dict_with_keyword(state)?;
    state.regions.push(parser.region()?);
    Ok(())
}

fn print_construct(printer: &mut Printer, op: Op, control: &Kind) {
    let ir = printer.ir();
    if let Some(attr) = op.slots(ir)[0].filter(|&attr| control.value_in(ir, attr) != Some(0)) {
        control.print_in(printer, " control(", attr, ")");
    }
    printer.text_if(!op.results(ir).is_empty(), " -> ").types(op.result_types(ir));
    printer.attr_dict_with_keyword(op, &[control.mnemonic()]).text(" ").body(op.region_at(ir, 0));
}

impl Syntax for SelectionOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        parse_construct(parser, state, &SELECTION_CONTROL)
    }

    fn print(self, printer: &mut Printer) {
        print_construct(printer, *self, &SELECTION_CONTROL);
    }
}

impl Syntax for LoopOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        parse_construct(parser, state, &LOOP_CONTROL)
    }

    fn print(self, printer: &mut Printer) {
        print_construct(printer, *self, &LOOP_CONTROL);
    }
}

/// Checks the merge block of a construct, and gives its blocks.
fn verify_merge(ir: &Ir, op: Op) -> Result<SmallVec<[Block; 8]>> {
    let mut blocks = SmallVec::new();
    op.region_at(ir, 0).blocks(ir).for_each(|block| blocks.push(block));
    let Some((last, others)) = blocks.split_last() else {
        ensure!(ir, op, op.results(ir).is_empty(), "cannot have results without a body");
        return Ok(blocks);
    };
    let merge = last.first_op(ir).filter(|first| first.is::<MergeOp>(ir));
    ensure!(ir, op, merge.is_some(), "last block must be the merge block with only one 'spirv.mlir.merge' op");
    let merges = |block: &Block| block.last_op(ir).is_some_and(|last| last.is::<MergeOp>(ir));
    ensure!(ir, op, !others.iter().any(merges), "should not have 'spirv.mlir.merge' op outside the merge block");
    ensure!(ir, op, !others.is_empty(), "must have a block before the merge block");
    let yields_results = merge.is_some_and(|merge| merge.operand_types(ir).eq(op.result_types(ir)));
    ensure!(ir, op, yields_results, "must have the types that its 'spirv.mlir.merge' yields");
    Ok(blocks)
}

impl Verify for SelectionOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_merge(ir, *self).map(drop)
    }
}

impl SelectionOp {
    /// Whether the header ends in a `spirv.Switch`.
    pub fn is_switch(self, ir: &Ir) -> bool {
        self.body(ir).entry(ir).and_then(|header| header.last_op(ir)).is_some_and(|op| op.is::<SwitchOp>(ir))
    }
}

impl Verify for LoopOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let parameters = LOOP_CONTROL.parameters(self.loop_control(ir)).len();
        let given = self.control_parameters(ir).map_or(0, |given| given.len());
        ensure!(ir, self, given >= parameters, "needs {parameters} `control_parameters` for its control");
        let blocks = verify_merge(ir, *self)?;
        let [entry, inner @ .., _] = &blocks[..] else { return Ok(()) };
        let enters = entry.last_op(ir).and_then(|op| op.cast::<JumpOp>(ir)).map(|jump| jump.target(ir));
        let has_header = enters.is_some() && enters.as_ref() == inner.first();
        ensure!(ir, self, has_header, "entry block must branch to the second block, which is the header");
        let count = self.continue_blocks(ir).unwrap_or(1) as usize;
        ensure!(ir, self, (1..=inner.len()).contains(&count), "has too few blocks for its continue construct");
        let (body, continuing) = inner.split_at(inner.len() - count);
        let goes_back = |block: &Block| block.successors(ir).contains(&inner[0]);
        ensure!(ir, self, continuing.iter().any(goes_back), "must have a continue block that branches to the header");
        ensure!(
            ir,
            self,
            !body.iter().any(goes_back),
            "can only branch to its header from its entry and continue blocks"
        );
        Ok(())
    }
}

impl LoopOp {
    /// The block that each iteration starts at.
    pub fn header(self, ir: &Ir) -> Option<Block> {
        self.body(ir).entry(ir)?.next(ir)
    }

    /// The first block of the continue construct. It may be the header.
    pub fn continue_target(self, ir: &Ir) -> Option<Block> {
        self.body(ir).blocks(ir).nth_back(self.continue_blocks(ir).unwrap_or(1) as usize)
    }

    /// Whether `op` is directly in a header that chooses between two blocks of the body. Only the block with the
    /// `OpLoopMerge` may do that, so no construct can be put in it.
    pub(crate) fn must_stay_whole(ir: &Ir, op: Op) -> bool {
        let Some(this) = op.parent(ir).and_then(|parent| parent.cast::<Self>(ir)) else { return false };
        let is_exit = |block: &Block| {
            [this.continue_target(ir), this.header(ir)].contains(&Some(*block)) || block.next(ir).is_none()
        };
        let header = this.header(ir).filter(|&header| op.parent_block(ir) == Some(header));
        header.is_some_and(|header| header.successors(ir).len() > 1 && !header.successors(ir).iter().any(is_exit))
    }

    /// Whether `op` is in the continue construct of any loop around it.
    pub(crate) fn is_in_continue_construct(ir: &Ir, op: Op) -> bool {
        op.ancestors(ir).filter_map(|outer| outer.cast::<Self>(ir)).any(|this| {
            std::iter::successors(this.continue_target(ir), |block| block.next(ir))
                .any(|block| block.ancestor_of(ir, op).is_some())
        })
    }
}

/// Ends a construct, and gives its results.
#[derive(Op)]
#[op(name = "spirv.mlir.merge", traits(Pure, Terminator), parents("spirv.mlir.selection", "spirv.mlir.loop"))]
#[op(format = "attr-dict ($yielded^ `:` type($yielded))?", builder = merge)]
pub struct Merge {
    yielded: Vec<Operand>,
}

macro_rules! exits {
    ($($(#[$doc:meta])* $name:ident $wrapper:ident $text:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Op)]
        #[op(name = $text, traits(Terminator, EarlyExit), interfaces(EarlyExit), verify = verify_exit, no_builder)]
        #[op(format = "attr-dict ($passed^ `:` type($passed))?")]
        pub struct $name {
            passed: Vec<Operand>,
        }

        impl EarlyExit for $wrapper {
            fn exit_target(self, ir: &Ir) -> (Op, Place) {
                match exit_destination(ir, *self).and_then(|block| block.parent_region(ir)) {
                    Some(region) => (region.parent(ir).unwrap_or(*self), Place::Region(region)),
                    None => (*self, Place::Parent),
                }
            }
        }
    )*};
}

exits! {
    /// Branches from inside a selection to the merge block of the nearest loop.
    Break BreakOp "spirv.mlir.break",
    /// Branches from inside a selection to the continue target of the nearest loop.
    Continue ContinueOp "spirv.mlir.continue",
    /// Branches from inside a selection to the merge block of the nearest switch, with no loop between.
    BreakSwitch BreakSwitchOp "spirv.mlir.break_switch",
}

/// The block that `op` branches to, if it is a `spirv.mlir.break`, `continue` or `break_switch` in its place.
pub fn exit_destination(ir: &Ir, op: Op) -> Option<Block> {
    if !op.has(ir, Trait::EarlyExit) {
        return None;
    }
    let leaves_switch = op.is::<BreakSwitchOp>(ir);
    let mut construct = op.parent(ir)?;
    while construct.cast::<SelectionOp>(ir).is_some_and(|it| !(leaves_switch && it.is_switch(ir))) {
        construct = construct.parent(ir)?;
    }
    match construct.cast::<LoopOp>(ir) {
        Some(it) if op.is::<ContinueOp>(ir) => it.continue_target(ir),
        Some(it) if op.is::<BreakOp>(ir) => it.body(ir).last_block(ir),
        _ => construct.cast::<SelectionOp>(ir)?.body(ir).last_block(ir),
    }
}

fn verify_exit(ir: &Ir, op: Op) -> Result<()> {
    let Some(block) = exit_destination(ir, op) else { return Err(op.error(ir, "has no construct to leave")) };
    let fit = op.operands(ir).len() == block.args(ir).len()
        && op.operand_types(ir).zip(block.arg_types(ir)).all(|(passed, expected)| agree(ir, passed, expected));
    let expected = Type::display_list(ir, block.arg_types(ir));
    ensure!(ir, op, fit, "must pass the arguments of the block that it goes to: ({expected})");
    Ok(())
}
