//! The syntax of the ops that declare the arguments of their regions themselves.

use terrace_ir::prelude::*;
use terrace_ir::print::RegionStyle;

use crate::{ExecuteRegionOp, ForOp, ForallOp, IfOp, ParallelOp, WhileOp};

/// Reads a region with `arguments` into `state`, and adds the terminator if it is left out.
fn parse_body(p: &mut Parser, state: &mut OpState, arguments: &[Argument]) -> Result<()> {
    let body = p.region_with(arguments)?;
    p.ensure_terminator(body);
    state.regions.push(body);
    Ok(())
}

/// Reads `keyword(%a = %x) -> (T)` if it is next, and gives the arguments. The operands are left to be added.
fn parse_carried(p: &mut Parser, state: &mut OpState, keyword: &str) -> Result<(Vec<Argument>, Vec<Unresolved>)> {
    if !p.eat(keyword) {
        return Ok(Default::default());
    }
    let (loc, (names, inits)) = (p.loc(), p.assignments()?);
    p.expect("->")?;
    state.types = p.result_types()?;
    if names.len() != state.types.len() {
        return Err(p.error_at(loc, "mismatch in number of loop-carried values and defined values"));
    }
    Ok((Argument::zip(&names, state.types.clone()), inits))
}

fn print_carried(p: &mut Printer, keyword: &str, args: &[Value], inits: &[Value]) {
    if !inits.is_empty() {
        p.text(keyword).text("(").assignments(args, inits).text(") -> (").types_of(inits).text(")");
    }
}

fn index_arguments(names: &[Unresolved]) -> Vec<Argument> {
    Argument::zip(names, std::iter::repeat(Type::INDEX))
}

impl Syntax for ForOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        if p.eat("unsigned") {
            state.set(p, Self::UNSIGNED, ());
        }
        let induction_var = p.operand()?;
        let mut after = |token| p.expect(token).and_then(|()| p.operand());
        let bounds = [after("=")?, after("to")?, after("step")?];
        let (mut arguments, inits) = parse_carried(p, state, "iter_args")?;
        let ty = if p.eat(":") { p.ty()? } else { Type::INDEX };
        arguments.insert(0, Argument::new(induction_var, ty));
        p.add_operands_of(state, &bounds, ty)?;
        p.add_operands(state, &inits, &state.types.clone())?;
        parse_body(p, state, &arguments)?;
        p.attr_dict(state)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        let (induction_var, inits) = (self.induction_var(ir), self.inits(ir));
        p.text_if(self.unsigned(ir), " unsigned")
            .text(" ")
            .value(induction_var)
            .text(" = ")
            .value(self.lower_bound(ir));
        p.text(" to ").value(self.upper_bound(ir)).text(" step ").value(self.step(ir));
        print_carried(p, " iter_args", &self.iter_args(ir), inits);
        if induction_var.ty(ir) != Type::INDEX {
            p.text("  : ").ty(induction_var.ty(ir));
        }
        p.text(" ").body(self.body(ir)).attr_dict(*self, &["unsignedCmp"]);
    }
}

impl Syntax for IfOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let condition = p.operand()?;
        p.add_operands_of(state, &[condition], Type::I1)?;
        state.types = p.optional_arrow_types()?;
        parse_body(p, state, &[])?;
        if p.eat("else") {
            parse_body(p, state, &[])?;
        } else {
            state.regions.push(p.empty_region());
        }
        p.attr_dict(state)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        p.text(" ").value(self.condition(ir));
        if !self.results(ir).is_empty() {
            p.text(" -> (").types(self.result_types(ir)).text(")");
        }
        p.text(" ").body(self.then_region(ir));
        if !self.else_region(ir).is_empty(ir) {
            p.text(" else ").body(self.else_region(ir));
        }
        p.attr_dict(*self, &[]);
    }
}

impl Syntax for ExecuteRegionOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        state.types = p.optional_arrow_types()?;
        if p.eat("no_inline") {
            state.set(p, Self::NO_INLINE, ());
        }
        state.regions.push(p.region()?);
        p.attr_dict(state)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        p.optional_arrow_types(self.result_types(ir)).text_if(self.no_inline(ir), " no_inline");
        p.text(" ").region_with(self.body(ir), RegionStyle::BODY).attr_dict(*self, &["no_inline"]);
    }
}

impl Syntax for WhileOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let (names, inits) = if p.at("(") { p.assignments()? } else { Default::default() };
        p.expect(":")?;
        let (loc, (inputs, results)) = (p.loc(), p.function_type()?);
        if inputs.len() != inits.len() {
            let message =
                format!("expected as many input types as operands (expected {} got {})", inits.len(), inputs.len());
            return Err(p.error_at(loc, message));
        }
        state.types = results;
        p.add_operands(state, &inits, &inputs)?;
        state.regions.push(p.region_with(&Argument::zip(&names, inputs))?);
        p.expect("do")?;
        state.regions.push(p.region()?);
        p.attr_dict_with_keyword(state)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        if let inits @ [_, ..] = self.inits(ir) {
            p.text(" (").assignments(self.before(ir).args(ir), inits).text(")");
        }
        p.text(" : ").functional_type(self.operand_types(ir), self.result_types(ir));
        p.text(" ").body(self.before(ir)).text(" do ").region(self.after(ir)).attr_dict_with_keyword(*self, &[]);
    }
}

impl Syntax for ParallelOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let names = p.operands_in("(", ")")?;
        for token in ["=", "to", "step"] {
            p.expect(token)?;
            let (loc, bounds) = (p.loc(), p.operands_in("(", ")")?);
            if bounds.len() != names.len() {
                return Err(p.error_at(loc, format!("expected {} operands", names.len())));
            }
            p.add_operands_of(state, &bounds, Type::INDEX)?;
        }
        let inits = if p.eat("init") { p.operands_in("(", ")")? } else { Vec::new() };
        state.types = p.optional_arrow_types()?;
        p.add_operands(state, &inits, &state.types.clone())?;
        state.set_operand_sizes(p, [names.len(), names.len(), names.len(), inits.len()]);
        parse_body(p, state, &index_arguments(&names))?;
        p.attr_dict(state)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        p.text(" (").values(self.body(ir).args(ir)).text(") = (").values(self.lower_bounds(ir));
        p.text(") to (").values(self.upper_bounds(ir)).text(") step (").values(self.steps(ir)).text(")");
        if let inits @ [_, ..] = self.inits(ir) {
            p.text(" init (").values(inits).text(")");
        }
        p.optional_arrow_types(self.result_types(ir));
        p.text(" ").region_with(self.body(ir), RegionStyle::BODY).attr_dict(*self, &[]);
    }
}

impl Syntax for ForallOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let names = p.operands_in("(", ")")?;
        let is_normalized = p.at("in");
        let mut after = |token| p.expect(token).and_then(|()| p.index_list("(", ")"));
        let lists = if is_normalized {
            [(vec![0; names.len()], Vec::new()), after("in")?, (vec![1; names.len()], Vec::new())]
        } else {
            [after("=")?, after("to")?, after("step")?]
        };
        let slots = [Self::STATIC_LOWER_BOUNDS, Self::STATIC_UPPER_BOUNDS, Self::STATIC_STEPS];
        for ((numbers, values), slot) in lists.iter().zip(slots) {
            state.set(p, slot, numbers);
            p.add_operands_of(state, values, Type::INDEX)?;
        }
        let (shared, outputs) = parse_carried(p, state, "shared_outs")?;
        p.add_operands(state, &outputs, &state.types.clone())?;
        state.set_operand_sizes(p, lists.iter().map(|(_, values)| values.len()).chain([outputs.len()]));
        parse_body(p, state, &index_arguments(&names).into_iter().chain(shared).collect::<Vec<_>>())?;
        p.attr_dict(state)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        p.text(" (").values(&self.induction_vars(ir)).text(")");
        let lists = self.lists(ir).map(|(numbers, values)| IndexValue::merge(numbers, values));
        if self.is_normalized(ir) {
            p.text(" in (").index_list(&lists[1]).text(")");
        } else {
            p.text(" = (").index_list(&lists[0]).text(") to (").index_list(&lists[1]);
            p.text(") step (").index_list(&lists[2]).text(")");
        }
        let outputs = self.outputs(ir);
        print_carried(p, " shared_outs", &self.iter_args(ir), outputs);
        match outputs {
            [] => p.text(" ").body(self.body(ir)),
            _ => p.text(" ").region_with(self.body(ir), RegionStyle::BODY),
        };
        p.attr_dict(*self, &["staticLowerBound", "staticUpperBound", "staticStep"]);
    }
}
