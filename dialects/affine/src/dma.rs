//! Transfers between memrefs that run beside the program.
//!
//! These ops have one flat list of operands: for each *place* a memref and the operands of its map, then the counts.
//! The maps are ordinary attributes rather than inherent ones, which is how mlir-opt prints them in the generic form.

use terrace_ir::prelude::*;

use crate::Applied;
use crate::access::verify_subscripts;
use crate::syntax::{parse_element, print_element};
use crate::validity::survive_inlining;

/// Starts to copy a number of elements from a source to a target, and signals a tag when that is done.
///
/// The counts are the number of elements and, optionally, a stride and the number of elements per stride.
#[derive(Op)]
#[op(name = "affine.dma_start", interfaces(Transfer, Inlining), syntax(parse_dma, print_dma), verify = verify_dma, no_builder)]
pub struct DmaStart {
    inputs: Vec<Operand>,
}

/// Waits until the transfer of a number of elements has signalled a tag.
#[derive(Op)]
#[op(name = "affine.dma_wait", interfaces(Transfer, Inlining), syntax(parse_dma, print_dma), verify = verify_dma, no_builder)]
pub struct DmaWait {
    inputs: Vec<Operand>,
}

/// The operands of a transfer, sorted out.
#[derive(Debug)]
#[non_exhaustive]
pub struct TransferOperands {
    /// Each memref with its subscripts: the source, the target and the tag, or the tag alone.
    pub places: Vec<(Value, Applied)>,
    /// The number of elements, and perhaps a stride and the number of elements per stride.
    pub counts: Vec<Value>,
}

/// `affine.dma_start` or `affine.dma_wait`.
#[interface]
pub trait Transfer {
    /// The operands by their roles; `None` if they do not fit the maps, which the verifier rules out.
    fn sorted_operands(self, ir: &Ir) -> Option<TransferOperands> {
        let (mut rest, mut places) = (self.op().operands(ir), Vec::new());
        for name in map_names(self.op().def(ir)) {
            let map = self.op().attr(ir, name)?.as_affine_map(ir)?;
            let place;
            (place, rest) = rest.split_at_checked(1 + map.inputs(ir))?;
            places.push((place[0], Applied::new(map, &place[1..])));
        }
        let strided = rest.len() == 3 && places.len() == 3;
        (rest.len() == 1 || strided).then(|| TransferOperands { places, counts: rest.to_vec() })
    }
}

macro_rules! transfers {
    ($($op:ident)*) => {$(
        impl Transfer for $op {}

        impl Inlining for $op {
            fn can_inline(self, ir: &Ir, call: Op) -> bool {
                let mut places = self.sorted_operands(ir).into_iter().flat_map(|operands| operands.places);
                places.all(|(_, subscripts)| survive_inlining(ir, call, &subscripts.operands))
            }
        }
    )*};
}

transfers!(DmaStartOp DmaWaitOp);

fn map_names(def: &terrace_ir::def::OpDef) -> &'static [&'static str] {
    if def == DmaStartOp::DEF { &["src_map", "dst_map", "tag_map"] } else { &["tag_map"] }
}

fn sorted_operands(ir: &Ir, op: Op) -> Option<TransferOperands> {
    op.cast::<TransferOp>(ir)?.sorted_operands(ir)
}

fn verify_dma(ir: &Ir, op: Op) -> Result<()> {
    let Some(TransferOperands { places, counts }) = sorted_operands(ir, op) else {
        let names = map_names(op.def(ir)).join("`, `");
        return Err(op.error(ir, format!("expects the affine maps `{names}`, and operands that fit them")));
    };
    for (memref, subscripts) in &places {
        ensure!(ir, op, memref.ty(ir).is::<AnyMemRef>(ir), "expects a memref, found `{}`", memref.ty(ir).display(ir));
        verify_subscripts(ir, op, *memref, subscripts)?;
    }
    ensure!(ir, op, counts.iter().all(|count| count.ty(ir) == Type::INDEX), "expects its counts to be of type `index`");
    Ok(())
}

fn parse_dma(parser: &mut Parser, state: &mut OpState) -> Result<()> {
    let mut places = Vec::new();
    for _ in map_names(state.def) {
        places.push(parse_element(parser)?);
        parser.expect(",")?;
    }
    let counts = parser.list(|parser| parser.operand())?;
    for (position, ((memref, subscripts), name)) in places.into_iter().zip(map_names(state.def)).enumerate() {
        parser.expect(if position == 0 { ":" } else { "," })?;
        let ty = parser.ty()?;
        state.operands.push(parser.resolve(memref, ty)?);
        state.operands.extend(subscripts.operands);
        state.add_attrs(parser, &[(Name::new(parser, name), subscripts.map.attr())]);
    }
    parser.add_operands_of(state, &counts, Type::INDEX)
}

fn print_dma(printer: &mut Printer, op: Op) {
    let ir = printer.ir();
    let TransferOperands { places, counts } = sorted_operands(ir, op).expect("the op has been verified");
    for (memref, subscripts) in &places {
        print_element(printer.text(" "), *memref, subscripts);
        printer.text(",");
    }
    printer.text(" ").values(&counts).text(" : ").types(places.iter().map(|(memref, _)| memref.ty(ir)));
}
