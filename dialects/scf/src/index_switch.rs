//! `scf.index_switch`.

use foldhash::HashSet;
use terrace_ir::prelude::*;
use terrace_ir::print::RegionStyle;

use crate::canonicalize::Edges;
use crate::yielding::{replace_with_region, terminator};

/// Runs the region of the case that equals an index, or else the default region, and gives what that yields.
#[derive(Op)]
#[op(
    name = "scf.index_switch",
    traits(RecursiveMemoryEffects, NoRegionArguments),
    interfaces(RegionBranch),
    terminator = "scf.yield",
    format = "$index attr-dict (`->` type($results)^)? custom<Cases>($cases, $case_regions) `\\n`
        `` `default` $default_region",
    verify,
    canonicalize = patterns
)]
pub struct IndexSwitch {
    index: Operand<Index>,
    results: Vec<Output>,
    cases: Array<i64>,
    default_region: SingleBlock,
    case_regions: Vec<SingleBlock>,
}

fn patterns(set: &mut PatternSet) {
    set.add(TakeConstantCase);
    Edges::<IndexSwitchOp>::add_to(set);
}

impl IndexSwitchOp {
    /// The region that runs if the index is `value`.
    pub fn region_for(self, ir: &Ir, value: i64) -> Region {
        let case = self.cases(ir).iter().position(|&case| case == value);
        case.map_or(self.default_region(ir), |case| self.case_regions(ir)[case])
    }
}

impl Verify for IndexSwitchOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (cases, regions) = (self.cases(ir), self.case_regions(ir).len());
        ensure!(ir, self, cases.len() == regions, "has {regions} case regions but {} case values", cases.len());
        let mut seen = HashSet::default();
        if let Some(case) = cases.iter().find(|&case| !seen.insert(case)) {
            return Err(self.error(ir, format!("has duplicate case value: {case}")));
        }
        let expected = self.results(ir).len();
        for (position, &region) in self.regions(ir).iter().enumerate() {
            let found = terminator(ir, region).operands(ir).len();
            if found != expected {
                let name =
                    position.checked_sub(1).map_or("default region".into(), |case| format!("case region #{case}"));
                let error = self
                    .error(ir, format!("expected each region to return {expected} values, but {name} returns {found}"));
                return Err(error.with_note(terminator(ir, region).loc(ir), "see yield operation here"));
            }
        }
        Ok(())
    }
}

impl RegionBranch for IndexSwitchOp {
    fn next_places(self, ir: &Ir, from: Place, constants: &[Option<Attr>]) -> Places {
        match (from, constants.first().and_then(|index| index.and_then(|index| index.as_i64(ir)))) {
            (Place::Region(_), _) => [Place::Parent][..].into(),
            (Place::Parent, Some(index)) => [Place::Region(self.region_for(ir, index))][..].into(),
            (Place::Parent, None) => self.regions(ir).iter().map(|&region| Place::Region(region)).collect(),
        }
    }
}

/// `case 1 { ... }`, a line for each.
struct Cases;

impl Directive for Cases {
    fn parse(parser: &mut Parser, args: &mut Bindings) -> Result<()> {
        let (mut cases, mut regions) = (Vec::new(), Vec::new());
        while parser.eat("case") {
            cases.push(parser.integer()?);
            regions.push(parser.region()?);
        }
        regions.iter().for_each(|&region| parser.ensure_terminator(region));
        args.set::<Array<i64>>(parser, 0, &cases);
        args.set_regions(1, regions);
        Ok(())
    }

    fn print(printer: &mut Printer, args: &Arguments) {
        for (&case, &region) in args.get::<Array<i64>>(0).unwrap_or_default().iter().zip(args.regions(1)) {
            printer.newline().text("case ").int(case).text(" ").region_with(region, RegionStyle::BODY);
        }
    }
}

/// Replaces a switch on a constant with the region that runs.
struct TakeConstantCase;

impl Pattern for TakeConstantCase {
    type Root = IndexSwitchOp;
    type Match = Region;

    fn find(&self, ir: &Ir, op: IndexSwitchOp) -> Result<Region, Declined> {
        Ok(op.region_for(ir, op.index(ir).constant_i64(ir).ok_or("the index is no constant")?))
    }

    fn apply(&self, b: &mut Builder, op: IndexSwitchOp, region: Region) -> Result<()> {
        replace_with_region(b, *op, region, &[])
    }
}
