//! `affine.parallel`.

use terrace_arith::AtomicRmwKind;
use terrace_ir::prelude::*;

use crate::loops::verify_yields;
use crate::syntax::parse_subscripts;
use crate::validity::{survive_inlining, verify_operands};
use crate::{Applied, Extreme, Scope};

attr_constraint!(/** How many results of a map bound each loop. */ pub BoundGroups: Attr, "dense i32 elements", |ctx, attr| {
    attr.as_dense(ctx).is_some_and(|dense| dense.ty.element(ctx) == Type::I32)
});

/// A nest of loops whose iterations may run in any order. What they yield is combined by a reduction per result.
///
/// Each of the two maps holds the bounds of all loops, a group of results for each. The operands are those of the lower
/// map and then those of the upper.
#[derive(Op)]
#[op(
    name = "affine.parallel",
    traits(AutomaticAllocationScope, RecursiveMemoryEffects, RecursivelySpeculatable),
    interfaces(LoopLike, Inlining),
    terminator = "affine.yield",
    syntax,
    verify,
    fold,
    no_builder
)]
pub struct Parallel {
    #[attr(implied)]
    reductions: Vec<AtomicRmwKind>,
    #[attr(name = "lowerBoundsMap", implied)]
    lower_map: AffineMap,
    #[attr(name = "lowerBoundsGroups", implied)]
    lower_groups: BoundGroups,
    #[attr(name = "upperBoundsMap", implied)]
    upper_map: AffineMap,
    #[attr(name = "upperBoundsGroups", implied)]
    upper_groups: BoundGroups,
    #[attr(implied)]
    steps: Vec<i64>,
    map_operands: Vec<Operand<Index>>,
    region: SingleBlock,
    outputs: Vec<Output>,
}

fn group_sizes(ctx: &Context, groups: Attr) -> impl Iterator<Item = i64> {
    let sizes = move |dense: terrace_ir::Dense<'_>| {
        (0..dense.count(ctx)).filter_map(|position| dense.element(ctx, position).as_i64(ctx)).collect::<Vec<_>>()
    };
    groups.as_dense(ctx).map(sizes).unwrap_or_default().into_iter()
}

/// The bounds of each loop, all over the operands of `all`.
fn split(ctx: &Context, all: &Applied, groups: Attr) -> Vec<Applied> {
    let mut results = 0..;
    let bound = |size| Applied::new(all.map.select_results(ctx, results.by_ref().take(size as usize)), &all.operands);
    group_sizes(ctx, groups).map(bound).collect()
}

impl ParallelOp {
    /// Builds one loop around `body`, a region that no op owns, with a result of each of `types` for each of `reductions`.
    pub fn around(
        b: &mut Builder,
        lower: &Applied,
        upper: &Applied,
        step: i64,
        reductions: &[AtomicRmwKind],
        types: &[Type],
        body: Region,
    ) -> Self {
        let [below, above] = [lower, upper].map(|bound| {
            let size = Attr::int(b, Type::I32, bound.map.results(b).len() as i64);
            Attr::dense(b, Type::tensor(b, &[1], Type::I32), [size])
        });
        let operands = [&lower.operands[..], &upper.operands].concat();
        Self::build(b, reductions, lower.map, below, upper.map, above, &[step], &operands, body, types)
    }

    /// For each loop, the map whose largest result is its first value.
    pub fn lower_bounds(self, ir: &Ir) -> Vec<Applied> {
        split(ir, &self.maps(ir)[0], self.lower_groups(ir))
    }

    /// For each loop, the map whose smallest result is the value at which it has ended.
    pub fn upper_bounds(self, ir: &Ir) -> Vec<Applied> {
        split(ir, &self.maps(ir)[1], self.upper_groups(ir))
    }

    /// The lower and the upper map, each with its operands.
    fn maps(self, ir: &Ir) -> [Applied; 2] {
        let operands = self.map_operands(ir);
        let (lower, upper) = operands.split_at(self.lower_map(ir).inputs(ir).min(operands.len()));
        [Applied::new(self.lower_map(ir), lower), Applied::new(self.upper_map(ir), upper)]
    }
}

impl Verify for ParallelOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (args, steps) = (self.region(ir).args(ir), self.steps(ir));
        let fits = args.len() == steps.len() && args.iter().all(|arg| arg.ty(ir) == Type::INDEX);
        ensure!(ir, self, fits, "expects an `index` argument for each of its {} steps", steps.len());
        ensure!(ir, self, steps.iter().all(|&step| step > 0), "expects positive steps");
        let [lower, upper] = self.maps(ir);
        for (what, all, groups) in
            [("lower bounds", lower, self.lower_groups(ir)), ("upper bounds", upper, self.upper_groups(ir))]
        {
            let count = groups.as_dense(ir).map_or(0, |dense| dense.count(ir));
            ensure!(ir, self, count == args.len(), "has {count} {what} for {} loops", args.len());
            let covers = group_sizes(ir, groups).all(|size| size > 0)
                && group_sizes(ir, groups).sum::<i64>() == all.map.results(ir).len() as i64;
            ensure!(
                ir,
                self,
                covers,
                "expects the groups of its {what} to divide the results of the map, with none empty"
            );
            verify_operands(ir, self.op(), what, all.map, &all.operands)?;
        }
        let reductions = self.reductions(ir);
        ensure!(ir, self, reductions.len() == self.outputs(ir).len(), "expects a reduction for each result");
        for (kind, ty) in reductions.into_iter().zip(self.result_types(ir)) {
            ensure!(ir, self, kind.suits(ir, ty), "cannot reduce `{}` by `{}`", ty.display(ir), kind.keyword());
        }
        verify_yields(ir, self.op())
    }
}

impl Fold for ParallelOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let (scope, old) = (Scope::of(ir, self.op()), self.maps(ir));
        let [lower, upper] = Some(old.each_ref().map(|all| all.canonical(ir, scope))).filter(|new| *new != old)?;
        Some(Folded::InPlace(Box::new(move |ir| {
            self.set_lower_map(ir, lower.map);
            self.set_upper_map(ir, upper.map);
            self.set_map_operands(ir, &[lower.operands, upper.operands].concat());
        })))
    }
}

impl LoopLike for ParallelOp {
    fn induction_vars(self, ir: &Ir) -> Values {
        self.region(ir).args(ir).into()
    }
}

impl Inlining for ParallelOp {
    fn can_inline(self, ir: &Ir, call: Op) -> bool {
        survive_inlining(ir, call, self.map_operands(ir))
    }
}

/// Reads `(%a, max(%b, 0))`, and gives all the expressions in one map, with the sizes of their groups.
fn parse_bounds(parser: &mut Parser, extreme: Extreme) -> Result<(Applied, Attr)> {
    let bounds = parser.delimited("(", ")", |parser| {
        if parser.eat(extreme.keyword()) {
            parse_subscripts(parser, "(", ")")
        } else {
            crate::syntax::parse_subscript(parser)
        }
    })?;
    let ctx: &Context = parser;
    let (mut all, mut results) = (Applied::new(AffineMap::constants(ctx, &[]), &[]), Vec::new());
    for bound in &bounds {
        let added;
        (all, added) = all.absorb(ctx, bound, false);
        results.extend(added);
    }
    let sizes = bounds.iter().map(|bound| Attr::int(ctx, Type::I32, bound.map.results(ctx).len() as i64));
    let groups = Attr::dense(ctx, Type::tensor(ctx, &[bounds.len() as i64], Type::I32), sizes);
    Ok((Applied { map: all.map.with_results(ctx, &results), ..all }, groups))
}

fn print_bounds(printer: &mut Printer, extreme: Extreme, bounds: &[Applied]) {
    printer.text("(").list(bounds, |printer, bound| {
        let several = bound.map.results(printer.ctx()).len() != 1;
        printer.text_if(several, extreme.keyword()).text_if(several, "(");
        printer.affine_map_of_values(bound.map, &bound.operands).text_if(several, ")")
    });
    printer.text(")");
}

fn parse_reduction(parser: &mut Parser) -> Result<AtomicRmwKind> {
    let loc = parser.loc();
    let name = parser.string()?;
    let kind = name.attr().as_str(parser).and_then(AtomicRmwKind::from_keyword);
    kind.ok_or_else(|| Diagnostic::error(loc, "expected the name of a reduction, such as \"addf\""))
}

impl Syntax for ParallelOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        let args = parser.delimited("(", ")", |parser| Ok(Argument::new(parser.operand()?, Type::INDEX)))?;
        parser.expect("=")?;
        let (lower, lower_groups) = parse_bounds(parser, Extreme::Max)?;
        parser.expect("to")?;
        let (upper, upper_groups) = parse_bounds(parser, Extreme::Min)?;
        let steps =
            if parser.eat("step") { parser.delimited("(", ")", |it| it.integer())? } else { vec![1; args.len()] };
        let reductions = if parser.eat("reduce") { parser.delimited("(", ")", parse_reduction)? } else { Vec::new() };
        state.set(parser, Self::LOWER_MAP, lower.map);
        state.set(parser, Self::LOWER_GROUPS, lower_groups);
        state.set(parser, Self::UPPER_MAP, upper.map);
        state.set(parser, Self::UPPER_GROUPS, upper_groups);
        state.set(parser, Self::STEPS, &steps);
        state.set(parser, Self::REDUCTIONS, &reductions);
        state.operands.extend(lower.operands.into_iter().chain(upper.operands));
        state.types.extend(parser.optional_arrow_types()?);
        let region = parser.region_with(&args)?;
        parser.ensure_terminator(region);
        state.regions.push(region);
        parser.attr_dict(state)
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        printer.text(" (").values(self.region(ir).args(ir)).text(") = ");
        print_bounds(printer, Extreme::Max, &self.lower_bounds(ir));
        print_bounds(printer.text(" to "), Extreme::Min, &self.upper_bounds(ir));
        let steps = self.steps(ir);
        if steps.iter().any(|&step| step != 1) {
            printer.text(" step (").list(steps, |printer, step| printer.int(step)).text(")");
        }
        if !self.outputs(ir).is_empty() {
            printer.text(" reduce (").list(self.reductions(ir), |printer, kind| printer.string(kind.keyword()));
            printer.text(") -> (").types(self.result_types(ir)).text(")");
        }
        printer.text(" ").body(self.region(ir)).attr_dict(self.op(), &[]);
    }
}
