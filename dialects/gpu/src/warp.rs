//! `gpu.warp_execute_on_lane_0`.

use terrace_ir::prelude::*;

/// Runs its body on the first lane of a warp alone. Vectors are whole inside, and spread over the lanes outside.
#[derive(Op)]
#[op(name = "gpu.warp_execute_on_lane_0", traits(RecursiveMemoryEffects), terminator = "gpu.yield", syntax, verify)]
pub struct WarpExecuteOnLane0 {
    lane: Operand<Index>,
    warp_size: i64,
    args: Vec<Operand>,
    results: Vec<Output>,
    body: SingleBlock,
}

impl Syntax for WarpExecuteOnLane0Op {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let (lane, size) = (p.between("(", ")", Parser::operand)?, p.between("[", "]", Parser::integer)?);
        p.add_operands_of(state, &[lane], Type::INDEX)?;
        state.set(p, Self::WARP_SIZE, size);
        if p.eat("args") {
            state.operands.extend(p.between("(", ")", Parser::typed_operands)?);
        }
        state.types = p.optional_arrow_types()?;
        let body = p.region()?;
        p.ensure_terminator(body);
        state.regions.push(body);
        p.attr_dict(state)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        p.text("(").value(self.lane(ir)).text(")[").int(self.warp_size(ir)).text("]");
        if let args @ [_, ..] = self.args(ir) {
            p.text(" args(").typed_values(args).text(")");
        }
        if !self.results(ir).is_empty() {
            p.text(" -> (").types(self.result_types(ir)).text(")");
        }
        p.text(" ").region(self.body(ir)).attr_dict(*self, &["warp_size"]);
    }
}

/// Whether `lanes` vectors of the type `part` make up one of the type `whole`, or the types are the same.
fn is_spread(ctx: &Context, whole: Type, part: Type, lanes: i64) -> bool {
    let alike = whole.is_vector(ctx)
        && part.is_vector(ctx)
        && whole.rank(ctx) == part.rank(ctx)
        && whole.element(ctx) == part.element(ctx);
    let mut sizes = whole.shape(ctx).iter().zip(part.shape(ctx));
    let times = |product: i64, (&whole, &part): (&i64, &i64)| (whole % part == 0).then(|| product * (whole / part));
    whole == part || (alike && sizes.try_fold(1, times) == Some(lanes))
}

impl Verify for WarpExecuteOnLane0Op {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (block, lanes) = (self.body(ir).block(ir), self.warp_size(ir));
        let (args, yielded) = (self.args(ir), block.last_op(ir).map_or(&[][..], |exit| exit.operands(ir)));
        ensure!(ir, self, args.len() == block.args(ir).len(), "expected same number op arguments and block arguments");
        ensure!(
            ir,
            self,
            yielded.len() == self.results(ir).len(),
            "expected same number of yield operands and return values"
        );
        for (whole, part) in block.args(ir).iter().chain(yielded).zip(args.iter().copied().chain(self.results(ir))) {
            let (whole, part) = (whole.ty(ir), part.ty(ir));
            let fits = is_spread(ir, whole, part, lanes);
            ensure!(
                ir,
                self,
                fits,
                "cannot spread '{}' over {lanes} lanes as '{}'",
                whole.display(ir),
                part.display(ir)
            );
        }
        Ok(())
    }
}
