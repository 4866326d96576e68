//! `cf.switch`.

use terrace_ir::numeric::Signedness;
use terrace_ir::prelude::*;

use crate::Edge;
use crate::switch_patterns::{DropUselessCases, TakeKnownCase};

/// Goes on at the block of the case that equals an integer, or else at the default block.
#[derive(Op)]
#[op(
    name = "cf.switch",
    traits(Pure, Terminator),
    interfaces(Branch),
    format = "$flag `:` type($flag) `,` `[` `\\n`
        custom<Cases>(ref(type($flag)), $default_dest, $default_operands, type($default_operands),
                      $case_values, $case_dests, $case_operands, type($case_operands))
        `]` attr-dict",
    verify,
    canonicalize(TakeKnownCase, DropUselessCases),
    no_builder
)]
pub struct Switch {
    flag: Operand<AnyInteger>,
    default_dest: Successor,
    default_operands: Vec<Operand>,
    /// A vector with the value of each case; absent if there is none.
    #[attr(build)]
    case_values: Option<ElementsAttr>,
    case_dests: Vec<Successor>,
    #[sizes("case_operand_segments")]
    case_operands: Vec<Vec<Operand>>,
}

/// Builds a `cf.switch`. The value of each case is an integer of the type of `flag`.
pub fn switch(b: &mut Builder, flag: Value, default: &Edge, cases: &[(Attr, Edge)]) -> SwitchOp {
    let values = case_values(b, flag.ty(b), cases.iter().map(|case| case.0).collect());
    let dests: Vec<Block> = cases.iter().map(|case| case.1.dest).collect();
    let operands: Vec<&[Value]> = cases.iter().map(|case| &case.1.operands[..]).collect();
    SwitchOp::build(b, flag, default.dest, &default.operands, values, &dests, &operands)
}

fn case_values(ctx: &Context, ty: Type, values: Vec<Attr>) -> Option<Attr> {
    (!values.is_empty()).then(|| Attr::dense(ctx, Type::vector(ctx, &[values.len() as i64], ty), values))
}

impl SwitchOp {
    /// The value of each case, as an integer attribute.
    pub fn cases(self, ir: &Ir) -> impl Iterator<Item = Attr> {
        let values = self.case_values(ir).and_then(|values| values.as_dense(ir));
        values
            .into_iter()
            .flat_map(move |values| (0..values.count(ir)).map(move |position| values.element(ir, position)))
    }
}

impl Verify for SwitchOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (flag, dests, lists) = (self.flag(ir).ty(ir), self.case_dests(ir).len(), self.case_operands(ir).len());
        let mut count = 0;
        if let Some(values) = self.case_values(ir) {
            let Some(values) = values.as_dense(ir) else { return Err(self.error(ir, "expects dense case values")) };
            let element = values.ty.element(ir);
            let (expected, found) = (flag.display(ir), element.display(ir));
            ensure!(ir, self, element == flag, "'flag' type ('{expected}') should match case value type ('{found}')");
            count = values.count(ir);
        }
        ensure!(
            ir,
            self,
            count == dests,
            "number of case values ({count}) should match number of case destinations ({dests})"
        );
        ensure!(ir, self, lists == dests, "has {lists} lists of case operands for {dests} case destinations");
        Ok(())
    }
}

impl Branch for SwitchOp {
    fn forwarded(self, _: &Ir, successor: usize) -> Forwarded {
        match successor.checked_sub(1) {
            None => Forwarded::Field(Self::DEFAULT_OPERANDS),
            Some(case) => Forwarded::List(Self::CASE_OPERANDS, case),
        }
    }

    fn taken_successor(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<usize> {
        if self.case_dests(ir).is_empty() {
            return Some(0);
        }
        let flag = constants.first()?.filter(|flag| flag.as_int(ir).is_some())?;
        Some(self.cases(ir).position(|case| case == flag).map_or(0, |case| case + 1))
    }
}

/// `default: ^bb1(%a : i32), 42: ^bb2`, a line for each.
struct Cases;

impl Cases {
    /// Reads `: ^bb1(%a : i32)`.
    fn parse_edge(parser: &mut Parser) -> Result<(Block, Vec<Unresolved>, Types)> {
        parser.expect(":")?;
        let dest = parser.successor()?;
        if !parser.eat("(") {
            return Ok((dest, Vec::new(), Types::new()));
        }
        let operands = parser.operands()?;
        parser.expect(":")?;
        let types = parser.types()?;
        if operands.len() != types.len() {
            return Err(parser.error(format!("{} operands present, but expected {}", operands.len(), types.len())));
        }
        parser.expect(")")?;
        Ok((dest, operands, types))
    }
}

impl Directive for Cases {
    fn parse(parser: &mut Parser, args: &mut Bindings) -> Result<()> {
        let Some(&flag) = args.types(0).first().filter(|ty| ty.is_int(parser)) else {
            return Err(parser.error("expected the flag to have an integer type"));
        };
        parser.expect("default")?;
        let (dest, operands, types) = Self::parse_edge(parser)?;
        args.set_successors(1, [dest]);
        args.set_operands(2, operands);
        args.set_types(3, types);
        let (mut values, mut dests, mut lists, mut all_types) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        while parser.eat(",") {
            let (loc, value) = (parser.loc(), parser.attr_of_type(flag)?);
            if value.as_int(parser).is_none() || value.ty(parser) != Some(flag) {
                return Err(parser.error_at(loc, "expected an integer of the flag's type"));
            }
            let (dest, operands, types) = Self::parse_edge(parser)?;
            values.push(value);
            dests.push(dest);
            lists.push(operands);
            all_types.extend(types);
        }
        if let Some(values) = case_values(parser, flag, values) {
            args.set_attr(4, values);
        }
        args.set_successors(5, dests);
        args.set_operand_lists(6, lists);
        args.set_types(7, all_types);
        Ok(())
    }

    fn print(printer: &mut Printer, args: &Arguments) {
        let ctx = printer.ctx();
        printer.text("  default: ").successor_with(args.successors(1)[0], args.values(2));
        let Some(values) = args.attr(4).and_then(|values| values.as_dense(ctx)) else { return };
        let element = values.ty.element(ctx);
        let is_signed = !element.is_signless_int(ctx) && !element.is_unsigned_int(ctx);
        let sign = if is_signed { Signedness::Signed } else { Signedness::Unsigned };
        for (position, (&dest, operands)) in args.successors(5).iter().zip(args.value_lists(6)).enumerate() {
            let value = values.element(ctx, position).as_int(ctx).map(|value| value.to_decimal(sign));
            printer.text(",").newline().text("  ").text(&value.unwrap_or_default());
            printer.text(": ").successor_with(dest, operands);
        }
        printer.newline();
    }
}
