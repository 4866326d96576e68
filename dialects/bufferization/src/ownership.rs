//! Copying and freeing buffers whose owner is only known at run time.

use terrace_ir::prelude::*;
use terrace_memref as memref;

/// Gives a new buffer with the elements of `input`.
#[derive(Op)]
#[op(name = "bufferization.clone", verify, fold, format = "$input attr-dict `:` type($input) `to` type($output)")]
pub struct Clone {
    #[effects(read)]
    input: Operand<AnyRankedOrUnrankedMemRef>,
    #[effects(allocate, write)]
    output: Output<AnyRankedOrUnrankedMemRef>,
}

impl Verify for CloneOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (from, to) = (self.input(ir).ty(ir), self.output(ir).ty(ir));
        let shapes = from.ranked_shape(ir).zip(to.ranked_shape(ir));
        let fits =
            from.element(ir) == to.element(ir) && shapes.is_none_or(|(a, b)| terrace_ir::shapes_compatible(a, b));
        ensure!(ir, self, fits, "cannot copy a `{}` to a `{}`", from.display(ir), to.display(ir));
        Ok(())
    }
}

impl Fold for CloneOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        Folded::with_operands(ir, *self, |_, input| memref::relaxed_source(ir, input))
    }
}

/// Frees, once each, the buffers of `memrefs` whose conditions hold and that none of `retained` views.
///
/// For each retained value, the result tells whether it views a buffer whose condition held.
#[derive(Op)]
#[op(name = "bufferization.dealloc", infer, verify, canonicalize = dealloc_patterns)]
#[op(format = "(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?
    (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict")]
pub struct Dealloc {
    memrefs: Vec<Operand<AnyRankedOrUnrankedMemRef>>,
    conditions: Vec<Operand<I1>>,
    retained: Vec<Operand<AnyRankedOrUnrankedMemRef>>,
    ownerships: Vec<Output<I1>>,
}

impl InferTypes for DeallocOp {
    fn infer_types(self, ir: &Ir) -> Result<Types> {
        Ok(self.retained(ir).iter().map(|_| Type::I1).collect())
    }
}

impl Verify for DeallocOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (buffers, conditions) = (self.memrefs(ir).len(), self.conditions(ir).len());
        ensure!(ir, self, buffers == conditions, "has {conditions} conditions for {buffers} buffers");
        Ok(())
    }
}

/// Adds the canonicalizations of `bufferization.dealloc`.
pub fn dealloc_patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, op: DeallocOp| {
        let pairs = op.memrefs(ir).iter().copied().zip(op.conditions(ir).iter().copied());
        let (memrefs, conditions): (Vec<_>, Vec<_>) = pairs.filter(|(_, it)| it.constant_i64(ir) != Some(0)).unzip();
        require(memrefs.is_empty() || memrefs.len() < op.memrefs(ir).len(), "each condition may hold")?;
        Ok((memrefs, conditions))
    };
    set.add_fn("conditions that never hold", find, |b, op: DeallocOp, (memrefs, conditions): (Vec<_>, Vec<_>)| {
        if memrefs.is_empty() {
            let unowned: Vec<_> = op.results(b).iter().map(|_| terrace_arith::const_int(b, Type::I1, 0)).collect();
            b.replace_op(*op, &unowned);
        } else {
            op.set_memrefs(b, &memrefs);
            op.set_conditions(b, &conditions);
        }
        Ok(())
    });
}
