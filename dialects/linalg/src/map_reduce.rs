//! `linalg.map` and `linalg.reduce`, whose bodies are given and whose maps are implied.
//!
//! A body of one op can be written as that op's name in braces, before the operands.

use terrace_ir::prelude::*;

use crate::permute::{are_distinct_dims, other_dims, require_shape};
use crate::{IteratorType, Linalg, TensorOrMemRef, syntax};

/// Applies its body to the corresponding elements of operands of one shape.
#[derive(Op)]
#[op(name = "linalg.map", traits(RecursiveMemoryEffects), interfaces(Linalg), syntax, verify, names)]
pub struct Map {
    inputs: Vec<Operand<TensorOrMemRef>>,
    init: Operand<TensorOrMemRef>,
    result: Vec<Output<AnyTensor>>,
    mapper: SingleBlock,
}

impl Linalg for MapOp {
    fn indexing_maps(self, ir: &Ir) -> Vec<AffineMap> {
        vec![AffineMap::identity(ir, self.init(ir).ty(ir).rank(ir)); self.operands(ir).len()]
    }

    fn iterator_types(self, ir: &Ir) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; self.init(ir).ty(ir).rank(ir)]
    }
}

impl Verify for MapOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let shape = self.init(ir).ty(ir).shape(ir);
        self.inputs(ir).iter().try_for_each(|&input| require_shape(ir, self.op(), "input", input, shape))?;
        crate::verify::structured(ir, self.op())
    }
}

impl NameValues for MapOp {
    fn name_values(self, ir: &Ir, names: &mut ValueNames) {
        self.results(ir).iter().take(1).for_each(|result| names.set(result, "mapped"));
        syntax::name_arguments(ir, self.op(), "init", names);
    }
}

impl Syntax for MapOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        parse(p, state, None, map_operands)
    }

    fn print(self, p: &mut Printer) {
        print(p, self.op(), map_operands, |p| {
            syntax::print_operands(p, self.op());
            p.attr_dict(self.op(), &[]);
        });
    }
}

fn map_operands(args: &[Value]) -> Vec<Value> {
    args[..args.len() - 1].to_vec()
}

/// Folds the listed `dimensions` of its inputs into its inits, with its body.
#[derive(Op)]
#[op(name = "linalg.reduce", traits(RecursiveMemoryEffects, SameVariadicOperandSize), interfaces(Linalg))]
#[op(syntax, verify, names)]
pub struct Reduce {
    inputs: Vec<Operand<TensorOrMemRef>>,
    inits: Vec<Operand<TensorOrMemRef>>,
    reduced: Vec<Output<AnyTensor>>,
    dimensions: Array<i64>,
    combiner: SingleBlock,
}

impl ReduceOp {
    fn output_map(self, ir: &Ir) -> AffineMap {
        let rank = self.inputs(ir).first().map_or(0, |input| input.ty(ir).rank(ir));
        AffineMap::projection(ir, rank, other_dims(self.dimensions(ir), rank))
    }
}

impl Linalg for ReduceOp {
    fn indexing_maps(self, ir: &Ir) -> Vec<AffineMap> {
        let (output, count) = (self.output_map(ir), self.inputs(ir).len());
        [vec![AffineMap::identity(ir, output.dims(ir)); count], vec![output; count]].concat()
    }

    fn iterator_types(self, ir: &Ir) -> Vec<IteratorType> {
        crate::iterators_for_output(ir, self.output_map(ir))
    }
}

impl Verify for ReduceOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let Some(first) = self.inputs(ir).first() else { return Err(self.error(ir, "needs an input")) };
        let (shape, dims) = (first.ty(ir).shape(ir), self.dimensions(ir));
        let valid = dims.is_sorted() && are_distinct_dims(dims, shape.len());
        ensure!(ir, self, valid, "needs increasing dimensions below {}, found {dims:?}", shape.len());
        let kept: Vec<_> = other_dims(dims, shape.len()).map(|dim| shape[dim]).collect();
        self.inputs(ir).iter().try_for_each(|&input| require_shape(ir, self.op(), "input", input, shape))?;
        self.inits(ir).iter().try_for_each(|&init| require_shape(ir, self.op(), "init", init, &kept))?;
        crate::verify::structured(ir, self.op())
    }
}

impl NameValues for ReduceOp {
    fn name_values(self, ir: &Ir, names: &mut ValueNames) {
        self.results(ir).iter().take(1).for_each(|result| names.set(result, "reduced"));
        syntax::name_arguments(ir, self.op(), "init", names);
    }
}

impl Syntax for ReduceOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        parse(p, state, Some("dimensions"), reduce_operands)
    }

    fn print(self, p: &mut Printer) {
        print(p, self.op(), reduce_operands, |p| {
            syntax::print_with_list(p, self.op(), "dimensions", self.dimensions(p.ir()));
        });
    }
}

/// The accumulator comes first.
fn reduce_operands(args: &[Value]) -> Vec<Value> {
    let mut operands = args.to_vec();
    operands.rotate_right(1);
    operands
}

/// Gives the operands of the op in a short body, from the body's arguments, of which there is at least one.
type ShortOperands = fn(&[Value]) -> Vec<Value>;

fn parse(p: &mut Parser, state: &mut OpState, list: Option<&str>, operands: ShortOperands) -> Result<()> {
    let payload = if p.eat("{") { Some(parse_payload(p)?) } else { None };
    syntax::parse_with_implied_results(p, state, list)?;
    let Some(mut payload) = payload else {
        let args = p.delimited("(", ")", |p| p.argument())?;
        state.regions.push(p.region_with(&args)?);
        return Ok(());
    };
    let region = p.empty_region();
    syntax::add_implied_body(p, state, region, |b, args| {
        payload.types.push(args.last().ok_or("needs an init")?.ty(b));
        payload.operands = operands(args).into();
        Ok(b.create(payload).result_at(b, 0))
    })
}

fn parse_payload(p: &mut Parser) -> Result<OpState> {
    let (loc, name) = (p.loc(), p.keyword()?);
    let def = p.find_op(name).filter(|def| def.regions.is_empty());
    let def = def.ok_or_else(|| Diagnostic::error(loc, format!("`{name}` is not a known op without regions")))?;
    let mut payload = OpState::new(def, loc);
    p.attr_dict(&mut payload)?;
    p.expect("}")?;
    Ok(payload)
}

fn print(p: &mut Printer, op: Op, operands: ShortOperands, print_head: impl FnOnce(&mut Printer)) {
    let (ir, region) = (p.ir(), op.region_at(p.ir(), 0));
    let body = region.block(ir);
    let payload = body.first_op(ir).filter(|payload| {
        let yields_it = |next: Op| payload.results(ir).iter().eq(next.operands(ir).iter().copied());
        payload.next(ir).is_some_and(|next| next.next(ir).is_none() && yields_it(next))
            && payload.results(ir).len() == 1
            && payload.def(ir).is_registered()
            && payload.regions(ir).is_empty()
            && !payload.operands(ir).is_empty()
            && payload.operands(ir) == operands(body.args(ir))
    });
    if let Some(payload) = payload {
        let is_strict = |attr: Attr| attr.cast::<Flags<terrace_arith::FastMath>>(ir).is_some_and(Flags::is_empty);
        let elided: &[_] = if payload.attr(ir, "fastmath").is_some_and(is_strict) { &["fastmath"] } else { &[] };
        p.text(" { ").text(payload.name(ir)).attr_dict(payload, elided).text(" }");
    }
    print_head(p);
    if payload.is_none() {
        p.indented(|p| p.newline().text("(").list(body.args(ir), |p, &arg| p.argument(arg)).text(") ").body(region));
    }
}
