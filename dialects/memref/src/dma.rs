//! Copies that run in the background.

use terrace_ir::indexing::verify_indices;
use terrace_ir::prelude::*;

use crate::access::{Element, print_element};
use crate::cast::skip_casts;

/// Starts to copy elements between buffers. [`DmaStartOp::parts`] tells the operands apart.
#[derive(Op)]
#[op(name = "memref.dma_start", verify, fold = skip_casts, syntax)]
pub struct DmaStart {
    arguments: Vec<Operand>,
}

/// The operands of a `memref.dma_start`. A place is a memref and an index per dimension.
#[derive(Debug)]
#[non_exhaustive]
pub struct Transfer<'a> {
    /// The first element that is read.
    pub source: (Value, &'a [Value]),
    /// The first element that is written.
    pub target: (Value, &'a [Value]),
    /// How many elements are copied.
    pub count: Value,
    /// The element that `memref.dma_wait` waits on.
    pub tag: (Value, &'a [Value]),
    /// Nothing, or the stride and the number of elements per stride.
    pub stride: &'a [Value],
}

impl DmaStartOp {
    /// The operands by their roles. That succeeds once the op is verified.
    pub fn parts<'a>(self, ir: &'a Ir) -> Option<Transfer<'a>> {
        let are_indices = |values: &[Value]| values.iter().all(|value| value.ty(ir) == Type::INDEX);
        let place = |operands: &'a [Value]| {
            let (&memref, rest) = operands.split_first()?;
            let (indices, rest) = rest.split_at_checked(memref.ty(ir).rank(ir))?;
            (memref.ty(ir).is::<AnyMemRef>(ir) && are_indices(indices)).then_some(((memref, indices), rest))
        };
        let (source, rest) = place(self.arguments(ir))?;
        let (target, rest) = place(rest)?;
        let (&count, rest) = rest.split_first()?;
        let (tag, stride) = place(rest)?;
        let fits = are_indices(&[count]) && are_indices(stride) && matches!(stride.len(), 0 | 2);
        fits.then_some(Transfer { source, target, count, tag, stride })
    }
}

impl Verify for DmaStartOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let expected = "expects an indexed source and target, a count, an indexed tag, and none or two stride operands";
        self.parts(ir).map(|_| ()).ok_or_else(|| self.error(ir, expected))
    }
}

impl Syntax for DmaStartOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let source = Element::parse(p)?;
        let target = p.expect(",").and_then(|()| Element::parse(p))?;
        let count = p.expect(",").and_then(|()| p.operand())?;
        let tag = p.expect(",").and_then(|()| Element::parse(p))?;
        let stride = if p.eat(",") { p.list(Parser::operand)? } else { Vec::new() };
        p.attr_dict(state)?;
        let mut next_type = |separator| p.expect(separator).and_then(|()| p.ty());
        let types = [next_type(":")?, next_type(",")?, next_type(",")?];
        source.add_to(p, state, types[0])?;
        target.add_to(p, state, types[1])?;
        p.add_operands_of(state, &[count], Type::INDEX)?;
        tag.add_to(p, state, types[2])?;
        p.add_operands_of(state, &stride, Type::INDEX)
    }

    fn print(self, p: &mut Printer) {
        let Transfer { source, target, count, tag, stride } = self.parts(p.ir()).expect("the op is verified");
        print_element(p.text(" "), source.0, source.1);
        print_element(p.text(", "), target.0, target.1);
        print_element(p.text(", ").value(count).text(", "), tag.0, tag.1);
        p.text_if(!stride.is_empty(), ", ").values(stride).attr_dict(*self, &[]);
        p.text(" : ").types_of(&[source.0, target.0, tag.0]);
    }
}

/// Waits for the copy of `count` elements that was started with the same tag.
#[derive(Op)]
#[op(name = "memref.dma_wait", verify, fold = skip_casts)]
#[op(format = "$tag `[` $indices `]` `,` $count attr-dict `:` type($tag)")]
pub struct DmaWait {
    tag: Operand<AnyMemRef>,
    indices: Vec<Operand<Index>>,
    count: Operand<Index>,
}

impl Verify for DmaWaitOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_indices(ir, *self, self.tag(ir), self.indices(ir))
    }
}
