//! Atomic updates of one element.

use terrace_arith::AtomicRmwKind;
use terrace_ir::indexing::verify_indices;
use terrace_ir::prelude::*;

use crate::access::{Element, print_element};
use crate::cast::skip_casts;

type Number = Or<SignlessInteger, AnyFloat>;

/// Combines `value` with an element, atomically, and gives what the element was.
#[derive(Op)]
#[op(name = "memref.atomic_rmw", verify, fold = skip_casts)]
#[op(
    format = "$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` `->` type($result)"
)]
pub struct AtomicRmw {
    kind: AtomicRmwKind,
    #[type_of(memref, via = element_type)]
    value: Operand<Number>,
    #[effects(read, write)]
    memref: Operand<MemRefOf<Number>>,
    indices: Vec<Operand<Index>>,
    #[type_of(value)]
    result: Output<Number>,
}

impl Verify for AtomicRmwOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let ty = self.value(ir).ty(ir);
        let fits = self.kind(ir).suits(ir, ty);
        ensure!(ir, self, fits, "cannot combine values of type `{}` in this way", ty.display(ir));
        verify_indices(ir, *self, self.memref(ir), self.indices(ir))
    }
}

/// Replaces an element with what its body computes from it, atomically, and gives the new value.
#[derive(Op)]
#[op(name = "memref.generic_atomic_rmw", terminator = "memref.atomic_yield", verify, syntax)]
pub struct GenericAtomicRmw {
    #[effects(read, write)]
    memref: Operand<MemRefOf<Number>>,
    indices: Vec<Operand<Index>>,
    #[type_of(memref, via = element_type)]
    result: Output<Number>,
    body: SingleBlock,
}

impl Verify for GenericAtomicRmwOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (block, ty) = (self.body(ir).block(ir), self.result(ir).ty(ir));
        ensure!(
            ir,
            self,
            block.arg_types(ir).eq([ty]),
            "expects a body with one argument, of type `{}`",
            ty.display(ir)
        );
        if let Some(op) = block.ops(ir).find(|op| !op.has_no_effects(ir)) {
            return Err(op.error(ir, "has side effects, but the body of an atomic update may run more than once"));
        }
        verify_indices(ir, *self, self.memref(ir), self.indices(ir))
    }
}

impl Syntax for GenericAtomicRmwOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let (element, ty) = (Element::parse(p)?, p.colon_type()?);
        element.add_to(p, state, ty)?;
        state.types.push(ty.element(p));
        state.regions.push(p.region()?);
        p.attr_dict(state)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        print_element(p.text(" "), self.memref(ir), self.indices(ir));
        p.text(" : ")
            .ty(self.memref(ir).ty(ir))
            .text(" ")
            .region_with(self.body(ir), terrace_ir::print::RegionStyle::FULL);
        p.attr_dict(*self, &[]);
    }
}

/// Ends the body of a `memref.generic_atomic_rmw` with the new value.
#[derive(Op)]
#[op(name = "memref.atomic_yield", traits(Pure, Terminator, ReturnLike), parents("memref.generic_atomic_rmw"), verify)]
#[op(format = "$value attr-dict `:` type($value)")]
pub struct AtomicYield {
    value: Operand,
}

impl Verify for AtomicYieldOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (found, expected) = (self.value(ir).ty(ir), self.parent(ir).and_then(|op| op.result_types(ir).next()));
        ensure!(ir, self, Some(found) == expected, "yields `{}`, which is not the element type", found.display(ir));
        Ok(())
    }
}
